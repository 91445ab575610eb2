//! Models: their gallery, their thresholds and their file.

use std::fs;

use facedata::{Dataset, Kind, Landmarks, Picture, Synthetic};
use image::{GrayImage, Luma};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use recognizer::{Error, Method, Model, Probe, Rates, Recipe, SETTINGS, Settings};

const FACES: Synthetic = Synthetic { people: 12, shots: 5, width: 64, height: 80, seed: 0 };

fn trained(faces: Synthetic) -> Model {
    Model::train(&faces.faces(), &Recipe::default_for(Kind::Photographs), Rates::default()).unwrap()
}

fn probe(model: &Model, image: GrayImage) -> Probe {
    model.prepare(Picture::Bytes(image), &Landmarks::default()).unwrap()
}

fn shot(model: &Model, person: usize, shot: usize) -> Probe {
    probe(model, FACES.photograph(person, shot).0)
}

fn answer(model: &Model, probe: Probe) -> Option<String> {
    model.identify(&[probe], 1).unwrap()[0]
        .first()
        .filter(|found| found.accepted)
        .map(|found| found.subject.clone())
}

#[test]
fn people_come_and_go_without_retraining() {
    let (mut model, folder) = (trained(FACES), tempfile::tempdir().unwrap());
    let path = folder.path().join("model");
    let before = model.identify(&[shot(&model, 3, 8)], 3).unwrap();
    model.enroll(&[("newcomer", shot(&model, 50, 0)), ("newcomer", shot(&model, 50, 1))]).unwrap();
    assert_eq!(answer(&model, shot(&model, 50, 8)).as_deref(), Some("newcomer"));
    assert!(model.verify("newcomer", &shot(&model, 50, 8)).unwrap().accepted);
    assert!(!model.verify("person04", &shot(&model, 50, 8)).unwrap().accepted);
    assert!(matches!(
        model.enroll(&[("Newcomer", shot(&model, 50, 2))]),
        Err(Error::Subject { .. })
    ));

    // Removing them gives the very bytes of a model that never had them.
    model.remove("newcomer").unwrap();
    assert_eq!(model.identify(&[shot(&model, 3, 8)], 3).unwrap(), before);
    model.save(&path, false).unwrap();
    let removed = fs::read(&path).unwrap();
    assert!(matches!(model.save(&path, false), Err(Error::Exists(_))));
    trained(FACES).save(&path, true).unwrap();
    assert!(removed == fs::read(&path).unwrap());

    for person in 1..=FACES.people {
        Model::update(&path, |model| model.remove(&format!("person{person:02}"))).unwrap();
    }
    assert!(matches!(Model::load(&path).unwrap().identify(&[], 1), Err(Error::EmptyGallery)));
    Model::update(&path, |model| model.enroll(&[("again", shot(model, 1, 0))])).unwrap();
    assert_eq!(Model::load(&path).unwrap().people(), [("again", 1)]);
}

#[test]
fn strangers_stay_unknown_as_the_gallery_grows() {
    let mut model = trained(Synthetic { people: 24, ..FACES });
    let strangers: Vec<Probe> =
        (0..400).map(|person| shot(&model, 10_000 + person, person % 5)).collect();
    let mut next = 100;
    for newcomers in [0, 24, 600] {
        let images: Vec<(String, Probe)> = (next..next + newcomers)
            .flat_map(|p| [0, 2].map(|s| (p.to_string(), shot(&model, p, s))))
            .collect();
        model
            .enroll(
                &images
                    .iter()
                    .map(|(name, probe)| (name.as_str(), probe.clone()))
                    .collect::<Vec<_>>(),
            )
            .unwrap();
        next += newcomers;
        let accepted = model
            .identify(&strangers, 1)
            .unwrap()
            .iter()
            .filter(|matches| matches[0].accepted)
            .count();
        assert!(accepted <= 34, "{accepted} of 400 accepted after {newcomers} more people");
    }
}

#[test]
fn one_picture_under_many_names_locks_nobody_out() {
    let mut model = trained(FACES);
    let names: Vec<String> = (0..30).map(|number| format!("copy {number}")).collect();
    model
        .enroll(&names.iter().map(|name| (name.as_str(), shot(&model, 50, 0))).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(answer(&model, shot(&model, 3, 1)).as_deref(), Some("person04"));
}

#[test]
fn what_is_no_face_is_never_accepted() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let draw = |shade: &mut dyn FnMut(u32, u32) -> u32| {
        GrayImage::from_fn(64, 80, |x, y| Luma([shade(x, y) as u8]))
    };
    let mut images = vec![
        draw(&mut |_, _| 0),
        draw(&mut |_, _| 130),
        draw(&mut |x, _| 4 * x),
        draw(&mut |_, y| 3 * y),
    ];
    images.extend((2..12).map(|side| draw(&mut |x, y| 200 * ((x / side + y / side) % 2))));
    images.extend((1..20).map(|spread| draw(&mut |_, _| 30 + random.random_range(0..10 * spread))));
    let by_axis =
        Settings::from([("center".into(), "axis".into()), ("method".into(), "pca".into())]);
    for recipe in [
        Recipe::default_for(Kind::Photographs),
        Recipe::from_settings(&by_axis, Kind::Photographs).unwrap(),
    ] {
        let mut model =
            Model::train(&FACES.faces(), &recipe, Rates { identify: 0.5, verify: 0.5 }).unwrap();
        assert!((0..8).all(|own| shot(&model, 70, own).is_face()));
        for probe in images.iter().map(|image| probe(&model, image.clone())) {
            assert!(!probe.is_face() && !model.verify("person01", &probe).unwrap().accepted);
            assert_eq!(answer(&model, probe), None);
        }
        assert!(matches!(
            model.enroll(&[("wall", probe(&model, images[1].clone()))]),
            Err(Error::Blank { index: 0 })
        ));
    }
}

#[test]
fn too_little_data_accepts_nobody_and_says_what_is_needed() {
    let model = trained(Synthetic { people: 3, ..FACES });
    let found = &model.identify(&[shot(&model, 1, 0)], 1).unwrap()[0][0];
    assert_eq!((found.subject.as_str(), found.accepted), ("person02", false));
    assert!(model.remarks()[0].contains("at least 5 people and 25 images"));
}

#[test]
fn an_svm_refuses_to_change_its_gallery() {
    let mut model =
        Model::train(&FACES.faces(), &Recipe::plain(Method::Svm), Rates::default()).unwrap();
    let probe = shot(&model, 0, 0);
    let errors = [
        model.enroll(&[("new", probe.clone())]).err(),
        model.remove("person01").err(),
        model.verify("person01", &probe).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::SvmCannot(_)))));
    assert_eq!(model.people().len(), FACES.people);
}

#[test]
fn a_few_very_large_images_take_no_pixels_squared() {
    let picture = |shot: u32| {
        Picture::Bytes(GrayImage::from_fn(1500, 1000, |x, y| {
            Luma([(x * (shot + 1) / 30 + y / 9) as u8])
        }))
    };
    let dataset = Dataset::from_pictures(
        "large",
        Kind::Photographs,
        (0..4).map(|shot| ((shot % 2).to_string(), picture(shot))),
    )
    .unwrap();
    let model = Model::train(&dataset, &Recipe::plain(Method::Lda), Rates::default()).unwrap();
    assert_eq!(
        model.identify(&[model.prepare(picture(3), &Landmarks::default()).unwrap()], 1).unwrap()[0]
            [0]
        .subject,
        "1"
    );
}

#[test]
fn every_truncation_and_every_flipped_byte_is_a_plain_error() {
    let folder = tempfile::tempdir().unwrap();
    let (path, tiny) =
        (folder.path().join("model"), Synthetic { people: 5, width: 8, height: 10, ..FACES });
    Model::train(&tiny.faces(), &Recipe::plain(Method::MpcaLda), Rates::default())
        .unwrap()
        .save(&path, false)
        .unwrap();
    let whole = fs::read(&path).unwrap();
    let assert_refused = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        assert!(matches!(
            Model::load(&path),
            Err(Error::Damaged { .. } | Error::LaterFormat { .. })
        ));
    };
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << (at % 8);
        assert_refused(&flipped);
        assert_refused(&whole[..at]);
    }
    let version = whole.windows(10).position(|text| text == br#"format\":1"#).unwrap() + 9;
    fs::write(&path, [&whole[..version], b"2", &whole[version + 1..]].concat()).unwrap();
    assert!(
        Model::load(&path)
            .unwrap_err()
            .to_string()
            .contains("format 2, which needs a later halfface")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(8), ..Default::default() })]

    #[test]
    fn a_recipe_survives_being_written_and_read(picks in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index)>(), 0..12)) {
        let values: Vec<&str> = "ahf weighted left svm ica1 mpca-lda direct cos 7 0.25 12.5% energy:0.9 infomax unit linear \
            false true eyes axis 40x50 native 3:4 histeq lbp -2 nan"
            .split_whitespace()
            .collect();
        let mut recipe = Recipe::default_for(Kind::Photographs);
        for (setting, value) in picks {
            _ = setting.get(&SETTINGS).set(&mut recipe, value.get::<&str>(&values));
        }
        prop_assert_eq!(Recipe::from_settings(&recipe.settings(), Kind::Photographs).unwrap().settings(), recipe.settings());
    }
}
