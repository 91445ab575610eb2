//! What a fitted method turns samples into codes with.

use classify::GramSvm;
use subspace::{KernelProjection, MpcaProjection, Projection, Rows};

use crate::Error;
use crate::codes::Codes;

/// A map from samples to codes that can be stored.
#[derive(Clone, Debug, PartialEq)]
pub enum Encoder {
    /// A sample is its own code.
    Direct,
    /// A linear projection.
    Linear(Projection),
    /// MPCA, and perhaps a projection of its features.
    Multilinear(MpcaProjection, Option<Projection>),
    /// A projection of a kernel's values. It holds the training samples.
    Kernel(KernelProjection),
    /// A code is, for each person, the number of pairs that they lost.
    Svm(GramSvm),
}

impl Encoder {
    /// The codes of `samples`. An SVM needs [`Encoder::encode_against`].
    pub fn encode(&self, samples: &dyn Rows) -> Result<Codes, Error> {
        Ok(match self {
            Self::Direct => Codes::of(samples),
            Self::Linear(projection) => Codes::of(&projection.transform(samples)?),
            Self::Kernel(projection) => Codes::of(&projection.transform(samples)?),
            Self::Multilinear(mpca, None) => Codes::of(&mpca.transform(samples)?),
            Self::Multilinear(mpca, Some(lda)) => {
                Codes::of(&lda.transform(&mpca.transform(samples)?)?)
            }
            Self::Svm(_) => return Err(Error::Stages("an SVM needs its training samples")),
        })
    }

    /// The codes of `samples`, given those that the encoder was fitted on.
    pub fn encode_against(&self, samples: &dyn Rows, training: &Codes) -> Result<Codes, Error> {
        let Self::Svm(svm) = self else {
            return self.encode(samples);
        };
        if training.width != samples.width() {
            return Err(Error::Stages(
                "the SVM's samples do not have its recipe's size",
            ));
        }
        let products = kernels::products(&training.matrix(), samples);
        Ok(Codes::of(&svm.scores(samples, &products.transpose())?))
    }
}
