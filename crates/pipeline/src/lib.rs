//! Recipes for face recognition, and their stages.
//!
//! A [`Recipe`] says how faces are prepared, projected and matched. Its [`stages`] are public, so
//! that an experiment can share their work between many recipes, and a recogniser can store it.
//!
//! ```
#![doc = include_str!("../examples/recipe.rs")]
//! ```

mod error;
pub mod limits;
mod methods;
mod progress;
mod recipe;
mod settings;
pub mod stages;

pub use classify::Metric;
pub use error::Error;
pub use facedata;
pub use methods::Method;
pub use progress::{Progress, Quiet};
pub use recipe::{
    Center, Classifier, Dims, Features, Fitting, Gamma, Light, Preparation, Recipe, RecipeName,
    SvmKernel,
};
pub use settings::{SETTINGS, Setting, Settings, parse_size};
pub use subspace::{Components, IcaSolver, Scaling};
pub use symmetry::{Axis, Face};
