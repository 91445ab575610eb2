//! Pooling the folds of one repeat into cells.

use facedata::Split;
use itertools::Itertools;
use pipeline::{Recipe, Settings};

use super::{Impostors, Measured, Outcome, exports};
use crate::labels::Value;
use crate::{Answers, Cell, Curve, Histogram, Run};

/// The candidate that a split used for one of a run's recipes, and what that gave.
pub(crate) struct Used<'a> {
    pub recipe: &'a Recipe,
    pub measured: &'a Measured,
}

/// One split of a repeat.
pub(crate) struct Fold<'a> {
    pub split: &'a Split,
    /// One for each of the run's recipes.
    pub used: Vec<Used<'a>>,
}

impl Fold<'_> {
    /// Nothing if this fold has no probe of that set.
    fn outcome(&self, recipe: usize, probe_set: &str) -> Option<&Outcome> {
        let place = self
            .split
            .probes
            .iter()
            .position(|set| set.name == probe_set)?;
        Some(&self.used[recipe].measured.outcomes[place])
    }
}

/// Adds a cell for each probe set and each recipe.
pub(crate) fn add_repeat(run: &mut Run, folds: &[Fold<'_>], export_scores: bool) {
    let probe_sets = folds.iter().flat_map(|fold| &fold.split.probes);
    for probe_set in probe_sets.map(|set| set.name.as_str()).unique() {
        for recipe in 0..run.recipes.len() {
            let outcomes: Vec<&Outcome> = folds
                .iter()
                .filter_map(|fold| fold.outcome(recipe, probe_set))
                .collect();
            let mut cell = pooled_cell(run, folds, recipe, probe_set, &outcomes);
            // The recipes of one decomposition would all repeat it.
            let explained = &folds[0].used[recipe].measured.explained;
            if !explained.is_empty()
                && run
                    .cells
                    .iter()
                    .all(|earlier| earlier.explained != *explained)
            {
                cell.explained.clone_from(explained);
            }
            if export_scores {
                exports::add_scores(run, &cell, &outcomes);
            }
            run.cells.push(cell);
        }
    }
}

fn pooled_cell(
    run: &Run,
    folds: &[Fold<'_>],
    recipe: usize,
    probe_set: &str,
    outcomes: &[&Outcome],
) -> Cell {
    let measurements: Vec<&Measured> = folds
        .iter()
        .map(|fold| fold.used[recipe].measured)
        .collect();
    let candidates: Vec<Settings> = folds
        .iter()
        .map(|fold| fold.used[recipe].recipe.settings())
        .collect();
    let has_curves = outcomes.iter().all(|outcome| outcome.has_curves);
    Cell {
        recipe,
        repeat: folds[0].split.repeat,
        probe_set: probe_set.into(),
        chosen: chosen(&run.recipes[recipe], &candidates),
        values: measurements[0].values,
        dims: measurements
            .iter()
            .filter_map(|measured| measured.dims)
            .min(),
        energy: measurements
            .iter()
            .filter_map(|measured| measured.energy)
            .reduce(f64::min),
        converged: measurements
            .iter()
            .filter_map(|measured| measured.converged)
            .min(),
        answers: joined_answers(outcomes),
        pairs: None,
        verification: has_curves.then(|| verification(run, outcomes)).flatten(),
        open_set: has_curves.then(|| open_set(outcomes)).flatten(),
        distances: histogram(outcomes),
        explained: Vec::new(),
    }
}

fn joined_answers(outcomes: &[&Outcome]) -> Answers {
    let mut joined = Answers::default();
    for Outcome { answers, .. } in outcomes {
        joined.probes.extend(&answers.probes);
        joined.nearest.extend(&answers.nearest);
        joined.rank_by_image.extend(&answers.rank_by_image);
        joined.rank_by_person.extend(&answers.rank_by_person);
    }
    joined
}

/// For each tuned setting, the values that the folds' `candidates` have.
fn chosen(settings: &Settings, candidates: &[Settings]) -> Settings {
    let mut chosen = Settings::new();
    for (key, _) in settings
        .iter()
        .filter(|(_, value)| Value::of(value) == Value::Tuned)
    {
        let values = candidates
            .iter()
            .filter_map(|candidate| candidate.get(key).cloned());
        chosen.insert(key.clone(), values.unique().join("|"));
    }
    chosen
}

fn verification(run: &Run, outcomes: &[&Outcome]) -> Option<Curve> {
    if let [
        Outcome {
            impostors: Impostors::Counted(roc),
            ..
        },
    ] = outcomes
    {
        return Curve::of(roc);
    }
    let distances = |genuine: bool| {
        let scores = outcomes.iter().flat_map(|outcome| outcome.scores());
        scores
            .filter(move |&(probe, person, _)| {
                (run.data.samples[probe].person == person) == genuine
            })
            .map(|score| score.2)
    };
    Curve::between(&distances(true).collect_vec(), distances(false))
}

fn open_set(outcomes: &[&Outcome]) -> Option<Curve> {
    let probes = outcomes
        .iter()
        .flat_map(|outcome| outcome.answers.rank_by_person.iter().zip(&outcome.nearest));
    Curve::open_set(probes.map(|(&rank, &distance)| (rank, distance)))
}

fn histogram(outcomes: &[&Outcome]) -> Option<Histogram> {
    let mut genuine = Vec::<f32>::new();
    let mut impostors = Vec::new();
    for Outcome { sampled, .. } in outcomes {
        genuine.extend(&sampled.genuine);
        impostors.extend(&sampled.impostors);
    }
    Histogram::of(&genuine, &impostors)
}
