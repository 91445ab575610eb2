//! What every fitted linear method has.

use faer::{Mat, MatRef};

use crate::linalg::{Lu, multiply, scaled_columns};
use crate::{Error, Projection, Rows};

/// A fitted linear subspace. Each linear method's model dereferences to one.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Subspace {
    projection: Projection,
    mean: Vec<f64>,
}

impl Subspace {
    pub(crate) fn new(projection: Projection, mean: Vec<f64>) -> Self {
        Self { projection, mean }
    }

    /// The mean training sample. It is all zeros where each sample loses its own mean instead.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The directions, one in each row. Those of faces are images, such as the eigenfaces.
    pub fn components(&self) -> MatRef<'_, f64> {
        self.basis().transpose()
    }

    /// The directions, one in each column.
    pub fn basis(&self) -> MatRef<'_, f64> {
        self.projection.basis()
    }

    /// The map from samples to codes, with nothing else.
    pub fn projection(&self) -> &Projection {
        &self.projection
    }

    pub(crate) fn with_fixed_signs(self) -> (Self, Vec<usize>) {
        let (projection, turned) = self.projection.with_fixed_signs();
        (Self { projection, ..self }, turned)
    }

    pub(crate) fn into_projection(self) -> Projection {
        self.projection
    }

    /// The codes of `samples`, one in each row. A sample's code is the same alone and in a batch.
    pub fn transform(&self, samples: &dyn Rows) -> Result<Mat<f64>, Error> {
        self.projection.transform(samples)
    }

    /// For each code, the sample nearest to the mean that has it: mean + code (BᵀB)⁻¹ Bᵀ, with B the
    /// basis. A sample's own code thus gives its least-squares reconstruction from the components.
    pub fn inverse_transform(&self, codes: &dyn Rows) -> Result<Mat<f64>, Error> {
        let basis = self.basis();
        Error::check_shape("the width of the codes", basis.ncols(), codes.width())?;
        Error::check_shape("the length of the mean", basis.nrows(), self.mean.len())?;
        // Whitened directions differ widely in length, which would cost BᵀB its precision.
        let shortening = |column: usize| 1.0 / basis.col(column).norm_l2();
        let unit = scaled_columns(basis.to_owned(), shortening);
        let codes = scaled_columns(kernels::to_matrix(codes), shortening);
        let overlaps = multiply(unit.transpose(), unit.as_ref());
        let weights = multiply(codes.as_ref(), Lu::of(overlaps.as_ref()).inverse().as_ref());
        let mut samples = multiply(weights.as_ref(), unit.transpose());
        for (column, mean) in samples.col_iter_mut().zip(&self.mean) {
            column.iter_mut().for_each(|value| *value += mean);
        }
        if samples.is_all_finite() {
            Ok(samples)
        } else {
            Err(Error::NotFinite)
        }
    }
}

/// Lets a model with a field `subspace` be used as that subspace.
macro_rules! is_a_subspace {
    ($model:ty) => {
        impl std::ops::Deref for $model {
            type Target = $crate::Subspace;

            fn deref(&self) -> &Self::Target {
                &self.subspace
            }
        }

        impl $model {
            /// The codes of `samples`, one in each row.
            // Without this, linfa's trait of the same name would be found before the subspace's method.
            pub fn transform(
                &self,
                samples: &dyn $crate::Rows,
            ) -> Result<faer::Mat<f64>, $crate::Error> {
                self.subspace.transform(samples)
            }
        }

        impl From<$model> for $crate::Projection {
            fn from(model: $model) -> Self {
                model.subspace.into_projection()
            }
        }
    };
}

pub(crate) use is_a_subspace;
