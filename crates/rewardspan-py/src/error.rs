//! Refusals as exceptions, with their remedies as data.

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rewardspan::Error;
use rewardspan_message::Message;
use serde_json::Value;

use crate::spelling::{in_python, keywords};

pyo3::import_exception!(rewardspan._errors, InputError);

/// `InputError` where the command line exits with 2, and `OSError` where it exits with 1.
pub fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.message();
    match error.is_bad_input() {
        true => Python::attach(|py| refusal(py, &message).unwrap_or_else(|failure| failure)),
        false => PyOSError::new_err(message.printable(in_python)),
    }
}

fn refusal(py: Python, message: &Message) -> PyResult<PyErr> {
    let remedies = message.remedies().map(keywords);
    let remedies = Value::from_iter(remedies.filter(|keywords| !keywords.is_empty()));
    let remedies = (py.import("json")?).call_method1("loads", (remedies.to_string(),))?;
    let text = message.printable(in_python);
    Ok(InputError::new_err((text, remedies.unbind())))
}
