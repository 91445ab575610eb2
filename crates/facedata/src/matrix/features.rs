//! Features that another program computed, tied to a data set's images by their paths.

use std::path::Path;

use super::{numpy, samples};
use crate::endings::rows_of_each;
use crate::headers::PATH;
use crate::sheet::{Row, Sheet};
use crate::{Dataset, Error, some_of};

impl Dataset {
    /// Each sample's row of the `.npy` file `matrix`. The text file `paths` names the image of each
    /// row on a line of its own, in any order. Rows of other images are passed over.
    pub fn features_from(&self, matrix: &Path, paths: &Path) -> Result<Vec<Vec<f32>>, Error> {
        let rows = read_rows(matrix)?;
        if !paths.exists() {
            let problem = format!(
                "nothing ties its rows to images; write each row's path on a line of {}",
                paths.display()
            );
            return Err(Error::content(matrix, problem));
        }
        let sheet = Sheet::open(paths)?;
        let mut lines = sheet.lines();
        if let Some(header) = lines.iter().position(|line| line.has(PATH)) {
            lines.drain(..=header);
        }
        if lines.len() != rows.samples.len() {
            let problem = format!(
                "it has {} paths, but {} has {} rows; write one line for each row",
                lines.len(),
                matrix.display(),
                rows.samples.len()
            );
            return Err(Error::content(paths, problem));
        }
        let mut features = Vec::new();
        for place in self.places_among(&lines, &sheet)? {
            features.push(rows.load(place)?.into_floats().into_raw());
        }
        Ok(features)
    }

    /// For each sample, which of the `lines` names it.
    fn places_among(&self, lines: &[Row], sheet: &Sheet) -> Result<Vec<usize>, Error> {
        let mut places = Vec::new();
        let mut missing = Vec::new();
        let naming = rows_of_each(&self.samples, sheet, lines, Some(0))?;
        for (sample, named_by) in self.samples.iter().zip(naming) {
            match named_by[..] {
                [] => missing.push(&sample.name),
                [only] => places.push(lines.partition_point(|other| other.line < only.line)),
                [first, second, ..] => {
                    let problem = format!(
                        "line {} names the same image; give each image one row",
                        first.line
                    );
                    return Err(sheet.error(second, problem));
                }
            }
        }
        if !missing.is_empty() {
            let problem = format!(
                "it has no line for {}; give every image a row, and write its path from the data's folder",
                some_of(missing)
            );
            return Err(Error::content(&sheet.path, problem));
        }
        Ok(places)
    }
}

/// The rows as samples of nobody in particular. Further dimensions are flattened.
fn read_rows(path: &Path) -> Result<Dataset, Error> {
    let mut values = numpy::read_npy(path)?;
    let count = values.shape.first().copied().unwrap_or(0);
    values.shape = vec![count, values.shape.iter().skip(1).product()];
    let layout = samples::Layout::of(path, &values, None, false)?;
    samples::assemble(path, "", &values, &layout, vec!["anybody".into(); count])
}
