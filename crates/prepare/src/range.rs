//! Cleaning range images, in which depth is in millimetres and NaN means no data.

use crate::{Error, Image, check_size, vectorized};

/// How far away a pixel's witnesses are, and how far their depth may differ, in millimetres.
const WITNESS_MM: (f32, f32) = (1.6, 5.0);

pub(crate) fn check_pixel_size(pixel_mm: f32) -> Result<(), Error> {
    if (0.01..=10.0).contains(&pixel_mm) {
        Ok(())
    } else {
        Err(Error::PixelSize(pixel_mm))
    }
}

/// Marks spikes as having no data. A surface agrees with some of the eight pixels around it even
/// on a cliff, along the cliff's edge; a spike agrees with at most one.
pub fn remove_spikes(depth: &Image<f32>, pixel_mm: f32) -> Result<Image<f32>, Error> {
    check_size(depth.dimensions(), 1)?;
    check_pixel_size(pixel_mm)?;
    let (width, height) = (depth.width() as isize, depth.height() as isize);
    let away = (WITNESS_MM.0 / pixel_mm).round().max(1.0);
    let (tolerance, away) = (WITNESS_MM.1.max(3.0 * away * pixel_mm), away as isize);
    let row = |y: isize| &depth.as_raw()[(y * width) as usize..][..width as usize];
    let mut cleaned = depth.clone();
    let mut witnesses = vec![0u32; width as usize];
    vectorized(
        #[inline(always)]
        || {
            for (y, out) in (0..height).zip(cleaned.chunks_exact_mut(width as usize)) {
                witnesses.fill(0);
                for (dx, dy) in [
                    (-1, -1),
                    (0, -1),
                    (1, -1),
                    (-1, 0),
                    (1, 0),
                    (-1, 1),
                    (0, 1),
                    (1, 1),
                ] {
                    if (0..height).contains(&(y + dy * away)) {
                        let [own, other] = [-dx, dx].map(|dx| (dx * away).clamp(0, width) as usize);
                        let pairs = row(y)[own..].iter().zip(&row(y + dy * away)[other..]);
                        for (count, (own, other)) in witnesses[own..].iter_mut().zip(pairs) {
                            *count += u32::from((own - other).abs() <= tolerance);
                        }
                    }
                }
                out.iter_mut()
                    .zip(&witnesses)
                    .for_each(|(out, &count)| *out = if count < 2 { f32::NAN } else { *out });
            }
        },
    );
    Ok(cleaned)
}

/// Gives each pixel without data the depth of the nearest pixel with data, by an exact Euclidean
/// distance transform (Felzenszwalb and Huttenlocher 2012).
pub fn fill_holes(depth: &Image<f32>) -> Result<Image<f32>, Error> {
    const NONE: u32 = u32::MAX;
    check_size(depth.dimensions(), 1)?;
    let (width, values) = (depth.width() as usize, depth.as_raw());
    if !values.iter().any(|value| value.is_finite()) {
        return Err(Error::NoData);
    }
    // The nearest row with data in each pixel's own column: from above, then from below.
    let (mut sources, mut latest) = (Vec::with_capacity(values.len()), vec![NONE; width]);
    for (y, row) in (0u32..).zip(values.chunks_exact(width)) {
        latest
            .iter_mut()
            .zip(row)
            .for_each(|(latest, value)| *latest = if value.is_finite() { y } else { *latest });
        sources.extend_from_slice(&latest);
    }
    let mut filled = depth.clone();
    // The columns that are nearest somewhere in a row, with their cost and where that begins.
    let mut envelope: Vec<(usize, f64, f64)> = Vec::new();
    for (y, out) in (0..depth.height())
        .zip(filled.chunks_exact_mut(width))
        .rev()
    {
        for (latest, &above) in latest.iter_mut().zip(&sources[y as usize * width..]) {
            *latest = if above.abs_diff(y) <= latest.abs_diff(y) {
                above
            } else {
                *latest
            };
        }
        envelope.clear();
        let is_hole = |x: usize| out.get(x).is_some_and(|value| !value.is_finite());
        // A pixel whose neighbours in the row both have data is nearest to no hole in it.
        let matters = |x: usize| {
            latest[x] != NONE && (is_hole(x) || is_hole(x + 1) || is_hole(x.wrapping_sub(1)))
        };
        for x in (0..width).filter(|&x| matters(x)) {
            let cost = (x as f64).powi(2) + f64::from(latest[x].abs_diff(y)).powi(2);
            let crossing = |&(other, other_cost, _): &(usize, f64, f64)| {
                (cost - other_cost) / (2 * (x - other)) as f64
            };
            while envelope.pop_if(|last| crossing(last) <= last.2).is_some() {}
            envelope.push((x, cost, envelope.last().map_or(f64::NEG_INFINITY, crossing)));
        }
        let mut current = 0;
        for (x, out) in out
            .iter_mut()
            .enumerate()
            .filter(|(_, out)| !out.is_finite())
        {
            while envelope
                .get(current + 1)
                .is_some_and(|next| next.2 < x as f64)
            {
                current += 1;
            }
            let column = envelope[current].0;
            *out = values[latest[column] as usize * width + column];
        }
    }
    Ok(filled)
}
