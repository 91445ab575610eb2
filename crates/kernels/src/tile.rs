//! The one loop behind every product and distance.
//!
//! One operand is stored in panels: groups of rows, interleaved so that a vector holds the same
//! column of neighbouring rows. Values of the other operand are broadcast against them. Each lane
//! therefore sums its own pair of rows from first column to last, wherever that pair lies.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable, cast_slice};

use crate::isa::{Isa, Job, Lanes};

/// Broadcast rows in a full tile.
pub(crate) const TILE_ROWS: usize = 6;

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
     |$simd:ident, $a:ident, $b:ident, $sum:ident| $add:expr) => {
        $(#[$doc])*
        pub(crate) struct $name;

        impl Term for $name {
            type Word = $word;
            type Vector<S: Lanes> = S::$vector;

            #[inline(always)]
            fn splat<S: Lanes>(simd: S, word: $word) -> S::$vector {
                simd.$splat(word)
            }

            #[inline(always)]
            fn add<S: Lanes>(
                $simd: S,
                $a: S::$vector,
                $b: S::$vector,
                $sum: S::$vector,
            ) -> S::$vector {
                $add
            }
        }
    };
}

term!(
    /// Each word holds two neighbouring `i16` columns.
    PairProduct, i32, i32s, splat_i32s, |simd, a, b, sum| simd.add_pair_products(a, b, sum)
);
term!(WideProduct, f64, f64s, splat_f64s, |simd, a, b, sum| simd.mul_add_e_f64s(a, b, sum));
term!(Product, f32, f32s, splat_f32s, |simd, a, b, sum| simd.mul_add_e_f32s(a, b, sum));
term!(AbsoluteDifference, f32, f32s, splat_f32s, |simd, a, b, sum| {
    simd.add_f32s(sum, simd.abs_f32s(simd.sub_f32s(a, b)))
});
term!(SquaredDifference, f32, f32s, splat_f32s, |simd, a, b, sum| {
    let difference = simd.sub_f32s(a, b);
    simd.mul_add_e_f32s(difference, difference, sum)
});
term!(ChiSquare, f32, f32s, splat_f32s, |simd, a, b, sum| {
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
    for (lane, row) in rows.chunks_exact(depth).enumerate() {
        for (column, &word) in panel.chunks_exact_mut(lanes).zip(row) {
            column[lane] = word;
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
    isa.run(Sweep::<T, _> { rows, panels, depth, stored, sink, term: PhantomData });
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
        let mut first = 0;
        while first + TILE_ROWS <= count {
            self.strip::<S, TILE_ROWS, VECTORS>(simd, first);
            first += TILE_ROWS;
        }
        for row in first..count {
            self.strip::<S, 1, VECTORS>(simd, row);
        }
    }
}

impl<T: Term, F: FnMut(usize, usize, &[T::Word])> Sweep<'_, T, F> {
    /// `ROWS` rows from `first` on, against every panel.
    #[inline(always)]
    fn strip<S: Lanes, const ROWS: usize, const VECTORS: usize>(&mut self, simd: S, first: usize) {
        let depth = self.depth;
        let rows: [&[T::Word]; ROWS] =
            std::array::from_fn(|row| &self.rows[(first + row) * depth..][..depth]);
        let columns: &[[T::Vector<S>; VECTORS]] = cast_slice(self.panels);
        let lanes = size_of::<[T::Vector<S>; VECTORS]>() / size_of::<T::Word>();
        for (index, panel) in columns.chunks_exact(depth).enumerate() {
            let mut sums = [[T::Vector::<S>::zeroed(); VECTORS]; ROWS];
            for (column, values) in panel[..depth].iter().enumerate() {
                for row in 0..ROWS {
                    let value = T::splat(simd, rows[row][column]);
                    for vector in 0..VECTORS {
                        sums[row][vector] = T::add(simd, value, values[vector], sums[row][vector]);
                    }
                }
            }
            // The sink borrows a copy, so that the running sums can stay in registers.
            let finished = sums;
            for (row, sums) in finished.iter().enumerate() {
                let sums: &[T::Word] = cast_slice(sums);
                match self.stored - index * lanes {
                    // A whole panel has a length that the compiler knows.
                    left if left >= lanes => (self.sink)(first + row, index * lanes, sums),
                    left => (self.sink)(first + row, index * lanes, &sums[..left]),
                }
            }
        }
    }
}
