//! The one loop behind every product and distance.
//!
//! One operand is stored in panels: groups of rows, interleaved so that a vector holds the same
//! column of neighbouring rows. Values of the other operand are broadcast against them. Each lane
//! therefore sums its own pair of rows from first column to last, wherever that pair lies.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable, cast_slice};
use pulp::Simd;

use crate::isa::{Isa, Job, Lanes};

/// Broadcast rows in a full tile.
pub(crate) const TILE_ROWS: usize = 6;

/// Panels that a row on its own takes at a time, so that its sums do not wait on one another.
const LONE_ROW_PANELS: usize = 4;

/// A term that is summed over the columns of two rows.
pub(crate) trait Term {
    type Word: Pod + Send + Sync;
    type Vector<S: Lanes>: Pod;
    fn splat<S: Lanes>(simd: S, word: Self::Word) -> Self::Vector<S>;
    fn add<S: Lanes>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        sum: Self::Vector<S>,
    ) -> Self::Vector<S>;
}

macro_rules! term {
    ($(#[$doc:meta])* $name:ident, $word:ty, $vector:ident, $splat:ident,
     |$lanes:ident, $a:ident, $b:ident, $sum:ident| $add:expr) => {
        $(#[$doc])*
        pub(crate) struct $name;

        impl Term for $name {
            type Word = $word;
            type Vector<S: Lanes> = <S::Simd as Simd>::$vector;

            #[inline(always)]
            fn splat<S: Lanes>(lanes: S, word: $word) -> Self::Vector<S> {
                lanes.simd().$splat(word)
            }

            #[inline(always)]
            fn add<S: Lanes>(
                $lanes: S,
                $a: Self::Vector<S>,
                $b: Self::Vector<S>,
                $sum: Self::Vector<S>,
            ) -> Self::Vector<S> {
                $add
            }
        }
    };
}

term!(
    /// Each word holds four neighbouring columns: `u8` in the panels, and `i8` in the other rows.
    QuadProduct,
    i32,
    i32s,
    splat_i32s,
    |lanes, a, b, sum| lanes.add_quad_products(a, b, sum)
);
term!(
    /// Each word holds two neighbouring `i16` columns.
    PairProduct,
    i32,
    i32s,
    splat_i32s,
    |lanes, a, b, sum| lanes.add_pair_products(a, b, sum)
);
term!(WideProduct, f64, f64s, splat_f64s, |on, a, b, sum| on
    .simd()
    .mul_add_e_f64s(a, b, sum));
term!(Product, f32, f32s, splat_f32s, |on, a, b, sum| on
    .simd()
    .mul_add_e_f32s(a, b, sum));
term!(
    AbsoluteDifference,
    f32,
    f32s,
    splat_f32s,
    |lanes, a, b, sum| {
        let simd = lanes.simd();
        simd.add_f32s(sum, simd.abs_f32s(simd.sub_f32s(a, b)))
    }
);
term!(
    SquaredDifference,
    f32,
    f32s,
    splat_f32s,
    |lanes, a, b, sum| {
        let difference = lanes.simd().sub_f32s(a, b);
        lanes.simd().mul_add_e_f32s(difference, difference, sum)
    }
);
term!(ChiSquare, f32, f32s, splat_f32s, |lanes, a, b, sum| {
    let simd = lanes.simd();
    let difference = simd.sub_f32s(a, b);
    let total = simd.add_f32s(simd.abs_f32s(a), simd.abs_f32s(b));
    let total = simd.max_f32s(total, simd.splat_f32s(f32::MIN_POSITIVE));
    simd.mul_add_e_f32s(simd.div_f32s(difference, total), difference, sum)
});

/// Writes `rows` (row-major, `depth` words each) into `panel`, column by column. Lanes past the
/// last row are zero.
pub(crate) fn interleave<W: Pod>(rows: &[W], depth: usize, panel: &mut [W]) {
    let lanes = panel.len() / depth;
    if rows.len() < panel.len() {
        panel.fill(W::zeroed());
    }
    // A few columns at a time, so that the part of the panel being written stays in the cache.
    for (columns, first) in panel.chunks_mut(16 * lanes).zip((0..).step_by(16)) {
        for (lane, row) in rows.chunks_exact(depth).enumerate() {
            for (column, &word) in columns.chunks_exact_mut(lanes).zip(&row[first..]) {
                column[lane] = word;
            }
        }
    }
}

/// Sums `T` over every pair of a row of `rows` (row-major) and one of the `stored` rows of
/// `panels`, and gives `sink` the index of the former, the index of a panel's first row, and that panel's sums.
#[inline]
pub(crate) fn sweep<T: Term>(
    isa: Isa,
    rows: &[T::Word],
    panels: &[T::Word],
    depth: usize,
    stored: usize,
    sink: impl FnMut(usize, usize, &[T::Word]),
) {
    isa.run(Sweep::<T, _> {
        rows,
        panels,
        depth,
        stored,
        sink,
        term: PhantomData,
    });
}

struct Sweep<'a, T: Term, F> {
    rows: &'a [T::Word],
    panels: &'a [T::Word],
    depth: usize,
    stored: usize,
    sink: F,
    term: PhantomData<T>,
}

impl<T: Term, F: FnMut(usize, usize, &[T::Word])> Job for Sweep<'_, T, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes, const VECTORS: usize>(mut self, simd: S) {
        let count = self.rows.len() / self.depth;
        let panels = size_of_val(self.panels) / size_of::<[T::Vector<S>; VECTORS]>() / self.depth;
        let (tiled_rows, tiled_panels) =
            (count - count % TILE_ROWS, panels - panels % LONE_ROW_PANELS);
        for row in (0..tiled_rows).step_by(TILE_ROWS) {
            for panel in 0..panels {
                self.tile::<S, TILE_ROWS, 1, VECTORS>(simd, row, panel);
            }
        }
        for row in tiled_rows..count {
            for panel in (0..tiled_panels).step_by(LONE_ROW_PANELS) {
                self.tile::<S, 1, LONE_ROW_PANELS, VECTORS>(simd, row, panel);
            }
            for panel in tiled_panels..panels {
                self.tile::<S, 1, 1, VECTORS>(simd, row, panel);
            }
        }
    }
}

impl<T: Term, F: FnMut(usize, usize, &[T::Word])> Sweep<'_, T, F> {
    /// `ROWS` rows against `PANELS` panels.
    #[inline(always)]
    fn tile<S: Lanes, const ROWS: usize, const PANELS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        first_row: usize,
        first_panel: usize,
    ) {
        let (depth, columns) = (
            self.depth,
            cast_slice::<_, [T::Vector<S>; VECTORS]>(self.panels),
        );
        // Plain loops let the compiler see every length, and drop the bounds checks below.
        let (mut rows, mut panels) = ([&self.rows[..0]; ROWS], [&columns[..0]; PANELS]);
        for (offset, row) in rows.iter_mut().enumerate() {
            *row = &self.rows[(first_row + offset) * depth..][..depth];
        }
        for (offset, panel) in panels.iter_mut().enumerate() {
            *panel = &columns[(first_panel + offset) * depth..][..depth];
        }
        let mut sums = [[[T::Vector::<S>::zeroed(); VECTORS]; PANELS]; ROWS];
        for column in 0..depth {
            for (sums, row) in sums.iter_mut().zip(&rows) {
                let value = T::splat(simd, row[column]);
                for (sums, panel) in sums.iter_mut().zip(&panels) {
                    for (sum, &stored) in sums.iter_mut().zip(&panel[column]) {
                        *sum = T::add(simd, value, stored, *sum);
                    }
                }
            }
        }
        // The sink borrows a copy, so that the running sums can stay in registers.
        let finished = sums;
        for (index, sums) in finished.as_flattened().iter().enumerate() {
            let sums: &[T::Word] = cast_slice(sums);
            let (row, first) = (
                first_row + index / PANELS,
                (first_panel + index % PANELS) * sums.len(),
            );
            match self.stored - first {
                // A whole panel has a length that the compiler knows.
                left if left >= sums.len() => (self.sink)(row, first, sums),
                left => (self.sink)(row, first, &sums[..left]),
            }
        }
    }
}

/// Sums `T` over `row` and each row that shares a vector with row `lane` of `panel`, and gives
/// `sink` the lane of the first of those and their sums. It reads a fraction of the panel.
#[inline]
pub(crate) fn beside<T: Term>(
    isa: Isa,
    row: &[T::Word],
    panel: &[T::Word],
    lane: usize,
    sink: impl FnOnce(usize, &[T::Word]),
) {
    struct Beside<'a, T: Term, F>(&'a [T::Word], &'a [T::Word], usize, F);

    impl<T: Term, F: FnOnce(usize, &[T::Word])> Job for Beside<'_, T, F> {
        type Output = ();

        #[inline(always)]
        fn run<S: Lanes, const VECTORS: usize>(self, simd: S) {
            let Self(row, panel, lane, sink) = self;
            let lanes = size_of::<T::Vector<S>>() / size_of::<T::Word>();
            let mut sum = T::Vector::<S>::zeroed();
            for (&value, column) in row
                .iter()
                .zip(cast_slice::<_, [T::Vector<S>; VECTORS]>(panel))
            {
                sum = T::add(simd, T::splat(simd, value), column[lane / lanes], sum);
            }
            sink(lane - lane % lanes, cast_slice(&[sum]));
        }
    }

    isa.run(Beside::<T, _>(row, panel, lane, sink));
}
