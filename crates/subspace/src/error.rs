/// Why a subspace could not be fitted or applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("at least 2 training samples are needed, but there are {found}")]
    TooFewSamples { found: usize },
    #[error("the samples hold a value that is NaN or infinite, or their rows differ in length")]
    NotFinite,
    #[error("the training samples do not vary, so they span no subspace")]
    NoVariance,
    #[error("{what} should be {expected}, but is {found}")]
    Shape {
        what: &'static str,
        expected: usize,
        found: usize,
    },
    #[error("{asked} components were asked for, but the training data allow 1 to {possible}")]
    Components { asked: usize, possible: usize },
    #[error("{name} is {value}, but must be {allowed}")]
    Parameter {
        name: &'static str,
        value: f64,
        allowed: &'static str,
    },
    #[error("LDA needs at least 2 classes to separate; PCA works with one")]
    OneClass,
    #[error("LDA needs a class with two different samples; PCA works with one sample a class")]
    NoWithinClassVariance,
    #[error("this step needs the training samples, but only their inner products were given")]
    NeedsSamples,
    #[error("this method needs a decomposition with {needed:?} centring")]
    Centering { needed: crate::Centering },
    #[error("the eigendecomposition did not converge")]
    Eigen,
    #[error("linfa failed: {0}")]
    Linfa(String),
}

impl Error {
    pub(crate) fn check_shape(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if expected == found {
            Ok(())
        } else {
            Err(Self::Shape {
                what,
                expected,
                found,
            })
        }
    }

    pub(crate) fn check_share(name: &'static str, value: f64) -> Result<(), Self> {
        match value > 0.0 && value <= 1.0 {
            true => Ok(()),
            false => Err(Self::Parameter {
                name,
                value,
                allowed: "above 0 and at most 1",
            }),
        }
    }

    pub(crate) fn check_sample_count(found: usize) -> Result<(), Self> {
        if found < 2 {
            Err(Self::TooFewSamples { found })
        } else {
            Ok(())
        }
    }
}
