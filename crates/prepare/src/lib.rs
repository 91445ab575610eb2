//! From a decoded face image to what a method sees: alignment, resizing, lighting, range
//! cleaning and texture features.
//!
//! Images are the `image` crate's grey buffers of `u8` or `f32`. Points are `[x, y]`, with (0, 0)
//! the centre of the top left pixel.
//!
//! ```
#![doc = include_str!("../examples/align.rs")]
//! ```

mod cells;
mod filter;
mod gabor;
mod geometry;
mod hog;
mod lbp;
mod light;
mod nose;
mod range;

use image::{ImageBuffer, Luma};

pub use gabor::Gabor;
pub use geometry::{Window, resize};
pub use hog::hog_features;
pub use lbp::{lbp_codes, lbp_features};
pub use light::{equalize, logarithm, tan_triggs};
pub use nose::find_nose;
pub use range::{fill_holes, remove_spikes};

/// A single-channel image.
pub type Image<P> = ImageBuffer<Luma<P>, Vec<P>>;

/// The most pixels in an image that is made here.
pub const MAX_PIXELS: u64 = 1 << 28;

/// A pixel's type: `u8` or `f32`.
pub trait Level:
    image::Primitive + Into<f32> + bytemuck::Pod + Send + Sync + sealed::Sealed
{
}

impl Level for u8 {}
impl Level for f32 {}

mod sealed {
    use crate::geometry::resize_levels;
    use crate::{Error, Image};

    pub trait Sealed: image::Primitive {
        type Resized: fast_image_resize::PixelTrait;
        /// The nearest level to a value that is within the type's range.
        fn nearest(value: f32) -> Self;
        fn widen(levels: [Self; 4]) -> [f32; 4];
        fn resize(image: &Image<Self>, size: (u32, u32)) -> Result<Image<Self>, Error>;
    }

    impl Sealed for u8 {
        type Resized = fast_image_resize::pixels::U8;

        #[inline(never)]
        fn resize(image: &Image<Self>, size: (u32, u32)) -> Result<Image<Self>, Error> {
            resize_levels(image, size)
        }

        #[inline(always)]
        fn nearest(value: f32) -> u8 {
            // Adding 2^23 rounds to an integer and leaves it in the low bits, in vector code too.
            (value + 8_388_608.0).to_bits() as u8
        }

        #[inline(always)]
        fn widen(levels: [u8; 4]) -> [f32; 4] {
            let word = i32::from_le_bytes(levels);
            [
                (word & 255) as f32,
                (word >> 8 & 255) as f32,
                (word >> 16 & 255) as f32,
                (word >> 24 & 255) as f32,
            ]
        }
    }

    impl Sealed for f32 {
        type Resized = fast_image_resize::pixels::F32;

        #[inline(never)]
        fn resize(image: &Image<Self>, size: (u32, u32)) -> Result<Image<Self>, Error> {
            resize_levels(image, size)
        }

        #[inline(always)]
        fn nearest(value: f32) -> f32 {
            value
        }

        #[inline(always)]
        fn widen(levels: [f32; 4]) -> [f32; 4] {
            levels
        }
    }
}

/// Why an image could not be prepared.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(
        "a size of {width} x {height} is out of range: each side needs {least} pixels, and the whole at most {MAX_PIXELS}"
    )]
    Size { width: u32, height: u32, least: u32 },
    #[error("the eyes are at the same point, or one is above the other; correct their positions")]
    Eyes,
    #[error("the face's window lies outside the image; correct its landmarks")]
    Outside,
    #[error("the range image has no pixel with data; check its no-data value")]
    NoData,
    #[error(
        "no nose stands out of this scan; give its tip as nose_x and nose_y, or leave it out. If no scan has one, check their scale in millimetres, and which way is nearer"
    )]
    NoNose,
    #[error("a pixel is given as {0} mm wide, but must be 0.01 to 10")]
    PixelSize(f32),
}

fn check_size((width, height): (u32, u32), least: u32) -> Result<(), Error> {
    // Coordinates are single-precision, and whole below 2^22.
    match width.min(height) >= least
        && width.max(height) < 1 << 22
        && u64::from(width) * u64::from(height) <= MAX_PIXELS
    {
        true => Ok(()),
        false => Err(Error::Size {
            width,
            height,
            least,
        }),
    }
}

/// Runs `work`, if it is inlined, with the widest vector instructions that this processor has.
#[inline(always)]
fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// An image of the same size with `convert` applied to each pixel.
#[inline(always)]
fn map_pixels<P: Level, Q: Level>(image: &Image<P>, convert: impl Fn(P) -> Q) -> Image<Q> {
    let mut out = Image::new(image.width(), image.height());
    vectorized(
        #[inline(always)]
        || {
            out.iter_mut()
                .zip(image.as_raw())
                .for_each(|(out, &pixel)| *out = convert(pixel))
        },
    );
    out
}
