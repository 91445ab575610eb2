//! Splits in a file, so that they can be run again.

mod table;

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::decode::read_file;
use crate::{Dataset, Error, ProbeSet, Split, limits};

const FORMAT: u32 = 1;

/// Runs of consecutive indices into `images`, each as its first and last.
type Runs = Vec<[usize; 2]>;

#[derive(Serialize, Deserialize)]
struct File {
    format: u32,
    images: Vec<String>,
    splits: Vec<SavedSplit>,
}

#[derive(Serialize, Deserialize)]
struct SavedSplit {
    repeat: usize,
    train: Runs,
    gallery: Runs,
    probes: Vec<(String, Runs)>,
}

/// The file that [`Protocol::Saved`](crate::Protocol::Saved) reads. It names the images, so it
/// stays right if others are added.
pub fn splits_to_json(dataset: &Dataset, splits: &[Split]) -> String {
    let runs = |indices: &[usize]| {
        indices
            .chunk_by(|a, b| a + 1 == *b)
            .map(|run| [run[0], run[run.len() - 1]])
            .collect()
    };
    let saved = |split: &Split| SavedSplit {
        repeat: split.repeat,
        train: runs(&split.train),
        gallery: runs(&split.gallery),
        probes: split
            .probes
            .iter()
            .map(|set| (set.name.clone(), runs(&set.samples)))
            .collect(),
    };
    let images = dataset
        .samples
        .iter()
        .map(|sample| sample.name.clone())
        .collect();
    // Strings and integers always serialise.
    serde_json::to_string(&File {
        format: FORMAT,
        images,
        splits: splits.iter().map(saved).collect(),
    })
    .unwrap_or_default()
}

pub(crate) fn read(path: &Path, dataset: &Dataset) -> Result<Vec<Split>, Error> {
    if path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("csv"))
    {
        return table::read(path, dataset);
    }
    let names = dataset.samples.iter().map(|sample| sample.name.as_str());
    splits_from_file(path, &names.collect::<Vec<_>>())
}

/// The splits in a file that [`splits_to_json`] wrote, as indices into the `images` of these names.
pub fn splits_from_file(path: &Path, images: &[&str]) -> Result<Vec<Split>, Error> {
    let bytes = read_file(path, limits::TEXT_BYTES)?;
    let file: File =
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| {
            Error::content(
                path,
                format!("it is not a splits file that halfface wrote ({error})"),
            )
        })?;
    if file.format != FORMAT {
        return Err(Error::content(
            path,
            format!(
                "it has format {}, which needs a later halfface",
                file.format
            ),
        ));
    }
    let places: HashMap<&str, usize> = images.iter().copied().zip(0..).collect();
    let mut listed = 0usize;
    let mut expand = |runs: &Runs| {
        let mut indices = Vec::new();
        for &[first, last] in runs {
            let names = file.images.get(first..last.saturating_add(1));
            let names = names.ok_or_else(|| {
                Error::content(path, "it refers to an image that it does not list")
            })?;
            listed += names.len();
            if listed > 2 * limits::SPLIT_ENTRIES {
                return Err(Error::too_large(
                    path,
                    limits::SPLIT_ENTRIES as u64,
                    "images in all splits",
                ));
            }
            for name in names {
                let missing = || {
                    Error::content(
                        path,
                        format!("it uses the image `{name}`, which these data lack"),
                    )
                };
                indices.push(*places.get(name.as_str()).ok_or_else(missing)?);
            }
        }
        indices.sort_unstable();
        indices.dedup();
        Ok(indices)
    };
    let mut splits = Vec::new();
    for saved in &file.splits {
        let (train, gallery) = (expand(&saved.train)?, expand(&saved.gallery)?);
        let probes = saved.probes.iter().map(|(name, runs)| {
            Ok(ProbeSet {
                name: name.clone(),
                samples: expand(runs)?,
            })
        });
        splits.push(Split {
            repeat: saved.repeat,
            train,
            gallery,
            probes: probes.collect::<Result<_, Error>>()?,
        });
    }
    Ok(splits)
}
