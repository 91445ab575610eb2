#![doc = include_str!("../README.md")]

mod copies;
mod databases;
mod dataset;
mod decode;
mod endings;
mod error;
mod folder;
mod landmarks;
pub mod limits;
mod list;
mod matrix;
pub mod memory;
mod name;
mod open;
mod picture;
mod protocol;
mod role;
mod rows;
mod saved;
mod scale;
mod sheet;
mod splits;
mod synthetic;

pub use copies::{Outline, Signature, originals};
pub use databases::Database;
pub use dataset::{Dataset, Kind, Landmarks, Sample};
pub use decode::{read_file, without_image_extension};
pub use error::{Error, some_of};
pub use folder::{OUTPUT_MARKER, images_at};
pub use image;
pub use name::Name;
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use open::{Options, is_matrix, open};
pub use picture::{FloatImage, Picture, RangeFormat};
pub use protocol::Protocol;
pub use role::Role;
pub use saved::splits_to_json;
pub use scale::has_negative_levels;
pub use splits::{Design, ProbeSet, Split};
pub use synthetic::Synthetic;
