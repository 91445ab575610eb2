//! A fitted model as the bytes of a pickle: the number of their format, and then CBOR.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::calls::run;

const FORMAT: u8 = 1;

/// A function of this module, and the argument that it restores the model from.
pub type Reduced<'py> = (Bound<'py, PyAny>, (Bound<'py, PyBytes>,));

pub fn reduce<'py>(
    python: Python<'py>,
    model: &(impl Serialize + Sync),
    restorer: &str,
) -> PyResult<Reduced<'py>> {
    let bytes = run(python, || {
        let mut bytes = vec![FORMAT];
        ciborium::into_writer(model, &mut bytes)?;
        Ok(bytes)
    })?;
    Ok((
        python.import("halfface._native")?.getattr(restorer)?,
        (PyBytes::new(python, &bytes),),
    ))
}

pub fn restore<T: DeserializeOwned + Send>(python: Python<'_>, bytes: &[u8]) -> PyResult<T> {
    run(python, || match bytes {
        [FORMAT, stored @ ..] => ciborium::from_reader(stored).map_err(|error| {
            anyhow::anyhow!("this pickle is damaged ({error}); fit the estimator again")
        }),
        _ => anyhow::bail!("this pickle needs a later halfface"),
    })
}
