//! What is done to faces, from their pixels to their distances.

use facedata::Kind;
use strum::{Display, EnumString, VariantNames};
use subspace::{Components, IcaSolver, Scaling};
use symmetry::Face;

use crate::{Error, Metric, limits};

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

/// What is learnt from the training images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Method {
    /// Eigenfaces.
    Pca,
    /// PCA without each image's own mean.
    Pca1,
    /// Whitened PCA.
    Pca2,
    /// Fisherfaces.
    Lda,
    /// Independent basis images.
    Ica1,
    /// Independent coefficients.
    Ica2,
    /// Multilinear PCA.
    Mpca,
    /// LDA on the most discriminant features of MPCA.
    MpcaLda,
    /// A one-versus-one SVM, fitted on the gallery.
    Svm,
    /// Whitening by the variation within people. Where nobody has two different images, the
    /// variation between all images stands in for it.
    Wccn,
    /// Nothing: the features are matched as they are.
    Direct,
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
            shrinkage: if method == Method::Wccn { 0.5 } else { 0.0 },
            scaling: Scaling::WithinClass,
            kernel: SvmKernel::Rbf,
            cost: 1.0,
            gamma: Gamma::Scale,
            balance: true,
        };
        Self { preparation: Preparation::PLAIN, face: Face::Full, fitting, metric: Metric::L2 }
    }

    /// The default recipe: the half-face of Gabor features at 56 x 64, whitened within people and
    /// matched by cosine. Range images are cropped about the nose in place of the logarithm, and
    /// feature vectors get only the last two steps.
    pub fn default_for(kind: Kind) -> Self {
        let whitened = Self { metric: Metric::Cos, ..Self::plain(Method::Wccn) };
        let gabor =
            Preparation { size: Some((56, 64)), features: Features::Gabor, ..Preparation::PLAIN };
        let preparation = match kind {
            Kind::Photographs => Preparation { light: Light::Log, ..gabor },
            Kind::Range(_) => Preparation { center: Center::Nose, ..gabor },
            Kind::Features => return whitened,
        };
        Self { preparation, face: Face::AverageHalf, ..whitened }
    }

    /// Refuses what cannot be done to data of this kind.
    pub(crate) fn check_kind(&self, kind: Kind) -> Result<(), Error> {
        let Preparation { center, light, .. } = self.preparation;
        let by_nose = matches!(center, Center::Nose | Center::NoseUpright);
        match kind {
            Kind::Photographs if by_nose => {
                Err(Error::setting("center", center, "it needs range images; pass --range"))
            }
            Kind::Range(_) if !by_nose && center != Center::None => Err(Error::setting(
                "center",
                center,
                "range images are centred by nose or nose-upright",
            )),
            Kind::Range(_) if matches!(light, Light::Log | Light::TanTriggs) => Err(
                Error::setting("light", light, "range images have no light; use none or histeq"),
            ),
            Kind::Features => {
                let vectors =
                    Self { preparation: Preparation::PLAIN, face: Face::Full, ..*self }.settings();
                let multilinear = matches!(self.fitting.method, Method::Mpca | Method::MpcaLda);
                let settings = self.settings();
                let needs_images = |key: &&str| {
                    settings.get(*key) != vectors.get(*key) || (multilinear && *key == "method")
                };
                let key = crate::SETTINGS.iter().map(|setting| setting.key).find(needs_images);
                let remedy = "it needs images, but these data are vectors; pass --shape WxH if they are pixels";
                key.map_or(Ok(()), |key| {
                    Err(Error::setting(key, settings.get(key).map_or("", String::as_str), remedy))
                })
            }
            _ => Ok(()),
        }
    }
}

impl Fitting {
    /// Refuses what cannot be fitted to so many images of so many people.
    pub fn check_counts(&self, images: usize, people: usize) -> Result<(), Error> {
        let method = self.method;
        let refuse = |remedy: &str| Err(Error::setting("method", method, remedy));
        let is_lda = matches!(method, Method::Lda | Method::MpcaLda);
        if images < 2 && method != Method::Direct {
            return refuse("there is only one training image; direct works with one");
        }
        if people < 2 && (is_lda || method == Method::Svm) {
            return refuse("it needs two people to separate; pca works with one");
        }
        if images <= people && is_lda {
            return refuse(
                "it needs somebody with two training images; pca and the default recipe work with one each",
            );
        }
        let svm_limits = [
            ("the SVM's training images", images, limits::SVM_IMAGES),
            ("the SVM's people", people, classify::Svm::MAX_CLASSES),
        ];
        for (what, needed, limit) in svm_limits {
            if needed > limit && method == Method::Svm {
                let (needed, limit) = (needed as u64, limit as u64);
                return Err(Error::Limit { what, needed, limit, remedy: "use another method" });
            }
        }
        let rank = images - usize::from(!matches!(method, Method::Pca1 | Method::Ica1));
        let possible = match method {
            Method::Mpca | Method::Svm | Method::Direct => return Ok(()),
            _ if self.drop >= rank && method != Method::MpcaLda => {
                return Err(Error::setting(
                    "drop",
                    self.drop,
                    format!("{images} training images give only {rank} components"),
                ));
            }
            _ if is_lda && self.shrinkage == 0.0 => {
                (images - people).min(rank.saturating_sub(self.drop))
            }
            _ => rank.saturating_sub(self.drop),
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

    /// The components to keep of `available`, for so many images of so many people. The usual
    /// numbers are paper 1's.
    pub(crate) fn components(&self, images: usize, people: usize, available: usize) -> Components {
        let Dims::Given(components) = self.dims else {
            let usual = (2 * (images - 1)).div_ceil(5);
            let usual = match self.method {
                Method::Lda | Method::MpcaLda => usual.min((4 * (images - people)).div_ceil(5)),
                Method::Ica1 | Method::Ica2 if self.ica == IcaSolver::InfoMax => usual.min(200),
                Method::Mpca => available,
                // Whitening the last components of a large set would only amplify noise.
                Method::Wccn => 512,
                _ => usual,
            };
            return Components::Count(usual.min(available));
        };
        components
    }
}
