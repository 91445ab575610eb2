//! Approximate cosines from 16-bit copies of rows, at twice the speed of `f32` and with a bound
//! on their error, so that a search can rule out most rows and stay exact.

use std::ops::Range;

use crate::tile::{PairProduct, sweep};
use crate::{Panels, vectorized};

/// The length of every sketched row. Products then stay below 2^31 at any width.
const LENGTH: f32 = 32_000.0;

/// Queries, each scaled to one length and rounded.
pub struct Sketch {
    words: Vec<i32>,
    width: usize,
    stored: Vec<i32>,
}

impl Sketch {
    /// Turns a sum from [`Sketch::compare`] into a cosine.
    pub const UNIT: f32 = 1.0 / (LENGTH * LENGTH);

    /// Sketches row-major `queries`, given the reciprocals of their lengths (0 for a zero row).
    pub fn new(queries: &[f32], width: usize, inverse_lengths: &[f32]) -> Self {
        let mut words = Vec::with_capacity(inverse_lengths.len() * width.div_ceil(2));
        for (row, &inverse) in queries.chunks_exact(width).zip(inverse_lengths) {
            let (pairs, last) = row.as_chunks();
            words.extend(
                pairs
                    .iter()
                    .map(|&[first, second]| word(first, second, inverse)),
            );
            words.extend(last.iter().map(|&last| word(last, 0.0, inverse)));
        }
        Self {
            words,
            width,
            stored: Vec::new(),
        }
    }

    /// How far an approximate cosine can be from one summed in `f32`. Rounding moves each of the
    /// two rows by at most √width / 2.
    pub fn error(&self) -> f32 {
        let moved = (self.width as f32).sqrt() / LENGTH;
        moved + moved * moved + 2.0 * (self.width + 16) as f32 * f32::EPSILON
    }

    /// As [`Panels::compare`], but `sink` gets approximate cosines in [`Sketch::UNIT`]s.
    /// `inverse_lengths` has one value for each stored row.
    #[inline]
    pub fn compare(
        &mut self,
        panels: &Panels,
        inverse_lengths: &[f32],
        rows: Range<usize>,
        mut sink: impl FnMut(usize, usize, &[i32]),
    ) {
        let (lanes, depth) = (panels.lanes, self.width.div_ceil(2));
        self.stored
            .resize(rows.len().next_multiple_of(lanes) * depth, 0);
        let sources = panels.panels(rows.clone()).chunks_exact(lanes * self.width);
        let targets = self.stored.chunks_exact_mut(lanes * depth);
        vectorized(
            #[inline(always)]
            || {
                let zeros = [0.0; Panels::ALIGNMENT];
                for ((source, target), inverses) in sources
                    .zip(targets)
                    .zip(inverse_lengths[rows.clone()].chunks(lanes))
                {
                    for (columns, words) in
                        source.chunks(2 * lanes).zip(target.chunks_exact_mut(lanes))
                    {
                        let (first, second) = columns.split_at(lanes);
                        let second = if second.is_empty() { &zeros } else { second };
                        for (((out, &a), &b), &inverse) in
                            words.iter_mut().zip(first).zip(second).zip(inverses)
                        {
                            *out = word(a, b, inverse);
                        }
                    }
                }
            },
        );
        sweep::<PairProduct>(
            panels.isa,
            &self.words,
            &self.stored,
            depth,
            rows.len(),
            #[inline(always)]
            |query, first, sums| sink(query, rows.start + first, sums),
        );
    }
}

#[inline(always)]
fn word(first: f32, second: f32, inverse_length: f32) -> i32 {
    // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
    let round = |value: f32| (value * inverse_length * LENGTH + 12_582_912.0).to_bits();
    (round(first) & 0xffff | round(second) << 16).cast_signed()
}
