//! The commands that give results and a report.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use experiment::{Contents, Grid, Input, Job, Output, Plan, Results};

use super::networks;
use crate::args::{Comparison, Format, Keep, Tests};
use crate::terminal::{Bar, Printing, note, print_results};

/// Claims the output folder first, so that no long run ends on a folder that cannot be written.
fn present(
    out: Option<&Path>,
    contents: Contents,
    inputs: &[Input],
    printing: Printing,
    compute: impl FnOnce() -> Result<Results>,
) -> Result<()> {
    let output = out
        .map(|out| Output::open(out, contents, inputs))
        .transpose()?;
    let results = compute()?;
    print_results(&results, printing)?;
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

pub fn reproduce(data: &Path, out: &Path, keep: &Keep, printing: Printing) -> Result<()> {
    let extras = keep.extras(true)?;
    note(&format!(
        "running both papers on the databases in {}",
        data.display()
    ));
    let compute = || {
        Ok(experiment::reproduce(
            data,
            &extras,
            &Bar::new(printing.verbose),
        )?)
    };
    present(
        Some(out),
        Contents::report(extras.is_biometric()),
        &experiment::reproduction_inputs(data)?,
        printing,
        compute,
    )
}

pub fn run_plan(
    plan: &Path,
    data: &Path,
    out: Option<&Path>,
    keep: &Keep,
    format: Format,
) -> Result<()> {
    let plan = Plan::open(plan)?;
    let extras = keep.extras(out.is_some())?;
    if let Some(out) = out {
        Output::refuse_to_replace(out, plan.feature_files())?;
    }
    let compute = || Ok(plan.run(data, &extras, &Bar::new(false))?);
    present(
        out,
        Contents::report(extras.is_biometric()),
        &plan.inputs(data),
        Printing {
            format,
            verbose: true,
        },
        compute,
    )
}

pub fn redraw(path: &Path, out: Option<&Path>, no_faces: bool, printing: Printing) -> Result<()> {
    let mut results = Results::load(path)?;
    if no_faces {
        results.remove_faces();
    }
    present(
        out,
        Contents::report(results.has_faces()),
        &[],
        printing,
        || Ok(results),
    )
}

pub fn evaluate(comparison: &Comparison, format: Format) -> Result<()> {
    let extras = comparison.keep.extras(comparison.out.is_some())?;
    let dataset = comparison.input().open()?;
    let embedder = comparison.network.network.as_deref();
    let grids = [comparison
        .tests
        .planned_in(networks::grid_with(&comparison.recipe.grid, embedder)?)?];
    let networks = networks::for_grid(&grids[0], dataset.kind, embedder)?;
    let job = match &comparison.pairs {
        Some(file) => Job::on_pairs("evaluate", dataset, file, &grids)?,
        None => Job::new("evaluate", dataset, comparison.designs(), &grids)?,
    };
    let job = job.with_networks(&networks);
    if let Some(out) = &comparison.out {
        Output::refuse_to_replace(out, grids[0].feature_files())?;
    }
    present(
        comparison.out.as_deref(),
        Contents::report(extras.is_biometric()),
        &[comparison.input()],
        Printing {
            format,
            verbose: true,
        },
        || Ok(Results::of(job.run(&extras, &Bar::new(false))?)),
    )
}

pub fn compare(
    sources: &[PathBuf],
    tests: &Tests,
    out: Option<&Path>,
    format: Format,
) -> Result<()> {
    let results = experiment::compare(sources, &tests.planned_in(Grid::default())?)?;
    let read = sources.iter().map(|source| {
        if source.is_dir() {
            source.join("results.json")
        } else {
            source.clone()
        }
    });
    if let Some(out) = out {
        Output::refuse_to_replace(out, read)?;
    }
    present(
        out,
        Contents::Report,
        &[],
        Printing {
            format,
            verbose: true,
        },
        || Ok(results),
    )
}

pub fn study(comparison: &Comparison, format: Format) -> Result<()> {
    let extras = comparison.keep.extras(comparison.out.is_some())?;
    if extras.scores || extras.features {
        bail!("study has nothing to --export; use evaluate with the recipes that you want");
    }
    if !comparison.tests.along.is_empty() || comparison.tests.baseline.is_some() {
        bail!("study has its own comparisons; use evaluate for --along and --baseline");
    }
    if comparison.pairs.is_some() {
        bail!("study needs a gallery, so it takes no --pairs; use evaluate with --face full,ahf");
    }
    let dataset = comparison.input().open()?;
    let networks = networks::for_grid(
        &comparison.recipe.grid,
        dataset.kind,
        comparison.network.network.as_deref(),
    )?;
    present(
        comparison.out.as_deref(),
        Contents::report(extras.is_biometric()),
        &[comparison.input()],
        Printing {
            format,
            verbose: true,
        },
        || {
            let (bar, designs) = (Bar::new(false), comparison.designs());
            let studies = designs.iter().map(|design| {
                experiment::study(
                    &dataset,
                    design,
                    &comparison.recipe.grid,
                    Some(&networks),
                    &extras,
                    &bar,
                )
            });
            Ok(Results {
                studies: studies.collect::<Result<_, _>>()?,
                ..Results::of(Vec::new())
            })
        },
    )
}
