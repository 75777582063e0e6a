//! `advise`.

use std::sync::Arc;

use pyo3::prelude::*;
use rewardspan::commands::advise;

use crate::input::Input;
use crate::keywords::Keywords;
use crate::model::Model;
use crate::output::Output;
use crate::work::work;

#[pyclass(frozen, extends = Output, module = "rewardspan._native")]
pub struct Advice(Arc<pwl_fqi::Advice>);

#[pymethods]
impl Advice {
    #[new]
    fn new(
        py: Python,
        keywords: Keywords,
        model: &Model,
        patients: &Input,
    ) -> PyResult<PyClassInitializer<Self>> {
        let (patients, options) = (patients.table()?, keywords.read()?);
        let advice = Arc::new(work(py, |progress| {
            advise(&model.stored, &patients, &options, progress)
        })?);
        Ok(Output::of_advice(&advice).add_subclass(Self(advice)))
    }

    fn ids(&self) -> Vec<&str> {
        self.0.ids().iter().collect()
    }
}
