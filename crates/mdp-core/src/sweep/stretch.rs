//! A component's policy over the δ for which it lasts: the proof of its values, and its near ties.

use super::line::{Line, Span, mix, mixed};
use super::search::End;
use crate::component::{Candidate, Failure, Iterate, Problem};
use crate::real::Real;
use crate::values::{Need, larger};

/// A choice that loses this share of the largest value is ten times past any bound that is accepted, so the
/// last digits of its advantage do not count.
const CLEARLY_WORSE: f64 = 1e-8;

pub(super) struct Stretch<'a, T> {
    pub ends: &'a [End<'a, T>; 2],
    /// By choice.
    pub lines: &'a [Line],
    /// Whether each choice is optimal throughout.
    pub tied: Vec<bool>,
    pub span: Span,
}

impl<T: Real> Stretch<'_, T> {
    /// A bound on the error of the values throughout, given those outside the component. The optimum is
    /// convex in δ and the policy's values are lines, so a certificate at each end of the span will do.
    pub fn error(&self, largest_rewards: [f64; 2], proof: &mut Vec<f64>) -> Result<f64, Failure> {
        let (ends, mut error) = (self.ends.each_ref(), 0.0);
        let Problem {
            system, progress, ..
        } = ends[0].problem;
        for delta in self.span {
            let reward = mixed(delta, ends.map(|end| end.problem.reward));
            let absolute = mixed(delta, ends.map(|end| end.problem.absolute));
            let problem = Problem::new(system, &reward, &absolute, progress);
            let iterate = Iterate {
                values: mixed(delta, ends.map(|end| &end.iterate.values[..])),
                policy: ends[0].iterate.policy.clone(),
                method: ends[0].iterate.method,
            };
            let size = mix(delta, ends.map(|end| end.largest));
            let mut advantages = mixed(delta, ends.map(|end| &end.advantages[..]));
            for (node, &here) in iterate.values.iter().enumerate() {
                for choice in system.rows.choices(node) {
                    if advantages[choice] >= T::of(-CLEARLY_WORSE * size) {
                        advantages[choice] = problem.advantage(choice, here, &iterate.values);
                    }
                }
            }
            let candidate = Candidate {
                iterate: &iterate,
                advantages: &advantages,
                sizes: &iterate.values,
                tied: &self.tied,
                least_scale: size,
                largest_reward: mix(delta, largest_rewards),
            };
            // Mixing the values rounds them, and so does storing them.
            let rounding = 3.0 * f64::EPSILON * size;
            error = larger(
                error,
                problem.certify(&candidate, Need::Values, proof)? + rounding,
            );
        }
        Ok(error)
    }

    /// Where each choice ties with the best for a while, by the rule for a single reward: the tolerance
    /// shrinks until the losses cannot add up.
    pub fn near_ties(&self) -> Result<Vec<(usize, Span)>, Failure> {
        let ends = self.ends.each_ref();
        let advantage = |choice: usize| ends.map(|end| end.advantages[choice]);
        let (rows, mut near) = (&ends[0].problem.system.rows, Vec::new());
        for node in 0..rows.states() {
            let may_tie = |&choice: &usize| {
                let margin = ends.map(|end| end.advantages[choice] + end.widest_tie(node, choice));
                !self.tied[choice] && self.span.iter().any(|&delta| mix(delta, margin) >= T::ZERO)
            };
            for choice in rows.choices(node).filter(may_tie) {
                let margins = |end: &End<T>| {
                    (end.problem).margins(node, choice, end.iterate, &end.sizes, end.entries[node])
                };
                near.push((choice, ends.map(|end| margins(end).unit)));
            }
        }
        let span = |&(choice, unit): &(usize, [T; 2]), tolerance: T| {
            // No smaller tolerance can be told from the rounding of the inputs.
            (tolerance >= T::of(f64::EPSILON)).then_some(())?;
            let widest = unit.map(|it| it * tolerance);
            self.lines[choice].near_tie(advantage(choice), widest, self.span)
        };
        let losses = |tolerance: T| {
            let loss = |&(choice, unit): &(usize, [T; 2])| {
                let share = |delta: f64| match (-mix(delta, advantage(choice)), mix(delta, unit)) {
                    (loss, unit) if loss < tolerance * unit && unit > T::ZERO => loss / unit,
                    _ => tolerance,
                };
                (choice, share(self.span[0]).larger(share(self.span[1])))
            };
            let admitted = near.iter().filter(|it| span(it, tolerance).is_some());
            admitted.map(loss).collect()
        };
        let tolerance = (ends[0].problem).safe_tolerance(ends[0].iterate, &self.tied, losses)?;
        let listed = |it: &(usize, _)| Some((it.0, span(it, tolerance)?));
        Ok(near.iter().filter_map(listed).collect())
    }
}
