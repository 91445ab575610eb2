//! The fitted form of every linear method.

use faer::{ColRef, Mat, MatRef};
use kernels::Basis;

use crate::linalg::multiply;
use crate::{Error, Rows};

/// An affine map from a row x to its code, `x · basis - offset`.
#[derive(Clone, Debug)]
pub struct Projection {
    basis: Mat<f64>,
    packed: Basis,
    offset: Vec<f64>,
}

impl PartialEq for Projection {
    fn eq(&self, other: &Self) -> bool {
        self.basis == other.basis && self.offset == other.offset
    }
}

impl Projection {
    /// A projection with one column of `basis` and one `offset` for each value of the code.
    pub fn new(basis: Mat<f64>, offset: Vec<f64>) -> Result<Self, Error> {
        Error::check_shape("the length of the offset", basis.ncols(), offset.len())?;
        Ok(Self { packed: Basis::new(basis.as_ref()), basis, offset })
    }

    /// The projection `(x - origin) · basis`.
    pub(crate) fn about(origin: &[f64], basis: Mat<f64>) -> Self {
        let packed = Basis::new(basis.as_ref());
        let origin = MatRef::from_row_major_slice(origin, 1, origin.len());
        let offset = packed.apply(&origin, &vec![0.0; basis.ncols()]);
        Self { offset: offset.row(0).iter().copied().collect(), packed, basis }
    }

    /// The directions, as columns.
    pub fn basis(&self) -> MatRef<'_, f64> {
        self.basis.as_ref()
    }

    /// What is subtracted from each value of the code.
    pub fn offset(&self) -> &[f64] {
        &self.offset
    }

    /// The codes of `rows`, one per row. A row's code is the same alone and in a batch.
    pub fn transform(&self, rows: &dyn Rows) -> Result<Mat<f64>, Error> {
        Error::check_shape("the width of the samples", self.basis.nrows(), rows.width())?;
        let codes = self.packed.apply(rows, &self.offset);
        if codes.is_all_finite() { Ok(codes) } else { Err(Error::NotFinite) }
    }

    /// This projection, followed by multiplication with `map`.
    pub(crate) fn then(&self, map: MatRef<'_, f64>) -> Self {
        let offset =
            map.col_iter().map(|column| ColRef::from_slice(&self.offset).transpose() * column);
        let basis = multiply(self.basis(), map);
        Self { packed: Basis::new(basis.as_ref()), basis, offset: offset.collect() }
    }
}
