//! Whether a job fits the limits and the memory, told before its images are read.

use facedata::Split;
use pipeline::stages::{Footprint, Reader, Workload};

use super::{Extras, Job};
use crate::run::{DIRECTIONS_SHOWN, LARGE_SPLIT, SHARED_POOL};
use crate::{Error, limits};

/// Bytes of one probe's answer under one recipe: in the results, and in their JSON and CSV.
const ANSWER_BYTES: usize = 120;
/// Bytes of one exported score, as a line of text; and as a row of the table that is being written.
const SCORE_BYTES: usize = 100;
const SCORE_ROW_BYTES: usize = 700;

impl Job {
    /// Decodes only the first image.
    pub(crate) fn check_footprint(&self, extras: &Extras, reader: &Reader) -> Result<(), Error> {
        let mut footprint = Footprint::of_tables(&self.dataset, &self.preparations(), reader)?;
        let people = self.dataset.people().len();
        for design in &self.designs {
            let splits = design.splits(&self.dataset, None)?;
            footprint.allow_for(&self.recipes, &self.workload(&splits, extras))?;
            let answers = splits.iter().map(probes_of).sum::<usize>() * self.recipes.len();
            footprint.allow_for_results((answers * ANSWER_BYTES) as u64);
            if extras.scores {
                let scores = answers.saturating_mul(people);
                let remedy = "export them from fewer recipes or repeats";
                Error::check_limit("the exported scores", scores, limits::SCORES, remedy)?;
                let in_one_file = scores / self.recipes.len() / design.repeats;
                footprint.allow_for_results(
                    (scores * SCORE_BYTES + in_one_file * SCORE_ROW_BYTES) as u64,
                );
            }
        }
        if !self.pairs.is_empty() {
            footprint.allow_for(&self.recipes, &self.workload(&self.pair_splits(), extras))?;
        }
        Ok(footprint.check()?)
    }

    fn workload(&self, splits: &[Split], extras: &Extras) -> Workload {
        let Some(largest) = splits
            .iter()
            .max_by_key(|split| split.train.len() + split.gallery.len())
        else {
            return Workload::default();
        };
        let mut workload = Workload::of(
            &self.dataset,
            &largest.train,
            &largest.gallery,
            probes_of(largest),
        );
        if splits.len() > 1 || self.is_tuned() {
            workload.pool = workload
                .pool
                .max(self.dataset.samples().len().min(SHARED_POOL));
            if workload.training <= LARGE_SPLIT {
                workload.splits_at_once = rayon::current_num_threads();
            }
        }
        workload.directions = if extras.faces { DIRECTIONS_SHOWN } else { 0 };
        workload
    }
}

fn probes_of(split: &Split) -> usize {
    split.probes.iter().map(|set| set.samples.len()).sum()
}
