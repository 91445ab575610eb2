//! From the channels of a picture to the one grey level that a viewer sees.

use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, GrayAlphaImage, GrayImage, RgbImage, RgbaImage};

use crate::Error;

/// Rec. 601's weights for red, green and blue, as Pillow rounds them. They sum to 2^16, so grey
/// stays as it is.
const LUMA_WEIGHTS: [u32; 3] = [19_595, 38_470, 7_471];

/// What each pixel holds, one value after another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Channels {
    Grey,
    GreyAndAlpha,
    Colour,
    ColourAndAlpha,
    /// Cyan, magenta, yellow and black.
    Inks,
    /// So many values, of which the first is the grey level.
    GreyFirst(usize),
    /// Red, green and blue, and an alpha that they are multiplied by already.
    PremultipliedColour,
}

impl Channels {
    /// The usual meaning of so many channels.
    pub(crate) fn with_count(count: usize) -> Option<Self> {
        let usual = [
            Self::Grey,
            Self::GreyAndAlpha,
            Self::Colour,
            Self::ColourAndAlpha,
        ];
        usual.get(count.checked_sub(1)?).copied()
    }
}

/// Values in the type that they were stored in.
pub(crate) enum Levels {
    Eight(Vec<u8>),
    Sixteen(Vec<u16>),
    Float(Vec<f32>),
}

impl Levels {
    /// One level for each pixel. Transparent pixels show black, whatever colour lies under them.
    pub(crate) fn grey(self, channels: Channels) -> Self {
        match self {
            Self::Eight(values) => Self::Eight(grey(values, channels)),
            Self::Sixteen(values) => Self::Sixteen(grey(values, channels)),
            Self::Float(values) => Self::Float(grey(values, channels)),
        }
    }

    pub(crate) fn into_floats(self) -> Vec<f32> {
        match self {
            Self::Eight(levels) => levels.into_iter().map(f32::from).collect(),
            Self::Sixteen(levels) => levels.into_iter().map(f32::from).collect(),
            Self::Float(levels) => levels,
        }
    }
}

trait Level: Copy + Into<f32> {
    fn luma(colour: [Self; 3]) -> Self;
    fn nearest(value: f32) -> Self;
    /// The value that means wholly opaque, or wholly inked, among these values.
    fn full(values: impl Iterator<Item = Self>) -> f32;
}

macro_rules! whole_level {
    ($level:ty) => {
        impl Level for $level {
            fn luma(colour: [Self; 3]) -> Self {
                let [red, green, blue] =
                    [0, 1, 2].map(|at| LUMA_WEIGHTS[at] * u32::from(colour[at]));
                ((red + green + blue + 0x8000) >> 16) as Self
            }

            fn nearest(value: f32) -> Self {
                (value + 0.5) as Self
            }

            fn full(_: impl Iterator<Item = Self>) -> f32 {
                Self::MAX.into()
            }
        }
    };
}

whole_level!(u8);
whole_level!(u16);

impl Level for f32 {
    fn luma(colour: [Self; 3]) -> Self {
        let weighted = [0, 1, 2].map(|at| f64::from(LUMA_WEIGHTS[at]) * f64::from(colour[at]));
        (weighted.iter().sum::<f64>() / 65_536.0) as f32
    }

    fn nearest(value: f32) -> Self {
        value
    }

    fn full(values: impl Iterator<Item = Self>) -> f32 {
        let most = values.fold(0.0, f32::max);
        [1.0, 255.0]
            .into_iter()
            .find(|full| most <= 2.0 * full)
            .unwrap_or(65_535.0)
    }
}

fn lumas<T: Level>(colours: &[T]) -> Vec<T> {
    let colours = colours.as_chunks().0;
    let mut lumas = vec![T::nearest(0.0); colours.len()];
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for (luma, &colour) in lumas.iter_mut().zip(colours) {
                *luma = T::luma(colour);
            }
        },
    );
    lumas
}

fn grey<T: Level>(values: Vec<T>, channels: Channels) -> Vec<T> {
    let full_of_last =
        |count: usize| T::full(values.iter().copied().skip(count - 1).step_by(count));
    let dimmed = |level: T, share: f32| T::nearest(level.into() * share);
    let quads = values.as_chunks::<4>().0.iter();
    match channels {
        Channels::Grey => values,
        Channels::GreyFirst(count) => values.into_iter().step_by(count).collect(),
        Channels::Colour => lumas(&values),
        Channels::PremultipliedColour => quads.map(|&[r, g, b, _]| T::luma([r, g, b])).collect(),
        Channels::GreyAndAlpha => {
            let opaque = full_of_last(2);
            let pixels = values.as_chunks().0.iter();
            pixels
                .map(|&[level, alpha]| dimmed(level, alpha.into() / opaque))
                .collect()
        }
        Channels::ColourAndAlpha => {
            let opaque = full_of_last(4);
            quads
                .map(|&[r, g, b, alpha]| dimmed(T::luma([r, g, b]), alpha.into() / opaque))
                .collect()
        }
        Channels::Inks => {
            let full = T::full(values.iter().copied());
            let unprinted = |&[c, m, y, black]: &[T; 4]| {
                T::nearest((full - T::luma([c, m, y]).into()) * (1.0 - black.into() / full))
            };
            quads.map(unprinted).collect()
        }
    }
}

/// Values that are stored one plane after another, put pixel after pixel.
pub(crate) fn interleaved<T: Copy>(values: &[T], planes: usize) -> Vec<T> {
    let pixels = values.len() / planes;
    let mut out = values.to_vec();
    for (pixel, channels) in out.chunks_exact_mut(planes).enumerate() {
        for (plane, value) in channels.iter_mut().enumerate() {
            *value = values[plane * pixels + pixel];
        }
    }
    out
}

/// What is to be read from a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Grey,
    /// The colours too.
    Colour,
    /// Grey, with a PGM's levels not stretched to the full range of their type.
    StoredLevels,
}

/// Red, green and blue of 8 bits. Transparent pixels show black.
fn colours<T: Level>(values: &[T], channels: Channels) -> Option<Vec<u8>> {
    let full = T::full(std::iter::empty());
    let byte = |level: f32| (level * 255.0 / full + 0.5) as u8;
    let each = |colour: fn([f32; 4], f32) -> [f32; 3]| {
        let pixels = values.as_chunks::<4>().0.iter();
        Some(
            pixels
                .flat_map(|pixel| colour(pixel.map(T::into), full).map(byte))
                .collect(),
        )
    };
    match channels {
        Channels::Grey | Channels::GreyAndAlpha | Channels::GreyFirst(_) => None,
        Channels::Colour => Some(values.iter().map(|&level| byte(level.into())).collect()),
        Channels::PremultipliedColour => each(|[r, g, b, _], _| [r, g, b]),
        Channels::ColourAndAlpha => {
            each(|[r, g, b, alpha], full| [r, g, b].map(|level| level * alpha / full))
        }
        Channels::Inks => {
            each(|[c, m, y, black], full| [c, m, y].map(|ink| (full - ink) * (1.0 - black / full)))
        }
    }
}

/// A decoded image.
pub(crate) struct Raster {
    pub width: u32,
    pub height: u32,
    pub levels: Levels,
    /// Only if it was wanted, and the file has colours of 8 or 16 bits.
    pub colour: Option<RgbImage>,
}

impl Raster {
    /// From `values` that are stored pixel after pixel.
    pub(super) fn new(
        (width, height): (u32, u32),
        values: Levels,
        channels: Channels,
        wanted: Wanted,
    ) -> Self {
        let (levels, colours) = match values {
            _ if wanted != Wanted::Colour => (values.grey(channels), None),
            // The usual photograph is large, so its values are not copied.
            Levels::Eight(values) if channels == Channels::Colour => {
                (Levels::Eight(lumas(&values)), Some(values))
            }
            _ => {
                let colours = match &values {
                    Levels::Eight(values) => colours(values, channels),
                    Levels::Sixteen(values) => colours(values, channels),
                    Levels::Float(_) => None,
                };
                (values.grey(channels), colours)
            }
        };
        Self {
            width,
            height,
            levels,
            colour: colours.and_then(|values| RgbImage::from_raw(width, height, values)),
        }
    }

    /// Turns the image as its `orientation` says.
    pub(super) fn upright(
        self,
        path: &Path,
        orientation: Option<Orientation>,
    ) -> Result<Self, Error> {
        let Some(orientation) = orientation.filter(|&turn| turn != Orientation::NoTransforms)
        else {
            return Ok(self);
        };
        // `image` turns only its own pixel types, so each level travels as a pixel of as many bytes.
        let Self {
            width,
            height,
            levels,
            colour,
        } = self;
        let colour = colour.map(|colour| {
            let mut image = DynamicImage::from(colour);
            image.apply_orientation(orientation);
            image.into_rgb8()
        });
        let carrier: Option<DynamicImage> = match &levels {
            Levels::Eight(levels) => {
                GrayImage::from_raw(width, height, levels.clone()).map(Into::into)
            }
            Levels::Sixteen(levels) => {
                GrayAlphaImage::from_raw(width, height, bytemuck::pod_collect_to_vec(levels))
                    .map(Into::into)
            }
            Levels::Float(levels) => {
                RgbaImage::from_raw(width, height, bytemuck::pod_collect_to_vec(levels))
                    .map(Into::into)
            }
        };
        let mut carrier = carrier.ok_or_else(|| Error::image(path, "it has too few pixels"))?;
        carrier.apply_orientation(orientation);
        let (width, height) = (carrier.width(), carrier.height());
        let levels = match levels {
            Levels::Eight(_) => Levels::Eight(carrier.into_bytes()),
            Levels::Sixteen(_) => Levels::Sixteen(bytemuck::pod_collect_to_vec(carrier.as_bytes())),
            Levels::Float(_) => Levels::Float(bytemuck::pod_collect_to_vec(carrier.as_bytes())),
        };
        Ok(Self {
            width,
            height,
            levels,
            colour,
        })
    }
}
