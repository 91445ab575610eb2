//! The grid as nested loops: inner products, split, face and decomposition, method, metric,
//! probe set. Each level owns a value and lends it down, so nothing is cached or locked.

pub(crate) mod cells;
pub(crate) mod exports;
mod scoring;

use std::cmp::Reverse;

use facedata::{Dataset, Split};
use pipeline::stages::{Codes, FittedMethod, Gram, Matcher, Table, TrainingSet};
use pipeline::{Features, Method, Recipe};
use rayon::prelude::*;

pub(crate) use self::scoring::{Impostors, Outcome};
use crate::summary::place_of;
use crate::{Error, Progress};

/// Splits share one matrix of inner products if they train on at most this many rows in all.
pub(crate) const SHARED_POOL: usize = 8192;
/// Inner products that one block of probes may take.
const BLOCK_PRODUCTS: usize = 1 << 22;
/// Splits with more training rows than this fill the processor and the memory one at a time.
pub(crate) const LARGE_SPLIT: usize = 2000;
pub(crate) const DIRECTIONS_SHOWN: usize = 5;

/// A split, and what to keep from it besides ranks.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub split: &'a Split,
    pub curves: bool,
    /// Whether the curves are left to be drawn from scores that are kept.
    pub keep_scores: bool,
    pub export_scores: bool,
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
            keep_directions: false,
            keep_codes: false,
        }
    }
}

/// What one recipe gave on one split.
pub(crate) struct Fit {
    pub values: usize,
    pub dims: Option<usize>,
    pub energy: Option<f64>,
    pub converged: Option<bool>,
    pub directions: Vec<Vec<f64>>,
    /// The samples that were encoded, and their codes.
    pub codes: Option<(Vec<usize>, Codes)>,
    /// One for each probe set.
    pub outcomes: Vec<Outcome>,
}

/// An SVM is fitted on the gallery, since it can name nobody else.
fn fits_on_gallery(recipe: &Recipe) -> bool {
    recipe.fitting.method == Method::Svm
}

/// For each request, what each recipe gave. The recipes all have the table's preparation.
pub(crate) fn run_trials(
    dataset: &Dataset,
    table: &Table,
    recipes: &[Recipe],
    requests: &[Request<'_>],
    progress: &dyn Progress,
) -> Result<Vec<Vec<Fit>>, Error> {
    let uses = [false, true].map(|gallery| {
        recipes
            .iter()
            .any(|recipe| fits_on_gallery(recipe) == gallery)
    });
    let sets = requests.iter().flat_map(|request| {
        [&request.split.train, &request.split.gallery]
            .into_iter()
            .zip(uses)
    });
    let (mut in_pool, mut fewest) = (vec![false; dataset.samples().len()], usize::MAX);
    for (samples, _) in sets.filter(|set| set.1) {
        samples.iter().for_each(|&sample| in_pool[sample] = true);
        fewest = fewest.min(samples.len() * table.rows_of(&[0]).len());
    }
    let pool = table.rows_of(
        &(0..in_pool.len())
            .filter(|&sample| in_pool[sample])
            .collect::<Vec<_>>(),
    );
    if pool.len() > SHARED_POOL && requests.len() > 1 {
        let alone = requests
            .chunks(1)
            .map(|request| run_trials(dataset, table, recipes, request, progress));
        return Ok(alone
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .flatten()
            .collect());
    }
    let products = Gram::new(table, &pool, fewest, recipes)?;
    let trial = Trial {
        dataset,
        table,
        products: &products,
        block: (BLOCK_PRODUCTS / pool.len().max(1)).max(256),
        recipes,
        progress,
    };
    let together = if fewest > LARGE_SPLIT {
        1
    } else {
        requests.len().max(1)
    };
    let fits = requests
        .chunks(together)
        .flat_map(|requests| each(requests, |request| trial.run(request)));
    fits.collect()
}

/// Maps in parallel. Errors stay in order, so the first is the same on any number of threads.
fn each<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U, Error> + Sync + Send,
) -> Vec<Result<U, Error>> {
    items.par_iter().with_max_len(1).map(work).collect()
}

fn all<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U, Error> + Sync + Send,
) -> Result<Vec<U>, Error> {
    each(items, work).into_iter().collect()
}

/// The indices of `items` that have each distinct key.
fn grouped<K: PartialEq>(
    items: impl IntoIterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<Vec<usize>> {
    let (mut keys, mut groups) = (Vec::new(), Vec::new());
    for item in items {
        let place = place_of(&mut keys, key(item));
        groups.resize(keys.len(), Vec::new());
        groups[place].push(item);
    }
    groups
}

struct Trial<'a> {
    dataset: &'a Dataset,
    table: &'a Table,
    products: &'a Gram<'a>,
    block: usize,
    recipes: &'a [Recipe],
    progress: &'a dyn Progress,
}

/// One fitted method, and the recipes that differ only in how they match its codes.
struct Trained {
    members: Vec<usize>,
    fitted: FittedMethod,
    directions: Vec<Vec<f64>>,
    /// How many values of its encoding's codes are its own, if not all.
    width: Option<usize>,
}

/// The codes of the first of some fitted methods. Those of the others, such as PCA with fewer
/// components, are the start of them.
struct Encoding {
    methods: Vec<Trained>,
    training: usize,
    codes: Codes,
}

impl Encoding {
    fn group(mut methods: Vec<Trained>, training: usize) -> Vec<Self> {
        methods.sort_by_key(|method| Reverse(method.fitted.dims));
        let mut encodings: Vec<Self> = Vec::new();
        for method in methods {
            let longer = encodings.iter_mut().find_map(|encoding| {
                Some((
                    method.fitted.start_of(&encoding.methods[0].fitted)?,
                    encoding,
                ))
            });
            match longer {
                Some((width, own)) => own.methods.push(Trained {
                    width: Some(width),
                    ..method
                }),
                None => encodings.push(Self {
                    methods: vec![method],
                    training,
                    codes: Codes::default(),
                }),
            }
        }
        encodings
    }
}

impl Trial<'_> {
    fn run(&self, request: &Request<'_>) -> Result<Vec<Fit>, Error> {
        let (recipes, split) = (self.recipes, request.split);
        let (train, gallery) = (
            self.table.rows_of(&split.train),
            self.table.rows_of(&split.gallery),
        );
        let starts = grouped(0..recipes.len(), |at| {
            (
                recipes[at].face,
                recipes[at].fitting.method.start(),
                fits_on_gallery(&recipes[at]),
            )
        });
        let training = |members: &Vec<usize>| {
            let recipe = &recipes[members[0]];
            let rows = if fits_on_gallery(recipe) {
                &gallery
            } else {
                &train
            };
            TrainingSet::new(self.products, recipe.face, rows, |sample| {
                self.dataset.samples()[sample].person
            })
        };
        let trainings = starts.iter().map(training).collect::<Result<Vec<_>, _>>()?;

        let mut rows: Vec<usize> = split
            .probes
            .iter()
            .flat_map(|set| &set.samples)
            .copied()
            .collect();
        if !recipes.iter().all(fits_on_gallery) {
            rows.extend(&gallery);
        }
        rows.sort_unstable();
        rows.dedup();
        let mut blocks = rows
            .chunks(self.block)
            .map(|rows| self.products.block(rows));

        // A decomposition keeps one thread busy, so the others start on the probes.
        let places: Vec<usize> = (0..starts.len()).collect();
        let fit = |&at: &usize| {
            Ok(Encoding::group(
                self.fit(&trainings[at], &starts[at], request)?,
                at,
            ))
        };
        let (fitted, first) = rayon::join(|| all(&places, fit), || blocks.next());
        let mut encodings: Vec<Encoding> = fitted?.into_iter().flatten().collect();
        for block in first.into_iter().chain(blocks) {
            let block = block?;
            let codes = all(&encodings, |own| {
                Ok(trainings[own.training].encode(&own.methods[0].fitted, &block)?)
            })?;
            encodings
                .iter_mut()
                .zip(codes)
                .for_each(|(encoding, codes)| encoding.codes.append(codes));
        }

        let methods = encodings
            .iter()
            .flat_map(|own| own.methods.iter().map(|method| (method, &own.codes)));
        let mut members: Vec<_> = methods
            .flat_map(|own| own.0.members.iter().map(move |&at| (at, own)))
            .collect();
        members.sort_by_key(|member| member.0);
        all(&members, |&(at, encoded)| {
            self.score(&recipes[at], encoded, &rows, &gallery, request)
        })
    }

    /// Decomposes once, and fits each distinct method among `members`.
    fn fit(
        &self,
        training: &TrainingSet<'_>,
        members: &[usize],
        request: &Request<'_>,
    ) -> Result<Vec<Trained>, Error> {
        let named = |recipe: &Recipe| {
            let (method, data) = (recipe.fitting.method, &self.dataset.name);
            move |error: pipeline::Error| Error::from(error).during(format!("{method} on {data}"))
        };
        let first = &self.recipes[members[0]];
        let decomposed = training
            .decompose(first.fitting.method.start())
            .map_err(named(first))?;
        all(
            &grouped(members.iter().copied(), |at| self.recipes[at].fitting),
            |members| {
                let recipe = &self.recipes[members[0]];
                let fitted = training
                    .fit(&decomposed, &recipe.fitting)
                    .map_err(named(recipe))?;
                let shown =
                    request.keep_directions && recipe.preparation.features == Features::Pixels;
                let directions = if shown {
                    decomposed.directions(&fitted, DIRECTIONS_SHOWN)?
                } else {
                    Vec::new()
                };
                members.iter().for_each(|_| self.progress.tick());
                Ok(Trained {
                    members: members.clone(),
                    fitted,
                    directions,
                    width: None,
                })
            },
        )
    }

    /// `rows` are those that `encoded` has codes for.
    fn score(
        &self,
        recipe: &Recipe,
        (method, encoded): (&Trained, &Codes),
        rows: &[usize],
        gallery: &[usize],
        request: &Request<'_>,
    ) -> Result<Fit, Error> {
        let codes = |wanted: &[usize]| {
            encoded.select(
                wanted.iter().filter_map(|row| rows.binary_search(row).ok()),
                method.width,
            )
        };
        let person_of = |row: &usize| self.dataset.samples()[self.table.sample_of(*row)].person;
        let matcher = Matcher::new(
            recipe,
            codes(gallery),
            gallery.iter().map(person_of).collect(),
        )?;
        let first_of = |person: &usize| {
            gallery
                .iter()
                .copied()
                .find(|row| person_of(row) == *person)
        };
        let entries = if recipe.fitting.uses_svm() {
            matcher.labels().iter().filter_map(first_of).collect()
        } else {
            gallery.to_vec()
        };
        let entries: Vec<usize> = entries
            .into_iter()
            .map(|row| self.table.sample_of(row))
            .collect();
        let outcomes = request.split.probes.iter().map(|set| {
            let people: Vec<usize> = set.samples.iter().map(person_of).collect();
            Outcome::measure(
                &matcher,
                &entries,
                &set.samples,
                &people,
                &codes(&set.samples),
                request,
            )
        });
        let exported = || {
            let is_original = |row: &usize| self.table.sample_of(*row) == *row;
            let mut samples: Vec<usize> = rows
                .iter()
                .chain(gallery)
                .copied()
                .filter(is_original)
                .collect();
            samples.sort_unstable();
            samples.dedup();
            // An SVM has no codes of its own: it classifies the samples as they are.
            let codes = if fits_on_gallery(recipe) {
                Codes::of(&self.table.view(recipe.face, &samples)?)
            } else {
                codes(&samples)
            };
            Ok::<_, Error>((samples, codes))
        };
        let (width, height) = self.table.size(recipe.face);
        Ok(Fit {
            values: width * height,
            dims: method.fitted.dims,
            energy: method.fitted.energy,
            converged: method.fitted.converged,
            directions: method.directions.clone(),
            codes: request.keep_codes.then(exported).transpose()?,
            outcomes: outcomes.collect::<Result<_, _>>()?,
        })
    }
}
