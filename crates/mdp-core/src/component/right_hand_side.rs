//! The right-hand side of a component's equations.

use super::{Accuracy, Failure, Iterate, Problem, System};
use crate::Reward;
use crate::graph::NONE;
use crate::model::{ExpectedReward, Rows};
use crate::real::Real;
use crate::values::{CANCELLATION, StateValue, ValueTable, larger};

/// The `b` of a [`System`], by choice: the reward, plus the worth of what lies outside.
pub(crate) struct RightHandSide {
    pub expected: Vec<f64>,
    /// The sum of the sizes of the terms of `b`.
    pub absolute: Vec<f64>,
    /// The right-hand side whose value is [`StateValue::floor`]. Empty where that is not needed.
    floor: Vec<f64>,
    /// The largest `absolute` for each move out of a node.
    pub largest: f64,
    /// The largest reward of a single transition, anywhere in the model.
    pub largest_reward: f64,
    /// The largest error of a value outside.
    pub inherited_error: f64,
}

impl ValueTable {
    /// The right-hand side of a component that leads to these values.
    pub fn side(&self, system: &System, model: &Rows, reward: &Reward) -> RightHandSide {
        RightHandSide::new(system, model, reward, |it| self.get(it), self.has_floors)
    }
}

impl RightHandSide {
    pub fn new(
        system: &System,
        model: &Rows,
        reward: &Reward,
        outside: impl Fn(usize) -> StateValue,
        has_floors: bool,
    ) -> Self {
        let list = || Vec::with_capacity(system.rates.len());
        let mut side = Self {
            expected: list(),
            absolute: list(),
            floor: Vec::new(),
            largest: 0.0,
            largest_reward: reward.largest(),
            inherited_error: 0.0,
        };
        for (choice, rates) in system.rates.iter().enumerate() {
            let mut pay = match rates.origin {
                NONE => ExpectedReward::default(),
                origin => reward.of(model, origin as usize),
            };
            let mut floor = CANCELLATION * pay.absolute;
            for (next, weight) in system.exits.edges(choice) {
                let next = outside(next);
                pay.expected += weight * next.value;
                pay.absolute += weight * next.size();
                floor += weight * next.floor;
                side.inherited_error = larger(side.inherited_error, next.error);
            }
            side.expected.push(pay.expected);
            side.absolute.push(pay.absolute);
            side.floor.extend(has_floors.then_some(floor));
            side.largest = larger(side.largest, pay.absolute / rates.total);
        }
        side
    }

    /// The entries of a policy's values, without their errors.
    pub fn entries<T: Real>(
        &self,
        problem: &Problem<T>,
        iterate: &Iterate<T>,
    ) -> Result<Vec<StateValue>, Failure> {
        let entry = |value: &T| StateValue {
            value: value.to_f64(),
            ..StateValue::default()
        };
        let mut entries: Vec<StateValue> = iterate.values.iter().map(entry).collect();
        if entries.iter().any(|entry| !entry.value.is_finite()) {
            return Err(Failure::Overflow);
        }
        if !self.floor.is_empty() {
            // A floor only sets a tolerance, so a few digits in `f64` will do unless it overflows.
            let problem = Problem {
                inverse: problem.inverse,
                resolution: 1e-4,
                ..Problem::new(problem.system, &self.floor, &self.floor, problem.progress)
            };
            let mut floors = iterate.restarted::<f64>(iterate.policy.clone());
            match problem.evaluate(&mut floors, Accuracy::Full) {
                Err(Failure::Imprecise) if T::BITS > 53 => {
                    let reward = T::list(&self.floor);
                    let mut wide = iterate.restarted(iterate.policy.clone());
                    Problem::new(problem.system, &reward, &self.floor, problem.progress)
                        .evaluate(&mut wide, Accuracy::Full)?;
                    floors = wide.converted();
                }
                outcome => _ = outcome?,
            }
            for (entry, floor) in entries.iter_mut().zip(floors.values) {
                entry.floor = floor;
            }
        }
        Ok(entries)
    }
}
