//! The classifier that follows LDA: each class is a round Gaussian about its mean, and all have one variance.
//!
//! A probe x belongs to the class k with the least |x - μₖ|² / 2σ² - ln πₖ, where πₖ is the class's
//! share of the training samples. That is the negated logarithm of its probability, up to a constant.

use crate::classes::Classes;
use crate::{Error, Gallery, Metric, Rows};

/// A fitted nearest-mean classifier.
///
/// ```
/// let samples = vec![vec![0.0], vec![2.0], vec![10.0], vec![12.0]];
/// let model = classify::NearestMean::fit(&samples, &[7, 7, 9, 9])?;
/// let scores = model.scores(&vec![vec![5.0]])?;
/// assert!((scores[0][1] - scores[0][0] - (36.0 - 16.0) / 2.0).abs() < 1e-4);
/// # Ok::<(), classify::Error>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NearestMean {
    means: Gallery,
    log_priors: Vec<f32>,
    variance: f32,
}

impl NearestMean {
    /// Fits to `samples`, with one label each. σ² is the variance about the means, with n as the divisor.
    pub fn fit(samples: &dyn Rows, labels: &[usize]) -> Result<Self, Error> {
        Error::check_shape("the number of labels", samples.count(), labels.len())?;
        let classes = Classes::of(labels);
        let mut sizes = vec![0.0; classes.labels.len()];
        let mut means = vec![vec![0.0; samples.width()]; sizes.len()];
        let mut values = vec![0.0; samples.width()];
        let mut squares = 0.0;
        for (row, &class) in classes.of_sample.iter().enumerate() {
            samples.read(row, 0, &mut values);
            sizes[class] += 1.0;
            // Welford's update, which loses no digits to a distant mean.
            for (mean, value) in means[class].iter_mut().zip(&values) {
                let offset = value - *mean;
                *mean += offset / sizes[class];
                squares += offset * (value - *mean);
            }
        }
        let means = Gallery::new(&means, Metric::L2)?;
        let count = samples.count() as f64;
        let variance = (squares / (count * samples.width() as f64)) as f32;
        if variance == 0.0 {
            return Err(Error::NoVariance);
        }
        Ok(Self {
            means,
            log_priors: sizes
                .iter()
                .map(|size| (size / count).ln() as f32)
                .collect(),
            variance,
        })
    }

    /// For each probe, that sum for each class, in ascending order of their labels. Less is more alike.
    pub fn scores(&self, probes: &dyn Rows) -> Result<Vec<Vec<f32>>, Error> {
        let score = |(distance, log_prior): (&f32, &f32)| {
            distance * distance / (2.0 * self.variance) - log_prior
        };
        let parts = self
            .means
            .fold_distances(probes, Vec::new, |rows, _, distances| {
                rows.push(distances.iter().zip(&self.log_priors).map(score).collect());
            })?;
        Ok(parts.into_iter().flatten().collect())
    }
}
