//! The repository's own rules, and the commands in its documents.

use std::fs;

#[cfg(unix)]
use crate::support::Scratch;
use crate::support::repository;

#[test]
fn crates_depend_only_along_the_code_maps_arrows() {
    let arrows = [
        ("crates/kernels", ""),
        ("crates/facedata", ""),
        ("crates/symmetry", ""),
        ("crates/prepare", ""),
        ("crates/eval", ""),
        ("crates/subspace", "kernels"),
        ("crates/classify", "kernels"),
        (
            "crates/pipeline",
            "classify facedata kernels neural prepare subspace symmetry",
        ),
        ("crates/neural", "kernels"),
        (
            "crates/recognizer",
            "classify eval facedata pipeline prepare subspace symmetry",
        ),
        ("crates/experiment", "eval facedata pipeline"),
        ("crates/report", "eval experiment pipeline"),
        ("crates/download", ""),
        (
            "crates/cli",
            "download experiment pipeline recognizer report",
        ),
        (
            "crates/python",
            "classify eval experiment pipeline recognizer report subspace",
        ),
        ("xtask", ""),
    ];
    assert_eq!(
        fs::read_dir(repository().join("crates")).unwrap().count(),
        arrows.len() - 1
    );
    for (package, expected) in arrows {
        let manifest: toml::Table =
            fs::read_to_string(repository().join(package).join("Cargo.toml"))
                .unwrap()
                .parse()
                .unwrap();
        let dependencies = manifest["dependencies"].as_table().unwrap();
        let own: Vec<&str> = dependencies
            .keys()
            .filter_map(|name| name.strip_prefix("halfface-"))
            .collect();
        assert_eq!(own.join(" "), expected, "{package}");
        assert_eq!(
            dependencies.contains_key("ureq"),
            package == "crates/download",
            "only one crate may reach the network"
        );
    }
}

/// Runs a page's `sh` blocks on a folder of synthetic faces.
#[cfg(unix)]
fn follow(page: &str) -> Scratch {
    let scratch = Scratch::with_faces(recognizer::facedata::Synthetic {
        people: 12,
        shots: 10,
        ..crate::support::FACES
    });
    for (name, person, shot) in [
        ("new/1.png", 60, 0),
        ("new/2.png", 60, 1),
        ("door.png", 60, 8),
    ] {
        crate::support::FACES
            .photograph(person, shot)
            .0
            .save(scratch.made(name))
            .unwrap();
    }
    scratch.follow(page);
    scratch
}

#[cfg(unix)]
#[test]
fn the_tutorial_leads_to_a_latex_table_and_a_plot() {
    let scratch = follow("docs/tutorial.md");
    assert!(
        scratch
            .read("results/tables/recognition-rates.tex")
            .contains(r"\toprule")
    );
    assert!(
        scratch
            .read("results/figures/cmc.svg")
            .contains("Rank among people")
    );
    assert_eq!(
        image::open(scratch.path("results/figures/cmc.png"))
            .unwrap()
            .width(),
        960
    );
}

#[cfg(unix)]
#[test]
fn the_other_pages_commands_run() {
    assert!(follow("README.md").path("lab.model").exists());
    assert!(follow("docs/recognizer.md").path("lab.model").exists());
    assert!(follow("docs/experiments.md").path("plan.toml").exists());
    assert!(
        follow("docs/symmetry-study.md")
            .path("study/study.csv")
            .exists()
    );
}
