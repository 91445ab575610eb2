//! The two kinds of TIFF that the `image` crate rejects: palette and floating-point grey.

use std::io::Cursor;
use std::path::Path;

use image::DynamicImage;
use image::metadata::Orientation;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;

use crate::Error;
use crate::decode::{check_size, luma};

const PALETTE: u16 = 3;
const BLACK_IS_ZERO: u16 = 1;
const FLOAT: u16 = 3;

pub(crate) enum Found {
    Ordinary,
    /// The bytes now read as a grey image of indices; this is the grey of each decoded value.
    Palette(Box<[u8; 256]>),
    Floats(u32, u32, Vec<f32>),
}

pub(crate) fn inspect(path: &Path, bytes: &mut [u8]) -> Result<Found, Error> {
    let unreadable = |error| Error::image(path, error);
    let mut decoder = Decoder::new(Cursor::new(&*bytes)).map_err(unreadable)?;
    let (width, height) = decoder.dimensions().map_err(unreadable)?;
    check_size(path, (width, height))?;
    let mut first = |tag| Some(*decoder.find_tag_unsigned_vec::<u16>(tag).ok()??.first()?);
    let orientation = first(Tag::Orientation).and_then(|value| Orientation::from_exif(value as u8));
    let is_grey_float =
        first(Tag::SampleFormat) == Some(FLOAT) && first(Tag::SamplesPerPixel).unwrap_or(1) == 1;

    if first(Tag::PhotometricInterpretation) == Some(PALETTE) {
        let colours = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(unreadable)?;
        let count = colours.len() / 3;
        if !(2..=256).contains(&count) || relabel_as_grey(bytes).is_none() {
            return Err(Error::image(path, "its palette is of an unknown kind"));
        }
        // Some writers leave 8-bit colours unscaled; indices of under 8 bits come back stretched.
        let shift = if colours.iter().all(|&value| value < 256) { 0 } else { 8 };
        let grey = |index: usize| {
            luma([0, 1, 2].map(|plane| colours[plane * count + index] >> shift)) as u8
        };
        return Ok(Found::Palette(Box::new(std::array::from_fn(|value| {
            grey((value * (count - 1) + 127) / 255)
        }))));
    }
    if !is_grey_float {
        return Ok(Found::Ordinary);
    }
    let levels = match decoder.read_image().map_err(unreadable)? {
        DecodingResult::F32(levels) => levels,
        DecodingResult::F64(levels) => levels.into_iter().map(|level| level as f32).collect(),
        _ => return Err(Error::image(path, "its floats have neither 32 nor 64 bits")),
    };
    // `image` turns only its own pixel types, so each float travels as four bytes.
    let carrier = image::RgbaImage::from_raw(width, height, bytemuck::cast_slice(&levels).to_vec());
    let mut carrier =
        DynamicImage::from(carrier.ok_or_else(|| Error::image(path, "it has too few pixels"))?);
    carrier.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    Ok(Found::Floats(
        carrier.width(),
        carrier.height(),
        bytemuck::pod_collect_to_vec(carrier.as_bytes()),
    ))
}

/// Rewrites the first directory's photometric entry, so that the decoder gives the indices.
fn relabel_as_grey(bytes: &mut [u8]) -> Option<()> {
    let big_endian = bytes.starts_with(b"MM");
    let number = |bytes: &[u8]| match big_endian {
        true => bytes.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
        false => bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
    };
    let directory = number(bytes.get(4..8)?);
    let (count, entries) = bytes.get_mut(directory..)?.split_at_mut_checked(2)?;
    let mut entries = entries.chunks_exact_mut(12).take(number(count));
    let entry = entries.find(|entry| {
        number(&entry[..2]) == usize::from(Tag::PhotometricInterpretation.to_u16())
    })?;
    entry[8..10].copy_from_slice(&if big_endian {
        BLACK_IS_ZERO.to_be_bytes()
    } else {
        BLACK_IS_ZERO.to_le_bytes()
    });
    Some(())
}
