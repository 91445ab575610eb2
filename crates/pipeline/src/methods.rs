//! The methods. Each is a [`Definition`] in a file of this module, and one line in the list below.

mod direct;
mod fitted;
mod fitting;
mod ica;
mod input;
mod kernel;
mod lda;
mod lpp;
pub(crate) mod memory;
mod mpca;
mod pca;
pub(crate) mod svm;
pub(crate) mod two_dimensional;
mod wccn;

use classify::Metric;
use strum::{Display, EnumString, VariantNames};
use subspace::Centering;

pub use self::fitted::FittedMethod;
pub(crate) use self::fitted::Map;
pub use self::fitting::{Classifier, Dims, Fitting, Gamma, SvmKernel};
pub(crate) use self::input::{FirstStep, Input};
use self::memory::{Memory, Sizes};
use crate::Error;

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident => $definition:path,)*) => {
        /// What is learnt from the training images.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Method {
            $($(#[$doc])* $name,)*
        }

        impl Method {
            pub(crate) fn definition(self) -> &'static Definition {
                match self {
                    $(Self::$name => &$definition,)*
                }
            }
        }
    };
}

methods! {
    /// Eigenfaces.
    Pca => pca::PLAIN,
    /// PCA without each image's own mean.
    Pca1 => pca::WITHOUT_OWN_MEANS,
    /// Whitened PCA.
    Pca2 => pca::WHITENED,
    /// Fisherfaces.
    Lda => lda::LDA,
    /// Independent basis images.
    Ica1 => ica::BASIS_IMAGES,
    /// Independent coefficients.
    Ica2 => ica::COEFFICIENTS,
    /// Multilinear PCA.
    Mpca => mpca::MPCA,
    /// LDA on the most discriminant features of MPCA.
    MpcaLda => mpca::MPCA_LDA,
    /// A one-versus-one SVM on the samples themselves, fitted on the gallery.
    Svm => svm::SVM,
    /// Whitening by the variation within people.
    Wccn => wccn::WCCN,
    /// Two-dimensional PCA.
    #[strum(serialize = "2dpca")]
    TwoDimensionalPca => two_dimensional::TWO_DIMENSIONAL_PCA,
    /// PCA in the space of a Gaussian kernel.
    Kpca => kernel::PCA,
    /// LDA on its components.
    Klda => kernel::LDA,
    /// Laplacianfaces.
    Lpp => lpp::LPP,
    /// Nothing: the features are matched as they are.
    Direct => direct::DIRECT,
}

/// All that the pipeline needs to know of a method.
pub(crate) struct Definition {
    pub start: Start,
    /// The keys of the settings that it reads.
    pub settings: &'static [&'static str],
    /// The setting `shrinkage`, unless that is given.
    pub shrinkage: f64,
    /// The setting `metric`, unless that is given.
    pub metric: Metric,
    /// Whether it takes a sample as a matrix, so that feature vectors will not do.
    pub needs_images: bool,
    /// The setting `dims` when it is `auto`, before it is lowered to what the data have.
    pub usual_dims: fn(&Fitting, Counts) -> usize,
    /// The most that `dims` can be, if the counts tell. It refuses counts that cannot be fitted to.
    pub most_dims: fn(&Fitting, Counts) -> Result<Option<usize>, Error>,
    /// What it needs on one split.
    pub memory: fn(&Sizes) -> Memory,
    /// The kind of encoder that it returns is what a model stores.
    pub fit: fn(&Input<'_>) -> Result<FittedMethod, Error>,
}

/// The first step of a method, which others may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    /// Principal components.
    Principal(Centering),
    /// Multilinear principal components.
    Multilinear,
    /// The inner products between the samples, on which a classifier is fitted.
    Products,
    /// The same, for a method that projects, and so is fitted on the training set.
    Kernel,
    /// None that is shared: the method does all its fitting itself.
    Own,
    /// The samples are taken as they are.
    Nothing,
}

impl Method {
    /// This method's first step.
    pub fn start(self) -> Start {
        self.definition().start
    }

    /// Whether it names people itself, where other methods give codes to be matched. It is then
    /// fitted on the gallery, since it can name nobody else.
    pub fn is_classifier(self) -> bool {
        self.start() == Start::Products
    }

    /// Whether it works from inner products, on so many samples of so many values.
    pub(crate) fn uses_products(self, samples: usize, values: usize) -> bool {
        match self.start() {
            Start::Principal(_) => samples <= values,
            Start::Products | Start::Kernel => true,
            Start::Multilinear | Start::Own | Start::Nothing => false,
        }
    }

    /// Whether this method reads the setting called `key`.
    pub fn takes(self, key: &str) -> bool {
        self.definition().settings.contains(&key)
    }
}

/// The size of a training set.
#[derive(Clone, Copy)]
pub(crate) struct Counts {
    pub images: usize,
    pub people: usize,
}

/// Paper 1's number of components.
fn two_fifths(_: &Fitting, counts: Counts) -> usize {
    (2 * (counts.images - 1)).div_ceil(5)
}

/// The principal components that are left after those dropped.
fn rank_left(fitting: &Fitting, Counts { images, .. }: Counts) -> Result<Option<usize>, Error> {
    // Taking the mean sample away takes one dimension with it.
    let keeps_mean = fitting.method.start() == Start::Principal(Centering::OwnMean);
    let rank = images - usize::from(!keeps_mean);
    if fitting.drop >= rank {
        return Err(Error::setting(
            "drop",
            fitting.drop,
            format!("{images} training images give only {rank} components"),
        ));
    }
    Ok(Some(rank - fitting.drop))
}
