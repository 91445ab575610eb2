//! The nose tip of a range image.
//!
//! The nearest point is often the chin, the lips, the forehead or the hair. The nose is instead
//! where the surface around has the shape of the middle of a face, and falls away steeply to both
//! sides and below.

mod shape;

use self::shape::FaceShape;
use crate::filter::blur;
use crate::range::check_pixel_size;
use crate::{Error, Image, fill_holes, map_pixels, resize};

/// The search runs on pixels of about this size, smoothed over this many millimetres.
const GRID_MM: f32 = 1.28;
const SMOOTHING_MM: f32 = 2.0;
/// How far to each side, below and above a candidate its fall is measured.
const SIDE_MM: f32 = 18.0;
const BELOW_MM: f32 = 14.0;
const ABOVE_MM: f32 = 25.0;
/// The least that a nose stands out of the surface to its sides.
const LEAST_FALL_MM: f32 = 2.0;
/// This far below a nose there is still face, and no more than this much deeper. Below a chin
/// there is a cliff.
const MOUTH_MM: f32 = 35.0;
const MOUTH_DEPTH_MM: f32 = 30.0;
/// The fall adds so much to the shape's correlation for each millimetre, up to so many.
const FALL_WEIGHT: f32 = 0.01;
const MOST_FALL_MM: f32 = 12.0;
/// The least that both must come to.
const LEAST_LIKENESS: f32 = 0.5;
/// How far from the best candidate the tip itself may be.
const TIP_MM: f32 = 5.0;

/// Finds the tip in a depth map in millimetres, with larger values nearer and NaN for no data.
pub fn find_nose(depth: &Image<f32>, pixel_mm: f32) -> Result<[f32; 2], Error> {
    check_pixel_size(pixel_mm)?;
    let surface = Surface::of(depth, pixel_mm)?;
    let shape = FaceShape::new();
    let mut best = None;
    let mut highest = LEAST_LIKENESS;
    for point in surface.points().filter(|&point| surface.may_be_nose(point)) {
        let correlation = shape.correlation(|[x, y]| surface.depth(point, x, y));
        let likeness =
            correlation + FALL_WEIGHT * surface.fall(point).clamp(-MOST_FALL_MM, MOST_FALL_MM);
        if likeness > highest {
            best = Some(point);
            highest = likeness;
        }
    }
    let [x, y] = surface.summit(best.ok_or(Error::NoNose)?);
    let enlarge =
        |place: f32, side: u32, small: u32| (place + 0.5) * side as f32 / small as f32 - 0.5;
    Ok([
        enlarge(x, depth.width(), surface.depths.width()),
        enlarge(y, depth.height(), surface.depths.height()),
    ])
}

/// A pixel of a [`Surface`].
type Point = [i32; 2];

/// A depth map on the search's grid, smooth and without holes.
struct Surface {
    depths: Image<f32>,
    /// The share of the pixels around each that had data.
    coverage: Image<f32>,
    pixel_mm: f32,
}

impl Surface {
    fn of(depth: &Image<f32>, pixel_mm: f32) -> Result<Self, Error> {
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
        for (mean, &share) in means.iter_mut().zip(measured.iter()) {
            *mean = if share > 0.5 { *mean / share } else { f32::NAN };
        }
        Ok(Self {
            depths: blur(&fill_holes(&means)?, SMOOTHING_MM / grid_mm),
            // Blurring lets a small hole count as face, but not the background.
            coverage: blur(&measured, 3.0 * SMOOTHING_MM / grid_mm),
            pixel_mm: grid_mm,
        })
    }

    /// Points about as far apart as the surface is smoothed.
    fn points(&self) -> impl Iterator<Item = Point> {
        let step = (SMOOTHING_MM / self.pixel_mm).round().max(1.0) as usize;
        let columns = (0..self.depths.width() as i32).step_by(step);
        let rows = (0..self.depths.height() as i32).step_by(step);
        rows.flat_map(move |y| columns.clone().map(move |x| [x, y]))
    }

    fn pixels(&self, millimetres: f32) -> i32 {
        (millimetres / self.pixel_mm + 0.5f32.copysign(millimetres)) as i32
    }

    /// The pixel so many millimetres across and down from a point, or the nearest at the edge.
    fn beside(&self, [x, y]: Point, across: f32, down: f32) -> (u32, u32) {
        let within = |place: i32, side: u32| place.clamp(0, side as i32 - 1) as u32;
        (
            within(x + self.pixels(across), self.depths.width()),
            within(y + self.pixels(down), self.depths.height()),
        )
    }

    fn depth(&self, point: Point, across: f32, down: f32) -> f32 {
        self.depths[self.beside(point, across, down)][0]
    }

    /// Whether a point is on a ridge, with face all around it. A tilt changes neither.
    fn may_be_nose(&self, point: Point) -> bool {
        let above_sides = |reach: f32| {
            self.depth(point, 0.0, 0.0)
                - self
                    .depth(point, -reach, 0.0)
                    .midpoint(self.depth(point, reach, 0.0))
        };
        let around = [
            [0.0, 0.0],
            [-SIDE_MM, 0.0],
            [SIDE_MM, 0.0],
            [0.0, -ABOVE_MM],
            [0.0, MOUTH_MM],
        ];
        above_sides(SIDE_MM) > LEAST_FALL_MM
            && above_sides(SIDE_MM / 2.0) > LEAST_FALL_MM / 4.0
            && around
                .into_iter()
                .all(|[across, down]| self.coverage[self.beside(point, across, down)][0] > 0.4)
    }

    /// How far the surface falls away from a point as it does from a nose tip, in millimetres.
    fn fall(&self, point: Point) -> f32 {
        let fall_to = |across, down| self.depth(point, 0.0, 0.0) - self.depth(point, across, down);
        let least = fall_to(-SIDE_MM, 0.0)
            .min(fall_to(SIDE_MM, 0.0))
            .min(fall_to(0.0, BELOW_MM));
        // Of two equally sharp points, the nose is the one whose ridge recedes above it.
        least + 0.5 * fall_to(0.0, -ABOVE_MM).min(least)
            - (fall_to(0.0, MOUTH_MM) - MOUTH_DEPTH_MM).max(0.0)
    }

    /// The middle of the top millimetre near a point, which is steadier than the single highest pixel.
    fn summit(&self, [x, y]: Point) -> [f32; 2] {
        let reach = self.pixels(TIP_MM);
        let mut around = Vec::new();
        for row in (y - reach).max(0)..=y + reach {
            for column in (x - reach).max(0)..=x + reach {
                let pixel = self.depths.get_pixel_checked(column as u32, row as u32);
                around.extend(pixel.map(|depth| ([column as f32, row as f32], depth[0])));
            }
        }
        let top = around
            .iter()
            .map(|(_, depth)| *depth)
            .fold(f32::MIN, f32::max);
        let weight = |depth: f32| (depth - top + 1.0).max(0.0);
        let total: f32 = around.iter().map(|(_, depth)| weight(*depth)).sum();
        [0, 1].map(|axis| {
            around
                .iter()
                .map(|(place, depth)| place[axis] * weight(*depth))
                .sum::<f32>()
                / total
        })
    }
}
