use std::path::{Path, PathBuf};

/// Why a model could not be trained or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Pipeline(#[from] pipeline::Error),
    #[error("cannot use {path}: {cause}")]
    Io {
        path: PathBuf,
        cause: std::io::Error,
    },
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
    #[error("an SVM or CRC {0}; train again, or use a nearest-neighbour method")]
    SvmCannot(&'static str),
    #[error(
        "a kernel method keeps the images that it was trained on, so nothing can be removed from this model; train again without it"
    )]
    HoldsTrainingImages,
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
    #[error("{image} shows {} likely faces ({}); say which with --face, or crop it to one", faces.len(), faces.join("; "))]
    SeveralFaces { image: String, faces: Vec<String> },
    #[error("{image} has no face {wanted}, but only {found}; `halfface detect` lists them")]
    NoSuchFace {
        image: String,
        wanted: usize,
        found: usize,
    },
    #[error(
        "the model was made with the network {recorded}, and {given} is another; pass the right one with --network, or train again"
    )]
    OtherNetwork { recorded: String, given: PathBuf },
    #[error("the gallery is empty; enrol somebody first")]
    EmptyGallery,
}

impl From<facedata::Error> for Error {
    fn from(cause: facedata::Error) -> Self {
        Self::Pipeline(cause.into())
    }
}

impl From<prepare::Error> for Error {
    fn from(cause: prepare::Error) -> Self {
        Self::Pipeline(cause.into())
    }
}

impl From<pipeline::neural::Error> for Error {
    fn from(cause: pipeline::neural::Error) -> Self {
        Self::Pipeline(cause.into())
    }
}

impl From<classify::Error> for Error {
    fn from(cause: classify::Error) -> Self {
        Self::Pipeline(cause.into())
    }
}

impl Error {
    /// The same error, said of the image called `name`.
    pub(crate) fn about(self, name: impl ToString) -> Self {
        match self {
            Self::Pipeline(cause) => cause.about(name).into(),
            other => other,
        }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn setting(key: &'static str, value: impl ToString, remedy: &str) -> Self {
        pipeline::Error::setting(key, value, remedy).into()
    }

    /// Whether the method cannot be fitted to so few images or people.
    pub(crate) fn is_too_little_data(&self) -> bool {
        matches!(
            self,
            Self::Pipeline(pipeline::Error::Setting { .. } | pipeline::Error::Subspace(_))
        )
    }
}
