//! Recognition measures and their statistics, from distances alone.
//!
//! Smaller distances mean more alike. A tie goes to the earlier gallery entry, so rank 1 is
//! always the prediction.
//!
//! ```
#![doc = include_str!("../examples/ranks.rs")]
//! ```

mod intervals;
mod paired;
mod people;
mod ranks;
mod threshold;
mod tradeoff;

pub use intervals::{Interval, Tally, wilson};
pub use paired::{Difference, holm, mcnemar};
pub use people::Jackknife;
pub use ranks::{Ranked, Ranker, Ranks, cmc};
pub use threshold::{StrangerTail, threshold_for};
pub use tradeoff::{OperatingPoint, Tradeoff, probit};
