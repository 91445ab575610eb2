/// Why a classifier could not be built or applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("the gallery needs at least one row with at least one value")]
    Empty,
    #[error(
        "the samples hold a value that is NaN, infinite or beyond 1e15, or their rows differ in length"
    )]
    NotFinite,
    #[error("{what} should be {expected}, but is {found}")]
    Shape {
        what: &'static str,
        expected: usize,
        found: usize,
    },
    #[error("an SVM needs 2 to {most} classes, but there are {found}; nearest neighbour has no such limit", most = MAX_CLASSES)]
    Classes { found: usize },
    #[error("the training samples do not vary, so nothing separates them")]
    NoVariance,
    #[error("{name} is {value}, but must be positive and finite")]
    Parameter { name: &'static str, value: f64 },
    #[error("a ridge of {0} is lost in rounding; raise it")]
    RidgeTooSmall(f64),
    #[error("the SVM solver failed: {0}")]
    Solver(String),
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
}

/// The most classes of an SVM, whose pairs grow with their square.
pub(crate) const MAX_CLASSES: usize = 2000;
