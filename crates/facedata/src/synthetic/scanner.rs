//! What happens to a head's surface on its way through a range scanner.

use image::Luma;
use image::imageops::interpolate_bilinear;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::FloatImage;

/// The most that a sitter turns, nods and leans their head, in degrees.
const POSE_DEGREES: f32 = 5.0;
/// The most that a part of the lower face moves in a neutral face, and for each unit of expression.
const MOVEMENT_MM: [f32; 2] = [1.0, 2.5];
/// Where the face moves, from the nose tip: both cheeks, the mouth and the chin.
const MOVING_PARTS_MM: [[f32; 2]; 4] = [[-35.0, 15.0], [35.0, 15.0], [0.0, 34.0], [0.0, 62.0]];
const MOVING_SPREAD_MM: f32 = 18.0;
/// The most that a depth is off.
const NOISE_MM: f32 = 1.0;
/// One pixel in so many is a hole, and as many are spikes of up to so much.
const FLAWED_ONE_IN: u32 = 500;
const SPIKE_MM: f32 = 30.0;

/// A scan of `surface`, which is 0 around the head.
pub(super) fn scan(
    surface: &FloatImage,
    nose: [f32; 2],
    pixel_mm: f32,
    expression: f32,
    random: &mut Xoshiro256PlusPlus,
) -> FloatImage {
    let mut up_to = |most: f32| most * random.random_range(-1.0..1.0f32);
    let [yaw, pitch, roll] = [POSE_DEGREES; 3].map(|most| up_to(most).to_radians());
    let movements = MOVING_PARTS_MM.map(|_| up_to(MOVEMENT_MM[0] + expression * MOVEMENT_MM[1]));
    let depth_at = |[x, y]: [f32; 2]| {
        let pixel = interpolate_bilinear(surface, nose[0] + x / pixel_mm, nose[1] + y / pixel_mm);
        pixel.map_or(0.0, |Luma([depth])| depth)
    };
    let tip = depth_at([0.0, 0.0]);

    FloatImage::from_fn(surface.width(), surface.height(), |column, row| {
        let across = (column as f32 - nose[0]) * pixel_mm;
        let down = (row as f32 - nose[1]) * pixel_mm;
        // For small angles, a roll shears both ways, and a turn shifts each point by its depth.
        let [x, y] = [across + roll * down, down - roll * across];
        let behind_tip = tip - depth_at([x, y]);
        let seen = [x - yaw * behind_tip, y - pitch * behind_tip];
        if depth_at(seen) <= 0.0 {
            return Luma([f32::NAN]);
        }
        let mut depth = depth_at(seen) + yaw * x + pitch * y;
        for ([part_x, part_y], movement) in MOVING_PARTS_MM.into_iter().zip(movements) {
            let away = (seen[0] - part_x).hypot(seen[1] - part_y) / MOVING_SPREAD_MM;
            depth += movement * (-0.5 * away * away).exp();
        }
        Luma([match random.random_range(0..FLAWED_ONE_IN) {
            0 => f32::NAN,
            1 => depth + random.random_range(-SPIKE_MM..SPIKE_MM),
            _ => depth + random.random_range(-NOISE_MM..NOISE_MM),
        }])
    })
}
