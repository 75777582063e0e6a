//! What every result can give: its JSON, its summary, its tables and its plots.

use std::sync::Arc;

use maud::Render;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use rewardspan::bindings::Views;
use rewardspan_message::Remedy;
use rewardspan_report::text::Summary;

use crate::columns::{Column, columns};
use crate::spelling::{in_advice, in_python};
use crate::work::work;

/// The base class of the results.
#[pyclass(frozen, subclass, module = "rewardspan._native")]
pub struct Output {
    result: Arc<dyn Views>,
    spell: fn(&Remedy) -> String,
}

impl Output {
    pub fn of(result: &Arc<impl Views + 'static>) -> PyClassInitializer<Self> {
        let (result, spell) = (result.clone(), in_python);
        Self { result, spell }.into()
    }

    pub fn of_advice(result: &Arc<impl Views + 'static>) -> PyClassInitializer<Self> {
        let (result, spell) = (result.clone(), in_advice);
        Self { result, spell }.into()
    }

    fn markup(&self, summary: Summary) -> String {
        summary.spelt(self.spell).render().into_string()
    }
}

#[pymethods]
impl Output {
    fn json(&self, py: Python) -> String {
        py.detach(|| self.result.json())
    }

    fn text(&self, py: Python) -> String {
        py.detach(|| self.result.summary().brief().spelt(self.spell).to_string())
    }

    fn full_text(&self, py: Python) -> String {
        py.detach(|| self.result.summary().spelt(self.spell).to_string())
    }

    fn html(&self, py: Python) -> String {
        py.detach(|| self.markup(self.result.summary().brief()))
    }

    fn full_html(&self, py: Python) -> String {
        py.detach(|| self.markup(self.result.summary()))
    }

    fn plots(&self, py: Python) -> PyResult<Vec<(String, String)>> {
        work(py, |progress| self.result.plots(progress))
    }

    fn table_names(&self) -> Vec<&'static str> {
        self.result
            .tables()
            .iter()
            .map(|table| table.name)
            .collect()
    }

    fn table(&self, py: Python, name: &str) -> PyResult<Vec<Column>> {
        let found = py.detach(|| {
            self.result
                .tables()
                .iter()
                .find(|table| table.name == name)
                .map(columns)
        });
        found.ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }
}
