//! The commands that work on single images and on models.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use experiment::Sheet;
use rayon::prelude::*;
use recognizer::facedata::{self, Kind, Landmarks};
use recognizer::{Error, Match, Model, Probe, Rates};

use crate::args::{Data, Eyes, Format, Person, Range, RecipeFlags};
use crate::terminal::{Bar, note, print_sheet, remark};

/// Images that are held in memory at a time.
const BATCH: usize = 1024;

type Image = (PathBuf, Landmarks);

/// Notes each image that failed, once the results of the others are out.
fn fail_if_any(mut errors: Vec<Error>, total: usize) -> Result<()> {
    if errors.len() > 1 {
        errors.iter().for_each(|error| note(&format!("error: {error}")));
        bail!("{} of the {total} images could not be used", errors.len());
    }
    errors.pop().map_or(Ok(()), |error| Err(error.into()))
}

pub fn locate(paths: &[PathBuf], range: &Range, format: Format) -> Result<()> {
    let (images, kind) =
        (facedata::images_at(paths, None)?, range.format().map_or(Kind::Photographs, Kind::Range));
    let find = |(path, _): &Image| {
        recognizer::stages::locate(kind.open(path)?, kind)
            .map_err(|error| error.about(path.display()))
    };
    let (mut sheet, mut errors) =
        (Sheet::new("", ["image", "x", "y", "angle", "score"]), Vec::new());
    for ((path, _), found) in images.iter().zip(images.par_iter().map(find).collect::<Vec<_>>()) {
        match found {
            Ok(axis) => {
                let numbers = [axis.x, axis.y, axis.angle, axis.score]
                    .map(|value| Sheet::number((value * 100.0).round() / 100.0 + 0.0));
                sheet.push(std::iter::once(path.display().to_string().into()).chain(numbers));
            }
            Err(error) => errors.push(error),
        }
    }
    print_sheet(&sheet, format)?;
    fail_if_any(errors, images.len())
}

pub fn train(
    data: &Data,
    recipe: &RecipeFlags,
    rates: Rates,
    out: &Path,
    force: bool,
) -> Result<()> {
    Model::check_target(out, force)?;
    let dataset = data.input(recipe).open()?;
    let (chosen, notes) = experiment::choose_recipe(&dataset, &recipe.grid, &Bar::new(false))?;
    let model = Model::train(&dataset, &chosen, rates)?;
    model.save(out, force)?;
    remark([notes, model.remarks()].concat());
    note(&format!("wrote {} with {} people", out.display(), model.people().len()));
    Ok(())
}

pub fn load(path: &Path) -> Result<Model> {
    let model = Model::load(path)?;
    remark(model.remarks());
    Ok(model)
}

fn remark_on_eyes(model: &Model, eyes: &Eyes) {
    remark(eyes.eyes.as_ref().and_then(|_| experiment::unused_eyes(&[*model.recipe()])));
}

fn probes(model: &Model, images: &[Image]) -> Vec<Result<Probe, Error>> {
    images.par_iter().map(|(path, landmarks)| model.open(path, landmarks)).collect()
}

pub fn enroll(person: &Person, paths: &[PathBuf], eyes: &Eyes) -> Result<()> {
    let images = facedata::images_at(paths, eyes.eyes.as_deref())?;
    Model::update(&person.model, |model| {
        remark_on_eyes(model, eyes);
        let named =
            probes(model, &images).into_iter().map(|probe| Ok((person.subject.as_str(), probe?)));
        model.enroll(&named.collect::<Result<Vec<_>, Error>>()?).map_err(|error| match error {
            Error::Blank { index } => error.about(images[index].0.display()),
            other => other,
        })
    })?;
    note(&format!("enrolled {} with {} more images", person.subject, images.len()));
    Ok(())
}

pub fn identify(
    model: &Path,
    paths: &[PathBuf],
    eyes: &Eyes,
    top: usize,
    format: Format,
) -> Result<()> {
    let (model, images) = (load(model)?, facedata::images_at(paths, eyes.eyes.as_deref())?);
    remark_on_eyes(&model, eyes);
    let for_people = format == Format::Table;
    let mut sheet = Sheet::new(
        "",
        ["image", "rank", "subject", "distance", "accepted"]
            .into_iter()
            .chain(for_people.then_some("answer")),
    );
    let mut errors = Vec::new();
    for images in images.chunks(BATCH) {
        let usable = images
            .iter()
            .zip(probes(&model, images))
            .filter_map(|(image, probe)| Some((&image.0, probe.map_err(|e| errors.push(e)).ok()?)));
        let (paths, probes): (Vec<_>, Vec<_>) = usable.unzip();
        for ((path, probe), mut matches) in
            paths.iter().zip(&probes).zip(model.identify(&probes, top)?)
        {
            if matches.is_empty() {
                matches.push(Match {
                    subject: String::new(),
                    distance: f32::INFINITY,
                    accepted: false,
                });
            }
            for (rank, found) in (1usize..).zip(matches) {
                let answer = match (rank, found.accepted, probe.is_face()) {
                    (2.., ..) => "",
                    (_, true, _) => &found.subject,
                    (_, _, true) => "unknown",
                    _ => "unknown (no face)",
                };
                let answer = for_people.then(|| answer.into());
                let cells = [
                    path.display().to_string().into(),
                    rank.into(),
                    found.subject.into(),
                    Sheet::number(found.distance),
                    found.accepted.into(),
                ];
                sheet.push(cells.into_iter().chain(answer));
            }
        }
    }
    print_sheet(&sheet, format)?;
    fail_if_any(errors, images.len())
}

pub fn verify(person: &Person, path: PathBuf, eyes: &Eyes, format: Format) -> Result<bool> {
    let model = load(&person.model)?;
    remark_on_eyes(&model, eyes);
    let [(path, landmarks)] = &facedata::images_at(&[path], eyes.eyes.as_deref())?[..] else {
        bail!("verify takes one image")
    };
    let found = model.verify(&person.subject, &model.open(path, landmarks)?)?;
    let threshold =
        Sheet::number(model.thresholds().map_or(f32::NAN, |thresholds| thresholds.verify));
    let mut sheet = Sheet::new("", ["image", "subject", "distance", "threshold", "accepted"]);
    sheet.push([
        path.display().to_string().into(),
        found.subject.into(),
        Sheet::number(found.distance),
        threshold,
        found.accepted.into(),
    ]);
    print_sheet(&sheet, format).map(|()| found.accepted)
}
