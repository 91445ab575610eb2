//! The pixels are what a viewer shows.

use std::io::Cursor;

use facedata::Picture;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, Luma, Rgba, RgbaImage};
use tempfile::tempdir;
use tiff::encoder::{TiffEncoder, colortype};

use crate::{encoded, face, put};

fn opened(name: &str, bytes: impl AsRef<[u8]>) -> Result<Picture, String> {
    Picture::open(&put(tempdir().unwrap().path(), name, bytes)).map_err(|error| error.to_string())
}

/// An uncompressed TIFF with these tags, each of one short value, and with `chunks` as its strips or tiles.
fn tiff(tags: &[(u16, u16)], chunks: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut directory = encoder.image_directory().unwrap();
    let tag = tiff::tags::Tag::from_u16_exhaustive;
    let offsets: Vec<u32> = chunks
        .iter()
        .map(|chunk| directory.write_data(*chunk).unwrap() as u32)
        .collect();
    let lengths: Vec<u32> = chunks.iter().map(|chunk| chunk.len() as u32).collect();
    let is_tiled = tags.iter().any(|(number, _)| *number == 322);
    directory
        .write_tag(tag(if is_tiled { 324 } else { 273 }), &offsets[..])
        .unwrap();
    directory
        .write_tag(tag(if is_tiled { 325 } else { 279 }), &lengths[..])
        .unwrap();
    tags.iter()
        .for_each(|&(number, value)| directory.write_tag(tag(number), value).unwrap());
    directory.finish().unwrap();
    bytes.into_inner()
}

#[test]
fn colour_under_transparency_is_not_seen() {
    let shot = face(0);
    let alpha = |x: u32| [0, 51, 255][(x as usize / 8).min(2)];
    let expected = GrayImage::from_fn(64, 80, |x, y| {
        Luma([((u32::from(shot[(x, y)][0]) * u32::from(alpha(x)) + 127) / 255) as u8])
    });
    for hidden in [0, 255] {
        let level = |x, y| {
            if alpha(x) == 0 {
                hidden
            } else {
                shot[(x, y)][0]
            }
        };
        let cut_out = DynamicImage::from(RgbaImage::from_fn(64, 80, |x, y| {
            Rgba([level(x, y), level(x, y), level(x, y), alpha(x)])
        }));
        let grey = cut_out.to_luma_alpha8();
        let files = [
            encoded(grey.clone(), ImageFormat::Png),
            encoded(cut_out.clone(), ImageFormat::Png),
            encoded(cut_out.clone(), ImageFormat::WebP),
            encoded(cut_out.clone(), ImageFormat::Bmp),
            encoded(cut_out.clone(), ImageFormat::Tiff),
            tiff(
                &[(256, 64), (257, 80), (258, 8), (262, 1), (277, 2), (338, 2)],
                &[&grey],
            ),
        ];
        for (number, bytes) in files.iter().enumerate() {
            assert!(
                opened("x", bytes) == Ok(Picture::Bytes(expected.clone())),
                "{number}"
            );
        }
    }
}

#[test]
fn every_ordinary_tiff_gives_the_same_levels() {
    let shot = face(0);
    let each = |values: fn(u8) -> Vec<f32>| {
        shot.iter()
            .flat_map(|&level| values(level))
            .collect::<Vec<_>>()
    };
    let inks: Vec<u8> = shot
        .iter()
        .flat_map(|&level| [0, 0, 0, 255 - level])
        .collect();
    let luma_first: Vec<u8> = shot.iter().flat_map(|&level| [level, 90, 200]).collect();
    let mut files = vec![
        tiff(
            &[(256, 64), (257, 80), (258, 8), (262, 2), (277, 3), (284, 2)],
            &[&shot, &shot, &shot],
        ),
        tiff(
            &[(256, 64), (257, 80), (258, 8), (262, 5), (277, 4)],
            &[&inks],
        ),
    ];
    macro_rules! add {
        ($start:ident, $colours:ty, $values:expr) => {
            let mut bytes = Cursor::new(Vec::new());
            TiffEncoder::$start(&mut bytes)
                .unwrap()
                .write_image::<$colours>(64, 80, &$values)
                .unwrap();
            files.push(bytes.into_inner());
        };
    }
    add!(new_big, colortype::Gray8, shot);
    add!(new, colortype::YCbCr8, luma_first);
    add!(
        new,
        colortype::RGB32Float,
        each(|level| vec![f32::from(level); 3])
    );
    add!(
        new,
        colortype::RGB32Float,
        each(|level| vec![f32::from(level) / 255.0; 3])
    );
    add!(
        new,
        colortype::Gray32Float,
        each(|level| vec![f32::from(level) / 255.0])
    );
    for (number, bytes) in files.iter().enumerate() {
        assert!(
            opened("x", bytes) == Ok(Picture::Bytes(shot.clone())),
            "{number}: {:?}",
            opened("x", bytes).err()
        );
    }
    let two_bits = tiff(
        &[(256, 3), (257, 2), (258, 2), (262, 1)],
        &[&[0b0001_1000, 0b1110_0100]],
    );
    assert_eq!(
        opened("x", two_bits).unwrap().into_floats().into_raw(),
        [0.0, 85.0, 170.0, 255.0, 170.0, 85.0]
    );
}

#[test]
fn an_orientation_behind_a_jpegs_prefix_is_applied() {
    let exif = b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut bytes);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    encoder
        .write_image(
            &image::imageops::rotate270(&face(0)),
            80,
            64,
            image::ExtendedColorType::L8,
        )
        .unwrap();
    assert!(opened("x.webp", bytes) == Ok(Picture::Bytes(face(0))));
}

#[test]
fn a_jpeg_opens_only_if_its_scan_is_whole() {
    let whole = encoded(DynamicImage::from(face(0)).to_rgb8(), ImageFormat::Jpeg);
    let marker = |code: u8| {
        whole
            .windows(2)
            .position(|pair| pair == [0xff, code])
            .unwrap()
    };
    let (tables, scan) = (marker(0xc4), marker(0xda));
    for tenths in 1..10 {
        let cut = scan + (whole.len() - scan) * tenths / 10;
        let error = opened("x.jpg", [&whole[..cut], &[0xff, 0xd9]].concat()).unwrap_err();
        assert!(error.contains("x.jpg is not a whole"), "{error}");
    }
    // A webcam leaves the standard Huffman tables out, and a camera may pad or append.
    let harmless = [
        [&whole[..tables], &whole[scan..]].concat(),
        [&whole[..tables], &[0; 9], &whole[tables..]].concat(),
        [&whole[..], b"a motion photo's video"].concat(),
    ];
    for (number, bytes) in harmless.iter().enumerate() {
        assert!(
            opened("x.jpg", bytes) == opened("x.jpg", &whole),
            "{number}: {:?}",
            opened("x.jpg", bytes).err()
        );
    }
}

#[test]
fn what_no_decoder_reads_is_unsupported_and_not_damaged() {
    let jpeg_2000_inside = tiff(
        &[(256, 2), (257, 2), (258, 8), (259, 34712), (262, 1)],
        &[&[0; 4]],
    );
    let overhanging = [
        (256, 40),
        (257, 40),
        (258, 8),
        (262, 2),
        (277, 3),
        (284, 2),
        (322, 32),
        (323, 32),
    ];
    let files = [
        ("x.tif", jpeg_2000_inside),
        ("x.tif", tiff(&overhanging, &[&[7; 1024][..]; 12])),
        ("x.jpg", b"\0\0\0\x18ftypheic\0\0\0\0".to_vec()),
        ("x.jxl", b"\xff\x0a....".to_vec()),
    ];
    for (name, bytes) in files {
        let error = opened(name, bytes).unwrap_err();
        assert!(
            error.contains(name) && error.contains("not supported"),
            "{error}"
        );
    }
}
