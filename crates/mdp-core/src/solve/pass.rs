//! Optimal values, one strongly connected component at a time, from the outcomes backwards.

use super::decomposition::Decomposition;
use super::single::ActionValue;
use crate::Reward;
use crate::component::Strategies;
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
    pub strategies: Strategies,
}

struct Pass<'a> {
    decomposition: &'a Decomposition<'a>,
    reward: &'a Reward,
    need: Need,
    guess: &'a [f64],
    table: ValueTable,
    policy: Vec<u32>,
    tied: Vec<bool>,
    strategies: Strategies,
    /// Room for those of one state.
    action_values: Vec<ActionValue>,
}

impl Decomposition<'_> {
    pub fn solve(&self, reward: &Reward, need: Need) -> Result<Answer, Refusal> {
        self.solve_from(reward, need, &[])
    }

    /// The same, given a guess at the values, which may be empty.
    pub fn solve_from(
        &self,
        reward: &Reward,
        need: Need,
        guess: &[f64],
    ) -> Result<Answer, Refusal> {
        let mut pass = Pass {
            decomposition: self,
            reward,
            need,
            guess,
            table: ValueTable::new(self.state_count, reward, need),
            policy: vec![0; self.rows.states()],
            tied: vec![false; self.rows.choice_count() * usize::from(need == Need::Ties)],
            strategies: Strategies::new(),
            action_values: Vec::new(),
        };
        for (number, members) in self.components.iter().enumerate() {
            self.report(number)?;
            match members {
                &[state] => pass.solve_single(state as usize)?,
                _ => pass.solve_several(number)?,
            }
        }
        let (values, error) = pass.table.close(pass.policy.len());
        Ok(Answer {
            values,
            policy: pass.policy,
            tied: pass.tied,
            error,
            strategies: pass.strategies,
        })
    }
}

impl Pass<'_> {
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

    #[inline(never)]
    fn solve_several(&mut self, number: usize) -> Result<(), Refusal> {
        let (decomposition, reward) = (self.decomposition, self.reward);
        let (rows, progress) = (decomposition.rows, decomposition.progress);
        let component = decomposition.component(number, |it| reward.of(rows, it).expected)?;
        let side = self.table.side(&component.system, rows, reward);
        let guess = |state: usize| self.guess.get(state).copied().unwrap_or(0.0);
        let solved = component.solve(&side, self.need, &guess, progress)?;
        *self.strategies.entry(solved.strategy).or_default() += component.members.len();
        let policy = component.model_policy(&solved.policy);
        for (member, &state) in component.members.iter().enumerate() {
            let entry = solved.entries[component.node_of(member)];
            self.table.set(state as usize, entry);
            self.policy[state as usize] = policy[member];
        }
        for (choice, own) in component.choices().take_while(|_| self.need == Need::Ties) {
            self.tied[choice] = own.map_or_else(|is_free| is_free, |own| solved.tied[own]);
        }
        Ok(())
    }
}
