//! A face detector and a face embedder, from ONNX files, with no C++.
//!
//! The [`Detector`] runs YuNet, and gives each face's box and five [`Points`]. [`crop`] aligns a
//! face by those, and the [`Embedder`] turns the crop into a vector, which is near those of the same
//! person. No weights come with this crate. Points are `[x, y]`, with (0, 0) the centre of the top
//! left pixel.
//!
//! ```no_run
#![doc = include_str!("../examples/compare.rs")]
//! ```

mod detection;
mod detector;
mod embedder;
mod error;
mod file;
mod grain;
#[cfg_attr(not(feature = "runtime"), path = "no_runtime.rs")]
mod runtime;
mod similarity;
mod yunet;

pub use detection::{Detection, Points, Rectangle};
pub use detector::Detector;
pub use embedder::{CROP_POINTS, CROP_SIDE, Embedder, crop};
pub use error::Error;
pub use grain::grain;
pub use image;
pub use similarity::Similarity;

/// Whether this build can run networks, which the feature `runtime` decides.
pub const HAS_RUNTIME: bool = cfg!(feature = "runtime");
