//! Results on standard output; notes and progress on standard error.

mod bar;

use std::collections::HashSet;
use std::io::{self, ErrorKind, Write};

use comfy_table::{CellAlignment, Table, presets};
use experiment::{Results, Sheet, visible};
use report::{Brief, Report};

pub use self::bar::Bar;
use crate::args::Format;

pub fn note(text: &str) {
    _ = writeln!(io::stderr(), "{}", visible(text));
}

pub fn remark(remarks: impl IntoIterator<Item = impl std::fmt::Display>) {
    remarks
        .into_iter()
        .for_each(|remark| note(&format!("note: {remark}")));
}

/// A reader that has stopped, such as `head`, is no error.
pub fn print(text: impl AsRef<[u8]>) -> anyhow::Result<()> {
    match io::stdout()
        .write_all(text.as_ref())
        .and_then(|()| io::stdout().flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            anyhow::bail!("cannot write to standard output: {error}")
        }
        _ => Ok(()),
    }
}

fn as_table(sheet: &Sheet) -> String {
    let (mut table, mut lines) = (Table::new(), sheet.lines(visible));
    table
        .load_style(presets::ASCII_MARKDOWN)
        .set_header(lines.next().unwrap_or_default())
        .add_rows(lines);
    let numbers = table
        .column_iter_mut()
        .zip(sheet.numeric())
        .filter(|column| column.1);
    numbers.for_each(|(column, _)| column.set_cell_alignment(CellAlignment::Right));
    let parts = [
        visible(&sheet.title),
        table.to_string(),
        visible(&sheet.note),
    ];
    parts
        .iter()
        .filter(|part| !part.is_empty())
        .map(|part| format!("{part}\n"))
        .collect()
}

pub fn print_sheet(sheet: &Sheet, format: Format) -> anyhow::Result<()> {
    print(match format {
        Format::Table => as_table(sheet),
        Format::Csv => sheet.to_csv(),
        Format::Json => format!("{:#}\n", sheet.to_json()),
    })
}

/// Tables that have the same columns. As CSV or JSON they become one, with their titles as a column.
pub fn print_sheets(sheets: &[Sheet], format: Format) -> anyhow::Result<()> {
    match format {
        Format::Table => print(sheets.iter().map(as_table).collect::<Vec<_>>().join("\n")),
        _ => print_sheet(&Sheet::stacked(sheets), format),
    }
}

/// How results are printed.
#[derive(Clone, Copy)]
pub struct Printing {
    pub format: Format,
    /// Whether a reproduction may take more than one screen.
    pub verbose: bool,
}

pub fn print_results(
    results: &Results,
    Printing { format, verbose }: Printing,
) -> anyhow::Result<()> {
    if format != Format::Table {
        print_notes(results);
        for skipped in &results.not_run {
            note(&format!(
                "note: {} was not run: {}",
                skipped.dataset, skipped.reason
            ));
        }
        let cells = if results.runs.is_empty() {
            results.study_cells()
        } else {
            results.cells()
        };
        return print_sheet(&cells, format);
    }
    if results.reproduction && !verbose {
        let Brief { lines, tables } = Brief::of(results);
        let lines = lines.iter().map(|line| visible(line) + "\n").collect();
        return print(
            [vec![lines], tables.iter().map(as_table).collect()]
                .concat()
                .join("\n"),
        );
    }

    print_notes(results);
    let report = Report::of(results, false);
    let mut parts = Vec::new();
    for section in &report.sections {
        parts.extend(section.tables.iter().map(as_table));
        parts.push(
            section
                .conclusions
                .iter()
                .map(|line| format!("- {}\n", visible(line)))
                .collect(),
        );
    }
    parts.extend(report.overview.iter().map(as_table));
    parts.retain(|part| !part.is_empty());
    print(parts.join("\n"))
}

fn print_notes(results: &Results) {
    let mut said = HashSet::new();
    for (data, text) in results.notes() {
        if said.insert((data, text.clone())) {
            note(&format!("note: {data}: {text}"));
        }
    }
}

/// Notes each image that failed, once the results of the others are out.
pub fn fail_if_any(
    mut errors: Vec<impl std::error::Error + Send + Sync + 'static>,
    total: usize,
) -> anyhow::Result<()> {
    if errors.len() > 1 {
        errors
            .iter()
            .for_each(|error| note(&format!("error: {error}")));
        anyhow::bail!("{} of the {total} images could not be used", errors.len());
    }
    errors.pop().map_or(Ok(()), |error| Err(error.into()))
}
