//! The optimal policies for every mixture of two rewards.

use std::num::NonZeroUsize;

use episode_logs::Coverage;
use mdp_core::{Discount, Progress};
use rewardspan_io::model::ModelFile;
use rewardspan_report::page::{self, Page};
use rewardspan_report::text::{self, Summary};
use schemars::JsonSchema;
use serde::Deserialize;
use sparse_rewards::RewardSweep;

use super::designs::DesignOptions;
use super::input::{ModelInput, ModelOptions};
use super::load::{Loaded, load};
use super::solved::Solved;
use crate::Error;
use crate::options::{InputFile, Options};
use crate::tables::{ResultTable, piece_table, range_table};

/// The options of [`sweep`].
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SweepOptions {
    /// The rewards at δ = 0 and δ = 1. Each is a design, a reward column, or steps, which is −1 for
    /// each transition [default: survival,death]
    #[schemars(title = "A,B")]
    pub rewards: Vec<String>,
    /// The discount factor [default: 1]
    #[schemars(title = "G", with = "Option<f64>")]
    pub gamma: Option<Discount>,
    /// The designs that may be named.
    pub designs: DesignOptions,
    /// Taken only to be refused with its reason.
    #[schemars(title = "H", extend("hidden" = true))]
    pub horizon: Option<NonZeroUsize>,
    /// How to read the model.
    pub model: ModelOptions,
}

impl Options for SweepOptions {
    fn files(&mut self) -> Vec<(&'static str, &mut Option<InputFile>)> {
        self.model.files()
    }
}

impl SweepOptions {
    fn reward_names(&self) -> Result<[&str; 2], Error> {
        let names = match &self.rewards[..] {
            [] => ["survival", "death"],
            [first, last] if !first.trim().eq_ignore_ascii_case(last.trim()) => {
                [first.trim(), last.trim()]
            }
            _ => {
                return Err(Error::Options(
                    "`--rewards` takes two different names, as in `--rewards survival,steps`"
                        .into(),
                ));
            }
        };
        if let Some(name) = names.iter().find(|name| name.starts_with('-')) {
            return Err(Error::Options(format!(
                "`--rewards` cannot negate `{name}`: change the signs in the column itself"
            )));
        }
        Ok(names)
    }
}

/// A sweep, with its model.
#[derive(Debug, serde::Serialize)]
pub struct Swept {
    /// The result.
    #[serde(flatten)]
    pub sweep: RewardSweep,
    /// For a patient log, what its model rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    #[serde(skip)]
    file: ModelFile,
}

impl Solved for Swept {
    fn file(&self) -> &ModelFile {
        &self.file
    }

    fn summary(&self) -> Summary {
        match &self.coverage {
            Some(coverage) => text::log_sweep(&self.sweep, coverage),
            None => text::sweep(&self.sweep),
        }
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        let sweep = &self.sweep.sweep;
        vec![range_table(&self.file.model.mdp, sweep), piece_table(sweep)]
    }

    fn page(&self, _: &Progress) -> Result<Page, Error> {
        let mdp = &self.file.model.mdp;
        Ok(page::sweep(&self.sweep, mdp, self.coverage.as_ref()))
    }
}

/// Reads a model and solves it for every δ.
///
/// # Errors
/// When the input or an option is refused, or a value is not finite or cannot be proved at some δ.
pub fn sweep(
    input: &ModelInput,
    options: &SweepOptions,
    progress: &Progress,
) -> Result<Swept, Error> {
    let names = options.reward_names()?;
    let discount = options.gamma.unwrap_or(Discount::NONE);
    let settings = options.designs.settings(discount, options.horizon)?;
    let is_further_design = |name: &&str| {
        options
            .designs
            .design
            .iter()
            .any(|design| design.key.eq_ignore_ascii_case(name))
    };
    let named = names.into_iter().take(options.rewards.len());
    let columns: Vec<&str> = named.filter(|name| !is_further_design(name)).collect();
    let Loaded { file, log } = load(input, &options.model, &columns, progress)?;
    let sweep = sparse_rewards::sweep(&file.model, names, &settings, progress)
        .map_err(Error::in_model(input.name()))?;
    let coverage = log.map(|(_, coverage)| coverage);
    Ok(Swept {
        sweep,
        coverage,
        file,
    })
}
