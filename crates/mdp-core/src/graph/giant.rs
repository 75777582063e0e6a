//! One giant component, found by forward and backward reachability and not by a depth-first search.
//!
//! In a well connected model that search jumps about in memory at every step. A few passes in the
//! order of memory find all that one state leads to, and all that lead to it.

use crate::model::Rows;

/// The fewest transitions for each state, on average, that make the passes worth trying.
const WELL_CONNECTED: usize = 8;

const MAX_PASSES: usize = 6;

/// The states around one state. Those in both lists are its component.
pub(super) struct Giant {
    pub is_reached: Vec<bool>,
    pub leads_back: Vec<bool>,
}

impl Giant {
    /// Looks among the first `count` states, which no later state leads to, around `centre`. Gives up
    /// where paths are long.
    pub fn find(rows: &Rows, count: usize, centre: usize) -> Option<Self> {
        if rows.next.len() < WELL_CONNECTED * rows.states() {
            return None;
        }
        // One more entry stands for all later states.
        let successors = |state| {
            rows.successors(state)
                .iter()
                .map(|&next| count.min(next as usize))
        };
        let mut leads_back = vec![false; count + 1];
        leads_back[centre] = true;
        let mut is_reached = leads_back.clone();
        until_settled(count, |state| {
            let is_new = !leads_back[state] && successors(state).any(|next| leads_back[next]);
            leads_back[state] |= is_new;
            is_new
        })?;
        let mut is_followed = vec![false; count];
        until_settled(count, |state| {
            let is_new = is_reached[state] && !is_followed[state];
            if is_new {
                is_followed[state] = true;
                successors(state).for_each(|next| is_reached[next] = true);
            }
            is_new
        })?;
        Some(Self {
            is_reached,
            leads_back,
        })
    }
}

/// Visits every state again and again, until no visit reports a change.
fn until_settled(count: usize, mut visit: impl FnMut(usize) -> bool) -> Option<()> {
    let mut pass = || (0..count).filter(|&state| visit(state)).count();
    (0..MAX_PASSES).any(|_| pass() == 0).then_some(())
}
