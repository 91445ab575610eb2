//! The two papers, and the figures that they published.

use crate::{Results, Run};

/// One of the two papers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paper {
    /// Paper 1, on the average-half-face.
    HalfFace,
    /// Paper 2, on PCA, LDA and ICA.
    Subspaces,
}

impl Paper {
    /// 1 or 2.
    pub fn number(self) -> usize {
        match self {
            Self::HalfFace => 1,
            Self::Subspaces => 2,
        }
    }

    /// Its authors and its title.
    pub fn reference(self) -> &'static str {
        match self {
            Self::HalfFace => {
                "Harguess and Aggarwal, A Case for the Average-Half-Face in 2D and 3D for Face Recognition"
            }
            Self::Subspaces => {
                "Batagelj and Solina, Face Recognition in Different Subspaces: A Comparative Study"
            }
        }
    }

    /// The databases that it used.
    pub fn databases(self) -> &'static [&'static str] {
        match self {
            Self::HalfFace => &["yale", "ar", "texas"],
            Self::Subspaces => &["feret"],
        }
    }

    /// The runs of its plan.
    pub fn runs(self, results: &Results) -> Vec<&Run> {
        let plan = format!("paper{}", self.number());
        results
            .runs
            .iter()
            .filter(|run| run.experiment == plan)
            .collect()
    }

    /// The run that stands for one of its databases, if a whole copy was run. Of several it is the
    /// last, which for Yale is the one over random splits.
    pub fn run_on<'a>(self, results: &'a Results, database: &str) -> Option<&'a Run> {
        let is_whole_copy =
            |run: &&Run| run.data.name == database && run.data.not_comparable.is_none();
        self.runs(results).into_iter().rfind(is_whole_copy)
    }
}

/// Paper 1's table 1: rank-1 in percent, full and half, on Yale, AR and the 3D database.
const PAPER_1: [(&str, [[f64; 2]; 3]); 6] = [
    ("pca", [[77.8, 86.7], [49.4, 52.3], [72.8, 80.4]]),
    ("mpca", [[80.0, 93.3], [59.4, 57.6], [81.0, 81.3]]),
    ("mpca-lda", [[66.7, 68.9], [91.9, 88.1], [91.8, 93.8]]),
    ("lda", [[91.1, 97.8], [54.1, 78.0], [79.8, 82.6]]),
    ("ica2", [[93.3, 100.0], [65.3, 60.0], [76.9, 84.3]]),
    ("svm", [[91.1, 91.1], [44.8, 36.1], [50.8, 51.4]]),
];

/// Paper 2's table 1: rank-1 in percent by L1, L2 and cosine, on fb, fc, dup1 and dup2.
const PAPER_2: [(&str, [[f64; 3]; 4]); 4] = [
    (
        "pca",
        [
            [88.87, 87.70, 86.78],
            [54.64, 14.95, 16.49],
            [42.52, 37.26, 37.95],
            [20.51, 13.68, 14.10],
        ],
    ),
    (
        "lda",
        [
            [81.42, 83.35, 91.46],
            [53.61, 54.12, 79.38],
            [43.21, 47.09, 64.13],
            [27.35, 35.04, 47.01],
        ],
    ),
    (
        "ica1",
        [
            [91.97, 87.70, 87.36],
            [23.20, 14.95, 14.43],
            [41.55, 37.26, 37.53],
            [15.81, 13.68, 13.68],
        ],
    ),
    (
        "ica2",
        [
            [71.30, 79.00, 89.04],
            [34.02, 51.03, 78.87],
            [20.50, 33.52, 47.92],
            [10.26, 22.65, 30.77],
        ],
    ),
];

/// Paper 1's methods, in its order.
pub const PAPER_1_METHODS: [&str; 6] = ["pca", "mpca", "mpca-lda", "lda", "ica2", "svm"];
/// Paper 2's methods, in its order.
pub const PAPER_2_METHODS: [&str; 4] = ["pca", "lda", "ica1", "ica2"];
/// Paper 2's metrics, in its order.
pub const PAPER_2_METRICS: [&str; 3] = ["l1", "l2", "cos"];
/// Each architecture of ICA, and the PCA that it starts from.
pub const PCA_STEPS: [(&str, &str); 2] = [("ica1", "pca1"), ("ica2", "pca2")];

/// FERET's probe sets, in paper 2's order.
pub const PAPER_2_PROBE_SETS: [&str; 4] = ["fb", "fc", "dup1", "dup2"];

/// Paper 1's rank-1 in percent for the full face and the half-face, on one of its databases.
pub fn published_1(database: &str, method: &str) -> Option<[f64; 2]> {
    let column = Paper::HalfFace
        .databases()
        .iter()
        .position(|name| *name == database)?;
    let (_, rates) = PAPER_1.iter().find(|(name, _)| *name == method)?;
    Some(rates[column])
}

/// Paper 2's rank-1 in percent by each of its metrics, on one of FERET's probe sets.
pub fn published_2(probe_set: &str, method: &str) -> Option<[f64; 3]> {
    let column = PAPER_2_PROBE_SETS
        .iter()
        .position(|name| *name == probe_set)?;
    let (_, rates) = PAPER_2.iter().find(|(name, _)| *name == method)?;
    Some(rates[column])
}
