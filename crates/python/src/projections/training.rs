//! From the command's settings to the parameters of `subspace`.

use anyhow::{Result, bail};
use classify::Kernel;
use pipeline::{Fitting, Gamma, Method};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use subspace::{
    Architecture, Centering, Components, Decomposition, GaussianKernel, GramDecomposition, Ica,
    IcaModel, KernelProjection, Lda, LdaModel, Lpp, LppModel, Mat, Mpca, MpcaLda, MpcaLdaModel,
    MpcaModel, MpcaProjection, Pca, PcaModel, Rows, TwoDimensionalPca, Wccn, WccnModel,
};

use crate::calls::reserve;

#[derive(Serialize, Deserialize)]
pub enum Model {
    Pca(PcaModel),
    Lda(LdaModel),
    Ica(IcaModel),
    Wccn(WccnModel),
    Lpp(LppModel),
    Kernel(KernelProjection),
    Mpca(MpcaModel),
    MpcaLda(MpcaLdaModel),
    TwoDimensional(MpcaProjection),
}

/// The parameters that the command has no setting for.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Extras {
    height: usize,
    energy: Option<f64>,
    seed: u64,
    max_iterations: Option<usize>,
    /// Whether the training samples' codes are wanted, where fitting gives them for little.
    wants_codes: bool,
}

/// A model, and perhaps the codes of its training samples.
pub type Fitted = (Model, Option<Mat<f64>>);

/// What a method is fitted on, and how.
pub struct Training<'a> {
    pub fitting: Fitting,
    pub extras: Extras,
    pub samples: &'a dyn Rows,
    /// Numbered from 0 with no gap. Empty for a method that takes none.
    pub labels: &'a [usize],
}

impl Training<'_> {
    pub fn fit(&self) -> Result<Fitted> {
        let [count, width] = [self.samples.count(), self.samples.width()].map(|side| side as f64);
        match self.fitting.method {
            Method::Mpca | Method::MpcaLda | Method::TwoDimensionalPca => {
                let height = self.extras.height as f64;
                reserve(2.0 * count * width + 12.0 * height.max(width / height).powi(2))?;
                Ok((self.fit_to_images()?, None))
            }
            Method::Kpca | Method::Klda => {
                reserve(count * width + 6.0 * count * count)?;
                self.fit_kernel()
            }
            _ => {
                reserve(5.0 * count.min(width).powi(2))?;
                self.fit_linear()
            }
        }
    }

    /// Those that the command would keep.
    fn components(&self, available: usize) -> Components {
        let people = self.labels.iter().max().map_or(0, |last| last + 1);
        self.fitting
            .components_for(self.samples.count(), people, available.max(1))
    }

    fn principal_components(&self, energies: &[f64]) -> Result<Components> {
        let left = energies.get(self.fitting.drop..).unwrap_or_default();
        let count = self.components(left.len()).resolve(left)?;
        reserve(3.0 * count as f64 * self.samples.width().max(self.samples.count()) as f64)?;
        Ok(Components::Count(count))
    }

    fn pca(&self, components: Components) -> Pca {
        Pca {
            drop: self.fitting.drop,
            ..Pca::new(components)
        }
    }

    fn lda(&self, components: Components) -> Lda {
        Lda {
            drop: self.fitting.drop,
            shrinkage: self.fitting.shrinkage,
            ..Lda::new(components)
        }
    }

    fn fit_linear(&self) -> Result<Fitted> {
        let Fitting {
            method,
            drop,
            shrinkage,
            ..
        } = self.fitting;
        if self
            .labels
            .iter()
            .max()
            .is_some_and(|last| last + 1 == self.labels.len())
            && method != Method::Wccn
        {
            return Err(subspace::Error::NoWithinClassVariance.into());
        }
        let centering = if method == Method::Ica1 {
            Centering::OwnMean
        } else {
            Centering::MeanSample
        };
        let decomposed = &Decomposition::of_samples(self.samples, centering)?;
        let components = self.principal_components(decomposed.energies())?;
        let ica = |architecture| {
            let usual = Ica::new(components, architecture, self.fitting.ica);
            Ica {
                drop,
                seed: self.extras.seed,
                max_iterations: self.extras.max_iterations.unwrap_or(usual.max_iterations),
                ..usual
            }
        };
        let model = match method {
            Method::Pca if self.extras.wants_codes => {
                let (model, codes) = self.pca(components).fit_transform_decomposed(decomposed)?;
                return Ok((Model::Pca(model), Some(codes)));
            }
            Method::Pca => Model::Pca(self.pca(components).fit_decomposed(decomposed)?),
            Method::Lda => Model::Lda(
                self.lda(components)
                    .fit_decomposed(decomposed, self.labels)?,
            ),
            Method::Ica1 => Model::Ica(ica(Architecture::BasisImages).fit_decomposed(decomposed)?),
            Method::Ica2 => Model::Ica(ica(Architecture::Coefficients).fit_decomposed(decomposed)?),
            Method::Wccn => Model::Wccn(
                Wccn {
                    drop,
                    shrinkage,
                    ..Wccn::new(components)
                }
                .fit_decomposed(decomposed, self.labels)?,
            ),
            Method::Lpp => {
                Model::Lpp(Lpp { components, drop }.fit_decomposed(decomposed, self.labels)?)
            }
            _ => bail!("{method} has no estimator"),
        };
        Ok((model, None))
    }

    fn fit_kernel(&self) -> Result<Fitted> {
        let kernel = GaussianKernel::around(self.samples, gamma(&self.fitting, self.samples)?)?;
        let values = kernel.training_values();
        let decomposed = GramDecomposition::of_products(&values)?;
        let components = self.principal_components(decomposed.energies())?;
        let projection = match self.fitting.method {
            Method::Kpca => self.pca(components).fit_gram(&decomposed)?,
            _ => self.lda(components).fit_gram(&decomposed, self.labels)?,
        };
        let codes = self
            .extras
            .wants_codes
            .then(|| projection.transform_products(&values.transpose()))
            .transpose()?;
        Ok((Model::Kernel(kernel.then(projection)), codes))
    }

    fn fit_to_images(&self) -> Result<Model> {
        let height = self.extras.height;
        if self.fitting.method == Method::TwoDimensionalPca {
            let Components::Count(columns) = self.components(self.samples.width() / height.max(1))
            else {
                bail!("n_components should be a count of columns");
            };
            return Ok(Model::TwoDimensional(
                TwoDimensionalPca { height, columns }.fit(self.samples)?,
            ));
        }
        let mut mpca = Mpca::new(height);
        mpca.energy = self.extras.energy.unwrap_or(mpca.energy);
        let modes = &mpca.decompose(self.samples)?;
        mpca.components = self.components(modes.code_length());
        Ok(if self.fitting.method == Method::Mpca {
            Model::Mpca(mpca.fit_decomposed(modes, self.samples)?)
        } else {
            let Fitting {
                shrinkage, scaling, ..
            } = self.fitting;
            Model::MpcaLda(
                MpcaLda {
                    mpca,
                    shrinkage,
                    scaling,
                }
                .fit_decomposed(modes, self.samples, self.labels)?,
            )
        })
    }
}

pub fn gamma(fitting: &Fitting, samples: &dyn Rows) -> Result<f64> {
    match fitting.gamma {
        Gamma::Value(gamma) => Ok(gamma),
        Gamma::Scale if let Kernel::Rbf { gamma } = Kernel::scaled_to(samples)? => Ok(gamma),
        _ => bail!("gamma should be scale, auto or a positive number"),
    }
}
