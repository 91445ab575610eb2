//! Keeping an output folder from changing the data that a command reads.
//!
//! Loaders pass over a folder that holds output. Results in a person's folder would therefore hide
//! that person, and prepared faces in the data's own folder would join the data.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use facedata::{Dataset, OUTPUT_MARKER, Options};

use super::REPORT_FOLDERS;
use crate::Error;
use crate::text::for_file_name;

/// What an output folder is to hold. Faces and templates are for their owner alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// A report with no faces or templates.
    Report,
    /// A report that shows faces, or that comes with templates.
    BiometricReport,
    /// Prepared faces.
    Faces,
}

impl Contents {
    /// One of the two kinds of report.
    pub fn report(is_biometric: bool) -> Self {
        if is_biometric {
            Self::BiometricReport
        } else {
            Self::Report
        }
    }
}

/// Data that a command reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// A folder, a list or a matrix.
    pub path: PathBuf,
    /// How it is read.
    pub options: Options,
}

impl Input {
    /// Opens the data.
    pub fn open(&self) -> Result<Dataset, facedata::Error> {
        facedata::open(&self.path, &self.options)
    }

    /// Every path that is named.
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let Options {
            probe,
            eyes,
            labels,
            ..
        } = &self.options;
        [probe, eyes, labels]
            .into_iter()
            .flatten()
            .chain([&self.path])
    }

    pub(super) fn check_apart_from(&self, out: &Path, contents: Contents) -> Result<(), Error> {
        // A folder that is not there yet holds no sample.
        let Ok(whole_out) = out.canonicalize() else {
            return Ok(());
        };
        for data in std::iter::once(&self.path).chain(&self.options.probe) {
            let Ok(root) = data.canonicalize() else {
                continue;
            };
            let joins = contents == Contents::Faces && root == whole_out;
            if joins
                || (!out.join(OUTPUT_MARKER).exists() && would_hide(&whole_out, &root, contents))
            {
                return Err(Error::ChangesData {
                    out: out.into(),
                    data: data.clone(),
                });
            }
        }
        Ok(())
    }
}

/// Whether output in `out` would hide, or mingle with, the images of the data at `root`.
fn would_hide(out: &Path, root: &Path, contents: Contents) -> bool {
    if out
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_none())
        || facedata::is_matrix(root)
    {
        return false;
    }
    // Data that cannot be opened are reported by whatever opens them next.
    let Ok(dataset) = facedata::open(root, &Options::default()) else {
        return false;
    };
    let folders: BTreeSet<&Path> = dataset
        .samples()
        .iter()
        .filter_map(|sample| sample.path()?.parent())
        .collect();
    // Above the data, only the sub-folders that are written to matter.
    let written: Vec<PathBuf> = match contents {
        _ if !root.starts_with(out) => vec![out.into()],
        Contents::Faces => dataset
            .people()
            .iter()
            .map(|person| out.join(for_file_name(person)))
            .collect(),
        _ => REPORT_FOLDERS
            .iter()
            .map(|folder| out.join(folder))
            .collect(),
    };
    let mut folders = folders
        .into_iter()
        .filter_map(|folder| folder.canonicalize().ok());
    folders.any(|folder| written.iter().any(|written| folder.starts_with(written)))
}
