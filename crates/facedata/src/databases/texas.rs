//! Texas 3DFRD: `Clean_<image>_<person>_<time>_Range.png`, with a portrait and fiducial points.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{arranged, digits};
use crate::endings::rows_of_each;
use crate::folder::{Entry, Listing};

use crate::random::{seeded, shuffled};
use crate::sheet::{Row, Sheet, number};
use crate::{Dataset, Error, Kind, RangeFormat, Role, headers, list};

const IMAGES: usize = 1149;
const FIDUCIAL_POINTS: usize = 25;
const NOSE_ROW: usize = 19;
/// Paper 1 trains on 30 images of each of 12 people, and enrols 104 people.
const TRAINING_PEOPLE: usize = 12;
const TRAINING_IMAGES: usize = 30;
const GALLERY_PEOPLE: usize = 104;
const PROBES: usize = 662;

/// The image's number, the person, and whether it is the range image and not the portrait.
pub(super) fn parse(entry: &Entry) -> Option<(u32, String, bool)> {
    let (image, person) = numbers(entry)?;
    let kind = entry.stem().rsplit('_').next()?.to_owned();
    (entry.has_image_extension() && (kind == "range" || kind == "portrait"))
        .then(|| (image, person, kind == "range"))
}

/// The first two numbers in a file's name.
fn numbers(entry: &Entry) -> Option<(u32, String)> {
    let mut parts = entry
        .file_name()
        .split(['_', '.'])
        .filter(|part| digits(part).is_some());
    Some((digits(parts.next()?)?, parts.next()?.into()))
}

pub(super) fn read(listing: &Listing) -> Result<Dataset, Error> {
    let in_folder = |entry: &Entry, folder: &str| entry.name.to_lowercase().contains(folder);
    let is_clean = |entry: &&Entry| entry.stem().starts_with("clean_");
    let images: Vec<_> = listing
        .files
        .iter()
        .filter(is_clean)
        .filter_map(|e| Some((e, parse(e)?)))
        .collect();
    let ranges: HashSet<u32> = images
        .iter()
        .filter(|(_, found)| found.2)
        .map(|(_, found)| found.0)
        .collect();
    if let Some((portrait, _)) = images.iter().find(|(_, found)| !ranges.contains(&found.0)) {
        return Err(Error::content(
            &portrait.path,
            "its _Range.png is missing; complete the copy",
        ));
    }
    let points = listing
        .files
        .iter()
        .filter(|entry| in_folder(entry, "fiducial") && !entry.has_image_extension());
    let points: HashMap<u32, &Entry> = points
        .filter_map(|entry| Some((numbers(entry)?.0, entry)))
        .collect();

    let mut found = Vec::new();
    for (entry, (image, person, _)) in images.into_iter().filter(|(_, found)| found.2) {
        let mut sample = entry.sample();
        sample.landmarks.nose = points
            .get(&image)
            .map(|entry| nose_tip(&entry.path))
            .transpose()?;
        found.push((person, image, sample));
    }
    let mut dataset = arranged("texas", found);
    dataset.kind = Kind::Range(RangeFormat::default());
    let count = dataset.samples.len();
    let marked = dataset
        .samples
        .iter()
        .filter(|sample| sample.landmarks.nose.is_some())
        .count();
    dataset.notes.push(format!(
        "{marked} of {count} nose tips are supplied; any others are found automatically."
    ));
    if count != IMAGES {
        dataset.not_comparable = Some(format!(
            "this copy has {count} range images, and the Texas release has {IMAGES}"
        ));
    }
    match listing.find("protocol.csv") {
        Some(list) => listed_roles(&mut dataset, &list.path)?,
        None => seeded_roles(&mut dataset),
    }
    let used: Vec<usize> = (0..count)
        .filter(|&index| !dataset.samples[index].roles.is_empty())
        .collect();
    if used.len() < count {
        dataset.notes.push(format!(
            "The protocol uses {} of the {count} images.",
            used.len()
        ));
    }
    Ok(dataset)
}

fn nose_tip(path: &Path) -> Result<[f32; 2], Error> {
    let point = |row: &Row| match &row.cells[..] {
        [x, y] => Some([number(x)?, number(y)?]),
        _ => None,
    };
    let rows = Sheet::open(path)?
        .table(|row| point(row).is_some())?
        .unwrap_or_default();
    let tip = rows
        .get(NOSE_ROW - 1)
        .filter(|_| rows.len() == FIDUCIAL_POINTS)
        .and_then(point);
    tip.ok_or_else(|| {
        Error::content(
            path,
            format!("it should hold {FIDUCIAL_POINTS} rows of x and y; replace it"),
        )
    })
}

fn listed_roles(dataset: &mut Dataset, path: &Path) -> Result<(), Error> {
    let sheet = Sheet::open(path)?;
    let rows = sheet.table(|row| row.has(headers::PATH) && row.has(headers::ROLE))?;
    let rows = rows
        .ok_or_else(|| Error::content(path, "it needs a header with the columns path and role"))?;
    let (paths, roles) = (
        sheet.column(&rows[0], headers::PATH)?,
        sheet.column(&rows[0], headers::ROLE)?,
    );
    let named = rows_of_each(&dataset.samples, &sheet, &rows[1..], paths)?;
    let used: HashSet<usize> = named.iter().flatten().map(|row| row.line).collect();
    if let Some(row) = rows[1..].iter().find(|row| !used.contains(&row.line)) {
        let name = row.cell(paths).unwrap_or_default();
        return Err(sheet.error(row, format!("this copy has no range image `{name}`")));
    }
    for (sample, own_rows) in dataset.samples.iter_mut().zip(named) {
        for row in own_rows {
            sample.roles.push(list::role(
                &sheet,
                row,
                row.cell(roles).unwrap_or_default(),
            )?);
        }
    }
    dataset.roles_name = "listed";
    Ok(())
}

/// A split of the paper's shape, whose own was not published. The people with the most images
/// are enrolled by their first; the 12 with the very most also train, on at most two thirds.
fn seeded_roles(dataset: &mut Dataset) {
    let mut random = seeded(0, 0);
    let mut people = dataset.by_person();
    people.sort_by_key(|own| std::cmp::Reverse(own.len()));
    let mut probes = Vec::new();
    for (place, own) in people.iter().take(GALLERY_PEOPLE).enumerate() {
        let rest = shuffled(own[1..].to_vec(), &mut random);
        let most = if rest.len() > TRAINING_IMAGES {
            TRAINING_IMAGES
        } else {
            2 * rest.len() / 3
        };
        let (training, others) = rest.split_at(if place < TRAINING_PEOPLE { most } else { 0 });
        dataset.samples[own[0]].roles.push(Role::Gallery);
        training
            .iter()
            .for_each(|&index| dataset.samples[index].roles.push(Role::Train));
        probes.extend(others);
    }
    for &index in shuffled(probes, &mut random).iter().take(PROBES) {
        let index: usize = index;
        dataset.samples[index].roles.push(Role::Probe(None));
    }
    dataset.roles_name = "seeded";
    dataset.notes.push("The split is a seeded one of paper 1's shape (360, 104, 662); the paper's own was not published. Each person is enrolled by their image of the lowest number, which may not be a neutral one as the paper's were.".into());
}
