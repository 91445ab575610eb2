//! The one description of data that flags, plans and programs fill.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::RangeFormat;

/// What the data cannot say for themselves. An option that they have no use for is an error.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Other data to recognise, with all of these as the gallery. They share every option but
    /// `labels`.
    pub probe: Option<PathBuf>,
    /// An eye file. Without it, `eyes.csv` in the data's folder is used if it is there.
    pub eyes: Option<PathBuf>,
    /// The labels of a matrix's rows.
    pub labels: Option<PathBuf>,
    /// The width and height of the images that a matrix's rows hold.
    pub shape: Option<(u32, u32)>,
    /// Where the person stands in each path under a folder, such as `{person}_{number}` or
    /// `{group}/{person}/*`.
    pub pattern: Option<String>,
    /// Reads the images as range images.
    pub range: Option<RangeFormat>,
}
