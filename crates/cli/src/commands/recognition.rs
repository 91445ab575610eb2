//! The commands that work on single images and on models.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use experiment::{Entry, Progress, Sheet};
use rayon::prelude::*;
use recognizer::facedata::{self, Kind, Landmarks};
use recognizer::{Error, Match, Model, Probe, Strictness};

use crate::args::{Eyes, Format, Person, Range};
use crate::terminal::{Bar, note, print_sheet, remark};

/// The images, and the values in all of them, that are held in memory at a time.
const BATCH: usize = 1024;
const BATCH_VALUES: usize = 1 << 24;
/// No gallery has enough strangers behind it to claim a rate below this.
const LEAST_RATE: f64 = 1e-4;

type Image = (PathBuf, Landmarks);

/// Notes each image that failed, once the results of the others are out.
fn fail_if_any(
    mut errors: Vec<impl std::error::Error + Send + Sync + 'static>,
    total: usize,
) -> Result<()> {
    if errors.len() > 1 {
        errors
            .iter()
            .for_each(|error| note(&format!("error: {error}")));
        bail!("{} of the {total} images could not be used", errors.len());
    }
    errors.pop().map_or(Ok(()), |error| Err(error.into()))
}

pub fn locate(paths: &[PathBuf], range: &Range, format: Format) -> Result<()> {
    let (images, kind) = (
        facedata::images_at(paths, None)?,
        range.format().map_or(Kind::Photographs, Kind::Range),
    );
    let find = |(path, _): &Image| {
        pipeline::stages::locate(kind.open(path)?, kind)
            .map_err(|error| error.about(path.display()))
    };
    let (mut sheet, mut errors) = (
        Sheet::new("", ["image", "x", "y", "angle", "score"]),
        Vec::new(),
    );
    for ((path, _), found) in images
        .iter()
        .zip(images.par_iter().map(find).collect::<Vec<_>>())
    {
        match found {
            Ok(axis) => {
                let numbers = [axis.x, axis.y, axis.angle, axis.score]
                    .map(|value| Entry::from((value * 100.0).round() / 100.0 + 0.0));
                sheet.push(std::iter::once(path.display().to_string().into()).chain(numbers));
            }
            Err(error) => errors.push(error),
        }
    }
    print_sheet(&sheet, format)?;
    fail_if_any(errors, images.len())
}

pub fn load(path: &Path) -> Result<Model> {
    let model = Model::load(path)?;
    remark(model.remarks());
    Ok(model)
}

pub fn remark_on_eyes(model: &Model, eyes: &Eyes) {
    remark(
        eyes.eyes
            .as_ref()
            .and_then(|_| experiment::unused_eyes(&[*model.recipe()])),
    );
}

pub fn probes(model: &Model, images: &[Image], bar: &Bar) -> Vec<Result<Probe, Error>> {
    let open = |(path, landmarks): &Image| model.open(path, landmarks);
    images
        .par_iter()
        .map(open)
        .inspect(|_| bar.tick())
        .collect()
}

/// The name if it is accepted, and otherwise why there is none.
fn answer(found: Option<&Match>, probe: &Probe) -> Entry {
    match found {
        Some(found) if found.accepted => found.subject.as_str(),
        _ if probe.is_face() => "unknown",
        _ => "no face",
    }
    .into()
}

/// A rate to two digits, which is all that it is known to.
fn rate(found: &Match) -> Entry {
    found
        .stranger_rate
        .and_then(|rate| format!("{:.1e}", rate.max(LEAST_RATE)).parse::<f64>().ok())
        .into()
}

/// What `identify` found: a row for each image and rank.
struct Answers(Sheet);

impl Answers {
    fn new() -> Self {
        Self(Sheet::new(
            "",
            [
                "image",
                "rank",
                "subject",
                "distance",
                "accepted",
                "answer",
                "threshold",
                "stranger_rate",
                "error",
            ],
        ))
    }

    fn add(&mut self, path: &Path, probe: &Probe, matches: &[Match]) {
        if matches.is_empty() {
            self.add_without_match(path, answer(None, probe), Entry::Empty);
        }
        for (rank, found) in (1usize..).zip(matches) {
            self.0.push([
                path.display().to_string().into(),
                rank.into(),
                found.subject.as_str().into(),
                Entry::from(found.distance),
                found.accepted.into(),
                if rank == 1 {
                    answer(Some(found), probe)
                } else {
                    Entry::Empty
                },
                found.threshold.map(Entry::from).into(),
                rate(found),
                Entry::Empty,
            ]);
        }
    }

    fn add_without_match(&mut self, path: &Path, answer: Entry, error: Entry) {
        let image = path.display().to_string().into();
        self.0.push([
            image,
            Entry::Count(1),
            "".into(),
            Entry::Empty,
            false.into(),
            answer,
            Entry::Empty,
            Entry::Empty,
            error,
        ]);
    }

    /// A table leaves the causes of errors to the lines after it.
    fn print(mut self, format: Format) -> Result<()> {
        if format == Format::Table {
            self.0.header.pop();
            self.0.rows.iter_mut().for_each(|row| _ = row.pop());
        }
        print_sheet(&self.0, format)
    }
}

pub fn identify(
    model: &Path,
    paths: &[PathBuf],
    eyes: &Eyes,
    top: usize,
    strictness: Strictness,
    format: Format,
) -> Result<()> {
    let (model, images) = (
        load(model)?,
        facedata::images_at(paths, eyes.eyes.as_deref())?,
    );
    remark_on_eyes(&model, eyes);
    let (mut answers, mut errors) = (Answers::new(), Vec::new());
    let bar = Bar::new(false);
    bar.start("identifying", images.len());
    let (width, height) = model.sample_size();
    for batch in
        images.chunks((BATCH_VALUES / (width as usize * height as usize).max(1)).clamp(1, BATCH))
    {
        let opened = probes(&model, batch, &bar);
        let usable: Vec<Probe> = opened.iter().flatten().cloned().collect();
        let mut found = model.identify_with(&usable, top, strictness)?.into_iter();
        for ((path, _), probe) in batch.iter().zip(opened) {
            match probe {
                Ok(probe) => answers.add(path, &probe, &found.next().unwrap_or_default()),
                Err(error) => {
                    answers.add_without_match(path, "unreadable".into(), error.to_string().into());
                    errors.push(error);
                }
            }
        }
    }
    drop(bar);
    answers.print(format)?;
    fail_if_any(errors, images.len())
}

pub fn verify(
    person: &Person,
    path: PathBuf,
    eyes: &Eyes,
    strictness: Strictness,
    format: Format,
) -> Result<bool> {
    let model = load(&person.model)?;
    remark_on_eyes(&model, eyes);
    let [(path, landmarks)] = &facedata::images_at(&[path], eyes.eyes.as_deref())?[..] else {
        bail!("verify takes one image")
    };
    let probe = model.open(path, landmarks)?;
    let found = model.verify_with(&person.subject, &probe, strictness)?;
    let mut sheet = Sheet::new(
        "",
        [
            "image",
            "subject",
            "distance",
            "threshold",
            "accepted",
            "answer",
            "stranger_rate",
        ],
    );
    sheet.push([
        path.display().to_string().into(),
        found.subject.as_str().into(),
        Entry::from(found.distance),
        found.threshold.map(Entry::from).into(),
        found.accepted.into(),
        answer(Some(&found), &probe),
        rate(&found),
    ]);
    print_sheet(&sheet, format).map(|()| found.accepted)
}
