//! Fetching, verifying and unpacking files that are pinned by their SHA-256.
//!
//! A folder appears only once every file in it is verified, so an address need not be trusted.
//!
//! ```
#![doc = include_str!("../examples/verify.rs")]
//! ```

mod error;
mod fetcher;
mod network;
mod pinned;
mod unpack;

pub use error::{Error, Failure};
pub use fetcher::Fetcher;
pub use pinned::{Content, Part, Pinned};
