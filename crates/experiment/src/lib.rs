//! Plans of many recipes, and their results.
//!
//! ```
#![doc = include_str!("../examples/grid.rs")]
//! ```

pub mod claims;
mod compare;
mod entry;
mod error;
mod grid;
mod inspect;
mod job;
mod labels;
pub mod limits;
mod output;
pub mod papers;
mod pictures;
mod plan;
mod planned;
mod prepared;
mod reproduction;
mod results;
mod run;
mod sheet;
mod study;
pub mod summary;
mod tables;
pub mod text;

pub use compare::{Collection, compare};
pub use entry::Entry;
pub use error::Error;
pub use grid::Grid;
pub use inspect::inspect_data;
pub use job::{Extras, Job, choose_recipe, unused_eyes};
pub use output::{Contents, Input, Output, is_report_file};
pub use pictures::halves;
pub use pipeline::{self, facedata};
pub use pipeline::{Progress, Quiet};
pub use plan::Plan;
pub use prepared::write_prepared;
pub use reproduction::{PLANS, reproduce, reproduction_inputs};
pub use results::{
    Answers, Cell, ConditionChoice, Curve, DataSummary, Histogram, NotRun, PairAnswers, PairScore,
    Results, Run, SampleSummary, Strip, Study, Variation,
};
pub use sheet::Sheet;
pub use study::{SHIFTS, WEIGHTS, study};
pub use text::visible;
