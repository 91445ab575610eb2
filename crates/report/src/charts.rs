//! Which plots a run gets, and what is in them.

use experiment::summary::{Pooled, ProbeSetResults, best, label_by, varying};
use experiment::{Cell, Curve, Histogram, Run};
use itertools::Itertools;

use crate::lines::{Lines, error_bar};
use crate::plot::{Axis, COLOURS, Plot, Series};
use crate::{confusion, words};

const MOST_RANKS: usize = 20;
const MOST_ROWS: usize = 30;
/// Error rates in percent.
const DET_TICKS: [f64; 6] = [0.01, 0.1, 1.0, 5.0, 20.0, 50.0];

/// What a CMC curve ranks.
#[derive(Clone, Copy, PartialEq)]
enum Ranked {
    People,
    Images,
}

/// A kind of plot of true accepts against false ones.
struct RocKind {
    name: &'static str,
    title: &'static str,
    x_label: &'static str,
    y_label: &'static str,
    curve: fn(&Cell) -> &Option<Curve>,
}

const VERIFICATION: RocKind = RocKind {
    name: "roc",
    title: "ROC",
    x_label: "False accepts (%)",
    y_label: "True accepts (%)",
    curve: |cell| &cell.verification,
};
const OPEN_SET: RocKind = RocKind {
    name: "open-set",
    title: "Open-set identification",
    x_label: "Strangers accepted (%)",
    y_label: "Known probes named (%)",
    curve: |cell| &cell.open_set,
};

/// All plots of one probe set, whose data and protocol are called `place`.
pub(crate) fn of_probe_set(run: &Run, place: &str, set: &ProbeSetResults<'_>) -> Vec<Plot> {
    let recipes = set.recipes.iter().collect_vec();
    let lines = Lines::of(&recipes, None);
    let plots = [
        rates(place, &recipes),
        cmc(
            place,
            &recipes,
            Ranked::People,
            run.data.people.len().clamp(2, MOST_RANKS),
        ),
        cmc(place, &recipes, Ranked::Images, MOST_RANKS),
        roc(place, &lines, &VERIFICATION),
        det(place, &lines),
        roc(place, &lines, &OPEN_SET),
        by_dimension(place, &recipes),
        explained_variance(place, &recipes),
        distances(place, &set.recipes),
        best(&set.recipes).and_then(|recipe| confusion::plot(place, recipe)),
    ];
    plots.into_iter().flatten().collect()
}

/// The plots of a run on pairs of images.
pub(crate) fn of_pairs(place: &str, set: &ProbeSetResults<'_>) -> Vec<Plot> {
    let lines = Lines::of(&set.recipes.iter().collect_vec(), None);
    [
        roc(place, &lines, &VERIFICATION),
        det(place, &lines),
        distances(place, &set.recipes),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn cmc(place: &str, recipes: &[&Pooled<'_>], ranked: Ranked, length: usize) -> Option<Plot> {
    let by_image = ranked == Ranked::Images;
    let recipes = recipes.iter().copied().filter(|recipe| {
        if by_image {
            recipe.ranks_images()
        } else {
            recipe.has_ranks()
        }
    });
    let lines = Lines::of(&recipes.collect_vec(), None);
    let series = lines.series(|recipe| {
        let rates = (1..).zip(recipe.cmc(by_image, length));
        rates
            .map(|(rank, rate)| (f64::from(rank), 100.0 * rate))
            .collect()
    });
    if series.is_empty() {
        return None;
    }
    let (name, x_label) = match ranked {
        Ranked::People => ("cmc", "Rank among people"),
        Ranked::Images => ("cmc-images", "Rank among gallery images"),
    };
    let x = Axis::whole(x_label, 1, length);
    let y = Axis::percent("Probes recognised (%)", &series);
    Some(Plot::lines(
        name,
        lines.title("Cumulative match"),
        place,
        x,
        y,
        series,
    ))
}

/// A recipe's false- and true-accept rates.
fn accept_rates(recipe: &Pooled<'_>, kind: &RocKind) -> impl Iterator<Item = (f64, f64)> + use<> {
    let rates = recipe.curve(kind.curve).map(|curve| curve.true_accepts);
    let steps = rates.into_iter().flatten().enumerate();
    steps.map(|(step, rate)| (Curve::false_accepts(step), rate.into()))
}

fn points(series: &[Series]) -> impl Iterator<Item = (f64, f64)> {
    series.iter().flat_map(|series| &series.points).copied()
}

fn roc(place: &str, lines: &Lines<'_>, kind: &RocKind) -> Option<Plot> {
    let series = lines.series(|recipe| {
        accept_rates(recipe, kind)
            .map(|(false_accepts, true_accepts)| (100.0 * false_accepts, 100.0 * true_accepts))
            .collect()
    });
    let lowest_power = points(&series)
        .map(|(x, _)| x)
        .reduce(f64::min)?
        .log10()
        .floor();
    let ticks = (lowest_power.min(1.0) as i32..=2).map(|power| 10f64.powi(power));
    let x = Axis::scaled(kind.x_label, f64::log10, ticks);
    let y = Axis::percent(kind.y_label, &series);
    Some(Plot::lines(
        kind.name,
        lines.title(kind.title),
        place,
        x,
        y,
        series,
    ))
}

fn det(place: &str, lines: &Lines<'_>) -> Option<Plot> {
    let shown =
        |rate: f64| Some(100.0 * rate).filter(|percent| (DET_TICKS[0]..=50.0).contains(percent));
    let series = lines.series(|recipe| {
        accept_rates(recipe, &VERIFICATION)
            .filter_map(|(false_accepts, true_accepts)| {
                shown(false_accepts).zip(shown(1.0 - true_accepts))
            })
            .collect()
    });
    let x = det_axis(
        "False accepts (%)",
        points(&series).map(|(x, _)| x).reduce(f64::min)?,
    );
    let y = det_axis(
        "False rejects (%)",
        points(&series).map(|(_, y)| y).reduce(f64::min)?,
    );
    Some(Plot::lines("det", lines.title("DET"), place, x, y, series))
}

/// An axis of normal deviates that starts at the last tick before `least`.
fn det_axis(label: &str, least: f64) -> Axis {
    let first = DET_TICKS
        .iter()
        .rposition(|&tick| tick <= least)
        .unwrap_or(0);
    let ticks = &DET_TICKS[first.min(DET_TICKS.len() - 2)..];
    Axis::scaled(
        label,
        |percent| eval::probit(percent / 100.0),
        ticks.iter().copied(),
    )
}

fn by_dimension(place: &str, recipes: &[&Pooled<'_>]) -> Option<Plot> {
    let line_of = |recipe: &Pooled<'_>| recipe.settings_without(&["dims"]);
    let on_each_line = recipes.iter().into_group_map_by(|recipe| line_of(recipe));
    let along = |recipe: &Pooled<'_>| {
        let with_dims = on_each_line[&line_of(recipe)]
            .iter()
            .filter_map(|&&other| Some((other.cells[0].dims?, other)));
        with_dims.sorted_by_key(|(dims, _)| *dims)
    };
    let points_of = |recipe: &Pooled<'_>| {
        along(recipe)
            .map(|(dims, other)| (dims as f64, 100.0 * other.rate()))
            .collect_vec()
    };
    let firsts = recipes.iter().copied().unique_by(|recipe| line_of(recipe));
    let firsts = firsts.filter(|recipe| points_of(recipe).len() > 1);
    let lines = Lines::of(&firsts.collect_vec(), Some("dims"));
    let series = lines.series_with_intervals(points_of, |recipe| {
        along(recipe).map(|(_, other)| error_bar(other)).collect()
    });
    let most = points(&series).map(|(dims, _)| dims).reduce(f64::max)?;
    let x = Axis::whole("Components kept", 0, most as usize);
    let y = Axis::percent("Rank-1 (%)", &series);
    let title = lines.title("Accuracy by dimension");
    Some(Plot::lines("dimensions", title, place, x, y, series).with_markers())
}

/// Each recipe's rank-1 with its interval, or those of the best ones.
fn rates(place: &str, recipes: &[&Pooled<'_>]) -> Option<Plot> {
    let scored = recipes.iter().filter(|recipe| recipe.accuracy().total > 0);
    let shown = scored
        .sorted_by(|a, b| b.rate().total_cmp(&a.rate()))
        .take(MOST_ROWS)
        .collect_vec();
    let series = vec![Series {
        points: (0..)
            .map(f64::from)
            .zip(shown.iter().map(|recipe| 100.0 * recipe.rate()))
            .collect(),
        intervals: shown.iter().map(|recipe| error_bar(recipe)).collect(),
        ..Series::default()
    }];
    let x = Axis::of_names(
        "Recipe",
        shown.iter().map(|recipe| words::recipe(&recipe.label)),
    );
    let y = Axis::percent("Rank-1 (%)", &series);
    let selection = if shown.len() < recipes.len() {
        " (best recipes)"
    } else {
        ""
    };
    let title = format!("Rank-1 with its 95% interval{selection}");
    (shown.len() > 1).then(|| Plot::lines("rates", title, place, x, y, series).in_rows())
}

fn explained_variance(place: &str, recipes: &[&Pooled<'_>]) -> Option<Plot> {
    let decomposed = recipes
        .iter()
        .filter(|recipe| !recipe.cells[0].explained.is_empty())
        .take(COLOURS.len())
        .collect_vec();
    let settings = decomposed
        .iter()
        .map(|recipe| recipe.settings_without(&["dims", "metric"]))
        .collect_vec();
    let keys = varying(&settings);
    let mut series = Vec::new();
    for (colour, (recipe, settings)) in decomposed.iter().zip(&settings).enumerate() {
        let shares = recipe.cells[0]
            .explained
            .iter()
            .map(|&share| 100.0 * f64::from(share));
        series.push(Series {
            name: words::recipe(&label_by(settings, &keys)),
            colour,
            points: (1..).map(f64::from).zip(shares).collect(),
            ..Series::default()
        });
    }
    let x = Axis::whole(
        "Principal components",
        0,
        series.iter().map(|series| series.points.len()).max()?,
    );
    let y = Axis::linear("Variance explained (%)", 0.0, 100.0);
    Some(Plot::lines(
        "variance",
        "Explained variance in the first split",
        place,
        x,
        y,
        series,
    ))
}

/// Those of the recipe with the lowest equal error rate.
fn distances(place: &str, recipes: &[Pooled<'_>]) -> Option<Plot> {
    let measured = recipes.iter().filter_map(|recipe| {
        let cell = recipe.cells[0];
        Some((
            cell.verification.as_ref()?.equal_error_rate,
            recipe,
            cell.distances.as_ref()?,
        ))
    });
    let (
        _,
        recipe,
        Histogram {
            least,
            step,
            genuine,
            impostors,
        },
    ) = measured.min_by(|(a, ..), (b, ..)| a.total_cmp(b))?;
    let mut series = Vec::new();
    for (style, (name, counts)) in [("same person", genuine), ("different people", impostors)]
        .into_iter()
        .enumerate()
    {
        let total: f64 = counts.iter().copied().map(f64::from).sum();
        let middles = (0..).map(|place| least + step * (f64::from(place) + 0.5));
        let points = middles
            .zip(counts.iter().map(|&count| 100.0 * f64::from(count) / total))
            .collect();
        series.push(Series {
            name: name.into(),
            colour: style,
            dash: style,
            points,
            ..Series::default()
        });
    }
    let x = Axis::linear("Distance", *least, least + step * genuine.len() as f64);
    let y = Axis::linear(
        "Share of comparisons (%)",
        0.0,
        points(&series).map(|(_, y)| y).fold(1.0, f64::max).ceil(),
    );
    let title = format!(
        "Genuine and impostor distances of {}",
        words::recipe(&recipe.label)
    );
    Some(Plot::lines("distances", title, place, x, y, series))
}
