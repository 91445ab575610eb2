//! Matrices of inner products between rows.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use faer::{Mat, MatMut};
use rayon::prelude::*;

use crate::isa::Isa;
use crate::tile::{PairProduct, QuadProduct, TILE_ROWS, Term, WideProduct, interleave, sweep};
use crate::{IntegerRows, Rows, vectorized};

/// Bytes of each row handled in one pass. For integers that is at most 2048 columns, whose sum
/// of products stays below 2^31.
pub(crate) const PASS_BYTES: usize = 2048;
/// Rows of panels that stay in the second-level cache during a pass.
const CACHED_ROWS: usize = 128;
/// Rows of panels that one thread packs and uses without leaving that cache.
const SLAB_ROWS: usize = 192;
/// Columns of the result in one parallel task.
pub(crate) const TASK_COLUMNS: usize = 8 * TILE_ROWS;

/// The inner product of every row of `a` with every row of `b`: `a bᵀ`.
///
/// # Panics
/// If the widths differ.
pub fn products(a: &dyn Rows, b: &dyn Rows) -> Mat<f64> {
    assert_eq!(
        a.width(),
        b.width(),
        "inner products need rows of one width"
    );
    multiply(Isa::best(), a, b, false)
}

/// `a aᵀ`, at half the cost of [`products`].
pub fn gram(a: &dyn Rows) -> Mat<f64> {
    let mut out = multiply(Isa::best(), a, a, true);
    mirror_upper(out.as_mut());
    out
}

/// Copies the upper triangle of a square matrix onto the lower.
pub fn mirror_upper<T: Copy>(matrix: MatMut<'_, T>) {
    let size = matrix.nrows();
    if size < 2 {
        return;
    }
    let (first, upper, lower, second) = matrix.split_at_mut(size / 2, size / 2);
    faer::zip!(lower, upper.transpose()).for_each(|faer::unzip!(to, from)| *to = *from);
    mirror_upper(first);
    mirror_upper(second);
}

fn multiply(isa: Isa, a: &dyn Rows, b: &dyn Rows, upper_only: bool) -> Mat<f64> {
    let mut out = Mat::zeros(a.count(), b.count());
    let (width, integers) = (a.width(), a.integers().zip(b.integers()));
    let bytes = integers
        .filter(|_| isa.multiplies_bytes())
        .and_then(|(a, b)| byte_rows(a, out.nrows()).zip(byte_rows(b, out.ncols())));
    if let Some((a, b)) = bytes {
        // The instruction wants one side signed, and a·b = a·(b - 128) + 128 Σa.
        let sums: Vec<f64> = a
            .par_iter()
            .with_min_len(64)
            .map(|row| 128.0 * sum(row))
            .collect();
        (0..b.len()).for_each(|column| out.col_as_slice_mut(column).copy_from_slice(&sums));
        let [a, b] = [(a, 0), (b, 0x80)].map(|(rows, flip)| {
            move |row: usize, start: usize, words: &mut [i32]| {
                let pairs = unpadded(words, width - 4 * start)
                    .iter_mut()
                    .zip(&rows[row][4 * start..]);
                vectorized(
                    #[inline(always)]
                    || pairs.for_each(|(out, byte): (&mut u8, _)| *out = byte ^ flip),
                );
            }
        });
        accumulate::<QuadProduct>(isa, &a, &b, width.div_ceil(4), upper_only, out.as_mut());
    } else if let Some((a, b)) = integers {
        let [a, b] = [a, b].map(|rows| {
            move |row: usize, start: usize, words: &mut [i32]| {
                rows.read_integers(row, 2 * start, unpadded(words, width - 2 * start))
            }
        });
        accumulate::<PairProduct>(isa, &a, &b, width.div_ceil(2), upper_only, out.as_mut());
    } else {
        let [a, b] = [a, b].map(|rows| {
            move |row: usize, start: usize, words: &mut [f64]| rows.read(row, start, words)
        });
        accumulate::<WideProduct>(isa, &a, &b, width, upper_only, out.as_mut());
    }
    out
}

fn byte_rows(rows: &dyn IntegerRows, count: usize) -> Option<Vec<&[u8]>> {
    (0..count).map(|row| rows.bytes(row)).collect()
}

fn sum(bytes: &[u8]) -> f64 {
    let short_sum = |bytes: &[u8]| {
        vectorized(
            #[inline(always)]
            || {
                bytes
                    .iter()
                    .fold(0u32, |sum, &byte| sum.wrapping_add(byte.into()))
            },
        )
    };
    bytes
        .chunks(1 << 24)
        .map(|bytes| f64::from(short_sum(bytes)))
        .sum()
}

/// The first `most` values packed in `words`. Any after those are made zero.
fn unpadded<T: Pod>(words: &mut [i32], most: usize) -> &mut [T] {
    let values: &mut [T] = cast_slice_mut(words);
    let (values, padding) = values.split_at_mut(values.len().min(most));
    padding.fill(T::zeroed());
    values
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
        return out
            .par_row_chunks_mut(SLAB_ROWS)
            .enumerate()
            .for_each(|(slab, out)| {
                let read = |row: usize, start: usize, words: &mut [T::Word]| {
                    a(slab * SLAB_ROWS + row, start, words)
                };
                accumulate::<T>(isa, &read, b, words, false, out);
            });
    }
    let lanes = isa.panel_rows::<T::Word>();
    let (padded, pass) = (
        count.next_multiple_of(lanes),
        PASS_BYTES / size_of::<T::Word>(),
    );
    // The threads meet twice a round, so a round has as many passes as fit the cache.
    let round = pass * (SLAB_ROWS / padded.max(1)).max(1);
    let mut panels = vec![T::Word::zeroed(); padded * round.min(words)];
    let columns = out
        .as_mut()
        .col_iter_mut()
        .filter_map(|column| Some(column.try_as_col_major_mut()?.as_slice_mut()));
    let mut columns: Vec<&mut [f64]> = columns.collect();
    let load =
        |read: Reader<'_, T::Word>, rows: Range<usize>, start: usize, buffer: &mut Vec<_>| {
            let depth = pass.min(words - start);
            buffer.resize(rows.len() * depth, T::Word::zeroed());
            buffer
                .chunks_exact_mut(depth)
                .zip(rows)
                .for_each(|(words, row)| read(row, start, words));
            depth
        };

    for first_word in (0..words).step_by(round).filter(|_| count > 0) {
        let panels = &mut panels[..padded * round.min(words - first_word)];
        let passes = panels
            .chunks_mut(padded * pass)
            .zip((first_word..).step_by(pass));
        let tasks = passes.flat_map(|(panels, start)| {
            panels
                .chunks_mut(lanes * pass.min(words - start))
                .zip((0..).step_by(lanes))
                .map(move |task| (task, start))
        });
        tasks
            .collect::<Vec<_>>()
            .into_par_iter()
            .with_min_len(8)
            .for_each_init(Vec::new, |buffer, ((panel, row), start)| {
                let depth = load(a, row..count.min(row + lanes), start, buffer);
                interleave(buffer, depth, panel);
            });

        // The longest tasks of a triangle come first, so that the threads finish together.
        let tasks = columns
            .par_chunks_mut(TASK_COLUMNS)
            .enumerate()
            .rev()
            .with_max_len(1);
        tasks.for_each_init(Vec::new, |buffer, (task, columns)| {
            let own = task * TASK_COLUMNS..task * TASK_COLUMNS + columns.len();
            let needed = if upper_only {
                own.end.next_multiple_of(lanes)
            } else {
                padded
            };
            for (panels, start) in panels
                .chunks(padded * pass)
                .zip((first_word..).step_by(pass))
            {
                let depth = load(b, own.clone(), start, buffer);
                add_pass::<T>(isa, buffer, &panels[..needed * depth], depth, columns);
            }
        });
    }
}

/// Adds the products of row i of `rows` with the rows in `panels` to `totals[i]`.
pub(crate) fn add_pass<T: Term<Word: Into<f64>>>(
    isa: Isa,
    rows: &[T::Word],
    panels: &[T::Word],
    depth: usize,
    totals: &mut [&mut [f64]],
) {
    let count = totals.first().map_or(0, |totals| totals.len());
    for (panels, first) in panels
        .chunks(CACHED_ROWS * depth)
        .zip((0..).step_by(CACHED_ROWS))
    {
        sweep::<T>(
            isa,
            rows,
            panels,
            depth,
            count - first,
            #[inline(always)]
            |row, stored, sums| {
                let totals = &mut totals[row][first + stored..][..sums.len()];
                totals
                    .iter_mut()
                    .zip(sums)
                    .for_each(|(total, &sum)| *total += sum.into());
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use faer::MatRef;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn two_matrices() -> impl Strategy<Value = (usize, usize, usize, Vec<u8>)> {
        (
            0..300usize,
            0..60usize,
            prop_oneof![0..9usize, 1020..1030usize, 2045..2052usize],
        )
            .prop_flat_map(|(m, n, d)| {
                (
                    Just(m),
                    Just(n),
                    Just(d),
                    prop::collection::vec(any::<u8>(), (m + n) * d),
                )
            })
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
                prop_assert!(multiply(isa, &a, &b, false) == expected, "{isa:?}, bytes");
                let scattered = Mat::from_fn(n, d, |row, column| b[(row, column)]);
                prop_assert!(multiply(isa, &a, &scattered, false) == expected, "{isa:?}, integers");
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
