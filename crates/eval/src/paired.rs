//! Tests between two recipes that answered the same probes.

use statrs::distribution::{Binomial, DiscreteCDF};

use crate::Interval;

/// The exact two-sided McNemar test, from the probes that only the first or only the second
/// recipe got right. It takes probes as independent.
pub fn mcnemar(only_first: usize, only_second: usize) -> f64 {
    let coin = Binomial::new(0.5, (only_first + only_second) as u64);
    coin.map_or(1.0, |coin| {
        (2.0 * coin.cdf(only_first.min(only_second) as u64)).min(1.0)
    })
}

/// The same test, from whether the first and the second recipe were right on each probe.
pub fn mcnemar_of(outcomes: impl IntoIterator<Item = (bool, bool)>) -> f64 {
    let mut only_first = 0;
    let mut only_second = 0;
    for (first, second) in outcomes {
        only_first += usize::from(first && !second);
        only_second += usize::from(second && !first);
    }
    mcnemar(only_first, only_second)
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
