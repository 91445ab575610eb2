//! The grid as nested loops: inner products, split, face and decomposition, method, metric,
//! probe set. Each level owns a value and lends it down, so nothing is cached or locked.

pub(crate) mod cells;
pub(crate) mod exports;
mod scoring;
mod sharing;
mod trial;

use facedata::{Dataset, Pair, Split};
use pipeline::Recipe;
use pipeline::stages::{Codes, Gram, Table};
use rayon::prelude::*;

pub(crate) use self::scoring::{Impostors, Outcome};
use self::trial::Trial;
use crate::{Error, Progress};

/// Splits share one matrix of inner products if they train on at most this many rows in all.
pub(crate) const SHARED_POOL: usize = 8192;
/// Splits with more training rows than this fill the processor and the memory one at a time.
pub(crate) const LARGE_SPLIT: usize = 2000;
pub(crate) const DIRECTIONS_SHOWN: usize = 5;
/// The principal components that a face is rebuilt from at most, and the values that they may hold in all.
const REBUILT_COMPONENTS: usize = 100;
const REBUILT_VALUES: usize = 1 << 20;

/// A split, and what to keep from it besides ranks.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub split: &'a Split,
    pub curves: bool,
    /// Whether the curves are left to be drawn from scores that are kept.
    pub keep_scores: bool,
    pub export_scores: bool,
    /// Whether some distances are kept for a histogram.
    pub sample_distances: bool,
    pub keep_variances: bool,
    pub keep_directions: bool,
    pub keep_codes: bool,
}

impl<'a> Request<'a> {
    pub(crate) fn ranks_only(split: &'a Split) -> Self {
        Self {
            split,
            curves: false,
            keep_scores: false,
            export_scores: false,
            sample_distances: false,
            keep_variances: false,
            keep_directions: false,
            keep_codes: false,
        }
    }
}

/// What one recipe gave on one split.
pub(crate) struct Measured {
    pub values: usize,
    pub dims: Option<usize>,
    pub energy: Option<f64>,
    pub converged: Option<bool>,
    pub directions: Vec<Vec<f64>>,
    /// The cumulative shares of variance of its PCA step.
    pub explained: Vec<f32>,
    /// The samples that were encoded, and their codes.
    pub codes: Option<(Vec<usize>, Codes)>,
    /// One for each probe set.
    pub outcomes: Vec<Outcome>,
}

/// For each request, what each recipe gave. The recipes all have the table's preparation.
pub(crate) fn run_trials(
    dataset: &Dataset,
    table: &Table,
    recipes: &[Recipe],
    requests: &[Request<'_>],
    progress: &dyn Progress,
) -> Result<Vec<Vec<Measured>>, Error> {
    let pool = Pool::of(dataset, table, recipes, requests);
    let mut all = Vec::new();
    if pool.rows.len() > SHARED_POOL && requests.len() > 1 {
        for alone in requests.chunks(1) {
            all.extend(run_trials(dataset, table, recipes, alone, progress)?);
        }
        return Ok(all);
    }

    let gram = Gram::new(table, &pool.rows, pool.fewest_in_a_split, recipes)?;
    let trial = Trial::new(dataset, &gram, pool.rows.len(), recipes, progress);
    let at_once = if pool.fewest_in_a_split > LARGE_SPLIT {
        1
    } else {
        requests.len().max(1)
    };
    for together in requests.chunks(at_once) {
        all.extend(in_parallel(together, |request| trial.run(request))?);
    }
    Ok(all)
}

/// Each pair's distance, or nothing if one of its images has no face.
pub(crate) type PairDistances = Vec<Option<f32>>;

/// The distances under each of `recipes`, once it is fitted on each of `splits`.
pub(crate) fn pair_distances(
    dataset: &Dataset,
    table: &Table,
    recipes: &[Recipe],
    splits: &[Split],
    pairs: &[Pair],
    progress: &dyn Progress,
) -> Result<Vec<Vec<PairDistances>>, Error> {
    let mut all = Vec::new();
    for split in splits {
        let training = table.rows_of(&split.train);
        let gram = Gram::new(table, &training, training.len(), recipes)?;
        all.push(
            Trial::new(dataset, &gram, training.len(), recipes, progress)
                .pair_distances(split, pairs)?,
        );
    }
    Ok(all)
}

/// The rows of a table that some recipe is fitted on in some split.
struct Pool {
    rows: Vec<usize>,
    fewest_in_a_split: usize,
}

impl Pool {
    fn of(dataset: &Dataset, table: &Table, recipes: &[Recipe], requests: &[Request<'_>]) -> Self {
        let classifiers = recipes
            .iter()
            .filter(|recipe| recipe.fitting.method.is_classifier())
            .count();
        let mut sets: Vec<&[usize]> = Vec::new();
        if classifiers < recipes.len() {
            sets.extend(requests.iter().map(|request| request.split.train()));
        }
        if classifiers > 0 {
            sets.extend(requests.iter().map(|request| request.split.gallery()));
        }
        let mut is_used = vec![false; dataset.samples().len()];
        for &sample in sets.iter().copied().flatten() {
            is_used[sample] = true;
        }
        let samples: Vec<usize> = (0..is_used.len())
            .filter(|&sample| is_used[sample])
            .collect();
        let smallest = sets.into_iter().min_by_key(|set| set.len());
        Self {
            rows: table.rows_of(&samples),
            fewest_in_a_split: table.rows_of(smallest.unwrap_or_default()).len(),
        }
    }
}

/// Errors stay in order, so the first is the same on any number of threads.
fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U, Error> + Sync + Send,
) -> Result<Vec<U>, Error> {
    let outcomes: Vec<_> = items.par_iter().with_max_len(1).map(work).collect();
    outcomes.into_iter().collect()
}
