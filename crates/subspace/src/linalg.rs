//! Matrix products on `faer`, split into the same tasks for any number of threads.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::{factor, inverse};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::perm::Perm;
use faer::traits::{RealField, math_utils::one};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

/// Multiplications below which a product is not worth splitting.
const TASK_WORK: usize = 1 << 22;

/// `a b`
pub(crate) fn multiply<T: RealField>(a: MatRef<'_, T>, b: MatRef<'_, T>) -> Mat<T> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    multiply_into(out.as_mut(), Accum::Replace, a, b);
    out
}

pub(crate) fn multiply_into<T: RealField>(
    out: MatMut<'_, T>,
    accum: Accum,
    a: MatRef<'_, T>,
    b: MatRef<'_, T>,
) {
    let (rows, columns) = out.shape();
    if rows * columns * a.ncols() < TASK_WORK || rows.max(columns) < 96 {
        return matmul(out, accum, a, b, one::<T>(), Par::Seq);
    }
    // Halving stops early for large results: small tasks would repack their operands too often.
    let finish = |out, a, b| match rows.max(columns) > 1024 {
        true => multiply_into(out, accum, a, b),
        false => matmul(out, accum, a, b, one::<T>(), Par::Seq),
    };
    let (first, second) = if rows >= columns {
        let middle = (rows / 2).next_multiple_of(8);
        let (out, a) = (out.split_at_row_mut(middle), a.split_at_row(middle));
        ((out.0, a.0, b), (out.1, a.1, b))
    } else {
        let (out, b) = (
            out.split_at_col_mut(columns / 2),
            b.split_at_col(columns / 2),
        );
        ((out.0, a, b.0), (out.1, a, b.1))
    };
    rayon::join(
        || finish(first.0, first.1, first.2),
        || finish(second.0, second.1, second.2),
    );
}

/// Adds `a aᵀ` to the lower triangle of `out`.
pub(crate) fn add_outer_products<T: RealField>(out: MatMut<'_, T>, a: MatRef<'_, T>) {
    let size = out.nrows();
    if size < 256 {
        let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        let transposed = a.transpose();
        return triangular::matmul(
            out,
            lower,
            Accum::Add,
            a,
            whole,
            transposed,
            whole,
            one::<T>(),
            Par::Seq,
        );
    }
    let middle = (size / 2).next_multiple_of(8);
    let (top, _, corner, bottom) = out.split_at_mut(middle, middle);
    let (above, below) = a.split_at_row(middle);
    rayon::join(
        || multiply_into(corner, Accum::Add, below, above.transpose()),
        || {
            rayon::join(
                || add_outer_products(top, above),
                || add_outer_products(bottom, below),
            )
        },
    );
}

/// Sums `work` over consecutive ranges of `count` items, in an order fixed by `count` alone.
pub(crate) fn sum_over_ranges(
    count: usize,
    most_tasks: usize,
    work: impl Fn(std::ops::Range<usize>) -> Mat<f64> + Sync,
) -> Mat<f64> {
    let step = count.div_ceil(most_tasks).max(1);
    let starts = (0..count).into_par_iter().step_by(step);
    let parts: Vec<_> = starts
        .map(|start| work(start..count.min(start + step)))
        .collect();
    parts
        .into_iter()
        .reduce(|sum, part| sum + part)
        .unwrap_or_else(|| work(0..0))
}

pub(crate) fn remove_mean(values: &mut [f64]) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
}

/// Scales column j by `factor(j)`.
pub(crate) fn scaled_columns(mut out: Mat<f64>, factor: impl Fn(usize) -> f64) -> Mat<f64> {
    for column in 0..out.ncols() {
        let factor = factor(column);
        out.col_as_slice_mut(column)
            .iter_mut()
            .for_each(|value| *value *= factor);
    }
    out
}

/// Makes each column's largest entry positive, since an eigenvector's sign is arbitrary.
/// It returns the columns that it turned round.
pub(crate) fn fix_signs(matrix: &mut Mat<f64>) -> Vec<usize> {
    let mut turned = Vec::new();
    for column in 0..matrix.ncols() {
        let values = matrix.col_as_slice_mut(column);
        let largest = values
            .iter()
            .fold(0.0f64, |a, &b| if b.abs() > a.abs() { b } else { a });
        if largest < 0.0 {
            values.iter_mut().for_each(|value| *value = -*value);
            turned.push(column);
        }
    }
    turned
}

/// An LU factorisation. `faer`'s own wrapper reads a process-wide thread setting.
pub(crate) struct Lu {
    factors: Mat<f64>,
    order: Perm<usize>,
}

impl Lu {
    pub(crate) fn of(matrix: MatRef<'_, f64>) -> Self {
        let (size, mut factors) = (matrix.nrows(), matrix.to_owned());
        let (mut forward, mut backward) = (vec![0; size], vec![0; size]);
        let scratch =
            factor::lu_in_place_scratch::<usize, f64>(size, size, Par::Seq, Default::default());
        let mut scratch = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut scratch);
        factor::lu_in_place(
            factors.as_mut(),
            &mut forward,
            &mut backward,
            Par::Seq,
            stack,
            Default::default(),
        );
        Self {
            factors,
            order: Perm::new_checked(forward.into(), backward.into(), size),
        }
    }

    pub(crate) fn log_abs_determinant(&self) -> f64 {
        self.factors
            .diagonal()
            .column_vector()
            .iter()
            .map(|pivot| pivot.abs().ln())
            .sum()
    }

    pub(crate) fn inverse(&self) -> Mat<f64> {
        let (size, factors) = (self.factors.nrows(), self.factors.as_ref());
        let mut out = Mat::zeros(size, size);
        let mut scratch = MemBuffer::new(inverse::inverse_scratch::<usize, f64>(size, Par::Seq));
        let stack = MemStack::new(&mut scratch);
        inverse::inverse(
            out.as_mut(),
            factors,
            factors,
            self.order.as_ref(),
            Par::Seq,
            stack,
        );
        out
    }
}
