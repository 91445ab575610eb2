//! The halves against their algebra, and the axis finders on drawn shapes.

use image::{GrayImage, Luma};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use symmetry::{Error, Face, FloatImage, Part, find_axis, find_range_axis};

fn values(face: Face, pixels: &[u8], width: usize) -> Vec<f64> {
    let mut out = vec![0.0; face.width(width) * pixels.len() / width];
    face.read(pixels, width, 0, &mut out);
    out
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn halves_of_an_odd_width_share_the_middle() {
    let image = GrayImage::from_raw(5, 1, vec![1, 2, 9, 4, 8]).unwrap();
    let halves =
        [Face::Left, Face::Right, Face::AverageHalf].map(|face| face.of(&image).into_raw());
    assert_eq!(halves, [[1.0, 2.0, 9.0], [8.0, 4.0, 9.0], [4.5, 3.0, 9.0]]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..Default::default() })]

    #[test]
    fn parts_add_up_to_every_face(width in 1..70usize, pixels in prop::collection::vec(any::<u8>(), 420), weight in 0.0..1.0, cut in 0.0..1.0) {
        let (a, b) = (&pixels[..3 * width], &pixels[3 * width..6 * width]);
        let product = |face| dot(&values(face, a, width), &values(face, b, width));
        prop_assert_eq!(product(Face::Weighted(0.0)), product(Face::AverageHalf));
        prop_assert!((2.0 * product(Face::Weighted(1.0)) - product(Face::Full)).abs() < 1e-6);
        // Each part is read in two pieces, as the kernels do.
        let read = |part: Part, pixels: &[u8]| {
            let mut out = vec![0i16; 3 * part.width(width)];
            let start = (cut * out.len() as f64) as usize;
            part.read(pixels, width, 0, &mut out[..start]);
            part.read(pixels, width, start, &mut out[start..]);
            out.into_iter().map(f64::from).collect::<Vec<_>>()
        };
        for face in [Face::Full, Face::AverageHalf, Face::Left, Face::Right, Face::Weighted(weight)] {
            let sum: f64 = face.products(width, true).iter().map(|&(part, factor)| factor * dot(&read(part, a), &read(part, b))).sum();
            prop_assert!((sum - product(face)).abs() < 1e-6, "{face:?}");
        }
    }
}

/// The height of some mirrored bumps about a line through (x, 100) that leans by `angle`.
fn bumps(x: f32, angle: f32) -> impl Fn(u32, u32) -> f32 {
    let (sine, cosine) = angle.to_radians().sin_cos();
    move |column, row| {
        let (dx, dy) = (column as f32 - x, row as f32 - 100.0);
        let (across, down) = ((cosine * dx + sine * dy).abs(), cosine * dy - sine * dx);
        let spots = [
            (22.0, -30.0, 7.0),
            (30.0, -50.0, 4.0),
            (0.0, 0.0, 9.0),
            (14.0, 35.0, 5.0),
            (35.0, 15.0, 8.0),
            (0.0, 60.0, 6.0),
        ];
        spots
            .iter()
            .map(|(x, y, size)| {
                (-((across - x).powi(2) + (down - y).powi(2)) / (2.0 * size * size)).exp()
            })
            .sum()
    }
}

#[test]
fn the_axis_and_its_tilt_are_found_under_side_light() {
    for (x, angle) in [(120.0, 0.0), (81.5, 7.0), (160.25, -13.0)] {
        let shape = bumps(x, angle);
        let image = GrayImage::from_fn(241, 200, |column, row| {
            Luma([((1.0 - 0.7 * shape(column, row)) * (60.0 + 0.8 * column as f32)) as u8])
        });
        let axis = find_axis(&image, 20.0).unwrap();
        let expected = x - (axis.y - 100.0) * angle.to_radians().tan();
        assert!(
            (axis.x - expected).abs() < 0.7 && (axis.angle - angle).abs() < 1.0,
            "{axis:?}"
        );

        let depth = FloatImage::from_fn(241, 200, |column, row| {
            Luma([20.0 * shape(column, row) + 0.1 * column as f32])
        });
        assert!((find_range_axis(&depth, [x, 100.0], 1.0).unwrap().angle - angle).abs() < 0.5);
    }
}

#[test]
fn an_image_without_an_axis_is_an_error() {
    assert_eq!(find_axis(&GrayImage::new(50, 50), 0.0), Err(Error::Blank));
    assert!(matches!(
        find_axis(&GrayImage::new(0, 50), 0.0),
        Err(Error::Size { .. })
    ));
    let holes = FloatImage::from_pixel(50, 50, Luma([f32::NAN]));
    assert_eq!(
        [
            find_axis(&holes, 5.0),
            find_range_axis(&holes, [25.0, 25.0], 1.0)
        ],
        [Err(Error::Blank), Err(Error::Blank)]
    );
}

#[test]
fn a_moved_and_tilted_pattern_gives_its_upright_half() {
    // Blobs in mirrored pairs, as a function of the distances across and down from their middle.
    let pattern = |across: f32, down: f32| {
        let blob =
            |x: f32, y: f32| (-((across.abs() - x).powi(2) + (down - y).powi(2)) / 40.0).exp();
        60.0 + 150.0 * blob(14.0, -16.0) + 100.0 * blob(0.0, 4.0) + 120.0 * blob(9.0, 20.0)
    };
    let drawn = |shift: f32, degrees: f32| {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        symmetry::FloatImage::from_fn(100, 100, |x, y| {
            let (across, down) = (x as f32 - 49.5 - shift, y as f32 - 49.5);
            image::Luma([pattern(
                cosine * across + sine * down,
                cosine * down - sine * across,
            )])
        })
    };
    let expected = symmetry::to_ndarray(&Face::AverageHalf.of(&drawn(0.0, 0.0)));
    for (shift, degrees) in [(7.0, 12.0), (-9.5, -15.0)] {
        let image = symmetry::from_ndarray(symmetry::to_ndarray(&drawn(shift, degrees)).view());
        let errors =
            symmetry::to_ndarray(&symmetry::average_half_face(&image).unwrap()) - &expected;
        assert!(
            errors.iter().all(|error| error.abs() < 15.0),
            "{shift}, {degrees}"
        );
    }
}
