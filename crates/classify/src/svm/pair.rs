//! The SVM between two classes.
//!
//! It minimises ½ Σ αᵢ αⱼ yᵢ yⱼ K(i, j) - Σ αᵢ with 0 <= αᵢ <= C and Σ αᵢ yᵢ = 0. `linfa-svm` takes
//! no kernel matrix, so it is given the rows of a Cholesky factor, whose inner products are that
//! matrix. This costs the cube of the samples, so a large pair is solved on a growing part of them:
//! the optimum of a part is that of the whole once every other sample lies outside the margin.

use linfa::prelude::*;
use ndarray::{Array1, Array2};

use crate::Error;

/// LIBSVM's stopping tolerance.
const TOLERANCE: f64 = 1e-3;
/// A pair of up to this many samples is solved whole, and so follows LIBSVM step by step.
const WHOLE: usize = 256;
/// A larger one starts from this many of each class.
const START: usize = 16;

pub(super) struct Pair<'a> {
    /// Between the samples of all classes.
    pub kernel: &'a [Vec<f32>],
    /// The samples with y = 1.
    pub first: &'a [usize],
    /// The samples with y = -1.
    pub second: &'a [usize],
    pub costs: [f64; 2],
}

impl Pair<'_> {
    /// αᵢ yᵢ for the first class and then the second, and the threshold that decisions subtract.
    pub fn solve(&self) -> Result<(Vec<f64>, f64), Error> {
        let (samples, border) = ([self.first, self.second].concat(), self.first.len());
        let is_start = |at: usize| at < START || (border..border + START).contains(&at);
        let (mut part, mut rest): (Vec<usize>, Vec<usize>) =
            (0..samples.len()).partition(|&at| samples.len() <= WHOLE || is_start(at));
        loop {
            let chosen: Vec<usize> = part.iter().map(|&at| samples[at]).collect();
            let (alphas, threshold) =
                self.solve_part(&chosen, part.iter().map(|&at| at < border).collect())?;
            let mut decisions = vec![-threshold; rest.len()];
            for (&sample, alpha) in chosen.iter().zip(&alphas).filter(|(_, alpha)| **alpha != 0.0) {
                for (decision, &at) in decisions.iter_mut().zip(&rest) {
                    *decision += alpha * f64::from(self.kernel[sample][samples[at]]);
                }
            }
            let margin =
                |(decision, at): (f64, _)| (if at < border { decision } else { -decision }, at);
            let mut margins: Vec<_> = decisions.into_iter().zip(rest).map(margin).collect();
            margins.sort_by(|a, b| a.0.total_cmp(&b.0));
            let inside = margins.partition_point(|(margin, _)| *margin < 1.0 - TOLERANCE);
            if inside == 0 {
                let mut all = vec![0.0; samples.len()];
                part.iter().zip(alphas).for_each(|(&at, alpha)| all[at] = alpha);
                return Ok((all, threshold));
            }
            // Growing by a share, even with samples that are only near the margin, bounds the rounds.
            rest = margins.into_iter().map(|(_, at)| at).collect();
            let added = inside.clamp(part.len() / 8, part.len() / 2).min(rest.len());
            part.extend(rest.drain(..added));
        }
    }

    fn solve_part(
        &self,
        samples: &[usize],
        is_first: Array1<bool>,
    ) -> Result<(Vec<f64>, f64), Error> {
        let (factor, lift) =
            cholesky_rows(samples.len(), |i, j| self.kernel[samples[j]][samples[i]].into());
        // Its shrinking heuristic gives wrong answers, and is off by default.
        let solved = linfa_svm::Svm::<f64, bool>::params()
            .pos_neg_weights(self.costs[0], self.costs[1])
            .eps(TOLERANCE)
            .polynomial_kernel(-lift, 1.0)
            .fit(&Dataset::new(factor, is_first))
            .map_err(|error| Error::Solver(error.to_string()))?;
        Ok((solved.alpha, solved.rho))
    }
}

/// L with L Lᵀ = the given positive semi-definite matrix. Taking the largest pivot first lets it
/// stop at the rank, which repeated samples lower.
///
/// The solver stops short of the optimum, and where it stops turns on ties that the last bit
/// decides. To follow LIBSVM's path it must see the very same single-precision entries. So a last
/// column, which is summed last, lifts every product by the number that is also returned. That
/// rounds the factor's error away, and the solver's kernel takes the lift off again.
fn cholesky_rows(size: usize, entry: impl Fn(usize, usize) -> f64) -> (Array2<f64>, f64) {
    let mut columns: Vec<f64> = Vec::with_capacity(size * size);
    let mut left: Vec<f64> = (0..size).map(|index| entry(index, index)).collect();
    let largest = left.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let floor = largest * f64::from(f32::EPSILON);
    while let Some(pivot) =
        (0..size).filter(|&i| left[i] > floor).max_by(|&a, &b| left[a].total_cmp(&left[b]))
    {
        let done = columns.len();
        columns.extend((0..size).map(|row| entry(row, pivot)));
        let (earlier, column) = columns.split_at_mut(done);
        for earlier in earlier.chunks_exact(size) {
            let weight = earlier[pivot];
            column.iter_mut().zip(earlier).for_each(|(value, other)| *value -= weight * other);
        }
        let scale = 1.0 / left[pivot].sqrt();
        for (value, left) in column.iter_mut().zip(&mut left) {
            *value *= scale;
            *left -= *value * *value;
        }
        left[pivot] = 0.0;
    }
    let root = 16.0 * 2f64.powi((largest.log2() / 2.0).ceil() as i32);
    // `ndarray` sums eight values at a time, and then the rest in order.
    let last = (columns.len() / size).next_multiple_of(8);
    let value = |(row, column)| {
        if column == last { root } else { columns.get(column * size + row).copied().unwrap_or(0.0) }
    };
    (Array2::from_shape_fn((size, last + 1), value), root * root)
}
