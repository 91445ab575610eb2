//! What the detector makes of a set of images as a whole, from a few of them.

use facedata::Dataset;
use itertools::Itertools;
use neural::{Detection, Detector, Points};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The images that are looked at first, and those that are looked at if they may be aligned.
const FIRST_LOOK: usize = 8;
const SECOND_LOOK: usize = 64;
/// A face that takes less of its image than this is in a scene.
const SCENE_SHARE: f32 = 0.25;
/// The embedder needs the eyes so many pixels apart.
const LEAST_EYE_PIXELS: f32 = 10.0;
/// Aligned images are crops, with the eyes at least this share of the width apart. The frames of a
/// fixed camera are not, however still one sitter was.
const CROP_EYE_SHARE: f32 = 0.3;
/// Their points also lie within this share of the eyes' distance of their usual places, which is the
/// detector's own error, over at least so many people.
const ALIGNED_SPREAD: f32 = 0.1;
const ALIGNED_PEOPLE: usize = 5;

/// The one place of the face in images that are aligned already.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alignment {
    /// Their width and height.
    pub size: (u32, u32),
    /// The median of each point.
    pub points: Points,
}

/// How the faces lie in their images.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    /// Most images show the detector no face.
    NoFaces,
    /// The faces are too small for the embedder.
    TooSmall,
    /// They fill most of their images.
    Crops,
    /// They fill a small part.
    Scenes,
}

/// One image's main face.
struct Seen {
    size: (u32, u32),
    person: usize,
    face: Detection,
}

fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

impl Seen {
    fn eye_pixels(&self) -> f32 {
        distance(self.face.points[0], self.face.points[1])
    }

    fn eye_share(&self) -> f32 {
        self.eye_pixels() / self.size.0 as f32
    }
}

/// The faces in at most `count` of the `images`, evenly spread. Nothing if most have none.
fn look(
    dataset: &Dataset,
    images: &[usize],
    count: usize,
    detector: &Detector,
) -> Result<Vec<Seen>, Error> {
    let count = count.min(images.len());
    let see = |turn: usize| {
        let image = images[turn * images.len() / count];
        let frame = dataset.load_frame(image)?;
        let face = detector.main_face(&frame.colour())?;
        Ok(face.map(|face| Seen {
            size: frame.grey().dimensions(),
            person: dataset.samples()[image].person,
            face,
        }))
    };
    let outcomes: Vec<Result<_, Error>> = (0..count).into_par_iter().map(see).collect();
    let seen: Vec<Seen> = outcomes.into_iter().flatten_ok().try_collect()?;
    Ok(if 2 * seen.len() >= count {
        seen
    } else {
        Vec::new()
    })
}

fn median(seen: &[Seen], measure: impl Fn(&Seen) -> f32) -> f32 {
    let sorted = seen.iter().map(measure).sorted_by(f32::total_cmp);
    sorted
        .collect_vec()
        .get(seen.len() / 2)
        .copied()
        .unwrap_or(0.0)
}

impl Framing {
    /// That of some `images` of a data set.
    pub fn of(dataset: &Dataset, images: &[usize], detector: &Detector) -> Result<Self, Error> {
        let seen = look(dataset, images, FIRST_LOOK, detector)?;
        let area_share =
            |seen: &Seen| seen.face.bounds.area() / (seen.size.0 as f32 * seen.size.1 as f32);
        Ok(if seen.is_empty() {
            Self::NoFaces
        } else if median(&seen, area_share) < SCENE_SHARE {
            Self::Scenes
        } else if median(&seen, Seen::eye_pixels) < LEAST_EYE_PIXELS {
            Self::TooSmall
        } else {
            Self::Crops
        })
    }
}

impl Alignment {
    /// That of the `training` images, if they are aligned already. Finding each face anew would then
    /// only add the detector's errors, which are large in poor light.
    pub fn of(
        dataset: &Dataset,
        training: &[usize],
        detector: &Detector,
    ) -> Result<Option<Self>, Error> {
        let are_equal_crops = |seen: &[Seen]| {
            seen.iter().map(|seen| seen.size).all_equal()
                && median(seen, Seen::eye_share) >= CROP_EYE_SHARE
        };
        let people = training
            .iter()
            .map(|&image| dataset.samples()[image].person);
        if people.unique().count() < ALIGNED_PEOPLE {
            return Ok(None);
        }
        let first = look(dataset, training, FIRST_LOOK, detector)?;
        if !first.is_empty() && !are_equal_crops(&first) {
            return Ok(None);
        }
        let seen = look(dataset, training, SECOND_LOOK, detector)?;
        if !are_equal_crops(&seen)
            || seen.iter().unique_by(|seen| seen.person).count() < ALIGNED_PEOPLE
        {
            return Ok(None);
        }
        let points: Points = std::array::from_fn(|point| {
            [0, 1].map(|axis| median(&seen, |seen| seen.face.points[point][axis]))
        });
        // Crops are aligned by the eyes, while the nose and the mouth differ between people.
        let eyes_off = |seen: &Seen| {
            distance(seen.face.points[0], points[0])
                .midpoint(distance(seen.face.points[1], points[1]))
        };
        let spread = median(&seen, eyes_off) / distance(points[0], points[1]);
        Ok((spread <= ALIGNED_SPREAD).then_some(Self {
            size: seen[0].size,
            points,
        }))
    }
}
