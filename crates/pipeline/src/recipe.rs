//! What is done to faces, from their pixels to their distances.

use std::mem::{Discriminant, discriminant};

use facedata::Kind;
use strum::{Display, EnumString, VariantNames};
use symmetry::Face;

use crate::methods::Start;
use crate::methods::two_dimensional;
use crate::{Center, Features, Fitting, Light, Method, Metric, Preparation};

/// A recipe that others can start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum RecipeName {
    /// The default recipe for images: [`Recipe::default_for`].
    Gabor,
    /// For ordinary photographs: [`Recipe::photo`].
    Photo,
}

/// Everything that is done to faces, from their pixels to their distances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    /// The named recipe that this one started from.
    pub name: Option<RecipeName>,
    /// What turns an image into a sample.
    pub preparation: Preparation,
    /// The view of each sample.
    pub face: Face,
    /// What is learnt.
    pub fitting: Fitting,
    /// The distance between codes.
    pub metric: Metric,
}

/// Of the recipes that have one preparation, those with the same key share their first step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DecompositionKey {
    face: Discriminant<Face>,
    weight_bits: u64,
    start: Start,
}

impl Recipe {
    /// What this recipe's first step depends on, besides the prepared images.
    pub fn decomposition_key(&self) -> DecompositionKey {
        let weight = if let Face::Weighted(weight) = self.face {
            weight
        } else {
            0.0
        };
        DecompositionKey {
            face: discriminant(&self.face),
            weight_bits: weight.to_bits(),
            start: self.fitting.method.start(),
        }
    }

    /// A method on the full face's plain pixels, matched by L2 unless it has a metric of its own.
    pub fn plain(method: Method) -> Self {
        Self {
            name: None,
            preparation: Preparation::PLAIN,
            face: Face::Full,
            fitting: Fitting::of(method),
            metric: method.definition().metric,
        }
    }

    /// The recipe for ordinary photographs: the detected face's embedding, matched by cosine.
    pub fn photo() -> Self {
        Self {
            name: Some(RecipeName::Photo),
            preparation: Preparation {
                center: Center::Face,
                features: Features::Embedding,
                ..Preparation::PLAIN
            },
            metric: Metric::Cos,
            ..Self::plain(Method::Direct)
        }
    }

    /// The metric as a gallery takes it. Only 2DPCA's codes have several columns.
    pub fn distance(&self) -> Metric {
        match (self.metric, self.fitting.method) {
            (Metric::Columns(_), Method::TwoDimensionalPca) => {
                Metric::Columns(two_dimensional::columns(&self.fitting))
            }
            (Metric::Columns(_), _) => Metric::L2,
            (metric, _) => metric,
        }
    }

    /// How a row of the table is read. A vector of features stands there beside that of its mirror image, as
    /// the left half of a picture does beside the right, so the full face is the left half alone.
    pub fn view(&self) -> Face {
        if self.face == Face::Full && self.preparation.features.are_vectors() {
            Face::Left
        } else {
            self.face
        }
    }

    /// The default recipe: the half-face of Gabor features at 56 x 64, whitened within people and
    /// matched by cosine. Range images are cropped about the nose in place of the logarithm, and
    /// feature vectors get only the last two steps.
    pub fn default_for(kind: Kind) -> Self {
        let whitened = Self {
            metric: Metric::Cos,
            ..Self::plain(Method::Wccn)
        };
        let gabor = Preparation {
            size: Some((56, 64)),
            features: Features::Gabor,
            ..Preparation::PLAIN
        };
        let preparation = match kind {
            Kind::Photographs => Preparation {
                light: Light::Log,
                ..gabor
            },
            Kind::Range(_) => Preparation {
                center: Center::Nose,
                ..gabor
            },
            Kind::Features => return whitened,
        };
        Self {
            name: Some(RecipeName::Gabor),
            preparation,
            face: Face::AverageHalf,
            ..whitened
        }
    }
}
