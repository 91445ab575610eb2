//! Telling faces from everything else.
//!
//! Distances cannot do it: noise or a wall may project near anybody. But a face has particular
//! textures in particular places, and most other images do not. So each Gabor channel loses its
//! mean over the image, and what is left is correlated with the training images' average.

use facedata::{Kind, Picture};
use prepare::Gabor;

use crate::stages::Table;
use crate::{Face, Preparation, Recipe};

/// An image passes with this share of the median training image's correlation.
const SHARE: f32 = 0.4;
/// Unrelated layouts reach about half of this by chance.
const LEAST: f32 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Screen {
    /// The average layout, of unit length.
    pub layout: Vec<f32>,
    /// The correlation that an image needs.
    pub bar: f32,
}

impl Screen {
    /// The default recipe's features, in the window of `recipe`.
    pub(super) fn preparation(recipe: &Recipe, kind: Kind) -> Preparation {
        Preparation { center: recipe.preparation.center, ..Recipe::default_for(kind).preparation }
    }

    pub(super) fn fit(table: &Table) -> Self {
        let mut sum = Vec::new();
        for own in table.pictures().iter().map(layout) {
            sum.resize(own.len(), 0.0);
            sum.iter_mut().zip(own).for_each(|(sum, value)| *sum += value);
        }
        let screen = Self { layout: unit(sum), bar: LEAST };
        let median = eval::threshold_for(
            table.pictures().iter().map(|own| screen.correlation(own)).collect(),
            0.5,
        );
        Self { bar: (SHARE * median.unwrap_or(0.0)).max(LEAST), ..screen }
    }

    pub(super) fn passes(&self, features: &Picture) -> bool {
        self.correlation(features) >= self.bar
    }

    fn correlation(&self, features: &Picture) -> f32 {
        layout(features).iter().zip(&self.layout).map(|(a, b)| a * b).sum()
    }
}

fn layout(features: &Picture) -> Vec<f32> {
    let mut values = Face::AverageHalf.of(&features.clone().into_floats()).into_raw();
    let cells = values.as_chunks_mut::<{ Gabor::CHANNELS }>().0;
    for channel in 0..Gabor::CHANNELS {
        let mean = cells.iter().map(|cell| cell[channel]).sum::<f32>() / cells.len() as f32;
        cells.iter_mut().for_each(|cell| cell[channel] -= mean);
    }
    unit(values)
}

fn unit(values: Vec<f32>) -> Vec<f32> {
    let length = values.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-3);
    values.into_iter().map(|value| value / length).collect()
}
