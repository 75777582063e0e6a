//! A result's page, ready to be written.

use std::path::PathBuf;

use pyo3::prelude::*;
use rewardspan::Origin;

use crate::state::{self, State};
use crate::work::write;

#[pyclass(frozen, module = "rewardspan._native")]
pub struct Report {
    pub html: Vec<u8>,
    pub origin: Origin,
}

#[pymethods]
impl Report {
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        write(py, &self.origin, |files, _| {
            Ok((files.outputs).write(&path, |file| file.write_all(&self.html))?)
        })
    }

    fn state(&self) -> PyResult<State> {
        state::of(self.html.clone(), &self.origin)
    }

    #[staticmethod]
    fn restore(html: Vec<u8>, origin: &str) -> PyResult<Self> {
        let origin = state::origin(origin)?;
        Ok(Self { html, origin })
    }
}
