//! Cropping a wider or taller frame about its face, so that resizing does not squash it.

use facedata::Picture;
use serde::{Deserialize, Serialize};

use super::arithmetic::quantile;
use pipeline::stages::{cropped, resized};

/// Proportions this near to the training images' are left alone.
const TOLERANCE: f32 = 1.04;
/// The same, where the training images' are only guessed.
const GUESSED_TOLERANCE: f32 = 1.25;
/// Crops are first tried this share of their own length apart, and then at halves of that step.
const FIRST_STEP: f32 = 0.125;
const REFINEMENTS: i32 = 2;
/// Frames are searched at between one and two times this height.
const SEARCHED_HEIGHT: u32 = 96;
/// A very long frame gets no more first tries than this on each side of its middle.
const MOST_STEPS: f32 = 24.0;

/// The range of the training images' widths over their heights, without the odd few.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Proportions {
    narrowest: f32,
    widest: f32,
    /// Whether they are those of the prepared size, because the images' own are not known.
    is_guessed: bool,
}

fn proportion((width, height): (u32, u32)) -> f32 {
    width as f32 / height as f32
}

impl Proportions {
    pub(super) fn of(sizes: &[(u32, u32)]) -> Self {
        let at = |share| quantile(sizes.iter().copied().map(proportion), share).unwrap_or(1.0);
        Self {
            narrowest: at(0.15),
            widest: at(0.85),
            is_guessed: false,
        }
    }

    pub(super) fn guessed(size: (u32, u32)) -> Self {
        Self {
            is_guessed: true,
            ..Self::of(&[size])
        }
    }

    /// The largest crop of a frame that has these proportions. Nothing if the frame has them.
    pub(super) fn crop_of(&self, (width, height): (u32, u32)) -> Option<(u32, u32)> {
        let tolerance = if self.is_guessed {
            GUESSED_TOLERANCE
        } else {
            TOLERANCE
        };
        let side = |length: f32| (length.round() as u32).max(1);
        match proportion((width, height)) {
            own if own > self.widest * tolerance => {
                Some((side(height as f32 * self.widest).min(width), height))
            }
            own if own < self.narrowest / tolerance => {
                Some((width, side(width as f32 / self.narrowest).min(height)))
            }
            _ => None,
        }
    }

    /// The crop of `frame` that is highest in `likeness` to a face, or else the frame itself.
    pub(super) fn frame(&self, frame: Picture, likeness: impl Fn(&Picture) -> f32) -> Picture {
        let Some(size) = self.crop_of(frame.dimensions()) else {
            return frame;
        };
        let room = (frame.dimensions().0 - size.0, frame.dimensions().1 - size.1);
        let (reach, length) = if room.0 > 0 {
            (room.0, size.0)
        } else {
            (room.1, size.1)
        };
        let corner = |offset: f32| {
            let start = (reach as f32 / 2.0 + offset).clamp(0.0, reach as f32) as u32;
            (start.min(room.0), start.min(room.1))
        };
        // The search runs on a small copy.
        let shrink = (size.1 / SEARCHED_HEIGHT).max(1);
        let smaller = |(x, y): (u32, u32)| (x / shrink, y / shrink);
        let Ok(small) = resized(&frame, smaller(frame.dimensions())) else {
            return frame;
        };
        let at = |offset: f32| cropped(&small, smaller(corner(offset)), smaller(size));
        let step = (FIRST_STEP * length as f32).max(reach as f32 / 2.0 / MOST_STEPS);
        let steps = (reach as f32 / 2.0 / step).ceil() as i32;
        let (mut best, mut highest) = (0.0, likeness(&at(0.0)));
        for refinement in 0..=REFINEMENTS {
            let (centre, steps) = (best, if refinement == 0 { steps } else { 1 });
            for count in (-steps..=steps).filter(|&count| count != 0) {
                let offset = centre + count as f32 * step / 2f32.powi(refinement);
                let found = likeness(&at(offset));
                if found > highest {
                    (best, highest) = (offset, found);
                }
            }
        }
        // The training images may have been just as wide, if their proportions are a guess.
        if self.is_guessed && highest < GUESSED_TOLERANCE * likeness(&small) {
            frame
        } else {
            cropped(&frame, corner(best), size)
        }
    }
}
