//! Which parts a report has.

use experiment::{Results, Sheet, row};

use crate::{Section, reproduction, runs, study};

/// What results say, before it is given a form.
#[derive(Default)]
pub struct Report {
    /// The main findings, a sentence or two each.
    pub findings: Vec<String>,
    /// The tables that sum up all sections: the verdicts, and the data that were not run.
    pub overview: Vec<Sheet>,
    /// The parts that follow.
    pub sections: Vec<Section>,
}

impl Report {
    /// The report on `results`. Without `details`, only what a terminal shows is computed.
    pub fn of(results: &Results, details: bool) -> Self {
        let mut report = if results.reproduction {
            Self::of_reproduction(results, details)
        } else {
            Self::of_experiments(results, details)
        };
        report.overview.push(not_run(results));
        report.overview.retain(|sheet| !sheet.rows.is_empty());
        report
    }

    fn of_reproduction(results: &Results, details: bool) -> Self {
        let judgements = experiment::claims::judge(results);
        Self {
            findings: reproduction::in_short(results, &judgements),
            overview: reproduction::verdict_sheets(&judgements),
            sections: reproduction::sections(results, details),
        }
    }

    fn of_experiments(results: &Results, details: bool) -> Self {
        let mut report = Self::default();
        if results.all_runs().any(|run| run.data.synthetic) {
            report.findings.push("These results are on synthetic faces. They show the toolkit at work and say nothing about real faces.".into());
        }
        for run in &results.runs {
            let sets = run.pooled();
            report.findings.extend(runs::findings(run, &sets));
            report
                .sections
                .push(runs::section(run, &run.place(), &sets, details));
        }
        for found in &results.studies {
            let section = study::section(found);
            report.findings.extend(section.conclusions.first().cloned());
            report.sections.push(section);
        }
        for (section, prefix) in report.sections.iter_mut().zip(results.file_prefixes()) {
            section.prefix = prefix;
        }
        report
    }
}

fn not_run(results: &Results) -> Sheet {
    let mut sheet = Sheet::new("Not run", ["experiment", "data", "status", "what to do"]);
    for skipped in &results.not_run {
        let status = if skipped.failed {
            "not run: faulty"
        } else {
            "not run: absent"
        };
        sheet.push(row![
            &skipped.experiment,
            crate::words::data(&skipped.dataset),
            status,
            &skipped.reason
        ]);
    }
    sheet.noted(
        "Each database has its own folder in the data folder, which --data or HALFFACE_DATA names.",
    )
}
