//! Yale: `subject01.happy`, GIF files with no extension.

use super::{arranged, digits};
use crate::folder::{Entry, Listing};
use crate::{Dataset, Protocol, Sample};

const CONDITIONS: [&str; 11] = [
    "centerlight",
    "glasses",
    "happy",
    "leftlight",
    "noglasses",
    "normal",
    "rightlight",
    "sad",
    "sleepy",
    "surprised",
    "wink",
];

/// The person and the condition. `subject01.gif` is that person's centerlight.
pub(super) fn parse(entry: &Entry) -> Option<(u32, &'static str)> {
    let stem = entry.stem();
    let rest = stem.strip_prefix("subject")?;
    let (person, condition) = rest
        .split_once('.')
        .or((rest == "01").then_some((rest, "centerlight")))?;
    Some((
        digits(person)?,
        CONDITIONS.into_iter().find(|known| *known == condition)?,
    ))
}

pub(super) fn read(listing: &Listing) -> Dataset {
    let found = listing.files.iter().filter_map(|entry| {
        let (person, condition) = parse(entry)?;
        let person = format!("subject{person:02}");
        let sample = Sample {
            name: format!("{person}.{condition}"),
            condition: Some(condition.into()),
            ..entry.sample()
        };
        Some((person, condition, sample))
    });
    let all_but = |probes: [&str; 3]| {
        Protocol::Conditions(
            CONDITIONS
                .iter()
                .filter(|c| !probes.contains(c))
                .map(|&c| c.into())
                .collect(),
        )
    };
    let mut dataset = arranged("yale", found.collect());
    dataset.protocols = vec![
        ("name-order", all_but(["sleepy", "surprised", "wink"])),
        // Files numbered 1 to 11 and sorted as text run 1, 10, 11, 2, ..., so 7, 8 and 9 come last.
        ("number-order", all_but(["rightlight", "sad", "sleepy"])),
    ];
    dataset
}
