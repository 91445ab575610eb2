//! The detector, the embedder and the recipe `photo`, with the real networks. These are development
//! figures, but for the thresholds, which were set on other people.

use std::collections::BTreeMap;
use std::fs::copy;

use image::RgbImage;
use image::imageops::{FilterType, blur, crop_imm, overlay, resize};
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use recognizer::facedata::{self, Frame, Landmarks};
use recognizer::pipeline::neural::{self, Points};
use recognizer::{Model, Networks, Probe, Quiet, Rates, Recipe};

use crate::support::{Row, Scratch, rows};
use crate::{data, read, with_data};

fn number(row: &Row, column: &str) -> f32 {
    row[column].parse().unwrap()
}

fn points(row: &Row) -> Points {
    ["eye1", "eye2", "nose", "mouth1", "mouth2"]
        .map(|point| ["x", "y"].map(|axis| number(row, &format!("{point}_{axis}"))))
}

fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// The mean distance between the points, as a share of that between the true eyes.
fn error(found: &[[f32; 2]], truth: &[[f32; 2]]) -> f32 {
    let sum: f32 = found.iter().zip(truth).map(|(a, b)| distance(*a, *b)).sum();
    sum / truth.len() as f32 / distance(truth[0], truth[1])
}

fn photograph(path: &str) -> RgbImage {
    Frame::open(&data().join(path))
        .unwrap()
        .colour()
        .into_owned()
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn landmarks_and_embeddings_agree_with_opencv() {
    let networks = Networks::under(&data());
    let (detector, embedder) = (networks.detector().unwrap(), networks.embedder().unwrap());
    let reference = rows(&read("../reference/networks.csv"));
    assert_eq!(reference.len(), 29);
    for row in &reference {
        let image = photograph(&row["path"]);
        let theirs: Vec<f32> = row["embedding"]
            .split(' ')
            .map(|value| value.parse().unwrap())
            .collect();
        let cosine = |points: &Points| {
            let ours = embedder.embed(&neural::crop(&image, points)).unwrap();
            let product: f32 = ours.iter().zip(&theirs).map(|(a, b)| a * b).sum();
            product / theirs.iter().map(|value| value * value).sum::<f32>().sqrt()
        };
        // The same steps as OpenCV's, apart from its JPEG decoder and its aliasing.
        let faces = detector.single_pass(&image).unwrap();
        let least = faces
            .iter()
            .map(|face| error(&face.points, &points(row)))
            .fold(f32::MAX, f32::min);
        let same_points = cosine(&points(row));
        // The whole search, which looks at the face again at another size.
        let face = detector.main_face(&image).unwrap().unwrap();
        let path = &row["path"];
        assert!(least < 0.001, "{path}: {least}");
        // OpenCV aliases where it shrinks a face much, as it does Caltech's.
        let is_shrunk = path.starts_with("caltech");
        assert!(
            same_points > if is_shrunk { 0.96 } else { 0.9999 },
            "{path}: {same_points}"
        );
        let searched = [error(&face.points, &points(row)), cosine(&face.points)];
        assert!(
            searched[0] < 0.15 && searched[1] > 0.9,
            "{path}: {searched:?}"
        );
    }
}

fn detections(scratch: &Scratch, path: &str) -> BTreeMap<String, Vec<Row>> {
    let name = |row: &Row| row["image"].rsplit('/').next().unwrap().to_owned();
    scratch
        .csv(&format!("detect {path}"))
        .into_iter()
        .into_group_map_by(name)
        .into_iter()
        .collect()
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn bioids_eyes_and_the_groups_faces_are_found() {
    let scratch = with_data();
    let found = detections(&scratch, "data/bioid-part");
    let truth = rows(&read("bioid-part/eyes.csv"));
    let eye_error = |row: &Row| {
        let eyes = ["right", "left"]
            .map(|side| ["x", "y"].map(|axis| number(row, &format!("{side}_eye_{axis}"))));
        let errors = found[&row["path"]]
            .iter()
            .map(|face| error(&points(face), &eyes));
        errors.fold(f32::MAX, f32::min)
    };
    // OpenCV's are off by 0.080.
    assert!(truth.iter().map(eye_error).sum::<f32>() / truth.len() as f32 <= 0.06);

    let found = detections(&scratch, "data/groups");
    let is_found = |row: &&Row| {
        let middle = |row: &Row| {
            [
                number(row, "left") + number(row, "width") / 2.0,
                number(row, "top") + number(row, "height") / 2.0,
            ]
        };
        found[&row["path"]]
            .iter()
            .any(|face| distance(middle(face), middle(row)) < number(row, "width") / 2.0)
    };
    assert!(
        rows(&read("groups/boxes.csv"))
            .iter()
            .filter(is_found)
            .count()
            >= 42
    );
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn faces_are_found_from_thumbnails_to_48_megapixels() {
    let portrait = photograph("caltech-part/A/image_0001.jpg");
    let group = photograph("groups/2008_002470.jpg");
    let sized = |image: &RgbImage, width: u32| {
        resize(
            image,
            width,
            width * image.height() / image.width(),
            FilterType::Triangle,
        )
    };
    let face = crop_imm(&portrait, 490, 200, 250, 300).to_image();
    let mut huge = RgbImage::from_pixel(8000, 6000, [90, 120, 90].into());
    overlay(&mut huge, &sized(&group, 1000), 6000, 500);
    overlay(&mut huge, &sized(&portrait, 3000), 500, 2500);
    let blank = RgbImage::new(3000, 2000);
    let networks = Networks::under(&data());
    for (image, faces) in [
        (sized(&portrait, 96), 1),
        (sized(&face, 32), 1),
        (sized(&face, 2000), 1),
        (huge, 7),
        (blank, 0),
    ] {
        assert_eq!(
            networks.detector().unwrap().faces(&image).unwrap().len(),
            faces,
            "{:?}",
            image.dimensions()
        );
    }
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn one_recipe_serves_crops_scenes_and_pairs() {
    let scratch = with_data();
    let errors = |data: &str| {
        let cell = scratch
            .csv(&format!("evaluate data/{data} --recipe photo"))
            .remove(0);
        number(&cell, "total") - number(&cell, "correct")
    };
    assert_eq!(errors("orl --split first:1"), 0.0);
    assert_eq!(errors("caltech-part --split first:1"), 0.0);
    assert!(errors("yaleb --split subset1") <= 40.0);
    assert!(errors("lfw-part --pairs data/lfw-part/pairs.txt") <= 14.0);
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn the_papers_methods_run_on_photographs_and_aligned_sets_stay_as_they_are() {
    let scratch = with_data();
    let correct = |flags: &str| {
        number(
            &scratch.csv(&format!("evaluate data/{flags}"))[0],
            "correct",
        )
    };
    scratch
        .run("evaluate data/caltech-part --split first:1")
        .fails_with(&["background", "--center face"]);
    assert!(correct("caltech-part --split first:1 --center face") >= 100.0);
    assert_eq!(
        correct("yaleb --split subset1 --center face"),
        correct("yaleb --split subset1")
    );
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn an_image_with_no_face_is_a_miss_and_is_listed() {
    let scratch = with_data();
    let mut list = "path,subject,role\n".to_owned();
    RgbImage::new(300, 200)
        .save(scratch.path("wall.png"))
        .unwrap();
    RgbImage::new(200, 300)
        .save(scratch.path("door.png"))
        .unwrap();
    let dataset = facedata::open(data().join("caltech-part"), &Default::default()).unwrap();
    for (index, sample) in dataset.samples()[..15].iter().enumerate() {
        let path = match index {
            1 => "wall.png".into(),
            10 => "door.png".into(),
            _ => sample.origin(),
        };
        list += &format!(
            "{path},p{},{}\n",
            index / 5,
            if index % 5 == 0 { "gallery" } else { "probe" }
        );
    }
    scratch.write("list.csv", list);
    // The first person loses one probe, and the third their gallery and so all four.
    let ran = scratch
        .run("evaluate list.csv --recipe photo --face full,ahf --out out")
        .ok();
    assert!(
        ran.stderr.contains("misses: 2 (wall.png, door.png)")
            && ran.stdout.matches(" 7/12 ").count() == 2
    );
    assert_eq!(
        rows(&scratch.read("out/predictions.csv"))[0]["predicted"],
        ""
    );
    scratch
        .run("evaluate list.csv --recipe photo --face full,ahf --out alone --threads 1")
        .ok();
    assert!(scratch.bytes("alone/results.json") == scratch.bytes("out/results.json"));
    scratch
        .run("train list.csv --out model")
        .fails_with(&["no face", "door.png"]);
}

/// A model with nobody in it.
fn empty_model() -> Model {
    let networks = Networks::under(&data());
    let one = facedata::open(data().join("caltech-part"), &Default::default())
        .unwrap()
        .subset(&[0]);
    let recipe = Recipe::photo();
    let (mut model, _) =
        Model::train_with(&one, &recipe, Rates::usual_for(&recipe), &networks, &Quiet).unwrap();
    model.remove("A").unwrap();
    model
}

/// Whether each probe is accepted under the name that goes with it, or under any if that is empty.
fn accepted(model: &Model, probes: &[(&str, &Probe)]) -> Vec<bool> {
    let answers = model
        .identify(
            &probes
                .iter()
                .map(|(_, probe)| Probe::clone(probe))
                .collect_vec(),
            1,
        )
        .unwrap();
    let is_accepted = |((name, _), found): (&(&str, &Probe), Vec<recognizer::Match>)| {
        found
            .iter()
            .any(|found| found.accepted && (name.is_empty() || found.subject == *name))
    };
    probes.iter().zip(answers).map(is_accepted).collect()
}

fn share(outcomes: &[bool]) -> f32 {
    outcomes.iter().filter(|&&outcome| outcome).count() as f32 / outcomes.len() as f32
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn galleries_of_any_size_keep_their_rate_of_strangers() {
    let dataset = facedata::open(data().join("lfw-part"), &Default::default()).unwrap();
    let empty = empty_model();
    let open = |images: &Vec<usize>| {
        images
            .iter()
            .map(|&image| {
                empty
                    .open(
                        dataset.samples()[image].path().unwrap(),
                        &Landmarks::default(),
                    )
                    .unwrap()
            })
            .collect_vec()
    };
    let by_person = dataset.by_person();
    let others = dataset
        .people()
        .par_iter()
        .zip(&by_person)
        .filter(|(name, _)| name.as_str() >= "H");
    let people: Vec<(&str, Vec<Probe>)> = others
        .map(|(name, images)| (name.as_str(), open(images)))
        .collect();
    let (mut with_several, with_one): (Vec<_>, Vec<_>) =
        people.iter().partition(|(_, probes)| probes.len() > 1);
    let strangers = with_one
        .iter()
        .map(|(_, probes)| ("", &probes[0]))
        .collect_vec();

    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for (size, galleries) in [(1, 200), (20, 10), (200, 3)] {
        let (mut named, mut let_in) = (Vec::new(), Vec::new());
        with_several.shuffle(&mut random);
        for gallery in with_several
            .iter()
            .cycle()
            .chunks(size)
            .into_iter()
            .take(galleries)
        {
            let gallery = gallery.collect_vec();
            let mut model = empty.clone();
            model
                .enroll(
                    &gallery
                        .iter()
                        .map(|(name, probes)| (*name, probes[0].clone()))
                        .collect_vec(),
                )
                .unwrap();
            let known = gallery
                .iter()
                .flat_map(|(name, probes)| probes[1..].iter().map(|probe| (*name, probe)));
            named.extend(accepted(&model, &known.collect_vec()));
            let_in.extend(accepted(&model, &strangers));
        }
        let rates = [share(&named), share(&let_in)];
        assert!(rates[0] >= 0.94 && rates[1] <= 0.02, "{size}: {rates:?}");
    }
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn a_poor_camera_lets_few_strangers_in() {
    let empty = empty_model();
    let names = (1..=40).map(|person| format!("s{person}")).collect_vec();
    type Spoil = fn(&RgbImage) -> RgbImage;
    let conditions: [(&str, Spoil); 4] = [
        ("blurred", |image| blur(image, 4.0)),
        ("tiny", |image| resize(image, 16, 19, FilterType::Triangle)),
        ("noisy", |image| {
            let seed = image.iter().copied().map(u64::from).sum();
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            RgbImage::from_fn(92, 112, |x, y| {
                image[(x, y)]
                    .0
                    .map(|level| level.saturating_add_signed(random.random_range(-40..=40)))
                    .into()
            })
        }),
        ("dark", |image| {
            RgbImage::from_fn(92, 112, |x, y| {
                image[(x, y)].0.map(|level| level / 12).into()
            })
        }),
    ];
    for (condition, spoil) in conditions {
        let probe = |name: &String| {
            let frame = image::DynamicImage::from(spoil(&photograph(&format!("orl/{name}/1.pgm"))));
            empty
                .prepare_frame(&frame.try_into().unwrap(), &Landmarks::default())
                .unwrap()
        };
        let probes: Vec<Probe> = names.par_iter().map(probe).collect();
        let faces = names
            .iter()
            .map(String::as_str)
            .zip(probes)
            .filter(|(_, probe)| probe.is_face())
            .collect_vec();
        for (size, galleries) in [(1, faces.len()), (15, 12)] {
            let mut let_in = Vec::new();
            let mut order = faces.clone();
            let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
            for turn in 0..galleries {
                if size > 1 {
                    order.shuffle(&mut random);
                }
                let gallery = &order[turn..turn + size];
                let mut model = empty.clone();
                model.enroll(gallery).unwrap();
                let others = faces
                    .iter()
                    .filter(|(name, _)| gallery.iter().all(|(known, _)| known != name));
                let_in.extend(accepted(
                    &model,
                    &others.map(|(_, probe)| ("", probe)).collect_vec(),
                ));
            }
            // Strangers who are seen as poorly as the gallery are the worst case, which the manual gives.
            assert!(
                share(&let_in) < 0.03,
                "{condition}, {size}: {}",
                share(&let_in)
            );
        }
    }
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn the_tutorial_leads_from_photographs_to_names_in_a_group() {
    let scratch = with_data();
    let dataset = facedata::open(data().join("caltech-part"), &Default::default()).unwrap();
    let by_person = dataset.by_person();
    let path =
        |person: usize, shot: usize| dataset.samples()[by_person[person][shot]].path().unwrap();
    for (person, shot) in (0..3).cartesian_product(0..2) {
        copy(
            path(person, shot),
            scratch.made(&format!("photos/p{}/{shot}.jpg", person + 1)),
        )
        .unwrap();
    }
    copy(path(4, 0), scratch.path("p4.jpg")).unwrap();
    // The middles of four frames, side by side. Their edges show further people.
    let mut group = RgbImage::new(4 * 470, 592);
    for (place, person) in [2, 4, 0, 9].into_iter().enumerate() {
        let middle = image::open(path(person, 4))
            .unwrap()
            .crop_imm(280, 0, 470, 592);
        overlay(&mut group, &middle.into_rgb8(), 470 * place as i64, 0);
    }
    group.save(scratch.path("group.jpg")).unwrap();

    scratch.follow("docs/photographs.md");
    let answers = scratch.csv("identify lab.model group.jpg");
    assert_eq!(
        answers
            .iter()
            .map(|row| row["answer"].as_str())
            .collect_vec(),
        ["p3", "p4", "p1", "p5"]
    );
    assert!(number(&answers[2], "left") > 2.0 * 470.0 && scratch.path("marked/group.png").exists());
    scratch.run("remove lab.model --subject p5").ok();
    assert_eq!(
        scratch.csv("identify lab.model group.jpg")[3]["answer"],
        "unknown"
    );
    scratch
        .run("enroll lab.model --subject p6 group.jpg")
        .fails_with(&["4 likely faces", "--face"]);
}
