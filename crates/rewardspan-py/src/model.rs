//! A fitted model, as the command line stores it.

use std::path::PathBuf;

use pyo3::prelude::*;
use rewardspan::Origin;
use rewardspan_io::Source;
use rewardspan_io::trial::StoredModel;
use rewardspan_report::page::Aid;

use crate::work::{work, write};

#[pyclass(frozen, module = "rewardspan._native")]
pub struct Model {
    pub stored: StoredModel,
    pub origin: Origin,
}

#[pymethods]
impl Model {
    #[new]
    fn load(py: Python, call: &str, path: PathBuf) -> PyResult<Self> {
        work(py, |_| {
            let file = Source::open(&path)?;
            Ok(Self {
                stored: StoredModel::read(&file)?,
                origin: Origin::new(call, [file]).hashed()?,
            })
        })
    }

    fn rewards(&self) -> [&str; 2] {
        let outcomes = self.stored.model.outcomes().each_ref();
        outcomes.map(|outcome| outcome.name.as_str())
    }

    /// Each stage's arms, and the columns that its advice reads.
    fn stages(&self) -> Vec<(&[String], Vec<&str>)> {
        let stages = self.stored.model.stages().iter();
        stages
            .map(|stage| (stage.arms(), stage.columns()))
            .collect()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let StoredModel { layout, model } = &self.stored;
        write(py, &self.origin, |files, _| {
            Ok(StoredModel::write(
                layout,
                model,
                &mut files.outputs,
                &path,
            )?)
        })
    }

    fn aid(&self, py: Python, path: PathBuf) -> PyResult<()> {
        write(py, &self.origin, |files, _| {
            files.page(&path, &Aid::new(&self.stored.model).page)
        })
    }
}
