//! The nose tip of a range image.
//!
//! The nearest point is often the chin, the lips or the forehead. The nose is instead where the
//! surface falls away steeply to both sides and below.

use crate::filter::blur;
use crate::range::check_pixel_size;
use crate::{Error, Image, fill_holes, map_pixels, resize};

/// The search runs on pixels of about this size, smoothed over this many millimetres.
const GRID_MM: f32 = 1.28;
const SMOOTHING_MM: f32 = 2.0;
/// How far to each side, below and above a candidate its fall is measured.
const REACH_MM: [f32; 3] = [18.0, 14.0, 25.0];
/// The least that a nose stands out.
const LEAST_FALL_MM: f32 = 2.0;
/// This far below a nose there is still face, and no more than this much deeper. Below a chin
/// there is a cliff.
const MOUTH_MM: (f32, f32) = (35.0, 30.0);
/// How far from the best candidate the tip itself may be.
const TIP_MM: f32 = 5.0;

/// Finds the tip in a depth map in millimetres, with larger values nearer and NaN for no data.
pub fn find_nose(depth: &Image<f32>, pixel_mm: f32) -> Result<[f32; 2], Error> {
    check_pixel_size(pixel_mm)?;
    let grid_mm = GRID_MM.max(pixel_mm);
    let size = [depth.width(), depth.height()]
        .map(|side| ((side as f32 * pixel_mm / grid_mm).round() as u32).max(1));
    let measured = resize(
        &map_pixels(depth, |value| f32::from(value.is_finite())),
        size.into(),
    )?;
    let mut means = resize(
        &map_pixels(depth, |value| if value.is_finite() { value } else { 0.0 }),
        size.into(),
    )?;
    means
        .iter_mut()
        .zip(measured.iter())
        .for_each(|(mean, &share)| *mean = if share > 0.5 { *mean / share } else { f32::NAN });
    let grid = blur(&fill_holes(&means)?, SMOOTHING_MM / grid_mm);
    // Blurring lets a small hole count as face, but not the background.
    let coverage = blur(&measured, 3.0 * SMOOTHING_MM / grid_mm);

    let (width, height) = (grid.width() as i32, grid.height() as i32);
    let place = |x: i32, y: i32| (y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize;
    let at = |x: i32, y: i32| grid.as_raw()[place(x, y)];
    let pixels = |millimetres: f32| (millimetres / grid_mm).round() as i32;

    let [side, below, above] = REACH_MM.map(pixels);
    let mouth = pixels(MOUTH_MM.0);
    let is_within_face = |&(x, y): &(i32, i32)| {
        let around = [
            (x, y),
            (x - side, y),
            (x + side, y),
            (x, y - above),
            (x, y + mouth),
        ];
        around
            .into_iter()
            .all(|(x, y)| coverage.as_raw()[place(x, y)] > 0.4)
    };
    let prominence = |&(x, y): &(i32, i32)| {
        let fall = at(x, y) - at(x - side, y).max(at(x + side, y)).max(at(x, y + below));
        // Of two equally sharp points, the nose is the one whose ridge recedes above it.
        fall + 0.5 * (at(x, y) - at(x, y - above)).min(fall)
            - (at(x, y) - at(x, y + mouth) - MOUTH_MM.1).max(0.0)
    };
    let everywhere = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let best = everywhere
        .filter(is_within_face)
        .map(|point| (point, prominence(&point)))
        .max_by(|a, b| a.1.total_cmp(&b.1));
    let ((x, y), _) = best
        .filter(|best| best.1 >= LEAST_FALL_MM)
        .ok_or(Error::NoNose)?;

    // The middle of the top millimetre is steadier than its single highest pixel.
    let reach = pixels(TIP_MM);
    let around = (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| (x + dx, y + dy)));
    let around = around.filter(|(x, y)| (0..width).contains(x) && (0..height).contains(y));
    let top = around
        .clone()
        .map(|(x, y)| at(x, y))
        .fold(f32::MIN, f32::max);
    let sums = around.fold([0.0; 3], |[total, across, down], (x, y)| {
        let weight = (at(x, y) - top + 1.0).max(0.0);
        [
            total + weight,
            across + weight * x as f32,
            down + weight * y as f32,
        ]
    });
    let enlarge =
        |sum: f32, side: u32, small: i32| (sum / sums[0] + 0.5) * side as f32 / small as f32 - 0.5;
    Ok([
        enlarge(sums[1], depth.width(), width),
        enlarge(sums[2], depth.height(), height),
    ])
}
