//! Recognition measures and their statistics, from distances alone.
//!
//! Smaller distances mean more alike. A tie goes to the earlier gallery entry, so rank 1 is
//! always the prediction.
//!
//! ```
//! use eval::{Ranker, cmc, wilson};
//!
//! // Three gallery images, of people 0, 0 and 1, and a probe of person 1.
//! let mut ranker = Ranker::new(&[0, 0, 1]);
//! let ranks = ranker.rank(&[0.2, 0.3, 0.4], 1).ranks.unwrap();
//! assert_eq!((ranks.by_image, ranks.by_person), (3, 2));
//! assert_eq!(cmc([ranks.by_person], 2), [0.0, 1.0]);
//! assert!(wilson(45, 50).unwrap().low > 0.78);
//! ```

mod intervals;
mod paired;
mod ranks;
mod threshold;
mod tradeoff;

pub use intervals::{Interval, Tally, bootstrap, wilson};
pub use paired::{Difference, holm, mcnemar, paired_difference};
pub use ranks::{Ranked, Ranker, Ranks, cmc};
pub use threshold::{StrangerTail, threshold_for};
pub use tradeoff::{OperatingPoint, Tradeoff, probit};
