//! Choosing among candidates by cross-validation within the training images.

use facedata::{Dataset, Design, Protocol, Split};
use recognizer::Recipe;

use super::{Job, Prepared};
use crate::run::{Fit, Request};
use crate::{Error, Grid, Progress};

const FOLDS: usize = 5;

/// The recipe to train a model with. Tuned settings are chosen on the training images of `dataset`.
pub fn choose_recipe(
    dataset: &Dataset,
    grid: &Grid,
    progress: &dyn Progress,
) -> Result<Recipe, Error> {
    let (dataset, training, _) = dataset.without_probes()?;
    let job = Job::without_designs("train", dataset, std::slice::from_ref(grid))?;
    if job.choices.len() > 1 || !job.is_tuned() {
        return grid.single(job.dataset.kind);
    }
    Ok(job.recipes[job.choose(&job.prepare(progress)?, &[&training], 0, progress)?[0][0]])
}

impl Job {
    /// For each training set and each choice, the place in `self.recipes` of the candidate to use.
    pub(super) fn choose(
        &self,
        prepared: &Prepared,
        trainings: &[&[usize]],
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<usize>>, Error> {
        let place =
            |recipe: &Recipe| self.recipes.iter().position(|other| other == recipe).unwrap_or(0);
        let candidates: Vec<Vec<usize>> = self
            .choices
            .iter()
            .map(|choice| choice.candidates.iter().map(place).collect())
            .collect();
        let choose = |training: &&[usize]| {
            let folds = if self.is_tuned() {
                folds(&self.dataset, training, &prepared.fingerprints, seed)?
            } else {
                Vec::new()
            };
            let requests: Vec<_> = folds.iter().map(Request::ranks_only).collect();
            let fits = if folds.is_empty() {
                Vec::new()
            } else {
                self.fit_all(prepared, &requests, progress)?
            };
            Ok(candidates.iter().map(|places| best(places, &fits)).collect())
        };
        let chosen: Result<_, Error> = trainings.iter().map(choose).collect();
        chosen.map_err(|error| {
            error.during("while tuning on four fifths of the training images".into())
        })
    }
}

/// Folds of `training`, which see no other sample. None if nobody has two different images,
/// since then no fold could recognise anybody.
fn folds(
    dataset: &Dataset,
    training: &[usize],
    fingerprints: &[u64],
    seed: u64,
) -> Result<Vec<Split>, Error> {
    let (inner, fingerprints) =
        (dataset.subset(training), training.iter().map(|&at| fingerprints[at]).collect::<Vec<_>>());
    if inner
        .by_person()
        .iter()
        .all(|own| own.iter().all(|&at| fingerprints[at] == fingerprints[own[0]]))
    {
        return Ok(Vec::new());
    }
    let mut folds = Design { seed, ..Design::new(Protocol::KFold(FOLDS.min(training.len()))) }
        .splits(&inner, Some(&fingerprints))?;
    for fold in &mut folds {
        let probes = fold.probes.iter_mut().flat_map(|set| &mut set.samples);
        fold.train
            .iter_mut()
            .chain(&mut fold.gallery)
            .chain(probes)
            .for_each(|sample| *sample = training[*sample]);
    }
    Ok(folds)
}

/// The one of `candidates` with the most right answers over the folds, or the first of those tied.
fn best(candidates: &[usize], folds: &[Vec<Fit>]) -> usize {
    let correct = |&at: &usize| {
        folds
            .iter()
            .flat_map(|fits| &fits[at].outcomes)
            .map(|own| own.answers.tally().correct)
            .sum::<usize>()
    };
    candidates.iter().copied().rev().max_by_key(correct).unwrap_or(0)
}
