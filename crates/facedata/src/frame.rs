//! A photograph with its colours.

use std::borrow::Cow;
use std::path::Path;

use image::buffer::ConvertBuffer;
use image::{DynamicImage, Rgb, RgbImage};

use crate::decode::{Raster, Wanted, decode};
use crate::{Error, Picture};

/// A photograph in grey, as [`Picture::open`] reads it, and in colour if it has any.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    grey: Picture,
    colour: Option<RgbImage>,
}

impl Frame {
    /// Reads a photograph, upright and black where it is transparent.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::of(path, decode(path, Wanted::Colour)?)
    }

    fn of(path: &Path, mut raster: Raster) -> Result<Self, Error> {
        Ok(Self {
            colour: raster.colour.take(),
            grey: Picture::of_photograph(path, raster)?,
        })
    }

    /// Its grey levels.
    pub fn grey(&self) -> &Picture {
        &self.grey
    }

    /// The same, taken out of it.
    pub fn into_grey(self) -> Picture {
        self.grey
    }

    /// Its colours, or its grey levels three times over.
    pub fn colour(&self) -> Cow<'_, RgbImage> {
        match (&self.colour, &self.grey) {
            (Some(colour), _) => Cow::Borrowed(colour),
            (None, Picture::Bytes(grey)) => Cow::Owned(grey.convert()),
            (None, Picture::Floats(grey)) => {
                Cow::Owned(RgbImage::from_fn(grey.width(), grey.height(), |x, y| {
                    Rgb([(grey[(x, y)][0] + 0.5) as u8; 3])
                }))
            }
        }
    }
}

impl From<Picture> for Frame {
    fn from(grey: Picture) -> Self {
        Self { grey, colour: None }
    }
}

/// The frame that [`Frame::open`] would read from a file of this image.
impl TryFrom<DynamicImage> for Frame {
    type Error = Error;

    fn try_from(image: DynamicImage) -> Result<Self, Error> {
        let name = Path::new("the image");
        Self::of(name, Raster::of(name, image, Wanted::Colour)?)
    }
}
