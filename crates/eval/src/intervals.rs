//! 95% intervals for a recognition rate.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The 97.5th percentile of the standard normal distribution.
const Z: f64 = 1.959_963_984_540_054;
const RESAMPLES: usize = 2000;

/// A 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// Right answers out of attempts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The right answers.
    pub correct: usize,
    /// The attempts.
    pub total: usize,
}

impl Tally {
    /// Counts one attempt.
    pub fn add(&mut self, correct: bool) {
        self.correct += usize::from(correct);
        self.total += 1;
    }

    /// The share of right answers, or 0 with no attempt.
    pub fn rate(self) -> f64 {
        self.correct as f64 / self.total.max(1) as f64
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            correct: a.correct + b.correct,
            total: a.total + b.total,
        })
    }
}

/// Wilson's score interval, which takes the attempts as independent. Nothing without attempts.
pub fn wilson(correct: usize, total: usize) -> Option<Interval> {
    (total > 0 && correct <= total).then(|| {
        let (k, n) = (correct as f64, total as f64);
        let centre = (k + Z * Z / 2.0) / (n + Z * Z);
        let reach = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt() / (n + Z * Z);
        Interval { low: (centre - reach).max(0.0), high: (centre + reach).min(1.0) }
    })
}

/// The percentile bootstrap interval of the pooled rate, from 2000 resamples of whole people,
/// since one person's probes succeed or fail together. Nothing with fewer than two people.
pub fn bootstrap(people: &[Tally], seed: u64) -> Option<Interval> {
    let people: Vec<Tally> = people.iter().copied().filter(|person| person.total > 0).collect();
    let count = u32::try_from(people.len()).ok().filter(|&count| count >= 2)?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut draw =
        || (0..count).map(|_| people[random.random_range(0..count) as usize]).sum::<Tally>().rate();
    let mut rates: Vec<f64> = (0..RESAMPLES).map(|_| draw()).collect();
    rates.sort_unstable_by(f64::total_cmp);
    let tail = RESAMPLES / 40;
    Some(Interval { low: rates[tail - 1], high: rates[RESAMPLES - tail] })
}
