//! `evaluate`, `locate`, `prepare` and `inspect`.

use std::fs;

use crate::support::{FACES, Scratch};

#[test]
fn a_split_a_probe_folder_and_a_list_with_roles_agree() {
    let (scratch, mut list) = (Scratch::with_faces(FACES), "path,subject,role\n".to_owned());
    for (person, shot) in (1..=8).flat_map(|person| (1..=6).map(move |shot| (person, shot))) {
        let (role, name) = (
            if shot <= 2 { "gallery" } else { "probe" },
            format!("p{person}/{shot}.png"),
        );
        scratch.write(
            &format!("{role}/{name}"),
            scratch.bytes(&format!("faces/{name}")),
        );
        list += &format!("faces/{name},p{person},{role}\n");
    }
    scratch.write("list.csv", list);
    let counts = ["faces --split first:2", "gallery --probe probe", "list.csv"].map(|data| {
        let cells = scratch.csv(&format!(
            "evaluate {data} --method pca,svm --face full,ahf --metric l1,cos --dims 3"
        ));
        cells
            .iter()
            .map(|cell| {
                ["method", "face", "metric", "correct", "total", "eer"]
                    .map(|column| cell[column].clone())
            })
            .collect::<Vec<_>>()
    });
    assert!(
        counts[0].len() == 6
            && counts[0][0][4] == "32"
            && counts[0] == counts[1]
            && counts[0] == counts[2],
        "{counts:?}"
    );
    scratch
        .run("evaluate faces")
        .fails_with(&["--split first:5", "--probe"]);
}

#[test]
fn saved_splits_and_results_run_again() {
    let scratch = Scratch::with_faces(FACES);
    let grid = "--method pca --dims 2,4";
    let first = scratch.csv(&format!(
        "evaluate faces --split kfold:3 --repeats 2 --seed 5 --strangers 2 {grid} --out first"
    ));
    let again = scratch.csv(&format!("evaluate faces --split first/splits.json {grid}"));
    assert!(
        first.len() == 4
            && first
                .iter()
                .zip(&again)
                .all(|(a, b)| ["repeat", "correct", "strangers", "eer"]
                    .iter()
                    .all(|&key| a[key] == b[key]))
    );

    scratch.run("report first/results.json --out second").ok();
    assert_eq!(
        scratch.read("second/report.html"),
        scratch.read("first/report.html")
    );
    assert!(
        scratch
            .read("first/report.html")
            .contains("embed face images")
    );
    scratch
        .run("report first/results.json --out first --no-faces")
        .ok();
    assert!(
        ["report.html", "results.json"]
            .iter()
            .all(|file| !scratch.read(&format!("first/{file}")).contains("iVBOR"))
    );
    assert!(scratch.path("first/splits.json").exists());
}

#[test]
fn an_image_of_another_size_is_named_with_the_remedy() {
    let scratch = Scratch::with_faces(FACES);
    image::imageops::rotate90(&FACES.photograph(2, 1).0)
        .save(scratch.path("faces/p3/2.png"))
        .unwrap();
    scratch
        .run("evaluate faces --split first:2 --method pca")
        .fails_with(&["2.png", "80 x 64", "64 x 80", "--size"]);
    assert_eq!(
        scratch.csv("evaluate faces --split first:2")[0]["total"],
        "32"
    );
    scratch.write("faces/p4/7.jpg", "");
    scratch
        .run("evaluate faces --split first:2")
        .fails_with(&["7.jpg is not a whole"]);
    // What is impossible is refused before any image is decoded.
    scratch
        .run("evaluate faces --split first:2 --method pca --dims 99")
        .fails_with(&["`99`", "at most 15"]);
}

#[test]
fn locate_finds_a_shifted_axis_and_a_nose() {
    let (scratch, faces) = (
        Scratch::new(),
        recognizer::facedata::Synthetic {
            width: 160,
            height: 160,
            ..FACES
        },
    );
    let (photograph, landmarks) = faces.photograph(0, 5);
    image::imageops::crop_imm(&photograph, 20, 0, 140, 160)
        .to_image()
        .save(scratch.path("face.png"))
        .unwrap();
    let depth = faces.range_image(0, 5).0;
    image::ImageBuffer::from_fn(160, 160, |x, y| {
        image::Luma([(depth[(x, y)][0] * 100.0) as u16])
    })
    .save(scratch.path("depth.png"))
    .unwrap();
    let ([x, y], number) = (
        landmarks.nose.unwrap(),
        |row: &crate::support::Row, column: &str| row[column].parse::<f32>().unwrap(),
    );
    let axis = &scratch.csv("locate face.png")[0];
    assert!(
        (number(axis, "x") - (x - 20.0)).abs() < 2.5 && number(axis, "angle").abs() < 2.0,
        "{axis:?}"
    );
    let nose = &scratch.csv("locate depth.png --range --pixel-mm 1.25 --depth-mm 0.01")[0];
    assert!(
        1.25 * (number(nose, "x") - x).hypot(number(nose, "y") - y) < 5.0,
        "{nose:?}"
    );
}

#[test]
fn prepared_faces_are_data_again() {
    let scratch = Scratch::with_faces(FACES);
    let recipe = "--method pca --center axis --size 30x40 --light histeq";
    scratch
        .run(&format!("prepare faces {recipe} --out ready"))
        .ok();
    let direct = scratch.csv(&format!("evaluate faces --split first:2 {recipe}"));
    for data in ["ready", "ready/list.csv"] {
        assert_eq!(
            scratch.csv(&format!("evaluate {data} --split first:2 --method pca"))[0]["eer"],
            direct[0]["eer"]
        );
    }
    assert_eq!(
        image::open(scratch.path("ready/contact-sheet.png"))
            .unwrap()
            .height(),
        3 * 98
    );
}

#[test]
fn inspect_shows_copies_and_strays() {
    let scratch = Scratch::with_faces(FACES);
    fs::copy(scratch.path("faces/p1/1.png"), scratch.path("faces/p2/9")).unwrap();
    scratch.write("faces/.DS_Store", "");
    let printed = scratch.run("inspect faces --format csv").ok().stdout;
    for line in [
        "Data,images,49",
        "Images of each person,p2,7",
        "Sizes,64x80,49",
        "Duplicates,p2/9,same as p1/1.png",
        "Passed over,.DS_Store",
    ] {
        assert!(printed.contains(line), "{printed}");
    }
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_is_no_error_and_nothing_is_coloured() {
    let scratch = Scratch::with_faces(FACES);
    let mut child = scratch
        .command("inspect faces")
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    let ran = scratch.shell("NO_COLOR=1 halfface --help; halfface completions bash; halfface evaluate faces --split loo").ok();
    assert!(
        ran.stdout.contains("Examples:")
            && ran.stdout.contains("--features")
            && !(ran.stdout + &ran.stderr).contains('\x1b')
    );
}

#[test]
fn an_svm_after_a_full_pca_answers_as_the_svm_on_pixels() {
    // A linear SVM sees only the training images' span, which all principal components keep.
    let scratch = Scratch::with_faces(FACES);
    let predicted = |recipe: &str| {
        let rows = scratch.predictions(&format!(
            "evaluate faces --split first:3 --kernel linear {recipe}"
        ));
        rows.iter()
            .map(|row| row["predicted"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        predicted("--method pca --dims all --classifier svm"),
        predicted("--method svm")
    );
    let both = scratch
        .run("evaluate faces --split first:3 --method pca --classifier nearest,svm")
        .ok();
    assert!(both.stdout.contains("pca svm"), "{}", both.stdout);
}

#[test]
fn the_default_recipe_has_a_name_that_others_can_start_from() {
    let scratch = Scratch::with_faces(FACES);
    let cell = |recipe: &str| {
        scratch
            .csv(&format!("evaluate faces --split first:3 {recipe}"))
            .remove(0)
    };
    assert_eq!(cell("--recipe gabor"), cell(""));
    assert!(
        scratch
            .run("evaluate faces --split first:3")
            .ok()
            .stdout
            .contains("| gabor")
    );
    let described = |row: crate::support::Row| {
        ["recipe", "method", "features", "shrinkage"]
            .map(|column| row[column].clone())
            .join(" ")
    };
    assert_eq!(
        described(cell("--recipe gabor --method lda")),
        "gabor lda gabor 0"
    );
    assert_eq!(described(cell("--method wccn")), " wccn pixels 0.5");
}

#[test]
fn a_scan_with_no_nose_is_named_and_can_be_given_one() {
    let scratch = Scratch::new();
    let mut list = "path,subject,nose_x,nose_y\n".to_owned();
    for (person, shot) in (0..4).flat_map(|person| (0..3).map(move |shot| (person, shot))) {
        let name = format!("scans/p{person}/{shot}.png");
        let depth = FACES.range_image(person, shot).0;
        let is_flat = (person, shot) == (2, 1);
        let level = |x, y| {
            if is_flat {
                5000
            } else {
                (depth[(x, y)][0] * 100.0) as u16
            }
        };
        image::ImageBuffer::from_fn(64, 80, |x, y| image::Luma([level(x, y)]))
            .save(scratch.made(&name))
            .unwrap();
        list += &format!("{name},{person},{}\n", if is_flat { "32,40" } else { "," });
    }
    let scale = "--pixel-mm 2.5 --depth-mm 0.01";
    let message = ["scans/p2/1.png", "nose_x and nose_y, or leave it out"];
    for command in ["evaluate scans --split first:1", "train scans --out model"] {
        scratch
            .run(&format!("{command} {scale}"))
            .fails_with(&message);
    }
    let located = scratch
        .run(&format!("locate scans {scale} --format csv"))
        .fails_with(&message);
    assert_eq!(crate::support::rows(&located.stdout).len(), 11);
    scratch.write("list.csv", list);
    assert_eq!(
        scratch.csv(&format!("evaluate list.csv --split first:1 {scale}"))[0]["total"],
        "8"
    );
}
