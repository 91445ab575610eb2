//! Eigenvalues and eigenvectors of symmetric matrices.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::{Col, Mat, MatRef, Par};

use crate::Error;
use crate::linalg::fix_signs;

/// Eigenvalues in descending order, with eigenvectors as columns.
pub(crate) struct Eigen {
    pub values: Vec<f64>,
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Decomposes the symmetric matrix whose lower triangle is given.
    pub(crate) fn of(matrix: MatRef<'_, f64>) -> Result<Self, Error> {
        let size = matrix.nrows();
        if !matrix.diagonal().column_vector().is_all_finite() {
            return Err(Error::NotFinite);
        }
        // The bits depend on this value and not on the size of the pool.
        let par = if size < 400 { Par::Seq } else { Par::rayon(2) };
        let scratch = evd::self_adjoint_evd_scratch::<f64>(
            size,
            ComputeEigenvectors::Yes,
            par,
            Default::default(),
        );
        let (mut values, mut vectors) = (Col::zeros(size), Mat::zeros(size, size));
        evd::self_adjoint_evd(
            matrix,
            values.as_diagonal_mut(),
            Some(vectors.as_mut()),
            par,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| Error::Eigen)?;
        let mut vectors = vectors.reverse_cols().to_owned();
        fix_signs(&mut vectors);
        Ok(Self { values: values.iter().rev().copied().collect(), vectors })
    }

    /// Drops the pairs that rounding could have made, in a matrix computed from numbers whose
    /// squares sum to `energy`.
    pub(crate) fn without_noise(mut self, energy: f64) -> Self {
        let floor = energy * f64::EPSILON * 16.0 * (self.values.len() as f64).sqrt();
        self.values.retain(|&value| value > floor);
        self.vectors.truncate(self.vectors.nrows(), self.values.len());
        self
    }
}
