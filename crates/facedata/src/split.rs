//! One division of a data set.

use std::collections::BTreeSet;

/// Probes that are scored together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbeSet {
    /// `all`, a condition, or the name in a role.
    pub name: String,
    /// Indices of samples, ascending.
    pub samples: Vec<usize>,
}

/// One division of a data set. All lists are indices of samples, ascending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// Counted from 1. The folds of one repeat share it, and are scored as one.
    pub repeat: usize,
    /// What a method is fitted on.
    pub train: Vec<usize>,
    /// What probes are matched against.
    pub gallery: Vec<usize>,
    /// What is recognised.
    pub probes: Vec<ProbeSet>,
}

impl Split {
    /// What a method is fitted on.
    pub fn train(&self) -> &[usize] {
        &self.train
    }

    /// What probes are matched against. Unless the data have roles, it is the training set.
    pub fn gallery(&self) -> &[usize] {
        &self.gallery
    }

    /// The probes of all sets, each once.
    pub fn probes(&self) -> Vec<usize> {
        let all: BTreeSet<usize> = self
            .probes
            .iter()
            .flat_map(|set| set.samples.iter().copied())
            .collect();
        all.into_iter().collect()
    }
}
