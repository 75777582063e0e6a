//! One reward's way through the components.

use std::ops::Range;

use super::decomposition::Decomposition;
use super::single::ActionValue;
use crate::Reward;
use crate::component::{Component, RightHandSide, Solved, WarmStart};
use crate::error::Refusal;
use crate::values::{Need, ValueTable};

/// Optimal values and choices, by live state.
pub(crate) struct Answer {
    pub values: Vec<f64>,
    pub policy: Vec<u32>,
    /// Whether each choice is optimal. Empty unless ties were needed.
    pub tied: Vec<bool>,
    /// A bound on the error of every value.
    pub error: f64,
}

pub(super) struct Pass<'a> {
    decomposition: &'a Decomposition<'a>,
    reward: &'a Reward,
    need: Need,
    table: ValueTable,
    policy: Vec<u32>,
    tied: Vec<bool>,
    /// Room for those of one state.
    action_values: Vec<ActionValue>,
}

impl<'a> Pass<'a> {
    pub fn new(decomposition: &'a Decomposition, reward: &'a Reward, need: Need) -> Self {
        let marks = if need == Need::Ties {
            decomposition.rows.choice_count()
        } else {
            0
        };
        Self {
            decomposition,
            reward,
            need,
            table: ValueTable::new(decomposition.state_count, reward, need),
            policy: vec![0; decomposition.rows.states()],
            tied: vec![false; marks],
            action_values: Vec::new(),
        }
    }

    /// Solves the components of these numbers, in order.
    pub fn advance(&mut self, numbers: Range<usize>) -> Result<(), Refusal> {
        let Decomposition {
            components,
            progress,
            ..
        } = self.decomposition;
        for number in numbers {
            if number % 4096 == 0 {
                progress.advance("solving", number, components.count())?;
            }
            match components.members(number) {
                &[state] => self.solve_single(state as usize)?,
                _ => self.solve_from(number, None)?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn solve_single(&mut self, state: usize) -> Result<(), Refusal> {
        let (decomposition, values) = (self.decomposition, &mut self.action_values);
        let (best, entry) = decomposition.best_choice(self.reward, &self.table, state, values)?;
        if self.need == Need::Ties {
            let choices = decomposition.rows.choices(state);
            let leader = values[best - choices.start];
            for (tied, value) in self.tied[choices].iter_mut().zip(values) {
                *tied = value.ties_with(&leader);
            }
        }
        self.table.set(state, entry);
        self.policy[state] = best as u32;
        Ok(())
    }

    /// Solves a component of several states, and returns a start for other rewards.
    pub fn solve_first(&mut self, number: usize) -> Result<WarmStart, Refusal> {
        let (component, side, solved) = self.solve_several(number, None)?;
        Ok(WarmStart::new(&component, &side, solved))
    }

    /// Solves a component of several states, from another reward's solution if there is one.
    pub fn solve_from(&mut self, number: usize, warm: Option<&WarmStart>) -> Result<(), Refusal> {
        self.solve_several(number, warm).map(drop)
    }

    #[inline(never)]
    fn solve_several(
        &mut self,
        number: usize,
        warm: Option<&WarmStart>,
    ) -> Result<(Component<'a>, RightHandSide, Solved), Refusal> {
        let (decomposition, reward) = (self.decomposition, self.reward);
        let component = decomposition.component(number, |choice| {
            reward.of(decomposition.rows, choice).expected
        })?;
        let side = RightHandSide::new(&component.system, decomposition.rows, reward, &self.table);
        let solved = component.solve(&side, self.need, warm, decomposition.progress)?;
        for (member, choice) in component
            .model_policy(&solved.policy)
            .into_iter()
            .enumerate()
        {
            let state = component.members[member] as usize;
            self.table
                .set(state, solved.entries[component.node_of(member)]);
            self.policy[state] = choice;
        }
        if self.need == Need::Ties {
            for choice in component.model_choices(|choice| solved.tied[choice]) {
                self.tied[choice] = true;
            }
        }
        Ok((component, side, solved))
    }

    pub fn finish(self) -> Answer {
        let (values, error) = self.table.close(self.policy.len());
        Answer {
            values,
            policy: self.policy,
            tied: self.tied,
            error,
        }
    }
}
