//! Which plots a run gets, and what is in them.

use experiment::summary::{Pooled, ProbeSetResults};
use experiment::{Cell, Curve, Run};
use itertools::Itertools;

use crate::lines::Lines;
use crate::plot::{Axis, Plot, Series};

const MOST_RANKS: usize = 20;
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
    ];
    plots.into_iter().flatten().collect()
}

/// The plots of a run on pairs of images.
pub(crate) fn of_pairs(place: &str, set: &ProbeSetResults<'_>) -> Vec<Plot> {
    let lines = Lines::of(&set.recipes.iter().collect_vec(), None);
    [roc(place, &lines, &VERIFICATION), det(place, &lines)]
        .into_iter()
        .flatten()
        .collect()
}

fn cmc(place: &str, recipes: &[&Pooled<'_>], ranked: Ranked, length: usize) -> Option<Plot> {
    let by_image = ranked == Ranked::Images;
    let recipes = recipes
        .iter()
        .copied()
        .filter(|recipe| !by_image || recipe.ranks_images());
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
            .map(|(false_accepts, true_accepts)| (false_accepts.log10(), 100.0 * true_accepts))
            .collect()
    });
    let lowest_power = points(&series).map(|(x, _)| x).reduce(f64::min)?.floor();
    let ticks = (lowest_power.min(-1.0) as i32..=0).map(|power| {
        let decimals = (-power - 2).max(0) as usize;
        (
            f64::from(power),
            format!("{:.decimals$}", 10f64.powi(power + 2)),
        )
    });
    let x = Axis::with_ticks(kind.x_label, ticks.collect());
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
    let deviate = |rate: f64| {
        (DET_TICKS[0] / 100.0..=0.5)
            .contains(&rate)
            .then(|| eval::probit(rate))
    };
    let series = lines.series(|recipe| {
        accept_rates(recipe, &VERIFICATION)
            .filter_map(|(false_accepts, true_accepts)| {
                deviate(false_accepts).zip(deviate(1.0 - true_accepts))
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
    let ticks = DET_TICKS.map(|percent| (eval::probit(percent / 100.0), percent.to_string()));
    let first = ticks
        .iter()
        .rposition(|(deviate, _)| *deviate <= least)
        .unwrap_or(0);
    Axis::with_ticks(label, ticks[first.min(ticks.len() - 2)..].into())
}

fn by_dimension(place: &str, recipes: &[&Pooled<'_>]) -> Option<Plot> {
    let line_of = |recipe: &Pooled<'_>| recipe.settings_without(&["dims"]);
    let on_each_line = recipes.iter().into_group_map_by(|recipe| line_of(recipe));
    let points_of = |recipe: &Pooled<'_>| {
        let points = on_each_line[&line_of(recipe)]
            .iter()
            .filter_map(|other| Some((other.cells[0].dims? as f64, 100.0 * other.rate())));
        points.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec()
    };
    let firsts = recipes.iter().copied().unique_by(|recipe| line_of(recipe));
    let firsts = firsts.filter(|recipe| points_of(recipe).len() > 1);
    let lines = Lines::of(&firsts.collect_vec(), Some("dims"));
    let series = lines.series(points_of);
    let most = points(&series).map(|(dims, _)| dims).reduce(f64::max)?;
    let x = Axis::whole("Components kept", 0, most as usize);
    let y = Axis::percent("Rank-1 (%)", &series);
    let title = lines.title("Accuracy by dimension");
    Some(Plot::lines("dimensions", title, place, x, y, series).with_markers())
}
