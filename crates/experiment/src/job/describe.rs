//! What the results say about a job's data and splits.

use std::collections::{BTreeSet, HashMap, HashSet};

use facedata::{Dataset, Split};
use indexmap::IndexSet;
use pipeline::{Center, Recipe};
use xxhash_rust::xxh3::xxh3_64;

use crate::tables::Tables;

use crate::{DataSummary, Run, SampleSummary};

pub(super) fn people_in(dataset: &Dataset, samples: &[usize]) -> BTreeSet<usize> {
    samples
        .iter()
        .map(|&sample| dataset.samples()[sample].person)
        .collect()
}

/// Notes on probes that are no fair test: copies of images that the method saw, and strangers.
pub(super) fn overlap(dataset: &Dataset, splits: &[Split], prepared: &Tables) -> Vec<String> {
    let [mut identical, mut near_copies, mut strangers] = [const { BTreeSet::new() }; 3];
    for split in splits {
        let seen = |numbers: &[u64]| -> HashSet<u64> {
            split
                .train
                .iter()
                .chain(&split.gallery)
                .map(|&sample| numbers[sample])
                .collect()
        };
        let (seen_images, seen_pictures) =
            (seen(&prepared.fingerprints), seen(&prepared.originals));
        let known = people_in(dataset, &split.gallery);
        for &probe in split.probes.iter().flat_map(|set| &set.samples) {
            if seen_images.contains(&prepared.fingerprints[probe]) {
                identical.insert(probe);
            } else if seen_pictures.contains(&prepared.originals[probe]) {
                near_copies.insert(probe);
            }
            strangers.extend((!known.contains(&dataset.samples()[probe].person)).then_some(probe));
        }
    }
    let note = |(probes, what): (BTreeSet<usize>, &str)| {
        let example = &dataset.samples()[*probes.first()?].name;
        Some(format!(
            "Probes that {what}: {} (such as {example}).",
            probes.len()
        ))
    };
    let kinds = [
        (identical, "are identical to a training or gallery image"),
        (
            near_copies,
            "are near copies of a training or gallery image",
        ),
        (
            strangers,
            "show somebody outside the gallery, and so count in no rank",
        ),
    ];
    kinds.into_iter().filter_map(note).collect()
}

/// Nothing in a file shows what its features were fitted on.
pub(super) fn note_on_feature_files(recipes: &[Recipe], splits: &[Split]) -> Option<String> {
    let file = recipes
        .iter()
        .find_map(|recipe| recipe.preparation.features.file())?;
    (splits.len() > 1).then(|| format!(
        "The features in {file} serve all {} splits, which is fair only if they were fitted on none of these images.",
        splits.len()
    ))
}

/// Notes on what was given but changes nothing: the settings `unused`, and an eye file.
pub(crate) fn without_effect<'a>(
    unused: impl IntoIterator<Item = &'a str>,
    dataset: &Dataset,
    recipes: &[Recipe],
) -> Vec<String> {
    let note = |key| format!("No recipe here uses the setting {key}, so it had no effect.");
    let eyes = dataset.eye_file.as_ref().and_then(|_| unused_eyes(recipes));
    unused.into_iter().map(note).chain(eyes).collect()
}

/// The note for an eye file that was given, if none of `recipes` is centred by landmarks.
pub fn unused_eyes(recipes: &[Recipe]) -> Option<String> {
    let by_landmarks = |recipe: &Recipe| {
        matches!(
            recipe.preparation.center,
            Center::Eyes | Center::Nose | Center::NoseUpright
        )
    };
    let note = "No recipe here is centred by the eyes, so the file of eyes had no effect; `--center eyes` uses it.";
    (!recipes.iter().any(by_landmarks)).then(|| note.into())
}

pub(crate) fn summarise(dataset: &Dataset, tables: &Tables) -> DataSummary {
    let faceless = tables.faceless();
    let mut numbers = HashMap::new();
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    for (sample, fingerprint) in dataset.samples().iter().zip(&tables.fingerprints) {
        let next = numbers.len() as u64;
        hash.update(
            [*fingerprint, *numbers.entry(sample.person).or_insert(next)]
                .map(u64::to_le_bytes)
                .as_flattened(),
        );
    }
    let samples = dataset
        .samples()
        .iter()
        .enumerate()
        .map(|(index, sample)| SampleSummary {
            has_no_face: faceless.contains(&index),
            name: sample.name.clone(),
            person: sample.person,
            condition: sample.condition.clone(),
            light_angle: sample.light_angle,
        });
    DataSummary {
        name: dataset.name.clone(),
        synthetic: dataset.synthetic,
        fingerprint: format!("{:016x}", hash.digest()),
        not_comparable: dataset.not_comparable.clone(),
        people: dataset.people().iter().map(ToString::to_string).collect(),
        samples: samples.collect(),
    }
}

/// Numbers the runs that share a name but not their data, or not their splits.
pub(crate) fn name_apart(runs: &mut [Run]) {
    let mut data_by_name: HashMap<String, IndexSet<String>> = HashMap::new();
    let mut splits_by_name: HashMap<(String, String), IndexSet<Option<u64>>> = HashMap::new();
    for run in runs {
        let namesakes = data_by_name.entry(run.data.name.clone()).or_default();
        let (earlier, _) = namesakes.insert_full(run.data.fingerprint.clone());
        run.data.name = numbered(&run.data.name, earlier);

        let splits = run.files.iter().find(|(name, _)| name == "splits.json");
        let namesakes = splits_by_name
            .entry((run.data.name.clone(), run.protocol.clone()))
            .or_default();
        let (earlier, _) = namesakes.insert_full(splits.map(|(_, bytes)| xxh3_64(bytes)));
        run.protocol = numbered(&run.protocol, earlier);
    }
}

fn numbered(name: &str, earlier: usize) -> String {
    if earlier == 0 {
        name.into()
    } else {
        format!("{name} ({})", earlier + 1)
    }
}
