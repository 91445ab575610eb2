//! Text tables as people and spreadsheets save them.

use std::path::{Path, PathBuf};

use crate::decode::read_file;
use crate::{Error, Name, limits};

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

    /// Each line that holds something, as one cell.
    pub(crate) fn lines(&self) -> Vec<Row> {
        let numbered = (1..).zip(self.text.lines());
        let rows = numbered.map(|(line, text)| Row {
            line,
            cells: vec![unquoted(text)],
        });
        rows.filter(|row| !row.cells[0].is_empty()).collect()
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

    /// The cell of `row` in `column`, which must hold `what`.
    pub(crate) fn needed<'a>(
        &self,
        row: &'a Row,
        column: Option<usize>,
        what: &str,
    ) -> Result<&'a str, Error> {
        let problem = || format!("it has no {what}; add one, or remove the line");
        row.cell(column).ok_or_else(|| self.error(row, problem()))
    }

    /// The whole number in `column`, or 1 if there is no such column.
    pub(crate) fn ordinal(
        &self,
        row: &Row,
        column: Option<usize>,
        what: &str,
    ) -> Result<usize, Error> {
        if column.is_none() {
            return Ok(1);
        }
        let cell = self.needed(row, column, what)?;
        let problem = |_| self.error(row, format!("the {what} `{cell}` should be a whole number"));
        Name::new(cell).parse().map_err(problem)
    }

    /// Refuses a row that goes on past the `header`.
    pub(crate) fn check_length(&self, row: &Row, header: &Row) -> Result<(), Error> {
        if row.cells.len() <= header.cells.len() {
            return Ok(());
        }
        let problem = format!(
            "it has more than {} cells; put quotes around a cell that holds the separator",
            header.cells.len()
        );
        Err(self.error(row, problem))
    }

    pub(crate) fn error(&self, row: &Row, problem: impl Into<String>) -> Error {
        Error::Line {
            path: self.path.clone(),
            line: row.line,
            problem: problem.into(),
        }
    }
}

fn unquoted(cell: &str) -> String {
    let cell = cell.trim();
    cell.strip_circumfix('"', '"').unwrap_or(cell).to_owned()
}

/// A finite number with a decimal point or comma. Coordinates need no thousands separator.
pub(crate) fn number(cell: &str) -> Option<f32> {
    with_decimal_point(cell)
        .parse()
        .ok()
        .filter(|value: &f32| value.is_finite())
}

pub(crate) fn with_decimal_point(cell: &str) -> String {
    cell.replace(',', ".").replace('\u{2212}', "-")
}
