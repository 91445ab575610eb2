//! Telling the caller how far a job has come.

/// Hears how far a long job has come.
pub trait Progress: Sync {
    /// A stage of so many steps begins.
    fn start(&self, what: &str, steps: usize);
    /// One step is done.
    fn tick(&self);
}

/// A [`Progress`] that does nothing.
pub struct Quiet;

impl Progress for Quiet {
    fn start(&self, _: &str, _: usize) {}
    fn tick(&self) {}
}
