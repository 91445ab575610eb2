//! Choosing among candidates by cross-validation within the training images.

use facedata::{Dataset, Design, Protocol, Split};
use pipeline::{Networks, Recipe};

use super::Job;
use crate::grid::Choice;
use crate::run::Request;
use crate::tables::Tables;

use crate::{Error, Extras, Grid, Progress};

const FOLDS: usize = 5;

/// The recipe to train a model with, and notes on the data and on what was given in vain. Tuned
/// settings are chosen on the training images of `dataset`.
pub fn choose_recipe(
    dataset: &Dataset,
    grid: &Grid,
    networks: &Networks,
    progress: &dyn Progress,
) -> Result<(Recipe, Vec<String>), Error> {
    let (dataset, training, _) = dataset.without_probes()?;
    let mut job =
        Job::without_designs("train", dataset, std::slice::from_ref(grid))?.with_networks(networks);
    job.refuse_scenes()?;
    if job.choices.len() > 1 || !job.is_tuned() {
        return Ok((grid.single(job.dataset.kind)?, job.notes));
    }
    job.dataset = job.dataset.subset(&training).in_grey_levels()?;
    job.designs = vec![Design::new(Protocol::KFold(
        FOLDS.min(training.len()).max(2),
    ))];

    let all: Vec<usize> = (0..training.len()).collect();
    let selections = job.choose(
        &job.prepare(&Extras::default(), progress)?,
        &[&all],
        0,
        progress,
    )?;
    let only_choice = selections[0].recipes[0];
    Ok((job.recipes[only_choice], job.notes))
}

/// What one training set chose.
pub(super) struct Selection {
    /// For each of the job's choices, the place of its best candidate among the job's recipes.
    pub recipes: Vec<usize>,
}

impl Job {
    /// A selection for each of the `trainings`.
    pub(super) fn choose(
        &self,
        prepared: &Tables,
        trainings: &[&[usize]],
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<Selection>, Error> {
        // A recipe with nothing to choose is not fitted on the folds, which may be too small for it.
        let tuned = self
            .choices
            .iter()
            .filter(|choice| choice.candidates.len() > 1);
        let rivals = Choice::all_candidates(tuned);
        let mut selections = Vec::new();
        for training in trainings {
            let correct = self
                .cross_validate(&rivals, prepared, training, seed, progress)
                .map_err(|error| {
                    error.during("while tuning on four fifths of the training images".into())
                })?;
            let recipes = self
                .choices
                .iter()
                .map(|choice| self.best_candidate(choice, &rivals, &correct));
            selections.push(Selection {
                recipes: recipes.collect(),
            });
        }
        Ok(selections)
    }

    /// Its place among the job's recipes, where each of the `rivals` got so many answers `correct`.
    fn best_candidate(&self, choice: &Choice, rivals: &[Recipe], correct: &[usize]) -> usize {
        let merit = |recipe: &&Recipe| {
            rivals
                .iter()
                .position(|rival| rival == *recipe)
                .map(|place| correct[place])
        };
        // The last of equals is the greatest, so a tie goes to the first candidate.
        let best = choice.candidates.iter().rev().max_by_key(merit);
        self.recipes
            .iter()
            .position(|recipe| Some(recipe) == best)
            .unwrap_or(0)
    }

    /// The right answers of each of `recipes` over the folds of `training`.
    fn cross_validate(
        &self,
        recipes: &[Recipe],
        prepared: &Tables,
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
        for measurements in self.measure_all(recipes, prepared, &requests, progress)? {
            for (correct, measured) in correct.iter_mut().zip(measurements) {
                *correct += measured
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
    let inner = dataset.subset(training);
    let originals: Vec<u64> = training.iter().map(|&sample| originals[sample]).collect();
    let is_one_picture = |samples: &Vec<usize>| {
        samples
            .iter()
            .all(|&sample| originals[sample] == originals[samples[0]])
    };
    if inner.by_person().iter().all(is_one_picture) {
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
