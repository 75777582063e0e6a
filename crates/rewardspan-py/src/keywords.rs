//! A command's options as Python's keywords.

use std::path::PathBuf;

use pyo3::prelude::*;
use rewardspan::commands;
use rewardspan::options::{Given, Options, Parameter, ValueKind};

use crate::error::{InputError, raised};
use crate::input::Input;

/// The keywords of one call.
#[derive(FromPyObject)]
pub struct Keywords<'py> {
    /// The JSON of each plain value.
    values: Vec<(String, String)>,
    files: Vec<(String, File<'py>)>,
}

#[derive(FromPyObject)]
enum File<'py> {
    InMemory(PyRef<'py, Input>),
    Path(PathBuf),
}

impl Keywords<'_> {
    pub fn read<O: Options>(self) -> PyResult<O> {
        let mut given = Vec::new();
        for (name, json) in self.values {
            let value = serde_json::from_str(&json);
            let value = value.map_err(|cause| InputError::new_err(format!("`{name}`: {cause}")))?;
            given.push((name, Given::Value(value)));
        }
        for (name, file) in self.files {
            let file = match file {
                File::InMemory(input) => input.table()?.into(),
                File::Path(path) => path.into(),
            };
            given.push((name, Given::File(file)));
        }
        O::read(given).map_err(raised)
    }
}

/// What a docstring says of one keyword.
#[derive(IntoPyObject)]
pub struct Keyword {
    name: String,
    /// `None` for one that the help leaves out.
    help: Option<String>,
    /// Its values, if they are few.
    choices: Option<String>,
    is_file: bool,
}

/// The keywords that say what `command` computes.
#[pyfunction]
pub fn keywords(command: &str) -> Vec<Keyword> {
    let keyword = |Parameter {
                       name, help, kind, ..
                   }| Keyword {
        name,
        help,
        is_file: kind == ValueKind::File,
        choices: match kind {
            ValueKind::Switch => Some("bool".to_owned()),
            ValueKind::Choice(words) => {
                let quoted = words.iter().map(|(word, _)| format!("'{word}'"));
                Some(Vec::from_iter(quoted).join(" or "))
            }
            _ => None,
        },
    };
    let named = commands::parameters()
        .into_iter()
        .filter(|(name, _)| *name == command);
    named.flat_map(|(_, all)| all).map(keyword).collect()
}
