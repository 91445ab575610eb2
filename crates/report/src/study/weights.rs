//! From the half-face to the full face: weights, controls, a misplaced axis, and what is saved.

use experiment::Entry::{self, Percent, Points};
use experiment::summary::{LEVEL, Pooled, best, corrected, find};
use experiment::{SHIFTS, Sheet, Study, WEIGHTS, row};
use itertools::Itertools;

use super::{Family, interval};
use crate::lines::error_bar;
use crate::plot::{Axis, Plot, Series};
use crate::{Section, words};

pub(super) fn add_weights(
    section: &mut Section,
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
        "gain",
        "95%",
    ];
    let mut sheet = Sheet::new(
        format!("Rank-1 in percent by the weight of asymmetry: {place}"),
        header,
    );
    for family in families {
        let control = |setting| find(recipes, &[("method", family.method), setting]);
        let controls = [("face", "left"), ("face", "right"), ("mirror", "true")].map(control);
        let gain = family.gain();
        let mut row = row![family.name];
        row.extend(family.by_weight.iter().map(|recipe| Percent(recipe.rate())));
        row.extend(controls.map(|recipe| Entry::from(recipe.map(|recipe| Percent(recipe.rate())))));
        row.extend([Points(gain.gain), interval(&gain)]);
        sheet.push(row);
    }
    section.tables.push(sheet.noted("Left and right are single halves. Full + mirrors adds each training and gallery image's mirror image. The gain is the half-face's over the full face."));
    section
        .conclusions
        .extend([gains_sentence(place, families), peaks_sentence(families)]);
    section.plots.push(by_weight(place, families));
}

fn gains_sentence(place: &str, families: &[Family<'_>]) -> String {
    let gains = families.iter().map(Family::gain).collect_vec();
    let mut outcomes = Vec::new();
    for ((family, gain), p) in families
        .iter()
        .zip(&gains)
        .zip(corrected(&gains, gains.len()))
    {
        let certainty = if p < LEVEL {
            "significant"
        } else {
            "within chance"
        };
        outcomes.push(format!(
            "{} points with {} ({certainty}, corrected p {})",
            Points(gain.gain),
            family.name,
            Entry::PValue(p)
        ));
    }
    format!(
        "With this gallery ({place}), the half-face scores {}.",
        words::list(outcomes)
    )
}

fn peaks_sentence(families: &[Family<'_>]) -> String {
    let peak = |family: &Family<'_>| {
        let top = best(family.by_weight.iter().copied())?;
        Some(format!("{} for {}", top.setting("weight"), family.name))
    };
    format!(
        "In hindsight, the lowest weight that does best is {}.",
        words::list(families.iter().filter_map(peak))
    )
}

fn by_weight(place: &str, families: &[Family<'_>]) -> Plot {
    let mut series = Vec::new();
    for (colour, family) in families.iter().enumerate() {
        let point = |(step, recipe): (usize, &&Pooled<'_>)| {
            (
                step as f64 / (WEIGHTS.len() - 1) as f64,
                100.0 * recipe.rate(),
            )
        };
        series.push(Series {
            name: family.name.into(),
            colour,
            dash: 0,
            points: family.by_weight.iter().enumerate().map(point).collect(),
            intervals: family
                .by_weight
                .iter()
                .map(|recipe| error_bar(recipe))
                .collect(),
        });
    }
    let x = Axis::linear("Weight of asymmetry (0 half-face, 1 full face)", 0.0, 1.0);
    let y = Axis::percent("Rank-1 (%)", &series);
    Plot::lines("weight", "Accuracy by weight", place, x, y, series).with_markers()
}

/// The half-face after a network, and before it.
pub(super) fn add_embeddings(section: &mut Section, place: &str, recipes: &[Pooled<'_>]) {
    let with = |features, face| find(recipes, &[("features", features), ("face", face)]);
    let [Some(plain), Some(after), Some(before)] = [
        with("embedding", "full"),
        with("embedding", "ahf"),
        with("symmetric-embedding", "full"),
    ] else {
        return;
    };
    let mut sheet = Sheet::new(
        format!("The half-face with a network: {place}"),
        ["embedding", "correct", "rank-1 %", "gain", "95%"],
    );
    for (name, recipe) in [
        ("of the face", plain),
        ("mirror mean", after),
        ("of the symmetrised pixels", before),
    ] {
        let gain = (recipe.recipe != plain.recipe).then(|| recipe.against(plain));
        sheet.push(row![
            name,
            Entry::Fraction(recipe.accuracy()),
            Percent(recipe.rate()),
            gain.map(|gain| Points(gain.gain)),
            gain.as_ref().map(interval)
        ]);
    }
    section.tables.push(sheet.noted("The mirror mean averages the embeddings of a face and of its mirror image. Symmetrising averages their pixels first."));
    section.conclusions.push(format!("With a network's embeddings, the mirror mean scores {} points, and symmetrising the pixels first {}.", Points(after.rate() - plain.rate()), Points(before.rate() - plain.rate())));
}

pub(super) fn add_misplaced_axis(
    section: &mut Section,
    place: &str,
    families: &[Family<'_>],
    recipes: &[Pooled<'_>],
) {
    let Some(pca) = families.first() else {
        return;
    };
    let mut sheet = Sheet::new(
        format!("PCA with a misplaced axis: {place}"),
        ["pixels off", "full face", "half-face", "gain"],
    );
    let mut add_row = |shift: &str, full: &Pooled<'_>, half: &Pooled<'_>| {
        let gain = half.rate() - full.rate();
        sheet.push(row![
            shift,
            Percent(full.rate()),
            Percent(half.rate()),
            Points(gain)
        ]);
        Points(gain)
    };
    let exact_gain = add_row("0", pca.full(), pca.half());
    let mut furthest = None;
    for shift in SHIFTS {
        let with_face = |face| find(recipes, &[("shift", shift), ("face", face)]);
        if let Some((full, half)) = with_face("full").zip(with_face("ahf")) {
            let gain = add_row(shift, full, half);
            furthest = Some(format!(
                "With the axis {shift} pixels off, PCA's gain goes from {exact_gain} to {gain} points."
            ));
        }
    }
    section.conclusions.extend(furthest);
    section.details.push(
        sheet.noted(
            "Rank-1 in percent, with every image's window moved sideways by the same amount.",
        ),
    );
}

pub(super) fn add_savings(section: &mut Section, study: &Study, recipes: &[Pooled<'_>]) {
    let values = |face| Some(find(recipes, &[("method", "pca"), ("face", face)])?.cells[0].values);
    if let Some((half, full)) = values("ahf").zip(values("full")) {
        section.conclusions.push(format!(
"The half-face has {half} values against {full}, which halves a stored basis. Its sums need one more bit, so an 8-bit image shrinks to {}%. Templates stay the same size.",
Percent(9.0 * half as f64 / (8.0 * full as f64))
));
    }
    section.notes.extend(study.timing());
}
