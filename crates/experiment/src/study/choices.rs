//! PCA with every choice of three conditions as the probes.

use std::ops::RangeInclusive;

use facedata::{Dataset, Design, Protocol, Split};
use itertools::Itertools;

use crate::tables::Tables;
use crate::{ConditionChoice, Error, Extras, Job, Progress};

/// A condition is lit from the side if the odd part's energy in it is this many times the median
/// condition's.
const SIDE_LIT: f64 = 1.5;
/// The choices are run on data with so many conditions, and at most so many images.
const CONDITIONS: RangeInclusive<usize> = 6..=12;
const MOST_IMAGES: usize = 600;

/// `job` has the full face and then the half-face. Nothing unless everybody has one image in each
/// condition.
pub(super) fn run(
    job: &Job,
    tables: &Tables,
    odd_energies: &[f64],
    progress: &dyn Progress,
) -> Result<Vec<ConditionChoice>, Error> {
    let dataset = &job.dataset;
    let conditions = dataset.conditions();
    if !CONDITIONS.contains(&conditions.len())
        || dataset.samples().len() > MOST_IMAGES
        || !is_balanced(dataset, &conditions)
    {
        return Ok(Vec::new());
    }
    let side_lit = side_lit(dataset, &conditions, odd_energies);
    let triples = conditions.iter().copied().combinations(3).collect_vec();
    let mut splits = Vec::new();
    for (repeat, probes) in (1..).zip(&triples) {
        let training = conditions.iter().filter(|name| !probes.contains(name));
        let protocol = Protocol::Conditions(training.map(|name| name.to_lowercase()).collect());
        for split in Design::new(protocol).splits(dataset, None)? {
            splits.push(Split { repeat, ..split });
        }
    }

    let run = job.run_splits(tables, &splits, 0, &Extras::default(), false, progress)?;
    let mut choices = Vec::new();
    for (probes, (full, half)) in triples.iter().zip(run.cells.iter().tuples()) {
        let names = probes.iter().map(|&name| name.to_owned());
        choices.push(ConditionChoice {
            probes: names.clone().collect(),
            side_lit: names
                .filter(|name| side_lit.contains(&name.as_str()))
                .collect(),
            full: full.answers.accuracy().rate(),
            half: half.answers.accuracy().rate(),
        });
    }
    Ok(choices)
}

fn is_balanced(dataset: &Dataset, conditions: &[&str]) -> bool {
    dataset.by_person().iter().all(|images| {
        let shown = images
            .iter()
            .filter_map(|&image| dataset.samples()[image].condition.as_deref());
        images.len() == conditions.len() && shown.unique().count() == conditions.len()
    })
}

fn side_lit<'a>(dataset: &Dataset, conditions: &[&'a str], odd_energies: &[f64]) -> Vec<&'a str> {
    let energy_in = |condition: &str| -> f64 {
        let images = dataset.samples().iter().zip(odd_energies);
        images
            .filter(|(image, _)| image.condition.as_deref() == Some(condition))
            .map(|(_, energy)| energy)
            .sum()
    };
    let energies = conditions.iter().map(|condition| energy_in(condition));
    let median = energies.sorted_by(f64::total_cmp).collect_vec()[conditions.len() / 2];
    conditions
        .iter()
        .copied()
        .filter(|condition| energy_in(condition) > SIDE_LIT * median)
        .collect()
}
