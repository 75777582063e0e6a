//! The optimal policies for every mixture of two rewards.

use std::num::NonZeroUsize;

use episode_logs::{BEST_MIXTURE, CHOSEN_MIXTURE, Resampling, Survival, Validation};
use mdp_core::{Delta, Discount, ExchangeRate, Progress};
use rewardspan_estimate::Level;
use rewardspan_io::log::{FurtherColumns, StoredPolicy};
use rewardspan_io::model::ModelFile;
use rewardspan_message::{Remedy, message};
use rewardspan_report::page::{self, Page};
use rewardspan_report::text::{self, Summary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use sparse_rewards::{RewardSweep, Settings, solve_mixture};

use super::designs::DesignOptions;
use super::input::{ModelInput, ModelOptions};
use super::load::{Loaded, load};
use super::log::{LoadedLog, Needs, Storing};
use super::solved::Solved;
use crate::Error;
use crate::options::{InputFile, Options};
use crate::tables::{ResultTable, clinician_table, piece_table, range_table, score_table};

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
    /// How to test the sweep of a patient log.
    pub folds: FoldOptions,
}

/// How to test the sweep of a patient log.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Testing the sweep of a patient log")]
pub struct FoldOptions {
    /// The seed of the folds, and of any clustering [default: 0]
    #[schemars(title = "S")]
    pub seed: Option<u64>,
    /// The level of every interval [default: 0.95]
    #[schemars(title = "L", with = "Option<f64>")]
    pub level: Option<Level>,
    /// Also test the policy at this exchange rate, which is then the one that is stored: the units of
    /// the first reward that one of the second is worth
    #[schemars(title = "R", with = "Option<f64>")]
    pub rate: Option<ExchangeRate>,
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
                return Err(Error::options(message!(
                    "{} takes two different names, as in {}",
                    Remedy::option("rewards"),
                    Remedy::list("rewards", ["survival", "steps"])
                )));
            }
        };
        if let Some(name) = names.iter().find(|name| name.starts_with('-')) {
            return Err(Error::options(message!(
                "{} cannot negate `{name}`: change the signs in the column itself",
                Remedy::option("rewards")
            )));
        }
        Ok(names)
    }
}

/// A sweep, with its model.
#[derive(Debug)]
pub struct Swept {
    /// The result.
    pub sweep: RewardSweep,
    /// For a patient log: what its model rests on, held-out survival at the best δ and at any
    /// chosen rate, and held-out totals of both rewards.
    pub validation: Option<Validation>,
    file: ModelFile,
    log: Option<LoadedLog>,
    /// The trade-off that the user chose, if any.
    chosen: Option<Delta>,
    options: ModelOptions,
    settings: Settings,
    /// What messages call the model.
    name: String,
}

/// The sweep's fields, and then those of a log.
impl Serialize for Swept {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct View<'a> {
            #[serde(flatten)]
            sweep: &'a RewardSweep,
            #[serde(skip_serializing_if = "Option::is_none")]
            best_held_out: Option<&'a Survival>,
            #[serde(skip_serializing_if = "Option::is_none")]
            chosen_held_out: Option<&'a Survival>,
            #[serde(flatten)]
            validation: Option<&'a Validation>,
        }
        let validation = self.validation.as_ref();
        let held_out = |name| Some(&validation?.held_out.policy(name)?.survival);
        View {
            sweep: &self.sweep,
            best_held_out: held_out(BEST_MIXTURE),
            chosen_held_out: held_out(CHOSEN_MIXTURE),
            validation,
        }
        .serialize(serializer)
    }
}

impl Solved for Swept {
    fn file(&self) -> &ModelFile {
        &self.file
    }

    fn summary(&self) -> Summary {
        match &self.validation {
            Some(validation) => text::log_sweep(&self.sweep, validation),
            None => text::sweep(&self.sweep),
        }
    }

    fn tables(&self) -> Vec<ResultTable<'_>> {
        let sweep = &self.sweep.sweep;
        let mut tables = vec![range_table(&self.file.model.mdp, sweep), piece_table(sweep)];
        if let Some((LoadedLog { log, .. }, found)) =
            self.log.as_ref().zip(self.validation.as_ref())
        {
            tables.extend([score_table(log, &found.held_out), clinician_table(log)]);
        }
        tables
    }

    fn stored_policy(&self, progress: &Progress) -> Result<StoredPolicy, Error> {
        let storing = Storing::new(&self.name, self.log.as_ref(), self.validation.as_ref())?;
        let (name, delta) = match self.chosen {
            Some(delta) => (CHOSEN_MIXTURE, delta),
            None => (BEST_MIXTURE, self.sweep.best.ranges[0].middle()),
        };
        let (model, rewards) = (
            &self.file.model,
            self.sweep.rewards.each_ref().map(String::as_str),
        );
        let solution = solve_mixture(model, rewards, delta, &self.settings, progress)
            .map_err(Error::in_model(&self.name))?;
        storing.store(
            model,
            &[(name, &solution.actions)],
            self.sweep.gamma,
            &self.options,
            progress,
        )
    }

    fn page(&self, _: &Progress) -> Result<Page, Error> {
        let mdp = &self.file.model.mdp;
        Ok(page::sweep(&self.sweep, mdp, self.validation.as_ref()))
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
    let seed = options.folds.seed.unwrap_or_default();
    let columns = FurtherColumns {
        rewards: &columns,
        policy: &[],
    };
    let loaded = load(
        input,
        &options.model,
        Needs {
            columns,
            seed,
            has_policy: false,
        },
        progress,
    )?;
    loaded.only_for_logs(input, &options.folds)?;
    let Loaded { file, log } = loaded;
    let sweep = sparse_rewards::sweep(&file.model, names, &settings, progress)
        .map_err(Error::in_model(input.name()))?;
    let chosen = options.folds.rate.map(ExchangeRate::delta);
    let validate = |log: &LoadedLog| {
        let study = log.study(
            &file.model,
            Resampling {
                resamples: 0,
                seed,
                level: options.folds.level.unwrap_or_default(),
            },
        );
        let found = study.validate_sweep(&sweep, chosen, &settings, progress);
        found.map_err(|cause| Error::log(input.name(), cause, &options.model.log.columns))
    };
    let validation = log.as_ref().map(validate).transpose()?;
    Ok(Swept {
        sweep,
        validation,
        file,
        log,
        chosen,
        options: options.model.clone(),
        settings,
        name: input.name().into(),
    })
}
