//! An array of rewards in any of its shapes, as a reward for each transition.

use sparse_rewards::OwnReward;

use super::Reader;
use super::edges::Edge;
use crate::Error;
use crate::model::{Array, PairReward, StateReward};

impl Reader<'_> {
    /// The reward of each edge, and what it stands for.
    pub fn rewards(
        &self,
        array: &Array,
        edges: &[Edge],
        is_outcome: &[bool],
    ) -> Result<(Vec<f64>, OwnReward), Error> {
        let places = edges.iter().map(Edge::place);
        if array.shape == self.arrays.transitions.shape {
            Ok((self.by_edge(array, edges)?, OwnReward::ByTransition))
        } else if let Some(by_pair) = self.by_pair(array)? {
            let pay =
                |[state, action, _]: [usize; 3]| *by_pair.get(&(state, action)).unwrap_or(&0.0);
            let kind = match self.options.pair_reward {
                PairReward::Own => OwnReward::Whole,
                PairReward::Step => OwnReward::Step,
            };
            Ok((places.map(pay).collect(), kind))
        } else if let Some(by_state) = self.by_state(array)? {
            let pay = |[state, _, next]: [usize; 3]| match self.options.state_reward {
                StateReward::Entering => by_state[next],
                StateReward::Leaving if is_outcome[next] => by_state[state] + by_state[next],
                StateReward::Leaving => by_state[state],
            };
            Ok((places.map(pay).collect(), OwnReward::ByTransition))
        } else {
            Err(self.misfit(array, "by state, by state and action, or by transition"))
        }
    }

    /// Values in the shape of the transitions. Those where there is no edge are never paid.
    fn by_edge(&self, array: &Array, edges: &[Edge]) -> Result<Vec<f64>, Error> {
        let (mut rewards, mut cursor) = (vec![0.0; edges.len()], 0);
        array.for_each(self.progress, &mut |index, reward| {
            let index = self.oriented(index);
            // Entries mostly come in order, and then the last search still holds.
            let is_before = |edge: &Edge| edge.index < index;
            if edges.get(cursor).is_some_and(is_before)
                || !edges[..cursor].last().is_none_or(is_before)
            {
                cursor = edges.partition_point(is_before);
            }
            if edges.get(cursor).is_some_and(|edge| edge.index == index) {
                rewards[cursor] = reward;
                cursor += 1;
            }
            Ok(())
        })?;
        Ok(rewards)
    }
}
