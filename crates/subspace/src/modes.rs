//! The scatter of samples that are matrices, along their columns or along their rows.

use faer::{Mat, MatRef};

use crate::classes::mean_row;
use crate::eigen::Eigen;
use crate::linalg::{add_outer_products, multiply, sum_over_ranges};
use crate::{Error, Rows};

/// With Z a sample less the mean, the scatter Σ Z Zᵀ or Σ Zᵀ Z.
#[derive(Clone, Copy)]
pub(crate) enum Mode {
    Vertical,
    Horizontal,
}

/// Samples that are stored row after row.
pub(crate) struct Modes<'a> {
    samples: &'a dyn Rows,
    height: usize,
    pub mean: Vec<f64>,
}

impl<'a> Modes<'a> {
    pub(crate) fn of(samples: &'a dyn Rows, height: usize) -> Result<Self, Error> {
        Error::check_sample_count(samples.count())?;
        if samples.width() == 0 || !samples.width().is_multiple_of(height) {
            return Err(Error::Parameter {
                name: "height",
                value: height as f64,
                allowed: "a divisor of the samples' width",
            });
        }
        let longer = height.max(samples.width() / height);
        if longer > 1 << 14 {
            return Err(Error::Parameter {
                name: "a sample's longer side",
                value: longer as f64,
                allowed: "at most 16384",
            });
        }
        Ok(Self {
            samples,
            height,
            mean: mean_row(samples),
        })
    }

    /// The eigenvectors of the scatter of one mode, after the `other` is projected if given.
    pub(crate) fn eigen(&self, mode: Mode, other: Option<&Mat<f64>>) -> Result<Eigen, Error> {
        let Self {
            samples,
            height,
            mean,
        } = self;
        let size = match mode {
            Mode::Vertical => *height,
            Mode::Horizontal => mean.len() / height,
        };
        let scatter = sum_over_ranges(samples.count(), 8, |range| {
            let mut scatter = Mat::zeros(size, size);
            let mut values = vec![0.0; mean.len()];
            for row in range {
                let image = centred(*samples, row, mean, *height, &mut values);
                let image = match mode {
                    Mode::Vertical => image,
                    Mode::Horizontal => image.transpose(),
                };
                match other {
                    Some(other) => add_outer_products(
                        scatter.as_mut(),
                        multiply(image, other.as_ref()).as_ref(),
                    ),
                    None => add_outer_products(scatter.as_mut(), image),
                }
            }
            scatter
        });
        let eigen = Eigen::of(scatter)?;
        let rounding = f64::EPSILON
            * samples.count() as f64
            * mean.iter().map(|value| value * value).sum::<f64>();
        if eigen.values.iter().sum::<f64>() > rounding {
            Ok(eigen)
        } else {
            Err(Error::NoVariance)
        }
    }
}

/// One sample less the mean, in `values`.
pub(crate) fn centred<'a>(
    samples: &dyn Rows,
    row: usize,
    mean: &[f64],
    height: usize,
    values: &'a mut [f64],
) -> MatRef<'a, f64> {
    samples.read(row, 0, values);
    kernels::vectorized(
        #[inline(always)]
        || {
            values
                .iter_mut()
                .zip(mean)
                .for_each(|(value, mean)| *value -= mean)
        },
    );
    MatRef::from_row_major_slice(values, height, mean.len() / height)
}
