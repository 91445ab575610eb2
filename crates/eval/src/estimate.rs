//! Figures that are made from several rates, with the jackknife's uncertainty.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::{Interval, mcnemar};

/// With one of two people left out, every probe is right whatever the method.
const FEWEST_PEOPLE: usize = 3;

/// A figure, and how it changes when each person is left out. Differences and means of estimates
/// on the same people stay paired.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub(crate) value: f64,
    pub(crate) changes: BTreeMap<usize, f64>,
    /// The people who have probes. Nothing if the figure does not depend on them.
    pub(crate) people: Option<usize>,
}

impl Estimate {
    /// A figure that has no uncertainty, such as a count of values.
    pub fn exact(value: f64) -> Self {
        Self {
            value,
            changes: BTreeMap::new(),
            people: None,
        }
    }

    /// The mean of one score for each probe, which comes with its person.
    pub fn of_scores(scores: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut by_person: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for (person, score) in scores {
            by_person.entry(person).or_default().push(score);
        }
        let count: usize = by_person.values().map(Vec::len).sum();
        let sum: f64 = by_person.values().flatten().sum();
        let value = sum / count.max(1) as f64;
        let mut changes = BTreeMap::new();
        for (&person, scores) in &by_person {
            let rest = (sum - scores.iter().sum::<f64>()) / (count - scores.len()).max(1) as f64;
            changes.insert(person, rest - value);
        }
        Self {
            value,
            changes,
            people: Some(by_person.len()),
        }
    }

    /// The figure.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// How much higher this figure is than `other`.
    pub fn minus(&self, other: &Self) -> Self {
        Self::weighted_sum([(1.0, self), (-1.0, other)])
    }

    /// The mean of figures on the same people.
    pub fn mean(estimates: &[Self]) -> Self {
        let weight = 1.0 / estimates.len() as f64;
        Self::weighted_sum(estimates.iter().map(|estimate| (weight, estimate)))
    }

    fn weighted_sum<'a>(terms: impl IntoIterator<Item = (f64, &'a Self)>) -> Self {
        let mut sum = Self::exact(0.0);
        for (weight, term) in terms {
            sum.value += weight * term.value;
            sum.people = sum.people.max(term.people);
            for (&person, change) in &term.changes {
                *sum.changes.entry(person).or_default() += weight * change;
            }
        }
        sum
    }

    /// The figure with its variance.
    pub fn effect(&self) -> Effect {
        let count = self.changes.len().max(1) as f64;
        let mean = self.changes.values().sum::<f64>() / count;
        let squares = self.changes.values().map(|change| (change - mean).powi(2));
        Effect {
            value: self.value,
            variance: (count - 1.0) / count * squares.sum::<f64>(),
            people: self.people,
        }
    }
}

/// A figure, and how far it would vary with other people.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// The figure.
    pub value: f64,
    pub(crate) variance: f64,
    people: Option<usize>,
}

impl Effect {
    /// The mean of figures from different people. It gets the degrees of freedom of the smallest
    /// group, which errs on the safe side.
    pub fn mean_of_independent(effects: &[Self]) -> Self {
        let count = effects.len() as f64;
        Self {
            value: effects.iter().map(|effect| effect.value).sum::<f64>() / count,
            variance: effects.iter().map(|effect| effect.variance).sum::<f64>() / (count * count),
            people: effects.iter().filter_map(|effect| effect.people).min(),
        }
    }

    /// Whether it does not depend on the choice of people at all.
    pub fn is_exact(&self) -> bool {
        self.people.is_none()
    }

    /// The 95% interval. Nothing with fewer than three people.
    pub fn interval(&self) -> Option<Interval> {
        let reach = match self.people {
            Some(people) => student(people)?.inverse_cdf(0.975) * self.variance.sqrt(),
            None => 0.0,
        };
        Some(Interval {
            low: self.value - reach,
            high: self.value + reach,
        })
    }

    /// The two-sided p-value against a true figure of `expected`. Nothing with fewer than three
    /// people, or for an exact figure. Where no person makes any difference, it is the sign test's.
    pub fn p_against(&self, expected: f64) -> Option<f64> {
        let people = self.people?;
        let student = student(people)?;
        let gap = (self.value - expected).abs();
        let error = self.variance.sqrt();
        Some(if error > 1e-12 {
            2.0 * student.sf(gap / error)
        } else {
            mcnemar(if gap == 0.0 { 0 } else { people }, 0)
        })
    }
}

pub(crate) fn student(people: usize) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, people as f64 - 1.0)
        .ok()
        .filter(|_| people >= FEWEST_PEOPLE)
}
