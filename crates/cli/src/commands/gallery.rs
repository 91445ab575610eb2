//! The commands that make a model or change its gallery.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use experiment::{Entry, Progress, Sheet};
use rayon::prelude::*;
use recognizer::facedata::{self, Landmarks, Name};
use recognizer::{Advice, Error, Model};

use super::recognition::make_ready;
use crate::args::{Format, Person, Reading};
use crate::terminal::{Bar, note, print_sheet, remark};

/// Further advice is only counted on the terminal. CSV and JSON have all of it.
const ADVICE_SHOWN: usize = 12;

/// What a command did to a model.
struct Change {
    action: &'static str,
    subject: Option<String>,
    /// The photographs that it trained on, added, removed or renamed.
    images: usize,
    advice: Vec<Advice>,
    sentence: String,
}

impl Change {
    fn summarise(self, path: &Path, model: &Model) -> Summary {
        let header = [
            "model",
            "action",
            "subject",
            "images",
            "people",
            "templates",
            "identify_threshold",
            "verify_threshold",
            "notes",
        ];
        let (people, thresholds) = (model.people(), model.thresholds());
        let notes: Vec<String> = self
            .advice
            .iter()
            .map(Advice::to_string)
            .chain(model.remarks())
            .collect();
        let mut sheet = Sheet::new("", header);
        sheet.push::<Entry>([
            path.display().to_string().into(),
            self.action.into(),
            self.subject.clone().into(),
            self.images.into(),
            people.len().into(),
            people.iter().map(|person| person.1).sum::<usize>().into(),
            thresholds.map(|known| Entry::from(known.identify)).into(),
            thresholds.map(|known| Entry::from(known.verify)).into(),
            notes.join(" ").into(),
        ]);
        let mut remarks: Vec<String> = self
            .advice
            .iter()
            .take(ADVICE_SHOWN)
            .map(Advice::to_string)
            .collect();
        if self.advice.len() > ADVICE_SHOWN {
            remarks.push(format!(
                "There are {} more such notes; --format json gives all.",
                self.advice.len() - ADVICE_SHOWN
            ));
        }
        remarks.extend(model.remarks());
        Summary {
            remarks,
            sentence: self.sentence,
            sheet,
        }
    }
}

/// A change in words, and as a row for programs.
struct Summary {
    remarks: Vec<String>,
    sentence: String,
    sheet: Sheet,
}

impl Summary {
    fn present(self, format: Format) -> Result<()> {
        remark(self.remarks);
        note(&self.sentence);
        if format == Format::Table {
            Ok(())
        } else {
            print_sheet(&self.sheet, format)
        }
    }
}

/// Changes the model at `path`, and says so once the file is written.
fn update(
    path: &Path,
    format: Format,
    change: impl FnOnce(&mut Model) -> Result<Change, Error>,
) -> Result<()> {
    let summary = Model::update(path, |model| Ok(change(model)?.summarise(path, model)))?;
    summary.present(format)
}

fn photographs_of(model: &Model, subject: &str) -> usize {
    let name = Name::new(subject);
    model
        .photographs()
        .iter()
        .filter(|photograph| photograph.subject == name.as_str())
        .count()
}

/// Says what training gave.
pub fn present_trained(
    path: &Path,
    model: &Model,
    advice: Vec<Advice>,
    format: Format,
) -> Result<()> {
    let recipe = model
        .recipe()
        .name
        .map(|name| format!(", by the recipe {name}"));
    let sentence = format!(
        "wrote {} with {} people{}",
        path.display(),
        model.people().len(),
        recipe.unwrap_or_default()
    );
    let change = Change {
        action: "trained",
        subject: None,
        images: model.photographs().len(),
        advice,
        sentence,
    };
    change.summarise(path, model).present(format)
}

pub fn enroll(
    person: &Person,
    paths: &[PathBuf],
    face: Option<usize>,
    reading: &Reading,
    format: Format,
) -> Result<()> {
    let images = facedata::images_at(paths, reading.eyes.eyes.as_deref())?;
    ensure!(
        face.is_none() || images.len() == 1,
        "--face counts the faces in one photograph, so give only one"
    );
    let subject = Name::new(&person.subject);
    update(&person.model, format, |model| {
        make_ready(model, reading)?;
        let bar = Bar::new(false);
        bar.start("reading", images.len());
        let open = |(path, landmarks): &(PathBuf, Landmarks)| model.open_one(path, landmarks, face);
        let probes: Vec<_> = images
            .par_iter()
            .map(open)
            .inspect(|_| bar.tick())
            .collect();
        let named = probes
            .into_iter()
            .map(|probe| Ok((person.subject.as_str(), probe?)));
        let advice = model.enroll(&named.collect::<Result<Vec<_>, Error>>()?)?;
        let sentence = format!("enrolled {subject} with {} more images", images.len());
        Ok(Change {
            action: "enrolled",
            subject: Some(subject.to_string()),
            images: images.len(),
            advice,
            sentence,
        })
    })
}

pub fn remove(
    path: &Path,
    subject: Option<&str>,
    image: Option<&str>,
    format: Format,
) -> Result<()> {
    update(path, format, |model| {
        let (subject, images, sentence) = match image {
            Some(image) => {
                let shown = model.remove_photograph(subject, image)?;
                let sentence = format!(
                    "removed one photograph of {shown}, who has {} left",
                    photographs_of(model, &shown)
                );
                (shown, 1, sentence)
            }
            None => {
                let subject = subject.unwrap_or_default();
                let images = photographs_of(model, subject);
                model.remove(subject)?;
                (
                    Name::new(subject).to_string(),
                    images,
                    format!("removed {subject}"),
                )
            }
        };
        Ok(Change {
            action: "removed",
            subject: Some(subject),
            images,
            advice: Vec::new(),
            sentence,
        })
    })
}

pub fn rename(person: &Person, to: &str, merge: bool, format: Format) -> Result<()> {
    update(&person.model, format, |model| {
        let images = photographs_of(model, &person.subject);
        if merge {
            model.merge(&person.subject, to)?
        } else {
            model.rename(&person.subject, to)?
        }
        let action = if merge { "merged" } else { "renamed" };
        let sentence = format!("{} is now {to}", person.subject);
        Ok(Change {
            action,
            subject: Some(Name::new(to).to_string()),
            images,
            advice: Vec::new(),
            sentence,
        })
    })
}
