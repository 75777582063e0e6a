//! `audit` and `sweep`.

use std::path::PathBuf;
use std::sync::Arc;

use mdp_core::Progress;
use pyo3::prelude::*;
use rewardspan::bindings::Views;
use rewardspan::commands::{self, Audited, ModelInput};
use rewardspan::options::Options;
use rewardspan::tables::risk_table;
use rewardspan::{Error, Origin};

use crate::columns::{Column, columns};
use crate::input::Input;
use crate::keywords::Keywords;
use crate::output::Output;
use crate::policy::Policy;
use crate::report::Report;
use crate::work::{work, write};

/// The base class of an audit and a sweep.
#[pyclass(frozen, subclass, extends = Output, module = "rewardspan._native")]
pub struct Solved {
    result: Arc<dyn commands::Solved + Send + Sync>,
    origin: Origin,
}

impl Solved {
    fn run<O: Options + Send, T: commands::Solved + Views + 'static>(
        py: Python,
        call: &str,
        keywords: Keywords,
        Input(model): &Input,
        solve: fn(&ModelInput, &O, &Progress) -> Result<T, Error>,
    ) -> PyResult<(PyClassInitializer<Self>, Arc<T>)> {
        let mut options = keywords.read()?;
        let (result, origin) = work(py, |progress| {
            let result = Arc::new(solve(model, &options, progress)?);
            let sources = model.source().cloned().into_iter().chain(options.sources());
            Ok((result, Origin::new(call, sources).hashed()?))
        })?;
        let this = Self {
            result: result.clone(),
            origin,
        };
        Ok((Output::of(&result).add_subclass(this), result))
    }
}

#[pymethods]
impl Solved {
    /// The names of all the input's states, some of them twice, and of its actions.
    fn names(&self) -> [Vec<&str>; 2] {
        let file = self.result.file();
        let (mdp, ignored) = (&file.model.mdp, file.ignored_states.iter());
        let states = mdp.state_names().iter().chain(ignored.map(String::as_str));
        [states.collect(), mdp.action_names().iter().collect()]
    }

    fn stored_policy(&self, py: Python) -> PyResult<Policy> {
        Ok(Policy {
            stored: work(py, |progress| self.result.stored_policy(progress))?,
            origin: self.origin.clone(),
        })
    }

    fn report(&self, py: Python) -> PyResult<Report> {
        let html = work(py, |progress| {
            self.origin.html(&self.result.page(progress)?)
        })?;
        Ok(Report {
            html: html.into(),
            origin: self.origin.clone(),
        })
    }

    fn write(&self, py: Python, out: Option<PathBuf>, html: Option<PathBuf>) -> PyResult<()> {
        write(py, &self.origin, |files, progress| {
            (self.result).write(files, out.as_deref(), html.as_deref(), progress)
        })
    }
}

#[pyclass(frozen, extends = Solved, module = "rewardspan._native")]
pub struct Audit(Arc<Audited>);

#[pymethods]
impl Audit {
    #[new]
    fn new(
        py: Python,
        call: &str,
        keywords: Keywords,
        model: &Input,
    ) -> PyResult<PyClassInitializer<Self>> {
        let (solved, audited) = Solved::run(py, call, keywords, model, commands::audit)?;
        Ok(solved.add_subclass(Self(audited)))
    }

    fn risk(&self, py: Python) -> PyResult<Vec<Column>> {
        let mdp = &commands::Solved::file(&*self.0).model.mdp;
        work(py, |progress| {
            Ok(columns(&risk_table(mdp, self.0.risk(progress)?)))
        })
    }
}

#[pyclass(frozen, extends = Solved, module = "rewardspan._native")]
pub struct Sweep;

#[pymethods]
impl Sweep {
    #[new]
    fn new(
        py: Python,
        call: &str,
        keywords: Keywords,
        model: &Input,
    ) -> PyResult<PyClassInitializer<Self>> {
        let (solved, _) = Solved::run(py, call, keywords, model, commands::sweep)?;
        Ok(solved.add_subclass(Self))
    }
}
