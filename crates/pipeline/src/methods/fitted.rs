//! What fitting a method gives.

use subspace::GramProjection;

use crate::encoder::Encoder;

/// A fitted method.
#[derive(Clone, Debug)]
pub struct FittedMethod {
    pub(crate) map: Map,
    /// The principal components or MPCA features that were kept.
    pub dims: Option<usize>,
    /// The share of the training images' energy in the principal components that were kept.
    pub energy: Option<f64>,
    /// Whether ICA met its tolerance.
    pub converged: Option<bool>,
}

/// What its codes are made from.
#[derive(Clone, Debug)]
pub(crate) enum Map {
    OfSamples(Encoder),
    OfProducts {
        projection: GramProjection,
        training_sums: Option<Vec<f64>>,
    },
}

impl FittedMethod {
    pub(crate) fn of(encoder: Encoder) -> Self {
        Self {
            map: Map::OfSamples(encoder),
            dims: None,
            energy: None,
            converged: None,
        }
    }

    /// If this method's codes are the first values of those of `longer`, which was fitted from
    /// the same decomposition, their number.
    pub fn start_of(&self, longer: &Self) -> Option<usize> {
        match (&self.map, &longer.map) {
            (Map::OfSamples(Encoder::Linear(shorter)), Map::OfSamples(Encoder::Linear(longer))) => {
                longer.starts_with(shorter).then(|| shorter.offset().len())
            }
            (
                Map::OfProducts {
                    projection: shorter,
                    ..
                },
                Map::OfProducts {
                    projection: longer, ..
                },
            ) => longer.starts_with(shorter).then(|| shorter.code_length()),
            _ => None,
        }
    }
}
