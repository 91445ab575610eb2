//! Choosing among candidates by cross-validation within the training images.

use facedata::{Dataset, Design, Protocol, Split};

use super::Fit;
use crate::Error;

const FOLDS: usize = 5;

/// Folds of `training`, which see no other sample. None if nobody has two different images,
/// since then no fold could recognise anybody.
pub(crate) fn folds(
    dataset: &Dataset,
    training: &[usize],
    fingerprints: &[u64],
    seed: u64,
) -> Result<Vec<Split>, Error> {
    let (inner, fingerprints) =
        (dataset.subset(training), training.iter().map(|&at| fingerprints[at]).collect::<Vec<_>>());
    if inner
        .by_person()
        .iter()
        .all(|own| own.iter().all(|&at| fingerprints[at] == fingerprints[own[0]]))
    {
        return Ok(Vec::new());
    }
    let mut folds = Design { seed, ..Design::new(Protocol::KFold(FOLDS.min(training.len()))) }
        .splits(&inner, Some(&fingerprints))?;
    for fold in &mut folds {
        let probes = fold.probes.iter_mut().flat_map(|set| &mut set.samples);
        fold.train
            .iter_mut()
            .chain(&mut fold.gallery)
            .chain(probes)
            .for_each(|sample| *sample = training[*sample]);
    }
    Ok(folds)
}

/// The one of `candidates` with the most right answers over the folds, or the first of those tied.
pub(crate) fn best(candidates: &[usize], folds: &[Vec<Fit>]) -> usize {
    let correct = |&at: &usize| {
        folds
            .iter()
            .flat_map(|fits| &fits[at].outcomes)
            .map(|own| own.answers.tally().correct)
            .sum::<usize>()
    };
    candidates.iter().copied().rev().max_by_key(correct).unwrap_or(0)
}
