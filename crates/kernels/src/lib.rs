//! Inner products and distance tiles, with vector instructions chosen at run time.
//!
//! Each result is summed in one fixed order, so it is the same for any thread count and
//! whether its row comes alone or in a batch. Products of 8-bit data are exact.
//!
//! ```
#![doc = include_str!("../examples/products.rs")]
//! ```

mod basis;
mod distances;
mod elementwise;
mod isa;
mod kept;
mod origin;
mod products;
mod rows;
mod sketch;
#[cfg(feature = "serde")]
pub mod stored_matrix;
mod tile;

pub use basis::Basis;
pub use distances::{Measure, Panels};
pub use elementwise::{exp_of_negative, vectorized};
pub use kept::Kept;
pub use origin::{DISTANT, Shifted, distant_origin};
pub use products::{gram, mirror_upper, products};
#[cfg(feature = "ndarray")]
pub use rows::to_ndarray;
pub use rows::{Element, IntegerRows, Rows, row_moments, to_matrix};
pub use sketch::Sketch;
