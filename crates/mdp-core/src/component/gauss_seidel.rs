//! Gauss-Seidel iteration, for components that are many steps across, such as grids.
//!
//! Their values span dozens of orders of magnitude. A Krylov method makes the same absolute error
//! everywhere, and elimination fills in. Each Gauss-Seidel update is a weighted mean, which is as
//! accurate relative to a small value as to a large one, and one pass carries a change the whole
//! way across.

use super::{Iterate, NOISE, Problem, System};
use crate::Stopped;
use crate::real::Real;

/// Passes go on until no update has more than this [significance](Problem::significance).
const SETTLED: f64 = 0.25;

/// Once updates are below this share of their values, few choices will still change. Most passes
/// then follow the policy alone, as in modified policy iteration.
const NEARLY_SETTLED: f64 = 0.03;

/// Pairs of passes that follow the policy, for each pair that improves it.
const EVALUATIONS: usize = 4;

impl<T: Real> Problem<'_, T> {
    /// Iterates until the values are those of the policy, or are the optimal ones if it `improves`
    /// the policy too. Returns `false` as soon as that proves slow.
    pub(super) fn settle(&self, iterate: &mut Iterate<T>, improves: bool) -> Result<bool, Stopped> {
        let depth = self.system.depth;
        let improves = improves && self.system.has_choices();
        let nearly_settled = NEARLY_SETTLED / NOISE / T::EPSILON.to_f64();
        // No digit is right until the values have spread across the component.
        let (mut next_digit, mut passes_left) = (f64::INFINITY, 16 + depth);
        while passes_left > 0 {
            self.progress.tick("solving")?;
            let worst = self.there_and_back(iterate, improves);
            if worst <= SETTLED {
                return Ok(iterate.values.iter().all(|x| x.is_finite()));
            }
            passes_left -= 1;
            if improves && worst < nearly_settled {
                let is_unsettled = |_: &usize| self.there_and_back(iterate, false) > SETTLED;
                let passes = (0..EVALUATIONS).take_while(is_unsettled).count();
                passes_left = passes_left.saturating_sub(passes);
            }
            if worst < next_digit {
                next_digit = worst / 10.0;
                passes_left = passes_left.max(16 + depth / 8);
            }
        }
        Ok(false)
    }

    /// Returns the highest significance of an update.
    fn there_and_back(&self, iterate: &mut Iterate<T>, improves: bool) -> f64 {
        let nodes = 0..self.system.nodes();
        let (there, back) = if improves {
            let there = self.pass::<true>(iterate, nodes.clone());
            (there, self.pass::<true>(iterate, nodes.rev()))
        } else {
            let there = self.pass::<false>(iterate, nodes.clone());
            (there, self.pass::<false>(iterate, nodes.rev()))
        };
        there.max(back)
    }

    fn pass<const IMPROVES: bool>(
        &self,
        Iterate { policy, values, .. }: &mut Iterate<T>,
        nodes: impl Iterator<Item = usize>,
    ) -> f64 {
        let System { rows, rates, .. } = self.system;
        let (policy, values) = (&mut policy[..], &mut values[..]);
        let mut worst = SETTLED;
        for node in nodes {
            let (here, own) = (values[node], policy[node] as usize);
            let (mut best, mut advantage) = (own, self.advantage(own, here, values));
            let mut rise = advantage.times(rates[own].total.recip());
            if IMPROVES {
                for choice in rows.choices(node).filter(|&choice| choice != own) {
                    let other = self.advantage(choice, here, values);
                    let lead = other - rise.times(rates[choice].total);
                    if lead > T::ZERO && self.significance(lead, choice, here, values) > 0.5 {
                        (best, advantage) = (choice, other);
                        rise = other.times(rates[choice].total.recip());
                    }
                }
                policy[node] = best as u32;
            }
            // The noise is at least this, which spares most nodes the sum that gives it exactly.
            let least_noise = T::EPSILON * (here.abs() + rise.abs() + T::NEGLIGIBLE).times(NOISE);
            let size = rise.abs().times(worst.recip());
            if size > least_noise && size > self.slack(best) {
                worst = worst.max(self.significance(advantage, best, here, values));
            }
            values[node] = here + rise;
        }
        worst
    }
}
