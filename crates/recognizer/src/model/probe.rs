//! Preparing an image as a model's training images were.

use std::path::Path;

use facedata::{Kind, Landmarks, Outline, Picture, Signature};

use super::face_check::{FaceCheck, layout};
use super::{Model, Sample};
use crate::{Center, Error};
use pipeline::stages::Source;

/// An image that a model has prepared.
#[derive(Clone, Debug)]
pub struct Probe {
    /// Nothing if there was no face to centre on.
    pub(super) sample: Option<Sample>,
    pub(super) is_face: bool,
    /// The file that it came from. Empty if there was none.
    pub(super) source: String,
    pub(super) outline: Option<Outline>,
}

impl Probe {
    /// Whether it looks like a face at all. If not, it is never accepted or enrolled.
    pub fn is_face(&self) -> bool {
        self.is_face
    }
}

impl Model {
    /// Reads an image file and prepares it.
    pub fn open(&self, path: &Path, landmarks: &Landmarks) -> Result<Probe, Error> {
        let probe = self
            .prepare(self.kind.open(path)?, landmarks)
            .map_err(|error| error.about(path.display()))?;
        Ok(Probe {
            source: path.display().to_string(),
            ..probe
        })
    }

    /// Prepares an image exactly as the training images were. A frame that is wider or taller than
    /// theirs is first cropped about its face.
    pub fn prepare(&self, picture: Picture, landmarks: &Landmarks) -> Result<Probe, Error> {
        let outline = Signature::of(&picture, self.kind).outline();
        let is_blank = picture.is_uniform();
        let sample = match self.sample_of(picture, landmarks) {
            Err(Error::Pipeline(
                pipeline::Error::Symmetry(symmetry::Error::Blank)
                | pipeline::Error::Prepare(prepare::Error::NoData | prepare::Error::NoNose),
            )) => None,
            sample => Some(sample?),
        };
        let is_face = !is_blank
            && sample
                .as_ref()
                .is_some_and(|sample| self.face_check.passes(&sample.layout));
        Ok(Probe {
            sample,
            is_face,
            source: String::new(),
            outline,
        })
    }

    pub(super) fn sample_of(
        &self,
        picture: Picture,
        landmarks: &Landmarks,
    ) -> Result<Sample, Error> {
        let preparations = [
            self.recipe.preparation,
            FaceCheck::preparation(&self.recipe, self.kind),
        ];
        let source = Source::new(self.framed(picture), self.kind, *landmarks)?;
        let mut pictures = source.prepare_each(&preparations)?;
        let sample = Sample {
            layout: layout(&pictures[1]),
            prepared: pictures.swap_remove(0),
        };
        self.check_size(&sample.prepared).map(|()| sample)
    }

    /// Whether a frame of this size is cropped. Landmarks find the face by themselves, and the
    /// mirror axis does so in any frame that is merely wider.
    pub(super) fn crops(&self, size: (u32, u32)) -> bool {
        let Some(crop) = self.proportions.crop_of(size) else {
            return false;
        };
        match self.recipe.preparation.center {
            _ if self.kind != Kind::Photographs => false,
            Center::None => true,
            Center::Axis | Center::Upright => {
                crop.0 == size.0 || self.recipe.preparation.size.is_none()
            }
            _ => false,
        }
    }

    fn framed(&self, picture: Picture) -> Picture {
        if !self.crops(picture.dimensions()) {
            return picture;
        }
        let preparation = FaceCheck::preparation(&self.recipe, self.kind);
        self.proportions.frame(picture, |crop| {
            let features = Source::new(crop.clone(), self.kind, Landmarks::default())
                .and_then(|source| source.prepare_each(&[preparation]));
            features.map_or(f32::MIN, |features| {
                self.face_check.correlation(&layout(&features[0]))
            })
        })
    }
}
