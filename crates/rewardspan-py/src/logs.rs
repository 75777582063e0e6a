//! `estimate` and `simulate`.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use rewardspan::Origin;
use rewardspan::commands::{self, SimulateOptions};
use rewardspan::options::Options;
use rewardspan::tables::log_table;

use crate::columns::{Column, columns};
use crate::input::Input;
use crate::keywords::Keywords;
use crate::output::Output;
use crate::work::{work, write};

#[pyclass(frozen, extends = Output, module = "rewardspan._native")]
pub struct Estimate;

#[pymethods]
impl Estimate {
    #[new]
    fn new(
        py: Python,
        keywords: Keywords,
        log: &Input,
        out: Option<PathBuf>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let (log, options) = (log.table()?, keywords.read()?);
        let estimated = work(py, |progress| commands::estimate(&log, &options, progress))?;
        if let Some(folder) = out {
            write(py, &Origin::new("estimate", [log]), |files, _| {
                estimated.write(files, &folder)
            })?;
        }
        Ok(Output::of(&Arc::new(estimated)).add_subclass(Self))
    }
}

/// The columns of a simulated log.
#[pyfunction]
pub fn simulate(
    py: Python,
    keywords: Keywords,
    model: &Input,
    out: Option<PathBuf>,
) -> PyResult<Vec<Column>> {
    let (Input(model), mut options) = (model, keywords.read::<SimulateOptions>()?);
    let log = work(py, |progress| commands::simulate(model, &options, progress))?.log;
    if let Some(path) = out {
        let origin = Origin::new(
            "simulate",
            model.source().cloned().into_iter().chain(options.sources()),
        );
        write(py, &origin, |files, _| files.table(&path, &log_table(&log)))?;
    }
    Ok(py.detach(|| columns(&log_table(&log))))
}
