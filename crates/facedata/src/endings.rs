//! Finding the images that the rows of a user's file name.
//!
//! A row names an image by its path, or by any whole ending of it: `s2/1.pgm` names
//! `faces/s2/1.pgm`, and neither `s7/1.pgm` nor `ss2/1.pgm` does. An image takes the longest such
//! row. Letter case, the kind of slash and the image format's extension count only in a tie.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::decode::without_image_extension;
use crate::sheet::{Row, Sheet};
use crate::{Error, Picture, Sample};

/// A path with one kind of slash and one encoding of each letter.
fn spelling(path: &str) -> String {
    path.replace('\\', "/")
        .trim_start_matches("./")
        .nfc()
        .collect()
}

/// A path without what differs between copies of a data set.
pub(crate) fn key(path: &str) -> String {
    without_image_extension(&spelling(path)).0.to_lowercase()
}

/// `/a/b`, `a/b`, `b`
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |rest| Some(rest.split_once('/')?.1))
}

/// The absolute path, with each `..` undone.
fn whole_path(path: &Path) -> String {
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path)
        .unwrap_or_else(|_| path.into())
        .components()
    {
        match part {
            Component::ParentDir => _ = whole.pop(),
            part => whole.push(part),
        }
    }
    spelling(&whole.to_string_lossy())
}

/// A row, and the path that it gives.
struct Named {
    /// Its index among the rows.
    row: usize,
    path: String,
    /// The file of just that path from the user's file, if there is one.
    beside: Option<PathBuf>,
}

impl Named {
    /// A row that names a file beside it is about that picture, and about no other whose path
    /// happens to end alike.
    fn can_be_about(&self, sample: &Sample) -> bool {
        let Some((beside, path)) = self.beside.as_deref().zip(sample.path()) else {
            return true;
        };
        let picture = |path: &Path| Picture::open(path).ok();
        beside == path
            || beside.canonicalize().ok() == path.canonicalize().ok()
            || picture(beside).is_some_and(|own| Some(own) == picture(path))
    }
}

/// The rows that name one sample.
struct Claim<'a> {
    rows: Vec<&'a Named>,
    /// Whether they also have its letter case and extension.
    is_exact: bool,
    /// What tells this image from others.
    identity: String,
}

fn claim<'a>(sample: &Sample, by_key: &'a HashMap<String, Vec<Named>>) -> Claim<'a> {
    let identity = sample
        .path()
        .map_or_else(|| sample.name.clone(), whole_path);
    // A known database gives its samples names of their own, which rows may use as well.
    let (path_key, name_key) = (key(&identity), key(&sample.name));
    let mut fitting = endings(&path_key).chain([name_key.as_str()]).map(|ending| {
        let rows = by_key.get(ending).into_iter().flatten();
        rows.filter(|named| named.can_be_about(sample))
            .collect::<Vec<_>>()
    });
    let mut rows = fitting.find(|rows| !rows.is_empty()).unwrap_or_default();
    let is_spelt_alike = |named: &&Named| endings(&identity).any(|ending| ending == named.path);
    let is_exact = rows.iter().any(is_spelt_alike);
    rows.retain(|named| !is_exact || is_spelt_alike(named));
    Claim {
        rows,
        is_exact,
        identity,
    }
}

/// For each sample, the `rows` whose `column` names it. A row that names no sample is passed
/// over, and one that fits two equally well is an error.
pub(crate) fn rows_of_each<'a>(
    samples: &[Sample],
    sheet: &Sheet,
    rows: &'a [Row],
    column: Option<usize>,
) -> Result<Vec<Vec<&'a Row>>, Error> {
    let folder = sheet.path.parent().unwrap_or(Path::new(""));
    let mut by_key: HashMap<String, Vec<Named>> = HashMap::new();
    for (row, cells) in rows.iter().enumerate() {
        let Some(written) = cells.cell(column) else {
            continue;
        };
        let file = folder.join(written.replace('\\', "/"));
        let path = if written.starts_with("..") {
            whole_path(&file)
        } else {
            spelling(written)
        };
        let beside = file.is_file().then_some(file);
        by_key
            .entry(key(&path))
            .or_default()
            .push(Named { row, path, beside });
    }
    let claims: Vec<Claim<'_>> = samples
        .iter()
        .map(|sample| claim(sample, &by_key))
        .collect();

    // Exact claims come first, so that a row stays with the image that it spells.
    let mut order: Vec<usize> = (0..claims.len()).collect();
    order.sort_by_key(|&sample| !claims[sample].is_exact);
    let mut owners: HashMap<usize, &Claim<'_>> = HashMap::new();
    let mut found = vec![Vec::new(); samples.len()];
    for sample in order {
        let claim = &claims[sample];
        for named in &claim.rows {
            let owner = *owners.entry(named.row).or_insert(claim);
            if owner.identity == claim.identity {
                found[sample].push(&rows[named.row]);
            } else if owner.is_exact == claim.is_exact {
                let problem = format!(
                    "`{}` fits both {} and {}; write more of its path",
                    named.path, owner.identity, claim.identity
                );
                return Err(sheet.error(&rows[named.row], problem));
            }
        }
    }
    Ok(found)
}

/// Finds the one sample that a path names.
pub(crate) struct Index<'a> {
    samples: &'a [Sample],
    by_ending: HashMap<String, Vec<usize>>,
}

impl<'a> Index<'a> {
    pub(crate) fn of(samples: &'a [Sample]) -> Self {
        let mut by_ending: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, sample) in samples.iter().enumerate() {
            let path = key(&sample.path().map(whole_path).unwrap_or_default());
            for ending in endings(&path).chain([key(&sample.name).as_str()]) {
                let named = by_ending.entry(ending.into()).or_default();
                if named.last() != Some(&index) {
                    named.push(index);
                }
            }
        }
        Self { samples, by_ending }
    }

    /// The error says why `written`, in a file in `folder`, names no one sample.
    pub(crate) fn find(&self, written: &str, folder: &Path) -> Result<usize, String> {
        let path = if written.starts_with("..") {
            whole_path(&folder.join(written.replace('\\', "/")))
        } else {
            spelling(written)
        };
        let fitting = self
            .by_ending
            .get(&key(&path))
            .map_or(&[][..], Vec::as_slice);
        let is_spelt_alike = |&&index: &&usize| {
            endings(&spelling(&self.samples[index].origin())).any(|ending| ending == path)
        };
        let exact: Vec<&usize> = fitting.iter().filter(is_spelt_alike).collect();
        match (fitting, &exact[..]) {
            ([only], _) | (_, &[only]) => Ok(*only),
            ([one, other, ..], _) => Err(format!(
                "`{written}` fits both {} and {}; write more of its path",
                self.samples[*one].origin(),
                self.samples[*other].origin()
            )),
            ([], _) => Err(format!("the data have no image `{written}`")),
        }
    }
}

/// Finds images among some names, where no file is at hand. Either path may be an ending of the other.
pub struct Finder {
    keys: Vec<String>,
    exact: HashMap<String, usize>,
    by_ending: HashMap<String, Vec<usize>>,
}

impl Finder {
    /// A finder among these names.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut finder = Self {
            exact: HashMap::new(),
            keys: Vec::new(),
            by_ending: HashMap::new(),
        };
        for (place, name) in names.into_iter().enumerate() {
            finder.exact.insert(name.into(), place);
            let key = key(name);
            for ending in endings(&key) {
                finder
                    .by_ending
                    .entry(ending.into())
                    .or_default()
                    .push(place);
            }
            finder.keys.push(key);
        }
        finder
    }

    /// The place of the one name that fits `written`.
    pub fn find(&self, written: &str) -> Option<usize> {
        // A name that starts as a formula does has an apostrophe before it in the CSV that we write.
        let unguarded = written.strip_prefix('\'').unwrap_or(written);
        if let Some(&place) = self.exact.get(written).or(self.exact.get(unguarded)) {
            return Some(place);
        }
        let key = key(written);
        let (ending, fitting) =
            endings(&key).find_map(|ending| Some((ending, self.by_ending.get(ending)?)))?;
        match fitting[..] {
            [only] if ending == key || ending == self.keys[only] => Some(only),
            _ => None,
        }
    }
}
