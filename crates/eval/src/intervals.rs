//! 95% intervals for a recognition rate.

/// The 97.5th percentile of the standard normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// A 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// Right answers out of attempts. It prints as `90.0% (180 of 200)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Accuracy {
    /// The right answers.
    pub correct: usize,
    /// The attempts.
    pub total: usize,
}

impl std::fmt::Display for Accuracy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let percent = 100.0 * self.correct as f64 / self.total.max(1) as f64;
        write!(
            formatter,
            "{percent:.1}% ({} of {})",
            self.correct, self.total
        )
    }
}

impl Accuracy {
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

impl std::iter::Sum for Accuracy {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            correct: a.correct + b.correct,
            total: a.total + b.total,
        })
    }
}

/// Wilson's score interval, which takes the attempts as independent. Nothing without attempts.
pub fn wilson(correct: usize, total: usize) -> Option<Interval> {
    (total > 0 && correct <= total)
        .then(|| score_interval(correct as f64 / total as f64, total as f64, Z))
}

/// The rates that lie within `z` of their own standard errors from `rate`, in `n` attempts.
pub(crate) fn score_interval(rate: f64, n: f64, z: f64) -> Interval {
    let centre = (rate * n + z * z / 2.0) / (n + z * z);
    let reach = z * (rate * (1.0 - rate) * n + z * z / 4.0).sqrt() / (n + z * z);
    Interval {
        low: (centre - reach).max(0.0),
        high: (centre + reach).min(1.0),
    }
}
