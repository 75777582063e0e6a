//! What a pickle holds of a model, a policy or a page: its file's bytes, and its origin in JSON.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rewardspan::Origin;

pub type State = (Vec<u8>, String);

pub fn of(bytes: Vec<u8>, origin: &Origin) -> PyResult<State> {
    Ok((bytes, serde_json::to_string(origin).map_err(invalid)?))
}

pub fn origin(json: &str) -> PyResult<Origin> {
    serde_json::from_str(json).map_err(invalid)
}

fn invalid(cause: serde_json::Error) -> PyErr {
    PyValueError::new_err(format!("the pickle: {cause}"))
}
