//! What is in a data set.

use std::collections::BTreeMap;

use facedata::{Dataset, Picture};
use rayon::prelude::*;

use crate::{Entry, Error, Progress, Sheet};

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
        let roles = samples[at]
            .roles
            .iter()
            .map(|role| ("Roles", role.to_string()));
        roles
            .chain(
                samples[at]
                    .condition
                    .iter()
                    .map(|name| ("Conditions", name.clone())),
            )
            .for_each(|tag| *tags.entry(tag).or_insert(0) += 1);
    }
    let originals = facedata::originals(&signatures)
        .into_iter()
        .map(|original| original as usize);
    let duplicates: Vec<(usize, usize)> = originals
        .enumerate()
        .filter(|(copy, original)| copy != original)
        .collect();

    let with = |has: fn(&facedata::Sample) -> bool| {
        Entry::from(samples.iter().filter(|sample| has(sample)).count())
    };
    let overview = [
        ("name", dataset.name.as_str().into()),
        ("kind", dataset.kind.to_string().into()),
        ("people", dataset.people().len().into()),
        ("images", samples.len().into()),
        ("distinct images", (samples.len() - duplicates.len()).into()),
        ("with eyes", with(|sample| sample.landmarks.eyes.is_some())),
        (
            "with a nose tip",
            with(|sample| sample.landmarks.nose.is_some()),
        ),
    ];
    let tagged = |title| {
        Sheet::of_counts(
            title,
            tags.iter()
                .filter(|(tag, _)| tag.0 == title)
                .map(|(tag, &count)| (&tag.1, count)),
        )
    };
    let sheets = [
        Sheet::of_facts("Data", overview.map(|(name, value)| (name.into(), value))),
        Sheet::of_counts(
            "Images of each person",
            dataset
                .people()
                .iter()
                .map(|name| name.as_str())
                .zip(dataset.by_person().iter().map(Vec::len)),
        ),
        Sheet::of_counts(
            "Sizes",
            sizes
                .into_iter()
                .map(|((width, height), count)| (format!("{width}x{height}"), count)),
        ),
        tagged("Conditions"),
        tagged("Roles"),
        Sheet::of_facts(
            "Duplicates",
            duplicates.iter().map(|&(copy, of)| {
                let is_identical = signatures[copy].fingerprint() == signatures[of].fingerprint();
                let relation = if is_identical {
                    "same as"
                } else {
                    "near copy of"
                };
                (
                    samples[copy].name.clone(),
                    format!("{relation} {}", samples[of].name).into(),
                )
            }),
        ),
        Sheet::of_facts(
            "Passed over",
            dataset
                .passed_over
                .iter()
                .map(|name| (name.clone(), "not a sample".into())),
        ),
    ];
    Ok(sheets
        .into_iter()
        .filter(|sheet| !sheet.rows.is_empty())
        .collect())
}
