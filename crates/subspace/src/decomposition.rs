//! Principal components that several methods share.

use crate::spectrum::Spectrum;
use crate::{Centering, Error, GramProjection, OwnMeansRemoved, Projection, Rows, Subspace};

/// The principal components of some samples. Finding them is most of the work of every linear
/// method, so make this once and give it to each method's `fit_decomposed`.
pub struct Decomposition<'a> {
    pub(crate) spectrum: Spectrum<'a>,
    mean: Vec<f64>,
}

impl<'a> Decomposition<'a> {
    /// Decomposes the inner products of `samples`, or their scatter if that is smaller.
    pub fn of_samples(samples: &'a dyn Rows, centering: Centering) -> Result<Self, Error> {
        let spectrum = Spectrum::of_samples(samples, centering)?;
        Ok(Self {
            mean: spectrum.mean(samples),
            spectrum,
        })
    }

    /// The scatter along each component, largest first. Their number is the rank of the data.
    pub fn energies(&self) -> &[f64] {
        self.spectrum.energies()
    }

    /// The subspace of `axes` that were fitted from the spectrum.
    pub(crate) fn subspace(&self, axes: Projection) -> Result<Subspace, Error> {
        Ok(Subspace::new(
            self.spectrum.for_samples(axes)?,
            self.mean.clone(),
        ))
    }
}

/// The principal components of samples of which only the inner products are given. Each method's
/// `fit_gram` makes a [`GramProjection`] from it, and never forms a basis.
pub struct GramDecomposition<'a> {
    pub(crate) spectrum: Spectrum<'a>,
}

impl<'a> GramDecomposition<'a> {
    /// Decomposes the inner products between the training samples, about the mean sample.
    pub fn of_products(products: &dyn Rows) -> Result<Self, Error> {
        Ok(Self {
            spectrum: Spectrum::of_products(products)?,
        })
    }

    /// The same for [`Centering::OwnMean`]. The fitted projections take [`OwnMeansRemoved`] too.
    pub fn of_products_without_own_means(products: &OwnMeansRemoved<'_>) -> Result<Self, Error> {
        Ok(Self {
            spectrum: Spectrum::of_products_without_own_means(products)?,
        })
    }

    /// Lends the samples behind the inner products, which ICA I and [`Self::for_samples`] need.
    pub fn with_samples(self, samples: &'a dyn Rows) -> Result<Self, Error> {
        Ok(Self {
            spectrum: self.spectrum.with_samples(samples)?,
        })
    }

    /// The scatter along each component, largest first. Their number is the rank of the data.
    pub fn energies(&self) -> &[f64] {
        self.spectrum.energies()
    }

    /// A projection that was fitted from this decomposition, as one that takes samples.
    pub fn for_samples(&self, projection: &GramProjection) -> Result<Projection, Error> {
        self.spectrum.for_samples(projection.0.clone())
    }
}
