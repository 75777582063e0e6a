//! Where a stay can go on forever, and where it must end in death.

use super::{EndComponents, NONE, Predecessors};
use crate::{Mdp, Outcome, StateId};

/// A model's maximal end components: the sets of states that some policy never leaves.
#[derive(Debug, Clone)]
pub struct Traps<'a> {
    mdp: &'a Mdp,
    /// Each live state's trap, or [`NONE`].
    of_state: Vec<u32>,
}

impl<'a> Traps<'a> {
    /// Finds them all.
    pub fn new(mdp: &'a Mdp) -> Self {
        Self {
            mdp,
            of_state: EndComponents::new(&mdp.rows, |_| true).of_state,
        }
    }

    /// The states of one trap. There are none when every policy is sure to reach an outcome.
    pub fn first(&self) -> Vec<StateId> {
        let first = self.of_state.iter().find(|&&trap| trap != NONE);
        let is_inside = |state: &StateId| Some(&self.of_state[state.index()]) == first;
        self.mdp.live_states().filter(is_inside).collect()
    }

    /// For each live state, whether every policy ends in death from it.
    pub fn dead_ends(&self) -> Vec<bool> {
        let rows = &self.mdp.rows;
        let survives = |&next: &u32| self.mdp.ends_in(next as usize, Outcome::Survival);
        let escapes = |state: usize| {
            self.of_state[state] != NONE || rows.successors(state).iter().any(survives)
        };
        let hopeful = Predecessors::new(rows, |_| true).reaching(escapes);
        hopeful.into_iter().map(|hopeful| !hopeful).collect()
    }
}
