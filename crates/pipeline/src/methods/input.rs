//! What a method's `fit` is given.

use subspace::{
    Components, Decomposition, GramDecomposition, GramProjection, MpcaProjection, Projection, Rows,
};

use super::{Counts, FittedMethod, Fitting, Map};
use crate::Error;
use crate::encoder::Encoder;

/// The result of a method's [`Start`](super::Start).
pub(crate) enum FirstStep<'a> {
    OfSamples(Decomposition<'a>),
    OfProducts {
        gram: GramDecomposition<'a>,
        /// The training samples' sums, if their own means were removed.
        sums: Option<Vec<f64>>,
    },
    Modes(MpcaProjection),
    Products(Box<dyn Rows + 'a>),
    Nothing,
}

const OTHER_START: Error = Error::Stages("the method has another start");

/// A training set, and what is known of it.
pub(crate) struct Input<'a> {
    pub fitting: &'a Fitting,
    pub first_step: &'a FirstStep<'a>,
    pub samples: &'a dyn Rows,
    pub labels: &'a [usize],
    pub counts: Counts,
    /// The rows of a sample, seen as an image.
    pub sample_height: usize,
    /// Whether the samples are made from grey levels of 8 bits.
    pub are_grey_levels: bool,
    /// How many samples may have to be encoded afterwards.
    pub to_encode: usize,
}

impl Input<'_> {
    /// The inner products between the samples.
    pub(crate) fn products(&self) -> Result<&dyn Rows, Error> {
        match self.first_step {
            FirstStep::Products(products) => Ok(products.as_ref()),
            _ => Err(OTHER_START),
        }
    }

    pub(crate) fn modes(&self) -> Result<&MpcaProjection, Error> {
        match self.first_step {
            FirstStep::Modes(modes) => Ok(modes),
            _ => Err(OTHER_START),
        }
    }

    /// The principal components that the settings ask for.
    pub(crate) fn principal_components(&self) -> Result<Components, Error> {
        Ok(Components::Count(self.kept_energies()?.len()))
    }

    fn energies(&self) -> Result<&[f64], Error> {
        match self.first_step {
            FirstStep::OfSamples(decomposition) => Ok(decomposition.energies()),
            FirstStep::OfProducts { gram, .. } => Ok(gram.energies()),
            _ => Err(OTHER_START),
        }
    }

    fn kept_energies(&self) -> Result<&[f64], Error> {
        let left = self
            .energies()?
            .get(self.fitting.drop..)
            .unwrap_or_default();
        let count = self
            .fitting
            .components(self.counts, left.len())
            .resolve(left)?;
        Ok(&left[..count])
    }

    /// Fits a method that starts from principal components, in whichever way those were found.
    pub(crate) fn linear(
        &self,
        from_samples: impl FnOnce(&Decomposition<'_>) -> Result<Projection, subspace::Error>,
        from_products: impl FnOnce(&GramDecomposition<'_>) -> Result<GramProjection, subspace::Error>,
    ) -> Result<FittedMethod, Error> {
        let map = match self.first_step {
            FirstStep::OfSamples(decomposition) => {
                Map::OfSamples(Encoder::Linear(from_samples(decomposition)?))
            }
            FirstStep::OfProducts { gram, sums } => Map::OfProducts {
                projection: from_products(gram)?,
                training_sums: sums.clone(),
            },
            _ => return Err(OTHER_START),
        };
        let kept = self.kept_energies()?;
        let energy = kept.iter().sum::<f64>() / self.energies()?.iter().sum::<f64>();
        Ok(FittedMethod {
            map,
            dims: Some(kept.len()),
            energy: Some(energy),
            converged: None,
        })
    }
}
