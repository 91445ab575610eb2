//! Paper 1's table and figures.

use experiment::Entry::{self, PValue, Percent, Points};
use experiment::papers::{PAPER_1_METHODS, Paper, published_1};
use experiment::summary::{Comparison, ProbeSetResults, corrected};
use experiment::text::for_file_name;
use experiment::{Results, Run, Sheet, Strip, row};
use itertools::Itertools;

use super::{caveat, face_figure};
use crate::lines::{Lines, error_bar};
use crate::plot::{Axis, Plot, Series};
use crate::{Section, words};

const PAPER: Paper = Paper::HalfFace;
const FACES: [&str; 2] = ["full", "ahf"];
/// The furthest rank that the paper names. A curve goes on until every probe is recognised.
const LEAST_RANKS: usize = 50;
/// The points of a CMC curve for each tenfold rise in rank.
const POINTS_PER_DECADE: f64 = 40.0;

pub(super) fn sections(results: &Results) -> Vec<Section> {
    let runs = PAPER.runs(results);
    let table = Section {
title: "Table 1: Rank-1 with each face".into(),
introduction: "Each cell has the full face and then the half-face. The paper gives no order for Yale's \"first 8\" images, so two likely orders and many random splits are run.".into(),
tables: vec![table_1(results)],
details: runs.iter().filter_map(|run| gains(run)).collect(),
notes: runs.iter().filter_map(|run| caveat(run)).collect(),
..Section::default()
};
    let mut bars = Section {
        title: "Figures 2 to 4: Rank-1 on each database".into(),
        introduction: "Pale bars are the paper's, and solid bars are ours.".into(),
        ..Section::default()
    };
    let mut curves = Section {
title: "Figures 5 to 7: Cumulative match".into(),
introduction: "How often the right person is among the nearest gallery images. The half-face is dashed. The paper gives these curves only as pictures, and has none for the SVM.".into(),
..Section::default()
};
    let mut others = runs.clone();
    for (place, database) in PAPER.databases().iter().enumerate() {
        let run = PAPER.run_on(results, database);
        others.retain(|other| other.data.name != *database || run.is_none());
        bars.plots
            .push(bar_chart(&format!("Figure {}", place + 2), database, run));
        match run {
            Some(run) => curves
                .plots
                .extend(cmc(&format!("Figure {}", place + 5), run)),
            None => curves.notes.push(format!(
                "Figure {} needs {}, which was not run.",
                place + 5,
                words::data(database)
            )),
        }
    }
    for run in others {
        bars.plots.push(bar_chart("Further data", "", Some(run)));
        curves.plots.extend(cmc("Further data", run));
    }
    let halves = face_figure(
        results,
        PAPER,
        Strip::HALVES,
        "Figure 1: A face and its halves",
        "The face is centred on its mirror axis, cut in two, and averaged.",
    );
    vec![halves, table, bars, curves]
}

/// Both faces' rates, as shares.
fn ours(set: &ProbeSetResults<'_>, method: &str) -> Option<[f64; 2]> {
    let [full, half] = FACES.map(|face| Some(set.with_face(method, face)?.rate()));
    Some([full?, half?])
}

fn published(database: &str, method: &str) -> Option<[f64; 2]> {
    Some(published_1(database, method)?.map(|percent| percent / 100.0))
}

pub(super) fn table_1(results: &Results) -> Sheet {
    let header = ["data"]
        .into_iter()
        .chain(PAPER_1_METHODS.map(words::setting));
    let mut sheet = Sheet::new("Table 1: rank-1 in percent, full face / half-face", header);
    let mut add_row = |name: String, rates: &dyn Fn(&str) -> Option<[f64; 2]>| {
        let entry = |method| rates(method).map(|both| Entry::Several(both.map(Percent).into()));
        sheet.push(
            [
                row![name],
                PAPER_1_METHODS.map(|method| entry(method).into()).into(),
            ]
            .concat(),
        );
    };
    let runs = PAPER.runs(results);
    let names = PAPER
        .databases()
        .iter()
        .copied()
        .chain(runs.iter().map(|run| run.data.name.as_str()));
    // The generated range faces follow the database that they stand in for.
    for name in names
        .unique()
        .sorted_by_key(|name| !PAPER.databases().contains(name) && *name != "synthetic-range")
    {
        if PAPER.databases().contains(&name) {
            add_row(format!("{}, published", words::data(name)), &|method| {
                published(name, method)
            });
        }
        for run in runs.iter().filter(|run| run.data.name == name) {
            let sets = run.pooled();
            let mark = if run.data.not_comparable.is_some() {
                " (not comparable)"
            } else {
                ""
            };
            add_row(words::place(run) + mark, &|method| {
                ours(sets.first()?, method)
            });
        }
    }
    sheet.noted(format!(
        "Rows that are not published are ours. {}",
        words::GALLERIES
    ))
}

/// The half-face's gain on one run, with its uncertainty.
fn gains(run: &Run) -> Option<Sheet> {
    let set = run.pooled().into_iter().next()?;
    let header = [
        "method",
        "full face",
        "half-face",
        "gain",
        "95%",
        "people p",
        "McNemar p",
        "corrected p",
        "published full face",
        "published half-face",
    ];
    let mut sheet = Sheet::new(format!("Gains on {}", words::place(run)), header);
    let recipes = PAPER_1_METHODS.map(|method| {
        set.with_face(method, FACES[0])
            .zip(set.with_face(method, FACES[1]))
    });
    let recipes: Vec<_> = recipes.into_iter().collect::<Option<_>>()?;
    let comparisons = recipes
        .iter()
        .map(|(full, half)| half.against(full))
        .collect_vec();
    let corrected = corrected(&comparisons, comparisons.len());
    for (place, method) in PAPER_1_METHODS.into_iter().enumerate() {
        let (full, half) = recipes[place];
        let Comparison {
            gain,
            by_person,
            mcnemar,
        } = comparisons[place];
        let published = published(&run.data.name, method);
        sheet.push(row![
            words::setting(method),
            Percent(full.rate()),
            Percent(half.rate()),
            Points(gain),
            Entry::span(by_person.map(|difference| difference.interval), Points),
            by_person.map(|difference| PValue(difference.p)),
            mcnemar.map(PValue),
            PValue(corrected[place]),
            published.map(|[full, _]| Percent(full)),
            published.map(|[_, half]| Percent(half)),
        ]);
    }
    let probes = set.recipes.first()?.accuracy().total;
    Some(sheet.trimmed().noted(format!("Rank-1 in percent, of {probes} answers. The larger p is corrected by Holm's method for the six methods.")))
}

/// The bars of both faces, or none if there are no `rates`.
fn bars(source: &str, is_pale: bool, rates: impl Fn(&str) -> Option<[f64; 2]>) -> Vec<Series> {
    let mut all = Vec::new();
    for (colour, face) in FACES.into_iter().enumerate() {
        let height = |(place, method)| Some((f64::from(place), 100.0 * rates(method)?[colour]));
        let points = (0..).zip(PAPER_1_METHODS).filter_map(height).collect_vec();
        if !points.is_empty() {
            all.push(Series {
                name: format!("{source}, {}", words::setting(face)),
                colour,
                dash: is_pale.into(),
                points,
                ..Series::default()
            });
        }
    }
    all
}

fn file_name(figure: &str, what: &str, data: &str) -> String {
    for_file_name(&format!("{figure} {what} {data}"))
}

fn bar_chart(figure: &str, database: &str, run: Option<&Run>) -> Plot {
    let sets = run.map(Run::pooled).unwrap_or_default();
    let mut series = bars("published", true, |method| published(database, method));
    for mut own in bars("ours", false, |method| ours(sets.first()?, method)) {
        let recipe = |&(place, _): &(f64, f64)| {
            sets.first()?
                .with_face(PAPER_1_METHODS[place as usize], FACES[own.colour])
        };
        own.intervals = own
            .points
            .iter()
            .map(|point| error_bar(recipe(point)?))
            .collect();
        series.push(own);
    }
    let place = run.map_or_else(
        || format!("{}, which was not run", words::data(database)),
        words::place,
    );
    let name = file_name(figure, "rank-1", run.map_or(database, |run| &run.data.name));
    Plot::bars(
        &name,
        &format!("{figure}. Full face and half-face"),
        &place,
        &PAPER_1_METHODS.map(words::setting),
        series,
    )
}

fn cmc(figure: &str, run: &Run) -> Option<Plot> {
    let set = run.pooled().into_iter().next()?;
    let recipes = set
        .recipes
        .iter()
        .filter(|recipe| recipe.ranks_images())
        .collect_vec();
    let cells = recipes.iter().flat_map(|recipe| &recipe.cells);
    let worst = *cells.flat_map(|cell| &cell.answers.rank_by_image).max()? as usize;
    // No gallery has more images than the data, or their mirror images too.
    let x = Axis::logarithmic(
        "Rank among gallery images",
        worst.min(2 * run.data.samples.len()).max(LEAST_RANKS),
    );
    let steps = 0..=(x.end().log10() * POINTS_PER_DECADE).round() as u32;
    let ranks = steps
        .map(|step| 10f64.powf(f64::from(step) / POINTS_PER_DECADE).round() as usize)
        .dedup()
        .collect_vec();
    let series = Lines::of(&recipes, None).series(|recipe| {
        let rates = recipe.cmc(true, ranks[ranks.len() - 1]);
        ranks
            .iter()
            .map(|&rank| (rank as f64, 100.0 * rates[rank - 1]))
            .collect()
    });
    let y = Axis::percent("Probes recognised (%)", &series);
    Some(Plot::lines(
        &file_name(figure, "cmc", &run.data.name),
        format!("{figure}. Cumulative match"),
        &words::place(run),
        x,
        y,
        series,
    ))
}
