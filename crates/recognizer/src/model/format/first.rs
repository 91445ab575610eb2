//! Models of format 1, which hold templates and two thresholds, but nothing else about either.

use std::collections::HashMap;

use facedata::Name;
use serde::Deserialize;

use super::Stored;
use super::tensors::Damage;
use crate::model::calibration::{Calibration, FOLDS};
use crate::model::caution::{CodeStatistics, UNMEASURED_LENGTH};
use crate::model::curve::Curve;
use crate::model::roster::{Roster, Template};
use crate::model::{Model, Thresholds};

#[derive(Deserialize)]
pub(super) struct Details {
    calibration: Option<Measured>,
    people: Vec<Person>,
}

#[derive(Deserialize)]
struct Person {
    name: Name,
    trained: bool,
}

/// The thresholds that training measured, and the mean size of its folds' galleries.
#[derive(Clone, Copy, Deserialize)]
struct Measured {
    measured: Thresholds,
    shape: f32,
    people: f32,
    templates: f32,
}

impl Measured {
    /// The training images, of which each fold left out its share.
    fn training_images(self) -> usize {
        let folds = (self.people + 1.0).round().clamp(2.0, FOLDS as f32);
        (self.templates * folds / (folds - 1.0)).round() as usize
    }
}

/// Each template gets the share of the thresholds that its code and its neighbours call for.
pub(super) fn complete(
    mut model: Model,
    details: Details,
    stored: Stored,
) -> Result<Model, Damage> {
    stored.check(details.people.len())?;
    let templates = templates(&details, &stored.labels, model.ranks_people());
    let seen = stored.codes.select(
        (0..templates.len()).filter(|&row| templates[row].is_seen),
        None,
    );
    // Only a projection with nearly a direction for each image fits those better than new ones.
    let is_overfitted = !seen.values.is_empty() && seen.rows().len() <= 2 * seen.width;
    let new_length = if is_overfitted {
        UNMEASURED_LENGTH
    } else {
        1.0
    };
    model.usual = CodeStatistics::of(
        if seen.values.is_empty() {
            &stored.codes
        } else {
            &seen
        },
        new_length,
    );

    let with_share = |(template, code): (Template, &[f32])| {
        let share = model.own_share(code, &[], template.is_seen);
        Template {
            own_share: share,
            share,
            ..template
        }
    };
    let templates = templates
        .into_iter()
        .zip(stored.codes.rows())
        .map(with_share)
        .collect();
    let names: Vec<Name> = details
        .people
        .into_iter()
        .map(|person| person.name)
        .collect();
    model.roster = Roster::new(&names, templates, stored.codes, model.recipe.distance())?;
    model.calibration = details.calibration.map(
        |Measured {
             measured,
             shape,
             people,
             templates,
         }| Calibration {
            identify: Curve::through(measured.identify, model.rates.identify, shape),
            verify: Curve::through(measured.verify, model.rates.verify, shape),
            people,
            templates,
            is_from_gallery: false,
            is_for_one_template: false,
        },
    );
    model.recalibrate_enrolled()?;
    Ok(model)
}

fn templates(details: &Details, labels: &[usize], is_svm: bool) -> Vec<Template> {
    // One name in two encodings is one person. An SVM's classes are fixed, but it enrols nobody.
    let mut firsts = HashMap::new();
    let person = |(index, person): (usize, &Person)| {
        if is_svm {
            index
        } else {
            *firsts.entry(person.name.clone()).or_insert(index)
        }
    };
    let persons: Vec<usize> = details.people.iter().enumerate().map(person).collect();
    // Enrolled templates come after those of training, even if their person was trained on.
    let trained_rows = details
        .calibration
        .map_or(usize::MAX, Measured::training_images);
    let template = |(row, &label): (usize, &usize)| Template {
        is_seen: details.people[label].trained && row < trained_rows,
        ..Template::new(persons[label], String::new(), None)
    };
    labels.iter().enumerate().map(template).collect()
}
