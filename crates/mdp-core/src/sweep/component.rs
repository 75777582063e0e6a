//! One step along δ for a component of several states.

use super::KNOT_TOLERANCE;
use super::advantage::{Advantage, Standing};
use super::walk::{Walk, earlier};
use crate::component::{Accuracy, Attempt, Failure, Iterate, Problem, RightHandSide, System};
use crate::error::Refusal;
use crate::model::Rows;
use crate::real::Real;
use crate::solve::Decomposition;
use crate::values::{Need, StateValue};
use crate::{Delta, Progress, Reward};

const MAX_ROUNDS: usize = 1_000;

/// The most that rounding may move a value, as a share of it, before a wider float takes over.
const ACCURACY: f64 = 1e-12;

impl Walk<'_> {
    /// As [`Walk::revise_single`], for the component of this number.
    pub(super) fn revise_component(
        &mut self,
        number: usize,
        delta: f64,
    ) -> Result<Option<f64>, Refusal> {
        let (decomposition, rewards) = (self.decomposition, self.rewards);
        // Both ends are finite, so a loop that is not free under both rewards is a costly one.
        let cost = |choice: usize| {
            let sizes = rewards.map(|reward| reward.of(decomposition.rows, choice).expected.abs());
            -(sizes[0] + sizes[1])
        };
        let component = decomposition.component(number, cost)?;
        let system = &*component.system;
        let sides = [0, 1].map(|end| {
            RightHandSide::new(system, decomposition.rows, rewards[end], &self.tables[end])
        });
        let (warm, is_first) = match self.warm.remove(&number) {
            Some(warm) => (warm, false),
            None => (
                std::array::repeat(Iterate::new(component.first_policy(&sides[0])?)),
                true,
            ),
        };
        let mut step = Step {
            system,
            sides: &sides,
            delta,
            is_first,
            warm,
            progress: decomposition.progress,
        };
        let Lines {
            entries,
            advantages,
        } = component.in_enough_precision(0, &mut step)?;
        self.warm.insert(number, step.warm);

        let standing = |choice: usize| advantages[choice].standing(delta);
        let mut optimal: Vec<usize> = component
            .model_choices(|choice| standing(choice) == Standing::Optimal)
            .collect();
        let mut reached: Vec<usize> = component
            .model_choices(|choice| standing(choice) != Standing::Worse)
            .collect();
        optimal.sort_unstable();
        reached.sort_unstable();
        let is_optimal = |choice: usize| optimal.binary_search(&choice).is_ok();
        for choice in component
            .members
            .iter()
            .flat_map(|&state| decomposition.rows.choices(state as usize))
        {
            let standing = match reached.binary_search(&choice) {
                Ok(_) if is_optimal(choice) => Standing::Optimal,
                Ok(_) => Standing::Touching,
                Err(_) => Standing::Worse,
            };
            self.ranges.record(choice, standing, delta);
        }
        let survival = self.best_survival(number, is_optimal)?;
        for (member, &state) in component.members.iter().enumerate() {
            let node = component.node_of(member);
            self.set(
                state as usize,
                [entries[0][node], entries[1][node]],
                survival[member],
            );
        }
        Ok(next_knot(&advantages))
    }

    /// Each member's highest chance of survival by optimal choices.
    fn best_survival(
        &self,
        number: usize,
        is_optimal: impl Fn(usize) -> bool,
    ) -> Result<Vec<f64>, Refusal> {
        let Decomposition {
            rows,
            components,
            progress,
            ..
        } = self.decomposition;
        let (members, index) = (components.members(number), components.member_index(number));
        // Leaving the component counts as surviving or dying at once, by the chances outside.
        let (survival, death) = (members.len(), members.len() + 1);
        let mut inside = Rows::with_capacity(members.len(), members.len(), 0);
        for &state in members {
            for choice in rows
                .choices(state as usize)
                .filter(|&choice| is_optimal(choice))
            {
                let (mut survives, mut dies) = (0.0, 0.0);
                for (next, chance) in rows.edges(choice) {
                    if let Some(member) = index(next) {
                        inside.push_edge(member, chance);
                    } else {
                        survives += chance * self.survival[next];
                        dies += chance * (1.0 - self.survival[next]);
                    }
                }
                for (end, chance) in [(survival, survives), (death, dies)] {
                    if chance > 0.0 {
                        inside.push_edge(end, chance);
                    }
                }
                inside.end_choice();
            }
            inside.end_state();
        }
        let reward = Reward::on_entering(members.len(), 0.0, [1.0, 0.0]);
        let answer =
            Decomposition::new(&inside, death + 1, 1.0, progress).solve(&reward, Need::Values);
        Ok(answer
            .map_err(|refusal| refusal.renumbered(members))?
            .values)
    }
}

fn next_knot(advantages: &[Advantage]) -> Option<f64> {
    advantages
        .iter()
        .map(|advantage| advantage.overtakes_at())
        .fold(None, earlier)
}

/// The search for the policy that is optimal just after `delta`.
struct Step<'a> {
    system: &'a System,
    sides: &'a [RightHandSide; 2],
    delta: f64,
    is_first: bool,
    /// The last policy, with its values under each reward.
    warm: [Iterate<f64>; 2],
    progress: &'a Progress,
}

/// A policy's values under each reward by node, and each choice's advantage over it.
struct Lines {
    entries: [Vec<StateValue>; 2],
    advantages: Vec<Advantage>,
}

/// A policy's values under one reward.
struct End<T> {
    entries: Vec<StateValue>,
    sizes: Vec<T>,
    /// By choice, and exactly 0 for a tie.
    gains: Vec<T>,
}

impl Attempt for Step<'_> {
    type Output = Lines;

    fn run<T: Real>(&mut self) -> Result<Lines, Failure> {
        let rewards = self
            .sides
            .each_ref()
            .map(|payoff| T::list(&payoff.expected));
        let problems = [0, 1].map(|end| {
            Problem::new(
                self.system,
                &rewards[end],
                &self.sides[end].absolute,
                self.progress,
            )
        });
        let mut iterates = self.warm.each_ref().map(Iterate::converted::<T>);
        if self.is_first {
            let policy = self.optimal_policy(iterates[0].clone())?;
            iterates
                .iter_mut()
                .for_each(|iterate| iterate.policy.clone_from(&policy));
        }
        for _ in 0..MAX_ROUNDS {
            let [first, last] = &mut iterates;
            let (first, last) = rayon::join(
                || End::new(&problems[0], &self.sides[0], first),
                || End::new(&problems[1], &self.sides[1], last),
            );
            let ends = [first?, last?];
            let advantages: Vec<Advantage> = ends[0]
                .gains
                .iter()
                .zip(&ends[1].gains)
                .map(|(&a, &b)| Advantage::new([a, b]))
                .collect();
            if self.switch(&mut iterates, &ends, &advantages) {
                continue;
            }
            let step = |choice: usize| (advantages[choice] == Advantage::TIED).then(|| T::of(1.0));
            let is_brief =
                problems[0].sums_to_at_most(&iterates[0], step, T::of(ACCURACY) / T::EPSILON)?;
            if !(is_brief && self.roots_are_sharp(&problems, &ends, &advantages)) {
                break;
            }
            self.warm = iterates.each_ref().map(Iterate::converted);
            return Ok(Lines {
                entries: ends.map(|end| end.entries),
                advantages,
            });
        }
        Err(Failure::Imprecise)
    }
}

impl<T: Real> End<T> {
    fn new(
        problem: &Problem<T>,
        payoff: &RightHandSide,
        iterate: &mut Iterate<T>,
    ) -> Result<Self, Failure> {
        problem.evaluate(iterate, Accuracy::Full)?;
        let entries = payoff.entries(problem.system, iterate, problem.progress)?;
        let mut gains = problem.gains(&iterate.values);
        let losses: Vec<T> = gains.iter().map(|gain| -gain.abs()).collect();
        let sizes = iterate.sizes(&entries);
        let tied = problem.ties(iterate, &losses, &sizes, &entries)?;
        gains
            .iter_mut()
            .zip(tied)
            .filter(|(_, tied)| *tied)
            .for_each(|(gain, _)| *gain = T::ZERO);
        Ok(Self {
            entries,
            sizes,
            gains,
        })
    }
}

impl Step<'_> {
    fn just_after(&self) -> Delta {
        Delta::clamped(self.delta + KNOT_TOLERANCE)
    }

    /// A policy that is optimal at one δ, which is a faster start than switching along lines.
    fn optimal_policy<T: Real>(&self, mut iterate: Iterate<T>) -> Result<Vec<u32>, Failure> {
        let mix = |list: fn(&RightHandSide) -> &[f64]| {
            let both = list(&self.sides[0]).iter().zip(list(&self.sides[1]));
            both.map(move |(&first, &last)| self.just_after().mix(first, last))
        };
        let reward: Vec<T> = mix(|payoff| &payoff.expected).map(T::of).collect();
        let absolute: Vec<f64> = mix(|payoff| &payoff.absolute).collect();
        Problem::new(self.system, &reward, &absolute, self.progress)
            .optimise(&mut iterate, None)?;
        Ok(iterate.policy)
    }

    /// Gives each node the best of its choices that lead. Returns whether any did.
    fn switch<T: Real>(
        &self,
        iterates: &mut [Iterate<T>; 2],
        ends: &[End<T>; 2],
        advantages: &[Advantage],
    ) -> bool {
        let delta = self.just_after().get();
        let lead = |choice: usize| {
            ends[0].gains[choice].times(1.0 - delta) + ends[1].gains[choice].times(delta)
        };
        let mut switched = false;
        for node in 0..self.system.nodes() {
            let leading = self
                .system
                .rows
                .choices(node)
                .filter(|&choice| advantages[choice].leads_after(self.delta));
            if let Some(best) = leading.reduce(|best, other| {
                if lead(other) > lead(best) {
                    other
                } else {
                    best
                }
            }) {
                iterates
                    .iter_mut()
                    .for_each(|iterate| iterate.policy[node] = best as u32);
                switched = true;
            }
        }
        switched
    }

    /// Whether rounding moves no root that matters by more than the tolerance of a knot. Those are
    /// the roots up to the next knot, and those at δ = 1, which may really lie before it.
    fn roots_are_sharp<T: Real>(
        &self,
        problems: &[Problem<T>; 2],
        ends: &[End<T>; 2],
        advantages: &[Advantage],
    ) -> bool {
        let near =
            self.delta - KNOT_TOLERANCE..=next_knot(advantages).unwrap_or(1.0) + KNOT_TOLERANCE;
        advantages.iter().enumerate().all(|(choice, advantage)| {
            let Some(root) = advantage
                .root()
                .filter(|&root| near.contains(&root) || root == 1.0)
            else {
                return true;
            };
            let magnitude = |end: usize| problems[end].magnitude(choice, &ends[end].sizes);
            let noise =
                T::EPSILON * (magnitude(0).times(1.0 - root) + magnitude(1).times(root)).times(2.0);
            noise
                <= (ends[1].gains[choice] - ends[0].gains[choice])
                    .abs()
                    .times(KNOT_TOLERANCE)
        })
    }
}
