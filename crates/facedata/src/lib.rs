//! Face data: images, folders, lists, matrices, the known databases, their protocols, and
//! synthetic faces.
//!
//! A [`Dataset`] lists samples without decoding them; [`Dataset::load`] decodes one.
//!
//! ```
//! use facedata::{Design, Synthetic};
//!
//! let dataset = Synthetic::default().faces();
//! let splits = Design::new("first:4".parse()?).splits(&dataset, None)?;
//! assert_eq!(splits[0].train.len(), 4 * dataset.people().len());
//! assert_eq!(dataset.load(0)?.dimensions(), (64, 80));
//! # Ok::<(), facedata::Error>(())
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
