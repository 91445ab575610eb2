//! The exact nearest rows of a gallery.
//!
//! Large L2 and cosine searches first bound every distance from 16-bit products, then measure
//! only the rows that the bounds cannot rule out. The answer is that of the plain scan.

use std::ops::Range;

use kernels::{Panels, Sketch, vectorized};
use rayon::prelude::*;

use crate::best::{Best, places_of};
use crate::gallery::Checked;
use crate::{Error, Gallery, Metric, Neighbour, Rows};

/// Probes that pass over the gallery together.
const BATCH: usize = 1020;
/// The first rows, which set the bar for the rest, and the probes that hold those at a time.
const HEAD: usize = 16 * Panels::ALIGNMENT;
const HEAD_QUERIES: usize = 24;
/// Bounding pays from this many probes, and after this many rows for each neighbour wanted.
const BOUND_FROM: (usize, usize) = (24, 256);
/// Bounding is given up once it leaves more than one pair in this many to be measured.
const OPEN_SHARE: usize = 128;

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
        let empty = Best::new(wanted, groups);
        // Threads share out the probes, or the gallery if that leaves each too few.
        let work = probes.count().saturating_mul(self.count() * self.width());
        let threads = if work < 1 << 19 {
            1
        } else {
            rayon::current_num_threads()
        };
        let (batch, step) = match probes.count() >= 96 * threads {
            true => (
                probes
                    .count()
                    .div_ceil(threads)
                    .next_multiple_of(6)
                    .min(BATCH),
                self.count(),
            ),
            false => (
                BATCH,
                self.count()
                    .div_ceil(threads)
                    .next_multiple_of(Panels::ALIGNMENT),
            ),
        };
        let batches = (0..probes.count())
            .into_par_iter()
            .step_by(batch)
            .map(|first| {
                let queries = Checked::read(probes, first..probes.count().min(first + batch))?;
                let parts = (0..self.count())
                    .into_par_iter()
                    .step_by(step)
                    .map(|start| {
                        self.search_range(&queries, start..self.count().min(start + step), &empty)
                    });
                let merged = parts.reduce_with(|mut earlier, later| {
                    for (best, later) in earlier.iter_mut().zip(later) {
                        later
                            .found
                            .iter()
                            .for_each(|found| best.offer(found.index, found.distance));
                    }
                    earlier
                });
                Ok(merged
                    .into_iter()
                    .flatten()
                    .map(|best| best.found)
                    .collect())
            });
        Ok(batches
            .collect::<Result<Vec<Vec<_>>, Error>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    fn search_range<'a>(
        &self,
        queries: &Checked,
        rows: Range<usize>,
        empty: &Best<'a>,
    ) -> Vec<Best<'a>> {
        let mut best = empty.several(queries.inverse_lengths.len());
        let after = |count: usize| rows.end.min(rows.start.saturating_add(count));
        let mut done = after(HEAD);
        self.offer_head(queries, rows.start..done, &mut best);
        if matches!(self.metric, Metric::L2 | Metric::Cos) && best.len() >= BOUND_FROM.0 {
            let plain = done..after(empty.wanted.saturating_mul(BOUND_FROM.1).max(HEAD));
            self.offer_all(queries, plain.clone(), &mut best);
            done = self.offer_within_bounds(queries, plain.end..rows.end, &mut best);
        }
        self.offer_all(queries, done..rows.end, &mut best);
        best
    }

    fn offer_head(&self, queries: &Checked, rows: Range<usize>, best: &mut [Best<'_>]) {
        let mut distances = Vec::new();
        // Wide rows do not stay in the cache, so more probes share each pass over them.
        let batch = HEAD_QUERIES * (self.width() / 512).clamp(1, 16);
        let batches = (queries.values.chunks(batch * self.width()))
            .zip(queries.inverse_lengths.chunks(batch));
        for ((queries, inverse_lengths), best) in batches.zip(best.chunks_mut(batch)) {
            self.distances(queries, inverse_lengths, rows.clone(), &mut distances);
            for (best, distances) in best.iter_mut().zip(distances.chunks_exact(rows.len())) {
                vectorized(
                    #[inline(always)]
                    || best.offer_first(rows.start, distances),
                );
            }
        }
    }

    fn offer_all(&self, queries: &Checked, rows: Range<usize>, best: &mut [Best<'_>]) {
        self.scan(
            &queries.values,
            &queries.inverse_lengths,
            rows,
            #[inline(always)]
            |query, row, distances| best[query].offer_few(row, distances),
        );
    }

    /// Offers those of `rows` that a lower bound on their distance does not rule out. It returns
    /// the row that it got to, which is short of the end if the bounds are too loose to help.
    ///
    /// With lengths a and b, the squared distance is a² + b² - 2 a b cos, and an error e in the
    /// cosine moves it by at most e (a² + b²). Lengths of √½ make that the cosine distance.
    fn offer_within_bounds(
        &self,
        queries: &Checked,
        rows: Range<usize>,
        best: &mut [Best<'_>],
    ) -> usize {
        if rows.is_empty() {
            return rows.end;
        }
        let length = |&inverse: &f32| match self.metric {
            Metric::Cos => std::f32::consts::FRAC_1_SQRT_2,
            _ if inverse == 0.0 => 0.0,
            _ => 1.0 / inverse,
        };
        let own_lengths: Vec<f32> = queries.inverse_lengths.iter().map(length).collect();
        let mut sketch = Sketch::new(&queries.values, self.width(), &queries.inverse_lengths);
        let (certain, mut open) = (1.0 - sketch.error(), Vec::new());

        for piece in self.pieces(rows.clone()) {
            let lengths: Vec<f32> = self.inverse_lengths[piece.clone()]
                .iter()
                .map(length)
                .collect();
            let squares: Vec<f32> = lengths.iter().map(|b| certain * b * b).collect();
            sketch.compare(
                &self.panels,
                &self.inverse_lengths,
                piece.clone(),
                #[inline(always)]
                |query, row, sums| {
                    let (a, bar) = (own_lengths[query], best[query].bar);
                    let bar = if self.metric == Metric::L2 {
                        bar * bar
                    } else {
                        bar
                    };
                    let (room, weight) = (bar - certain * a * a, 2.0 * Sketch::UNIT * a);
                    let own = row - piece.start..row - piece.start + sums.len();
                    let terms = sums.iter().zip(&lengths[own.clone()]).zip(&squares[own]);
                    let flags =
                        terms.map(|((&sum, b), square)| square - weight * b * sum as f32 <= room);
                    for at in places_of(flags) {
                        open.push((query, row + at));
                    }
                },
            );
            if open.len() > (piece.len() * best.len()).div_ceil(OPEN_SHARE) + best.len() {
                return piece.start;
            }
            for (query, row) in open.drain(..) {
                let values = &queries.values[query * self.width()..][..self.width()];
                self.scan_rows(
                    values,
                    queries.inverse_lengths[query],
                    row..=row,
                    |row, found| best[query].offer(row, found),
                );
            }
        }
        rows.end
    }
}
