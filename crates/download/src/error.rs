use std::path::{Path, PathBuf};

/// Why pinned files are not there.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("cannot use {path}: {cause}")]
    Io {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("{name} could not be fetched: {}", each(failures))]
    Unavailable {
        name: String,
        failures: Vec<(String, Failure)>,
    },
    #[error(
        "{0} is missing or differs from the published file; move its folder away to fetch it anew"
    )]
    Differs(PathBuf),
}

/// Why one address did not serve.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Failure {
    #[error("{0}")]
    Request(String),
    #[error("the download was cut off ({0})")]
    CutOff(std::io::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is not a whole zip archive ({0})")]
    Archive(String),
    #[error("it is not the published archive")]
    OtherArchive,
    #[error("{count} of the files are missing or have the wrong bytes, such as {example}")]
    WrongBytes { count: usize, example: String },
}

fn each(failures: &[(String, Failure)]) -> String {
    let lines = failures
        .iter()
        .map(|(address, failure)| format!("{address}: {failure}"));
    lines.collect::<Vec<_>>().join("; ")
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }
}
