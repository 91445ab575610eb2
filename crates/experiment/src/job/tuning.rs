//! Choosing among candidates by cross-validation within the training images.

use facedata::{Dataset, Design, Protocol, Split};
use pipeline::Recipe;

use super::{Job, Prepared};
use crate::grid::Choice;
use crate::run::Request;
use crate::summary::place_of;
use crate::{Error, Extras, Grid, Progress};

const FOLDS: usize = 5;

/// The recipe to train a model with, and notes on the data and on what was given in vain. Tuned
/// settings are chosen on the training images of `dataset`.
pub fn choose_recipe(
    dataset: &Dataset,
    grid: &Grid,
    progress: &dyn Progress,
) -> Result<(Recipe, Vec<String>), Error> {
    let (dataset, training, _) = dataset.without_probes()?;
    let mut job = Job::without_designs("train", dataset, std::slice::from_ref(grid))?;
    if job.choices.len() > 1 || !job.is_tuned() {
        return Ok((grid.single(job.dataset.kind)?, job.notes));
    }
    job.dataset = job.dataset.subset(&training).in_grey_levels()?;
    job.designs = vec![Design::new(Protocol::KFold(
        FOLDS.min(training.len()).max(2),
    ))];
    job.check_footprint(&Extras::default())?;
    let all: Vec<usize> = (0..training.len()).collect();
    let chosen = job.choose(&job.prepare(progress)?, &[&all], 0, progress)?;
    Ok((job.recipes[chosen[0][0]], job.notes))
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
        // A recipe with nothing to choose is not fitted on the folds, which may be too small for it.
        let mut rivals = Vec::new();
        for choice in self
            .choices
            .iter()
            .filter(|choice| choice.candidates.len() > 1)
        {
            choice
                .candidates
                .iter()
                .for_each(|&recipe| _ = place_of(&mut rivals, recipe));
        }
        let mut chosen = Vec::new();
        for training in trainings {
            let correct = self.cross_validate(&rivals, prepared, training, seed, progress);
            let correct = correct.map_err(|error| {
                error.during("while tuning on four fifths of the training images".into())
            })?;
            let merit = |recipe: &&Recipe| {
                rivals
                    .iter()
                    .position(|rival| rival == *recipe)
                    .map(|at| correct[at])
            };
            let place = |choice: &Choice| {
                // The last of equals is the greatest, so a tie goes to the first candidate.
                let best = choice.candidates.iter().rev().max_by_key(merit);
                self.recipes
                    .iter()
                    .position(|recipe| Some(recipe) == best)
                    .unwrap_or(0)
            };
            chosen.push(self.choices.iter().map(place).collect());
        }
        Ok(chosen)
    }

    /// The right answers of each of `recipes` over the folds of `training`.
    fn cross_validate(
        &self,
        recipes: &[Recipe],
        prepared: &Prepared,
        training: &[usize],
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<usize>, Error> {
        let mut correct = vec![0; recipes.len()];
        if recipes.is_empty() {
            return Ok(correct);
        }
        let folds = folds(&self.dataset, training, &prepared.originals, seed)?;
        let requests: Vec<_> = folds.iter().map(Request::ranks_only).collect();
        if requests.is_empty() {
            return Ok(correct);
        }
        for fits in self.fit_all(recipes, prepared, &requests, progress)? {
            for (correct, fit) in correct.iter_mut().zip(fits) {
                *correct += fit
                    .outcomes
                    .iter()
                    .map(|outcome| outcome.answers.accuracy().correct)
                    .sum::<usize>();
            }
        }
        Ok(correct)
    }
}

/// Folds of `training`, which see no other sample. None if nobody has two different images,
/// since then no fold could recognise anybody.
fn folds(
    dataset: &Dataset,
    training: &[usize],
    originals: &[u64],
    seed: u64,
) -> Result<Vec<Split>, Error> {
    let (inner, originals) = (
        dataset.subset(training),
        training.iter().map(|&at| originals[at]).collect::<Vec<_>>(),
    );
    if inner
        .by_person()
        .iter()
        .all(|own| own.iter().all(|&at| originals[at] == originals[own[0]]))
    {
        return Ok(Vec::new());
    }
    let mut folds = Design {
        seed,
        ..Design::new(Protocol::KFold(FOLDS.min(training.len())))
    }
    .splits(&inner, Some(&originals))?;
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
