//! The methods against the peers' answers, and the default recipe against its targets.

use crate::support::rows;
use crate::{read, with_data};

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn every_method_answers_as_its_peer_probe_by_probe() {
    let (scratch, reference) = (with_data(), rows(&read("../reference/methods.csv")));
    assert_eq!(reference.len(), 84);
    for row in reference {
        let stated = ["face", "method", "metric", "dims"]
            .into_iter()
            .filter(|&key| !row[key].is_empty());
        let recipe: String = stated.map(|key| format!(" --{key} {}", row[key])).collect();
        let command = format!(
            "evaluate data/{} --split {}{recipe}",
            row["dataset"], row["train"]
        );
        let (found, expected) = (
            scratch.predictions(&command),
            row["predicted"].split(' ').collect::<Vec<_>>(),
        );
        let differs = |(found, expected): &(&crate::support::Row, &&str)| {
            found["predicted"].trim_start_matches(|c: char| c.is_alphabetic() || c == '0')
                != **expected
        };
        let differing = found.iter().zip(&expected).filter(differs).count();
        assert!(
            found.len() == expected.len() && differing <= 1,
            "{command}: {differing} probes differ"
        );
    }
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn the_default_recipe_makes_at_most_half_of_opencvs_errors() {
    let targets = [
        ("orl --split first:5", 8),
        ("orl --split first:2", 28),
        ("orl --split first:1", 52),
        ("yale --split first:2 --center axis", 8),
        ("yaleb --split subset1", 420),
    ];
    for (data, most) in targets {
        let cell = &with_data().csv(&format!("evaluate data/{data}"))[0];
        let [total, correct] =
            ["total", "correct"].map(|column| cell[column].parse::<usize>().unwrap());
        assert!(total - correct <= most, "{data}: {correct} of {total}");
    }
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn other_shots_and_neighbouring_lights_are_no_near_copies() {
    let scratch = with_data();
    for (data, distinct) in [("orl", 400), ("yale", 156), ("yaleb", 2414)] {
        let printed = scratch
            .run(&format!("inspect data/{data} --format csv"))
            .ok()
            .stdout;
        assert!(
            printed.contains(&format!("distinct images,{distinct}\n")),
            "{printed}"
        );
    }
}
