//! From a data set to rows and labels.

use facedata::{Dataset, Kind, Picture, Synthetic};
use image::{DynamicImage, GrayImage, Luma, Rgb, RgbImage};

fn dataset(images: impl IntoIterator<Item = (&'static str, GrayImage)>) -> Dataset {
    let pictures = images
        .into_iter()
        .map(|(name, image)| (name.into(), image.into()));
    Dataset::from_pictures("faces", Kind::Photographs, pictures).unwrap()
}

#[test]
fn a_split_becomes_rows_and_labels() {
    let ramp = |start: u8| GrayImage::from_fn(2, 2, |x, y| Luma([start + (x + 2 * y) as u8]));
    let faces = dataset([
        ("b", ramp(0)),
        ("a", ramp(10)),
        ("b", ramp(20)),
        ("a", ramp(30)),
    ]);
    let split = faces.split("first:1").unwrap();
    let (rows, labels) = faces.matrix(split.probes(), Clone::clone).unwrap();
    assert_eq!(rows, [[20.0, 21.0, 22.0, 23.0], [30.0, 31.0, 32.0, 33.0]]);
    assert_eq!(labels, [1, 0]);
    assert_eq!(
        faces.arrays(split.train(), Clone::clone).unwrap().0[(1, 2)],
        12.0
    );

    assert!(faces.matrix([0, 9], Clone::clone).is_err());
    assert!(
        faces
            .split("kfold:2")
            .unwrap_err()
            .to_string()
            .contains("2 splits")
    );
    let mixed = dataset([("a", ramp(0)), ("a", GrayImage::new(4, 1))]);
    assert!(
        mixed
            .matrix([0, 1], Clone::clone)
            .unwrap_err()
            .to_string()
            .contains("row 2: it is 4 x 1")
    );
}

#[test]
fn a_random_split_keeps_copies_on_one_side() {
    let picture = |index: usize| Synthetic::default().photograph(index / 2, 0).0;
    let split = dataset((0..24).map(|index| ("a", picture(index))))
        .split("random:6")
        .unwrap();
    assert!(
        split
            .train()
            .iter()
            .all(|index| !split.probes().contains(&(index ^ 1)))
    );
}

#[test]
fn a_colour_image_in_memory_is_as_grey_as_its_file() {
    let colour = DynamicImage::from(RgbImage::from_pixel(3, 2, Rgb([200, 100, 50])));
    // 0.299 x 200 + 0.587 x 100 + 0.114 x 50 = 124.2
    assert_eq!(
        Picture::try_from(colour).unwrap(),
        GrayImage::from_pixel(3, 2, Luma([124])).into()
    );
}
