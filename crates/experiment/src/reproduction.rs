//! The plans that ship with halfface, and running the papers' own.

use std::path::Path;

use crate::{Error, Extras, Input, Plan, Progress, Results, study};

/// The plans that ship with halfface, by name: the papers' own, and examples to start from.
pub const PLANS: [(&str, &str); 5] = [
    ("paper1", include_str!("../plans/paper1.toml")),
    ("paper2", include_str!("../plans/paper2.toml")),
    ("baselines", include_str!("../plans/baselines.toml")),
    ("dimensions", include_str!("../plans/dimensions.toml")),
    ("tuning", include_str!("../plans/tuning.toml")),
];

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
                .push(study(&dataset, &designs[0], &grid, None, extras, progress)?);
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
