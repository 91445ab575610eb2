//! The fitted methods of `subspace`.

mod training;

use std::collections::HashMap;

use anyhow::bail;
use pipeline::facedata::Kind;
use pipeline::{Recipe, Settings};
use pyo3::prelude::*;
use subspace::{MpcaProjection, Subspace};

pub use self::training::gamma;
use self::training::{Extras, Model, Training};
use crate::arrays::{Matrix, Table};
use crate::calls::{reserve, run};
use crate::pickles::{self, Reduced};

/// A fitted projection.
#[pyclass(frozen, module = "halfface._native")]
pub struct Projection(Model);

impl Projection {
    fn subspace(&self) -> Option<&Subspace> {
        match &self.0 {
            Model::Pca(model) => Some(model),
            Model::Lda(model) => Some(model),
            Model::Ica(model) => Some(model),
            Model::Wccn(model) => Some(model),
            Model::Lpp(model) => Some(model),
            _ => None,
        }
    }

    fn modes(&self) -> Option<&MpcaProjection> {
        match &self.0 {
            Model::Mpca(model) => Some(model),
            Model::MpcaLda(model) => Some(model.mpca()),
            Model::TwoDimensional(model) => Some(model),
            _ => None,
        }
    }

    fn mean(&self) -> &[f64] {
        let mean = self.subspace().map(Subspace::mean);
        mean.or(self.modes().map(MpcaProjection::mean))
            .unwrap_or_default()
    }
}

#[pymethods]
impl Projection {
    #[staticmethod]
    fn fit(
        python: Python<'_>,
        settings: Settings,
        extras: Extras,
        samples: Matrix<'_>,
        labels: Vec<usize>,
    ) -> PyResult<(Self, Option<Table>)> {
        let samples = &*samples.rows()?;
        run(python, || {
            let fitting = Recipe::from_settings(&settings, Kind::Photographs)?.fitting;
            let (model, codes) = Training {
                fitting,
                extras,
                samples,
                labels: &labels,
            }
            .fit()?;
            Ok((Self(model), codes.map(|codes| Table::of(&codes))))
        })
    }

    fn code_length(&self) -> usize {
        match &self.0 {
            Model::Kernel(model) => model.parts().1.offset().len(),
            Model::MpcaLda(model) => model.lda().basis().ncols(),
            _ if let Some(subspace) = self.subspace() => subspace.basis().ncols(),
            _ => self.modes().map_or(0, MpcaProjection::code_length),
        }
    }

    fn transform(&self, python: Python<'_>, samples: Matrix<'_>) -> PyResult<Table> {
        let samples = &*samples.rows()?;
        run(python, || {
            let widest = match &self.0 {
                Model::Kernel(model) => model.parts().1.basis().nrows(),
                _ => self
                    .modes()
                    .map_or(self.code_length(), MpcaProjection::code_length),
            };
            reserve(2.0 * samples.count() as f64 * widest as f64)?;
            Ok(Table::of(&match &self.0 {
                Model::Kernel(model) => model.transform(samples)?,
                Model::MpcaLda(model) => model.transform(samples)?,
                _ if let Some(subspace) = self.subspace() => subspace.transform(samples)?,
                _ if let Some(modes) = self.modes() => modes.transform(samples)?,
                _ => bail!("this model cannot transform"),
            }))
        })
    }

    fn inverse_transform(&self, python: Python<'_>, codes: Matrix<'_>) -> PyResult<Table> {
        let codes = &*codes.rows()?;
        run(python, || {
            reserve(2.0 * codes.count() as f64 * self.mean().len() as f64)?;
            Ok(Table::of(&match &self.0 {
                Model::MpcaLda(model) => model.inverse_transform(codes)?,
                _ if let Some(subspace) = self.subspace() => subspace.inverse_transform(codes)?,
                _ if let Some(modes) = self.modes() => modes.inverse_transform(codes)?,
                _ => bail!("a kernel method has no inverse"),
            }))
        })
    }

    /// The directions, one in each row. A method on images has the vertical ones and the horizontal ones.
    fn components(&self, python: Python<'_>) -> PyResult<Vec<Table>> {
        let mut bases = Vec::from_iter(self.subspace().map(Subspace::basis));
        if let Some((_, vertical, horizontal, _)) = self.modes().map(MpcaProjection::parts) {
            bases.extend([vertical, horizontal]);
        }
        run(python, || {
            Ok(bases
                .iter()
                .map(|basis| Table::of(&basis.transpose()))
                .collect())
        })
    }

    /// The short fitted attributes under scikit-learn's names, each as one row.
    fn vectors(&self) -> HashMap<&'static str, Table> {
        let mut vectors = vec![("mean_", self.mean())];
        match &self.0 {
            Model::Pca(model) => vectors.extend([
                ("explained_variance_", model.explained_variance()),
                (
                    "explained_variance_ratio_",
                    model.explained_variance_ratio(),
                ),
            ]),
            Model::Lda(model) => vectors.push((
                "explained_variance_ratio_",
                model.explained_variance_ratio(),
            )),
            Model::Mpca(model) => vectors.push(("explained_variance_", model.explained_variance())),
            _ => {}
        }
        let known = vectors.into_iter().filter(|(_, values)| !values.is_empty());
        known
            .map(|(name, values)| (name, Table::of_row(values)))
            .collect()
    }

    /// Whether ICA converged, and its iterations.
    fn convergence(&self) -> (bool, usize) {
        match &self.0 {
            Model::Ica(model) => (model.convergence.converged, model.convergence.iterations),
            _ => (true, 0),
        }
    }

    fn __reduce__<'py>(&self, python: Python<'py>) -> PyResult<Reduced<'py>> {
        pickles::reduce(python, &self.0, "restore_projection")
    }
}

#[pyfunction]
pub fn restore_projection(python: Python<'_>, bytes: &[u8]) -> PyResult<Projection> {
    pickles::restore(python, bytes).map(Projection)
}
