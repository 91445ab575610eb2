//! JPEG files. The `image` crate would fill a scan that is cut short or corrupt with grey, so its
//! decoder is called directly, in strict mode.

use std::path::Path;

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Channels, Levels, Raster, Wanted, check_size, orientation};
use crate::Error;

pub(super) fn decode(path: &Path, bytes: &[u8], wanted: Wanted) -> Result<Raster, Error> {
    let unreadable = |error| match error {
        DecodeErrors::Unsupported(scheme) => Error::unsupported(path, format!("{scheme:?}")),
        DecodeErrors::SofError(cause) if cause.contains("8-bit") => Error::unsupported(path, cause),
        cause => Error::image(path, cause),
    };
    // Cameras pad their headers in ways that strict mode rejects, and that cost no pixel.
    let lenient = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), lenient);
    decoder.decode_headers().map_err(unreadable)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let (width, height) = (width as u32, height as u32);
    check_size(path, (width, height))?;

    let (colours, channels) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (ColorSpace::Luma, Channels::Grey),
        _ => (ColorSpace::RGB, Channels::Colour),
    };
    decoder.set_options(
        lenient
            .set_strict_mode(true)
            .jpeg_set_out_colorspace(colours),
    );
    let levels = Levels::Eight(decoder.decode().map_err(unreadable)?);
    Raster::new((width, height), levels, channels, wanted)
        .upright(path, orientation(decoder.exif()))
}
