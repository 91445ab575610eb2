//! Running the libraries without the interpreter's lock, and raising their errors.

use std::io::ErrorKind;
use std::sync::{Mutex, PoisonError};

use pipeline::facedata;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Does `work` on halfface's threads, while Python's own go on.
pub fn run<T: Send>(
    python: Python<'_>,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let pool = pool().map_err(raise)?;
    python.detach(|| pool.install(work)).map_err(raise)
}

/// A forked child has none of its parent's threads, so each process needs a pool of its own.
fn pool() -> anyhow::Result<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((owner, pool)) = *known
        && owner == std::process::id()
    {
        return Ok(pool);
    }
    // joblib shares the cores between its workers through the second.
    let limit = ["RAYON_NUM_THREADS", "OMP_NUM_THREADS"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok()?.parse().ok());
    let pool = &*Box::leak(Box::new(
        ThreadPoolBuilder::new()
            .num_threads(limit.unwrap_or(0))
            .build()?,
    ));
    *known = Some((std::process::id(), pool));
    Ok(pool)
}

#[derive(Debug, thiserror::Error)]
#[error("this call {0}; use fewer or smaller samples")]
struct TooLarge(facedata::memory::Shortage);

/// Refuses work that holds so many doubles, since a failed allocation would end the interpreter.
pub fn reserve(doubles: f64) -> anyhow::Result<()> {
    Ok(facedata::memory::check((doubles * size_of::<f64>() as f64) as u64).map_err(TooLarge)?)
}

/// The exception that Python's own libraries would raise, with our message.
fn raise(error: anyhow::Error) -> PyErr {
    let message = experiment::visible(&error.to_string());
    let is_short_of_memory = error.is::<TooLarge>()
        || matches!(about_data(&error), Some(facedata::Error::Memory { .. }))
        || matches!(about_recipe(&error), Some(pipeline::Error::Memory { .. }));
    match about_a_file(&error) {
        Some(kind) => std::io::Error::new(kind, message).into(),
        None if is_short_of_memory => PyMemoryError::new_err(message),
        None => PyValueError::new_err(message),
    }
}

fn about_a_file(error: &anyhow::Error) -> Option<ErrorKind> {
    match (
        error.downcast_ref(),
        error.downcast_ref(),
        about_data(error),
    ) {
        (Some(recognizer::Error::Io { cause, .. }), ..)
        | (_, Some(experiment::Error::Io { cause, .. }), _)
        | (.., Some(facedata::Error::Io { cause, .. })) => Some(cause.kind()),
        (Some(recognizer::Error::Exists(_)), ..) => Some(ErrorKind::AlreadyExists),
        _ => matches!(about_recipe(error), Some(pipeline::Error::NoNetwork(_)))
            .then_some(ErrorKind::NotFound),
    }
}

fn about_recipe(error: &anyhow::Error) -> Option<&pipeline::Error> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(recognizer::Error::Pipeline(cause)), _)
        | (_, Some(experiment::Error::Recipe(cause))) => Some(cause),
        _ => error.downcast_ref(),
    }
}

fn about_data(error: &anyhow::Error) -> Option<&facedata::Error> {
    match (about_recipe(error), error.downcast_ref()) {
        (Some(pipeline::Error::Data(cause)), _) | (_, Some(experiment::Error::Data(cause))) => {
            Some(cause)
        }
        _ => error.downcast_ref(),
    }
}
