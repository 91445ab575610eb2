//! A job's peak of memory, estimated from its first image and its counts before the work starts.

use std::mem::{Discriminant, discriminant};

use facedata::{Dataset, Kind, Picture};
use itertools::Itertools;

use super::Reader;
use super::training::check_side;
use crate::methods::memory::{DOUBLE, Memory, SINGLE, Sizes};
use crate::{Classifier, Components, DecompositionKey, Error, Face, Preparation, Recipe, limits};

/// For the smaller arrays, and for what the allocator holds on to.
const HEADROOM: f64 = 1.15;
/// Bytes for each pixel of an image that is being decoded and prepared.
const DECODING_PHOTOGRAPH: f64 = 12.0;
const DECODING_RANGE: f64 = 40.0;
/// Bytes of each sample's signature and of its entries in lists.
const BOOKKEEPING: f64 = 1500.0;

/// How many samples a job's largest split has in each part.
#[derive(Clone, Copy, Debug, Default)]
pub struct Workload {
    /// Those that are fitted on.
    pub training: usize,
    /// The people among them.
    pub people: usize,
    /// Those in the gallery.
    pub gallery: usize,
    /// Those of the two people who have the most in the gallery.
    pub largest_pair: usize,
    /// Those that are encoded: the gallery and the probes.
    pub encoded: usize,
    /// Those that inner products are held for.
    pub pool: usize,
    /// How many splits are worked on at the same time.
    pub splits_at_once: usize,
    /// The directions of each linear method that are formed as images.
    pub directions: usize,
    /// Whether the result is kept as a model.
    pub stored: bool,
}

impl Workload {
    /// The counts for one split of `dataset`, with nothing kept from it.
    pub fn of(dataset: &Dataset, training: &[usize], gallery: &[usize], probes: usize) -> Self {
        let sizes = |samples: &[usize]| {
            let mut sizes = vec![0; dataset.people().len()];
            let known = samples
                .iter()
                .filter_map(|&sample| dataset.samples().get(sample));
            known.for_each(|sample| sizes[sample.person] += 1);
            sizes.retain(|&size| size > 0);
            sizes.sort_unstable();
            sizes
        };
        Self {
            training: training.len(),
            people: sizes(training).len(),
            gallery: gallery.len(),
            largest_pair: sizes(gallery).iter().rev().take(2).sum(),
            encoded: gallery.len() + probes,
            pool: training.len(),
            splits_at_once: 1,
            ..Self::default()
        }
    }
}

/// The memory that a job needs.
pub struct Footprint {
    /// The size of a sample under each preparation.
    sizes: Vec<(Preparation, (usize, usize))>,
    tables: f64,
    decoding: f64,
    fitting: f64,
    results: f64,
}

impl Footprint {
    /// That of decoding `dataset` and making a table for each of `preparations`.
    pub fn of_tables(
        dataset: &Dataset,
        preparations: &[Preparation],
        reader: &Reader,
    ) -> Result<Self, Error> {
        let first = reader.read(dataset, 0, preparations)?;
        let count = dataset.samples().len() as f64;
        let pixels = |picture: &Picture| {
            f64::from(picture.dimensions().0) * f64::from(picture.dimensions().1)
        };
        let per_pixel = if let Kind::Range(_) = dataset.kind {
            DECODING_RANGE
        } else {
            DECODING_PHOTOGRAPH
        };
        let (width, height) = first.signature.dimensions();
        let decoding = per_pixel
            * f64::from(width)
            * f64::from(height)
            * count.min(rayon::current_num_threads() as f64);

        let mut footprint = Self {
            sizes: Vec::new(),
            tables: count * BOOKKEEPING,
            decoding,
            fitting: 0.0,
            results: 0.0,
        };
        for (preparation, picture) in preparations.iter().zip(&first.pictures) {
            let depth = if let Picture::Bytes(_) = picture {
                1.0
            } else {
                SINGLE
            };
            footprint.tables += count * copies(preparation) as f64 * pixels(picture) * depth;
            let (width, height) = picture.dimensions();
            footprint
                .sizes
                .push((*preparation, (width as usize, height as usize)));
        }
        Ok(footprint)
    }

    /// Allows for running `recipes`, and refuses one that is past a limit. One preparation's
    /// recipes run at a time.
    pub fn allow_for(&mut self, recipes: &[Recipe], workload: &Workload) -> Result<(), Error> {
        for (preparation, size) in &self.sizes {
            let own = recipes
                .iter()
                .filter(|recipe| recipe.preparation == *preparation);
            let needs = own.map(|recipe| Need::of(recipe, *size, workload));
            let needs = needs.collect::<Result<Vec<_>, _>>()?;
            self.fitting = self.fitting.max(Need::together(&needs, workload));
        }
        Ok(())
    }

    /// Allows for results of so many bytes.
    pub fn allow_for_results(&mut self, bytes: u64) {
        self.results += bytes as f64;
    }

    /// Allows for so many more samples of the first preparation, in single precision.
    pub fn allow_for_float_samples(&mut self, count: usize) {
        let values = self
            .sizes
            .first()
            .map_or(0, |(_, (width, height))| width * height);
        self.fitting += (count * values) as f64 * SINGLE;
    }

    /// The estimate.
    pub fn bytes(&self) -> u64 {
        (HEADROOM * (self.tables + self.decoding.max(self.fitting + self.results))) as u64
    }

    /// Refuses the job if it does not fit, with the remedy for its largest part.
    pub fn check(&self) -> Result<(), Error> {
        if self.tables > limits::TABLE_BYTES as f64 {
            return Err(Error::Limit {
                what: "the prepared images' size in MiB",
                needed: self.tables as u64 >> 20,
                limit: limits::TABLE_BYTES >> 20,
                remedy: "choose a smaller --size",
            });
        }
        let remedy = if self.results > self.tables + self.fitting {
            "use fewer recipes or repeats, or export less"
        } else if self.decoding > self.tables + self.fitting {
            "use fewer --threads, or smaller images"
        } else {
            "choose a smaller --size such as 56x64, or use fewer training images, recipes or --threads"
        };
        limits::check_memory("this job", self.bytes(), remedy)
    }
}

fn copies(preparation: &Preparation) -> usize {
    1 + usize::from(preparation.mirror)
}

/// What one recipe needs on one split.
struct Need {
    face: Discriminant<Face>,
    decomposition: DecompositionKey,
    /// The bytes of its face's inner products, which all splits and recipes share.
    products: f64,
    memory: Memory,
}

impl Need {
    fn of(
        recipe: &Recipe,
        (width, height): (usize, usize),
        workload: &Workload,
    ) -> Result<Self, Error> {
        let method = recipe.fitting.method;
        let rows = |samples: usize| samples * copies(&recipe.preparation);
        let training = rows(workload.training);
        let values = recipe.view().width(width) * height;
        check_side(method.start(), training, values)?;

        let sizes = Sizes {
            training: training as f64,
            people: workload.people as f64,
            gallery: rows(workload.gallery) as f64,
            largest_pair: rows(workload.largest_pair) as f64,
            encoded: rows(workload.encoded) as f64,
            values: values as f64,
            image: [width as f64, height as f64],
            kept: most_kept(recipe, training, workload.people, values) as f64,
            directions: workload.directions as f64,
            threads: rayon::current_num_threads() as f64,
            stored: workload.stored,
        };
        let mut memory = (method.definition().memory)(&sizes);
        if recipe.fitting.classifier == Classifier::Svm {
            memory.working += sizes.gallery.powi(2) * (DOUBLE + SINGLE);
        }

        if recipe.fitting.classifier == Classifier::Crc {
            // The gallery twice, and the smaller of its two matrices of products.
            let length = if method.takes("dims") && !method.definition().needs_images {
                sizes.kept
            } else {
                sizes.values
            };
            memory.working +=
                (2.0 * sizes.gallery * length + sizes.gallery.min(length).powi(2)) * DOUBLE;
        }

        let mut products = 0.0;
        if method.uses_products(training, values) {
            let pool = if method.is_classifier() {
                workload.pool.max(workload.gallery)
            } else {
                workload.pool
            };
            // A weighted face is made of an even and an odd part.
            let parts = if let Face::Weighted(_) = recipe.face {
                2.0
            } else {
                1.0
            };
            products = parts * (rows(pool) as f64).powi(2) * DOUBLE;
        }
        Ok(Self {
            face: discriminant(&recipe.face),
            decomposition: recipe.decomposition_key(),
            products,
            memory,
        })
    }

    /// The bytes for all `needs` in one job.
    fn together(needs: &[Self], workload: &Workload) -> f64 {
        let splits = workload.splits_at_once.max(1);
        let products = needs
            .iter()
            .map(|need| (need.face, need.products))
            .into_grouping_map()
            .reduce(|largest, _, bytes| largest.max(bytes));
        let decompositions = needs
            .iter()
            .map(|need| (need.decomposition, need.memory.decomposition))
            .into_grouping_map()
            .reduce(|largest, _, bytes| largest.max(bytes));
        let held: f64 = needs.iter().map(|need| need.memory.held).sum();
        products.values().sum::<f64>()
            + held * splits as f64
            + largest_at_once(decompositions.into_values(), splits)
            + largest_at_once(needs.iter().map(|need| need.memory.working), splits)
    }
}

/// The most components that a recipe can keep.
fn most_kept(recipe: &Recipe, images: usize, people: usize, values: usize) -> usize {
    let available = images.min(values).max(1);
    match recipe.fitting.components_for(images, people, available) {
        Components::Count(count) => count.min(available),
        Components::Share(share) => (share * available as f64) as usize + 1,
        Components::All | Components::Energy(_) => available,
    }
}

/// The bytes of tasks that are each run on so many `splits`, if the threads have the largest.
fn largest_at_once(tasks: impl Iterator<Item = f64>, splits: usize) -> f64 {
    tasks
        .sorted_by(|a, b| b.total_cmp(a))
        .flat_map(|bytes| std::iter::repeat_n(bytes, splits))
        .take(rayon::current_num_threads())
        .sum()
}
