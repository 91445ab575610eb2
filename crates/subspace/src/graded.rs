//! Principal components of features that are in very different units.
//!
//! An eigensolver's error is a share of the largest eigenvalue, so one feature in small units hides
//! the components of all the others. LDA and whitening do not depend on units, and need them all.
//!
//! The rank is therefore taken from the correlations, which have no units. The components are then
//! found level by level: those that stand well above the error are kept, and the scatter is
//! decomposed again in the space that is left.

use faer::{Mat, MatRef};

use crate::Error;
use crate::eigen::Eigen;
use crate::linalg::multiply;

/// Features whose scatters differ by more than this are in different units.
const GRADED: f64 = 1e7;
/// An eigenvalue of this share of its level's largest has ten good digits.
const TRUSTED: f64 = 1e-6;

/// The components of `count` samples with this `mean` and the lower triangle of this `scatter`.
/// Nothing if one decomposition is enough.
pub(crate) fn eigen(
    scatter: MatRef<'_, f64>,
    mean: &[f64],
    count: usize,
) -> Result<Option<Eigen>, Error> {
    // What the rounding of its mean could leave in a feature that does not vary.
    let rounding = |at: usize| (f64::EPSILON * count as f64 * mean[at]).powi(2);
    let varying: Vec<usize> = (0..mean.len())
        .filter(|&at| scatter[(at, at)] > rounding(at))
        .collect();
    let own = || varying.iter().map(|&at| scatter[(at, at)]);
    if own().fold(0.0, f64::max) <= GRADED * own().fold(f64::MAX, f64::min) {
        return Ok(None);
    }
    let size = varying.len();
    let scatter = Mat::from_fn(size, size, |i, j| {
        scatter[(varying[i.max(j)], varying[i.min(j)])]
    });
    let deviations: Vec<f64> = own().map(f64::sqrt).collect();
    let correlations = Mat::from_fn(size, size, |i, j| {
        scatter[(i, j)] / deviations[i] / deviations[j]
    });
    let rank = Eigen::of(correlations)?
        .without_noise(size as f64)
        .values
        .len();

    let (mut values, mut vectors) = (Vec::new(), Mat::zeros(mean.len(), rank));
    let mut left = Mat::<f64>::identity(size, size);
    while values.len() < rank {
        let images = multiply(scatter.as_ref(), left.as_ref());
        let level = Eigen::of(multiply(left.transpose(), images.as_ref()))?;
        let trusted = level
            .values
            .partition_point(|&value| value > TRUSTED * level.values[0].abs());
        if trusted == 0 {
            break;
        }
        let directions = multiply(left.as_ref(), level.vectors(0..left.ncols()).as_ref());
        for (column, &value) in level.values[..trusted.min(rank - values.len())]
            .iter()
            .enumerate()
        {
            for (row, &feature) in varying.iter().enumerate() {
                vectors[(feature, values.len())] = directions[(row, column)];
            }
            values.push(value);
        }
        left = directions
            .subcols(trusted, left.ncols() - trusted)
            .to_owned();
    }
    Ok(Some(Eigen::from_pairs(values, vectors)))
}
