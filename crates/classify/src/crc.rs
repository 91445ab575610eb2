//! Classification by collaborative representation (Zhang, Yang and Feng 2011).
//!
//! With the gallery's rows at unit length as the columns of X, a probe y is coded over all of them by
//! ridge regression: a = (XᵀX + λI)⁻¹ Xᵀ y. A class's score is |y - Xᵢaᵢ| / |aᵢ| over its own rows.

use std::collections::BTreeMap;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::{factor, solve};
use faer::{Mat, MatMut, Par};
use rayon::prelude::*;

use crate::{Error, Rows};

/// Probes that are coded at a time.
const BATCH: usize = 96;
/// The score of a class that has no part in a probe's code.
const WORST: f64 = 1e30;

/// The parameters of CRC.
///
/// ```
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, labels) = faces.matrix(split.train(), Clone::clone)?;
///
/// let crc = classify::Crc::default().fit(&train, &labels)?;
/// assert_eq!(crc.predict(&train)?, labels);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crc {
    /// λ
    pub ridge: f64,
}

impl Default for Crc {
    fn default() -> Self {
        Self { ridge: 0.001 }
    }
}

/// A fitted CRC.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CrcModel {
    classes: Vec<usize>,
    sizes: Vec<usize>,
    /// X, with each class's columns together.
    #[cfg_attr(feature = "serde", serde(with = "kernels::stored_matrix"))]
    atoms: Mat<f64>,
    /// X (XᵀX + λI)⁻¹
    #[cfg_attr(feature = "serde", serde(with = "kernels::stored_matrix"))]
    coder: Mat<f64>,
}

impl Crc {
    /// Fits to `samples`, with one label each.
    pub fn fit(&self, samples: &dyn Rows, labels: &[usize]) -> Result<CrcModel, Error> {
        Error::check_shape("the number of labels", samples.count(), labels.len())?;
        if samples.count() == 0 || samples.width() == 0 {
            return Err(Error::Empty);
        }
        if !(self.ridge > 0.0 && self.ridge.is_finite()) {
            return Err(Error::Parameter {
                name: "ridge",
                value: self.ridge,
            });
        }
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (row, &label) in labels.iter().enumerate() {
            members.entry(label).or_default().push(row);
        }
        let atoms = unit_columns(
            samples,
            &Vec::from_iter(members.values().flatten().copied()),
        )?;
        // X (XᵀX + λI)⁻¹ = (XXᵀ + λI)⁻¹ X, so the smaller matrix is factored.
        let mut coder = atoms.clone();
        if samples.count() <= samples.width() {
            self.solve(
                kernels::gram(&atoms.transpose()),
                coder.as_mut().transpose_mut(),
            )?;
        } else {
            self.solve(kernels::gram(&atoms), coder.as_mut())?;
        }
        Ok(CrcModel {
            sizes: members.values().map(Vec::len).collect(),
            classes: members.into_keys().collect(),
            atoms,
            coder,
        })
    }

    /// Multiplies `values` by (products + λI)⁻¹.
    fn solve(&self, mut products: Mat<f64>, values: MatMut<'_, f64>) -> Result<(), Error> {
        let size = products.nrows();
        (0..size).for_each(|place| products[(place, place)] += self.ridge);
        let scratch = factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default());
        let mut scratch = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut scratch);
        factor::cholesky_in_place(
            products.as_mut(),
            Default::default(),
            Par::Seq,
            stack,
            Default::default(),
        )
        .map_err(|_| Error::RidgeTooSmall(self.ridge))?;
        values.par_col_chunks_mut(BATCH).for_each(|columns| {
            solve::solve_in_place(products.as_ref(), columns, Par::Seq, MemStack::new(&mut []));
        });
        Ok(())
    }
}

/// Those `rows` as columns of length 1, or of zeros.
fn unit_columns(samples: &dyn Rows, rows: &[usize]) -> Result<Mat<f64>, Error> {
    let mut columns = Mat::zeros(samples.width(), rows.len());
    for (column, &row) in rows.iter().enumerate() {
        samples.read(row, 0, columns.col_as_slice_mut(column));
        let length = columns.col(column).norm_l2().max(f64::MIN_POSITIVE);
        columns
            .col_mut(column)
            .iter_mut()
            .for_each(|value| *value /= length);
    }
    if columns.is_all_finite() {
        Ok(columns)
    } else {
        Err(Error::NotFinite)
    }
}

impl CrcModel {
    /// The labels, ascending, in the order of the scores.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// A row for each probe, with each class's score. The lowest is the best.
    pub fn scores(&self, probes: &dyn Rows) -> Result<Mat<f64>, Error> {
        self.check()?;
        Error::check_shape(
            "the width of the probes",
            self.atoms.nrows(),
            probes.width(),
        )?;
        let mut scores = Mat::zeros(probes.count(), self.classes.len());
        let batches = scores.as_mut().par_row_chunks_mut(BATCH).enumerate();
        batches.try_for_each(|(batch, scores)| {
            let rows = Vec::from_iter(batch * BATCH..batch * BATCH + scores.nrows());
            self.score(&unit_columns(probes, &rows)?, scores);
            Ok::<_, Error>(())
        })?;
        Ok(scores)
    }

    /// Each probe's label. A tie goes to the lower one.
    pub fn predict(&self, probes: &dyn Rows) -> Result<Vec<usize>, Error> {
        let scores = self.scores(probes)?;
        let best = |probe: usize| {
            let classes = self.classes.iter().zip(scores.row(probe).iter());
            classes
                .min_by(|a, b| a.1.total_cmp(b.1))
                .map(|(&label, _)| label)
                .ok_or(Error::Empty)
        };
        (0..scores.nrows()).map(best).collect()
    }

    /// A stored model may have been damaged.
    fn check(&self) -> Result<(), Error> {
        let rows = self
            .sizes
            .iter()
            .fold(0, |sum: usize, &size| sum.saturating_add(size));
        Error::check_shape(
            "the number of classes",
            self.classes.len(),
            self.sizes.len(),
        )?;
        for matrix in [&self.atoms, &self.coder] {
            Error::check_shape("the number of rows", rows, matrix.ncols())?;
        }
        Error::check_shape(
            "the width of the rows",
            self.atoms.nrows(),
            self.coder.nrows(),
        )
    }

    fn score(&self, probes: &Mat<f64>, mut scores: MatMut<'_, f64>) {
        let codes = kernels::products(&self.coder.transpose(), &probes.transpose());
        let mut first = 0;
        for (class, &size) in self.sizes.iter().enumerate() {
            let own = codes.subrows(first, size);
            let rebuilt = kernels::products(&self.atoms.subcols(first, size), &own.transpose());
            for probe in 0..probes.ncols() {
                let differences = probes.col(probe).iter().zip(rebuilt.col(probe).iter());
                let residual: f64 = differences
                    .map(|(value, rebuilt)| (value - rebuilt).powi(2))
                    .sum();
                let weight: f64 = own.col(probe).iter().map(|value| value * value).sum();
                scores[(probe, class)] = if weight > 0.0 {
                    (residual / weight).sqrt().min(WORST)
                } else {
                    WORST
                };
            }
            first += size;
        }
    }
}
