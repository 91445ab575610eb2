//! Normalising the light.

use image::GrayImage;

use crate::filter::blur;
use crate::sealed::Sealed;
use crate::{Error, Image, Level, check_size, map_pixels};

/// Histogram equalisation to 64 levels from 0 to 255, as MATLAB's `histeq` defines it. Floats are
/// first stretched over 256 levels.
///
/// With N pixels, histogram h and cumulative count C, level k goes to the first j from 0 to 63 for
/// which (j + 1) N / 64 - C(k) + h(k) / 2 is not negative. The last term is 0 for k = 0 and 255.
pub fn equalize<P: Level>(image: &Image<P>) -> GrayImage {
    let stretched;
    let levels: &[u8] = if size_of::<P>() == 1 {
        bytemuck::cast_slice(image.as_raw())
    } else {
        let (least, most) = image.iter().fold((f32::MAX, f32::MIN), |(a, b), &v| {
            (a.min(v.into()), b.max(v.into()))
        });
        stretched = map_pixels(image, |level| {
            u8::nearest((level.into() - least) * 255.0 / (most - least).max(f32::MIN_POSITIVE))
        });
        &stretched
    };
    // Four histograms, so that a run of equal pixels does not wait on one counter.
    let mut counts = [[0u32; 256]; 4];
    let (runs, rest) = levels.as_chunks::<16>();
    runs.iter()
        .for_each(|run| (0..16).for_each(|at| counts[at % 4][usize::from(run[at])] += 1));
    rest.iter()
        .for_each(|&level| counts[0][usize::from(level)] += 1);

    let (total, mut reached, mut target) = (levels.len() as u64, 0, 0);
    let table: [u8; 256] = std::array::from_fn(|level| {
        let count: u64 = counts.iter().map(|counts| u64::from(counts[level])).sum();
        reached += count;
        let slack = if level == 0 || level == 255 {
            0
        } else {
            32 * count
        };
        while (target + 1) * total + slack < 64 * reached {
            target += 1;
        }
        ((target * 255 + 31) / 63) as u8
    });
    let mut out = GrayImage::new(image.width(), image.height());
    for (out, &level) in out.iter_mut().zip(levels) {
        *out = table[usize::from(level)];
    }
    out
}

/// log(x / mean + 0.02), which turns a change of light into something added. The offset limits
/// the noise of shadows, and dividing by the mean makes the exposure irrelevant.
pub fn logarithm<P: Level>(image: &Image<P>) -> Image<f32> {
    let mean = image
        .iter()
        .map(|&level| f64::from(level.into().max(0.0)))
        .sum::<f64>()
        / image.len() as f64;
    let log = |level: f32| (level.max(0.0) / (mean as f32).max(f32::MIN_POSITIVE) + 0.02).ln();
    if size_of::<P>() == 1 {
        let table: [f32; 256] = std::array::from_fn(|level| log(level as f32));
        return map_pixels(image, |level| {
            table[usize::from(bytemuck::bytes_of(&level)[0])]
        });
    }
    map_pixels(image, |level| log(level.into()))
}

/// Tan and Triggs's normalisation with their settings: a gamma of 0.2, a difference of Gaussians
/// of 1 and 2 pixels, and contrast equalisation with α = 0.1 and τ = 10. The range -τ to τ
/// becomes 0 to 255.
pub fn tan_triggs<P: Level>(image: &Image<P>) -> Result<GrayImage, Error> {
    const ALPHA: f32 = 0.1;
    const TAU: f32 = 10.0;
    check_size(image.dimensions(), 1)?;
    let compressed = map_pixels(image, |level| level.into().max(0.0).powf(0.2));
    let mut band = blur(&compressed, 1.0);
    // What the filters leave of a flat region is rounding, which must not be stretched.
    let difference = |fine: f32, coarse: f32| {
        if (fine - coarse).abs() > 1e-5 * fine {
            fine - coarse
        } else {
            0.0
        }
    };
    band.iter_mut()
        .zip(blur(&compressed, 2.0).iter())
        .for_each(|(fine, &coarse)| *fine = difference(*fine, coarse));

    // Both stages divide by a mean of |x|^α, so the powers are taken once.
    let powers = map_pixels(&band, |value| value.abs().powf(ALPHA));
    let mean_below = |cap: f32| {
        powers
            .iter()
            .map(|&power| f64::from(power.min(cap)))
            .sum::<f64>()
            / powers.len() as f64
    };
    let capped = mean_below(TAU.powf(ALPHA) * mean_below(f32::INFINITY) as f32);
    let scale = (capped.powf(1.0 / f64::from(ALPHA)) as f32).max(f32::MIN_POSITIVE);
    Ok(map_pixels(&band, |value| {
        u8::nearest(127.5 * (1.0 + (value / scale / TAU).tanh()))
    }))
}
