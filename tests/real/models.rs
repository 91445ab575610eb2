//! The recogniser's rates on ORL, clean and with what people really enrol.

use std::io::Write;
use std::ops::RangeInclusive;

use image::{GrayImage, Luma, imageops};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::support::{Scratch, rows};
use crate::{read, with_data};

const CLEAN: &str = "data/orl";
const SPOILINGS: [&str; 5] = ["blurred", "tiny", "dark", "turned", "shaded"];

fn shuffled_people(seed: u64) -> Vec<usize> {
    let mut people: Vec<usize> = (1..=40).collect();
    people.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    people
}

fn images(folder: &str, people: &[usize], shots: RangeInclusive<usize>) -> Vec<String> {
    let of_person = |person| {
        shots
            .clone()
            .map(move |shot| format!("{folder}/s{person}/{shot}.pgm"))
    };
    people.iter().flat_map(of_person).collect()
}

/// Each image under the name of its folder.
fn labelled(images: Vec<String>) -> Vec<(String, String)> {
    images
        .into_iter()
        .map(|path| (path.rsplit('/').nth(1).unwrap().into(), path))
        .collect()
}

fn train(scratch: &Scratch, images: &[(String, String)]) {
    scratch.write(
        "list.txt",
        images
            .iter()
            .map(|(name, path)| format!("{path};{name}\n"))
            .collect::<String>(),
    );
    scratch
        .run("train list.txt --recipe gabor --out model --force")
        .ok();
}

fn enrol(scratch: &Scratch, name: &str, images: &[String]) {
    scratch
        .run(&format!(
            "enroll model --subject {name} {}",
            images.join(" ")
        ))
        .ok();
}

/// What became of some probes.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    asked: usize,
    nearest_is_right: usize,
    accepted: usize,
    named_rightly: usize,
}

impl Tally {
    fn ask(&mut self, scratch: &Scratch, images: &[String]) {
        for row in scratch.csv(&format!("identify model {}", images.join(" "))) {
            let is_right = row["image"].contains(&format!("/{}/", row["subject"]));
            let is_accepted = row["accepted"] == "true";
            self.asked += 1;
            self.nearest_is_right += usize::from(is_right);
            self.accepted += usize::from(is_accepted);
            self.named_rightly += usize::from(is_right && is_accepted);
        }
    }

    fn percent(self, count: usize) -> f64 {
        100.0 * count as f64 / self.asked as f64
    }
}

/// Past the test harness, so that the figures show when the test passes.
fn show(figures: &str) {
    std::io::stderr()
        .write_all(format!("{figures}\n").as_bytes())
        .unwrap();
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn a_model_of_half_of_orl_knows_its_people_and_learns_the_rest() {
    let scratch = with_data();
    let [mut own, mut foreign, mut enrolled] = [Tally::default(); 3];
    for seed in 0..10 {
        let people = shuffled_people(seed);
        let (known, strangers) = people.split_at(20);
        train(&scratch, &labelled(images(CLEAN, known, 1..=5)));
        own.ask(&scratch, &images(CLEAN, known, 6..=10));
        foreign.ask(&scratch, &images(CLEAN, strangers, 1..=10));
        for &person in strangers {
            enrol(
                &scratch,
                &format!("s{person}"),
                &images(CLEAN, &[person], 1..=5),
            );
        }
        enrolled.ask(&scratch, &images(CLEAN, strangers, 6..=10));
    }
    let named = own.percent(own.named_rightly);
    let let_in = foreign.percent(foreign.accepted);
    let learnt = enrolled.percent(enrolled.nearest_is_right);
    show(&format!(
        "clean: named {named:.1}%, let in {let_in:.1}%, learnt {learnt:.1}%"
    ));
    assert!(named >= 93.8 && let_in <= 7.5 && learnt >= 95.0);
}

fn spoilt(face: &GrayImage, spoiling: &str, random: &mut Xoshiro256PlusPlus) -> GrayImage {
    let (width, height) = face.dimensions();
    let resized =
        |image, (width, height)| imageops::resize(image, width, height, imageops::Triangle);
    let mut shade = |x: u32, y: u32| {
        let level = f32::from(face[(x, y)][0]);
        match spoiling {
            "dark" => 0.08 * level + random.random_range(-3.0..3.0),
            "shaded" => level * (2.0 * x as f32 / width as f32 - 0.5).clamp(0.02, 1.0),
            _ => {
                let (sine, cosine) = 15f32.to_radians().sin_cos();
                let (across, down) = (x as f32 - 46.0, y as f32 - 56.0);
                let from = (
                    46.0 + cosine * across - sine * down,
                    56.0 + sine * across + cosine * down,
                );
                imageops::interpolate_bilinear(face, from.0, from.1)
                    .map_or(0.0, |level| level[0].into())
            }
        }
    };
    match spoiling {
        "blurred" => imageops::blur(face, 3.0),
        "tiny" => resized(&resized(face, (16, 20)), (width, height)),
        _ => GrayImage::from_fn(width, height, |x, y| Luma([shade(x, y) as u8])),
    }
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn awkward_enrolments_leave_the_rates_alone() {
    let (scratch, mut random) = (with_data(), Xoshiro256PlusPlus::seed_from_u64(0));
    for path in images(CLEAN, &shuffled_people(0), 1..=10) {
        let face = image::open(scratch.path(&path)).unwrap().into_luma8();
        for spoiling in SPOILINGS {
            spoilt(&face, spoiling, &mut random)
                .save(scratch.made(&path.replace(CLEAN, spoiling)))
                .unwrap();
        }
    }
    let [mut own, mut foreign] = [Tally::default(); 2];
    let mut spoilt_foreign = [Tally::default(); SPOILINGS.len()];
    for seed in 100..110 {
        let people = shuffled_people(seed);
        let (known, awkward, strangers) = (&people[..20], &people[20..25], &people[25..]);
        let mut training = labelled(images(CLEAN, known, 1..=5));
        // Two images are under the wrong names.
        training[0].0 = training[50].0.clone();
        training[21].0 = training[80].0.clone();
        train(&scratch, &training);
        for (spoiling, &person) in SPOILINGS.into_iter().zip(awkward) {
            enrol(
                &scratch,
                &format!("s{person}"),
                &images(spoiling, &[person], 1..=3),
            );
        }
        // Somebody comes again under a second name, and somebody adds a blurred image of their own.
        enrol(&scratch, "again", &images(CLEAN, &known[19..], 6..=10));
        enrol(
            &scratch,
            &format!("s{}", known[1]),
            &images("blurred", &known[1..2], 1..=1),
        );
        let copies = images(CLEAN, &known[2..3], 1..=5).join(" ");
        scratch
            .run(&format!("enroll model --subject copy {copies}"))
            .fails_with(&["two people"]);

        own.ask(&scratch, &images(CLEAN, &known[..19], 6..=10));
        foreign.ask(&scratch, &images(CLEAN, strangers, 1..=10));
        for (spoiling, tally) in SPOILINGS.into_iter().zip(&mut spoilt_foreign) {
            tally.ask(&scratch, &images(spoiling, strangers, 1..=10));
        }
    }
    let (named, let_in) = (
        own.percent(own.named_rightly),
        foreign.percent(foreign.accepted),
    );
    let spoilt_let_in = spoilt_foreign.map(|tally| tally.percent(tally.accepted));
    show(&format!(
        "awkward: named {named:.1}%, let in {let_in:.1}%, and {spoilt_let_in:.1?} of {SPOILINGS:?}"
    ));
    assert!(named > 85.0 && let_in < 10.0 && spoilt_let_in.iter().all(|&percent| percent < 10.0));
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn released_models_give_the_same_people_and_distances() {
    let scratch = with_data();
    for name in ["default", "ica", "lbp", "mpca-lda", "svm"] {
        let stem = format!("../released/2be3dc0/{name}");
        std::fs::copy(
            crate::data().join(format!("{stem}.model")),
            scratch.path("model"),
        )
        .unwrap();
        let released = rows(&read(format!("{stem}.csv")));
        assert_eq!(released.len(), 12);
        // The second time, the model has been written again in today's format.
        for _ in 0..2 {
            for answers in released.chunks(3) {
                let found = scratch.csv(&format!(
                    "identify model {CLEAN}/{} --top 3",
                    answers[0]["image"]
                ));
                assert_eq!(found.len(), 3);
                for (found, answer) in found.iter().zip(answers) {
                    let [ours, theirs] =
                        [found, answer].map(|row| row["distance"].parse::<f64>().unwrap());
                    assert!(
                        (ours - theirs).abs() <= 1e-5 * theirs.max(1.0),
                        "{name}: {found:?}"
                    );
                    assert_eq!(
                        [&found["subject"], &found["accepted"]],
                        [&answer["subject"], &answer["accepted"]],
                        "{name}"
                    );
                }
            }
            scratch.run("rename model --subject s1 --to s1").ok();
        }
        std::fs::remove_file(scratch.path("model")).unwrap();
    }
}
