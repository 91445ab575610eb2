//! Convolutions of 3 x 3 that make each channel from the same channel of the input.

use kernels::vectorized;
use rayon::prelude::*;

use super::filters::{Filters, activated};
use super::{Output, Pixels, Spares, TASK_WORK};

/// What a window and its channel's finish cost, in the multiply-adds of a dense layer.
const WINDOW_WORK: usize = 32;

#[derive(Debug)]
pub(super) struct Depthwise {
    stride: usize,
    /// For each place in the window, by rows, the weight of each channel.
    weights: [Vec<f32>; 9],
    biases: Vec<f32>,
    slopes: Vec<f32>,
}

impl Depthwise {
    pub(super) fn new(filters: &Filters) -> Self {
        let windows = filters.weights.as_chunks::<9>().0;
        Self {
            stride: filters.stride,
            weights: std::array::from_fn(|tap| windows.iter().map(|window| window[tap]).collect()),
            biases: filters.biases.clone(),
            slopes: filters.slopes.clone(),
        }
    }

    pub(super) fn apply(&self, input: Pixels<'_>, spares: &mut Spares) -> Option<Output> {
        let channels = self.biases.len();
        (channels == input.channels).then_some(())?;
        let [width, height] = [input.width, input.height].map(|side| side.div_ceil(self.stride));
        let mut output = Output::in_spare(spares, width, height, channels);
        let border = vec![0.0; input.width * channels];
        let rows = output.values.par_chunks_mut(width * channels).enumerate();
        rows.with_min_len(TASK_WORK / (WINDOW_WORK * width * channels))
            .for_each(|(row, output)| {
                let rows = [0, 1, 2].map(|down| {
                    input
                        .row_of_window(row * self.stride, down)
                        .unwrap_or(&border)
                });
                vectorized(
                    #[inline(always)]
                    || match channels % 16 {
                        0 => self.filter_row::<16>(rows, output),
                        4 | 8 | 12 => self.filter_row::<4>(rows, output),
                        _ => self.filter_row::<1>(rows, output),
                    },
                );
            });
        Some(output)
    }

    /// Makes one row of the output from three of the input, `N` channels at a time.
    ///
    /// Each column of the input is read once. It is the right of one window, which it completes, the
    /// middle of the next, and the left of the one after.
    #[inline(always)]
    fn filter_row<const N: usize>(&self, rows: [&[f32]; 3], output: &mut [f32]) {
        let groups = self.biases.len() / N;
        let width = rows[0].len() / self.biases.len();
        let [above, level, below] = rows.map(|row| row.as_chunks::<N>().0);
        let output = output.as_chunks_mut::<N>().0;
        for group in 0..groups {
            let of_group = |values: &[f32]| values.as_chunks::<N>().0[group];
            let mut weights = [[0.0; N]; 9];
            for (weights, all) in weights.iter_mut().zip(&self.weights) {
                *weights = of_group(all);
            }
            let biases = of_group(&self.biases);
            let slopes = of_group(&self.slopes);
            let mut with_left = biases;
            let mut with_middle = biases;
            let mut next_window = 0;
            let mut place = group;
            for column in 0..=width {
                let mut levels = [[0.0; N]; 3];
                if column < width {
                    let place = column * groups + group;
                    levels = [above[place], level[place], below[place]];
                }
                let mut whole = with_middle;
                for lane in 0..N {
                    let weighted = |across: usize| {
                        weights[across][lane] * levels[0][lane]
                            + weights[across + 3][lane] * levels[1][lane]
                            + weights[across + 6][lane] * levels[2][lane]
                    };
                    whole[lane] = activated(with_middle[lane] + weighted(2), slopes[lane]);
                    with_middle[lane] = with_left[lane] + weighted(1);
                    with_left[lane] = biases[lane] + weighted(0);
                }
                if column == next_window + 1 {
                    output[place] = whole;
                    place += groups;
                    next_window += self.stride;
                }
            }
        }
    }
}
