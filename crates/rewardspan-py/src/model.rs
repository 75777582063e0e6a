//! A fitted model, as the command line stores it.

use std::path::PathBuf;

use pyo3::prelude::*;
use rewardspan::Origin;
use rewardspan::bindings::sharing_warning;
use rewardspan::commands::aid;
use rewardspan_io::Source;
use rewardspan_io::trial::StoredModel;

use crate::keywords::Keywords;
use crate::spelling::in_python;
use crate::state::{self, State};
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

    fn state(&self) -> PyResult<State> {
        state::of(self.stored.to_bytes(), &self.origin)
    }

    #[staticmethod]
    fn restore(py: Python, content: Vec<u8>, origin: &str) -> PyResult<Self> {
        let file = Source::from_bytes("the pickle", content);
        Ok(Self {
            stored: work(py, |_| Ok(StoredModel::read(&file)?))?,
            origin: state::origin(origin)?,
        })
    }

    fn rewards(&self) -> Vec<&str> {
        let counted = self
            .stored
            .model
            .outcomes()
            .iter()
            .filter(|it| it.role.counts());
        counted.map(|outcome| outcome.name.as_str()).collect()
    }

    /// Each stage's arms, and the columns that its advice reads.
    fn stages(&self) -> Vec<(&[String], Vec<&str>)> {
        let stages = self.stored.model.stages().iter();
        stages
            .map(|stage| (stage.arms(), stage.columns()))
            .collect()
    }

    /// Gives a warning if the file should not be shared.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<Option<String>> {
        let StoredModel { layout, model } = &self.stored;
        write(py, &self.origin, |files, _| {
            Ok(StoredModel::write(
                layout,
                model,
                &mut files.outputs,
                &path,
            )?)
        })?;
        Ok(sharing_warning(model))
    }

    /// Gives the aid's warning, and a note of what a patient would read raw, which may be empty.
    fn aid(
        &self,
        py: Python,
        path: PathBuf,
        keywords: Keywords,
    ) -> PyResult<(Option<String>, String)> {
        let options = keywords.read()?;
        let aid = work(py, |_| aid(&self.stored.model, &options))?;
        write(py, &self.origin, |files, _| files.page(&path, &aid.page))?;
        let raw = aid.raw_names().spelt(in_python).to_string();
        Ok((aid.warning(), raw.trim_end().to_owned()))
    }
}
