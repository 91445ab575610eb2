//! Alignment, against its closed forms. The networks are tested through the command.

use image::{Rgb, RgbImage};
use neural::{CROP_POINTS, CROP_SIDE, Similarity};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_turn_a_scaling_and_a_shift_are_recovered_and_undone(
        scale in 0.1f32..20.0,
        angle in -3.0f32..3.0,
        shift in [-2000.0f32..2000.0, -2000.0f32..2000.0],
    ) {
        let (sin, cos) = angle.sin_cos();
        let moved = CROP_POINTS.map(|[x, y]| {
            [scale * (cos * x - sin * y) + shift[0], scale * (sin * x + cos * y) + shift[1]]
        });
        let found = Similarity::between(&CROP_POINTS, &moved);
        prop_assert!((found.scale() / scale - 1.0).abs() < 1e-3 && (found.angle() - angle).abs() < 1e-3);
        for (point, moved) in CROP_POINTS.into_iter().zip(moved) {
            let back = found.inverse().apply(moved);
            prop_assert!((back[0] - point[0]).hypot(back[1] - point[1]) < 0.05);
        }
    }
}

#[test]
fn a_face_that_is_in_place_is_cropped_unchanged() {
    let image = RgbImage::from_fn(CROP_SIDE, CROP_SIDE, |x, y| {
        Rgb([x, y, x * y].map(|level| level as u8))
    });
    assert!(neural::crop(&image, &CROP_POINTS) == image);
}

#[test]
fn stripes_too_fine_for_the_crop_become_grey() {
    let stripes = RgbImage::from_fn(700, 700, |x, _| Rgb([200 * (x % 2) as u8; 3]));
    let crop = neural::crop(
        &stripes,
        &CROP_POINTS.map(|point| point.map(|place| 6.0 * place + 9.0)),
    );
    assert!(crop.iter().all(|level| level.abs_diff(100) <= 5));
}
