//! A log's stored policies, and their advice.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use rewardspan::Origin;
use rewardspan::commands::advise_rows;
use rewardspan_io::Source;
use rewardspan_io::log::StoredPolicy;

use crate::input::Input;
use crate::keywords::Keywords;
use crate::output::Output;
use crate::state::{self, State};
use crate::work::{work, write};

#[pyclass(frozen, module = "rewardspan._native")]
pub struct Policy {
    pub stored: StoredPolicy,
    pub origin: Origin,
}

#[pymethods]
impl Policy {
    /// The policy in a file, or `None` if it holds something else.
    #[staticmethod]
    fn find(py: Python, path: PathBuf) -> PyResult<Option<Self>> {
        work(py, |_| {
            let file = Source::open(&path)?;
            let stored = StoredPolicy::is_in(&file)?
                .then(|| StoredPolicy::read(&file))
                .transpose()?;
            Ok(stored.map(|stored| Self {
                stored,
                origin: Origin::new("load", [file]),
            }))
        })
    }

    fn state(&self) -> PyResult<State> {
        state::of(self.stored.to_bytes(), &self.origin)
    }

    #[staticmethod]
    fn restore(py: Python, content: Vec<u8>, origin: &str) -> PyResult<Self> {
        let file = Source::from_bytes("the pickle", content);
        Ok(Self {
            stored: work(py, |_| Ok(StoredPolicy::read(&file)?))?,
            origin: state::origin(origin)?,
        })
    }

    fn designs(&self) -> &[String] {
        &self.stored.policy.designs
    }

    fn states(&self) -> Vec<&str> {
        let states = self.stored.policy.states.iter();
        states.map(|state| state.name.as_str()).collect()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        write(py, &self.origin, |files, _| {
            Ok(self.stored.write(&mut files.outputs, &path)?)
        })
    }

    fn advise<'py>(
        &self,
        py: Python<'py>,
        keywords: Keywords,
        rows: &Input,
    ) -> PyResult<Bound<'py, Output>> {
        let (rows, options) = (rows.table()?, keywords.read()?);
        let advice = work(py, |progress| {
            advise_rows(&self.stored, &rows, &options, progress)
        })?;
        Bound::new(py, Output::of_advice(&Arc::new(advice)))
    }
}
