//! From an image file to one channel of levels.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use image::codecs::pnm::PnmDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::{Error, limits, tiffs};

const BZIP2_MAGIC: &[u8] = b"BZh";
/// The AR database's raw files: three planes of this size, with no header.
const AR_SIZE: (u32, u32) = (768, 576);
const FORMATS: [ImageFormat; 7] = {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, Tiff, WebP};
    [Png, Jpeg, Gif, Pnm, Bmp, Tiff, WebP]
};

pub(crate) enum Levels {
    Eight(Vec<u8>),
    Sixteen(Vec<u16>),
    Float(Vec<f32>),
}

/// A file's bytes, unless there are more than `limit`.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    let length = file.metadata().map_err(Error::io(path))?.len();
    let mut bytes = Vec::with_capacity(if length <= limit { length as usize + 1 } else { 0 });
    if length <= limit {
        file.take(limit + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    }
    match length.max(bytes.len() as u64) <= limit {
        true => Ok(bytes),
        false => Err(Error::too_large(path, limit, "bytes")),
    }
}

/// A file name without `.bz2` and an image format's extension, and whether it had the latter.
pub fn without_image_extension(name: &str) -> (&str, bool) {
    let name = name
        .rsplit_once('.')
        .filter(|(_, end)| end.eq_ignore_ascii_case("bz2"))
        .map_or(name, |s| s.0);
    let is_image = |end: &str| {
        ImageFormat::from_extension(end).is_some_and(|format| FORMATS.contains(&format))
            || end.eq_ignore_ascii_case("raw")
    };
    name.rsplit_once('.')
        .filter(|(_, end)| is_image(end))
        .map_or((name, false), |(stem, _)| (stem, true))
}

/// Whether a file starts as one of the formats that can be decoded.
pub(crate) fn starts_as_image(path: &Path) -> Result<bool, Error> {
    let mut start = Vec::with_capacity(32);
    File::open(path)
        .and_then(|file| file.take(32).read_to_end(&mut start))
        .map_err(Error::io(path))?;
    // These two signatures are letters that a note could start with as well.
    Ok(match image::guess_format(&start) {
        Ok(ImageFormat::Bmp) => start.get(6..10) == Some(&[0; 4]),
        Ok(ImageFormat::Pnm) => {
            matches!(start[2..].trim_ascii_start().first(), Some(b'0'..=b'9' | b'#' | b'W'))
        }
        Ok(format) => FORMATS.contains(&format),
        Err(_) => false,
    })
}

/// The width, the height and the levels. With `as_stored`, a PGM's levels are not stretched to
/// the full range of their type.
pub(crate) fn decode(path: &Path, as_stored: bool) -> Result<(u32, u32, Levels), Error> {
    let mut bytes = read_file(path, limits::IMAGE_BYTES)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if bytes.starts_with(BZIP2_MAGIC) && !name.ends_with(".raw") {
        bytes = unpack(path, &bytes)?;
    }
    let format = image::guess_format(&bytes);
    let named_raw = name.ends_with(".raw") || name.ends_with(".raw.bz2");
    if named_raw && (format.is_err() || bytes.len() == 3 * (AR_SIZE.0 * AR_SIZE.1) as usize) {
        return ar_planes(path, &bytes);
    }
    let format = format.ok().filter(|format| FORMATS.contains(format));
    let format = format
        .ok_or_else(|| Error::image(path, "it is not PNG, JPEG, GIF, PNM, BMP, TIFF or WebP"))?;
    let mut palette = None;
    match format {
        ImageFormat::Jpeg if !jpeg_is_whole(&bytes) => {
            return Err(Error::image(path, "it is cut off"));
        }
        ImageFormat::Tiff => match tiffs::inspect(path, &mut bytes)? {
            tiffs::Found::Floats(width, height, levels) => {
                return Ok((width, height, Levels::Float(levels)));
            }
            tiffs::Found::Palette(greys) => palette = Some(greys),
            tiffs::Found::Ordinary => {}
        },
        _ => {}
    }

    let unreadable = |error| Error::image(path, error);
    let mut decoder =
        ImageReader::with_format(Cursor::new(&bytes), format).into_decoder().map_err(unreadable)?;
    check_size(path, decoder.dimensions())?;
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    image.apply_orientation(orientation);
    let (width, height, mut levels) = (image.width(), image.height(), grey(image));

    if let (Some(greys), Levels::Eight(levels)) = (palette, &mut levels) {
        levels.iter_mut().for_each(|level| *level = greys[usize::from(*level)]);
    }
    if as_stored && format == ImageFormat::Pnm {
        let top = PnmDecoder::new(bytes.as_slice()).map_err(unreadable)?.header().maximal_sample();
        let stored = |level: u32, full: u32| (level * top + full / 2) / full;
        match &mut levels {
            Levels::Eight(levels) => {
                levels.iter_mut().for_each(|v| *v = stored((*v).into(), 255) as u8)
            }
            Levels::Sixteen(levels) => {
                levels.iter_mut().for_each(|v| *v = stored((*v).into(), 65535) as u16)
            }
            Levels::Float(_) => {}
        }
    }
    Ok((width, height, levels))
}

pub(crate) fn check_size(path: &Path, (width, height): (u32, u32)) -> Result<(), Error> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Error::image(path, "it has no pixels")),
        1..=limits::IMAGE_PIXELS => Ok(()),
        _ => Err(Error::too_large(path, limits::IMAGE_PIXELS, "pixels")),
    }
}

fn unpack(path: &Path, packed: &[u8]) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut reader = bzip2::bufread::MultiBzDecoder::new(packed).take(limits::IMAGE_BYTES + 1);
    reader.read_to_end(&mut bytes).map_err(|error| Error::image(path, error))?;
    match bytes.len() as u64 <= limits::IMAGE_BYTES {
        true => Ok(bytes),
        false => Err(Error::too_large(path, limits::IMAGE_BYTES, "unpacked bytes")),
    }
}

fn ar_planes(path: &Path, bytes: &[u8]) -> Result<(u32, u32, Levels), Error> {
    let plane = (AR_SIZE.0 * AR_SIZE.1) as usize;
    if bytes.len() != 3 * plane {
        let cause = format!("an AR raw file has {} bytes, but this has {}", 3 * plane, bytes.len());
        return Err(Error::image(path, cause));
    }
    let colours = bytes[..plane].iter().zip(&bytes[plane..]).zip(&bytes[2 * plane..]);
    let levels = colours.map(|((&red, &green), &blue)| luma([red, green, blue]) as u8);
    Ok((AR_SIZE.0, AR_SIZE.1, Levels::Eight(levels.collect())))
}

/// The JPEG decoder fills what is missing with grey, so look for the end marker first. It must
/// follow the first scan, because a thumbnail in an earlier segment has an end marker of its own.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    loop {
        rest = match rest {
            [0xff, 0xda, scan @ ..] => {
                return scan.windows(2).rev().any(|pair| pair == [0xff, 0xd9]);
            }
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, padded @ ..] => padded,
            [] => return false,
        };
    }
}

/// Rec. 601 grey, rounded as Pillow does. The weights sum to 2^16, so grey stays as it is.
pub(crate) fn luma<T: Into<u32>>(colour: [T; 3]) -> u32 {
    let [red, green, blue] = colour.map(T::into);
    (19_595 * red + 38_470 * green + 7_471 * blue + 0x8000) >> 16
}

fn grey(image: DynamicImage) -> Levels {
    fn eight<const CHANNELS: usize>(values: &[u8]) -> Levels {
        Levels::Eight(
            values
                .as_chunks::<CHANNELS>()
                .0
                .iter()
                .map(|p| luma([p[0], p[1], p[2]]) as u8)
                .collect(),
        )
    }
    match image {
        DynamicImage::ImageLuma8(image) => Levels::Eight(image.into_raw()),
        DynamicImage::ImageLuma16(image) => Levels::Sixteen(image.into_raw()),
        DynamicImage::ImageLumaA8(_) => Levels::Eight(image.into_luma8().into_raw()),
        DynamicImage::ImageRgb8(image) => eight::<3>(&image),
        DynamicImage::ImageRgba8(image) => eight::<4>(&image),
        _ => {
            Levels::Sixteen(image.into_rgb16().pixels().map(|pixel| luma(pixel.0) as u16).collect())
        }
    }
}
