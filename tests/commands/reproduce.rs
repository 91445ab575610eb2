//! `reproduce`, with no data and with each licensed layout.

use std::fs;

use crate::support::{Counts, Row, Scratch, rows, summary_column};
use crate::trees;

fn cells(scratch: &Scratch) -> Vec<Row> {
    rows(&scratch.read("halfface-results/results.csv"))
}

/// Without the generated range faces, which run unless Texas does.
fn real_cells(scratch: &Scratch) -> Vec<Row> {
    let mut cells = cells(scratch);
    cells.retain(|cell| cell["dataset"] != "synthetic-range");
    cells
}

#[track_caller]
fn assert_all(cells: &[Row], count: usize, expected: &[(&str, &str)]) {
    assert_eq!(cells.len(), count);
    assert!(
        cells.iter().all(|cell| expected
            .iter()
            .all(|(column, value)| cell[*column] == *value)),
        "{:?}",
        cells[0]
    );
    let sum = |column: &str| {
        cells
            .iter()
            .map(|cell| cell[column].parse::<f64>().unwrap())
            .sum::<f64>()
    };
    assert!(
        sum("correct") > 0.6 * sum("total"),
        "{} of {}",
        sum("correct"),
        sum("total")
    );
}

#[test]
fn with_no_data_the_same_grids_run_on_synthetic_faces() {
    let scratch = Scratch::new();
    let printed = scratch.run("reproduce").ok().stdout;
    assert!(
        cells(&scratch)
            .iter()
            .all(|cell| cell["synthetic"] == "true" && cell["dataset"].starts_with("synthetic"))
    );
    assert!(
        printed.lines().count() <= 57
            && printed.contains("Generated 3D faces")
            && printed.contains("88.87")
    );
    assert_eq!(
        summary_column(&scratch, "verdicts", "verdict"),
        ["not tested"; 15]
    );
    let counts = Counts::of(&scratch);
    insta::assert_snapshot!("synthetic", counts.exact);
    // The tolerance is two of a set's 24 probes.
    counts.assert_ica_near(
        &[
            95.8, 99.0, 58.3, 91.7, 100.0, 100.0, 100.0, 100.0, 37.5, 58.3, 33.3, 58.3,
        ],
        8.5,
        2.0,
    );

    let names = |folder: &str| {
        let entries = fs::read_dir(scratch.path("halfface-results").join(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    assert_eq!(
        names("tables"),
        ["details", "paper1", "paper2", "study", "summary"]
    );
    let face_figure = scratch.path("halfface-results/figures/paper1/figure-1.png");
    assert!(image::open(&face_figure).unwrap().width() > 200);

    scratch.run("reproduce --threads 1 --out alone").ok();
    assert!(scratch.bytes("alone/results.json") == scratch.bytes("halfface-results/results.json"));

    scratch
        .run("report halfface-results/results.json --no-faces --out halfface-results")
        .ok();
    assert!(!face_figure.exists() && names("figures/paper1").len() > 1);
}

#[test]
fn grey_feret_runs_as_distributed() {
    let scratch = Scratch::new();
    trees::grey_feret(&scratch);
    let ran = scratch.run("reproduce --verbose").ok();
    assert_all(
        &real_cells(&scratch),
        4 * 18,
        &[("dataset", "feret"), ("protocol", "feret"), ("total", "10")],
    );
    assert!(
        ran.stdout.contains("88.87") && ran.stdout.contains("FERET, fc (light) (not comparable)")
    );
    assert!(
        ran.stderr
            .contains("40 images of 10 people, 10 in gallery, 0 in fb, 0 in fc, 10 in dup1"),
        "{}",
        ran.stderr
    );

    scratch.write(
        "data/feret/training.txt",
        (1..=10)
            .map(|p| format!("{p:05}fa010_930831.tif\r\n{p:05}FA011_950101\r\n"))
            .collect::<String>(),
    );
    assert!(
        scratch
            .run("reproduce --verbose")
            .ok()
            .stderr
            .contains("the user's list: 20 images")
    );
}

#[test]
fn a_faulty_feret_is_named_and_gives_no_table() {
    let scratch = Scratch::new();
    trees::grey_feret(&scratch);
    let disc = format!("{}/gray_feret_cd1/data", trees::GREY_ROOT);
    let [image, truth] = [
        "images/00002fb010_930831.tif.bz2",
        "ground_truths/name_value/00002fb010_930831.gnd",
    ]
    .map(|name| format!("{disc}/{name}"));
    fs::remove_file(scratch.path(&truth)).unwrap();
    scratch
        .run("reproduce --verbose")
        .fails_with(&["no eye positions were found for 00002fb010_930831"]);
    scratch.write(
        "data/feret/coords.3368",
        "00002fb010_930831 \t19 28.5   44 28   31 40\n",
    );
    scratch.run("reproduce --format csv").ok();
    scratch.write(&image, &scratch.bytes(&image)[..300]);
    scratch
        .run("reproduce --verbose")
        .fails_with(&["00002fb010_930831.tif.bz2 is not a whole"]);
    fs::remove_file(scratch.path(&image)).unwrap();
    let ran = scratch.run("reproduce --verbose").fails_with(&[
        "probe_fafb_expression.names",
        "lacks its images 00002fb010_930831",
    ]);
    assert!(!ran.stdout.contains("FERET, fc (light) (") && ran.stdout.contains("not run: faulty"));
}

#[test]
fn color_feret_runs_under_its_own_name() {
    let scratch = Scratch::new();
    trees::color_feret(&scratch);
    let printed = scratch.run("reproduce --verbose").ok().stdout;
    assert_all(
        &real_cells(&scratch),
        3 * 18,
        &[
            ("dataset", "colorferet"),
            ("protocol", "color-feret"),
            ("total", "6"),
        ],
    );
    assert!(printed.contains("Color FERET, fb (expression) (not comparable)"));
    assert_eq!(
        summary_column(&scratch, "verdicts", "verdict"),
        ["not tested"; 15]
    );
}

#[test]
fn raw_ar_runs_by_its_axis_or_its_eyes() {
    let scratch = Scratch::new();
    let eyes = trees::ar(&scratch, true);
    scratch.write(
        "data/ar/m-09-1.raw",
        scratch.bytes("data/ar/disc0/m-01-1.raw"),
    );
    let notes = scratch.run("reproduce --verbose").ok().stderr;
    assert!(
        notes.contains("3 people have all 26 images; paper 1 used 109")
            && notes.contains("m-009 (has 1, lacks image 2)"),
        "{notes}"
    );
    assert_all(
        &real_cells(&scratch),
        12,
        &[
            ("dataset", "ar"),
            ("total", "15"),
            ("center", "axis"),
            ("size", "120x165"),
        ],
    );
    scratch.write("data/ar/eyes.csv", &eyes);
    scratch.run("reproduce --verbose").ok();
    assert_all(&real_cells(&scratch), 12, &[("center", "eyes")]);

    // The first discs hold the same files packed by Unix's `compress`.
    let unpacked = real_cells(&scratch);
    for (person, shot) in [(1, 2), (1, 25)] {
        let name = format!("data/ar/disc0/m-0{person}-{shot}.raw");
        let packed = compcol::vec::compress_to_vec::<compcol::lzw::Lzw>(&scratch.bytes(&name));
        scratch.write(&format!("{name}.Z"), packed.unwrap());
        fs::remove_file(scratch.path(&name)).unwrap();
    }
    scratch.run("reproduce").ok();
    assert_eq!(real_cells(&scratch), unpacked);

    scratch.write("data/ar/disc1/m-02-7.raw", [0; 1000]);
    scratch
        .run("reproduce --verbose")
        .fails_with(&["m-02-7.raw", "1327104 bytes"]);
    scratch.write("data/ar/eyes.csv", eyes.split_once('\n').unwrap().1);
    scratch
        .run("reproduce --verbose")
        .fails_with(&["m-001-01", "no eye positions"]);
}

#[test]
fn cropped_ar_runs_as_it_is() {
    let scratch = Scratch::new();
    trees::ar(&scratch, false);
    assert!(
        scratch
            .run("reproduce --verbose")
            .ok()
            .stdout
            .contains("49.4")
    );
    assert_all(
        &real_cells(&scratch),
        12,
        &[
            ("dataset", "ar"),
            ("total", "15"),
            ("center", "none"),
            ("size", "native"),
        ],
    );
    fs::remove_file(scratch.path("data/ar/disc2/W-001-09.bmp")).unwrap();
    scratch
        .run("reproduce --verbose")
        .fails_with(&["w-001 (has 25, lacks image 9)"]);
}

#[test]
fn texas_runs_by_a_seeded_split_or_the_users_list() {
    let scratch = Scratch::new();
    trees::texas(&scratch);
    assert!(
        scratch
            .run("reproduce --verbose")
            .ok()
            .stderr
            .contains("6 of 30 nose tips are supplied")
    );
    assert_all(
        &real_cells(&scratch),
        12,
        &[
            ("dataset", "texas"),
            ("protocol", "seeded:train+gallery/train+gallery"),
            ("total", "10"),
        ],
    );
    let row = |at: usize| {
        format!(
            "Clean_{:04}_{:03}_20050913115022_Range.png;{}\n",
            at + 1,
            at / 6 + 1,
            ["Gallery", "train", "probe"][(at % 6).min(2)]
        )
    };
    scratch.write(
        "data/texas/protocol.csv",
        format!("path;role\n{}", (0..30).map(row).collect::<String>()),
    );
    scratch.run("reproduce --verbose").ok();
    assert_all(
        &real_cells(&scratch),
        12,
        &[
            ("protocol", "listed:train+gallery/train+gallery"),
            ("total", "20"),
        ],
    );

    let scan = |number: usize| {
        format!("data/texas/PreprocessedImages/Clean_{number:04}_001_20050913115022_Range.png")
    };
    scratch.run("train data/texas --out model").ok();
    assert_eq!(
        scratch.csv(&format!("identify model {}", scan(4)))[0]["subject"],
        "001"
    );
    fs::remove_file(scratch.path(&scan(4))).unwrap();
    scratch
        .run("reproduce --verbose")
        .fails_with(&["Clean_0004_001", "_Range.png is missing"]);
}

#[test]
fn a_partial_open_database_is_refused() {
    let scratch = Scratch::with_faces(crate::support::FACES);
    fs::rename(scratch.path("faces"), scratch.made("data/orl")).unwrap();
    scratch
        .run("reproduce --verbose")
        .fails_with(&["48 images of 8 people", "400 of 40"]);
}

#[test]
fn fetch_downloads_nothing_offline_and_never_changes_a_copy() {
    let scratch = Scratch::new();
    scratch
        .run("fetch")
        .fails_with(&["HALFFACE_OFFLINE forbids", "not fetched: yale, orl, yaleb"]);
    scratch.write("faces.zip", "not an archive");
    scratch
        .run("fetch orl --from faces.zip")
        .fails_with(&["faces.zip: it is not a whole zip"]);
    assert!(!scratch.path("data/orl").exists());

    scratch.write("data/orl/s1/1.pgm", "mine");
    scratch
        .run("fetch orl")
        .fails_with(&["differs from the published file"]);
    scratch.run("fetch orl --missing").ok();
    assert_eq!(scratch.read("data/orl/s1/1.pgm"), "mine");
}
