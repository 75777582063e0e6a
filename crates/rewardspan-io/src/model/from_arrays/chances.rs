//! The start and the clinicians' policy that come with a model's arrays.
//!
//! `ids` has the model's state for each position in the arrays, unless the model left it out.

use mdp_core::{Mdp, Policy, Start, StateId};
use rewardspan_message::message;

use super::Reader;
use crate::Error;
use crate::model::row_faults::with_way_out;
use crate::model::{Array, unless_rounded_below_zero};

impl Reader<'_> {
    pub fn start(&self, array: &Array, mdp: &Mdp, ids: &[Option<StateId>]) -> Result<Start, Error> {
        let chances = self
            .by_state(array)?
            .ok_or_else(|| self.misfit(array, "by state"))?;
        let name = &array.name;
        if let Some(state) = (0..ids.len())
            .find(|&state| ids[state].is_none() && unless_rounded_below_zero(chances[state]) != 0.0)
        {
            let state = &self.states.names[state];
            return Err(self.refuse(format_args!("`{name}` starts patients in state {state}, which is not a live state. Give it probability 0")));
        }
        let listed = ids
            .iter()
            .zip(chances)
            .filter_map(|(id, chance)| Some(((*id)?, unless_rounded_below_zero(chance))));
        Start::new(mdp, listed, self.options.sums())
            .map_err(|fault| self.refuse(message!("in `{name}`, {}", with_way_out(&fault))))
    }

    pub fn policy(
        &self,
        array: &Array,
        mdp: &Mdp,
        ids: &[Option<StateId>],
    ) -> Result<Policy, Error> {
        let mut chances = self
            .by_pair(array)?
            .ok_or_else(|| self.misfit(array, "by state and action"))?;
        chances.retain(|_, chance| unless_rounded_below_zero(*chance) != 0.0);
        let live = |state: usize| ids[state].filter(|&id| mdp.outcome(id).is_none());
        let mut by_pair = vec![0.0; mdp.pair_count()];
        for (state, id) in (0..ids.len()).filter_map(|state| Some((state, live(state)?))) {
            for pair in mdp.pairs(id) {
                by_pair[pair.index()] = chances
                    .remove(&(state, mdp.action_index(pair)))
                    .unwrap_or(0.0);
            }
        }
        let name = &array.name;
        if let Some(&(state, action)) = chances
            .keys()
            .filter(|&&(state, _)| live(state).is_some())
            .min()
        {
            let (state, action) = (&self.states.names[state], &self.actions.names[action]);
            return Err(self.refuse(format_args!(
                "`{name}` takes action {action} in state {state}, where it has no transitions. Give it probability 0 there"
            )));
        }
        Policy::new(mdp, by_pair, self.options.sums())
            .map_err(|fault| self.refuse(message!("in `{name}`, {}", with_way_out(&fault))))
    }
}
