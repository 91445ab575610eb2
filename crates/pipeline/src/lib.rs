//! Recipes for face recognition, and their stages.
//!
//! A [`Recipe`] says how faces are prepared, projected and matched. Its [`stages`] are public, so
//! that an experiment can share their work between many recipes, and a recogniser can store it.
//!
//! ```
#![doc = include_str!("../examples/recipe.rs")]
//! ```

mod codes;
mod encoder;
mod error;
mod feature_file;
pub mod limits;
mod methods;
mod networks;
mod preparation;
mod progress;
mod recipe;
mod settings;
pub mod stages;

pub use classify::Metric;
pub use error::Error;
pub use facedata;
pub use feature_file::FeatureFile;
pub use methods::{Classifier, Dims, Fitting, Gamma, Method, SvmKernel};
pub use networks::{Networks, data_folder};
pub use neural;
pub use preparation::{Center, Features, Light, Preparation};
pub use progress::{Progress, Quiet};
pub use recipe::{DecompositionKey, Recipe, RecipeName};
pub use settings::{SETTINGS, Setting, Settings, parse_size};
pub use subspace::{Components, IcaSolver, Scaling};
pub use symmetry::{Axis, Face};
