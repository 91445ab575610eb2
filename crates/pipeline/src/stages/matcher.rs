//! From codes to distances.

use std::collections::HashMap;

use classify::{Crc, CrcModel, Gallery, SvmClassifier};

use super::Codes;
use crate::methods::svm;
use crate::{Classifier, Error, Recipe};

/// A gallery, ready for probes.
#[derive(Clone, Debug)]
pub struct Matcher {
    rule: Rule,
    labels: Vec<usize>,
}

#[derive(Clone, Debug)]
enum Rule {
    Nearest(Gallery),
    /// A person's distance is the number of pairs that they lost.
    Svm(Box<SvmClassifier>),
    Crc(Box<CrcModel>),
    /// The method was an SVM, so its codes are those distances already.
    AsEncoded,
}

impl Matcher {
    /// A matcher for the `codes` of gallery images that show the people in `labels`.
    pub fn new(recipe: &Recipe, codes: Codes, mut labels: Vec<usize>) -> Result<Self, Error> {
        let rule = match recipe.fitting.classifier {
            _ if recipe.fitting.method.is_classifier() => Rule::AsEncoded,
            Classifier::Nearest => Rule::Nearest(Gallery::from_values(
                codes.values,
                codes.width,
                recipe.distance(),
            )?),
            Classifier::Crc => {
                let crc = Crc {
                    ridge: recipe.fitting.ridge,
                };
                Rule::Crc(crc.fit(&codes.matrix(), &labels)?.into())
            }
            Classifier::Svm => {
                let svm = svm::parameters(&recipe.fitting, &codes.matrix(), false)?;
                Rule::Svm(svm.fit(&codes.matrix(), &labels)?.into())
            }
        };
        if recipe.fitting.ranks_people() {
            labels.sort_unstable();
            labels.dedup();
        }
        Ok(Self { rule, labels })
    }

    /// The person behind each distance: one for each gallery image, or for an SVM or CRC each person once.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// False for an SVM or CRC, whose scores depend on who else is in the gallery.
    pub fn has_thresholds(&self) -> bool {
        matches!(self.rule, Rule::Nearest(_))
    }

    /// Each probe's least distance to its own person, which is infinite for a stranger.
    pub fn genuine_distances(&self, probes: &Codes, people: &[usize]) -> Result<Vec<f32>, Error> {
        let Rule::Nearest(gallery) = &self.rule else {
            return Err(Error::Stages("an SVM has no distances"));
        };
        let mut rows: HashMap<usize, Vec<usize>> = HashMap::new();
        for (row, &person) in self.labels.iter().enumerate() {
            rows.entry(person).or_default().push(row);
        }
        let rows_of = |probe: usize| {
            people
                .get(probe)
                .and_then(|person| rows.get(person))
                .map_or(&[][..], Vec::as_slice)
        };
        Ok(gallery.least_distances(&probes.matrix(), rows_of)?)
    }

    /// The distance between each row of `first` and the same row of `second`.
    pub fn paired_distances(
        recipe: &Recipe,
        first: &Codes,
        second: Codes,
    ) -> Result<Vec<f32>, Error> {
        let rows: Vec<usize> = (0..first.rows().len()).collect();
        Self::new(recipe, second, rows.clone())?.genuine_distances(first, &rows)
    }

    /// Shows `visit` each probe's index and distances, a few probes at a time. Consecutive probes
    /// share an accumulator made by `start`; those are returned in order.
    pub fn fold<A: Send>(
        &self,
        probes: &Codes,
        start: impl Fn() -> A + Sync,
        visit: impl Fn(&mut A, usize, &[f32]) + Sync,
    ) -> Result<Vec<A>, Error> {
        let losses = match &self.rule {
            Rule::Nearest(gallery) => {
                return Ok(gallery.fold_distances(&probes.matrix(), start, visit)?);
            }
            Rule::Svm(svm) => &Codes::of(&svm.scores(&probes.matrix())?),
            Rule::Crc(crc) => &Codes::of(&crc.scores(&probes.matrix())?),
            Rule::AsEncoded => probes,
        };
        let mut accumulator = start();
        for (probe, losses) in losses.rows().enumerate() {
            visit(&mut accumulator, probe, losses);
        }
        Ok(vec![accumulator])
    }
}
