//! Telling faces from everything else.
//!
//! Distances cannot do it: noise or a wall may project near anybody. But a face has particular
//! textures in particular places, and most other images do not. So each Gabor channel loses its
//! mean over the image, and what is left is correlated with the training images' average.
//!
//! Where the training images are framed loosely, some faces are nothing like that average. An image
//! then also passes if it is no further from it than theirs are, and is not the same all over.

use facedata::{Kind, Picture};
use prepare::Gabor;

use super::arithmetic::{dot, length, median, quantile};
use crate::{Face, Preparation, Recipe};

/// An image passes with this share of the median training image's correlation.
const SHARE: f32 = 0.4;
/// Unrelated layouts reach about half of this by chance.
const LEAST: f32 = 0.1;
/// The loose bar is this many standard deviations below the median correlation.
const DEVIATIONS: f32 = 5.0;
/// This share of normal values lie more than one standard deviation below their median.
const ONE_DEVIATION_BELOW: f32 = 0.16;
/// The textures of a face vary over the image by more than this share of their mean. Those of noise
/// vary by about 0.13.
const LEAST_VARIETY: f32 = 0.16;

#[derive(Clone, Debug)]
pub(super) struct FaceCheck {
    /// The average layout, at any scale.
    pub layout: Vec<f32>,
    /// The correlation that an image needs.
    pub bar: f32,
    /// What is enough for an image whose textures vary.
    pub loose_bar: f32,
}

impl FaceCheck {
    /// A layout has 7 x 16 cells.
    pub(super) const LAYOUT_BYTES: usize = 7 * 16 * Gabor::CHANNELS * size_of::<f32>();

    /// The default recipe's features, in the window of `recipe`.
    pub(super) fn preparation(recipe: &Recipe, kind: Kind) -> Preparation {
        Preparation {
            center: recipe.preparation.center,
            ..Recipe::default_for(kind).preparation
        }
    }

    /// The face check for these layouts, and the indices of those that fail it. Each is compared with
    /// the average of the others, since in a small set it would vouch for itself.
    pub(super) fn fit(layouts: &[&[f32]]) -> (Self, Vec<usize>) {
        let mut sum = vec![0.0; layouts.first().map_or(0, |layout| layout.len())];
        for layout in layouts {
            sum.iter_mut()
                .zip(*layout)
                .for_each(|(sum, value)| *sum += value);
        }
        let with_others = |layout: &&[f32]| match layouts.len() {
            1 => cosine(layout, layout),
            _ => cosine(
                layout,
                &Vec::from_iter(sum.iter().zip(*layout).map(|(sum, own)| sum - own)),
            ),
        };
        let correlations: Vec<f32> = layouts.iter().map(with_others).collect();
        let typical = median(correlations.iter().copied()).unwrap_or(0.0);
        let low = quantile(correlations.iter().copied(), ONE_DEVIATION_BELOW).unwrap_or(0.0);
        let face_check = Self {
            layout: sum,
            bar: (SHARE * typical).max(LEAST),
            loose_bar: typical - DEVIATIONS * (typical - low),
        };
        let failing = (0..layouts.len())
            .filter(|&at| !face_check.is_enough(correlations[at], layouts[at]))
            .collect();
        (face_check, failing)
    }

    pub(super) fn correlation(&self, layout: &[f32]) -> f32 {
        cosine(layout, &self.layout)
    }

    pub(super) fn passes(&self, layout: &[f32]) -> bool {
        self.is_enough(self.correlation(layout), layout)
    }

    fn is_enough(&self, correlation: f32, layout: &[f32]) -> bool {
        let variety = length(layout);
        correlation >= self.bar || (correlation >= self.loose_bar && variety >= LEAST_VARIETY)
    }
}

/// Next to nothing if either is too short to have a direction.
fn cosine(a: &[f32], b: &[f32]) -> f32 {
    dot(a, b) / (length(a).max(1e-3) * length(b).max(1e-3))
}

/// What the face check compares, from an image's features under [`FaceCheck::preparation`]. Its length is
/// the root mean square of how the textures vary over the image, over their mean.
pub(super) fn layout(features: &Picture) -> Vec<f32> {
    let mut values = Face::AverageHalf
        .of(&features.clone().into_floats())
        .into_raw();
    let scale = (values.iter().sum::<f32>() / (values.len() as f32).sqrt()).max(1e-3);
    let cells = values.as_chunks_mut::<{ Gabor::CHANNELS }>().0;
    for channel in 0..Gabor::CHANNELS {
        let mean = cells.iter().map(|cell| cell[channel]).sum::<f32>() / cells.len() as f32;
        cells.iter_mut().for_each(|cell| cell[channel] -= mean);
    }
    values.into_iter().map(|value| value / scale).collect()
}
