//! Judging pairs of images as one person or two, by LFW's protocol.
//!
//! Each fold is judged at the threshold that is best on the other folds. A method that is fitted
//! leaves out that fold's people. It also finds the people that it was fitted on far easier than new
//! ones, so it leaves out the next fold's people too, and takes its threshold from that fold alone.

use std::collections::BTreeSet;
use std::path::Path;

use eval::most_accurate_threshold;
use facedata::{Dataset, Pair, ProbeSet, Split};
use itertools::Itertools;
use pipeline::Recipe;
use pipeline::stages::Start;

use super::describe::people_in;
use super::{Extras, Job};
use crate::run::pair_distances;
use crate::{Cell, Curve, Error, Grid, Histogram, PairAnswers, Progress, Run};

fn is_fitted(recipe: &Recipe) -> bool {
    recipe.fitting.method.start() != Start::Nothing
}

impl Job {
    /// A job that judges the pairs in a file: LFW's `pairs.txt`, or a table of the user's own.
    pub fn on_pairs(
        name: &str,
        dataset: Dataset,
        file: &Path,
        grids: &[Grid],
    ) -> Result<Self, Error> {
        let mut job = Self::without_designs(name, dataset, grids)?;
        job.pairs = job.dataset.pairs(file)?;
        if job.is_tuned()
            || job
                .recipes
                .iter()
                .any(|recipe| recipe.fitting.ranks_people())
        {
            return Err(Error::Grid(
                "pairs are judged by a distance and a threshold, so they take no SVM, no CRC and no tuning"
                    .into(),
            ));
        }
        if !job.recipes.iter().any(is_fitted) {
            job.keep_only_paired_images();
        }
        for split in job.pair_splits() {
            let people = people_in(&job.dataset, &split.train).len();
            for recipe in job.recipes.iter().filter(|recipe| is_fitted(recipe)) {
                if people < 2 {
                    return Err(Error::Grid(format!(
                        "{} must be fitted on people who are not in the folds that it is judged on, but those leave {people}; give folds of different people in a column `fold`, add other people to the data, or use --recipe photo or --method direct, which fit nothing",
                        recipe.fitting.method
                    )));
                }
                recipe.fitting.check_counts(split.train.len(), people)?;
            }
        }
        Ok(job)
    }

    fn keep_only_paired_images(&mut self) {
        let paired = samples_in(&self.pairs);
        self.dataset = self.dataset.subset(&paired);
        for sample in self.pairs.iter_mut().flat_map(|pair| &mut pair.samples) {
            *sample = paired.partition_point(|other| other < sample);
        }
    }

    fn folds(&self) -> usize {
        self.pairs
            .iter()
            .map(|pair| pair.fold + 1)
            .max()
            .unwrap_or(0)
    }

    /// The pairs of a fold, and those of the next.
    fn held_out(&self, fold: usize) -> impl Iterator<Item = &Pair> {
        let folds = [fold, (fold + 1) % self.folds()];
        self.pairs
            .iter()
            .filter(move |pair| folds.contains(&pair.fold))
    }

    /// For each fold, what a method may be fitted on, with all paired images as the probes.
    pub(super) fn pair_splits(&self) -> Vec<Split> {
        let samples = self.dataset.samples();
        let split = |fold: usize| {
            let unseen = people_in(&self.dataset, &samples_in(self.held_out(fold)));
            Split {
                repeat: 1,
                train: (0..samples.len())
                    .filter(|&sample| !unseen.contains(&samples[sample].person))
                    .collect(),
                gallery: Vec::new(),
                probes: vec![ProbeSet {
                    name: "pairs".into(),
                    samples: samples_in(&self.pairs),
                }],
            }
        };
        (0..self.folds()).map(split).collect()
    }

    pub(super) fn run_pairs(&self, extras: &Extras, progress: &dyn Progress) -> Result<Run, Error> {
        if extras.scores || extras.features {
            return Err(Error::Grid(
                "pairs have nothing to --export; their distances are in pairs.csv".into(),
            ));
        }
        let tables = self.prepare(extras, progress)?;
        let splits = self.pair_splits();
        let mut run = self.empty_run(&tables, &[], 0)?;
        run.protocol = "pairs".into();
        run.pairs.clone_from(&self.pairs);
        progress.start(
            &format!("{} on {}: fitting", self.name, self.dataset.name),
            splits.len() * self.recipes.len(),
        );
        for (preparation, table) in tables.iter() {
            let (places, recipes): (Vec<usize>, Vec<Recipe>) = self
                .recipes
                .iter()
                .enumerate()
                .filter(|(_, recipe)| recipe.preparation == *preparation)
                .unzip();
            let by_fold = pair_distances(
                &self.dataset,
                table,
                &recipes,
                &splits,
                &self.pairs,
                progress,
            )?;
            for (index, (place, recipe)) in places.into_iter().zip(&recipes).enumerate() {
                let distances = by_fold
                    .iter()
                    .map(|by_recipe| &by_recipe[index][..])
                    .collect_vec();
                let (width, height) = table.size(recipe.view());
                run.cells
                    .push(self.judge(place, width * height, &distances));
            }
        }
        run.cells.sort_by_key(|cell| cell.recipe);
        Ok(run)
    }

    /// `by_fold` has every pair's distance under the method that was fitted for each fold.
    fn judge(&self, recipe: usize, values: usize, by_fold: &[&[Option<f32>]]) -> Cell {
        let mut thresholds = Vec::new();
        for (fold, distances) in by_fold.iter().enumerate() {
            let sets_threshold = |other: usize| {
                if is_fitted(&self.recipes[recipe]) {
                    other == (fold + 1) % by_fold.len()
                } else {
                    other != fold
                }
            };
            let [genuine, impostors] = self.by_kind(distances, sets_threshold);
            thresholds.push(most_accurate_threshold(&genuine, &impostors).unwrap_or(0.0));
        }
        let own_distance = |(place, pair): (usize, &Pair)| by_fold[pair.fold][place];
        let distances = self
            .pairs
            .iter()
            .enumerate()
            .map(own_distance)
            .collect_vec();
        let [genuine, impostors] = self.by_kind(&distances, |_| true);
        Cell {
            recipe,
            repeat: 1,
            probe_set: "pairs".into(),
            values,
            distances: Histogram::of(&genuine, &impostors),
            verification: Curve::between(&genuine, impostors),
            pairs: Some(PairAnswers {
                distances,
                thresholds,
            }),
            ..Cell::default()
        }
    }

    /// The distances of one person's pairs and of two people's, in the folds that are `wanted`.
    fn by_kind(&self, distances: &[Option<f32>], wanted: impl Fn(usize) -> bool) -> [Vec<f32>; 2] {
        [true, false].map(|is_one_person| {
            let pairs = self.pairs.iter().zip(distances);
            let of_kind = pairs.filter(|(pair, _)| {
                wanted(pair.fold) && self.dataset.is_one_person(pair) == is_one_person
            });
            of_kind
                .map(|(_, distance)| distance.unwrap_or(f32::INFINITY))
                .collect()
        })
    }
}

/// Ascending.
fn samples_in<'a>(pairs: impl IntoIterator<Item = &'a Pair>) -> Vec<usize> {
    let samples: BTreeSet<usize> = pairs.into_iter().flat_map(|pair| pair.samples).collect();
    samples.into_iter().collect()
}
