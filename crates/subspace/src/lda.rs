//! Linear discriminant analysis after PCA (Fisherfaces).
//!
//! It maximises wᵀ B w / wᵀ W w, with B the scatter between classes and W the scatter within
//! them. Whitening by W turns that into finding the principal axes of the class means.

use std::collections::BTreeMap;

use faer::{Mat, MatRef};

use crate::eigen::Eigen;
use crate::linalg::{add_outer_products, multiply, scaled_columns};
use crate::{Centering, Components, Decomposition, Error, Projection, Rows};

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
pub enum Directions {
    /// Those that separate the class means: at most one fewer than there are classes.
    Discriminant,
    /// All, whitened within classes. This serves classes that were not in the training set better.
    All,
}

/// The parameters of LDA.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lda {
    /// How many principal components LDA sees. Without shrinkage, keep well under the number of
    /// samples less the number of classes, or it overfits.
    pub components: Components,
    /// How many leading principal components to leave out.
    pub drop: usize,
    /// From 0 to 1: W becomes (1 - s) W + s mean(diag W) I.
    pub shrinkage: f64,
    /// The length of each direction.
    pub scaling: Scaling,
    /// Which directions to keep.
    pub directions: Directions,
}

impl Lda {
    /// LDA on that many principal components, without shrinkage.
    pub fn new(components: Components) -> Self {
        let (scaling, directions) = (Scaling::WithinClass, Directions::Discriminant);
        Self { components, drop: 0, shrinkage: 0.0, scaling, directions }
    }

    /// Fits to `samples`, with one label each.
    pub fn fit(&self, samples: &dyn Rows, labels: &[usize]) -> Result<Projection, Error> {
        let decomposition = Decomposition::of_samples(samples, Centering::MeanSample)?;
        decomposition.for_samples(self.fit_decomposed(&decomposition, labels)?)
    }

    /// Fits to a decomposition of the samples.
    pub fn fit_decomposed(
        &self,
        decomposition: &Decomposition<'_>,
        labels: &[usize],
    ) -> Result<Projection, Error> {
        Error::check_shape("the number of labels", decomposition.count(), labels.len())?;
        if !(0.0..=1.0).contains(&self.shrinkage) {
            return Err(Error::Parameter {
                name: "shrinkage",
                value: self.shrinkage,
                allowed: "0 to 1",
            });
        }
        let kept = decomposition.select(self.components, self.drop)?;
        let codes = decomposition.codes(kept.clone(), false)?;
        let classes = Classes::of(codes.as_ref(), labels);
        let mut map = self.whitening(&classes, codes.squared_norm_l2())?;
        if self.directions == Directions::Discriminant {
            map = multiply(map.as_ref(), between_class_axes(&classes, map.as_ref())?.as_ref());
        }
        if self.scaling == Scaling::UnitLength {
            map = scaled_columns(map.as_ref(), |column| 1.0 / map.col(column).norm_l2());
        }
        Ok(decomposition.axes(kept, false).then(map.as_ref()))
    }

    /// The map under which the shrunk within-class covariance is the identity. Directions in
    /// which no class varies are left out, as scikit-learn does.
    fn whitening(&self, classes: &Classes, energy: f64) -> Result<Mat<f64>, Error> {
        let (count, width) = classes.deviations.shape();
        let mut within = Mat::zeros(width, width);
        add_outer_products(within.as_mut(), classes.deviations.transpose());
        let mean = within.diagonal().column_vector().sum() / width as f64;
        within *= faer::Scale(1.0 - self.shrinkage);
        (0..width).for_each(|index| within[(index, index)] += self.shrinkage * mean);
        let eigen = Eigen::of(within.as_ref())?.without_noise(energy);
        if eigen.values.is_empty() {
            return Err(Error::NoWithinClassVariance);
        }
        let freedom = (count - classes.sizes.len()) as f64;
        Ok(scaled_columns(eigen.vectors.as_ref(), |column| (freedom / eigen.values[column]).sqrt()))
    }
}

/// The principal axes of the whitened class means, each weighted by its size.
fn between_class_axes(classes: &Classes, whitening: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    if classes.sizes.len() < 2 {
        return Err(Error::OneClass);
    }
    let means = multiply(whitening.transpose(), classes.means.transpose());
    let means = scaled_columns(means.as_ref(), |class| classes.sizes[class].sqrt());
    let few_classes = means.ncols() < means.nrows();
    let factor = if few_classes { means.transpose() } else { means.as_ref() };
    let mut scatter = Mat::zeros(factor.nrows(), factor.nrows());
    add_outer_products(scatter.as_mut(), factor);
    let eigen = Eigen::of(scatter.as_ref())?.without_noise(means.squared_norm_l2());
    let vectors = eigen.vectors.subcols(0, eigen.values.len().min(classes.sizes.len() - 1));
    match (vectors.ncols(), few_classes) {
        (0, _) => Err(Error::NoVariance),
        (_, false) => Ok(vectors.to_owned()),
        (_, true) => {
            let axes = multiply(means.as_ref(), vectors);
            Ok(scaled_columns(axes.as_ref(), |column| 1.0 / eigen.values[column].sqrt()))
        }
    }
}

/// Centred samples, split into class means and deviations from them.
pub(crate) struct Classes {
    pub sizes: Vec<f64>,
    pub means: Mat<f64>,
    pub deviations: Mat<f64>,
}

impl Classes {
    pub(crate) fn of(samples: MatRef<'_, f64>, labels: &[usize]) -> Self {
        let mut indices = BTreeMap::new();
        let mut sizes = Vec::new();
        let classes: Vec<usize> = (labels.iter())
            .map(|label| {
                let class = *indices.entry(label).or_insert(sizes.len());
                sizes.resize(indices.len(), 0.0);
                sizes[class] += 1.0;
                class
            })
            .collect();
        let mut means = Mat::zeros(sizes.len(), samples.ncols());
        let mut deviations = samples.to_owned();
        for column in 0..samples.ncols() {
            let (means, values) =
                (means.col_as_slice_mut(column), deviations.col_as_slice_mut(column));
            classes
                .iter()
                .zip(&*values)
                .for_each(|(&class, value)| means[class] += value / sizes[class]);
            classes.iter().zip(values).for_each(|(&class, value)| *value -= means[class]);
        }
        Self { sizes, means, deviations }
    }
}
