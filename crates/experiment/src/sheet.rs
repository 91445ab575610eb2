//! A table, and its forms as text.

use serde_json::Value;

use crate::Entry;
use crate::text::{for_csv, for_latex, for_markdown};

/// A table of texts, numbers and truth values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sheet {
    /// What it shows.
    pub title: String,
    /// The columns' names.
    pub header: Vec<String>,
    /// The cells, row by row.
    pub rows: Vec<Vec<Entry>>,
    /// How to read it.
    pub note: String,
}

impl Sheet {
    /// A table with the columns `name` and `value`.
    pub fn of_facts(title: &str, facts: impl IntoIterator<Item = (String, Entry)>) -> Self {
        let mut sheet = Self::new(title, ["name", "value"]);
        for (name, value) in facts {
            sheet.push([name.into(), value]);
        }
        sheet
    }

    /// The same, where each value is a count.
    pub fn of_counts(
        title: &str,
        counts: impl IntoIterator<Item = (impl Into<String>, usize)>,
    ) -> Self {
        Self::of_facts(
            title,
            counts
                .into_iter()
                .map(|(name, count)| (name.into(), count.into())),
        )
    }

    /// A table with no rows yet.
    pub fn new<T: Into<String>>(
        title: impl Into<String>,
        header: impl IntoIterator<Item = T>,
    ) -> Self {
        Self {
            title: title.into(),
            header: header.into_iter().map(T::into).collect(),
            ..Self::default()
        }
    }

    /// Tables that have the same columns as one, with a first column for their titles.
    pub fn stacked(sheets: &[Self]) -> Self {
        let columns = sheets
            .first()
            .into_iter()
            .flat_map(|sheet| sheet.header.iter().map(String::as_str));
        let mut all = Self::new("", std::iter::once("section").chain(columns));
        for (sheet, row) in sheets
            .iter()
            .flat_map(|sheet| sheet.rows.iter().map(move |row| (sheet, row)))
        {
            all.push(std::iter::once(sheet.title.as_str().into()).chain(row.iter().cloned()));
        }
        all
    }

    /// Adds a row.
    pub fn push<T: Into<Entry>>(&mut self, row: impl IntoIterator<Item = T>) {
        self.rows.push(row.into_iter().map(T::into).collect());
    }

    /// The same table with a note below it.
    pub fn noted(self, note: impl Into<String>) -> Self {
        Self {
            note: note.into(),
            ..self
        }
    }

    /// The same table without the columns that hold nothing.
    pub fn trimmed(self) -> Self {
        let has_entries = |column: usize| self.rows.iter().any(|row| !row[column].is_blank());
        let kept: Vec<bool> = (0..self.header.len()).map(has_entries).collect();
        self.keeping(&kept)
    }

    /// The same table with only the columns whose names are `wanted`.
    pub fn with_columns(self, wanted: impl Fn(&str) -> bool) -> Self {
        let kept: Vec<bool> = self.header.iter().map(|name| wanted(name)).collect();
        self.keeping(&kept)
    }

    fn keeping(mut self, kept: &[bool]) -> Self {
        for column in (0..kept.len()).rev().filter(|&column| !kept[column]) {
            self.header.remove(column);
            for row in &mut self.rows {
                row.remove(column);
            }
        }
        self
    }

    /// The header and then each row, with `escape` applied to each cell.
    pub fn lines(&self, escape: fn(&str) -> String) -> impl Iterator<Item = Vec<String>> {
        let rows = self
            .rows
            .iter()
            .map(move |row| row.iter().map(|cell| escape(&cell.to_string())).collect());
        std::iter::once(self.header.iter().map(|name| escape(name)).collect()).chain(rows)
    }

    /// For each column, whether it holds only numbers, and so aligns to the right.
    pub fn numeric(&self) -> Vec<bool> {
        let is_numeric = |column: usize| {
            let mut entries = self.rows.iter().filter_map(|row| row.get(column));
            entries.all(|entry| entry.is_numeric() || entry.is_blank())
        };
        (0..self.header.len()).map(is_numeric).collect()
    }

    /// CSV, in which no cell can run as a formula.
    pub fn to_csv(&self) -> String {
        let mut writer = csv::WriterBuilder::new()
            .flexible(true)
            .from_writer(Vec::new());
        // Writing to memory cannot fail.
        self.lines(for_csv)
            .for_each(|line| _ = writer.write_record(line));
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    /// An array with an object for each row.
    pub fn to_json(&self) -> Value {
        self.rows
            .iter()
            .map(|row| {
                self.header
                    .iter()
                    .cloned()
                    .zip(row.iter().map(Entry::to_json))
                    .collect::<Value>()
            })
            .collect()
    }

    /// A Markdown table.
    pub fn to_markdown(&self) -> String {
        let mut lines: Vec<_> = self.lines(for_markdown).collect();
        lines.insert(
            1,
            self.numeric()
                .iter()
                .map(|&right| if right { "--:" } else { ":--" }.into())
                .collect(),
        );
        let table: String = lines
            .iter()
            .map(|line| format!("| {} |\n", line.join(" | ")))
            .collect();
        format!(
            "**{}**\n\n{table}\n{}\n",
            for_markdown(&self.title),
            for_markdown(&self.note)
        )
    }

    /// A LaTeX table that needs the `booktabs` package.
    pub fn to_latex(&self) -> String {
        let mut lines: Vec<_> = self
            .lines(for_latex)
            .map(|line| format!("{} \\\\", line.join(" & ")))
            .collect();
        lines.insert(1, r"\midrule".into());
        let columns: String = self
            .numeric()
            .iter()
            .map(|&right| if right { 'r' } else { 'l' })
            .collect();
        let caption = for_latex(format!("{}. {}", self.title, self.note).trim_end());
        format!(
            "\\begin{{table}}\n\\centering\\small\n\\caption{{{caption}}}\n\\begin{{tabular}}{{{columns}}}\n\\toprule\n{}\n\
             \\bottomrule\n\\end{{tabular}}\n\\end{{table}}\n",
            lines.join("\n")
        )
    }
}
