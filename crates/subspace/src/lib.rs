#![doc = include_str!("../README.md")]

mod centering;
mod classes;
mod components;
mod decomposition;
mod eigen;
mod error;
mod graded;
mod ica;
mod kernel;
mod lda;
mod linalg;
#[cfg(feature = "linfa")]
mod linfa_traits;
mod lpp;
mod model;
mod modes;
mod mpca;
mod mpca_lda;
mod pca;
mod projection;
mod scatter;
mod spectrum;
mod two_dimensional;
mod wccn;
mod whitening;

pub use centering::Centering;
pub use components::Components;
pub use decomposition::{Decomposition, GramDecomposition};
pub use error::Error;
pub use faer::{self, Mat, MatRef};
pub use ica::{Architecture, Convergence, GramIca, Ica, IcaModel, IcaSolver};
pub use kernel::{GaussianKernel, KernelLda, KernelPca, KernelProjection};
#[doc(inline)]
pub use kernels::Rows;
#[cfg(feature = "ndarray")]
#[doc(inline)]
pub use kernels::to_ndarray;
pub use lda::{Lda, LdaModel};
#[cfg(feature = "linfa")]
pub use linfa;
pub use lpp::{Lpp, LppModel};
pub use model::Subspace;
pub use mpca::{Mpca, MpcaModel, MpcaProjection};
pub use mpca_lda::{MpcaLda, MpcaLdaModel};
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use pca::{Pca, PcaModel};
pub use projection::{GramProjection, Projection};
pub use spectrum::OwnMeansRemoved;
pub use two_dimensional::TwoDimensionalPca;
pub use wccn::{Wccn, WccnModel};
pub use whitening::Scaling;
