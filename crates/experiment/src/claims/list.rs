//! What each paper claims, and no more than it does.

use std::ops::RangeInclusive;

use super::Quorum::{All, MeanAlone, Most};
use super::{Claim, cases};
use crate::papers::Paper::{HalfFace, Subspaces};

/// Two points of rank-1: less than one of the 45 probes that paper 1 has on Yale.
const MARGIN: f64 = 0.02;

/// A tie agrees with "equal or better" and with "best".
const EQUAL_OR_BETTER: RangeInclusive<f64> = 0.0..=1.0;
/// It starts below any one probe's share, so only a tie falls short of it.
const BETTER: RangeInclusive<f64> = 1e-8..=1.0;
const CLOSE_OR_BETTER: RangeInclusive<f64> = -MARGIN..=1.0;
const NEGLIGIBLE: RangeInclusive<f64> = -MARGIN..=MARGIN;
/// An odd width keeps its middle column.
const HALF: RangeInclusive<f64> = 0.0..=0.52;
const PUBLISHED_ENERGY: RangeInclusive<f64> = 0.975..=0.995;

const ALL_THREE: &[&str] = &["yale", "ar", "texas"];

/// Both papers' claims.
pub static CLAIMS: [Claim; 15] = [
    Claim {
        paper: HalfFace,
        section: "6",
        name: "Half-face is equal or better on Yale",
        measure: "The half-face's gain with each method",
        about: &["yale"],
        range: EQUAL_OR_BETTER,
        quorum: All,
        cases: |run, sets| cases::half_face_gains_if(!cases::is_3d(run), sets),
    },
    Claim {
        paper: HalfFace,
        section: "6",
        name: "Half-face is equal or better in 3D",
        measure: "The half-face's gain with each method",
        about: &["texas"],
        range: EQUAL_OR_BETTER,
        quorum: All,
        cases: |run, sets| cases::half_face_gains_if(cases::is_3d(run), sets),
    },
    Claim {
        paper: HalfFace,
        section: "7",
        name: "Half-face is better in most cases",
        measure: "The half-face's gain with each method on each database",
        about: ALL_THREE,
        range: BETTER,
        quorum: Most,
        cases: |_, sets| cases::half_face_gains_if(true, sets),
    },
    Claim {
        paper: HalfFace,
        section: "6",
        name: "Neither face leads beyond rank 1",
        measure: "The half-face's mean gain over ranks 2 to 50",
        about: ALL_THREE,
        range: NEGLIGIBLE,
        quorum: MeanAlone,
        cases: |_, sets| cases::gains_beyond_rank_1(sets),
    },
    Claim {
        paper: HalfFace,
        section: "6",
        name: "Half-face stores half the values",
        measure: "Its values, as a share of the full face's",
        about: ALL_THREE,
        range: HALF,
        quorum: MeanAlone,
        cases: |_, sets| cases::share_of_values(sets),
    },
    Claim {
        paper: Subspaces,
        section: "4",
        name: "LDA + cosine is best for light and time",
        measure: "Its lead over the best other combination on each probe set",
        about: &["feret"],
        range: EQUAL_OR_BETTER,
        quorum: All,
        cases: |_, sets| cases::lda_cosine_leads(sets, |name| !cases::is_expression(name)),
    },
    Claim {
        paper: Subspaces,
        section: "4",
        name: "LDA + cosine is near best for expression",
        measure: "Its lead over the best other combination",
        about: &["feret"],
        range: CLOSE_OR_BETTER,
        quorum: All,
        cases: |run, sets| {
            // ORL has no conditions, but expression varies throughout it.
            cases::lda_cosine_leads(sets, |name| {
                cases::is_expression(name) || run.data.name == "orl"
            })
        },
    },
    Claim {
        paper: Subspaces,
        section: "4, 5",
        name: "L1 is best for PCA and ICA I",
        measure: "Its lead over the best other metric",
        about: &["feret"],
        range: EQUAL_OR_BETTER,
        quorum: All,
        cases: |_, sets| cases::metric_leads(sets, "l1", &["pca", "ica1"]),
    },
    Claim {
        paper: Subspaces,
        section: "4, 5",
        name: "Cosine is best for LDA and ICA II",
        measure: "Its lead over the best other metric",
        about: &["feret"],
        range: EQUAL_OR_BETTER,
        quorum: All,
        cases: |_, sets| cases::metric_leads(sets, "cos", &["lda", "ica2"]),
    },
    Claim {
        paper: Subspaces,
        section: "4, 5",
        name: "L2 is never best",
        measure: "The best other metric's lead over it",
        about: &["feret"],
        range: EQUAL_OR_BETTER,
        quorum: All,
        cases: |_, sets| cases::leads_over_l2(sets),
    },
    Claim {
        paper: Subspaces,
        section: "4",
        name: "ICA II + cosine beats PCA + L2",
        measure: "Its lead on each probe set",
        about: &["feret"],
        range: BETTER,
        quorum: All,
        cases: |_, sets| cases::differences(sets, ["ica2", "cos"], ["pca", "l2"]),
    },
    Claim {
        paper: Subspaces,
        section: "4",
        name: "ICA equals its PCA step under L1",
        measure: "ICA's gain over its PCA step",
        about: &["feret"],
        range: NEGLIGIBLE,
        quorum: All,
        cases: |_, sets| cases::ica_gains(sets, "l1"),
    },
    Claim {
        paper: Subspaces,
        section: "4",
        name: "ICA equals its PCA step under L2",
        measure: "ICA's gain over its PCA step",
        about: &["feret"],
        range: NEGLIGIBLE,
        quorum: All,
        cases: |_, sets| cases::ica_gains(sets, "l2"),
    },
    Claim {
        paper: Subspaces,
        section: "4",
        name: "ICA equals its PCA step under cosine",
        measure: "ICA's gain over its PCA step",
        about: &["feret"],
        range: NEGLIGIBLE,
        quorum: All,
        cases: |_, sets| cases::ica_gains(sets, "cos"),
    },
    Claim {
        paper: Subspaces,
        section: "3",
        name: "40% of components keep 98.5% of energy",
        measure: "The share of the energy that they keep",
        about: &["feret"],
        range: PUBLISHED_ENERGY,
        quorum: MeanAlone,
        cases: |_, sets| cases::share_of_energy(sets),
    },
];
