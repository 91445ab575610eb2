//! Face data: images, folders, lists, matrices, the known databases, their protocols, and
//! synthetic faces.
//!
//! A [`Dataset`] lists samples without decoding them; [`Dataset::load`] decodes one.
//!
//! ```
#![doc = include_str!("../examples/splits.rs")]
//! ```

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
mod saved;
mod scale;
mod sheet;
mod splits;
mod synthetic;

pub use copies::{Outline, Signature, originals};
pub use databases::Database;
pub use dataset::{Dataset, Kind, Landmarks, Sample};
pub use decode::without_image_extension;
pub use error::{Error, some_of};
pub use folder::{OUTPUT_MARKER, images_at};
pub use name::Name;
pub use open::{Options, is_matrix, open};
pub use picture::{FloatImage, Picture, RangeFormat};
pub use protocol::Protocol;
pub use saved::splits_to_json;
pub use scale::has_negative_levels;
pub use splits::{Design, ProbeSet, Split};
pub use synthetic::Synthetic;
