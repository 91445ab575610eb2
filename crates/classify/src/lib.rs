//! Exact nearest neighbours, and a one-versus-one SVM that answers as LIBSVM does.
//!
//! Samples are rows, given as `faer` matrices or views. Ties go to the earlier gallery entry or
//! class. A probe gets the same answer alone as in a batch, on any number of threads.
//!
//! ```
#![doc = include_str!("../examples/nearest.rs")]
//! ```

mod best;
mod error;
mod gallery;
mod search;
mod svm;

pub use best::Neighbour;
pub use error::Error;
pub use gallery::{Gallery, Metric};
pub use kernels::Rows;
pub use svm::{Kernel, Machine, Svm, SvmClassifier};
