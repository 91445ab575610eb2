#![doc = include_str!("../README.md")]

#[cfg(feature = "ndarray")]
mod arrays;
mod axis;
mod centring;
mod halves;
mod range;

#[cfg(feature = "ndarray")]
pub use arrays::{from_ndarray, to_ndarray};
pub use axis::{Axis, find_axis};
pub use centring::{MAX_TILT, average_half_face};
pub use halves::{Face, Part};
pub use image;
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use range::find_range_axis;

/// A single-channel image of `f32`.
pub type FloatImage = image::ImageBuffer<image::Luma<f32>, Vec<f32>>;

/// Why no axis was found.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(
        "the image is {width} x {height}, but finding an axis needs 12 x 12 and sides within 20 times each other"
    )]
    Size { width: u32, height: u32 },
    #[error("the image is blank or holds NaN, so it has no mirror axis")]
    Blank,
    #[error("the largest tilt is {0} degrees, but must be 0 to 45")]
    Tilt(f32),
}

/// How far from the middle of three equally spaced values their parabola peaks, in steps.
fn peak_offset(before: f32, at: f32, after: f32) -> f32 {
    let bend = before - 2.0 * at + after;
    if bend < 0.0 {
        (0.5 * (before - after) / bend).clamp(-0.5, 0.5)
    } else {
        0.0
    }
}
