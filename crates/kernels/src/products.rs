//! Matrices of inner products between rows.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};
use faer::{Mat, MatMut};
use rayon::prelude::*;

use crate::Rows;
use crate::isa::Isa;
use crate::tile::{PairProduct, TILE_ROWS, Term, WideProduct, interleave, sweep};

/// Bytes of each row handled in one pass. For integers that is 1024 columns, whose sum of
/// products stays below 2^31.
const PASS_BYTES: usize = 2048;
/// Rows of panels that stay in the second-level cache during a pass.
const CACHED_ROWS: usize = 128;
/// Rows of panels that one thread packs and uses without leaving that cache.
const SLAB_ROWS: usize = 192;
/// Columns of the result in one parallel task.
const TASK_COLUMNS: usize = 8 * TILE_ROWS;

/// The inner product of every row of `a` with every row of `b`: `a bᵀ`.
///
/// # Panics
/// If the widths differ.
pub fn products(a: &dyn Rows, b: &dyn Rows) -> Mat<f64> {
    assert_eq!(a.width(), b.width(), "inner products need rows of one width");
    multiply(Isa::best(), a, b, false)
}

/// `a aᵀ`, at half the cost of [`products`].
pub fn gram(a: &dyn Rows) -> Mat<f64> {
    const BLOCK: usize = 32;
    let mut out = multiply(Isa::best(), a, a, true);
    for first in (0..a.count()).step_by(BLOCK) {
        for row in first..a.count() {
            for column in first..row.min(first + BLOCK) {
                out[(row, column)] = out[(column, row)];
            }
        }
    }
    out
}

fn multiply(isa: Isa, a: &dyn Rows, b: &dyn Rows, upper_only: bool) -> Mat<f64> {
    let mut out = Mat::zeros(a.count(), b.count());
    let width = a.width();
    match a.integers().zip(b.integers()) {
        Some((a, b)) => {
            let [a, b] = [a, b].map(|rows| {
                move |row: usize, start: usize, words: &mut [i32]| {
                    let values: &mut [i16] = cast_slice_mut(words);
                    let (values, padding) =
                        values.split_at_mut(values.len().min(width - 2 * start));
                    rows.read_integers(row, 2 * start, values);
                    padding.fill(0);
                }
            });
            accumulate::<PairProduct>(isa, &a, &b, width.div_ceil(2), upper_only, out.as_mut());
        }
        None => {
            let [a, b] = [a, b].map(|rows| {
                move |row: usize, start: usize, words: &mut [f64]| rows.read(row, start, words)
            });
            accumulate::<WideProduct>(isa, &a, &b, width, upper_only, out.as_mut());
        }
    }
    out
}

/// Fills a slice with one row's words from a given word on.
type Reader<'a, W> = &'a (dyn Fn(usize, usize, &mut [W]) + Sync);

fn accumulate<T: Term<Word: Into<f64>>>(
    isa: Isa,
    a: Reader<'_, T::Word>,
    b: Reader<'_, T::Word>,
    words: usize,
    upper_only: bool,
    mut out: MatMut<'_, f64>,
) {
    let count = out.nrows();
    // Panels of all of a tall `a` would leave the cache, so its slabs go their own ways.
    if count > SLAB_ROWS && count > 4 * out.ncols() {
        return out.par_row_chunks_mut(SLAB_ROWS).enumerate().for_each(|(slab, out)| {
            let read = |row: usize, start: usize, words: &mut [T::Word]| {
                a(slab * SLAB_ROWS + row, start, words)
            };
            accumulate::<T>(isa, &read, b, words, false, out);
        });
    }
    let lanes = isa.panel_rows::<T::Word>();
    let (padded, pass) = (count.next_multiple_of(lanes), PASS_BYTES / size_of::<T::Word>());
    // The threads meet twice a round, so a round has as many passes as fit the cache.
    let round = pass * (SLAB_ROWS / padded.max(1)).max(1);
    let mut panels = vec![T::Word::zeroed(); padded * round.min(words)];
    let columns = out
        .as_mut()
        .col_iter_mut()
        .filter_map(|column| Some(column.try_as_col_major_mut()?.as_slice_mut()));
    let mut columns: Vec<&mut [f64]> = columns.collect();
    let load = |read: Reader<'_, T::Word>,
                rows: Range<usize>,
                start: usize,
                buffer: &mut Vec<_>| {
        let depth = pass.min(words - start);
        buffer.resize(rows.len() * depth, T::Word::zeroed());
        buffer.chunks_exact_mut(depth).zip(rows).for_each(|(words, row)| read(row, start, words));
        depth
    };

    for first_word in (0..words).step_by(round).filter(|_| count > 0) {
        let panels = &mut panels[..padded * round.min(words - first_word)];
        let passes = panels.chunks_mut(padded * pass).zip((first_word..).step_by(pass));
        let tasks = passes.flat_map(|(panels, start)| {
            panels
                .chunks_mut(lanes * pass.min(words - start))
                .zip((0..).step_by(lanes))
                .map(move |task| (task, start))
        });
        tasks.collect::<Vec<_>>().into_par_iter().with_min_len(8).for_each_init(
            Vec::new,
            |buffer, ((panel, row), start)| {
                let depth = load(a, row..count.min(row + lanes), start, buffer);
                interleave(buffer, depth, panel);
            },
        );

        // The longest tasks of a triangle come first, so that the threads finish together.
        let tasks = columns.par_chunks_mut(TASK_COLUMNS).enumerate().rev().with_max_len(1);
        tasks.for_each_init(Vec::new, |buffer, (task, columns)| {
            let own = task * TASK_COLUMNS..task * TASK_COLUMNS + columns.len();
            let needed = if upper_only { own.end.next_multiple_of(lanes) } else { padded };
            for (panels, start) in panels.chunks(padded * pass).zip((first_word..).step_by(pass)) {
                let depth = load(b, own.clone(), start, buffer);
                for (block, panels) in
                    panels[..needed * depth].chunks(CACHED_ROWS * depth).enumerate()
                {
                    sweep::<T>(
                        isa,
                        buffer,
                        panels,
                        depth,
                        count - block * CACHED_ROWS,
                        #[inline(always)]
                        |column, row, sums| {
                            let totals =
                                &mut columns[column][block * CACHED_ROWS + row..][..sums.len()];
                            totals
                                .iter_mut()
                                .zip(sums)
                                .for_each(|(total, &sum)| *total += sum.into());
                        },
                    );
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use faer::MatRef;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn two_matrices() -> impl Strategy<Value = (usize, usize, usize, Vec<u8>)> {
        (0..300usize, 0..60usize, prop_oneof![0..9usize, 1020..1030usize]).prop_flat_map(
            |(m, n, d)| {
                (Just(m), Just(n), Just(d), prop::collection::vec(any::<u8>(), (m + n) * d))
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_path_equals_the_definition((m, n, d, values) in two_matrices()) {
            let a = MatRef::from_row_major_slice(&values[..m * d], m, d);
            let b = MatRef::from_row_major_slice(&values[m * d..], n, d);
            let expected = Mat::from_fn(m, n, |i, j| {
                (0..d).map(|k| f64::from(a[(i, k)]) * f64::from(b[(j, k)])).sum::<f64>()
            });
            for isa in Isa::available() {
                prop_assert!(multiply(isa, &a, &b, false) == expected, "{isa:?}, integers");
                let floats = crate::to_matrix(&b);
                prop_assert!(multiply(isa, &a, &floats, false) == expected, "{isa:?}, floats");
            }
            prop_assert!(gram(&a) == products(&a, &a));
        }
    }

    #[test]
    fn bright_wide_images_do_not_overflow() {
        let white = vec![255u8; 200_001];
        let image = MatRef::from_row_major_slice(&white, 1, white.len());
        assert_eq!(gram(&image)[(0, 0)], 200_001.0 * 255.0 * 255.0);
    }
}
