//! Each step against a closed form or a plain definition.

use image::imageops::flip_horizontal;
use image::{GrayImage, Luma};
use prepare::{
    Error, Gabor, Image, Window, equalize, fill_holes, find_nose, lbp_features, remove_spikes,
    resize, tan_triggs,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn eyes_land_on_their_targets_in_either_order() {
    // Each pixel holds its own coordinate, which bilinear filters carry through unchanged.
    let ramps =
        [0, 1].map(|axis| Image::<f32>::from_fn(300, 400, |x, y| Luma([[x, y][axis] as f32])));
    let eyes = [[101.0, 167.0], [163.0, 150.0]];
    for given in [eyes, [eyes[1], eyes[0]]] {
        let window = Window::from_eyes(given, [11.0, 18.0], (50, 60)).unwrap();
        for (axis, ramp) in ramps.iter().enumerate() {
            let face = window.cut(ramp).unwrap();
            assert!(
                (face[(11, 18)][0] - eyes[0][axis]).abs() < 0.05
                    && (face[(38, 18)][0] - eyes[1][axis]).abs() < 0.05
            );
        }
    }
    assert_eq!(
        Window::from_eyes([eyes[0]; 2], [11.0, 18.0], (50, 60)),
        Err(Error::Eyes)
    );
    let outside = Window::from_eyes([[900.0, 5.0], [960.0, 5.0]], [11.0, 18.0], (50, 60)).unwrap();
    assert_eq!(outside.cut(&ramps[0]), Err(Error::Outside));
}

#[test]
fn shrinking_does_not_alias() {
    let stripes = GrayImage::from_fn(200, 200, |x, _| Luma([if x % 2 == 0 { 0 } else { 200 }]));
    let window = Window {
        centre: [99.5, 99.5],
        angle: 0.0,
        scale: 4.0,
        size: (40, 40),
    };
    for small in [
        resize(&stripes, (50, 50)).unwrap(),
        window.cut(&stripes).unwrap(),
    ] {
        assert!(small.iter().all(|level| level.abs_diff(100) < 8));
    }
}

#[test]
fn gabor_filters_answer_their_own_wave() {
    let gabor = Gabor::default();
    for channel in 0..Gabor::CHANNELS {
        let (wavelength, turn) = (
            [3.0, 6.0, 12.0][channel / 8],
            std::f32::consts::PI * (channel % 8) as f32 / 8.0,
        );
        let phase = |x: u32, y: u32| {
            std::f32::consts::TAU * (x as f32 * turn.cos() + y as f32 * turn.sin()) / wavelength
        };
        let magnitudes = gabor
            .magnitudes(&Image::<f32>::from_fn(61, 60, |x, y| {
                Luma([9.0 + 2.0 * phase(x, y).cos()])
            }))
            .unwrap();
        // A real wave is two complex ones of half its amplitude, and the filter passes one.
        assert!(
            (magnitudes[channel][(30, 30)][0] - 1.0).abs() < 0.02,
            "{channel}"
        );
    }
}

#[test]
fn flat_and_tiny_images_give_no_nan() {
    for level in [0, 77] {
        let flat = GrayImage::from_pixel(24, 24, Luma([level]));
        assert!(tan_triggs(&flat).unwrap().iter().all(|&level| level == 128));
        assert!(
            prepare::logarithm(&flat)
                .iter()
                .all(|value| value.is_finite())
        );
        assert!(
            Gabor::default()
                .features(&flat)
                .unwrap()
                .iter()
                .all(|&value| value.abs_diff(105) <= 1)
        );
    }
    let tiny = GrayImage::new(3, 3);
    assert!(
        Gabor::default().features(&tiny).is_err()
            && lbp_features(&tiny).is_err()
            && resize(&tiny, (0, 4)).is_err()
    );
}

#[test]
fn the_nose_is_not_simply_the_nearest_point() {
    let mut depth = Image::<f32>::from_fn(160, 220, |x, y| {
        let (across, down) = (x as f32 - 84.0, y as f32 - 110.0);
        let bump = |down: f32, spread: f32| {
            (-(across * across + down * down) / (2.0 * spread * spread)).exp()
        };
        let inside = 1.0 - (across / 70.0).powi(2) - (down / 100.0).powi(2);
        Luma([if inside > 0.0 {
            40.0 * inside.sqrt() + 18.0 * bump(down, 9.0) + 32.0 * bump(down + 62.0, 26.0)
        } else {
            f32::NAN
        }])
    });
    assert!(depth[(84, 50)][0] > depth[(84, 110)][0]);
    depth[(50, 120)] = Luma([150.0]);
    let cleaned = remove_spikes(&depth, 1.0).unwrap();
    assert!(cleaned[(50, 120)][0].is_nan() && cleaned[(84, 110)] == depth[(84, 110)]);
    let [x, y] = find_nose(&cleaned, 1.0).unwrap();
    assert!((x - 84.0).hypot(y - 110.0) < 2.0, "{x} {y}");
    assert_eq!(
        find_nose(&Image::from_pixel(99, 99, Luma([5.0])), 1.0),
        Err(Error::NoNose)
    );
}

fn image() -> impl Strategy<Value = GrayImage> {
    (
        12..45u32,
        12..30u32,
        prop::collection::vec(any::<u8>(), 45 * 30),
        1..40u8,
    )
        .prop_map(|(width, height, levels, step)| {
            GrayImage::from_fn(width, height, |x, y| {
                Luma([levels[(y * width + x) as usize] / step * step])
            })
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(6), ..Default::default() })]

    #[test]
    fn mirroring_an_image_mirrors_its_features(image in image()) {
        let (gabor, mirrored) = (Gabor::default(), flip_horizontal(&image));
        prop_assert_eq!(gabor.features(&mirrored).unwrap(), flip_horizontal(&gabor.features(&image).unwrap()));
        prop_assert_eq!(lbp_features(&mirrored).unwrap(), flip_horizontal(&lbp_features(&image).unwrap()));
    }

    #[test]
    fn equalising_follows_matlabs_rule(image in image()) {
        let count = |test: &dyn Fn(u8) -> bool| image.iter().filter(|&&level| test(level)).count() as f64;
        for (&level, &found) in image.iter().zip(equalize(&image).iter()).take(60) {
            let slack = if level == 0 || level == 255 { 0.0 } else { count(&|other| other == level) / 2.0 };
            let excess = |j: &u8| f64::from(j + 1) * image.len() as f64 / 64.0 - count(&|other| other <= level) + slack;
            let j = (0..64).find(|j| excess(j) >= 0.0).unwrap();
            prop_assert_eq!(f64::from(found), (f64::from(j) * 255.0 / 63.0).round());
        }
    }

    #[test]
    fn holes_take_a_nearest_depth(image in image(), rarity in 0..255u8) {
        let width = image.width();
        let depth = Image::<f32>::from_fn(width, image.height(), |x, y| {
            Luma([if image[(x, y)][0] >= rarity || (x, y) == (3, 3) { (y * width + x) as f32 } else { f32::NAN }])
        });
        for (x, y, source) in fill_holes(&depth).unwrap().enumerate_pixels() {
            let distance = |index: f32| (index as u32 % width).abs_diff(x).pow(2) + (index as u32 / width).abs_diff(y).pow(2);
            prop_assert_eq!(Some(distance(source[0])), depth.iter().filter(|d| d.is_finite()).map(|&d| distance(d)).min());
        }
    }
}

#[test]
fn mirroring_an_image_mirrors_its_gradient_histograms() {
    for (width, height) in [(24, 24), (25, 31), (39, 40), (56, 64), (92, 112)] {
        let image = GrayImage::from_fn(width, height, |x, y| {
            Luma([((x * x * 7 + y * x * 13 + y) % 11 * 20) as u8])
        });
        let of_mirrored = prepare::hog_features(&flip_horizontal(&image)).unwrap();
        let mirrored = flip_horizontal(&prepare::hog_features(&image).unwrap());
        assert!(
            of_mirrored
                .iter()
                .zip(mirrored.iter())
                .all(|(a, b)| (a - b).abs() < 1e-5),
            "{width}"
        );
    }
    assert!(prepare::hog_features(&GrayImage::new(23, 40)).is_err());
}
