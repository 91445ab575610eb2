//! The classifiers of `classify`.

use anyhow::bail;
use classify::{
    Crc, CrcModel, Kernel, Metric, NearestMean, NearestNeighbour, NearestNeighbourModel, Rows, Svm,
    SvmClassifier,
};
use pipeline::facedata::Kind;
use pipeline::{Recipe, Settings, SvmKernel};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::arrays::{Matrix, Table};
use crate::calls::{reserve, run};
use crate::pickles::{self, Reduced};
use crate::projections::gamma;

#[derive(Serialize, Deserialize)]
enum Model {
    Nearest(NearestNeighbourModel),
    Svm(Box<SvmClassifier>),
    Crc(CrcModel),
    Mean(NearestMean),
}

/// A fitted classifier, whose labels are numbered from 0 with no gap.
#[pyclass(frozen, module = "halfface._native")]
#[derive(Serialize, Deserialize)]
pub struct Classifier {
    model: Model,
    /// How many values it holds for each probe while it scores.
    values_per_probe: usize,
}

fn fit(
    recipe: &Recipe,
    samples: &dyn Rows,
    labels: &[usize],
    weights: &[f64],
    columns: usize,
) -> anyhow::Result<Model> {
    let fitting = &recipe.fitting;
    let [count, width] = [samples.count(), samples.width()].map(|side| side as f64);
    Ok(match fitting.classifier {
        pipeline::Classifier::Svm => {
            reserve(2.0 * count * width + 4.0 * count * count)?;
            let kernel = match fitting.kernel {
                SvmKernel::Linear => Kernel::Linear,
                SvmKernel::Rbf => Kernel::Rbf {
                    gamma: gamma(fitting, samples)?,
                },
            };
            Model::Svm(
                Svm {
                    kernel,
                    c: fitting.cost,
                    balance: fitting.balance,
                }
                .fit_weighted(samples, labels, weights)?
                .into(),
            )
        }
        pipeline::Classifier::Crc => {
            reserve(2.0 * count * width + count.min(width).powi(2))?;
            Model::Crc(
                Crc {
                    ridge: fitting.ridge,
                }
                .fit(samples, labels)?,
            )
        }
        _ => {
            reserve(count * width)?;
            let metric = if let Metric::Columns(_) = recipe.metric {
                Metric::Columns(columns)
            } else {
                recipe.metric
            };
            Model::Nearest(NearestNeighbour::new(metric).fit(samples, labels)?)
        }
    })
}

#[pymethods]
impl Classifier {
    #[new]
    fn new(
        python: Python<'_>,
        settings: Settings,
        samples: Matrix<'_>,
        labels: Vec<usize>,
        weights: Vec<f64>,
        columns: usize,
    ) -> PyResult<Self> {
        let samples = &*samples.rows()?;
        run(python, || {
            let model = fit(
                &Recipe::from_settings(&settings, Kind::Photographs)?,
                samples,
                &labels,
                &weights,
                columns,
            )?;
            let classes = labels.iter().max().map_or(0, |last| last + 1);
            let values_per_probe = 2 * classes
                + if let Model::Svm(_) = model {
                    labels.len()
                } else {
                    0
                };
            Ok(Self {
                model,
                values_per_probe,
            })
        })
    }

    /// The one that follows LDA.
    #[staticmethod]
    fn nearest_mean(python: Python<'_>, codes: Matrix<'_>, labels: Vec<usize>) -> PyResult<Self> {
        let codes = &*codes.rows()?;
        let values_per_probe = 2 * labels.iter().max().map_or(0, |last| last + 1);
        run(python, || {
            Ok(Self {
                model: Model::Mean(NearestMean::fit(codes, &labels)?),
                values_per_probe,
            })
        })
    }

    /// A row for each probe and a column for each class. Less is more alike.
    fn scores(&self, python: Python<'_>, probes: Matrix<'_>) -> PyResult<Table> {
        let probes = &*probes.rows()?;
        run(python, || {
            reserve(probes.count() as f64 * self.values_per_probe as f64)?;
            Ok(match &self.model {
                Model::Nearest(model) => Table::of(&model.scores(probes)?),
                Model::Svm(model) => Table::of(&model.scores(probes)?),
                Model::Crc(model) => Table::of(&model.scores(probes)?),
                Model::Mean(model) => Table::of(&model.scores(probes)?),
            })
        })
    }

    /// The distances and the rows of each probe's `count` nearest training samples.
    fn neighbours(
        &self,
        python: Python<'_>,
        probes: Matrix<'_>,
        count: i64,
    ) -> PyResult<(Table, Table<i64>)> {
        let probes = &*probes.rows()?;
        run(python, || {
            let Model::Nearest(model) = &self.model else {
                bail!("only nearest neighbour has neighbours")
            };
            if !(1..=model.gallery().count() as i64).contains(&count) {
                bail!(
                    "n_neighbors is {count}, but must be from 1 to {}",
                    model.gallery().count()
                );
            }
            reserve(4.0 * probes.count() as f64 * count as f64)?;
            let nearest = model.gallery().nearest(probes, count as usize)?;
            let (distances, rows) = nearest
                .iter()
                .flatten()
                .map(|neighbour| (f64::from(neighbour.distance), neighbour.index as i64))
                .unzip();
            let shape = [probes.count(), count as usize];
            Ok((
                Table {
                    values: distances,
                    shape,
                },
                Table {
                    values: rows,
                    shape,
                },
            ))
        })
    }

    fn __reduce__<'py>(&self, python: Python<'py>) -> PyResult<Reduced<'py>> {
        pickles::reduce(python, self, "restore_classifier")
    }
}

#[pyfunction]
pub fn restore_classifier(python: Python<'_>, bytes: &[u8]) -> PyResult<Classifier> {
    pickles::restore(python, bytes)
}
