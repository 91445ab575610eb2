//! Arrays as NumPy's users save them.

use std::io::{Cursor, Write};
use std::path::Path;

use facedata::{Options, Picture};
use npyz::half::f16;
use tempfile::tempdir;

use crate::{face, folder_with, open, put};

/// A `.npy` file, written from the format's description.
fn npy(kind: &str, fortran: bool, shape: &[usize], bytes: &[u8]) -> Vec<u8> {
    let shape: String = shape.iter().map(|side| format!("{side},")).collect();
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({shape})}}\n");
    [
        &b"\x93NUMPY\x01\0"[..],
        &(header.len() as u16).to_le_bytes(),
        header.as_bytes(),
        bytes,
    ]
    .concat()
}

fn doubles(shape: &[usize], values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    npy(
        "<f8",
        false,
        shape,
        &values
            .into_iter()
            .flat_map(f64::to_le_bytes)
            .collect::<Vec<_>>(),
    )
}

fn npz(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive
            .start_file(
                format!("{name}.npy"),
                zip::write::SimpleFileOptions::default(),
            )
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn pixels() -> Vec<u8> {
    [face(0).into_raw(), face(1).into_raw()].concat()
}

fn second(path: &Path) -> Picture {
    open(path).unwrap().load(1).unwrap()
}

#[test]
fn every_type_and_order_of_axes_holds_the_same_faces() {
    let (root, pixels) = (tempdir().unwrap(), pixels());
    put(root.path(), "labels.txt", "a\nb\n");
    let halves: Vec<u8> = pixels
        .iter()
        .flat_map(|&level| f16::from(level).to_le_bytes())
        .collect();
    let last: Vec<u8> = pixels.iter().flat_map(|&level| [level; 3]).collect();
    let opaque: Vec<u8> = pixels
        .iter()
        .flat_map(|&level| [level, level, level, 255])
        .collect();
    let first: Vec<u8> = pixels
        .chunks(64 * 80)
        .flat_map(|image| image.repeat(3))
        .collect();
    let by_column: Vec<u8> = (0..3 * pixels.len())
        .map(|at| pixels[at % 2 * 64 * 80 + at / 2 % 80 * 64 + at / 160 % 64])
        .collect();
    let plain = npy("|u1", false, &[2, 80, 64], &pixels);
    let files = [
        npy("<f2", false, &[2, 80, 64], &halves),
        npy("|u1", false, &[2, 80, 64, 1], &pixels),
        npy("|u1", false, &[2, 1, 80, 64], &pixels),
        npy("|u1", false, &[2, 80, 64, 3], &last),
        npy("|u1", false, &[2, 80, 64, 4], &opaque),
        npy("|u1", false, &[2, 3, 80, 64], &first),
        npy("|u1", true, &[2, 80, 64, 3], &by_column),
        npz(&[("arr_0", &plain)]),
    ];
    for (number, bytes) in files.iter().enumerate() {
        assert!(
            second(&put(root.path(), "x", bytes)) == Picture::Bytes(face(1)),
            "{number}"
        );
    }
}

#[test]
fn an_archive_gives_its_own_labels_or_says_what_is_unclear() {
    let root = tempdir().unwrap();
    let (images, labels) = (
        npy("|u1", false, &[2, 80, 64], &pixels()),
        doubles(&[2], [4.0, 9.0]),
    );
    let flat = npy("|u1", false, &[2, 5120], &pixels());
    for members in [
        npz(&[("arr_0", &images), ("arr_1", &labels)]),
        npz(&[
            ("data", &flat),
            ("images", &images),
            ("target", &labels),
            ("age", &doubles(&[2], [1.0, 1.0])),
        ]),
    ] {
        let path = put(root.path(), "x.npz", members);
        assert!(
            open(&path).unwrap().people() == ["4", "9"] && second(&path) == Picture::Bytes(face(1))
        );
    }
    let parts = put(
        root.path(),
        "x.npz",
        npz(&[("x_train", &images), ("x_test", &images), ("y", &labels)]),
    );
    assert!(open(&parts).unwrap_err().contains("x_train, x_test"));
}

#[test]
fn labels_keep_every_digit_or_are_refused() {
    let root = tempdir().unwrap();
    let matrix = put(root.path(), "x.npy", doubles(&[2, 1], [0.0, 1.0]));
    let people = |labels: &[u8]| {
        let labels = Some(put(root.path(), "who", labels));
        let found = facedata::open(
            &matrix,
            &Options {
                labels,
                ..Options::default()
            },
        );
        found
            .map(|found| facedata::some_of(found.people()))
            .map_err(|error| error.to_string())
    };
    let large = [u64::MAX - 1, u64::MAX].map(u64::to_le_bytes).concat();
    assert_eq!(
        people(&npy("<u8", false, &[2], &large)).unwrap(),
        "18446744073709551614, 18446744073709551615"
    );
    assert_eq!(people(b"1.000000000000000000e+00\n2.0\n").unwrap(), "1, 2");
    assert_eq!(
        people(b"My labels\n\nrow;Subject\n0;a\n1;b\n").unwrap(),
        "a, b"
    );
    assert_eq!(people(b"Smith, J\nJones, K\n").unwrap(), "Jones,K, Smith,J");
    assert!(
        people(&doubles(&[2], [1e17, 2e17]))
            .unwrap_err()
            .contains("last digits")
    );
    assert!(
        people(&doubles(&[2], [1.0, f64::NAN]))
            .unwrap_err()
            .contains("missing value")
    );
    assert!(
        people(b"0,a\n1,a\n")
            .unwrap_err()
            .contains("several columns")
    );
}

#[test]
fn probes_never_get_the_gallerys_labels() {
    let root = tempdir().unwrap();
    let [gallery, probe] =
        ["g.npy", "p.npy"].map(|name| put(root.path(), name, doubles(&[2, 1], [0.0, 1.0])));
    put(root.path(), "labels.txt", "a\nb\n");
    let options = Options {
        probe: Some(probe),
        ..Options::default()
    };
    assert!(
        facedata::open(&gallery, &options)
            .unwrap_err()
            .to_string()
            .contains("p.labels.txt")
    );
    put(root.path(), "p.labels.txt", "b\na\n");
    let joined = facedata::open(&gallery, &options).unwrap();
    assert!(
        joined
            .samples()
            .iter()
            .map(|sample| sample.person)
            .eq([0, 1, 1, 0])
    );
}

#[test]
fn beside_image_files_a_matrix_takes_their_scale() {
    let root = folder_with(&["p/a/1.png"]);
    put(root.path(), "labels.txt", "a\nb\n");
    put(root.path(), "bytes.labels.txt", "a\nb\n");
    let scaled = |name, level: fn(f64) -> f64| {
        put(
            root.path(),
            name,
            doubles(&[2, 80, 64], pixels().into_iter().map(f64::from).map(level)),
        )
    };
    scaled("bytes.npy", |level| level);
    let beside = |probe: &str, level| {
        let options = Options {
            probe: Some(root.path().join(probe)),
            ..Options::default()
        };
        facedata::open(scaled("x.npy", level), &options)
            .map(|joined| joined.load(1).unwrap())
            .map_err(|error| error.to_string())
    };
    assert!(beside("p", |level| level / 255.0) == Ok(Picture::Bytes(face(1))));
    assert!(beside("p", |level| level * 257.0) == Ok(Picture::Bytes(face(1))));
    assert!(
        beside("p", |level| level / 127.5 - 1.0)
            .unwrap_err()
            .contains("0 to 255")
    );
    assert!(
        beside("bytes.npy", |level| level / 255.0)
            .unwrap_err()
            .contains("one scale")
    );
}

#[test]
fn differences_that_single_precision_would_lose_are_refused() {
    let root = tempdir().unwrap();
    put(root.path(), "labels.txt", "a\nb\n");
    let opened =
        |values: [f64; 4]| open(&put(root.path(), "x.npy", doubles(&[2, 2], values))).map(|_| ());
    assert!(
        opened([1.0, 1e8 + 0.5, 2.0, 1e8 + 3.0])
            .unwrap_err()
            .contains("column 2")
    );
    assert!(
        opened([1e-20, 0.0, 2e-20, 3e-20])
            .unwrap_err()
            .contains("units")
    );
    assert_eq!(opened([1e7, 1e7 + 1.0, 1e7 + 2.0, 1e7]), Ok(()));
    assert_eq!(opened([0.1, 1.0 - 1e-9, 0.7, 1.0]), Ok(()));
}

#[test]
fn an_option_that_the_data_cannot_use_is_refused() {
    let root = folder_with(&["d/a/1.png"]);
    let labels = put(root.path(), "labels.txt", "a\nb\n");
    put(
        root.path(),
        "x.npy",
        npy("|u1", false, &[2, 80, 64], &pixels()),
    );
    let shaped = Options {
        shape: Some((8, 8)),
        ..Options::default()
    };
    let labelled = Options {
        labels: Some(labels),
        ..Options::default()
    };
    for (data, options, cause) in [
        ("d", &shaped, "only a matrix"),
        ("d", &labelled, "only a matrix"),
        ("x.npy", &shaped, "64 x 80"),
    ] {
        assert!(
            facedata::open(root.path().join(data), options)
                .unwrap_err()
                .to_string()
                .contains(cause)
        );
    }
}
