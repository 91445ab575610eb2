//! TIFF files. The `image` crate rejects many ordinary kinds, so its decoder is called directly.

use std::io::Cursor;
use std::path::Path;

use image::metadata::Orientation;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::channels::interleaved;
use super::{BIG_TIFF_MAGIC, Channels, Levels, Raster, Wanted, check_size};
use crate::{Error, limits};

/// Values of the photometric interpretation.
const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;
/// Values of an extra sample's meaning.
const PREMULTIPLIED_ALPHA: u16 = 1;
const STRAIGHT_ALPHA: u16 = 2;
/// Bytes of all channels once they are unpacked.
const UNPACKED_BYTES: usize = 4 * limits::IMAGE_BYTES as usize;

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

pub(super) fn decode(path: &Path, mut bytes: Vec<u8>, wanted: Wanted) -> Result<Raster, Error> {
    let palette = palette(&mut open(path, &bytes)?).map_err(unreadable(path))?;
    if palette.is_some() && relabel_as_grey(&mut bytes).is_none() {
        return Err(Error::image(path, "its directory is cut off"));
    }
    let mut tiff = open(path, &bytes)?;
    let (width, height) = tiff.dimensions().map_err(unreadable(path))?;
    check_size(path, (width, height))?;
    let colours = tiff.colortype().map_err(unreadable(path))?;
    let channels = channels(colours, first_of(&mut tiff, Tag::ExtraSamples))
        .ok_or_else(|| Error::unsupported(path, format!("its pixels are {colours:?}")))?;

    let bits = colours.bit_depth();
    let levels = match (values(path, &mut tiff)?, palette) {
        (Levels::Eight(packed), Some(palette)) if channels == Channels::Grey => {
            let grey = |index: u8| palette.get(usize::from(index)).copied().unwrap_or(0);
            Levels::Eight(unpacked(&packed, width, bits).map(grey).collect())
        }
        (_, Some(_)) => {
            return Err(Error::unsupported(
                path,
                "its palette is of an unusual kind",
            ));
        }
        (Levels::Eight(packed), None) if bits < 8 => {
            let stretch = 255 / ((1 << bits) - 1);
            Levels::Eight(
                unpacked(&packed, width, bits)
                    .map(|level| level * stretch)
                    .collect(),
            )
        }
        (values, None) => values,
    };
    let orientation = first_of(&mut tiff, Tag::Orientation);
    let orientation = orientation.and_then(|value| Orientation::from_exif(value as u8));
    Raster::new((width, height), levels, channels, wanted).upright(path, orientation)
}

fn unreadable(path: &Path) -> impl Fn(TiffError) -> Error {
    move |error| match error {
        TiffError::UnsupportedError(cause) => Error::unsupported(path, cause),
        cause => Error::image(path, cause),
    }
}

fn open<'a>(path: &Path, bytes: &'a [u8]) -> Result<Tiff<'a>, Error> {
    let mut sizes = Limits::default();
    sizes.intermediate_buffer_size = limits::IMAGE_BYTES as usize;
    Ok(Decoder::new(Cursor::new(bytes))
        .map_err(unreadable(path))?
        .with_limits(sizes))
}

fn first_of(tiff: &mut Tiff<'_>, tag: Tag) -> Option<u16> {
    tiff.find_tag_unsigned_vec::<u16>(tag)
        .ok()??
        .first()
        .copied()
}

/// What the channels mean, if they are a picture of a depth that can be read.
fn channels(colours: ColorType, extra_sample: Option<u16>) -> Option<Channels> {
    let is_premultiplied = extra_sample == Some(PREMULTIPLIED_ALPHA);
    match colours {
        ColorType::Gray(1 | 2 | 4) => Some(Channels::Grey),
        _ if ![8, 16, 32, 64].contains(&colours.bit_depth()) => None,
        ColorType::Gray(_) => Some(Channels::Grey),
        ColorType::Multiband { num_samples: 2, .. } if extra_sample == Some(STRAIGHT_ALPHA) => {
            Some(Channels::GreyAndAlpha)
        }
        ColorType::Multiband { num_samples: 2, .. } => Some(Channels::GreyFirst(2)),
        // Y is Rec. 601 grey already.
        ColorType::YCbCr(_) => Some(Channels::GreyFirst(3)),
        ColorType::RGB(_) => Some(Channels::Colour),
        ColorType::RGBA(_) if is_premultiplied => Some(Channels::PremultipliedColour),
        ColorType::RGBA(_) => Some(Channels::ColourAndAlpha),
        ColorType::CMYK(_) => Some(Channels::Inks),
        _ => None,
    }
}

/// All channels, pixel after pixel. Types other than 8 and 16 bits without a sign become floats.
fn values(path: &Path, tiff: &mut Tiff<'_>) -> Result<Levels, Error> {
    let layout = tiff.image_buffer_layout().map_err(unreadable(path))?;
    if layout.complete_len > UNPACKED_BYTES {
        return Err(Error::too_large(
            path,
            UNPACKED_BYTES as u64,
            "unpacked bytes",
        ));
    }
    let mut stored = DecodingResult::U8(Vec::new());
    stored
        .resize_to(&layout, &Limits::unlimited())
        .map_err(unreadable(path))?;
    tiff.read_image_bytes(stored.as_buffer(0).as_bytes_mut())
        .map_err(unreadable(path))?;
    macro_rules! floats {
        ($values:expr) => {
            Levels::Float($values.into_iter().map(|value| value as f32).collect())
        };
    }
    let values = match stored {
        DecodingResult::U8(values) => Levels::Eight(values),
        DecodingResult::U16(values) => Levels::Sixteen(values),
        DecodingResult::F32(values) => Levels::Float(values),
        DecodingResult::F16(values) => Levels::Float(values.into_iter().map(f32::from).collect()),
        DecodingResult::F64(values) => floats!(values),
        DecodingResult::U32(values) => floats!(values),
        DecodingResult::U64(values) => floats!(values),
        DecodingResult::I8(values) => floats!(values),
        DecodingResult::I16(values) => floats!(values),
        DecodingResult::I32(values) => floats!(values),
        DecodingResult::I64(values) => floats!(values),
    };
    Ok(match values {
        _ if layout.planes == 1 => values,
        Levels::Eight(values) => Levels::Eight(interleaved(&values, layout.planes)),
        Levels::Sixteen(values) => Levels::Sixteen(interleaved(&values, layout.planes)),
        Levels::Float(values) => Levels::Float(interleaved(&values, layout.planes)),
    })
}

/// Values of 1, 2, 4 or 8 bits, from rows that each start on a byte.
fn unpacked(packed: &[u8], width: u32, bits: u8) -> impl Iterator<Item = u8> {
    let (width, bits) = (width as usize, usize::from(bits));
    packed
        .chunks_exact((width * bits).div_ceil(8))
        .flat_map(move |row| {
            (0..width).map(move |x| row[x * bits / 8] << (x * bits % 8) >> (8 - bits))
        })
}

/// The grey of each index, if the image has a palette.
fn palette(tiff: &mut Tiff<'_>) -> Result<Option<Vec<u8>>, TiffError> {
    if first_of(tiff, Tag::PhotometricInterpretation) != Some(PALETTE) {
        return Ok(None);
    }
    let planes = tiff.get_tag_u16_vec(Tag::ColorMap)?;
    // Some writers leave 8-bit colours unscaled.
    let shift = if planes.iter().all(|&value| value < 256) {
        0
    } else {
        8
    };
    let colours = interleaved(&planes, 3)
        .into_iter()
        .map(|value| (value >> shift) as u8);
    let greys = Levels::Eight(colours.collect())
        .grey(Channels::Colour)
        .into_floats();
    Ok(Some(greys.into_iter().map(|grey| grey as u8).collect()))
}

/// Rewrites the first directory's photometric entry, because the decoder gives a palette's
/// indices only if it takes them for grey levels.
fn relabel_as_grey(bytes: &mut [u8]) -> Option<()> {
    let big_endian = bytes.starts_with(b"MM");
    let is_big_tiff = BIG_TIFF_MAGIC.iter().any(|magic| bytes.starts_with(magic));
    let (offset_bytes, count_bytes) = if is_big_tiff { (8, 8) } else { (4, 2) };
    let number = |bytes: &[u8]| match big_endian {
        true => bytes
            .iter()
            .fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
        false => bytes
            .iter()
            .rev()
            .fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
    };
    let directory = number(bytes.get(offset_bytes..2 * offset_bytes)?);
    let (count, entries) = bytes
        .get_mut(directory..)?
        .split_at_mut_checked(count_bytes)?;
    // An entry is a tag and a type of two bytes each, then a count and a value.
    let mut entries = entries
        .chunks_exact_mut(4 + 2 * offset_bytes)
        .take(number(count));
    let tag = usize::from(Tag::PhotometricInterpretation.to_u16());
    let entry = entries.find(|entry| number(&entry[..2]) == tag)?;
    let grey = if big_endian {
        BLACK_IS_ZERO.to_be_bytes()
    } else {
        BLACK_IS_ZERO.to_le_bytes()
    };
    entry[4 + offset_bytes..][..2].copy_from_slice(&grey);
    Some(())
}
