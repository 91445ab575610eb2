//! Kernel PCA (Schölkopf, Smola and Müller 1998), and LDA on its components.
//!
//! The Gaussian kernel exp(-γ |a - b|²) is an inner product in some space, so every method that can be
//! fitted to inner products can be fitted to its values.

use faer::{Mat, MatRef};
use kernels::Shifted;
use rayon::prelude::*;

use crate::classes::mean_row;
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
    /// Distances are measured from here, so that no common offset costs them digits.
    mean: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(with = "kernels::stored_matrix"))]
    centred: Mat<f64>,
}

impl GaussianKernel {
    /// The kernel with these training `samples`.
    pub fn around(samples: &dyn Rows, gamma: f64) -> Result<Self, Error> {
        Error::check_sample_count(samples.count())?;
        let mean = mean_row(samples);
        let shifted = Shifted {
            rows: samples,
            origin: &mean,
        };
        let mut centred = Mat::zeros(samples.width(), samples.count());
        for row in 0..samples.count() {
            shifted.read(row, 0, centred.col_as_slice_mut(row));
        }
        Self::from_parts(gamma, mean, centred)
    }

    /// Rebuilds a kernel from its [`GaussianKernel::parts`].
    pub fn from_parts(gamma: f64, mean: Vec<f64>, centred: Mat<f64>) -> Result<Self, Error> {
        if !(gamma > 0.0 && gamma.is_finite()) {
            return Err(Error::Parameter {
                name: "gamma",
                value: gamma,
                allowed: "positive and finite",
            });
        }
        Ok(Self {
            gamma,
            mean,
            centred,
        })
    }

    /// γ, the mean training sample, and each training sample less that, as a column.
    pub fn parts(&self) -> (f64, &[f64], MatRef<'_, f64>) {
        (self.gamma, &self.mean, self.centred.as_ref())
    }

    /// The principal components in the kernel's space.
    pub fn decompose(&self) -> Result<GramDecomposition<'static>, Error> {
        let training = &self.centred.transpose();
        GramDecomposition::of_products(&self.of_products(kernels::gram(training), training))
    }

    /// The map to the codes of a `projection` that was fitted from [`GaussianKernel::decompose`].
    pub fn then(self, projection: GramProjection) -> KernelProjection {
        KernelProjection::from_parts(self, projection.0)
    }

    /// A row for each of `samples`, and a column for each training sample.
    fn values(&self, samples: &dyn Rows) -> Result<Mat<f64>, Error> {
        Error::check_shape(
            "the length of the mean",
            self.centred.nrows(),
            self.mean.len(),
        )?;
        Error::check_shape("the width of the samples", self.mean.len(), samples.width())?;
        let centred = &Shifted {
            rows: samples,
            origin: &self.mean,
        };
        Ok(self.of_products(
            kernels::products(centred, &self.centred.transpose()),
            centred,
        ))
    }

    /// |a - b|² = |a|² + |b|² - 2 a·b
    fn of_products(&self, mut products: Mat<f64>, centred: &dyn Rows) -> Mat<f64> {
        let of_rows = kernels::row_moments(centred);
        let of_columns = kernels::row_moments(&self.centred.transpose());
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
