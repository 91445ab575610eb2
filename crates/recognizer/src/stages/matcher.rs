//! From codes to distances.

use std::collections::HashMap;

use classify::Gallery;
use faer::MatRef;
use subspace::Rows;

use crate::{Error, Method, Recipe};

/// Codes in single precision, one per row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Codes {
    pub(crate) values: Vec<f32>,
    pub(crate) width: usize,
}

impl Codes {
    /// The rows as they are.
    pub fn of(rows: &dyn Rows) -> Self {
        let (mut values, mut row) =
            (Vec::with_capacity(rows.count() * rows.width()), vec![0.0; rows.width()]);
        for index in 0..rows.count() {
            rows.read(index, 0, &mut row);
            values.extend(row.iter().map(|&value| value as f32));
        }
        Self { values, width: rows.width() }
    }

    pub(crate) fn from_gallery(gallery: &Gallery, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut values = Vec::new();
        rows.into_iter().for_each(|row| gallery.row(row).for_each(|value| values.push(value)));
        Self { values, width: gallery.width() }
    }

    /// Adds the rows of codes from the same method.
    pub fn append(&mut self, more: Self) {
        self.width = more.width;
        if self.values.is_empty() {
            self.values = more.values
        } else {
            self.values.extend(more.values)
        }
    }

    /// The first `width` values (or all) of the rows at these indices. An index past the last row
    /// is passed over.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>, width: Option<usize>) -> Self {
        let width = width.map_or(self.width, |width| width.min(self.width));
        let row = |row| Some(&self.values.chunks_exact(self.width.max(1)).nth(row)?[..width]);
        Self { values: rows.into_iter().filter_map(row).collect::<Vec<_>>().concat(), width }
    }

    pub(crate) fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width.max(1))
    }

    /// The codes as a matrix.
    pub fn matrix(&self) -> MatRef<'_, f32> {
        MatRef::from_row_major_slice(
            &self.values,
            self.values.len() / self.width.max(1),
            self.width,
        )
    }
}

/// A gallery, ready for probes.
pub struct Matcher {
    /// Nothing for an SVM, whose codes are already distances to each person.
    gallery: Option<Gallery>,
    labels: Vec<usize>,
}

impl Matcher {
    /// A matcher for the `codes` of gallery images that show the people in `labels`.
    pub fn new(recipe: &Recipe, codes: Codes, mut labels: Vec<usize>) -> Result<Self, Error> {
        if recipe.fitting.method == Method::Svm {
            labels.sort_unstable();
            labels.dedup();
            return Ok(Self { gallery: None, labels });
        }
        Ok(Self {
            gallery: Some(Gallery::from_values(codes.values, codes.width, recipe.metric)?),
            labels,
        })
    }

    /// The person behind each distance: one for each gallery image, or for an SVM each person once.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// False for an SVM, whose votes depend on who else is in the gallery.
    pub fn has_thresholds(&self) -> bool {
        self.gallery.is_some()
    }

    /// Each probe's least distance to its own person, which is infinite for a stranger.
    pub fn genuine_distances(&self, probes: &Codes, people: &[usize]) -> Result<Vec<f32>, Error> {
        let gallery = self.gallery.as_ref().ok_or(Error::SvmCannot("has no distances"))?;
        let mut rows: HashMap<usize, Vec<usize>> = HashMap::new();
        self.labels
            .iter()
            .enumerate()
            .for_each(|(row, &person)| rows.entry(person).or_default().push(row));
        let own = |probe: usize| {
            people.get(probe).and_then(|person| rows.get(person)).map_or(&[][..], Vec::as_slice)
        };
        Ok(gallery.least_distances(&probes.matrix(), own)?)
    }

    /// Shows `visit` each probe's index and distances, a few probes at a time. Consecutive probes
    /// share an accumulator made by `start`; those are returned in order.
    pub fn fold<A: Send>(
        &self,
        probes: &Codes,
        start: impl Fn() -> A + Sync,
        visit: impl Fn(&mut A, usize, &[f32]) + Sync,
    ) -> Result<Vec<A>, Error> {
        let Some(gallery) = &self.gallery else {
            let mut accumulator = start();
            let rows = probes.values.chunks_exact(probes.width.max(1)).enumerate();
            rows.for_each(|(probe, lost)| visit(&mut accumulator, probe, lost));
            return Ok(vec![accumulator]);
        };
        Ok(gallery.fold_distances(&probes.matrix(), start, visit)?)
    }
}
