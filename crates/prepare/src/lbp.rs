//! Local binary patterns (Ojala et al. 2002), in histograms over a grid (Ahonen et al. 2006).

use image::GrayImage;

use crate::cells::Cells;
use crate::{Error, Image, Level, check_size, map_pixels, vectorized};

const RADIUS: usize = 2;
const GRID: usize = 8;
/// The 58 patterns with at most two changes around the circle, and one bin for all others.
const BINS: usize = 59;

/// The pattern of each pixel that is at least 2 from the edge. Bit p is set if the bilinear level
/// 2 pixels away, at 45 p degrees anticlockwise from the right, is at least the pixel's own.
pub fn lbp_codes<P: Level>(image: &Image<P>) -> Result<GrayImage, Error> {
    const BLOCK: usize = 16;
    // A diagonal neighbour lies √2 along both axes, between the pixels 1 and 2 away.
    const FAR: f32 = std::f32::consts::SQRT_2 - 1.0;
    const NEAR: f32 = 1.0 - FAR;
    check_size(image.dimensions(), 2 * RADIUS as u32 + 1)?;
    let stride = image.width() as usize;
    let mut levels = map_pixels(image, P::into).into_raw();
    levels.extend([0.0; BLOCK]);
    let mut codes = GrayImage::new(
        image.width() - 2 * RADIUS as u32,
        image.height() - 2 * RADIUS as u32,
    );
    vectorized(
        #[inline(always)]
        || {
            for (y, row) in codes.chunks_exact_mut(stride - 2 * RADIUS).enumerate() {
                for (block, out) in row.chunks_mut(BLOCK).enumerate() {
                    let rows: [&[f32]; 5] = std::array::from_fn(|dy| {
                        &levels[(y + dy) * stride + block * BLOCK..][..BLOCK + 4]
                    });
                    let mut patterns = [0u8; BLOCK];
                    for (lane, pattern) in patterns.iter_mut().enumerate() {
                        let rise = |x: usize, y: usize| rows[y][lane + x] - rows[2][lane + 2];
                        let diagonal = |[x, far_x]: [usize; 2], [y, far_y]: [usize; 2]| {
                            NEAR * NEAR * rise(x, y)
                                + NEAR * FAR * (rise(far_x, y) + rise(x, far_y))
                                + FAR * FAR * rise(far_x, far_y)
                        };
                        let (before, after) = ([1, 0], [3, 4]);
                        let bit = |rise: f32, place: u32| u32::from(rise >= 0.0) << place;
                        *pattern = (bit(rise(4, 2), 0)
                            | bit(diagonal(after, before), 1)
                            | bit(rise(2, 0), 2)
                            | bit(diagonal(before, before), 3)
                            | bit(rise(0, 2), 4)
                            | bit(diagonal(before, after), 5)
                            | bit(rise(2, 4), 6)
                            | bit(diagonal(after, after), 7))
                            as u8;
                    }
                    out.copy_from_slice(&patterns[..out.len()]);
                }
            }
        },
    );
    Ok(codes)
}

/// The share of each of 59 kinds of pattern in each of 8 x 8 cells, as an image of 472 x 8 that
/// mirrors when the face does. Compare them by chi-square.
pub fn lbp_features<P: Level>(image: &Image<P>) -> Result<Image<f32>, Error> {
    check_size(image.dimensions(), (GRID + 2 * RADIUS) as u32)?;
    let codes = lbp_codes(image)?;
    let (width, height) = (codes.width() as usize, codes.height() as usize);
    let cells = Cells {
        columns: GRID,
        rows: GRID,
        width: width / GRID,
        height: height / GRID,
        image: (width, height),
    };

    let uniform: Vec<u8> = (0..=255u8)
        .filter(|code| (code ^ code.rotate_left(1)).count_ones() <= 2)
        .collect();
    let mut bins = [BINS - 1; 256];
    uniform
        .iter()
        .enumerate()
        .for_each(|(bin, &code)| bins[usize::from(code)] = bin);
    // A mirror takes bit p to bit 4 - p.
    let twins = uniform
        .iter()
        .map(|code| bins[usize::from(code.reverse_bits().rotate_right(3))]);
    let twins: Vec<usize> = twins.chain([BINS - 1]).collect();

    let mut counts = vec![0u32; GRID * GRID * BINS];
    for (cell, counts) in counts.as_chunks_mut::<BINS>().0.iter_mut().enumerate() {
        for row in codes
            .chunks_exact(width)
            .skip(cells.top(cell / GRID))
            .take(cells.height)
        {
            row[cells.left(cell % GRID)..][..cells.width]
                .iter()
                .for_each(|&code| counts[bins[usize::from(code)]] += 1);
        }
    }
    let shares: Vec<f32> = counts
        .iter()
        .map(|&count| count as f32 / (cells.width * cells.height) as f32)
        .collect();
    Ok(cells.arrange(&shares, &twins))
}
