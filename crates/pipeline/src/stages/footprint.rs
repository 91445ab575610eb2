//! A job's peak of memory, estimated from its first image and its counts before the work starts.
//!
//! Each term is one of the large arrays that the stages hold at the same time, with n training
//! rows of d values, and codes of k values.

use facedata::{Dataset, Kind, Picture};

use super::Start;
use super::align::Source;
use super::fit::check_side;
use super::gram::uses_products;
use crate::methods::Counts;
use crate::{Classifier, Components, Error, Face, Method, Preparation, Recipe, limits};

const SINGLE: f64 = size_of::<f32>() as f64;
const DOUBLE: f64 = size_of::<f64>() as f64;
/// For the smaller arrays, and for what the allocator holds on to.
const HEADROOM: f64 = 1.15;
/// Bytes for each pixel of an image that is being decoded and prepared.
const DECODING_PHOTOGRAPH: f64 = 12.0;
const DECODING_RANGE: f64 = 40.0;
/// Bytes of each sample's signature and of its entries in lists.
const BOOKKEEPING: f64 = 1500.0;
/// An eigendecomposition holds its matrix, its vectors and twice as much scratch.
const EIGEN_MATRICES: f64 = 4.0;
/// Packing pads a basis to a multiple of so many directions, and a gallery to so many rows.
const BASIS_PADDING: f64 = 32.0;
const GALLERY_PADDING: f64 = 64.0;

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
    pub fn of_tables(dataset: &Dataset, preparations: &[Preparation]) -> Result<Self, Error> {
        let picture = dataset.load(0)?;
        let (first, count) = (&dataset.samples()[0], dataset.samples().len() as f64);
        let pixels = |picture: &Picture| {
            f64::from(picture.dimensions().0) * f64::from(picture.dimensions().1)
        };
        let per_pixel = if let Kind::Range(_) = dataset.kind {
            DECODING_RANGE
        } else {
            DECODING_PHOTOGRAPH
        };
        let decoding =
            per_pixel * pixels(&picture) * count.min(rayon::current_num_threads() as f64);
        let prepared = Source::new(picture, dataset.kind, first.landmarks)
            .and_then(|source| source.prepare_each(preparations))
            .map_err(|error| error.about(first.origin()))?;

        let mut footprint = Self {
            sizes: Vec::new(),
            tables: count * BOOKKEEPING,
            decoding,
            fitting: 0.0,
            results: 0.0,
        };
        for (preparation, picture) in preparations.iter().zip(&prepared) {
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

/// What one recipe needs on one split, in bytes.
struct Need {
    face: Face,
    start: Start,
    /// The inner products of its face, which all splits and recipes share.
    products: f64,
    /// Its decomposition, which recipes with its face and start share.
    decomposition: f64,
    /// What it holds until the split is scored.
    held: f64,
    /// What it holds only while a thread works on it.
    working: f64,
}

impl Need {
    fn of(
        recipe: &Recipe,
        (width, height): (usize, usize),
        workload: &Workload,
    ) -> Result<Self, Error> {
        let (method, copies) = (recipe.fitting.method, copies(&recipe.preparation));
        let (training, values) = (
            workload.training * copies,
            recipe.face.width(width) * height,
        );
        check_side(method.start(), training, values)?;
        let most = training.min(values).max(1);
        let kept = match recipe.fitting.components(
            Counts {
                images: training.max(1),
                people: workload.people.min(training),
            },
            most,
        ) {
            Components::Count(count) => count.min(most),
            Components::Share(share) => (share * most as f64) as usize + 1,
            _ => most,
        };
        let code = if method == Method::Lda {
            kept.min(workload.people)
        } else {
            kept
        };
        let [n, d, kept, k] = [training, values, kept, code].map(|count| count as f64);
        let [pool, gallery, encoded, pair] = [
            workload.pool,
            workload.gallery,
            workload.encoded,
            workload.largest_pair,
        ]
        .map(|count| (count * copies) as f64);
        let threads = rayon::current_num_threads() as f64;
        let packed =
            |directions: f64| directions + (directions / BASIS_PADDING).ceil() * BASIS_PADDING;
        let matching = |length: f64| (encoded + gallery + GALLERY_PADDING) * length * SINGLE;

        let mut need = Self {
            face: recipe.face,
            start: method.start(),
            products: 0.0,
            decomposition: 0.0,
            held: 0.0,
            working: 0.0,
        };
        // A weighted face is made of an even and an odd part.
        let parts = if let Face::Weighted(_) = recipe.face {
            2.0
        } else {
            1.0
        };
        if uses_products(method, training, values) {
            need.products = parts
                * pool
                    .max(if method == Method::Svm { gallery } else { 0.0 })
                    .powi(2)
                * DOUBLE;
        }
        match method {
            Method::Direct => {
                need.held = encoded * d * SINGLE;
                need.working = matching(d);
            }
            Method::Svm => {
                let solving = 2.0 * pair * (pair / 2.0 + d.min(pair)) * DOUBLE;
                let pairs = (workload.people * workload.people.saturating_sub(1) / 2) as f64;
                need.held = (workload.people as f64) * (gallery * DOUBLE + encoded * SINGLE);
                need.working = gallery * gallery * SINGLE + solving * threads.min(pairs.max(1.0));
                if workload.stored {
                    need.working = need
                        .working
                        .max((3.0 * gallery + GALLERY_PADDING) * d * SINGLE);
                }
            }
            // Its features are checked once their number is known.
            Method::Mpca | Method::MpcaLda => {
                let modes = (width * width + height * height) as f64;
                need.decomposition = (8.0 * modes + (8.0 + threads) * d) * DOUBLE;
            }
            _ => {
                let side = n.min(d);
                need.decomposition = EIGEN_MATRICES * side * side * DOUBLE;
                need.held = side * packed(k) * DOUBLE + encoded * k * SINGLE;
                let fitting = match method {
                    Method::Ica1 => d * (packed(kept) + 3.0 * kept),
                    Method::Ica2 => 4.0 * n * kept + 20.0 * kept * kept,
                    _ => 2.0 * side * kept,
                };
                let directions = match workload.stored {
                    // Writing the file takes two more copies.
                    true => packed(k) + 2.0 * k,
                    false => packed(k.min(workload.directions as f64)) + workload.directions as f64,
                };
                need.working = (fitting.max(d * directions) * DOUBLE).max(matching(k));
            }
        }
        if recipe.fitting.classifier == Classifier::Svm {
            need.working += gallery * gallery * (DOUBLE + SINGLE);
        }
        Ok(need)
    }

    fn together(needs: &[Self], workload: &Workload) -> f64 {
        // The largest of each group that shares something.
        let shared = |bytes: fn(&Self) -> f64, shares: fn(&Self, &Self) -> bool| {
            let mut groups: Vec<&Self> = Vec::new();
            for need in needs {
                match groups.iter_mut().find(|other| shares(other, need)) {
                    Some(other) if bytes(other) < bytes(need) => *other = need,
                    Some(_) => {}
                    None => groups.push(need),
                }
            }
            groups.into_iter().map(bytes).collect::<Vec<f64>>()
        };
        let splits = workload.splits_at_once.max(1);
        // Of what is held only during a task, the threads have the largest at worst.
        let at_once = |mut each: Vec<f64>| {
            each.sort_by(|a, b| b.total_cmp(a));
            let tasks = each
                .into_iter()
                .flat_map(|bytes| std::iter::repeat_n(bytes, splits));
            tasks.take(rayon::current_num_threads()).sum::<f64>()
        };
        let same_kind_of_face =
            |a: &Self, b: &Self| std::mem::discriminant(&a.face) == std::mem::discriminant(&b.face);
        let products: f64 = shared(|need| need.products, same_kind_of_face).iter().sum();
        let decompositions = shared(
            |need| need.decomposition,
            |a, b| (a.face, a.start) == (b.face, b.start),
        );
        let held: f64 = needs.iter().map(|need| need.held).sum();
        products
            + held * splits as f64
            + at_once(decompositions)
            + at_once(needs.iter().map(|need| need.working).collect())
    }
}
