//! What methods turn samples into.

use classify::{Gallery, Rows};
use faer::MatRef;

/// Codes in single precision, one per row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Codes {
    /// Row after row.
    pub values: Vec<f32>,
    /// The values in each row.
    pub width: usize,
}

impl Codes {
    /// The rows as they are.
    pub fn of(rows: &dyn Rows) -> Self {
        let (mut values, mut row) = (
            Vec::with_capacity(rows.count() * rows.width()),
            vec![0.0; rows.width()],
        );
        for index in 0..rows.count() {
            rows.read(index, 0, &mut row);
            values.extend(row.iter().map(|&value| value as f32));
        }
        Self {
            values,
            width: rows.width(),
        }
    }

    /// These rows of a gallery.
    pub fn from_gallery(gallery: &Gallery, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut values = Vec::new();
        rows.into_iter()
            .for_each(|row| gallery.row(row).for_each(|value| values.push(value)));
        Self {
            values,
            width: gallery.width(),
        }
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
        Self {
            values: rows
                .into_iter()
                .filter_map(row)
                .collect::<Vec<_>>()
                .concat(),
            width,
        }
    }

    /// Each code.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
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
