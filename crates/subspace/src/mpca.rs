//! Multilinear PCA (Lu, Plataniotis and Venetsanopoulos 2008).
//!
//! A sample is a matrix X. MPCA seeks orthonormal U and V that maximise the scatter of Uᵀ X V.
//! It starts from the eigenvectors of each mode's own scatter, then makes one alternating pass.

use faer::{Accum, Mat, MatRef};
use rayon::prelude::*;

use crate::classes::Classes;
use crate::eigen::Eigen;
use crate::linalg::{multiply, multiply_into};
use crate::modes::{Mode, Modes, centred};
use crate::{Components, Error, Rows};

/// The parameters of MPCA, which finds components for an image's rows and for its columns.
///
/// ```
/// use subspace::{Components, Mpca};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, _) = faces.matrix(split.train(), Clone::clone)?;
///
/// let mpca = Mpca { components: Components::Count(50), ..Mpca::new(80) }.fit(&train)?;
/// assert!(mpca.explained_variance().is_sorted_by(|a, b| a >= b));
/// let reconstructed = mpca.inverse_transform(&mpca.transform(&train)?)?;
/// assert_eq!(reconstructed.ncols(), 64 * 80);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mpca {
    /// The height of a sample, which is stored row after row.
    pub height: usize,
    /// The share of each mode's energy to keep.
    pub energy: f64,
    /// How many of the features to keep, in order of their variance.
    pub components: Components,
}

/// A fitted MPCA. It dereferences to its projection.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MpcaModel {
    projection: MpcaProjection,
    explained_variance: Vec<f64>,
}

impl MpcaModel {
    /// The features of `samples`, one row each.
    pub fn transform(&self, samples: &dyn Rows) -> Result<Mat<f64>, Error> {
        self.projection.transform(samples)
    }

    /// The training samples' variance in each feature, with n - 1 as the divisor.
    pub fn explained_variance(&self) -> &[f64] {
        &self.explained_variance
    }
}

impl std::ops::Deref for MpcaModel {
    type Target = MpcaProjection;

    fn deref(&self) -> &MpcaProjection {
        &self.projection
    }
}

/// The map from a sample X to some entries of Uᵀ (X - mean) V.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MpcaProjection {
    mean: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(with = "kernels::stored_matrix"))]
    vertical: Mat<f64>,
    #[cfg_attr(feature = "serde", serde(with = "kernels::stored_matrix"))]
    horizontal: Mat<f64>,
    order: Vec<usize>,
}

impl Mpca {
    /// MPCA that keeps 97% of each mode's energy, and all the features of those.
    pub fn new(height: usize) -> Self {
        Self {
            height,
            energy: 0.97,
            components: Components::All,
        }
    }

    /// Fits to `samples`.
    pub fn fit(&self, samples: &dyn Rows) -> Result<MpcaModel, Error> {
        self.fit_decomposed(&self.decompose(samples)?, samples)
    }

    /// Fits to `samples`, whose `modes` [`Mpca::decompose`] has found.
    pub fn fit_decomposed(
        &self,
        modes: &MpcaProjection,
        samples: &dyn Rows,
    ) -> Result<MpcaModel, Error> {
        modes.best_features(samples, None, self.components)
    }

    /// U and V, with all their features in no order. MPCA and MPCA-LDA can share this step.
    pub fn decompose(&self, samples: &dyn Rows) -> Result<MpcaProjection, Error> {
        let modes = Modes::of(samples, self.height)?;
        let size = |eigen: &Eigen| Components::Energy(self.energy).resolve(&eigen.values);
        let rows = size(&modes.eigen(Mode::Vertical, None)?)?;
        let start = modes.eigen(Mode::Horizontal, None)?;
        let columns = size(&start)?;
        let vertical = modes
            .eigen(Mode::Vertical, Some(&start.vectors(0..columns)))?
            .vectors(0..rows);
        let horizontal = modes
            .eigen(Mode::Horizontal, Some(&vertical))?
            .vectors(0..columns);
        Ok(MpcaProjection {
            mean: modes.mean,
            vertical,
            horizontal,
            order: (0..rows * columns).collect(),
        })
    }
}

impl MpcaProjection {
    /// Rebuilds a projection from its [`MpcaProjection::parts`].
    pub fn from_parts(
        mean: Vec<f64>,
        vertical: Mat<f64>,
        horizontal: Mat<f64>,
        order: Vec<usize>,
    ) -> Result<Self, Error> {
        let projection = Self {
            mean,
            vertical,
            horizontal,
            order,
        };
        projection.check().map(|()| projection)
    }

    /// A stored projection may have been damaged.
    fn check(&self) -> Result<(), Error> {
        let pixels = self.vertical.nrows() * self.horizontal.nrows();
        Error::check_shape("the length of the mean", pixels.max(1), self.mean.len())?;
        let possible = self.vertical.ncols() * self.horizontal.ncols();
        match self.order.iter().find(|&&feature| feature >= possible) {
            Some(feature) => Err(Error::Components {
                asked: feature.saturating_add(1),
                possible,
            }),
            None => Ok(()),
        }
    }

    /// The mean training sample.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The number of features.
    pub fn code_length(&self) -> usize {
        self.order.len()
    }

    /// The mean sample, U, V, and which entries of Uᵀ X V (counted down the columns) are kept.
    pub fn parts(&self) -> (&[f64], MatRef<'_, f64>, MatRef<'_, f64>, &[usize]) {
        (
            &self.mean,
            self.vertical.as_ref(),
            self.horizontal.as_ref(),
            &self.order,
        )
    }

    /// The best features of the training `samples`. They are ranked by variance, or with `labels` by
    /// between-class over within-class scatter.
    pub(crate) fn best_features(
        &self,
        samples: &dyn Rows,
        labels: Option<&[usize]>,
        components: Components,
    ) -> Result<MpcaModel, Error> {
        Error::check_sample_count(samples.count())?;
        let features = self.transform(samples)?;
        let totals: Vec<f64> = features
            .col_iter()
            .map(|column| column.squared_norm_l2())
            .collect();
        let mut merits = totals.clone();
        if let Some(labels) = labels {
            Error::check_shape("the number of labels", samples.count(), labels.len())?;
            let classes = Classes::of(labels);
            for (merit, means) in merits.iter_mut().zip(classes.means(&features).row_iter()) {
                // Between / total rises with between / within, and is finite.
                let between: f64 = means
                    .iter()
                    .zip(&classes.sizes)
                    .map(|(mean, size)| size * mean * mean)
                    .sum();
                *merit = between / merit.max(f64::MIN_POSITIVE);
            }
        }
        let mut ranking: Vec<usize> = (0..merits.len()).collect();
        ranking.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
        let energies: Vec<f64> = ranking.iter().map(|&index| totals[index]).collect();
        ranking.truncate(components.resolve(&energies)?);
        let order = ranking.iter().map(|&index| self.order[index]).collect();
        let variances = ranking
            .iter()
            .map(|&index| totals[index] / (samples.count() - 1) as f64);
        Ok(MpcaModel {
            projection: Self {
                order,
                ..self.clone()
            },
            explained_variance: variances.collect(),
        })
    }

    /// The samples mean + U Y Vᵀ, where each Y holds one row of `features` and is otherwise zero.
    pub fn inverse_transform(&self, features: &dyn Rows) -> Result<Mat<f64>, Error> {
        self.check()?;
        Error::check_shape(
            "the width of the features",
            self.order.len(),
            features.width(),
        )?;
        let rows = self.vertical.ncols();
        let width = self.horizontal.nrows();
        let mut samples = Mat::zeros(features.count(), self.mean.len());
        let mut values = vec![0.0; self.order.len()];
        for (row, sample) in samples.row_iter_mut().enumerate() {
            features.read(row, 0, &mut values);
            let mut core = Mat::zeros(rows, self.horizontal.ncols());
            for (entry, &value) in self.order.iter().zip(&values) {
                core[(entry % rows, entry / rows)] = value;
            }
            let tall = multiply(self.vertical.as_ref(), core.as_ref());
            let image = multiply(tall.as_ref(), self.horizontal.transpose());
            for (pixel, out) in sample.iter_mut().enumerate() {
                *out = self.mean[pixel] + image[(pixel / width, pixel % width)];
            }
        }
        if samples.is_all_finite() {
            Ok(samples)
        } else {
            Err(Error::NotFinite)
        }
    }

    /// The features of `samples`, one row each.
    pub fn transform(&self, samples: &dyn Rows) -> Result<Mat<f64>, Error> {
        self.check()?;
        Error::check_shape("the width of the samples", self.mean.len(), samples.width())?;
        let (height, rows) = self.vertical.shape();
        // As in 2DPCA.
        let keeps_rows = rows == height && self.vertical == Mat::<f64>::identity(height, height);
        let mut features = Mat::zeros(samples.count(), self.order.len());
        features
            .par_row_iter_mut()
            .enumerate()
            .with_min_len(8)
            .for_each_init(
                || {
                    (
                        vec![0.0; self.mean.len()],
                        Mat::zeros(self.horizontal.ncols(), height),
                    )
                },
                |(values, narrowed), (row, out)| {
                    let image = centred(samples, row, &self.mean, height, values);
                    let (horizontal, vertical) =
                        (self.horizontal.transpose(), self.vertical.as_ref());
                    multiply_into(
                        narrowed.as_mut(),
                        Accum::Replace,
                        horizontal,
                        image.transpose(),
                    );
                    let core = if keeps_rows {
                        &*narrowed
                    } else {
                        &multiply(narrowed.as_ref(), vertical)
                    };
                    out.iter_mut()
                        .zip(&self.order)
                        .for_each(|(out, at)| *out = core[(at / rows, at % rows)]);
                },
            );
        if features.is_all_finite() {
            Ok(features)
        } else {
            Err(Error::NotFinite)
        }
    }
}
