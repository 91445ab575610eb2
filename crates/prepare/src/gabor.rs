//! Gabor magnitudes, pooled over cells.
//!
//! A filter is a round Gaussian g times a wave, less the multiple of g that makes it blind to a
//! constant. It separates into a row and a column filter, each with an even (cosine) and an odd
//! (sine) part. The four real products serve both the direction θ and its mirror image π - θ.

use std::f32::consts::{PI, TAU};

use image::GrayImage;

use crate::cells::Cells;
use crate::filter::{Plane, Taps};
use crate::sealed::Sealed;
use crate::{Error, Image, Level, check_size, map_pixels, vectorized};

const WAVELENGTHS: [f32; 3] = [3.0, 6.0, 12.0];
/// The Gaussian's deviation in wavelengths (0.56 gives a bandwidth of one octave), and the
/// deviations after which it is cut off.
const SPREAD: (f32, f32) = (0.56, 2.5);
const DIRECTIONS: usize = 8;
const CHANNELS: usize = WAVELENGTHS.len() * DIRECTIONS;
/// A cell's width and height.
const CELL: (usize, usize) = (4, 4);
/// The deviation of a cell's Gaussian window across the face. It is wider than the cell because a
/// turning head moves features sideways.
const POOLING: f32 = 2.5;

/// One wave along one axis.
#[derive(Clone, Debug)]
struct Wave {
    cosine: Taps,
    /// Nothing for a wave of frequency 0.
    sine: Option<Taps>,
    /// The cosine part's response to a constant.
    level: f32,
}

impl Wave {
    fn parts(&self) -> [Option<&Taps>; 2] {
        [Some(&self.cosine), self.sine.as_ref()]
    }
}

/// A bank of 24 filters: wavelengths of 3, 6 and 12 pixels in 8 directions.
#[derive(Clone, Debug)]
pub struct Gabor {
    /// For each wavelength, the waves of frequency cos(k π / 8) / wavelength for k = 0 to 4.
    scales: Vec<Vec<Wave>>,
}

impl Default for Gabor {
    fn default() -> Self {
        let scale = |wavelength: f32| {
            let sigma = SPREAD.0 * wavelength;
            let bell = Taps::gaussian(sigma, (SPREAD.1 * sigma).ceil() as usize);
            let wave = |step: usize| {
                let moving = step < DIRECTIONS / 2;
                let frequency = if moving {
                    TAU / wavelength * (PI * step as f32 / DIRECTIONS as f32).cos()
                } else {
                    0.0
                };
                let taps = |odd: bool, shape: fn(f32) -> f32| {
                    let weights = bell
                        .weights
                        .iter()
                        .enumerate()
                        .map(|(at, weight)| weight * shape(frequency * at as f32));
                    Taps {
                        weights: weights.collect(),
                        odd,
                    }
                };
                let cosine = taps(false, f32::cos);
                let level = 2.0 * cosine.weights.iter().sum::<f32>() - cosine.weights[0];
                Wave {
                    cosine,
                    sine: moving.then(|| taps(true, f32::sin)),
                    level,
                }
            };
            (0..=DIRECTIONS / 2).map(wave).collect()
        };
        Self {
            scales: WAVELENGTHS.map(scale).into(),
        }
    }
}

impl Gabor {
    /// The number of filters, and of values in each cell of the features.
    pub const CHANNELS: usize = CHANNELS;

    /// The magnitude of each filter's response, by wavelength and then by direction. Direction k
    /// is the wave that runs at k π / 8 from the x axis towards the y axis.
    pub fn magnitudes<P: Level>(&self, image: &Image<P>) -> Result<Vec<Image<f32>>, Error> {
        check_size(image.dimensions(), 1)?;
        let mut all = vec![Image::new(0, 0); CHANNELS];
        self.for_each_magnitude(image, |channel, plane| all[channel] = plane.to_image());
        Ok(all)
    }

    /// The magnitudes, pooled over cells of 4 x 4 pixels. Each cell's 24 values are square-rooted
    /// and scaled to a length of 512, which leaves its texture and not its contrast. The result
    /// has a row for each row of cells, and mirrors when the face does.
    pub fn features<P: Level>(&self, image: &Image<P>) -> Result<GrayImage, Error> {
        check_size(image.dimensions(), 2 * CELL.0 as u32)?;
        if let Some(lowered) = without_offset(image) {
            return self.features(&lowered);
        }
        let (width, height) = (image.width() as usize, image.height() as usize);
        let cells = Cells {
            columns: width / (2 * CELL.0) * 2,
            rows: height / CELL.1,
            width: CELL.0,
            height: CELL.1,
            image: (width, height),
        };

        // Summed down each cell first, with the channels innermost, so that pooling vectorises.
        let mut bands = vec![[0.0; CHANNELS]; cells.rows * width];
        self.for_each_magnitude(image, |channel, plane| {
            for (row, band) in bands.chunks_exact_mut(width).enumerate() {
                let line =
                    |line: usize| &plane.values[(cells.top(row) + line) * plane.stride..][..width];
                for ((((out, a), b), c), d) in band
                    .iter_mut()
                    .zip(line(0))
                    .zip(line(1))
                    .zip(line(2))
                    .zip(line(3))
                {
                    out[channel] = a + b + c + d;
                }
            }
        });
        let window: Vec<f32> = (0..(3.0 * POOLING) as usize)
            .map(|step| (-0.5 * ((step as f32 + 0.5) / POOLING).powi(2)).exp())
            .collect();
        // Rounding in the filters leaves about 1e-7 of a flat region's level, which is no texture.
        let floor = 1e-4
            * image.iter().fold(f32::MIN_POSITIVE, |most, &level| {
                most.max(level.into().abs())
            });
        let mut levels = vec![[0u8; CHANNELS]; cells.rows * cells.columns];
        vectorized(
            #[inline(always)]
            || {
                for (cell, out) in levels.iter_mut().enumerate() {
                    let band = &bands[cell / cells.columns * width..][..width];
                    let middle = cells.left(cell % cells.columns) + CELL.0 / 2;
                    let mut sums = [floor; CHANNELS];
                    for (step, weight) in window.iter().enumerate() {
                        let [before, after] = [middle.wrapping_sub(step + 1), middle + step]
                            .map(|x| band.get(x).unwrap_or(&[0.0; CHANNELS]));
                        (0..CHANNELS).for_each(|channel| {
                            sums[channel] += weight * (before[channel] + after[channel])
                        });
                    }
                    let total = sums.iter().map(|&sum| f64::from(sum)).sum::<f64>() as f32;
                    for (out, sum) in out.iter_mut().zip(sums) {
                        *out = u8::nearest((512.0 * (sum / total).sqrt()).min(255.0));
                    }
                }
            },
        );
        let twins: [usize; CHANNELS] = std::array::from_fn(|channel| {
            channel / DIRECTIONS * DIRECTIONS + (DIRECTIONS - channel % DIRECTIONS) % DIRECTIONS
        });
        Ok(cells.arrange(levels.as_flattened(), &twins))
    }

    fn for_each_magnitude<P: Level>(&self, image: &Image<P>, mut visit: impl FnMut(usize, &Plane)) {
        let [mut rows, mut mean, mut magnitude] = <[Plane; 3]>::default();
        // By the part along the rows, then by the part along the columns: cosine first.
        let mut parts = <[[Plane; 2]; 2]>::default();
        for (scale, waves) in self.scales.iter().enumerate() {
            let still = &waves[DIRECTIONS / 2].cosine;
            let wide = Plane::widened(image, still.weights.len() - 1);
            wide.along_rows(still, &mut rows);
            rows.along_columns(still, &mut mean);
            magnitude.reshape(&mean, mean.height);
            for (step, (across, down)) in waves.iter().zip(waves.iter().rev()).enumerate() {
                for (row_taps, parts) in across.parts().into_iter().zip(&mut parts) {
                    row_taps
                        .into_iter()
                        .for_each(|taps| wide.along_rows(taps, &mut rows));
                    for (taps, part) in down.parts().into_iter().zip(parts) {
                        match row_taps.and(taps) {
                            Some(taps) => rows.along_columns(taps, part),
                            None => {
                                part.values.clear();
                                part.reshape(&mean, mean.height);
                            }
                        }
                    }
                }
                let twin = (step % (DIRECTIONS / 2) != 0).then_some((DIRECTIONS - step, -1.0));
                for (direction, sign) in [(step, 1.0)].into_iter().chain(twin) {
                    combine(
                        &parts,
                        &mean.values,
                        across.level * down.level,
                        sign,
                        &mut magnitude.values,
                    );
                    visit(scale * DIRECTIONS + direction, &magnitude);
                }
            }
        }
    }
}

/// The image less its least value, if it is floats whose texture would drown in their level.
fn without_offset<P: Level>(image: &Image<P>) -> Option<Image<f32>> {
    if size_of::<P>() == 1 {
        return None;
    }
    let (least, most) = image.iter().fold((f32::MAX, f32::MIN), |(a, b), &v| {
        (a.min(v.into()), b.max(v.into()))
    });
    // Less than a millionth of the level is rounding, and no texture.
    let share = (most - least) / least.abs();
    (1e-6..0.01)
        .contains(&share)
        .then(|| map_pixels(image, |level| level.into() - least))
}

/// The magnitude of the response. `sign` is -1 for the mirrored direction.
fn combine(
    [[cos_cos, cos_sin], [sin_cos, sin_sin]]: &[[Plane; 2]; 2],
    mean: &[f32],
    level: f32,
    sign: f32,
    out: &mut [f32],
) {
    vectorized(
        #[inline(always)]
        move || {
            let reals = cos_cos.values.iter().zip(mean).zip(&sin_sin.values);
            let imaginaries = cos_sin.values.iter().zip(&sin_cos.values);
            for ((out, ((cos_cos, mean), sin_sin)), (cos_sin, sin_cos)) in
                out.iter_mut().zip(reals).zip(imaginaries)
            {
                let (real, imaginary) = (
                    cos_cos - level * mean - sign * sin_sin,
                    cos_sin + sign * sin_cos,
                );
                *out = (real * real + imaginary * imaginary).sqrt();
            }
        },
    );
}
