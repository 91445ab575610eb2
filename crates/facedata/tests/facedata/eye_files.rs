//! Which image a row of an eye file is about.

use std::path::Path;

use facedata::Options;

use crate::{folder_with, open, put};

/// The x of each sample's first eye.
fn marks(data: &Path, options: &Options) -> Result<Vec<Option<u8>>, String> {
    let dataset = facedata::open(data, options).map_err(|error| error.to_string())?;
    Ok(dataset
        .samples()
        .iter()
        .map(|sample| Some(sample.landmarks.eyes?[0][0] as u8))
        .collect())
}

#[test]
fn rows_are_read_however_they_were_saved() {
    let root = folder_with(&["a/1.png", "b/1.png", "b/solo.png"]);
    for text in [
        "a/1.png 1 2 3 4\nsolo\t5 6  7 8 9 10\n",
        "ry;Image;lx;ly;rx\n4;A\\1.jpg;1;2;3\n8;b/solo.png;5;6;7,0\n",
    ] {
        put(root.path(), "eyes.csv", text);
        let dataset = open(root.path()).unwrap();
        let eyes: Vec<_> = dataset
            .samples()
            .iter()
            .map(|sample| sample.landmarks.eyes)
            .collect();
        assert_eq!(
            eyes,
            [
                Some([[1.0, 2.0], [3.0, 4.0]]),
                None,
                Some([[5.0, 6.0], [7.0, 8.0]])
            ]
        );
    }
}

#[test]
fn an_image_takes_the_longest_whole_ending_of_its_path() {
    let root = folder_with(&[
        "d/s1/1.png",
        "d/s11/1.png",
        "d/s11/2.jpg",
        "d/s11/2.png",
        "d/Zoe\u{308}/3.png",
    ]);
    let with_rows = |rows: &[&str]| {
        let text: String = (1..)
            .zip(rows)
            .map(|(x, name)| format!("{name},{x},9,50,9\n"))
            .collect();
        let eyes = Some(put(root.path(), "notes/eyes.csv", text));
        marks(
            &root.path().join("d"),
            &Options {
                eyes,
                ..Options::default()
            },
        )
    };
    assert_eq!(
        with_rows(&["s7/1.png", "s1/1.png"]),
        Ok(vec![Some(2), None, None, None, None])
    );
    assert_eq!(
        with_rows(&["1.png", "d/s11/1.png"]),
        Ok(vec![Some(1), Some(2), None, None, None])
    );
    assert_eq!(
        with_rows(&["2.png", "2.jpg", "Zoë/3"]),
        Ok(vec![None, None, Some(2), Some(1), Some(3)])
    );
    assert_eq!(
        with_rows(&["2.png", "../d/s1/1.png"]),
        Ok(vec![Some(2), None, None, Some(1), None])
    );
    for foreign in ["s7/1.png", "1/1.png", "other/s1/1.png"] {
        assert!(
            with_rows(&[foreign])
                .unwrap_err()
                .contains("no row names one of the images")
        );
    }
    assert!(
        with_rows(&["1.png"])
            .unwrap_err()
            .contains("line 1: `1.png` fits both")
    );
    assert!(
        with_rows(&["s1/1.png", "s1/1.png"])
            .unwrap_err()
            .contains("line 1 gives other points")
    );
}

#[test]
fn probes_never_get_the_gallerys_eyes() {
    let root = folder_with(&["old/a/1.png", "new/a/1.png"]);
    let with_file = |name: &str, text: &str| {
        let options = Options {
            eyes: Some(put(root.path(), name, text)),
            probe: Some(root.path().join("new")),
            ..Options::default()
        };
        marks(&root.path().join("old"), &options)
    };
    assert_eq!(
        with_file("e.csv", "old/a/1.png,1,9,50,9\n"),
        Ok(vec![Some(1), None])
    );
    assert_eq!(
        with_file("e.csv", "new/a/1,2,9,50,9\nold/a/1,1,9,50,9\n"),
        Ok(vec![Some(1), Some(2)])
    );
    assert!(
        with_file("e.csv", "a/1.png,1,9,50,9\n")
            .unwrap_err()
            .contains("fits both")
    );
    assert_eq!(
        with_file("old/e.csv", "a/1.png,1,9,50,9\n"),
        Ok(vec![Some(1), None])
    );

    let (eyes, probe) = (
        root.path().join("old/e.csv"),
        root.path().join("new/a/1.png"),
    );
    assert!(facedata::images_at(std::slice::from_ref(&probe), Some(&eyes)).is_err());
    // A copy of the very picture is what the row is about, though.
    std::fs::copy(root.path().join("old/a/1.png"), &probe).unwrap();
    assert!(
        facedata::images_at(&[probe], Some(&eyes)).unwrap()[0]
            .1
            .eyes
            .is_some()
    );
}
