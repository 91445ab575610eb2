//! What a symmetry study found.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Run;

/// The symmetry study of one data set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    /// The weights, the controls and the misplaced axes.
    pub run: Run,
    /// For pixels and for Gabor features, how the variation of all images divides.
    pub variation: Vec<Variation>,
    /// PCA with each choice of three conditions as the probes.
    pub choices: Vec<ConditionChoice>,
    /// The time to fit and score PCA on the full face and on the half-face. It differs from run to
    /// run, so it is not stored with the results.
    #[serde(skip)]
    pub times: Option<[Duration; 2]>,
}

impl Study {
    /// A sentence on the times, if they were measured.
    pub fn timing(&self) -> Option<String> {
        let [full, half] = self.times?.map(|time| 1000.0 * time.as_secs_f64());
        Some(format!(
            "On this machine, fitting and scoring PCA took {full:.1} ms on the full face and {half:.1} ms on the half-face."
        ))
    }
}

/// Shares of the total variation, which sum to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variation {
    /// `pixels` or `gabor`.
    pub features: String,
    /// Between people, in the even and the odd part.
    pub between: [f64; 2],
    /// Within people, in the even and the odd part.
    pub within: [f64; 2],
}

/// Rank-1 with three conditions as the probes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConditionChoice {
    /// The three conditions.
    pub probes: Vec<String>,
    /// Those of them whose images are far from symmetric, as under side light.
    pub side_lit: Vec<String>,
    /// With the full face.
    pub full: f64,
    /// With the half-face.
    pub half: f64,
}
