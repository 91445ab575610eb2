use std::path::{Path, PathBuf};

/// Why an experiment could not be run or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(
        "new output in {folder} would replace {file}, which it is made from; choose another folder"
    )]
    ReplacesInput { folder: PathBuf, file: PathBuf },
    #[error(
        "{path} cannot be compared with {other}: {difference}. Results can be paired only if they come from the same splits of the same data"
    )]
    NotComparable {
        path: PathBuf,
        other: PathBuf,
        difference: String,
    },
    #[error(transparent)]
    Data(#[from] facedata::Error),
    #[error(transparent)]
    Recipe(#[from] pipeline::Error),
    #[error("{path}, line {line}: {problem}")]
    Plan {
        path: PathBuf,
        line: usize,
        problem: String,
    },
    #[error("{during}: {cause}")]
    During { during: String, cause: Box<Error> },
    #[error(
        "the detector found no face in any image of {0}; if they are cropped faces, leave out --center face and --recipe photo"
    )]
    NoFaces(String),
    #[error("no face was found in {}; leave such images out", facedata::some_of(.0))]
    Faceless(Vec<String>),
    #[error("{0}")]
    Grid(String),
    #[error("{what} would be {needed}, past the limit of {limit}; {remedy}")]
    Limit {
        what: &'static str,
        needed: u64,
        limit: u64,
        remedy: &'static str,
    },
    #[error("cannot use {path}: {cause}")]
    Io {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error(
        "{0} is not a file that halfface wrote, or has been changed since; move it, or choose another --out"
    )]
    Foreign(PathBuf),
    #[error("output in {out} would change the data in {data}; choose another --out")]
    ChangesData { out: PathBuf, data: PathBuf },
    #[error("{path} cannot be read as results ({problem})")]
    Results { path: PathBuf, problem: String },
    #[error("a picture could not be encoded: {0}")]
    Drawing(String),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn drawing(cause: impl ToString) -> Self {
        Self::Drawing(cause.to_string())
    }

    pub(crate) fn during(self, during: String) -> Self {
        Self::During {
            during,
            cause: Box::new(self),
        }
    }

    pub(crate) fn check_limit(
        what: &'static str,
        needed: usize,
        limit: usize,
        remedy: &'static str,
    ) -> Result<(), Self> {
        if needed <= limit {
            Ok(())
        } else {
            Err(Self::Limit {
                what,
                needed: needed as u64,
                limit: limit as u64,
                remedy,
            })
        }
    }

    /// The setting that the error is about, if it is about one.
    pub(crate) fn key(&self) -> Option<&'static str> {
        match self {
            Self::Recipe(pipeline::Error::Setting { key, .. }) => Some(key),
            Self::Data(facedata::Error::Split { .. }) => Some("split"),
            Self::During { cause, .. } => cause.key(),
            _ => None,
        }
    }
}
