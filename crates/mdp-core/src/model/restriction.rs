//! A model with only some of its actions.

use super::{Mdp, ModelError, PairId};

impl Mdp {
    /// The model that offers only the pairs that are `allowed`. States and actions keep their
    /// numbers, so a [`Start`](crate::Start) suits both models.
    ///
    /// # Errors
    /// When a live state would have no action left.
    pub fn restricted(&self, allowed: impl Fn(PairId) -> bool) -> Result<Self, ModelError> {
        let (states, actions) = (self.state_names.clone(), self.action_names.clone());
        let mut kept = Self::empty(states, actions, self.outcomes.clone(), &self.columns);
        let mut copies = vec![None; self.rows.choice_count()];
        for state in self.live_states() {
            if !self.pairs(state).any(&allowed) {
                let state = self.name(state).into();
                return Err(ModelError::NoAllowedAction { state });
            }
            for pair in self.pairs(state).filter(|&pair| allowed(pair)) {
                let choice = self.choice(pair);
                let copy = *copies[choice].get_or_insert_with(|| kept.copy_choice(self, choice));
                kept.pair_action.push(self.pair_action[pair.index()]);
                kept.pair_choice.push(copy);
            }
            kept.rows.end_state();
            kept.first_pair.push(kept.pair_action.len() as u32);
        }
        Ok(kept)
    }

    /// Stores a choice of `source` with its rewards, and returns its new number.
    fn copy_choice(&mut self, source: &Self, choice: usize) -> u32 {
        self.rows.push_row(source.rows.row(choice));
        for (column, given) in self.columns.iter_mut().zip(&source.columns) {
            let rewards = &given.by_edge[source.rows.edge_range(choice)];
            column.by_edge.extend_from_slice(rewards);
        }
        self.rows.choice_count() as u32 - 1
    }
}
