//! Principal component analysis: the orthogonal directions along which the samples vary most.

use crate::{Centering, Components, Decomposition, Error, Projection, Rows};

/// The parameters of PCA. [`Centering::OwnMean`] makes it PCA I, and `whiten` PCA II.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pca {
    /// How many components to keep, after those dropped.
    pub components: Components,
    /// How many leading components to leave out. In faces they mostly describe the light.
    pub drop: usize,
    /// Whether to scale each component to unit variance (with n as the divisor).
    pub whiten: bool,
    /// What is subtracted from the samples.
    pub centering: Centering,
}

impl Pca {
    /// Ordinary PCA.
    pub fn new(components: Components) -> Self {
        Self { components, drop: 0, whiten: false, centering: Centering::MeanSample }
    }

    /// Fits to `samples`.
    pub fn fit(&self, samples: &dyn Rows) -> Result<Projection, Error> {
        let decomposition = Decomposition::of_samples(samples, self.centering)?;
        decomposition.for_samples(self.fit_decomposed(&decomposition)?)
    }

    /// Fits to a decomposition, whose centring then holds.
    pub fn fit_decomposed(&self, decomposition: &Decomposition<'_>) -> Result<Projection, Error> {
        Ok(decomposition.axes(decomposition.select(self.components, self.drop)?, self.whiten))
    }
}
