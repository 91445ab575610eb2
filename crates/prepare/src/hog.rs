//! Histograms of oriented gradients (Dalal and Triggs 2005).

use std::f32::consts::PI;

use crate::cells::Cells;
use crate::{Error, Image, Level, check_size, map_pixels};

/// The side of a cell in pixels. A block is 2 x 2 cells, and blocks lie one cell apart.
const CELL: usize = 8;
const BLOCK: usize = 2 * CELL;
/// Directions from 0 to 180 degrees.
const BINS: usize = 9;
const BLOCK_VALUES: usize = 4 * BINS;
/// No value of a block of length 1 stays above this, so that one strong edge does not rule it.
const CLIP: f32 = 0.2;

/// A pixel's gradient, shared between the two bins whose middles are nearest to its direction.
struct Vote {
    bins: [u8; 2],
    weights: [f32; 2],
}

/// The histograms of each block of 16 x 16 pixels, as an image that mirrors when the face does. Each
/// side needs 24 pixels. A block is scaled to length 1, clipped at 0.2, and scaled again.
pub fn hog_features<P: Level>(image: &Image<P>) -> Result<Image<f32>, Error> {
    check_size(image.dimensions(), (BLOCK + CELL) as u32)?;
    let (width, height) = (image.width() as usize, image.height() as usize);
    let votes = votes(&map_pixels(image, P::into), width);
    // Each of these cells is the middle of a block.
    let middles = Cells {
        columns: (width / CELL - 1) / 2 * 2,
        rows: height / CELL - 1,
        width: CELL,
        height: CELL,
        image: (width, height),
    };

    let mut values = vec![0.0; middles.rows * middles.columns * BLOCK_VALUES];
    for (place, block) in values
        .as_chunks_mut::<BLOCK_VALUES>()
        .0
        .iter_mut()
        .enumerate()
    {
        let left = middles.left(place % middles.columns) - CELL / 2;
        let top = middles.top(place / middles.columns) - CELL / 2;
        for y in 0..BLOCK {
            for (x, vote) in votes[(top + y) * width + left..][..BLOCK]
                .iter()
                .enumerate()
            {
                let histogram = &mut block[(y / CELL * 2 + x / CELL) * BINS..];
                for (bin, weight) in vote.bins.into_iter().zip(vote.weights) {
                    histogram[usize::from(bin)] += weight;
                }
            }
        }
        normalise(block, CLIP);
        normalise(block, 1.0);
    }
    // A mirror swaps a block's left and right cells, and takes each direction to 180 degrees less it.
    let twins: Vec<usize> = (0..BLOCK_VALUES)
        .map(|value| ((value / BINS) ^ 1) * BINS + BINS - 1 - value % BINS)
        .collect();
    Ok(middles.arrange(&values, &twins))
}

/// The gradient is the difference of a pixel's two neighbours, and 0 across the image's edge.
fn votes(levels: &[f32], width: usize) -> Vec<Vote> {
    let rise = |before: Option<usize>, after: Option<usize>| {
        before
            .zip(after)
            .map_or(0.0, |(before, after)| levels[after] - levels[before])
    };
    let vote = |at: usize| {
        let x = at % width;
        let across = rise((x > 0).then(|| at - 1), (x + 1 < width).then_some(at + 1));
        let down = rise(
            at.checked_sub(width),
            Some(at + width).filter(|&below| below < levels.len()),
        );
        let magnitude = (across * across + down * down).sqrt();
        // Two half turns are added to keep it positive; bin b has its middle at b + 0.5.
        let place = (down.atan2(across) / PI + 2.0) * BINS as f32 - 0.5;
        let (lower, share) = (place as usize, place.fract());
        Vote {
            bins: [lower, lower + 1].map(|bin| (bin % BINS) as u8),
            weights: [magnitude * (1.0 - share), magnitude * share],
        }
    };
    (0..levels.len()).map(vote).collect()
}

/// Scales a block to length 1 unless it is flat, and lowers its values to `most`.
fn normalise(block: &mut [f32], most: f32) {
    let length = block.iter().map(|value| value * value).sum::<f32>().sqrt();
    for value in block {
        *value = (*value / length.max(f32::MIN_POSITIVE)).min(most);
    }
}
