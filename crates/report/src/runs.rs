//! The tables and findings of any run.

use std::collections::BTreeSet;

use experiment::Entry::{self, Percent};
use experiment::summary::{Pooled, ProbeSetResults, best, label_by, varying};
use experiment::{Run, Sheet, row};
use itertools::Itertools;
use pipeline::SETTINGS;
use rayon::prelude::*;

use crate::{Section, charts, pairs, verification, words};

const MOST_CONDITIONS: usize = 40;
const RANKS_SHOWN: [usize; 3] = [2, 5, 10];

/// A section with its heading, notes, pictures and recipes. `place` names its data and protocol.
pub(crate) fn frame(run: &Run, place: &str) -> Section {
    Section {
        title: format!("{}: {place}", run.experiment),
        notes: run.notes.clone(),
        setting: Some(words::setting_of(run)),
        strips: run.strips.clone(),
        details: with_rows([faceless(run, place), recipes(run, place)]),
        ..Section::default()
    }
}

pub(crate) fn section(
    run: &Run,
    place: &str,
    sets: &[ProbeSetResults<'_>],
    details: bool,
) -> Section {
    let mut section = frame(run, place);
    if let Some(set) = sets.first().filter(|_| !run.pairs.is_empty()) {
        section.tables = with_rows([
            verification::accuracies(run, place, &set.recipes),
            verification::tests(run, place, &set.recipes),
        ]);
        section.plots = charts::of_pairs(place, set);
        return section;
    }
    section.tables = with_rows([
        rates(place, sets),
        open_set(place, sets),
        pairs::sheet(run, place, sets),
    ]);
    if details {
        section.details.splice(
            0..0,
            with_rows([
                ranks(place, sets),
                by_condition(run, place, sets),
                tuned(place, sets),
            ]),
        );
        for set in sets {
            section.plots.extend(charts::of_probe_set(
                run,
                &place_of(&words::place(run), set, sets),
                set,
            ));
        }
    }
    section
}

fn with_rows(sheets: impl IntoIterator<Item = Sheet>) -> Vec<Sheet> {
    sheets
        .into_iter()
        .filter(|sheet| !sheet.rows.is_empty())
        .collect()
}

/// The data and the protocol, and the probe set if there are several.
fn place_of(place: &str, set: &ProbeSetResults<'_>, sets: &[ProbeSetResults<'_>]) -> String {
    if sets.len() > 1 {
        format!("{place}, {}", set.name)
    } else {
        place.into()
    }
}

fn faceless(run: &Run, place: &str) -> Sheet {
    let mut sheet = Sheet::new(
        format!("Images with no face: {place}"),
        ["image", "subject"],
    );
    for sample in run.data.samples.iter().filter(|sample| sample.has_no_face) {
        sheet.push([&sample.name, &run.data.people[sample.person]]);
    }
    sheet.noted("As a probe or in a pair, each counts as a miss. In the gallery it matches nobody, and nothing is fitted on it.")
}

/// What is needed to repeat a run.
fn recipes(run: &Run, place: &str) -> Sheet {
    let keys = SETTINGS.each_ref().map(|setting| setting.key);
    let mut sheet = Sheet::new(
        format!("Recipes: {place}"),
        ["name"].into_iter().chain(keys),
    );
    let varying = varying(&run.recipes);
    for settings in &run.recipes {
        let mut row = row![label_by(settings, &varying)];
        row.extend(keys.map(|key| settings.get(key).into()));
        sheet.push(row);
    }
    sheet.trimmed().noted(format!(
        "{} images of {} people; data fingerprint {}; seed {}; repeats {}.",
        run.data.images().count(),
        run.data.people.len(),
        run.data.fingerprint,
        run.seed,
        run.cells.iter().unique_by(|cell| cell.repeat).count()
    ))
}

/// A table with a row for each recipe on each probe set, where `entries` gives one.
fn per_recipe(
    title: String,
    columns: &[&str],
    sets: &[ProbeSetResults<'_>],
    entries: impl Fn(&Pooled<'_>) -> Option<Vec<Entry>> + Sync,
) -> Sheet {
    let mut sheet = Sheet::new(title, ["probes", "recipe"].iter().chain(columns).copied());
    for set in sets {
        let name = (sets.len() > 1).then_some(set.name);
        let row_of =
            |recipe: &Pooled<'_>| Some([row![name, &recipe.label], entries(recipe)?].concat());
        sheet
            .rows
            .par_extend(set.recipes.par_iter().filter_map(row_of));
    }
    sheet.trimmed()
}

fn rates(place: &str, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let columns = [
        "correct",
        "rank-1 %",
        "mean of repeats",
        "SD",
        "Wilson 95%",
        "people 95%",
        "EER %",
        "TAR % at 1% FAR",
    ];
    let entries = |recipe: &Pooled<'_>| {
        let accuracy = recipe.accuracy();
        let curve = recipe.curve(|cell| &cell.verification);
        Some(row![
            Entry::Fraction(accuracy),
            (accuracy.total > 0).then_some(Percent(accuracy.rate())),
            recipe.over_repeats().map(|[mean, _]| Percent(mean)),
            recipe
                .over_repeats()
                .map(|[_, deviation]| Percent(deviation)),
            Entry::span(recipe.wilson(), Percent),
            Entry::span(recipe.interval(), Percent),
            curve.as_ref().map(|curve| Percent(curve.equal_error_rate)),
            curve.and_then(|curve| curve.at(2)).map(Percent),
        ])
    };
    let title = format!("Recognition rates: {place}");
    let aims = [("rank-1 %", 1.0), ("EER %", -1.0), ("TAR % at 1% FAR", 1.0)];
    per_recipe(title, &columns, sets, entries).with_best(&aims).noted("Wilson's interval takes probes as independent. The people interval allows for the choice of people, and is the one to quote.")
}

fn ranks(place: &str, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let columns = [
        "components",
        "people: rank 2",
        "rank 5",
        "rank 10",
        "images: rank 2",
        "rank 5",
        "rank 10",
    ];
    let entries = |recipe: &Pooled<'_>| {
        let rate_at = |rank: usize, by_image| Percent(recipe.cmc(by_image, rank)[rank - 1]);
        let mut row = row![recipe.cells.iter().filter_map(|cell| cell.dims).min()];
        row.extend(RANKS_SHOWN.map(|rank| rate_at(rank, false)));
        row.extend(
            RANKS_SHOWN.map(|rank| recipe.ranks_images().then(|| rate_at(rank, true)).into()),
        );
        recipe.has_ranks().then_some(row)
    };
    let title = format!("Rank-k in percent: {place}");
    per_recipe(title, &columns, sets, entries).noted("How often the right person is among the first k people, or among the first k gallery images.")
}

fn open_set(place: &str, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let columns = [
        "strangers' probes",
        "named % at 10% FAR",
        "named % at 1% FAR",
        "EER %",
    ];
    let entries = |recipe: &Pooled<'_>| {
        let curve = recipe.curve(|cell| &cell.open_set)?;
        let probes: usize = recipe
            .cells
            .iter()
            .map(|cell| cell.answers.probes.len())
            .sum();
        Some(row![
            probes - recipe.accuracy().total,
            curve.at(1).map(Percent),
            curve.at(2).map(Percent),
            Percent(curve.equal_error_rate)
        ])
    };
    let title = format!("Open-set identification: {place}");
    per_recipe(title, &columns, sets, entries).noted("Known probes that are accepted under the right name, at the threshold that lets in that share of strangers.")
}

fn by_condition(run: &Run, place: &str, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let probes = run.cells.iter().flat_map(|cell| &cell.answers.probes);
    let conditions =
        probes.filter_map(|&probe| run.data.samples[probe as usize].condition.as_deref());
    let conditions = Vec::from_iter(BTreeSet::from_iter(conditions));
    let are_the_probe_sets = sets.iter().all(|set| conditions.contains(&set.name));
    if are_the_probe_sets || !(2..=MOST_CONDITIONS).contains(&conditions.len()) {
        return Sheet::default();
    }
    let entries = |recipe: &Pooled<'_>| {
        let accuracies = recipe.by(|sample| sample.condition.as_deref());
        let rate_in = |condition| Some(Percent(accuracies.get(condition)?.rate()));
        Some(conditions.iter().map(rate_in).map(Entry::from).collect())
    };
    let title = format!("Rank-1 in percent by condition: {place}");
    let aims = conditions
        .iter()
        .map(|&condition| (condition, 1.0))
        .collect_vec();
    per_recipe(title, &conditions, sets, entries).with_best(&aims)
}

fn tuned(place: &str, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let entries = |recipe: &Pooled<'_>| {
        let mut chosen = BTreeSet::new();
        for (key, values) in recipe.cells.iter().flat_map(|cell| &cell.chosen) {
            chosen.extend(values.split('|').map(|value| format!("{key}={value}")));
        }
        (!chosen.is_empty()).then(|| row![chosen.iter().join(", ")])
    };
    let title = format!("Values that tuning chose: {place}");
    // The choice is made before any probe is seen, so it is the same for every probe set.
    per_recipe(title, &["chosen"], &sets[..sets.len().min(1)], entries).noted("Each split chose by five-fold cross-validation on its own training images. A tie goes to the first value.")
}

pub(crate) fn findings(run: &Run, sets: &[ProbeSetResults<'_>]) -> Vec<String> {
    if !run.pairs.is_empty() {
        return sets
            .iter()
            .filter_map(|set| verification::finding(run, &set.recipes))
            .collect();
    }
    sets.iter()
        .filter_map(|set| finding(&place_of(&run.place(), set, sets), &set.recipes, sets.len()))
        .collect()
}

fn finding(place: &str, recipes: &[Pooled<'_>], probe_sets: usize) -> Option<String> {
    let top = best(recipes).filter(|top| top.accuracy().total > 0)?;
    let mut rate = format!("{}%", Percent(top.rate()));
    if let interval @ Some(_) = top.interval() {
        rate += &format!(" (95% interval {})", Entry::span(interval, Percent));
    }
    let name = &top.label;
    if recipes.len() == 1 {
        return Some(format!("On {place}, {name} has a rank-1 rate of {rate}."));
    }
    let pairs = pairs::pairs(recipes, probe_sets);
    if !top.run.compared.is_empty() {
        let significant = pairs.iter().filter(|pair| pair.is_significant()).count();
        return Some(format!(
            "On {place}, {name} has the highest rank-1 rate, {rate}. Planned tests that are significant: {significant} of {}{}.",
            pairs.len(),
            pairs::p_values(pairs.iter())
        ));
    }
    let own = pairs.iter().filter(|pair| pair.recipe.recipe == top.recipe);
    Some(format!(
        "On {place}, {name} has the highest rank-1 rate, {rate}. It is significantly ahead of {} of the {} other recipes{}.",
        own.clone().filter(|pair| pair.is_significant()).count(),
        recipes.len() - 1,
        pairs::p_values(own)
    ))
}
