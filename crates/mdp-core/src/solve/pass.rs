//! One reward's way through the components.

use std::ops::Range;

use super::engine::Engine;
use super::error::Refusal;
use super::ledger::{Ledger, Need};

use crate::Reward;
use crate::component::{Component, Lead, Payoff, Solved};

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
    engine: &'a Engine<'a>,
    reward: &'a Reward,
    need: Need,
    ledger: Ledger,
    policy: Vec<u32>,
    tied: Vec<bool>,
}

impl<'a> Pass<'a> {
    pub fn new(engine: &'a Engine, reward: &'a Reward, need: Need) -> Self {
        let marks = if need == Need::Ties {
            engine.rows.choice_count()
        } else {
            0
        };
        Self {
            engine,
            reward,
            need,
            ledger: Ledger::new(engine.state_count, reward, need),
            policy: vec![0; engine.rows.states()],
            tied: vec![false; marks],
        }
    }

    /// Solves the components of these numbers, in order.
    pub fn advance(&mut self, numbers: Range<usize>) -> Result<(), Refusal> {
        let Engine {
            components,
            progress,
            ..
        } = self.engine;
        for number in numbers {
            if number % 4096 == 0 {
                progress.advance("solving", number, components.count())?;
            }
            match components.members(number) {
                &[state] => self.solve_single(state as usize)?,
                _ => self.follow(number, None)?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn solve_single(&mut self, state: usize) -> Result<(), Refusal> {
        let (best, entry) = self.engine.best_choice(self.reward, &self.ledger, state)?;
        if self.need == Need::Ties {
            self.mark_ties(state, best);
        }
        self.ledger.set(state, entry);
        self.policy[state] = best as u32;
        Ok(())
    }

    fn mark_ties(&mut self, state: usize, best: usize) {
        let choices = self.engine.rows.choices(state);
        if choices.len() > 1 {
            let offer = |choice| self.engine.offer(self.reward, &self.ledger, state, choice);
            let leader = offer(best);
            for choice in choices.filter(|&choice| choice != best) {
                self.tied[choice] = offer(choice).ties_with(&leader);
            }
        }
        self.tied[best] = true;
    }

    /// Solves a component of several states, and returns a start for other rewards.
    pub fn lead(&mut self, number: usize) -> Result<Lead, Refusal> {
        let (component, payoff, solved) = self.solve_several(number, None)?;
        Ok(Lead::new(&component, &payoff, solved))
    }

    /// Solves a component of several states, from another reward's solution if there is one.
    pub fn follow(&mut self, number: usize, lead: Option<&Lead>) -> Result<(), Refusal> {
        self.solve_several(number, lead).map(drop)
    }

    #[inline(never)]
    fn solve_several(
        &mut self,
        number: usize,
        lead: Option<&Lead>,
    ) -> Result<(Component<'a>, Payoff, Solved), Refusal> {
        let (engine, reward) = (self.engine, self.reward);
        let component =
            engine.component(number, |choice| reward.of(engine.rows, choice).expected)?;
        let payoff = Payoff::new(&component.system, engine.rows, reward, &self.ledger);
        let solved = component.solve(&payoff, self.need, lead, engine.progress)?;
        for (member, choice) in component
            .model_policy(&solved.policy)
            .into_iter()
            .enumerate()
        {
            let state = component.members[member] as usize;
            self.ledger
                .set(state, solved.entries[component.node_of(member)]);
            self.policy[state] = choice;
        }
        if self.need == Need::Ties {
            for choice in component.model_choices(|choice| solved.tied[choice]) {
                self.tied[choice] = true;
            }
        }
        Ok((component, payoff, solved))
    }

    pub fn finish(self) -> Answer {
        let (values, error) = self.ledger.close(self.policy.len());
        Answer {
            values,
            policy: self.policy,
            tied: self.tied,
            error,
        }
    }
}
