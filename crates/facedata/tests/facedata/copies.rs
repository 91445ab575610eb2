//! Near copies are one picture, and other shots are not.

use facedata::{Kind, Picture, Signature, Synthetic, originals};
use image::imageops::{FilterType, flip_horizontal, resize};
use image::{GrayImage, ImageFormat, Luma};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::encoded;

const FACES: Synthetic = Synthetic {
    people: 12,
    shots: 8,
    width: 96,
    height: 120,
    seed: 3,
};

fn grouped(images: &[GrayImage], kind: Kind) -> Vec<u64> {
    let signature = |image: &GrayImage| Signature::of(&Picture::Bytes(image.clone()), kind);
    originals(&images.iter().map(signature).collect::<Vec<_>>())
}

#[test]
fn frames_and_resaved_resized_or_mirrored_copies_join_their_original_and_nothing_else() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    // Each of these shots has another light. A generated face is so symmetric that its shots with
    // light from the left and from the right are mirror images, so each person has one of those.
    let shots: Vec<GrayImage> = (0..FACES.people)
        .flat_map(|person| [0, 5 + person % 2].map(|shot| FACES.photograph(person, shot).0))
        .collect();
    let mut images = shots.clone();
    for shot in &shots {
        let mut frame = |shift: u32, gain: f32| {
            GrayImage::from_fn(96, 120, |x, y| {
                Luma([(gain * f32::from(shot[(x.saturating_sub(shift), y)][0])
                    + random.random_range(-5.0..5.0)) as u8])
            })
        };
        images.extend([
            frame(0, 1.0),
            frame(1, 0.9),
            image::load_from_memory(&encoded(shot.clone(), ImageFormat::Jpeg))
                .unwrap()
                .into_luma8(),
            resize(shot, 48, 60, FilterType::Triangle),
            resize(shot, 250, 250, FilterType::Lanczos3),
            flip_horizontal(shot),
            flip_horizontal(&frame(1, 1.1)),
        ]);
    }
    let expected = (0..shots.len()).chain((0..shots.len()).flat_map(|shot| [shot; 7]));
    assert_eq!(
        grouped(&images, Kind::Photographs),
        expected.map(|shot| shot as u64).collect::<Vec<_>>()
    );
}

#[test]
fn a_long_burst_is_one_picture_but_only_among_photographs() {
    let shot = FACES.photograph(0, 0).0;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let frame = |_| {
        GrayImage::from_fn(96, 120, |x, y| {
            Luma([shot[(x, y)][0].saturating_add(random.random_range(0..6))])
        })
    };
    let burst: Vec<GrayImage> = (0..200).map(frame).collect();
    assert_eq!(grouped(&burst, Kind::Photographs), [0; 200]);
    assert!(grouped(&burst, Kind::Features).into_iter().eq(0..200));
}
