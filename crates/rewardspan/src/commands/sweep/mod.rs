//! The optimal policies for every weighting of two to eight rewards.

mod options;
mod result;

use episode_logs::Resampling;
use mdp_core::{ExchangeRate, Outcome, Progress};
use rewardspan_io::log::FurtherColumns;
use sparse_rewards::{RewardSweep, Settings, front};

pub use self::options::{FoldOptions, SweepOptions};
pub use self::result::Swept;
use super::discounts::discounts;
use super::input::ModelInput;
use super::load::{Loaded, load};
use super::log::{LoadedLog, Needs};
use crate::Error;

/// Reads a model and finds the front of its rewards. With two, it solves every state at every rate.
///
/// # Errors
/// When the input or an option is refused, or a value is not finite or cannot be proved at some weights.
pub fn sweep(
    input: &ModelInput,
    options: &SweepOptions,
    progress: &Progress,
) -> Result<Swept, Error> {
    let options = &options.with_hyphens();
    let names = options.reward_names()?;
    let request = options.request(&names)?;
    let discounts = discounts(&options.gamma, options.discount_rate)?;
    let settings = options.designs.settings(discounts[0], options.horizon)?;
    let (columns, may_never_end) = options.columns();
    let seed = options.folds.seed.unwrap_or_default();
    let needs = Needs {
        columns: FurtherColumns {
            rewards: &columns,
            policy: &[],
        },
        seed,
        has_policy: false,
        may_never_end,
    };
    let loaded = load(input, &options.model, needs, progress)?;
    loaded.only_for_logs(input, &options.folds)?;
    let Loaded { file, log } = loaded;
    if log.is_some() {
        options.check_for_a_log(input.name(), &names)?;
    }
    let mdp = &file.model.mdp;
    let survives_horizon = options.horizon.is_some() && mdp.survives_the_cut();
    options.check_designs_are_used(mdp.has(Outcome::Survival) || survives_horizon)?;

    let solve = |&discount| {
        let settings = Settings {
            discount,
            ..settings.clone()
        };
        front(&file.model, &names, &settings, &request, progress)
            .map_err(Error::in_model(input.name()))
    };
    let mut by_gamma = discounts.iter().map(solve).collect::<Result<Vec<_>, _>>()?;
    let front = match by_gamma.len() {
        1 => by_gamma.remove(0),
        _ => by_gamma[0].clone(),
    };
    let validate = |(log, sweep): (&LoadedLog, &RewardSweep)| {
        let resampling = Resampling {
            resamples: 0,
            seed,
            level: options.folds.level.unwrap_or_default(),
        };
        let chosen = options.rate.map(ExchangeRate::delta);
        let found =
            (log.study(&file.model, resampling)).validate_sweep(sweep, chosen, &settings, progress);
        found.map_err(|cause| Error::log(input.name(), cause, &options.model.log.columns))
    };
    let validation = log
        .as_ref()
        .zip(front.sweep.as_ref())
        .map(validate)
        .transpose()?;
    Ok(Swept {
        front,
        by_gamma,
        validation,
        file,
        log,
        options: options.clone(),
        settings,
        name: input.name().into(),
    })
}
