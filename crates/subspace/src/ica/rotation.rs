//! The orthogonal matrix nearest to a square one, A (AᵀA)^-½, by matrix products alone.
//!
//! The step A <- a A (3 I - a² AᵀA) / 2 keeps the singular vectors and draws the singular values
//! to 1. If those lie in [l, 1], a² = 3 / (1 + l + l²) raises l the most (Chen and Chow 2014).
//! A wrong l costs steps, and never accuracy.

use faer::traits::RealField;
use faer::traits::math_utils::from_f64;
use faer::{Mat, Scale};

use crate::linalg::{add_outer_products, multiply};

/// Enough for a singular value that is only rounding.
const MAX_STEPS: usize = 100;

/// Finds nearest rotations, learning from each matrix what l to expect of the next.
pub(super) struct Rotations {
    expected: f64,
}

impl Rotations {
    pub(super) fn new() -> Self {
        Self { expected: 1e-3 }
    }

    /// The result's singular values are within `precision` of 1. Nothing if `matrix` is singular.
    pub(super) fn nearest<T: RealField + Copy + Into<f64>>(
        &mut self,
        mut matrix: Mat<T>,
        precision: f64,
    ) -> Option<Mat<T>> {
        let (size, mut least, mut surplus) = (matrix.ncols(), self.expected, 0);
        for step in 0..MAX_STEPS {
            let mut square = Mat::<T>::zeros(size, size);
            add_outer_products(square.as_mut(), matrix.transpose());
            kernels::mirror_upper(square.transpose_mut());
            // No σ² is above the largest sum of a column, or further than `error` from 1.
            let largest = match step {
                0 => square
                    .col_iter()
                    .map(|column| column.norm_l1().into())
                    .fold(0.0, f64::max),
                _ => 1.0,
            };
            add_identity(&mut square, -1.0);
            let error: f64 = square.norm_l2().into();
            let largest = largest.min(1.0 + error);
            least = least.max(((1.0 - error) / largest).max(0.0).sqrt());
            let stretch = 3.0 / (1.0 + least + least * least);
            let (first, third) = (
                1.5 * (stretch / largest).sqrt(),
                0.5 * (stretch / largest).powf(1.5),
            );
            square *= Scale(from_f64::<T>(-third));
            add_identity(&mut square, first - third);
            matrix = multiply(matrix.as_ref(), square.as_ref());
            // Each step squares what error is left.
            if 0.375 * error * error < precision {
                let change = if surplus == 0 {
                    1.25
                } else {
                    1.5f64.powi(-surplus)
                };
                self.expected = (self.expected * change).clamp(1e-4, 0.5);
                return Some(matrix);
            }
            surplus += i32::from(least > 0.9999);
            least *= 0.5 * stretch.sqrt() * (3.0 - stretch * least * least);
        }
        None
    }
}

fn add_identity<T: RealField + Copy>(matrix: &mut Mat<T>, times: f64) {
    let diagonal = matrix.diagonal_mut().column_vector_mut().iter_mut();
    diagonal.for_each(|value| *value += from_f64::<T>(times));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_product_of_the_singular_vectors() {
        for (size, scale) in [(1, 5.0), (2, 1e-3), (7, 1.0), (60, 300.0)] {
            let matrix = Mat::from_fn(size, size, |i, j| {
                scale * ((1 + i * i * 7 + i * j * j) as f64).sin()
            });
            let svd = matrix.svd().unwrap();
            let found = Rotations::new().nearest(matrix, 1e-14).unwrap();
            assert!(
                (found - svd.U() * svd.V().transpose()).norm_max() < 1e-9,
                "{size}"
            );
        }
        assert!(
            Rotations::new()
                .nearest(Mat::<f64>::zeros(3, 3), 1e-14)
                .is_none()
        );
    }
}
