//! The commands that give results and a report.

use std::path::Path;

use anyhow::{Result, bail};
use experiment::{Job, Output, Results};

use crate::args::{Comparison, Format};
use crate::terminal::{Bar, note, print_results};

/// Claims the output folder first, so that no long run ends on a folder that cannot be written.
pub fn present(
    out: Option<&Path>,
    inputs: &[&Path],
    format: Format,
    compute: impl FnOnce() -> Result<Results>,
) -> Result<()> {
    let mut output = out.map(Output::open).transpose()?;
    output.iter_mut().for_each(|output| inputs.iter().for_each(|input| output.spare(input)));
    let results = compute()?;
    print_results(&results, format)?;
    let is_empty = results.runs.is_empty() && results.studies.is_empty();
    if let Some((output, out)) = output.zip(out).filter(|_| !is_empty) {
        experiment::report::write(&results, output)?;
        note(&format!("wrote {}", out.join("report.html").display()));
    }
    match results.not_run.iter().find(|skipped| skipped.failed) {
        Some(faulty) => bail!("{} was not run: {}", faulty.dataset, faulty.reason),
        None if is_empty => {
            bail!("none of the data sets is there; see the table of what was not run")
        }
        None => Ok(()),
    }
}

pub fn evaluate(comparison: &Comparison, format: Format) -> Result<()> {
    let extras = comparison.keep.extras(comparison.out.is_some())?;
    let job = Job::new(
        "evaluate",
        comparison.open()?,
        comparison.designs(),
        std::slice::from_ref(&comparison.recipe.grid),
    )?;
    present(comparison.out.as_deref(), &comparison.inputs(), format, || {
        Ok(Results::of(job.run(&extras, &Bar::new(false))?))
    })
}

pub fn study(comparison: &Comparison, format: Format) -> Result<()> {
    let (dataset, extras) = (comparison.open()?, comparison.keep.extras(comparison.out.is_some())?);
    present(comparison.out.as_deref(), &comparison.inputs(), format, || {
        let (bar, designs) = (Bar::new(false), comparison.designs());
        let studies = designs.iter().map(|design| {
            experiment::study(&dataset, design, &comparison.recipe.grid, &extras, &bar)
        });
        Ok(Results { studies: studies.collect::<Result<_, _>>()?, ..Results::of(Vec::new()) })
    })
}
