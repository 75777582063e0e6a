//! Fitted-Q for every δ, from a trial's table.

mod design_options;
mod doubts;
mod options;
mod plan;
mod template;
mod way_out;

use std::path::Path;

use mdp_core::{Delta, ExchangeRate, Progress};
use pwl_fqi::{Analysis, Extras};
use rewardspan_io::trial::{Layout, StoredModel};
use rewardspan_io::{Source, canonical_name};
use rewardspan_message::{Remedy, message};
use rewardspan_report::page;
use serde::Serialize;

pub use self::design_options::{AssignmentOptions, OutcomeOptions};
pub use self::options::{FitOptions, FurtherEstimates, LongOptions, MissingOptions};
use self::plan::read_trial;
pub(crate) use self::plan::worths;
pub(crate) use self::way_out::explain_trial;
use crate::tables::fit_tables;
use crate::{Error, Files};

/// A fitted trial.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Fitted {
    /// The model and the account of its fit.
    pub analysis: Analysis,
    /// How the trial's table was laid out.
    #[serde(skip)]
    pub layout: Layout,
}

impl Fitted {
    /// The model, ready to advise or to be written.
    pub fn into_stored(self) -> StoredModel {
        StoredModel {
            layout: self.layout,
            model: self.analysis.model,
        }
    }

    /// Adds to `files` each of these that has a path: the model, its tables and its report.
    ///
    /// # Errors
    /// When one cannot be written.
    pub fn write(
        &self,
        files: &mut Files,
        model: Option<&Path>,
        tables: Option<&Path>,
        html: Option<&Path>,
    ) -> Result<(), Error> {
        let Self { analysis, layout } = self;
        if let Some(path) = model {
            StoredModel::write(layout, &analysis.model, &mut files.outputs, path)?;
        }
        if let Some(folder) = tables {
            files.tables(folder, &fit_tables(analysis))?;
        }
        html.map_or(Ok(()), |path| files.page(path, &page::fit(analysis)))
    }
}

/// Fits every stage's Q for every δ.
///
/// # Errors
/// When the table, the spec or the options are wrong or ambiguous, early ends or empty cells are
/// not explained, the weights cannot be estimated, or a limit is passed.
pub fn fit(trial: &Source, options: &FitOptions, progress: &Progress) -> Result<Fitted, Error> {
    let (checked, layout) = read_trial(trial, options, progress)?;
    let further = &options.estimates;
    let extras = Extras {
        bootstrap: further.bootstrap,
        values: further.values,
        delta: one_delta(further.delta, further.rate)?,
        reference: Vec::from_iter(
            further
                .reference
                .iter()
                .map(|arm| canonical_name(arm).into_owned()),
        ),
        level: further.level.unwrap_or_default(),
        seed: further.seed,
        correlations: further.correlations,
    };
    let analysis = checked.analyse(extras, progress);
    let analysis = analysis.map_err(|cause| way_out::refusal(trial, cause))?;
    let glossary = analysis.model.glossary();
    super::labels::check(&analysis.model, &glossary.labels, &glossary.units)?;
    Ok(Fitted { analysis, layout })
}

/// The δ that was asked for, as itself or as an exchange rate.
pub(super) fn one_delta(
    delta: Option<Delta>,
    rate: Option<ExchangeRate>,
) -> Result<Option<Delta>, Error> {
    if delta.is_some() && rate.is_some() {
        return Err(Error::options(message!(
            "{} and {} say the same thing in two ways. Give one or the other",
            Remedy::option("delta"),
            Remedy::option("rate")
        )));
    }
    Ok(delta.or(rate.map(ExchangeRate::delta)))
}
