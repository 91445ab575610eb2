//! Separable filters with even or odd taps, reflecting the image at its edges.
//!
//! The two pixels at each distance are combined before they are weighted. That halves the work,
//! and makes the result for a mirrored image the exact mirror image.

use crate::{Image, Level, vectorized};

/// Values filtered at a time. Rows are padded to a multiple of this.
const BLOCK: usize = 32;

/// The taps at distances 0, 1, 2, ... An odd filter's taps before the middle are negated.
#[derive(Clone, Debug)]
pub(crate) struct Taps {
    pub weights: Vec<f32>,
    pub odd: bool,
}

impl Taps {
    /// A Gaussian that sums to 1, cut off at `radius`.
    pub(crate) fn gaussian(sigma: f32, radius: usize) -> Self {
        let bell = |distance: usize| (-0.5 * (distance as f32 / sigma).powi(2)).exp();
        let total = 1.0 + 2.0 * (1..=radius).map(bell).sum::<f32>();
        Self { weights: (0..=radius).map(|distance| bell(distance) / total).collect(), odd: false }
    }

    /// Filters `source`, whose neighbours lie `step` apart and which starts one radius early.
    #[inline(always)]
    fn apply(&self, source: &[f32], step: usize, out: &mut [f32]) {
        macro_rules! fold {
            ($combine:tt) => {
                for (block, out) in out.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
                    let middle = block * BLOCK + (self.weights.len() - 1) * step;
                    let mut sums: [f32; BLOCK] = std::array::from_fn(|lane| self.weights[0] * source[middle..][..BLOCK][lane]);
                    for (distance, weight) in self.weights.iter().enumerate().skip(1) {
                        let after = &source[middle + distance * step..][..BLOCK];
                        let before = &source[middle - distance * step..][..BLOCK];
                        for lane in 0..BLOCK {
                            sums[lane] += weight * (after[lane] $combine before[lane]);
                        }
                    }
                    *out = sums;
                }
            };
        }
        if self.odd { fold!(-) } else { fold!(+) }
    }
}

/// Rows of `f32`, each padded to `stride`.
pub(crate) struct Plane {
    pub values: Vec<f32>,
    pub width: usize,
    pub height: usize,
    pub stride: usize,
}

/// Which of `side` pixels stands at `at - margin` when the edges reflect: ... b a | a b ...
fn reflect(at: usize, margin: usize, side: usize) -> usize {
    let phase = (at + 2 * side - margin % (2 * side)) % (2 * side);
    if phase < side { phase } else { 2 * side - 1 - phase }
}

impl Plane {
    /// A non-empty image with `margin` reflected pixels at each end of its rows.
    pub(crate) fn widened<P: Level>(image: &Image<P>, margin: usize) -> Self {
        let (width, height) = (image.width() as usize, image.height() as usize);
        let stride = width.next_multiple_of(BLOCK) + 2 * margin;
        let columns: Vec<usize> = (0..stride).map(|at| reflect(at, margin, width)).collect();
        let rows = image.chunks_exact(width).take(height);
        let mut values = Vec::with_capacity(stride * height);
        rows.for_each(|row| {
            values.extend(columns.iter().map(|&column| -> f32 { row[column].into() }))
        });
        Self { values, width, height, stride }
    }

    /// Filters the rows of a plane that was widened by the taps' radius, and reflects that many
    /// rows at the top and the bottom.
    pub(crate) fn along_rows(&self, taps: &Taps) -> Self {
        let (margin, stride) = (taps.weights.len() - 1, self.width.next_multiple_of(BLOCK));
        let mut values = vec![0.0; stride * (self.height + 2 * margin)];
        vectorized(
            #[inline(always)]
            || {
                for (row, out) in self
                    .values
                    .chunks_exact(self.stride)
                    .zip(values[margin * stride..].chunks_exact_mut(stride))
                {
                    taps.apply(row, 1, out);
                }
            },
        );
        for row in (0..margin).chain(margin + self.height..2 * margin + self.height) {
            let source = (margin + reflect(row, margin, self.height)) * stride;
            values.copy_within(source..source + stride, row * stride);
        }
        Self { values, stride, ..*self }
    }

    /// Filters the columns of what [`Plane::along_rows`] made with taps of the same radius.
    pub(crate) fn along_columns(&self, taps: &Taps) -> Self {
        let mut values = vec![0.0; self.stride * self.height];
        vectorized(
            #[inline(always)]
            || taps.apply(&self.values, self.stride, &mut values),
        );
        Self { values, ..*self }
    }

    pub(crate) fn into_image(self) -> Image<f32> {
        let mut image = Image::new(self.width as u32, self.height as u32);
        for (out, row) in
            image.chunks_exact_mut(self.width).zip(self.values.chunks_exact(self.stride))
        {
            out.copy_from_slice(&row[..self.width]);
        }
        image
    }
}

/// A Gaussian blur of a non-empty image.
pub(crate) fn blur<P: Level>(image: &Image<P>, sigma: f32) -> Image<f32> {
    let radius = (3.0 * sigma).ceil() as usize;
    let taps = Taps::gaussian(sigma, radius);
    Plane::widened(image, radius).along_rows(&taps).along_columns(&taps).into_image()
}
