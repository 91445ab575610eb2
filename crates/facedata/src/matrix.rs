//! Samples as the rows of a matrix: NumPy's `.npy` and `.npz`, and MATLAB's `fea` and `gnd`.

mod array;
mod features;
mod labels;
mod matlab;
mod numpy;
mod samples;

use std::path::{Path, PathBuf};

use crate::decode::read_file;
use crate::{Dataset, Error, Options, limits};

/// The kinds of file that hold a matrix.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Container {
    Npy,
    Npz,
    Matlab,
}

impl Container {
    /// The kind of file that starts with these bytes.
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        let kinds = [
            (numpy::MAGIC, Self::Npy),
            (b"PK\x03\x04", Self::Npz),
            (b"MATLAB", Self::Matlab),
        ];
        kinds
            .into_iter()
            .find(|(magic, _)| start.starts_with(magic))
            .map(|(_, kind)| kind)
    }
}

/// A matrix's samples, and the other file that named their people, if there was one.
pub(crate) struct Labelled {
    pub dataset: Dataset,
    pub labels_file: Option<PathBuf>,
}

pub(crate) fn read(
    path: &Path,
    container: Container,
    name: &str,
    options: &Options,
) -> Result<Labelled, Error> {
    let (values, own_labels) = match container {
        Container::Npy => (numpy::read_npy(path)?, None),
        Container::Npz => numpy::read_npz(path)?,
        Container::Matlab => {
            let bytes = read_file(path, limits::MATRIX_BYTES)?;
            let labels = options
                .labels
                .is_none()
                .then(|| matlab::variable(path, &bytes, "gnd"));
            (matlab::variable(path, &bytes, "fea")?, labels.transpose()?)
        }
    };
    let labels_file = options
        .labels
        .clone()
        .or_else(|| labels::file_beside(path).filter(|_| own_labels.is_none()));
    let count = values.shape.first().copied().unwrap_or(0);
    let labels = match (&labels_file, own_labels) {
        (Some(file), _) => labels::read(file, count)?,
        (None, Some(labels)) => labels.into_labels(path)?,
        (None, None) => {
            let problem = "a matrix needs a label for each row; give them with the option `labels`, or in labels.txt beside it";
            return Err(Error::content(path, problem));
        }
    };
    // MATLAB's face matrices hold each image column by column, and NumPy's row by row.
    let layout = samples::Layout::of(path, &values, options.shape, container == Container::Matlab)?;
    let dataset = samples::assemble(path, name, &values, &layout, labels)?;
    Ok(Labelled {
        dataset,
        labels_file,
    })
}
