//! Comparisons that the user chooses, ranges of values, and figures over repeats.

use itertools::Itertools;

use crate::support::{FACES, Row, Scratch, rows};

fn tests_of(scratch: &Scratch, line: &str) -> Vec<Row> {
    scratch.run(&format!("{line} --no-faces --out out")).ok();
    rows(&scratch.read("out/tables/paired-tests.csv"))
}

fn compared(tests: &[Row]) -> Vec<String> {
    tests
        .iter()
        .map(|test| format!("{} / {}", test["recipe"], test["against"]))
        .collect()
}

#[test]
fn only_the_planned_tests_are_made_and_corrected_for() {
    let scratch = Scratch::with_faces(FACES);
    let evaluate = "evaluate faces --split first:2 --method pca,wccn,svm --face full,ahf";
    let tests = tests_of(&scratch, &format!("{evaluate} --along face"));
    assert_eq!(
        compared(&tests),
        [
            "pca ahf / pca full",
            "wccn ahf / wccn full",
            "svm ahf / svm full"
        ]
    );
    scratch.run("report out/results.json --out again").ok();
    assert_eq!(rows(&scratch.read("again/tables/paired-tests.csv")), tests);

    assert_eq!(
        tests_of(&scratch, &format!("{evaluate} --along method")).len(),
        6
    );
    let tests = tests_of(&scratch, &format!("{evaluate} --baseline WCCN,full"));
    assert!(tests.len() == 5 && tests.iter().all(|test| test["against"] == "wccn full"));

    // One test needs no correction, however many recipes ran beside it.
    scratch.write("plan.toml", "path = 'faces'\nsplit = 'first:2'\nalong = 'dims'\n[[recipe]]\nmethod = 'pca'\ndims = [1, 12]\n[[recipe]]\nmethod = ['direct', 'svm', 'lda']");
    let [test] = &tests_of(&scratch, "run plan.toml")[..] else {
        panic!("one test was planned")
    };
    let larger = [&test["McNemar p"], &test["people p"]]
        .map(|p| p.trim_start_matches('<').parse::<f64>().unwrap());
    assert_eq!(
        test["corrected p"]
            .trim_start_matches('<')
            .parse::<f64>()
            .unwrap(),
        larger[0].max(larger[1])
    );
    assert!(larger[0].max(larger[1]) < 0.5);

    for (flags, cause) in [
        ("--along dims", "several values"),
        ("--baseline pca", "pca full, pca ahf"),
        ("--baseline lda", "none of the recipes"),
    ] {
        scratch
            .run(&format!("{evaluate} {flags}"))
            .fails_with(&[cause]);
    }
}

#[test]
fn a_range_stands_for_its_values() {
    let scratch = Scratch::with_faces(FACES);
    let values = |key: &str, range: &str| {
        let cells = scratch.csv(&format!(
            "evaluate faces --split first:3 --method lda --size 8x8 --{key} {range}"
        ));
        cells.iter().map(|cell| &cell[key]).join(" ")
    };
    assert_eq!(values("dims", "2:9:3,12"), "2 5 8 12");
    assert_eq!(values("shrinkage", "0:0.3:0.1"), "0 0.1 0.2 0.3");
    assert_eq!(values("shift", "-0.3:0.1:0.1"), "-0.3 -0.2 -0.1 0 0.1");
    for (range, cause) in [
        ("9:2:1", "upwards"),
        ("1:9:0", "upwards"),
        ("1:1e12:1", "larger steps"),
    ] {
        scratch
            .run(&format!("evaluate faces --split first:3 --dims {range}"))
            .fails_with(&[cause]);
    }
}

#[test]
fn repeats_have_a_mean_and_a_standard_deviation() {
    let scratch = Scratch::with_faces(FACES);
    let cells = scratch.csv(
        "evaluate faces --split random:1 --repeats 2 --method pca --dims 2 --no-faces --out out",
    );
    let percent = |cell: &Row| {
        let [correct, total] = ["correct", "total"].map(|key| cell[key].parse::<f64>().unwrap());
        100.0 * correct / total
    };
    let (first, second) = (percent(&cells[0]), percent(&cells[1]));
    let shown = rows(&scratch.read("out/tables/recognition-rates.csv")).remove(0);
    let is_shown =
        |column: &str, value: f64| (shown[column].parse::<f64>().unwrap() - value).abs() <= 0.051;
    assert!(first != second && is_shown("mean of repeats", first.midpoint(second)));
    assert!(is_shown("SD", (first - second).abs() / 2f64.sqrt()));
}
