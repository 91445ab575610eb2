//! The compiled part of the Python package. It converts types, and leaves all else to the libraries.

mod arrays;
mod calls;
mod classifiers;
mod data;
mod images;
mod measures;
mod pickles;
mod projections;
mod recognition;
mod study;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    #[pymodule_export]
    use crate::{
        classifiers::{Classifier, restore_classifier},
        data::Data,
        images::prepare,
        measures::{cmc, holm, paired_test, roc},
        projections::{Projection, restore_projection},
        recognition::Recognizer,
        study::Study,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and gives its exit status.
    #[pyo3::pyfunction]
    fn command(arguments: Vec<OsString>) -> u8 {
        cli::main(arguments)
    }
}
