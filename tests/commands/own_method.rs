//! Other programs' features, splits and scores, and data whose people stand in their files' names.

use std::fs;

use itertools::Itertools;

use crate::support::{FACES, Row, Scratch, rows};

/// So few components make mistakes.
const PCA: &str = "--method pca --dims 2";

fn counts(cells: &[Row]) -> Vec<String> {
    cells
        .iter()
        .map(|cell| format!("{}/{}", cell["correct"], cell["total"]))
        .collect()
}

/// Faces, and in `base` PCA's results with its features and its scores.
fn with_base(split: &str) -> (Scratch, Vec<String>) {
    let scratch = Scratch::with_faces(FACES);
    let cells = scratch.csv(&format!(
        "evaluate faces --split {split} {PCA} --no-faces --export features,scores --out base"
    ));
    assert_ne!(cells[0]["correct"], cells[0]["total"]);
    (scratch, counts(&cells))
}

#[test]
fn features_are_tied_to_images_by_path() {
    let (scratch, expected) = with_base("random:2");
    let labels = rows(&scratch.read("base/features/1-pca.labels.csv"));
    let paths = labels
        .iter()
        .map(|row| format!("faces/{}", row["image"]))
        .collect_vec();
    scratch.write("Own/Mine.npy", scratch.bytes("base/features/1-pca.npy"));
    let evaluate = |data: &str| {
        format!(
            "evaluate {data} --split base/splits.csv --method direct --features FILE:Own/Mine.npy"
        )
    };
    scratch
        .run(&evaluate("faces"))
        .fails_with(&["Mine.paths.txt"]);
    scratch.write("Own/Mine.paths.txt", paths.join("\r\n"));
    assert_eq!(counts(&scratch.csv(&evaluate("faces"))), expected);

    // The same images in another order, and so with other numbers.
    let list = labels
        .iter()
        .rev()
        .map(|row| format!("{},{}\n", row["image"], row["subject"]));
    scratch.write(
        "faces/list.csv",
        format!("path,subject\n{}", list.format("")),
    );
    assert_eq!(counts(&scratch.csv(&evaluate("faces/list.csv"))), expected);

    scratch.write("Own/plan.toml", "path = '../faces'\nsplit = '../base/splits.json'\nmethod = 'direct'\nsize = '8x8'\nfeatures = ['file:Mine.npy', 'pixels']");
    let cells = scratch.csv("run Own/plan.toml");
    assert_eq!(
        (counts(&cells[..1]), &*cells[0]["size"], &*cells[1]["size"]),
        (expected.clone(), "", "8x8")
    );

    let half = evaluate("faces") + " --face ahf";
    scratch.run(&half).fails_with(&["Mine.mirror.npy"]);
    scratch.write("Own/Mine.mirror.npy", scratch.bytes("Own/Mine.npy"));
    assert_eq!(counts(&scratch.csv(&half)), expected);
    scratch
        .run("train faces --features file:Own/Mine.npy --out model")
        .fails_with(&["only `evaluate`"]);

    for (lines, cause) in [
        (paths[1..].to_vec(), "47 paths"),
        ([&paths[..1], &paths[..47]].concat(), "the same image"),
        (
            [&paths[1..], &["other.png".into()]].concat(),
            "no line for p1/1.png",
        ),
    ] {
        scratch.write("Own/Mine.paths.txt", lines.join("\n"));
        scratch
            .run(&evaluate("faces"))
            .fails_with(&["Mine.paths.txt", cause]);
    }
}

#[test]
fn splits_come_back_from_their_table() {
    for split in ["kfold:3 --repeats 2", "random:2 --strangers 2"] {
        let (scratch, expected) = with_base(split);
        let again = scratch.csv(&format!(
            "evaluate faces --split base/splits.csv {PCA} --no-faces --out again"
        ));
        assert_eq!(counts(&again), expected);
        assert_eq!(
            scratch.read("again/splits.json"),
            scratch.read("base/splits.json")
        );
    }
}

#[test]
fn exported_scores_and_predictions_give_the_same_results() {
    let (scratch, expected) = with_base("random:2 --strangers 1");
    let scores = "base/scores/1-pca-all-repeat1.csv";
    let cells = scratch.csv(&format!(
        "compare base {scores} base/predictions.csv --baseline pca --out both"
    ));
    assert_eq!(counts(&cells), [&expected[..]; 3].concat());
    assert_eq!(
        (&cells[0]["eer"], &*cells[2]["eer"]),
        (&cells[1]["eer"], "")
    );
    for test in rows(&scratch.read("both/tables/paired-tests.csv")) {
        assert_eq!(
            [&test["gain"], &test["95% high"], &test["corrected p"]],
            ["0.0", "0.0", "1.0"]
        );
    }
    let open_set = rows(&scratch.read("both/tables/open-set-identification.csv"));
    assert_eq!(open_set[0]["EER %"], open_set[1]["EER %"]);
    assert_eq!(counts(&scratch.csv(&format!("compare {scores}"))), expected);
    assert_eq!(scratch.csv("report both/results.json"), cells);
    assert_eq!(scratch.csv("compare base both").len(), 4);
    scratch
        .run(&format!("compare base {scores} --out base"))
        .fails_with(&["would replace"]);
}

#[test]
fn folders_compare_as_one_grid_would() {
    let (scratch, _) = with_base("random:2 --repeats 3");
    let evaluate = |flags: &str| {
        scratch
            .run(&format!("evaluate faces --no-faces --method pca {flags}"))
            .ok()
    };
    evaluate("--split random:2 --repeats 3 --dims 5 --out other");
    evaluate("--split random:2 --repeats 3 --dims 2,5 --along dims --out grid");
    scratch
        .run("compare base other --along dims --out both")
        .ok();
    for file in [
        "tables/paired-tests.csv",
        "tables/recognition-rates.csv",
        "figures/roc.csv",
    ] {
        assert_eq!(
            scratch.read(&format!("both/{file}")),
            scratch.read(&format!("grid/{file}"))
        );
    }

    let splits = scratch.read("base/splits.csv");
    let one_fewer = splits
        .lines()
        .enumerate()
        .filter(|(line, _)| *line != 1)
        .map(|(_, text)| text);
    scratch.write("fewer.csv", one_fewer.format("\n").to_string());
    for (flags, difference) in [
        (
            "--split random:2 --repeats 2",
            "repeats number 2, and not 3",
        ),
        (
            "--split random:2 --repeats 3 --seed 1",
            "probes in repeat 1 differ: it lacks p",
        ),
        (
            "--split fewer.csv",
            "training images in split 1 differ: it lacks p1/",
        ),
    ] {
        evaluate(&format!("{flags} --out other"));
        scratch.run("compare base other").fails_with(&[difference]);
    }
    FACES
        .photograph(70, 0)
        .0
        .save(scratch.path("faces/p1/1.png"))
        .unwrap();
    evaluate("--split base/splits.json --out other");
    scratch
        .run("compare base other")
        .fails_with(&["other images"]);
}

#[test]
fn scores_that_cannot_be_right_are_refused() {
    let scratch = Scratch::with_faces(FACES);
    scratch
        .run("evaluate faces --split first:2 --no-faces --export scores --out base")
        .ok();
    let scores = scratch.read("base/scores/1-gabor-all-repeat1.csv");
    let without = |start: &str| {
        scores
            .lines()
            .filter(|line| !line.starts_with(start))
            .join("\n")
    };
    for (table, cause) in [
        (without("p1/3.png"), "lacks p1/3.png"),
        (
            without("p1/3.png,p1,p1/3.png,p1,"),
            "no score for its own person",
        ),
        (
            scores.replace("p1/3.png,p1,p1", "p1/3.png,p2,p1"),
            "shows `p2`",
        ),
        (
            scores.replace(",p8,p8,", ",p9,p9,"),
            "`p9`, who is not in the gallery",
        ),
        (
            scores.replace(",p8,p8,", ",p8,p8/4.png,"),
            "not in that split's gallery",
        ),
        (scores.replace(",score", ",distance"), "least alike"),
        (
            format!("{scores}p1/3.png,p1,p1/3.png,p1,p1,0"),
            "contradicts",
        ),
    ] {
        scratch.write("mine.csv", table);
        scratch
            .run("compare base mine.csv")
            .fails_with(&["mine.csv", cause]);
    }
}

#[test]
fn scores_that_differ_only_in_double_precision_are_no_tie() {
    let scratch = Scratch::new();
    scratch.write("mine.csv", "image,subject,candidate,score\nx,b,a,0.999999999998\nx,b,b,0.999999999999\ny,a,a,nan\ny,a,b,0\n");
    assert_eq!(counts(&scratch.csv("compare mine.csv")), ["1/2"]);
}

#[test]
fn a_pattern_finds_the_person_in_a_path() {
    let (scratch, expected) = with_base("first:2");
    for (person, shot) in (1..=8).cartesian_product(1..=6) {
        let role = if shot <= 2 { "Train" } else { "test" };
        for copy in [
            format!("flat/the_{person}th_{shot:02}.PNG"),
            format!("tree/g{}/{}/{shot}.png", (person - 1) / 4, (person - 1) % 4),
            format!("parts/{role}/p{person}-{shot}.png"),
        ] {
            fs::copy(
                scratch.path(&format!("faces/p{person}/{shot}.png")),
                scratch.made(&copy),
            )
            .unwrap();
        }
    }
    for data in [
        "flat --pattern {person}_{number} --split first:2",
        "flat --pattern the_{person}_*.png --split first:2",
        "tree --pattern {group}/{person}/* --split first:2",
        "parts --pattern {role}/{person}-*",
    ] {
        assert_eq!(
            counts(&scratch.csv(&format!("evaluate {data} {PCA}"))),
            expected,
            "{data}"
        );
    }
    for (flags, cause) in [
        ("", "--pattern"),
        ("--pattern {person}_*", "`the_1th` or `the`"),
        ("--pattern {person}/*", "such as the_1th_01.PNG"),
        ("--pattern {name}_*", "{name} should be"),
        ("--pattern *", "needs {person}"),
    ] {
        scratch
            .run(&format!("inspect flat {flags}"))
            .fails_with(&[cause]);
    }
}

#[test]
fn the_pictures_numbers_agree_with_the_results() {
    let scratch = Scratch::with_faces(FACES);
    let cells = scratch.csv("evaluate faces --split first:2 --method pca --dims 2,15 --out out");
    let column = |file: &str, name: &str| -> Vec<f64> {
        rows(&scratch.read(&format!("out/figures/{file}.csv")))
            .iter()
            .map(|row| row[name].parse().unwrap())
            .collect()
    };
    let correct: f64 = cells[1]["correct"].parse().unwrap();
    let confusions = rows(&scratch.read("out/figures/confusion.csv"));
    let diagonal = confusions
        .iter()
        .filter(|row| row["Person"] == row["Taken for"]);
    let shares: f64 = diagonal
        .map(|row| row["Share (%)"].parse::<f64>().unwrap())
        .sum();
    assert_eq!(shares * 4.0 / 100.0, correct);
    assert_eq!(column("rates", "Rank-1 (%)")[0], 100.0 * correct / 32.0);
    assert!(
        (column("distances", "Share of comparisons (%)")
            .iter()
            .sum::<f64>()
            - 200.0)
            .abs()
            < 1e-3
    );
    assert_eq!(
        column("variance", "Variance explained (%)").last(),
        Some(&100.0)
    );
    assert!(
        scratch
            .path("out/figures/a-face-rebuilt-from-its-components.png")
            .exists()
    );
    let table = scratch.read("out/tables/recognition-rates.md");
    assert!(table.contains(&format!("| {correct}/32 | **")), "{table}");
}
