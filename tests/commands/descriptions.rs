//! Flags and plans describe data alike, and no option is dropped in silence.

use crate::support::{FACES, Row, Scratch, rows};

fn column(cells: &[Row], name: &str) -> Vec<String> {
    cells.iter().map(|cell| cell[name].clone()).collect()
}

#[test]
fn a_plan_reads_data_as_flags_do() {
    let scratch = Scratch::with_faces(FACES);
    scratch
        .run("evaluate faces --split first:2 --method pca --export features --out codes")
        .ok();
    let labels = scratch.read("codes/features/1-pca.labels.csv");
    // The probes are the gallery under other names, so the gallery's labels would make them all right.
    scratch.write("who.csv", &labels);
    scratch.write("probe.labels.csv", labels.replace(",p1", ",p2"));
    scratch.write("probe.npy", scratch.bytes("codes/features/1-pca.npy"));
    for (person, shot) in (0..4).flat_map(|person| (0..3).map(move |shot| (person, shot))) {
        let depth = FACES.range_image(person, shot).0;
        let levels = image::ImageBuffer::from_fn(64, 80, |x, y| {
            image::Luma([(depth[(x, y)][0] / 0.32) as u16])
        });
        let large = image::imageops::resize(&levels, 500, 625, image::imageops::Nearest);
        large
            .save(scratch.made(&format!("depth/p{person}/{shot}.png")))
            .unwrap();
    }
    let cases = [
        (
            "codes/features/1-pca.npy",
            "labels=who.csv probe=probe.npy method=direct",
            "42",
        ),
        ("depth", "split=first:2 center=nose", "4"),
    ];
    for (path, settings, correct) in cases {
        let pairs = || {
            settings
                .split(' ')
                .filter_map(|setting| setting.split_once('='))
        };
        let flags: String = pairs()
            .map(|(key, value)| format!(" --{key} {value}"))
            .collect();
        let keys: String = pairs()
            .map(|(key, value)| format!("{key} = '{value}'\n"))
            .collect();
        scratch.write("evaluate.toml", format!("path = '{path}'\n{keys}"));
        let by_flags = scratch.csv(&format!("evaluate {path}{flags}"));
        assert_eq!(by_flags[0]["correct"], correct);
        assert_eq!(scratch.csv("run evaluate.toml"), by_flags);
    }
}

#[test]
fn different_splits_and_data_get_different_names() {
    let scratch = Scratch::with_faces(FACES);
    let row = |at: usize| {
        format!(
            "faces/p{0}/{1}.png,p{0},{2}\n",
            at / 3 + 1,
            at % 3 + 1,
            ["train", "gallery", "probe"][at % 3]
        )
    };
    scratch.write(
        "list.csv",
        format!(
            "path,subject,role\n{}",
            (0..24).map(row).collect::<String>()
        ),
    );
    let cells = scratch
        .csv("evaluate list.csv --split roles,roles:train+gallery/gallery,roles:train/train");
    assert_eq!(
        column(&cells, "protocol"),
        ["roles", "roles:train+gallery/gallery", "roles:train/train"]
    );

    for count in [2, 3] {
        scratch
            .run(&format!(
                "evaluate faces --split first:{count} --no-faces --out {count}"
            ))
            .ok();
    }
    let cells = scratch.csv("evaluate faces --split 2/splits.json,3/splits.json");
    assert_eq!(column(&cells, "protocol"), ["saved", "saved (2)"]);

    scratch
        .run("prepare faces --face full --out other/faces")
        .ok();
    scratch.write(
        "plan.toml",
        "split = 'first:2'\ndata = ['faces', 'other/faces']\n",
    );
    assert_eq!(
        column(&scratch.csv("run plan.toml"), "dataset"),
        ["faces", "faces (2)"]
    );
}

#[test]
fn an_svm_exports_its_votes_and_its_samples() {
    let scratch = Scratch::with_faces(FACES);
    let cells = scratch
        .csv("evaluate faces --split first:2 --method svm --export scores,features --out out");
    let scores = rows(&scratch.read("out/scores/1-svm-all-repeat1.csv"));
    for (scores, predicted) in scores
        .chunks(8)
        .zip(rows(&scratch.read("out/predictions.csv")))
    {
        let best = scores
            .iter()
            .rev()
            .max_by_key(|row| row["score"].parse::<i32>().unwrap())
            .unwrap();
        assert_eq!(best["bio_ref_subject_id"], predicted["predicted"]);
    }
    let again = scratch.csv("evaluate out/features/1-svm.npy --split first:2 --method svm");
    assert!(
        scores.len() == 32 * 8
            && cells[0]["eer"].is_empty()
            && again[0]["correct"] == cells[0]["correct"]
    );
}

#[test]
fn an_option_without_effect_is_refused_or_named() {
    let scratch = Scratch::with_faces(FACES);
    scratch.write("marks.csv", "p1/1.png,20,30,44,30\n");
    let named = [
        (
            "train faces --method pca --kernel linear --out model",
            "setting kernel",
        ),
        ("prepare faces --metric l1 --out ready", "setting metric"),
        (
            "evaluate faces --split first:2 --eyes marks.csv",
            "--center eyes",
        ),
        (
            "identify model faces/p1/1.png --eyes marks.csv",
            "--center eyes",
        ),
        (
            "evaluate faces --split first:2 --seed 4",
            "seed had no effect",
        ),
    ];
    for (command, note) in named {
        assert!(scratch.run(command).ok().stderr.contains(note), "{command}");
    }
    scratch
        .run("evaluate faces --split first:2 --by-condition")
        .fails_with(&["by condition, but no image has one"]);
    scratch
        .run("study faces --split first:2 --export scores --out out")
        .fails_with(&["--export"]);
    scratch
        .run("inspect model --range")
        .fails_with(&["none of the options"]);
}
