//! The right-hand side of a component's equations.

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
        let list = || Vec::with_capacity(system.rates.len());
        let mut payoff = Self {
            expected: list(),
            gross: list(),
            floor: Vec::new(),
            largest: 0.0,
            largest_reward: reward.largest(),
            inherited_error: 0.0,
        };
        for (choice, rates) in system.rates.iter().enumerate() {
            let Pay {
                mut expected,
                mut gross,
            } = match rates.origin {
                NONE => Pay::default(),
                origin => reward.of(model, origin as usize),
            };
            let mut floor = CANCELLATION * gross;
            for (next, weight) in system.exits.edges(choice) {
                let next = ledger.get(next);
                expected += weight * next.value;
                gross += weight * next.size();
                floor += weight * next.floor;
                payoff.inherited_error = larger(payoff.inherited_error, next.error);
            }
            payoff.expected.push(expected);
            payoff.gross.push(gross);
            payoff.largest = larger(payoff.largest, gross / rates.total);
            if ledger.has_floors() {
                payoff.floor.push(floor);
            }
        }
        payoff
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
