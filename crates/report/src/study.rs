//! The symmetry study's tables, and the conclusions that follow from them.

use std::collections::BTreeMap;

use eval::Accuracy;

use crate::claims::Verdict;
use crate::plot::{Axis, Plot, Series};
use crate::{Section, runs};
use experiment::Entry::{self, Percent, Points};
use experiment::summary::{Pooled, best, find};
use experiment::{SHIFTS, WEIGHTS};
use experiment::{SampleSummary, Sheet, Study};

/// Each method that is studied, and what the tables call it.
const FAMILIES: [(&str, &str); 3] = [("pca", "PCA"), ("lda", "LDA"), ("wccn", "default recipe")];
/// Light angles are grouped in bands of this many degrees.
const BAND: f32 = 20.0;

/// One method at each weight.
struct Family<'a> {
    name: &'static str,
    method: &'static str,
    by_weight: Vec<&'a Pooled<'a>>,
}

impl<'a> Family<'a> {
    fn half(&self) -> &'a Pooled<'a> {
        self.by_weight[0]
    }

    fn full(&self) -> &'a Pooled<'a> {
        self.by_weight[WEIGHTS.len() - 1]
    }
}

pub(super) fn section(study: &Study) -> Section<'_> {
    let (run, place) = (&study.run, study.run.place());
    let mut section = Section {
        title: format!("Symmetry study: {place}"),
        ..runs::frame(run)
    };
    // Probe sets are pooled; the table by condition takes them apart again.
    let mut sets = run.pooled().into_iter().map(|set| set.recipes);
    let mut recipes = sets.next().unwrap_or_default();
    sets.for_each(|set| {
        recipes
            .iter_mut()
            .zip(set)
            .for_each(|(all, own)| all.cells.extend(own.cells))
    });
    let families = FAMILIES.iter().filter_map(|&(method, name)| {
        let by_weight = WEIGHTS
            .iter()
            .map(|weight| find(&recipes, &[("method", method), ("weight", weight)]));
        Some(Family {
            name,
            method,
            by_weight: by_weight.collect::<Option<_>>()?,
        })
    });
    let families: Vec<Family<'_>> = families.collect();

    weights(&mut section, &place, &families, &recipes);
    breakdown(&mut section, &place, &families, "condition", |sample| {
        sample.condition.clone().map(|name| (0, name))
    });
    breakdown(&mut section, &place, &families, "light angle", |sample| {
        let band = (sample.light_angle? / BAND + 1e-4).floor();
        Some((
            band as usize,
            format!("{} to {} degrees", band * BAND, (band + 1.0) * BAND),
        ))
    });
    variation(&mut section, &place, study);
    misplaced_axis(&mut section, &place, &families, &recipes);
    choices(&mut section, &place, study);
    savings(&mut section, study, &recipes);
    section
}

fn rate(pooled: Option<&Pooled<'_>>) -> Entry {
    pooled
        .map(|pooled| Percent(pooled.rate()))
        .unwrap_or_default()
}

fn weights(
    section: &mut Section<'_>,
    place: &str,
    families: &[Family<'_>],
    recipes: &[Pooled<'_>],
) {
    let header = [
        "method",
        "0 (half)",
        "0.25",
        "0.5",
        "0.75",
        "1 (full)",
        "left",
        "right",
        "full + mirrors",
        "half is better",
    ];
    let mut sheet = Sheet::new(
        format!("Rank-1 in percent by the weight of asymmetry: {place}"),
        header,
    );
    let gains: Vec<_> = families
        .iter()
        .map(|family| family.half().against(family.full()))
        .collect();
    let (mut outcomes, mut peaks) = (Vec::new(), Vec::new());
    for ((family, gain), verdict) in families.iter().zip(&gains).zip(Verdict::of_each(&gains)) {
        let control = |key, value| rate(find(recipes, &[("method", family.method), (key, value)]));
        let rates = family.by_weight.iter().map(|pooled| Percent(pooled.rate()));
        let controls = [
            control("face", "left"),
            control("face", "right"),
            control("mirror", "true"),
            verdict.words().into(),
        ];
        sheet.push(
            std::iter::once(family.name.into())
                .chain(rates)
                .chain(controls),
        );
        let certainty = if verdict == Verdict::NotSignificant {
            "not significant"
        } else {
            "significant"
        };
        outcomes.push(format!(
            "{} points with {} ({certainty})",
            Points(gain.gain),
            family.name
        ));
        peaks.extend(
            best(family.by_weight.iter().copied())
                .map(|top| format!("{} for {}", top.setting("weight"), family.name)),
        );
    }
    section.conclusions.push(format!(
        "Against the full face, the half-face scores {}.",
        outcomes.join(", ")
    ));
    section.conclusions.push(format!(
        "In hindsight, the lowest weight that does best is {}.",
        peaks.join(", ")
    ));
    section.tables.push(sheet.noted("Left and right are single halves. Full + mirrors adds each training and gallery image's mirror image."));

    let series = families.iter().enumerate().map(|(colour, family)| {
        let points = (0..).zip(&family.by_weight).map(|(step, pooled)| {
            (
                f64::from(step) / (WEIGHTS.len() - 1) as f64,
                100.0 * pooled.rate(),
            )
        });
        Series {
            name: family.name.into(),
            colour,
            dash: 0,
            points: points.collect(),
        }
    });
    let series: Vec<Series> = series.collect();
    let x = Axis::linear("Weight of asymmetry (0 half-face, 1 full face)", 0.0, 1.0);
    section.plots.push(
        Plot::lines(
            "weight",
            "Accuracy by weight",
            place,
            x,
            Axis::percent("Rank-1 (%)", &series),
            series,
        )
        .with_markers(),
    );
}

/// The half-face's gain in each group of probes. `key` gives a group's order and name.
fn breakdown(
    section: &mut Section<'_>,
    place: &str,
    families: &[Family<'_>],
    what: &str,
    key: fn(&SampleSummary) -> Option<(usize, String)>,
) {
    let tallies: Vec<[BTreeMap<_, Accuracy>; 2]> = families
        .iter()
        .map(|family| [family.full().by(key), family.half().by(key)])
        .collect();
    let Some([groups, _]) = tallies.first().filter(|[groups, _]| groups.len() > 1) else {
        return;
    };
    let columns = families
        .iter()
        .flat_map(|family| [format!("{} full", family.name), "gain".into()]);
    let mut sheet = Sheet::new(
        format!("The half-face's gain by {what}: {place}"),
        [what.into(), "probes".into()].into_iter().chain(columns),
    );
    let mut gains = Vec::new();
    for (group, accuracy) in groups {
        let mut row = experiment::row![&group.1, accuracy.total];
        for (family, faces) in families.iter().zip(&tallies) {
            let [full, half] = faces
                .each_ref()
                .map(|groups| groups.get(group).map_or(0.0, |accuracy| accuracy.rate()));
            row.extend([Percent(full), Points(half - full)]);
            gains.push((
                half - full,
                format!(
                    "{} ({} points with {})",
                    group.1,
                    Points(half - full),
                    family.name
                ),
            ));
        }
        sheet.push(row);
    }
    gains.sort_by(|a, b| a.0.total_cmp(&b.0));
    let most = |verb: &str, found: Option<&(f64, String)>| {
        found.map_or(format!("{verb} nowhere"), |found| {
            format!("{verb} most at {}", found.1)
        })
    };
    let (gain, loss) = (
        most("gains", gains.last().filter(|gain| gain.0 > 0.0)),
        most("loses", gains.first().filter(|gain| gain.0 < 0.0)),
    );
    section
        .conclusions
        .push(format!("By {what}, the half-face {gain} and {loss}."));
    section.details.push(
        sheet.noted("Rank-1 in percent for the full face, and the points that the half-face adds."),
    );
}

fn variation(section: &mut Section<'_>, place: &str, study: &Study) {
    let header = [
        "features",
        "between people, even",
        "between people, odd",
        "within people, even",
        "within people, odd",
    ];
    let mut sheet = Sheet::new(
        format!("Where the variation lies, in percent: {place}"),
        header,
    );
    for variation in &study.variation {
        sheet.push(
            std::iter::once(Entry::from(&variation.features)).chain(
                variation
                    .between
                    .into_iter()
                    .chain(variation.within)
                    .map(Percent),
            ),
        );
    }
    if let Some(pixels) = study.variation.first() {
        let [between, within] = [pixels.between, pixels.within]
            .map(|[even, odd]| odd / (even + odd).max(f64::MIN_POSITIVE));
        let balance = if within > between {
            "more noise than identity"
        } else {
            "more identity than noise"
        };
        section.conclusions.push(format!(
            "In pixels, the odd part holds {}% of the variation between people and {}% of that within them, so the half-face drops {balance}.",
            Percent(between),
            Percent(within)
        ));
    }
    section
        .details
        .push(sheet.noted("Over all images. The half-face keeps the even part."));
}

fn misplaced_axis(
    section: &mut Section<'_>,
    place: &str,
    families: &[Family<'_>],
    recipes: &[Pooled<'_>],
) {
    let shifted = |shift: &&'static str| {
        let face = |face| find(recipes, &[("shift", shift), ("face", face)]);
        Some((*shift, face("full")?.rate(), face("ahf")?.rate()))
    };
    let exact = families
        .first()
        .map(|pca| ("0", pca.full().rate(), pca.half().rate()));
    let rows: Vec<_> = exact
        .into_iter()
        .chain(SHIFTS.iter().filter_map(shifted))
        .collect();
    let mut sheet = Sheet::new(
        format!("PCA with a misplaced axis: {place}"),
        ["pixels off", "full", "half", "gain"],
    );
    rows.iter().for_each(|&(shift, full, half)| {
        sheet.push(experiment::row![
            shift,
            Percent(full),
            Percent(half),
            Points(half - full),
        ])
    });
    if let [first, .., last] = rows[..] {
        let (before, after) = (Points(first.2 - first.1), Points(last.2 - last.1));
        section.conclusions.push(format!(
            "With the axis {} pixels off, PCA's gain goes from {before} to {after} points.",
            last.0
        ));
    }
    section.details.push(
        sheet.noted(
            "Rank-1 in percent, with every image's window moved sideways by the same amount.",
        ),
    );
}

fn choices(section: &mut Section<'_>, place: &str, study: &Study) {
    let mut groups = BTreeMap::<usize, Vec<_>>::new();
    study.choices.iter().for_each(|choice| {
        groups
            .entry(choice.side_lit.len())
            .or_default()
            .push(choice)
    });
    if groups.is_empty() {
        return;
    }
    let header = [
        "side-lit probe conditions",
        "choices",
        "full",
        "half",
        "gain",
        "half ahead",
        "half behind",
    ];
    let mut sheet = Sheet::new(
        format!("PCA over every choice of three probe conditions: {place}"),
        header,
    );
    let mut gains = Vec::new();
    for (side_lit, choices) in &groups {
        let [full, half] = [false, true].map(|half| {
            choices
                .iter()
                .map(|own| if half { own.half } else { own.full })
                .sum::<f64>()
                / choices.len() as f64
        });
        let [ahead, behind] = [1.0, -1.0].map(|sign| {
            choices
                .iter()
                .filter(|own| sign * (own.half - own.full) > 0.0)
                .count()
        });
        sheet.push(experiment::row![
            *side_lit,
            choices.len(),
            Percent(full),
            Percent(half),
            Points(half - full),
            ahead,
            behind,
        ]);
        gains.push(format!(
            "{} points with {side_lit} lit from the side",
            Points(half - full)
        ));
    }
    let names: std::collections::BTreeSet<&str> = study
        .choices
        .iter()
        .flat_map(|choice| &choice.side_lit)
        .map(String::as_str)
        .collect();
    let names = if names.is_empty() {
        "none".into()
    } else {
        Vec::from_iter(names).join(", ")
    };
    section.conclusions.push(format!(
        "Over all {} choices of three probe conditions, PCA's mean gain is {}.",
        study.choices.len(),
        gains.join(", ")
    ));
    section.details.push(sheet.noted(format!(
        "Mean rank-1 in percent. Side-lit conditions are found by their asymmetry: {names}."
    )));
}

fn savings(section: &mut Section<'_>, study: &Study, recipes: &[Pooled<'_>]) {
    let values = |face| Some(find(recipes, &[("method", "pca"), ("face", face)])?.cells[0].values);
    if let Some((half, full)) = values("ahf").zip(values("full")) {
        section.conclusions.push(format!(
            "The half-face has {half} values against {full}, which halves a stored basis. Its sums need one more bit, so an 8-bit \
             image shrinks to {}%. Templates stay the same size.",
            Percent(9.0 * half as f64 / (8.0 * full as f64))
        ));
    }
    section.notes.extend(study.timing());
}
