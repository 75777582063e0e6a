//! `fit`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use rewardspan::commands::{FitOptions, Fitted, fit};
use rewardspan_io::results::ResultTable;
use rewardspan_io::trial::{StoredModel, fit_tables};
use rewardspan_report::page;
use rewardspan_report::text::{self, Summary};

use crate::files::Origin;
use crate::flags::parse;
use crate::input::{Input, table_or};
use crate::model::Model;
use crate::output::{Output, Views};
use crate::work::work;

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
        args: Vec<OsString>,
        trial: &Input,
        spec: Option<&Input>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let (trial, mut options) = (trial.table()?, parse::<FitOptions>(args)?);
        options.trial.spec = table_or(spec, options.trial.spec)?;
        let this = work(py, |progress| {
            Ok(Self {
                fitted: fit(&trial, &options, progress)?.into(),
                origin: Origin::new(call, [&trial].into_iter().chain(&options.trial.spec))?,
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

    fn write(
        &self,
        py: Python,
        out: Option<PathBuf>,
        tables: Option<PathBuf>,
        html: Option<PathBuf>,
    ) -> PyResult<()> {
        let Fitted { analysis, layout } = &*self.fitted;
        work(py, |_| {
            self.origin.write(|files| {
                if let Some(path) = &out {
                    StoredModel::write(layout, &analysis.model, &mut files.outputs, path)?;
                }
                if let Some(folder) = &tables {
                    for table in self.fitted.tables() {
                        table.write(&mut files.outputs, folder)?;
                    }
                }
                html.map_or(Ok(()), |path| files.page(&path, &page::fit(analysis)))
            })
        })
    }
}

impl Views for Fitted {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    fn summary(&self) -> Summary {
        text::fit(&self.analysis)
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        fit_tables(&self.analysis)
    }
}
