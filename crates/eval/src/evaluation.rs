//! The usual measures, each in one call from a matrix of distances.
//!
//! Their tables hold counts and quotients of counts only, so they print the same on every machine.

use std::fmt;

use crate::{Accuracy, Distances, Error, Ranked, Ranker, Roc};

/// The ranks that a table shows, as far as there are people.
const SHOWN_RANKS: [usize; 8] = [1, 2, 3, 5, 10, 20, 50, 100];
/// The false-accept rates that a table shows, in percent, as far as they can be measured.
const SHOWN_FALSE_ACCEPTS: [f64; 4] = [10.0, 1.0, 0.1, 0.01];

/// The cumulative match characteristic: how often the right person is among the nearest k people.
///
/// ```
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, labels) = faces.matrix(split.train(), Clone::clone)?;
/// let (probes, truth) = faces.matrix(split.probes(), Clone::clone)?;
/// let nearest = classify::NearestNeighbour::new(classify::Metric::L1).fit(&train, &labels)?;
///
/// let cmc = eval::Cmc::new(&nearest.distances(&probes)?, &labels, &truth)?;
/// assert!(cmc.rank_1().correct <= cmc.at(5).correct);
/// assert_eq!(cmc.rates().last(), Some(&1.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cmc {
    /// Entry k - 1 counts the probes whose person is among the nearest k.
    within_rank: Vec<usize>,
}

impl Cmc {
    /// `gallery` labels the columns of `distances`, and `truth` the rows. A probe whose person is not
    /// in the gallery has no rank, and is left out.
    pub fn new(
        distances: &(impl Distances + ?Sized),
        gallery: &[usize],
        truth: &[usize],
    ) -> Result<Self, Error> {
        let mut within_rank = vec![0; Ranker::new(gallery).by_person().count()];
        rank_each(distances, gallery, truth, |_, ranked, _| {
            if let Some(ranks) = ranked.ranks {
                within_rank[ranks.by_person - 1] += 1;
            }
        })?;
        for rank in 1..within_rank.len() {
            within_rank[rank] += within_rank[rank - 1];
        }
        let cmc = Self { within_rank };
        if cmc.rank_1().total == 0 {
            Err(Error::NoKnownProbe)
        } else {
            Ok(cmc)
        }
    }

    /// The probes whose nearest person is the right one.
    pub fn rank_1(&self) -> Accuracy {
        self.at(1)
    }

    /// The probes whose person is among the nearest `rank` people.
    pub fn at(&self, rank: usize) -> Accuracy {
        let last = |counts: &[usize]| counts.last().copied().unwrap_or(0);
        Accuracy {
            correct: last(&self.within_rank[..rank.min(self.within_rank.len())]),
            total: last(&self.within_rank),
        }
    }

    /// The curve, from rank 1 to the number of people.
    pub fn rates(&self) -> Vec<f64> {
        let total = self.rank_1().total as f64;
        self.within_rank
            .iter()
            .map(|&count| count as f64 / total)
            .collect()
    }
}

impl fmt::Display for Cmc {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "rank  recognised")?;
        for rank in SHOWN_RANKS
            .into_iter()
            .filter(|&rank| rank <= self.within_rank.len())
        {
            write!(formatter, "\n{rank:<4}  {}", self.at(rank))?;
        }
        Ok(())
    }
}

/// Identification and verification together.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// How often the right person is among the nearest.
    pub cmc: Cmc,
    /// Each probe as a claim to be each gallery person, at the distance of their nearest entry.
    pub roc: Roc,
}

impl Evaluation {
    /// `gallery` labels the columns of `distances`, and `truth` the rows. A probe whose person is not
    /// in the gallery counts only as an impostor.
    pub fn new(
        distances: &(impl Distances + ?Sized),
        gallery: &[usize],
        truth: &[usize],
    ) -> Result<Self, Error> {
        let cmc = Cmc::new(distances, gallery, truth)?;
        let mut genuine = Vec::new();
        rank_each(distances, gallery, truth, |person, _, ranker| {
            let own = ranker.by_person().find(|&(claimed, _)| claimed == person);
            genuine.extend(own.map(|(_, distance)| distance));
        })?;
        let mut roc = Roc::around(&genuine);
        rank_each(distances, gallery, truth, |person, _, ranker| {
            for (_, distance) in ranker.by_person().filter(|&(claimed, _)| claimed != person) {
                roc.add_impostor(distance);
            }
        })?;
        Ok(Self { cmc, roc })
    }

    /// The probes whose nearest person is the right one.
    pub fn rank_1(&self) -> Accuracy {
        self.cmc.rank_1()
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n\n{}", self.cmc, self.roc)
    }
}

impl fmt::Display for Roc {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (genuine, impostors) = self.attempts();
        write!(
            formatter,
            "{genuine} genuine and {impostors} impostor attempts"
        )?;
        if let Some(rate) = self.equal_error_rate() {
            write!(formatter, "\nequal error rate: {:.1}%", 100.0 * rate)?;
        }
        for percent in SHOWN_FALSE_ACCEPTS {
            if let Some(rate) = self.true_accepts_at(percent / 100.0) {
                write!(
                    formatter,
                    "\ntrue accepts at {percent}% false: {:.1}%",
                    100.0 * rate
                )?;
            }
        }
        Ok(())
    }
}

/// Shows `visit` each probe's person and ranks, and the ranker that has just ranked it.
fn rank_each(
    distances: &(impl Distances + ?Sized),
    gallery: &[usize],
    truth: &[usize],
    mut visit: impl FnMut(usize, Ranked, &Ranker),
) -> Result<(), Error> {
    if distances.probes() != truth.len() {
        return Err(Error::Rows {
            rows: distances.probes(),
            labels: truth.len(),
        });
    }
    let mut ranker = Ranker::new(gallery);
    for (row, &person) in truth.iter().enumerate() {
        let distances = distances.of_probe(row);
        if distances.len() != gallery.len() {
            return Err(Error::Columns {
                row,
                columns: distances.len(),
                labels: gallery.len(),
            });
        }
        if !distances.iter().all(|distance| distance.is_finite()) {
            return Err(Error::NotFinite { row });
        }
        let ranked = ranker.rank(&distances, person);
        visit(person, ranked, &ranker);
    }
    Ok(())
}
