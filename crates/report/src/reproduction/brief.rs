//! The reproduction on one screen.

use experiment::papers::Paper;
use experiment::{Results, Sheet};
use itertools::Itertools;

use super::{paper1, paper2, verdicts};
use crate::words;

/// What a terminal shows of a reproduction.
pub struct Brief {
    /// What ran, and what could not.
    pub lines: Vec<String>,
    /// Table 1 of each paper, and the verdicts.
    pub tables: Vec<Sheet>,
}

impl Brief {
    /// The brief of a reproduction's results.
    pub fn of(results: &Results) -> Self {
        let ran = words::list(results.runs.iter().map(words::data_of).unique());
        let mut lines = vec![format!(
            "Ran: {}.",
            if ran.is_empty() { "nothing" } else { &ran }
        )];
        let not_run = results.not_run.iter().map(|skipped| {
            format!(
                "{} ({})",
                words::data(&skipped.dataset),
                if skipped.failed { "faulty" } else { "absent" }
            )
        });
        if !results.not_run.is_empty() {
            lines.push(format!(
                "Not run: {}. The report says how to get each.",
                words::list(not_run.unique())
            ));
        }
        let tables = [paper1::table_1(results), paper2::table_1(results)];
        let mut tables = Vec::from_iter(
            [Paper::HalfFace, Paper::Subspaces]
                .into_iter()
                .zip(tables)
                .map(|(paper, sheet)| Sheet {
                    title: format!("Paper {}, {}", paper.number(), sheet.title),
                    ..sheet.noted("")
                }),
        );
        tables.push(verdicts::brief(&experiment::claims::judge(results)));
        Self { lines, tables }
    }
}
