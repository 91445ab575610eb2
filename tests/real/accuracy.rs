//! The methods against the peers' answers, and the default recipe against its targets.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::support::rows;
use crate::{read, with_data};

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn every_method_answers_as_its_peer_probe_by_probe() {
    let (scratch, reference) = (with_data(), rows(&read("../reference/methods.csv")));
    assert_eq!(reference.len(), 84);
    for row in reference {
        let stated =
            ["face", "method", "metric", "dims"].into_iter().filter(|&key| !row[key].is_empty());
        let recipe: String = stated.map(|key| format!(" --{key} {}", row[key])).collect();
        let command = format!("evaluate data/{} --split {}{recipe}", row["dataset"], row["train"]);
        let (found, expected) =
            (scratch.predictions(&command), row["predicted"].split(' ').collect::<Vec<_>>());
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
fn a_model_of_half_of_orl_knows_its_people_and_learns_the_rest() {
    let scratch = with_data();
    let images = |people: &[usize], shots: std::ops::RangeInclusive<usize>| -> Vec<String> {
        people
            .iter()
            .flat_map(|person| {
                shots.clone().map(move |shot| format!("data/orl/s{person}/{shot}.pgm"))
            })
            .collect()
    };
    let count = |images: Vec<String>, wanted: &dyn Fn(bool, bool) -> bool| {
        let found = scratch.csv(&format!("identify model {}", images.join(" ")));
        found
            .iter()
            .filter(|row| {
                wanted(
                    row["image"].contains(&format!("/{}/", row["subject"])),
                    row["accepted"] == "true",
                )
            })
            .count()
    };
    let (mut named, mut let_in, mut learnt) = (0, 0, 0);
    for seed in 0..10 {
        let mut people: Vec<usize> = (1..=40).collect();
        people.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let (known, strangers) = people.split_at(20);
        scratch.write(
            "list.txt",
            images(known, 1..=5)
                .iter()
                .map(|path| format!("{path};{}\n", path.split('/').nth(2).unwrap()))
                .collect::<String>(),
        );
        scratch.run("train list.txt --out model --force").ok();
        named += count(images(known, 6..=10), &|right, accepted| right && accepted);
        let_in += count(images(strangers, 1..=10), &|_, accepted| accepted);
        for &person in strangers {
            scratch
                .run(&format!(
                    "enroll model --subject s{person} {}",
                    images(&[person], 1..=5).join(" ")
                ))
                .ok();
        }
        learnt += count(images(strangers, 6..=10), &|right, _| right);
    }
    let found = format!("named {named} of 1000, let in {let_in} of 2000, learnt {learnt} of 1000");
    std::io::Write::write_all(&mut std::io::stderr(), format!("{found}\n").as_bytes()).unwrap();
    assert!(named >= 920 && let_in <= 150 && learnt >= 950, "{found}");
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn other_shots_and_neighbouring_lights_are_no_near_copies() {
    let scratch = with_data();
    for (data, distinct) in [("orl", 400), ("yale", 156), ("yaleb", 2414)] {
        let printed = scratch.run(&format!("inspect data/{data} --format csv")).ok().stdout;
        assert!(printed.contains(&format!("distinct images,{distinct}\n")), "{printed}");
    }
}
