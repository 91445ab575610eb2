//! The tables and findings of a run on pairs of images.

use experiment::Entry::{self, PValue, Percent};
use experiment::summary::{LEVEL, Pooled};
use experiment::{PairScore, Run, Sheet, row};
use itertools::Itertools;

use crate::pairs::{family, planned};

fn scored<'a>(run: &Run, recipes: &'a [Pooled<'a>]) -> Vec<(&'a Pooled<'a>, PairScore)> {
    let with_score = |recipe: &'a Pooled<'a>| Some((recipe, run.pair_score(recipe.cells[0])?));
    recipes.iter().filter_map(with_score).collect()
}

/// The first of the most accurate.
fn best<'a>(scored: &[(&'a Pooled<'a>, PairScore)]) -> Option<(&'a Pooled<'a>, PairScore)> {
    scored
        .iter()
        .copied()
        .min_by(|(_, a), (_, b)| b.mean.total_cmp(&a.mean))
}

/// Accuracies differ in their second decimal.
fn fine_percent(share: f64) -> Entry {
    Entry::Number((1e4 * share).round() / 100.0)
}

pub(crate) fn accuracies(run: &Run, place: &str, recipes: &[Pooled<'_>]) -> Sheet {
    let header = [
        "recipe",
        "correct",
        "accuracy %",
        "standard error",
        "EER %",
        "TAR % at 1% FAR",
        "at 0.1% FAR",
    ];
    let mut sheet = Sheet::new(format!("Pairs: {place}"), header);
    for (recipe, score) in scored(run, recipes) {
        let curve = recipe.cells[0].verification.as_ref();
        let true_accepts = |decades| curve.and_then(|curve| curve.at(decades)).map(Percent);
        sheet.push(row![
            &recipe.label,
            Entry::Fraction(score.accuracy),
            fine_percent(score.mean),
            fine_percent(score.standard_error),
            curve.map(|curve| Percent(curve.equal_error_rate)),
            true_accepts(2),
            true_accepts(3)
        ]);
    }
    let folds = run.pairs.iter().unique_by(|pair| pair.fold).count();
    sheet
        .trimmed()
        .with_best(&[("accuracy %", 1.0), ("EER %", -1.0)])
        .noted(format!(
            "The mean over {folds} folds, each judged at a threshold from other folds."
        ))
}

/// The planned comparisons, or else the best recipe against each other one.
pub(crate) fn tests(run: &Run, place: &str, recipes: &[Pooled<'_>]) -> Sheet {
    let header = [
        "recipe",
        "against",
        "only it is right",
        "only the other is",
        "corrected p",
        "significant",
    ];
    let mut sheet = Sheet::new(format!("Paired tests: {place}"), header);
    let Some((top, _)) = best(&scored(run, recipes)) else {
        return sheet;
    };
    let answers = |recipe: &Pooled<'_>| {
        recipe.cells[0]
            .pairs
            .as_ref()
            .map(|answers| run.rightly_judged(answers))
            .unwrap_or_default()
    };
    let (possible, compared) = match planned(recipes) {
        Some(planned) => (planned.len(), planned),
        None => {
            let others = recipes.iter().filter(|other| other.recipe != top.recipe);
            (
                recipes.len() * (recipes.len() - 1) / 2,
                others.map(|other| [top, other]).collect(),
            )
        }
    };
    let disagreements = |&[one, other]: &[&Pooled<'_>; 2]| {
        let both = answers(one).into_iter().zip(answers(other)).counts();
        [(true, false), (false, true)].map(|outcome| both.get(&outcome).copied().unwrap_or(0))
    };
    let counts = compared.iter().map(disagreements).collect_vec();
    let p_values = counts
        .iter()
        .map(|&[first, second]| eval::mcnemar(first, second))
        .collect_vec();
    let corrected = eval::holm(&p_values, possible);
    for (([one, other], [first, second]), p) in compared.iter().zip(counts).zip(corrected) {
        sheet.push(row![
            &one.label,
            &other.label,
            first,
            second,
            PValue(p),
            if p < LEVEL { "yes" } else { "no" }
        ]);
    }
    sheet.noted(format!("McNemar's test, which takes pairs of images as independent, corrected by Holm's method for {}.", family(run)))
}

pub(crate) fn finding(run: &Run, recipes: &[Pooled<'_>]) -> Option<String> {
    let (top, score) = best(&scored(run, recipes))?;
    let standing = if recipes.len() > 1 {
        "is the most accurate, and "
    } else {
        ""
    };
    Some(format!(
        "On {}, {} {standing}judges {}% of the pairs rightly, with a standard error of {}.",
        run.place(),
        top.label,
        fine_percent(score.mean),
        fine_percent(score.standard_error)
    ))
}
