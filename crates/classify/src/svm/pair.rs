//! The SVM between two classes.
//!
//! It minimises ½ Σ αᵢ αⱼ yᵢ yⱼ K(i, j) - Σ αᵢ with 0 <= αᵢ <= C and Σ αᵢ yᵢ = 0. `linfa-svm` takes
//! no kernel matrix, but builds one from rows. For m samples of d values that costs m² min(m, d),
//! so a large pair is solved on a growing part of them: the optimum of a part is that of the whole
//! once every other sample lies outside the margin.

use linfa::prelude::*;
use linfa_svm::SvmParams;
use ndarray::{Array1, Array2, Axis};

use super::factor::Factor;
use super::gram::Gram;
use crate::{Error, Kernel, Rows};

/// LIBSVM's stopping tolerance.
const TOLERANCE: f64 = 1e-3;
/// A pair of up to this many samples is solved whole, and so follows LIBSVM step by step.
const WHOLE: usize = 256;
/// A larger one starts from one sample in so many.
const START_STEP: usize = 16;
/// From so many values in a row, the solver takes an inner product faster than a distance.
const LONG_ROW: usize = 192;
/// e^t is (1 + t / n)^n for this n, to single precision.
const POWER: f64 = 1e8;

type Solver = SvmParams<f64, bool>;

/// The optimum of a part of a pair's samples.
struct Solution {
    alphas: Vec<f64>,
    threshold: f64,
    span: usize,
}

/// How the solution of a part fares on the rest of a pair's samples.
struct Growth {
    part: usize,
    /// The dimensions that the part spans.
    span: usize,
    rest: usize,
    /// Those of the rest that lie inside the margin.
    inside: usize,
    /// Those on the wrong side.
    wrong: usize,
}

impl Growth {
    /// How many of the rest join the part, worst first. Growing by a share, even with samples that
    /// are only near the margin, bounds the rounds.
    fn added(&self) -> usize {
        let classes_overlap = self.wrong * 20 > self.rest;
        // While the cost grows with the cube of the part, small steps add little to the last one's.
        let is_cubic = 2 * self.span > self.part;
        let added = if classes_overlap && !is_cubic {
            self.inside + self.part / 4
        } else {
            // The worst few will narrow the margin, and most others then fall outside it.
            self.inside.clamp(self.part / 8, self.part / 2).max(1)
        };
        // Two more rounds on so large a part would cost more than the whole.
        let is_most = 3 * (self.part + added) > 2 * (self.part + self.rest);
        if is_most && classes_overlap {
            self.rest
        } else {
            added.min(self.rest)
        }
    }
}

pub(super) struct Pair<'a> {
    pub kernel: Kernel,
    /// The kernel's values between the samples of all classes.
    pub similarities: &'a [Vec<f32>],
    pub gram: &'a Gram<'a>,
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
        let is_start = |at: usize| {
            at.checked_sub(border)
                .unwrap_or(at)
                .is_multiple_of(START_STEP)
        };
        let (mut part, mut rest): (Vec<usize>, Vec<usize>) =
            (0..samples.len()).partition(|&at| samples.len() <= WHOLE || is_start(at));
        loop {
            let chosen: Vec<usize> = part.iter().map(|&at| samples[at]).collect();
            let Solution {
                alphas,
                threshold,
                span,
            } = self.solve_part(
                &chosen,
                part.iter().map(|&at| at < border).collect(),
                samples.len() <= WHOLE,
            )?;
            let mut decisions = vec![-threshold; rest.len()];
            for (&sample, alpha) in chosen
                .iter()
                .zip(&alphas)
                .filter(|(_, alpha)| **alpha != 0.0)
            {
                for (decision, &at) in decisions.iter_mut().zip(&rest) {
                    *decision += alpha * f64::from(self.similarities[sample][samples[at]]);
                }
            }
            let margin =
                |(decision, at): (f64, _)| (if at < border { decision } else { -decision }, at);
            let mut margins: Vec<_> = decisions.into_iter().zip(rest).map(margin).collect();
            margins.sort_by(|a, b| a.0.total_cmp(&b.0));
            let inside = margins.partition_point(|(margin, _)| *margin < 1.0 - TOLERANCE);
            if inside == 0 {
                let mut all = vec![0.0; samples.len()];
                part.iter()
                    .zip(alphas)
                    .for_each(|(&at, alpha)| all[at] = alpha);
                return Ok((all, threshold));
            }
            let wrong = margins.partition_point(|(margin, _)| *margin < 0.0);
            rest = margins.into_iter().map(|(_, at)| at).collect();
            let added = Growth {
                part: part.len(),
                span,
                rest: rest.len(),
                inside,
                wrong,
            }
            .added();
            part.extend(rest.drain(..added));
        }
    }

    fn solve_part(
        &self,
        samples: &[usize],
        is_first: Array1<bool>,
        follows_libsvm: bool,
    ) -> Result<Solution, Error> {
        // Its shrinking heuristic gives wrong answers, and is off by default.
        let solver = linfa_svm::Svm::<f64, bool>::params()
            .pos_neg_weights(self.costs[0], self.costs[1])
            .eps(TOLERANCE);
        let (solver, rows) = match follows_libsvm {
            true => self.as_libsvm_sees(solver, samples),
            false => self.in_own_span(solver, samples),
        };
        let span = rows.ncols();
        let solved = solver.fit(&Dataset::new(rows, is_first));
        let solved = solved.map_err(|error| Error::Solver(error.to_string()))?;
        // Only its description tells that the solver gave up.
        if solved.to_string().starts_with("Reached maximal iterations") {
            return Err(Error::Solver(
                "it did not converge; lower the cost C, or scale the values down".into(),
            ));
        }
        Ok(Solution {
            alphas: solved.alpha,
            threshold: solved.rho,
            span,
        })
    }

    /// Rows whose inner products are the kernel's values to the last bit.
    ///
    /// The solver stops short of the optimum, and where it stops turns on ties that the last bit
    /// decides. To follow LIBSVM's path it must see the very same single-precision entries. So a last
    /// column, which is summed last, lifts every product by a large number. That rounds the
    /// factor's error away, and the solver's kernel takes the lift off again.
    fn as_libsvm_sees(&self, solver: Solver, samples: &[usize]) -> (Solver, Array2<f64>) {
        let entry = |row: usize, column: usize| f64::from(self.similarities[column][row]);
        let diagonal: Vec<f64> = samples
            .iter()
            .map(|&sample| entry(sample, sample))
            .collect();
        let largest = diagonal.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let factor = Factor::of(
            diagonal,
            largest * f64::from(f32::EPSILON),
            |pivot, column| {
                column
                    .iter_mut()
                    .zip(samples)
                    .for_each(|(out, &row)| *out = entry(row, samples[pivot]))
            },
        );
        let root = 16.0 * 2f64.powi((largest.log2() / 2.0).ceil() as i32);
        // `ndarray` sums eight values at a time, and then the rest in order.
        let last = factor.rank().next_multiple_of(8);
        let mut rows = factor.rows(last + 1);
        rows.column_mut(last).fill(root);
        (solver.polynomial_kernel(-root * root, 1.0), rows)
    }

    /// The samples in a basis of their own span, with the kernel left to the solver. The span has
    /// no more dimensions than a sample has values, while an RBF kernel's matrix has full rank.
    fn in_own_span(&self, solver: Solver, samples: &[usize]) -> (Solver, Array2<f64>) {
        let mut diagonal = vec![0.0; samples.len()];
        for (square, &sample) in diagonal.chunks_mut(1).zip(samples) {
            self.gram.read(sample, sample, square);
        }
        let mut products = vec![0.0; self.gram.width()];
        let factor = Factor::of(diagonal, self.gram.noise, |pivot, column| {
            self.gram.read(samples[pivot], 0, &mut products);
            column
                .iter_mut()
                .zip(samples)
                .for_each(|(out, &row)| *out = products[row]);
        });
        let rank = factor.rank().max(1);
        match self.kernel {
            Kernel::Linear => (solver.linear_kernel(), factor.rows(rank)),
            Kernel::Rbf { gamma } if rank < LONG_ROW => {
                (solver.gaussian_kernel(1.0 / gamma), factor.rows(rank))
            }
            Kernel::Rbf { gamma } => match as_power(factor.rows(rank + 1), gamma) {
                Some(rows) => (solver.polynomial_kernel(0.0, POWER), rows),
                None => (solver.gaussian_kernel(1.0 / gamma), factor.rows(rank)),
            },
        }
    }
}

/// Rows whose inner products are 1 - γ |a - b|² / n, which to the power n is the RBF kernel. Each
/// row a, whose last value is spare, becomes (√(2γ / n) a, 1 - γ |a|² / n). Nothing if the term
/// γ² |a|² |b|² / n² that this adds would show.
fn as_power(mut rows: Array2<f64>, gamma: f64) -> Option<Array2<f64>> {
    let last = rows.ncols() - 1;
    rows -= &rows.mean_axis(Axis(0))?;
    for mut row in rows.rows_mut() {
        let exponent = gamma * row.dot(&row);
        if exponent * exponent / POWER > 1e-6 {
            return None;
        }
        row *= (2.0 * gamma / POWER).sqrt();
        row[last] = 1.0 - exponent / POWER;
    }
    Some(rows)
}
