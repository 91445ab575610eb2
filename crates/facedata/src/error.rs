use std::path::{Path, PathBuf};

/// Why data could not be read or split.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("cannot read {path}: {cause}")]
    Io {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error(
        "{path} is not a whole, readable image ({cause}); replace it, or move it out of the data"
    )]
    Image { path: PathBuf, cause: String },
    #[error("{path} is a kind of image that is not supported ({cause}); convert it to PNG")]
    Unsupported { path: PathBuf, cause: String },
    #[error("{path} {shortage}; use a part of it")]
    Memory {
        path: PathBuf,
        shortage: crate::memory::Shortage,
    },
    #[error("{path} is past the limit of {limit} {unit}; use a smaller one")]
    TooLarge {
        path: PathBuf,
        limit: u64,
        unit: &'static str,
    },
    #[error("{path}, line {line}: {problem}")]
    Line {
        path: PathBuf,
        line: usize,
        problem: String,
    },
    #[error("{path}: {problem}")]
    Content { path: PathBuf, problem: String },
    #[error("split `{protocol}`: {problem}")]
    Split { protocol: String, problem: String },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn image(path: &Path, cause: impl ToString) -> Self {
        Self::Image {
            path: path.into(),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn unsupported(path: &Path, cause: impl ToString) -> Self {
        Self::Unsupported {
            path: path.into(),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn content(path: &Path, problem: impl Into<String>) -> Self {
        Self::Content {
            path: path.into(),
            problem: problem.into(),
        }
    }

    pub(crate) fn too_large(path: &Path, limit: u64, unit: &'static str) -> Self {
        Self::TooLarge {
            path: path.into(),
            limit,
            unit,
        }
    }
}

/// The first few `names`, and how many more there are.
pub fn some_of<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let shown = names
        .by_ref()
        .take(6)
        .map(|name| name.to_string())
        .collect::<Vec<_>>()
        .join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
