//! Paper 2's table and figure.

use experiment::Entry::{self, Percent};
use experiment::papers::{
    PAPER_2_METHODS, PAPER_2_METRICS, PAPER_2_PROBE_SETS, PCA_STEPS, Paper, published_2,
};
use experiment::summary::ProbeSetResults;
use experiment::{Results, Run, Sheet, Strip, row};

use super::{caveat, face_figure};
use crate::{Section, words};

const PAPER: Paper = Paper::Subspaces;

pub(super) fn sections(results: &Results) -> Vec<Section> {
    let runs = PAPER.runs(results);
    let mut bases = face_figure(
        results,
        PAPER,
        Strip::BASES,
        "Figure 2: The faces that each method finds",
        "Each method describes a face as a mixture of such pictures; these are the first five. (Figure 1 is a diagram, with no result.)",
    );
    bases.strips.truncate(PAPER_2_METHODS.len());
    let table = Section {
title: "Table 1: Rank-1 with each method and distance".into(),
introduction: "Each cell has the L1, the L2 and the cosine distance. Only rows of FERET can be compared with the published ones; other data differ in their people and in how hard they are.".into(),
tables: vec![table_1(results)],
details: runs.iter().map(|run| rates(run)).collect(),
notes: runs.iter().filter_map(|run| caveat(run)).collect(),
..Section::default()
};
    let steps = Section {
title: "Section 3.3: ICA beside its PCA step".into(),
introduction: "The paper finds that ICA adds nothing to the PCA that it starts from, but gives no figures. FastICA only rotates, so L2 and cosine cannot tell the two apart; L1 can.".into(),
tables: Vec::from_iter((!runs.is_empty()).then(|| pca_steps(&runs))),
..Section::default()
};
    vec![bases, table, steps]
}

fn ours(set: &ProbeSetResults<'_>, method: &str) -> [Entry; 3] {
    PAPER_2_METRICS.map(|metric| {
        set.with_metric(method, metric)
            .map(|recipe| Percent(recipe.rate()))
            .into()
    })
}

fn published(probe_set: &str, method: &str) -> [Entry; 3] {
    published_2(probe_set, method)
        .map(|percents| percents.map(Entry::Number))
        .unwrap_or_default()
}

fn probes_name(run: &Run, set: &ProbeSetResults<'_>) -> String {
    let mark = if run.data.not_comparable.is_some() {
        " (not comparable)"
    } else {
        ""
    };
    match set.name {
        "all" => words::place(run) + mark,
        name => format!("{}, {}{mark}", words::data_of(run), words::probe_set(name)),
    }
}

/// A table with a column for each of `methods`, whose cells have all three metrics.
fn by_method(title: &str, methods: [&str; 4]) -> Sheet {
    let header = ["probes"].into_iter().chain(methods.map(words::setting));
    Sheet::new(
        format!("{title}: rank-1 in percent, L1 / L2 / cosine"),
        header,
    )
}

fn add_row(sheet: &mut Sheet, name: String, rates: [[Entry; 3]; 4]) {
    sheet.push(
        [
            row![name],
            rates.map(|three| Entry::Several(three.into())).into(),
        ]
        .concat(),
    );
}

fn add_runs(sheet: &mut Sheet, runs: &[&Run], methods: [&str; 4]) {
    for run in runs {
        for set in run.pooled() {
            add_row(
                sheet,
                probes_name(run, &set),
                methods.map(|method| ours(&set, method)),
            );
        }
    }
}

pub(super) fn table_1(results: &Results) -> Sheet {
    let mut sheet = by_method("Table 1", PAPER_2_METHODS);
    for set in PAPER_2_PROBE_SETS {
        let name = format!("FERET, {}, published", words::probe_set(set));
        add_row(
            &mut sheet,
            name,
            PAPER_2_METHODS.map(|method| published(set, method)),
        );
    }
    add_runs(&mut sheet, &PAPER.runs(results), PAPER_2_METHODS);
    sheet.noted("Rows that are not published are ours. Yale B's gallery is lit from the front.")
}

fn pca_steps(runs: &[&Run]) -> Sheet {
    let [(ica_1, pca_1), (ica_2, pca_2)] = PCA_STEPS;
    let methods = [pca_1, ica_1, pca_2, ica_2];
    let mut sheet = by_method("ICA beside its PCA step", methods);
    add_runs(&mut sheet, runs, methods);
    sheet
}

/// One run's rows of table 1, with one number in each cell.
fn rates(run: &Run) -> Sheet {
    let header = [
        "probes",
        "count",
        "method",
        "L1",
        "L2",
        "cosine",
        "published L1",
        "published L2",
        "published cosine",
    ];
    let mut sheet = Sheet::new(format!("Rates on {}", words::place(run)), header);
    for set in run.pooled() {
        let count = set.recipes.first().map(|recipe| recipe.accuracy().total);
        for method in PAPER_2_METHODS {
            let mut row = row![words::probe_set(set.name), count, words::setting(method)];
            row.extend(ours(&set, method));
            let published = published_2(set.name, method).filter(|_| run.data.name == "feret");
            row.extend([0, 1, 2].map(|metric| published.map(|percents| percents[metric]).into()));
            sheet.push(row);
        }
    }
    sheet.trimmed()
}
