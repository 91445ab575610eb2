//! The stages of a recipe. Each owns a value and lends it to the next, so any number of recipes
//! can share the stages that they have in common.
//!
//! 1. [`Table::prepare`] decodes and prepares the images, through a [`Reader`].
//! 2. [`Gram`] holds the inner products between the images that any split trains on.
//! 3. [`TrainingSet`] is one face of one split's training images. [`TrainingSet::decompose`] does the
//!    work that methods with the same [`Start`] share.
//! 4. [`TrainingSet::fit`] fits one method, and [`TrainingSet::encode`] gives the codes of a [`Block`].
//! 5. [`Matcher`] turns codes into distances.
//!
//! A [`Footprint`] tells beforehand whether all that fits the limits and the memory.

mod align;
mod footprint;
mod framing;
mod gram;
mod matcher;
mod reader;
mod table;
mod training;

pub use align::{Source, cropped, locate, resized};
pub use footprint::{Footprint, Workload};
pub use framing::{Alignment, Framing};
pub use gram::{Block, Gram};
pub use matcher::Matcher;
pub use reader::Reader;
pub use table::{Table, View};
pub use training::{Decomposed, TrainingSet};

pub use crate::codes::Codes;
pub use crate::encoder::Encoder;
pub use crate::methods::{FittedMethod, Start};
