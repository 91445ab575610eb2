//! Landmark columns in lists, and eye files.

use std::path::Path;

use crate::endings::rows_of_each;
use crate::sheet::{Row, Sheet, number};
use crate::{Dataset, Error, Landmarks, headers};

const EYES: [&[&str]; 4] = [
    &["lefteyex", "imageleftx", "leftx", "lx"],
    &["lefteyey", "imagelefty", "lefty", "ly"],
    &["righteyex", "imagerightx", "rightx", "rx"],
    &["righteyey", "imagerighty", "righty", "ry"],
];
const NOSE: [&[&str]; 2] = [&["nosex"], &["nosey"]];

/// Where a table keeps its coordinates.
pub(crate) struct Columns {
    eyes: Option<[usize; 4]>,
    nose: Option<[usize; 2]>,
}

impl Columns {
    pub(crate) fn find(sheet: &Sheet, header: &Row) -> Result<Self, Error> {
        Ok(Self {
            eyes: all_or_none(sheet, header, EYES)?,
            nose: all_or_none(sheet, header, NOSE)?,
        })
    }

    pub(crate) fn read(&self, sheet: &Sheet, row: &Row) -> Result<Landmarks, Error> {
        let eyes = coordinates(sheet, row, self.eyes)?.map(|[a, b, c, d]| [[a, b], [c, d]]);
        Ok(Landmarks {
            eyes,
            nose: coordinates(sheet, row, self.nose)?,
        })
    }
}

fn all_or_none<const N: usize>(
    sheet: &Sheet,
    header: &Row,
    names: [&[&str]; N],
) -> Result<Option<[usize; N]>, Error> {
    let found = names
        .iter()
        .map(|names| sheet.column(header, names))
        .collect::<Result<Vec<_>, _>>()?;
    let found: Vec<usize> = found.into_iter().flatten().collect();
    let problem = "landmarks need all of left_eye_x, left_eye_y, right_eye_x and right_eye_y, or both nose_x and nose_y";
    match found.is_empty() {
        true => Ok(None),
        false => found
            .try_into()
            .map(Some)
            .map_err(|_| sheet.error(header, problem)),
    }
}

fn coordinates<const N: usize>(
    sheet: &Sheet,
    row: &Row,
    columns: Option<[usize; N]>,
) -> Result<Option<[f32; N]>, Error> {
    let Some(columns) =
        columns.filter(|columns| columns.iter().any(|&at| row.cell(Some(at)).is_some()))
    else {
        return Ok(None);
    };
    let mut values = [0.0; N];
    for (value, column) in values.iter_mut().zip(columns) {
        let cell = row.cell(Some(column)).unwrap_or_default();
        let problem = || {
            format!(
                "column {} should be a coordinate such as 101.5, but is `{cell}`",
                column + 1
            )
        };
        *value = number(cell).ok_or_else(|| sheet.error(row, problem()))?;
    }
    Ok(Some(values))
}

/// Adds the points of an eye file. Each row has an image's name, then x and y of both eyes,
/// unless a header names the columns.
pub(crate) fn apply_eye_file(dataset: &mut Dataset, path: &Path) -> Result<(), Error> {
    let sheet = Sheet::open(path)?;
    let is_header = |row: &Row| row.has(EYES[0]) || row.has(NOSE[0]);
    let is_data = |row: &Row| {
        row.cells
            .get(1..5)
            .is_some_and(|cells| cells.iter().all(|c| number(c).is_some()))
    };
    let problem = "each row should hold an image's name, then x and y of one eye and of the other";
    let rows = sheet
        .table(|row| is_header(row) || is_data(row))?
        .ok_or_else(|| Error::content(path, problem))?;
    let (name_column, columns) = match is_header(&rows[0]) {
        true => {
            let name = sheet.column(&rows[0], &[headers::PATH, &["name"]].concat())?;
            (name.unwrap_or(0), Columns::find(&sheet, &rows[0])?)
        }
        false => (
            0,
            Columns {
                eyes: Some([1, 2, 3, 4]),
                nose: None,
            },
        ),
    };

    let named = rows_of_each(&dataset.samples, &sheet, &rows, Some(name_column))?;
    if let Some(sample) = dataset
        .samples
        .first()
        .filter(|_| named.iter().all(Vec::is_empty))
    {
        let problem = format!(
            "no row names one of the images, such as `{}`; a row gives an image's path or an ending of \
             it, and one that leads to a file beside this one is about that file alone",
            sample.name
        );
        return Err(Error::content(path, problem));
    }
    let most_cells = if is_header(&rows[0]) {
        rows[0].cells.len()
    } else {
        usize::MAX
    };
    for (sample, own_rows) in dataset.samples.iter_mut().zip(named) {
        let Some(first) = own_rows.first() else {
            continue;
        };
        if let Some(row) = own_rows.iter().find(|row| row.cells.len() > most_cells) {
            return Err(sheet.error(
                row,
                "it has more cells than the header; write decimals with a point",
            ));
        }
        let found = columns.read(&sheet, first)?;
        for row in &own_rows[1..] {
            if columns.read(&sheet, row)? != found {
                let problem = format!(
                    "line {} gives other points for the same image; remove one",
                    first.line
                );
                return Err(sheet.error(row, problem));
            }
        }
        let known = sample.landmarks;
        sample.landmarks = Landmarks {
            eyes: found.eyes.or(known.eyes),
            nose: found.nose.or(known.nose),
        };
    }
    Ok(())
}
