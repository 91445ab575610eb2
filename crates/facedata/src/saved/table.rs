//! Splits as a table with a row for each image in each part of each split.

use std::collections::BTreeMap;
use std::path::Path;

use crate::headers::{PATH, ROLE};
use crate::sheet::Sheet;
use crate::{Dataset, Error, Finder, ProbeSet, Role, Split, list};

pub(super) fn read(path: &Path, dataset: &Dataset) -> Result<Vec<Split>, Error> {
    let sheet = Sheet::open(path)?;
    let table = sheet
        .table(|row| row.has(PATH) && row.has(ROLE))?
        .unwrap_or_default();
    let Some((header, rows)) = table.split_first().filter(|(_, rows)| !rows.is_empty()) else {
        return Err(Error::content(
            path,
            "a table of splits needs rows under a header with the columns image and role",
        ));
    };
    let column = |names| sheet.column(header, names);
    let images = column(PATH)?;
    let roles = column(ROLE)?;
    let repeats = column(&["repeat"])?;
    let folds = column(&["fold"])?;
    let probe_sets = column(&["probeset"])?;

    let finder = Finder::new(dataset.samples.iter().map(|sample| sample.name.as_str()));
    let mut splits = BTreeMap::new();
    for row in rows.iter().filter(|row| row.cells != header.cells) {
        sheet.check_length(row, header)?;
        let image = sheet.needed(row, images, "image")?;
        let sample = finder.find(image).ok_or_else(|| {
            sheet.error(
                row,
                format!(
                    "`{image}` is not one image of these data; write its path from their folder"
                ),
            )
        })?;
        let repeat = sheet.ordinal(row, repeats, "repeat")?;
        let split = splits
            .entry((repeat, sheet.ordinal(row, folds, "fold")?))
            .or_insert(Split {
                repeat,
                train: Vec::new(),
                gallery: Vec::new(),
                probes: Vec::new(),
            });
        match list::role(&sheet, row, sheet.needed(row, roles, "role")?)? {
            Role::Train => split.train.push(sample),
            Role::Gallery => split.gallery.push(sample),
            Role::Probe(set) => add_probe(
                split,
                set.as_deref().or(row.cell(probe_sets)).unwrap_or("all"),
                sample,
            ),
        }
    }
    let counts_from_zero = splits.keys().any(|(repeat, _)| *repeat == 0);
    splits
        .into_values()
        .map(|mut split| {
            split.repeat = split.repeat.saturating_add(counts_from_zero.into());
            complete(split, path, dataset)
        })
        .collect()
}

fn add_probe(split: &mut Split, name: &str, sample: usize) {
    match split.probes.iter_mut().find(|set| set.name == name) {
        Some(set) => set.samples.push(sample),
        None => split.probes.push(ProbeSet {
            name: name.into(),
            samples: vec![sample],
        }),
    }
}

/// Sorts the parts, and lets the training images and the gallery stand in for each other.
fn complete(mut split: Split, path: &Path, dataset: &Dataset) -> Result<Split, Error> {
    let probes = split.probes.iter_mut().map(|set| &mut set.samples);
    for part in probes.chain([&mut split.train, &mut split.gallery]) {
        part.sort_unstable();
        part.dedup();
    }
    if split.gallery.is_empty() {
        split.gallery.clone_from(&split.train);
    } else if split.train.is_empty() {
        split.train.clone_from(&split.gallery);
    }
    match split
        .probes()
        .into_iter()
        .find(|probe| split.gallery.binary_search(probe).is_ok())
    {
        Some(probe) => Err(Error::content(
            path,
            format!(
                "{} is both a probe and in the gallery of one split; number the splits in the columns repeat and fold",
                dataset.samples[probe].name
            ),
        )),
        None => Ok(split),
    }
}
