//! AR: `m-001-1.raw` in the raw release, and `M-001-01.bmp` in the cropped one.

use super::{arranged, digits};
use crate::error::some_of;
use crate::folder::{Entry, Listing};
use crate::{Dataset, Error, Role, Sample};

/// Images 1 to 13. Images 14 to 26 repeat them on a second day.
const CONDITIONS: [&str; 13] = [
    "neutral",
    "smile",
    "anger",
    "scream",
    "left-light",
    "right-light",
    "both-lights",
    "sunglasses",
    "sunglasses-left-light",
    "sunglasses-right-light",
    "scarf",
    "scarf-left-light",
    "scarf-right-light",
];
const IMAGES: usize = 26;
const PEOPLE_IN_PAPER: usize = 109;

/// The person and the image's number. Men and women are numbered separately.
pub(super) fn parse(entry: &Entry) -> Option<(String, usize)> {
    let stem = entry.stem();
    let [sex, person, image] = stem.split('-').collect::<Vec<_>>()[..] else {
        return None;
    };
    let sex = match sex {
        "m" => "m",
        "w" | "f" => "w",
        _ => return None,
    };
    let image = digits(image)
        .map(|image| image as usize)
        .filter(|image| (1..=IMAGES).contains(image))?;
    Some((format!("{sex}-{:03}", digits(person)?), image))
}

pub(super) fn read(listing: &Listing) -> Result<Dataset, Error> {
    let is_raw = |entry: &Entry| entry.file_name().to_lowercase().contains(".raw");
    let files: Vec<_> = listing
        .files
        .iter()
        .filter_map(|entry| Some((entry, parse(entry)?)))
        .collect();
    // Where both releases are present the raw one, which the paper used, is read alone.
    let any_raw = files.iter().any(|(entry, _)| is_raw(entry));
    let found = files
        .iter()
        .filter(|(entry, _)| is_raw(entry) == any_raw)
        .map(|(entry, (person, image))| {
            let day = if *image > CONDITIONS.len() {
                "-day2"
            } else {
                ""
            };
            let condition = Some(format!(
                "{}{day}",
                CONDITIONS[(image - 1) % CONDITIONS.len()]
            ));
            let roles = vec![if *image <= 21 {
                Role::Train
            } else {
                Role::Probe(None)
            }];
            let name = format!("{person}-{image:02}");
            (
                person.clone(),
                *image,
                Sample {
                    name,
                    condition,
                    roles,
                    ..entry.sample()
                },
            )
        });
    let all = arranged("ar", found.collect());
    if all.samples.is_empty() {
        return Ok(all);
    }
    // A raw copy that was converted to another format still has whole frames.
    let raw = any_raw || all.load(0)?.dimensions() == (768, 576);

    let (whole, partial): (Vec<_>, Vec<_>) = all
        .by_person()
        .into_iter()
        .partition(|own| own.len() == IMAGES);
    let lacking = some_of(partial.iter().map(|own| {
        let person = &all.people()[all.samples[own[0]].person];
        let has = |image: &usize| {
            own.iter()
                .any(|&at| all.samples[at].name.ends_with(&format!("-{image:02}")))
        };
        format!(
            "{person} (has {}, lacks image {})",
            own.len(),
            (1..=IMAGES).find(|image| !has(image)).unwrap_or(0)
        )
    }));
    if whole.is_empty() || (!raw && !partial.is_empty()) {
        let problem =
            format!("each person should have images 1 to 26, unlike {lacking}; complete the copy");
        return Err(Error::content(&listing.root, problem));
    }
    let mut dataset = all.subset(&whole.concat());
    dataset.release = Some(if raw { "raw" } else { "cropped" });
    dataset.roles_name = "train-1-21";
    dataset.notes.push(format!(
        "{} people have all 26 images; paper 1 used {PEOPLE_IN_PAPER}.",
        whole.len()
    ));
    if !partial.is_empty() {
        dataset.notes.push(format!(
            "Left out for having fewer than 26 images: {lacking}."
        ));
    }
    if whole.len() < 100 {
        dataset.not_comparable = Some(format!(
            "this copy has {} people, and the smallest release has 100",
            whole.len()
        ));
    }
    Ok(dataset)
}
