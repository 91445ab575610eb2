//! Poor conditions, made from the training images: blurred, noisy, dark, turned, lit from one side, and
//! framed too tightly or too loosely.
//!
//! Such a condition moves everybody's code the same way, so one poor template can be near every
//! stranger who is photographed alike. Only each condition's average is kept, which shows nobody.

use facedata::{Dataset, FloatImage, Kind, Landmarks, Picture};
use prepare::Window;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::arithmetic::squared_distance;
use crate::{Center, Error, Preparation};
use pipeline::stages::{Reader, Source, Table};

/// The training images that each condition is made from.
pub(super) const IMAGES: usize = 24;

/// Everybody under one condition.
#[derive(Clone, Debug)]
pub(super) struct Condition {
    /// The average prepared sample.
    pub average: FloatImage,
    /// How widely samples spread about it, as a share of how they do unspoilt.
    pub spread: f32,
}

#[derive(Clone, Copy)]
pub(super) enum Spoiling {
    /// To so many pixels across, and back.
    Shrunk(u32),
    /// With noise of this share of the contrast.
    Noisy(f32),
    /// To this share of the light.
    Dimmed(f32),
    /// By so many degrees.
    Turned(f32),
    /// Likewise, with black where the frame shows nothing, as an image editor leaves it.
    TurnedOnBlack(f32),
    /// With this side dark: -1 for the left, and 1 for the right.
    Shaded(f32),
    /// With so many times as much in the frame.
    Framed(f32),
}

pub(super) const SPOILINGS: [Spoiling; 17] = {
    use Spoiling::{Dimmed, Framed, Noisy, Shaded, Shrunk, Turned, TurnedOnBlack};
    [
        Shrunk(12),
        Shrunk(24),
        Noisy(0.4),
        Dimmed(0.1),
        Dimmed(0.4),
        Turned(-16.0),
        Turned(16.0),
        TurnedOnBlack(-24.0),
        TurnedOnBlack(-15.0),
        TurnedOnBlack(-8.0),
        TurnedOnBlack(8.0),
        TurnedOnBlack(15.0),
        TurnedOnBlack(24.0),
        Shaded(-1.0),
        Shaded(1.0),
        Framed(0.75),
        Framed(1.3),
    ]
};

impl Spoiling {
    fn apply(
        self,
        face: &FloatImage,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<FloatImage, Error> {
        let (width, height) = face.dimensions();
        let centre = [width, height].map(|side| (side - 1) as f32 / 2.0);
        let whole = Window {
            centre,
            angle: 0.0,
            scale: 1.0,
            size: (width, height),
        };
        let mut spoilt = face.clone();
        match self {
            Self::Shrunk(across) => {
                let small = prepare::resize(face, (across, (across * height / width).max(1)))?;
                spoilt = prepare::resize(&small, (width, height))?;
            }
            Self::Dimmed(share) => spoilt.iter_mut().for_each(|level| *level *= share),
            Self::Turned(angle) => spoilt = Window { angle, ..whole }.cut(face)?,
            Self::TurnedOnBlack(angle) => {
                // A window repeats the image's edge, so a black edge fills the corners.
                let mut edged = FloatImage::new(width + 2, height + 2);
                face.enumerate_pixels()
                    .for_each(|(x, y, &level)| edged.put_pixel(x + 1, y + 1, level));
                spoilt = Window {
                    centre: centre.map(|middle| middle + 1.0),
                    angle,
                    ..whole
                }
                .cut(&edged)?;
            }
            Self::Framed(scale) => spoilt = Window { scale, ..whole }.cut(face)?,
            Self::Noisy(share) => {
                let mean = face.iter().sum::<f32>() / face.len() as f32;
                let variance = face.iter().map(|level| (level - mean).powi(2)).sum::<f32>()
                    / face.len() as f32;
                // Uniform noise has a third of its reach squared as its variance.
                let reach = share * (3.0 * variance).sqrt();
                let least = face.iter().copied().fold(0.0, f32::min);
                spoilt.iter_mut().for_each(|level| {
                    *level = (*level + reach * random.random_range(-1.0..1.0)).max(least)
                });
            }
            Self::Shaded(side) => {
                for (x, _, level) in spoilt.enumerate_pixels_mut() {
                    level[0] *= (0.5 - side * (x as f32 - centre[0]) / centre[0]).clamp(0.02, 1.0);
                }
            }
        }
        Ok(spoilt)
    }
}

/// The conditions of a spread of the `training` images.
pub(super) fn measure(
    dataset: &Dataset,
    training: &[usize],
    preparation: Preparation,
    reader: &Reader,
) -> Result<Vec<Condition>, Error> {
    let chosen: Vec<usize> = training
        .iter()
        .copied()
        .step_by(training.len().div_ceil(IMAGES).max(1))
        .collect();
    let faces = Table::prepare_one(
        &dataset.subset(&chosen),
        preparation.window_alone(),
        reader,
        &|| (),
    )?
    .into_pictures();
    if faces
        .iter()
        .any(|face| face.dimensions().0.min(face.dimensions().1) < 2)
    {
        return Ok(Vec::new());
    }
    let rest = Preparation {
        center: Center::None,
        size: None,
        shift: 0.0,
        mirror: false,
        ..preparation
    };
    let under = |spoiling: Option<Spoiling>| {
        let prepared = faces.par_iter().enumerate().map(|(seed, face)| {
            let mut face = face.clone().into_floats();
            if let Some(spoiling) = spoiling {
                face =
                    spoiling.apply(&face, &mut Xoshiro256PlusPlus::seed_from_u64(seed as u64))?;
            }
            // The face is aligned already, so a range image needs no more than a photograph does.
            let source = Source::new(
                Picture::Floats(face),
                Kind::Photographs,
                Landmarks::default(),
            )?;
            Ok(source.prepare_each(&[rest])?.remove(0).into_floats())
        });
        Ok::<_, Error>(Condition::of(&prepared.collect::<Result<Vec<_>, Error>>()?))
    };
    let unspoilt = under(None)?.spread.max(f32::MIN_POSITIVE);
    let relative = |condition: Condition| Condition {
        spread: (condition.spread / unspoilt).min(1e3),
        ..condition
    };
    SPOILINGS
        .iter()
        .map(|&spoiling| under(Some(spoiling)).map(relative))
        .collect()
}

impl Condition {
    fn of(samples: &[FloatImage]) -> Self {
        let mut average = FloatImage::new(samples[0].width(), samples[0].height());
        for sample in samples {
            average
                .iter_mut()
                .zip(sample.iter())
                .for_each(|(mean, value)| *mean += value / samples.len() as f32);
        }
        let squares = samples
            .iter()
            .map(|sample| squared_distance(sample, &average));
        Self {
            spread: (squares.sum::<f32>() / samples.len() as f32).sqrt(),
            average,
        }
    }
}
