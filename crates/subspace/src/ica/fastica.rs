//! Symmetric FastICA (Hyvärinen and Oja 2000).
//!
//! For white data X it seeks the rotation A whose sources Y = X A are furthest from Gaussian by
//! E log cosh y. Each step sets a <- E[x tanh y] - E[1 - tanh² y] a, then makes A orthogonal again.

use faer::{Accum, Mat, MatRef};
use kernels::{exp_of_negative, vectorized};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::Convergence;
use super::rotation::Rotations;
use crate::linalg::{multiply, multiply_into};

/// The most that 1 - |cos| of any direction's turn may be in the last step.
const TOLERANCE: f32 = 1e-4;
/// How far from orthogonal A may be between steps.
const ROUGH: f64 = 1e-5;

pub(super) fn solve(
    white: MatRef<'_, f64>,
    seed: u64,
    max_iterations: usize,
) -> (Mat<f64>, Convergence) {
    let (count, size) = white.shape();
    // The tolerance is far above single precision's rounding, so only the result needs double.
    let white = faer::zip!(white).map(|faer::unzip!(value)| *value as f32);
    let (mut random, mut rotations) = (Xoshiro256PlusPlus::seed_from_u64(seed), Rotations::new());
    let start = Mat::from_fn(size, size, |_, _| random.random_range(-1.0..1.0f64) as f32);
    let mut rotation = rotations
        .nearest(start, ROUGH)
        .unwrap_or_else(|| Mat::identity(size, size));
    let mut sources = Mat::<f32>::zeros(count, size);
    let mut end = Convergence {
        converged: false,
        iterations: 0,
    };

    while !end.converged && end.iterations < max_iterations {
        end.iterations += 1;
        multiply_into(
            sources.as_mut(),
            Accum::Replace,
            white.as_ref(),
            rotation.as_ref(),
        );
        let columns = sources
            .par_col_iter_mut()
            .with_min_len(1 + (1 << 14) / count);
        let slopes: Vec<f32> = columns
            .map(|column| {
                let Some(mut column) = column.try_as_col_major_mut() else {
                    return 0.0;
                };
                apply_tanh(column.as_mut().as_slice_mut());
                count as f32 - column.squared_norm_l2()
            })
            .collect();
        let mut step = multiply(white.transpose(), sources.as_ref());
        for (column, slope) in slopes.into_iter().enumerate() {
            let pairs = step
                .col_as_slice_mut(column)
                .iter_mut()
                .zip(rotation.col_as_slice(column));
            pairs.for_each(|(pull, own)| *pull -= slope * own);
        }
        let Some(next) = rotations.nearest(step, ROUGH) else {
            break;
        };
        let cosine = |column| -> f32 { next.col(column).transpose() * rotation.col(column) };
        end.converged = (0..size).all(|column| 1.0 - cosine(column).abs() < TOLERANCE);
        rotation = next;
    }
    let wide = faer::zip!(&rotation).map(|faer::unzip!(value)| f64::from(*value));
    (
        rotations
            .nearest(wide.clone(), f64::EPSILON)
            .unwrap_or(wide),
        end,
    )
}

fn apply_tanh(values: &mut [f32]) {
    vectorized(
        #[inline(always)]
        || {
            for value in values {
                let decay = exp_of_negative(2.0 * f64::from(value.abs())) as f32;
                *value = ((1.0 - decay) / (1.0 + decay)).copysign(*value);
            }
        },
    );
}
