//! What the results say about a job's data and splits.

use std::collections::{BTreeSet, HashMap, HashSet};

use facedata::{Dataset, Split};

use crate::{DataSummary, SampleSummary};

pub(super) fn people_in(dataset: &Dataset, samples: &[usize]) -> BTreeSet<usize> {
    samples.iter().map(|&sample| dataset.samples()[sample].person).collect()
}

/// Notes on probes that are no fair test: copies of images that the method saw, and strangers.
pub(super) fn overlap(dataset: &Dataset, splits: &[Split], fingerprints: &[u64]) -> Vec<String> {
    let (mut copies, mut strangers) = (BTreeSet::new(), BTreeSet::new());
    for split in splits {
        let seen: HashSet<u64> =
            split.train.iter().chain(&split.gallery).map(|&sample| fingerprints[sample]).collect();
        let known = people_in(dataset, &split.gallery);
        for &probe in split.probes.iter().flat_map(|set| &set.samples) {
            copies.extend(seen.contains(&fingerprints[probe]).then_some(probe));
            strangers.extend((!known.contains(&dataset.samples()[probe].person)).then_some(probe));
        }
    }
    let note = |probes: BTreeSet<usize>, what: &str| {
        let example = &dataset.samples()[*probes.first()?].name;
        Some(format!("Probes that {what}: {} (such as {example}).", probes.len()))
    };
    let copies = note(copies, "are identical to a training or gallery image");
    copies
        .into_iter()
        .chain(note(strangers, "show somebody outside the gallery, and so count in no rank"))
        .collect()
}

pub(super) fn summarise(dataset: &Dataset, fingerprints: &[u64]) -> DataSummary {
    let mut numbers = HashMap::new();
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    for (sample, fingerprint) in dataset.samples().iter().zip(fingerprints) {
        let next = numbers.len() as u64;
        hash.update(
            [*fingerprint, *numbers.entry(sample.person).or_insert(next)]
                .map(u64::to_le_bytes)
                .as_flattened(),
        );
    }
    let samples = dataset.samples().iter().map(|sample| SampleSummary {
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
        people: dataset.people().to_vec(),
        samples: samples.collect(),
    }
}
