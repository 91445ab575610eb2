//! A person's name, in the one spelling that everything compares.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// Characters that show as nothing: a soft hyphen, a space of no width, marks of direction, a
/// word joiner and a byte-order mark.
const INVISIBLE: [char; 6] = [
    '\u{ad}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}',
];
/// Spreadsheets round whole numbers from this size on when they write them with an exponent.
const ROUNDED_FROM: f64 = 1e11;
/// A double holds every whole number below this.
const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// A person's name. Kinds of space, ways to encode a letter and ways to write a number as a float
/// make no difference.
///
/// ```
/// use facedata::Name;
///
/// assert_eq!(Name::new(" Jose\u{301}"), Name::new("José"));
/// assert_eq!(Name::new("7.000e+00"), "7");
/// assert_ne!(Name::new("1.10"), Name::new("1.1"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Name(String);

impl Name {
    /// The name that `text` spells.
    pub fn new(text: &str) -> Self {
        let text = tidy(text);
        // Digits with no fraction are kept as text, so that no length of them is rounded.
        let whole = text.split_once('.').filter(|(whole, fraction)| {
            is_digits(whole.trim_start_matches('-'))
                && is_digits(fraction)
                && fraction.bytes().all(|digit| digit == b'0')
        });
        Self(match (whole, with_exponent(&text)) {
            (Some((whole, _)), _) => whole.into(),
            (_, Some(number)) if !has_lost_digits(&text, number) => number.to_string(),
            _ => text,
        })
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The order of a data set's people, in which `s2` comes before `s10`.
    pub fn natural_cmp(&self, other: &Self) -> std::cmp::Ordering {
        crate::order::natural_order(self, other)
    }

    /// Why this name cannot tell one person from another, and the remedy, if it cannot.
    pub fn fault(&self) -> Option<&'static str> {
        let text = self.as_str();
        let is_spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']);
        if text.is_empty() {
            Some("is empty; give a name")
        } else if text.contains(char::REPLACEMENT_CHARACTER) {
            Some("is not UTF-8, so some of its letters are lost; rename it in UTF-8")
        } else if is_spreadsheet_error
            || ["NaN", "nan", "N/A", "n/a", "#N/A", "<NA>"].contains(&text)
        {
            Some("is a missing value; name the person, or remove the sample")
        } else if with_exponent(text).is_some() {
            Some("is a number that has lost its last digits; save labels as whole numbers or text")
        } else {
            None
        }
    }
}

/// Finds names that may be one person or two, and so must not meet in one data set or gallery.
#[derive(Clone, Debug, Default)]
pub struct LookAlikes(HashMap<String, Name>);

impl LookAlikes {
    /// All that two such names differ in.
    pub const DIFFERENCES: &str = "letter case, leading zeros or a final dot";

    /// Takes note of `name`, and gives an earlier name that looks like it.
    pub fn add(&mut self, name: &Name) -> Option<Name> {
        let key = if is_digits(name) {
            name.trim_start_matches('0').into()
        } else {
            name.trim_end_matches('.').to_lowercase()
        };
        self.0.insert(key, name.clone())
    }
}

impl<'a> FromIterator<&'a Name> for LookAlikes {
    fn from_iter<T: IntoIterator<Item = &'a Name>>(names: T) -> Self {
        let mut all = Self::default();
        for name in names {
            all.add(name);
        }
        all
    }
}

/// Text without the differences that nobody can see.
pub(crate) fn tidy(text: &str) -> String {
    // A table of scores has millions of names, which are nearly always as plain as this.
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return text.into();
    }
    let shown: String = text
        .chars()
        .filter(|c| !INVISIBLE.contains(c))
        .nfkc()
        .collect();
    shown.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Gives tags that differ only in letter case, or invisibly, the spelling that came first.
#[derive(Default)]
pub(crate) struct Spellings(HashMap<String, String>);

impl Spellings {
    pub(crate) fn first_of(&mut self, tag: &str) -> String {
        let tag = tidy(tag);
        self.0.entry(tag.to_lowercase()).or_insert(tag).clone()
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The value of a number such as `1.5e+03`. Programs write the exponent's sign and two digits,
/// unlike codes such as `12E4` and `3e-1`.
fn with_exponent(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['e', 'E'])?;
    let is_float = exponent.len() == 3 && exponent.starts_with(['+', '-']);
    let has_one_digit = mantissa.trim_start_matches('-').split('.').next()?.len() == 1;
    text.parse().ok().filter(|_| is_float && has_one_digit)
}

fn has_lost_digits(text: &str, number: f64) -> bool {
    let written = text.bytes().filter(u8::is_ascii_digit).count() - 2;
    let is_rounded = number.abs() >= ROUNDED_FROM && written as f64 <= number.abs().log10();
    is_rounded || number.abs() >= EXACT_BELOW
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl std::ops::Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, text: &&str) -> bool {
        *self == Self::new(text)
    }
}
