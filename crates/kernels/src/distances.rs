//! Sums over the columns of two `f32` rows, between a few queries and many stored rows.

use std::ops::Range;

use rayon::prelude::*;

use crate::isa::Isa;
use crate::tile::{
    AbsoluteDifference, ChiSquare, Product, SquaredDifference, beside, interleave, sweep,
};

/// What is summed over the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// a b
    Product,
    /// |a - b|
    AbsoluteDifference,
    /// (a - b)²
    SquaredDifference,
    /// (a - b)² / (|a| + |b|), or 0 where both are 0
    ChiSquare,
}

/// Calls a function that is generic over the term of a measure.
macro_rules! with_term {
    ($measure:expr, $function:ident $arguments:tt) => {
        match $measure {
            Measure::Product => $function::<Product> $arguments,
            Measure::AbsoluteDifference => $function::<AbsoluteDifference> $arguments,
            Measure::SquaredDifference => $function::<SquaredDifference> $arguments,
            Measure::ChiSquare => $function::<ChiSquare> $arguments,
        }
    };
}

/// Rows of `f32`, rearranged for fast comparison with queries.
#[derive(Clone, Debug)]
pub struct Panels {
    pub(crate) isa: Isa,
    pub(crate) lanes: usize,
    values: Vec<f32>,
    count: usize,
    width: usize,
}

impl Panels {
    /// Ranges given to [`Panels::compare`] start at a multiple of this.
    pub const ALIGNMENT: usize = 64;

    /// Rearranges row-major `values` in place.
    ///
    /// # Panics
    /// If `width` is 0.
    pub fn new(values: Vec<f32>, width: usize) -> Self {
        Self::on(Isa::best(), values, width)
    }

    fn on(isa: Isa, mut values: Vec<f32>, width: usize) -> Self {
        let (lanes, count) = (isa.panel_rows::<f32>(), values.len() / width);
        let padded = count.next_multiple_of(lanes) * width;
        values.reserve_exact(padded.saturating_sub(values.len()));
        values.resize(padded, 0.0);
        let tasks = values.par_chunks_mut(lanes * width).with_min_len(64);
        tasks.for_each_init(Vec::new, |rows, panel| {
            panel[..].clone_into(rows);
            interleave(rows, width, panel);
        });
        Self {
            isa,
            lanes,
            values,
            count,
            width,
        }
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The number of values in each row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The values of one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> + '_ {
        self.panel_of(row)
            .iter()
            .skip(row % self.lanes)
            .step_by(self.lanes)
            .copied()
    }

    pub(crate) fn panels(&self, rows: Range<usize>) -> &[f32] {
        &self.values[rows.start * self.width..rows.end.next_multiple_of(self.lanes) * self.width]
    }

    /// Compares row-major `queries` with the stored `rows`. `sink` gets a query's index, the
    /// index of a stored row, and the sums for that row and those after it. For each query the
    /// rows come in ascending order.
    #[inline]
    pub fn compare(
        &self,
        measure: Measure,
        queries: &[f32],
        rows: Range<usize>,
        mut sink: impl FnMut(usize, usize, &[f32]),
    ) {
        assert_eq!(
            rows.start % self.lanes,
            0,
            "ranges start at a multiple of ALIGNMENT"
        );
        let panels = self.panels(rows.clone());
        with_term!(
            measure,
            sweep(
                self.isa,
                queries,
                panels,
                self.width,
                rows.len(),
                #[inline(always)]
                |query, first, sums| sink(query, rows.start + first, sums),
            )
        );
    }

    /// Compares one query with `row` and with those few around it that cost nothing more. `sink`
    /// gets the index of the first of them, and the same sums as from [`Panels::compare`].
    #[inline]
    pub fn compare_around(
        &self,
        measure: Measure,
        query: &[f32],
        row: usize,
        sink: impl FnOnce(usize, &[f32]),
    ) {
        let (panel, lane) = (self.panel_of(row), row % self.lanes);
        let stored = |first: usize, sums: &[f32]| {
            let first = row - lane + first;
            sink(first, &sums[..sums.len().min(self.count - first)])
        };
        with_term!(measure, beside(self.isa, query, panel, lane, stored));
    }

    fn panel_of(&self, row: usize) -> &[f32] {
        self.panels(row - row % self.lanes..row + 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    type Definition = fn(f32, f32) -> f32;

    const DEFINITIONS: [(Measure, Definition); 4] = [
        (Measure::Product, |a, b| a * b),
        (Measure::AbsoluteDifference, |a, b| (a - b).abs()),
        (Measure::SquaredDifference, |a, b| (a - b).powi(2)),
        (Measure::ChiSquare, |a, b| {
            (a - b).powi(2) / (a.abs() + b.abs()).max(1e-30)
        }),
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(2), ..Default::default() })]

        #[test]
        fn every_path_equals_the_definition(
            width in 1..20usize,
            values in prop::collection::vec(prop_oneof![Just(0.0), -1.0..1.0f32], 300..3000),
        ) {
            let (queries, stored) = values.split_at(13 * width);
            let stored = &stored[..stored.len() / width * width];
            for (isa, (measure, term)) in Isa::available().flat_map(|isa| DEFINITIONS.map(|d| (isa, d))) {
                let panels = Panels::on(isa, stored.to_vec(), width);
                prop_assert!((0..panels.count()).flat_map(|row| panels.row(row)).eq(stored.iter().copied()));
                let mut seen = 0;
                panels.compare(measure, queries, 0..panels.count(), |query, first, sums| {
                    let query = &queries[query * width..][..width];
                    for (row, &sum) in (first..).zip(sums) {
                        let expected: f32 = query.iter().zip(panels.row(row)).map(|(&a, b)| term(a, b)).sum();
                        assert!((sum - expected).abs() < 1e-4, "{isa:?} {measure:?}");
                        panels.compare_around(measure, query, row, |first, alone| assert_eq!(sum, alone[row - first]));
                        seen += 1;
                    }
                });
                prop_assert_eq!(seen, 13 * panels.count());
            }
        }
    }
}
