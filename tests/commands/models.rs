//! `train`, `enroll`, `remove`, `identify` and `verify`.

use crate::support::{FACES, Scratch, repository, rows};

fn with_model() -> Scratch {
    let scratch = Scratch::with_faces(FACES);
    for shot in [0, 1, 8] {
        FACES.photograph(60, shot).0.save(scratch.made(&format!("new/{shot}.png"))).unwrap();
    }
    scratch.run("train faces --out model").ok();
    scratch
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
    scratch
        .write("list.csv", format!("path,subject,role\n{}", (0..48).map(row).collect::<String>()));
    let methods =
        ["pca", "pca1", "pca2", "lda", "ica1", "ica2", "mpca", "mpca-lda", "svm", "wccn", "direct"];
    let recipes = methods.iter().flat_map(|method| {
        ["--metric l1 --size 15x9", "--face ahf --light histeq --size 4x4"]
            .map(|more| format!("--method {method} {more}"))
    });
    let others = [
        "",
        "--weight 0.5 --mirror true",
        "--method ica2 --ica infomax --center upright",
        "--method direct --features lbp --metric chi2",
    ];
    for recipe in recipes.chain(others.map(String::from)) {
        scratch.run(&format!("train list.csv {recipe} --out model --force")).ok();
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
    assert!(scratch.run("identify model new/8.png").ok().stdout.contains("unknown"));
    scratch.run("enroll model --subject =newcomer new/0.png new/1.png").ok();
    let found = scratch.csv("identify model new/8.png --top 2");
    assert_eq!(
        [&found[0]["subject"], &found[0]["accepted"], &found[1]["accepted"]],
        ["'=newcomer", "true", "false"]
    );
    let verify =
        |subject: &str| scratch.run(&format!("verify model --subject {subject} new/8.png")).code;
    assert_eq!([verify("=newcomer"), verify("p1"), verify("nobody")], [Some(0), Some(1), Some(2)]);
    scratch.run("remove model --subject =newcomer").ok();
    assert!(!scratch.bytes("model").windows(8).any(|text| text == b"newcomer"));
}

#[test]
fn a_failed_command_leaves_the_model_alone() {
    let scratch = with_model();
    let before = scratch.bytes("model");
    scratch.write("broken.png", "no image");
    image::GrayImage::new(64, 80).save(scratch.path("blank.png")).unwrap();
    scratch.run("train faces --method pca --out model").fails_with(&["--force"]);
    scratch.run("enroll model --subject x new/0.png broken.png").fails_with(&["broken.png"]);
    scratch.run("enroll model --subject x new/0.png blank.png").fails_with(&["blank.png", "blank"]);
    scratch.run("remove model --subject x").fails_with(&["nobody called `x`"]);
    assert!(scratch.bytes("model") == before);
    let answered = rows(
        &scratch
            .run("identify model broken.png blank.png --format csv")
            .fails_with(&["broken.png"])
            .stdout,
    );
    assert_eq!((answered.len(), answered[0]["accepted"].as_str()), (1, "false"));
}

#[test]
fn twenty_enrolments_at_once_lose_nobody() {
    let scratch = with_model();
    let start = |person| {
        scratch
            .command(&format!("enroll model --subject n{person} new/0.png"))
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    let children: Vec<_> = (0..20).map(start).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(people(&scratch), 28);
}

#[cfg(unix)]
#[test]
fn a_model_is_private_and_survives_a_kill_at_any_point() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = with_model();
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
        let mut child = scratch
            .command(&format!("enroll model --subject n{wait} new/0.png"))
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_micros(500 * wait));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!((known..=known + 1).contains(&people(&scratch)));
    }
    scratch.shell("umask 0; ln -s model link; halfface enroll link --subject last new/0.png").ok();
    assert_eq!(scratch.path("model").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(scratch.path("link").is_symlink() && !scratch.path(".model.draft").exists());
}

/// The fixtures were written by the first release and are never made again.
#[test]
fn files_of_format_1_still_open() {
    let scratch = Scratch::new();
    let fixture = |name: &str| {
        scratch
            .write(name, std::fs::read(repository().join("fixtures/format-1").join(name)).unwrap())
    };
    ["known.png", "stranger.png", "results.json"].into_iter().for_each(fixture);
    for model in ["default.model", "mpca-lda.model", "svm.model"] {
        fixture(model);
        let found = scratch.csv(&format!("identify {model} known.png stranger.png"));
        let accepted = (model != "svm.model").to_string();
        assert_eq!(
            [&found[0]["subject"], &found[0]["accepted"], &found[1]["accepted"]],
            ["p3", &accepted, "false"],
            "{model}"
        );
    }
    scratch.run("enroll default.model --subject new stranger.png").ok();
    assert_eq!(scratch.csv("report results.json --out report").len(), 2);
}
