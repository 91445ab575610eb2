//! A table, and its forms as text.

mod latex;

use std::collections::HashMap;

use serde_json::Value;

use crate::Entry;
use crate::text::{for_csv, for_markdown, to_csv};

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

    /// The same table with the best entry marked in each column that has an `aim`: 1 for the highest, and
    /// -1 for the lowest. Rows compete if they agree in the column `probes`, or there is none.
    pub fn with_best(mut self, aims: &[(&str, f64)]) -> Self {
        let column_of = |name: &str| self.header.iter().position(|other| other == name);
        let probes = column_of("probes");
        let group = |row: &[Entry]| probes.map(|column| row[column].to_string());
        for (column, aim) in aims
            .iter()
            .filter_map(|&(name, aim)| Some((column_of(name)?, aim)))
        {
            let mut merits: HashMap<_, Vec<f64>> = HashMap::new();
            for row in &self.rows {
                merits
                    .entry(group(row))
                    .or_default()
                    .extend(row[column].number().map(|number| aim * number));
            }
            for row in &mut self.rows {
                let rivals = &merits[&group(row)];
                let is_best = |number: f64| {
                    rivals.len() > 1 && rivals.iter().all(|&rival| rival <= aim * number)
                };
                if row[column].number().is_some_and(is_best) {
                    row[column] = Entry::Best(Box::new(std::mem::take(&mut row[column])));
                }
            }
        }
        self
    }

    /// The same table with one unrounded number in each cell, and so with two columns for an interval or a fraction.
    pub fn in_plain_numbers(&self) -> Self {
        let mut plain = Self {
            header: Vec::new(),
            rows: vec![Vec::new(); self.rows.len()],
            ..self.clone()
        };
        for (column, name) in self.header.iter().enumerate() {
            let entries = || {
                self.rows
                    .iter()
                    .map(|row| row.get(column).unwrap_or(&Entry::Empty))
            };
            let names = match entries().max_by_key(|entry| entry.parts().len()) {
                Some(Entry::Fraction(_)) => vec![name.clone(), "total".into()],
                Some(Entry::Span(_)) => vec![format!("{name} low"), format!("{name} high")],
                Some(Entry::Several(entries)) => self
                    .part_names(entries.len())
                    .iter()
                    .map(|part| format!("{name} {part}"))
                    .collect(),
                _ => vec![name.clone()],
            };
            for (row, entry) in plain.rows.iter_mut().zip(entries()) {
                let mut parts = entry.parts();
                parts.resize(names.len(), Entry::Empty);
                row.extend(parts);
            }
            plain.header.extend(names);
        }
        plain
    }

    /// A table whose cells hold several numbers ends its title with what they are: `..., L1 / L2`.
    fn part_names(&self, count: usize) -> Vec<String> {
        let mut named = self
            .title
            .rsplit(", ")
            .next()
            .unwrap_or_default()
            .split(" / ");
        (1..=count)
            .map(|number| {
                named
                    .next()
                    .map_or_else(|| number.to_string(), String::from)
            })
            .collect()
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
        self.lines_with(escape, |text| text)
    }

    /// The same, with the best entries made `bold`.
    fn lines_with(
        &self,
        escape: fn(&str) -> String,
        bold: fn(String) -> String,
    ) -> impl Iterator<Item = Vec<String>> {
        let show = move |cell: &Entry| {
            let text = escape(&cell.to_string());
            if cell.is_best() { bold(text) } else { text }
        };
        let rows = self
            .rows
            .iter()
            .map(move |row| row.iter().map(show).collect());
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
        to_csv(|write| {
            for line in self.lines(for_csv) {
                write(&line.iter().map(String::as_str).collect::<Vec<_>>());
            }
        })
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
        let mut lines: Vec<_> = self
            .lines_with(for_markdown, |text| format!("**{text}**"))
            .collect();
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
}
