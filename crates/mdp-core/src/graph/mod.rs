//! What follows from which transitions are possible, whatever their chances.
//!
//! Every walk keeps its own stack, since a chain may be millions of states long.

mod components;
mod end_components;
mod giant;
mod predecessors;

pub(crate) use components::Components;
pub(crate) use end_components::EndComponents;
pub(crate) use predecessors::Predecessors;

use crate::{Mdp, Outcome, StateId};

/// Stands for no state, choice or component in a list of numbers.
pub(crate) const NONE: u32 = u32::MAX;

impl Mdp {
    /// The states of one maximal end component: a set that some policy never leaves. It is empty
    /// when every policy is sure to reach an outcome.
    pub fn trap(&self) -> Vec<StateId> {
        let found = EndComponents::new(&self.rows, |_| true);
        let first = found.of_state.iter().find(|&&component| component != NONE);
        self.live_states()
            .filter(|state| Some(&found.of_state[state.index()]) == first)
            .collect()
    }

    /// For each live state, whether some policy may lead from it to `outcome`.
    pub fn can_reach(&self, outcome: Outcome) -> Vec<bool> {
        let reaches = |state| {
            self.rows
                .successors(state)
                .iter()
                .any(|&t| self.ends_in(t as usize, outcome))
        };
        Predecessors::new(&self.rows, |_| true).reaching(reaches)
    }

    /// For each live state, whether every policy ends in death from it.
    pub fn dead_ends(&self) -> Vec<bool> {
        let traps = EndComponents::new(&self.rows, |_| true);
        let escapes = |state: usize| {
            let survives = |&next: &u32| self.ends_in(next as usize, Outcome::Survival);
            traps.of_state[state] != NONE || self.rows.successors(state).iter().any(survives)
        };
        let hopeful = Predecessors::new(&self.rows, |_| true).reaching(escapes);
        hopeful.into_iter().map(|hopeful| !hopeful).collect()
    }

    /// The most transitions that a stay can last, or `None` if it can return to a state.
    pub fn longest_stay(&self) -> Option<usize> {
        let components = Components::of(&self.rows);
        let mut longest = vec![0; self.state_names().len()];
        for component in components.iter() {
            let &[state] = component else { return None };
            let successors = self.rows.successors(state as usize);
            if successors.contains(&state) {
                return None;
            }
            longest[state as usize] = 1 + successors.iter().map(|&t| longest[t as usize]).max()?;
        }
        longest.into_iter().max()
    }
}
