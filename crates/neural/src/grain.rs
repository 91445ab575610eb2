//! How grainy a face is.

use std::ops::Range;

use image::RgbImage;

/// The columns and the rows of a crop that hold the eyes, the nose and the mouth, and no background.
const COLUMNS: Range<u32> = 28..84;
const ROWS: Range<u32> = 32..100;
/// The median of |x| for a normal x of deviation 1, times what the filter below multiplies noise by.
const MEDIAN_RESPONSE: f32 = 0.6745 * 6.0;

/// The deviation of the noise in a [`crop`](crate::crop)'s face, over that of its levels. The steps
/// between the few levels of a dark face count as noise. It is 0 for an even colour.
///
/// The filter [1 -2 1], across and then down, leaves little but noise (Immerkær 1996), and the
/// median of its response passes over edges.
pub fn grain(crop: &RgbImage) -> f32 {
    let level = |x: u32, y: u32| {
        let colour = crop.get_pixel_checked(x, y).map_or([0; 3], |pixel| pixel.0);
        colour.into_iter().map(f32::from).sum::<f32>()
    };
    let across = |x: u32, y: u32| level(x - 1, y) - 2.0 * level(x, y) + level(x + 1, y);
    let mut levels = Vec::new();
    let mut responses = Vec::new();
    for y in ROWS {
        for x in COLUMNS {
            levels.push(level(x, y));
            responses.push((across(x, y - 1) - 2.0 * across(x, y) + across(x, y + 1)).abs());
        }
    }
    let count = levels.len() as f32;
    let mean = levels.iter().sum::<f32>() / count;
    let squares: f32 = levels.iter().map(|level| (level - mean).powi(2)).sum();
    let deviation = (squares / count).sqrt().max(f32::MIN_POSITIVE);
    let (_, median, _) = responses.select_nth_unstable_by(levels.len() / 2, f32::total_cmp);
    *median / MEDIAN_RESPONSE / deviation
}

#[cfg(test)]
mod tests {
    use image::Rgb;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn smooth_shading_has_none() {
        for slope in [0, 2] {
            let shading = RgbImage::from_fn(112, 112, |x, _| Rgb([(slope * x) as u8; 3]));
            assert_eq!(grain(&shading), 0.0);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4, rng_seed: RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn pure_noise_is_all_grain(levels in prop::collection::vec(any::<u8>(), 3 * 112 * 112)) {
            let noise = RgbImage::from_raw(112, 112, levels).unwrap();
            prop_assert!((grain(&noise) - 1.0).abs() < 0.1);
        }
    }
}
