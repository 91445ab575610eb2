//! A copy of some rows, in the form that multiplies fastest.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::{IntegerRows, Rows};

/// A copy of some rows. Levels of 8 bits stay bytes, whose products are exact and several times as fast.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Kept {
    width: usize,
    values: Values,
}

/// Row after row.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Values {
    Bytes(Vec<u8>),
    Doubles(Vec<f64>),
}

impl Kept {
    /// Copies `rows`.
    pub fn of(rows: &dyn Rows) -> Self {
        let width = rows.width().max(1);
        let length = rows.count() * rows.width();
        let mut bytes = vec![0; length];
        let each_row = bytes.par_chunks_mut(width).enumerate();
        let are_bytes = each_row.try_for_each_init(
            || vec![0.0; width],
            |values, (row, bytes)| {
                if let Some(own) = rows.integers().and_then(|integers| integers.bytes(row)) {
                    bytes.copy_from_slice(own);
                    return Some(());
                }
                rows.read(row, 0, values);
                for (byte, &value) in bytes.iter_mut().zip(&*values) {
                    *byte = Some(value as u8).filter(|&byte| f64::from(byte) == value)?;
                }
                Some(())
            },
        );
        if are_bytes.is_some() {
            return Self {
                width,
                values: Values::Bytes(bytes),
            };
        }
        let mut doubles = vec![0.0; length];
        doubles
            .par_chunks_mut(width)
            .enumerate()
            .for_each(|(row, out)| rows.read(row, 0, out));
        Self {
            width,
            values: Values::Doubles(doubles),
        }
    }

    /// The same with a column for each row.
    pub fn to_columns(&self) -> Mat<f64> {
        let mut columns = Mat::zeros(self.width, self.count());
        for row in 0..self.count() {
            self.read(row, 0, columns.col_as_slice_mut(row));
        }
        columns
    }

    fn row<'a, T>(&self, values: &'a [T], row: usize) -> MatRef<'a, T> {
        MatRef::from_row_major_slice(&values[row * self.width..][..self.width], 1, self.width)
    }
}

impl Rows for Kept {
    fn count(&self) -> usize {
        let length = match &self.values {
            Values::Bytes(values) => values.len(),
            Values::Doubles(values) => values.len(),
        };
        length.checked_div(self.width).unwrap_or(0)
    }

    fn width(&self) -> usize {
        self.width
    }

    fn read(&self, row: usize, start: usize, out: &mut [f64]) {
        match &self.values {
            Values::Bytes(values) => self.row(values, row).read(0, start, out),
            Values::Doubles(values) => self.row(values, row).read(0, start, out),
        }
    }

    fn integers(&self) -> Option<&dyn IntegerRows> {
        matches!(self.values, Values::Bytes(_)).then_some(self)
    }
}

impl IntegerRows for Kept {
    fn read_integers(&self, row: usize, start: usize, out: &mut [i16]) {
        if let Values::Bytes(values) = &self.values {
            self.row(values, row).read_integers(0, start, out);
        }
    }

    fn bytes(&self, row: usize) -> Option<&[u8]> {
        match &self.values {
            Values::Bytes(values) => values.chunks_exact(self.width).nth(row),
            Values::Doubles(_) => None,
        }
    }
}
