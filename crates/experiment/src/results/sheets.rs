//! Results as rows: one for each cell, or one for each probe.

use pipeline::SETTINGS;

use crate::{Entry, Results, Run, Sheet};

impl Results {
    /// A row for each cell, with every setting. This is `results.csv`.
    pub fn cells(&self) -> Sheet {
        cell_sheet(&self.runs)
    }

    /// As [`Results::cells`], for the studies.
    pub fn study_cells(&self) -> Sheet {
        cell_sheet(self.studies.iter().map(|study| &study.run))
    }

    /// A row for each probe of each cell, where `cell` counts the rows of [`Results::cells`] from 1.
    pub fn predictions(&self) -> impl Iterator<Item = Sheet> {
        let cells = self
            .runs
            .iter()
            .flat_map(|run| run.cells.iter().map(move |cell| (run, &cell.answers)));
        (1usize..).zip(cells).map(|(number, (run, answers))| {
            let data = &run.data;
            let mut sheet = Sheet::new(
                "",
                [
                    "cell",
                    "image",
                    "subject",
                    "predicted",
                    "nearest_image",
                    "rank_by_image",
                    "rank_by_person",
                ],
            );
            for at in 0..answers.probes.len() {
                let [probe, nearest] = [&answers.probes, &answers.nearest]
                    .map(|list| &data.samples[list[at] as usize]);
                let predicted = run.predicted(answers, at);
                let names = [
                    Some(&probe.name),
                    Some(&data.people[probe.person]),
                    predicted.map(|person| &data.people[person]),
                    predicted.map(|_| &nearest.name),
                ];
                let ranks = [answers.rank_by_image[at], answers.rank_by_person[at]]
                    .map(|rank| Entry::from((rank > 0).then_some(rank)));
                sheet.push(
                    [number.into()]
                        .into_iter()
                        .chain(names.map(Entry::from))
                        .chain(ranks),
                );
            }
            sheet
        })
    }
}

fn cell_sheet<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Sheet {
    let first = [
        "experiment",
        "dataset",
        "protocol",
        "repeat",
        "probe_set",
        "face",
        "method",
        "metric",
        "correct",
        "total",
        "dims",
    ];
    let others = SETTINGS[3..].iter().map(|setting| {
        if setting.key == "dims" {
            "dims_asked".into()
        } else {
            setting.key.replace('-', "_")
        }
    });
    let last = [
        "tuned",
        "converged",
        "strangers",
        "eer",
        "synthetic",
        "seed",
        "standard_error",
    ];
    let mut sheet = Sheet::new(
        "Cells",
        first
            .map(String::from)
            .into_iter()
            .chain(others)
            .chain(last.map(String::from)),
    );
    for (run, cell) in runs
        .into_iter()
        .flat_map(|run| run.cells.iter().map(move |cell| (run, cell)))
    {
        let setting = |key: &str| {
            Entry::from(
                cell.chosen
                    .get(key)
                    .or(run.recipes[cell.recipe].get(key))
                    .map(String::as_str),
            )
        };
        let pair_score = run.pair_score(cell);
        let accuracy = pair_score.map_or(cell.answers.accuracy(), |score| score.accuracy);
        let mut row: Vec<Entry> = [&run.experiment, &run.data.name, &run.protocol]
            .map(|name| name.as_str().into())
            .into();
        row.extend([cell.repeat.into(), cell.probe_set.as_str().into()]);
        row.extend(SETTINGS[..3].iter().map(|known| setting(known.key)));
        row.extend([
            accuracy.correct.into(),
            accuracy.total.into(),
            cell.dims.into(),
        ]);
        row.extend(SETTINGS[3..].iter().map(|known| setting(known.key)));
        row.extend([
            cell.chosen
                .keys()
                .cloned()
                .collect::<Vec<_>>()
                .join(" ")
                .into(),
            cell.converged.into(),
            (cell.answers.probes.len() - cell.answers.accuracy().total).into(),
            cell.verification
                .as_ref()
                .map(|curve| curve.equal_error_rate)
                .into(),
            run.data.synthetic.into(),
            run.seed.into(),
            pair_score.map(|score| score.standard_error).into(),
        ]);
        sheet.push(row);
    }
    sheet
}
