//! The commands that ask a model about images.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use experiment::{Entry, Progress, Sheet, row};
use rayon::prelude::*;
use recognizer::facedata::{self, Landmarks};
use recognizer::{Error, Match, Model, Probe, Strictness};

use super::finding::{BOX_COLUMNS, box_entries};
use super::networks;
use crate::args::{Format, Person, Reading};
use crate::terminal::{Bar, fail_if_any, print_sheet, remark};

/// The images, and the values in all of them, that are held in memory at a time.
const BATCH: usize = 1024;
const BATCH_VALUES: usize = 1 << 24;
/// No gallery has enough strangers behind it to claim a rate below this.
const LEAST_RATE: f64 = 1e-4;

pub fn load(path: &Path) -> Result<Model> {
    let model = Model::load(path)?;
    remark(model.remarks());
    Ok(model)
}

/// Has a model's networks at hand, and says what was given in vain.
pub fn make_ready(model: &mut Model, reading: &Reading) -> Result<(), Error> {
    let embedder = reading.network.network.as_deref();
    remark(
        reading
            .eyes
            .eyes
            .as_ref()
            .and_then(|_| experiment::unused_eyes(&[*model.recipe()])),
    );
    if embedder.is_some() && model.network().is_none() {
        remark(["This model does not embed, so the network had no effect."]);
    }
    if model.recipe().preparation.uses_networks() {
        remark(networks::fetch_if_missing().err());
    }
    model.use_networks(&networks::at_hand(embedder));
    model.open_networks()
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

const ANSWER_COLUMNS: [&str; 9] = [
    "image",
    "rank",
    "subject",
    "distance",
    "accepted",
    "answer",
    "threshold",
    "stranger_rate",
    "error",
];

/// What `identify` found: a row for each face and rank.
struct Answers(Sheet);

impl Answers {
    fn new() -> Self {
        Self(Sheet::new(
            "",
            [&ANSWER_COLUMNS[..], &["face"], &BOX_COLUMNS].concat(),
        ))
    }

    /// `number` counts the probe's face among those of its image.
    fn add(&mut self, path: &Path, number: usize, probe: &Probe, matches: &[Match]) {
        if matches.is_empty() {
            self.add_without_match(path, answer(None, probe), None);
        }
        for (rank, found) in (1usize..).zip(matches) {
            let mut row = row![
                path.display().to_string(),
                rank,
                &found.subject,
                found.distance,
                found.accepted,
                (rank == 1).then(|| answer(Some(found), probe)),
                found.threshold,
                rate(found),
                Entry::Empty,
                probe.is_face().then_some(number),
            ];
            row.extend(probe.detection().map(box_entries).unwrap_or_default());
            self.0.push(row);
        }
    }

    fn add_without_match(&mut self, path: &Path, answer: Entry, error: Option<String>) {
        let mut row = row![
            path.display().to_string(),
            1usize,
            "",
            Entry::Empty,
            false,
            answer,
            Entry::Empty,
            Entry::Empty,
            error
        ];
        row.resize(self.0.header.len(), Entry::Empty);
        self.0.push(row);
    }

    /// A table leaves the causes of errors to the lines after it, and has boxes only if there can be any.
    fn print(self, has_boxes: bool, format: Format) -> Result<()> {
        let is_shown = |column: &str| {
            format != Format::Table
                || (column != "error" && (has_boxes || ANSWER_COLUMNS.contains(&column)))
        };
        print_sheet(&self.0.with_columns(is_shown), format)
    }
}

pub fn identify(
    model: &Path,
    paths: &[PathBuf],
    reading: &Reading,
    top: usize,
    strictness: Strictness,
    format: Format,
) -> Result<()> {
    let mut model = load(model)?;
    let images = facedata::images_at(paths, reading.eyes.eyes.as_deref())?;
    make_ready(&mut model, reading)?;
    let mut answers = Answers::new();
    let mut errors = Vec::new();
    let bar = Bar::new(false);
    bar.start("identifying", images.len());
    let (width, height) = model.sample_size();
    let open = |(path, landmarks): &(PathBuf, Landmarks)| model.open_faces(path, landmarks);
    for batch in
        images.chunks((BATCH_VALUES / (width as usize * height as usize).max(1)).clamp(1, BATCH))
    {
        let opened: Vec<_> = batch.par_iter().map(open).inspect(|_| bar.tick()).collect();
        let usable: Vec<Probe> = opened.iter().flatten().flatten().cloned().collect();
        let mut found = model.identify_with(&usable, top, strictness)?.into_iter();
        for ((path, _), probes) in batch.iter().zip(opened) {
            match probes {
                Ok(probes) => {
                    for (number, probe) in (1..).zip(&probes) {
                        answers.add(path, number, probe, &found.next().unwrap_or_default());
                    }
                }
                Err(error) => {
                    answers.add_without_match(path, "unreadable".into(), Some(error.to_string()));
                    errors.push(error);
                }
            }
        }
    }
    drop(bar);
    answers.print(model.detects(), format)?;
    fail_if_any(errors, images.len())
}

pub fn verify(
    person: &Person,
    path: PathBuf,
    face: Option<usize>,
    reading: &Reading,
    strictness: Strictness,
    format: Format,
) -> Result<bool> {
    let mut model = load(&person.model)?;
    make_ready(&mut model, reading)?;
    let [(path, landmarks)] = &facedata::images_at(&[path], reading.eyes.eyes.as_deref())?[..]
    else {
        bail!("verify takes one image")
    };
    let probe = model.open_one(path, landmarks, face)?;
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
