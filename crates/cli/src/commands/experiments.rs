//! The commands that give results and a report.

use std::path::Path;

use anyhow::{Result, bail};
use experiment::{Contents, Input, Job, Output, Results};

use crate::args::{Comparison, Format};
use crate::terminal::{Bar, note, print_results};

/// Claims the output folder first, so that no long run ends on a folder that cannot be written.
pub fn present(
    out: Option<&Path>,
    contents: Contents,
    inputs: &[Input],
    format: Format,
    compute: impl FnOnce() -> Result<Results>,
) -> Result<()> {
    let output = out
        .map(|out| Output::open(out, contents, inputs))
        .transpose()?;
    let results = compute()?;
    print_results(&results, format)?;
    let is_empty = results.runs.is_empty() && results.studies.is_empty();
    if let Some((output, out)) = output.zip(out).filter(|_| !is_empty) {
        report::write(&results, output)?;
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
        comparison.input().open()?,
        comparison.designs(),
        std::slice::from_ref(&comparison.recipe.grid),
    )?;
    present(
        comparison.out.as_deref(),
        Contents::report(extras.is_biometric()),
        &[comparison.input()],
        format,
        || Ok(Results::of(job.run(&extras, &Bar::new(false))?)),
    )
}

pub fn study(comparison: &Comparison, format: Format) -> Result<()> {
    let extras = comparison.keep.extras(comparison.out.is_some())?;
    if extras.scores || extras.features {
        bail!("study has nothing to --export; use evaluate with the recipes that you want");
    }
    let dataset = comparison.input().open()?;
    present(
        comparison.out.as_deref(),
        Contents::report(extras.is_biometric()),
        &[comparison.input()],
        format,
        || {
            let (bar, designs) = (Bar::new(false), comparison.designs());
            let studies = designs.iter().map(|design| {
                experiment::study(&dataset, design, &comparison.recipe.grid, &extras, &bar)
            });
            Ok(Results {
                studies: studies.collect::<Result<_, _>>()?,
                ..Results::of(Vec::new())
            })
        },
    )
}
