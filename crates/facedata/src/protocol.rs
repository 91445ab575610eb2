//! The ways to divide data into training images, gallery and probes, and how they are written.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::Error;

/// A rule for dividing a data set. Except with roles, the training images are the gallery.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protocol {
    /// `first:K`: train on each person's first K images.
    First(usize),
    /// `random:K`: train on K of each person's distinct images.
    Random(usize),
    /// `kfold:K`: deal each person's distinct images into K folds, and probe with each in turn.
    KFold(usize),
    /// `loo`: probe with each distinct image in turn.
    LeaveOneOut,
    /// `condition:A+B`: train on these conditions.
    Conditions(Vec<String>),
    /// `roles`: fit on `train` (on the gallery if there is none), and match against `gallery`.
    /// `roles:A+B/C` fits on the roles A and B, and matches against C.
    Roles(Option<(Vec<String>, Vec<String>)>),
    /// `FILE.json` or `FILE.csv`: splits that were saved.
    Saved(PathBuf),
    /// One of a database's own, such as Yale's `name-order`.
    Named(String),
}

pub(crate) const FORMS: &str =
    "first:K, random:K, kfold:K, loo, condition:A+B, roles or a saved splits.json";

impl FromStr for Protocol {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let fail = |problem: String| Error::Split {
            protocol: text.into(),
            problem,
        };
        let (kind, argument) = text.split_once(':').unwrap_or((text, ""));
        let count = |least: usize| {
            let count = argument.trim().parse().ok().filter(|&count| count >= least);
            count.ok_or_else(|| {
                fail(format!(
                    "write it as {kind}:K, with K a whole number from {least}"
                ))
            })
        };
        let names = |list: &str| match list
            .split('+')
            .map(|name| crate::name::tidy(name).to_lowercase())
            .collect::<Vec<_>>()
        {
            names if names.iter().any(String::is_empty) => Err(fail(
                "join the names with +, as in condition:happy+sad".into(),
            )),
            names => Ok(names),
        };
        Ok(
            match (
                kind.trim().to_lowercase().as_str(),
                argument.split_once('/'),
            ) {
                _ if [".json", ".csv"]
                    .iter()
                    .any(|ending| text.to_lowercase().ends_with(ending)) =>
                {
                    Self::Saved(text.into())
                }
                ("first", _) => Self::First(count(1)?),
                ("random", _) => Self::Random(count(1)?),
                ("kfold", _) => Self::KFold(count(2)?),
                ("condition", _) => Self::Conditions(names(argument)?),
                ("roles", Some((train, gallery))) => {
                    Self::Roles(Some((names(train)?, names(gallery)?)))
                }
                _ if !argument.is_empty() => return Err(fail(format!("write one of {FORMS}"))),
                ("roles", _) => Self::Roles(None),
                ("loo", _) => Self::LeaveOneOut,
                (name, _) => Self::Named(name.into()),
            },
        )
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::First(count) => write!(f, "first:{count}"),
            Self::Random(count) => write!(f, "random:{count}"),
            Self::KFold(count) => write!(f, "kfold:{count}"),
            Self::LeaveOneOut => write!(f, "loo"),
            Self::Conditions(names) => write!(f, "condition:{}", names.join("+")),
            Self::Roles(None) => write!(f, "roles"),
            Self::Roles(Some((train, gallery))) => {
                write!(f, "roles:{}/{}", train.join("+"), gallery.join("+"))
            }
            Self::Saved(path) => write!(f, "{}", path.display()),
            Self::Named(name) => write!(f, "{name}"),
        }
    }
}
