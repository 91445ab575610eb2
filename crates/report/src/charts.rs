//! Which plots a run gets, and what is in them.

use crate::plot::{Axis, COLOURS, DASHES, Plot, Series};
use experiment::papers::{PAPER_1_METHODS, PAPER_2_METHODS};
use experiment::summary::place_of;
use experiment::summary::{Pooled, ProbeSetResults, find, label_by, varying};
use experiment::{Cell, Curve, Run};

const MOST_RANKS: usize = 20;
const DET_TICKS: [f64; 6] = [0.01, 0.1, 1.0, 5.0, 20.0, 50.0];

/// A line's name, colour and dash.
type Style = (String, usize, usize);

/// Recipes that differ only in face, or only in metric, share a colour. If the styles do not go
/// round, only the best recipes are drawn.
fn styled<'a, 'b>(
    recipes: &[&'b Pooled<'a>],
    left_out: &str,
) -> (Vec<(&'b Pooled<'a>, Style)>, &'static str) {
    let settings: Vec<_> = recipes
        .iter()
        .map(|pooled| pooled.settings().clone())
        .collect();
    let keys: Vec<&str> = varying(&settings)
        .into_iter()
        .filter(|key| *key != left_out)
        .collect();
    let by_dash = ["face", "metric"]
        .into_iter()
        .find(|key| keys.contains(key))
        .unwrap_or_default();
    let by_colour: Vec<&str> = keys.iter().copied().filter(|key| *key != by_dash).collect();
    let (mut colours, mut dashes) = (Vec::new(), Vec::new());
    let style = |pooled: &&'b Pooled<'a>| {
        let colour = place_of(&mut colours, label_by(pooled.settings(), &by_colour));
        (
            *pooled,
            (
                label_by(pooled.settings(), &keys),
                colour,
                place_of(&mut dashes, pooled.setting(by_dash)),
            ),
        )
    };
    let mut lines: Vec<_> = recipes.iter().map(style).collect();
    if colours.len() <= COLOURS.len() && dashes.len() <= DASHES.len() {
        return (lines, "");
    }
    let all = lines.len();
    lines.sort_by(|a, b| b.0.rate().total_cmp(&a.0.rate()));
    lines.truncate(COLOURS.len());
    lines
        .iter_mut()
        .enumerate()
        .for_each(|(place, (_, style))| (style.1, style.2) = (place, place % DASHES.len()));
    let remark = if lines.len() < all {
        " (best recipes)"
    } else {
        ""
    };
    (lines, remark)
}

fn series(
    lines: &[(&Pooled<'_>, Style)],
    points: impl Fn(&Pooled<'_>) -> Option<Vec<(f64, f64)>>,
) -> Vec<Series> {
    let one = |(pooled, (name, colour, dash)): &(&Pooled<'_>, Style)| {
        Some(Series {
            name: name.clone(),
            colour: *colour,
            dash: *dash,
            points: points(pooled)?,
        })
    };
    lines
        .iter()
        .filter_map(one)
        .filter(|series| !series.points.is_empty())
        .collect()
}

fn cmc(run: &Run, place: &str, recipes: &[&Pooled<'_>], by_image: bool) -> Option<Plot> {
    // An SVM ranks people by votes, and never images.
    let recipes: Vec<_> = recipes
        .iter()
        .copied()
        .filter(|pooled| !by_image || pooled.setting("method") != "svm")
        .collect();
    let (lines, remark) = styled(&recipes, "");
    let length = if by_image {
        MOST_RANKS
    } else {
        MOST_RANKS.min(run.data.people.len()).max(2)
    };
    let series = series(&lines, |pooled| {
        Some(
            (1..)
                .map(f64::from)
                .zip(
                    pooled
                        .cmc(by_image, length)
                        .into_iter()
                        .map(|rate| 100.0 * rate),
                )
                .collect(),
        )
    });
    let (name, unit) = if by_image {
        ("cmc-images", "gallery images")
    } else {
        ("cmc", "people")
    };
    let (x, y) = (
        Axis::whole(format!("Rank among {unit}"), 1, length),
        Axis::percent("Probes recognised (%)", &series),
    );
    (!series.is_empty()).then(|| {
        Plot::lines(
            name,
            format!("Cumulative match{remark}"),
            place,
            x,
            y,
            series,
        )
    })
}

/// Each line's false- and true-accept rates, placed by `at`.
fn tradeoffs(
    lines: &[(&Pooled<'_>, Style)],
    pick: fn(&Cell) -> &Option<Curve>,
    at: impl Fn(f64, f64) -> Option<(f64, f64)>,
) -> Vec<Series> {
    series(lines, |pooled| {
        let rates = pooled.curve(pick)?.true_accepts.into_iter().enumerate();
        Some(
            rates
                .filter_map(|(step, rate)| at(Curve::false_accepts(step), rate.into()))
                .collect(),
        )
    })
}

fn roc(
    name: &'static str,
    [title, x, y]: [&str; 3],
    place: &str,
    lines: &[(&Pooled<'_>, Style)],
    pick: fn(&Cell) -> &Option<Curve>,
) -> Option<Plot> {
    let series = tradeoffs(lines, pick, |false_accepts, true_accepts| {
        Some((false_accepts.log10(), 100.0 * true_accepts))
    });
    let lowest = series
        .iter()
        .flat_map(|series| &series.points)
        .map(|point| point.0)
        .reduce(f64::min)?
        .floor()
        .min(-1.0) as i32;
    let ticks = (lowest..=0).map(|power| {
        (
            f64::from(power),
            format!("{:.*}", (-power - 2).max(0) as usize, 10f64.powi(power + 2)),
        )
    });
    Some(Plot::lines(
        name,
        title,
        place,
        Axis::with_ticks(x, ticks.collect()),
        Axis::percent(y, &series),
        series,
    ))
}

fn det(title: String, place: &str, lines: &[(&Pooled<'_>, Style)]) -> Option<Plot> {
    let shown = |rate: f64| {
        (DET_TICKS[0] / 100.0..=0.5)
            .contains(&rate)
            .then(|| eval::probit(rate))
    };
    let series = tradeoffs(
        lines,
        |cell| &cell.verification,
        |false_accepts, true_accepts| shown(false_accepts).zip(shown(1.0 - true_accepts)),
    );
    let axis = |label: &str, least: f64| {
        let ticks: Vec<_> = DET_TICKS
            .iter()
            .map(|tick| (eval::probit(tick / 100.0), tick.to_string()))
            .collect();
        Axis::with_ticks(
            label,
            ticks[ticks
                .iter()
                .rposition(|tick| tick.0 <= least)
                .unwrap_or(0)
                .min(ticks.len() - 2)..]
                .into(),
        )
    };
    let (x, y) = series
        .iter()
        .flat_map(|series| &series.points)
        .copied()
        .reduce(|a, b| (a.0.min(b.0), a.1.min(b.1)))?;
    Some(Plot::lines(
        "det",
        title,
        place,
        axis("False accepts (%)", x),
        axis("False rejects (%)", y),
        series,
    ))
}

fn by_dimension(place: &str, recipes: &[&Pooled<'_>]) -> Option<Plot> {
    let same_line = |a: &Pooled<'_>, b: &Pooled<'_>| {
        a.settings()
            .iter()
            .all(|(key, value)| key == "dims" || b.setting(key) == value)
    };
    let line = |own: &Pooled<'_>| {
        let same = recipes.iter().filter(|other| same_line(own, other));
        let mut points: Vec<_> = same
            .filter_map(|other| Some((other.cells[0].dims? as f64, 100.0 * other.rate())))
            .collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        (points.len() > 1).then_some(points)
    };
    let mut firsts: Vec<&Pooled<'_>> = Vec::new();
    for pooled in recipes {
        if !firsts.iter().any(|first| same_line(first, pooled)) && line(pooled).is_some() {
            firsts.push(pooled);
        }
    }
    let (lines, remark) = styled(&firsts, "dims");
    let series = series(&lines, line);
    let most = series
        .iter()
        .flat_map(|series| &series.points)
        .map(|point| point.0)
        .reduce(f64::max)?;
    let (x, y) = (
        Axis::whole("Components kept", 0, most as usize),
        Axis::percent("Rank-1 (%)", &series),
    );
    Some(
        Plot::lines(
            "dimensions",
            format!("Accuracy by dimension{remark}"),
            place,
            x,
            y,
            series,
        )
        .with_markers(),
    )
}

pub(super) fn of_probe_set(
    run: &Run,
    (name, recipes): &ProbeSetResults<'_>,
    named: bool,
) -> Vec<Plot> {
    let place = &if named {
        format!("{}, {name}", run.place())
    } else {
        run.place()
    };
    let recipes: Vec<&Pooled<'_>> = recipes.iter().collect();
    let (lines, remark) = styled(&recipes, "");
    let (verification, open) = (
        format!("ROC{remark}"),
        format!("Open-set identification{remark}"),
    );
    let plots = [
        cmc(run, place, &recipes, false),
        cmc(run, place, &recipes, true),
        roc(
            "roc",
            [&verification, "False accepts (%)", "True accepts (%)"],
            place,
            &lines,
            |cell| &cell.verification,
        ),
        det(format!("DET{remark}"), place, &lines),
        roc(
            "open-set",
            [&open, "Strangers accepted (%)", "Known probes named (%)"],
            place,
            &lines,
            |cell| &cell.open_set,
        ),
        by_dimension(place, &recipes),
    ];
    plots.into_iter().flatten().collect()
}

pub(super) fn of_paper_1(run: &Run, recipes: &[Pooled<'_>]) -> Vec<Plot> {
    let bars = [("full", "full face"), ("ahf", "average-half-face")]
        .into_iter()
        .enumerate()
        .map(|(colour, (face, name))| {
            let rates = (0..).zip(PAPER_1_METHODS).filter_map(|(at, method)| {
                Some((
                    f64::from(at),
                    100.0 * find(recipes, &[("method", method), ("face", face)])?.rate(),
                ))
            });
            Series {
                name: name.into(),
                colour,
                dash: 0,
                points: rates.collect(),
            }
        });
    let bars = Plot::bars(
        "bars",
        "Full face against half-face",
        &run.place(),
        &PAPER_1_METHODS,
        bars.collect(),
    );
    std::iter::once(bars)
        .chain(cmc(
            run,
            &run.place(),
            &recipes.iter().collect::<Vec<_>>(),
            true,
        ))
        .collect()
}

pub(super) fn of_paper_2(run: &Run, (name, recipes): &ProbeSetResults<'_>) -> Option<Plot> {
    let recipes: Vec<_> = recipes
        .iter()
        .filter(|pooled| PAPER_2_METHODS.contains(&pooled.setting("method")))
        .collect();
    cmc(run, &format!("{}, {name}", run.place()), &recipes, false)
}
