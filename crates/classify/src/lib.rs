//! Exact nearest neighbours, and a one-versus-one SVM that answers as LIBSVM does.
//!
//! Samples are rows, given as `faer` matrices or views. Ties go to the earlier gallery entry or
//! class. A probe gets the same answer alone as in a batch, on any number of threads.
//!
//! ```
//! use classify::{Gallery, Metric};
//! use faer::mat;
//!
//! let gallery = Gallery::new(&mat![[0.0, 0.0], [3.0, 4.0]], Metric::L2)?;
//! let nearest = gallery.nearest(&mat![[3.0, 3.0]], 1)?;
//! assert_eq!((nearest[0][0].index, nearest[0][0].distance), (1, 1.0));
//! # Ok::<(), classify::Error>(())
//! ```

mod error;
mod gallery;
mod search;
mod svm;

pub use error::Error;
pub use gallery::{Gallery, Metric};
pub use kernels::Rows;
pub use search::Neighbour;
pub use svm::{Kernel, Machine, Svm, SvmClassifier};
