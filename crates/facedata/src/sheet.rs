//! Text tables as people and spreadsheets save them.

use std::path::{Path, PathBuf};

use crate::decode::read_file;
use crate::{Error, limits};

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// How many rows from the top the table must start within.
const TITLE_ROWS: usize = 40;

/// A row that holds something, with its cells trimmed and empty cells at its end removed.
pub(crate) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub(crate) fn cell(&self, column: Option<usize>) -> Option<&str> {
        self.cells
            .get(column?)
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
    }

    /// Taking this row as a header, the columns under any of `names`. Letter case and punctuation
    /// do not count, and an earlier name rules out the later ones.
    pub(crate) fn columns(&self, names: &[&str]) -> Vec<usize> {
        let plain = |cell: &str| {
            cell.chars()
                .filter(|c| c.is_alphanumeric())
                .collect::<String>()
                .to_lowercase()
        };
        let under = |name: &&str| {
            (0..self.cells.len())
                .filter(|&at| plain(&self.cells[at]) == *name)
                .collect()
        };
        names
            .iter()
            .map(under)
            .find(|found: &Vec<usize>| !found.is_empty())
            .unwrap_or_default()
    }

    pub(crate) fn has(&self, names: &[&str]) -> bool {
        !self.columns(names).is_empty()
    }
}

/// A text file, before its separator is known.
pub(crate) struct Sheet {
    pub path: PathBuf,
    text: String,
}

impl Sheet {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let bytes = read_file(path, limits::TEXT_BYTES)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed || text.contains('\0') {
            return Err(Error::content(
                path,
                "it is not UTF-8 text; save it as \"CSV UTF-8\"",
            ));
        }
        Ok(Self {
            path: path.into(),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
        })
    }

    fn rows(&self, separator: u8) -> impl Iterator<Item = Row> {
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(self.text.as_bytes());
        // Flexible records from valid UTF-8 in memory cannot fail.
        reader.into_records().flatten().filter_map(move |record| {
            let unquoted = |cell: &str| {
                let cell = cell.trim();
                cell.strip_prefix('"')
                    .and_then(|rest| rest.strip_suffix('"'))
                    .unwrap_or(cell)
                    .to_owned()
            };
            let mut cells: Vec<String> = match separator {
                b' ' => record
                    .iter()
                    .flat_map(|cell| cell.split('\t'))
                    .map(unquoted)
                    .filter(|c| !c.is_empty())
                    .collect(),
                _ => record.iter().map(unquoted).collect(),
            };
            cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
            // A record's position is that of the empty lines before it.
            let position = record.position()?;
            let skipped = self.text.as_bytes()[position.byte() as usize..]
                .iter()
                .take_while(|&&b| b == b'\n')
                .count();
            Some(Row {
                line: position.line() as usize + skipped,
                cells,
            })
        })
    }

    /// The rows from the first that `starts` accepts, under whichever separator gives such a row
    /// soonest. Titles above it are left out.
    pub(crate) fn table(&self, starts: impl Fn(&Row) -> bool) -> Result<Option<Vec<Row>>, Error> {
        let start = |separator| {
            Some((
                self.rows(separator).take(TITLE_ROWS).find(&starts)?.line,
                separator,
            ))
        };
        let Some((line, separator)) = SEPARATORS
            .into_iter()
            .filter_map(start)
            .min_by_key(|found| found.0)
        else {
            return Ok(None);
        };
        let rows: Vec<Row> = self
            .rows(separator)
            .skip_while(|row| row.line < line)
            .take(limits::ENTRIES + 1)
            .collect();
        match rows.len() <= limits::ENTRIES {
            true => Ok(Some(rows)),
            false => Err(Error::too_large(&self.path, limits::ENTRIES as u64, "rows")),
        }
    }

    /// The column of `header` under one of `names`, if there is exactly one.
    pub(crate) fn column(&self, header: &Row, names: &[&str]) -> Result<Option<usize>, Error> {
        match header.columns(names)[..] {
            [] => Ok(None),
            [column] => Ok(Some(column)),
            [column, ..] => Err(self.error(
                header,
                format!(
                    "two columns are called `{}`; remove one",
                    header.cells[column]
                ),
            )),
        }
    }

    pub(crate) fn error(&self, row: &Row, problem: impl Into<String>) -> Error {
        Error::Line {
            path: self.path.clone(),
            line: row.line,
            problem: problem.into(),
        }
    }
}

/// A finite number with a decimal point or comma. Coordinates need no thousands separator.
pub(crate) fn number(cell: &str) -> Option<f32> {
    cell.replace(',', ".")
        .replace('\u{2212}', "-")
        .parse()
        .ok()
        .filter(|value: &f32| value.is_finite())
}
