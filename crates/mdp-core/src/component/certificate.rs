//! A proof that computed values are close to the optimal ones.
//!
//! Let `A` be a choice's advantage at the computed values `V`, and `η` a bound on what rounding, in the
//! arithmetic and in the inputs, can have done to it. If `X ≥ A + η + P·X` for every choice, then
//! no policy beats `V + X`. If also `X ≥ |A| + η + P·X` for the policy's own choices, that policy
//! attains `V − X`. So `X` is the residual summed over the longest stay that is nearly optimal, and
//! policy iteration on those rewards finds it.

use super::{Failure, Iterate, NOISE, Problem, System};
use crate::Progress;
use crate::real::Real;
use crate::values::{Need, larger};

/// The bound that is accepted from `f64`, relative to the largest value. It leaves room for those of
/// other components within the 1e-9 that is promised.
const ACCEPTED_IN_F64: f64 = 1e-10;

/// The bound that is accepted from a wider float, where the rounding of the inputs makes up most
/// of it.
const ACCEPTED: f64 = 8e-10;

/// A node this close to the best way out needs no further proof, since the gap itself is a tenth of
/// an accepted bound.
pub(super) const SATURATED: f64 = 1e-11;

/// The worth of the best way out, and how much rounding may have taken off it. No value exceeds
/// their sum. Returns `None` if a move inside pays, since values can then be higher.
pub(super) fn best_exit<T: Real>(
    system: &System,
    reward: &[T],
    absolute: &[f64],
) -> Option<(f64, f64)> {
    let (mut best_exit, mut rounded_up) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
    for ((rates, reward), absolute) in system.rates.iter().zip(reward).zip(absolute) {
        if rates.leak > 0.0 {
            best_exit = larger(best_exit, reward.to_f64() / rates.leak);
            rounded_up = larger(
                rounded_up,
                (reward.to_f64() + rates.rounding() * absolute) / rates.leak,
            );
        } else if *reward > T::ZERO {
            return None;
        }
    }
    Some((best_exit, rounded_up - best_exit))
}

/// What one step of a choice can add to an error, whose sum over a stay is to be bounded.
pub(super) struct Residual<T> {
    pub choice: usize,
    pub reward: T,
    /// The part of the reward that is there only to absorb the errors of the sum.
    pub spare: T,
}

/// Values that are to be proved.
pub(crate) struct Candidate<'a, T> {
    pub iterate: &'a Iterate<T>,
    /// By choice.
    pub advantages: &'a [T],
    /// The size of each node's value.
    pub sizes: &'a [T],
    /// Whether each choice will be reported as optimal, if that is known yet. The proof covers such a choice
    /// even where no value could rise, since it may lead to a stay too long for this arithmetic.
    pub tied: &'a [bool],
    /// The bound need only be small beside this, if the values are smaller. It is the size of what has
    /// been taken off them.
    pub least_scale: f64,
    /// The largest reward of a single transition.
    pub largest_reward: f64,
}

/// What a bound is measured against.
struct Tolerance {
    need: Need,
    /// The size of the largest value.
    scale: f64,
    /// The largest bound that is good enough.
    accepted: f64,
    /// A value that no node exceeds, where there is one and it may stand in for a proof.
    ceiling: Option<f64>,
    /// Whether the terms of some right-hand side cancel.
    cancels: bool,
}

impl Tolerance {
    /// How far a value can at most rise, if that is too little to need a proof.
    fn gap_to_ceiling(&self, value: f64) -> Option<f64> {
        let gap = self.ceiling? - value;
        (gap <= SATURATED * self.scale).then_some(gap + f64::EPSILON * self.scale)
    }
}

impl<T: Real> Problem<'_, T> {
    /// A bound on the error of every value of a candidate, which has to be small beside the largest.
    ///
    /// `known` is the `X` of an earlier proof on this system, or is empty. A multiple of it often serves
    /// again, and otherwise it is replaced.
    pub fn certify(
        &self,
        candidate: &Candidate<T>,
        need: Need,
        known: &mut Vec<f64>,
    ) -> Result<f64, Failure> {
        let Iterate { policy, values, .. } = candidate.iterate;
        let System { rows, rates, .. } = self.system;
        let tolerance = &self.tolerance(candidate, need);
        // A choice that loses more than any accepted bound meets its inequality anyway.
        let contenders = |node: usize| {
            rows.choices(node).filter(move |&choice| {
                let margin =
                    2.0 * tolerance.accepted * rates[choice].total + 1e-9 * self.absolute[choice];
                choice == policy[node] as usize || candidate.advantages[choice] >= T::of(-margin)
            })
        };
        let (mut residuals, mut saturation) = (Vec::with_capacity(values.len()), 0.0);
        for (node, &own) in policy.iter().enumerate() {
            let gap = tolerance.gap_to_ceiling(values[node].to_f64());
            for choice in contenders(node) {
                let is_own = choice == own as usize;
                if is_own || gap.is_none() || candidate.tied.get(choice) == Some(&true) {
                    residuals.push(self.residual(candidate, tolerance, node, choice));
                }
                saturation = larger(saturation, gap.filter(|_| !is_own).unwrap_or(0.0));
            }
        }

        // Where every choice leaks enough, a constant `X` will do. Such a guess is only worth having if
        // it leaves most of the accepted bound to other components.
        let is_tight = |bound: &f64| *bound <= tolerance.accepted / 10.0;
        let constant = least_multiple(&residuals, |choice| rates[choice].leak);
        let guess = constant.filter(is_tight).or_else(|| {
            let largest = known.iter().copied().reduce(larger)?;
            let fall = |choice: usize| {
                let (here, (next, weight)) = (known[rows.state_of(choice)], rows.row(choice));
                let rounding = 2.0 * rates[choice].rounding() * rates[choice].total * largest;
                rates[choice].leak * here - f64::drift(next, weight, known, here) - rounding
            };
            Some(least_multiple(&residuals, fall)? * largest).filter(is_tight)
        });
        if let Some(bound) = guess {
            return Ok(bound + saturation);
        }
        let (iterate, accepted) = (candidate.iterate, T::of(tolerance.accepted));
        let sums = (self.system).longest_sum(iterate, &residuals, accepted, self.progress);
        let sums = sums.map_err(|failure| self.diagnose(failure, iterate.largest_value()))?;
        *known = sums.values.iter().map(|sum| sum.to_f64().abs()).collect();
        Ok(sums.largest_value().to_f64() + saturation)
    }

    fn tolerance(&self, candidate: &Candidate<T>, need: Need) -> Tolerance {
        let (rates, iterate, size) = (&self.system.rates, candidate.iterate, candidate.least_scale);
        let own_absolute = iterate
            .policy
            .iter()
            .map(|&c| self.absolute[c as usize] / rates[c as usize].total);
        let scale = own_absolute.fold(iterate.largest_value().to_f64(), larger);
        let (scale, share) = if T::BITS == 53 {
            (scale, ACCEPTED_IN_F64)
        } else {
            // A wider float's bound is mostly the rounding of the inputs, which the rewards measure.
            (scale.max(size).max(candidate.largest_reward), ACCEPTED)
        };
        let mut sides = self.reward.iter().zip(self.absolute);
        let cancels = |(b, &absolute): (&T, &f64)| absolute > 2.0 * b.to_f64().abs();
        let best =
            (need == Need::Values).then(|| best_exit(self.system, self.reward, self.absolute));
        Tolerance {
            need,
            scale,
            accepted: share * scale.max(size),
            ceiling: best.flatten().map(|(top, rounding)| top + rounding),
            cancels: need == Need::Ties && sides.any(cancels),
        }
    }

    /// `A + η`, or `|A| + η` for the policy's own choice, with some noise to spare.
    #[inline]
    fn residual(
        &self,
        candidate: &Candidate<T>,
        tolerance: &Tolerance,
        node: usize,
        choice: usize,
    ) -> Residual<T> {
        let Iterate { policy, values, .. } = candidate.iterate;
        let mut noise = T::ZERO;
        if tolerance.need == Need::Ties {
            noise = self.noise(choice, candidate.sizes[node], candidate.sizes);
        }
        // Where terms cancel, a value of 0 has a rounding error although its own noise is 0. The
        // noise of the largest value then stands in.
        if tolerance.need == Need::Values || tolerance.cancels {
            let total = self.system.rates[choice].total;
            noise = noise.larger(T::EPSILON.times(NOISE * tolerance.scale * total));
        }
        let advantage = candidate.advantages[choice];
        let advantage = if choice == policy[node] as usize {
            advantage.abs()
        } else {
            advantage
        };
        // In a wide float the inputs' rounding dwarfs the noise, and needs no sum to so many digits.
        let rounding = self.rounding_error(choice, values[node], values);
        let spare = noise.larger(rounding.times(0.05));
        Residual {
            choice,
            reward: advantage + rounding + spare.times(2.0),
            spare,
        }
    }

    /// `η`: a few roundings for each weight and one for each term of a sum, both where the inputs
    /// were prepared in `f64` and where the advantage was computed.
    fn rounding_error(&self, choice: usize, here: T, values: &[T]) -> T {
        let rounding = self.system.rates[choice].rounding();
        let (ways_out, moves) = self.spread(choice, here, values);
        let inputs = ways_out.times(rounding / 2.0) + moves.times(1.5 * f64::EPSILON);
        inputs + (T::EPSILON * (ways_out + moves)).times(rounding / f64::EPSILON)
    }
}

impl System {
    /// A bound on the expected sum of the residuals without their spare parts, from each node, over all
    /// policies whose choices have a residual. Those must include the policy of `from`, and be in order. A
    /// sum above `ceiling` counts as imprecise.
    pub(super) fn longest_sum<T: Real>(
        &self,
        from: &Iterate<T>,
        residuals: &[Residual<T>],
        ceiling: T,
        progress: &Progress,
    ) -> Result<Iterate<T>, Failure> {
        let kept = Vec::from_iter(residuals.iter().map(|residual| residual.choice as u32));
        let system = self.restricted(&kept);
        let rewards: Vec<T> = residuals.iter().map(|residual| residual.reward).collect();
        let absolute = vec![0.0; kept.len()];
        // An error in a node's sum shows in the advantage of each of its choices.
        let mut slacks = Vec::with_capacity(kept.len());
        for choices in (0..system.nodes()).map(|node| system.rows.choices(node)) {
            let own = |c: usize| residuals[c].spare.times(0.25 / system.rates[c].total);
            let least = choices.clone().map(own).reduce(T::smaller);
            slacks.extend(choices.filter_map(|_| least));
        }
        let problem = Problem {
            slacks: &slacks,
            ..Problem::new(&system, &rewards, &absolute, progress)
        };
        let renumber = |own: &u32| kept.binary_search(own).expect("its choices are kept") as u32;
        let mut sums = from.restarted(from.policy.iter().map(renumber).collect());
        problem.iterate_values(&mut sums)?;
        let advantages = match problem.optimise(&mut sums, Some(ceiling)) {
            // Only the rewards that the residuals came from can tell what such a cycle means.
            Err(Failure::Closed(cycle) | Failure::Endless(cycle)) => {
                let old = cycle.iter().map(|&choice| kept[choice as usize]);
                return Err(Failure::Closed(old.collect()));
            }
            outcome => outcome?,
        };
        let mut both = advantages.iter().zip(residuals);
        let holds = both.all(|(&advantage, residual)| advantage <= residual.spare);
        holds.then_some(sums).ok_or(Failure::Imprecise)
    }
}

/// The least multiple of some `X ≥ 0` that covers every residual, given how far each choice makes `X`
/// `fall`, which is `X − P·X`.
fn least_multiple<T: Real>(residuals: &[Residual<T>], fall: impl Fn(usize) -> f64) -> Option<f64> {
    let (mut least, mut most) = (0.0, f64::INFINITY);
    for residual in residuals {
        let (reward, fall) = (residual.reward, fall(residual.choice));
        if fall > 0.0 {
            least = larger(least, reward.to_f64() / fall);
        } else if reward > T::ZERO {
            return None;
        } else if fall < 0.0 {
            most = most.min(reward.to_f64() / fall);
        }
    }
    (least <= most).then_some(least)
}
