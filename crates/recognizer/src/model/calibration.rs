//! Thresholds for a stated rate of false accepts.
//!
//! People whom the projection has seen lie further apart than strangers will, so the thresholds
//! come from refitting without some people and probing with those. People enrolled later are
//! strangers to the projection too, and tighten the thresholds if they lie closer than that.

use std::collections::BTreeSet;

use classify::Gallery;
use eval::{Ranker, StrangerTail, threshold_for};
use facedata::Dataset;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Person;
use crate::stages::{Codes, Products, Table, Training};
use crate::{Components, Dims, Error, Fitting, Method, Recipe};

const FEWEST_PEOPLE: usize = 5;
/// People are left out in this many groups, until there are enough strangers' images.
const FOLDS: usize = 10;
const ENOUGH_PROBES: usize = 1000;
/// The most distances to people that are kept for one threshold.
const MOST_DISTANCES: usize = 4_000_000;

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
        Self { identify: 0.05, verify: 0.01 }
    }
}

impl Rates {
    pub(super) fn check(self) -> Result<(), Error> {
        match [self.identify, self.verify].into_iter().find(|rate| !(1e-6..=0.5).contains(rate)) {
            Some(rate) => Err(Error::setting(
                "false-accepts",
                rate,
                "write a share from 0.000001 to 0.5, such as 0.05",
            )),
            None => Ok(()),
        }
    }

    /// The fewest images for which both rates can be measured, each against the 4 people who
    /// remain at the least.
    fn fewest_images(self) -> usize {
        (1.0 / self.identify).max(1.0 / self.verify / (FEWEST_PEOPLE - 1) as f64).ceil() as usize
    }

    pub(super) fn needs(self) -> String {
        format!(
            "calibrating a threshold needs at least {FEWEST_PEOPLE} people and {} images in training, \
             and a method that can be fitted without any one person",
            self.fewest_images()
        )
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

/// What training measured, and on how large a gallery.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Calibration {
    measured: Thresholds,
    shape: f32,
    people: f32,
    templates: f32,
}

/// Each fold's samples: those that are kept, and those that are left out.
fn folds(dataset: &Dataset, training: &[usize], enough: usize) -> Vec<(Vec<usize>, Vec<usize>)> {
    let person_of = |sample: &usize| dataset.samples()[*sample].person;
    let people: Vec<usize> =
        training.iter().map(person_of).collect::<BTreeSet<_>>().into_iter().collect();
    let (count, mut probes) = (FOLDS.min(people.len()), 0);
    let fold = |fold| {
        training
            .iter()
            .partition(|&at| people.partition_point(|&other| other < person_of(at)) % count != fold)
    };
    let wanted = |(_, left_out): &(_, Vec<usize>)| {
        probes += left_out.len();
        probes - left_out.len() < enough
    };
    (0..count).map(fold).take_while(wanted).collect()
}

/// The fewest rows that any fit for a model is given.
pub(super) fn fewest_rows(dataset: &Dataset, training: &[usize], table: &Table) -> usize {
    folds(dataset, training, usize::MAX)
        .iter()
        .map(|(kept, _)| table.rows_of(kept).len())
        .min()
        .unwrap_or(0)
}

/// Impostors' distances to the nearest person, and to each person.
#[derive(Default)]
struct Impostors {
    nearest: Vec<f32>,
    each: Vec<f32>,
}

impl Impostors {
    /// Compares `probes`, which show `people`, with everybody else in a gallery.
    fn of(
        gallery: &Gallery,
        labels: &[usize],
        probes: &Codes,
        people: &[usize],
    ) -> Result<Self, Error> {
        let ranker = Ranker::new(labels);
        let step = (people.len() * ranker.by_person().count()).div_ceil(MOST_DISTANCES).max(1);
        let parts = gallery.fold_distances(
            &probes.matrix(),
            || (ranker.clone(), Self::default()),
            |(ranker, found), probe, distances| {
                ranker.rank(distances, people[probe]);
                let others = || {
                    ranker.by_person().filter(|other| other.0 != people[probe]).map(|other| other.1)
                };
                found.nearest.extend(others().reduce(f32::min));
                found.each.extend(others().skip(probe % step).step_by(step));
            },
        )?;
        Ok(Self::join(parts.into_iter().map(|part| part.1)))
    }

    fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::default(), |mut all, part| {
            all.nearest.extend(part.nearest);
            all.each.extend(part.each);
            all
        })
    }
}

impl Calibration {
    /// Nothing for an SVM, or if there are too few people or images.
    pub(super) fn measure(
        products: &Products<'_>,
        dataset: &Dataset,
        training: &[usize],
        recipe: &Recipe,
        rates: Rates,
    ) -> Result<Option<Self>, Error> {
        let (table, person_of) = (products.table, |sample: usize| dataset.samples()[sample].person);
        let count_people = |samples: &[usize]| {
            samples.iter().map(|&at| person_of(at)).collect::<BTreeSet<_>>().len()
        };
        if recipe.fitting.method == Method::Svm
            || count_people(training) < FEWEST_PEOPLE
            || training.len() < rates.fewest_images()
        {
            return Ok(None);
        }
        let folds = folds(dataset, training, ENOUGH_PROBES.max(10 * rates.fewest_images()));
        let measure = |(kept, left_out): &(Vec<usize>, Vec<usize>)| {
            let rows = table.rows_of(kept);
            let stage = Training::new(products, recipe.face, &rows, person_of)?;
            let decomposed = stage.decompose(recipe.fitting.method.start())?;
            // A stated count shrinks with the images. Otherwise the fold would overfit more than the
            // model does, set strangers further apart, and give too lax a threshold.
            let dims = match recipe.fitting.dims {
                Dims::Given(Components::Count(count)) => Dims::Given(Components::Count(
                    (count * (kept.len() - 1) / training.len()).max(1),
                )),
                other => other,
            };
            // MPCA's features do not grow in number with the images, so a fold can lack some.
            let fit = |dims| stage.fit(&decomposed, &Fitting { dims, ..recipe.fitting });
            let fitted = fit(dims).or_else(|_| fit(Dims::Auto))?;
            let codes = stage.encode(&fitted, &products.block(&rows)?)?;
            let gallery = Gallery::from_values(codes.values, codes.width, recipe.metric)?;
            let people = |rows: &[usize]| {
                rows.iter().map(|&row| person_of(table.sample_of(row))).collect::<Vec<_>>()
            };
            Impostors::of(
                &gallery,
                &people(&rows),
                &stage.encode(&fitted, &products.block(left_out)?)?,
                &people(left_out),
            )
        };
        let found = match folds.par_iter().map(measure).collect::<Result<Vec<_>, Error>>() {
            Err(Error::Setting { .. } | Error::Subspace(_)) => return Ok(None),
            found => Impostors::join(found?),
        };
        let mean = |size: &dyn Fn(&[usize]) -> usize| {
            folds.iter().map(|fold| size(&fold.0)).sum::<usize>() as f32 / folds.len() as f32
        };
        let fitted = StrangerTail::fit(&found.nearest, rates.identify)
            .zip(threshold_for(found.each, rates.verify));
        Ok(fitted.map(|(tail, verify)| Self {
            measured: Thresholds { identify: tail.threshold, verify },
            shape: tail.shape,
            people: mean(&count_people),
            templates: mean(&|kept| table.rows_of(kept).len()),
        }))
    }

    /// The thresholds for a gallery.
    pub(super) fn thresholds(
        &self,
        gallery: &Gallery,
        labels: &[usize],
        people: &[Person],
        rates: Rates,
    ) -> Result<Thresholds, Error> {
        let growth = (people.len() as f32 / self.people).max(labels.len() as f32 / self.templates);
        let tail = StrangerTail { threshold: self.measured.identify, shape: self.shape };
        let mut thresholds = Thresholds { identify: tail.at(growth), ..self.measured };
        if people.iter().filter(|person| !person.trained).count() >= FEWEST_PEOPLE {
            let unseen: Vec<usize> =
                (0..labels.len()).filter(|&row| !people[labels[row]].trained).collect();
            let rows: Vec<usize> = unseen
                .iter()
                .copied()
                .step_by(unseen.len().div_ceil(ENOUGH_PROBES / 2).max(1))
                .collect();
            let own: Vec<usize> = rows.iter().map(|&row| labels[row]).collect();
            let found = Impostors::of(gallery, labels, &Codes::from_gallery(gallery, rows), &own)?;
            // One picture under two names says nothing about strangers.
            let tighten = |known: &mut f32, mut distances: Vec<f32>, rate| {
                distances.retain(|&distance| distance > 1e-3 * *known);
                *known = threshold_for(distances, rate).map_or(*known, |t| t.min(*known))
            };
            tighten(&mut thresholds.identify, found.nearest, rates.identify);
            tighten(&mut thresholds.verify, found.each, rates.verify);
        }
        Ok(thresholds)
    }
}
