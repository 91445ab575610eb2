//! Holding each template that attracts strangers to a share of the thresholds.
//!
//! Strangers' nearest distances to a template are in proportion to their mean distance from it. So
//! a template's share falls with three things:
//!
//! 1. how near it is, on average, to strangers under any of the poor conditions;
//! 2. for the cosine, how long its code is. A new camera adds one large offset to everybody's
//!    code, and the angles between all of those are small;
//! 3. how near other people's templates do come to it.

use classify::Gallery;
use facedata::Picture;
use serde::{Deserialize, Serialize};

use super::arithmetic::{dot, length, median, quantile, squared_distance};
use super::calibration::Calibration;
use super::impostors::{Identity, ImpostorScores, visits};
use super::{Model, sface};
use crate::{Error, Method, Metric};
use pipeline::stages::Codes;

/// A template keeps its whole share down to this part of the usual mean distance, and up to this
/// many times the usual length, or the length that this share of the training images stay below.
const USUAL_NEARNESS: f32 = 0.94;
const USUAL_LENGTH: f32 = 1.1;
const USUAL_IMAGES: f32 = 0.9;
/// An offset shrinks the cosine distance with the square of the length. A new camera tends to
/// leave less of what tells people apart as well, so the share falls faster than that.
const LENGTH_POWER: i32 = 4;
/// No template is shut out altogether.
const LEAST_SHARE: f32 = 0.02;
/// The length of a new image's code over a training image's, where it could not be measured.
pub(super) const UNMEASURED_LENGTH: f32 = 0.75;
/// The most distances between templates that a change of the gallery computes.
const MOST_DISTANCES: usize = 50_000_000;

/// Where codes lie, and how far from there as a rule.
pub(super) struct Spread {
    mean: Vec<f32>,
    radius: f32,
    /// How far most stay within.
    reach: f32,
}

impl Spread {
    pub(super) fn of(codes: &Codes) -> Self {
        let (mut mean, count) = (vec![0.0; codes.width], codes.rows().len() as f32);
        for code in codes.rows() {
            mean.iter_mut()
                .zip(code)
                .for_each(|(mean, value)| *mean += value / count);
        }
        let distances: Vec<f32> = codes
            .rows()
            .map(|code| squared_distance(code, &mean).sqrt())
            .collect();
        let radius = median(distances.iter().copied()).unwrap_or(0.0);
        Self {
            radius,
            reach: quantile(distances, USUAL_IMAGES).unwrap_or(0.0),
            mean,
        }
    }

    pub(super) fn relative_length(&self, code: &[f32]) -> f32 {
        squared_distance(code, &self.mean).sqrt() / self.radius.max(f32::MIN_POSITIVE)
    }
}

/// What the training images' codes are like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct CodeStatistics {
    /// Their median distance from their mean.
    pub radius: f32,
    /// The greatest distance that is still usual, as a share of that.
    pub longest: f32,
    /// A new image's, as a share of the median. It is less, because the projection was not made for it.
    pub new_length: f32,
    /// Their median mean distance to strangers under the condition that is nearest.
    pub nearness: f32,
}

impl CodeStatistics {
    /// As far as the training images' `codes` tell, which is all but the nearness.
    pub(super) fn of(codes: &Codes, new_length: f32) -> Self {
        let Spread { radius, reach, .. } = Spread::of(codes);
        let longest = (reach / radius.max(f32::MIN_POSITIVE)).clamp(USUAL_LENGTH, 2.0);
        Self {
            radius,
            longest,
            new_length,
            nearness: 0.0,
        }
    }
}

/// Strangers under one condition, among the codes.
pub(super) struct StrangerCloud {
    centre: Vec<f32>,
    radius: f32,
}

impl Model {
    pub(super) fn clouds(&self) -> Result<Vec<StrangerCloud>, Error> {
        let averages = self
            .conditions
            .iter()
            .map(|condition| Picture::Floats(condition.average.clone()));
        let centres = self.encode(averages.collect(), false)?;
        let radius = self.usual.radius * self.usual.new_length;
        let clouds = centres.rows().zip(&self.conditions);
        Ok(clouds
            .map(|(centre, condition)| StrangerCloud {
                centre: centre.into(),
                radius: radius * condition.spread,
            })
            .collect())
    }

    /// The mean distance from `code` to the nearest cloud. Euclid's stands in for L1 and chi-square.
    pub(super) fn nearness(&self, code: &[f32], clouds: &[StrangerCloud]) -> f32 {
        let to_cloud = |StrangerCloud { centre, radius }: &StrangerCloud| match self.recipe.metric {
            Metric::Cos => {
                1.0 - dot(code, centre)
                    / (length(code) * length(centre).hypot(*radius)).max(f32::MIN_POSITIVE)
            }
            _ => squared_distance(code, centre).sqrt().hypot(*radius),
        };
        clouds.iter().map(to_cloud).fold(f32::MAX, f32::min)
    }

    /// A template's share by the first of the three things.
    pub(super) fn share_by_conditions(
        &self,
        code: &[f32],
        clouds: &[StrangerCloud],
        is_seen: bool,
    ) -> f32 {
        if clouds.is_empty() || self.usual.nearness <= 0.0 {
            return 1.0;
        }
        let ratio = self.nearness(code, clouds) / self.usual.nearness;
        let share = match self.recipe.metric {
            // The clouds are rough, and the nearest strangers come nearer than their mean says.
            Metric::Cos => (ratio / USUAL_NEARNESS).max(0.0).powi(2),
            // A new image's shorter code is that much nearer to everything.
            _ if !is_seen => ratio / self.usual.new_length.min(1.0).sqrt(),
            _ => ratio,
        };
        share.clamp(LEAST_SHARE, 1.0)
    }

    /// A template's share by the second, from its length over the usual one.
    pub(super) fn share_by_length(&self, relative_length: f32) -> f32 {
        // Only a projection's codes are measured from the mean face.
        let applies =
            self.recipe.metric == Metric::Cos && self.recipe.fitting.method != Method::Direct;
        if !applies || relative_length.is_nan() {
            return 1.0;
        }
        (self.usual.longest / relative_length)
            .powi(LENGTH_POWER)
            .clamp(LEAST_SHARE, 1.0)
    }

    /// A template's own share, by its code alone.
    pub(super) fn own_share(&self, code: &[f32], clouds: &[StrangerCloud], is_seen: bool) -> f32 {
        // The thresholds were measured on the training images, so only an outlier among those counts.
        let usual_length = self.usual.radius
            * if is_seen {
                self.usual.longest
            } else {
                self.usual.new_length
            };
        self.share_by_length(length(code) / usual_length)
            .min(self.share_by_conditions(code, clouds, is_seen))
    }

    /// Lowers the shares of the templates that were enrolled after training, by the third thing. They
    /// are strangers to the projection, so they also calibrate a model that training could not.
    pub(super) fn recalibrate_enrolled(&mut self) -> Result<(), Error> {
        let newcomers = self.roster.rows_where(|template| !template.is_seen);
        self.calibration
            .take_if(|calibration| calibration.is_from_gallery);
        let Some(scores) = self.impostor_scores_of(&newcomers)? else {
            return Ok(());
        };
        if self.has_known_thresholds() {
            self.calibration = Some(sface::calibration_for(&scores, newcomers.len()));
        } else if self.calibration.is_none() {
            let people = newcomers
                .iter()
                .map(|&row| self.roster.templates[row].person)
                .collect::<std::collections::HashSet<_>>()
                .len();
            let measured =
                Calibration::of(&scores, self.rates, people as f32, newcomers.len() as f32);
            self.calibration = measured.map(|calibration| Calibration {
                is_from_gallery: true,
                ..calibration
            });
        }
        let curves = self
            .calibration
            .as_ref()
            .map(|calibration| calibration.for_gallery(&self.roster));
        let shares = curves
            .map(|curves| scores.shares(&curves.identify, f64::MAX))
            .unwrap_or_default();
        for row in newcomers {
            let template = &mut self.roster.templates[row];
            template.share = (template.own_share * shares.get(&template.person).unwrap_or(&1.0))
                .max(LEAST_SHARE);
        }
        Ok(())
    }

    pub(super) fn impostor_scores_of(
        &self,
        rows: &[usize],
    ) -> Result<Option<ImpostorScores>, Error> {
        if rows.is_empty() || self.ranks_people() {
            return Ok(None);
        }
        let (templates, codes) = (&self.roster.templates, self.roster.codes_of(rows));
        let identity = |&row: &usize| {
            let image = row - usize::from(templates[row].is_mirrored);
            Identity {
                image,
                person: templates[row].person,
                is_target: true,
            }
        };
        let identities: Vec<Identity> = rows.iter().map(identity).collect();
        let originals = (0..rows.len()).filter(|&place| !templates[rows[place]].is_mirrored);
        let visitors: Vec<usize> = originals
            .step_by((rows.len() * rows.len()).div_ceil(MOST_DISTANCES))
            .collect();
        let gallery = Gallery::from_values(codes.values, codes.width, self.recipe.distance())?;
        Ok(Some(ImpostorScores::new(
            visits(&gallery, &identities, &visitors)?,
            |row| templates[row].own_share,
        )))
    }
}
