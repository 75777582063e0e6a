//! The right-hand side of a component's equations.

use rayon::prelude::*;

use super::{Accuracy, Iterate, Problem, Setback, System};
use crate::graph::NONE;
use crate::model::{Pay, Rows};
use crate::real::Real;
use crate::solve::{CANCELLATION, Entry, Ledger, larger};
use crate::{Progress, Reward};

/// The `b` of a [`System`], by choice: the reward, plus the worth of what lies outside.
pub(crate) struct Payoff {
    pub expected: Vec<f64>,
    /// The sum of the sizes of the terms of `b`.
    pub gross: Vec<f64>,
    /// The payoff whose value is [`Entry::floor`]. Empty where that is not needed.
    floor: Vec<f64>,
    /// The largest `gross` for each move out of a node.
    pub largest: f64,
    /// The largest reward of a single transition, anywhere in the model.
    pub largest_reward: f64,
    /// The largest error of a value outside.
    pub inherited_error: f64,
}

impl Payoff {
    pub fn new(system: &System, model: &Rows, reward: &Reward, ledger: &Ledger) -> Self {
        let System {
            rows, exits, rates, ..
        } = system;
        let own = |choice: usize| match rates[choice].origin {
            NONE => Pay::default(),
            origin => reward.of(model, origin as usize),
        };
        let beyond = |choice: usize| {
            exits
                .edges(choice)
                .map(|(next, weight)| (weight, ledger.get(next)))
        };
        let choices = (0..rates.len())
            .into_par_iter()
            .with_min_len(rows.worth_a_task(rates.len()));
        let sums = |choice: usize| {
            let Pay { expected, gross } = own(choice);
            beyond(choice).fold((expected, gross), |(expected, gross), (weight, next)| {
                (expected + weight * next.value, gross + weight * next.size())
            })
        };
        let floor = |choice: usize| {
            let own = CANCELLATION * own(choice).gross;
            beyond(choice).fold(own, |floor, (weight, next)| floor + weight * next.floor)
        };
        let (expected, gross): (Vec<f64>, Vec<f64>) = choices.clone().map(sums).unzip();
        let by_move = gross
            .iter()
            .zip(rates)
            .map(|(gross, rates)| gross / rates.total);
        let errors = exits
            .next
            .iter()
            .map(|&next| ledger.get(next as usize).error);
        Self {
            largest: by_move.fold(0.0, larger),
            largest_reward: reward.largest(),
            inherited_error: errors.fold(0.0, larger),
            floor: if ledger.has_floors() {
                choices.map(floor).collect()
            } else {
                Vec::new()
            },
            expected,
            gross,
        }
    }

    /// The entries of a policy's values, without their errors.
    pub fn entries<T: Real>(
        &self,
        system: &System,
        iterate: &Iterate<T>,
        progress: &Progress,
    ) -> Result<Vec<Entry>, Setback> {
        let entry = |value: &T| Entry {
            value: value.to_f64(),
            ..Entry::default()
        };
        let mut entries: Vec<Entry> = iterate.values.iter().map(entry).collect();
        if entries.iter().any(|entry| !entry.value.is_finite()) {
            return Err(Setback::Overflow);
        }
        if !self.floor.is_empty() {
            let reward = T::list(&self.floor);
            let problem = Problem::new(system, &reward, &self.floor, progress);
            let mut floors = iterate.restarted(iterate.policy.clone());
            problem.evaluate(&mut floors, Accuracy::Full)?;
            for (entry, floor) in entries.iter_mut().zip(floors.values) {
                entry.floor = floor.to_f64();
            }
        }
        Ok(entries)
    }
}
