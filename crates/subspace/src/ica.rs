//! Independent component analysis, in Bartlett's two architectures.

mod fastica;
mod infomax;
mod rotation;

use faer::{Mat, MatRef};

use crate::linalg::{Lu, scaled_columns};
use crate::model::is_a_subspace;
use crate::spectrum::Spectrum;
use crate::{
    Centering, Components, Decomposition, Error, GramDecomposition, GramProjection, Projection,
    Rows, Subspace,
};

/// What is made independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    /// ICA I: the basis images, with pixels as the observations. It starts from PCA I.
    BasisImages,
    /// ICA II: the values of the code, with samples as the observations. It starts from PCA II.
    /// This is ICA as used for separating sources.
    Coefficients,
}

/// How independence is sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IcaSolver {
    /// The rotation that makes each source least Gaussian by the log cosh contrast.
    FastIca,
    /// The unmixing under which logistic sources are most likely.
    InfoMax,
}

/// How an iterative solver ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Convergence {
    /// Whether it met its tolerance before its limit on iterations.
    pub converged: bool,
    /// The iterations it took.
    pub iterations: usize,
}

/// The parameters of ICA, which unmixes the principal components into independent ones.
///
/// ```
/// use subspace::{Architecture, Components, Ica, IcaSolver};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, _) = faces.matrix(split.train(), Clone::clone)?;
///
/// let ica = Ica::new(Components::Count(10), Architecture::BasisImages, IcaSolver::InfoMax);
/// let ica = ica.fit(&train)?;
/// assert!(ica.convergence.converged);
/// assert_eq!(ica.components().shape(), (10, 64 * 80));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ica {
    /// How many principal components to unmix.
    pub components: Components,
    /// How many leading principal components to leave out.
    pub drop: usize,
    /// What is made independent.
    pub architecture: Architecture,
    /// How independence is sought.
    pub solver: IcaSolver,
    /// Seeds FastICA's first rotation. InfoMax starts from the principal components.
    pub seed: u64,
    /// The limit on iterations.
    pub max_iterations: usize,
}

/// A fitted ICA.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct IcaModel {
    subspace: Subspace,
    /// How the solver ended. The model is usable either way.
    pub convergence: Convergence,
}

is_a_subspace!(IcaModel);

/// ICA, fitted from inner products.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GramIca {
    /// Maps a sample's inner products to its code.
    pub projection: GramProjection,
    /// How the solver ended. The projection is usable either way.
    pub convergence: Convergence,
}

impl Ica {
    /// ICA with seed 0, and at most 200 iterations of FastICA or 1000 of InfoMax.
    pub fn new(components: Components, architecture: Architecture, solver: IcaSolver) -> Self {
        let max_iterations = if solver == IcaSolver::FastIca {
            200
        } else {
            1000
        };
        Self {
            components,
            drop: 0,
            architecture,
            solver,
            seed: 0,
            max_iterations,
        }
    }

    /// The centring that this architecture's decomposition must have.
    pub fn centering(&self) -> Centering {
        match self.architecture {
            Architecture::BasisImages => Centering::OwnMean,
            Architecture::Coefficients => Centering::MeanSample,
        }
    }

    /// Fits to `samples`.
    pub fn fit(&self, samples: &dyn Rows) -> Result<IcaModel, Error> {
        self.fit_decomposed(&Decomposition::of_samples(samples, self.centering())?)
    }

    /// Fits to a decomposition of the samples.
    pub fn fit_decomposed(&self, decomposition: &Decomposition<'_>) -> Result<IcaModel, Error> {
        let (axes, convergence) = self.axes(&decomposition.spectrum)?;
        Ok(IcaModel {
            subspace: decomposition.subspace(axes)?,
            convergence,
        })
    }

    /// Fits to a decomposition of the samples' inner products.
    pub fn fit_gram(&self, gram: &GramDecomposition<'_>) -> Result<GramIca, Error> {
        let (axes, convergence) = self.axes(&gram.spectrum)?;
        Ok(GramIca {
            projection: GramProjection(axes),
            convergence,
        })
    }

    fn axes(&self, spectrum: &Spectrum<'_>) -> Result<(Projection, Convergence), Error> {
        if spectrum.centering() != self.centering() {
            return Err(Error::Centering {
                needed: self.centering(),
            });
        }
        let kept = spectrum.select(self.components, self.drop)?;
        Ok(match self.architecture {
            Architecture::Coefficients => {
                let (unmixing, convergence) =
                    self.unmix(spectrum.codes(kept.clone(), true)?.as_ref());
                (
                    spectrum.axes(kept, true).then(unmixing.as_ref()),
                    convergence,
                )
            }
            // The basis images V are orthonormal with zero mean, so white up to a factor. With
            // independent images S = V A, a sample's reconstruction V p is S A⁻¹ p.
            Architecture::BasisImages => {
                let axes = spectrum.axes(kept, false);
                let images = spectrum.for_samples(axes.clone())?;
                let pixels = images.basis().nrows() as f64;
                let white = scaled_columns(images.basis().to_owned(), |_| pixels.sqrt());
                let (unmixing, convergence) = self.unmix(white.as_ref());
                (
                    axes.then(Lu::of(unmixing.as_ref()).inverse().transpose()),
                    convergence,
                )
            }
        })
    }

    /// The matrix A for which the columns of `white A` are independent.
    fn unmix(&self, white: MatRef<'_, f64>) -> (Mat<f64>, Convergence) {
        match self.solver {
            IcaSolver::FastIca => fastica::solve(white, self.seed, self.max_iterations),
            IcaSolver::InfoMax => infomax::solve(white, self.max_iterations),
        }
    }
}
