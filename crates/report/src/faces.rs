//! Pictures of faces as files of their own.

use base64::Engine;
use experiment::Strip;
use image::{GrayImage, Luma};

use crate::{Error, figure};

/// The white pixels between two pictures.
const GAP: u32 = 6;
/// Results may have been edited, so a sheet of more pixels than this is refused.
const MOST_PIXELS: u64 = 1 << 26;

/// One PNG with a row for each strip, in the order of the page.
pub(crate) fn png(strips: &[Strip]) -> Result<Vec<u8>, Error> {
    let mut placed = Vec::new();
    let mut width = 1;
    let mut height = 1;
    let mut top = 0;
    for strip in strips {
        let mut left = 0;
        for (_, text) in &strip.pictures {
            let picture = decode(text)?;
            width = width.max(left + picture.width());
            height = height.max(top + picture.height());
            if u64::from(width) * u64::from(height) > MOST_PIXELS {
                return Err(Error::drawing("its pictures of faces are too large"));
            }
            let next = left + picture.width() + GAP;
            placed.push((left, top, picture));
            left = next;
        }
        top = height + GAP;
    }
    let mut sheet = GrayImage::from_pixel(width, height, Luma([u8::MAX]));
    for (left, top, picture) in placed {
        image::imageops::replace(&mut sheet, &picture, left.into(), top.into());
    }
    figure::encode(sheet.into())
}

fn decode(text: &str) -> Result<GrayImage, Error> {
    let png = base64::engine::general_purpose::STANDARD
        .decode(text)
        .map_err(Error::drawing)?;
    Ok(image::load_from_memory(&png)
        .map_err(Error::drawing)?
        .into_luma8())
}
