//! Principal component analysis: the orthogonal directions along which the samples vary most.

use std::ops::Range;

use faer::Mat;

use crate::linalg::scaled_columns;
use crate::model::is_a_subspace;
use crate::spectrum::Spectrum;
use crate::{
    Centering, Components, Decomposition, Error, GramDecomposition, GramProjection, Rows, Subspace,
};

/// The parameters of PCA. [`Centering::OwnMean`] makes it PCA I, and `whiten` PCA II.
///
/// ```
/// use subspace::{Components, Pca};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, _) = faces.matrix(split.train(), Clone::clone)?;
///
/// let pca = Pca::new(Components::Energy(0.95)).fit(&train)?;
/// assert!(pca.explained_variance_ratio().iter().sum::<f64>() >= 0.95);
/// let eigenface = pca.components().row(0);
/// assert_eq!(eigenface.ncols(), 64 * 80);
///
/// let reconstructed = pca.inverse_transform(&pca.transform(&train)?)?;
/// assert_eq!(reconstructed.shape(), (train.len(), 64 * 80));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
        Self {
            components,
            drop: 0,
            whiten: false,
            centering: Centering::MeanSample,
        }
    }

    /// Fits to `samples`.
    pub fn fit(&self, samples: &dyn Rows) -> Result<PcaModel, Error> {
        self.fit_decomposed(&Decomposition::of_samples(samples, self.centering)?)
    }

    /// Fits to a decomposition of the samples, whose centring then holds.
    pub fn fit_decomposed(&self, decomposition: &Decomposition<'_>) -> Result<PcaModel, Error> {
        Ok(self.model(decomposition)?.0)
    }

    /// The same, with the codes of the samples. For fewer samples than values, those cost nearly nothing.
    pub fn fit_transform_decomposed(
        &self,
        decomposition: &Decomposition<'_>,
    ) -> Result<(PcaModel, Mat<f64>), Error> {
        let (model, turned) = self.model(decomposition)?;
        let spectrum = &decomposition.spectrum;
        let codes = spectrum.codes(self.kept(spectrum)?, self.whiten)?;
        Ok((
            model,
            scaled_columns(codes, |column| {
                if turned.binary_search(&column).is_ok() {
                    -1.0
                } else {
                    1.0
                }
            }),
        ))
    }

    /// The model, and the components whose sign is not that of the decomposition's.
    fn model(&self, decomposition: &Decomposition<'_>) -> Result<(PcaModel, Vec<usize>), Error> {
        let spectrum = &decomposition.spectrum;
        let kept = self.kept(spectrum)?;
        let energies = &spectrum.energies()[kept.clone()];
        let total: f64 = spectrum.energies().iter().sum();
        let degrees_of_freedom = (spectrum.count() - 1) as f64;
        let (subspace, turned) = decomposition
            .subspace(spectrum.axes(kept, self.whiten))?
            .with_fixed_signs();
        let model = PcaModel {
            subspace,
            explained_variance: energies
                .iter()
                .map(|energy| energy / degrees_of_freedom)
                .collect(),
            explained_variance_ratio: energies.iter().map(|energy| energy / total).collect(),
        };
        Ok((model, turned))
    }

    /// Fits to a decomposition of the samples' inner products, whose centring then holds.
    pub fn fit_gram(&self, gram: &GramDecomposition<'_>) -> Result<GramProjection, Error> {
        Ok(GramProjection(
            gram.spectrum.axes(self.kept(&gram.spectrum)?, self.whiten),
        ))
    }

    fn kept(&self, spectrum: &Spectrum<'_>) -> Result<Range<usize>, Error> {
        spectrum.select(self.components, self.drop)
    }
}

/// A fitted PCA.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PcaModel {
    subspace: Subspace,
    explained_variance: Vec<f64>,
    explained_variance_ratio: Vec<f64>,
}

is_a_subspace!(PcaModel);

impl PcaModel {
    /// The training samples' variance along each component, with n - 1 as the divisor.
    pub fn explained_variance(&self) -> &[f64] {
        &self.explained_variance
    }

    /// The same as shares of their whole variance.
    pub fn explained_variance_ratio(&self) -> &[f64] {
        &self.explained_variance_ratio
    }
}
