//! Kernel PCA (Schölkopf, Smola and Müller 1998), and LDA on its components.
//!
//! The Gaussian kernel exp(-γ |a - b|²) is an inner product in some space, so every method that can be
//! fitted to inner products can be fitted to its values.

use faer::Mat;
use kernels::{Kept, Shifted};
use rayon::prelude::*;

use crate::{Error, GramDecomposition, GramProjection, Lda, Pca, Projection, Rows};

/// The parameters of kernel PCA.
///
/// ```
/// use subspace::{Components, KernelPca, Pca};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, _) = faces.matrix(split.train(), Clone::clone)?;
///
/// let model = KernelPca { pca: Pca::new(Components::Count(30)), gamma: 1e-7 }.fit(&train)?;
/// assert_eq!(model.transform(&train)?.ncols(), 30);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelPca {
    /// What is fitted in the kernel's space.
    pub pca: Pca,
    /// The kernel's γ. A usual one is 1 / (the number of values in a sample x their variance).
    pub gamma: f64,
}

impl KernelPca {
    /// Fits to `samples`.
    pub fn fit(&self, samples: &dyn Rows) -> Result<KernelProjection, Error> {
        let kernel = GaussianKernel::around(samples, self.gamma)?;
        let projection = self.pca.fit_gram(&kernel.decompose()?)?;
        Ok(kernel.then(projection))
    }
}

/// The parameters of kernel LDA, which is LDA on the components of [`KernelPca`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelLda {
    /// What is fitted in the kernel's space.
    pub lda: Lda,
    /// The kernel's γ.
    pub gamma: f64,
}

impl KernelLda {
    /// Fits to `samples`, with one label each.
    pub fn fit(&self, samples: &dyn Rows, labels: &[usize]) -> Result<KernelProjection, Error> {
        let kernel = GaussianKernel::around(samples, self.gamma)?;
        let projection = self.lda.fit_gram(&kernel.decompose()?, labels)?;
        Ok(kernel.then(projection))
    }
}

/// The kernel between any sample and each training sample. It holds a copy of those.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GaussianKernel {
    gamma: f64,
    /// What samples are measured from, so that no common offset costs them digits. Zeros unless they are distant.
    origin: Vec<f64>,
    training: Kept,
}

impl GaussianKernel {
    /// The kernel with these training `samples`.
    pub fn around(samples: &dyn Rows, gamma: f64) -> Result<Self, Error> {
        Error::check_sample_count(samples.count())?;
        let origin = kernels::distant_origin(samples).unwrap_or_else(|| vec![0.0; samples.width()]);
        let training = &measured_from(&origin, samples);
        Self::from_parts(gamma, origin.clone(), training)
    }

    /// Rebuilds a kernel from its [`GaussianKernel::parts`], with a row for each `training` sample.
    pub fn from_parts(gamma: f64, origin: Vec<f64>, training: &dyn Rows) -> Result<Self, Error> {
        if !(gamma > 0.0 && gamma.is_finite()) {
            return Err(Error::Parameter {
                name: "gamma",
                value: gamma,
                allowed: "positive and finite",
            });
        }
        Ok(Self {
            gamma,
            origin,
            training: Kept::of(training),
        })
    }

    /// γ, the point that samples are measured from, and each training sample less that, as a column.
    pub fn parts(&self) -> (f64, &[f64], Mat<f64>) {
        (self.gamma, &self.origin, self.training.to_columns())
    }

    /// The principal components in the kernel's space.
    pub fn decompose(&self) -> Result<GramDecomposition<'static>, Error> {
        GramDecomposition::of_products(&self.training_values())
    }

    /// The kernel's values between the training samples.
    pub fn training_values(&self) -> Mat<f64> {
        self.of_products(kernels::gram(&self.training), &self.training)
    }

    /// Its values between `samples` (rows) and the training samples (columns), from their inner `products`.
    /// Those of distant samples have lost the differences, and are taken anew.
    pub fn values_from(&self, samples: &dyn Rows, products: &dyn Rows) -> Result<Mat<f64>, Error> {
        if !measured_from(&self.origin, samples).origin.is_empty() {
            return self.values(samples);
        }
        Error::check_shape(
            "the number of inner products",
            samples.count(),
            products.count(),
        )?;
        Error::check_shape(
            "the width of the inner products",
            self.training.count(),
            products.width(),
        )?;
        Ok(self.of_products(kernels::to_matrix(products), samples))
    }

    /// The map to the codes of a `projection` that was fitted from [`GaussianKernel::decompose`].
    pub fn then(self, projection: GramProjection) -> KernelProjection {
        KernelProjection::from_parts(self, projection.0)
    }

    /// A row for each of `samples`, and a column for each training sample.
    fn values(&self, samples: &dyn Rows) -> Result<Mat<f64>, Error> {
        Error::check_shape(
            "the length of the origin",
            self.training.width(),
            self.origin.len(),
        )?;
        Error::check_shape(
            "the width of the samples",
            self.origin.len(),
            samples.width(),
        )?;
        let samples = &measured_from(&self.origin, samples);
        Ok(self.of_products(kernels::products(samples, &self.training), samples))
    }

    /// |a - b|² = |a|² + |b|² - 2 a·b
    fn of_products(&self, mut products: Mat<f64>, samples: &dyn Rows) -> Mat<f64> {
        let of_rows = kernels::row_moments(samples);
        let of_columns = kernels::row_moments(&self.training);
        products
            .par_col_iter_mut()
            .zip(of_columns)
            .for_each(|(column, [_, square])| {
                for (product, [_, other]) in column.iter_mut().zip(&of_rows) {
                    let squared_distance = square + other - 2.0 * *product;
                    *product = (-self.gamma * squared_distance).exp();
                }
            });
        products
    }
}

/// Samples that are not moved stay whole numbers if they were.
fn measured_from<'a>(origin: &'a [f64], rows: &'a dyn Rows) -> Shifted<'a> {
    let is_zero = origin.iter().all(|&value| value == 0.0);
    Shifted {
        rows,
        origin: if is_zero { &[] } else { origin },
    }
}

/// A fitted kernel method.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KernelProjection {
    kernel: GaussianKernel,
    projection: Projection,
}

impl KernelProjection {
    /// Rebuilds it from its [`KernelProjection::parts`].
    pub fn from_parts(kernel: GaussianKernel, projection: Projection) -> Self {
        Self { kernel, projection }
    }

    /// The kernel, and the projection of its values.
    pub fn parts(&self) -> (&GaussianKernel, &Projection) {
        (&self.kernel, &self.projection)
    }

    /// The codes of `samples`, one in each row.
    pub fn transform(&self, samples: &dyn Rows) -> Result<Mat<f64>, Error> {
        self.projection.transform(&self.kernel.values(samples)?)
    }
}
