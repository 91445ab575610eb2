//! Telling what a path holds.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::folder::Listing;
use crate::{Database, Dataset, Error, Kind, RangeFormat, folder, landmarks, list, matrix};

/// What the data cannot say for themselves.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// An eye file. Without it, `eyes.csv` in the data's folder is used if it is there.
    pub eyes: Option<PathBuf>,
    /// The labels of a matrix's rows.
    pub labels: Option<PathBuf>,
    /// The width and height of the images that a matrix's rows hold.
    pub shape: Option<(u32, u32)>,
    /// Reads the images as range images.
    pub range: Option<RangeFormat>,
}

impl Options {
    pub(crate) fn apply(
        &self,
        mut dataset: Dataset,
        listing: Option<&Listing>,
    ) -> Result<Dataset, Error> {
        let own = listing
            .and_then(|listing| listing.find("eyes.csv"))
            .filter(|entry| !entry.name.contains('/'));
        if let Some(eyes) = self.eyes.as_ref().or(own.map(|entry| &entry.path)) {
            landmarks::apply_eye_file(&mut dataset, eyes)?;
            dataset.passed_over.retain(|name| own.is_none_or(|entry| entry.name != *name));
        }
        if let Some(format) = self.range {
            if dataset.samples.iter().any(|sample| sample.path().is_none()) {
                return Err(Error::content(
                    Path::new(&dataset.name),
                    "range data must be image files, not a matrix",
                ));
            }
            dataset.kind = Kind::Range(format);
        }
        Ok(dataset)
    }
}

/// Opens a known database's folder, a folder with a sub-folder for each person, a list or a matrix.
pub fn open(path: &Path, options: &Options) -> Result<Dataset, Error> {
    let whole = std::path::absolute(path).map_err(Error::io(path))?;
    if path.metadata().map_err(Error::io(path))?.is_dir() {
        let listing = Listing::of(path)?;
        let name = whole.file_name().map_or("data".into(), |name| name.to_string_lossy());
        let dataset = match Database::recognise(&listing) {
            Some(database) => database.read_any(&listing, &name)?,
            None => folder::read(&listing, &name)?,
        };
        return options.apply(dataset, Some(&listing));
    }
    let name = whole.file_stem().unwrap_or_default().to_string_lossy();
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(8).read_to_end(&mut start))
        .map_err(Error::io(path))?;
    let dataset = if start.starts_with(matrix::NPY_MAGIC) {
        matrix::read_npy(path, &name, options)?
    } else if start.starts_with(matrix::MATLAB_MAGIC) {
        matrix::read_matlab(path, &name, options)?
    } else if start.starts_with(b"PK\x03\x04") {
        let problem = "it is an archive or a workbook; unpack it, or save the sheet as CSV or the array as .npy";
        return Err(Error::content(path, problem));
    } else if crate::decode::starts_as_image(path)? {
        return Err(Error::content(
            path,
            "it is one image; give a folder of people, a list or a matrix",
        ));
    } else {
        list::read(path, &name)?
    };
    options.apply(dataset, None)
}
