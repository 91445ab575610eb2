//! Linear discriminant analysis after PCA (Fisherfaces).
//!
//! It maximises wᵀ B w / wᵀ W w, with B the scatter between classes and W the scatter within them.

use crate::model::is_a_subspace;
use crate::whitening::{Directions, Whitening};
use crate::{
    Centering, Components, Decomposition, Error, GramDecomposition, GramProjection, Rows, Scaling,
    Subspace,
};

/// The parameters of LDA, which finds the directions that best tell the training classes apart.
///
/// ```
/// use subspace::{Components, Lda};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, labels) = faces.matrix(split.train(), Clone::clone)?;
///
/// let lda = Lda::new(Components::Count(60)).fit(&train, &labels)?;
/// // There is one direction fewer than there are people.
/// assert_eq!(lda.transform(&train)?.ncols(), faces.people().len() - 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lda {
    /// How many principal components LDA sees. Without shrinkage, keep well under the number of
    /// samples less the number of classes, or it overfits.
    pub components: Components,
    /// How many leading principal components to leave out.
    pub drop: usize,
    /// From 0 to 1: W becomes (1 - s) W + s mean(diag W) I.
    pub shrinkage: f64,
    /// The length of each direction.
    pub scaling: Scaling,
}

impl Lda {
    /// LDA on that many principal components, without shrinkage.
    pub fn new(components: Components) -> Self {
        Self {
            components,
            drop: 0,
            shrinkage: 0.0,
            scaling: Scaling::WithinClass,
        }
    }

    /// Fits to `samples`, with one label each.
    pub fn fit(&self, samples: &dyn Rows, labels: &[usize]) -> Result<LdaModel, Error> {
        self.fit_decomposed(
            &Decomposition::of_samples(samples, Centering::MeanSample)?,
            labels,
        )
    }

    /// Fits to a decomposition of the samples.
    pub fn fit_decomposed(
        &self,
        decomposition: &Decomposition<'_>,
        labels: &[usize],
    ) -> Result<LdaModel, Error> {
        let whitened = self.whitening().fit(&decomposition.spectrum, labels)?;
        let total: f64 = whitened.separations.iter().sum();
        Ok(LdaModel {
            subspace: decomposition.subspace(whitened.axes)?,
            explained_variance_ratio: whitened
                .separations
                .iter()
                .map(|separation| separation / total)
                .collect(),
        })
    }

    /// Fits to a decomposition of the samples' inner products.
    pub fn fit_gram(
        &self,
        gram: &GramDecomposition<'_>,
        labels: &[usize],
    ) -> Result<GramProjection, Error> {
        Ok(GramProjection(
            self.whitening().fit(&gram.spectrum, labels)?.axes,
        ))
    }

    fn whitening(&self) -> Whitening {
        let Self {
            components,
            drop,
            shrinkage,
            scaling,
        } = *self;
        Whitening {
            components,
            drop,
            shrinkage,
            damping: 0.0,
            scaling,
            directions: Directions::Discriminant,
        }
    }
}

/// A fitted LDA.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LdaModel {
    subspace: Subspace,
    explained_variance_ratio: Vec<f64>,
}

is_a_subspace!(LdaModel);

impl LdaModel {
    /// Each direction's share of the variance between classes, measured in the variance within them.
    pub fn explained_variance_ratio(&self) -> &[f64] {
        &self.explained_variance_ratio
    }
}
