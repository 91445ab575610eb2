//! Synthetic faces in the licensed databases' layouts.

#![allow(dead_code, reason = "each test target uses a part of this")]

use std::io::Write;

use image::GrayImage;
use recognizer::facedata::Synthetic;

use crate::support::Scratch;

pub const GREY_LISTS: [&str; 5] = [
    "gallery.names",
    "probe_fafb_expression.names",
    "probe_fafc_diffcamera_diffillum.names",
    "probe_dup1_temporal_zero_to_34_months.names",
    "probe_dup2_at_least_18_months.names",
];
pub const GREY_ROOT: &str = "data/feret/colorferet/dvd2";

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A grey TIFF, or one whose palette reverses its indices.
pub fn tiff(image: &GrayImage, palette: bool) -> Vec<u8> {
    use tiff::tags::Tag;
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    let mut page = encoder
        .new_image::<tiff::encoder::colortype::Gray8>(image.width(), image.height())
        .unwrap();
    if palette {
        let colours: Vec<u16> = (0..768).map(|entry| (255 - entry % 256) * 257).collect();
        page.encoder()
            .write_tag(Tag::PhotometricInterpretation, 3u16)
            .unwrap();
        page.encoder()
            .write_tag(Tag::ColorMap, colours.as_slice())
            .unwrap();
    }
    page.write_data(
        &image
            .iter()
            .map(|&level| if palette { 255 - level } else { level })
            .collect::<Vec<_>>(),
    )
    .unwrap();
    bytes.into_inner()
}

/// One image of grey FERET, with its ground truth unless the eyes are to come from elsewhere.
pub fn grey_feret_image(
    scratch: &Scratch,
    stem: &str,
    image: &GrayImage,
    eyes: Option<[[f32; 2]; 2]>,
) {
    let person: usize = stem[..5].parse().unwrap();
    let disc = format!("{GREY_ROOT}/gray_feret_cd{}/data", 1 + person % 2);
    scratch.write(
        &format!("{disc}/images/{stem}.tif.bz2"),
        bzip2(&tiff(image, person.is_multiple_of(3))),
    );
    if let Some([[right_x, right_y], [left_x, left_y]]) = eyes {
        let truth = format!(
            "id={stem}\nleft_eye_coords= {left_x:.0} {left_y:.0}\nright_eye_coords= {right_x:.0} {right_y:.0}\n"
        );
        scratch.write(
            &format!("{disc}/ground_truths/name_value/{stem}.gnd"),
            truth,
        );
    }
}

pub fn grey_feret_list(scratch: &Scratch, list: &str, stems: &str) {
    scratch.write(
        &format!("{GREY_ROOT}/gray_feret_cd2/partitions/by_previously_reported/feret/{list}"),
        stems,
    );
}

/// Ten people, each with one image in every list and two in none.
pub fn grey_feret(scratch: &Scratch) {
    let endings = [
        "fa010_930831",
        "fb010_930831",
        "bk010_930831",
        "fa010d_940128",
        "fa010d_940128",
        "fa011_950101",
        "fb011_950101",
    ];
    for (shot, ending) in endings.iter().enumerate() {
        let stems: Vec<String> = (1..=10)
            .map(|person| format!("{person:05}{ending}"))
            .collect();
        for (person, stem) in stems.iter().enumerate() {
            let (image, landmarks) = Synthetic::default().photograph(person, shot);
            grey_feret_image(scratch, stem, &image, landmarks.eyes);
        }
        GREY_LISTS
            .get(shot)
            .into_iter()
            .for_each(|list| grey_feret_list(scratch, list, &stems.join("\n")));
    }
    scratch.write(
        &format!("{GREY_ROOT}/gray_feret_cd1/test/gallery.names"),
        "00001fb010_930831\n",
    );
}

pub fn color_feret(scratch: &Scratch) {
    let lists = [
        ("fa", "930831_fa"),
        ("fb", "930831_fb"),
        ("dup1", "940128_fa"),
        ("dup2", "960530_fa_a"),
    ];
    for (shot, (list, ending)) in lists.iter().enumerate() {
        let mut lines = String::new();
        for person in 1..=6 {
            let (stem, (image, landmarks)) = (
                format!("{person:05}_{ending}"),
                Synthetic::default().photograph(person, shot),
            );
            let colour: Vec<u8> = b"P6 64 80 255\n"
                .iter()
                .copied()
                .chain(image.iter().flat_map(|&level| [level; 3]))
                .collect();
            scratch.write(
                &format!("data/feret/dvd1/data/images/{person:05}/{stem}.ppm.bz2"),
                bzip2(&colour),
            );
            let [[right_x, right_y], [left_x, left_y]] = landmarks.eyes.unwrap();
            let truth = format!(
                "left_eye_coordinates={left_x:.0} {left_y:.0}\nright_eye_coordinates={right_x:.0} {right_y:.0}\n"
            );
            scratch.write(
                &format!("data/feret/dvd1/data/ground_truths/name_value/{person:05}/{stem}.txt"),
                truth,
            );
            lines += &format!("{person:05} {stem}.ppm\n");
        }
        scratch.write(&format!("data/feret/dvd1/doc/partitions/{list}.txt"), lines);
    }
}

/// Two men and a woman who shares a number with one. Gives the lines of an eye file.
pub fn ar(scratch: &Scratch, raw: bool) -> String {
    let faces = if raw {
        Synthetic {
            width: 768,
            height: 576,
            ..Default::default()
        }
    } else {
        Synthetic::default()
    };
    let mut eyes = String::new();
    for (person, (sex, number)) in [("m", 1), ("m", 2), ("w", 1)].into_iter().enumerate() {
        for shot in 1..=26 {
            let (image, landmarks) = faces.photograph(person, shot);
            let name = if raw {
                format!("{sex}-{number:02}-{shot}.raw")
            } else {
                format!("{}-{number:03}-{shot:02}.bmp", sex.to_uppercase())
            };
            let path = format!("data/ar/disc{person}/{name}");
            if raw {
                scratch.write(&path, image.repeat(3))
            } else {
                image.save(scratch.made(&path)).unwrap()
            }
            let [[a, b], [c, d]] = landmarks.eyes.unwrap();
            eyes += &format!("{name},{a},{b},{c},{d}\n");
        }
    }
    eyes
}

/// Five people with six scans each; the first person's have fiducial points.
pub fn texas(scratch: &Scratch) {
    let faces = Synthetic {
        width: 501,
        height: 625,
        ..Default::default()
    };
    for (number, (person, shot)) in
        (1..).zip((0..5).flat_map(|person| (0..6).map(move |shot| (person, shot))))
    {
        let (depth, landmarks) = faces.range_image(person, shot);
        let stem = format!("Clean_{number:04}_{:03}_20050913115022", person + 1);
        let levels = GrayImage::from_fn(501, 625, |x, y| [(depth[(x, y)][0] / 0.32) as u8].into());
        levels
            .save(scratch.made(&format!("data/texas/PreprocessedImages/{stem}_Range.png")))
            .unwrap();
        GrayImage::new(4, 4)
            .save(scratch.made(&format!(
                "data/texas/PreprocessedImages/{stem}_Portrait.png"
            )))
            .unwrap();
        if let (0, Some([x, y])) = (person, landmarks.nose) {
            let rows = (1..=25).map(|row| {
                if row == 19 {
                    format!("  {x:e}\t{y:e}\n")
                } else {
                    "  1.0\t2.0\n".into()
                }
            });
            scratch.write(
                &format!("data/texas/ManualFiducialPoints/{stem}_Points.txt"),
                rows.collect::<String>(),
            );
        }
    }
}
