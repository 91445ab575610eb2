#![doc = include_str!("../README.md")]

mod distances;
mod error;
mod estimate;
mod evaluation;
mod intervals;
mod paired;
mod people;
mod ranks;
mod roc;
mod threshold;

pub use distances::{Distance, Distances};
pub use error::Error;
pub use estimate::{Effect, Estimate};
pub use evaluation::{Cmc, Evaluation};
pub use intervals::{Accuracy, Interval, wilson};
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use paired::{Difference, holm, mcnemar, mcnemar_of};
pub use people::Jackknife;
pub use ranks::{Ranked, Ranker, Ranks, cmc};
pub use roc::{OperatingPoint, Roc, probit};
pub use threshold::{StrangerTail, most_accurate_threshold, threshold_for};
