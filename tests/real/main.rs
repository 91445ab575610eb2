//! Tests on real faces. They are ignored by default; run them with the data at hand:
//!
//! `HALFFACE_DATA=DIR cargo test --test real -- --ignored`
//!
//! Besides `yale`, `orl` and `yaleb`, some need `yale-eyes`, `range-rendered`, `range-camera`,
//! `feret-lists`, `networks`, `lfw-part`, `caltech-part`, `bioid-part` or `groups` in that folder,
//! or the peers' answers in `../reference` beside it.

#![cfg(unix)]

mod accuracy;
mod geometry;
mod models;
mod photographs;
#[path = "../support.rs"]
mod support;
#[path = "../trees.rs"]
mod trees;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use support::{Counts, Scratch, summary_column};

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
    let scratch = with_data();
    let ran = scratch.run("reproduce --threads 2").ok();
    assert!(ran.stdout.lines().count() <= 50);
    let counts = Counts::of(&scratch);
    insta::assert_snapshot!("real", counts.exact);
    // The tolerance is two of Yale's 45 probes.
    counts.assert_ica_near(
        &[
            97.8, 100.0, 88.9, 93.3, 88.5, 94.3, 85.5, 86.5, 67.7, 59.5, 58.3, 91.7, 97.4, 98.9,
            74.1, 89.7, 17.7, 24.1, 24.4, 14.4, 87.5, 69.5,
        ],
        4.5,
        1.0,
    );
    assert_eq!(
        summary_column(&scratch, "verdicts", "verdict")[..5],
        [
            "same direction but uncertain",
            "not tested",
            "confirmed",
            "confirmed",
            "confirmed"
        ]
    );
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn fetch_takes_orl_out_of_an_archive_of_any_layout() {
    let scratch = Scratch::new();
    let mut archive =
        zip::ZipWriter::new(std::fs::File::create(scratch.path("faces.zip")).unwrap());
    for (person, shot) in (1..=40).cartesian_product(1..=10) {
        archive
            .start_file(
                format!("top/{shot}-of-{person}"),
                zip::write::SimpleFileOptions::default(),
            )
            .unwrap();
        let mut image =
            std::fs::File::open(data().join(format!("orl/s{person}/{shot}.pgm"))).unwrap();
        std::io::copy(&mut image, &mut archive).unwrap();
    }
    archive.finish().unwrap();
    assert!(
        scratch
            .run("fetch orl --from faces.zip")
            .ok()
            .stderr
            .contains("Olivetti")
    );
    assert!(scratch.run("fetch orl").ok().stderr.contains("already"));
    assert_eq!(
        scratch.csv("evaluate data/orl --split first:5 --method pca --dims 80")[0]["correct"],
        "179"
    );
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn a_full_size_feret_tree_has_the_standard_partitions() {
    let scratch = Scratch::new();
    let mut coordinates = read("feret-lists/coords.3368");
    // NIST's copy has 509 frontal images with eyes in no test set. These lists have 61 of them.
    for spare in 0..509 - 61 {
        coordinates += &format!(
            "{:05}fa099_99010{} 100 170 160 170\n",
            1 + 4 * (spare / 2),
            spare % 2
        );
    }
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
    let mut cells = scratch.csv("reproduce");
    cells.retain(|cell| cell["dataset"] == "feret");
    let sizes: Vec<_> = cells
        .iter()
        .step_by(18)
        .map(|cell| format!("{} {}", cell["probe_set"], cell["total"]))
        .collect();
    assert_eq!(sizes, ["fb 1195", "fc 194", "dup1 722", "dup2 234"]);
    let page = scratch.read("halfface-results/report.html");
    let make_up = "1004 images of 504 people, 396 in gallery, 0 in fb, 0 in fc, 99 in dup1";
    assert!(page.contains(make_up) && !page.contains("not comparable"));
    assert!(!summary_column(&scratch, "verdicts", "verdict")[5..].contains(&"not tested".into()));
}
