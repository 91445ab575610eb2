//! Keeping users' text as text in each kind of output.

use std::collections::HashSet;

/// `text` with control characters, and those that reorder text, written as escapes. It is safe
/// for a terminal, and the first step for every other output.
pub fn visible(text: &str) -> String {
    escaped(text, |_| None)
}

fn escaped(text: &str, replacement: impl Fn(char) -> Option<&'static str>) -> String {
    let mut out = String::with_capacity(text.len());
    let put = |out: &mut String, c: char| match replacement(c) {
        Some(safe) => out.push_str(safe),
        None => out.push(c),
    };
    for c in text.chars() {
        match c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
        {
            true => c.escape_default().for_each(|c| put(&mut out, c)),
            false => put(&mut out, c),
        }
    }
    out
}

/// A spreadsheet would run a cell that starts as a formula does, so it gets an apostrophe.
pub(crate) fn for_csv(text: &str) -> String {
    let is_number = text
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'+' | b'-'))
        && text.parse::<f64>().is_ok();
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number {
        "'"
    } else {
        ""
    };
    format!("{guard}{}", visible(text))
}

pub(crate) fn for_markdown(text: &str) -> String {
    escaped(text, |c| {
        Some(match c {
            '&' => "&amp;",
            '<' => "&lt;",
            '>' => "&gt;",
            '\\' => r"\\",
            '|' => r"\|",
            '`' => r"\`",
            '*' => r"\*",
            '_' => r"\_",
            '[' => r"\[",
            ']' => r"\]",
            '~' => r"\~",
            '$' => r"\$",
            _ => return None,
        })
    })
}

pub(crate) fn for_latex(text: &str) -> String {
    escaped(text, |c| {
        Some(match c {
            '\\' => r"\textbackslash{}",
            '~' => r"\textasciitilde{}",
            '^' => r"\textasciicircum{}",
            '<' => r"\textless{}",
            '>' => r"\textgreater{}",
            '|' => r"\textbar{}",
            '&' => r"\&",
            '%' => r"\%",
            '$' => r"\$",
            '#' => r"\#",
            '_' => r"\_",
            '{' => r"\{",
            '}' => r"\}",
            // At the start of a row these would be read as arguments of the `\\` before it.
            '[' => "{[}",
            '*' => "{*}",
            _ => return None,
        })
    })
}

/// One part of a file name that is safe on any system.
pub fn for_file_name(text: &str) -> String {
    let words = text
        .split(|c: char| !(c.is_alphanumeric() || c == '_'))
        .filter(|word| !word.is_empty());
    let name: String = words
        .collect::<Vec<_>>()
        .join("-")
        .chars()
        .take(48)
        .collect();
    if name.is_empty() { "x".into() } else { name }
}

/// `name`, with a number after it if it is taken. Letter case does not count, as on some file systems.
pub fn unique_name(taken: &mut HashSet<String>, name: String) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.clone())
        .chain(numbered)
        .find(|name| taken.insert(name.to_lowercase()))
        .unwrap_or_default()
}
