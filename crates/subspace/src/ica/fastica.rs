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
use crate::Error;
use crate::eigen::Eigen;
use crate::linalg::{add_outer_products, multiply, multiply_into, scaled_columns};

/// The most that 1 - |cos| of any direction's turn may be in the last step.
const TOLERANCE: f64 = 1e-4;

pub(super) fn solve(
    white: MatRef<'_, f64>,
    seed: u64,
    max_iterations: usize,
) -> Result<(Mat<f64>, Convergence), Error> {
    let (count, size) = white.shape();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let start = Mat::from_fn(size, size, |_, _| random.random_range(-1.0..1.0));
    let mut rotation =
        nearest_rotation(start.as_ref())?.unwrap_or_else(|| Mat::identity(size, size));
    // The tolerance is far above single precision's rounding, so the long sums can use it.
    let narrow =
        |matrix: MatRef<'_, f64>| faer::zip!(matrix).map(|faer::unzip!(value)| *value as f32);
    let white = narrow(white);
    let mut sources = Mat::<f32>::zeros(count, size);

    for iterations in 1..=max_iterations {
        multiply_into(
            sources.as_mut(),
            Accum::Replace,
            white.as_ref(),
            narrow(rotation.as_ref()).as_ref(),
        );
        let columns = sources.par_col_iter_mut().with_min_len(1 + (1 << 14) / count);
        let slopes: Vec<f64> = columns
            .map(|column| {
                let Some(mut column) = column.try_as_col_major_mut() else { return 0.0 };
                apply_tanh(column.as_mut().as_slice_mut());
                count as f64 - f64::from(column.squared_norm_l2())
            })
            .collect();
        let pull = multiply(white.transpose(), sources.as_ref());
        let step =
            Mat::from_fn(size, size, |i, j| f64::from(pull[(i, j)]) - slopes[j] * rotation[(i, j)]);
        let Some(next) = nearest_rotation(step.as_ref())? else {
            return Ok((rotation, Convergence { converged: false, iterations }));
        };
        let cosines = (0..size).map(|column| next.col(column).transpose() * rotation.col(column));
        let converged = cosines.into_iter().all(|cosine: f64| 1.0 - cosine.abs() < TOLERANCE);
        rotation = next;
        if converged {
            return Ok((rotation, Convergence { converged, iterations }));
        }
    }
    Ok((rotation, Convergence { converged: false, iterations: max_iterations }))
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

/// A (AᵀA)^-½, or nothing if A is singular.
fn nearest_rotation(matrix: MatRef<'_, f64>) -> Result<Option<Mat<f64>>, Error> {
    let size = matrix.ncols();
    let mut square = Mat::zeros(size, size);
    add_outer_products(square.as_mut(), matrix.transpose());
    let eigen = Eigen::of(square.as_ref())?.without_noise(matrix.squared_norm_l2());
    Ok((eigen.values.len() == size).then(|| {
        let scaled =
            scaled_columns(eigen.vectors.as_ref(), |column| 1.0 / eigen.values[column].sqrt());
        multiply(matrix, multiply(scaled.as_ref(), eigen.vectors.transpose()).as_ref())
    }))
}
