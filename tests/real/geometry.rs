//! The axis and nose finders against marked points.

use image::{GrayImage, Luma};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::{Row, rows};
use crate::{data, read, with_data};

fn number(row: &Row, column: &str) -> f32 {
    row[column].parse().unwrap()
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn the_axis_is_at_the_eye_midpoint_on_yale() {
    let (scratch, eyes) = (with_data(), rows(&read("yale-eyes/eyes.csv")));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for change in ["none", "shift", "mirror", "noise"] {
        let mut expected = Vec::new();
        for (index, row) in eyes.iter().enumerate() {
            let path = data()
                .join("yale")
                .join(row["name"].replace("subject01.centerlight", "subject01.gif"));
            let image = image::load_from_memory(&std::fs::read(path).unwrap())
                .unwrap()
                .into_luma8();
            let (middle, shift) = (
                (number(row, "image_left_x") + number(row, "image_right_x")) / 2.0,
                random.random_range(-30..=30i32),
            );
            let changed = GrayImage::from_fn(320, 243, |x, y| match change {
                "shift" => image[((x as i32 - shift).clamp(0, 319) as u32, y)],
                "mirror" => image[(319 - x, y)],
                "noise" => {
                    Luma([image[(x, y)][0].saturating_add_signed(random.random_range(-20..=20))])
                }
                _ => image[(x, y)],
            });
            changed
                .save(scratch.made(&format!("{change}/{index}.pgm")))
                .unwrap();
            expected.push(match change {
                "shift" => middle + shift as f32,
                "mirror" => 319.0 - middle,
                _ => middle,
            });
        }
        let found = scratch.csv(&format!("locate {change}"));
        let mut errors: Vec<f32> = found
            .iter()
            .zip(expected)
            .map(|(row, x)| (number(row, "x") - x).abs())
            .collect();
        errors.sort_by(f32::total_cmp);
        assert!(
            errors.len() == 165 && errors[82] <= 1.5 && errors[156] <= 6.0,
            "{change}: {} and {}",
            errors[82],
            errors[156]
        );
    }
}

/// The millimetres between each tip that is found in a folder and the one in its `truth.csv`.
fn nose_errors(folder: &str, flags: &str, pixel_mm: f32) -> Vec<f32> {
    let truth = rows(&read(format!("{folder}/truth.csv")));
    let found = with_data().csv(&format!("locate {flags} data/{folder}"));
    let error = |(found, truth): (&Row, &Row)| {
        assert!(found["image"].ends_with(&truth["path"]));
        let across = number(found, "x") - number(truth, "nose_x");
        pixel_mm * across.hypot(number(found, "y") - number(truth, "nose_y"))
    };
    found.iter().zip(&truth).map(error).collect()
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn nose_tips_are_found_on_rendered_range_images() {
    let errors = nose_errors("range-rendered", "--range", 0.32);
    assert_eq!(errors.len(), 1126);
    assert!(errors.iter().filter(|&&error| error <= 5.0).count() >= 1122);
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn nose_tips_are_found_on_whole_heads_from_a_depth_camera() {
    let errors = nose_errors("range-camera", "--pixel-mm 2 --depth-mm=-2", 2.0);
    assert_eq!(errors.len(), 150);
    assert!(errors.iter().filter(|&&error| error <= 8.0).count() >= 149);
}

#[test]
#[ignore = "needs HALFFACE_DATA"]
fn paper_1_runs_on_rendered_range_images() {
    let scratch = with_data();
    let unmarked = rows(&read("range-rendered/truth.csv"))
        .into_iter()
        .map(|row| {
            format!(
                "data/range-rendered/{},{},{}\n",
                row["path"], row["subject"], row["role"]
            )
        });
    scratch.write(
        "unmarked.csv",
        format!("path,subject,role\n{}", unmarked.collect::<String>()),
    );
    let paper = scratch.run("plan paper1").ok().stdout;
    let block = |path| {
        format!(
            "[[data]]\npath = '{path}'\nrange = true\ncenter = 'nose'\nsplit = 'roles:train+gallery/train+gallery'\n"
        )
    };
    scratch.write(
        "plan.toml",
        paper.split("[[data]]").next().unwrap().to_owned()
            + &block("data/range-rendered/truth.csv")
            + &block("unmarked.csv"),
    );
    let cells = scratch.csv("run plan.toml");
    assert!(
        cells.len() == 24
            && cells
                .iter()
                .all(|cell| cell["total"] == "662" && cell["dataset"] != "texas")
    );

    // An independent NumPy run's figures, with the true nose tips. MPCA's are those with depth measured
    // from the tip, as halfface measures it.
    let expected = [
        ("pca", [57.1, 80.2], 3.0),
        ("mpca", [50.9, 73.0], 1.0),
        ("mpca-lda", [100.0; 2], 3.0),
        ("lda", [98.6, 100.0], 3.0),
        ("svm", [11.3, 11.5], 3.0),
    ];
    for (method, rates, tolerance) in expected {
        for (cell, rate) in cells[..12]
            .iter()
            .filter(|cell| cell["method"] == method)
            .zip(rates)
        {
            assert!(
                (number(cell, "correct") / 6.62 - rate).abs() <= tolerance,
                "{cell:?}"
            );
        }
    }
    assert_ne!(
        scratch.csv("inspect data/range-rendered")[0]["value"],
        "texas"
    );
}
