//! `advise`.

use std::sync::Arc;

use pyo3::prelude::*;
use rewardspan::commands::advise;
use rewardspan::tables::{ResultTable, advice_table, contrast_table};
use rewardspan_report::text::{self, Summary};

use crate::input::Input;
use crate::keywords::Keywords;
use crate::model::Model;
use crate::output::{Output, Views};
use crate::work::work;

/// With more answers than this, a notebook shows only an overview.
const MOST_SHOWN: usize = 20;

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
        Ok(Output::of(&advice).add_subclass(Self(advice)))
    }

    fn ids(&self) -> Vec<&str> {
        self.0.ids().iter().collect()
    }
}

impl Views for pwl_fqi::Advice {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    fn summary(&self) -> Summary {
        if self.answer_count() > MOST_SHOWN {
            text::advice_overview(self)
        } else {
            text::advise(self)
        }
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        vec![advice_table(self), contrast_table(self)]
    }
}
