//! An array of rewards in any of its shapes, as a reward for each transition.

use std::collections::HashSet;

use mdp_core::Names;
use sparse_rewards::{OwnReward, REWARD_COLUMN, STEP_COLUMN};

use super::Reader;
use super::edges::Edge;
use crate::model::outcome_rewards::Transitions;
use crate::model::{Array, OutcomeRewards, PairReward, StateReward};
use crate::{Error, Faults};

/// A model's reward columns, and what its own reward stands for.
#[derive(Default)]
pub(super) struct Rewards {
    pub columns: Vec<(&'static str, Vec<f64>)>,
    pub kind: OwnReward,
}

impl Reader<'_> {
    /// The rewards of the edges. It takes out the edges of each action whose reward is −∞, which is
    /// how QuantEcon marks one that is not feasible.
    pub fn rewards(
        &self,
        array: &Array,
        edges: &mut Vec<Edge>,
        is_outcome: &[bool],
        names: &Names,
    ) -> Result<Rewards, Error> {
        let (mut rewards, kind) = self.in_any_shape(array, edges, is_outcome)?;
        drop_infeasible(edges, &mut rewards);
        let may_split =
            kind == OwnReward::Step && self.options.outcome_rewards == Some(OutcomeRewards::Once);
        let steps = may_split.then(|| rewards.clone());
        // A reward by state is paid on entering an outcome already.
        if kind != OwnReward::ByTransition || self.is_by_transition(array) {
            let transitions = Transitions {
                row: &|row| (edges[row].place(), edges[row].probability),
                is_outcome,
                names,
            };
            let mut faults = Faults::new(&self.arrays.name);
            transitions.settle(
                REWARD_COLUMN,
                &mut rewards,
                self.options.outcome_rewards,
                &mut faults,
            );
            faults.check()?;
        }
        let steps = steps.filter(|steps| *steps != rewards);
        let kind = if steps.is_some() {
            OwnReward::StepAndOutcome
        } else {
            kind
        };
        let mut columns = vec![(REWARD_COLUMN, rewards)];
        columns.extend(steps.map(|steps| (STEP_COLUMN, steps)));
        Ok(Rewards { columns, kind })
    }

    /// The reward of each edge, and what it stands for.
    fn in_any_shape(
        &self,
        array: &Array,
        edges: &[Edge],
        is_outcome: &[bool],
    ) -> Result<(Vec<f64>, OwnReward), Error> {
        let places = edges.iter().map(Edge::place);
        if self.is_by_transition(array) {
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
        self.by_transition(array, |index, reward| {
            let is_before = |edge: &Edge| edge.index < index;
            if !edges[..cursor].last().is_none_or(is_before) {
                cursor = 0;
            }
            // Entries mostly come in order, and then the next is not far past the last.
            let mut reach = 1;
            while edges.get(cursor + reach - 1).is_some_and(is_before) {
                (cursor, reach) = (cursor + reach, 2 * reach);
            }
            cursor += edges[cursor..edges.len().min(cursor + reach - 1)].partition_point(is_before);
            if edges.get(cursor).is_some_and(|edge| edge.index == index) {
                rewards[cursor] = reward;
                cursor += 1;
            }
            Ok(())
        })?;
        Ok(rewards)
    }
}

fn drop_infeasible(edges: &mut Vec<Edge>, rewards: &mut Vec<f64>) {
    let pair = |edge: &Edge| [edge.index[0], edge.index[1]];
    let marked = (edges.iter().zip(&*rewards)).filter(|&(_, &reward)| reward == f64::NEG_INFINITY);
    let infeasible: HashSet<_> = marked.map(|(edge, _)| pair(edge)).collect();
    if !infeasible.is_empty() {
        let mut is_kept = edges.iter().map(|edge| !infeasible.contains(&pair(edge)));
        rewards.retain(|_| is_kept.next() == Some(true));
        edges.retain(|edge| !infeasible.contains(&pair(edge)));
    }
}
