//! Plans of many recipes, their results, and reports that are pure functions of the results.
//!
//! ```
#![doc = include_str!("../examples/grid.rs")]
//! ```

mod claims;
mod error;
mod grid;
mod inspect;
mod job;
pub mod limits;
mod output;
mod papers;
mod pictures;
mod plan;
mod prepared;

pub mod report;
mod results;
mod run;
mod sheet;
mod study;
mod summary;
mod text;

pub use error::Error;
pub use grid::Grid;
pub use inspect::{inspect_data, inspect_model};
pub use job::{Extras, Job, choose_recipe, unused_eyes};
pub use output::{Contents, Input, Output};
pub use papers::{PLANS, reproduce, reproduction_inputs};
pub use plan::Plan;
pub use prepared::write_prepared;
pub use recognizer::{Progress, Quiet};
pub use results::{Answers, Cell, Curve, DataSummary, NotRun, Results, Run, SampleSummary, Strip};
pub use sheet::Sheet;
pub use study::{Study, study};
pub use text::visible;
