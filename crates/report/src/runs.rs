//! The tables and findings of any run.

use std::collections::BTreeSet;

use eval::Interval;
use pipeline::SETTINGS;
use rayon::prelude::*;

use crate::numbers::{p_value, percent, points};
use crate::{Section, charts};
use experiment::summary::{Comparison, LEVEL, Pooled, ProbeSetResults, best, corrected, label};
use experiment::text::for_file_name;
use experiment::{Run, Sheet};

/// With more recipes than this, only some pairs are shown.
const ALL_PAIRS_UP_TO: usize = 6;
const MOST_CONDITIONS: usize = 40;

pub(super) fn span(interval: Option<Interval>, show: fn(f64) -> String) -> String {
    interval
        .map(|interval| format!("{} to {}", show(interval.low), show(interval.high)))
        .unwrap_or_default()
}

/// A section with its heading, notes, pictures and recipes.
pub(super) fn frame(run: &Run) -> Section<'_> {
    let keys = SETTINGS.iter().map(|setting| setting.key);
    let mut recipes = Sheet::new(
        format!("Recipes: {}", run.place()),
        std::iter::once("recipe").chain(keys.clone()),
    );
    let varying = experiment::summary::varying(&run.recipes);
    for settings in &run.recipes {
        let values = keys
            .clone()
            .map(|key| settings.get(key).cloned().unwrap_or_default());
        recipes
            .push(std::iter::once(experiment::summary::label_by(settings, &varying)).chain(values));
    }
    let (images, people) = (run.data.samples.len(), run.data.people.len());
    let repeats = run
        .cells
        .iter()
        .map(|cell| cell.repeat)
        .collect::<BTreeSet<_>>()
        .len();
    let note = format!(
        "{images} images of {people} people; data fingerprint {}; seed {}; repeats {repeats}.",
        run.data.fingerprint, run.seed
    );
    Section {
        title: format!("{}: {}", run.experiment, run.place()),
        stem: [&run.experiment, &run.data.name, &run.protocol]
            .map(|part| for_file_name(part))
            .join("-"),
        notes: run.notes.clone(),
        strips: &run.strips,
        recipes: recipes.trimmed().noted(note),
        ..Section::default()
    }
}

pub(super) fn section<'a>(
    run: &'a Run,
    sets: &[ProbeSetResults<'a>],
    details: bool,
) -> Section<'a> {
    let mut section = frame(run);
    let mut tables = vec![
        rates(run, sets),
        open_set(run, sets),
        comparisons(run, sets),
    ];
    tables.retain(|sheet| !sheet.rows.is_empty());
    section.tables = tables;
    if details {
        section.details = [ranks(run, sets), by_condition(run, sets), tuned(run, sets)]
            .into_iter()
            .filter(|sheet| !sheet.rows.is_empty())
            .collect();
        section.plots = sets
            .iter()
            .flat_map(|set| charts::of_probe_set(run, set, sets.len() > 1))
            .collect();
    }
    section
}

/// A table with a row for each recipe on each probe set, where `cells` gives one.
fn per_recipe(
    title: String,
    columns: &[&str],
    sets: &[ProbeSetResults<'_>],
    cells: impl Fn(&Pooled<'_>) -> Option<Vec<String>> + Sync,
) -> Sheet {
    let mut sheet = Sheet::new(title, ["probes", "recipe"].iter().chain(columns).copied());
    for (name, recipes) in sets {
        let name = if sets.len() > 1 { name } else { "" };
        let rows: Vec<_> = recipes
            .par_iter()
            .filter_map(|pooled| {
                Some([vec![name.into(), pooled.label.clone()], cells(pooled)?].concat())
            })
            .collect();
        rows.into_iter().for_each(|row| sheet.push(row));
    }
    sheet.trimmed()
}

fn rates(run: &Run, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let columns = [
        "correct",
        "rank-1 %",
        "Wilson 95%",
        "people 95%",
        "EER %",
        "TAR % at 1% FAR",
    ];
    let sheet = per_recipe(
        format!("Recognition rates: {}", run.place()),
        &columns,
        sets,
        |pooled| {
            let (accuracy, curve) = (pooled.accuracy(), pooled.curve(|cell| &cell.verification));
            Some(vec![
                format!("{}/{}", accuracy.correct, accuracy.total),
                if accuracy.total > 0 {
                    percent(accuracy.rate())
                } else {
                    String::new()
                },
                span(pooled.wilson(), percent),
                span(pooled.interval(), percent),
                curve
                    .as_ref()
                    .map(|curve| percent(curve.equal_error_rate))
                    .unwrap_or_default(),
                curve
                    .and_then(|curve| curve.at(2))
                    .map(percent)
                    .unwrap_or_default(),
            ])
        },
    );
    sheet.noted("Wilson's interval takes probes as independent. The people interval allows for the choice of people, and is the one to quote.")
}

fn ranks(run: &Run, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let columns = [
        "components",
        "people: rank 2",
        "rank 5",
        "rank 10",
        "images: rank 2",
        "rank 5",
        "rank 10",
    ];
    let sheet = per_recipe(
        format!("Rank-k in percent: {}", run.place()),
        &columns,
        sets,
        |pooled| {
            let at = |by_image: bool| {
                [2, 5, 10].map(|rank| percent(pooled.cmc(by_image, rank)[rank - 1]))
            };
            let by_image = if pooled.setting("method") == "svm" {
                Default::default()
            } else {
                at(true)
            };
            let dims = pooled
                .cells
                .iter()
                .filter_map(|cell| cell.dims)
                .min()
                .map(|dims| dims.to_string())
                .unwrap_or_default();
            Some(
                std::iter::once(dims)
                    .chain(at(false))
                    .chain(by_image)
                    .collect(),
            )
        },
    );
    sheet.noted("How often the right person is among the first k people, or among the first k gallery images.")
}

fn open_set(run: &Run, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let columns = [
        "strangers' probes",
        "named % at 10% FAR",
        "named % at 1% FAR",
        "EER %",
    ];
    let sheet = per_recipe(
        format!("Open-set identification: {}", run.place()),
        &columns,
        sets,
        |pooled| {
            let curve = pooled.curve(|cell| &cell.open_set)?;
            let strangers = pooled
                .cells
                .iter()
                .map(|cell| cell.answers.probes.len())
                .sum::<usize>()
                - pooled.accuracy().total;
            let at = |decades| curve.at(decades).map(percent).unwrap_or_default();
            Some(vec![
                strangers.to_string(),
                at(1),
                at(2),
                percent(curve.equal_error_rate),
            ])
        },
    );
    sheet.noted("Known probes that are accepted under the right name, at the threshold that lets in that share of strangers.")
}

fn by_condition(run: &Run, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let probes = run.cells.iter().flat_map(|cell| &cell.answers.probes);
    let conditions: BTreeSet<&str> = probes
        .filter_map(|&probe| run.data.samples[probe as usize].condition.as_deref())
        .collect();
    let conditions: Vec<&str> = conditions.into_iter().collect();
    if !(2..=MOST_CONDITIONS).contains(&conditions.len())
        || sets.iter().all(|set| conditions.contains(&set.0))
    {
        return Sheet::default();
    }
    per_recipe(
        format!("Rank-1 in percent by condition: {}", run.place()),
        &conditions,
        sets,
        |pooled| {
            let tallies = pooled.by(|sample| sample.condition.as_deref());
            Some(
                conditions
                    .iter()
                    .map(|name| {
                        tallies
                            .get(name)
                            .map(|accuracy| percent(accuracy.rate()))
                            .unwrap_or_default()
                    })
                    .collect(),
            )
        },
    )
}

fn tuned(run: &Run, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let sheet = per_recipe(
        format!("Values that tuning chose: {}", run.place()),
        &["chosen"],
        &sets[..sets.len().min(1)],
        |pooled| {
            let chosen = pooled.cells.iter().flat_map(|cell| &cell.chosen);
            let values: BTreeSet<String> = chosen
                .flat_map(|(key, values)| {
                    values.split('|').map(move |value| format!("{key}={value}"))
                })
                .collect();
            (!values.is_empty()).then(|| vec![values.into_iter().collect::<Vec<_>>().join(", ")])
        },
    );
    sheet.noted("Each split chose by five-fold cross-validation on its own training images. A tie goes to the first value.")
}

/// Two recipes that are compared.
struct Pair<'a> {
    better: &'a Pooled<'a>,
    worse: &'a Pooled<'a>,
    comparison: Comparison,
    corrected_p: f64,
}

impl Pair<'_> {
    fn is_significant(&self) -> bool {
        self.corrected_p < LEVEL
    }
}

/// Every pair of a few recipes; of many, the best against each other one and each face against the
/// full face. The best was picked by these very results, so all possible pairs count in the correction.
fn pairs<'a>(recipes: &'a [Pooled<'a>], probe_sets: usize) -> Vec<Pair<'a>> {
    let top = best(recipes).map(|best| best.recipe);
    let is_twin = |a: &Pooled<'_>, b: &Pooled<'_>| {
        [a, b].iter().any(|own| own.setting("face") == "full")
            && a.settings()
                .iter()
                .all(|(key, value)| key == "face" || key == "weight" || b.setting(key) == value)
    };
    let all = recipes
        .iter()
        .enumerate()
        .flat_map(|(at, a)| recipes[at + 1..].iter().map(move |b| (a, b)));
    let shown = all.filter(|(a, b)| {
        recipes.len() <= ALL_PAIRS_UP_TO
            || [Some(a.recipe), Some(b.recipe)].contains(&top)
            || is_twin(a, b)
    });
    let shown: Vec<_> = shown
        .map(|(a, b)| if b.rate() > a.rate() { (b, a) } else { (a, b) })
        .collect();
    let compared: Vec<Comparison> = shown.par_iter().map(|(a, b)| a.against(b)).collect();
    let p_values = corrected(
        &compared,
        probe_sets * recipes.len() * recipes.len().saturating_sub(1) / 2,
    );
    shown
        .into_iter()
        .zip(compared)
        .zip(p_values)
        .map(|(((better, worse), comparison), corrected_p)| Pair {
            better,
            worse,
            comparison,
            corrected_p,
        })
        .collect()
}

fn comparisons(run: &Run, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let header = [
        "probes",
        "recipe",
        "against",
        "gain",
        "95%",
        "McNemar p",
        "people p",
        "corrected p",
        "significant",
    ];
    let mut sheet = Sheet::new(format!("Paired tests: {}", run.place()), header);
    for (name, recipes) in sets {
        for pair in pairs(recipes, sets.len()) {
            let comparison = pair.comparison;
            sheet.push([
                if sets.len() > 1 { name } else { "" }.into(),
                pair.better.label.clone(),
                pair.worse.label.clone(),
                points(comparison.gain),
                span(
                    comparison.by_person.map(|difference| difference.interval),
                    points,
                ),
                comparison.mcnemar.map(p_value).unwrap_or_default(),
                comparison
                    .by_person
                    .map(|difference| p_value(difference.p))
                    .unwrap_or_default(),
                p_value(pair.corrected_p),
                if pair.is_significant() { "yes" } else { "no" }.into(),
            ]);
        }
    }
    sheet.trimmed().noted(
        "Gains are points of rank-1. People p is a jackknife that leaves out each person in turn, over all repeats. \
         The larger p is corrected by Holm's method for all possible pairs.",
    )
}

pub(super) fn findings(run: &Run, sets: &[ProbeSetResults<'_>]) -> Vec<String> {
    let finding = |(name, recipes): &ProbeSetResults<'_>| {
        let top = best(recipes).filter(|top| top.accuracy().total > 0)?;
        let place = if sets.len() > 1 {
            format!("{}, {name}", run.place())
        } else {
            run.place()
        };
        let interval = top
            .interval()
            .map(|interval| format!(" (95% interval {})", span(Some(interval), percent)))
            .unwrap_or_default();
        let rate = format!("{}%{interval}", percent(top.rate()));
        if recipes.len() == 1 {
            return Some(format!(
                "On {place}, {} has a rank-1 rate of {rate}.",
                label(&run.recipes, top.recipe)
            ));
        }
        let beaten = pairs(recipes, sets.len())
            .iter()
            .filter(|pair| pair.better.recipe == top.recipe && pair.is_significant())
            .count();
        Some(format!(
            "On {place}, {} has the highest rank-1 rate, {rate}. It is significantly ahead of {beaten} of the {} other recipes.",
            top.label,
            recipes.len() - 1
        ))
    };
    sets.iter().filter_map(finding).collect()
}
