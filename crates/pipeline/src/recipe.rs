//! What is done to faces, from their pixels to their distances.

use facedata::Kind;
use strum::{Display, EnumString, VariantNames};
use subspace::{Components, IcaSolver, Scaling};
use symmetry::Face;

use crate::methods::{Counts, Start};
use crate::{Error, Method, Metric, limits};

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
}

/// What decides whose a code is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Classifier {
    /// The nearest code in the gallery.
    Nearest,
    /// A one-versus-one SVM, fitted on the gallery's codes.
    Svm,
}

/// A recipe that others can start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum RecipeName {
    /// The default recipe for images: [`Recipe::default_for`].
    Gabor,
}

/// How many principal components, or ordered MPCA features, are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dims {
    /// The method's usual number, lowered to what the data have.
    Auto,
    /// As stated; an error if the data have too few.
    Given(Components),
}

/// An SVM's kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum SvmKernel {
    /// Gaussian.
    Rbf,
    /// The inner product.
    Linear,
}

/// The width of an SVM's RBF kernel, for samples of d values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gamma {
    /// 1 / (d x the variance of the training values)
    Scale,
    /// 1 / d on values mapped to -1..1: grey levels from 0..255, others from their training range.
    Unit,
    /// This number.
    Value(f64),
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

/// A method and its parameters. Each method reads only those that concern it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fitting {
    /// The method.
    pub method: Method,
    /// How many components it keeps.
    pub dims: Dims,
    /// How many leading principal components it leaves out.
    pub drop: usize,
    /// ICA's solver.
    pub ica: IcaSolver,
    /// How far the within-class scatter is shrunk towards a sphere, from 0 to 1.
    pub shrinkage: f64,
    /// The length of LDA's directions.
    pub scaling: Scaling,
    /// What decides whose a code is.
    pub classifier: Classifier,
    /// The SVM's kernel.
    pub kernel: SvmKernel,
    /// The SVM's C.
    pub cost: f64,
    /// The SVM's gamma.
    pub gamma: Gamma,
    /// Whether the SVM weights people with few images.
    pub balance: bool,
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
}

impl Recipe {
    /// A method on the full face's plain pixels, matched by L2.
    pub fn plain(method: Method) -> Self {
        let fitting = Fitting {
            method,
            dims: Dims::Auto,
            drop: 0,
            ica: IcaSolver::FastIca,
            shrinkage: method.definition().shrinkage,
            scaling: Scaling::WithinClass,
            classifier: Classifier::Nearest,
            kernel: SvmKernel::Rbf,
            cost: 1.0,
            gamma: Gamma::Scale,
            balance: true,
        };
        Self {
            name: None,
            preparation: Preparation::PLAIN,
            face: Face::Full,
            fitting,
            metric: Metric::L2,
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

    /// Refuses what cannot be done to data of this kind.
    pub(crate) fn check_kind(&self, kind: Kind) -> Result<(), Error> {
        let Preparation { center, light, .. } = self.preparation;
        let by_nose = matches!(center, Center::Nose | Center::NoseUpright);
        match kind {
            Kind::Photographs if by_nose => Err(Error::setting(
                "center",
                center,
                "it needs range images; pass --range",
            )),
            Kind::Range(_) if !by_nose && center != Center::None => Err(Error::setting(
                "center",
                center,
                "range images are centred by nose or nose-upright",
            )),
            Kind::Range(_) if matches!(light, Light::Log | Light::TanTriggs) => {
                Err(Error::setting(
                    "light",
                    light,
                    "range images have no light; use none or histeq",
                ))
            }
            Kind::Features => {
                let vectors = Self {
                    name: None,
                    preparation: Preparation::PLAIN,
                    face: Face::Full,
                    ..*self
                }
                .settings();
                let multilinear = self.fitting.method.start() == Start::Multilinear;
                let settings = self.settings();
                let needs_images = |key: &&str| {
                    settings.get(*key) != vectors.get(*key) || (multilinear && *key == "method")
                };
                let key = crate::SETTINGS
                    .iter()
                    .map(|setting| setting.key)
                    .find(needs_images);
                let remedy = "it needs images, but these data are vectors; pass --shape WxH if they are pixels";
                key.map_or(Ok(()), |key| {
                    Err(Error::setting(
                        key,
                        settings.get(key).map_or("", String::as_str),
                        remedy,
                    ))
                })
            }
            _ => Ok(()),
        }
    }
}

impl Fitting {
    /// Whether an SVM names the probes, on the samples or on their codes.
    pub fn uses_svm(&self) -> bool {
        self.method == Method::Svm || self.classifier == Classifier::Svm
    }

    /// Refuses what cannot be fitted to so many images of so many people.
    pub fn check_counts(&self, images: usize, people: usize) -> Result<(), Error> {
        let method = self.method;
        if images < 2 && method != Method::Direct {
            return Err(Error::setting(
                "method",
                method,
                "there is only one training image; direct works with one",
            ));
        }
        if self.uses_svm() {
            self.check_svm_counts(images, people)?;
        }
        let Some(possible) = (method.definition().most_dims)(self, Counts { images, people })?
        else {
            return Ok(());
        };
        match self.dims {
            Dims::Given(Components::Count(asked)) if asked > possible => {
                let remedy = format!(
                    "{method} on {images} training images of {people} people allows at most {possible}"
                );
                Err(Error::setting("dims", asked, remedy))
            }
            _ => Ok(()),
        }
    }

    fn check_svm_counts(&self, images: usize, people: usize) -> Result<(), Error> {
        if people < 2 {
            let key = if self.method == Method::Svm {
                "method"
            } else {
                "classifier"
            };
            return Err(Error::setting(
                key,
                "svm",
                "it needs two people to separate; pca works with one",
            ));
        }
        let limits = [
            ("the SVM's training images", images, limits::SVM_IMAGES),
            ("the SVM's people", people, classify::Svm::MAX_CLASSES),
        ];
        match limits.into_iter().find(|(_, needed, limit)| needed > limit) {
            Some((what, needed, limit)) => Err(Error::Limit {
                what,
                needed: needed as u64,
                limit: limit as u64,
                remedy: "use another method",
            }),
            None => Ok(()),
        }
    }

    /// The components to keep of those `available`.
    pub(crate) fn components(&self, counts: Counts, available: usize) -> Components {
        match self.dims {
            Dims::Given(components) => components,
            Dims::Auto => Components::Count(
                (self.method.definition().usual_dims)(self, counts).min(available),
            ),
        }
    }
}
