//! A network's file, and the name that errors give it.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Error;

/// The ONNX format allows no more.
const MOST_BYTES: u64 = 2 << 30;

#[derive(Clone, Debug)]
pub(crate) struct NetworkFile {
    pub path: PathBuf,
    /// What it is to serve as.
    pub role: &'static str,
}

impl NetworkFile {
    pub(crate) fn read(&self) -> Result<Vec<u8>, Error> {
        let read = || {
            let file = std::fs::File::open(&self.path)?;
            let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MOST_BYTES) as usize);
            file.take(MOST_BYTES).read_to_end(&mut bytes).map(|_| bytes)
        };
        read().map_err(|cause| Error::Io {
            path: self.path.clone(),
            cause,
        })
    }

    pub(crate) fn new(path: &Path, role: &'static str) -> Self {
        Self {
            path: path.into(),
            role,
        }
    }

    pub(crate) fn unsuitable(&self, problem: impl ToString) -> Error {
        Error::Unsuitable {
            path: self.path.clone(),
            role: self.role,
            problem: problem.to_string(),
        }
    }
}
