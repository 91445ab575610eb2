//! Whitening by the scatter within classes, which LDA and WCCN share.
//!
//! With B the scatter between classes and W the scatter within them:
//!
//! Along principal components the total scatter B + W is the diagonal Λ. The shrunk W is therefore
//! D - (1 - s) B, with the diagonal D = (1 - s + damping) Λ + s mean(diag W) I. Once D is scaled to I, the
//! eigenvectors of B are those of W too, so only the class means need decomposing.

use faer::Mat;

use crate::classes::Classes;
use crate::eigen::Eigen;
use crate::linalg::{add_outer_products, multiply, scaled_columns};
use crate::spectrum::Spectrum;
use crate::{Centering, Components, Error, Projection};

/// Below this share of a direction's scatter, the scatter within classes is rounding.
const NO_SCATTER: f64 = 1e-9;

/// The length of each direction. It changes distances, and so the nearest neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// Codes have unit variance within a class, as in scikit-learn.
    WithinClass,
    /// Directions have unit length, as in OpenCV.
    UnitLength,
}

/// Which directions to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Directions {
    /// Those that separate the class means: at most one fewer than there are classes.
    Discriminant,
    /// All, whitened within classes. This serves classes that were not in the training set better.
    All,
}

pub(crate) struct Whitening {
    pub components: Components,
    pub drop: usize,
    pub shrinkage: f64,
    pub damping: f64,
    pub scaling: Scaling,
    pub directions: Directions,
}

pub(crate) struct Whitened {
    pub axes: Projection,
    /// wᵀ B w / wᵀ W w along each discriminant direction.
    pub separations: Vec<f64>,
}

impl Whitening {
    pub(crate) fn fit(&self, spectrum: &Spectrum<'_>, labels: &[usize]) -> Result<Whitened, Error> {
        Error::check_shape("the number of labels", spectrum.count(), labels.len())?;
        for (name, value) in [("shrinkage", self.shrinkage), ("damping", self.damping)] {
            if !(0.0..=1.0).contains(&value) {
                return Err(Error::Parameter {
                    name,
                    value,
                    allowed: "0 to 1",
                });
            }
        }
        if spectrum.centering() != Centering::MeanSample {
            return Err(Error::Centering {
                needed: Centering::MeanSample,
            });
        }
        let kept = spectrum.select(self.components, self.drop)?;
        let (classes, totals) = (Classes::of(labels), &spectrum.energies()[kept.clone()]);
        if classes.sizes.len() < 2 && self.directions == Directions::Discriminant {
            return Err(Error::OneClass);
        }
        let means = spectrum.class_means(kept.clone(), &classes)?;
        let factor = scaled_columns(means.transpose().to_owned(), |class| {
            classes.sizes[class].sqrt()
        });
        let (total, kept_share) = (totals.iter().sum::<f64>(), 1.0 - self.shrinkage);
        let within = total - factor.squared_norm_l2();
        if within <= NO_SCATTER * total {
            return Err(Error::NoWithinClassVariance);
        }
        let sphere = self.shrinkage * within / totals.len() as f64;
        let scales: Vec<f64> = totals
            .iter()
            .map(|total| 1.0 / ((kept_share + self.damping) * total + sphere).sqrt())
            .collect();
        let scaled = |matrix: &Mat<f64>, by: f64| {
            Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| {
                by * scales[i] * matrix[(i, j)]
            })
        };
        let (between, axes) = principal_axes(&scaled(&factor, 1.0), classes.sizes.len() - 1)?;

        // A direction in which no class varies would be stretched without bound. It is stretched
        // as much as the next one instead.
        let shares: Vec<f64> = between
            .iter()
            .map(|value| 1.0 - kept_share * value)
            .collect();
        let least = shares
            .iter()
            .copied()
            .filter(|&share| share > NO_SCATTER)
            .fold(1.0, f64::min);
        let stretch = |column: usize| 1.0 / shares[column].max(least).sqrt();
        let whitening = match self.directions {
            Directions::Discriminant if shares.is_empty() => return Err(Error::NoVariance),
            Directions::Discriminant => scaled_columns(axes, stretch),
            Directions::All => {
                let extra = scaled_columns(axes.clone(), |column| stretch(column) - 1.0);
                multiply(extra.as_ref(), axes.transpose())
                    + Mat::<f64>::identity(kept.len(), kept.len())
            }
        };
        let mut map = scaled(
            &whitening,
            ((labels.len() - classes.sizes.len()) as f64).sqrt(),
        );
        if self.scaling == Scaling::UnitLength {
            map = scaled_columns(map.clone(), |column| 1.0 / map.col(column).norm_l2());
        }
        let separations = between
            .iter()
            .zip(&shares)
            .map(|(between, share)| between / share.max(least));
        Ok(Whitened {
            axes: spectrum.axes(kept, false).then(map.as_ref()),
            separations: separations.collect(),
        })
    }
}

/// At most `most` leading eigenpairs of F Fᵀ, found from FᵀF if that is smaller.
fn principal_axes(factor: &Mat<f64>, most: usize) -> Result<(Vec<f64>, Mat<f64>), Error> {
    let is_tall = factor.ncols() < factor.nrows();
    let smaller = if is_tall {
        factor.transpose()
    } else {
        factor.as_ref()
    };
    let mut scatter = Mat::zeros(smaller.nrows(), smaller.nrows());
    add_outer_products(scatter.as_mut(), smaller);
    let eigen = Eigen::of(scatter)?.without_noise(factor.squared_norm_l2());
    let values = eigen.values[..most.min(eigen.values.len())].to_vec();
    let mut vectors = eigen.vectors(0..values.len());
    if is_tall {
        let long = multiply(factor.as_ref(), vectors.as_ref());
        vectors = scaled_columns(long, |column| 1.0 / values[column].sqrt());
    }
    Ok((values, vectors))
}
