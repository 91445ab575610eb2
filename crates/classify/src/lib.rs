#![doc = include_str!("../README.md")]

mod best;
mod classes;
mod crc;
mod error;
mod gallery;
#[cfg(feature = "linfa")]
mod linfa_traits;
mod nearest;
mod nearest_mean;
mod search;
mod svm;

pub use best::Neighbour;
pub use crc::{Crc, CrcModel};
pub use error::Error;
pub use faer::{self, Mat, MatRef};
pub use gallery::{Gallery, Metric};
#[doc(inline)]
pub use kernels::Rows;
#[cfg(feature = "ndarray")]
#[doc(inline)]
pub use kernels::to_ndarray;
#[cfg(feature = "linfa")]
pub use linfa;
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use nearest::{NearestNeighbour, NearestNeighbourModel};
pub use nearest_mean::NearestMean;
pub use svm::{GramSvm, Kernel, Svm, SvmClassifier};
