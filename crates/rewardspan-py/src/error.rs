//! Refusals as exceptions, whose ways out are keywords.

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use rewardspan::Error;
use rewardspan::bindings::{is_plain_number, respell};
use serde_json::Value;

/// `ValueError` where the command line exits with 2, and `OSError` where it exits with 1.
pub fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let keyword = |name: &str, value: Option<&Value>| match value {
        Some(value) => format!("{name}={}", literal(value)),
        None => format!("{name}="),
    };
    let message = respell(&error.to_string(), keyword);
    match error.is_bad_input() {
        true => PyValueError::new_err(message),
        false => PyOSError::new_err(message),
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Bool(true) => "True".to_owned(),
        Value::String(text) if is_plain_number(text) => text.clone(),
        Value::Array(items) => match &items[..] {
            [one] if !one.to_string().contains(',') => literal(one),
            _ => format!("[{}]", Vec::from_iter(items.iter().map(literal)).join(", ")),
        },
        Value::Object(entries) => {
            let entry = |(key, values): (&String, _)| {
                format!("{}: {}", literal(&key.as_str().into()), literal(values))
            };
            format!(
                "{{{}}}",
                Vec::from_iter(entries.iter().map(entry)).join(", ")
            )
        }
        value => value.to_string(),
    }
}
