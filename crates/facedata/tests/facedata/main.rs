//! Files as users have them, and the protocols' guarantees.

mod arrays;
mod copies;
mod eye_files;
mod names;
mod pixels;
mod rows;

use std::collections::HashSet;
use std::fs;
use std::io::Cursor;
use std::path::Path;

use facedata::{Dataset, Design, Kind, Options, Picture, RangeFormat, Synthetic};
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, Luma};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::{TempDir, tempdir};

fn face(shot: usize) -> GrayImage {
    Synthetic::default().photograph(0, shot).0
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn put(root: &Path, name: &str, bytes: impl AsRef<[u8]>) -> std::path::PathBuf {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

fn folder_with(names: &[&str]) -> TempDir {
    let root = tempdir().unwrap();
    names
        .iter()
        .enumerate()
        .for_each(|(shot, name)| _ = put(root.path(), name, encoded(face(shot), ImageFormat::Png)));
    root
}

fn open(path: &Path) -> Result<Dataset, String> {
    facedata::open(path, &Options::default()).map_err(|error| error.to_string())
}

fn described(dataset: &Dataset) -> Vec<String> {
    dataset
        .samples()
        .iter()
        .map(|s| {
            format!(
                "{} {} {:?} {:?}",
                s.name,
                dataset.people()[s.person],
                s.roles.iter().map(ToString::to_string).collect::<Vec<_>>(),
                s.landmarks.nose
            )
        })
        .collect()
}

const FORMATS: [ImageFormat; 7] = {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, Tiff, WebP};
    [Png, Bmp, Pnm, Tiff, WebP, Gif, Jpeg]
};

#[test]
fn a_picture_is_the_same_in_any_format_depth_or_colour() {
    let (root, grey) = (tempdir().unwrap(), DynamicImage::from(face(0)));
    let colour = FORMATS[..6]
        .iter()
        .map(|&format| encoded(grey.to_rgb8(), format));
    let deep = [ImageFormat::Png, ImageFormat::Tiff].map(|format| {
        [
            encoded(grey.to_luma16(), format),
            encoded(grey.to_rgba16(), format),
        ]
    });
    for bytes in colour
        .chain(deep.into_iter().flatten())
        .chain([encoded(grey.to_luma_alpha8(), ImageFormat::Png)])
    {
        assert_eq!(
            Picture::open(&put(root.path(), "wrong.jpg", bytes)).unwrap(),
            Picture::Bytes(face(0))
        );
    }
    let primaries = image::RgbImage::from_raw(3, 1, vec![255, 0, 0, 0, 255, 0, 0, 0, 255]).unwrap();
    let found = Picture::open(&put(
        root.path(),
        "rgb",
        encoded(primaries, ImageFormat::Png),
    ))
    .unwrap();
    assert_eq!(found.into_floats().into_raw(), [76.0, 150.0, 29.0]);
}

#[test]
fn a_cut_off_image_is_an_error_that_names_it() {
    let root = tempdir().unwrap();
    for format in FORMATS {
        let bytes = encoded(DynamicImage::from(face(0)).to_rgb8(), format);
        for length in [0, 1, 20, bytes.len() / 3, bytes.len() * 9 / 10] {
            let error = Picture::open(&put(root.path(), "cut.img", &bytes[..length]))
                .expect_err(&format!("{format:?} {length}"));
            assert!(error.to_string().contains("cut.img"));
        }
    }
}

#[test]
fn exif_orientation_is_applied() {
    let (root, sideways) = (tempdir().unwrap(), image::imageops::rotate270(&face(0)));
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    fn write(mut encoder: impl ImageEncoder, exif: &[u8], image: &GrayImage) {
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        encoder
            .write_image(
                image,
                image.width(),
                image.height(),
                image::ExtendedColorType::L8,
            )
            .unwrap();
    }
    let [mut png, mut webp, mut jpeg] = [const { Vec::new() }; 3];
    write(
        image::codecs::png::PngEncoder::new(&mut png),
        exif,
        &sideways,
    );
    write(
        image::codecs::webp::WebPEncoder::new_lossless(&mut webp),
        exif,
        &sideways,
    );
    write(
        image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 100),
        exif,
        &sideways,
    );
    for bytes in [png, webp, jpeg] {
        let found = Picture::open(&put(root.path(), "turned", bytes))
            .unwrap()
            .into_floats();
        assert!(
            found.dimensions() == (64, 80)
                && found
                    .iter()
                    .zip(face(0).iter())
                    .all(|(a, &b)| (a - f32::from(b)).abs() <= 3.0)
        );
    }
}

#[test]
fn depth_keeps_its_units_and_bits() {
    let root = tempdir().unwrap();
    let format = RangeFormat {
        pixel_mm: 1.0,
        level_mm: Some(0.5),
        no_data: 0.0,
    };
    let mut tiff = Cursor::new(Vec::new());
    tiff::encoder::TiffEncoder::new(&mut tiff)
        .unwrap()
        .write_image::<tiff::encoder::colortype::Gray32Float>(3, 1, &[0.0, 1001.0, 1002.0])
        .unwrap();
    let png = encoded(
        image::ImageBuffer::<Luma<u16>, _>::from_raw(3, 1, vec![0, 1001, 1002]).unwrap(),
        ImageFormat::Png,
    );
    for bytes in [
        png,
        tiff.into_inner(),
        b"P2 3 1 1023 0 1001 1002\n".to_vec(),
        b"P5 3 1 4095 \0\0\x03\xe9\x03\xea".to_vec(),
    ] {
        let depths = Picture::open_range(&put(root.path(), "depth", bytes), &format)
            .unwrap()
            .into_floats()
            .into_raw();
        assert!(
            depths[0].is_nan() && depths[1..] == [500.5, 501.0],
            "{depths:?}"
        );
    }
}

#[test]
fn a_huge_image_is_refused_from_its_header() {
    let root = tempdir().unwrap();
    assert!(
        Picture::open(&put(root.path(), "huge.pgm", "P5 60000 60000 255 "))
            .unwrap_err()
            .to_string()
            .contains("past the limit")
    );
}

#[test]
fn a_folder_is_read_in_natural_order_and_by_content() {
    let root = folder_with(&[
        "all/p10/1.png",
        "all/p2/10.png",
        "all/p2/2",
        "all/p2/1.txt",
        "all/p2/._1.jpg",
        "all/sheet.png",
    ]);
    put(root.path(), "all/p2/README", "P1 means the first person");
    for path in [root.path().join("all"), root.path().join("all/.")] {
        let dataset = open(&path).unwrap();
        assert_eq!(
            dataset
                .samples()
                .iter()
                .map(|s| &s.name)
                .collect::<Vec<_>>(),
            ["p2/1.txt", "p2/2", "p2/10.png", "p10/1.png"]
        );
        assert_eq!(
            dataset.passed_over,
            ["p2/README", "sheet.png", "p2/._1.jpg"]
        );
    }
    // The folder above has one sub-folder, which is no person.
    assert_eq!(open(root.path()).unwrap().people(), ["p2", "p10"]);
}

#[test]
fn folders_that_are_not_people_are_refused() {
    let parts = folder_with(&["train/a/1.png", "train/b/1.png", "test/a/2.png"]);
    assert!(
        open(parts.path())
            .unwrap_err()
            .contains("the option `probe`")
    );
    assert!(
        open(folder_with(&["1.png"]).path())
            .unwrap_err()
            .contains("one sub-folder for each person")
    );
}

#[cfg(unix)]
#[test]
fn a_link_loop_is_an_error() {
    let root = folder_with(&["a/1.png"]);
    std::os::unix::fs::symlink(root.path(), root.path().join("a/loop")).unwrap();
    assert!(open(root.path()).unwrap_err().contains("leads back"));
}

const LIST: &str = "path,subject,role,nose_x,nose_y\na/1.png,Zoë,gallery,1.5,2\na/2.png,Zoë,probe,,\nb/1.png,b c,gallery,3,4\n";

#[test]
fn lists_saved_by_spreadsheets_equal_the_clean_one() {
    let root = folder_with(&["a/1.png", "a/2.png", "b/1.png"]);
    let expected = described(&open(&put(root.path(), "clean.csv", LIST)).unwrap());
    let semicolons = LIST.replace(',', ";").replace("1.5", "1,5");
    let texts = [
        format!("sep=;\n{semicolons}"),
        LIST.replace(',', "\t"),
        format!("\u{feff}{}", LIST.replace('\n', "\r\n")),
        LIST.replace('\n', "\r"),
        LIST.replace("path,subject,role,nose_x", " Path , SUBJECT,Role,Nose X")
            .replace("gallery", "Gallery"),
        format!(
            "My faces, 2nd try\n\n{}",
            LIST.replace('\n', ",,\n,,,,\n\n")
        ),
        LIST.replace('/', "\\"),
        LIST.replace("b c", "b\u{a0} c")
            .replacen('ë', "e\u{308}", 1),
        LIST.replace("b c", "\"b c\""),
    ];
    let utf16 = [0xfeff]
        .into_iter()
        .chain(semicolons.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            described(&open(&put(root.path(), "list.txt", bytes)).unwrap()),
            expected
        );
    }
    let opencv = open(&put(root.path(), "at.ext", "a/1.png;0\n\nb/1.png;1\n")).unwrap();
    assert_eq!(
        (opencv.samples().len(), opencv.people()),
        (2, &["0", "1"].map(facedata::Name::new)[..])
    );
}

#[test]
fn a_faulty_list_names_its_line_and_cause() {
    let root = folder_with(&["a/1.png", "a/2.png", "b/1.png"]);
    let cases = [
        ("a/2.png", "\n\na/3.png", "line 5: there is no file"),
        ("probe", "query", "line 3: the role `query`"),
        ("Zoë,probe", ",probe", "line 3: it has no subject"),
        ("b c", "#N/A", "`#N/A` of b/1.png is a missing value"),
        ("b c", "ZOË", "differ only in letter case"),
        ("b/1.png", "a/1.png", "line 4: line 2 gives the same image"),
        ("1.5", "1,5", "line 2: it has more than 5 cells"),
        ("3,4", "3,", "line 4: column 5"),
        ("subject", "who", "the columns path and subject"),
    ];
    for (from, to, expected) in cases {
        let error = open(&put(root.path(), "list.csv", LIST.replace(from, to))).unwrap_err();
        assert!(
            error.contains(expected) && error.contains("list.csv"),
            "{error}"
        );
    }
}

/// People with these numbers of images, where every third image repeats the one before.
fn with_copies(counts: &[usize]) -> (Dataset, Vec<u64>) {
    let shots = counts
        .iter()
        .enumerate()
        .flat_map(|(person, &count)| (0..count).map(move |shot| (person, shot - shot % 3 / 2)));
    let picture = |(person, shot): (usize, usize)| {
        (
            person.to_string(),
            Picture::Bytes(GrayImage::from_raw(2, 1, vec![person as u8, shot as u8]).unwrap()),
        )
    };
    let dataset = Dataset::from_pictures("copies", Kind::Photographs, shots.map(picture)).unwrap();
    let fingerprints = (0..dataset.samples().len())
        .map(|at| dataset.load(at).unwrap().fingerprint())
        .collect();
    (dataset, fingerprints)
}

/// `seed` with some bytes overwritten and its end cut off.
fn mutated(mut seed: Vec<u8>, changes: &[(prop::sample::Index, u8)], keep: f64) -> Vec<u8> {
    changes
        .iter()
        .for_each(|(at, byte)| *at.get_mut(&mut seed) = *byte);
    seed.truncate((seed.len() as f64 * keep) as usize);
    seed
}

/// A MATLAB element: its type, its length, and its bytes padded to a multiple of eight.
fn element(kind: u32, bytes: &[u8], word: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let padding = vec![0; bytes.len().next_multiple_of(8) - bytes.len()];
    [&word(kind)[..], &word(bytes.len() as u32), bytes, &padding].concat()
}

/// Three samples of two values, as doubles that are stored in bytes.
fn matlab_file(word: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let variable = |name: &[u8], columns: u32, values: &[u8]| {
        let (class, shape) = ([6, 0].map(word).concat(), [3, columns].map(word).concat());
        let parts = [(6, &class[..]), (5, &shape), (1, name), (2, values)];
        element(
            14,
            &parts
                .map(|(kind, bytes)| element(kind, bytes, word))
                .concat(),
            word,
        )
    };
    let order = if word(1)[0] == 1 {
        b"\0\x01IM"
    } else {
        b"\x01\0MI"
    };
    let header = [format!("{:124}", "MATLAB 5.0").as_bytes(), order].concat();
    [
        header,
        variable(b"gnd", 1, &[7, 7, 9]),
        variable(b"fea", 2, &[1, 2, 3, 4, 5, 6]),
    ]
    .concat()
}

#[test]
fn matlab_files_open_in_either_byte_order_and_within_the_limit() {
    let root = tempdir().unwrap();
    for word in [u32::to_le_bytes, u32::to_be_bytes] {
        let mut bytes = matlab_file(word);
        let dataset = open(&put(root.path(), "x.mat", &bytes)).unwrap();
        assert_eq!(dataset.people(), ["7", "9"]);
        assert_eq!(
            dataset.load(1).unwrap().into_floats().into_raw(),
            [2.0, 5.0]
        );

        let length_of_values = bytes.len() - 12;
        bytes[length_of_values..][..4].copy_from_slice(&word(u32::MAX));
        assert!(
            open(&put(root.path(), "x.mat", &bytes))
                .unwrap_err()
                .contains("limit")
        );
    }
}

#[test]
fn a_numpy_header_of_nested_brackets_is_refused_at_once() {
    let root = tempdir().unwrap();
    put(root.path(), "labels.txt", "a\nb\n");
    let open_with_shape = |shape: &str| {
        let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}\n");
        let length = (header.len() as u16).to_le_bytes();
        let parts = [
            &b"\x93NUMPY\x01\0"[..],
            &length,
            header.as_bytes(),
            &[1, 2, 3, 4],
        ];
        open(&put(root.path(), "x.npy", parts.concat()))
    };
    assert_eq!(open_with_shape("(2, 2)").unwrap().samples().len(), 2);
    assert!(
        open_with_shape(&"[".repeat(60))
            .unwrap_err()
            .contains("not a plain number")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn splits_keep_copies_together_and_can_be_saved(counts in prop::collection::vec(4..9usize, 2..6), seed: u64, kind in 0..3usize) {
        let (dataset, fingerprints) = with_copies(&counts);
        let design = Design { seed, ..Design::new(["random:2", "kfold:3", "loo"][kind].parse().unwrap()) };
        let splits = design.splits(&dataset, Some(&fingerprints)).unwrap();
        for split in &splits {
            let seen: HashSet<u64> = split.train.iter().map(|&at| fingerprints[at]).collect();
            prop_assert!(split.probes[0].samples.iter().all(|&at| !seen.contains(&fingerprints[at])));
            prop_assert_eq!(split.train.len() + split.probes[0].samples.len(), fingerprints.len());
            prop_assert!(kind > 0 || seen.len() == 2 * counts.len());
        }
        let probes: usize = splits.iter().map(|split| split.probes[0].samples.len()).sum();
        prop_assert!(kind == 0 || probes == fingerprints.len());

        let root = tempdir().unwrap();
        let file = put(root.path(), "splits.json", facedata::splits_to_json(&dataset, &splits));
        prop_assert_eq!(Design::new(file.to_str().unwrap().parse().unwrap()).splits(&dataset, None).unwrap(), splits);
    }

    #[test]
    fn no_damaged_file_causes_a_panic(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..4), keep in 0.5..1.5) {
        let root = folder_with(&["a/1.png", "a/2.png", "b/1.png"]);
        let damage = |name, seed: Vec<u8>| put(root.path(), name, mutated(seed, &changes, keep));
        let dataset = open(root.path()).unwrap();
        let splits = facedata::splits_to_json(&dataset, &Design::new("loo".parse().unwrap()).splits(&dataset, None).unwrap());
        let saved = Design::new(facedata::Protocol::Saved(damage("splits.json", splits.into())));
        let in_range = |split: &facedata::Split| split.train.iter().all(|&at| at < 3);
        prop_assert!(saved.splits(&dataset, None).map_or(true, |splits| splits.iter().all(in_range)));
        prop_assert!(open(&damage("list.csv", LIST.into())).map_or(true, |found| found.samples().len() <= 3));
        let matrix = damage("x.mat", matlab_file(u32::to_le_bytes));
        prop_assert!(open(&matrix).map_or(true, |found| found.samples().len() <= 3));
        damage("eyes.csv", b"name,lx,ly,rx,ry\na/1.png,1,2,3,4\n".into());
        prop_assert!(open(root.path()).map_or(true, |found| found.samples().len() == 3));
        for format in FORMATS {
            let small = DynamicImage::from(GrayImage::from_fn(8, 8, |x, y| Luma([(x * y) as u8]))).to_rgb8();
            prop_assert!(Picture::open(&damage("image", encoded(small, format))).map_or(true, |found| found.dimensions().0 > 0));
        }
    }
}
