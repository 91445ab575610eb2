//! What is in a data set or a model.

use std::collections::BTreeMap;

use facedata::{Dataset, Kind, Picture};
use rayon::prelude::*;
use recognizer::{Model, Photograph, SETTINGS};
use serde_json::Value;

use crate::{Error, Progress, Sheet};

fn kind_in_words(kind: Kind) -> String {
    match kind {
        Kind::Photographs => "photographs".into(),
        Kind::Range(format) => format!("range images, {} mm a pixel", format.pixel_mm),
        Kind::Features => "feature vectors".into(),
    }
}

fn facts(title: &str, facts: impl IntoIterator<Item = (String, Value)>) -> Sheet {
    let mut sheet = Sheet::new(title, ["name", "value"]);
    facts.into_iter().for_each(|(name, value)| sheet.push([name.into(), value]));
    sheet
}

fn counts(title: &str, counts: impl IntoIterator<Item = (impl Into<String>, usize)>) -> Sheet {
    facts(title, counts.into_iter().map(|(name, count)| (name.into(), count.into())))
}

/// Tables of a data set's people, sizes, conditions, identical images and files passed over.
/// Every image is decoded, so a damaged one is found.
pub fn inspect_data(dataset: &Dataset, progress: &dyn Progress) -> Result<Vec<Sheet>, Error> {
    let samples = dataset.samples();
    progress.start("reading", samples.len());
    let describe = |picture: Picture| (picture.dimensions(), dataset.signature(&picture));
    let found: Vec<_> = (0..samples.len())
        .into_par_iter()
        .map(|at| dataset.load(at).map(describe).inspect(|_| progress.tick()))
        .collect();
    let (mut sizes, mut tags) = (BTreeMap::new(), BTreeMap::new());
    let mut signatures = Vec::new();
    for (at, found) in found.into_iter().enumerate() {
        let (size, signature) = found?;
        *sizes.entry(size).or_insert(0) += 1;
        signatures.push(signature);
        let roles = samples[at].roles.iter().map(|role| ("Roles", role));
        roles
            .chain(samples[at].condition.iter().map(|name| ("Conditions", name)))
            .for_each(|tag| *tags.entry(tag).or_insert(0) += 1);
    }
    let originals = facedata::originals(&signatures).into_iter().map(|original| original as usize);
    let duplicates: Vec<(usize, usize)> =
        originals.enumerate().filter(|(copy, original)| copy != original).collect();

    let with = |has: fn(&facedata::Sample) -> bool| {
        Value::from(samples.iter().filter(|sample| has(sample)).count())
    };
    let overview = [
        ("name", dataset.name.as_str().into()),
        ("kind", kind_in_words(dataset.kind).into()),
        ("people", dataset.people().len().into()),
        ("images", samples.len().into()),
        ("distinct images", (samples.len() - duplicates.len()).into()),
        ("with eyes", with(|sample| sample.landmarks.eyes.is_some())),
        ("with a nose tip", with(|sample| sample.landmarks.nose.is_some())),
    ];
    let tagged = |title| {
        counts(
            title,
            tags.iter().filter(|(tag, _)| tag.0 == title).map(|(tag, &count)| (tag.1, count)),
        )
    };
    let sheets = [
        facts("Data", overview.map(|(name, value)| (name.into(), value))),
        counts(
            "Images of each person",
            dataset
                .people()
                .iter()
                .map(|name| name.as_str())
                .zip(dataset.by_person().iter().map(Vec::len)),
        ),
        counts(
            "Sizes",
            sizes.into_iter().map(|((width, height), count)| (format!("{width}x{height}"), count)),
        ),
        tagged("Conditions"),
        tagged("Roles"),
        facts(
            "Duplicates",
            duplicates.iter().map(|&(copy, of)| {
                let is_identical = signatures[copy].fingerprint() == signatures[of].fingerprint();
                let relation = if is_identical { "same as" } else { "near copy of" };
                (samples[copy].name.clone(), format!("{relation} {}", samples[of].name).into())
            }),
        ),
        facts(
            "Passed over",
            dataset.passed_over.iter().map(|name| (name.clone(), "not a sample".into())),
        ),
    ];
    Ok(sheets.into_iter().filter(|sheet| !sheet.rows.is_empty()).collect())
}

/// Tables of a model's version, thresholds, recipe, people and photographs.
pub fn inspect_model(model: &Model) -> Vec<Sheet> {
    let (people, rates, settings) = (model.people(), model.rates(), model.recipe().settings());
    let threshold = |pick: fn(recognizer::Thresholds) -> f32| {
        model.thresholds().map_or("none".into(), |known| Sheet::number(pick(known)))
    };
    let overview = [
        ("format version", model.format().into()),
        ("takes", kind_in_words(model.kind()).into()),
        ("people", people.len().into()),
        ("templates", people.iter().map(|person| person.1).sum::<usize>().into()),
        ("identify threshold", threshold(|known| known.identify)),
        ("identify false-accept rate", rates.identify.into()),
        ("verify threshold", threshold(|known| known.verify)),
        ("verify false-accept rate", rates.verify.into()),
    ];
    vec![
        facts("Model", overview.map(|(name, value)| (name.into(), value))),
        facts(
            "Recipe",
            SETTINGS.iter().filter_map(|setting| {
                Some((setting.key.into(), settings.get(setting.key)?.as_str().into()))
            }),
        ),
        counts("Templates of each person", people),
        facts("Photographs", model.photographs().into_iter().map(describe_photograph)),
    ]
}

fn describe_photograph(photograph: Photograph) -> (String, Value) {
    let source = photograph.source.as_deref().unwrap_or("source not recorded");
    let role = if photograph.trained { "trained on" } else { "enrolled" };
    let held = match (100.0 * photograph.threshold_share).round() {
        100.0 => String::new(),
        percent => format!("; held to {percent}% of the thresholds"),
    };
    (
        format!("{} {}", photograph.subject, photograph.number),
        format!("{source} ({role}{held})").into(),
    )
}
