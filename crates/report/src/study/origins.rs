//! Where the half-face's gain comes from: the odd part's variation, and probes that are lit from one side.

use std::collections::BTreeMap;

use experiment::Entry::{Percent, Points};
use experiment::{ConditionChoice, Sheet, Study, row};
use itertools::Itertools;

use crate::{Section, words};

pub(super) fn add_variation(section: &mut Section, place: &str, study: &Study) {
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
        let mut row = row![words::setting(&variation.features)];
        row.extend(
            variation
                .between
                .into_iter()
                .chain(variation.within)
                .map(Percent),
        );
        sheet.push(row);
    }
    section
        .details
        .push(sheet.noted("Over all images. The half-face keeps the even part."));

    if let Some(pixels) = study.variation.first() {
        let odd_share = |[even, odd]: [f64; 2]| odd / (even + odd).max(f64::MIN_POSITIVE);
        let between = odd_share(pixels.between);
        let within = odd_share(pixels.within);
        let balance = if within > between {
            "more noise than identity"
        } else {
            "more identity than noise"
        };
        section.conclusions.push(format!(
"Whatever the gallery, the pixels' odd part holds {}% of the variation between people and {}% of that within them, so the half-face drops {balance}.",
Percent(between),
Percent(within)
));
    }
}

pub(super) fn add_choices(section: &mut Section, place: &str, study: &Study) {
    let mut by_side_light: BTreeMap<usize, Vec<&ConditionChoice>> = BTreeMap::new();
    for choice in &study.choices {
        by_side_light
            .entry(choice.side_lit.len())
            .or_default()
            .push(choice);
    }
    if by_side_light.is_empty() {
        return;
    }
    let header = [
        "side-lit probe conditions",
        "choices",
        "full face",
        "half-face",
        "gain",
        "half ahead",
        "half behind",
    ];
    let mut sheet = Sheet::new(
        format!("PCA over every choice of three probe conditions: {place}"),
        header,
    );
    let mut gains = Vec::new();
    for (&side_lit, choices) in &by_side_light {
        let full = choices.iter().map(|choice| choice.full).sum::<f64>() / choices.len() as f64;
        let half = choices.iter().map(|choice| choice.half).sum::<f64>() / choices.len() as f64;
        let ahead = choices.iter().filter(|choice| choice.half > choice.full);
        let behind = choices.iter().filter(|choice| choice.half < choice.full);
        sheet.push(row![
            side_lit,
            choices.len(),
            Percent(full),
            Percent(half),
            Points(half - full),
            ahead.count(),
            behind.count()
        ]);
        gains.push(format!(
            "{} points with {side_lit} lit from the side",
            Points(half - full)
        ));
    }
    section.conclusions.push(format!("Over all {} choices of three probe conditions, with the rest as the gallery, PCA's mean gain is {}.", study.choices.len(), words::list(gains)));
    let names = study
        .choices
        .iter()
        .flat_map(|choice| &choice.side_lit)
        .sorted()
        .dedup()
        .join(", ");
    let names = if names.is_empty() { "none" } else { &names };
    section.details.push(sheet.noted(format!(
        "Mean rank-1 in percent. Side-lit conditions are found by their asymmetry: {names}."
    )));
}
