//! Logistic InfoMax, solved by preconditioned L-BFGS (Ablin, Cardoso and Gramfort 2018).
//!
//! With sources Y = X A it minimises the negative log-likelihood
//! -log |det A| + E Σ (|y| + 2 log(1 + e^-|y|)), in relative steps A <- A (I + D). The gradient in
//! D is E[yᵀ ψ(y)] - I with ψ(y) = tanh(y / 2). If the sources were independent, the Hessian would
//! couple only D(i, j) with D(j, i); those 2 x 2 blocks are the preconditioner.

use std::collections::VecDeque;

use faer::{Accum, Mat, MatRef, Scale, unzip, zip};
use kernels::{exp_of_negative, vectorized};

use super::Convergence;
use crate::linalg::{Lu, multiply, multiply_into, sum_over_ranges};

/// The largest entry that the gradient may have at the end.
const TOLERANCE: f64 = 1e-5;
/// Past steps that L-BFGS remembers.
const MEMORY: usize = 7;
/// The least curvature that the preconditioner may assume.
const LEAST_CURVATURE: f64 = 0.01;
/// Observations that are taken at a time, so that their sources stay in the cache.
const SLAB: usize = 512;
/// Times that a step is halved before it is given up.
const HALVINGS: i32 = 10;

pub(super) fn solve(white: MatRef<'_, f64>, max_iterations: usize) -> (Mat<f64>, Convergence) {
    // Bartlett spheres to covariance 4 I, which is near the logistic density's own.
    let size = white.ncols();
    let mut point = Point::at(white, Mat::<f64>::identity(size, size) * Scale(2.0));
    let mut history: VecDeque<Step> = VecDeque::new();
    let mut iterations = 0;

    while iterations < max_iterations && point.gradient.norm_max() >= TOLERANCE {
        iterations += 1;
        let direction = descent(&point.gradient, &point.curvature, &history);
        let Some((next, change)) = point.search(white, &direction) else {
            if history.is_empty() {
                break;
            }
            history.clear();
            continue;
        };
        let gradient_change = &next.gradient - &point.gradient;
        let curvature = dot(&change, &gradient_change);
        if curvature > 0.0 {
            history.truncate(MEMORY - 1);
            history.push_front(Step {
                change,
                gradient_change,
                curvature,
            });
        }
        point = next;
    }
    (
        point.unmixing,
        Convergence {
            converged: point.gradient.norm_max() < TOLERANCE,
            iterations,
        },
    )
}

struct Step {
    change: Mat<f64>,
    gradient_change: Mat<f64>,
    curvature: f64,
}

/// An unmixing matrix, with the loss and its derivatives there.
struct Point {
    unmixing: Mat<f64>,
    loss: f64,
    gradient: Mat<f64>,
    /// h(i, j) = E[y_i² ψ'(y_j)], raised where a block would be too flat.
    curvature: Mat<f64>,
}

impl Point {
    fn at(white: MatRef<'_, f64>, unmixing: Mat<f64>) -> Self {
        let (count, size) = white.shape();
        // Side by side: the sums behind the gradient, those behind the curvature, and the loss.
        let sums = sum_over_ranges(count, (count / SLAB).clamp(1, 8), |range| {
            let (mut sums, mut narrow) = (
                Mat::zeros(size, 2 * size + 1),
                Mat::<f32>::zeros(size, size),
            );
            let [mut sources, mut scores] = [(); 2].map(|()| Mat::<f64>::zeros(0, size));
            let [mut squares, mut slopes] = [(); 2].map(|()| Mat::<f32>::zeros(0, size));
            for first in range.clone().step_by(SLAB) {
                let rows = SLAB.min(range.end - first);
                [&mut sources, &mut scores]
                    .into_iter()
                    .for_each(|slab| slab.resize_with(rows, size, |_, _| 0.0));
                [&mut squares, &mut slopes]
                    .into_iter()
                    .for_each(|slab| slab.resize_with(rows, size, |_, _| 0.0));
                multiply_into(
                    sources.as_mut(),
                    Accum::Replace,
                    white.subrows(first, rows),
                    unmixing.as_ref(),
                );
                for column in 0..size {
                    let (sources, scores) = (
                        sources.col_as_slice(column),
                        scores.col_as_slice_mut(column),
                    );
                    sums[(0, 2 * size)] += score(sources, scores);
                    // The curvature only steers the search, so single precision is enough.
                    squares
                        .col_as_slice_mut(column)
                        .iter_mut()
                        .zip(sources)
                        .for_each(|(out, y)| *out = (y * y) as f32);
                    slopes
                        .col_as_slice_mut(column)
                        .iter_mut()
                        .zip(scores)
                        .for_each(|(out, s)| *out = (0.5 - 0.5 * *s * *s) as f32);
                }
                multiply_into(
                    sums.subcols_mut(0, size),
                    Accum::Add,
                    sources.transpose(),
                    scores.as_ref(),
                );
                multiply_into(
                    narrow.as_mut(),
                    Accum::Add,
                    squares.transpose(),
                    slopes.as_ref(),
                );
            }
            zip!(sums.subcols_mut(size, size), &narrow)
                .for_each(|unzip!(wide, narrow)| *wide = f64::from(*narrow));
            sums
        });
        let means = sums * Scale(1.0 / count as f64);
        let curvature = Mat::from_fn(size, size, |i, j| {
            let (own, twin) = (means[(i, size + j)], means[(j, size + i)]);
            let least = 0.5 * (own + twin - ((own - twin).powi(2) + 4.0).sqrt());
            if i == j {
                own + 1.0
            } else {
                own + (LEAST_CURVATURE - least).max(0.0)
            }
        });
        let loss = means[(0, 2 * size)] - Lu::of(unmixing.as_ref()).log_abs_determinant();
        Self {
            unmixing,
            loss,
            gradient: means.subcols(0, size) - Mat::<f64>::identity(size, size),
            curvature,
        }
    }

    /// The first of ever shorter steps along `direction` that lowers the loss.
    fn search(&self, white: MatRef<'_, f64>, direction: &Mat<f64>) -> Option<(Self, Mat<f64>)> {
        let whole = multiply(self.unmixing.as_ref(), direction.as_ref());
        (0..HALVINGS)
            .map(|halvings| Scale(0.5f64.powi(halvings)))
            .find_map(|length| {
                let next = Self::at(white, &self.unmixing + &whole * length);
                (next.loss < self.loss).then(|| (next, direction * length))
            })
    }
}

/// Writes ψ of each source and returns their summed negative log density.
fn score(sources: &[f64], scores: &mut [f64]) -> f64 {
    const LANES: usize = 8;
    vectorized(
        #[inline(always)]
        || {
            let mut loss = 0.0;
            // One logarithm serves 512 factors, each at most 2.
            for (sources, scores) in sources.chunks(512).zip(scores.chunks_mut(512)) {
                scores
                    .iter_mut()
                    .zip(sources)
                    .for_each(|(e, y)| *e = 1.0 + exp_of_negative(y.abs()));
                let (mut products, mut sums) = ([1.0; LANES], [0.0; LANES]);
                for (factors, sources) in scores.chunks(LANES).zip(sources.chunks(LANES)) {
                    products
                        .iter_mut()
                        .zip(factors)
                        .for_each(|(product, e)| *product *= e);
                    sums.iter_mut()
                        .zip(sources)
                        .for_each(|(sum, y)| *sum += y.abs());
                }
                loss += sums.iter().sum::<f64>() + 2.0 * products.iter().product::<f64>().ln();
                scores
                    .iter_mut()
                    .zip(sources)
                    .for_each(|(e, &y)| *e = (2.0 / *e - 1.0).copysign(y));
            }
            loss
        },
    )
}

/// L-BFGS's two loops, around the inverse of the blocks [[h(i, j), 1], [1, h(j, i)]].
fn descent(gradient: &Mat<f64>, h: &Mat<f64>, history: &VecDeque<Step>) -> Mat<f64> {
    let mut rest = gradient * Scale(-1.0);
    let weights: Vec<f64> = (history.iter())
        .map(|step| {
            let weight = dot(&step.change, &rest) / step.curvature;
            zip!(&mut rest, &step.gradient_change).for_each(|unzip!(r, g)| *r -= weight * *g);
            weight
        })
        .collect();
    let mut direction = Mat::from_fn(rest.nrows(), rest.ncols(), |i, j| match i == j {
        true => rest[(i, i)] / h[(i, i)],
        false => (h[(j, i)] * rest[(i, j)] - rest[(j, i)]) / (h[(i, j)] * h[(j, i)] - 1.0),
    });
    for (step, weight) in history.iter().zip(weights).rev() {
        let weight = weight - dot(&step.gradient_change, &direction) / step.curvature;
        zip!(&mut direction, &step.change).for_each(|unzip!(d, s)| *d += weight * *s);
    }
    direction
}

fn dot(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    a.col_iter()
        .zip(b.col_iter())
        .map(|(a, b)| a.transpose() * b)
        .sum()
}
