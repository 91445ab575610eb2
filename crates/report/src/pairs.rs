//! The paired tests between a run's recipes.

use experiment::Entry::{self, PValue, Points};
use experiment::summary::{Comparison, LEVEL, Pooled, ProbeSetResults, best, corrected};
use experiment::{Run, Sheet, row};
use itertools::Itertools;
use rayon::prelude::*;

/// With more recipes than this, only some pairs are shown.
const ALL_PAIRS_UP_TO: usize = 6;

/// Two recipes that are compared.
pub(crate) struct Pair<'a> {
    /// The better one, unless the comparison was planned.
    pub recipe: &'a Pooled<'a>,
    against: &'a Pooled<'a>,
    comparison: Comparison,
    corrected_p: f64,
}

impl<'a> Pair<'a> {
    fn of([recipe, against]: [&'a Pooled<'a>; 2]) -> Self {
        Self {
            recipe,
            against,
            comparison: recipe.against(against),
            corrected_p: 1.0,
        }
    }

    pub(crate) fn is_significant(&self) -> bool {
        self.corrected_p < LEVEL
    }
}

/// The corrected p-values of some tests, to follow a sentence about them.
pub(crate) fn p_values<'a>(pairs: impl Iterator<Item = &'a Pair<'a>>) -> String {
    let extremes = pairs.map(|pair| pair.corrected_p).minmax().into_option();
    match extremes.map(|(least, most)| [least, most].map(|p| PValue(p).to_string())) {
        Some([least, most]) if least == most => format!(" (corrected p {least})"),
        Some([least, most]) => format!(" (corrected p from {least} to {most})"),
        None => String::new(),
    }
}

/// Whether one is the other on the full face.
fn differ_in_face_alone(one: &Pooled<'_>, other: &Pooled<'_>) -> bool {
    let is_shared = |(key, value): (&String, &String)| {
        key == "face" || key == "weight" || other.setting(key) == value
    };
    (one.setting("face") == "full" || other.setting("face") == "full")
        && one.settings().iter().all(is_shared)
}

/// Every pair of a few recipes; of many, the best against each other one and each face against the
/// full face. The better one comes first.
fn unplanned<'a>(recipes: &'a [Pooled<'a>]) -> Vec<[&'a Pooled<'a>; 2]> {
    let top = best(recipes).map(|best| best.recipe);
    let is_shown = |[one, other]: &[&Pooled<'_>; 2]| {
        recipes.len() <= ALL_PAIRS_UP_TO
            || top == Some(one.recipe)
            || top == Some(other.recipe)
            || differ_in_face_alone(one, other)
    };
    let shown = recipes.iter().array_combinations().filter(is_shown);
    shown
        .map(|[one, other]| {
            if other.rate() > one.rate() {
                [other, one]
            } else {
                [one, other]
            }
        })
        .collect()
}

/// The comparisons that were planned, if any were.
pub(crate) fn planned<'a>(recipes: &'a [Pooled<'a>]) -> Option<Vec<[&'a Pooled<'a>; 2]>> {
    let compared = &recipes.first()?.run.compared;
    let find = |recipe| {
        recipes
            .binary_search_by_key(&recipe, |pooled| pooled.recipe)
            .ok()
            .map(|place| &recipes[place])
    };
    let pairs = compared
        .iter()
        .filter_map(|&[one, other]| Some([find(one)?, find(other)?]));
    (!compared.is_empty()).then(|| pairs.collect())
}

/// What the correction allows for, in words.
pub(crate) fn family(run: &Run) -> &'static str {
    if run.compared.is_empty() {
        "all possible pairs"
    } else {
        "the planned tests"
    }
}

/// The tests. Unless they were planned, these very results picked them, so all possible pairs count in the correction.
pub(crate) fn pairs<'a>(recipes: &'a [Pooled<'a>], probe_sets: usize) -> Vec<Pair<'a>> {
    let (possible, shown) = match planned(recipes) {
        Some(planned) => (planned.len(), planned),
        None => (
            recipes.len() * recipes.len().saturating_sub(1) / 2,
            unplanned(recipes),
        ),
    };
    let mut pairs: Vec<Pair<'_>> = shown.into_par_iter().map(Pair::of).collect();
    let comparisons = pairs.iter().map(|pair| pair.comparison).collect_vec();
    for (pair, p) in pairs
        .iter_mut()
        .zip(corrected(&comparisons, probe_sets * possible))
    {
        pair.corrected_p = p;
    }
    pairs
}

pub(crate) fn sheet(run: &Run, place: &str, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let header = [
        "probes",
        "recipe",
        "against",
        "gain",
        "95%",
        "McNemar p",
        "people p",
        "corrected p",
        "significant",
    ];
    let mut sheet = Sheet::new(format!("Paired tests: {place}"), header);
    for set in sets {
        for pair in pairs(&set.recipes, sets.len()) {
            let Comparison {
                gain,
                by_person,
                mcnemar,
            } = pair.comparison;
            sheet.push(row![
                (sets.len() > 1).then_some(set.name),
                &pair.recipe.label,
                &pair.against.label,
                Points(gain),
                Entry::span(by_person.map(|difference| difference.interval), Points),
                mcnemar.map(PValue),
                by_person.map(|difference| PValue(difference.p)),
                PValue(pair.corrected_p),
                if pair.is_significant() { "yes" } else { "no" },
            ]);
        }
    }
    sheet.trimmed().noted(format!(
        "Gains are points of rank-1. People p is a jackknife that leaves out each person in turn, over all repeats. \
         The larger p is corrected by Holm's method for {}.",
        family(run)
    ))
}
