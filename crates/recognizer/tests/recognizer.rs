//! Models: their gallery, their thresholds and their file.

use std::fs;

use facedata::{Dataset, Kind, Landmarks, Picture, Synthetic};
use image::{GrayImage, Luma};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use recognizer::{
    Advice, Error, Match, Method, Model, Probe, Quiet, Rates, Recipe, Settings, Strictness,
};

const FACES: Synthetic = Synthetic {
    people: 12,
    shots: 5,
    width: 64,
    height: 80,
    seed: 0,
};

fn trained(faces: Synthetic) -> Model {
    Model::train(
        &faces.faces(),
        &Recipe::default_for(Kind::Photographs),
        Rates::default(),
    )
    .unwrap()
}

fn probe(model: &Model, image: GrayImage) -> Probe {
    model
        .prepare(Picture::Bytes(image), &Landmarks::default())
        .unwrap()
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
    model
        .enroll(&[
            ("newcomer", shot(&model, 50, 0)),
            ("newcomer", shot(&model, 50, 1)),
        ])
        .unwrap();
    assert_eq!(
        answer(&model, shot(&model, 50, 8)).as_deref(),
        Some("newcomer")
    );
    assert!(
        model
            .verify("newcomer", &shot(&model, 50, 8))
            .unwrap()
            .accepted
    );
    assert!(
        !model
            .verify("person04", &shot(&model, 50, 8))
            .unwrap()
            .accepted
    );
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
    assert!(matches!(
        Model::load(&path).unwrap().identify(&[], 1),
        Err(Error::EmptyGallery)
    ));
    Model::update(&path, |model| model.enroll(&[("again", shot(model, 1, 0))])).unwrap();
    assert_eq!(Model::load(&path).unwrap().people(), [("again", 1)]);
}

#[test]
fn strangers_stay_unknown_as_the_gallery_grows() {
    let mut model = trained(Synthetic {
        people: 24,
        ..FACES
    });
    let strangers: Vec<Probe> = (0..400)
        .map(|person| shot(&model, 10_000 + person, person % 5))
        .collect();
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
        assert!(
            accepted <= 34,
            "{accepted} of 400 accepted after {newcomers} more people"
        );
    }
}

fn enrol(
    model: &mut Model,
    name: &str,
    person: usize,
    shots: std::ops::Range<usize>,
) -> Result<Vec<Advice>, Error> {
    let images: Vec<_> = shots
        .map(|number| (name, shot(model, person, number)))
        .collect();
    model.enroll(&images)
}

fn dataset_of(images: impl IntoIterator<Item = (usize, GrayImage)>) -> Dataset {
    let named = images
        .into_iter()
        .map(|(person, image)| (format!("p{person}"), Picture::Bytes(image)));
    Dataset::from_pictures("faces", Kind::Photographs, named).unwrap()
}

fn training_images() -> Vec<(usize, GrayImage)> {
    (0..60)
        .map(|image| (image / 5, FACES.photograph(image / 5, image % 5).0))
        .collect()
}

fn train_on(images: Vec<(usize, GrayImage)>) -> Result<(Model, Vec<Advice>), Error> {
    Model::train_with(
        &dataset_of(images),
        &Recipe::default_for(Kind::Photographs),
        Rates::default(),
        &Default::default(),
        &Quiet,
    )
}

#[test]
fn one_picture_under_two_names_is_refused() {
    let mut model = trained(FACES);
    assert!(matches!(
        enrol(&mut model, "copy", 3, 1..2),
        Err(Error::SamePicture(_))
    ));
    let twice = [("one", shot(&model, 50, 0)), ("other", shot(&model, 50, 0))];
    assert!(matches!(model.enroll(&twice), Err(Error::SamePicture(_))));
    assert_eq!(model.people().len(), FACES.people);

    let mut images = training_images();
    images.push((12, images[7].1.clone()));
    assert!(matches!(train_on(images), Err(Error::SamePicture(clashes)) if clashes.len() == 1));
}

#[test]
fn training_refuses_what_is_no_face() {
    let (mut images, mut random) = (training_images(), Xoshiro256PlusPlus::seed_from_u64(1));
    images[4].1 = GrayImage::from_fn(64, 80, |_, _| Luma([random.random()]));
    images[9].1 = GrayImage::new(64, 80);
    assert!(matches!(train_on(images), Err(Error::NoFace(named)) if named.len() == 2));
}

#[test]
fn a_second_name_and_a_wrong_label_are_pointed_out() {
    let mut model = trained(FACES);
    assert_eq!(enrol(&mut model, "new", 50, 0..3).unwrap(), []);
    let advice = enrol(&mut model, "again", 4, 5..8).unwrap();
    assert_eq!(
        advice[0],
        Advice::MayBeOnePerson {
            subject: "again".into(),
            other: "person05".into()
        }
    );
    let advice = enrol(&mut model, "person01", 51, 0..1).unwrap();
    assert!(
        matches!(&advice[..], [Advice::UnlikeItsPerson { subject, .. }] if subject == "person01")
    );

    let mut images = training_images();
    images[0] = (6, FACES.photograph(0, 8).0);
    let ((clean, _), (spoilt, advice)) = (
        train_on(training_images()).unwrap(),
        train_on(images).unwrap(),
    );
    assert!(advice.iter().any(
        |advice| matches!(advice, Advice::UnlikeItsPerson { subject, .. } if subject == "p6")
    ));
    let [clean, spoilt] = [clean, spoilt].map(|model| model.thresholds().unwrap().identify);
    assert!(
        (spoilt / clean - 1.0).abs() < 0.15,
        "{clean} became {spoilt}"
    );
}

#[test]
fn a_model_that_starts_small_gains_thresholds() {
    let (folder, mut model) = (
        tempfile::tempdir().unwrap(),
        trained(Synthetic { people: 3, ..FACES }),
    );
    let path = folder.path().join("model");
    assert!(model.thresholds().is_none());
    model.save(&path, false).unwrap();
    for person in 3..12 {
        Model::update(&path, |model| {
            enrol(model, &format!("person{:02}", person + 1), person, 0..5)
        })
        .unwrap();
    }
    model = Model::load(&path).unwrap();
    // It is the model that training on everybody gives, but for how it measured poor conditions.
    let [grown, whole] = [&model, &trained(FACES)]
        .map(|model| model.identify(&[shot(model, 9, 8)], 1).unwrap()[0][0].clone());
    assert!(grown.accepted && grown.subject == "person10");
    assert!((grown.distance - whole.distance).abs() < 1e-4);
}

#[test]
fn a_wider_or_taller_frame_is_cropped_about_its_face() {
    let model = trained(FACES);
    for (width, height, left, top) in [(140, 80, 38, 0), (140, 80, 70, 0), (64, 150, 0, 10)] {
        for person in 0..4 {
            let mut frame = GrayImage::from_pixel(width, height, Luma([90]));
            image::imageops::replace(&mut frame, &FACES.photograph(person, 1).0, left, top);
            assert_eq!(
                answer(&model, probe(&model, frame)),
                Some(format!("person{:02}", person + 1)),
                "{left}, {top}"
            );
        }
    }
}

#[test]
fn the_rate_beside_a_distance_is_the_rate_that_would_accept_it() {
    let model = trained(FACES);
    for person in 40..60 {
        let ask = |strictness| {
            model
                .identify_with(&[shot(&model, person, 0)], 1, strictness)
                .unwrap()[0][0]
                .clone()
        };
        let Match {
            distance,
            stranger_rate: Some(rate),
            ..
        } = ask(Strictness::AsTrained)
        else {
            panic!("no rate")
        };
        assert!(
            ask(Strictness::Threshold(1.01 * distance)).accepted
                && !ask(Strictness::Threshold(distance)).accepted
        );
        assert!(!ask(Strictness::FalseAccepts((0.6 * rate).min(0.5))).accepted);
        assert_eq!(
            ask(Strictness::FalseAccepts(0.5)).accepted,
            rate <= 0.5,
            "{rate}"
        );
    }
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
    let by_axis = Settings::from([
        ("center".into(), "axis".into()),
        ("method".into(), "pca".into()),
    ]);
    for recipe in [
        Recipe::default_for(Kind::Photographs),
        Recipe::from_settings(&by_axis, Kind::Photographs).unwrap(),
    ] {
        let mut model = Model::train(
            &FACES.faces(),
            &recipe,
            Rates {
                identify: 0.5,
                verify: 0.5,
            },
        )
        .unwrap();
        assert!((0..8).all(|own| shot(&model, 70, own).is_face()));
        for probe in images.iter().map(|image| probe(&model, image.clone())) {
            assert!(!probe.is_face() && !model.verify("person01", &probe).unwrap().accepted);
            assert_eq!(answer(&model, probe), None);
        }
        assert!(matches!(
            model.enroll(&[("wall", probe(&model, images[1].clone()))]),
            Err(Error::NoFace(_))
        ));
    }
}

#[test]
fn too_little_data_accepts_nobody_and_says_what_is_needed() {
    let model = trained(Synthetic { people: 3, ..FACES });
    let found = &model.identify(&[shot(&model, 1, 0)], 1).unwrap()[0][0];
    assert_eq!(
        (found.subject.as_str(), found.accepted),
        ("person02", false)
    );
    assert!(model.remarks()[0].contains("at least 5 people and 25 images"));
    assert!(matches!(
        model.verify("person02", &shot(&model, 1, 0)),
        Err(Error::NoThresholds(_))
    ));
}

#[test]
fn an_svm_refuses_to_change_its_gallery() {
    let mut model = Model::train(
        &FACES.faces(),
        &Recipe::plain(Method::Svm),
        Rates::default(),
    )
    .unwrap();
    let probe = shot(&model, 0, 0);
    let errors = [
        model.enroll(&[("new", probe.clone())]).err(),
        model.remove("person01").err(),
        model.verify("person01", &probe).err(),
    ];
    assert!(
        errors
            .iter()
            .all(|error| matches!(error, Some(Error::SvmCannot(_))))
    );
    assert_eq!(model.people().len(), FACES.people);
}

#[test]
fn a_few_very_large_images_take_no_pixels_squared() {
    let large = Synthetic {
        width: 1100,
        height: 1400,
        ..FACES
    };
    let picture = |shot: usize| Picture::Bytes(large.photograph(shot % 2, shot).0);
    let dataset = Dataset::from_pictures(
        "large",
        Kind::Photographs,
        (0..4).map(|shot| ((shot % 2).to_string(), picture(shot))),
    )
    .unwrap();
    let model = Model::train(&dataset, &Recipe::plain(Method::Lda), Rates::default()).unwrap();
    assert_eq!(
        model
            .identify(
                &[model.prepare(picture(3), &Landmarks::default()).unwrap()],
                1
            )
            .unwrap()[0][0]
            .subject,
        "1"
    );
}

#[test]
fn every_truncation_and_every_flipped_byte_is_a_plain_error() {
    let folder = tempfile::tempdir().unwrap();
    let (path, tiny) = (
        folder.path().join("model"),
        Synthetic {
            people: 5,
            width: 8,
            height: 10,
            ..FACES
        },
    );
    Model::train(
        &tiny.faces(),
        &Recipe::plain(Method::MpcaLda),
        Rates::default(),
    )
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
    let version = whole
        .windows(10)
        .position(|text| text == br#"format\":2"#)
        .unwrap()
        + 9;
    fs::write(
        &path,
        [&whole[..version], b"3", &whole[version + 1..]].concat(),
    )
    .unwrap();
    assert!(
        Model::load(&path)
            .unwrap_err()
            .to_string()
            .contains("format 3, which needs a later halfface")
    );
}
