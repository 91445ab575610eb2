//! Samples that lie far from the origin beside their spread.
//!
//! Their inner products are nearly all offset, and rounding takes the differences that matter.
//! Methods that do not depend on the origin measure such samples from one of their own.

use crate::{IntegerRows, Rows};

/// Samples are distant if their square is this many times their squared distance from one another.
/// The pixels of faces stay well below it.
pub const DISTANT: f64 = 1024.0;
/// Rows that are looked at to tell.
const SURVEYED: usize = 16;

/// The first row, if the rows are distant. Whole numbers never are, as their products are exact.
pub fn distant_origin(rows: &dyn Rows) -> Option<Vec<f64>> {
    if rows.count() < 2 || rows.integers().is_some() {
        return None;
    }
    let mut first = vec![0.0; rows.width()];
    let mut other = first.clone();
    rows.read(0, 0, &mut first);
    let surveyed = (1..rows.count()).step_by(rows.count().div_ceil(SURVEYED));
    let mut spread = 0.0;
    for row in surveyed.clone() {
        rows.read(row, 0, &mut other);
        spread += first
            .iter()
            .zip(&other)
            .map(|(a, b)| (a - b) * (a - b))
            .sum::<f64>();
    }
    let square: f64 = first.iter().map(|value| value * value).sum();
    (square > DISTANT * spread / surveyed.len() as f64).then_some(first)
}

/// Rows as measured from another origin.
#[derive(Clone, Copy)]
pub struct Shifted<'a> {
    /// The rows as they are.
    pub rows: &'a dyn Rows,
    /// What is subtracted from each. If it is empty, nothing is.
    pub origin: &'a [f64],
}

impl Rows for Shifted<'_> {
    fn count(&self) -> usize {
        self.rows.count()
    }

    fn width(&self) -> usize {
        self.rows.width()
    }

    fn read(&self, row: usize, start: usize, out: &mut [f64]) {
        self.rows.read(row, start, out);
        let origin = self.origin.get(start..).unwrap_or_default();
        out.iter_mut()
            .zip(origin)
            .for_each(|(value, origin)| *value -= origin);
    }

    fn integers(&self) -> Option<&dyn IntegerRows> {
        self.rows.integers().filter(|_| self.origin.is_empty())
    }
}
