//! The file that names the person in each row of a matrix.

use std::path::{Path, PathBuf};

use super::{Container, numpy};
use crate::decode::first_bytes;
use crate::sheet::{Row, Sheet};
use crate::{Error, headers};

/// `NAME.labels.*` beside the matrix `NAME.*`, or else `labels.*`.
pub(super) fn file_beside(matrix: &Path) -> Option<PathBuf> {
    let names = ["labels.npy", "labels.txt", "labels.csv"];
    let own = names.map(|ending| matrix.with_extension(ending));
    own.into_iter()
        .chain(names.map(|name| matrix.with_file_name(name)))
        .find(|file| file.is_file())
}

/// A `.npy` vector, or text with one label a line or a `subject` column, for a matrix of `count` rows.
pub(super) fn read(path: &Path, count: usize) -> Result<Vec<String>, Error> {
    if Container::of(&first_bytes(path)?) == Some(Container::Npy) {
        return numpy::read_npy(path)?.into_labels(path);
    }
    let sheet = Sheet::open(path)?;
    // A label may be a word such as `person` too, so the count tells whether it is a header.
    let under_header = sheet.table(|row| row.has(headers::SUBJECT))?;
    let all = sheet.table(|_| true)?.unwrap_or_default();
    match under_header.filter(|rows| rows.len() == count + 1 || rows[0].line == 1) {
        Some(rows) => {
            let column = sheet.column(&rows[0], headers::SUBJECT)?;
            let label = |row: &Row| {
                row.cell(column)
                    .map(str::to_owned)
                    .ok_or_else(|| sheet.error(row, "it has no label"))
            };
            rows[1..].iter().map(label).collect()
        }
        None => whole_lines(&sheet, &all),
    }
}

/// Each line as a label. A comma may be part of a name, but not the end of a column that differs
/// in every line, as the rows' numbers or paths do: each sample would be a person.
fn whole_lines(sheet: &Sheet, rows: &[Row]) -> Result<Vec<String>, Error> {
    let labels: Vec<String> = rows.iter().map(|row| row.cells.join(",")).collect();
    let are_columns = labels.iter().all(|label| label.contains([',', ';', '\t']));
    let distinct: std::collections::HashSet<&String> = labels.iter().collect();
    let has_numbers = labels
        .iter()
        .all(|label| label.contains(|c: char| c.is_ascii_digit()));
    match rows.first() {
        Some(row) if are_columns && has_numbers && distinct.len() == labels.len() => Err(sheet
            .error(
                row,
                "it has several columns; add a header that calls the labels' column `subject`",
            )),
        _ => Ok(labels),
    }
}
