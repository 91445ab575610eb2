//! Independent component analysis, in Bartlett's two architectures.

mod fastica;
mod infomax;
mod rotation;

use faer::{Mat, MatRef};

use crate::linalg::{Lu, scaled_columns};
use crate::{Centering, Components, Decomposition, Error, Projection, Rows};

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
pub struct Convergence {
    /// Whether it met its tolerance before its limit on iterations.
    pub converged: bool,
    /// The iterations it took.
    pub iterations: usize,
}

/// The parameters of ICA.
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
pub struct IcaFit {
    /// Maps a sample to its code.
    pub projection: Projection,
    /// How the solver ended. The projection is usable either way.
    pub convergence: Convergence,
}

impl Ica {
    /// ICA with seed 0, and at most 200 iterations of FastICA or 1000 of InfoMax.
    pub fn new(components: Components, architecture: Architecture, solver: IcaSolver) -> Self {
        let max_iterations = if solver == IcaSolver::FastIca { 200 } else { 1000 };
        Self { components, drop: 0, architecture, solver, seed: 0, max_iterations }
    }

    /// The centring that this architecture's decomposition must have.
    pub fn centering(&self) -> Centering {
        match self.architecture {
            Architecture::BasisImages => Centering::OwnMean,
            Architecture::Coefficients => Centering::MeanSample,
        }
    }

    /// Fits to `samples`.
    pub fn fit(&self, samples: &dyn Rows) -> Result<IcaFit, Error> {
        let decomposition = Decomposition::of_samples(samples, self.centering())?;
        let fit = self.fit_decomposed(&decomposition)?;
        Ok(IcaFit { projection: decomposition.for_samples(fit.projection)?, ..fit })
    }

    /// Fits to a decomposition of the samples.
    pub fn fit_decomposed(&self, decomposition: &Decomposition<'_>) -> Result<IcaFit, Error> {
        if decomposition.centering() != self.centering() {
            return Err(Error::Centering { needed: self.centering() });
        }
        let kept = decomposition.select(self.components, self.drop)?;
        let (projection, convergence) = match self.architecture {
            Architecture::Coefficients => {
                let (unmixing, convergence) =
                    self.unmix(decomposition.codes(kept.clone(), true)?.as_ref());
                (decomposition.axes(kept, true).then(unmixing.as_ref()), convergence)
            }
            // The basis images V are orthonormal with zero mean, so white up to a factor. With
            // independent images S = V A, a sample's reconstruction V p is S A⁻¹ p.
            Architecture::BasisImages => {
                let axes = decomposition.axes(kept, false);
                let images = decomposition.for_samples(axes.clone())?;
                let pixels = images.basis().nrows() as f64;
                let white = scaled_columns(images.basis().to_owned(), |_| pixels.sqrt());
                let (unmixing, convergence) = self.unmix(white.as_ref());
                (axes.then(Lu::of(unmixing.as_ref()).inverse().transpose()), convergence)
            }
        };
        Ok(IcaFit { projection, convergence })
    }

    /// The matrix A for which the columns of `white A` are independent.
    fn unmix(&self, white: MatRef<'_, f64>) -> (Mat<f64>, Convergence) {
        match self.solver {
            IcaSolver::FastIca => fastica::solve(white, self.seed, self.max_iterations),
            IcaSolver::InfoMax => infomax::solve(white, self.max_iterations),
        }
    }
}
