//! Grey images and range images in memory.

use std::path::Path;

use image::{DynamicImage, GrayImage, ImageBuffer, Luma};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Error;
use crate::decode::{Levels, Raster, Wanted, decode};

/// Floats in a file that all lie in this range run from 0 for black to 1 for white, with room for
/// ringing and highlights. On the scale of 0 to 255 they would be a black picture.
pub(crate) const UNIT_SCALE: std::ops::RangeInclusive<f32> = -0.1..=8.0;

/// A single-channel image of `f32`.
pub type FloatImage = ImageBuffer<Luma<f32>, Vec<f32>>;

/// One sample's values.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// Grey levels that fit 8 bits.
    Bytes(GrayImage),
    /// Finer grey levels on the same scale of 0 to 255, features, or depth. Depth is in
    /// millimetres, larger is nearer, and NaN means no data.
    Floats(FloatImage),
}

/// How a range image's numbers map to millimetres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RangeFormat {
    /// The width of a pixel.
    pub pixel_mm: f32,
    /// The depth of one level; negative if smaller values are nearer. Without it, integer levels
    /// are 0.32 mm and floats are millimetres.
    pub level_mm: Option<f32>,
    /// The value that marks a pixel with no data, as NaN also does.
    pub no_data: f32,
}

impl RangeFormat {
    const TEXAS_MM: f32 = 0.32;
}

impl Default for RangeFormat {
    /// The Texas 3DFRD's format.
    fn default() -> Self {
        Self {
            pixel_mm: Self::TEXAS_MM,
            level_mm: None,
            no_data: 0.0,
        }
    }
}

impl Picture {
    /// Reads a photograph, whatever its file is called. It comes upright by its EXIF orientation,
    /// grey by Rec. 601, and black where it is transparent.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::of_photograph(path, decode(path, Wanted::Grey)?)
    }

    pub(crate) fn of_photograph(
        path: &Path,
        Raster {
            width,
            height,
            levels,
            ..
        }: Raster,
    ) -> Result<Self, Error> {
        let picture = match levels {
            Levels::Eight(levels) => GrayImage::from_raw(width, height, levels).map(Self::Bytes),
            Levels::Sixteen(levels) => Self::from_values(
                width,
                height,
                levels.iter().map(|&v| f32::from(v) / 257.0).collect(),
            ),
            Levels::Float(levels) if levels.iter().all(|level| UNIT_SCALE.contains(level)) => {
                FloatImage::from_raw(width, height, levels).map(|image| Self::scaled(image, 255.0))
            }
            Levels::Float(levels) if levels.iter().all(|level| level.abs() < 1e9) => {
                Self::from_values(width, height, levels)
            }
            Levels::Float(_) => {
                return Err(Error::content(
                    path,
                    "it holds NaN or huge values; if it is a range image, set the option `range`",
                ));
            }
        };
        picture.ok_or_else(|| Error::image(path, "it has too few pixels"))
    }

    /// Reads a range image, with every bit of its levels.
    pub fn open_range(path: &Path, format: &RangeFormat) -> Result<Self, Error> {
        let Raster {
            width,
            height,
            levels,
            ..
        } = decode(path, Wanted::StoredLevels)?;
        let unit = if matches!(levels, Levels::Float(_)) {
            1.0
        } else {
            RangeFormat::TEXAS_MM
        };
        let unit = format.level_mm.unwrap_or(unit);
        let depth = |level: f32| match level != format.no_data && level.abs() < 1e9 {
            true => level * unit,
            false => f32::NAN,
        };
        let depths = levels.into_floats().into_iter().map(depth).collect();
        let image = FloatImage::from_raw(width, height, depths);
        image
            .map(Self::Floats)
            .ok_or_else(|| Error::image(path, "it has too few pixels"))
    }

    /// Bytes if that loses nothing, else floats.
    pub(crate) fn from_values(width: u32, height: u32, values: Vec<f32>) -> Option<Self> {
        match values.iter().all(|&value| f32::from(value as u8) == value) {
            true => GrayImage::from_raw(width, height, values.iter().map(|&v| v as u8).collect())
                .map(Self::Bytes),
            false => FloatImage::from_raw(width, height, values).map(Self::Floats),
        }
    }

    /// The same values, as bytes if they all are.
    pub fn from_floats(image: FloatImage) -> Self {
        Self::from_values(image.width(), image.height(), image.to_vec())
            .unwrap_or(Self::Floats(image))
    }

    /// `image` times `factor`. Levels that were bytes before somebody divided them are bytes again.
    pub(crate) fn scaled(mut image: FloatImage, factor: f32) -> Self {
        image.iter_mut().for_each(|level| *level *= factor);
        let byte = |level: f32| (level + 0.5) as u8;
        if image
            .iter()
            .any(|&level| (level - f32::from(byte(level))).abs() > 1e-4)
        {
            return Self::Floats(image);
        }
        Self::Bytes(GrayImage::from_fn(image.width(), image.height(), |x, y| {
            Luma([byte(image[(x, y)][0])])
        }))
    }

    /// The least and the greatest of the values that are present.
    pub fn extremes(&self) -> (f32, f32) {
        match self {
            Self::Bytes(image) => {
                let (least, most) = image
                    .iter()
                    .fold((u8::MAX, 0), |(a, b), &v| (a.min(v), b.max(v)));
                (least.into(), most.into())
            }
            Self::Floats(image) => image
                .iter()
                .fold((f32::MAX, f32::MIN), |(a, b), &v| (a.min(v), b.max(v))),
        }
    }

    /// The width and the height.
    pub fn dimensions(&self) -> (u32, u32) {
        match self {
            Self::Bytes(image) => image.dimensions(),
            Self::Floats(image) => image.dimensions(),
        }
    }

    /// The same values as floats.
    pub fn into_floats(self) -> FloatImage {
        match self {
            Self::Floats(image) => image,
            Self::Bytes(image) => {
                let mut floats = FloatImage::new(image.width(), image.height());
                floats
                    .iter_mut()
                    .zip(image.iter())
                    .for_each(|(float, &byte)| *float = byte.into());
                floats
            }
        }
    }

    /// Whether every value that is present is the same.
    pub fn is_uniform(&self) -> bool {
        fn all_equal<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
            values
                .next()
                .is_none_or(|first| values.all(|value| value == first))
        }
        match self {
            Self::Bytes(image) => all_equal(image.iter()),
            Self::Floats(image) => all_equal(image.iter().filter(|value| !value.is_nan())),
        }
    }

    /// A hash of the size and the values, which is equal for copies in any file format.
    pub fn fingerprint(&self) -> u64 {
        let bytes = match self {
            Self::Bytes(image) => image.as_raw().as_slice(),
            Self::Floats(image) => bytemuck::cast_slice(image.as_raw()),
        };
        xxh3_64_with_seed(bytes, self.dimensions().0.into())
    }
}

impl From<GrayImage> for Picture {
    fn from(image: GrayImage) -> Self {
        Self::Bytes(image)
    }
}

/// The levels stay as they are, so a photograph's should run from 0 to 255.
impl From<FloatImage> for Picture {
    fn from(image: FloatImage) -> Self {
        Self::from_floats(image)
    }
}

/// The picture that [`Picture::open`] would read from a file of this image.
impl TryFrom<DynamicImage> for Picture {
    type Error = Error;

    fn try_from(image: DynamicImage) -> Result<Self, Error> {
        let name = Path::new("the image");
        Self::of_photograph(name, Raster::of(name, image, Wanted::Grey)?)
    }
}
