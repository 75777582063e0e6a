//! One step along δ for a state that is its own component.

use super::current::{Current, Revision};
use super::line::{Line, Standing, mix, next_knot, stretch};
use crate::error::{Refusal, SolveError};
use crate::solve::ActionValue;
use crate::values::larger;

/// An action's value under each reward.
type Ends = [ActionValue; 2];

/// Makes the state's policy optimal just after `delta`.
pub(super) fn revise(current: &mut Current, state: usize, delta: f64) -> Result<Revision, Refusal> {
    let (decomposition, rewards) = (current.course.decomposition, current.course.rewards);
    let choices = decomposition.rows.choices(state);
    let ends = |choice: usize| {
        [0, 1].map(|end| {
            decomposition.action_value(rewards[end], &current.tables[end], state, choice)
        })
    };
    let actions: Vec<Ends> = choices.clone().map(ends).collect();
    let Some(first) = actions.iter().position(is_finite) else {
        return Err(Refusal::At(SolveError::NoWayOut, vec![state as u32]));
    };
    let search = |is_strict: bool| {
        let mut best = first;
        for other in first + 1..actions.len() {
            if advantage(&actions[other], &actions[best], is_strict).leads_after(delta) {
                best = other;
            }
        }
        let line = |action| advantage(action, &actions[best], is_strict);
        (best, Vec::from_iter(actions.iter().map(line)))
    };
    // Ties are not transitive, so with three actions each can seem to lead the next.
    let (mut best, mut lines) = search(false);
    if lines.iter().any(|line| line.leads_after(delta)) {
        (best, lines) = search(true);
    }

    let next = next_knot(lines.iter().copied(), delta);
    let (own, stretch, mut error) = (&actions[best], stretch(delta, next), 0.0);
    for ((choice, action), line) in choices.clone().zip(&actions).zip(lines) {
        let waits_for_free = action.iter().all(ActionValue::is_free_loop);
        let standing = match waits_for_free {
            true => Standing::Optimal,
            false => line.standing(delta),
        };
        let mut near_tie = None;
        if is_finite(action) {
            let lead = lead(action, own);
            let at_most = [0, 1].map(|end| lead[end] + action[end].own_error);
            error = stretch
                .map(|delta| mix(delta, at_most))
                .into_iter()
                .fold(error, larger);
            let tolerance = [0, 1].map(|end| action[end].tolerance(&own[end]));
            near_tie = line.near_tie(lead, tolerance, stretch);
        }
        current.record(choice, standing);
        current.record_tie(choice, near_tie, delta);
    }
    current.set(state, choices.start + best, own.map(|it| it.entry));
    Ok(Revision { next, error })
}

/// A loop that costs under either reward costs without end at every δ between them.
fn is_finite(action: &Ends) -> bool {
    action.iter().all(|it| it.entry.value.is_finite())
}

fn lead(action: &Ends, best: &Ends) -> [f64; 2] {
    [0, 1].map(|end| action[end].entry.value - best[end].entry.value)
}

/// An end that ties is 0, unless the line `is_strict` and its other end does not tie.
fn advantage(action: &Ends, best: &Ends, is_strict: bool) -> Line {
    let lead = lead(action, best);
    match [0, 1].map(|end| lead[end].abs() <= action[end].tolerance(&best[end])) {
        _ if !is_finite(action) => Line::NEVER,
        [true, true] => Line::TIED,
        _ if is_strict => Line::new(lead),
        tied => Line::new([0, 1].map(|end| if tied[end] { 0.0 } else { lead[end] })),
    }
}
