//! Generated faces, for trying and testing the toolkit with no data.
//!
//! A face is a surface and a reflectance, both sums of Gaussian bumps. A person fixes the bumps,
//! with a slight asymmetry; a shot adds expression, a small shift, a light and noise.

mod scanner;

use image::{GrayImage, Luma};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::random::seeded;
use crate::{FloatImage, Landmarks};

/// The height of a frame in millimetres.
const FRAME_MM: f32 = 200.0;
/// Each shot's condition, with the light's azimuth in degrees and the mouth's change.
pub(crate) const SHOTS: [(&str, f32, f32); 8] = [
    ("neutral", 0.0, 0.0),
    ("smile", 0.0, 1.0),
    ("soft-left-light", -20.0, 0.0),
    ("soft-right-light", 20.0, 0.0),
    ("frown", 0.0, -1.0),
    ("left-light", -45.0, 0.0),
    ("right-light", 45.0, 0.0),
    ("laugh", 0.0, 2.0),
];

/// A seeded generator of faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Synthetic {
    /// How many people a data set has.
    pub people: usize,
    /// How many images each has.
    pub shots: usize,
    /// The width of an image.
    pub width: u32,
    /// The height of an image, which spans 200 mm.
    pub height: u32,
    /// Chooses the people.
    pub seed: u64,
}

impl Default for Synthetic {
    fn default() -> Self {
        Self {
            people: 24,
            shots: 8,
            width: 64,
            height: 80,
            seed: 0,
        }
    }
}

/// A Gaussian bump, placed in millimetres from the nose tip with y downwards.
#[derive(Clone, Copy)]
struct Bump {
    centre: [f32; 2],
    spread: [f32; 2],
    depth: f32,
    darkness: f32,
}

/// One shot of one person, sampled on the pixel grid.
struct Surface {
    depth: FloatImage,
    reflectance: FloatImage,
    landmarks: Landmarks,
    random: Xoshiro256PlusPlus,
}

impl Synthetic {
    /// The width of a pixel.
    pub fn pixel_mm(&self) -> f32 {
        FRAME_MM / self.height.max(1) as f32
    }

    pub(crate) fn landmarks(&self, person: usize, shot: usize) -> Landmarks {
        self.layout(person, shot).2
    }

    /// One photograph, shaded by Lambert's law.
    pub fn photograph(&self, person: usize, shot: usize) -> (GrayImage, Landmarks) {
        let Surface {
            depth,
            reflectance,
            landmarks,
            mut random,
        } = self.surface(person, shot);
        let azimuth = (SHOTS[shot % SHOTS.len()].1 + random.random_range(-6.0..6.0)).to_radians();
        let (light, gain) = (
            [azimuth.sin(), -0.15, azimuth.cos()],
            random.random_range(200.0..240.0),
        );
        let at = |x: u32, y: u32| depth[(x.min(self.width - 1), y.min(self.height - 1))][0];
        let image =
            GrayImage::from_fn(self.width, self.height, |x, y| {
                let slope = [
                    at(x + 1, y) - at(x.saturating_sub(1), y),
                    at(x, y + 1) - at(x, y.saturating_sub(1)),
                ];
                let [across, down] = slope.map(|rise| rise / (2.0 * self.pixel_mm()));
                let facing = (light[2] - across * light[0] - down * light[1])
                    / (1.0 + across * across + down * down).sqrt();
                let lit = gain * reflectance[(x, y)][0] * (0.2 + 0.8 * facing.max(0.0));
                Luma([
                    (if at(x, y) > 0.0 { lit } else { 30.0 } + random.random_range(-4.0..4.0))
                        as u8,
                ])
            });
        (image, landmarks)
    }

    /// One range image in millimetres, with NaN around the head and in a few holes. As in a real
    /// scan, the head is a little turned, the lower face moves, and the depths are noisy.
    pub fn range_image(&self, person: usize, shot: usize) -> (FloatImage, Landmarks) {
        let Surface {
            depth,
            landmarks,
            mut random,
            ..
        } = self.surface(person, shot);
        let expression = SHOTS[shot % SHOTS.len()].2.abs();
        let nose = landmarks.nose.unwrap_or_default();
        let scan = scanner::scan(&depth, nose, self.pixel_mm(), expression, &mut random);
        // The head turns about its nose tip, and takes the eyes with it.
        (
            scan,
            Landmarks {
                eyes: None,
                ..landmarks
            },
        )
    }

    /// The bumps, the head's half width and height, the landmarks, and the shot's random stream.
    fn layout(
        &self,
        person: usize,
        shot: usize,
    ) -> (Vec<Bump>, [f32; 2], Landmarks, Xoshiro256PlusPlus) {
        let mut own = seeded(self.seed, (person as u64) << 32);
        let mut random = seeded(self.seed, (person as u64) << 32 | (shot as u64 + 1));
        let mut near = |value: f32, share: f32| value * (1.0 + share * own.random_range(-1.0..1.0));
        let head = [near(68.0, 0.06), near(92.0, 0.04)];
        let eye = [near(31.0, 0.08), near(-34.0, 0.08)];
        let (mouth, smile) = (
            near(34.0, 0.1),
            SHOTS[shot % SHOTS.len()].2 + random.random_range(-0.3..0.3),
        );
        // Centre, spread, depth and darkness: nose tip, ridge, eyes, brows, cheeks, mouth, chin.
        let features = [
            ([0.0, 0.0], [9.0, 8.0], 12.0, 0.0),
            ([0.0, -16.0], [6.0, 13.0], 8.0, 0.0),
            (eye, [9.0, 4.5], -5.0, 0.6),
            ([eye[0], eye[1] - near(13.0, 0.2)], [13.0, 3.0], 2.0, 0.45),
            (
                [near(38.0, 0.1), 4.0 - 3.0 * smile],
                [15.0, 14.0],
                3.5 + smile,
                0.0,
            ),
            ([0.0, mouth], [13.0, 3.5 + smile.abs()], 1.5, 0.4),
            (
                [near(17.0, 0.15) + 2.0 * smile, mouth - 3.0 * smile],
                [6.0, 3.0],
                -1.5,
                0.3,
            ),
            ([0.0, near(64.0, 0.08)], [16.0, 11.0], 6.0, 0.0),
        ];
        let marks: Vec<_> = (0..8)
            .map(|_| {
                (
                    [near(32.0, 0.8), near(80.0, 1.0) - 80.0],
                    [11.0, 11.0],
                    near(2.0, 1.0) - 2.0,
                    near(0.1, 1.0) - 0.1,
                )
            })
            .collect();
        let mut bumps = Vec::new();
        for (centre, spread, depth, darkness) in features.into_iter().chain(marks) {
            let (spread, depth, darkness) = (
                spread.map(|s| near(s, 0.15)),
                near(depth, 0.2),
                near(darkness, 0.2),
            );
            for side in if centre[0] == 0.0 {
                &[1.0][..]
            } else {
                &[-1.0, 1.0]
            } {
                let centre = [side * centre[0], centre[1]];
                bumps.push(Bump {
                    centre,
                    spread,
                    depth: near(depth, 0.06),
                    darkness: near(darkness, 0.06),
                });
            }
        }
        let shift: [f32; 2] = std::array::from_fn(|_| random.random_range(-2.0..2.0));
        let pixel = |[x, y]: [f32; 2]| {
            let middle = [self.width, self.height].map(|side| (side as f32 - 1.0) / 2.0);
            [
                middle[0] + (x + shift[0]) / self.pixel_mm(),
                middle[1] + (y + shift[1] + 4.0) / self.pixel_mm(),
            ]
        };
        let landmarks = Landmarks {
            eyes: Some([pixel([-eye[0], eye[1]]), pixel(eye)]),
            nose: Some(pixel([0.0, 0.0])),
        };
        (bumps, head, landmarks, random)
    }

    fn surface(&self, person: usize, shot: usize) -> Surface {
        let (bumps, head, landmarks, random) = self.layout(person, shot);
        let nose = landmarks.nose.unwrap_or_default();
        let millimetres = |axis: usize, pixel: u32| (pixel as f32 - nose[axis]) * self.pixel_mm();
        let mut depth = FloatImage::from_fn(self.width, self.height, |x, y| {
            let inside = 1.0
                - (millimetres(0, x) / head[0]).powi(2)
                - ((millimetres(1, y) + 4.0) / head[1]).powi(2);
            Luma([if inside > 0.0 {
                8.0 + 44.0 * inside.sqrt()
            } else {
                -100.0
            }])
        });
        let mut reflectance = FloatImage::from_pixel(self.width, self.height, Luma([0.85]));
        for bump in bumps {
            let fall = |axis: usize, pixel| match (millimetres(axis, pixel) - bump.centre[axis])
                / bump.spread[axis]
            {
                far if far.abs() > 5.0 => 0.0,
                away => (-0.5 * away * away).exp(),
            };
            let across: Vec<f32> = (0..self.width).map(|x| fall(0, x)).collect();
            let rows = depth
                .chunks_mut(across.len().max(1))
                .zip(reflectance.chunks_mut(across.len().max(1)));
            for ((depths, reflectances), down) in rows
                .zip((0..).map(|y| fall(1, y)))
                .filter(|row| row.1 > 0.0)
            {
                for ((depth, reflectance), across) in
                    depths.iter_mut().zip(reflectances).zip(&across)
                {
                    *depth += bump.depth * across * down;
                    *reflectance *= 1.0 - bump.darkness * across * down;
                }
            }
        }
        depth.iter_mut().for_each(|value| *value = value.max(0.0));
        Surface {
            depth,
            reflectance,
            landmarks,
            random,
        }
    }
}
