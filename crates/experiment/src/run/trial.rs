//! All recipes of one preparation on one split: fitting, encoding and scoring.

use std::cmp::Reverse;

use facedata::{Dataset, Pair, Split};
use itertools::Itertools;
use pipeline::stages::{Codes, Decomposed, Gram, Matcher, TrainingSet};
use pipeline::{Components, Dims, Features, Method, Recipe};

use super::scoring::Probe;
use super::sharing::{Encoding, Family, SharedMethod, families};
use super::{
    DIRECTIONS_SHOWN, Measured, Outcome, PairDistances, REBUILT_COMPONENTS, REBUILT_VALUES,
    Request, in_parallel,
};
use crate::{Error, Progress};

/// Inner products that one block of probes may take.
const BLOCK_PRODUCTS: usize = 1 << 22;
const LEAST_BLOCK_ROWS: usize = 256;

pub(super) struct Trial<'a> {
    dataset: &'a Dataset,
    gram: &'a Gram<'a>,
    /// The rows that are encoded together.
    block_rows: usize,
    recipes: &'a [Recipe],
    families: Vec<Family>,
    progress: &'a dyn Progress,
}

/// A split as rows of the table, which may add mirror images to its samples.
struct SplitRows {
    training: Vec<usize>,
    gallery: Vec<usize>,
    /// Those that need codes, ascending.
    encoded: Vec<usize>,
}

/// One recipe, ready to be scored.
struct Encoded<'a> {
    place: usize,
    method: &'a SharedMethod<'a>,
    rows: &'a SplitRows,
    codes: &'a Codes,
}

impl Encoded<'_> {
    fn codes_of(&self, rows: &[usize]) -> Codes {
        let places = rows
            .iter()
            .filter_map(|row| self.rows.encoded.binary_search(row).ok());
        self.codes.select(places, self.method.code_length)
    }
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        dataset: &'a Dataset,
        gram: &'a Gram<'a>,
        pool_rows: usize,
        recipes: &'a [Recipe],
        progress: &'a dyn Progress,
    ) -> Self {
        Self {
            dataset,
            gram,
            block_rows: (BLOCK_PRODUCTS / pool_rows.max(1)).max(LEAST_BLOCK_ROWS),
            recipes,
            families: families(recipes),
            progress,
        }
    }

    /// What each recipe gave.
    pub(super) fn run(&self, request: &Request<'_>) -> Result<Vec<Measured>, Error> {
        self.with_each_recipe(request, |recipe| self.score(recipe, request))
    }

    /// For each recipe, the distances of `pairs` of the split's probes.
    pub(super) fn pair_distances(
        &self,
        split: &Split,
        pairs: &[Pair],
    ) -> Result<Vec<PairDistances>, Error> {
        let [firsts, seconds] =
            [0, 1].map(|side| pairs.iter().map(|pair| pair.samples[side]).collect_vec());
        let has_faces = |pair: &Pair| {
            pair.samples
                .iter()
                .all(|sample| !self.gram.table.faceless().contains(sample))
        };
        self.with_each_recipe(&Request::ranks_only(split), |encoded| {
            let recipe = &self.recipes[encoded.place];
            let distances = Matcher::paired_distances(
                recipe,
                &encoded.codes_of(&firsts),
                encoded.codes_of(&seconds),
            )?;
            Ok(pairs
                .iter()
                .zip(distances)
                .map(|(pair, distance)| has_faces(pair).then_some(distance))
                .collect())
        })
    }

    fn with_each_recipe<T: Send>(
        &self,
        request: &Request<'_>,
        work: impl Fn(&Encoded<'_>) -> Result<T, Error> + Sync + Send,
    ) -> Result<Vec<T>, Error> {
        let rows = self.rows_of(request.split);
        let encodings = self.fit_and_encode(&rows, request)?;
        let mut encoded = Vec::new();
        for encoding in &encodings {
            for method in &encoding.methods {
                encoded.extend(method.recipes.iter().map(|&place| Encoded {
                    place,
                    method,
                    rows: &rows,
                    codes: &encoding.codes,
                }));
            }
        }
        encoded.sort_by_key(|recipe| recipe.place);
        in_parallel(&encoded, work)
    }

    fn rows_of(&self, split: &Split) -> SplitRows {
        let gallery = self.gram.table.rows_of(&split.gallery);
        let mut encoded = split.probes();
        if self
            .recipes
            .iter()
            .any(|recipe| !recipe.fitting.method.is_classifier())
        {
            encoded.extend(&gallery);
            encoded.sort_unstable();
            encoded.dedup();
        }
        SplitRows {
            training: self.gram.table.rows_of(&split.train),
            gallery,
            encoded,
        }
    }

    fn person_in(&self, row: usize) -> usize {
        self.dataset.samples()[self.gram.table.sample_of(row)].person
    }

    fn fit_and_encode(
        &self,
        rows: &SplitRows,
        request: &Request<'_>,
    ) -> Result<Vec<Encoding<'_>>, Error> {
        let mut training_sets = Vec::new();
        for Family { example, .. } in &self.families {
            let fitted_on = if example.fitting.method.is_classifier() {
                &rows.gallery
            } else {
                &rows.training
            };
            training_sets.push(TrainingSet::new(
                self.gram,
                example.view(),
                fitted_on,
                |sample| self.person_in(sample),
            )?);
        }
        let families: Vec<usize> = (0..self.families.len()).collect();
        let fit_all = || {
            in_parallel(&families, |&family| {
                self.fit(family, &training_sets[family], request)
            })
        };
        let mut blocks = rows
            .encoded
            .chunks(self.block_rows)
            .map(|rows| self.gram.block(rows));
        // A decomposition keeps one thread busy, so the others start on the probes.
        let (fitted, first_block) = rayon::join(fit_all, || blocks.next());

        let mut encodings: Vec<Encoding<'_>> = fitted?.into_iter().flatten().collect();
        for block in first_block.into_iter().chain(blocks) {
            let block = block?;
            let codes = in_parallel(&encodings, |encoding| {
                Ok(training_sets[encoding.family].encode(encoding.longest(), &block)?)
            })?;
            for (encoding, codes) in encodings.iter_mut().zip(codes) {
                encoding.codes.append(codes);
            }
        }
        Ok(encodings)
    }

    /// Decomposes once, and fits each distinct method of a family.
    fn fit(
        &self,
        family: usize,
        training: &TrainingSet<'_>,
        request: &Request<'_>,
    ) -> Result<Vec<Encoding<'_>>, Error> {
        let Family { example, methods } = &self.families[family];
        let decomposed = training
            .decompose(example.fitting.method.start())
            .map_err(|error| self.blame(example, error))?;
        let methods: Vec<&[usize]> = methods.iter().map(Vec::as_slice).collect();
        let fitted = in_parallel(&methods, |recipes| {
            self.fit_method(recipes, training, &decomposed, request)
        })?;
        Ok(Encoding::for_methods(family, fitted))
    }

    fn fit_method<'b>(
        &self,
        recipes: &'b [usize],
        training: &TrainingSet<'_>,
        decomposed: &Decomposed<'_>,
        request: &Request<'_>,
    ) -> Result<SharedMethod<'b>, Error> {
        let recipe = &self.recipes[recipes[0]];
        let fitted = training
            .fit(decomposed, &recipe.fitting)
            .map_err(|error| self.blame(recipe, error))?;
        let mut directions = Vec::new();
        if request.keep_directions && recipe.preparation.features == Features::Pixels {
            directions = decomposed.directions(&fitted, self.directions_wanted(recipes[0]))?;
        }
        let explained = if request.keep_variances {
            decomposed.explained_variance()
        } else {
            Vec::new()
        };
        for _ in recipes {
            self.progress.tick();
        }
        Ok(SharedMethod {
            recipes,
            fitted,
            directions,
            explained,
            code_length: None,
        })
    }

    /// One recipe of plain PCA gives enough of them to rebuild a face: the first that keeps the most.
    fn directions_wanted(&self, place: usize) -> usize {
        let is_plain = |&other: &usize| {
            self.recipes[other].fitting.method == Method::Pca
                && self.recipes[other].fitting.drop == 0
        };
        let asked = |&other: &usize| match self.recipes[other].fitting.dims {
            Dims::Given(Components::Count(count)) => Reverse(count.min(REBUILT_COMPONENTS)),
            _ => Reverse(REBUILT_COMPONENTS),
        };
        if (0..self.recipes.len()).filter(is_plain).min_by_key(asked) != Some(place) {
            return DIRECTIONS_SHOWN;
        }
        let (width, height) = self.gram.table.size(self.recipes[place].view());
        (REBUILT_VALUES / (width * height).max(1)).clamp(DIRECTIONS_SHOWN, REBUILT_COMPONENTS)
    }

    fn blame(&self, recipe: &Recipe, error: pipeline::Error) -> Error {
        Error::from(error).during(format!(
            "{} on {}",
            recipe.fitting.method, self.dataset.name
        ))
    }

    fn score(&self, encoded: &Encoded<'_>, request: &Request<'_>) -> Result<Measured, Error> {
        let recipe = &self.recipes[encoded.place];
        let gallery = &encoded.rows.gallery;
        if gallery.is_empty() {
            return Err(Error::NoFaces(format!(
                "the gallery of {}",
                self.dataset.name
            )));
        }
        let people_in = |rows: &[usize]| rows.iter().map(|&row| self.person_in(row)).collect_vec();
        let matcher = Matcher::new(recipe, encoded.codes_of(gallery), people_in(gallery))?;
        let entries = self.gallery_entries(recipe, gallery);

        let mut is_enrolled = vec![false; self.dataset.people().len()];
        for person in people_in(&request.split.gallery) {
            is_enrolled[person] = true;
        }
        let probe = |&sample: &usize| Probe {
            sample,
            person: self.person_in(sample),
            is_enrolled: is_enrolled[self.person_in(sample)],
            has_face: !self.gram.table.faceless().contains(&sample),
        };
        let mut outcomes = Vec::new();
        for set in &request.split.probes {
            let probes = set.samples.iter().map(probe).collect_vec();
            outcomes.push(Outcome::measure(
                &matcher,
                &entries,
                &probes,
                &encoded.codes_of(&set.samples),
                request,
            )?);
        }
        let fitted = &encoded.method.fitted;
        let (width, height) = self.gram.table.size(recipe.view());
        Ok(Measured {
            values: width * height,
            dims: fitted.dims,
            energy: fitted.energy,
            converged: fitted.converged,
            directions: encoded.method.directions.clone(),
            explained: encoded.method.explained.clone(),
            codes: request
                .keep_codes
                .then(|| self.exported_codes(recipe, encoded))
                .transpose()?,
            outcomes,
        })
    }

    /// The sample behind each of a matcher's distances. An SVM or CRC has one distance for each person, for
    /// whom their first image stands.
    fn gallery_entries(&self, recipe: &Recipe, gallery: &[usize]) -> Vec<usize> {
        let mut rows = gallery.to_vec();
        if recipe.fitting.ranks_people() {
            rows.sort_by_key(|&row| self.person_in(row));
            rows.dedup_by_key(|row| self.person_in(*row));
        }
        rows.into_iter()
            .map(|row| self.gram.table.sample_of(row))
            .collect()
    }

    /// The gallery and the probes without any mirror images, and their codes.
    fn exported_codes(
        &self,
        recipe: &Recipe,
        encoded: &Encoded<'_>,
    ) -> Result<(Vec<usize>, Codes), Error> {
        let table = self.gram.table;
        let rows = encoded.rows.encoded.iter().chain(&encoded.rows.gallery);
        let samples = rows
            .map(|&row| table.sample_of(row))
            .filter(|sample| !table.faceless().contains(sample))
            .sorted_unstable()
            .dedup()
            .collect_vec();
        // A classifier has no codes of its own: it takes the samples as they are.
        let codes = if recipe.fitting.method.is_classifier() {
            Codes::of(&table.view(recipe.view(), &samples)?)
        } else {
            encoded.codes_of(&samples)
        };
        Ok((samples, codes))
    }
}
