//! Preparing an image as a model's training images were.

use std::path::Path;

use facedata::image::RgbImage;
use facedata::{Frame, Kind, Landmarks, Outline, Picture, Signature};

use super::face_check::{FaceCheck, layout};
use super::{Model, Sample};
use crate::{Center, Error};
use pipeline::neural::Detection;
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
    pub(super) detection: Option<Detection>,
    /// What the embedder saw, if enrolling needs that.
    pub(super) crop: Option<RgbImage>,
}

impl Probe {
    pub(super) fn read_from(self, path: &Path) -> Self {
        Self {
            source: path.display().to_string(),
            ..self
        }
    }

    /// Whether it looks like a face at all. If not, it is never accepted or enrolled.
    pub fn is_face(&self) -> bool {
        self.is_face
    }

    /// Where the detector found it, if it was the detector that did.
    pub fn detection(&self) -> Option<&Detection> {
        self.detection.as_ref()
    }
}

impl Model {
    /// Reads an image file and prepares it. Of several faces, it takes the central large one.
    pub fn open(&self, path: &Path, landmarks: &Landmarks) -> Result<Probe, Error> {
        let probe = if self.recipe.preparation.uses_networks() {
            self.prepare_frame(&Frame::open(path)?, landmarks)
        } else {
            self.prepare(self.kind.open(path)?, landmarks)
        };
        Ok(probe
            .map_err(|error| error.about(path.display()))?
            .read_from(path))
    }

    /// Prepares an image exactly as the training images were. A frame that is wider or taller than
    /// theirs is first cropped about its face.
    pub fn prepare(&self, picture: Picture, landmarks: &Landmarks) -> Result<Probe, Error> {
        if self.recipe.preparation.uses_networks() {
            return self.prepare_frame(&picture.into(), landmarks);
        }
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
            detection: None,
            crop: None,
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
            _ if self.kind != Kind::Photographs || self.network.is_some() => false,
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
