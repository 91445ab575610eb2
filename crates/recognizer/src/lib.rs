//! A face recogniser to train, store, enrol into, identify and verify with.
//!
//! It is for research, teaching and small galleries of people who consent. It is no security
//! control.
//!
//! ```
#![doc = include_str!("../examples/identify.rs")]
//! ```
//!
//! A [`Recipe`] says how faces are prepared, projected and matched.

mod error;
mod model;

pub use error::Error;
pub use facedata;
pub use model::{Advice, Match, Model, Photograph, Probe, Rates, Strictness, Thresholds};
pub use pipeline::{
    self, Center, Classifier, Components, Dims, Face, Features, Fitting, Gamma, IcaSolver, Light,
    Method, Metric, Networks, Preparation, Progress, Quiet, Recipe, RecipeName, Scaling, Settings,
    SvmKernel,
};
