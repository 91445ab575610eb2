//! `train`, `enroll`, `remove`, `rename`, `identify` and `verify`.

use crate::support::{FACES, Scratch, repository, rows};

fn with_model() -> Scratch {
    let scratch = Scratch::with_faces(FACES);
    for shot in [0, 1, 8] {
        FACES
            .photograph(60, shot)
            .0
            .save(scratch.made(&format!("new/{shot}.png")))
            .unwrap();
    }
    scratch.run("train faces --out model").ok();
    scratch
}

/// The command that enrols a new person from a photograph of their own.
fn enrolment(scratch: &Scratch, person: usize) -> std::process::Command {
    FACES
        .photograph(100 + person, 0)
        .0
        .save(scratch.made(&format!("more/{person}.png")))
        .unwrap();
    let mut command = scratch.command(&format!(
        "enroll model --subject n{person} more/{person}.png"
    ));
    command.stderr(std::process::Stdio::null());
    command
}

fn people(scratch: &Scratch) -> usize {
    scratch
        .csv("inspect model")
        .iter()
        .filter(|row| row["section"].starts_with("Templates"))
        .count()
}

#[test]
fn a_stored_model_ranks_as_evaluate_does() {
    let scratch = Scratch::with_faces(FACES);
    let row = |at: usize| {
        format!(
            "faces/p{0}/{1}.png,p{0},{2}\n",
            at / 6 + 1,
            at % 6 + 1,
            if at % 6 < 3 { "gallery" } else { "probe" }
        )
    };
    scratch.write(
        "list.csv",
        format!(
            "path,subject,role\n{}",
            (0..48).map(row).collect::<String>()
        ),
    );
    let methods = [
        "pca", "pca1", "pca2", "lda", "ica1", "ica2", "mpca", "mpca-lda", "svm", "wccn", "direct",
        "kpca", "klda", "lpp",
    ];
    let recipes = methods.iter().flat_map(|method| {
        [
            "--metric l1 --size 15x9",
            "--face ahf --light histeq --size 4x4",
        ]
        .map(|more| format!("--method {method} {more}"))
    });
    let others = [
        "",
        "--weight 0.5 --mirror true",
        "--method pca --classifier svm",
        "--method pca --classifier crc",
        "--method direct --classifier crc --size 4x4",
        "--method 2dpca",
        "--method 2dpca --dims 2 --face ahf --metric cos",
        "--method direct --features hog --face ahf",
        "--method ica2 --ica infomax --center upright",
        "--method direct --features lbp --metric chi2",
    ];
    for recipe in recipes.chain(others.map(String::from)) {
        scratch
            .run(&format!("train list.csv {recipe} --out model --force"))
            .ok();
        let expected = scratch.predictions(&format!("evaluate list.csv {recipe}"));
        let listed = scratch.csv("identify model faces --top 8");
        assert_eq!(expected.len(), 24);
        for probe in expected {
            let own = listed.iter().find(|row| {
                row["image"].replace('\\', "/") == probe["image"]
                    && row["subject"] == probe["subject"]
            });
            assert_eq!(own.unwrap()["rank"], probe["rank_by_person"], "{recipe}");
        }
    }
}

#[test]
fn a_person_is_unknown_then_enrolled_then_gone() {
    let scratch = with_model();
    assert!(
        scratch
            .run("identify model new/8.png")
            .ok()
            .stdout
            .contains("unknown")
    );
    scratch
        .run("enroll model --subject =newcomer new/0.png new/1.png")
        .ok();
    let found = scratch.csv("identify model new/8.png --top 2");
    assert_eq!(
        [
            &found[0]["subject"],
            &found[0]["accepted"],
            &found[1]["accepted"]
        ],
        ["'=newcomer", "true", "false"]
    );
    let verify = |subject: &str| {
        scratch
            .run(&format!("verify model --subject {subject} new/8.png"))
            .code
    };
    assert_eq!(
        [verify("=newcomer"), verify("p1"), verify("nobody")],
        [Some(0), Some(1), Some(2)]
    );
    scratch.run("remove model --subject =newcomer").ok();
    assert!(
        !scratch
            .bytes("model")
            .windows(8)
            .any(|text| text == b"newcomer")
    );
}

#[test]
fn a_failed_command_leaves_the_model_alone() {
    let scratch = with_model();
    let before = scratch.bytes("model");
    scratch.write("broken.png", "no image");
    image::GrayImage::new(64, 80)
        .save(scratch.path("blank.png"))
        .unwrap();
    scratch
        .run("train faces --method pca --out model")
        .fails_with(&["--force"]);
    scratch
        .run("enroll model --subject x new/0.png broken.png")
        .fails_with(&["broken.png"]);
    scratch
        .run("enroll model --subject x new/0.png blank.png")
        .fails_with(&["blank.png", "no face"]);
    scratch
        .run("remove model --subject x")
        .fails_with(&["nobody called `x`"]);
    assert!(scratch.bytes("model") == before);
    let answered = rows(
        &scratch
            .run("identify model broken.png blank.png --format csv")
            .fails_with(&["broken.png"])
            .stdout,
    );
    let answers: Vec<_> = answered
        .iter()
        .map(|row| [row["image"].as_str(), &row["answer"]])
        .collect();
    assert_eq!(
        answers,
        [["broken.png", "unreadable"], ["blank.png", "no face"]]
    );
}

#[test]
fn a_person_is_renamed_and_loses_one_photograph() {
    let scratch = with_model();
    let change = |command: &str| {
        let row = &scratch.csv(command)[0];
        ["action", "subject", "images", "people", "templates"]
            .map(|column| row[column].as_str())
            .join(" ")
    };
    // The name is typed as macOS writes it, and then as most keyboards do.
    assert_eq!(
        change("enroll model --subject Jose\u{301} new/0.png new/1.png"),
        "enrolled Jos\u{e9} 2 9 50"
    );
    scratch
        .run("rename model --subject Jos\u{e9} --to P1")
        .fails_with(&["`p1`", "--merge"]);
    assert_eq!(
        change("rename model --subject Jos\u{e9} --to Pepe"),
        "renamed Pepe 2 9 50"
    );
    assert_eq!(scratch.csv("identify model new/8.png")[0]["answer"], "Pepe");
    assert!(
        scratch
            .run("inspect model")
            .ok()
            .stdout
            .contains("new/1.png")
    );
    scratch
        .run("remove model --image 1.png")
        .fails_with(&["several photographs"]);
    assert_eq!(
        change("remove model --image new/1.png"),
        "removed Pepe 1 9 49"
    );
    assert!(
        !scratch
            .bytes("model")
            .windows(9)
            .any(|text| text == b"new/1.png")
    );
    assert_eq!(
        change("remove model --subject p2 --image 3"),
        "removed p2 1 9 48"
    );
    assert_eq!(
        change("rename model --subject Pepe --to p1 --merge"),
        "merged p1 1 8 48"
    );
}

#[test]
fn a_question_can_have_its_own_strictness() {
    let scratch = with_model();
    let found = &scratch.csv("identify model new/8.png")[0];
    let number = |column: &str| found[column].parse::<f64>().unwrap();
    assert_eq!(found["answer"], "unknown");
    assert!(number("distance") > number("threshold") && number("stranger_rate") > 0.05);
    let lax = &scratch.csv("identify model new/8.png --threshold 1.5")[0];
    assert_eq!(
        [&lax["answer"], &lax["threshold"]],
        [&found["subject"], "1.5"]
    );
    let strict = &scratch.csv("identify model new/8.png --false-accepts 0.001")[0];
    assert!(strict["threshold"].parse::<f64>().unwrap() < number("threshold"));
    scratch
        .run("verify model --subject p1 new/8.png --threshold 1.9")
        .ok();
    scratch
        .run("identify model new/8.png --false-accepts 5")
        .fails_with(&["false-accepts"]);
}

#[test]
fn twenty_enrolments_at_once_lose_nobody() {
    let scratch = with_model();
    let start = |person| enrolment(&scratch, person).spawn().unwrap();
    let children: Vec<_> = (0..20).map(start).collect();
    assert!(
        children
            .into_iter()
            .all(|mut child| child.wait().unwrap().success())
    );
    assert_eq!(people(&scratch), 28);
}

#[cfg(unix)]
#[test]
fn a_model_is_private_and_survives_a_kill_at_any_point() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = with_model();
    let mode = || {
        let metadata = scratch.path("model").metadata().unwrap();
        metadata.permissions().mode() & 0o777
    };
    let before = scratch.bytes("model");
    for blocks in (0..before.len() / 1024).step_by(97) {
        for trap in ["", "trap '' XFSZ;"] {
            assert_ne!(
                scratch
                    .shell(&format!(
                        "{trap} ulimit -f {blocks}; halfface enroll model --subject x new/0.png"
                    ))
                    .code,
                Some(0)
            );
            assert!(scratch.bytes("model") == before);
        }
    }
    for wait in 0..30 {
        let known = people(&scratch);
        let mut child = enrolment(&scratch, wait).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_micros(500 * wait as u64));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!((known..=known + 1).contains(&people(&scratch)));
    }
    scratch
        .shell("umask 0; ln -s model link; halfface enroll link --subject last new/0.png")
        .ok();
    assert_eq!(mode(), 0o600);
    assert!(scratch.path("link").is_symlink() && !scratch.path(".model.draft").exists());
    scratch
        .shell("chmod 640 model; halfface remove model --subject last")
        .ok();
    assert_eq!(mode(), 0o640);
}

/// The fixtures were written by the first release and are never made again.
#[test]
fn files_of_format_1_still_open() {
    let scratch = Scratch::new();
    let fixture = |name: &str| {
        scratch.write(
            name,
            std::fs::read(repository().join("fixtures/format-1").join(name)).unwrap(),
        )
    };
    ["known.png", "stranger.png", "results.json"]
        .into_iter()
        .for_each(fixture);
    for model in ["default.model", "mpca-lda.model", "svm.model"] {
        fixture(model);
        let found = scratch.csv(&format!("identify {model} known.png stranger.png"));
        let accepted = (model != "svm.model").to_string();
        assert_eq!(
            [
                &found[0]["subject"],
                &found[0]["accepted"],
                &found[1]["accepted"]
            ],
            ["p3", &accepted, "false"],
            "{model}"
        );
    }
    scratch
        .run("enroll default.model --subject new stranger.png")
        .ok();
    assert_eq!(scratch.csv("report results.json --out report").len(), 2);
}

#[test]
fn a_name_in_two_encodings_is_one_person_in_format_1() {
    let scratch = Scratch::new();
    scratch.write(
        "model",
        std::fs::read(repository().join("fixtures/format-1/two-encodings.model")).unwrap(),
    );
    assert_eq!(people(&scratch), 8);
    assert_eq!(
        scratch.csv("remove model --subject Jose\u{301}")[0]["images"],
        "6"
    );
    assert!(!scratch.bytes("model").windows(3).any(|text| text == b"Jos"));
}

#[test]
fn models_of_format_2_still_open() {
    let scratch = Scratch::new();
    let names = [
        "format-1/known.png",
        "format-1/stranger.png",
        "format-2/default.model",
        "format-2/growing.model",
    ];
    for name in names {
        scratch.write(
            name,
            std::fs::read(repository().join("fixtures").join(name)).unwrap(),
        );
    }
    let found =
        scratch.csv("identify format-2/default.model format-1/known.png format-1/stranger.png");
    assert_eq!(
        [&found[0]["answer"], &found[1]["answer"]],
        ["p3", "unknown"]
    );
    scratch
        .run("enroll format-2/growing.model --subject new format-1/stranger.png")
        .ok();
    assert_eq!(
        scratch.csv("identify format-2/growing.model format-1/known.png")[0]["subject"],
        "p3"
    );
}

#[test]
fn a_kernel_model_does_not_pretend_to_forget() {
    let scratch = Scratch::with_faces(FACES);
    scratch.run("train faces --method kpca --out model").ok();
    let before = scratch.bytes("model");
    scratch
        .run("remove model --subject p1")
        .fails_with(&["keeps the images", "train again"]);
    assert!(scratch.bytes("model") == before);
}
