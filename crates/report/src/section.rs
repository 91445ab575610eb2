//! One part of a report.

use experiment::{Sheet, Strip};

use crate::plot::Plot;

/// A heading, and what stands under it.
#[derive(Default)]
pub struct Section {
    /// Its heading.
    pub title: String,
    /// What a reader should know about the data and the fits.
    pub notes: Vec<String>,
    /// Conclusions that are computed from the results.
    pub conclusions: Vec<String>,
    /// The main tables.
    pub tables: Vec<Sheet>,
    /// The heading that it shares with its neighbours, if any.
    pub(crate) chapter: String,
    /// What it shows, and how to read that.
    pub(crate) introduction: String,
    /// Its data and its gallery in words, for captions.
    pub(crate) setting: Option<String>,
    /// Whether the page shows only its heading until that is clicked.
    pub(crate) is_folded: bool,
    /// Starts the names of its files, and may hold a folder.
    pub(crate) prefix: String,
    /// Tables that the page keeps folded.
    pub(crate) details: Vec<Sheet>,
    pub(crate) plots: Vec<Plot>,
    pub(crate) strips: Vec<Strip>,
}
