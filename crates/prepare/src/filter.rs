//! Separable filters with even or odd taps, reflecting the image at its edges.
//!
//! The two pixels at each distance are combined before they are weighted. That halves the work,
//! and makes the result for a mirrored image the exact mirror image.

use bytemuck::{cast_slice, pod_read_unaligned};

use crate::{Image, Level};

/// Vectors filtered at a time.
const VECTORS: usize = 4;
/// Rows are padded to a multiple of this, which is whole blocks of the widest vectors.
const BLOCK: usize = 16 * VECTORS;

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
        Self {
            weights: (0..=radius)
                .map(|distance| bell(distance) / total)
                .collect(),
            odd: false,
        }
    }

    /// Filters `source`, whose neighbours lie `step` apart and which starts one radius early.
    fn apply(&self, source: &[f32], step: usize, out: &mut [f32]) {
        pulp::Arch::new().dispatch(Filtering {
            taps: self,
            source,
            step,
            out,
        });
    }
}

struct Filtering<'a> {
    taps: &'a Taps,
    source: &'a [f32],
    step: usize,
    out: &'a mut [f32],
}

impl pulp::WithSimd for Filtering<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, simd: S) {
        let (weights, length) = (&self.taps.weights, VECTORS * S::F32_LANES);
        let load = |at: usize| {
            pod_read_unaligned::<[S::f32s; VECTORS]>(cast_slice(&self.source[at..at + length]))
        };
        for (block, out) in self.out.chunks_exact_mut(length).enumerate() {
            let middle = block * length + (weights.len() - 1) * self.step;
            let mut sums = load(middle);
            for sum in &mut sums {
                *sum = simd.mul_f32s(*sum, simd.splat_f32s(weights[0]));
            }
            for (distance, &weight) in (1..).zip(&weights[1..]) {
                let (after, before) = (
                    load(middle + distance * self.step),
                    load(middle - distance * self.step),
                );
                for ((sum, after), before) in sums.iter_mut().zip(after).zip(before) {
                    let pair = if self.taps.odd {
                        simd.sub_f32s(after, before)
                    } else {
                        simd.add_f32s(after, before)
                    };
                    *sum = simd.mul_add_e_f32s(simd.splat_f32s(weight), pair, *sum);
                }
            }
            out.copy_from_slice(cast_slice(&sums));
        }
    }
}

/// Rows of `f32`, each padded to `stride`.
#[derive(Default)]
pub(crate) struct Plane {
    pub values: Vec<f32>,
    pub width: usize,
    pub height: usize,
    pub stride: usize,
}

/// Which of `side` pixels stands at `at - margin` when the edges reflect: ... b a | a b ...
fn reflect(at: usize, margin: usize, side: usize) -> usize {
    if (margin..margin + side).contains(&at) {
        return at - margin;
    }
    let phase = (at + 2 * side - margin % (2 * side)) % (2 * side);
    if phase < side {
        phase
    } else {
        2 * side - 1 - phase
    }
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
        Self {
            values,
            width,
            height,
            stride,
        }
    }

    /// Gives this plane the size of `other`, and `rows` rows. Planes are used again, because fresh
    /// memory costs as much as a short filter.
    pub(crate) fn reshape(&mut self, other: &Self, rows: usize) {
        (self.width, self.height, self.stride) = (
            other.width,
            other.height,
            other.width.next_multiple_of(BLOCK),
        );
        self.values.resize(self.stride * rows, 0.0);
    }

    /// Filters the rows of a plane that was widened by the taps' radius, and reflects that many
    /// rows at the top and the bottom.
    pub(crate) fn along_rows(&self, taps: &Taps, out: &mut Self) {
        let margin = taps.weights.len() - 1;
        out.reshape(self, self.height + 2 * margin);
        let (stride, values) = (out.stride, &mut out.values);
        for (row, out) in self
            .values
            .chunks_exact(self.stride)
            .zip(values[margin * stride..].chunks_exact_mut(stride))
        {
            taps.apply(row, 1, out);
        }
        for row in (0..margin).chain(margin + self.height..2 * margin + self.height) {
            let source = (margin + reflect(row, margin, self.height)) * stride;
            values.copy_within(source..source + stride, row * stride);
        }
    }

    /// Filters the columns of what [`Plane::along_rows`] made with taps of the same radius.
    pub(crate) fn along_columns(&self, taps: &Taps, out: &mut Self) {
        out.reshape(self, self.height);
        taps.apply(&self.values, self.stride, &mut out.values);
    }

    pub(crate) fn to_image(&self) -> Image<f32> {
        let mut image = Image::new(self.width as u32, self.height as u32);
        for (out, row) in image
            .chunks_exact_mut(self.width)
            .zip(self.values.chunks_exact(self.stride))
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
    let (mut plane, mut rows) = (Plane::widened(image, radius), Plane::default());
    plane.along_rows(&taps, &mut rows);
    rows.along_columns(&taps, &mut plane);
    plane.to_image()
}
