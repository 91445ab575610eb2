//! Keeping users' text as text in each kind of output.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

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
        .all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'+' | b'-'))
        && text.parse::<f64>().is_ok();
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number {
        "'"
    } else {
        ""
    };
    format!("{guard}{}", visible(text))
}

/// The CSV of the lines that `fill` writes, whose cells have been through [`for_csv`].
pub(crate) fn to_csv(fill: impl FnOnce(&mut dyn FnMut(&[&str]))) -> String {
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .from_writer(Vec::new());
    // Writing to memory cannot fail.
    fill(&mut |line| _ = writer.write_record(line));
    String::from_utf8_lossy_owned(writer.into_inner().unwrap_or_default())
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

/// Text that every engine compiles. pdfTeX knows few letters beyond Western Europe's, so it gets the
/// others without their accents, or as their numbers. XeTeX and LuaTeX, which have `\Umathchar`, get them as they are.
pub(crate) fn for_latex(text: &str) -> String {
    let mut latex = String::new();
    for c in with_latex_escapes(text).nfc() {
        if is_known_to_pdftex(c) {
            latex.push(c);
            continue;
        }
        let base = c.nfd().next().filter(char::is_ascii_alphabetic);
        let plain = base.map_or_else(|| format!("{{[}}U+{:04X}]", u32::from(c)), String::from);
        latex += &format!(r"\ifdefined\Umathchar {c}\else {plain}\fi{{}}");
    }
    latex
}

/// Whether pdfTeX can set `c` with no package loaded.
fn is_known_to_pdftex(c: char) -> bool {
    // Grave, acute, circumflex, tilde, macron, breve, dot, diaeresis, ring, double acute, caron and cedilla.
    const ACCENTS: &str =
        "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}";
    let has_known_accent = || {
        c.nfd()
            .nth(1)
            .is_some_and(|accent| ACCENTS.contains(accent))
    };
    c.is_ascii() || "ßÆæØøŒœŁłı°±×–—‘’“”".contains(c) || (c < '\u{180}' && has_known_accent())
}

fn with_latex_escapes(text: &str) -> String {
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
