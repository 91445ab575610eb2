//! What turns an image into a sample.

use strum::{Display, EnumString, VariantNames};

use crate::FeatureFile;

/// How a face is found in its image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Center {
    /// The image is the face.
    None,
    /// The full height, about the vertical mirror axis.
    Axis,
    /// As `Axis`, and turned to undo the axis's tilt.
    Upright,
    /// Turned, scaled and cropped by the given eye positions.
    Eyes,
    /// The same, by the points that the detector finds on the central large face.
    Face,
    /// A range image, cropped in millimetres about the nose tip, with depth measured from it.
    Nose,
    /// As `Nose`, and turned to undo the roll of the mirror axis.
    NoseUpright,
}

/// How the light is normalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Light {
    /// Not at all.
    None,
    /// By histogram equalisation.
    Histeq,
    /// By taking the logarithm.
    Log,
    /// By Tan and Triggs's chain.
    TanTriggs,
}

/// What is measured in a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Features {
    /// The values as they are.
    Pixels,
    /// Pooled Gabor magnitudes.
    Gabor,
    /// Histograms of local binary patterns.
    Lbp,
    /// Histograms of oriented gradients.
    Hog,
    /// A network's embedding of the face in colour. That of the mirror image is its other half.
    Embedding,
    /// The embedding of the face once its pixels are averaged with their mirror image.
    SymmetricEmbedding,
    /// Those that another program computed. No other step of a preparation applies to them.
    #[strum(to_string = "file:{0}")]
    File(FeatureFile),
}

impl Features {
    /// Their file, if they come from one.
    pub fn file(self) -> Option<FeatureFile> {
        if let Self::File(file) = self {
            Some(file)
        } else {
            None
        }
    }

    /// Whether they are a plain vector, and no picture that could be mirrored.
    pub fn are_vectors(self) -> bool {
        self.are_embedded() || self.file().is_some()
    }

    /// Whether they come from the embedder.
    pub fn are_embedded(self) -> bool {
        matches!(self, Self::Embedding | Self::SymmetricEmbedding)
    }
}

/// What turns an image into a sample. The steps run in the order of the fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preparation {
    /// How the face is found.
    pub center: Center,
    /// The width and height. Without it: the image's own, or 100 x 120 by the eyes and 90 x 110
    /// by the nose.
    pub size: Option<(u32, u32)>,
    /// Where the eye on the image's left goes. Without it: at 23% across and 35% down.
    pub eyes_at: Option<[f32; 2]>,
    /// Moves the window this many of its pixels to the right, to study a misplaced axis.
    pub shift: f32,
    /// How the light is normalised.
    pub light: Light,
    /// What is measured.
    pub features: Features,
    /// Whether the mirror image of each training and gallery image is added to them.
    pub mirror: bool,
}

impl Preparation {
    /// The image as it is.
    pub const PLAIN: Self = Self {
        center: Center::None,
        size: None,
        eyes_at: None,
        shift: 0.0,
        light: Light::None,
        features: Features::Pixels,
        mirror: false,
    };

    /// Whether it needs the detector or the embedder.
    pub fn uses_networks(&self) -> bool {
        self.center == Center::Face || self.features.are_embedded()
    }

    /// Whether the two differ at most in `mirror`, which only adds rows to a table.
    pub(crate) fn gives_same_picture(&self, other: &Self) -> bool {
        Self {
            mirror: other.mirror,
            ..*self
        } == *other
    }

    /// The same window, before its light is changed or its features are taken.
    pub fn window_alone(&self) -> Self {
        Self {
            light: Light::None,
            features: Features::Pixels,
            mirror: false,
            ..*self
        }
    }
}
