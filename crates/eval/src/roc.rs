//! True against false accepts at every threshold: ROC, DET, EER and open-set identification.
//!
//! Only the genuine distances are stored. The far more numerous impostor distances are counted
//! in the gaps between them, which is all that the curve depends on.

/// The rates when distances up to some threshold are accepted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OperatingPoint {
    /// The share of impostor attempts that are accepted.
    pub false_accepts: f64,
    /// The share of genuine attempts that are accepted.
    pub true_accepts: f64,
}

/// The receiver operating characteristic. [`Evaluation`](crate::Evaluation) makes one from a matrix.
/// To make one without holding all distances, start it [`around`](Roc::around) the genuine ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Roc {
    /// The distinct genuine distances, ascending.
    thresholds: Vec<f32>,
    /// How many genuine attempts each threshold accepts.
    accepted: Vec<u64>,
    genuine: u64,
    /// Entry 2j counts impostors in the gap below threshold j, and entry 2j + 1 those at it.
    impostors: Vec<u64>,
}

impl Roc {
    /// Starts from all genuine distances. An infinite or NaN one is never accepted, which is how
    /// open-set identification counts a probe that got the wrong name.
    pub fn around(genuine: &[f32]) -> Self {
        let mut sorted: Vec<f32> = genuine.iter().copied().filter(|d| d.is_finite()).collect();
        sorted.sort_unstable_by(f32::total_cmp);
        let (mut thresholds, mut accepted, mut reached) = (Vec::new(), Vec::new(), 0);
        for run in sorted.chunk_by(|a, b| a == b) {
            reached += run.len() as u64;
            thresholds.push(run[0]);
            accepted.push(reached);
        }
        let impostors = vec![0; 2 * thresholds.len() + 1];
        Self {
            thresholds,
            accepted,
            genuine: genuine.len() as u64,
            impostors,
        }
    }

    /// Counts one impostor attempt.
    #[inline]
    pub fn add_impostor(&mut self, distance: f32) {
        let gap = match self.thresholds.last() {
            Some(&last) if distance <= last => self.thresholds.partition_point(|&t| t < distance),
            _ => self.thresholds.len(),
        };
        self.impostors[2 * gap + usize::from(self.thresholds.get(gap) == Some(&distance))] += 1;
    }

    /// Adds the impostors of an accumulator that started from the same genuine distances.
    pub fn merge(&mut self, other: &Self) {
        self.impostors
            .iter_mut()
            .zip(&other.impostors)
            .for_each(|(own, other)| *own += other);
    }

    /// The numbers of genuine and of impostor attempts.
    pub fn attempts(&self) -> (u64, u64) {
        (self.genuine, self.impostors.iter().sum())
    }

    /// For each level of true accepts, the fewest and the most false accepts that go with it.
    fn steps(&self) -> impl Iterator<Item = (u64, u64, u64)> + '_ {
        let mut reached = 0;
        (0..=self.thresholds.len()).map(move |gap| {
            let (accepted, tied) = gap
                .checked_sub(1)
                .map_or((0, 0), |j| (self.accepted[j], self.impostors[2 * j + 1]));
            let fewest = reached + tied;
            reached = fewest + self.impostors[2 * gap];
            (accepted, fewest, reached)
        })
    }

    /// The corners of the curve, from the strictest threshold on. Empty without both kinds of attempt.
    pub fn curve(&self) -> Vec<OperatingPoint> {
        let Some((genuine, impostors)) = self.totals() else {
            return Vec::new();
        };
        let corners = self.steps().flat_map(|(accepted, fewest, most)| {
            [fewest, most].map(|count| OperatingPoint {
                false_accepts: count as f64 / impostors,
                true_accepts: accepted as f64 / genuine,
            })
        });
        let mut curve: Vec<_> = corners.collect();
        curve.dedup();
        curve
    }

    /// The mean of the false-accept and false-reject rates where they are closest, as in Bob.
    pub fn equal_error_rate(&self) -> Option<f64> {
        let (genuine, impostors) = self.totals()?;
        let rates = self.steps().map(|(accepted, fewest, most)| {
            let rejects = 1.0 - accepted as f64 / genuine;
            (
                ((rejects * impostors).round() as u64).clamp(fewest, most) as f64 / impostors,
                rejects,
            )
        });
        let closest = rates.min_by(|a, b| (a.0 - a.1).abs().total_cmp(&(b.0 - b.1).abs()));
        closest.map(|(accepts, rejects)| (accepts + rejects) / 2.0)
    }

    /// The highest true-accept rate at no more than this false-accept rate. Nothing if there are
    /// too few impostor attempts to measure such a rate.
    pub fn true_accepts_at(&self, false_accepts: f64) -> Option<f64> {
        let (genuine, impostors) = self.totals()?;
        let allowed = (false_accepts * impostors + 1e-9) as u64;
        let within = self.steps().take_while(|&(_, fewest, _)| fewest <= allowed);
        within
            .last()
            .filter(|_| allowed > 0)
            .map(|(accepted, ..)| accepted as f64 / genuine)
    }

    fn totals(&self) -> Option<(f64, f64)> {
        let (genuine, impostors) = self.attempts();
        (genuine > 0 && impostors > 0).then_some((genuine as f64, impostors as f64))
    }
}

/// The normal deviate of a rate, which is the scale of both axes of a DET plot.
pub fn probit(rate: f64) -> f64 {
    -std::f64::consts::SQRT_2 * statrs::function::erf::erfc_inv(2.0 * rate)
}
