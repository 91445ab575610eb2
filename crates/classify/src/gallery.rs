//! Stored rows and their distances to probes.

use std::ops::Range;

use kernels::{Measure, Panels, vectorized};
use rayon::prelude::*;

use crate::{Error, Rows};

/// A distance between two rows.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Metric {
    /// Σ |a - b|
    L1,
    /// √ Σ (a - b)²
    L2,
    /// 1 - a·b / (|a| |b|), and 1 if either is zero.
    Cos,
    /// Σ (a - b)² / (|a| + |b|), for histograms.
    Chi2,
    /// The sum of the Euclidean distances between so many equal parts of the rows, for 2DPCA's columns.
    Columns(usize),
}

impl Metric {
    fn measure(self) -> Measure {
        match self {
            Self::L1 => Measure::AbsoluteDifference,
            Self::L2 | Self::Columns(_) => Measure::SquaredDifference,
            Self::Cos => Measure::Product,
            Self::Chi2 => Measure::ChiSquare,
        }
    }
}

/// Rows to match probes against, held in single precision.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "Stored", try_from = "Stored"))]
pub struct Gallery {
    pub(crate) panels: Panels,
    pub(crate) inverse_lengths: Vec<f32>,
    pub(crate) metric: Metric,
    /// Under [`Metric::Columns`], each part of the rows as a gallery of its own.
    columns: Vec<Gallery>,
}

/// A gallery without the layout that suits one processor.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Stored {
    metric: Metric,
    width: usize,
    values: Vec<f32>,
}

#[cfg(feature = "serde")]
impl From<Gallery> for Stored {
    fn from(gallery: Gallery) -> Self {
        let values = (0..gallery.count())
            .flat_map(|row| gallery.row(row))
            .collect();
        Self {
            metric: gallery.metric,
            width: gallery.width(),
            values,
        }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Stored> for Gallery {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        Self::from_values(stored.values, stored.width, stored.metric)
    }
}

/// Row-major values that are known to be finite, with the reciprocal of each row's length.
pub(crate) struct Checked {
    pub values: Vec<f32>,
    pub inverse_lengths: Vec<f32>,
}

impl Checked {
    pub(crate) fn read(rows: &dyn Rows, range: Range<usize>) -> Result<Self, Error> {
        let mut values = vec![0.0; range.len() * rows.width()];
        let tasks = values
            .par_chunks_mut(rows.width())
            .zip(range)
            .with_min_len(1024);
        tasks.for_each_init(
            || vec![0.0; rows.width()],
            |wide, (narrow, row)| {
                rows.read(row, 0, wide);
                narrow
                    .iter_mut()
                    .zip(&*wide)
                    .for_each(|(narrow, &wide)| *narrow = wide as f32);
            },
        );
        Self::new(values, rows.width())
    }

    fn new(values: Vec<f32>, width: usize) -> Result<Self, Error> {
        let rows = values.par_chunks_exact(width).with_min_len(1024);
        let inverse_lengths: Vec<f32> = rows.map(inverse_length).collect();
        match inverse_lengths.iter().any(|inverse| inverse.is_nan()) {
            true => Err(Error::NotFinite),
            false => Ok(Self {
                values,
                inverse_lengths,
            }),
        }
    }
}

/// So many values from the `first` on, of each row of this `width`.
fn part_of_each(values: &[f32], width: usize, first: usize, length: usize) -> Vec<f32> {
    let mut parts = Vec::with_capacity(values.len() / width * length);
    for row in values.chunks_exact(width) {
        parts.extend_from_slice(&row[first..first + length]);
    }
    parts
}

/// 0 for a zero row, and NaN for a row whose distances could overflow.
fn inverse_length(row: &[f32]) -> f32 {
    let mut sums = [0.0f64; 16];
    vectorized(
        #[inline(always)]
        || {
            let (whole, rest) = row.as_chunks::<16>();
            let mut add = |values: &[f32]| {
                sums.iter_mut()
                    .zip(values)
                    .for_each(|(sum, &value)| *sum += f64::from(value).powi(2));
            };
            whole.iter().for_each(|values| add(values));
            add(rest);
        },
    );
    match sums.iter().sum::<f64>().sqrt() {
        ..1e-15 => 0.0,
        length @ ..1e15 => (1.0 / length) as f32,
        _ => f32::NAN,
    }
}

impl Gallery {
    /// A gallery of copies of `rows`.
    pub fn new(rows: &dyn Rows, metric: Metric) -> Result<Self, Error> {
        if rows.count() == 0 || rows.width() == 0 {
            return Err(Error::Empty);
        }
        Self::of(Checked::read(rows, 0..rows.count())?, rows.width(), metric)
    }

    /// A gallery that takes over row-major `values`, without a second copy.
    pub fn from_values(values: Vec<f32>, width: usize, metric: Metric) -> Result<Self, Error> {
        if values.is_empty() || width == 0 {
            return Err(Error::Empty);
        }
        Error::check_shape(
            "the number of values",
            values.len().next_multiple_of(width),
            values.len(),
        )?;
        Self::of(Checked::new(values, width)?, width, metric)
    }

    fn of(rows: Checked, width: usize, metric: Metric) -> Result<Self, Error> {
        let mut columns = Vec::new();
        if let Metric::Columns(count) = metric {
            let height = (width / count.max(1)).max(1);
            Error::check_shape("the width of the rows", height.saturating_mul(count), width)?;
            for column in 0..count {
                let values = part_of_each(&rows.values, width, column * height, height);
                columns.push(Self::from_values(values, height, Metric::L2)?);
            }
        }
        Ok(Self {
            panels: Panels::new(rows.values, width),
            inverse_lengths: rows.inverse_lengths,
            metric,
            columns,
        })
    }

    /// What [`Gallery::distances`] gives under [`Metric::Columns`].
    fn column_distances(&self, queries: &[f32], rows: Range<usize>) -> Vec<f32> {
        // L2 takes no account of the queries' lengths.
        let lengths = vec![0.0; queries.len() / self.width()];
        let mut sums = vec![0.0; lengths.len() * rows.len()];
        let mut distances = Vec::new();
        for (place, column) in self.columns.iter().enumerate() {
            let parts = part_of_each(
                queries,
                self.width(),
                place * column.width(),
                column.width(),
            );
            column.distances(&parts, &lengths, rows.clone(), &mut distances);
            sums.iter_mut()
                .zip(&distances)
                .for_each(|(sum, distance)| *sum += distance);
        }
        sums
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.panels.count()
    }

    /// The number of values in each row.
    pub fn width(&self) -> usize {
        self.panels.width()
    }

    /// The values of one row, or nothing past the last.
    pub fn row(&self, index: usize) -> impl Iterator<Item = f32> + '_ {
        (index < self.count())
            .then(|| self.panels.row(index))
            .into_iter()
            .flatten()
    }

    /// Shows `visit` each probe's index and its distances to the whole gallery, holding only a
    /// few probes' distances at a time. Consecutive probes share an accumulator made by `start`;
    /// those are returned in order.
    pub fn fold_distances<A: Send>(
        &self,
        probes: &dyn Rows,
        start: impl Fn() -> A + Sync,
        visit: impl Fn(&mut A, usize, &[f32]) + Sync,
    ) -> Result<Vec<A>, Error> {
        const TASKS: usize = 16;
        const BATCH: usize = 48;
        self.check_probes(probes)?;
        let task = probes
            .count()
            .div_ceil(TASKS)
            .next_multiple_of(BATCH)
            .max(BATCH);
        let batch = if self.count() < 100_000 {
            BATCH
        } else {
            BATCH / 4
        };
        let tasks = (0..probes.count())
            .into_par_iter()
            .step_by(task)
            .map(|first| {
                let (mut accumulator, mut distances) = (start(), Vec::new());
                let end = probes.count().min(first + task);
                for first in (first..end).step_by(batch) {
                    let queries = Checked::read(probes, first..end.min(first + batch))?;
                    self.distances(
                        &queries.values,
                        &queries.inverse_lengths,
                        0..self.count(),
                        &mut distances,
                    );
                    for (probe, distances) in (first..).zip(distances.chunks_exact(self.count())) {
                        visit(&mut accumulator, probe, distances);
                    }
                }
                Ok(accumulator)
            });
        tasks.collect()
    }

    /// For each probe, its least distance to the rows that `rows_of` names for it, or infinity
    /// if there are none.
    pub fn least_distances<'a>(
        &self,
        probes: &dyn Rows,
        rows_of: impl Fn(usize) -> &'a [usize] + Sync,
    ) -> Result<Vec<f32>, Error> {
        self.check_probes(probes)?;
        let each = (0..probes.count())
            .into_par_iter()
            .with_min_len(256)
            .map(|probe| {
                let query = Checked::read(probes, probe..probe + 1)?;
                let mut least = f32::INFINITY;
                let rows = rows_of(probe)
                    .iter()
                    .copied()
                    .filter(|&row| row < self.count());
                self.scan_rows(&query.values, query.inverse_lengths[0], rows, |_, found| {
                    least = least.min(found)
                });
                Ok(least)
            });
        each.collect()
    }

    pub(crate) fn check_probes(&self, probes: &dyn Rows) -> Result<(), Error> {
        Error::check_shape("the width of the probes", self.width(), probes.width())
    }

    /// Fills `out` with each query's distances to `rows`, one query after another.
    pub(crate) fn distances(
        &self,
        queries: &[f32],
        inverse_lengths: &[f32],
        rows: Range<usize>,
        out: &mut Vec<f32>,
    ) {
        out.resize(inverse_lengths.len() * rows.len(), 0.0);
        self.scan(
            queries,
            inverse_lengths,
            rows.clone(),
            #[inline(always)]
            |query, row, found| {
                out[query * rows.len() + row - rows.start..][..found.len()].copy_from_slice(found)
            },
        );
    }

    /// Gives `sink` one query's distance to each of `rows`, which is quickest if they ascend.
    pub(crate) fn scan_rows(
        &self,
        query: &[f32],
        inverse_length: f32,
        rows: impl Iterator<Item = usize>,
        mut sink: impl FnMut(usize, f32),
    ) {
        let (mut held, mut distances) = (0..0, [0.0; Panels::ALIGNMENT]);
        for row in rows {
            if !held.contains(&row) && !self.columns.is_empty() {
                let first = row - row % Panels::ALIGNMENT;
                held = first..self.count().min(first + Panels::ALIGNMENT);
                distances[..held.len()]
                    .copy_from_slice(&self.column_distances(query, held.clone()));
            } else if !held.contains(&row) {
                self.panels
                    .compare_around(self.metric.measure(), query, row, |first, sums| {
                        held = first..first + sums.len();
                        self.finish(inverse_length, first, sums, &mut distances);
                    });
            }
            sink(row, distances[row - held.start]);
        }
    }

    /// `rows` in pieces that stay in the cache while all queries pass over them.
    pub(crate) fn pieces(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let step = ((1 << 15) / self.width())
            .max(1)
            .next_multiple_of(Panels::ALIGNMENT);
        rows.clone()
            .step_by(step)
            .map(move |first| first..rows.end.min(first + step))
    }

    /// Gives `sink` a query's index, a row's index, and the distances to that row and those after.
    #[inline(always)]
    pub(crate) fn scan(
        &self,
        queries: &[f32],
        inverse_lengths: &[f32],
        rows: Range<usize>,
        mut sink: impl FnMut(usize, usize, &[f32]),
    ) {
        let mut finished = [0.0; Panels::ALIGNMENT];
        for piece in self.pieces(rows) {
            if !self.columns.is_empty() {
                let distances = self.column_distances(queries, piece.clone());
                for (query, distances) in distances.chunks_exact(piece.len()).enumerate() {
                    let firsts = piece.clone().step_by(Panels::ALIGNMENT);
                    firsts
                        .zip(distances.chunks(Panels::ALIGNMENT))
                        .for_each(|(row, found)| sink(query, row, found));
                }
                continue;
            }
            self.panels.compare(
                self.metric.measure(),
                queries,
                piece,
                #[inline(always)]
                |query, row, sums| {
                    self.finish(inverse_lengths[query], row, sums, &mut finished);
                    sink(query, row, &finished[..sums.len()]);
                },
            );
        }
    }

    /// Turns a query's sums with the rows from `first` on into distances.
    #[inline(always)]
    fn finish(&self, inverse_length: f32, first: usize, sums: &[f32], distances: &mut [f32]) {
        let pairs = distances[..sums.len()].iter_mut().zip(sums);
        match self.metric {
            Metric::L1 | Metric::Chi2 => pairs.for_each(|(out, &sum)| *out = sum),
            Metric::L2 | Metric::Columns(_) => pairs.for_each(|(out, sum)| *out = sum.sqrt()),
            Metric::Cos => {
                let pairs = pairs.zip(&self.inverse_lengths[first..][..sums.len()]);
                pairs.for_each(|((out, sum), other)| {
                    *out = (1.0 - sum * inverse_length * other).max(0.0)
                });
            }
        }
    }
}
