//! Grey FERET and Color FERET, with their partitions and eye positions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use rayon::prelude::*;

use super::digits;
use crate::error::some_of;
use crate::folder::{Entry, Listing};
use crate::random::{seeded, shuffled};
use crate::sheet::{Row, Sheet, number};
use crate::{Dataset, Error, Name, Role, Sample, endings, eye_files};

/// Each role with its list and its size in the standard protocol.
const GREY: [(&str, &str, usize); 5] = [
    ("gallery", "gallery.names", 1196),
    ("probe:fb", "probe_fafb_expression.names", 1195),
    ("probe:fc", "probe_fafc_diffcamera_diffillum.names", 194),
    (
        "probe:dup1",
        "probe_dup1_temporal_zero_to_34_months.names",
        722,
    ),
    ("probe:dup2", "probe_dup2_at_least_18_months.names", 234),
];
const COLOR: [(&str, &str); 4] = [
    ("gallery", "fa.txt"),
    ("probe:fb", "fb.txt"),
    ("probe:dup1", "dup1.txt"),
    ("probe:dup2", "dup2.txt"),
];
/// Paper 2's training images: from the gallery, from dup1, and from no test set.
const DRAW: [usize; 3] = [396, 99, 512];

/// NIST's own eye positions leave only so many frontal images in no test set.
const FEWEST_SPARE: usize = 509;
const TRAINING_PEOPLE: usize = 504;

/// The roles of each image, by its name without an extension.
type Roles = BTreeMap<String, Vec<String>>;

/// The folder of the grey partitions. Another `gallery.names`, under `test/`, has no probe lists.
fn grey_folder(listing: &Listing) -> Option<&Path> {
    let lists = listing.files.iter().filter(|entry| {
        GREY[1..]
            .iter()
            .any(|list| entry.file_name().eq_ignore_ascii_case(list.1))
    });
    lists
        .min_by_key(|entry| !entry.name.contains("by_previously_reported/feret"))?
        .path
        .parent()
}

fn color_folder(listing: &Listing) -> Option<&Path> {
    listing
        .files
        .iter()
        .find(|entry| entry.name.to_lowercase().ends_with("partitions/fa.txt"))?
        .path
        .parent()
}

pub(super) fn has_partitions(listing: &Listing) -> bool {
    grey_folder(listing)
        .or_else(|| color_folder(listing))
        .is_some()
}

pub(super) fn read(listing: &Listing) -> Result<Dataset, Error> {
    let (grey, folder) = match (grey_folder(listing), color_folder(listing)) {
        (Some(folder), _) => (true, folder),
        (None, Some(folder)) => (false, folder),
        (None, None) => {
            let problem = "it has neither partitions/by_previously_reported/feret/*.names (grey FERET) nor \
                           doc/partitions/fa.txt (Color FERET); copy both discs";
            return Err(Error::content(&listing.root, problem));
        }
    };
    let lists = if grey {
        GREY.map(|list| (list.0, list.1)).to_vec()
    } else {
        COLOR.to_vec()
    };
    let (images, truths) = index_files(listing, grey);
    let mut roles = Roles::new();
    for (role, file) in &lists {
        let found = listing
            .files
            .iter()
            .find(|e| e.file_name().eq_ignore_ascii_case(file) && e.path.parent() == Some(folder));
        let missing = || {
            Error::content(
                &folder.join(file),
                "this partition list is missing; complete the copy",
            )
        };
        add_listed(&mut roles, role, &found.ok_or_else(missing)?.path, &images)?;
    }
    let own_training = ["training.txt", "training.names"]
        .iter()
        .find_map(|name| listing.find(name).filter(|e| !e.name.contains('/')));
    if let Some(list) = own_training {
        add_listed(&mut roles, "train", &list.path, &images)?;
    }

    let candidates = images.iter().filter(|(stem, _)| {
        roles.contains_key(*stem) || (own_training.is_none() && is_frontal(stem))
    });
    let candidates: Vec<_> = candidates.collect();
    let samples: Vec<_> = (candidates.par_iter())
        .map(|(stem, entry)| {
            let mut sample = Sample {
                name: (*stem).clone(),
                ..entry.sample()
            };
            sample.landmarks.eyes = truths
                .get(*stem)
                .map(|truth| read_eyes(&truth.path))
                .transpose()?
                .flatten();
            Ok((Name::new(&stem[..5]), sample))
        })
        .collect();
    let mut dataset = Dataset::new(
        if grey { "feret" } else { "colorferet" },
        samples.into_iter().collect::<Result<_, Error>>()?,
    );
    for eye_file in ["coords.3368", "eyes.csv"]
        .iter()
        .filter_map(|name| listing.find(name))
        .filter(|_| grey)
    {
        eye_files::apply_eye_file(&mut dataset, &eye_file.path)?;
    }
    let eyeless = dataset
        .samples
        .iter()
        .filter(|s| s.landmarks.eyes.is_none() && roles.contains_key(&s.name));
    let eyeless: Vec<&String> = eyeless.map(|sample| &sample.name).collect();
    if !eyeless.is_empty() {
        let problem = format!(
            "no eye positions were found for {}; add their ground-truth files, or coords.3368 or eyes.csv",
            some_of(eyeless)
        );
        return Err(Error::content(&listing.root, problem));
    }

    dataset.samples.iter_mut().for_each(|sample| {
        sample.roles = roles
            .remove(&sample.name)
            .unwrap_or_default()
            .iter()
            .filter_map(|role| Role::parse(role))
            .collect()
    });
    if own_training.is_none() {
        draw_training(&mut dataset);
    }
    let used: Vec<usize> = (0..dataset.samples.len())
        .filter(|&at| !dataset.samples[at].roles.is_empty())
        .collect();
    let mut dataset = dataset.subset(&used);
    dataset.release = Some(if grey { "grey" } else { "color" });
    dataset.roles_name = if grey { "feret" } else { "color-feret" };
    describe(&mut dataset, grey, own_training.is_some());
    Ok(dataset)
}

/// Grey FERET writes `00002fa001d_931230`, and Color FERET `00002_931230_fa`.
fn release_is_grey(stem: &str) -> Option<bool> {
    let (person, rest) = stem.split_at_checked(5)?;
    digits(person)
        .filter(|_| rest.len() >= 9 && rest.contains('_'))
        .map(|_| !rest.starts_with('_'))
}

fn is_frontal(stem: &str) -> bool {
    let pose = if stem[5..].starts_with('_') {
        stem.split('_').nth(2)
    } else {
        stem.get(5..7)
    };
    pose.is_some_and(|pose| ["fa", "fb", "ba", "bj", "bk"].contains(&pose))
}

/// The images and the ground-truth files of one release. Reduced copies do not fit the eyes.
fn index_files(
    listing: &Listing,
    grey: bool,
) -> (BTreeMap<String, &Entry>, HashMap<String, &Entry>) {
    let (mut images, mut truths) = (BTreeMap::new(), HashMap::new());
    for entry in &listing.files {
        let (path, stem) = (entry.name.to_lowercase(), entry.stem());
        if release_is_grey(&stem) != Some(grey)
            || path.contains("smaller/")
            || path.contains("thumbnails/")
        {
            continue;
        }
        if entry.has_image_extension() {
            images.entry(stem).or_insert(entry);
        } else if let Some(stem) = stem.strip_suffix(if grey { ".gnd" } else { ".txt" }) {
            truths.entry(stem.to_owned()).or_insert(entry);
        }
    }
    (images, truths)
}

fn add_listed(
    roles: &mut Roles,
    role: &str,
    path: &Path,
    images: &BTreeMap<String, &Entry>,
) -> Result<(), Error> {
    let stems = |row: &Row| -> Vec<String> {
        let words = row
            .cells
            .iter()
            .flat_map(|cell| cell.split_whitespace())
            .map(endings::key);
        let names =
            words.filter_map(|word| Some(word.rsplit('/').next()?.split('.').next()?.to_owned()));
        names
            .filter(|stem| release_is_grey(stem).is_some())
            .collect()
    };
    let sheet = Sheet::open(path)?;
    let rows = sheet.table(|row| !stems(row).is_empty())?;
    let rows = rows.ok_or_else(|| {
        Error::content(
            path,
            "it should name an image on each line, such as 00002fa010_930831",
        )
    })?;
    let mut listed = BTreeSet::new();
    for row in rows.iter().filter(|row| !row.cells[0].starts_with('#')) {
        match stems(row) {
            stems if stems.is_empty() => return Err(sheet.error(row, "it names no FERET image")),
            stems => listed.extend(stems),
        }
    }
    let missing: Vec<_> = listed
        .iter()
        .filter(|stem| !images.contains_key(*stem))
        .collect();
    if !missing.is_empty() {
        return Err(Error::content(
            path,
            format!(
                "this copy lacks its images {}; complete the copy",
                some_of(missing)
            ),
        ));
    }
    listed
        .into_iter()
        .for_each(|stem| roles.entry(stem).or_default().push(role.into()));
    Ok(())
}

/// Reads `left_eye_coords= 163 166` and its twin. A file may have neither.
fn read_eyes(path: &Path) -> Result<Option<[[f32; 2]; 2]>, Error> {
    let bytes = crate::decode::read_file(path, 1 << 20)?;
    let text = String::from_utf8_lossy(&bytes).to_lowercase();
    let point = |side: &str| {
        let line = text
            .lines()
            .filter_map(|line| line.split_once('='))
            .find(|(key, _)| key.contains(side));
        let Some((_, value)) = line.filter(|(_, value)| !value.trim().is_empty()) else {
            return Ok(None);
        };
        match value.split_whitespace().map(number).collect::<Vec<_>>()[..] {
            [Some(x), Some(y)] => Ok((x >= 0.0 && y >= 0.0).then_some([x, y])),
            _ => Err(Error::content(
                path,
                format!(
                    "{side} should be x and y, but is `{}`; replace the file",
                    value.trim()
                ),
            )),
        }
    };
    Ok(point("left_eye_coord")?
        .zip(point("right_eye_coord")?)
        .map(<[_; 2]>::from))
}

fn has(sample: &Sample, role: &str) -> bool {
    Role::parse(role).is_some_and(|role| sample.roles.contains(&role))
}

/// A seeded draw of paper 2's make-up, which aims at its number of people and favours those who then
/// have two images. It never takes an fb or fc probe.
fn draw_training(dataset: &mut Dataset) {
    let mut random = seeded(0, 0);
    let mut chosen = vec![0usize; dataset.people().len()];
    let barred = |sample: &Sample| {
        has(sample, "probe:fb") || has(sample, "probe:fc") || sample.landmarks.eyes.is_none()
    };
    type Belongs = fn(&Sample) -> bool;
    let pools: [(usize, Belongs); 3] = [
        (DRAW[2], |sample| sample.roles.is_empty()),
        (DRAW[1], |sample| has(sample, "probe:dup1")),
        (DRAW[0], |sample| has(sample, "gallery")),
    ];
    let mut people = 0;
    let mut draws_left: usize = DRAW.iter().sum();
    for (wanted, belongs) in pools {
        let is_free = |&at: &usize| belongs(&dataset.samples[at]) && !barred(&dataset.samples[at]);
        let mut pool = shuffled(
            (0..dataset.samples.len()).filter(is_free).collect(),
            &mut random,
        );
        for _ in 0..wanted {
            let lacking = TRAINING_PEOPLE.saturating_sub(people);
            let preference = |&place: &usize| match chosen[dataset.samples[pool[place]].person] {
                0 if lacking >= draws_left => 0,
                1 => 1,
                0 if lacking > 0 => 2,
                0 => 4,
                _ => 3,
            };
            if let Some(place) = (0..pool.len()).min_by_key(preference) {
                let sample = &mut dataset.samples[pool.remove(place)];
                sample.roles.push(Role::Train);
                people += usize::from(chosen[sample.person] == 0);
                chosen[sample.person] += 1;
            }
            draws_left -= 1;
        }
    }
}

fn describe(dataset: &mut Dataset, grey: bool, listed: bool) {
    let count = |role: &str| {
        dataset
            .samples
            .iter()
            .filter(|sample| has(sample, role))
            .count()
    };
    let training: Vec<&Sample> = dataset
        .samples
        .iter()
        .filter(|sample| has(sample, "train"))
        .collect();
    let shared = |role: &str| training.iter().filter(|sample| has(sample, role)).count();
    let make_up = [
        shared("gallery"),
        shared("probe:dup1"),
        training.iter().filter(|s| s.roles.len() == 1).count(),
    ];
    let people: BTreeSet<usize> = training.iter().map(|sample| sample.person).collect();
    let overlaps =
        GREY.map(|(role, ..)| format!("{} in {}", shared(role), role.trim_start_matches("probe:")));
    let note = format!(
        "Training is {}: {} images of {} people, {} and {} in no test set.",
        if listed {
            "the user's list"
        } else {
            "a seeded draw"
        },
        training.len(),
        people.len(),
        overlaps.join(", "),
        make_up[2]
    );
    let sizes = GREY.map(|(role, ..)| count(role));
    dataset.not_comparable = if !grey {
        Some("Color FERET has other images and partitions than paper 2's grey FERET".into())
    } else if sizes != GREY.map(|list| list.2) {
        Some(format!(
            "its gallery, fb, fc, dup1 and dup2 have {sizes:?} images, not {:?}",
            GREY.map(|list| list.2)
        ))
    } else if make_up[..2] != DRAW[..2] || !(FEWEST_SPARE..=DRAW[2]).contains(&make_up[2]) {
        Some(format!(
            "its training images from the gallery, dup1 and neither number {make_up:?}, not {DRAW:?}"
        ))
    } else {
        None
    };
    dataset.notes.push(note);
}
