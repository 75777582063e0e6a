//! Maximal end components: the largest sets of states that a policy can roam without leaving.
//!
//! Remove each choice that may leave its strongly connected component, and repeat until none
//! does.

use super::{Components, NONE, Predecessors, marked};
use crate::model::Rows;

#[derive(Debug, Clone)]
pub(crate) struct EndComponents {
    /// Each state's end component, or [`NONE`]. The numbers have gaps.
    pub of_state: Vec<u32>,
    /// Whether each choice keeps its state inside its end component.
    pub stays: Vec<bool>,
}

impl EndComponents {
    /// The maximal end components of the choices that are `allowed`.
    pub fn new(rows: &Rows, allowed: impl Fn(usize) -> bool) -> Self {
        let count = rows.states();
        let never_ends = |choice: usize| rows.edges(choice).all(|(next, _)| next < count);
        let mut stays: Vec<bool> = (0..rows.choice_count())
            .map(|c| allowed(c) && never_ends(c))
            .collect();
        if !stays.contains(&true) {
            return Self {
                of_state: vec![NONE; count],
                stays,
            };
        }
        let predecessors = Predecessors::new(rows, |choice| stays[choice]);
        loop {
            drop_choices_into_sinks(rows, &predecessors, &mut stays);
            let remaining = rows.restricted(&marked(&stays));
            let mut of_state = Components::of(&remaining).by_state();
            let mut settled = true;
            for state in 0..count {
                let is_outside = |(next, _): (usize, f64)| of_state[next] != of_state[state];
                for choice in rows.choices(state) {
                    if stays[choice] && rows.edges(choice).any(is_outside) {
                        (stays[choice], settled) = (false, false);
                    }
                }
            }
            if settled {
                for state in (0..count).filter(|&state| remaining.choices(state).is_empty()) {
                    of_state[state] = NONE;
                }
                return Self { of_state, stays };
            }
        }
    }
}

/// A state whose remaining choices never move it shares an end component with no other, so no
/// choice that may enter it stays. Following that through spares a round for each state of a chain.
fn drop_choices_into_sinks(rows: &Rows, predecessors: &Predecessors, stays: &mut [bool]) {
    let moves = |state: usize, choice: usize| rows.edges(choice).any(|(next, _)| next != state);
    let mut moving: Vec<usize> = (0..rows.states())
        .map(|state| {
            rows.choices(state)
                .filter(|&c| stays[c] && moves(state, c))
                .count()
        })
        .collect();
    let mut sinks: Vec<usize> = (0..rows.states())
        .filter(|&state| moving[state] == 0)
        .collect();
    while let Some(sink) = sinks.pop() {
        for (state, choice) in predecessors.of(sink) {
            if std::mem::take(&mut stays[choice]) {
                moving[state] -= 1;
                if moving[state] == 0 {
                    sinks.push(state);
                }
            }
        }
    }
}
