//! Features that another program computed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use facedata::{Dataset, FloatImage, Picture};

use crate::Error;

/// The path of `X.npy`, which has a row of features for each image that `X.paths.txt` names.
/// `X.mirror.npy` may hold the features of their mirror images, in the same order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FeatureFile(&'static str);

impl FeatureFile {
    /// Each distinct path is kept until the program ends, so that a recipe stays a plain value.
    pub fn new(path: &str) -> Self {
        static PATHS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let mut paths = PATHS.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = paths
            .get(path)
            .copied()
            .unwrap_or_else(|| String::from(path).leak());
        paths.insert(kept);
        Self(kept)
    }

    /// The path in a setting's value, if that is `file:PATH`.
    pub fn path_in(value: &str) -> Option<&str> {
        let (kind, path) = value.trim().split_once(':')?;
        (kind.eq_ignore_ascii_case("file") && !path.is_empty()).then_some(path.trim_start())
    }

    /// The path of the matrix.
    pub fn path(self) -> &'static Path {
        Path::new(self.0)
    }

    fn beside(self, ending: &str) -> PathBuf {
        self.path().with_extension(ending)
    }

    /// Each sample's features as a column, and perhaps those of its mirror image as another.
    pub(crate) fn read(
        self,
        dataset: &Dataset,
        with_mirror_images: bool,
    ) -> Result<Vec<Picture>, Error> {
        let paths = self.beside("paths.txt");
        let mut sides = vec![dataset.features_from(self.path(), &paths)?];
        let length = |rows: &[Vec<f32>]| rows.first().map_or(0, Vec::len);
        if with_mirror_images {
            let mirror = self.beside("mirror.npy");
            let mirrored = mirror
                .exists()
                .then(|| dataset.features_from(&mirror, &paths))
                .transpose()?;
            let mirrored = mirrored.filter(|rows| length(rows) == length(&sides[0]));
            sides.push(mirrored.ok_or(Error::NoMirrorFeatures(mirror))?);
        }
        let (width, height) = (sides.len() as u32, length(&sides[0]) as u32);
        let picture = |sample: usize| {
            Picture::Floats(FloatImage::from_fn(width, height, |side, value| {
                [sides[side as usize][sample][value as usize]].into()
            }))
        };
        Ok((0..dataset.samples().len()).map(picture).collect())
    }
}

impl std::fmt::Display for FeatureFile {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.0)
    }
}
