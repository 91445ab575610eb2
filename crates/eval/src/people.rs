//! Intervals and tests that describe the choice of people, by the jackknife.
//!
//! One person's probes succeed or fail together, and a wrong match ties two people together. So
//! neither probes nor people's error counts are independent. The jackknife takes each of the c
//! people in turn out of the probes and the gallery alike, and from the rates r₁ to r_c that are
//! left estimates the variance as (c - 1) / c Σ (rᵢ - r̄)², with c - 1 degrees of freedom.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::intervals::score_interval;
use crate::{Accuracy, Difference, Interval, mcnemar};

/// With one of two people left out, every probe is right whatever the method.
const FEWEST_PEOPLE: usize = 3;

/// One person's part in a rank-1 rate.
#[derive(Clone, Copy, Debug, Default)]
struct Part {
    own_probes: Accuracy,
    /// Other people's probes that would be right without this person in the gallery.
    freed: usize,
}

/// The answers of one recipe, by person. Repeated splits are pooled in one, so that they do not
/// count as new evidence.
#[derive(Clone, Debug, Default)]
pub struct Jackknife {
    parts: BTreeMap<usize, Part>,
}

impl Jackknife {
    /// Counts a probe of `person`, who came in place `rank` (from 1) behind the `nearest` person.
    pub fn add(&mut self, person: usize, rank: usize, nearest: usize) {
        self.parts
            .entry(person)
            .or_default()
            .own_probes
            .add(rank == 1);
        if rank == 2 {
            self.parts.entry(nearest).or_default().freed += 1;
        }
    }

    fn accuracy(&self) -> Accuracy {
        self.parts.values().map(|part| part.own_probes).sum()
    }

    /// The people who have probes.
    fn people(&self) -> usize {
        self.parts
            .values()
            .filter(|part| part.own_probes.total > 0)
            .count()
    }

    fn student(&self) -> Option<StudentsT> {
        StudentsT::new(0.0, 1.0, self.people() as f64 - 1.0)
            .ok()
            .filter(|_| self.people() >= FEWEST_PEOPLE)
    }

    /// The rate without each of `people`.
    fn rates_without<'a>(&self, people: impl Iterator<Item = &'a usize>) -> Vec<f64> {
        let all = self.accuracy();
        let rate = |person| {
            let Part { own_probes, freed } = self.parts.get(person).copied().unwrap_or_default();
            let correct = all.correct - own_probes.correct + freed;
            Accuracy {
                correct,
                total: all.total - own_probes.total,
            }
            .rate()
        };
        people.map(rate).collect()
    }

    /// The 95% interval of the rank-1 rate. Nothing with fewer than three people.
    ///
    /// It is Wilson's, for as many independent probes as would give the jackknife's variance, and at
    /// most the `distinct_probes`. A few people may all happen to be easy, or all hard, so one
    /// imagined person with a rate of a half joins them in that variance.
    pub fn interval(&self, distinct_probes: usize) -> Option<Interval> {
        let quantile = self.student()?.inverse_cdf(0.975);
        let (rate, people) = (self.accuracy().rate(), self.people() as f64);
        let imagined_change = (0.5 - rate) / (people + 1.0);
        let variance = variance(&self.rates_without(self.parts.keys())) + imagined_change.powi(2);
        let tempered = rate + imagined_change;
        let independent =
            (tempered * (1.0 - tempered) / variance).min(distinct_probes.max(1) as f64);
        Some(score_interval(rate, independent, quantile))
    }

    /// How much higher this rate is than that of `other`, on the same probes. Nothing with fewer
    /// than three people. Where no person makes any difference to it, `p` is the sign test's.
    pub fn against(&self, other: &Self) -> Option<Difference> {
        let student = self.student()?;
        let mut people: Vec<&usize> = self.parts.keys().chain(other.parts.keys()).collect();
        people.sort_unstable();
        people.dedup();
        let [ours, theirs] =
            [self, other].map(|answers| answers.rates_without(people.iter().copied()));
        let gains: Vec<f64> = ours
            .iter()
            .zip(theirs)
            .map(|(ours, theirs)| ours - theirs)
            .collect();

        let mean = self.accuracy().rate() - other.accuracy().rate();
        let error = variance(&gains).sqrt();
        let p = match error > 1e-12 {
            true => 2.0 * student.sf(mean.abs() / error),
            false => mcnemar(if mean == 0.0 { 0 } else { self.people() }, 0),
        };
        let reach = student.inverse_cdf(0.975) * error;
        Some(Difference {
            mean,
            interval: Interval {
                low: mean - reach,
                high: mean + reach,
            },
            p,
        })
    }
}

fn variance(left_out: &[f64]) -> f64 {
    let count = left_out.len() as f64;
    let mean = left_out.iter().sum::<f64>() / count;
    (count - 1.0) / count
        * left_out
            .iter()
            .map(|rate| (rate - mean).powi(2))
            .sum::<f64>()
}
