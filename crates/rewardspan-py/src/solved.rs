//! `audit` and `sweep`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use mdp_core::Progress;
use pyo3::prelude::*;
use rewardspan::Error;
use rewardspan::commands::{self, AuditOptions, Audited, ModelInput, PolicyChoice, SweepOptions};
use rewardspan_io::Source;
use rewardspan_io::results::{ResultTable, risk_table};
use rewardspan_report::text::Summary;
use serde::Serialize;

use crate::columns::{Column, columns};
use crate::files::Origin;
use crate::flags::parse;
use crate::input::{Input, table_or};
use crate::output::{Output, Views};
use crate::work::work;

/// The base class of an audit and a sweep.
#[pyclass(frozen, subclass, extends = Output, module = "rewardspan._native")]
pub struct Solved {
    result: Arc<dyn commands::Solved + Send + Sync>,
    origin: Origin,
}

impl Solved {
    /// `beside` is what else `solve` reads.
    fn run<'a, T: commands::Solved + Serialize + Send + Sync + 'static>(
        py: Python,
        call: &str,
        model: &'a Input,
        beside: impl Iterator<Item = &'a Source> + Send,
        solve: impl FnOnce(&ModelInput, &Progress) -> Result<T, Error> + Send,
    ) -> PyResult<(PyClassInitializer<Self>, Arc<T>)> {
        let (result, origin) = work(py, |progress| {
            let result = Arc::new(solve(&model.0, progress)?);
            let sources = model.0.source().into_iter().chain(beside);
            Ok((result, Origin::new(call, sources)?))
        })?;
        let this = Self {
            result: result.clone(),
            origin,
        };
        let output = Output::of(&Arc::new(Shown(result.clone())));
        Ok((output.add_subclass(this), result))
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

    fn write(&self, py: Python, out: Option<PathBuf>, html: Option<PathBuf>) -> PyResult<()> {
        let result = &self.result;
        work(py, |progress| {
            self.origin.write(|files| {
                if let Some(folder) = &out {
                    result.write_tables(&mut files.outputs, folder, progress)?;
                }
                html.map_or(Ok(()), |path| files.page(&path, &result.page(progress)?))
            })
        })
    }
}

struct Shown<T>(Arc<T>);

impl<T: commands::Solved + Serialize + Send + Sync> Views for Shown<T> {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&*self.0)
    }

    fn summary(&self) -> Summary {
        self.0.summary()
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        self.0.tables()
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
        args: Vec<OsString>,
        model: &Input,
        initial: Option<&Input>,
        policy: Option<&Input>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let mut options: AuditOptions = parse(args)?;
        options.model.initial = table_or(initial, options.model.initial)?;
        if let Some(policy) = policy {
            options.policy = Some(PolicyChoice::Table(policy.table()?));
        }
        let beside = options.model.sources(options.policy.as_ref());
        let (solved, audited) = Solved::run(py, call, model, beside, |input, progress| {
            commands::audit(input, &options, progress)
        })?;
        Ok(solved.add_subclass(Self(audited)))
    }

    fn risk(&self, py: Python) -> PyResult<Vec<Column>> {
        let mdp = &commands::Solved::file(&*self.0).model.mdp;
        work(py, |progress| {
            Ok(columns(&risk_table(mdp, &self.0.risk(progress)?)))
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
        args: Vec<OsString>,
        model: &Input,
        initial: Option<&Input>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let mut options: SweepOptions = parse(args)?;
        options.model.initial = table_or(initial, options.model.initial)?;
        let beside = options.model.sources(None);
        let (solved, _) = Solved::run(py, call, model, beside, |input, progress| {
            commands::sweep(input, &options, progress)
        })?;
        Ok(solved.add_subclass(Self))
    }
}
