//! Within-class covariance normalisation (Hatch, Kajarekar and Stolcke 2006).
//!
//! With W the scatter within classes and T the total scatter, it whitens by
//! (1 - s) W + s mean(diag W) I + damping T.

use crate::model::is_a_subspace;
use crate::spectrum::Spectrum;
use crate::whitening::{Directions, Whitening};
use crate::{
    Centering, Components, Decomposition, Error, GramDecomposition, GramProjection, Projection,
    Rows, Scaling, Subspace,
};

/// The parameters of WCCN. It shrinks what varies within a person, such as the light, and keeps
/// every direction. That serves people who were not in the training set better than LDA does.
///
/// ```
/// use subspace::{Components, Wccn};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, labels) = faces.matrix(split.train(), Clone::clone)?;
///
/// let wccn = Wccn::new(Components::Count(100)).fit(&train, &labels)?;
/// assert!(wccn.is_within_class());
/// assert_eq!(wccn.transform(&train)?.ncols(), 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wccn {
    /// How many principal components are whitened.
    pub components: Components,
    /// How many leading principal components to leave out.
    pub drop: usize,
    /// From 0 to 1: how far W is shrunk towards a sphere.
    pub shrinkage: f64,
    /// From 0 to 1: the share of the total scatter that is added. It damps the few directions that
    /// set the training classes furthest apart, which other classes do not share.
    pub damping: f64,
    /// The length of each direction.
    pub scaling: Scaling,
}

/// What was whitened, and by which scatter.
struct Axes {
    projection: Projection,
    is_within_class: bool,
}

impl Wccn {
    /// WCCN on that many principal components, with a shrinkage of 0.5 and a damping of 0.1.
    pub fn new(components: Components) -> Self {
        Self {
            components,
            drop: 0,
            shrinkage: 0.5,
            damping: 0.1,
            scaling: Scaling::WithinClass,
        }
    }

    /// Fits to `samples`, with one label each. Where no class has two different samples, the total
    /// scatter stands in for W, and [`WccnModel::is_within_class`] says so.
    pub fn fit(&self, samples: &dyn Rows, labels: &[usize]) -> Result<WccnModel, Error> {
        self.fit_decomposed(
            &Decomposition::of_samples(samples, Centering::MeanSample)?,
            labels,
        )
    }

    /// Fits to a decomposition of the samples.
    pub fn fit_decomposed(
        &self,
        decomposition: &Decomposition<'_>,
        labels: &[usize],
    ) -> Result<WccnModel, Error> {
        let Axes {
            projection,
            is_within_class,
        } = self.axes(&decomposition.spectrum, labels)?;
        Ok(WccnModel {
            subspace: decomposition.subspace(projection)?,
            is_within_class,
        })
    }

    /// Fits to a decomposition of the samples' inner products.
    pub fn fit_gram(
        &self,
        gram: &GramDecomposition<'_>,
        labels: &[usize],
    ) -> Result<GramProjection, Error> {
        Ok(GramProjection(
            self.axes(&gram.spectrum, labels)?.projection,
        ))
    }

    fn axes(&self, spectrum: &Spectrum<'_>, labels: &[usize]) -> Result<Axes, Error> {
        let Self {
            components,
            drop,
            shrinkage,
            damping,
            scaling,
        } = *self;
        let whitening = Whitening {
            components,
            drop,
            shrinkage,
            damping,
            scaling,
            directions: Directions::All,
        };
        match whitening.fit(spectrum, labels) {
            Err(Error::NoWithinClassVariance) => Ok(Axes {
                projection: spectrum.axes(spectrum.select(components, drop)?, true),
                is_within_class: false,
            }),
            whitened => Ok(Axes {
                projection: whitened?.axes,
                is_within_class: true,
            }),
        }
    }
}

/// A fitted WCCN.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WccnModel {
    subspace: Subspace,
    is_within_class: bool,
}

is_a_subspace!(WccnModel);

impl WccnModel {
    /// False if no class had two different samples, so that this is whitened PCA.
    pub fn is_within_class(&self) -> bool {
        self.is_within_class
    }
}
