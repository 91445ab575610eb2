//! Principal components, the step that all the linear methods share.
//!
//! With Z the centred samples, the scatter ZᵀZ = V Λ Vᵀ and the inner products Z Zᵀ = U Λ Uᵀ have
//! the same non-zero eigenvalues, and V = Zᵀ U Λ^-½. Whichever matrix is smaller is decomposed.

use std::ops::Range;

use faer::{Accum, Mat, MatRef};
use kernels::Shifted;
use rayon::prelude::*;

use crate::classes::{Classes, mean_row};
use crate::eigen::Eigen;
use crate::linalg::{multiply_into, remove_mean, scaled_columns};
use crate::scatter::scatter;
use crate::{Centering, Components, Error, Projection, Rows, graded};

/// Inner products between samples as they would be had each sample lost its own mean:
/// `a·b - sum(a) sum(b) / width`.
pub struct OwnMeansRemoved<'a> {
    /// The inner products of the samples as they are.
    pub products: &'a dyn Rows,
    /// The sum of the sample behind each row.
    pub row_sums: &'a [f64],
    /// The sum of the sample behind each column.
    pub column_sums: &'a [f64],
    /// The number of values in a sample.
    pub sample_width: usize,
}

impl Rows for OwnMeansRemoved<'_> {
    fn count(&self) -> usize {
        self.products.count().min(self.row_sums.len())
    }

    fn width(&self) -> usize {
        self.products.width().min(self.column_sums.len())
    }

    fn read(&self, row: usize, start: usize, out: &mut [f64]) {
        self.products.read(row, start, out);
        for (product, sum) in out.iter_mut().zip(&self.column_sums[start..]) {
            *product -= self.row_sums[row] * sum / self.sample_width as f64;
        }
    }
}

/// The principal components of a training set.
///
/// A projection fitted from it takes what was decomposed. That is a sample, or, if
/// it `takes_products`, the sample's inner products with the training samples.
/// [`Spectrum::for_samples`] turns the second kind into the first.
pub(crate) struct Spectrum<'a> {
    eigen: Eigen,
    /// The mean of the rows that were decomposed, or zeros.
    origin: Vec<f64>,
    centering: Centering,
    count: usize,
    takes_products: bool,
    samples: Option<&'a dyn Rows>,
    /// What distant samples were measured from before their products were taken. Empty otherwise.
    shift: Vec<f64>,
}

impl<'a> Spectrum<'a> {
    /// Decomposes the inner products of `samples`, or their scatter if that is smaller. Pass what
    /// is fitted from it through [`Spectrum::for_samples`].
    pub(crate) fn of_samples(samples: &'a dyn Rows, centering: Centering) -> Result<Self, Error> {
        let (count, sample_width) = (samples.count(), samples.width());
        Error::check_sample_count(count)?;
        if count > sample_width {
            return Self::of_scatter(samples, centering);
        }
        let mut shift = kernels::distant_origin(samples).unwrap_or_default();
        if centering == Centering::OwnMean {
            // Removing own means is blind only to a shift that is the same in every value.
            let level = shift.iter().sum::<f64>() / sample_width as f64;
            shift.fill(level);
        }
        let shifted = &Shifted {
            rows: samples,
            origin: &shift,
        };
        let products = kernels::gram(shifted);
        let products = &products.transpose();
        let decomposition = match centering {
            Centering::MeanSample => Self::of_products(products),
            Centering::OwnMean => {
                let sums = &kernels::row_moments(shifted)
                    .iter()
                    .map(|row| row[0])
                    .collect::<Vec<_>>();
                let removed = OwnMeansRemoved {
                    products,
                    row_sums: sums,
                    column_sums: sums,
                    sample_width,
                };
                Self::of_products_without_own_means(&removed)
            }
        };
        Self {
            shift,
            ..decomposition?
        }
        .with_samples(samples)
    }

    /// Decomposes inner products that were computed elsewhere, about the mean sample.
    pub(crate) fn of_products(products: &dyn Rows) -> Result<Self, Error> {
        Self::of_centred_products(products, Centering::MeanSample, 0.0)
    }

    /// The same for [`Centering::OwnMean`]. The fitted projections take [`OwnMeansRemoved`] too.
    pub(crate) fn of_products_without_own_means(
        products: &OwnMeansRemoved<'_>,
    ) -> Result<Self, Error> {
        let removed = products.row_sums.iter().map(|sum| sum * sum).sum::<f64>()
            / products.sample_width as f64;
        Self::of_centred_products(products, Centering::OwnMean, removed)
    }

    fn of_centred_products(
        products: &dyn Rows,
        centering: Centering,
        removed_energy: f64,
    ) -> Result<Self, Error> {
        let count = products.count();
        Error::check_sample_count(count)?;
        Error::check_shape("the width of the inner products", count, products.width())?;
        let mut matrix = Mat::zeros(count, count);
        (0..count).for_each(|row| products.read(row, 0, matrix.col_as_slice_mut(row)));
        if !matrix.is_all_finite() {
            return Err(Error::NotFinite);
        }
        let energy = matrix.diagonal().column_vector().sum() + removed_energy;
        let mut origin = vec![0.0; count];
        if centering == Centering::MeanSample {
            origin = matrix
                .col_iter()
                .map(|column| column.sum() / count as f64)
                .collect();
            let overall = origin.iter().sum::<f64>() / count as f64;
            for (column, mean) in origin.iter().enumerate() {
                let values = matrix.col_as_slice_mut(column).iter_mut().zip(&origin);
                values.for_each(|(value, other)| *value += overall - mean - other);
            }
        }
        let eigen = Eigen::of(matrix)?.without_noise(energy);
        Self {
            eigen,
            origin,
            centering,
            count,
            takes_products: true,
            samples: None,
            shift: Vec::new(),
        }
        .non_empty()
    }

    fn of_scatter(samples: &'a dyn Rows, centering: Centering) -> Result<Self, Error> {
        let (count, (origin, scatter)) = (samples.count(), scatter(samples, centering));
        // Centring first leaves the mean only a second-order share in the rounding.
        let removed = match centering {
            Centering::MeanSample => {
                count as f64 * origin.iter().map(|mean| mean * mean).sum::<f64>()
            }
            Centering::OwnMean => kernels::row_moments(samples).iter().map(|row| row[1]).sum(),
        };
        let eigen = match centering {
            Centering::MeanSample => graded::eigen(scatter.as_ref(), &origin, count)?,
            Centering::OwnMean => None,
        };
        let energy =
            scatter.diagonal().column_vector().sum() + f64::EPSILON * count as f64 * removed;
        let eigen = match eigen {
            Some(eigen) => eigen,
            None => Eigen::of(scatter)?.without_noise(energy),
        };
        let (samples, shift) = (Some(samples), Vec::new());
        Self {
            eigen,
            origin,
            centering,
            count,
            takes_products: false,
            samples,
            shift,
        }
        .non_empty()
    }

    fn non_empty(self) -> Result<Self, Error> {
        if self.eigen.values.is_empty() {
            Err(Error::NoVariance)
        } else {
            Ok(self)
        }
    }

    /// Lends the samples behind the inner products, which ICA I and [`Self::for_samples`] need.
    pub(crate) fn with_samples(self, samples: &'a dyn Rows) -> Result<Self, Error> {
        Error::check_shape("the number of samples", self.count, samples.count())?;
        Ok(Self {
            samples: Some(samples),
            ..self
        })
    }

    /// The scatter along each component, largest first. Their number is the rank of the data.
    pub(crate) fn energies(&self) -> &[f64] {
        &self.eigen.values
    }

    /// What is subtracted from every sample. `samples` are those that were decomposed.
    pub(crate) fn mean(&self, samples: &dyn Rows) -> Vec<f64> {
        match self.centering {
            Centering::OwnMean => vec![0.0; samples.width()],
            Centering::MeanSample if self.takes_products => mean_row(samples),
            Centering::MeanSample => self.origin.clone(),
        }
    }

    /// A projection fitted from this decomposition, as one that takes samples.
    pub(crate) fn for_samples(&self, projection: Projection) -> Result<Projection, Error> {
        if !self.takes_products {
            return Ok(projection);
        }
        let samples = self.samples.ok_or(Error::NeedsSamples)?;
        Error::check_shape(
            "the length of the basis",
            self.count,
            projection.basis().nrows(),
        )?;
        let mut basis = combine_rows(
            &Shifted {
                rows: samples,
                origin: &self.shift,
            },
            projection.basis(),
        );
        if self.centering == Centering::OwnMean {
            (0..basis.ncols()).for_each(|column| remove_mean(basis.col_as_slice_mut(column)));
        }
        let mut offset = projection.offset().to_vec();
        for (offset, direction) in offset.iter_mut().zip(basis.col_iter()) {
            *offset += direction
                .iter()
                .zip(&self.shift)
                .map(|(a, b)| a * b)
                .sum::<f64>();
        }
        Projection::new(basis, offset)
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn centering(&self) -> Centering {
        self.centering
    }

    /// The components that remain when the first `drop` are left out.
    pub(crate) fn select(
        &self,
        components: Components,
        drop: usize,
    ) -> Result<Range<usize>, Error> {
        let rank = self.energies().len();
        if drop >= rank {
            let allowed = "below the rank of the training data";
            return Err(Error::Parameter {
                name: "drop",
                value: drop as f64,
                allowed,
            });
        }
        Ok(drop..drop + components.resolve(&self.energies()[drop..])?)
    }

    fn vectors(&self, kept: Range<usize>) -> Mat<f64> {
        let mut vectors = self.eigen.vectors(kept);
        if self.takes_products == (self.centering == Centering::MeanSample) {
            // In exact arithmetic each vector sums to 0, which cancels a probe's product with the
            // mean sample, or its own mean. Those are large, so rounding must not leave a remainder.
            (0..vectors.ncols()).for_each(|column| remove_mean(vectors.col_as_slice_mut(column)));
        }
        vectors
    }

    /// The projection onto `kept`, with unit variance along each if `whiten`.
    pub(crate) fn axes(&self, kept: Range<usize>, whiten: bool) -> Projection {
        let basis = scaled_columns(self.vectors(kept.clone()), |column| {
            let length = self.energies()[kept.start + column].sqrt();
            let unit = if self.takes_products {
                1.0 / length
            } else {
                1.0
            };
            if whiten {
                unit * (self.count as f64).sqrt() / length
            } else {
                unit
            }
        });
        Projection::about(&self.origin, basis)
    }

    /// The mean code of each class, as a row.
    pub(crate) fn class_means(
        &self,
        kept: Range<usize>,
        classes: &Classes,
    ) -> Result<Mat<f64>, Error> {
        match self.samples.filter(|_| !self.takes_products) {
            Some(samples) => self
                .axes(kept, false)
                .transform(&classes.means(samples).transpose()),
            None => Ok(classes
                .means(&self.codes(kept, false)?)
                .transpose()
                .to_owned()),
        }
    }

    /// The training samples' codes under [`Self::axes`].
    pub(crate) fn codes(&self, kept: Range<usize>, whiten: bool) -> Result<Mat<f64>, Error> {
        if !self.takes_products {
            return self
                .axes(kept, whiten)
                .transform(self.samples.ok_or(Error::NeedsSamples)?);
        }
        Ok(scaled_columns(self.vectors(kept.clone()), |column| {
            if whiten {
                self.count as f64
            } else {
                self.energies()[kept.start + column]
            }
            .sqrt()
        }))
    }
}

/// `samplesᵀ weights`, reading a band of columns at a time.
fn combine_rows(samples: &dyn Rows, weights: MatRef<'_, f64>) -> Mat<f64> {
    const BAND: usize = 384;
    let mut out = Mat::zeros(samples.width(), weights.ncols());
    let bands = out.as_mut().par_row_chunks_mut(BAND).enumerate();
    bands.for_each_init(
        || Mat::zeros(BAND, samples.count()),
        |band, (index, out)| {
            let width = out.nrows();
            for row in 0..samples.count() {
                samples.read(row, index * BAND, &mut band.col_as_slice_mut(row)[..width]);
            }
            multiply_into(out, Accum::Replace, band.subrows(0, width), weights);
        },
    );
    out
}
