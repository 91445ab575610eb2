//! The verdicts, on the papers' own tables and on made-up results.

use experiment::claims::{Reading, Verdict, judge};
use experiment::papers::{
    PAPER_1_METHODS, PAPER_2_METHODS, PAPER_2_METRICS, PAPER_2_PROBE_SETS, published_1, published_2,
};
use experiment::{Answers, Cell, DataSummary, Results, Run, SampleSummary};

const ON_YALE: &str = "Half-face is equal or better on Yale";
const MOST_CASES: &str = "Half-face is better in most cases";

/// A run with no cells yet, whose samples are dealt to the people in turn.
fn run_on(experiment: &str, database: &str, people: usize, samples: usize) -> Run {
    let sample = |index: usize| SampleSummary {
        name: index.to_string(),
        person: index % people,
        condition: None,
        light_angle: None,
        has_no_face: false,
    };
    let data = DataSummary {
        name: database.into(),
        synthetic: false,
        fingerprint: String::new(),
        not_comparable: None,
        people: (0..people).map(|person| person.to_string()).collect(),
        samples: (0..samples).map(sample).collect(),
    };
    Run::empty(experiment, data, "made up")
}

/// Adds a cell in which the first `percent` of so many `probes` are right, and the rest far down.
fn add_cell(
    run: &mut Run,
    settings: &[(&str, &str)],
    probe_set: &str,
    probes: usize,
    percent: f64,
) {
    let recipe = settings
        .iter()
        .map(|&(key, value)| (key.into(), value.into()))
        .collect();
    if !run.recipes.contains(&recipe) {
        run.recipes.push(recipe.clone());
    }
    let correct = (percent / 100.0 * probes as f64).round() as usize;
    let ranks: Vec<u32> = (0..probes)
        .map(|probe| if probe < correct { 1 } else { 3 })
        .collect();
    run.cells.push(Cell {
        recipe: run
            .recipes
            .iter()
            .position(|other| *other == recipe)
            .unwrap(),
        repeat: 1,
        probe_set: probe_set.into(),

        values: if settings.contains(&("face", "ahf")) {
            50
        } else {
            100
        },
        dims: Some(403),
        energy: Some(0.9854),

        answers: Answers {
            probes: (0..probes as u32).collect(),
            nearest: vec![0; probes],
            rank_by_image: ranks.clone(),
            rank_by_person: ranks,
        },
        ..Cell::default()
    });
}

fn paper_1(database: &str, people: usize, probes: usize, rates: impl Fn(&str) -> [f64; 2]) -> Run {
    let mut run = run_on("paper1", database, people, probes);
    let center = if database == "texas" { "nose" } else { "none" };
    for method in PAPER_1_METHODS {
        for (face, rate) in ["full", "ahf"].into_iter().zip(rates(method)) {
            add_cell(
                &mut run,
                &[("method", method), ("face", face), ("center", center)],
                "all",
                probes,
                rate,
            );
        }
    }
    run
}

fn paper_2(rates: impl Fn(&str, &str) -> Option<[f64; 3]>) -> Run {
    let mut run = run_on("paper2", "feret", 1196, 1196);
    for (set, probes) in PAPER_2_PROBE_SETS.into_iter().zip([1195, 194, 722, 234]) {
        for method in PAPER_2_METHODS.into_iter().chain(["pca1", "pca2"]) {
            for (metric, rate) in PAPER_2_METRICS
                .into_iter()
                .zip(rates(set, method).into_iter().flatten())
            {
                add_cell(
                    &mut run,
                    &[("method", method), ("metric", metric)],
                    set,
                    probes,
                    rate,
                );
            }
        }
    }
    run
}

fn verdict(runs: Vec<Run>, claim: &str) -> Verdict {
    let results = Results::of(runs);
    judge(&results)
        .iter()
        .find(|judged| judged.claim.name == claim)
        .unwrap()
        .verdict()
}

#[test]
fn the_papers_tables_agree_with_their_claims() {
    let published = |database, people, probes| {
        paper_1(database, people, probes, |method| {
            published_1(database, method).unwrap()
        })
    };
    let results = Results::of(vec![
        published("yale", 15, 45),
        published("ar", 109, 545),
        published("texas", 104, 662),
        paper_2(published_2),
    ]);
    for judged in judge(&results) {
        let name = judged.claim.name;
        // Paper 2 gives no figures for its PCA steps.
        if name.starts_with("ICA equals") {
            assert_eq!(judged.verdict(), Verdict::NotTested);
            continue;
        }
        assert!(
            [Verdict::Confirmed, Verdict::SameDirection].contains(&judged.verdict()),
            "{name}"
        );
        let finding = judged.finding.unwrap();
        match name {
            MOST_CASES => assert_eq!((finding.agreeing, finding.cases), (13, 18)),
            // Its tables say nothing of the further ranks, and the claim is about their mean.
            "Neither face leads beyond rank 1" => assert_eq!(finding.cases, 15),
            _ => assert_eq!(finding.agreeing, finding.cases, "{name}"),
        }
    }
}

#[test]
fn made_up_results_give_each_verdict() {
    let with = |pca: [f64; 2], others: [f64; 2]| {
        vec![paper_1("yale", 20, 200, |method| {
            if method == "pca" { pca } else { others }
        })]
    };
    let clear_gain = [60.0, 75.0];
    let cases = [
        (clear_gain, clear_gain, Verdict::Confirmed),
        ([80.0, 80.0], [80.0, 80.0], Verdict::Confirmed),
        ([80.0, 80.5], [80.0, 80.5], Verdict::SameDirection),
        ([80.0, 79.5], clear_gain, Verdict::SameDirection),
        ([80.0, 65.0], clear_gain, Verdict::Contradicted),
        ([80.0, 79.0], [80.0, 79.0], Verdict::Contradicted),
    ];
    for (pca, others, expected) in cases {
        assert_eq!(
            verdict(with(pca, others), ON_YALE),
            expected,
            "{pca:?} {others:?}"
        );
    }
    // One loss does not touch "in most cases", but a tie is not "better".
    assert_eq!(
        verdict(with([80.0, 65.0], clear_gain), MOST_CASES),
        Verdict::Confirmed
    );
    assert_eq!(
        verdict(with(clear_gain, [80.0, 80.0]), MOST_CASES),
        Verdict::Contradicted
    );
}

#[test]
fn other_data_and_partial_copies_are_only_further_evidence() {
    let losing = |database| paper_1(database, 20, 200, |_| [80.0, 65.0]);
    let mut partial = losing("yale");
    partial.data.not_comparable = Some("it is partial".into());
    let results = Results::of(vec![losing("orl"), losing("ar"), partial]);
    let judged = judge(&results).remove(0);
    assert_eq!(
        (judged.claim.name, judged.verdict()),
        (ON_YALE, Verdict::NotTested)
    );
    let readings: Vec<Reading> = judged
        .further
        .iter()
        .map(|finding| finding.reading)
        .collect();
    assert_eq!(readings, [Reading::Disagrees; 3]);
}

#[test]
fn ica_is_held_to_its_pca_step_under_each_metric_apart() {
    let run = paper_2(|_, method| Some([if method == "ica1" { 50.0 } else { 70.0 }, 60.0, 65.0]));
    let under = |metric| {
        verdict(
            vec![run.clone()],
            &format!("ICA equals its PCA step under {metric}"),
        )
    };
    assert_eq!(
        ["L1", "L2", "cosine"].map(under),
        [
            Verdict::Contradicted,
            Verdict::Confirmed,
            Verdict::Confirmed
        ]
    );
}
