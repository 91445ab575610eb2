//! The commands that find faces, axes and noses in images.

use std::path::{Path, PathBuf};

use anyhow::Result;
use experiment::{Entry, Progress, Sheet, row};
use pipeline::facedata::{self, Frame, Kind};
use pipeline::neural::{Detection, Rectangle};
use rayon::prelude::*;

use super::marking::{MarkedCopies, marked};
use super::networks;
use crate::args::{Format, Range};
use crate::terminal::{Bar, fail_if_any, print_sheet, remark};

/// The images whose marked copies are held in memory at a time.
const BATCH: usize = 64;
const POINTS: [&str; 5] = ["eye1", "eye2", "nose", "mouth1", "mouth2"];
pub const BOX_COLUMNS: [&str; 4] = ["left", "top", "width", "height"];

fn two_decimals(value: f32) -> Entry {
    // Adding zero turns a negative zero into a plain one.
    Entry::from((value * 100.0).round() / 100.0 + 0.0)
}

pub fn box_entries(face: &Detection) -> [Entry; 4] {
    let Rectangle {
        left,
        top,
        width,
        height,
    } = face.bounds;
    [left, top, width, height].map(two_decimals)
}

pub fn locate(paths: &[PathBuf], range: &Range, format: Format) -> Result<()> {
    let images = facedata::images_at(paths, None)?;
    let kind = range.format().map_or(Kind::Photographs, Kind::Range);
    let find = |path: &Path| {
        pipeline::stages::locate(kind.open(path)?, kind)
            .map_err(|error| error.about(path.display()))
    };
    let outcomes: Vec<_> = images.par_iter().map(|(path, _)| find(path)).collect();
    let mut sheet = Sheet::new("", ["image", "x", "y", "angle", "score"]);
    let mut errors = Vec::new();
    for ((path, _), outcome) in images.iter().zip(outcomes) {
        match outcome {
            Ok(axis) => sheet.push(
                [
                    row![path.display().to_string()],
                    [axis.x, axis.y, axis.angle, axis.score]
                        .map(two_decimals)
                        .into(),
                ]
                .concat(),
            ),
            Err(error) => errors.push(error),
        }
    }
    print_sheet(&sheet, format)?;
    fail_if_any(errors, images.len())
}

pub fn detect(paths: &[PathBuf], draw: Option<&Path>, format: Format) -> Result<()> {
    let images: Vec<PathBuf> = facedata::images_at(paths, None)?
        .into_iter()
        .map(|(path, _)| path)
        .collect();
    networks::fetch_if_missing()?;
    let networks = networks::at_hand(None);
    let detector = networks.detector()?;
    let mut copies = draw
        .map(|folder| MarkedCopies::open(folder, paths, &images))
        .transpose()?;
    let bar = Bar::new(false);
    bar.start("detecting", images.len());
    let find = |path: &PathBuf| {
        let frame = Frame::open(path)?;
        let faces = detector.faces(&frame.colour())?;
        let copy = draw.map(|_| marked(&frame.colour(), &faces));
        Ok::<_, pipeline::Error>((faces, copy))
    };

    let mut sheet = Sheet::new("", detection_columns());
    let mut faceless = Vec::new();
    let mut errors = Vec::new();
    for batch in images.chunks(BATCH) {
        let outcomes: Vec<_> = batch
            .par_iter()
            .with_max_len(1)
            .map(find)
            .inspect(|_| bar.tick())
            .collect();
        for (path, outcome) in batch.iter().zip(outcomes) {
            let Ok((faces, copy)) = outcome.map_err(|error| errors.push(error)) else {
                continue;
            };
            faceless.extend(faces.is_empty().then(|| path.display()));
            for (number, face) in (1..).zip(&faces) {
                sheet.push(detection_row(path, number, face));
            }
            if let Some((copies, copy)) = copies.as_mut().zip(copy) {
                copies.add(path, &copy?)?;
            }
        }
    }
    drop(bar);
    print_sheet(&sheet, format)?;
    remark(
        (!faceless.is_empty())
            .then(|| format!("No face was found in {}.", facedata::some_of(faceless))),
    );
    copies.map_or(Ok(()), MarkedCopies::finish)?;
    fail_if_any(errors, images.len())
}

fn detection_columns() -> Vec<String> {
    let first = [&["image", "face"], &BOX_COLUMNS[..], &["score"]].concat();
    let points = POINTS
        .iter()
        .flat_map(|point| [format!("{point}_x"), format!("{point}_y")]);
    first.into_iter().map(String::from).chain(points).collect()
}

fn detection_row(path: &Path, number: usize, face: &Detection) -> Vec<Entry> {
    let mut row = row![path.display().to_string(), number];
    row.extend(box_entries(face));
    row.push(two_decimals(face.score));
    row.extend(face.points.as_flattened().iter().copied().map(two_decimals));
    row
}
