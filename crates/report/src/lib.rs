//! Tables, plots, a web page and the output folder, as pure functions of [`experiment::Results`].
//!
//! ```
#![doc = include_str!("../examples/tables.rs")]
//! ```

mod charts;
mod confusion;
mod error;
mod faces;
mod figure;
mod files;
mod lines;
mod outline;
mod page;
mod pairs;
mod plot;
mod reproduction;
mod runs;
mod section;
mod study;
mod verification;
mod words;

pub use self::error::Error;
pub use self::files::write;
pub use self::outline::Report;
pub use self::reproduction::Brief;
pub use self::section::Section;
