//! Folders with one sub-folder for each person.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use crate::dataset::Source;
use crate::decode::{has_unsupported_extension, starts_as_image, without_image_extension};
use crate::error::some_of;
use crate::name::{Spellings, tidy};
use crate::order::natural_order;
use crate::{Dataset, Error, Landmarks, Name, Sample, eye_files, limits};

/// A sub-folder with a file of this name holds halfface's output, and is never read as data.
pub const OUTPUT_MARKER: &str = ".halfface-output";

/// Folder names that divide data into parts, and are nobody's name.
const PART_NAMES: [&str; 14] = [
    "train",
    "training",
    "test",
    "testing",
    "val",
    "valid",
    "validation",
    "dev",
    "eval",
    "gallery",
    "probe",
    "probes",
    "query",
    "queries",
];
/// What may follow those, as in `train_set`.
const PART_ENDINGS: [&str; 8] = [
    "", "set", "data", "dataset", "images", "imgs", "faces", "photos",
];
/// Those of them that are also first names.
const FIRST_NAMES: [&str; 2] = ["val", "dev"];

/// A file under a folder.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub path: PathBuf,
    /// The path from the folder, with `/` between its parts.
    pub name: String,
}

impl Entry {
    pub(crate) fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// The file's name in lower case, without an image format's extension.
    pub(crate) fn stem(&self) -> String {
        without_image_extension(self.file_name()).0.to_lowercase()
    }

    pub(crate) fn has_image_extension(&self) -> bool {
        without_image_extension(&self.name).1
    }

    pub(crate) fn sample(&self) -> Sample {
        Sample::new(&self.name, Source::File(self.path.clone()))
    }

    /// A file that is named as an image counts as one, so that a damaged one is reported. The
    /// same goes for the formats of phones, which would otherwise go missing from the data.
    fn is_image(&self) -> Result<bool, Error> {
        Ok(self.has_image_extension()
            || has_unsupported_extension(&self.path)
            || starts_as_image(&self.path)?)
    }
}

/// The files under a folder in natural order, and the names of the hidden ones apart.
pub(crate) struct Listing {
    pub root: PathBuf,
    pub files: Vec<Entry>,
    pub hidden: Vec<String>,
}

impl Listing {
    pub(crate) fn of(root: &Path) -> Result<Self, Error> {
        let mut listing = Self {
            root: root.into(),
            files: Vec::new(),
            hidden: Vec::new(),
        };
        let order = |a: &walkdir::DirEntry, b: &walkdir::DirEntry| {
            natural_order(
                &a.file_name().to_string_lossy(),
                &b.file_name().to_string_lossy(),
            )
        };
        let mut walk = WalkDir::new(root)
            .min_depth(1)
            .follow_links(true)
            .sort_by(order)
            .into_iter();
        let mut seen = 0;
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(root).to_owned();
                match error.into_io_error() {
                    Some(cause) => Error::Io { path, cause },
                    None => Error::content(
                        &path,
                        "this link leads back to a folder above it; remove it",
                    ),
                }
            })?;
            seen += 1;
            if seen > limits::ENTRIES {
                return Err(Error::too_large(root, limits::ENTRIES as u64, "files"));
            }
            let parts = entry
                .path()
                .strip_prefix(root)
                .unwrap_or(entry.path())
                .iter();
            let name = parts
                .map(|part| part.to_string_lossy())
                .collect::<Vec<_>>()
                .join("/");
            let own = entry.file_name().to_string_lossy();
            let is_hidden = own.starts_with('.')
                || own == "__MACOSX"
                || own == "@eaDir"
                || (entry.file_type().is_dir() && entry.path().join(OUTPUT_MARKER).exists());
            match (is_hidden, entry.file_type().is_dir()) {
                (false, true) => {}
                (false, false) if entry.file_type().is_file() => {
                    listing.files.push(Entry {
                        name,
                        path: entry.into_path(),
                    });
                }
                (_, is_folder) => {
                    listing.hidden.push(name);
                    if is_folder {
                        walk.skip_current_dir();
                    }
                }
            }
        }
        Ok(listing)
    }

    /// The shallowest file of this name, in any letter case.
    pub(crate) fn find(&self, file_name: &str) -> Option<&Entry> {
        let named = self
            .files
            .iter()
            .filter(|entry| entry.file_name().eq_ignore_ascii_case(file_name));
        named.min_by_key(|entry| entry.name.matches('/').count())
    }

    /// The names of the files that are no sample of `dataset`.
    pub(crate) fn passed_over(&self, dataset: &Dataset) -> Vec<String> {
        let used: std::collections::HashSet<_> = dataset
            .samples
            .iter()
            .filter_map(|s| Some(s.path()?.as_os_str()))
            .collect();
        let unused = self
            .files
            .iter()
            .filter(|entry| !used.contains(entry.path.as_os_str()));
        unused
            .map(|entry| entry.name.clone())
            .chain(self.hidden.iter().cloned())
            .collect()
    }

    pub(crate) fn images(&self) -> Result<Vec<&Entry>, Error> {
        let found: Vec<_> = self
            .files
            .par_iter()
            .with_min_len(1024)
            .map(Entry::is_image)
            .collect();
        let images = found
            .into_iter()
            .zip(&self.files)
            .map(|(is_image, entry)| Ok(is_image?.then_some(entry)));
        images.filter_map(Result::transpose).collect()
    }
}

/// The files at `paths`, with each folder replaced by the images under it in natural order, and
/// each image's points from an eye file if one is given.
pub fn images_at(
    paths: &[PathBuf],
    eyes: Option<&Path>,
) -> Result<Vec<(PathBuf, Landmarks)>, Error> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        match Listing::of(path)?.images()? {
            images if images.is_empty() => return Err(Error::content(path, "it holds no images")),
            images => files.extend(images.iter().map(|entry| entry.path.clone())),
        }
    }
    let sample = |file: &PathBuf| {
        (
            Name::new(""),
            Sample::new(file.to_string_lossy(), Source::File(file.clone())),
        )
    };
    let mut dataset = Dataset::new("", files.iter().map(sample).collect());
    eyes.into_iter()
        .try_for_each(|eyes| eye_files::apply_eye_file(&mut dataset, eyes))?;
    Ok(files
        .into_iter()
        .zip(dataset.samples.iter().map(|sample| sample.landmarks))
        .collect())
}

/// A sub-folder names the person, and a folder inside that the condition.
pub(crate) fn read(listing: &Listing, name: &str) -> Result<Dataset, Error> {
    let images = listing
        .images()?
        .into_iter()
        .map(|entry| (entry.name.split('/').collect(), entry));
    let mut images: Vec<(Vec<&str>, &Entry)> = images.collect();
    images.retain(|(parts, _)| parts.len() > 1);
    if images.is_empty() {
        let problem = "no sub-folder holds an image; give a folder with one sub-folder for each person, \
                       or a CSV list with the columns path and subject, or mark the person in the files' names with the option `pattern`";
        return Err(Error::content(&listing.root, problem));
    }
    // An archive often unpacks into one folder that holds the people, and perhaps a loose picture.
    while images.iter().all(|(parts, _)| parts[0] == images[0].0[0])
        && 2 * images.iter().filter(|own| own.0.len() > 2).count() > images.len()
    {
        images.retain(|(parts, _)| parts.len() > 2);
        images.iter_mut().for_each(|(parts, _)| _ = parts.remove(0));
    }
    refuse_parts(&listing.root, &images)?;
    refuse_clashes(&listing.root, &images)?;
    let mut conditions = Spellings::default();
    let named = images.iter().map(|(parts, entry)| {
        let condition = (parts.len() > 2).then(|| conditions.first_of(parts[1]));
        (
            Name::new(parts[0]),
            Sample {
                condition,
                ..entry.sample()
            },
        )
    });
    let mut dataset = Dataset::checked(&listing.root, name, named.collect())?;
    dataset.passed_over = listing.passed_over(&dataset);
    dataset.notes.extend(note_on_groups(&dataset));
    Ok(dataset)
}

/// Sub-folders that no two people share may be their sessions, or they may be the people.
fn note_on_groups(dataset: &Dataset) -> Option<String> {
    let mut owners = HashMap::new();
    for sample in &dataset.samples {
        if *owners
            .entry(sample.condition.as_ref()?)
            .or_insert(sample.person)
            != sample.person
        {
            return None;
        }
    }
    (owners.len() > dataset.people.len()).then(|| format!(
        "The folders {} were taken for people. If they are groups of people, give the pattern {{group}}/{{person}}/*.",
        some_of(&dataset.people)
    ))
}

/// An image, with the parts of its path from its person's folder on.
type Placed<'a> = (Vec<&'a str>, &'a Entry);

fn is_part_name(folder: &str) -> bool {
    let word: String = folder
        .to_lowercase()
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    let ends_well = |part| {
        word.strip_prefix(part)
            .is_some_and(|rest| PART_ENDINGS.contains(&rest))
    };
    PART_NAMES.into_iter().any(ends_well)
}

/// Refuses folders such as `train` and `test` where people are expected.
fn refuse_parts(root: &Path, images: &[Placed<'_>]) -> Result<(), Error> {
    let folders: BTreeSet<&str> = images.iter().map(|(parts, _)| parts[0]).collect();
    let parts: Vec<&str> = folders
        .into_iter()
        .filter(|folder| is_part_name(folder))
        .collect();
    let holds_people = images
        .iter()
        .any(|(path, _)| path.len() > 2 && parts.contains(&path[0]));
    let are_first_names = parts
        .iter()
        .all(|part| FIRST_NAMES.contains(&part.to_lowercase().as_str()));
    let remedy = match (holds_people, are_first_names) {
        (true, _) => "give the training part as the data and the other with the option `probe`",
        (false, true) => return Ok(()),
        (false, false) => {
            "put each person's images in a folder of their own, or give a CSV list with the columns path, subject and role"
        }
    };
    let problem = format!(
        "its folders {} look like parts of a split, not people; {remedy}",
        some_of(parts)
    );
    Err(Error::content(root, problem))
}

/// Refuses folders that look different but spell one name, and files that only bytes outside
/// UTF-8 tell apart.
fn refuse_clashes(root: &Path, images: &[Placed<'_>]) -> Result<(), Error> {
    let mut folders = HashMap::new();
    for own in images.chunk_by(|a, b| a.0[0] == b.0[0]) {
        let folder = tidy(own[0].0[0]);
        if let Some(other) = folders
            .insert(Name::new(&folder), folder.clone())
            .filter(|other| *other != folder)
        {
            let problem = format!(
                "the folders `{other}` and `{folder}` spell one number; join them, or rename one"
            );
            return Err(Error::content(root, problem));
        }
    }
    let mut garbled = BTreeSet::new();
    for (_, entry) in images {
        if entry.name.contains(char::REPLACEMENT_CHARACTER) && !garbled.insert(&entry.name) {
            let problem =
                "its name is not UTF-8, and cannot be told from another's; rename it in UTF-8";
            return Err(Error::content(&entry.path, problem));
        }
    }
    Ok(())
}
