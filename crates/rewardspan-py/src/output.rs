//! What every result can give: its JSON, its summary, its tables and its plots.

use std::sync::Arc;

use maud::Render;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use rewardspan::bindings::Views;

use crate::columns::{Column, columns};
use crate::spelling::in_python;
use crate::work::work;

/// The base class of the results.
#[pyclass(frozen, subclass, module = "rewardspan._native")]
pub struct Output(Arc<dyn Views>);

impl Output {
    pub fn of(result: &Arc<impl Views + 'static>) -> PyClassInitializer<Self> {
        Self(result.clone()).into()
    }
}

#[pymethods]
impl Output {
    fn json(&self, py: Python) -> String {
        py.detach(|| self.0.json())
    }

    fn text(&self, py: Python) -> String {
        py.detach(|| self.0.summary().spelt(in_python).to_string())
    }

    fn html(&self, py: Python) -> String {
        py.detach(|| self.0.summary().spelt(in_python).render().into_string())
    }

    fn plots(&self, py: Python) -> PyResult<Vec<(String, String)>> {
        work(py, |progress| self.0.plots(progress))
    }

    fn table_names(&self) -> Vec<&'static str> {
        self.0.tables().iter().map(|table| table.name).collect()
    }

    fn table(&self, py: Python, name: &str) -> PyResult<Vec<Column>> {
        let found = py.detach(|| {
            self.0
                .tables()
                .iter()
                .find(|table| table.name == name)
                .map(columns)
        });
        found.ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }
}
