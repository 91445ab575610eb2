//! Tests on real faces. They are ignored by default; run them with the data at hand:
//!
//! `HALFFACE_DATA=DIR cargo test --test real -- --ignored`
//!
//! Besides `yale`, `orl` and `yaleb`, some need `yale-eyes`, `range-rendered` or `feret-lists` in
//! that folder, or the peers' answers in `../reference` beside it.

#![cfg(unix)]

mod accuracy;
mod geometry;
mod models;
#[path = "../support.rs"]
mod support;
#[path = "../trees.rs"]
mod trees;

use std::path::{Path, PathBuf};

use support::Scratch;

fn data() -> PathBuf {
    let folder = std::env::var_os("HALFFACE_DATA").expect("these tests need HALFFACE_DATA");
    support::repository()
        .join(folder)
        .canonicalize()
        .expect("HALFFACE_DATA should name a folder")
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(data().join(&path))
        .unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// A scratch folder in which `data` is the real data.
fn with_data() -> Scratch {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(data(), scratch.path("data")).unwrap();
    scratch
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn the_papers_tables() {
    let printed = with_data().run("reproduce").ok().stdout;
    assert!(!printed.contains("synthetic"));
    insta::assert_snapshot!("real", support::stable_tables(&printed));
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn a_full_size_feret_tree_has_the_standard_partitions() {
    let (scratch, coordinates) = (Scratch::new(), read("feret-lists/coords.3368"));
    let faces = recognizer::facedata::Synthetic {
        width: 128,
        height: 192,
        ..Default::default()
    };
    for (shot, stem) in coordinates
        .lines()
        .filter_map(|line| line.split_whitespace().next())
        .enumerate()
    {
        let image = faces.photograph(stem[..5].parse().unwrap(), shot).0;
        trees::grey_feret_image(
            &scratch,
            stem,
            &image::GrayImage::from_fn(256, 384, |x, y| image[(x / 2, y / 2)]),
            None,
        );
    }
    scratch.write("data/feret/coords.3368", coordinates);
    for (list, name) in trees::GREY_LISTS
        .iter()
        .zip(["gallery", "fb", "fc", "dup1", "dup2"])
    {
        trees::grey_feret_list(&scratch, list, &read(format!("feret-lists/{name}.txt")));
    }
    assert!(
        scratch
            .run("inspect data/feret --format csv")
            .ok()
            .stdout
            .contains("Roles,gallery,1196")
    );
    let cells = scratch.csv("reproduce");
    let sizes: Vec<_> = cells
        .iter()
        .step_by(18)
        .map(|cell| format!("{} {}", cell["probe_set"], cell["total"]))
        .collect();
    assert_eq!(sizes, ["fb 1195", "fc 194", "dup1 722", "dup2 234"]);
    assert!(
        scratch
            .read("halfface-results/report.html")
            .contains("396 in gallery, 0 in fb, 0 in fc, 99 in dup1")
    );
}
