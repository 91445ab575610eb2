//! Finding the images that are one picture: identical, saved again, resized, mirrored, or
//! neighbouring frames of a video.
//!
//! Each photograph is shrunk to 32 x 32, smoothed, and given a mean of 0 and a deviation of 1. Two
//! are copies if little of their difference is left once least squares has taken out a small
//! shift, a change of sharpness and a change of contrast. A turn of the head, an expression or
//! another light leaves more, or leaves it all in one place.

use std::collections::HashMap;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::GrayImage;
use rayon::prelude::*;

use crate::{Dataset, Kind, Picture};

const SIDE: usize = 32;
/// Images with a shorter side than this show too little to tell a copy from another shot.
const SMALLEST_SIDE: u32 = 16;
/// The root mean square that may be left of a difference.
const MOST_LEFT: f32 = 0.045;
/// No pixel may have more left than the first of these, plus the second times the whole
/// difference's root mean square.
const MOST_LEFT_IN_A_PIXEL: (f32, f32) = (0.09, 0.6);
/// Pixels at each edge that are not compared, since a shift brings new ones in there.
const MARGIN: usize = 2;

/// An outline has 8 x 8 levels, with this many steps to a standard deviation.
const OUTLINE_SIDE: usize = 8;
const OUTLINE_STEPS: f32 = 40.0;
/// Copies' outlines differ by at most this many steps in all, and their balances by half as many.
const MOST_GAP: u32 = 8 * (OUTLINE_SIDE * OUTLINE_SIDE) as u32;
/// An image, and then its mirror image, is compared in full with this many others at most.
const CANDIDATES: usize = 4;

/// What is kept of a picture in order to find its copies.
#[derive(Clone, Debug)]
pub struct Signature {
    fingerprint: u64,
    dimensions: (u32, u32),
    likeness: Option<Box<Likeness>>,
}

#[derive(Clone, Debug)]
struct Likeness {
    thumbnail: [u8; SIDE * SIDE],
    outline: Outline,
}

/// A photograph as 8 x 8 levels of one mean and contrast, which is too few to show a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline(pub [u8; OUTLINE_SIDE * OUTLINE_SIDE]);

impl Outline {
    /// Whether the two are as alike as those of a photograph that was saved again or resized.
    pub fn is_like(&self, other: &Self) -> bool {
        3 * self.gap(other) <= MOST_GAP
    }

    fn mirrored(mut self) -> Self {
        self.0.chunks_mut(OUTLINE_SIDE).for_each(<[u8]>::reverse);
        self
    }

    fn gap(&self, other: &Self) -> u32 {
        self.0
            .iter()
            .zip(&other.0)
            .map(|(a, b)| u32::from(a.abs_diff(*b)))
            .sum()
    }
}

impl Signature {
    /// Only photographs have near copies. Two scans of one head, or two vectors of features, may
    /// well be as close as two copies of a photograph are.
    pub fn of(picture: &Picture, kind: Kind) -> Self {
        let (width, height) = picture.dimensions();
        let is_photograph = kind == Kind::Photographs && width.min(height) >= SMALLEST_SIDE;
        let likeness = is_photograph.then(|| Likeness::of(picture)).flatten();
        Self {
            fingerprint: picture.fingerprint(),
            dimensions: (width, height),
            likeness: likeness.map(Box::new),
        }
    }

    /// The picture's width and height.
    pub fn dimensions(&self) -> (u32, u32) {
        self.dimensions
    }

    /// Nothing unless the picture can have near copies.
    pub fn outline(&self) -> Option<Outline> {
        self.likeness.as_ref().map(|likeness| likeness.outline)
    }

    /// The picture's [`Picture::fingerprint`].
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}

impl Dataset {
    /// The signature of one of these samples. Generated shots can look more alike than real ones
    /// do, but are never copies.
    pub fn signature(&self, picture: &Picture) -> Signature {
        Signature::of(
            picture,
            if self.synthetic {
                Kind::Features
            } else {
                self.kind
            },
        )
    }
}

/// For each picture, the index of the first that it is a copy of, or else its own. A copy of a
/// copy counts, so a burst of frames is one picture however far it drifts.
pub fn originals(signatures: &[Signature]) -> Vec<u64> {
    let mut firsts = HashMap::new();
    let mut earlier: Vec<usize> = Vec::new();
    let mut distinct = Vec::new();
    for (index, signature) in signatures.iter().enumerate() {
        earlier.push(*firsts.entry(signature.fingerprint).or_insert(index));
        if let Some(likeness) = signature
            .likeness
            .as_deref()
            .filter(|_| earlier[index] == index)
        {
            distinct.push((index, likeness));
        }
    }
    for (one, other) in near_copies(distinct) {
        let (one, other) = (root(&mut earlier, one), root(&mut earlier, other));
        earlier[one.max(other)] = one.min(other);
    }
    (0..earlier.len())
        .map(|index| root(&mut earlier, index) as u64)
        .collect()
}

/// The end of the chain of `earlier` copies, which is shortened on the way.
fn root(earlier: &mut [usize], mut index: usize) -> usize {
    while earlier[index] != index {
        earlier[index] = earlier[earlier[index]];
        index = earlier[index];
    }
    index
}

/// Pairs of indices. Sorting by balance brings each image's candidates just before it.
fn near_copies(mut images: Vec<(usize, &Likeness)>) -> Vec<(usize, usize)> {
    images.sort_by_cached_key(|(_, likeness)| likeness.balance());
    let balances: Vec<i32> = images
        .iter()
        .map(|(_, likeness)| likeness.balance())
        .collect();
    let outlines: Vec<_> = images
        .iter()
        .map(|(_, likeness)| likeness.outline)
        .collect();
    let copies_of = |place: usize| {
        let first =
            balances.partition_point(|&other| other < balances[place] - MOST_GAP as i32 / 2);
        let (index, likeness) = images[place];
        let mut pairs = Vec::new();
        for view in [likeness, &likeness.mirrored()] {
            for other in nearest(&view.outline, &outlines[first..place]) {
                let (other_index, other) = images[first + other];
                if view.is_copy_of(other) {
                    pairs.push((index, other_index));
                }
            }
        }
        pairs
    };
    (0..images.len())
        .into_par_iter()
        .flat_map_iter(copies_of)
        .collect()
}

/// The places of the few `others` that are nearest to `outline`, and near enough to be its copies'.
fn nearest(outline: &Outline, others: &[Outline]) -> impl Iterator<Item = usize> {
    let gaps = others.iter().map(|other| outline.gap(other)).zip(0..);
    let mut candidates: Vec<(u32, usize)> = gaps.filter(|&(gap, _)| gap <= MOST_GAP).collect();
    if candidates.len() > CANDIDATES {
        candidates.select_nth_unstable(CANDIDATES);
        candidates.truncate(CANDIDATES);
    }
    candidates.into_iter().map(|(_, place)| place)
}

impl Likeness {
    /// Nothing if the picture is flat.
    fn of(picture: &Picture) -> Option<Self> {
        let thumbnail = match picture {
            Picture::Bytes(image) => shrunk(image)?,
            Picture::Floats(image) => {
                let (least, most) = picture.extremes();
                let bytes = image
                    .iter()
                    .map(|level| ((level - least) * 255.0 / (most - least) + 0.5) as u8);
                shrunk(&GrayImage::from_raw(
                    image.width(),
                    image.height(),
                    bytes.collect(),
                )?)?
            }
        };
        let block = SIDE / OUTLINE_SIDE;
        let mut sums = [0.0; OUTLINE_SIDE * OUTLINE_SIDE];
        for (y, row) in thumbnail.as_chunks::<SIDE>().0.iter().enumerate() {
            for (sum, levels) in sums[y / block * OUTLINE_SIDE..]
                .iter_mut()
                .zip(row.chunks_exact(block))
            {
                *sum += f32::from(levels.iter().map(|&level| u16::from(level)).sum::<u16>());
            }
        }
        let outline = standardised(sums)?.map(|level| (128.0 + OUTLINE_STEPS * level) as u8);
        Some(Self {
            thumbnail,
            outline: Outline(outline),
        })
    }

    fn mirrored(&self) -> Self {
        let mut thumbnail = self.thumbnail;
        thumbnail.chunks_mut(SIDE).for_each(<[u8]>::reverse);
        Self {
            thumbnail,
            outline: self.outline.mirrored(),
        }
    }

    /// How much brighter the top half of the outline is than the bottom, which mirroring does not change.
    fn balance(&self) -> i32 {
        let sum = |levels: &[u8]| levels.iter().copied().map(i32::from).sum::<i32>();
        let (top, bottom) = self.outline.0.split_at(self.outline.0.len() / 2);
        sum(top) - sum(bottom)
    }

    /// The thumbnail, smoothed by [1 2 1] across and down, with its edges repeated.
    fn smoothed(&self) -> Option<Plane> {
        let across = self.thumbnail.as_chunks::<SIDE>().0.iter().map(|row| {
            let mut padded = [row[0]; SIDE + 2];
            padded[1..=SIDE].copy_from_slice(row);
            padded[SIDE + 1] = row[SIDE - 1];
            let level = |x: usize| u16::from(padded[x]);
            std::array::from_fn(|x| level(x) + 2 * level(x + 1) + level(x + 2))
        });
        let across: Vec<[u16; SIDE]> = across.collect();
        let mut smoothed = [0.0; SIDE * SIDE];
        for (y, row) in smoothed.as_chunks_mut::<SIDE>().0.iter_mut().enumerate() {
            let (above, below) = (&across[y.saturating_sub(1)], &across[(y + 1).min(SIDE - 1)]);
            *row = std::array::from_fn(|x| f32::from(above[x] + 2 * across[y][x] + below[x]));
        }
        standardised(smoothed)
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        let Some((ours, theirs)) = self.smoothed().zip(other.smoothed()) else {
            return false;
        };
        let sum: Plane = std::array::from_fn(|at| ours[at] + theirs[at]);
        let difference = inside(|at| ours[at] - theirs[at]);
        // To first order, a shift adds the slopes and a blur adds the curvature.
        let changes = vec![
            inside(|_| 1.0),
            inside(|at| sum[at]),
            inside(|at| sum[at + 1] - sum[at - 1]),
            inside(|at| sum[at + SIDE] - sum[at - SIDE]),
            inside(|at| {
                sum[at + 1] + sum[at - 1] + sum[at + SIDE] + sum[at - SIDE] - 4.0 * sum[at]
            }),
        ];
        let most_in_a_pixel =
            MOST_LEFT_IN_A_PIXEL.0 + MOST_LEFT_IN_A_PIXEL.1 * root_mean_square(&difference);
        let left = residual(difference, changes);
        root_mean_square(&left) < MOST_LEFT
            && left.iter().all(|value| value.abs() < most_in_a_pixel)
    }
}

/// A thumbnail's levels, row after row.
type Plane = [f32; SIDE * SIDE];

/// The `value` at each index of a [`Plane`] that is within its margin.
fn inside(value: impl Fn(usize) -> f32) -> Vec<f32> {
    let mut values = Vec::with_capacity(SIDE * SIDE);
    for y in MARGIN..SIDE - MARGIN {
        values.extend((MARGIN..SIDE - MARGIN).map(|x| value(y * SIDE + x)));
    }
    values
}

fn shrunk(image: &GrayImage) -> Option<[u8; SIDE * SIDE]> {
    let mut thumbnail = [0; SIDE * SIDE];
    let source = TypedImageRef::<U8>::from_buffer(image.width(), image.height(), image).ok()?;
    let mut target =
        TypedImage::<U8>::from_buffer(SIDE as u32, SIDE as u32, &mut thumbnail).ok()?;
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
    Resizer::new()
        .resize_typed(&source, &mut target, &options)
        .ok()?;
    Some(thumbnail)
}

/// With a mean of 0 and a deviation of 1. Nothing if the values are all equal.
fn standardised<const N: usize>(values: [f32; N]) -> Option<[f32; N]> {
    let mean = dot(&values, &[1.0; N]) / N as f32;
    let centred = values.map(|value| value - mean);
    let deviation = root_mean_square(&centred);
    (deviation > 0.0).then(|| centred.map(|value| value / deviation))
}

/// Summed in lanes, so that it is vectorised. Every length here is a multiple of their number.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 16;
    let mut sums = [0.0; LANES];
    for (a, b) in a
        .as_chunks::<LANES>()
        .0
        .iter()
        .zip(b.as_chunks::<LANES>().0)
    {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}

fn root_mean_square(values: &[f32]) -> f32 {
    (dot(values, values) / values.len() as f32).sqrt()
}

/// What least squares leaves of `target` after the `directions`, by Gram-Schmidt.
fn residual(mut target: Vec<f32>, mut directions: Vec<Vec<f32>>) -> Vec<f32> {
    while let Some(direction) = directions.pop() {
        let square = dot(&direction, &direction).max(1e-6);
        for other in directions.iter_mut().chain([&mut target]) {
            let share = dot(other, &direction) / square;
            other
                .iter_mut()
                .zip(&direction)
                .for_each(|(value, along)| *value -= share * along);
        }
    }
    target
}
