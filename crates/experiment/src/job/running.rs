//! Running a job's recipes on given splits, and gathering what they gave into a [`Run`].

use std::collections::BTreeSet;

use facedata::Split;
use pipeline::Recipe;

use super::describe::{overlap, summarise};
use super::{Extras, Job, count_probes};
use crate::grid::Choice;
use crate::run::cells::{self, Fold, Used};
use crate::run::{Measured, Request, exports, run_trials};
use crate::summary::label;
use crate::tables::Tables;
use crate::{Error, Progress, Run, limits, pictures};

fn same_repeat(a: &Split, b: &Split) -> bool {
    a.repeat == b.repeat
}

impl Job {
    /// Runs given splits. Without `curves`, only ranks are measured.
    pub(crate) fn run_splits(
        &self,
        prepared: &Tables,
        splits: &[Split],
        seed: u64,
        extras: &Extras,
        curves: bool,
        progress: &dyn Progress,
    ) -> Result<Run, Error> {
        let trainings: Vec<&[usize]> = splits.iter().map(Split::train).collect();
        let selections = self.choose(prepared, &trainings, seed, progress)?;
        let requests = self.requests(splits, extras, curves);
        let mut run = self.empty_run(prepared, splits, seed)?;

        let mut selections_left = selections.iter();
        for batch in batches(&requests) {
            let measurements = self.measure_all(&self.recipes, prepared, batch, progress)?;
            let mut folds = Vec::new();
            for ((request, measurements), selection) in
                batch.iter().zip(&measurements).zip(&mut selections_left)
            {
                let used = selection.recipes.iter().map(|&place| Used {
                    recipe: &self.recipes[place],
                    measured: &measurements[place],
                });
                folds.push(Fold {
                    split: request.split,
                    used: used.collect(),
                });
            }
            if run.cells.is_empty() {
                self.add_first_fold(&mut run, prepared, &folds[0], extras)?;
            }
            for repeat in folds.chunk_by(|a, b| same_repeat(a.split, b.split)) {
                cells::add_repeat(&mut run, repeat, extras.scores);
            }
        }
        if extras.faces {
            let recipes: Vec<&Recipe> = selections[0]
                .recipes
                .iter()
                .map(|&place| &self.recipes[place])
                .collect();
            let mistakes =
                pictures::mistakes(&self.dataset, &prepared.reader, &run, &splits[0], &recipes)?;
            run.strips.extend(mistakes);
        }
        run.notes.extend(note_on_convergence(&run));
        Ok(run)
    }

    /// What is to be measured and kept on each split.
    fn requests<'a>(&self, splits: &'a [Split], extras: &Extras, curves: bool) -> Vec<Request<'a>> {
        let mut requests = Vec::new();
        for folds in splits.chunk_by(same_repeat) {
            // The folds of one repeat share a curve, which is drawn from all their scores.
            let is_pooled = folds.len() > 1;
            let scores = count_probes(folds) * self.dataset.people().len() * self.recipes.len();
            requests.extend(folds.iter().map(|split| Request {
                curves: curves && (!is_pooled || scores <= 5 * limits::SCORES),
                keep_scores: extras.scores || is_pooled,
                export_scores: extras.scores,
                sample_distances: curves && same_repeat(split, &splits[0]),
                ..Request::ranks_only(split)
            }));
        }
        if let Some(first) = requests.first_mut() {
            first.keep_directions = extras.faces;
            first.keep_codes = extras.features;
            first.keep_variances = curves;
        }
        requests
    }

    pub(super) fn empty_run(
        &self,
        prepared: &Tables,
        splits: &[Split],
        seed: u64,
    ) -> Result<Run, Error> {
        Ok(Run {
            seed,
            notes: [
                self.notes.clone(),
                self.notes_on_networks(prepared)?,
                overlap(&self.dataset, splits, prepared),
            ]
            .concat(),
            recipes: self.choices.iter().map(Choice::settings).collect(),
            compared: self.compared.clone(),
            ..Run::empty(&self.name, summarise(&self.dataset, prepared), "")
        })
    }

    /// Adds the exported features and the pictures of bases, which come from the first split alone.
    fn add_first_fold(
        &self,
        run: &mut Run,
        prepared: &Tables,
        fold: &Fold<'_>,
        extras: &Extras,
    ) -> Result<(), Error> {
        exports::add_features(run, &fold.used)?;
        if extras.faces {
            run.strips = pictures::bases(
                &self.dataset,
                prepared,
                fold.split,
                &fold.used,
                &run.recipes,
            )?;
        }
        Ok(())
    }

    /// For each request, what each of `recipes` gave.
    pub(super) fn measure_all(
        &self,
        recipes: &[Recipe],
        prepared: &Tables,
        requests: &[Request<'_>],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<Measured>>, Error> {
        let stage = format!("{} on {}: fitting", self.name, self.dataset.name);
        progress.start(&stage, requests.len() * recipes.len());
        let nothing_yet = || recipes.iter().map(|_| None).collect();
        let mut measurements: Vec<Vec<Option<Measured>>> = std::iter::repeat_with(nothing_yet)
            .take(requests.len())
            .collect();
        for (preparation, table) in prepared.iter() {
            let places: Vec<usize> = (0..recipes.len())
                .filter(|&place| recipes[place].preparation == *preparation)
                .collect();
            if places.is_empty() {
                continue;
            }
            let sharing: Vec<Recipe> = places.iter().map(|&place| recipes[place]).collect();
            let trials = run_trials(&self.dataset, table, &sharing, requests, progress)?;
            for (of_request, trial) in measurements.iter_mut().zip(trials) {
                for (&place, measured) in places.iter().zip(trial) {
                    of_request[place] = Some(measured);
                }
            }
        }
        Ok(measurements
            .into_iter()
            .map(|of_request| of_request.into_iter().flatten().collect())
            .collect())
    }
}

/// The requests that run together. Kept scores are large, so repeats that keep them run one at a time.
fn batches<'a, 'b>(requests: &'a [Request<'b>]) -> impl Iterator<Item = &'a [Request<'b>]> {
    let keeps_scores = requests.iter().any(|request| request.keep_scores);
    requests.chunk_by(move |a, b| !keeps_scores || same_repeat(a.split, b.split))
}

fn note_on_convergence(run: &Run) -> Option<String> {
    let unconverged = run
        .cells
        .iter()
        .filter(|cell| cell.converged == Some(false));
    let recipes: BTreeSet<usize> = unconverged.map(|cell| cell.recipe).collect();
    let names: Vec<String> = recipes
        .into_iter()
        .map(|recipe| label(&run.recipes, recipe))
        .collect();
    (!names.is_empty()).then(|| {
        format!(
            "ICA stopped at its limit on iterations without converging for: {}.",
            names.join("; ")
        )
    })
}
