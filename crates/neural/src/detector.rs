//! Finding faces of any size in images of any size.
//!
//! The network sees faces of about 10 to 300 pixels. So it first looks over shrunk copies of the
//! image, from coarse to fine, and goes on to a finer one only while that may show more. Each
//! candidate is then looked at again: upright, at the size that suits the network best, and in its
//! mirror image too, with the mean of all the cells that see it. That decides whether it is a face,
//! and gives points that do not depend on how large it was.

use std::path::Path;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::RgbImage;

use crate::detection::one_for_each_face;
use crate::file::NetworkFile;
use crate::runtime::Network;
use crate::{CROP_POINTS, Detection, Error, Similarity, yunet};

/// The longer side of the coarsest copy, in which no face is too large.
const COARSEST: u32 = 128;
/// The search for every face always goes on to this longer side.
const USUAL_FINEST: u32 = 640;
/// No copy is larger than this on its longer side, nor than the first if no face at all has shown.
const FINEST: (u32, u32) = (2560, 5120);
/// A face so small in a copy may have smaller ones beside it.
const SMALL_FACE: f32 = 24.0;
/// A main face that takes this share of the image's longer side ends the search for a larger one.
const LARGE_SHARE: f32 = 0.15;

const CANDIDATE_SCORE: f32 = 0.4;
const FACE_SCORE: f32 = 0.6;
/// The side of a close look, and that of the face in it.
const CLOSE_LOOK: (u32, f32) = (128, 64.0);

/// A face detector.
#[derive(Debug)]
pub struct Detector {
    network: Network,
}

impl Detector {
    /// Opens YuNet's ONNX file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = NetworkFile::new(path.as_ref(), "the face detector, which is YuNet");
        let bytes = file.read()?;
        Ok(Self {
            network: Network::load(file, &bytes, None)?,
        })
    }

    /// Every face, from left to right.
    pub fn faces(&self, image: &RgbImage) -> Result<Vec<Detection>, Error> {
        let longer = longer_side(image);
        let mut side = longer.min(USUAL_FINEST);
        let mut copy = resized(image, side);
        let coarsest = resized(&copy, COARSEST);
        let mut faces = self.confirm(image, self.candidates(image, &coarsest)?, Vec::new())?;

        while side > COARSEST {
            faces = self.confirm(image, self.candidates(image, &copy)?, faces)?;
            let has_small_face = faces
                .iter()
                .any(|face| face.bounds.side() * side as f32 / (longer as f32) < SMALL_FACE);
            let finest = if has_small_face {
                FINEST.1
            } else if faces.is_empty() {
                FINEST.0
            } else {
                side
            };
            if side >= finest.min(longer) {
                break;
            }
            side = (2 * side).min(finest).min(longer);
            copy = resized(image, side);
        }
        faces.sort_by(|a, b| a.bounds.centre()[0].total_cmp(&b.bounds.centre()[0]));
        Ok(faces)
    }

    /// The face of the greatest [`Detection::prominence`]: the central large one. Where that is large
    /// enough, it is found much sooner than all faces are.
    pub fn main_face(&self, image: &RgbImage) -> Result<Option<Detection>, Error> {
        let prominence = |face: &Detection| face.prominence(image.dimensions());
        let most_prominent = |faces: Vec<Detection>| {
            faces
                .into_iter()
                .max_by(|a, b| prominence(a).total_cmp(&prominence(b)))
        };
        let enough = LARGE_SHARE * longer_side(image) as f32;
        if let Some(candidate) = most_prominent(self.candidates(image, &resized(image, COARSEST))?)
            && prominence(&candidate) >= enough
            && let Some(face) = self.look_closely(image, &candidate)?
        {
            return Ok(Some(face));
        }
        Ok(most_prominent(self.faces(image)?))
    }

    /// What the network gives for the image as it is, surest first, as OpenCV's `FaceDetectorYN` does.
    pub fn single_pass(&self, image: &RgbImage) -> Result<Vec<Detection>, Error> {
        if image.is_empty() {
            return Ok(Vec::new());
        }
        Ok(one_for_each_face(yunet::pass(
            &self.network,
            image,
            FACE_SCORE,
        )?))
    }

    /// What may be faces in `image`, as seen in a resized `copy` of it.
    fn candidates(&self, image: &RgbImage, copy: &RgbImage) -> Result<Vec<Detection>, Error> {
        if copy.is_empty() {
            return Ok(Vec::new());
        }
        let scale = longer_side(image) as f32 / longer_side(copy) as f32;
        let across = image.width() as f32 / copy.width() as f32;
        let down = image.height() as f32 / copy.height() as f32;
        let in_image = |[x, y]: [f32; 2]| [(x + 0.5) * across - 0.5, (y + 0.5) * down - 0.5];
        let found = one_for_each_face(yunet::pass(&self.network, copy, CANDIDATE_SCORE)?);
        Ok(found
            .iter()
            .map(|face| face.moved(scale, in_image))
            .collect())
    }

    /// The `known` faces, and those of the `candidates` that prove to be further ones.
    fn confirm(
        &self,
        image: &RgbImage,
        candidates: Vec<Detection>,
        mut known: Vec<Detection>,
    ) -> Result<Vec<Detection>, Error> {
        for candidate in one_for_each_face(candidates) {
            if !known.iter().any(|face| face.is_same_face(&candidate)) {
                known.extend(self.look_closely(image, &candidate)?);
            }
        }
        Ok(one_for_each_face(known))
    }

    fn look_closely(
        &self,
        image: &RgbImage,
        candidate: &Detection,
    ) -> Result<Option<Detection>, Error> {
        let (side, face_side) = CLOSE_LOOK;
        let middle = [(side as f32 - 1.0) / 2.0; 2];
        let tilt = Similarity::between(&CROP_POINTS, &candidate.points).angle();
        let to_image = Similarity::about(
            middle,
            candidate.bounds.centre(),
            candidate.bounds.side() / face_side,
            tilt,
        );
        let view = to_image.cut(image, side);
        let central = |view: &RgbImage| {
            let found = yunet::pass(&self.network, view, CANDIDATE_SCORE)?;
            let is_central = |face: &Detection| {
                let [x, y] = face.bounds.centre();
                (x - middle[0]).hypot(y - middle[1]) < face_side / 3.0
                    && face.bounds.side() > face_side / 2.0
            };
            Ok::<_, Error>(Detection::mean(&Vec::from_iter(
                found.into_iter().filter(is_central),
            )))
        };
        let Some(plain) = central(&view)? else {
            return Ok(None);
        };
        let Some(mirrored) = central(&image::imageops::flip_horizontal(&view))? else {
            return Ok(None);
        };
        let face = Detection::mean(&[plain, mirrored.mirrored(side)])
            .filter(|face| face.score >= FACE_SCORE);
        Ok(face.map(|face| face.moved(to_image.scale(), |point| to_image.apply(point))))
    }
}

fn longer_side(image: &RgbImage) -> u32 {
    image.width().max(image.height())
}

/// `image` with this longer `side`. One with no pixels stays so.
fn resized(image: &RgbImage, side: u32) -> RgbImage {
    resized_by(image, longer_side(image) as f32 / side.max(1) as f32).unwrap_or_default()
}

/// `image` with `scale` of its pixels to each one.
fn resized_by(image: &RgbImage, scale: f32) -> Option<RgbImage> {
    let [width, height] =
        [image.width(), image.height()].map(|side| ((side as f32 / scale).round() as u32).max(1));
    let mut copy = RgbImage::new(width, height);
    let source = TypedImageRef::<U8x3>::from_buffer(image.width(), image.height(), image)
        .ok()
        .filter(|_| !image.is_empty())?;
    let mut target = TypedImage::<U8x3>::from_buffer(width, height, &mut copy).ok()?;
    let filter = if scale > 2.0 {
        FilterType::Box
    } else {
        FilterType::Bilinear
    };
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
    Resizer::new()
        .resize_typed(&source, &mut target, &options)
        .ok()?;
    Some(copy)
}
