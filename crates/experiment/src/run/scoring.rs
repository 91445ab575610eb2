//! Scoring one probe set, a few probes at a time.

use eval::{Ranker, Roc};
use pipeline::stages::{Codes, Matcher};

use super::Request;
use crate::{Answers, Error};

/// The distances between probes and people who are not theirs.
pub(crate) enum Impostors {
    NotMeasured,
    Counted(Roc),
    /// The gallery's people, and each probe's distance to each of them, its own included.
    Kept(Vec<usize>, Vec<f32>),
}

/// What one recipe gave on one probe set of one split.
pub(crate) struct Outcome {
    pub answers: Answers,
    /// Each probe's distance to its nearest gallery image.
    pub nearest: Vec<f32>,
    pub impostors: Impostors,
    /// False for an SVM's votes, and where only ranks were asked for.
    pub has_curves: bool,
}

struct Accumulator {
    ranker: Ranker,
    ranked: Vec<eval::Ranked>,
    roc: Option<Roc>,
    scores: Vec<f32>,
}

impl Outcome {
    /// `entries` has the sample behind each of the matcher's distances, and `people` each probe's person.
    pub(super) fn measure(
        matcher: &Matcher,
        entries: &[usize],
        probes: &[usize],
        people: &[usize],
        codes: &Codes,
        request: &Request<'_>,
    ) -> Result<Self, Error> {
        let has_curves = request.curves && matcher.has_thresholds();
        let keep = (has_curves && request.keep_scores) || request.export_scores;
        let mut roc = None;
        if has_curves && !keep {
            let mut genuine = matcher.genuine_distances(codes, people)?;
            genuine.retain(|distance| distance.is_finite());
            roc = Some(Roc::around(&genuine));
        }
        let ranker = Ranker::new(matcher.labels());
        let parts = matcher.fold(
            codes,
            || Accumulator {
                ranker: ranker.clone(),
                ranked: Vec::new(),
                roc: roc.clone(),
                scores: Vec::new(),
            },
            |own, probe, distances| {
                own.ranked.push(own.ranker.rank(distances, people[probe]));
                if let Some(roc) = &mut own.roc {
                    own.ranker
                        .by_person()
                        .filter(|other| other.0 != people[probe])
                        .for_each(|other| roc.add_impostor(other.1));
                } else if keep {
                    own.scores
                        .extend(own.ranker.by_person().map(|person| person.1));
                }
            },
        )?;

        let mut answers = Answers {
            probes: probes.iter().map(|&probe| probe as u32).collect(),
            ..Answers::default()
        };
        let (mut nearest, mut scores) = (Vec::new(), Vec::new());
        for part in parts {
            for ranked in part.ranked {
                let (entry, distance) = ranked.nearest.unwrap_or((0, f32::INFINITY));
                answers.nearest.push(entries[entry] as u32);
                answers
                    .rank_by_image
                    .push(ranked.ranks.map_or(0, |ranks| ranks.by_image as u32));
                answers
                    .rank_by_person
                    .push(ranked.ranks.map_or(0, |ranks| ranks.by_person as u32));
                nearest.push(distance);
            }
            roc.iter_mut()
                .zip(&part.roc)
                .for_each(|(all, own)| all.merge(own));
            scores.extend(part.scores);
        }
        let impostors = match roc {
            Some(roc) => Impostors::Counted(roc),
            None if keep => {
                Impostors::Kept(ranker.by_person().map(|person| person.0).collect(), scores)
            }
            None => Impostors::NotMeasured,
        };
        Ok(Self {
            answers,
            nearest,
            impostors,
            has_curves,
        })
    }

    /// Each kept score: the probe, the gallery person and their distance.
    pub(super) fn scores(&self) -> impl Iterator<Item = (usize, usize, f32)> + '_ {
        let (people, scores) = match &self.impostors {
            Impostors::Kept(people, scores) => (people.as_slice(), scores.as_slice()),
            _ => (&[][..], &[][..]),
        };
        let pairs = self
            .answers
            .probes
            .iter()
            .flat_map(move |&probe| people.iter().map(move |&person| (probe as usize, person)));
        pairs
            .zip(scores)
            .map(|((probe, person), &distance)| (probe, person, distance))
    }
}
