use std::path::{Path, PathBuf};

/// Why a recipe could not be run, or a model could not be used.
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
    #[error("{name}: {cause}")]
    Sample { name: String, cause: Box<Error> },
    #[error("it is {} x {}, but {other} is {} x {}; give all images one size with --size WxH", found.0, found.1, expected.0, expected.1)]
    Size { found: (u32, u32), other: String, expected: (u32, u32) },
    #[error("it has no eye positions; give them in the list or with --eyes, or use --center axis")]
    NoEyes,
    #[error("`{key}` is no setting; the settings are {known}")]
    UnknownSetting { key: String, known: String },
    #[error("{key} cannot be `{value}`: {remedy}")]
    Setting { key: &'static str, value: String, remedy: String },
    #[error("{what} would be {needed}, past the limit of {limit}; {remedy}")]
    Limit { what: &'static str, needed: u64, limit: u64, remedy: &'static str },
    #[error("{what} {shortage}; {remedy}")]
    Memory { what: &'static str, shortage: facedata::memory::Shortage, remedy: &'static str },
    #[error(
        "its values run from {least} to {most}, but {step} needs brightness, which is never negative; save them from 0 to 255"
    )]
    NegativeLevels { least: f32, most: f32, step: String },
    #[error("the stages were combined wrongly: {0}")]
    Stages(&'static str),
    #[error("cannot use {path}: {cause}")]
    Io { path: PathBuf, cause: std::io::Error },
    #[error(
        "{path} is not a whole halfface model ({problem}); restore it from a copy, or train again"
    )]
    Damaged { path: PathBuf, problem: String },
    #[error("{path} has model format {found}, which needs a later halfface")]
    LaterFormat { path: PathBuf, found: u64 },
    #[error("{0} exists already; choose another name, or pass --force to replace it")]
    Exists(PathBuf),
    #[error("{0} exists and is no model, so not even --force replaces it; choose another name")]
    NotAModel(PathBuf),
    #[error("an SVM {0}; train again, or use a nearest-neighbour method")]
    SvmCannot(&'static str),
    #[error("nobody called `{0}` is in the gallery; `halfface inspect` lists its people")]
    UnknownSubject(String),
    #[error("`{name}` cannot be used: {problem}")]
    Subject { name: String, problem: String },
    #[error("no face is to be seen in {}; crop each to its face, or leave it out", facedata::some_of(.0))]
    NoFace(Vec<String>),
    #[error("one picture cannot show two people: {}; remove one of each pair, or give both one name", facedata::some_of(.0))]
    SamePicture(Vec<String>),
    #[error("{0}; `halfface inspect` lists each person's photographs")]
    UnknownPhotograph(String),
    #[error(
        "the model has no thresholds yet, so it cannot tell: {0}; enrol more people, or give --threshold"
    )]
    NoThresholds(String),
    #[error("the gallery is empty; enrol somebody first")]
    EmptyGallery,
    #[error(
        "a model recognises images, but these data are feature vectors; pass --shape if they are pixels"
    )]
    NotImages,
}

impl Error {
    /// The same error, said of the image called `name`.
    pub fn about(self, name: impl ToString) -> Self {
        match self {
            Self::Data(_) => self,
            cause => Self::Sample { name: name.to_string(), cause: Box::new(cause) },
        }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }

    pub(crate) fn setting(
        key: &'static str,
        value: impl ToString,
        remedy: impl Into<String>,
    ) -> Self {
        Self::Setting { key, value: value.to_string(), remedy: remedy.into() }
    }
}
