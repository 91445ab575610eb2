//! Linear and multilinear subspaces: PCA, whitening, LDA, ICA and MPCA.
//!
//! Samples are rows, given as `faer` matrices or views of `u8`, `f32` or `f64`. Parameters go in
//! and an immutable fitted value comes out. Every solver is exact, and results do not depend on
//! the number of threads.
//!
//! ```
#![doc = include_str!("../examples/pca.rs")]
//! ```
//!
//! The linear methods all start from principal components. To compute those once for several
//! methods, or from inner products that you already have, make a [`Decomposition`] and call each
//! method's `fit_decomposed`.

mod classes;
mod decomposition;
mod eigen;
mod error;
mod graded;
mod ica;
mod lda;
mod linalg;
mod mpca;
mod pca;
mod projection;
mod scatter;

pub use decomposition::{Centering, Components, Decomposition, OwnMeansRemoved};
pub use error::Error;
pub use ica::{Architecture, Convergence, Ica, IcaFit, IcaSolver};
pub use kernels::{IntegerRows, Rows, distant_origin, gram, products, row_moments, to_matrix};
pub use lda::{Directions, Lda, Scaling};
pub use mpca::{Mpca, MpcaProjection};
pub use pca::Pca;
pub use projection::Projection;
