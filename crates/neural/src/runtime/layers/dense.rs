//! Convolutions that mix every channel: the inner products of each pixel's window with each filter.

use kernels::{Measure, Panels, vectorized};
use rayon::prelude::*;

use super::filters::{Filters, activated};
use super::{Output, Pixels, Spares, TASK_WORK};

/// Pixels that meet a block of filters while that is in the cache. It is a whole number of tiles.
const BLOCK_PIXELS: usize = 102;
/// The fewest values that a vectorised loop should go over.
const LONG_LOOP: usize = 256;

#[derive(Debug)]
pub(super) struct Dense {
    side: usize,
    stride: usize,
    /// A row for each output channel, by the window's row, its column and the input channel.
    weights: Panels,
    /// Each channel's, repeated for as many pixels as make a long loop.
    biases: Vec<f32>,
    slopes: Vec<f32>,
}

impl Dense {
    pub(super) fn new(mut filters: Filters) -> Self {
        let depth = filters.depth();
        let taps = filters.side * filters.side;
        let inputs = depth / taps;
        for weights in filters.weights.chunks_exact_mut(depth).filter(|_| taps > 1) {
            let by_channel = weights.to_vec();
            for (place, weight) in by_channel.into_iter().enumerate() {
                weights[place % taps * inputs + place / taps] = weight;
            }
        }
        let pixels = LONG_LOOP.div_ceil(filters.biases.len());
        Self {
            side: filters.side,
            stride: filters.stride,
            weights: Panels::new(filters.weights, depth),
            biases: filters.biases.repeat(pixels),
            slopes: filters.slopes.repeat(pixels),
        }
    }

    pub(super) fn apply(&self, input: Pixels<'_>, spares: &mut Spares) -> Option<Output> {
        let depth = self.weights.width();
        (depth == self.side * self.side * input.channels).then_some(())?;
        let channels = self.weights.count();
        let [width, height] = [input.width, input.height].map(|side| side.div_ceil(self.stride));
        let mut output = Output::in_spare(spares, width, height, channels);
        if self.side == 1 {
            let blocks = output.values.par_chunks_mut(BLOCK_PIXELS * channels);
            blocks
                .zip(input.values.par_chunks(BLOCK_PIXELS * depth))
                .with_min_len(TASK_WORK / (BLOCK_PIXELS * channels * depth))
                .for_each(|(output, pixels)| self.multiply(pixels, output));
        } else {
            let rows = output.values.par_chunks_mut(width * channels).enumerate();
            rows.with_min_len(TASK_WORK / (width * channels * depth))
                .for_each_init(Vec::new, |windows, (row, output)| {
                    windows.clear();
                    windows.resize(width * depth, 0.0);
                    self.gather(input, row, windows);
                    self.multiply(windows, output);
                });
        }
        Some(output)
    }

    /// Copies the window of each pixel in one `row` of the output. What lies outside stays zero.
    fn gather(&self, input: Pixels<'_>, row: usize, windows: &mut [f32]) {
        let channels = input.channels;
        for down in 0..3 {
            let Some(levels) = input.row_of_window(row * self.stride, down) else {
                continue;
            };
            for (column, window) in windows.chunks_exact_mut(9 * channels).enumerate() {
                let middle = column * self.stride;
                let inside = middle.saturating_sub(1)..input.width.min(middle + 2);
                let first = 3 * down + usize::from(middle == 0);
                window[first * channels..][..inside.len() * channels]
                    .copy_from_slice(&levels[inside.start * channels..inside.end * channels]);
            }
        }
    }

    fn multiply(&self, windows: &[f32], output: &mut [f32]) {
        let channels = self.weights.count();
        for block in (0..channels).step_by(Panels::ALIGNMENT) {
            self.weights.compare(
                Measure::Product,
                windows,
                block..channels.min(block + Panels::ALIGNMENT),
                #[inline(always)]
                |pixel, first, sums| {
                    output[pixel * channels + first..][..sums.len()].copy_from_slice(sums);
                },
            );
        }
        vectorized(
            #[inline(always)]
            || {
                for values in output.chunks_mut(self.biases.len()) {
                    let finishes = self.biases.iter().zip(&self.slopes);
                    for (value, (bias, &slope)) in values.iter_mut().zip(finishes) {
                        *value = activated(*value + bias, slope);
                    }
                }
            },
        );
    }
}
