//! The policy that the user brings to a log.

use episode_logs::{CLINICIANS, TargetActions, TargetPolicy};
use mdp_core::Progress;
use rewardspan_io::log::read_target_policy;
use rewardspan_message::{Remedy, message};
use sparse_rewards::{Design, OWN_DESIGN, Settings};

use crate::Error;
use crate::commands::input::ModelOptions;
use crate::commands::log::LoadedLog;
use crate::commands::policy::PolicyChoice;

/// The policy that `choice` names, or else the one in the log's own `columns`, if any.
pub(super) fn target_policy(
    choice: Option<&PolicyChoice>,
    columns: &[String],
    log: &mut LoadedLog,
    options: &ModelOptions,
    settings: &Settings,
    progress: &Progress,
) -> Result<Option<TargetPolicy>, Error> {
    let actions = match choice {
        None => log.policy.take(),
        Some(PolicyChoice::Uniform) => Some(TargetActions::Uniform),
        Some(PolicyChoice::Logged) => Some(TargetActions::ByState(Vec::new())),
        Some(PolicyChoice::Table(_)) if options.log.columns.learns_states() => {
            let message = message!(
                "each fold learns its own states from {}, so a table cannot name them. Add what the policy does at each row to the log, and use {}",
                Remedy::option("features"),
                Remedy::option("policy_column")
            );
            return Err(Error::options(message));
        }
        Some(PolicyChoice::Table(source)) => Some(read_target_policy(
            source,
            &options.table,
            &log.log,
            options.read.sums(),
            progress,
        )?),
    };
    let name = choice.map_or_else(|| columns.join(" and "), |choice| choice.name().to_owned());
    let usual = Design::usual();
    let mut taken = usual
        .iter()
        .chain(&settings.further_designs)
        .map(|design| design.name())
        .chain([OWN_DESIGN, CLINICIANS]);
    let name = if taken.any(|taken| taken == name) {
        format!("policy {name}")
    } else {
        name
    };
    Ok(actions.map(|actions| TargetPolicy { name, actions }))
}
