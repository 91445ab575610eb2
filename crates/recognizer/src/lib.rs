//! A face recogniser to train, store, enrol into, identify and verify with.
//!
//! It is for research, teaching and small galleries of people who consent. It is no security
//! control.
//!
//! ```
#![doc = include_str!("../examples/identify.rs")]
//! ```
//!
//! A [`Recipe`] says how faces are prepared, fitted and matched. Its [`stages`] are public, so that
//! an experiment can share their work between many recipes.

mod error;
pub mod limits;
mod model;
mod progress;
mod recipe;
mod settings;
pub mod stages;

pub use classify::Metric;
pub use error::Error;
pub use facedata;
pub use model::{Advice, Match, Model, Photograph, Probe, Rates, Strictness, Thresholds};
pub use progress::{Progress, Quiet};
pub use recipe::{
    Center, Dims, Features, Fitting, Gamma, Light, Method, Preparation, Recipe, SvmKernel,
};
pub use settings::{SETTINGS, Setting, Settings, parse_size};
pub use subspace::{Components, IcaSolver, Scaling};
pub use symmetry::{Axis, Face};
