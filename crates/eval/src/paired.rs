//! Tests between two recipes that answered the same probes.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

use crate::Interval;

/// The exact two-sided McNemar test, from the probes that only the first or only the second
/// recipe got right. It takes probes as independent.
pub fn mcnemar(only_first: usize, only_second: usize) -> f64 {
    let coin = Binomial::new(0.5, (only_first + only_second) as u64);
    coin.map_or(1.0, |coin| (2.0 * coin.cdf(only_first.min(only_second) as u64)).min(1.0))
}

/// A mean difference with its uncertainty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The mean.
    pub mean: f64,
    /// Its 95% interval.
    pub interval: Interval,
    /// The two-sided p-value against a mean of 0.
    pub p: f64,
}

/// Student's paired t-test. Give it one difference for each person, pooled over all repeats:
/// people are independent, while probes and overlapping splits are not.
///
/// Where all differences are equal the test is undefined, and `p` is the sign test's. Nothing
/// with fewer than two differences, or one that is not finite.
pub fn paired_difference(differences: &[f64]) -> Option<Difference> {
    let count = differences.len() as f64;
    let student = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    let mean = differences.iter().sum::<f64>() / count;
    let error =
        (differences.iter().map(|d| (d - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
            .sqrt();
    if !error.is_finite() {
        return None;
    }
    let p = match error > 1e-12 * mean.abs() {
        true => 2.0 * student.sf(mean.abs() / error),
        false => mcnemar(if mean == 0.0 { 0 } else { differences.len() }, 0),
    };
    let reach = student.inverse_cdf(0.975) * error;
    Some(Difference { mean, interval: Interval { low: mean - reach, high: mean + reach }, p })
}

/// Holm's correction: p-values that keep the chance of any false finding in the family at their level.
/// The family may be larger than the list, and is never taken as smaller.
pub fn holm(p_values: &[f64], family: usize) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut highest) = (vec![1.0; p_values.len()], 0.0f64);
    for (place, &test) in order.iter().enumerate() {
        highest =
            highest.max((p_values[test] * (family.max(p_values.len()) - place) as f64).min(1.0));
        corrected[test] = highest;
    }
    corrected
}
