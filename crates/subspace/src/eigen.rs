//! Eigenvalues and eigenvectors of symmetric matrices.
//!
//! A = Q T Qᵀ with T tridiagonal, and T = U Λ Uᵀ. Most callers want few of the eigenvectors Q U, so
//! those are multiplied out in bands, when first asked for.

use std::ops::Range;
use std::sync::OnceLock;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Col, Conj, Mat, Par};
use rayon::prelude::*;

use crate::Error;
use crate::linalg::fix_signs;

/// Eigenvectors that are made together. A vector's bits are the same whichever others are wanted.
const BAND: usize = 64;
/// A decomposition is shared between as many tasks as the matrix has so many rows.
const TASK_ROWS: usize = 512;

/// Eigenvalues in descending order, and their eigenvectors.
pub(crate) struct Eigen {
    pub values: Vec<f64>,
    /// Q, as Householder vectors and their block factors.
    reflections: Mat<f64>,
    factors: Mat<f64>,
    /// U, in ascending order.
    reduced: Mat<f64>,
    /// Each is filled by one thread that waits for no other, so none can deadlock.
    bands: Vec<OnceLock<Mat<f64>>>,
}

impl Eigen {
    /// Decomposes the symmetric matrix whose lower triangle is given.
    pub(crate) fn of(mut matrix: Mat<f64>) -> Result<Self, Error> {
        let size = matrix.nrows();
        if size == 0 {
            return Err(Error::NoVariance);
        }
        if !matrix.diagonal().column_vector().is_all_finite() {
            return Err(Error::NotFinite);
        }
        // The bits depend on the number of tasks, so that follows the matrix and not the pool.
        let shared_from = |least| {
            if size < least {
                Par::Seq
            } else {
                Par::rayon((size / TASK_ROWS).max(2))
            }
        };

        // The threads would meet at every column, which only long columns repay.
        let par = shared_from(1600);
        let mut factors = Mat::zeros(recommended_block_size::<f64>(size, size), size - 1);
        let mut scratch = MemBuffer::new(tridiag_in_place_scratch::<f64>(
            size,
            par,
            Default::default(),
        ));
        let stack = MemStack::new(&mut scratch);
        tridiag_in_place(
            matrix.as_mut(),
            factors.as_mut(),
            par,
            stack,
            Default::default(),
        );

        let (par, vectors) = (shared_from(400), ComputeEigenvectors::Yes);
        let scratch = evd::self_adjoint_evd_scratch::<f64>(size, vectors, par, Default::default());
        let (mut values, mut reduced) = (Col::zeros(size), Mat::zeros(size, size));
        evd::tridiagonal_self_adjoint_evd(
            matrix.diagonal(),
            matrix.subrows(1, size - 1).diagonal(),
            values.as_diagonal_mut(),
            Some(reduced.as_mut()),
            par,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| Error::Eigen)?;
        Ok(Self {
            values: values.iter().rev().copied().collect(),
            reflections: matrix,
            factors,
            reduced,
            bands: vec![OnceLock::new(); size.div_ceil(BAND)],
        })
    }

    /// Eigenvalues in descending order with their `vectors`, which were found some other way.
    pub(crate) fn from_pairs(values: Vec<f64>, mut vectors: Mat<f64>) -> Self {
        fix_signs(&mut vectors);
        let band = |first: usize| {
            vectors
                .subcols(first, BAND.min(values.len() - first))
                .to_owned()
                .into()
        };
        let bands = (0..values.len()).step_by(BAND).map(band).collect();
        let reduced = Mat::zeros(vectors.nrows(), 0);
        Self {
            values,
            reflections: Mat::new(),
            factors: Mat::new(),
            reduced,
            bands,
        }
    }

    /// Drops the values that rounding could have made, in a matrix computed from numbers whose
    /// squares sum to `energy`.
    pub(crate) fn without_noise(mut self, energy: f64) -> Self {
        let floor = energy * f64::EPSILON * 16.0 * (self.values.len() as f64).sqrt();
        self.values.retain(|&value| value > floor);
        self
    }

    /// The eigenvectors of some of the values, as columns.
    pub(crate) fn vectors(&self, wanted: Range<usize>) -> Mat<f64> {
        let bands = (wanted.start / BAND..wanted.end.div_ceil(BAND)).into_par_iter();
        bands.for_each(|band| _ = self.band(band));
        let mut vectors = Mat::zeros(self.reduced.nrows(), wanted.len());
        for (mut vector, index) in vectors.col_iter_mut().zip(wanted) {
            vector.copy_from(self.band(index / BAND).col(index % BAND));
        }
        vectors
    }

    fn band(&self, band: usize) -> &Mat<f64> {
        self.bands[band].get_or_init(|| {
            let (size, first) = (self.reduced.nrows(), band * BAND);
            let (rest, width) = (size - 1, BAND.min(size - first));
            let mut vectors = self.reduced.reverse_cols().subcols(first, width).to_owned();
            let scratch = reflect_scratch::<f64>(rest, self.factors.nrows(), width);
            reflect(
                self.reflections.submatrix(1, 0, rest, rest),
                self.factors.as_ref(),
                Conj::No,
                vectors.subrows_mut(1, rest),
                Par::Seq,
                MemStack::new(&mut MemBuffer::new(scratch)),
            );
            fix_signs(&mut vectors);
            vectors
        })
    }
}
