//! Pooling the folds of one repeat into cells.

use eval::Roc;
use facedata::Split;
use pipeline::{Recipe, Settings};

use super::{Fit, Impostors, Outcome, exports};
use crate::summary::place_of;
use crate::{Answers, Cell, Curve, Run};

/// A split, with the candidate that it used for each of the run's recipes and what that gave.
pub(crate) type Fold<'a> = (&'a Split, Vec<(&'a Recipe, &'a Fit)>);

pub(crate) fn add_repeat(run: &mut Run, folds: &[Fold<'_>], export_scores: bool) {
    let mut names = Vec::new();
    folds
        .iter()
        .flat_map(|fold| &fold.0.probes)
        .for_each(|set| _ = place_of(&mut names, &set.name));
    for (name, recipe) in names
        .into_iter()
        .flat_map(|name| (0..folds[0].1.len()).map(move |recipe| (name, recipe)))
    {
        let fits = || folds.iter().map(|fold| fold.1[recipe].1);
        let outcomes = folds.iter().zip(fits()).filter_map(|((split, _), fit)| {
            Some(&fit.outcomes[split.probes.iter().position(|set| set.name == *name)?])
        });
        let outcomes: Vec<&Outcome> = outcomes.collect();
        let joined = |list: fn(&Answers) -> &Vec<u32>| {
            outcomes
                .iter()
                .flat_map(|outcome| list(&outcome.answers))
                .copied()
                .collect()
        };
        let has_curves = outcomes.iter().all(|outcome| outcome.has_curves);
        let cell = Cell {
            recipe,
            repeat: folds[0].0.repeat,
            probe_set: name.clone(),
            chosen: chosen(
                &run.recipes[recipe],
                folds.iter().map(|fold| fold.1[recipe].0),
            ),
            values: folds[0].1[recipe].1.values,
            dims: fits().filter_map(|fit| fit.dims).min(),
            energy: fits().filter_map(|fit| fit.energy).reduce(f64::min),
            converged: fits().filter_map(|fit| fit.converged).min(),
            answers: Answers {
                probes: joined(|answers| &answers.probes),
                nearest: joined(|answers| &answers.nearest),
                rank_by_image: joined(|answers| &answers.rank_by_image),
                rank_by_person: joined(|answers| &answers.rank_by_person),
            },
            verification: has_curves.then(|| verification(run, &outcomes)).flatten(),
            open_set: has_curves.then(|| open_set(&outcomes)).flatten(),
        };
        if export_scores {
            exports::add_scores(run, &cell, &outcomes);
        }
        run.cells.push(cell);
    }
}

fn chosen<'a>(settings: &Settings, used: impl Iterator<Item = &'a Recipe> + Clone) -> Settings {
    let values = |key: &String| {
        let mut distinct = Vec::new();
        used.clone()
            .filter_map(|recipe| recipe.settings().remove(key))
            .for_each(|value| _ = place_of(&mut distinct, value));
        (key.clone(), distinct.join("|"))
    };
    settings
        .iter()
        .filter(|(_, value)| *value == "tuned")
        .map(|(key, _)| values(key))
        .collect()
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
    curve(distances(true), distances(false))
}

fn open_set(outcomes: &[&Outcome]) -> Option<Curve> {
    let probes = outcomes
        .iter()
        .flat_map(|outcome| outcome.answers.rank_by_person.iter().zip(&outcome.nearest));
    let known = probes
        .clone()
        .filter(|probe| *probe.0 > 0)
        .map(|(&rank, &distance)| if rank == 1 { distance } else { f32::INFINITY });
    curve(
        known,
        probes.filter(|probe| *probe.0 == 0).map(|probe| *probe.1),
    )
}

fn curve(
    genuine: impl Iterator<Item = f32>,
    impostors: impl Iterator<Item = f32>,
) -> Option<Curve> {
    let mut roc = Roc::around(&genuine.collect::<Vec<_>>());
    impostors.for_each(|distance| roc.add_impostor(distance));
    Curve::of(&roc)
}
