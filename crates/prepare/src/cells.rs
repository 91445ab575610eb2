//! The layout of features that are measured in a grid of cells.
//!
//! Features are returned as an image with one row for each row of cells. Cells right of the
//! middle hold their channels in mirror order, so that mirroring the face mirrors the feature
//! image. Halves, even parts and odd parts of features are then taken just as of pixels.

use crate::{Image, Level};

/// An even number of columns of equal cells, placed symmetrically in an image.
pub(crate) struct Cells {
    pub columns: usize,
    pub rows: usize,
    pub width: usize,
    pub height: usize,
    pub image: (usize, usize),
}

impl Cells {
    /// The first pixel column of a column of cells. An odd width's middle column is in no cell.
    pub(crate) fn left(&self, column: usize) -> usize {
        let (half, image) = (self.columns / 2, self.image.0);
        match column.checked_sub(half) {
            Some(past_middle) => image.div_ceil(2) + past_middle * self.width,
            None => image / 2 - (half - column) * self.width,
        }
    }

    /// The first pixel row of a row of cells.
    pub(crate) fn top(&self, row: usize) -> usize {
        (self.image.1 - self.rows * self.height) / 2 + row * self.height
    }

    /// Lays out `values`, which run by row, column and channel. `twins` has, for each channel,
    /// the one that it becomes in a mirror.
    pub(crate) fn arrange<P: Level>(&self, values: &[P], twins: &[usize]) -> Image<P> {
        let mut out = Image::new((self.columns * twins.len()) as u32, self.rows as u32);
        let cells = out
            .chunks_exact_mut(twins.len())
            .zip(values.chunks_exact(twins.len()));
        for (column, (out, cell)) in (0..self.columns).cycle().zip(cells) {
            match column < self.columns / 2 {
                true => out.copy_from_slice(cell),
                false => out
                    .iter_mut()
                    .rev()
                    .zip(twins)
                    .for_each(|(out, &twin)| *out = cell[twin]),
            }
        }
        out
    }
}
