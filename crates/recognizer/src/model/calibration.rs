//! Thresholds for a stated rate of false accepts.
//!
//! People whom the projection has seen lie further apart than strangers will, so the thresholds
//! come from refitting without some people and probing with those.

use std::collections::BTreeSet;

use classify::Gallery;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::caution::Spread;
use super::curve::Curve;
use super::impostors::{Identity, ImpostorScores, Visit, visits};
use super::roster::Roster;
use crate::{Components, Dims, Error, Fitting, Progress, Recipe};
use pipeline::stages::{Gram, TrainingSet};

pub(super) const FEWEST_PEOPLE: usize = 5;
/// People are left out in this many groups, until there are enough strangers' images.
pub(super) const FOLDS: usize = 10;
const ENOUGH_PROBES: usize = 1000;

/// The shares of impostors that may be accepted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    /// Of strangers' images, as anybody in the gallery.
    pub identify: f64,
    /// Of other people's images, as one claimed person.
    pub verify: f64,
}

impl Default for Rates {
    /// 5% and 1%.
    fn default() -> Self {
        Self {
            identify: 0.05,
            verify: 0.01,
        }
    }
}

impl Rates {
    /// The defaults for a recipe. Embeddings tell people apart so well that `identify` can be held to 1%.
    pub fn usual_for(recipe: &Recipe) -> Self {
        if recipe.preparation.features.are_embedded() {
            Self {
                identify: 0.01,
                ..Self::default()
            }
        } else {
            Self::default()
        }
    }

    pub(super) fn check(self) -> Result<(), Error> {
        check_rate(self.identify).and(check_rate(self.verify))
    }

    /// The fewest images for which both rates can be measured, each against the 4 people who
    /// remain at the least.
    pub(super) fn fewest_images(self) -> usize {
        (1.0 / self.identify)
            .max(1.0 / self.verify / (FEWEST_PEOPLE - 1) as f64)
            .ceil() as usize
    }

    pub(super) fn can_be_measured(self, people: usize, images: usize) -> bool {
        people >= FEWEST_PEOPLE && images >= self.fewest_images()
    }
}

pub(super) fn check_rate(rate: f64) -> Result<(), Error> {
    match (1e-6..=0.5).contains(&rate) {
        true => Ok(()),
        false => Err(Error::setting(
            "false-accepts",
            rate,
            "write a share from 0.000001 to 0.5, such as 0.05",
        )),
    }
}

/// A probe is accepted at distances below these.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    /// To the nearest person.
    pub identify: f32,
    /// To a claimed person.
    pub verify: f32,
}

/// How near strangers came, and to how large a gallery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Calibration {
    pub identify: Curve,
    pub verify: Curve,
    pub people: f32,
    pub templates: f32,
    /// Whether the strangers were the people enrolled after training, and so change with the gallery.
    pub is_from_gallery: bool,
    /// Whether `verify` is for one template, and not for a person with the usual number of them.
    #[serde(default)]
    pub is_for_one_template: bool,
}

impl Calibration {
    /// Nothing if the scores are too few for `rates`.
    pub(super) fn of(
        scores: &ImpostorScores,
        rates: Rates,
        people: f32,
        templates: f32,
    ) -> Option<Self> {
        if !rates.can_be_measured(scores.people(), scores.visits.len()) {
            return None;
        }
        // Setting wrong labels aside can leave just too few distances, which the power law makes up for.
        let verify = scores
            .verify_curve(rates.verify)
            .or_else(|| scores.verify_curve(2.0 * rates.verify))?;
        Some(Self {
            identify: scores
                .identify_curve(rates.identify)
                .or_else(|| scores.identify_curve(2.0 * rates.identify))?,
            verify,
            people,
            templates,
            is_from_gallery: false,
            is_for_one_template: false,
        })
    }

    /// The curve for claims to be a person who has so many templates.
    pub(super) fn for_claim(self, templates: usize) -> Curve {
        if self.is_for_one_template {
            self.verify.grown(templates as f32)
        } else {
            self.verify
        }
    }

    /// A larger gallery gives a stranger more chances.
    pub(super) fn for_gallery(&self, roster: &Roster) -> Self {
        let (people, templates) = (roster.people.len() as f32, roster.templates.len() as f32);
        let growth = (people / self.people).max(templates / self.templates);
        Self {
            identify: self.identify.grown(growth),
            verify: self.verify.clone(),
            people,
            templates,
            ..*self
        }
    }
}

/// The images that one fit is given, and those that it meets as strangers.
pub(super) struct Fold {
    pub kept: Vec<usize>,
    left_out: Vec<usize>,
}

/// Folds of the `training` images by person. None if those are too few for `rates`.
pub(super) fn folds(training: &[usize], people_of: &[usize], rates: Rates) -> Vec<Fold> {
    let people = Vec::from_iter(
        training
            .iter()
            .map(|&image| people_of[image])
            .collect::<BTreeSet<_>>(),
    );
    if !rates.can_be_measured(people.len(), training.len()) {
        return Vec::new();
    }
    let count = FOLDS.min(people.len());
    let fold_of = |image: usize| people.partition_point(|&other| other < people_of[image]) % count;
    let (mut folds, mut probes) = (Vec::new(), 0);
    for fold in 0..count {
        let (left_out, kept): (Vec<usize>, _) =
            training.iter().partition(|&&image| fold_of(image) == fold);
        probes += left_out.len();
        folds.push(Fold { kept, left_out });
        let people_met = people.len() / count * folds.len();
        if probes >= ENOUGH_PROBES.max(10 * rates.fewest_images()) && people_met >= FEWEST_PEOPLE {
            break;
        }
    }
    folds
}

/// What the folds showed.
#[derive(Default)]
pub(super) struct FoldResults {
    pub visits: Vec<Visit>,
    /// For each visit, the length of its code over that of a usual training image's.
    pub lengths: Vec<f32>,
    /// The mean size of the folds' galleries.
    pub people: f32,
    pub templates: f32,
}

impl FoldResults {
    /// Empty if the method cannot be fitted without some person.
    pub(super) fn run(
        products: &Gram<'_>,
        folds: &[Fold],
        people_of: &[usize],
        recipe: &Recipe,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let trial =
            |fold| Self::of_fold(products, fold, people_of, recipe).inspect(|_| progress.tick());
        let mut all = Self::default();
        for trial in folds.par_iter().map(trial).collect::<Vec<_>>() {
            let trial = match trial {
                Err(error) if error.is_too_little_data() => return Ok(Self::default()),
                trial => trial?,
            };
            all.visits.extend(trial.visits);
            all.lengths.extend(trial.lengths);
            all.people += trial.people / folds.len() as f32;
            all.templates += trial.templates / folds.len() as f32;
        }
        Ok(all)
    }

    fn of_fold(
        products: &Gram<'_>,
        fold: &Fold,
        people_of: &[usize],
        recipe: &Recipe,
    ) -> Result<Self, Error> {
        let (table, Fold { kept, left_out }) = (products.table, fold);
        let rows = table.rows_of(kept);
        let stage = TrainingSet::new(products, recipe.view(), &rows, |image| people_of[image])?;
        let decomposed = stage.decompose(recipe.fitting.method.start())?;
        // A stated count shrinks with the images. Otherwise the fold would overfit more than the
        // model does, set strangers further apart, and give too lax a threshold.
        let dims = match recipe.fitting.dims {
            Dims::Given(Components::Count(count)) => Dims::Given(Components::Count(
                (count * (kept.len() - 1) / (kept.len() + left_out.len())).max(1),
            )),
            other => other,
        };
        // MPCA's features do not grow in number with the images, so a fold can lack some.
        let fit = |dims| {
            stage.fit(
                &decomposed,
                &Fitting {
                    dims,
                    ..recipe.fitting
                },
            )
        };
        let fitted = fit(dims).or_else(|_| fit(Dims::Auto))?;
        let mut codes = stage.encode(&fitted, &products.block(&rows)?)?;
        let strangers = stage.encode(&fitted, &products.block(left_out)?)?;
        let spread = Spread::of(&codes);
        let lengths = strangers
            .rows()
            .map(|code| spread.relative_length(code))
            .collect();

        let identity = |(place, &row): (usize, &usize)| {
            let image = table.sample_of(row);
            Identity {
                image,
                person: people_of[image],
                is_target: place < rows.len(),
            }
        };
        let identities: Vec<Identity> = rows
            .iter()
            .chain(left_out)
            .enumerate()
            .map(identity)
            .collect();
        codes.append(strangers);
        let gallery = Gallery::from_values(codes.values, codes.width, recipe.distance())?;
        Ok(Self {
            visits: visits(
                &gallery,
                &identities,
                &Vec::from_iter(rows.len()..identities.len()),
            )?,
            lengths,
            people: kept
                .iter()
                .map(|&image| people_of[image])
                .collect::<BTreeSet<_>>()
                .len() as f32,
            templates: rows.len() as f32,
        })
    }
}
