//! Jobs that are too large are refused before they start.

#![cfg(target_os = "linux")]

use crate::support::{FACES, Scratch};

#[test]
fn jobs_past_a_limit_are_refused_under_a_cap_on_memory_and_time() {
    let scratch = Scratch::with_faces(recognizer::facedata::Synthetic {
        people: 100,
        shots: 8,
        width: 16,
        height: 20,
        seed: 0,
    });
    scratch.write("huge.pgm", "P5 50000 50000 255 ");
    scratch.write(
        "bomb.bz2",
        crate::trees::bzip2(&vec![0; 1 << 24]).repeat(64),
    );
    scratch.write(
        "long.csv",
        format!("path,subject\n{}", "a,b\n".repeat(2_000_001)),
    );
    let values = (1..=150)
        .map(|value| value.to_string())
        .collect::<Vec<_>>()
        .join(",");
    let commands = [
        "locate huge.pgm".into(),
        "locate bomb.bz2".into(),
        "inspect long.csv".into(),
        "evaluate faces --split first:2 --method pca --size 4096x4096".into(),
        format!("evaluate faces --split first:2 --dims {values} --drop {values}"),
        "evaluate faces --split random:2 --repeats 1000000000".into(),
    ];
    for command in commands {
        scratch
            .shell(&format!(
                "ulimit -v 2000000; ulimit -t 30; halfface {command} --threads 2"
            ))
            .fails_with(&["limit"]);
    }
}

#[test]
fn a_job_that_would_run_out_of_memory_is_refused_with_the_remedy() {
    let scratch = Scratch::with_faces(FACES);
    // The prepared images take 430 MB, which fits; it is what comes after them that would not.
    for command in [
        "train faces --method pca --out model",
        "train faces --method svm --out model",
        "evaluate faces --split first:5 --method direct",
        "evaluate faces --split first:5 --method ica1",
        "evaluate faces --split first:5 --method pca --out report",
    ] {
        let capped = format!(
            "ulimit -v 2000000; ulimit -t 5; halfface {command} --size 3000x3000 --threads 2"
        );
        scratch
            .shell(&capped)
            .fails_with(&["MiB of memory", "--size"]);
    }
}

#[test]
fn train_and_evaluate_keep_the_limit_on_a_decomposition() {
    let scratch = Scratch::with_faces(recognizer::facedata::Synthetic {
        people: 1250,
        shots: 5,
        width: 4,
        height: 4,
        seed: 0,
    });
    for command in ["train faces --out model", "evaluate faces --split kfold:50"] {
        let capped =
            format!("ulimit -t 5; halfface {command} --method pca --mirror true --size 112x112");
        scratch
            .shell(&capped)
            .fails_with(&["past the limit of 12000"]);
    }
}
