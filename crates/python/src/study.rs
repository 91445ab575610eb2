//! Estimators' answers on shared splits, gathered into a report.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use experiment::{Collection, Contents, Grid, Output};
use pipeline::facedata::{Dataset, Score, Verdict};
use pyo3::prelude::*;
use report::Report;
use serde_json::{Map, Value};

use crate::arrays::Matrix;
use crate::calls::{reserve, run};
use crate::data::{Asked, Data};

/// What one row of a table of scores takes, in doubles.
const SCORE_DOUBLES: f64 = 40.0;

/// Answers that are being gathered.
#[pyclass(module = "halfface._native")]
pub struct Study {
    data: Py<Data>,
    collection: Collection,
    output: Option<Output>,
    /// Those of the estimator whose turn it is.
    rows: Vec<Score>,
}

fn row(dataset: &Dataset, repeat: usize, probe: usize, verdict: Verdict) -> Result<Score> {
    let sample = dataset
        .samples()
        .get(probe)
        .context("a probe is none of the samples")?;
    Ok(Score {
        line: 0,
        method: None,
        repeat,
        image: sample.name.clone(),
        subject: dataset.people()[sample.person].clone(),
        verdict,
    })
}

#[pymethods]
impl Study {
    /// Claims the folder `out` first, so that no long run ends on one that cannot be written.
    #[new]
    fn new(
        python: Python<'_>,
        data: Py<Data>,
        asked: Asked,
        out: Option<PathBuf>,
    ) -> PyResult<Self> {
        let (collection, output) = run(python, || {
            let data = data.get();
            let (splits, protocol) = data.divide(&asked)?;
            let output = out
                .map(|out| Output::open(&out, Contents::Report, data.input.as_slice()))
                .transpose()?;
            Ok((
                Collection::on_splits(&data.dataset, &protocol, &splits)?,
                output,
            ))
        })?;
        Ok(Self {
            data,
            collection,
            output,
            rows: Vec::new(),
        })
    }

    /// `scores` has a row for each of the `probes` and a column for each of the `people`. More is more alike.
    fn add_scores(
        &mut self,
        python: Python<'_>,
        repeat: usize,
        probes: Vec<usize>,
        people: Vec<usize>,
        scores: Matrix<'_>,
    ) -> PyResult<()> {
        let scores = &*scores.rows()?;
        let dataset = &self.data.get().dataset;
        run(python, || {
            anyhow::ensure!(
                [scores.count(), scores.width()] == [probes.len(), people.len()],
                "the estimator must give one score for each probe and each class"
            );
            reserve(SCORE_DOUBLES * (probes.len() * people.len()) as f64)?;
            let mut values = vec![0.0; people.len()];
            for (place, &probe) in probes.iter().enumerate() {
                scores.read(place, 0, &mut values);
                for (&person, score) in people.iter().zip(&values) {
                    let candidate = dataset
                        .people()
                        .get(person)
                        .context("a class is none of the people")?
                        .clone();
                    let distance = if score.is_nan() {
                        f64::INFINITY
                    } else {
                        0.0 - score
                    };
                    self.rows.push(row(
                        dataset,
                        repeat,
                        probe,
                        Verdict::Distance {
                            candidate,
                            gallery_image: None,
                            distance,
                        },
                    )?);
                }
            }
            Ok(())
        })
    }

    fn add_predictions(
        &mut self,
        python: Python<'_>,
        repeat: usize,
        probes: Vec<usize>,
        predicted: Vec<usize>,
    ) -> PyResult<()> {
        let dataset = &self.data.get().dataset;
        run(python, || {
            for (probe, person) in probes.into_iter().zip(predicted) {
                let name = dataset
                    .people()
                    .get(person)
                    .context("a prediction is none of the people")?;
                self.rows.push(row(
                    dataset,
                    repeat,
                    probe,
                    Verdict::Predicted(name.clone()),
                )?);
            }
            Ok(())
        })
    }

    /// Takes the answers since the last call as those of one method.
    fn name_answers(&mut self, python: Python<'_>, name: &str) -> PyResult<()> {
        let mut rows = std::mem::take(&mut self.rows);
        run(python, || {
            for row in &mut rows {
                row.method = Some(name.into());
            }
            Ok(self.collection.add_scores(Path::new(name), &rows)?)
        })
    }

    /// Writes the report, and gives the JSON of its findings and its main tables.
    fn finish(&mut self, python: Python<'_>, baseline: Option<&str>) -> PyResult<String> {
        run(python, || {
            let mut tests = Grid::default();
            if let Some(name) = baseline {
                tests.test_against(name);
            }
            let results = std::mem::take(&mut self.collection).finish(&tests)?;
            if let Some(output) = self.output.take() {
                report::write(&results, output)?;
            }
            let report = Report::of(&results, false);
            let mut parts = Map::from_iter([("findings".into(), Value::from(report.findings))]);
            for sheet in report.sections.iter().flat_map(|section| &section.tables) {
                parts.insert(
                    sheet.title.split(':').next().unwrap_or_default().into(),
                    sheet.in_plain_numbers().to_json(),
                );
            }
            Ok(Value::from(parts).to_string())
        })
    }

    /// Lets go of the output folder.
    fn close(&mut self) {
        self.output = None;
    }
}
