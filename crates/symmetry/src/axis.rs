//! The mirror axis of a photograph.
//!
//! Side light makes the two halves differ in grey level and even in the sign of their edges, so
//! only the edges' directions are compared. A gradient g of the log image becomes z = g² / |g|²,
//! faded where g is weak. Doubling the angle makes light-to-dark equal dark-to-light, and makes
//! mirroring conjugation. The match about column s / 2 is then Re Σ z(x) z(s - x): each row
//! convolved with itself, which the Fourier transform gives for all s at once.

use image::{ImageBuffer, Luma, Primitive};
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use crate::{Error, peak_offset};

/// Larger images are shrunk by a whole factor to about this many rows or columns.
const WORKING_SIDE: f32 = 128.0;
/// Degrees between the tilts that are tried first. The best is then refined at half this step.
const TILT_STEP: f32 = 4.0;

/// A line of symmetry. (0, 0) is the centre of the top left pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Axis {
    /// Where the line is at the height `y`.
    pub x: f32,
    /// The middle of the face's height.
    pub y: f32,
    /// Degrees from upright; positive when the top leans to the image's right.
    pub angle: f32,
    /// How well the two sides match, from 0 to 1.
    pub score: f32,
}

/// Finds the mirror axis, trying tilts up to `max_tilt` degrees to each side.
pub fn find_axis<P: Primitive + Into<f32>>(
    image: &ImageBuffer<Luma<P>, Vec<P>>,
    max_tilt: f32,
) -> Result<Axis, Error> {
    let (width, height) = image.dimensions();
    if width.min(height) < 12 || width.max(height) / 20 > width.min(height) {
        return Err(Error::Size { width, height });
    }
    if !(0.0..=45.0).contains(&max_tilt) {
        return Err(Error::Tilt(max_tilt));
    }
    let factor = (width.min(height) as f32 / WORKING_SIDE).round().max(1.0) as usize;
    let edges = directions(&shrink(image, factor)).ok_or(Error::Blank)?;
    let search = Search::new(edges.width);

    let angle = if max_tilt > 0.0 {
        best_tilt(max_tilt, |tilt| search.best_column(&edges.turned(tilt)).1)
    } else {
        0.0
    };
    let upright = if angle == 0.0 {
        edges
    } else {
        edges.turned(angle)
    };
    let (column, matched) = search.best_column(&upright);
    let [x, y] = upright.source_of(angle)(column, upright.middle_of_match(column));
    let energy: f32 = upright.values.iter().map(Complex32::norm_sqr).sum();
    let enlarge =
        |at: f32, side: u32| (at + 0.5) * factor as f32 - 0.5 + (side as usize % factor / 2) as f32;
    Ok(Axis {
        x: enlarge(x, width),
        y: enlarge(y, height),
        angle,
        score: (matched / energy).clamp(0.0, 1.0),
    })
}

fn best_tilt(max_tilt: f32, matched: impl Fn(f32) -> f32) -> f32 {
    let steps = (max_tilt / TILT_STEP) as i32;
    let coarse = (-steps..=steps)
        .map(|step| step as f32 * TILT_STEP)
        .map(|tilt| (tilt, matched(tilt)));
    let (mut tilt, mut best) = coarse
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or_default();
    let step = TILT_STEP / 2.0;
    let (mut before, mut after) = (matched(tilt - step), matched(tilt + step));
    if before > best.max(after) {
        (tilt, before, best, after) = (tilt - step, matched(tilt - TILT_STEP), before, best);
    } else if after > best {
        (tilt, before, best, after) = (tilt + step, best, after, matched(tilt + TILT_STEP));
    }
    (tilt + step * peak_offset(before, best, after)).clamp(-max_tilt, max_tilt)
}

struct Grid<T> {
    values: Vec<T>,
    width: usize,
    height: usize,
}

/// Sums blocks of `factor` x `factor` pixels, leaving out an equal rim on both sides.
fn shrink<P: Primitive + Into<f32>>(
    image: &ImageBuffer<Luma<P>, Vec<P>>,
    factor: usize,
) -> Grid<f32> {
    let [full_width, full_height] = [image.width() as usize, image.height() as usize];
    let (width, height) = (full_width / factor, full_height / factor);
    let mut values = vec![0.0; width * height];
    let rows = image
        .chunks_exact(full_width)
        .skip(full_height % factor / 2)
        .take(height * factor);
    for (y, row) in rows.enumerate() {
        let blocks = row[full_width % factor / 2..].chunks_exact(factor);
        for (sum, block) in values[y / factor * width..][..width].iter_mut().zip(blocks) {
            *sum += block.iter().map(|&pixel| pixel.into()).sum::<f32>();
        }
    }
    Grid {
        values,
        width,
        height,
    }
}

impl<
    T: Copy
        + Default
        + std::ops::AddAssign
        + std::ops::Sub<Output = T>
        + std::ops::Mul<f32, Output = T>,
> Grid<T>
{
    /// The mean over a square of this radius, with the edges repeated.
    fn blurred(&self, radius: usize) -> Self {
        self.blurred_down_and_transposed(radius)
            .blurred_down_and_transposed(radius)
    }

    fn blurred_down_and_transposed(&self, radius: usize) -> Self {
        let row = |y: usize| {
            &self.values[y.saturating_sub(radius).min(self.height - 1) * self.width..][..self.width]
        };
        let (mut sums, mut values) = (
            vec![T::default(); self.width],
            vec![T::default(); self.values.len()],
        );
        (0..=2 * radius).for_each(|y| {
            sums.iter_mut()
                .zip(row(y))
                .for_each(|(sum, &value)| *sum += value)
        });
        let share = 1.0 / (2 * radius + 1) as f32;
        for y in 0..self.height {
            values[y..]
                .iter_mut()
                .step_by(self.height)
                .zip(&sums)
                .for_each(|(out, &sum)| *out = sum * share);
            let changes = row(y + 2 * radius + 1).iter().zip(row(y));
            sums.iter_mut()
                .zip(changes)
                .for_each(|(sum, (&entering, &leaving))| *sum += entering - leaving);
        }
        Self {
            values,
            width: self.height,
            height: self.width,
        }
    }
}

/// The doubled edge directions less their local mean, or nothing if there are no edges. Long
/// straight edges match about any axis, and the local mean holds them.
fn directions(image: &Grid<f32>) -> Option<Grid<Complex32>> {
    let &Grid { width, height, .. } = image;
    let (least, most) = image
        .values
        .iter()
        .fold((f32::MAX, f32::MIN), |(a, b), &v| (a.min(v), b.max(v)));
    if !(most > least && image.values.iter().all(|value| value.is_finite())) {
        return None;
    }
    // The offset keeps the noise of dark regions from becoming strong edges.
    let offset = 0.15 * (most - least);
    let logs = image
        .values
        .iter()
        .map(|value| (value - least + offset).ln());
    let mut smooth = Grid {
        values: logs.collect(),
        width,
        height,
    }
    .blurred(1);
    // Broad shading moves with the light, and would drag the axis along.
    let shading = smooth.blurred(width.min(height) / 24 + 1);
    smooth
        .values
        .iter_mut()
        .zip(shading.values)
        .for_each(|(value, shading)| *value -= shading);
    let mut values = vec![Complex32::default(); width * height];
    for y in 1..height - 1 {
        for at in y * width + 1..(y + 1) * width - 1 {
            let smooth = &smooth.values;
            values[at] = Complex32::new(
                smooth[at + 1] - smooth[at - 1],
                smooth[at + width] - smooth[at - width],
            );
        }
    }
    let typical = values.iter().map(|g| g.norm_sqr().sqrt()).sum::<f32>() / values.len() as f32;
    let fade = (0.7 * typical).powi(2).max(f32::MIN_POSITIVE);
    values
        .iter_mut()
        .for_each(|g| *g = *g * *g / (g.norm_sqr() + fade));
    let mut edges = Grid {
        values,
        width,
        height,
    };
    let means = edges.blurred(width.min(height) / 6 + 1);
    edges
        .values
        .iter_mut()
        .zip(means.values)
        .for_each(|(value, mean)| *value -= mean);
    edges
        .values
        .iter()
        .any(|value| value.norm_sqr() > 1e-6)
        .then_some(edges)
}

impl Grid<Complex32> {
    /// Where a point of the grid, turned to undo a tilt of `angle`, came from.
    fn source_of(&self, angle: f32) -> impl Fn(f32, f32) -> [f32; 2] {
        let (sine, cosine) = angle.to_radians().sin_cos();
        let [mid_x, mid_y] = [self.width, self.height].map(|side| (side - 1) as f32 / 2.0);
        move |x, y| {
            [
                mid_x + cosine * (x - mid_x) - sine * (y - mid_y),
                mid_y + sine * (x - mid_x) + cosine * (y - mid_y),
            ]
        }
    }

    /// Resamples with a quadratic B-spline, which blurs every tilt alike. A linear kernel would
    /// leave the upright grid sharper than the others, and so favour it.
    fn turned(&self, angle: f32) -> Self {
        let (source, phase) = (
            self.source_of(angle),
            Complex32::cis(-2.0 * angle.to_radians()),
        );
        let taps = |at: f32, side: usize| {
            let nearest = (at + 0.5) as usize;
            let off = at - nearest as f32;
            let weights = [
                0.5 * (0.5 - off) * (0.5 - off),
                0.75 - off * off,
                0.5 * (0.5 + off) * (0.5 + off),
            ];
            (nearest >= 1 && nearest + 1 < side).then(|| (nearest - 1, weights))
        };
        let mut values = vec![Complex32::default(); self.values.len()];
        for (y, row) in values.chunks_exact_mut(self.width).enumerate() {
            for (x, out) in row.iter_mut().enumerate() {
                let [x, y] = source(x as f32, y as f32);
                let Some(((left, across), (top, down))) =
                    taps(x, self.width).zip(taps(y, self.height))
                else {
                    continue;
                };
                let along = |row: usize| {
                    let three = &self.values[(top + row) * self.width + left..][..3];
                    (three[0] * across[0] + three[1] * across[1] + three[2] * across[2]) * down[row]
                };
                *out = (along(0) + along(1) + along(2)) * phase;
            }
        }
        Self { values, ..*self }
    }

    /// The mean height of the rows, each weighted by how well it matches about `column`.
    fn middle_of_match(&self, column: f32) -> f32 {
        let twice = (2.0 * column).round() as usize;
        let span = twice.saturating_sub(self.width - 1)..twice.min(self.width - 1) + 1;
        let (mut total, mut moment) = (0.0, 0.0);
        for (y, row) in self.values.chunks_exact(self.width).enumerate() {
            let weight = span
                .clone()
                .map(|x| (row[x] * row[twice - x]).re)
                .sum::<f32>()
                .max(0.0);
            (total, moment) = (total + weight, moment + weight * y as f32);
        }
        if total > 0.0 {
            moment / total
        } else {
            (self.height - 1) as f32 / 2.0
        }
    }
}

struct Search {
    forward: std::sync::Arc<dyn Fft<f32>>,
}

impl Search {
    fn new(width: usize) -> Self {
        Self {
            forward: FftPlanner::new().plan_fft_forward((2 * width).next_multiple_of(64)),
        }
    }

    /// The column about which the rows match best, and that match.
    fn best_column(&self, edges: &Grid<Complex32>) -> (f32, f32) {
        let length = self.forward.len();
        let zeros = |count| vec![Complex32::default(); count];
        let (mut total, mut spectrum) = (zeros(length), zeros(length));
        let mut scratch = zeros(self.forward.get_inplace_scratch_len());
        for row in edges.values.chunks_exact(edges.width) {
            spectrum[..row.len()].copy_from_slice(row);
            spectrum[row.len()..].fill(Complex32::default());
            self.forward
                .process_with_scratch(&mut spectrum, &mut scratch);
            total
                .iter_mut()
                .zip(&spectrum)
                .for_each(|(total, value)| *total += value * value);
        }
        // The real part of an inverse transform is that of the conjugate's forward transform.
        total
            .iter_mut()
            .for_each(|value| *value = value.conj() / length as f32);
        self.forward.process_with_scratch(&mut total, &mut scratch);
        let best = (1..2 * edges.width - 2)
            .max_by(|&a, &b| total[a].re.total_cmp(&total[b].re))
            .unwrap_or(1);
        (
            (best as f32 + peak_offset(total[best - 1].re, total[best].re, total[best + 1].re))
                / 2.0,
            total[best].re,
        )
    }
}
