//! A one-versus-one support vector machine with LIBSVM's conventions.
//!
//! For each pair of classes it minimises ½ Σ αᵢ αⱼ yᵢ yⱼ K(i, j) - Σ αᵢ with 0 <= αᵢ <= C and
//! Σ αᵢ yᵢ = 0. All pairs share one kernel matrix. `linfa-svm` takes no such matrix, so it is
//! given the rows of a Cholesky factor of the pair's block, whose inner products are that block.

use faer::{Mat, MatRef};
use kernels::{exp_of_negative, row_moments, vectorized};
use linfa::prelude::*;
use ndarray::{Array1, Array2};
use rayon::prelude::*;

use crate::{Error, Rows};

/// LIBSVM's stopping tolerance.
const TOLERANCE: f64 = 1e-3;
/// A pair is weighted by [`Svm::balance`] if one class is more than this many times the other.
const IMBALANCE: f64 = 1.5;

/// The similarity between two samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// a·b
    Linear,
    /// exp(-gamma |a - b|²)
    Rbf {
        /// The inverse of the squared distance at which similarity falls to 1/e.
        gamma: f64,
    },
}

impl Kernel {
    /// The RBF kernel with gamma = 1 / (width x the variance of all values), as in scikit-learn.
    pub fn scaled_to(samples: &dyn Rows) -> Result<Self, Error> {
        let count = (samples.count() * samples.width()) as f64;
        let moments = row_moments(samples);
        let [sum, squares] =
            [0, 1].map(|power| moments.iter().map(|row| row[power]).sum::<f64>() / count);
        let variance = squares - sum * sum;
        if count > 0.0 && !variance.is_finite() {
            return Err(Error::NotFinite);
        }
        match variance > 1e-14 * squares {
            true => Ok(Self::Rbf { gamma: 1.0 / (samples.width() as f64 * variance) }),
            false => Err(Error::NoVariance),
        }
    }

    /// Turns one sample's inner products with others into kernel values.
    fn apply(self, products: &mut [f64], own_square: f64, squares: &[f64]) {
        let Self::Rbf { gamma } = self else { return };
        vectorized(
            #[inline(always)]
            || {
                for (value, square) in products.iter_mut().zip(squares) {
                    *value = exp_of_negative(gamma * (own_square + square - 2.0 * *value).max(0.0));
                }
            },
        );
    }
}

/// The parameters of the SVM.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Svm {
    /// The similarity between samples.
    pub kernel: Kernel,
    /// The cost of a sample inside the margin.
    pub c: f64,
    /// Where one class of a pair has over 1.5 times the other's samples, multiplies the smaller
    /// one's cost by their ratio. Without this, as in LIBSVM, a large class wins most probes.
    pub balance: bool,
}

/// A fitted SVM that works from inner products with its training samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    kernel: Kernel,
    labels: Vec<usize>,
    classes: Vec<usize>,
    squares: Vec<f64>,
    /// Row b, column i: αᵢ yᵢ of sample i in the pair of its own class and class b.
    coefficients: Mat<f64>,
    /// Row b, column a < b: what that pair's decision subtracts.
    thresholds: Mat<f64>,
}

/// A fitted SVM with its training samples.
#[derive(Clone, Debug, PartialEq)]
pub struct SvmClassifier {
    machine: Machine,
    samples: Mat<f64>,
}

impl Svm {
    /// The number of pairs grows with the square of this.
    pub const MAX_CLASSES: usize = 2000;

    /// An SVM with C = 1 that balances unequal classes.
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, c: 1.0, balance: true }
    }

    /// Fits to `samples`, with one label each.
    pub fn fit(&self, samples: &dyn Rows, labels: &[usize]) -> Result<SvmClassifier, Error> {
        let machine = self.fit_products(&kernels::gram(samples).transpose(), labels)?;
        Ok(SvmClassifier { machine, samples: kernels::to_matrix(samples) })
    }

    /// Fits to the inner products between the training samples.
    pub fn fit_products(&self, products: &dyn Rows, labels: &[usize]) -> Result<Machine, Error> {
        let count = products.count();
        Error::check_shape("the width of the inner products", count, products.width())?;
        Error::check_shape("the number of labels", count, labels.len())?;
        let gamma = if let Kernel::Rbf { gamma } = self.kernel { gamma } else { 1.0 };
        for (name, value) in [("C", self.c), ("gamma", gamma)] {
            if !(value > 0.0 && value.is_finite()) {
                return Err(Error::Parameter { name, value });
            }
        }
        let (labels, classes) = number_classes(labels)?;
        let mut kernel = Mat::zeros(count, count);
        (0..count).for_each(|row| products.read(row, 0, kernel.col_as_slice_mut(row)));
        if !(kernel.is_all_finite() && kernel.norm_max() < 1e30) {
            return Err(Error::NotFinite);
        }
        let squares: Vec<f64> = kernel.diagonal().column_vector().iter().copied().collect();
        (0..count).for_each(|row| {
            self.kernel.apply(kernel.col_as_slice_mut(row), squares[row], &squares)
        });

        let mut members = vec![Vec::new(); labels.len()];
        classes.iter().enumerate().for_each(|(sample, &class)| members[class].push(sample));
        let mut coefficients = Mat::zeros(labels.len(), count);
        let mut thresholds = Mat::zeros(labels.len(), labels.len());
        let pairs: Vec<_> = (0..labels.len()).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
        for pairs in pairs.chunks(4096) {
            let solve = |&(a, b): &(usize, usize)| {
                self.solve_pair(kernel.as_ref(), &members[a], &members[b])
            };
            let solved = pairs.par_iter().map(solve).collect::<Result<Vec<_>, _>>()?;
            for (&(a, b), (alphas, threshold)) in pairs.iter().zip(solved) {
                for (&sample, alpha) in members[a].iter().chain(&members[b]).zip(alphas) {
                    coefficients[(a + b - classes[sample], sample)] = alpha;
                }
                thresholds[(b, a)] = threshold;
            }
        }
        Ok(Machine { kernel: self.kernel, labels, classes, squares, coefficients, thresholds })
    }

    fn solve_pair(
        &self,
        kernel: MatRef<'_, f64>,
        first: &[usize],
        second: &[usize],
    ) -> Result<(Vec<f64>, f64), Error> {
        let samples = [first, second].concat();
        // LIBSVM holds kernel values in single precision.
        let (factor, lift) =
            cholesky_rows(samples.len(), |i, j| f64::from(kernel[(samples[i], samples[j])] as f32));
        let targets = Array1::from_shape_fn(samples.len(), |index| index < first.len());
        let cost = |own: &[usize], other: &[usize]| match other.len() as f64 / own.len() as f64 {
            ratio if self.balance && ratio > IMBALANCE => self.c * ratio,
            _ => self.c,
        };
        // Its shrinking heuristic gives wrong answers, and is off by default.
        let solved = linfa_svm::Svm::<f64, bool>::params()
            .pos_neg_weights(cost(first, second), cost(second, first))
            .eps(TOLERANCE)
            .polynomial_kernel(-lift, 1.0)
            .fit(&Dataset::new(factor, targets))
            .map_err(|error| Error::Solver(error.to_string()))?;
        Ok((solved.alpha, solved.rho))
    }
}

/// The distinct labels in ascending order, and each sample's place among them.
fn number_classes(labels: &[usize]) -> Result<(Vec<usize>, Vec<usize>), Error> {
    let mut distinct = labels.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    if !(2..=Svm::MAX_CLASSES).contains(&distinct.len()) {
        return Err(Error::Classes { found: distinct.len() });
    }
    let classes =
        labels.iter().map(|label| distinct.partition_point(|other| other < label)).collect();
    Ok((distinct, classes))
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

impl Machine {
    /// Rebuilds a machine from its [`Machine::parts`], its training samples and their labels.
    pub fn from_parts(
        kernel: Kernel,
        coefficients: Mat<f64>,
        thresholds: Mat<f64>,
        samples: &dyn Rows,
        labels: &[usize],
    ) -> Result<Self, Error> {
        Error::check_shape("the number of labels", samples.count(), labels.len())?;
        Error::check_shape("the number of coefficients", labels.len(), coefficients.ncols())?;
        let (labels, classes) = number_classes(labels)?;
        for found in [coefficients.nrows(), thresholds.nrows(), thresholds.ncols()] {
            Error::check_shape("the number of classes", labels.len(), found)?;
        }
        let squares = row_moments(samples).iter().map(|row| row[1]).collect();
        Ok(Self { kernel, labels, classes, squares, coefficients, thresholds })
    }

    /// The kernel, the dual coefficients (a row per class, a column per training sample) and the
    /// pairs' thresholds (below the diagonal).
    pub fn parts(&self) -> (Kernel, MatRef<'_, f64>, MatRef<'_, f64>) {
        (self.kernel, self.coefficients.as_ref(), self.thresholds.as_ref())
    }

    /// The distinct labels, in ascending order.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// For each probe, the pairs that each class of [`Machine::labels`] won. `products` holds the
    /// inner products of `probes` (rows) with the training samples (columns).
    pub fn votes(&self, probes: &dyn Rows, products: &dyn Rows) -> Result<Vec<Vec<u32>>, Error> {
        Error::check_shape(
            "the width of the inner products",
            self.classes.len(),
            products.width(),
        )?;
        Error::check_shape("the number of inner products", probes.count(), products.count())?;
        let count = self.labels.len();
        let each = row_moments(probes).into_par_iter().enumerate().map_init(
            || (vec![0.0; self.classes.len()], vec![0.0; count * count]),
            |(kernel, sums), (probe, [_, square])| {
                if !square.is_finite() {
                    return Err(Error::NotFinite);
                }
                products.read(probe, 0, kernel);
                self.kernel.apply(kernel, square, &self.squares);
                sums.fill(0.0);
                vectorized(
                    #[inline(always)]
                    || {
                        for (sample, (&class, &value)) in
                            self.classes.iter().zip(&*kernel).enumerate()
                        {
                            let pairs = sums[class * count..]
                                .iter_mut()
                                .zip(self.coefficients.col_as_slice(sample));
                            pairs.for_each(|(sum, coefficient)| *sum += coefficient * value);
                        }
                    },
                );
                let mut votes = vec![0; count];
                for (a, b) in (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))) {
                    let decision =
                        sums[a * count + b] + sums[b * count + a] - self.thresholds[(b, a)];
                    votes[if decision > 0.0 { a } else { b }] += 1;
                }
                Ok(votes)
            },
        );
        each.collect()
    }
}

impl SvmClassifier {
    /// The label with the most votes for each probe, or the lowest of those tied.
    pub fn predict(&self, probes: &dyn Rows) -> Result<Vec<usize>, Error> {
        Error::check_shape("the width of the probes", self.samples.ncols(), probes.width())?;
        let products = kernels::products(&self.samples, probes);
        let winner = |votes: Vec<u32>| {
            let ranked = self.machine.labels.iter().zip(votes).rev();
            ranked.max_by_key(|&(_, votes)| votes).map(|(&label, _)| label)
        };
        Ok(self
            .machine
            .votes(probes, &products.transpose())?
            .into_iter()
            .filter_map(winner)
            .collect())
    }
}
