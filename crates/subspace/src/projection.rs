//! The maps that the linear methods learn.

use std::sync::OnceLock;

use faer::{ColRef, Mat, MatRef};
use kernels::Basis;

use crate::linalg::{fix_signs, multiply};
use crate::{Error, Rows};

/// An affine map from a row x to its code, `x · basis - offset`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Projection {
    #[cfg_attr(feature = "serde", serde(with = "kernels::stored_matrix"))]
    basis: Mat<f64>,
    /// Made on first use. Its fixed order of summing gives a row the same code alone and in a batch.
    #[cfg_attr(feature = "serde", serde(skip))]
    packed: OnceLock<Basis>,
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
        Ok(Self {
            packed: OnceLock::new(),
            basis,
            offset,
        })
    }

    /// The projection `(x - origin) · basis`.
    pub(crate) fn about(origin: &[f64], basis: Mat<f64>) -> Self {
        let packed = Basis::new(basis.as_ref());
        let origin = MatRef::from_row_major_slice(origin, 1, origin.len());
        let offset = packed.apply(&origin, &vec![0.0; basis.ncols()]);
        Self {
            offset: offset.row(0).iter().copied().collect(),
            packed: packed.into(),
            basis,
        }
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
        // A stored projection may have been damaged.
        Error::check_shape(
            "the length of the offset",
            self.basis.ncols(),
            self.offset.len(),
        )?;
        let codes = self.packed().apply(rows, &self.offset);
        if codes.is_all_finite() {
            Ok(codes)
        } else {
            Err(Error::NotFinite)
        }
    }

    /// The projection onto the first `count` directions, or onto all if there are fewer.
    pub fn truncated(&self, count: usize) -> Self {
        let count = count.min(self.offset.len()).min(self.basis.ncols());
        Self {
            basis: self.basis.subcols(0, count).to_owned(),
            packed: OnceLock::new(),
            offset: self.offset[..count].to_vec(),
        }
    }

    /// Whether its codes begin with those of `shorter`.
    pub fn starts_with(&self, shorter: &Self) -> bool {
        let width = shorter.basis.ncols();
        width <= self.basis.ncols()
            && self.offset.starts_with(&shorter.offset)
            && self.basis.subcols(0, width) == shorter.basis
    }

    /// With each direction's largest value positive, as in scikit-learn. It also gives those that were turned round.
    pub(crate) fn with_fixed_signs(self) -> (Self, Vec<usize>) {
        let Self {
            mut basis,
            mut offset,
            ..
        } = self;
        let turned = fix_signs(&mut basis);
        for &column in &turned {
            offset[column] = -offset[column];
        }
        (
            Self {
                basis,
                offset,
                packed: OnceLock::new(),
            },
            turned,
        )
    }

    fn packed(&self) -> &Basis {
        if let Some(packed) = self.packed.get() {
            return packed;
        }
        // Packing runs on the thread pool, where a task that waited for this cell could deadlock.
        let packed = Basis::new(self.basis());
        self.packed.get_or_init(|| packed)
    }

    /// This projection, followed by multiplication with `map`.
    pub(crate) fn then(&self, map: MatRef<'_, f64>) -> Self {
        let offset = map
            .col_iter()
            .map(|column| ColRef::from_slice(&self.offset).transpose() * column);
        let basis = multiply(self.basis(), map);
        Self {
            packed: OnceLock::new(),
            basis,
            offset: offset.collect(),
        }
    }
}

/// A map to a sample's code from its inner products with the training samples. It is no
/// [`Projection`], so it cannot be given samples by mistake when the two happen to be equally long.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GramProjection(pub(crate) Projection);

impl GramProjection {
    /// The codes of the samples that have these inner products: a row for each of them, and a column
    /// for each training sample.
    pub fn transform_products(&self, products: &dyn Rows) -> Result<Mat<f64>, Error> {
        self.0.transform(products)
    }

    /// The number of values in a code.
    pub fn code_length(&self) -> usize {
        self.0.offset.len()
    }

    /// The projection onto the first `count` directions, or onto all if there are fewer.
    pub fn truncated(&self, count: usize) -> Self {
        Self(self.0.truncated(count))
    }

    /// Whether its codes begin with those of `shorter`.
    pub fn starts_with(&self, shorter: &Self) -> bool {
        self.0.starts_with(&shorter.0)
    }
}
