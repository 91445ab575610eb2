//! The mirror axis of a range image.

use crate::{Axis, Error, FloatImage, peak_offset};

/// Rolls up to this many degrees to each side are tried, a degree apart.
const MAX_ROLL: i32 = 20;
/// The compared region in millimetres: to each side of the axis, and above and below the tip.
const REACH: (i32, i32, i32) = (40, 60, 50);
const SPACING_MM: usize = 2;

/// Finds the roll of the mirror axis through the `nose` tip of a depth map in millimetres.
///
/// A turned head adds a ramp to the difference between the sides, so each roll is judged by what
/// is left of that difference after the best ramp is removed.
pub fn find_range_axis(depth: &FloatImage, nose: [f32; 2], pixel_mm: f32) -> Result<Axis, Error> {
    let mismatch = |roll: i32| {
        let (sine, cosine) = (roll as f32).to_radians().sin_cos();
        let at = |across: f32, down: f32| {
            let offset = [cosine * across - sine * down, sine * across + cosine * down];
            interpolate(
                depth,
                nose[0] + offset[0] / pixel_mm,
                nose[1] + offset[1] / pixel_mm,
            )
        };
        let mut pairs = Vec::new();
        for down in (-REACH.1..=REACH.2)
            .step_by(SPACING_MM)
            .map(|down| down as f32)
        {
            for across in (1..=REACH.0)
                .step_by(SPACING_MM)
                .map(|across| across as f32)
            {
                pairs.extend(
                    at(across, down)
                        .zip(at(-across, down))
                        .map(|(a, b)| (across, a - b, a + b)),
                );
            }
        }
        let mean = |value: &dyn Fn(&(f32, f32, f32)) -> f32| {
            pairs.iter().map(value).sum::<f32>() / pairs.len() as f32
        };
        let ramp = mean(&|pair| pair.0 * pair.1) / mean(&|pair| pair.0 * pair.0);
        let level = mean(&|pair| pair.2);
        mean(&|pair| (pair.1 - ramp * pair.0).powi(2)) / mean(&|pair| (pair.2 - level).powi(2))
    };
    let mismatches: Vec<f32> = (-MAX_ROLL..=MAX_ROLL).map(mismatch).collect();
    let measured = (0..mismatches.len()).filter(|&at| mismatches[at].is_finite());
    let best = measured
        .min_by(|&a, &b| mismatches[a].total_cmp(&mismatches[b]))
        .ok_or(Error::Blank)?;
    let around = mismatches
        .get(best.wrapping_sub(1))
        .zip(mismatches.get(best + 1));
    let offset = around.map_or(0.0, |(before, after)| {
        peak_offset(-before, -mismatches[best], -after)
    });
    let (angle, score) = (
        best as f32 - MAX_ROLL as f32 + offset,
        (1.0 - mismatches[best].sqrt()).max(0.0),
    );
    Ok(Axis {
        x: nose[0],
        y: nose[1],
        angle,
        score,
    })
}

/// The bilinear depth at a point, if its four pixels have data.
fn interpolate(depth: &FloatImage, x: f32, y: f32) -> Option<f32> {
    let along = |y: u32| {
        let [left, right] =
            [x as u32, (x as u32).saturating_add(1)].map(|x| depth.get_pixel_checked(x, y));
        Some(left?[0] + x.fract() * (right?[0] - left?[0]))
    };
    let (top, bottom) = (along(y as u32)?, along((y as u32).saturating_add(1))?);
    Some(top + y.fract() * (bottom - top)).filter(|value| x >= 0.0 && y >= 0.0 && value.is_finite())
}
