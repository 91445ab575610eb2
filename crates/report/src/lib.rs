//! Tables, plots, a web page and the output folder, as pure functions of [`Results`].
//!
//! ```
#![doc = include_str!("../examples/tables.rs")]
//! ```

mod charts;
mod claims;
mod error;
mod files;
mod lines;
mod pairs;
mod papers;
mod plot;
mod runs;
mod study;

pub use self::error::Error;
pub use self::files::write;
use self::plot::Plot;
use experiment::{Results, Sheet, Strip};

/// What results say, before it is given a form.
#[derive(Default)]
pub struct Report<'a> {
    /// The main findings, a sentence or two each.
    pub findings: Vec<String>,
    /// The tables that sum up all sections: the claims, and the data that were not run.
    pub overview: Vec<Sheet>,
    /// One for each run and each study.
    pub sections: Vec<Section<'a>>,
}

/// One run or study.
#[derive(Default)]
pub struct Section<'a> {
    /// Its heading.
    pub title: String,
    /// What a reader should know about the data and the fits.
    pub notes: Vec<String>,
    /// Conclusions that are computed from the results.
    pub conclusions: Vec<String>,
    /// The main tables.
    pub tables: Vec<Sheet>,
    /// Starts the names of its files.
    stem: String,
    details: Vec<Sheet>,
    plots: Vec<Plot>,
    strips: &'a [Strip],
    /// What is needed to repeat it.
    recipes: Sheet,
}

impl<'a> Report<'a> {
    /// The report on `results`. Without `details`, only what a terminal shows is computed.
    pub fn of(results: &'a Results, details: bool) -> Self {
        let mut report = Self::default();
        if results.all_runs().any(|run| run.data.synthetic) {
            report.findings.push("These results are on synthetic faces. They show the toolkit at work and say nothing about real faces.".into());
        }
        for run in &results.runs {
            let sets = run.pooled();
            let mut section = runs::section(run, &sets, details);
            if results.reproduction {
                report
                    .findings
                    .extend(papers::adapt(&mut section, run, &sets, details));
            } else {
                report.findings.extend(runs::findings(run, &sets));
            }
            report.sections.push(section);
        }
        for study in &results.studies {
            let section = study::section(study);
            report.findings.extend(
                section
                    .conclusions
                    .first()
                    .map(|first| format!("Symmetry study on {}: {first}", study.run.place())),
            );
            report.sections.push(section);
        }
        if results.reproduction {
            report.overview.push(claims::sheet(results));
        }
        let mut not_run = Sheet::new("Not run", ["experiment", "data", "status", "what to do"]);
        for skipped in &results.not_run {
            let status = if skipped.failed {
                "not run: faulty"
            } else {
                "not run: absent"
            };
            not_run.push([
                &skipped.experiment,
                &skipped.dataset,
                status,
                &skipped.reason,
            ]);
        }
        report.overview.push(not_run.noted("Each database has its own folder in the data folder, which --data or HALFFACE_DATA names."));
        report.overview.retain(|sheet| !sheet.rows.is_empty());
        report
    }
}
