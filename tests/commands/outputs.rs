//! The output folder: users' text stays text, and users' files stay theirs.

use std::fs;

use crate::support::{FACES, Scratch, rows};

const NAMES: [&str; 4] = ["<script>", "=1+1", "a_b & c|d", "\x1b[31mred"];

#[test]
fn names_stay_text_in_every_output() {
    let (scratch, mut list) = (
        Scratch::with_faces(FACES),
        "path,subject,condition\n".to_owned(),
    );
    for (person, shot) in (0..8).flat_map(|person| (0..6).map(move |shot| (person, shot))) {
        list += &format!(
            "faces/p{}/{}.png,{},{}\n",
            person + 1,
            shot + 1,
            NAMES[person % 4],
            NAMES[shot % 4]
        );
    }
    scratch.write("list.csv", list);
    let printed = scratch.run("evaluate list.csv --split first:2 --by-condition --method pca --dims 1,2 --export scores,features --out out").ok();
    assert!(printed.stdout.contains(r"\u{1b}[31mred"));
    for folder in [
        "out",
        "out/tables",
        "out/figures",
        "out/scores",
        "out/features",
    ] {
        for path in fs::read_dir(scratch.path(folder))
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let Ok(text) = fs::read_to_string(&path) else {
                continue;
            };
            let forbidden: &[&str] = match path.extension().and_then(|ending| ending.to_str()) {
                Some("html" | "svg") => &["<script>", "b & c"],
                Some("md") => &["<script>", "c|d", "a_b"],
                Some("tex") => &["<script>", "a_b", "b & c"],
                Some("csv") => &[",=1+1", "\n=1+1"],
                _ => &[],
            };
            assert!(
                !text.contains('\x1b') && !forbidden.iter().any(|raw| text.contains(raw)),
                "{}",
                path.display()
            );
        }
    }
    let expected = [
        ("report.html", "&lt;script&gt;"),
        ("tables/recognition-rates.md", r"a\_b &amp; c\|d"),
        ("tables/recognition-rates.tex", r"a\_b \& c\textbar{}d"),
    ];
    assert!(
        expected
            .iter()
            .all(|(file, text)| scratch.read(&format!("out/{file}")).contains(text))
    );
    assert!(
        rows(&scratch.read("out/predictions.csv"))
            .iter()
            .any(|row| row["subject"] == "'=1+1")
    );

    scratch.run("prepare list.csv --out ready").ok();
    assert_eq!(
        scratch.csv("evaluate ready --split first:2")[0]["total"],
        "40"
    );
}

#[test]
fn only_files_that_halfface_wrote_are_replaced() {
    let scratch = Scratch::with_faces(FACES);
    let evaluate = |more: &str| {
        scratch.run(&format!(
            "evaluate faces --split first:2 --method pca --out out {more}"
        ))
    };
    scratch.write("out/report.html", "mine");
    evaluate("").fails_with(&["report.html is not a file that halfface wrote"]);
    assert_eq!(scratch.read("out/report.html"), "mine");

    fs::rename(
        scratch.path("out/report.html"),
        scratch.path("out/notes.html"),
    )
    .unwrap();
    evaluate("--dims 2,3").ok();
    assert!(scratch.path("out/figures/dimensions.svg").exists());
    evaluate("").ok();
    assert!(
        !scratch.path("out/figures/dimensions.svg").exists()
            && scratch.path("out/notes.html").exists()
    );

    let before = scratch.bytes("out/results.json");
    scratch.write("out/tables/recognition-rates.tex", "edited");
    evaluate("--dims 2").fails_with(&["recognition-rates.tex", "has been changed"]);
    assert!(
        scratch.read("out/tables/recognition-rates.tex") == "edited"
            && scratch.bytes("out/results.json") == before
    );

    let original = scratch.bytes("faces/p1/1.png");
    scratch
        .run("prepare faces --out faces")
        .fails_with(&["would change the data"]);
    assert_eq!(scratch.bytes("faces/p1/1.png"), original);
}

#[test]
fn output_that_has_become_input_is_kept() {
    let scratch = Scratch::with_faces(FACES);
    scratch.run("prepare faces --out both").ok();
    scratch
        .run("evaluate both --split first:2 --method pca --export features --out both")
        .ok();
    for _ in 0..2 {
        scratch
            .run("evaluate both/features/1-pca.npy --split first:2 --out both")
            .ok();
    }
    let prepared = scratch.bytes("both/p1/1.png");
    scratch
        .run("prepare both --size 20x20 --out both")
        .fails_with(&["would change the data"]);
    assert!(
        scratch.bytes("both/p1/1.png") == prepared && scratch.path("both/results.json").exists()
    );
}

#[test]
fn results_inside_the_data_are_never_taken_for_faces() {
    let scratch = Scratch::with_faces(FACES);
    for out in ["faces", "faces/results", "faces/results"] {
        assert_eq!(
            scratch.csv(&format!("evaluate faces --split first:2 --out {out}"))[0]["total"],
            "32"
        );
    }
}

#[test]
fn an_output_that_would_change_the_data_is_refused_before_anything_is_written() {
    let scratch = Scratch::with_faces(FACES);
    fs::rename(scratch.path("faces/p8"), scratch.path("faces/figures")).unwrap();
    scratch.write("list.csv", "faces/p1/1.png;a\nfaces/p1/2.png;a\n");
    scratch.write("plan.toml", "path = 'faces'\nsplit = 'first:2'\n");
    for command in [
        "evaluate faces --split first:2 --out faces/p1",
        "evaluate faces --split first:2 --out faces",
        "evaluate list.csv --split first:1 --method direct --out faces/p1",
        "study faces --split first:2 --out faces/p2/../p1",
        "run plan.toml --out faces/p1",
        "prepare faces --out faces/p1",
    ] {
        scratch
            .run(command)
            .fails_with(&["would change the data", "--out"]);
    }
    scratch
        .run("train faces --out faces/p1/1.png --force")
        .fails_with(&["is no model"]);
    assert_eq!(fs::read_dir(scratch.path("faces/p1")).unwrap().count(), 6);

    // The place of a model is tried before any image is read.
    scratch.write("faces/p1/7.png", "damaged");
    scratch
        .run("train faces --out missing/model")
        .fails_with(&["cannot use missing/model"]);
}

#[cfg(unix)]
#[test]
fn faces_and_templates_are_for_their_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::with_faces(FACES);
    let cases = [
        ("evaluate faces --split first:2", "report.html", true),
        (
            "evaluate faces --split first:2 --no-faces --export features",
            "features/1-gabor.npy",
            true,
        ),
        ("prepare faces", "p1/1.png", true),
        ("report new/0/results.json", "report.html", true),
        ("report new/0/results.json --no-faces", "report.html", false),
    ];
    for (number, (command, file, is_private)) in cases.into_iter().enumerate() {
        scratch
            .shell(&format!("umask 022; halfface {command} --out new/{number}"))
            .ok();
        let modes = ["", file].map(|name| {
            scratch
                .path(&format!("new/{number}/{name}"))
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777
        });
        assert_eq!(
            modes,
            if is_private {
                [0o700, 0o600]
            } else {
                [0o755, 0o644]
            },
            "{command}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_nothing_that_looks_complete() {
    let scratch = Scratch::with_faces(FACES);
    let evaluate = "halfface evaluate faces --split first:2 --out out";
    // Past the limit on a file's size, a write fails if the signal is ignored, and kills if not.
    scratch
        .shell(&format!("trap '' XFSZ; ulimit -f 8; {evaluate}"))
        .fails_with(&["cannot use"]);
    assert_ne!(
        scratch.shell(&format!("ulimit -f 8; {evaluate}")).code,
        Some(0)
    );
    assert!(
        !scratch.path("out/results.json").exists() && !scratch.path("out/report.html").exists()
    );
    scratch.shell(evaluate).ok();
    let before = scratch.bytes("out/results.json");
    assert_ne!(
        scratch
            .shell(&format!("ulimit -f 8; {evaluate} --dims 3"))
            .code,
        Some(0)
    );
    assert_eq!(scratch.bytes("out/results.json"), before);

    scratch.write("file", "");
    scratch
        .run("evaluate faces --split first:2 --out file/out")
        .fails_with(&["cannot use file/out"]);
}

/// Nobody may make a folder in /proc, not even root, whom permissions do not stop.
#[cfg(target_os = "linux")]
#[test]
fn a_read_only_folder_or_a_full_device_is_an_error() {
    let scratch = Scratch::with_faces(FACES);
    scratch
        .run("evaluate faces --split first:2 --out /proc")
        .fails_with(&["cannot use /proc"]);
    scratch
        .run("train faces --out /proc/model")
        .fails_with(&["cannot use /proc/model"]);
    scratch
        .shell("halfface inspect faces > /dev/full")
        .fails_with(&["standard output"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_the_run_with_no_results() {
    use std::io::BufRead;
    let scratch = Scratch::new();
    let mut child = scratch
        .command("reproduce --verbose")
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let mut notes = std::io::BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.any(|line| line.unwrap().starts_with("running paper")));
    // A shell that runs the tests in the background has them ignore SIGINT; SIGTERM acts alike.
    scratch
        .shell(&format!("kill -INT {0}; kill -TERM {0}", child.id()))
        .ok();
    assert!(
        !child.wait().unwrap().success() && !scratch.path("halfface-results/results.json").exists()
    );
}
