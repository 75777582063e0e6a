//! A table of what a policy does, for evaluation on a log.

use std::collections::HashMap;

use episode_logs::{Log, TargetActions};
use mdp_core::{NameIndex, Progress, RowSums};
use rewardspan_message::{Remedy, message};

use crate::model::PolicyRows;
use crate::{Error, Source, TableOptions, did_you_mean};

/// Reads a table with the columns `state`, `action` and, unless each state has one row, `probability`.
/// It need not list all the log's states, and those that the log lacks are ignored.
///
/// # Errors
/// On a repeated row, a state's chances that `sums` refuses, or a table that names none of the log's states.
pub fn read_target_policy(
    source: &Source,
    options: &TableOptions,
    log: &Log,
    sums: RowSums,
    progress: &Progress,
) -> Result<TargetActions, Error> {
    let PolicyRows {
        state,
        action,
        probability,
        lines,
    } = PolicyRows::open(source, options, progress)?;
    let (known, mut faults): (NameIndex, _) = (log.states().iter().collect(), lines.faults());
    lines.require_labels("state", &state, &mut faults);
    faults.check()?;
    let name = |row: usize| state.get(row).unwrap_or_default();
    let rows: Vec<usize> = (0..probability.len())
        .filter(|&row| known.find(name(row)).is_some())
        .collect();
    if rows.is_empty() {
        let (first, hint) = (name(0), did_you_mean(name(0), log.states().iter()));
        return Err(Error::invalid(
            source.name(),
            format!("none of its states, such as `{first}`, is in the log. {hint}"),
        ));
    }
    let (mut seen, mut totals) = (HashMap::new(), vec![None; state.names.len()]);
    for &row in &rows {
        *totals[state.codes[row] as usize].get_or_insert(0.0) += probability[row];
        if let Some(first) = seen.insert((state.codes[row], action.codes[row]), row) {
            let (state, action, first) = (
                name(row),
                action.get(row).unwrap_or_default(),
                lines.place(first),
            );
            faults.at(
                lines.of(row),
                format_args!("action `{action}` in state `{state}` is on {first} too. Keep one"),
            );
        }
    }
    for (row, total) in state.first_rows().into_iter().zip(&totals) {
        if let Some(total) = total.filter(|&total| !sums.accepts(total)) {
            let rescale = (total > 0.0)
                .then(|| message!(", or pass {} to rescale them", Remedy::switch("normalize")));
            faults.at(
                lines.of(row),
                message!(
                    "the chances in state `{}` sum to {total}, and not 1. Correct them{}",
                    name(row),
                    rescale
                ),
            );
        }
    }
    faults.check()?;
    let choice = |row: usize| {
        let total = totals[state.codes[row] as usize].unwrap_or(1.0);
        (
            name(row).to_owned(),
            action.get(row).unwrap_or_default().to_owned(),
            probability[row] / total,
        )
    };
    Ok(TargetActions::ByState(
        rows.into_iter().map(choice).collect(),
    ))
}
