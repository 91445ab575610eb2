//! A table that goes into a paper unchanged.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::Sheet;
use crate::text::{for_file_name, for_latex, visible};

/// The lines of text that fit on a page. A longer table goes on in further ones.
const PAGE_LINES: usize = 32;
/// About so many characters fit across an `article` page in small type.
const LINE_CHARACTERS: usize = 76;
/// A column of text that is longer than this is broken into lines.
const LONG_TEXT: usize = 30;
/// A heading of up to so many characters stays on one line.
const SHORT_HEADING: usize = 11;

impl Sheet {
    /// A LaTeX table that needs the packages `booktabs` and `graphicx`, labelled after its title.
    pub fn to_latex(&self) -> String {
        self.to_labelled_latex(&self.title)
    }

    /// The same, with the label `tab:NAME`. It shrinks if it is wider than the text.
    pub fn to_labelled_latex(&self, name: &str) -> String {
        let widths = self.wrapped_widths();
        let columns = self
            .numeric()
            .into_iter()
            .zip(&widths)
            .map(|(is_numeric, width)| match width {
                Some(characters) => format!(
                    r"p{{{:.2}\linewidth}}",
                    *characters as f64 / LINE_CHARACTERS as f64
                ),
                None => if is_numeric { "r" } else { "l" }.into(),
            })
            .join("");
        let header = self
            .header
            .iter()
            .zip(self.numeric())
            .map(|(name, is_numeric)| heading(name, is_numeric))
            .join(" & ");
        let title = for_latex(&self.title);
        let mut label: String = name.split('/').map(for_file_name).join("-").to_lowercase();
        label.retain(|c| c.is_ascii());
        let mut naming = format!("\\caption{{{title}.}}\n\\label{{tab:{label}}}");

        let pages = self.pages(&widths);
        let mut latex = String::new();
        for (page, rows) in (1..).zip(&pages) {
            let note = if page == pages.len() && !self.note.is_empty() {
                format!(
                    "\\par\\smallskip\\parbox{{\\linewidth}}{{\\footnotesize {}}}\n",
                    for_latex(&self.note)
                )
            } else {
                String::new()
            };
            latex += &format!(
                "\\begin{{table}}[htbp]\n\\centering\\small\\setlength{{\\tabcolsep}}{{4pt}}\n{naming}\n\\smallskip\n\
                 \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
                 \\begin{{tabular}}{{{columns}}}\n\\toprule\n{header} \\\\\n\\midrule\n{rows}\\bottomrule\n\\end{{tabular}}}}\n{note}\\end{{table}}\n"
            );
            naming = format!("\\addtocounter{{table}}{{-1}}\n\\caption[]{{{title}, continued.}}");
            if pages.len() > 1 {
                // LaTeX can hold only some dozens of tables that wait for their place.
                latex += "\\clearpage\n";
            }
        }
        latex
    }

    /// For each column that is broken into lines, their length in characters.
    fn wrapped_widths(&self) -> Vec<Option<usize>> {
        let width = |column: usize| {
            let lengths = self
                .rows
                .iter()
                .filter_map(|row| row.get(column))
                .map(|entry| entry.to_string().chars().count());
            lengths
                .max()
                .is_some_and(|longest| longest > LONG_TEXT)
                .then_some(LONG_TEXT)
        };
        (0..self.header.len()).map(width).collect()
    }

    /// The rows of each page, as LaTeX.
    fn pages(&self, widths: &[Option<usize>]) -> Vec<String> {
        let mut pages = Vec::new();
        let mut page = String::new();
        let mut used = 0;
        for (entries, mut cells) in self.rows.iter().zip(
            self.lines_with(for_latex, |text| format!(r"\textbf{{{text}}}"))
                .skip(1),
        ) {
            let mut height = 1;
            for ((entry, cell), width) in entries.iter().zip(&mut cells).zip(widths) {
                if entry.is_numeric() {
                    *cell = cell.replace('-', "$-$");
                }
                if let Some(width) = width {
                    let text = visible(&entry.to_string());
                    height = height.max(
                        text.chars()
                            .map(widest_form)
                            .sum::<usize>()
                            .div_ceil(*width),
                    );
                    *cell = format!(r"\raggedright {}", text.split(' ').map(breakable).join(" "));
                }
            }
            if used > 0 && used + height > PAGE_LINES {
                pages.push(std::mem::take(&mut page));
                used = 0;
            }
            used += height;
            // `\raggedright` takes over the shorter `\\`.
            page += &format!("{} \\tabularnewline\n", cells.join(" & "));
        }
        pages.push(page);
        pages
    }
}

/// A long name above a column of numbers takes two lines.
fn heading(name: &str, is_numeric: bool) -> String {
    let spaces = name.match_indices(' ').map(|(place, _)| place);
    match spaces.min_by_key(|place| place.abs_diff(name.len() / 2)) {
        Some(middle) if is_numeric && name.len() > SHORT_HEADING => {
            format!(
                r"\shortstack[r]{{{}\\{{}}\smash{{{}}}\vphantom{{X}}}}",
                for_latex(&name[..middle]),
                for_latex(&name[middle + 1..])
            )
        }
        _ => for_latex(name),
    }
}

/// TeX hyphenates only plain words, so a long name or a path would stick out of its column.
fn breakable(word: &str) -> String {
    if word.len() <= LONG_TEXT / 2 && word.is_ascii() {
        return for_latex(word);
    }
    let letters = word.nfc().map(|letter| for_latex(&letter.to_string()));
    letters.format(r"\penalty5000{}").to_string()
}

/// The usual characters that a letter takes the room of, should it be shown by its number.
fn widest_form(letter: char) -> usize {
    if letter.is_ascii() { 1 } else { 10 }
}
