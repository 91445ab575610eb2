use std::path::PathBuf;

/// Why a network could not be opened or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("cannot read the network {path}: {cause}")]
    Io {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("{path} is not a whole ONNX network ({problem}); replace it")]
    Damaged { path: PathBuf, problem: String },
    #[error("{path} cannot serve as {role}: {problem}")]
    Unsuitable {
        path: PathBuf,
        role: &'static str,
        problem: String,
    },
    #[error("this build cannot run networks; install halfface with its default features")]
    NoRuntime,
    #[error("a crop must be 112 x 112, but this one is {0} x {1}")]
    CropSize(u32, u32),
}
