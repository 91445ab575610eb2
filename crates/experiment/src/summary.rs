//! Rates, intervals and comparisons, pooled over a run's repeats.

use std::collections::{BTreeMap, BTreeSet};

use eval::{Difference, Interval, Jackknife, Tally};
use recognizer::{Method, Recipe, SETTINGS, Settings};

use crate::job::place_of;
use crate::{Cell, Curve, Run, SampleSummary};

/// The level below which a corrected p-value is significant.
pub(crate) const LEVEL: f64 = 0.05;

/// The settings in which `recipes` differ, where they apply.
pub(crate) fn varying(recipes: &[Settings]) -> Vec<&'static str> {
    let varies = |key: &&str| {
        let mut values = recipes.iter().filter_map(|settings| settings.get(*key));
        values.next().is_some_and(|first| values.any(|value| value != first))
    };
    SETTINGS.iter().map(|setting| setting.key).filter(varies).collect()
}

/// A short name that tells one recipe from the others.
pub(crate) fn label(recipes: &[Settings], recipe: usize) -> String {
    label_by(&recipes[recipe], &varying(recipes))
}

/// The method, and the values of `keys`. A setting that is switched off goes without saying.
pub(crate) fn label_by(settings: &Settings, keys: &[&str]) -> String {
    let method = settings.get("method").and_then(|name| name.parse().ok()).unwrap_or(Method::Pca);
    let plain = Recipe::plain(method).settings();
    let word = |key: &&str| {
        let value = settings.get(*key)?;
        match *key {
            "method" => None,
            "face" | "metric" | "ica" | "kernel" if value != "tuned" => Some(value.clone()),
            "drop" | "shrinkage" | "weight" | "cost" if value != "0" || *key == "weight" => {
                Some(format!("{key}={value}"))
            }
            _ if plain.get(*key) == Some(value) => None,
            "light" | "features" | "size" if value != "tuned" => Some(value.clone()),
            _ => Some(format!("{key}={value}")),
        }
    };
    settings
        .get("method")
        .cloned()
        .into_iter()
        .chain(keys.iter().filter_map(word))
        .collect::<Vec<_>>()
        .join(" ")
}

/// One recipe on one probe set, over all repeats.
#[derive(Clone)]
pub(crate) struct Pooled<'a> {
    pub run: &'a Run,
    pub recipe: usize,
    pub label: String,
    pub cells: Vec<&'a Cell>,
}

/// A probe set's name, and each recipe on it.
pub(crate) type ProbeSetResults<'a> = (&'a str, Vec<Pooled<'a>>);

impl Run {
    pub(crate) fn pooled(&self) -> Vec<ProbeSetResults<'_>> {
        let (mut names, mut groups) = (Vec::new(), BTreeMap::<_, Vec<&Cell>>::new());
        for cell in &self.cells {
            groups
                .entry((place_of(&mut names, cell.probe_set.as_str()), cell.recipe))
                .or_default()
                .push(cell);
        }
        let (keys, mut sets) = (
            varying(&self.recipes),
            names.into_iter().map(|name| (name, Vec::new())).collect::<Vec<_>>(),
        );
        for ((set, recipe), cells) in groups {
            sets[set].1.push(Pooled {
                run: self,
                recipe,
                label: label_by(&self.recipes[recipe], &keys),
                cells,
            });
        }
        sets
    }
}

/// The first of `recipes` that has all these settings.
pub(crate) fn find<'a, 'b>(
    recipes: &'b [Pooled<'a>],
    wanted: &[(&str, &str)],
) -> Option<&'b Pooled<'a>> {
    recipes.iter().find(|pooled| wanted.iter().all(|(key, value)| pooled.setting(key) == *value))
}

/// The recipe with the highest rank-1, or the first of those tied.
pub(crate) fn best<'a, 'b>(
    recipes: impl IntoIterator<Item = &'b Pooled<'a>>,
) -> Option<&'b Pooled<'a>> {
    recipes.into_iter().min_by(|a, b| b.rate().total_cmp(&a.rate()))
}

impl<'a> Pooled<'a> {
    pub(crate) fn settings(&self) -> &'a Settings {
        &self.run.recipes[self.recipe]
    }

    pub(crate) fn setting(&self, key: &str) -> &'a str {
        self.settings().get(key).map_or("", String::as_str)
    }

    pub(crate) fn tally(&self) -> Tally {
        self.cells.iter().map(|cell| cell.answers.tally()).sum()
    }

    pub(crate) fn rate(&self) -> f64 {
        self.tally().rate()
    }

    fn answers(&self) -> impl Iterator<Item = (usize, bool)> {
        self.cells.iter().flat_map(|cell| cell.answers.known())
    }

    /// Rank-1 within each group of probes. A probe with no key is in none.
    pub(crate) fn by<K: Ord>(
        &self,
        key: impl Fn(&'a SampleSummary) -> Option<K>,
    ) -> BTreeMap<K, Tally> {
        let mut groups = BTreeMap::<K, Tally>::new();
        for (probe, correct) in self.answers() {
            if let Some(key) = key(&self.run.data.samples[probe]) {
                groups.entry(key).or_default().add(correct);
            }
        }
        groups
    }

    /// Wilson's interval, in which a probe counts once however many repeats it was in.
    pub(crate) fn wilson(&self) -> Option<Interval> {
        let distinct = self.distinct_probes();
        let correct = self.rate() * distinct as f64;
        Some(Interval {
            low: eval::wilson((correct + 1e-9) as usize, distinct)?.low,
            high: eval::wilson((correct - 1e-9).ceil() as usize, distinct)?.high,
        })
    }

    fn distinct_probes(&self) -> usize {
        self.answers().map(|answer| answer.0).collect::<BTreeSet<_>>().len()
    }

    fn jackknife(&self) -> Jackknife {
        let person_of = |sample: u32| self.run.data.samples[sample as usize].person;
        let mut jackknife = Jackknife::default();
        for Cell { answers, .. } in &self.cells {
            for (at, &rank) in
                answers.rank_by_person.iter().enumerate().filter(|(_, rank)| **rank > 0)
            {
                jackknife.add(
                    person_of(answers.probes[at]),
                    rank as usize,
                    person_of(answers.nearest[at]),
                );
            }
        }
        jackknife
    }

    /// The interval over the choice of people.
    pub(crate) fn interval(&self) -> Option<Interval> {
        self.jackknife().interval(self.distinct_probes())
    }

    pub(crate) fn cmc(&self, by_image: bool, length: usize) -> Vec<f64> {
        let ranks = self.cells.iter().flat_map(|cell| {
            if by_image { &cell.answers.rank_by_image } else { &cell.answers.rank_by_person }
        });
        eval::cmc(ranks.filter(|&&rank| rank > 0).map(|&rank| rank as usize), length)
    }

    /// The mean of the repeats' curves at each false-accept rate that all of them measured.
    pub(crate) fn curve(&self, pick: fn(&Cell) -> &Option<Curve>) -> Option<Curve> {
        let curves: Vec<&Curve> =
            self.cells.iter().filter_map(|cell| pick(cell).as_ref()).collect();
        let length = curves.iter().map(|curve| curve.true_accepts.len()).min()?;
        let mean = |value: &dyn Fn(&Curve) -> f64| {
            curves.iter().map(|curve| value(curve)).sum::<f64>() / curves.len() as f64
        };
        let true_accepts =
            (0..length).map(|step| mean(&|curve| curve.true_accepts[step].into()) as f32).collect();
        Some(Curve { equal_error_rate: mean(&|curve| curve.equal_error_rate), true_accepts })
    }

    /// How much better this recipe did than `other`, on the same probes.
    pub(crate) fn against(&self, other: &Self) -> Comparison {
        let only = |first: bool| {
            self.answers()
                .zip(other.answers())
                .filter(|(a, b)| a.1 == first && b.1 != first)
                .count()
        };
        Comparison {
            gain: self.rate() - other.rate(),
            by_person: self.jackknife().against(&other.jackknife()),
            mcnemar: (self.cells.len() == 1).then(|| eval::mcnemar(only(true), only(false))),
        }
    }
}

/// One recipe against another.
#[derive(Clone, Copy)]
pub(crate) struct Comparison {
    /// The difference in rank-1.
    pub gain: f64,
    /// The paired test over people.
    pub by_person: Option<Difference>,
    /// The exact test over probes. Nothing with repeats, whose probes overlap.
    pub mcnemar: Option<f64>,
}

impl Comparison {
    /// The larger of the two tests' p-values, so that a finding has to pass both.
    pub(crate) fn p(&self) -> f64 {
        self.by_person.map_or(1.0, |difference| difference.p).max(self.mcnemar.unwrap_or(0.0))
    }
}

/// Each comparison's p-value, corrected by Holm's method as one of `family` comparisons.
pub(crate) fn corrected(comparisons: &[Comparison], family: usize) -> Vec<f64> {
    eval::holm(&comparisons.iter().map(Comparison::p).collect::<Vec<_>>(), family)
}
