//! What pairs of images got.

use eval::Accuracy;
use facedata::Pair;
use serde::{Deserialize, Serialize};

use super::{Cell, Results, Run};
use crate::{Sheet, row};

/// One recipe's answers to a run's pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PairAnswers {
    /// For each pair. Nothing if one of its images has no face, which counts as a wrong answer.
    pub distances: Vec<Option<f32>>,
    /// For each fold, the distance below which a pair is taken for one person.
    pub thresholds: Vec<f32>,
}

/// How well one recipe judged the pairs.
#[derive(Clone, Copy, Debug)]
pub struct PairScore {
    /// The right answers over all folds.
    pub accuracy: Accuracy,
    /// The mean of the folds' accuracies.
    pub mean: f64,
    /// Its standard error: their standard deviation over the root of their number.
    pub standard_error: f64,
}

impl Run {
    fn is_one_person(&self, pair: &Pair) -> bool {
        let [one, other] = pair.samples.map(|sample| self.data.samples[sample].person);
        one == other
    }

    /// Whether each pair was judged rightly.
    pub fn rightly_judged(&self, answers: &PairAnswers) -> Vec<bool> {
        let is_right = |(pair, distance): (&Pair, &Option<f32>)| {
            distance.is_some_and(|distance| {
                (distance < answers.thresholds[pair.fold]) == self.is_one_person(pair)
            })
        };
        self.pairs
            .iter()
            .zip(&answers.distances)
            .map(is_right)
            .collect()
    }

    /// Nothing unless the cell is of pairs.
    pub fn pair_score(&self, cell: &Cell) -> Option<PairScore> {
        let answers = cell.pairs.as_ref()?;
        let mut folds = vec![Accuracy::default(); answers.thresholds.len()];
        for (pair, is_right) in self.pairs.iter().zip(self.rightly_judged(answers)) {
            folds[pair.fold].add(is_right);
        }
        let count = folds.len() as f64;
        let mean = folds.iter().map(|fold| fold.rate()).sum::<f64>() / count;
        let squares: f64 = folds.iter().map(|fold| (fold.rate() - mean).powi(2)).sum();
        Some(PairScore {
            accuracy: folds.into_iter().sum(),
            mean,
            standard_error: (squares / (count - 1.0) / count).sqrt(),
        })
    }

    pub(super) fn has_consistent_pairs(&self) -> bool {
        let fits = |answers: &PairAnswers| {
            answers.distances.len() == self.pairs.len()
                && self
                    .pairs
                    .iter()
                    .all(|pair| pair.fold < answers.thresholds.len())
        };
        let mut samples = self.pairs.iter().flat_map(|pair| pair.samples);
        samples.all(|sample| sample < self.data.samples.len())
            && self
                .cells
                .iter()
                .filter_map(|cell| cell.pairs.as_ref())
                .all(fits)
    }
}

impl Results {
    /// A row for each pair of each cell, where `cell` counts the rows of [`Results::cells`] from 1.
    pub fn pairs(&self) -> Sheet {
        let header = [
            "cell",
            "fold",
            "image1",
            "image2",
            "same",
            "distance",
            "threshold",
            "correct",
        ];
        let mut sheet = Sheet::new("", header);
        let cells = self
            .runs
            .iter()
            .flat_map(|run| run.cells.iter().map(move |cell| (run, cell)));
        for (number, (run, cell)) in (1usize..).zip(cells) {
            let Some(answers) = &cell.pairs else {
                continue;
            };
            for ((pair, &distance), is_right) in run
                .pairs
                .iter()
                .zip(&answers.distances)
                .zip(run.rightly_judged(answers))
            {
                let [first, second] = pair.samples.map(|sample| &run.data.samples[sample].name);
                sheet.push(row![
                    number,
                    pair.fold + 1,
                    first,
                    second,
                    run.is_one_person(pair),
                    distance,
                    answers.thresholds[pair.fold],
                    is_right
                ]);
            }
        }
        sheet
    }
}
