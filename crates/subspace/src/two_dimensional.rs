//! Two-dimensional PCA (Yang, Zhang, Frangi and Yang 2004).
//!
//! A sample is a matrix X, and its code is (X - M) V, where M is the mean and V holds the leading
//! eigenvectors of Σ (X - M)ᵀ (X - M).

use faer::Mat;

use crate::modes::{Mode, Modes};
use crate::{Components, Error, MpcaProjection, Rows};

/// The parameters of 2DPCA. A code holds one column after another; its authors compare two codes by
/// the sum of their columns' Euclidean distances.
///
/// ```
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, _) = faces.matrix(split.train(), Clone::clone)?;
///
/// let model = subspace::TwoDimensionalPca { height: 80, columns: 5 }.fit(&train)?;
/// assert_eq!(model.transform(&train)?.ncols(), 5 * 80);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TwoDimensionalPca {
    /// The height of a sample, which is stored row after row.
    pub height: usize,
    /// How many eigenvectors to keep.
    pub columns: usize,
}

impl TwoDimensionalPca {
    /// Fits to `samples`. It is a multilinear projection that leaves the vertical mode as it is.
    pub fn fit(&self, samples: &dyn Rows) -> Result<MpcaProjection, Error> {
        let modes = Modes::of(samples, self.height)?;
        let eigen = modes.eigen(Mode::Horizontal, None)?;
        let columns = Components::Count(self.columns).resolve(&eigen.values)?;
        MpcaProjection::from_parts(
            modes.mean,
            Mat::identity(self.height, self.height),
            eigen.vectors(0..columns),
            (0..self.height * columns).collect(),
        )
    }
}
