//! Halves, even and odd parts, read straight from an image's pixels.

use std::ops::{Add, Sub};

use image::{ImageBuffer, Luma, Primitive};

use crate::FloatImage;

/// The view of a face that a method sees. Halves of an odd width include the middle column.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Face {
    /// The image as it is.
    Full,
    /// The even part.
    AverageHalf,
    /// The image's left half.
    Left,
    /// The image's right half, mirrored.
    Right,
    /// The even part beside the odd part times a weight. Distances run from the half-face's at
    /// weight 0 to the full face's (divided by √2) at weight 1. For that to be exact, a middle
    /// column is scaled by √(1 - weight² / 2).
    Weighted(f64),
}

/// A piece of an image whose values are whole numbers if the pixels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// Every pixel.
    Whole,
    /// L
    Left,
    /// R
    Right,
    /// L + R
    Sum,
    /// L - R
    Difference,
    /// The middle column of an odd width.
    Middle,
}

/// Runs `work` with the widest vector instructions that this processor has. The bound makes it
/// `FnOnce`: another kind of closure would be called through a shim that is not inlined.
#[inline(always)]
fn vectorized(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work)
}

/// Calls `fill` with each image row that `out` covers, the first column wanted, and its share of `out`.
#[inline(always)]
fn for_each_row<T, U>(
    pixels: &[T],
    (width, view_width): (usize, usize),
    start: usize,
    out: &mut [U],
    fill: impl Fn(&[T], usize, &mut [U]),
) {
    let Some(first_row) = start.checked_div(view_width) else {
        return;
    };
    let (mut column, mut rest) = (start % view_width, out);
    for row in pixels.chunks_exact(width).skip(first_row) {
        if rest.is_empty() {
            break;
        }
        let share;
        (share, rest) = rest.split_at_mut(rest.len().min(view_width - column));
        fill(row, column, share);
        column = 0;
    }
}

/// Combines each pixel from `column` on with its mirror image.
#[inline(always)]
fn pair<T: Copy, U>(row: &[T], column: usize, out: &mut [U], combine: impl Fn(T, T) -> U) {
    const BLOCK: usize = 16;
    let (left, right) = (
        &row[column..][..out.len()],
        &row[row.len() - column - out.len()..][..out.len()],
    );
    if out.len() < BLOCK {
        return (0..out.len())
            .for_each(|at| out[at] = combine(left[at], right[right.len() - 1 - at]));
    }
    // Rows are short, so the last block overlaps the one before instead of leaving a slow tail.
    for first in (0..out.len()).step_by(BLOCK) {
        let first = first.min(out.len() - BLOCK);
        let (left, right) = (
            &left[first..][..BLOCK],
            &right[right.len() - first - BLOCK..][..BLOCK],
        );
        let out = &mut out[first..][..BLOCK];
        for at in 0..BLOCK {
            out[at] = combine(left[at], right[BLOCK - 1 - at]);
        }
    }
}

impl Part {
    /// This part's width in an image of that width.
    pub fn width(self, width: usize) -> usize {
        match self {
            Self::Whole => width,
            Self::Middle => width % 2,
            _ => width.div_ceil(2),
        }
    }

    /// Fills `out` with this part's values from index `start` on, row after row.
    pub fn read<T: Copy, U>(self, pixels: &[T], width: usize, start: usize, out: &mut [U])
    where
        U: From<T> + Add<Output = U> + Sub<Output = U>,
    {
        macro_rules! rows {
            ($combine:expr) => {
                for_each_row(
                    pixels,
                    (width, self.width(width)),
                    start,
                    out,
                    #[inline(always)]
                    |row, column, out| pair(row, column, out, $combine),
                )
            };
        }
        vectorized(
            #[inline(always)]
            || match self {
                Self::Whole => {
                    let pixels = pixels.get(start..).unwrap_or_default();
                    out.iter_mut()
                        .zip(pixels)
                        .for_each(|(out, &pixel)| *out = pixel.into());
                }
                Self::Left => rows!(|left, _| left.into()),
                Self::Right => rows!(|_, right| right.into()),
                Self::Sum => rows!(|left, right| U::from(left) + right.into()),
                Self::Difference => rows!(|left, right| U::from(left) - right.into()),
                Self::Middle => {
                    for_each_row(pixels, (width, width % 2), start, out, |row, _, out| {
                        out[0] = row[width / 2].into()
                    });
                }
            },
        );
    }
}

impl Face {
    /// This view's width of an image of that width.
    pub fn width(self, width: usize) -> usize {
        match self {
            Self::Full | Self::Weighted(_) => width,
            _ => width.div_ceil(2),
        }
    }

    /// This view of an image, unrounded.
    pub fn of<P: Primitive>(self, image: &ImageBuffer<Luma<P>, Vec<P>>) -> FloatImage
    where
        f64: From<P>,
    {
        let width = image.width() as usize;
        let mut view = FloatImage::new(self.width(width) as u32, image.height());
        let mut values = vec![0.0; view.len()];
        self.read(image, width, 0, &mut values);
        view.iter_mut()
            .zip(values)
            .for_each(|(narrow, wide)| *narrow = wide as f32);
        view
    }

    /// Fills `out` with this view's values from index `start` on, row after row.
    pub fn read<T: Copy>(self, pixels: &[T], width: usize, start: usize, out: &mut [f64])
    where
        f64: From<T>,
    {
        match self {
            Self::Full => Part::Whole.read(pixels, width, start, out),
            Self::Left => Part::Left.read(pixels, width, start, out),
            Self::Right => Part::Right.read(pixels, width, start, out),
            Self::AverageHalf => {
                Part::Sum.read(pixels, width, start, out);
                out.iter_mut().for_each(|sum| *sum *= 0.5);
            }
            Self::Weighted(weight) => {
                for_each_row(pixels, (width, width), start, out, |row, first, out| {
                    for (column, out) in (first..).zip(out) {
                        let (own, twin) =
                            (f64::from(row[column]), f64::from(row[width - 1 - column]));
                        *out = match (2 * column + 1).cmp(&width) {
                            std::cmp::Ordering::Less => 0.5 * (own + twin),
                            std::cmp::Ordering::Equal => own * (1.0 - 0.5 * weight * weight).sqrt(),
                            std::cmp::Ordering::Greater => 0.5 * weight * (twin - own),
                        };
                    }
                })
            }
        }
    }

    /// The inner product of two images in this view, as a weighted sum of their parts' inner
    /// products. With `shared`, the full face too is written in the parts that the half-face and
    /// the weighted faces use, so that all of them together cost as much as one.
    pub fn products(self, width: usize, shared: bool) -> Vec<(Part, f64)> {
        let even_and_odd = |scale: f64, square: f64| {
            vec![
                (Part::Sum, 0.25 * scale),
                (Part::Difference, 0.25 * scale * square),
                (Part::Middle, -0.5 * scale * square),
            ]
        };
        let mut terms = match self {
            Self::Full if shared => even_and_odd(2.0, 1.0),
            Self::Full => vec![(Part::Whole, 1.0)],
            Self::Left => vec![(Part::Left, 1.0)],
            Self::Right => vec![(Part::Right, 1.0)],
            Self::AverageHalf => even_and_odd(1.0, 0.0),
            Self::Weighted(weight) => even_and_odd(1.0, weight * weight),
        };
        terms.retain(|&(part, factor)| factor != 0.0 && part.width(width) > 0);
        terms
    }
}
