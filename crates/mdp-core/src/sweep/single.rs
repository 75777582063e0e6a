//! One step along δ for a state that is its own component.

use super::current::Current;
use super::line::{Line, Standing, next_knot};
use crate::error::{Refusal, SolveError};
use crate::solve::ActionValue;

/// Makes the state's lines optimal just after `delta`. Returns the next δ at which they are
/// not, unless the states that it leads to change first.
pub(super) fn revise(
    current: &mut Current,
    state: usize,
    delta: f64,
) -> Result<Option<f64>, Refusal> {
    let rows = current.decomposition.rows;
    let line = |choice: usize| {
        [0, 1].map(|end| {
            current.decomposition.action_value(
                current.rewards[end],
                &current.tables[end],
                state,
                choice,
            )
        })
    };
    let lines: Vec<[ActionValue; 2]> = rows.choices(state).map(line).collect();
    // A loop that costs under either reward costs without end at every δ between them.
    let is_finite = |line: &[ActionValue; 2]| line.iter().all(|it| it.entry.value.is_finite());
    let Some(mut best) = lines.iter().position(is_finite) else {
        return Err(Refusal::At(SolveError::NoWayOut, vec![state as u32]));
    };
    let advantage = |line: &[ActionValue; 2], best: &[ActionValue; 2]| {
        let lead = |end: usize| {
            let lead = line[end].entry.value - best[end].entry.value;
            if lead.abs() <= line[end].tolerance(&best[end]) {
                0.0
            } else {
                lead
            }
        };
        if is_finite(line) {
            Line::new([lead(0), lead(1)])
        } else {
            Line::NEVER
        }
    };
    for other in best + 1..lines.len() {
        if advantage(&lines[other], &lines[best]).leads_after(delta) {
            best = other;
        }
    }

    let mut survival = 0.0_f64;
    for (choice, line) in rows.choices(state).zip(&lines) {
        let advantage = advantage(line, &lines[best]);
        let waits_for_free = line.iter().all(ActionValue::is_free_loop);
        let standing = if waits_for_free {
            Standing::Optimal
        } else {
            advantage.standing(delta)
        };
        current.record(choice, standing);
        if standing == Standing::Optimal {
            let exits = rows.edges(choice).filter(|&(next, _)| next != state);
            let (leaves, survives) = exits.fold((0.0, 0.0), |(l, s), (next, p)| {
                (l + p, s + p * current.survival[next])
            });
            survival = survival.max(if leaves > 0.0 { survives / leaves } else { 0.0 });
        }
    }
    current.set(
        state,
        rows.choices(state).start + best,
        lines[best].map(|it| it.entry),
        survival,
    );
    Ok(next_knot(
        lines.iter().map(|line| advantage(line, &lines[best])),
    ))
}
