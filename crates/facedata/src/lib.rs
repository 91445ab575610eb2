//! Face data: images, folders, lists, matrices, the known databases, their protocols, and
//! synthetic faces.
//!
//! A [`Dataset`] lists samples without decoding them; [`Dataset::load`] decodes one.
//!
//! ```
#![doc = include_str!("../examples/splits.rs")]
//! ```

mod databases;
mod dataset;
mod decode;
mod error;
mod folder;
mod landmarks;
pub mod limits;
mod list;
mod matrix;
mod open;
mod picture;
mod protocol;
mod saved;
mod sheet;
mod splits;
mod synthetic;
mod tiffs;

pub use databases::Database;
pub use dataset::{Dataset, Kind, Landmarks, Sample};
pub use decode::without_image_extension;
pub use error::Error;
pub use folder::{OUTPUT_MARKER, images_at};
pub use open::{Options, open};
pub use picture::{FloatImage, Picture, RangeFormat};
pub use protocol::Protocol;
pub use saved::splits_to_json;
pub use splits::{Design, ProbeSet, Split};
pub use synthetic::Synthetic;
