//! Rates, intervals and comparisons, pooled over a run's repeats.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use eval::{Accuracy, Difference, Estimate, Interval, Jackknife};

use indexmap::IndexMap;
use pipeline::Settings;

use crate::labels::{GIVEN, PREDICTIONS};
pub use crate::labels::{label, label_by, varying};
use crate::{Cell, Curve, Run, SampleSummary};

/// The level below which a corrected p-value is significant.
pub const LEVEL: f64 = 0.05;

/// One recipe on one probe set, over all repeats.
#[derive(Clone)]
pub struct Pooled<'a> {
    /// The run that it is part of.
    pub run: &'a Run,
    /// An index into the run's recipes.
    pub recipe: usize,
    /// A short name that tells it from the others.
    pub label: String,
    /// One for each repeat.
    pub cells: Vec<&'a Cell>,
}

/// Each recipe on one probe set.
#[derive(Clone)]
pub struct ProbeSetResults<'a> {
    /// The probe set's name.
    pub name: &'a str,
    /// In the order of the run's recipes.
    pub recipes: Vec<Pooled<'a>>,
}

impl<'a> ProbeSetResults<'a> {
    /// The first recipe that has this method and this face.
    pub fn with_face(&self, method: &str, face: &str) -> Option<&Pooled<'a>> {
        find(&self.recipes, &[("method", method), ("face", face)])
    }

    /// The first recipe that has this method and this metric.
    pub fn with_metric(&self, method: &str, metric: &str) -> Option<&Pooled<'a>> {
        find(&self.recipes, &[("method", method), ("metric", metric)])
    }
}

impl Run {
    /// Each probe set's results, pooled over the repeats.
    pub fn pooled(&self) -> Vec<ProbeSetResults<'_>> {
        let mut cells: IndexMap<&str, BTreeMap<usize, Vec<&Cell>>> = IndexMap::new();
        for cell in &self.cells {
            let by_recipe = cells.entry(&cell.probe_set).or_default();
            by_recipe.entry(cell.recipe).or_default().push(cell);
        }
        let keys = varying(&self.recipes);
        let mut sets = Vec::new();
        for (name, by_recipe) in cells {
            let recipes = by_recipe.into_iter().map(|(recipe, cells)| Pooled {
                run: self,
                recipe,
                label: label_by(&self.recipes[recipe], &keys),
                cells,
            });
            sets.push(ProbeSetResults {
                name,
                recipes: recipes.collect(),
            });
        }
        sets
    }
}

/// The first of `recipes` that has all these settings.
pub fn find<'a, 'b>(recipes: &'b [Pooled<'a>], wanted: &[(&str, &str)]) -> Option<&'b Pooled<'a>> {
    recipes.iter().find(|pooled| {
        wanted
            .iter()
            .all(|(key, value)| pooled.setting(key) == *value)
    })
}

/// The recipe with the highest rank-1, or the first of those tied.
pub fn best<'a, 'b>(recipes: impl IntoIterator<Item = &'b Pooled<'a>>) -> Option<&'b Pooled<'a>> {
    recipes
        .into_iter()
        .min_by(|a, b| b.rate().total_cmp(&a.rate()))
}

impl<'a> Pooled<'a> {
    /// The recipe's settings.
    pub fn settings(&self) -> &'a Settings {
        &self.run.recipes[self.recipe]
    }

    /// One of them, or nothing if the recipe does not use it.
    pub fn setting(&self, key: &str) -> &'a str {
        self.settings().get(key).map_or("", String::as_str)
    }

    /// The settings other than `keys`, which the recipes that differ only in those share.
    pub fn settings_without(&self, keys: &[&str]) -> Settings {
        let mut settings = self.settings().clone();
        settings.retain(|key, _| !keys.contains(&key.as_str()));
        settings
    }

    /// False for another program's predictions, which say only who came first.
    pub fn has_ranks(&self) -> bool {
        self.setting(GIVEN) != PREDICTIONS
    }

    /// False for an SVM, CRC and other programs, which rank people and never gallery images.
    pub fn ranks_images(&self) -> bool {
        self.setting(GIVEN).is_empty()
            && self.setting("method") != "svm"
            && !["svm", "crc"].contains(&self.setting("classifier"))
    }

    /// The right answers at rank 1.
    pub fn accuracy(&self) -> Accuracy {
        self.cells.iter().map(|cell| cell.answers.accuracy()).sum()
    }

    /// The same as a share.
    pub fn rate(&self) -> f64 {
        self.accuracy().rate()
    }

    /// The mean of the repeats' rank-1 rates and their standard deviation, if there are several.
    pub fn over_repeats(&self) -> Option<[f64; 2]> {
        let accuracies = self.cells.iter().map(|cell| cell.answers.accuracy());
        let rates: Vec<f64> = accuracies
            .filter(|accuracy| accuracy.total > 0)
            .map(|accuracy| accuracy.rate())
            .collect();
        let count = rates.len() as f64;
        let mean = rates.iter().sum::<f64>() / count;
        let squares: f64 = rates.iter().map(|rate| (rate - mean).powi(2)).sum();
        (rates.len() > 1).then(|| [mean, (squares / (count - 1.0)).sqrt()])
    }

    fn answers(&self) -> impl Iterator<Item = (usize, bool)> {
        self.cells.iter().flat_map(|cell| cell.answers.known())
    }

    /// Rank-1 within each group of probes. A probe with no key is in none.
    pub fn by<K: Ord>(
        &self,
        key: impl Fn(&'a SampleSummary) -> Option<K>,
    ) -> BTreeMap<K, Accuracy> {
        let mut groups = BTreeMap::<K, Accuracy>::new();
        for (probe, correct) in self.answers() {
            if let Some(key) = key(&self.run.data.samples[probe]) {
                groups.entry(key).or_default().add(correct);
            }
        }
        groups
    }

    /// Wilson's interval, in which a probe counts once however many repeats it was in.
    pub fn wilson(&self) -> Option<Interval> {
        let distinct = self.distinct_probes();
        let correct = self.rate() * distinct as f64;
        Some(Interval {
            low: eval::wilson((correct + 1e-9) as usize, distinct)?.low,
            high: eval::wilson((correct - 1e-9).ceil() as usize, distinct)?.high,
        })
    }

    fn distinct_probes(&self) -> usize {
        self.answers()
            .map(|answer| answer.0)
            .collect::<BTreeSet<_>>()
            .len()
    }

    fn jackknife(&self) -> Jackknife {
        self.jackknife_with(self.has_ranks())
    }

    /// Without `runners_up`, a wrong answer stays wrong when the person whom it names is left out.
    fn jackknife_with(&self, runners_up: bool) -> Jackknife {
        let person_of = |sample: u32| self.run.data.samples[sample as usize].person;
        let mut jackknife = Jackknife::default();
        for Cell { answers, .. } in &self.cells {
            for (at, &rank) in answers
                .rank_by_person
                .iter()
                .enumerate()
                .filter(|(_, rank)| **rank > 0)
            {
                jackknife.add(
                    person_of(answers.probes[at]),
                    if runners_up || rank == 1 {
                        rank as usize
                    } else {
                        usize::MAX
                    },
                    person_of(answers.nearest[at]),
                );
            }
        }
        jackknife
    }

    /// The rank-1 rate, for differences and means that allow for the choice of people.
    pub fn estimate(&self) -> Estimate {
        self.jackknife().estimate()
    }

    /// The mean height of the CMC among gallery images over these `ranks`.
    pub fn mean_over_ranks(&self, ranks: RangeInclusive<u32>) -> Estimate {
        let mut scores = Vec::new();
        for Cell { answers, .. } in &self.cells {
            for (&probe, &rank) in answers.probes.iter().zip(&answers.rank_by_image) {
                if rank > 0 {
                    let reached = ranks.clone().filter(|&limit| rank <= limit).count();
                    let person = self.run.data.samples[probe as usize].person;
                    scores.push((person, reached as f64 / ranks.clone().count() as f64));
                }
            }
        }
        Estimate::of_scores(scores)
    }

    /// The interval over the choice of people.
    pub fn interval(&self) -> Option<Interval> {
        self.jackknife().interval(self.distinct_probes())
    }

    /// The first `length` ranks of the CMC, among images or among people.
    pub fn cmc(&self, by_image: bool, length: usize) -> Vec<f64> {
        let ranks = self.cells.iter().flat_map(|cell| {
            if by_image {
                &cell.answers.rank_by_image
            } else {
                &cell.answers.rank_by_person
            }
        });
        eval::cmc(
            ranks.filter(|&&rank| rank > 0).map(|&rank| rank as usize),
            length,
        )
    }

    /// The mean of the repeats' curves at each false-accept rate that all of them measured.
    pub fn curve(&self, pick: fn(&Cell) -> &Option<Curve>) -> Option<Curve> {
        let curves: Vec<&Curve> = self
            .cells
            .iter()
            .filter_map(|cell| pick(cell).as_ref())
            .collect();
        let length = curves.iter().map(|curve| curve.true_accepts.len()).min()?;
        let mean = |value: &dyn Fn(&Curve) -> f64| {
            curves.iter().map(|curve| value(curve)).sum::<f64>() / curves.len() as f64
        };
        let true_accepts = (0..length)
            .map(|step| mean(&|curve| curve.true_accepts[step].into()) as f32)
            .collect();
        Some(Curve {
            equal_error_rate: mean(&|curve| curve.equal_error_rate),
            true_accepts,
        })
    }

    /// How much better this recipe did than `other`, on the same probes.
    pub fn against(&self, other: &Self) -> Comparison {
        let outcomes = self
            .answers()
            .zip(other.answers())
            .map(|((_, is_right), (_, is_other_right))| (is_right, is_other_right));
        let runners_up = self.has_ranks() && other.has_ranks();
        Comparison {
            gain: self.rate() - other.rate(),
            by_person: self
                .jackknife_with(runners_up)
                .against(&other.jackknife_with(runners_up)),
            mcnemar: (self.cells.len() == 1).then(|| eval::mcnemar_of(outcomes)),
        }
    }
}

/// One recipe against another.
#[derive(Clone, Copy)]
pub struct Comparison {
    /// The difference in rank-1.
    pub gain: f64,
    /// The paired test over people.
    pub by_person: Option<Difference>,
    /// The exact test over probes. Nothing with repeats, whose probes overlap.
    pub mcnemar: Option<f64>,
}

impl Comparison {
    /// The larger of the two tests' p-values, so that a finding has to pass both.
    pub fn p(&self) -> f64 {
        self.by_person
            .map_or(1.0, |difference| difference.p)
            .max(self.mcnemar.unwrap_or(0.0))
    }
}

/// Each comparison's p-value, corrected by Holm's method as one of `family` comparisons.
pub fn corrected(comparisons: &[Comparison], family: usize) -> Vec<f64> {
    eval::holm(
        &comparisons.iter().map(Comparison::p).collect::<Vec<_>>(),
        family,
    )
}
