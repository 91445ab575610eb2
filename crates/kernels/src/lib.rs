//! Inner products and distance tiles, with vector instructions chosen at run time.
//!
//! Each result is summed in one fixed order, so it is the same for any thread count and
//! whether its row comes alone or in a batch. Products of 8-bit data are exact.
//!
//! ```
#![doc = include_str!("../examples/products.rs")]
//! ```
// Some of the tiles serve only the products of matrices.
#![cfg_attr(not(feature = "matrices"), allow(dead_code))]

#[cfg(feature = "matrices")]
mod basis;
mod distances;
mod elementwise;
mod isa;
#[cfg(feature = "matrices")]
mod kept;
#[cfg(feature = "matrices")]
mod origin;
#[cfg(feature = "matrices")]
mod products;
#[cfg(feature = "matrices")]
mod rows;
mod sketch;
#[cfg(feature = "serde")]
pub mod stored_matrix;
mod tile;

#[cfg(feature = "matrices")]
pub use basis::Basis;
pub use distances::{Measure, Panels};
pub use elementwise::{exp_of_negative, vectorized};
#[cfg(feature = "matrices")]
pub use kept::Kept;
#[cfg(feature = "matrices")]
pub use origin::{DISTANT, Shifted, distant_origin};
#[cfg(feature = "matrices")]
pub use products::{gram, mirror_upper, products};
#[cfg(feature = "ndarray")]
pub use rows::to_ndarray;
#[cfg(feature = "matrices")]
pub use rows::{Element, IntegerRows, Rows, row_moments, to_matrix};
pub use sketch::Sketch;
