//! A method with its parameters.

use strum::{Display, EnumString, VariantNames};
use subspace::{Components, IcaSolver, Scaling};

use super::{Counts, Method, Start};
use crate::{Error, limits};

/// What decides whose a code is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Classifier {
    /// The nearest code in the gallery.
    Nearest,
    /// A one-versus-one SVM, fitted on the gallery's codes.
    Svm,
    /// Collaborative representation over the gallery's codes.
    Crc,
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
    /// The gamma of an SVM or a kernel method.
    pub gamma: Gamma,
    /// Whether the SVM weights people with few images.
    pub balance: bool,
    /// CRC's λ.
    pub ridge: f64,
}

impl Fitting {
    /// The method with its usual parameters.
    pub fn of(method: Method) -> Self {
        Self {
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
            ridge: classify::Crc::default().ridge,
        }
    }

    /// Whether an SVM names the probes, on the samples or on their codes.
    pub fn uses_svm(&self) -> bool {
        self.method.is_classifier() || self.classifier == Classifier::Svm
    }

    /// Whether each person gets one score, which depends on who else is in the gallery. There are then
    /// no distances to images, and no thresholds.
    pub fn ranks_people(&self) -> bool {
        self.uses_svm() || self.classifier == Classifier::Crc
    }

    /// Refuses what cannot be fitted to so many images of so many people.
    pub fn check_counts(&self, images: usize, people: usize) -> Result<(), Error> {
        let method = self.method;
        if images < 2 && method.start() != Start::Nothing {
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
            let key = if self.method.is_classifier() {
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

    /// The components to keep of those `available`, after training on so many images of so many people.
    pub fn components_for(&self, images: usize, people: usize, available: usize) -> Components {
        self.components(
            Counts {
                images: images.max(1),
                people: people.min(images),
            },
            available,
        )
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
