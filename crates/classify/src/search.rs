//! The exact nearest rows of a gallery.
//!
//! Large L2 and cosine searches first bound every distance from 16-bit products, then measure
//! only the rows that the bounds cannot rule out. The answer is that of the plain scan.

use std::ops::Range;

use kernels::{Panels, Sketch};
use rayon::prelude::*;

use crate::gallery::Checked;
use crate::{Error, Gallery, Metric, Rows};

/// Probes that pass over the gallery together.
const BATCH: usize = 1020;
/// Bounding pays from this many probes, and this many rows for each neighbour wanted.
const BOUND_FROM: (usize, usize) = (24, 256);

/// A gallery row and its distance from a probe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The row's index.
    pub index: usize,
    /// Its distance.
    pub distance: f32,
}

/// The nearest rows so far, at most one of each group. Rows must be offered in ascending order,
/// or in order of distance within ascending ranges, for ties to go to the earlier.
#[derive(Clone)]
struct Best<'a> {
    found: Vec<Neighbour>,
    wanted: usize,
    groups: Option<&'a [usize]>,
    /// The distance that a row must beat.
    bar: f32,
}

impl Best<'_> {
    #[inline(never)]
    fn offer(&mut self, index: usize, distance: f32) {
        if distance >= self.bar {
            return;
        }
        let rival =
            |groups: &[usize]| self.found.iter().position(|n| groups[n.index] == groups[index]);
        match self.groups.and_then(rival) {
            Some(rival) if self.found[rival].distance <= distance => return,
            Some(rival) => drop(self.found.remove(rival)),
            None => self.found.truncate(self.wanted - 1),
        }
        let place = self.found.partition_point(|other| other.distance <= distance);
        self.found.insert(place, Neighbour { index, distance });
        if let Some(last) = self.found.get(self.wanted - 1) {
            self.bar = last.distance;
        }
    }
}

impl Gallery {
    /// For each probe, the `count` nearest rows (or all, if there are fewer), nearest first.
    pub fn nearest(&self, probes: &dyn Rows, count: usize) -> Result<Vec<Vec<Neighbour>>, Error> {
        self.search(probes, count, None)
    }

    /// As [`Gallery::nearest`], but with only the nearest row of each label.
    pub fn nearest_labels(
        &self,
        probes: &dyn Rows,
        labels: &[usize],
        count: usize,
    ) -> Result<Vec<Vec<Neighbour>>, Error> {
        Error::check_shape("the number of labels", self.count(), labels.len())?;
        self.search(probes, count, Some(labels))
    }

    fn search(
        &self,
        probes: &dyn Rows,
        wanted: usize,
        groups: Option<&[usize]>,
    ) -> Result<Vec<Vec<Neighbour>>, Error> {
        self.check_probes(probes)?;
        if wanted == 0 || probes.count() == 0 {
            return Ok(vec![Vec::new(); probes.count()]);
        }
        let empty = Best { found: Vec::new(), wanted, groups, bar: f32::INFINITY };
        // Threads share out the probes, or the gallery if that leaves each too few.
        let work = probes.count().saturating_mul(self.count() * self.width());
        let threads = if work < 1 << 19 { 1 } else { rayon::current_num_threads() };
        let (batch, step) = match probes.count() >= 96 * threads {
            true => (probes.count().div_ceil(threads).next_multiple_of(6).min(BATCH), self.count()),
            false => (BATCH, self.count().div_ceil(threads).next_multiple_of(Panels::ALIGNMENT)),
        };
        let batches = (0..probes.count()).into_par_iter().step_by(batch).map(|first| {
            let queries = Checked::read(probes, first..probes.count().min(first + batch))?;
            let parts = (0..self.count()).into_par_iter().step_by(step).map(|start| {
                self.search_range(&queries, start..self.count().min(start + step), &empty)
            });
            let merged = parts.reduce_with(|mut earlier, later| {
                for (best, later) in earlier.iter_mut().zip(later) {
                    later.found.iter().for_each(|found| best.offer(found.index, found.distance));
                }
                earlier
            });
            Ok(merged.into_iter().flatten().map(|best| best.found).collect())
        });
        Ok(batches.collect::<Result<Vec<Vec<_>>, Error>>()?.into_iter().flatten().collect())
    }

    fn search_range<'a>(
        &self,
        queries: &Checked,
        rows: Range<usize>,
        empty: &Best<'a>,
    ) -> Vec<Best<'a>> {
        let mut best = vec![empty.clone(); queries.inverse_lengths.len()];
        let worth_bounding = matches!(self.metric, Metric::L2 | Metric::Cos)
            && best.len() >= BOUND_FROM.0
            && rows.len() / BOUND_FROM.1 >= empty.wanted;
        if !worth_bounding {
            self.offer_all(&queries.values, &queries.inverse_lengths, rows, &mut best);
            return best;
        }
        let shortlists = self.shortlists(queries, rows.clone(), empty);
        let each = queries.values.chunks_exact(self.width()).zip(&queries.inverse_lengths);
        for (((query, &inverse), shortlist), best) in each.zip(shortlists).zip(&mut best) {
            match shortlist {
                Some(rows) => self.scan_rows(query, inverse, rows.into_iter(), |row, found| {
                    best.offer(row, found)
                }),
                None => self.offer_all(query, &[inverse], rows.clone(), std::slice::from_mut(best)),
            }
        }
        best
    }

    fn offer_all(
        &self,
        queries: &[f32],
        inverse_lengths: &[f32],
        rows: Range<usize>,
        best: &mut [Best<'_>],
    ) {
        self.scan(
            queries,
            inverse_lengths,
            rows,
            #[inline(always)]
            |query, row, distances| {
                let best = &mut best[query];
                if distances.iter().fold(false, |any, &distance| any | (distance < best.bar)) {
                    for (row, &distance) in (row..).zip(distances) {
                        if distance < best.bar {
                            best.offer(row, distance);
                        }
                    }
                }
            },
        );
    }

    /// For each query the rows that could be among its nearest, or nothing if too many could.
    ///
    /// With lengths a and b, the squared distance is a² + b² - 2 a b cos, and an error e in the
    /// cosine moves it by at most e (a² + b²). Lengths of √½ make that the cosine distance.
    fn shortlists(
        &self,
        queries: &Checked,
        rows: Range<usize>,
        empty: &Best<'_>,
    ) -> Vec<Option<Vec<usize>>> {
        let length = |&inverse: &f32| match self.metric {
            Metric::Cos => std::f32::consts::FRAC_1_SQRT_2,
            _ if inverse == 0.0 => 0.0,
            _ => 1.0 / inverse,
        };
        let own_lengths: Vec<f32> = queries.inverse_lengths.iter().map(length).collect();
        let mut sketch = Sketch::new(&queries.values, self.width(), &queries.inverse_lengths);
        let (error, most) = (sketch.error(), 1024 + 64 * empty.wanted);
        let mut upper_bounds = vec![empty.clone(); own_lengths.len()];
        let mut candidates: Vec<Vec<(usize, f32)>> = vec![Vec::new(); own_lengths.len()];

        for piece in self.pieces(rows) {
            let lengths: Vec<f32> =
                self.inverse_lengths[piece.clone()].iter().map(length).collect();
            sketch.compare(
                &self.panels,
                &self.inverse_lengths,
                piece.clone(),
                #[inline(always)]
                |query, row, sums| {
                    let (a, upper) = (own_lengths[query], &mut upper_bounds[query]);
                    let bound = |sum: i32, b: f32, error: f32| {
                        (a * a + b * b) * (1.0 + error) - (2.0 * Sketch::UNIT * a) * b * sum as f32
                    };
                    let pairs = sums.iter().zip(&lengths[row - piece.start..][..sums.len()]);
                    if pairs
                        .clone()
                        .fold(false, |any, (&sum, &b)| any | (bound(sum, b, -error) <= upper.bar))
                    {
                        for (row, (&sum, &b)) in (row..).zip(pairs) {
                            let lower = bound(sum, b, -error);
                            if lower <= upper.bar && candidates[query].len() < most {
                                candidates[query].push((row, lower));
                                upper.offer(row, bound(sum, b, error));
                            }
                        }
                    }
                },
            );
        }
        let shortlist = |(candidates, upper): (Vec<(usize, f32)>, Best<'_>)| {
            let open = candidates.iter().filter(|(_, lower)| *lower <= upper.bar);
            (candidates.len() < most).then(|| open.map(|(row, _)| *row).collect())
        };
        candidates.into_iter().zip(upper_bounds).map(shortlist).collect()
    }
}
