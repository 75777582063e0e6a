//! Patient logs: one row per step of a stay.

mod endings;
mod measurements;
mod new_rows;
mod options;
mod rows;
mod stays;
mod steps;
mod stored;
mod target;

use episode_logs::{Dose, Feature, Log, TargetActions, Visit};
use mdp_core::Progress;

pub use self::new_rows::{NewRows, read_new_rows};
pub use self::options::{EmptyOutcome, LogOptions};
use self::rows::RowColumns;
use self::stays::Gathered;
pub use self::stored::StoredPolicy;
pub use self::target::read_target_policy;
use crate::checks::imputations::check_names;
use crate::model::{OutcomeOptions, reward_columns};
use crate::{Codebook, Error, Faults, Kind, Lines, Table};

/// What else to read from a log's rows. The default is only its column `reward`, if it has one.
#[derive(Debug, Clone, Copy, Default)]
pub struct FurtherColumns<'a> {
    /// Rewards, as for [`read_edge_list`](crate::model::read_edge_list).
    pub rewards: &'a [&'a str],
    /// The action that a policy takes at each row or, with doses, the amount that it gives of each.
    pub policy: &'a [String],
}

/// A log as its table gives it. Every list follows the visits of `log`.
#[derive(Debug, Clone)]
pub struct LogFile {
    /// The stays. They all have one state if states are to be made from features, and with doses one action.
    pub log: Log,
    /// The features to adjust for, and perhaps to make states from.
    pub features: Vec<Feature>,
    /// The doses that actions are to be made from, if any.
    pub doses: Vec<Dose>,
    /// The policy in [`FurtherColumns::policy`], if any.
    pub policy: Option<TargetActions>,
    /// The value labels of the features and the state, which new rows are read by too.
    pub codebook: Codebook,
}

/// Reads a log whose rows come in any order.
///
/// # Errors
/// With the first few stays that repeat or miss a step, contradict themselves or lack a cell, on an
/// outcome code that is not named, and on a column that cannot be a feature, a dose or a reward.
pub fn read_log(
    table: &Table,
    options: &LogOptions,
    outcomes: &OutcomeOptions,
    further: FurtherColumns,
    progress: &Progress,
) -> Result<LogFile, Error> {
    check_names(table, progress)?;
    let own = RowColumns::find(table, options)?;
    let (features, doses) = measurements::find(table, options, &own)?;
    let mut rewards = reward_columns(table, further.rewards)?;
    rewards.retain(|(name, column)| {
        *column != own.outcome || further.rewards.contains(&name.as_str())
    });
    let policy = table.all_columns(&Vec::from_iter(further.policy.iter().map(String::as_str)))?;
    let policy_kind = if doses.is_empty() {
        Kind::Labels
    } else {
        Kind::Numbers
    };
    let mut wanted = own.wanted();
    wanted.extend(&features);
    wanted.extend(
        doses
            .iter()
            .chain(rewards.iter().map(|(_, column)| column))
            .map(|&column| (column, Kind::Numbers)),
    );
    wanted.extend(policy.iter().map(|&column| (column, policy_kind)));

    let mut data = table.read(&wanted, progress)?;
    let rows = own.take(&mut data, table, options, outcomes)?;
    let mut gathered = stays::gather(&rows, options, table.name())?;
    let (lines, mut faults) = (&rows.lines, rows.lines.faults());
    for (name, column) in rewards {
        let by_visit = reward(
            &name,
            &data.take_numbers(column),
            &gathered,
            lines,
            &mut faults,
        );
        gathered.log = gathered.log.with_reward(&name, by_visit);
    }
    data.refuse_missing_codes(|_| None)?;
    let described = features.iter().map(|&(column, _)| column).chain(own.state);
    let (kept, codebook) = (&gathered.rows, data.codebook(&Vec::from_iter(described)));
    let features = features.iter().map(|&(column, _)| {
        measurements::feature(table.column_name(column), data.take(column), kept)
    });
    let features = features.collect();
    let mut dose = |&column| {
        measurements::dose(
            table.column_name(column),
            &data.take_numbers(column),
            kept,
            lines,
            &mut faults,
        )
    };
    let doses: Vec<Dose> = doses.iter().map(&mut dose).collect();
    let policy = match policy[..] {
        [] => None,
        [column, ..] if doses.is_empty() => {
            let actions = data.take_labels(column);
            if actions.names.is_empty() {
                faults.add(format_args!(
                    "`{}` is empty in every row, so it is no policy",
                    table.column_name(column)
                ));
            }
            Some(TargetActions::ByRow {
                codes: measurements::select(&actions.codes, kept),
                names: actions.names,
            })
        }
        _ => Some(TargetActions::DosesByRow(
            policy.iter().map(|column| dose(column).amounts).collect(),
        )),
    };
    faults.check()?;
    Ok(LogFile {
        log: gathered.log,
        features,
        doses,
        policy,
        codebook,
    })
}

/// Each visit's reward. That of a row which only closes a stay is added to the stay's last step.
fn reward(
    name: &str,
    by_row: &[f64],
    gathered: &Gathered,
    lines: &Lines,
    faults: &mut Faults,
) -> Vec<f64> {
    let visits = gathered.log.stays().flat_map(|stay| stay.visits);
    for (&row, visit) in gathered.rows.iter().zip(visits) {
        if by_row[row as usize].is_nan() && visit.action != Visit::NO_ACTION {
            faults.at(
                lines.of(row as usize),
                format_args!("`{name}` is empty or NA. Write 0 for no reward"),
            );
        }
    }
    let mut by_visit = measurements::select(by_row, &gathered.rows);
    for &(row, visit) in gathered
        .closing_rows
        .iter()
        .filter(|&&(row, _)| !by_row[row as usize].is_nan())
    {
        by_visit[visit] += by_row[row as usize];
    }
    by_visit
}
