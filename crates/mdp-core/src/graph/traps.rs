//! Where a stay can go on forever, and where it must end in death.

use super::{EndComponents, NONE, Predecessors};
use crate::{Mdp, Outcome, PairId, StateId};

/// A model's maximal end components: the sets of states that some policy never leaves.
#[derive(Debug, Clone)]
pub struct Traps<'a> {
    mdp: &'a Mdp,
    found: EndComponents,
}

impl<'a> Traps<'a> {
    /// Finds them all.
    pub fn new(mdp: &'a Mdp) -> Self {
        Self {
            mdp,
            found: EndComponents::new(&mdp.rows, |_| true),
        }
    }

    /// The states of one trap. There are none when every policy is sure to reach an outcome.
    pub fn first(&self) -> Vec<StateId> {
        let first = self.found.of_state.iter().find(|&&trap| trap != NONE);
        let is_inside = |state: &StateId| Some(&self.found.of_state[state.index()]) == first;
        self.mdp.live_states().filter(is_inside).collect()
    }

    /// The number of the trap that a pair is sure to stay in, if any. The numbers have gaps.
    pub fn keeps(&self, pair: PairId) -> Option<usize> {
        let choice = self.mdp.choice(pair);
        let trap = || self.found.of_state[self.mdp.rows.state_of(choice)] as usize;
        self.found.stays[choice].then(trap)
    }

    /// For each live state, whether every policy ends in death from it.
    pub fn dead_ends(&self) -> Vec<bool> {
        let rows = &self.mdp.rows;
        let survives = |&next: &u32| {
            let outcome = self.mdp.outcome(StateId::new(next as usize));
            outcome.is_some_and(|outcome| outcome != Outcome::Death)
        };
        let escapes = |state: usize| {
            self.found.of_state[state] != NONE || rows.successors(state).iter().any(survives)
        };
        let can_escape = Predecessors::new(rows, |_| true).reaching(escapes);
        can_escape.into_iter().map(|can| !can).collect()
    }
}
