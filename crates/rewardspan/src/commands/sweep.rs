//! The optimal policies for every mixture of two rewards.

use std::num::NonZeroUsize;
use std::path::Path;

use episode_logs::Coverage;
use mdp_core::{Discount, Progress};
use rewardspan_io::Outputs;
use rewardspan_io::model::ModelFile;
use rewardspan_io::results::{ResultTable, piece_table, range_table};
use rewardspan_report::page::{self, Page};
use rewardspan_report::text::{self, Summary};
use sparse_rewards::RewardSweep;

use super::load::{Loaded, load};
use super::{DesignOptions, ModelInput, ModelOptions, Solved};
use crate::Error;

/// The options of [`sweep`].
#[derive(Debug, Clone, Default, clap::Args)]
pub struct SweepOptions {
    /// The rewards at δ = 0 and δ = 1. Each is a design, a reward column, or steps, which is −1 for
    /// each transition [default: survival,death]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub rewards: Vec<String>,
    /// The discount factor [default: 1]
    #[arg(long, value_name = "G", allow_negative_numbers = true)]
    pub gamma: Option<Discount>,
    /// The designs that may be named.
    #[command(flatten)]
    pub designs: DesignOptions,
    /// Taken only to be refused with its reason.
    #[arg(long, value_name = "H", hide = true)]
    pub horizon: Option<NonZeroUsize>,
    /// How to read the model.
    #[command(flatten)]
    pub model: ModelOptions,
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

    fn write_tables(
        &self,
        outputs: &mut Outputs,
        folder: &Path,
        _: &Progress,
    ) -> Result<(), Error> {
        let tables = self.tables();
        Ok(tables
            .iter()
            .try_for_each(|table| table.write(outputs, folder))?)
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
    let is_further_design = |name: &&str| {
        options
            .designs
            .design
            .iter()
            .any(|design| design.name().eq_ignore_ascii_case(name))
    };
    let named = names.into_iter().take(options.rewards.len());
    let columns: Vec<&str> = named.filter(|name| !is_further_design(name)).collect();
    let Loaded { file, log } = load(input, &options.model, &columns, progress)?;
    let settings = options
        .designs
        .settings(options.gamma.unwrap_or(Discount::NONE), options.horizon);
    let sweep = sparse_rewards::sweep(&file.model, names, &settings, progress)
        .map_err(Error::in_model(input.name()))?;
    let coverage = log.map(|(_, coverage)| coverage);
    Ok(Swept {
        sweep,
        coverage,
        file,
    })
}
