//! What every result can give: its JSON, its summary, its tables and its plots.

use mdp_core::Progress;
use pwl_fqi::Advice;
use rewardspan_report::page;
use rewardspan_report::text::{self, Summary};
use serde::Serialize;

use crate::Error;
use crate::commands::{Estimated, Fitted, RowAdvice, Solved};
use crate::tables::{ResultTable, advice_table, contrast_table, fit_tables, prediction_table};

/// With more answers than this, advice is summarised by an overview.
const MOST_SHOWN: usize = 20;

/// A command's result.
pub trait Views: Send + Sync {
    /// What `--json` prints.
    fn json(&self) -> String;

    /// The readable form.
    fn summary(&self) -> Summary;

    /// The tables that take no more solving.
    fn tables(&self) -> Vec<ResultTable<'_>>;

    /// The title and the SVG of each plot in the report.
    ///
    /// # Errors
    /// When `progress` asks to stop.
    fn plots(&self, _: &Progress) -> Result<Vec<(String, String)>, Error> {
        Ok(Vec::new())
    }
}

fn json(result: &impl Serialize) -> String {
    serde_json::to_string(result).expect("every key is a string")
}

impl<T: Solved + Serialize + Send + Sync> Views for T {
    fn json(&self) -> String {
        json(self)
    }

    fn summary(&self) -> Summary {
        Solved::summary(self)
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        Solved::tables(self)
    }

    fn plots(&self, progress: &Progress) -> Result<Vec<(String, String)>, Error> {
        Ok(self.page(progress)?.plots())
    }
}

impl Views for Fitted {
    fn json(&self) -> String {
        json(self)
    }

    fn summary(&self) -> Summary {
        text::fit(&self.analysis)
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        fit_tables(&self.analysis)
    }

    fn plots(&self, _: &Progress) -> Result<Vec<(String, String)>, Error> {
        Ok(page::fit(&self.analysis).plots())
    }
}

impl Views for Advice {
    fn json(&self) -> String {
        json(self)
    }

    fn summary(&self) -> Summary {
        if self.answer_count() > MOST_SHOWN {
            text::advice_overview(self)
        } else {
            text::advise(self)
        }
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        vec![
            advice_table(self),
            contrast_table(self),
            prediction_table(self),
        ]
    }

    fn plots(&self, _: &Progress) -> Result<Vec<(String, String)>, Error> {
        Ok(page::advice(self).plots())
    }
}

impl Views for Estimated {
    fn json(&self) -> String {
        json(self)
    }

    fn summary(&self) -> Summary {
        self.summary()
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        self.tables()
    }
}

impl Views for RowAdvice {
    fn json(&self) -> String {
        json(self)
    }

    fn summary(&self) -> Summary {
        self.summary()
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        vec![self.table()]
    }
}
