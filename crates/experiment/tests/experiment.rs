//! Grids, plans and results, through the library.

use std::path::Path;

use experiment::{Extras, Grid, Job, PLANS, Plan, Quiet, Results, Run};
use facedata::{Dataset, Design, Kind, Picture, Synthetic};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use report::Report;

/// An odd width, so that there is a middle column.
const FACES: Synthetic = Synthetic {
    people: 8,
    shots: 8,
    width: 33,
    height: 40,
    seed: 1,
};

fn grid(settings: &str) -> Grid {
    let mut grid = Grid::default();
    for (key, values) in settings
        .split_whitespace()
        .filter_map(|setting| setting.split_once('='))
    {
        if key == "tune" {
            grid.tune(values)
        } else {
            grid.set(key, values.split(','))
        }
        .unwrap();
    }
    grid
}

fn try_run(dataset: &Dataset, split: &str, grid: Grid) -> Result<Run, String> {
    let job = Job::new(
        "test",
        dataset.clone(),
        vec![Design::new(split.parse().unwrap())],
        &[grid],
    );
    job.and_then(|job| job.run(&Extras::default(), &Quiet))
        .map(|mut runs| runs.remove(0))
        .map_err(|error| error.to_string())
}

fn run(dataset: &Dataset, split: &str, settings: &str) -> Run {
    try_run(dataset, split, grid(settings)).unwrap()
}

fn pictures(shots: impl IntoIterator<Item = (usize, usize, usize)>) -> Dataset {
    let picture = |(name, person, shot): (usize, _, _)| {
        (
            name.to_string(),
            Picture::Bytes(FACES.photograph(person, shot).0),
        )
    };
    Dataset::from_pictures(
        "pictures",
        Kind::Photographs,
        shots.into_iter().map(picture),
    )
    .unwrap()
}

#[test]
fn every_shared_cell_equals_its_recipe_run_alone() {
    // The second size has fewer pixels than images, and so takes the other route to its components.
    for size in ["native", "10x2"] {
        let all = format!(
            "size={size} method=pca,pca1,pca2,lda,ica1,ica2,mpca,mpca-lda,svm,wccn,2dpca,kpca,klda,lpp,direct face=full,ahf,right metric=l1,cos"
        );
        let together = run(&FACES.faces(), "kfold:2", &all);
        for cell in &together.cells {
            let settings: String = together.recipes[cell.recipe]
                .iter()
                .map(|(key, value)| format!("{key}={value} "))
                .collect();
            let alone = run(&FACES.faces(), "kfold:2", &settings);
            assert_eq!(
                (&alone.cells[0].answers, &alone.cells[0].verification),
                (&cell.answers, &cell.verification),
                "{settings}"
            );
        }
    }
}

#[test]
fn weights_zero_and_one_rank_as_the_half_face_and_the_full_face() {
    for shape in [
        "size=33x40",
        "size=32x40",
        "size=3x4",
        "features=gabor",
        "features=lbp",
    ] {
        let cells = run(
            &FACES.faces(),
            "first:3",
            &format!("method=pca {shape} face=ahf,full,weighted weight=0,1"),
        )
        .cells;
        assert_eq!(
            (&cells[0].answers, &cells[1].answers),
            (&cells[2].answers, &cells[3].answers),
            "{shape}"
        );
    }
}

#[test]
fn nothing_is_fitted_or_chosen_on_probes() {
    let shots = |swapped: bool| {
        (0..8).flat_map(move |p| {
            (0..8).map(move |s| (p, if swapped && s > 4 { p + 50 } else { p }, s))
        })
    };
    for settings in [
        "method=lda dims=3,6,12 tune=dims",
        "weight=auto",
        "method=ica2 metric=l1",
        "method=svm",
        "method=mpca-lda",
    ] {
        let [plain, swapped] = [false, true].map(|swapped| {
            run(&pictures(shots(swapped)), "first:4", settings)
                .cells
                .remove(0)
        });
        let untouched = |cell: &experiment::Cell| {
            cell.answers
                .rank_by_image
                .iter()
                .step_by(4)
                .copied()
                .collect::<Vec<_>>()
        };
        assert_eq!(
            (&plain.chosen, plain.energy, untouched(&plain)),
            (&swapped.chosen, swapped.energy, untouched(&swapped)),
            "{settings}"
        );
        assert_ne!(plain.answers, swapped.answers);
    }
}

#[test]
fn tuning_finds_the_better_value() {
    assert_eq!(
        run(&FACES.faces(), "first:5", "method=pca dims=1,20 tune=dims").cells[0].chosen["dims"],
        "20"
    );
}

#[test]
fn small_data_give_a_result_or_a_method_that_would() {
    let (alone, uneven) = (
        pictures((0..4).map(|shot| (0, 0, shot))),
        pictures([
            (0, 0, 0),
            (1, 1, 0),
            (2, 2, 0),
            (3, 3, 0),
            (3, 3, 1),
            (3, 3, 8),
        ]),
    );
    for method in [
        "pca", "pca1", "pca2", "ica1", "ica2", "mpca", "wccn", "direct", "lda", "mpca-lda", "svm",
        "2dpca", "kpca", "klda", "lpp",
    ] {
        let separates = method.contains("lda") || method == "lpp";
        let outcome = |dataset: &Dataset, split| {
            try_run(dataset, split, grid(&format!("method={method}")))
                .map(|run| run.cells[0].answers.accuracy().total)
        };
        match outcome(&alone, "first:3") {
            Ok(probes) => assert_eq!(probes, 1),
            Err(error) => assert!(
                (separates || method == "svm") && error.contains("pca works with one"),
                "{error}"
            ),
        }
        match outcome(&FACES.faces(), "first:1") {
            Ok(probes) => assert_eq!(probes, 56),
            Err(error) => {
                assert!(separates && error.contains("work with one each"), "{error}")
            }
        }
        assert_eq!(outcome(&uneven, "first:2"), Ok(1), "{method}");
    }
    let error = try_run(&FACES.faces(), "first:2", grid("method=pca dims=16")).unwrap_err();
    assert!(
        error.contains("`16`") && error.contains("at most 15"),
        "{error}"
    );
}

#[test]
fn strangers_and_copies_are_counted_and_reported() {
    let job = Job::new(
        "test",
        FACES.faces(),
        vec![Design {
            strangers: 3,
            ..Design::new("first:4".parse().unwrap())
        }],
        &[Grid::default()],
    );
    let found = job
        .unwrap()
        .run(&Extras::default(), &Quiet)
        .unwrap()
        .remove(0);
    assert_eq!(
        (
            found.cells[0].answers.probes.len(),
            found.cells[0].answers.accuracy().total
        ),
        (32, 20)
    );
    assert!(
        found.cells[0].open_set.is_some()
            && found.notes[0].contains("outside the gallery, and so count in no rank: 12")
    );

    let copied =
        pictures((0..4).flat_map(|person| [0, 1, person].map(|shot| (person, person, shot))));
    assert!(
        run(&copied, "first:2", "").notes[0]
            .contains("identical to a training or gallery image: 2")
    );
    assert!(run(&copied, "loo", "").notes.is_empty());
}

#[test]
fn near_copies_stay_on_one_side_of_a_drawn_split_and_are_reported_in_a_fixed_one() {
    let frame = |at: usize| {
        let mut image = FACES.photograph(at / 6, at % 2).0;
        image[(at as u32 % 6, 0)][0] += 9;
        ((at / 6).to_string(), Picture::Bytes(image))
    };
    let frames = Dataset::from_pictures("frames", Kind::Photographs, (0..24).map(frame)).unwrap();
    for split in ["random:1", "kfold:2", "loo"] {
        let answers = run(&frames, split, "method=direct").cells.remove(0).answers;
        let is_own_frame =
            |(probe, nearest): (&u32, &u32)| probe / 6 == nearest / 6 && probe % 2 == nearest % 2;
        assert!(
            !answers
                .probes
                .iter()
                .zip(&answers.nearest)
                .any(is_own_frame),
            "{split}"
        );
    }
    assert!(
        run(&frames, "first:2", "").notes[0]
            .contains("near copies of a training or gallery image: 16")
    );
    assert!(
        try_run(&frames, "random:2", grid(""))
            .unwrap_err()
            .contains("is 2, not counting copies")
    );
}

/// The faces as floats, with `level` applied to each value.
fn relevelled(level: impl Fn(f32) -> f32) -> Dataset {
    let picture = |at: usize| {
        let mut image = Picture::Bytes(FACES.photograph(at / 8, at % 8).0).into_floats();
        image.iter_mut().for_each(|value| *value = level(*value));
        ((at / 8).to_string(), Picture::Floats(image))
    };
    Dataset::from_pictures("floats", Kind::Photographs, (0..64).map(picture)).unwrap()
}

#[test]
fn a_constant_in_every_value_changes_no_answer() {
    let settings = "method=pca,pca1,pca2,lda,ica1,ica2,mpca,mpca-lda,svm,wccn,2dpca,kpca,klda,lpp,direct face=full,ahf kernel=rbf,linear";
    let nearest = |offset: f32| {
        let cells = run(&relevelled(|level| level + offset), "first:4", settings).cells;
        cells
            .into_iter()
            .map(|cell| (cell.dims, cell.answers.nearest))
            .collect::<Vec<_>>()
    };
    let gabor = |offset: f32| {
        run(
            &relevelled(|level| level + offset),
            "first:4",
            "method=direct features=gabor",
        )
        .cells
        .remove(0)
        .answers
        .nearest
    };
    assert_eq!(gabor(4e6), gabor(0.0));
    for offset in [1e5, 4e6] {
        assert_eq!(nearest(offset), nearest(0.0), "{offset}");
    }
}

#[test]
fn steps_that_need_brightness_refuse_negative_levels() {
    let signed = relevelled(|level| level / 127.5 - 1.0);
    for settings in [
        "",
        "method=pca light=log",
        "method=pca light=tan-triggs",
        "method=pca center=axis",
    ] {
        assert!(
            try_run(&signed, "first:4", grid(settings))
                .unwrap_err()
                .contains("never negative"),
            "{settings}"
        );
        let [unit, plain] = [255.0, 1.0].map(|divisor| {
            run(&relevelled(|level| level / divisor), "first:4", settings)
                .cells
                .remove(0)
                .answers
        });
        assert_eq!(unit.rank_by_person, plain.rank_by_person, "{settings}");
    }
}

#[test]
fn tuning_leaves_the_other_recipes_as_they_are_alone() {
    let untuned =
        "database = 'synthetic'\nsplit = 'first:5'\n[[recipe]]\nmethod = 'pca'\ndims = 119\n";
    let tuned = "[[recipe]]\nmethod = 'lda'\ndims = [10, 15]\ntune = ['dims']\n";
    let [alone, beside] = [untuned.into(), format!("{untuned}{tuned}")]
        .map(|text| plan(&text).unwrap().runs.remove(0));
    assert_eq!(alone.cells[0], beside.cells[0]);
}

fn plan(text: &str) -> Result<Results, String> {
    let plan = Plan::parse(text, Path::new("plan.toml"));
    plan.and_then(|plan| plan.run(Path::new("no such folder"), &Extras::default(), &Quiet))
        .map_err(|error| error.to_string())
}

#[test]
fn the_example_plans_run() {
    for (name, text) in &PLANS[2..] {
        assert!(
            plan(text).unwrap().runs[0]
                .cells
                .iter()
                .all(|cell| cell.answers.accuracy().total > 0),
            "{name}"
        );
    }
}

#[test]
fn a_faulty_plan_names_its_line_and_remedy() {
    let start = "database = 'synthetic'\nsplit = 'first:2'\n";
    let cases = [
        (
            "metod = 'pca'",
            "line 3: unknown field `metod`, expected one of `path`",
        ),
        (
            "method = ['pca', 'pac']",
            "line 3: method cannot be `pac`: write one of pca,",
        ),
        (
            "[[recipe]]\nmethod = 'pca'\n[[recipe]]\nmethod = 'lda'\ndims = [10, 40]",
            "line 7: on synthetic, dims cannot be `40`",
        ),
        (
            "[[recipe]]\nrepeats = 3",
            "line 4: `repeats` is no setting; keys about data belong in a [[data]] block",
        ),
        (
            "repeats = 3",
            "line 2: on synthetic, split `first:2`: every repeat would be the same",
        ),
        (
            "\ncenter = 'nose'",
            "line 4: on synthetic, center cannot be `nose`",
        ),
        ("dims = [", "line 3: "),
        ("labels = 'who.txt'", "only a matrix takes"),
        (
            "range = false\npixel-mm = 2",
            "pixel-mm is for range images",
        ),
    ];
    for (rest, expected) in cases {
        let error = plan(&format!("{start}{rest}")).unwrap_err();
        assert!(
            error.starts_with("plan.toml, ") && error.contains(expected),
            "{error}"
        );
    }
    let many: Vec<String> = (1..=200).map(|value| value.to_string()).collect();
    assert!(
        plan(&format!(
            "{start}dims = [{0}]\ndrop = [{0}]",
            many.join(",")
        ))
        .unwrap_err()
        .contains("past the limit of 10000")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(9), ..Default::default() })]

    #[test]
    fn no_damaged_plan_or_result_causes_a_panic(changes in prop::collection::vec((any::<prop::sample::Index>(), "[0-9a-z\\[\\]\",. \n-]"), 1..4)) {
        static JSON: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
            let found = run(&Synthetic { people: 3, shots: 4, ..FACES }.faces(), "first:2", "method=pca face=full,ahf");
            serde_json::to_string(&Results::of(vec![found])).unwrap()
        });
        let damaged = |text: &str| {
            let mut bytes = text.as_bytes().to_vec();
            changes.iter().for_each(|(at, letter)| *at.get_mut(&mut bytes) = letter.as_bytes()[0]);
            String::from_utf8(bytes).unwrap()
        };
        let names_the_file = |error: experiment::Error| error.to_string().contains("damaged");
        prop_assert!(Plan::parse(&damaged(PLANS[0].1), Path::new("damaged")).err().is_none_or(names_the_file));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("damaged"), damaged(&JSON)).unwrap();
        match Results::load(&folder.path().join("damaged")) {
            Ok(results) => prop_assert_eq!(Report::of(&results, true).sections.len(), 1),
            Err(error) => prop_assert!(names_the_file(error)),
        }
    }
}
