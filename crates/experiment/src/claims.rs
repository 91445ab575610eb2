//! The papers' claims, and the rules that judge them.
//!
//! A claim is made of cases, such as the half-face's gain with each method, and says in which range
//! they lie. Its effect is their mean, with an interval from the jackknife over people. Only the
//! data that a claim is about give it a verdict. Other data are read by the same rules, as further
//! evidence.

mod cases;
mod list;

use std::ops::RangeInclusive;

use eval::{Effect, Estimate};

pub use self::list::CLAIMS;
use crate::papers::Paper;
use crate::summary::{LEVEL, ProbeSetResults};
use crate::{Results, Run};

/// Rounding must not take a tie out of its range.
const ROUNDING: f64 = 1e-9;

/// Something that a paper says.
pub struct Claim {
    /// The paper.
    pub paper: Paper,
    /// Where it says so.
    pub section: &'static str,
    /// A few words for it.
    pub name: &'static str,
    /// What its effect measures.
    pub measure: &'static str,
    /// The databases that it is about.
    pub about: &'static [&'static str],
    range: RangeInclusive<f64>,
    quorum: Quorum,
    /// Nothing if the run has no bearing on it.
    cases: fn(&Run, &[ProbeSetResults<'_>]) -> Vec<Estimate>,
}

/// Which of a claim's cases must lie in its range, besides their mean.
#[derive(Clone, Copy, PartialEq)]
enum Quorum {
    All,
    Most,
    MeanAlone,
}

/// How data stand to a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The cases that must lie in the claim's range do, and so does the whole interval of the effect.
    Agrees,
    /// The effect lies in the range, but its interval or some case does not.
    LeansFor,
    /// The effect lies outside the range, or too few cases lie in it, but chance could explain that.
    LeansAgainst,
    /// The effect's whole interval lies outside the range, or a case that must not does so
    /// significantly, after Holm's correction for the claim's cases.
    Disagrees,
}

/// What became of a claim on the data that it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// They agree with it.
    Confirmed,
    /// They lean its way.
    SameDirection,
    /// They point the other way.
    Contradicted,
    /// No whole copy of them was run.
    NotTested,
}

/// What some runs show about a claim.
pub struct Finding<'a> {
    /// The runs, each on other people.
    pub runs: Vec<&'a Run>,
    /// The mean of the cases.
    pub effect: Effect,
    /// The number of cases.
    pub cases: usize,
    /// How many of them lie in the claim's range.
    pub agreeing: usize,
    /// How they stand to the claim.
    pub reading: Reading,
}

/// A claim with all that the results show about it.
pub struct Judgement<'a> {
    /// The claim.
    pub claim: &'static Claim,
    /// From the data that it is about, if any of them were run.
    pub finding: Option<Finding<'a>>,
    /// From each other run that has a bearing on it.
    pub further: Vec<Finding<'a>>,
}

impl Judgement<'_> {
    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        match self.finding.as_ref().map(|finding| finding.reading) {
            Some(Reading::Agrees) => Verdict::Confirmed,
            Some(Reading::LeansFor) => Verdict::SameDirection,
            Some(Reading::LeansAgainst | Reading::Disagrees) => Verdict::Contradicted,
            None => Verdict::NotTested,
        }
    }
}

/// Judges every claim on the results of a reproduction.
pub fn judge(results: &Results) -> Vec<Judgement<'_>> {
    CLAIMS.iter().map(|claim| claim.judge(results)).collect()
}

impl Claim {
    fn judge<'a>(&'static self, results: &'a Results) -> Judgement<'a> {
        let judged: Vec<&Run> = self
            .about
            .iter()
            .filter_map(|database| self.paper.run_on(results, database))
            .collect();
        let mut others = self.paper.runs(results);
        others.retain(|run| !judged.iter().any(|judged| std::ptr::eq(*run, *judged)));
        Judgement {
            claim: self,
            finding: self.finding(judged),
            further: others
                .into_iter()
                .filter_map(|run| self.finding(vec![run]))
                .collect(),
        }
    }

    fn finding<'a>(&self, runs: Vec<&'a Run>) -> Option<Finding<'a>> {
        let mut cases = Vec::new();
        let mut means = Vec::new();
        for run in &runs {
            let of_run = (self.cases)(run, &run.pooled());
            if !of_run.is_empty() {
                means.push(Estimate::mean(&of_run).effect());
                cases.extend(of_run.iter().map(Estimate::effect));
            }
        }
        if cases.is_empty() {
            return None;
        }
        let effect = Effect::mean_of_independent(&means);
        let agreeing = cases.iter().filter(|case| self.allows(case.value)).count();
        Some(Finding {
            runs,
            effect,
            cases: cases.len(),
            agreeing,
            reading: self.read(effect, &cases, agreeing),
        })
    }

    fn read(&self, effect: Effect, cases: &[Effect], agreeing: usize) -> Reading {
        let interval = effect.interval();
        let is_inside =
            interval.is_some_and(|ends| self.allows(ends.low) && self.allows(ends.high));
        let is_outside = interval.is_some_and(|ends| {
            !self.allows(
                self.nearest_allowed(effect.value)
                    .clamp(ends.low, ends.high),
            )
        });
        let has_quorum = match self.quorum {
            Quorum::All => agreeing == cases.len(),
            Quorum::Most => 2 * agreeing > cases.len(),
            Quorum::MeanAlone => true,
        };
        if is_outside || (self.quorum == Quorum::All && self.has_counterexample(cases)) {
            Reading::Disagrees
        } else if !self.allows(effect.value) || (self.quorum == Quorum::Most && !has_quorum) {
            Reading::LeansAgainst
        } else if is_inside && has_quorum {
            Reading::Agrees
        } else {
            Reading::LeansFor
        }
    }

    fn has_counterexample(&self, cases: &[Effect]) -> bool {
        let outside = cases.iter().filter(|case| !self.allows(case.value));
        let p_values: Vec<f64> = outside
            .filter_map(|case| case.p_against(self.nearest_allowed(case.value)))
            .collect();
        eval::holm(&p_values, cases.len())
            .iter()
            .any(|&p| p < LEVEL)
    }

    fn nearest_allowed(&self, value: f64) -> f64 {
        value.clamp(*self.range.start(), *self.range.end())
    }

    fn allows(&self, value: f64) -> bool {
        (value - self.nearest_allowed(value)).abs() <= ROUNDING
    }
}
