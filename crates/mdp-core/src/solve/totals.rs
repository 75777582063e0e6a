//! Several undiscounted totals, such as the chances of each outcome, in one pass over the components.
//!
//! Each total has terms of one sign, so nothing cancels. A state that is its own component then needs
//! only a weighted mean, and the totals share one reading of its transitions.

use std::array::from_fn;
use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::decomposition::{Decomposition, LARGE};
use crate::Reward;
use crate::component::RightHandSide;
use crate::error::{Refusal, SolveError};
use crate::values::{Need, StateValue, larger, rounding};

/// What is summed, for each of `N` totals.
pub(super) struct Summands<'a, const N: usize> {
    /// What every transition pays.
    pub step: [f64; N],
    /// What entering each ending pays besides.
    pub ends: Vec<[f64; N]>,
    pub need: Need,
    /// A guess at a total, given its number, a state, and the state's first total once that is known.
    pub guess: &'a (dyn Fn(usize, usize, f64) -> f64 + Sync),
}

/// One state's totals, and a bound on the error of each.
#[derive(Clone, Copy)]
pub(super) struct Totals<const N: usize> {
    pub values: [f64; N],
    pub errors: [f64; N],
}

impl<const N: usize> Totals<N> {
    fn exactly(values: [f64; N]) -> Self {
        let errors = [0.0; N];
        Self { values, errors }
    }
}

impl Decomposition<'_> {
    /// The highest expectation of each total by live state, and a policy that attains the first. It takes γ = 1.
    pub(super) fn totals<const N: usize>(
        &self,
        summands: &Summands<N>,
    ) -> Result<(Vec<Totals<N>>, Vec<u32>), Refusal> {
        let (live, Summands { step, ends, .. }) = (self.rows.states(), summands);
        let rewards: [Reward; N] =
            from_fn(|k| Reward::on_entering(live, step[k], ends.iter().map(|it| step[k] + it[k])));
        let paid = Vec::from_iter((0..N).filter(|&k| k == 0 || rewards[k].largest() > 0.0));
        let (mut totals, mut policy) = (Vec::with_capacity(self.state_count), vec![0; live]);
        totals.resize(live, Totals::exactly([0.0; N]));
        totals.extend(ends.iter().copied().map(Totals::exactly));
        for (number, members) in self.components.iter().enumerate() {
            self.report(number)?;
            if let &[state] = members {
                let state = state as usize;
                (totals[state], policy[state]) = self.totals_of_single(state, *step, &totals)?;
                continue;
            }
            // No cycle pays where there are choices, so the totals share their free end components.
            let component = self.component(number, |_| 0.0)?;
            let solve = |k: usize, totals: &[Totals<N>]| {
                let outside = |state: usize| StateValue {
                    value: totals[state].values[k],
                    floor: 0.0,
                    error: totals[state].errors[k],
                };
                let side =
                    RightHandSide::new(&component.system, self.rows, &rewards[k], outside, false);
                let guess = |state: usize| (summands.guess)(k, state, totals[state].values[0]);
                let solved = component.solve(&side, summands.need, &guess, self.progress)?;
                Ok((k, solved))
            };
            let per_task = if members.len() < LARGE { N } else { 1 };
            // In a chain, the first total is a guide to the others.
            let guides = usize::from(!component.system.has_choices());
            for together in [&paid[..guides], &paid[guides..]] {
                let tasks = together.par_iter().with_min_len(per_task);
                let solved: Vec<Result<_, Refusal>> = tasks.map(|&k| solve(k, &totals)).collect();
                for solved in solved {
                    let (k, solved) = solved?;
                    let choices = (k == 0).then(|| component.model_policy(&solved.policy));
                    for (member, state) in members.iter().map(|&it| it as usize).enumerate() {
                        let entry = solved.entries[component.node_of(member)];
                        (totals[state].values[k], totals[state].errors[k]) =
                            (entry.value, entry.error);
                        policy[state] = choices.as_ref().map_or(policy[state], |it| it[member]);
                    }
                }
            }
        }
        totals.truncate(live);
        Ok((totals, policy))
    }

    /// A choice that never leaves its state counts as 0.
    #[inline(always)]
    fn totals_of_single<const N: usize>(
        &self,
        state: usize,
        step: [f64; N],
        known: &[Totals<N>],
    ) -> Result<(Totals<N>, u32), Refusal> {
        let (mut best, mut chosen) = (Totals::exactly([f64::NEG_INFINITY; N]), 0);
        for choice in self.rows.choices(state) {
            let (mut leaves, mut sum) = (0.0, Totals::exactly(step));
            for (next, chance) in self.rows.edges(choice).filter(|it| it.0 != state) {
                leaves += chance;
                sum.values = from_fn(|k| sum.values[k] + chance * known[next].values[k]);
                sum.errors = from_fn(|k| sum.errors[k] + chance * known[next].errors[k]);
            }
            let leaves = if leaves > 0.0 { leaves } else { f64::INFINITY };
            let rounding = rounding(self.rows.edge_range(choice).len() as u32);
            let values = sum.values.map(|sum| sum / leaves);
            let error = |k: usize| sum.errors[k] / leaves + rounding * values[k].abs();
            chosen = select_unpredictable(values[0] > best.values[0], choice, chosen);
            best.values = from_fn(|k| larger(best.values[k], values[k]));
            best.errors = from_fn(|k| larger(best.errors[k], error(k)));
        }
        match best.values.iter().sum::<f64>().is_finite() {
            true => Ok((best, chosen as u32)),
            false => Err(Refusal::At(SolveError::Overflow, vec![state as u32])),
        }
    }
}
