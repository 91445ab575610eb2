//! Thresholds for SFace's embeddings, matched as they are. They are known beforehand, so such a model
//! works from one image, but two things can tighten them: a poor template, and a gallery whose people
//! look alike to the network.
//!
//! The distances are from the people of LFW whose names come before "H", and
//! `tests/real/photographs.rs` checks them on the others.

use std::collections::BTreeSet;

use facedata::Picture;
use pipeline::neural;

use super::advice::MISLABELLED_SHARE;
use super::arithmetic::quantile;
use super::calibration::Calibration;
use super::curve::Curve;
use super::impostors::ImpostorScores;
use super::network::NetworkRecord;
use super::vetting::called;
use super::{Advice, Model, Probe};
use crate::{Center, Error, Face, Features, Method, Metric, Preparation, Recipe};

/// A stranger comes within this cosine distance of one template in 1% of tries, and nearer ones are
/// rarer by this power of the distance.
const STRANGER_DISTANCE: f32 = 0.70;
const STRANGER_RATE: f64 = 0.01;
const TAIL_POWER: f32 = 23.0;
/// A tenth of strangers come within this. A gallery of so many people tells whether its own come nearer.
const TENTH_DISTANCE: f32 = 0.79;
const FEWEST_TO_TELL: usize = 6;
/// Where they do, the nearest ones do so by more.
const NEAREST_POWER: f32 = 1.5;
/// An image is unlike its person if it is as far from them as this share of strangers come.
pub(super) const UNLIKE_RATE: f64 = 0.02;

/// Blurred and tiny faces all have much the same embedding, so such a template is near every stranger
/// who is seen as poorly. It is known by how little it changes when the face is shrunk to this size.
const COARSE_SIZE: (u32, u32) = (11, 11);
/// A clear face's embedding moves at least this far then. The share falls with the square of any less.
const CLEAR_DISTANCE: f32 = 0.6;
/// Noisy faces and very dark ones are alike too. A clear face has no more grain than this, and
/// strangers' distances fall with the root of any more, down to this share. Both are from spoilt copies of ORL.
const CLEAR_GRAIN: f32 = 0.055;
const GRAINY_SHARE: f32 = 0.7;

/// Whether a recipe's thresholds are known.
pub(super) fn applies(recipe: &Recipe, network: Option<&NetworkRecord>) -> bool {
    network.is_some_and(NetworkRecord::is_sface)
        && (recipe.preparation.center, recipe.preparation.features)
            == (Center::Face, Features::Embedding)
        && [Face::Full, Face::AverageHalf].contains(&recipe.face)
        && (recipe.fitting.method, recipe.metric) == (Method::Direct, Metric::Cos)
        && !recipe.fitting.ranks_people()
}

/// The embedding of a face that has lost its detail.
pub(super) fn coarse_preparation(center: Center) -> Preparation {
    Preparation {
        center,
        size: Some(COARSE_SIZE),
        features: Features::Embedding,
        ..Preparation::PLAIN
    }
}

/// A template's share of the thresholds, from its embedding, that of its coarse face, and its grain.
pub(super) fn share_by_clarity(embedding: &Picture, coarse: &Picture, grain: f32) -> f32 {
    let [embedding, coarse] = [embedding, coarse].map(|picture| picture.clone().into_floats());
    let cosine: f32 = coarse
        .enumerate_pixels()
        .map(|(x, y, value)| value[0] * embedding[(x, y)][0])
        .sum();
    let by_detail = ((1.0 - cosine) / CLEAR_DISTANCE)
        .powi(2)
        .clamp(MISLABELLED_SHARE, 1.0);
    let by_grain = (CLEAR_GRAIN / grain).sqrt().clamp(GRAINY_SHARE, 1.0);
    by_detail.min(by_grain)
}

/// The thresholds for a gallery whose strangers come `nearness` times as far as LFW's do.
pub(super) fn calibration(nearness: f32) -> Calibration {
    let curve = Curve::through(nearness * STRANGER_DISTANCE, STRANGER_RATE, TAIL_POWER);
    Calibration {
        identify: curve.clone(),
        verify: curve,
        people: 1.0,
        templates: 1.0,
        is_from_gallery: false,
        is_for_one_template: true,
    }
}

/// The same, for the gallery that has these `scores` and so many `templates`.
pub(super) fn calibration_for(scores: &ImpostorScores, templates: usize) -> Calibration {
    let people = scores.people();
    let measured = quantile(scores.claims(), 0.1).filter(|_| people >= FEWEST_TO_TELL);
    // A person's nearest template is the nearer for their having more.
    let expected = Curve::through(TENTH_DISTANCE, 0.1, TAIL_POWER)
        .grown(templates as f32 / people as f32)
        .threshold(0.1);
    calibration(measured.map_or(1.0, |measured| {
        (measured / expected)
            .powf(NEAREST_POWER)
            .clamp(MISLABELLED_SHARE, 1.0)
    }))
}

impl Model {
    pub(super) fn has_known_thresholds(&self) -> bool {
        applies(&self.recipe, self.network.as_ref())
    }

    /// The share of the thresholds that a probe's clarity allows it as a template.
    pub(super) fn clarity_of(&self, probe: &Probe) -> Result<f32, Error> {
        let Some((crop, sample)) = probe.crop.as_ref().zip(probe.sample.as_ref()) else {
            return Ok(1.0);
        };
        let frame = facedata::image::DynamicImage::from(crop.clone()).try_into()?;
        let coarse = self.reader.prepare_each(
            &frame,
            &Default::default(),
            None,
            &[coarse_preparation(Center::None)],
        )?;
        Ok(share_by_clarity(
            &sample.prepared,
            &coarse[0],
            neural::grain(crop),
        ))
    }

    /// Advice on the images that the thresholds would take for
    /// somebody else, or not for their own person. One that is both is kept from naming anybody.
    pub(super) fn vet_gallery(&mut self) -> Result<Vec<Advice>, Error> {
        let rows = self.roster.rows_where(|_| true);
        let Some((scores, calibration)) = self
            .impostor_scores_of(&rows)?
            .zip(self.calibration.as_ref())
        else {
            return Ok(Vec::new());
        };
        let unlike_from = calibration.identify.threshold(UNLIKE_RATE);
        // Every pair of templates is a chance for two strangers to seem one.
        let pairs = (rows.len() * rows.len()) as f32;
        let alike_below = calibration
            .identify
            .grown(pairs)
            .threshold(self.rates.identify);
        let name = |person: usize| self.roster.people[person].to_string();
        let mut advice = Vec::new();
        let mut matching = BTreeSet::new();
        let mut mislabelled = Vec::new();
        for visit in &scores.visits {
            let is_unlike = visit
                .own_distance
                .is_some_and(|distance| distance > unlike_from);
            let other = visit.closest.filter(|other| other.distance < alike_below);
            if is_unlike {
                advice.push(Advice::UnlikeItsPerson {
                    image: called(&self.roster.templates[visit.image].source, visit.image + 1),
                    subject: name(visit.person),
                });
            }
            matching.extend(other.map(|other| {
                (
                    visit.person.max(other.person),
                    visit.person.min(other.person),
                )
            }));
            mislabelled.extend(other.filter(|_| is_unlike).map(|_| visit.image));
        }
        advice.extend(
            matching
                .into_iter()
                .map(|(subject, other)| Advice::MayBeOnePerson {
                    subject: name(subject),
                    other: name(other),
                }),
        );
        for row in mislabelled {
            let copies = 1 + usize::from(self.recipe.preparation.mirror);
            for template in &mut self.roster.templates[row..row + copies] {
                template.own_share = MISLABELLED_SHARE;
            }
        }
        Ok(advice)
    }
}
