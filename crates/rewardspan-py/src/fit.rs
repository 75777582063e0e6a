//! `fit`.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use rewardspan::Origin;
use rewardspan::commands::{FitOptions, Fitted, fit};
use rewardspan::options::Options;
use rewardspan_report::page;

use crate::input::Input;
use crate::keywords::Keywords;
use crate::model::Model;
use crate::output::Output;
use crate::report::Report;
use crate::work::{work, write};

#[pyclass(frozen, extends = Output, module = "rewardspan._native")]
pub struct Fit {
    fitted: Arc<Fitted>,
    origin: Origin,
}

#[pymethods]
impl Fit {
    #[new]
    fn new(
        py: Python,
        call: &str,
        keywords: Keywords,
        trial: &Input,
    ) -> PyResult<PyClassInitializer<Self>> {
        let (trial, mut options) = (trial.table()?, keywords.read::<FitOptions>()?);
        let this = work(py, |progress| {
            Ok(Self {
                fitted: fit(&trial, &options, progress)?.into(),
                origin: Origin::new(call, [trial].into_iter().chain(options.sources())).hashed()?,
            })
        })?;
        Ok(Output::of(&this.fitted).add_subclass(this))
    }

    fn model(&self, py: Python) -> Model {
        py.detach(|| Model {
            stored: Fitted::clone(&self.fitted).into_stored(),
            origin: self.origin.clone(),
        })
    }

    fn report(&self, py: Python) -> PyResult<Report> {
        let html = work(py, |_| self.origin.html(&page::fit(&self.fitted.analysis)))?;
        Ok(Report {
            html: html.into(),
            origin: self.origin.clone(),
        })
    }

    fn write(
        &self,
        py: Python,
        out: Option<PathBuf>,
        tables: Option<PathBuf>,
        html: Option<PathBuf>,
    ) -> PyResult<()> {
        let [out, tables, html] = [&out, &tables, &html].map(Option::as_deref);
        write(py, &self.origin, |files, _| {
            self.fitted.write(files, out, tables, html)
        })
    }
}
