//! The nearest-neighbour classifier.

use crate::classes::Classes;
use crate::{Error, Gallery, Metric, Rows};

/// The parameters of the classifier that gives a probe the label of its nearest training sample.
///
/// ```
/// use classify::{Metric, NearestNeighbour};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, labels) = faces.matrix(split.train(), Clone::clone)?;
/// let (probes, truth) = faces.matrix(split.probes(), Clone::clone)?;
///
/// let nearest = NearestNeighbour::new(Metric::L1).fit(&train, &labels)?;
/// assert_eq!(nearest.predict(&train)?, labels);
/// assert_eq!(nearest.scores(&probes)?[0].len(), nearest.classes().len());
/// assert_eq!(nearest.predict(&probes)?.len(), truth.len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NearestNeighbour {
    /// The distance between samples.
    pub metric: Metric,
}

/// A fitted nearest-neighbour classifier.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NearestNeighbourModel {
    gallery: Gallery,
    labels: Vec<usize>,
}

impl NearestNeighbour {
    /// A classifier with that distance.
    pub fn new(metric: Metric) -> Self {
        Self { metric }
    }

    /// Keeps `samples`, with one label each.
    pub fn fit(
        &self,
        samples: &dyn Rows,
        labels: &[usize],
    ) -> Result<NearestNeighbourModel, Error> {
        let model = NearestNeighbourModel {
            gallery: Gallery::new(samples, self.metric)?,
            labels: labels.into(),
        };
        model.check().map(|()| model)
    }
}

impl NearestNeighbourModel {
    /// The training samples, which can also be searched for several neighbours.
    pub fn gallery(&self) -> &Gallery {
        &self.gallery
    }

    /// The distinct labels, in ascending order.
    pub fn classes(&self) -> Vec<usize> {
        Classes::of(&self.labels).labels
    }

    /// The label of each probe's nearest training sample, or of the first of those tied.
    pub fn predict(&self, probes: &dyn Rows) -> Result<Vec<usize>, Error> {
        self.check()?;
        let nearest = self.gallery.nearest(probes, 1)?;
        Ok(nearest
            .iter()
            .flatten()
            .map(|neighbour| self.labels[neighbour.index])
            .collect())
    }

    /// For each probe, its distance to each training sample.
    pub fn distances(&self, probes: &dyn Rows) -> Result<Vec<Vec<f32>>, Error> {
        self.map_distances(probes, <[f32]>::to_vec)
    }

    /// For each probe, its least distance to each of the [`Self::classes`].
    pub fn scores(&self, probes: &dyn Rows) -> Result<Vec<Vec<f32>>, Error> {
        let classes = Classes::of(&self.labels);
        self.map_distances(probes, |distances| {
            let mut least = vec![f32::INFINITY; classes.labels.len()];
            for (&column, &distance) in classes.of_sample.iter().zip(distances) {
                least[column] = least[column].min(distance);
            }
            least
        })
    }

    fn map_distances(
        &self,
        probes: &dyn Rows,
        row_of: impl Fn(&[f32]) -> Vec<f32> + Sync,
    ) -> Result<Vec<Vec<f32>>, Error> {
        self.check()?;
        let parts = self
            .gallery
            .fold_distances(probes, Vec::new, |rows, _, distances| {
                rows.push(row_of(distances))
            })?;
        Ok(parts.into_iter().flatten().collect())
    }

    fn check(&self) -> Result<(), Error> {
        Error::check_shape(
            "the number of labels",
            self.gallery.count(),
            self.labels.len(),
        )
    }
}
