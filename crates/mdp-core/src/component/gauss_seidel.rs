//! Gauss-Seidel iteration, for components that are many steps across, such as grids.
//!
//! Their values span dozens of orders of magnitude. A Krylov method makes the same absolute error
//! everywhere, and elimination fills in. Each Gauss-Seidel update is a weighted mean, which is as
//! accurate relative to a small value as to a large one, and one pass carries a change the whole
//! way across.

use super::relaxation::{Relaxation, by_dependence};
use super::{Iterate, NOISE, Problem, System};
use crate::Stopped;
use crate::real::Real;

/// Passes go on until no update has more than this [significance](Problem::significance), which leaves
/// room for the rounding of the pass itself.
const SETTLED: f64 = 0.25;

/// Values have spread across the component once no update is this large a share of one. Their order
/// then hardly changes.
const SPREAD: f64 = 0.3;

/// Passes of a [`Relaxation`] for each one that improves the policy, as in modified policy iteration.
/// Together they cost about as much as that one.
const EVALUATIONS: usize = 6;

/// Passes within which a digit must be gained, in a small component. They cost about one elimination.
const PASSES_PER_DIGIT: usize = 48;

/// The passes that are left before another method would be faster.
struct Budget {
    per_digit: usize,
    left: usize,
    /// The significance below which another digit has been gained.
    next_digit: f64,
}

impl Budget {
    fn new(nodes: usize, depth: usize) -> Self {
        // Elimination, which is next in line, takes work that grows with the cube of a layer's size.
        let per_digit = PASSES_PER_DIGIT + depth / 4 + (nodes / depth).pow(2) / (10 * depth);
        Self {
            per_digit,
            left: per_digit + 2 * depth,
            next_digit: f64::INFINITY,
        }
    }

    /// Counts a pass. Near the end there is most to lose by giving up.
    fn record(&mut self, worst: f64, is_near_end: bool) {
        self.left -= 1;
        if worst < self.next_digit {
            self.next_digit = worst / 10.0;
            self.left = self
                .left
                .max(self.per_digit * if is_near_end { 4 } else { 1 });
        }
    }
}

impl<T: Real> Problem<'_, T> {
    /// Iterates until the values are those of the policy, which it also `improves` until they are
    /// nearly the optimal ones. Returns `false` as soon as that proves slow.
    pub(super) fn settle(&self, iterate: &mut Iterate<T>, improves: bool) -> Result<bool, Stopped> {
        let (rows, depth) = (&self.system.rows, self.system.depth().max(1));
        let pass = |iterate: &mut Iterate<T>, nodes: &[u32], improves: bool| match improves {
            true => self.pass::<true>(iterate, nodes),
            false => self.pass::<false>(iterate, nodes),
        };
        let layers: Vec<u32> = (0..self.system.nodes() as u32).collect();
        let backwards: Vec<u32> = layers.iter().rev().copied().collect();
        // The rounding of a relaxation adds up from layer to layer, and leaves the last digit open.
        let last_digit = 1.0 + depth as f64 / NOISE;
        let evaluations = EVALUATIONS * if improves { 1 } else { 3 };
        let (mut order, mut has_spread, mut overshoots) = (layers.clone(), false, true);
        let mut budget = Budget::new(layers.len(), depth);
        let mut worst = pass(iterate, &layers, improves);
        while worst > SETTLED && budget.left > 0 {
            self.progress.tick("solving")?;
            let is_rough = worst > last_digit;
            if is_rough && !has_spread {
                pass(iterate, &backwards, improves);
                order = by_dependence(rows, iterate);
            }
            if is_rough {
                let relaxation = Relaxation::new(self, iterate, &order, SETTLED / 2.0);
                let changes = |_: &usize| relaxation.pass(&mut iterate.values, overshoots);
                budget.left -= (0..evaluations.min(budget.left - 1))
                    .take_while(changes)
                    .count();
            }
            let before = std::mem::replace(&mut worst, pass(iterate, &order, improves && is_rough));
            overshoots &= worst < before || !has_spread;
            has_spread |= worst * self.resolution.to_f64() < SPREAD;
            if !has_spread {
                worst = pass(iterate, &layers, improves);
            }
            budget.record(worst, worst <= 10.0 * last_digit);
        }
        Ok(worst <= 1.0 && iterate.values.iter().all(|x| x.is_finite()))
    }

    /// Returns the highest significance of an update.
    fn pass<const IMPROVES: bool>(
        &self,
        Iterate { policy, values, .. }: &mut Iterate<T>,
        nodes: &[u32],
    ) -> f64 {
        let System { rows, rates, .. } = self.system;
        let (policy, values) = (&mut policy[..], &mut values[..]);
        let mut worst = SETTLED;
        for node in nodes.iter().map(|&node| node as usize) {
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
            let least_noise = self.resolution * (here.abs() + rise.abs() + T::NEGLIGIBLE);
            let size = rise.abs().times(worst.recip());
            if size > least_noise && size > self.slack(best) {
                worst = worst.max(self.significance(advantage, best, here, values));
            }
            values[node] = here + rise;
        }
        worst
    }
}
