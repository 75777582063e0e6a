//! A state that is its own component, in closed form.
//!
//! Taking one action until the state is left is worth `(r + γ·Σ p·V) / ((1 − γ) + γ·Σ p)`, with
//! both sums over the edges that leave.

use std::hint::select_unpredictable;

use super::decomposition::Decomposition;
use crate::Reward;
use crate::error::{Refusal, SolveError};
use crate::model::ExpectedReward;
use crate::real::Real;
use crate::values::{CANCELLATION, StateValue, TIE, TIE_STEPS, ValueTable, larger, rounding};

/// What one action is worth if it is taken until its state is left.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ActionValue {
    pub entry: StateValue,
    /// The part of the error that does not come from other states.
    pub own_error: f64,
    /// `Σ p·(|r| + γ·|V|)`.
    magnitude: f64,
    /// The expected steps until the state is left or discounted away, which may be infinite.
    visits: f64,
}

impl ActionValue {
    /// Whether the action stays forever at no cost, so that its Q is whatever the state is worth.
    pub fn is_free_loop(&self) -> bool {
        (self.visits == f64::INFINITY) & (self.entry.value == 0.0)
    }

    /// How far this action's value may be from that of `best` and still tie with it.
    pub fn tolerance(&self, best: &Self) -> f64 {
        TIE * (larger(self.magnitude, best.magnitude) + f64::NEGLIGIBLE)
            * self.visits.smaller(TIE_STEPS)
    }

    pub fn ties_with(&self, best: &Self) -> bool {
        self.is_free_loop() | (best.entry.value - self.entry.value <= self.tolerance(best))
    }
}

impl Decomposition<'_> {
    /// The value of a choice of `state`. One that stays forever is worth 0 if it is free, and is
    /// infinite otherwise.
    #[inline(always)]
    pub fn action_value(
        &self,
        reward: &Reward,
        table: &ValueTable,
        state: usize,
        choice: usize,
    ) -> ActionValue {
        let (rows, gamma) = (self.rows, self.gamma);
        let (mut leaves, mut size, mut sum) = (0.0, 0.0, StateValue::default());
        let ExpectedReward { expected, absolute } =
            reward.visiting(rows, choice, |next, chance| {
                if next != state {
                    let next = table.get(next);
                    leaves += chance;
                    size += chance * next.size();
                    sum.value += chance * next.value;
                    sum.floor += chance * next.floor;
                    sum.error += chance * next.error;
                }
            });
        let leak = (1.0 - gamma) + gamma * leaves;
        if leak == 0.0 {
            let value = if expected == 0.0 {
                0.0
            } else {
                expected * f64::INFINITY
            };
            return ActionValue {
                entry: StateValue {
                    value,
                    ..StateValue::default()
                },
                own_error: 0.0,
                magnitude: 0.0,
                visits: f64::INFINITY,
            };
        }
        let visits = leak.recip();
        let magnitude = (absolute + gamma * size) * visits;
        let inherited = gamma * sum.error * visits;
        let rounding = rounding(rows.edge_range(choice).len() as u32);
        let mut own_error = rounding * magnitude;
        let mut entry = StateValue {
            value: (expected + gamma * sum.value) / leak,
            floor: (CANCELLATION * absolute + gamma * sum.floor) * visits,
            error: inherited + own_error,
        };
        // Deep in a long chain, refine with differences from the first result. Their rounding
        // errors are small where values change slowly, so a million steps cost a million ulps.
        if inherited > 1e-12 * magnitude {
            let first = entry.value;
            let exits = rows.edges(choice).filter(|&(next, _)| next != state);
            let terms =
                exits.map(|(next, chance)| gamma * chance * (table.get(next).value - first));
            let lost = (1.0 - gamma) * first;
            let (sum, spread) = terms
                .fold((expected - lost, absolute + lost.abs()), |(s, a), x| {
                    (s + x, a + x.abs())
                });
            entry.value = first + sum * visits;
            own_error = rounding * spread * visits + f64::EPSILON / 2.0 * first.abs();
            entry.error = inherited + own_error;
        }
        ActionValue {
            entry,
            own_error,
            magnitude,
            visits: visits.smaller(f64::MAX),
        }
    }

    /// The best of a state's choices and the state's entry. It leaves each choice's value in `values`.
    #[inline(always)]
    pub(super) fn best_choice(
        &self,
        reward: &Reward,
        table: &ValueTable,
        state: usize,
        values: &mut Vec<ActionValue>,
    ) -> Result<(usize, StateValue), Refusal> {
        values.clear();
        let choices = self.rows.choices(state);
        let (mut best, mut is_defined) = (choices.start, true);
        let mut entry = StateValue {
            value: f64::NEG_INFINITY,
            ..StateValue::default()
        };
        for choice in choices {
            let action = self.action_value(reward, table, state, choice);
            let other = action.entry;
            values.push(action);
            is_defined &= !other.value.is_nan();
            // Which action leads is as good as random, so a branch would cost more than the rest.
            let leads = other.value > entry.value;
            let value = larger(entry.value, other.value);
            let floor = select_unpredictable(leads, other.floor.to_bits(), entry.floor.to_bits());
            best = select_unpredictable(leads, choice, best);
            // A worse action may be the better one within its error.
            let excess = |of: StateValue| of.error - (value - of.value);
            entry = StateValue {
                value,
                floor: f64::from_bits(floor),
                error: larger(larger(0.0, excess(entry)), excess(other)),
            };
        }
        if entry.value.is_finite() && is_defined {
            return Ok((best, entry));
        }
        let never_leaves =
            is_defined && values[best - self.rows.choices(state).start].visits == f64::INFINITY;
        let error = match (never_leaves, entry.value > 0.0) {
            (true, true) => SolveError::EndlessReward,
            (true, false) => SolveError::NoWayOut,
            (false, _) => SolveError::Overflow,
        };
        Err(Refusal::At(error, vec![state as u32]))
    }
}
