//! Results on standard output; notes and progress on standard error.

use std::io::{self, ErrorKind, Write};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use comfy_table::{CellAlignment, Table, presets};
use experiment::{Progress, Results, Sheet, visible};
use indicatif::{ProgressBar, ProgressStyle};
use report::Report;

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

pub fn print_results(results: &Results, format: Format) -> anyhow::Result<()> {
    let mut said = std::collections::HashSet::new();
    for (data, text) in results
        .notes()
        .into_iter()
        .filter(|found| said.insert(found.clone()))
    {
        note(&format!("note: {data}: {text}"));
    }
    if format != Format::Table {
        results.not_run.iter().for_each(|skipped| {
            note(&format!(
                "note: {} was not run: {}",
                skipped.dataset, skipped.reason
            ))
        });
        return print_sheet(
            &if results.runs.is_empty() {
                results.study_cells()
            } else {
                results.cells()
            },
            format,
        );
    }
    let (report, mut parts) = (Report::of(results, false), Vec::new());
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

/// Away from a terminal, a stage that lasts says how far it is after each such time.
const QUIET_TIME: Duration = Duration::from_secs(2);

/// A bar on a terminal. Elsewhere an occasional line, and one for each job if `verbose`.
pub struct Bar {
    bar: ProgressBar,
    verbose: bool,
    said: Mutex<Said>,
}

/// What a bar that is not drawn has written.
struct Said {
    job: String,
    when: Instant,
    lines: u32,
}

impl Bar {
    pub fn new(verbose: bool) -> Self {
        let style = ProgressStyle::with_template("{msg} [{bar:24}] {pos}/{len} {elapsed}");
        let bar = ProgressBar::no_length().with_style(
            style
                .unwrap_or_else(|_| ProgressStyle::default_bar())
                .progress_chars("=> "),
        );
        Self {
            bar,
            verbose,
            said: Mutex::new(Said {
                job: String::new(),
                when: Instant::now(),
                lines: 0,
            }),
        }
    }

    fn said(&self) -> Option<MutexGuard<'_, Said>> {
        self.said.lock().ok().filter(|_| self.bar.is_hidden())
    }
}

impl Progress for Bar {
    fn start(&self, what: &str, steps: usize) {
        let job = what.split(": ").next().unwrap_or(what);
        if let Some(mut said) = self.said().filter(|said| self.verbose && said.job != job) {
            note(&format!("running {job}"));
            (said.job, said.when) = (job.into(), Instant::now());
        }
        self.bar.set_message(visible(what));
        self.bar.set_length(steps as u64);
        self.bar.set_position(0);
    }

    fn tick(&self) {
        self.bar.inc(1);
        // The lines come ever more rarely, so that a long job does not fill a log.
        if let Some(mut said) = self
            .said()
            .filter(|said| said.when.elapsed() > QUIET_TIME * (1 + said.lines))
        {
            note(&format!(
                "{}: {} of {}",
                self.bar.message(),
                self.bar.position(),
                self.bar.length().unwrap_or(0)
            ));
            (said.when, said.lines) = (Instant::now(), said.lines + 1);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
