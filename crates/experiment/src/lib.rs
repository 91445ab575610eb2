//! Plans of many recipes, their results, and reports that are pure functions of the results.
//!
//! ```
//! use experiment::{Extras, Grid, Job, Quiet, Results};
//! use facedata::{Design, Synthetic};
//!
//! let mut grid = Grid::default();
//! grid.set("method", ["pca", "lda"])?;
//! grid.set("face", ["full", "ahf"])?;
//! let job = Job::new("demo", Synthetic::default().faces(), vec![Design::new("first:4".parse()?)], &[grid])?;
//! let results = Results::of(job.run(&Extras::default(), &Quiet)?);
//! assert_eq!(results.cells().rows.len(), 4);
//! # Ok::<(), experiment::Error>(())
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
pub use job::{Extras, Job, Progress, Quiet, choose_recipe};
pub use output::Output;
pub use papers::{PLANS, reproduce};
pub use plan::Plan;
pub use prepared::write_prepared;
pub use results::{Answers, Cell, Curve, DataSummary, NotRun, Results, Run, SampleSummary, Strip};
pub use sheet::Sheet;
pub use study::{Study, study};
pub use text::visible;
