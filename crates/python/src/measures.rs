//! Curves and tests, from `eval`.

use anyhow::{Context, ensure};
use eval::{Evaluation, Jackknife};
use pyo3::prelude::*;

use crate::arrays::Matrix;
use crate::calls::{reserve, run};

fn evaluate(
    python: Python<'_>,
    distances: &Matrix<'_>,
    gallery: &[usize],
    truth: &[usize],
) -> PyResult<Evaluation> {
    let distances = &*distances.rows()?;
    run(python, || {
        reserve(distances.count() as f64 * distances.width() as f64)?;
        let mut rows = vec![vec![0.0; distances.width()]; distances.count()];
        for (place, row) in rows.iter_mut().enumerate() {
            distances.read(place, 0, row);
        }
        Ok(Evaluation::new(&rows, gallery, truth)?)
    })
}

#[pyfunction]
pub fn cmc(
    python: Python<'_>,
    distances: Matrix<'_>,
    gallery: Vec<usize>,
    truth: Vec<usize>,
) -> PyResult<Vec<f64>> {
    Ok(evaluate(python, &distances, &gallery, &truth)?.cmc.rates())
}

/// The false accepts, the true accepts and the equal error rate.
#[pyfunction]
pub fn roc(
    python: Python<'_>,
    distances: Matrix<'_>,
    gallery: Vec<usize>,
    truth: Vec<usize>,
) -> PyResult<(Vec<f64>, Vec<f64>, Option<f64>)> {
    let roc = evaluate(python, &distances, &gallery, &truth)?.roc;
    let (false_accepts, true_accepts) = roc
        .curve()
        .iter()
        .map(|point| (point.false_accepts, point.true_accepts))
        .unzip();
    Ok((false_accepts, true_accepts, roc.equal_error_rate()))
}

/// Python gets it as a dictionary.
#[derive(IntoPyObject)]
pub struct PairedTest {
    gain: f64,
    low: f64,
    high: f64,
    people_p: f64,
    mcnemar_p: f64,
}

#[pyfunction]
pub fn paired_test(
    python: Python<'_>,
    truth: Vec<usize>,
    first: Vec<usize>,
    second: Vec<usize>,
) -> PyResult<PairedTest> {
    run(python, || {
        ensure!(
            first.len() == truth.len() && second.len() == truth.len(),
            "both need one prediction for each of the {} probes",
            truth.len()
        );
        let [one, other] =
            [&first, &second].map(|predicted| Jackknife::of_predictions(&truth, predicted));
        let difference = one
            .against(&other)
            .context("a test over people needs at least three of them")?;
        let outcomes = (0..truth.len())
            .map(|probe| (first[probe] == truth[probe], second[probe] == truth[probe]));
        Ok(PairedTest {
            gain: difference.mean,
            low: difference.interval.low,
            high: difference.interval.high,
            people_p: difference.p,
            mcnemar_p: eval::mcnemar_of(outcomes),
        })
    })
}

#[pyfunction]
pub fn holm(p_values: Vec<f64>) -> Vec<f64> {
    eval::holm(&p_values, p_values.len())
}
