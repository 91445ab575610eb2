//! What one cell of a table holds. It is given a form only when the table is written.

use std::fmt;

use eval::{Accuracy, Interval};
use itertools::Itertools;
use serde_json::Value;

/// The content of a table's cell.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Entry {
    /// Nothing.
    #[default]
    Empty,
    /// Words.
    Text(String),
    /// True or false.
    Truth(bool),
    /// A whole number.
    Count(u64),
    /// A number, with all its digits.
    Number(f64),
    /// A share, shown in percent with one decimal.
    Percent(f64),
    /// A difference of two shares, shown in signed percentage points.
    Points(f64),
    /// A p-value, shown with three decimals.
    PValue(f64),
    /// So many right answers of so many.
    Fraction(Accuracy),
    /// The two ends of an interval.
    Span(Box<[Entry; 2]>),
    /// Numbers that belong together, such as the rates of both faces.
    Several(Vec<Entry>),
    /// The best of its column, which is set in bold.
    Best(Box<Entry>),
}

/// A row of a [`Sheet`](crate::Sheet), from values of any types that an [`Entry`] can hold.
#[macro_export]
macro_rules! row {
($($value:expr),* $(,)?) => { vec![$($crate::Entry::from($value)),*] };
}

impl Entry {
    /// An interval whose ends are entries of one `kind`, such as [`Entry::Percent`].
    pub fn span(interval: Option<Interval>, kind: fn(f64) -> Self) -> Self {
        interval.map_or(Self::Empty, |Interval { low, high }| {
            Self::Span(Box::new([kind(low), kind(high)]))
        })
    }

    /// Whether it is a number of some kind, and so aligns to the right.
    pub fn is_numeric(&self) -> bool {
        !matches!(self, Self::Empty | Self::Text(_) | Self::Truth(_))
    }

    /// Whether it is set in bold.
    pub fn is_best(&self) -> bool {
        matches!(self, Self::Best(_))
    }

    /// Its number, in the unit that it is shown in.
    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            // Multiplying by 100 leaves noise in the last digits.
            Self::Percent(share) | Self::Points(share) => Some((1e10 * share).round() / 1e8 + 0.0),
            Self::Number(number) | Self::PValue(number) => Some(number),
            Self::Best(ref entry) => entry.number(),
            _ => None,
        }
    }

    /// The texts and plain numbers that it is made of.
    pub(crate) fn parts(&self) -> Vec<Self> {
        match self {
            Self::Fraction(Accuracy { correct, total }) => vec![(*correct).into(), (*total).into()],
            Self::Span(ends) => ends.iter().flat_map(Self::parts).collect(),
            Self::Several(entries) => entries.iter().flat_map(Self::parts).collect(),
            other => vec![other.number().map_or_else(|| other.clone(), Self::from)],
        }
    }

    pub(crate) fn is_blank(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            other => *other == Self::Empty,
        }
    }

    pub(crate) fn to_json(&self) -> Value {
        match *self {
            Self::Empty => Value::Null,
            Self::Truth(truth) => truth.into(),
            Self::Count(count) => count.into(),
            Self::Number(number) => number.into(),
            Self::Best(ref entry) => entry.to_json(),
            _ => self.to_string().into(),
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => out.write_str(text),
            Self::Truth(_) | Self::Count(_) | Self::Number(_) => write!(out, "{}", self.to_json()),
            Self::Percent(share) => write!(out, "{:.1}", 100.0 * share),
            Self::Points(difference) if difference.abs() < 0.0005 => out.write_str("0.0"),
            Self::Points(difference) => write!(out, "{:+.1}", 100.0 * difference),
            Self::PValue(p) if *p < 0.001 => out.write_str("<0.001"),
            Self::PValue(p) => write!(out, "{p:.3}"),
            Self::Fraction(Accuracy { correct, total }) => write!(out, "{correct}/{total}"),
            Self::Several(entries) => out.write_str(&entries.iter().join(" / ")),
            Self::Best(entry) => entry.fmt(out),
            Self::Span(ends) => write!(out, "{} to {}", ends[0], ends[1]),
        }
    }
}

macro_rules! entries_from {
($($source:ty => |$value:ident| $entry:expr,)*) => {$(
impl From<$source> for Entry {
fn from($value: $source) -> Self {
$entry
}
}
)*};
}

entries_from! {
    &str => |text| Self::Text(text.into()),
    &String => |text| Self::Text(text.clone()),
    String => |text| Self::Text(text),
    bool => |truth| Self::Truth(truth),
    u32 => |count| Self::Count(count.into()),
    u64 => |count| Self::Count(count),
    usize => |count| Self::Count(count as u64),
    f64 => |number| if number.is_finite() { Self::Number(number) } else { Self::Empty },
    // By way of its text, so that it gets no more digits than it has.
    f32 => |number| number.to_string().parse::<f64>().ok().into(),
}

impl<T: Into<Self>> From<Option<T>> for Entry {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, T::into)
    }
}
