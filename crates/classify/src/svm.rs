//! A one-versus-one support vector machine with LIBSVM's conventions.
//!
//! All pairs of classes share one kernel matrix.

mod factor;
mod gram;
mod pair;

use faer::{Mat, MatRef};
use kernels::{Kept, Shifted, distant_origin, exp_of_negative, row_moments, vectorized};
use rayon::prelude::*;

use self::gram::Gram;
use self::pair::Pair;
use crate::classes::Classes;
use crate::{Error, Rows};

/// A pair is weighted by [`Svm::balance`] if one class is more than this many times the other.
const IMBALANCE: f64 = 1.5;

/// The similarity between two samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
        let mut origin = distant_origin(samples).unwrap_or_default();
        let level = origin.first().copied().unwrap_or(0.0);
        origin.fill(level);
        let moments = row_moments(&Shifted {
            rows: samples,
            origin: &origin,
        });
        let [sum, squares] =
            [0, 1].map(|power| moments.iter().map(|row| row[power]).sum::<f64>() / count);
        let variance = squares - sum * sum;
        if count > 0.0 && !variance.is_finite() {
            return Err(Error::NotFinite);
        }
        match variance > 1e-14 * squares {
            true => Ok(Self::Rbf {
                gamma: 1.0 / (samples.width() as f64 * variance),
            }),
            false => Err(Error::NoVariance),
        }
    }

    /// The kernel values between all samples, which LIBSVM holds in single precision.
    fn matrix(self, products: &dyn Rows) -> Result<Vec<Vec<f32>>, Error> {
        let squares = gram::diagonal(products);
        let rows = (0..squares.len()).into_par_iter().map_init(
            || vec![0.0; squares.len()],
            |values, row| {
                products.read(row, 0, values);
                if !values.iter().all(|value| value.abs() < 1e30) {
                    return Err(Error::NotFinite);
                }
                self.apply(values, squares[row], &squares);
                Ok(values.iter().map(|&value| value as f32).collect())
            },
        );
        rows.collect()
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

/// The parameters of the SVM, which finds the widest margin between each pair of classes.
///
/// ```
/// use classify::{Kernel, Svm};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, labels) = faces.matrix(split.train(), Clone::clone)?;
/// let (probes, truth) = faces.matrix(split.probes(), Clone::clone)?;
///
/// let svm = Svm::new(Kernel::Linear).fit(&train, &labels)?;
/// assert_eq!(svm.predict(&train)?, labels);
/// assert_eq!(svm.scores(&probes)?[0].len(), svm.classes().len());
/// assert_eq!(svm.predict(&probes)?.len(), truth.len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GramSvm {
    kernel: Kernel,
    labels: Vec<usize>,
    classes: Vec<usize>,
    squares: Vec<f64>,
    /// Row b, column i: αᵢ yᵢ of sample i in the pair of its own class and class b.
    #[cfg_attr(feature = "serde", serde(with = "kernels::stored_matrix"))]
    coefficients: Mat<f64>,
    /// Row b, column a < b: what that pair's decision subtracts.
    #[cfg_attr(feature = "serde", serde(with = "kernels::stored_matrix"))]
    thresholds: Mat<f64>,
}

/// A fitted SVM with its training samples.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SvmClassifier {
    machine: GramSvm,
    /// What samples are measured from, if they are distant.
    origin: Vec<f64>,
    samples: Kept,
}

impl Svm {
    /// The number of pairs grows with the square of this.
    pub const MAX_CLASSES: usize = crate::error::MAX_CLASSES;

    /// An SVM with C = 1 that balances unequal classes.
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            c: 1.0,
            balance: true,
        }
    }

    /// Fits to `samples`, with one label each.
    pub fn fit(&self, samples: &dyn Rows, labels: &[usize]) -> Result<SvmClassifier, Error> {
        self.fit_weighted(samples, labels, &[])
    }

    /// The same, with the cost of each class multiplied by its weight. The weights are in ascending order
    /// of the labels, and any that are left out are 1.
    pub fn fit_weighted(
        &self,
        samples: &dyn Rows,
        labels: &[usize],
        weights: &[f64],
    ) -> Result<SvmClassifier, Error> {
        let origin = distant_origin(samples).unwrap_or_default();
        let samples = Kept::of(&Shifted {
            rows: samples,
            origin: &origin,
        });
        let machine = self.solve(&kernels::gram(&samples).transpose(), labels, weights)?;
        Ok(SvmClassifier {
            machine,
            samples,
            origin,
        })
    }

    /// Fits to the inner products between the training samples.
    pub fn fit_products(&self, products: &dyn Rows, labels: &[usize]) -> Result<GramSvm, Error> {
        self.solve(products, labels, &[])
    }

    fn solve(
        &self,
        products: &dyn Rows,
        labels: &[usize],
        weights: &[f64],
    ) -> Result<GramSvm, Error> {
        let count = products.count();
        Error::check_shape("the width of the inner products", count, products.width())?;
        Error::check_shape("the number of labels", count, labels.len())?;
        let gamma = if let Kernel::Rbf { gamma } = self.kernel {
            gamma
        } else {
            1.0
        };
        let named_weights = weights.iter().map(|&weight| ("a class's weight", weight));
        for (name, value) in [("C", self.c), ("gamma", gamma)]
            .into_iter()
            .chain(named_weights)
        {
            if !(value > 0.0 && value.is_finite()) {
                return Err(Error::Parameter { name, value });
            }
        }
        let Classes {
            labels,
            of_sample: classes,
        } = checked_classes(labels)?;
        let gram = Gram::of(products);
        let similarities = self.kernel.matrix(&gram)?;

        let mut members = vec![Vec::new(); labels.len()];
        classes
            .iter()
            .enumerate()
            .for_each(|(sample, &class)| members[class].push(sample));
        let mut coefficients = Mat::zeros(labels.len(), count);
        let mut thresholds = Mat::zeros(labels.len(), labels.len());
        let pairs: Vec<_> = (0..labels.len())
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .collect();
        let weight = |class: usize| weights.get(class).copied().unwrap_or(1.0);
        for pairs in pairs.chunks(4096) {
            let solve = |&(a, b): &(usize, usize)| {
                let (first, second) = (&members[a], &members[b]);
                let costs = [
                    weight(a) * self.cost(first, second),
                    weight(b) * self.cost(second, first),
                ];
                Pair {
                    kernel: self.kernel,
                    similarities: &similarities,
                    gram: &gram,
                    first,
                    second,
                    costs,
                }
                .solve()
            };
            let solved = pairs.par_iter().map(solve).collect::<Result<Vec<_>, _>>()?;
            for (&(a, b), (alphas, mut threshold)) in pairs.iter().zip(solved) {
                for (&sample, alpha) in members[a].iter().chain(&members[b]).zip(alphas) {
                    coefficients[(a + b - classes[sample], sample)] = alpha;
                    if self.kernel == Kernel::Linear {
                        threshold += alpha * gram.product_with_origin(sample);
                    }
                }
                thresholds[(b, a)] = threshold;
            }
        }
        let squares = gram::diagonal(products);
        Ok(GramSvm {
            kernel: self.kernel,
            labels,
            classes,
            squares,
            coefficients,
            thresholds,
        })
    }

    /// The cost of a sample of the class `own` in its pair with `other`.
    fn cost(&self, own: &[usize], other: &[usize]) -> f64 {
        match other.len() as f64 / own.len() as f64 {
            ratio if self.balance && ratio > IMBALANCE => self.c * ratio,
            _ => self.c,
        }
    }
}

/// The classes of `labels`, unless they are too few or too many for an SVM.
fn checked_classes(labels: &[usize]) -> Result<Classes, Error> {
    let classes = Classes::of(labels);
    match classes.labels.len() {
        2..=Svm::MAX_CLASSES => Ok(classes),
        found => Err(Error::Classes { found }),
    }
}

impl GramSvm {
    /// Rebuilds an SVM from its [`GramSvm::parts`], its training samples and their labels.
    pub fn from_parts(
        kernel: Kernel,
        coefficients: Mat<f64>,
        thresholds: Mat<f64>,
        samples: &dyn Rows,
        labels: &[usize],
    ) -> Result<Self, Error> {
        Error::check_shape("the number of labels", samples.count(), labels.len())?;
        let Classes {
            labels,
            of_sample: classes,
        } = checked_classes(labels)?;
        let squares = row_moments(samples).iter().map(|row| row[1]).collect();
        let svm = Self {
            kernel,
            labels,
            classes,
            squares,
            coefficients,
            thresholds,
        };
        svm.check().map(|()| svm)
    }

    /// A stored SVM may have been damaged.
    fn check(&self) -> Result<(), Error> {
        for found in [self.coefficients.ncols(), self.squares.len()] {
            Error::check_shape("the number of coefficients", self.classes.len(), found)?;
        }
        let in_use = self
            .classes
            .iter()
            .max()
            .map_or(0, |last| last.saturating_add(1));
        for found in [
            self.coefficients.nrows(),
            self.thresholds.nrows(),
            self.thresholds.ncols(),
            in_use,
        ] {
            Error::check_shape("the number of classes", self.labels.len(), found)?;
        }
        Ok(())
    }

    /// The kernel, the dual coefficients (a row per class, a column per training sample) and the
    /// pairs' thresholds (below the diagonal).
    pub fn parts(&self) -> (Kernel, MatRef<'_, f64>, MatRef<'_, f64>) {
        (
            self.kernel,
            self.coefficients.as_ref(),
            self.thresholds.as_ref(),
        )
    }

    /// The distinct labels, in ascending order.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// For each probe, the pairs that each class of [`GramSvm::labels`] lost. `products` holds the
    /// inner products of `probes` (rows) with the training samples (columns).
    pub fn scores(&self, probes: &dyn Rows, products: &dyn Rows) -> Result<Vec<Vec<f32>>, Error> {
        self.check()?;
        Error::check_shape(
            "the width of the inner products",
            self.classes.len(),
            products.width(),
        )?;
        Error::check_shape(
            "the number of inner products",
            probes.count(),
            products.count(),
        )?;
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
                Ok(self.losses(sums))
            },
        );
        each.collect()
    }

    /// The pairs that each class lost. Row a of `sums` has class a's part of its decision against each other.
    fn losses(&self, sums: &[f64]) -> Vec<f32> {
        let count = self.labels.len();
        let mut losses = vec![0; count];
        for a in 0..count {
            let thresholds = self.thresholds.col_as_slice(a);
            // Who wins cannot be foreseen, so the votes are added without a branch.
            let mut own_losses = 0;
            for b in a + 1..count {
                let a_wins = sums[a * count + b] + sums[b * count + a] - thresholds[b] > 0.0;
                losses[b] += u32::from(a_wins);
                own_losses += u32::from(!a_wins);
            }
            losses[a] += own_losses;
        }
        losses.into_iter().map(|lost| lost as f32).collect()
    }
}

impl SvmClassifier {
    /// The distinct labels, in ascending order.
    pub fn classes(&self) -> &[usize] {
        self.machine.labels()
    }

    /// The label with the most votes for each probe, or the lowest of those tied.
    pub fn predict(&self, probes: &dyn Rows) -> Result<Vec<usize>, Error> {
        let winner = |losses: Vec<f32>| {
            let classes = self.classes().iter().zip(losses);
            classes
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map(|(&label, _)| label)
        };
        Ok(self
            .scores(probes)?
            .into_iter()
            .filter_map(winner)
            .collect())
    }

    /// For each probe, the pairs that each of the [`Self::classes`] lost. As with distances, less is
    /// more alike.
    pub fn scores(&self, probes: &dyn Rows) -> Result<Vec<Vec<f32>>, Error> {
        Error::check_shape(
            "the width of the probes",
            self.samples.width(),
            probes.width(),
        )?;
        if !self.origin.is_empty() {
            Error::check_shape(
                "the length of the origin",
                probes.width(),
                self.origin.len(),
            )?;
        }
        let probes = &Shifted {
            rows: probes,
            origin: &self.origin,
        };
        self.machine.scores(
            probes,
            &kernels::products(&self.samples, probes).transpose(),
        )
    }
}
