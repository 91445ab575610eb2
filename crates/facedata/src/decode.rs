//! From an image file to one channel of levels.

mod channels;
mod jpeg;
mod tiffs;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use compcol::Algorithm;
use compcol::io::DecoderReader;
use compcol::lzw::Lzw;
use image::codecs::pnm::PnmDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

pub(crate) use self::channels::{Channels, Levels, Raster, Wanted};
use crate::{Error, limits};

const BZIP2_MAGIC: &[u8] = b"BZh";
const COMPRESS_MAGIC: &[u8] = &[0x1f, 0x9d];
const BIG_TIFF_MAGIC: [&[u8]; 2] = [b"II+\0", b"MM\0+"];
/// The AR database's raw files: three planes of this size, with no header.
const AR_SIZE: (u32, u32) = (768, 576);
const FORMATS: [ImageFormat; 7] = {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, Tiff, WebP};
    [Png, Jpeg, Gif, Pnm, Bmp, Tiff, WebP]
};
/// Formats of photographs that no decoder here reads.
const UNSUPPORTED_EXTENSIONS: [&str; 9] = [
    "heic", "heif", "avif", "jxl", "jp2", "j2k", "exr", "tga", "qoi",
];

/// A file's bytes, unless there are more than `limit`.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    let length = file.metadata().map_err(Error::io(path))?.len();
    let mut bytes = Vec::with_capacity(if length <= limit {
        length as usize + 1
    } else {
        0
    });
    if length <= limit {
        file.take(limit + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::io(path))?;
    }
    match length.max(bytes.len() as u64) <= limit {
        true => Ok(bytes),
        false => Err(Error::too_large(path, limit, "bytes")),
    }
}

/// A file name without `.bz2` or `.Z` and an image format's extension, and whether it had the latter.
pub fn without_image_extension(name: &str) -> (&str, bool) {
    let name = name
        .rsplit_once('.')
        .filter(|(_, end)| end.eq_ignore_ascii_case("bz2") || end.eq_ignore_ascii_case("z"))
        .map_or(name, |s| s.0);
    let is_image = |end: &str| {
        ImageFormat::from_extension(end).is_some_and(|format| FORMATS.contains(&format))
            || end.eq_ignore_ascii_case("raw")
    };
    name.rsplit_once('.')
        .filter(|(_, end)| is_image(end))
        .map_or((name, false), |(stem, _)| (stem, true))
}

/// Whether a file is named as a photograph in a format that cannot be decoded.
pub(crate) fn has_unsupported_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    UNSUPPORTED_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    let is_big_tiff = BIG_TIFF_MAGIC.iter().any(|magic| bytes.starts_with(magic));
    if is_big_tiff {
        Some(ImageFormat::Tiff)
    } else {
        image::guess_format(bytes).ok()
    }
}

/// Whether a file starts as one of the formats that can be decoded.
pub(crate) fn starts_as_image(path: &Path) -> Result<bool, Error> {
    let mut start = Vec::with_capacity(32);
    File::open(path)
        .and_then(|file| file.take(32).read_to_end(&mut start))
        .map_err(Error::io(path))?;
    // These two signatures are letters that a note could start with as well.
    Ok(match format_of(&start) {
        Some(ImageFormat::Bmp) => start.get(6..10) == Some(&[0; 4]),
        Some(ImageFormat::Pnm) => {
            matches!(
                start[2..].trim_ascii_start().first(),
                Some(b'0'..=b'9' | b'#' | b'W')
            )
        }
        Some(format) => FORMATS.contains(&format),
        None => false,
    })
}

/// The upright image in a file.
pub(crate) fn decode(path: &Path, wanted: Wanted) -> Result<Raster, Error> {
    let bytes = read_file(path, limits::IMAGE_BYTES)?;
    // A decoder that panics on one file must not take the answers for the others with it.
    let decoded = std::panic::catch_unwind(|| decode_bytes(path, bytes, wanted));
    decoded.unwrap_or_else(|_| Err(Error::unsupported(path, "its decoder failed on it")))
}

fn decode_bytes(path: &Path, mut bytes: Vec<u8>, wanted: Wanted) -> Result<Raster, Error> {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    // A raw file may start with any bytes at all.
    if !name.ends_with(".raw") {
        if bytes.starts_with(BZIP2_MAGIC) {
            bytes = unpack(path, bzip2::bufread::MultiBzDecoder::new(&bytes[..]))?;
        } else if bytes.starts_with(COMPRESS_MAGIC) {
            bytes = unpack(path, DecoderReader::new(&bytes[..], Lzw::decoder()))?;
        }
    }
    let format = format_of(&bytes);
    let named_raw = [".raw", ".raw.bz2", ".raw.z"]
        .iter()
        .any(|ending| name.ends_with(ending));
    if named_raw && (format.is_none() || bytes.len() == 3 * (AR_SIZE.0 * AR_SIZE.1) as usize) {
        return ar_planes(path, &bytes, wanted);
    }
    let other_format = "it is not PNG, JPEG, GIF, PNM, BMP, TIFF or WebP";
    // HEIC and its relatives are boxes of the ISO media format, whatever they are called.
    let is_media_box = bytes.get(4..8) == Some(b"ftyp");
    match format {
        Some(ImageFormat::Jpeg) => jpeg::decode(path, &bytes, wanted),
        Some(ImageFormat::Tiff) => tiffs::decode(path, bytes, wanted),
        Some(ImageFormat::Pnm) if wanted == Wanted::StoredLevels => pnm_as_stored(path, &bytes),
        Some(format) if FORMATS.contains(&format) => decode_as(path, &bytes, format, wanted),
        None if !is_media_box && !has_unsupported_extension(path) => {
            Err(Error::image(path, other_format))
        }
        _ => Err(Error::unsupported(path, other_format)),
    }
}

fn decoder_error(path: &Path) -> impl Fn(ImageError) -> Error {
    move |error| match error {
        ImageError::Unsupported(cause) => Error::unsupported(path, cause),
        cause => Error::image(path, cause),
    }
}

fn decode_as(
    path: &Path,
    bytes: &[u8],
    format: ImageFormat,
    wanted: Wanted,
) -> Result<Raster, Error> {
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(decoder_error(path))?;
    check_size(path, decoder.dimensions())?;
    let exif = decoder.exif_metadata().map_err(decoder_error(path))?;
    let image = DynamicImage::from_decoder(decoder).map_err(decoder_error(path))?;
    Raster::of(path, image, wanted)?.upright(path, orientation(exif.as_ref()))
}

impl Raster {
    /// The grey levels of the `image` that is called `path`.
    pub(crate) fn of(path: &Path, image: DynamicImage, wanted: Wanted) -> Result<Self, Error> {
        let (width, height) = (image.width(), image.height());
        check_size(path, (width, height))?;
        let channels = Channels::with_count(image.color().channel_count().into());
        let channels =
            channels.ok_or_else(|| Error::unsupported(path, "it has too many channels"))?;
        let levels = match image {
            DynamicImage::ImageLuma16(image) => Levels::Sixteen(image.into_raw()),
            DynamicImage::ImageLumaA16(image) => Levels::Sixteen(image.into_raw()),
            DynamicImage::ImageRgb16(image) => Levels::Sixteen(image.into_raw()),
            DynamicImage::ImageRgba16(image) => Levels::Sixteen(image.into_raw()),
            DynamicImage::ImageRgb32F(image) => Levels::Float(image.into_raw()),
            DynamicImage::ImageRgba32F(image) => Levels::Float(image.into_raw()),
            eight_bits => Levels::Eight(eight_bits.into_bytes()),
        };
        Ok(Self::new((width, height), levels, channels, wanted))
    }
}

/// Some writers of WebP and PNG keep the prefix that EXIF data have in a JPEG.
fn orientation(exif: Option<&Vec<u8>>) -> Option<Orientation> {
    let exif = exif?.as_slice();
    Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0").unwrap_or(exif))
}

fn pnm_as_stored(path: &Path, bytes: &[u8]) -> Result<Raster, Error> {
    let mut raster = decode_as(path, bytes, ImageFormat::Pnm, Wanted::Grey)?;
    let top = PnmDecoder::new(bytes)
        .map_err(decoder_error(path))?
        .header()
        .maximal_sample();
    let stored = |level: u32, full: u32| (level * top + full / 2) / full;
    match &mut raster.levels {
        Levels::Eight(levels) => levels
            .iter_mut()
            .for_each(|v| *v = stored((*v).into(), 255) as u8),
        Levels::Sixteen(levels) => levels
            .iter_mut()
            .for_each(|v| *v = stored((*v).into(), 65535) as u16),
        Levels::Float(_) => {}
    }
    Ok(raster)
}

fn check_size(path: &Path, (width, height): (u32, u32)) -> Result<(), Error> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Error::image(path, "it has no pixels")),
        1..=limits::IMAGE_PIXELS => Ok(()),
        _ => Err(Error::too_large(path, limits::IMAGE_PIXELS, "pixels")),
    }
}

fn unpack(path: &Path, decoder: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut reader = decoder.take(limits::IMAGE_BYTES + 1);
    reader
        .read_to_end(&mut bytes)
        .map_err(|error| Error::image(path, error))?;
    match bytes.len() as u64 <= limits::IMAGE_BYTES {
        true => Ok(bytes),
        false => Err(Error::too_large(
            path,
            limits::IMAGE_BYTES,
            "unpacked bytes",
        )),
    }
}

fn ar_planes(path: &Path, bytes: &[u8], wanted: Wanted) -> Result<Raster, Error> {
    let plane = (AR_SIZE.0 * AR_SIZE.1) as usize;
    if bytes.len() != 3 * plane {
        let cause = format!(
            "an AR raw file has {} bytes, but this has {}",
            3 * plane,
            bytes.len()
        );
        return Err(Error::image(path, cause));
    }
    let levels = Levels::Eight(channels::interleaved(bytes, 3));
    Ok(Raster::new(AR_SIZE, levels, Channels::Colour, wanted))
}

pub(crate) fn first_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(8).read_to_end(&mut start))
        .map_err(Error::io(path))?;
    Ok(start)
}
