//! From an aligned face to a vector.

use std::path::Path;

use image::RgbImage;
use sha2::{Digest, Sha256};

use crate::file::NetworkFile;
use crate::runtime::Network;
use crate::{Error, Points, Similarity};

/// The width and height of what an embedder takes.
pub const CROP_SIDE: u32 = 112;
/// Where a face's points lie in a crop, as SFace and the ArcFace family were trained.
pub const CROP_POINTS: Points = [
    [38.2946, 51.6963],
    [73.5318, 51.5014],
    [56.0252, 71.7366],
    [41.5493, 92.3655],
    [70.7299, 92.2041],
];
/// A network that gives more values than this is no embedder.
const MOST_VALUES: usize = 4096;

/// The face that has these `points`, as an embedder takes it.
pub fn crop(image: &RgbImage, points: &Points) -> RgbImage {
    Similarity::between(points, &CROP_POINTS)
        .inverse()
        .cut(image, CROP_SIDE)
}

/// A face embedder: SFace, or another network that takes 1 x 3 x 112 x 112 in RGB.
///
/// One that starts by shifting or scaling its input, as SFace does, is given levels from 0 to 255.
/// Any other is given levels from -1 to 1, as InsightFace's are.
#[derive(Debug)]
pub struct Embedder {
    network: Network,
    sha256: String,
}

impl Embedder {
    /// Opens an ONNX file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = NetworkFile::new(path.as_ref(), "a face embedder");
        let bytes = file.read()?;
        Ok(Self {
            network: Network::load(file, &bytes, Some(CROP_SIDE))?,
            sha256: Sha256::digest(&bytes)
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect(),
        })
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.network.file().path
    }

    /// The hash of its file. Only embeddings from one network can be compared.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// The embedding of a [`crop`], with a length of 1.
    pub fn embed(&self, crop: &RgbImage) -> Result<Vec<f32>, Error> {
        if crop.dimensions() != (CROP_SIDE, CROP_SIDE) {
            return Err(Error::CropSize(crop.width(), crop.height()));
        }
        let (scale, shift) = if self.network.scales_its_input() {
            (1.0, 0.0)
        } else {
            (1.0 / 127.5, -1.0)
        };
        let levels = crop.iter().map(|&level| scale * f32::from(level) + shift);
        let values = self
            .network
            .run(crop.dimensions(), levels.collect(), &[])?
            .concat();
        let file = self.network.file();
        if !(2..=MOST_VALUES).contains(&values.len()) {
            return Err(file.unsuitable(format!(
                "it gives {} values, and should give 2 to {MOST_VALUES}",
                values.len()
            )));
        }
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_finite() {
            return Err(file.unsuitable("it gives values that are not finite"));
        }
        Ok(values
            .into_iter()
            .map(|value| value / length.max(f32::MIN_POSITIVE))
            .collect())
    }
}
