//! The two papers: their plans, and the figures that they published.

use std::path::Path;

use crate::{Error, Extras, Input, Plan, Progress, Results, Run, study};

/// The plans that ship with halfface, by name: the papers' own, and examples to start from.
pub const PLANS: [(&str, &str); 5] = [
    ("paper1", include_str!("../plans/paper1.toml")),
    ("paper2", include_str!("../plans/paper2.toml")),
    ("baselines", include_str!("../plans/baselines.toml")),
    ("dimensions", include_str!("../plans/dimensions.toml")),
    ("tuning", include_str!("../plans/tuning.toml")),
];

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

/// Paper 1's figures for a method, if the run is on one of the paper's databases.
pub fn published_1(run: &Run, method: &str) -> Option<[f64; 2]> {
    let column = ["yale", "ar", "texas"]
        .iter()
        .position(|name| *name == run.data.name)?;
    Some(PAPER_1.iter().find(|row| row.0 == method)?.1[column])
}

/// Paper 2's figures for a method, if the run is on grey FERET.
pub fn published_2(run: &Run, probe_set: &str, method: &str) -> Option<[f64; 3]> {
    let column = ["fb", "fc", "dup1", "dup2"]
        .iter()
        .position(|name| *name == probe_set && run.data.name == "feret")?;
    Some(PAPER_2.iter().find(|row| row.0 == method)?.1[column])
}

/// Runs both papers and the symmetry study on the databases under `data`, or on synthetic faces
/// if there are none.
pub fn reproduce(data: &Path, extras: &Extras, progress: &dyn Progress) -> Result<Results, Error> {
    let parse = |(name, text): (&str, &str)| Plan::parse(text, Path::new(name));
    let plans = [parse(PLANS[0])?, parse(PLANS[1])?];
    let fallback = !plans.iter().any(|plan| plan.has_data(data));
    let mut all = Results {
        reproduction: true,
        ..Results::of(Vec::new())
    };
    for plan in plans {
        let results = plan.run_with(data, fallback, extras, progress)?;
        all.runs.extend(results.runs);
        all.not_run.extend(results.not_run);
    }
    // Data that could not be opened or run are already listed as not run.
    for (dataset, designs, grid) in
        parse(("study", include_str!("../plans/study.toml")))?.data(data, fallback)
    {
        if !all
            .not_run
            .iter()
            .any(|skipped| skipped.dataset == dataset.name)
        {
            all.studies
                .push(study(&dataset, &designs[0], &grid, extras, progress)?);
        }
    }
    Ok(all)
}

/// The data under `data` that [`reproduce`] may read.
pub fn reproduction_inputs(data: &Path) -> Result<Vec<Input>, Error> {
    let inputs = |(name, text): &(&str, &str)| Ok(Plan::parse(text, Path::new(name))?.inputs(data));
    Ok(PLANS[..2]
        .iter()
        .map(inputs)
        .collect::<Result<Vec<_>, Error>>()?
        .concat())
}
