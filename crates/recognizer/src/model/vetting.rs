//! Checking images before they are enrolled.

use std::collections::BTreeMap;

use facedata::Name;

use super::advice::UNLIKE_RATE;
use super::arithmetic::squared_distance;
use super::impostors::{Identity, visits};
use super::roster::{Roster, Template};
use super::{Advice, Model, Probe, Sample, sface};
use crate::Error;

/// Two templates are one picture if their codes are this near, as a share of a new image's usual
/// length: the first if their outlines are alike too, and the second if one has none.
const COPY_WITH_OUTLINE: f32 = 0.5;
const COPY_WITHOUT_OUTLINE: f32 = 0.03;
/// A new image is compared in this way with the nearest template of so many people.
const COPY_CANDIDATES: usize = 3;

impl Model {
    /// Refuses those of the `new_rows` whose picture is in `roster` under another name too.
    pub(super) fn refuse_copies(&self, roster: &Roster, new_rows: &[usize]) -> Result<(), Error> {
        let gallery = roster.codes.as_ref().ok_or(Error::EmptyGallery)?;
        let codes = roster.codes_of(new_rows);
        let nearest = gallery.nearest_labels(&codes.matrix(), &roster.labels(), COPY_CANDIDATES)?;
        let describe = |template: &Template| {
            let source = if template.source.is_empty() {
                "an image"
            } else {
                &template.source
            };
            format!("{source} of `{}`", roster.people[template.person])
        };
        let mut clashes = Vec::new();
        for ((&row, code), candidates) in new_rows.iter().zip(codes.rows()).zip(nearest) {
            let new = &roster.templates[row];
            for other in candidates
                .iter()
                .map(|candidate| candidate.index)
                .filter(|&other| other < row)
            {
                let old = &roster.templates[other];
                let bound = match new.outline.zip(old.outline) {
                    Some((ours, theirs)) if ours.is_like(&theirs) => COPY_WITH_OUTLINE,
                    _ => COPY_WITHOUT_OUTLINE,
                };
                let apart = squared_distance(code, &roster.codes_of(&[other]).values).sqrt();
                if old.person != new.person
                    && apart <= bound * self.usual.radius * self.usual.new_length
                {
                    clashes.push(format!("{} is {}", describe(new), describe(old)));
                }
            }
        }
        if clashes.is_empty() {
            Ok(())
        } else {
            Err(Error::SamePicture(clashes))
        }
    }

    /// Advice on each new name of which at least half of the images are taken for one known person.
    pub(super) fn matching_names(&self, images: &[(&str, Probe)]) -> Result<Vec<Advice>, Error> {
        if self.roster.codes.is_none() {
            return Ok(Vec::new());
        }
        let probes: Vec<Probe> = images.iter().map(|image| image.1.clone()).collect();
        let mut answers: BTreeMap<Name, Vec<Option<String>>> = BTreeMap::new();
        for ((name, _), matches) in images.iter().zip(self.identify(&probes, 1)?) {
            let accepted = matches.into_iter().find(|found| found.accepted);
            answers
                .entry(Name::new(name))
                .or_default()
                .push(accepted.map(|found| found.subject));
        }
        self.roster
            .people
            .iter()
            .for_each(|known| _ = answers.remove(known));
        let mut advice = Vec::new();
        for (name, mut answers) in answers {
            answers.sort();
            let frequent = answers
                .chunk_by(|a, b| a == b)
                .filter(|same| 2 * same.len() >= answers.len());
            let others = frequent.filter_map(|same| same[0].clone());
            advice.extend(others.map(|other| Advice::MayBeOnePerson {
                subject: name.to_string(),
                other,
            }));
        }
        Ok(advice)
    }

    pub(super) fn unlike_images(
        &self,
        roster: &Roster,
        new_rows: &[usize],
    ) -> Result<Vec<Advice>, Error> {
        let Some((gallery, calibration)) = roster.codes.as_ref().zip(self.calibration.as_ref())
        else {
            return Ok(Vec::new());
        };
        let identity = |(row, template): (usize, &Template)| Identity {
            image: row - usize::from(template.is_mirrored),
            person: template.person,
            is_target: false,
        };
        let identities: Vec<Identity> = roster.templates.iter().enumerate().map(identity).collect();
        let bound = calibration
            .identify
            .threshold(if calibration.is_for_one_template {
                sface::UNLIKE_RATE
            } else {
                UNLIKE_RATE
            });
        let mut advice = Vec::new();
        for (number, visit) in (1..).zip(visits(gallery, &identities, new_rows)?) {
            if visit.own_distance.is_some_and(|distance| distance > bound) {
                let image = called(&roster.templates[visit.image].source, number);
                advice.push(Advice::UnlikeItsPerson {
                    image,
                    subject: roster.people[visit.person].to_string(),
                });
            }
        }
        Ok(advice)
    }
}

/// What a message calls the `number`-th image of an enrolment.
pub(super) fn called(source: &str, number: usize) -> String {
    if source.is_empty() {
        format!("image {number}")
    } else {
        source.into()
    }
}

/// The samples of `images`, if all are faces.
pub(super) fn faces(images: &[(&str, Probe)]) -> Result<Vec<Sample>, Error> {
    let others = (1..).zip(images).filter(|(_, (_, probe))| !probe.is_face);
    let others: Vec<String> = others
        .map(|(number, (_, probe))| called(&probe.source, number))
        .collect();
    match others.is_empty() {
        true => Ok(images
            .iter()
            .filter_map(|(_, probe)| probe.sample.clone())
            .collect()),
        false => Err(Error::NoFace(others)),
    }
}
