//! Intervals and tests that describe the choice of people, by the jackknife.
//!
//! One person's probes succeed or fail together, and a wrong match ties two people together. So
//! neither probes nor people's error counts are independent. The jackknife takes each of the c
//! people in turn out of the probes and the gallery alike, and from the rates r₁ to r_c that are
//! left estimates the variance as (c - 1) / c Σ (rᵢ - r̄)², with c - 1 degrees of freedom.

use std::collections::BTreeMap;

use statrs::distribution::ContinuousCDF;

use crate::estimate::student;
use crate::intervals::score_interval;
use crate::{Accuracy, Difference, Estimate, Interval};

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
    /// For answers that say only who came first. A wrong one then stays wrong whoever is left out.
    pub fn of_predictions(truth: &[usize], predicted: &[usize]) -> Self {
        let mut jackknife = Self::default();
        for (&person, &named) in truth.iter().zip(predicted) {
            jackknife.add(person, if named == person { 1 } else { usize::MAX }, named);
        }
        jackknife
    }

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

    /// The rank-1 rate, and what it is without each person.
    pub fn estimate(&self) -> Estimate {
        let all = self.accuracy();
        let mut changes = BTreeMap::new();
        for (&person, Part { own_probes, freed }) in &self.parts {
            let rest = Accuracy {
                correct: all.correct - own_probes.correct + freed,
                total: all.total - own_probes.total,
            };
            changes.insert(person, rest.rate() - all.rate());
        }
        Estimate {
            value: all.rate(),
            changes,
            people: Some(self.people()),
        }
    }

    /// The 95% interval of the rank-1 rate. Nothing with fewer than three people.
    ///
    /// It is Wilson's, for as many independent probes as would give the jackknife's variance, and at
    /// most the `distinct_probes`. A few people may all happen to be easy, or all hard, so one
    /// imagined person with a rate of a half joins them in that variance.
    pub fn interval(&self, distinct_probes: usize) -> Option<Interval> {
        let quantile = student(self.people())?.inverse_cdf(0.975);
        let (rate, people) = (self.accuracy().rate(), self.people() as f64);
        let imagined_change = (0.5 - rate) / (people + 1.0);
        let variance = self.estimate().effect().variance + imagined_change.powi(2);
        let tempered = rate + imagined_change;
        let independent =
            (tempered * (1.0 - tempered) / variance).min(distinct_probes.max(1) as f64);
        Some(score_interval(rate, independent, quantile))
    }

    /// How much higher this rate is than that of `other`, on the same probes. Nothing with fewer
    /// than three people. Where no person makes any difference to it, `p` is the sign test's.
    pub fn against(&self, other: &Self) -> Option<Difference> {
        let gain = self.estimate().minus(&other.estimate()).effect();
        Some(Difference {
            mean: gain.value,
            interval: gain.interval()?,
            p: gain.p_against(0.0)?,
        })
    }
}
