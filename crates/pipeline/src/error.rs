/// Why a recipe could not be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Data(#[from] facedata::Error),
    #[error(transparent)]
    Prepare(#[from] prepare::Error),
    #[error(transparent)]
    Symmetry(#[from] symmetry::Error),
    #[error(transparent)]
    Subspace(#[from] subspace::Error),
    #[error(transparent)]
    Classify(#[from] classify::Error),
    #[error(transparent)]
    Network(#[from] neural::Error),
    #[error(
        "the network {0} is missing; run `halfface fetch networks`, or put its makers' file there"
    )]
    NoNetwork(std::path::PathBuf),
    #[error(
        "the faces fill only a small part of these images, so the background would be matched and not the face; pass --center face, or --recipe photo. To take the whole images all the same, pass --center none"
    )]
    Scenes,
    #[error(
        "a half-face or a mirror image of features from a file needs those of the mirror images too; save them in {0}, in the same shape and order"
    )]
    NoMirrorFeatures(std::path::PathBuf),
    #[error(
        "features from a file serve only `evaluate` and plans, since nothing here can compute them for another image; choose other features"
    )]
    FeaturesFromFile,
    #[error("{name}: {cause}")]
    Sample { name: String, cause: Box<Error> },
    #[error("it is {} x {}, but {other} is {} x {}; give all images one size with --size WxH", found.0, found.1, expected.0, expected.1)]
    Size {
        found: (u32, u32),
        other: String,
        expected: (u32, u32),
    },
    #[error("it has no eye positions; give them in the list or with --eyes, or use --center axis")]
    NoEyes,
    #[error("`{key}` is no setting; the settings are {known}")]
    UnknownSetting { key: String, known: String },
    #[error("{key} cannot be `{value}`: {remedy}")]
    Setting {
        key: &'static str,
        value: String,
        remedy: String,
    },
    #[error("{what} would be {needed}, past the limit of {limit}; {remedy}")]
    Limit {
        what: &'static str,
        needed: u64,
        limit: u64,
        remedy: &'static str,
    },
    #[error("{what} {shortage}; {remedy}")]
    Memory {
        what: &'static str,
        shortage: facedata::memory::Shortage,
        remedy: &'static str,
    },
    #[error(
        "its values run from {least} to {most}, but {step} needs brightness, which is never negative; save them from 0 to 255"
    )]
    NegativeLevels { least: f32, most: f32, step: String },
    #[error("the stages were combined wrongly: {0}")]
    Stages(&'static str),
    #[error(
        "this needs images, but these data are feature vectors; pass --shape if they are pixels"
    )]
    NotImages,
}

impl Error {
    /// The same error, said of the image called `name`.
    pub fn about(self, name: impl ToString) -> Self {
        match self {
            Self::Data(_) | Self::Network(_) | Self::NoNetwork(_) => self,
            cause => Self::Sample {
                name: name.to_string(),
                cause: Box::new(cause),
            },
        }
    }

    /// A setting whose value cannot be used.
    pub fn setting(key: &'static str, value: impl ToString, remedy: impl Into<String>) -> Self {
        Self::Setting {
            key,
            value: value.to_string(),
            remedy: remedy.into(),
        }
    }
}
