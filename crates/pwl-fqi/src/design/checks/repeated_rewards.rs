//! The refusal of a final outcome that the plan would pay at every stage.

use super::Suspicion;
use crate::design::cells::StageCells;
use crate::plan::distinct;
use crate::{Patients, Plan};

/// With fewer patients than this, a long table's rewards may well repeat by chance.
const FEWEST_PATIENTS: usize = 5;
/// A measurement still counts as repeated if it differs for one patient in this many. A yes-or-no
/// reward gets no such allowance, since it often stays the same.
const ALLOWANCE: usize = 20;

pub(in crate::design) fn check(
    plan: &Plan,
    patients: &Patients,
    cells: &[StageCells],
) -> Result<(), Suspicion> {
    for outcome in (0..plan.outcomes.len()).filter(|_| cells.len() > 1) {
        let named = plan
            .rewards_of(outcome)
            .filter_map(|reward| reward.column());
        for name in distinct(named) {
            let is_settled =
                plan.is_final(name) || plan.recurring_rewards.iter().any(|r| r == name);
            if !is_settled {
                check_column(name, outcome, patients, cells)?;
            }
        }
    }
    Ok(())
}

/// Looks at the patients who would be paid this column at several stages.
fn check_column(
    name: &str,
    outcome: usize,
    patients: &Patients,
    cells: &[StageCells],
) -> Result<(), Suspicion> {
    let count = patients.ids().len();
    let (mut repeating, mut differing, mut only_last, mut earlier) = (0, 0, 0, 0);
    let (mut paid, mut values) = (Vec::new(), Vec::new());
    for patient in 0..count {
        paid.clear();
        paid.extend(
            cells
                .iter()
                .filter_map(|cells| cells.paid(patient, outcome, name)),
        );
        let Some((last, before @ [_, ..])) = paid.split_last() else {
            continue;
        };
        if before.iter().all(|cell| cell.is_nan()) {
            only_last += usize::from(!last.is_nan());
            continue;
        }
        earlier += 1;
        paid.retain(|cell| !cell.is_nan());
        if paid.iter().any(|&cell| cell != paid[0]) {
            differing += 1;
        } else if paid.len() > 1 {
            repeating += 1;
            if values.len() < 3 && !values.contains(&paid[0]) {
                values.push(paid[0]);
            }
        }
        if differing * ALLOWANCE > count {
            return Ok(());
        }
    }
    let column = name.to_owned();
    if only_last > 0 && earlier == 0 {
        return Err(Suspicion::RewardOnlyAtEnd { column });
    }
    let repeats = match values.len() {
        0 | 1 => false,
        2 => differing == 0,
        _ => differing * ALLOWANCE <= repeating,
    };
    if repeats && (repeating >= FEWEST_PATIENTS || !patients.is_long()) {
        return Err(Suspicion::RewardRepeated {
            column,
            patients: repeating,
        });
    }
    Ok(())
}
