//! The search for a component's policy that is optimal just after some δ.

use super::KNOT_TOLERANCE;
use super::factorised::Factorised;
use super::line::{Line, next_knot};
use crate::component::{
    Accuracy, Attempt, Component, Failure, Iterate, Problem, RightHandSide, System,
};
use crate::error::Refusal;
use crate::real::Real;
use crate::values::{StateValue, TIE, TIE_STEPS, ValueTable};
use crate::{Delta, Progress};

const MAX_ROUNDS: usize = 1_000;

/// The most that rounding may move a value, as a share of it, before a wider float takes over.
const ACCURACY: f64 = 1e-12;

/// Where a search starts, which is where the last one ended.
pub(super) struct Start {
    sides: [RightHandSide; 2],
    /// The values outside the component on which `sides` rest.
    outside: [Vec<StateValue>; 2],
    /// The last policy, with its values under each reward.
    iterates: [Iterate<f64>; 2],
    /// Whether that policy was optimal at some δ.
    is_warm: bool,
    /// Each choice's advantage over it. Empty unless they are those for `sides`.
    pub lines: Vec<Line>,
    factorised: Factorised,
}

impl Start {
    /// A start for new right-hand sides, with what still serves of an `earlier` one.
    pub fn new(
        component: &Component,
        sides: [RightHandSide; 2],
        tables: &[ValueTable; 2],
        earlier: Option<Self>,
    ) -> Result<Self, Refusal> {
        let system = &*component.system;
        let outside = tables
            .each_ref()
            .map(|table| system.outside(table).collect());
        let lines = Vec::new();
        Ok(match earlier {
            Some(earlier) => Self {
                sides,
                outside,
                lines,
                ..earlier
            },
            None => Self {
                iterates: std::array::repeat(Iterate::new(
                    system,
                    component.first_policy(&sides[0])?,
                )),
                is_warm: false,
                factorised: Factorised::default(),
                sides,
                outside,
                lines,
            },
        })
    }

    /// Whether a value outside the component has changed.
    pub fn is_stale(&self, system: &System, tables: &[ValueTable; 2]) -> bool {
        (0..2).any(|end| {
            !system
                .outside(&tables[end])
                .eq(self.outside[end].iter().copied())
        })
    }

    pub fn policy(&self) -> &[u32] {
        &self.iterates[0].policy
    }
}

pub(super) struct Search<'a> {
    system: &'a System,
    pub start: Start,
    delta: f64,
    progress: &'a Progress,
}

impl<'a> Search<'a> {
    /// Makes the switches that the last lines foretell, which spares an evaluation.
    pub fn new(system: &'a System, mut start: Start, delta: f64, progress: &'a Progress) -> Self {
        for (choice, line) in start.lines.iter().enumerate() {
            if line.leads_after(delta) {
                let node = system.rows.state_of(choice);
                (start.iterates.iter_mut()).for_each(|it| it.policy[node] = choice as u32);
            }
        }
        Self {
            system,
            start,
            delta,
            progress,
        }
    }
}

/// A policy's values under one reward.
struct End<T> {
    entries: Vec<StateValue>,
    sizes: Vec<T>,
    /// By choice. [`Search::find_ties`] makes it exactly 0 for a tie.
    advantages: Vec<T>,
}

impl Attempt for Search<'_> {
    /// The policy's values under each reward, by node.
    type Output = [Vec<StateValue>; 2];

    fn run<T: Real>(&mut self) -> Result<Self::Output, Failure> {
        let mut iterates = self.start.iterates.each_ref().map(Iterate::converted::<T>);
        if !self.start.is_warm {
            let policy = self.optimal_policy(iterates[0].clone())?;
            iterates
                .iter_mut()
                .for_each(|iterate| iterate.policy.clone_from(&policy));
        }
        let rewards = self
            .start
            .sides
            .each_ref()
            .map(|side| T::list(&side.expected).into_owned());
        for _ in 0..MAX_ROUNDS {
            self.progress.tick("solving")?;
            self.start.factorised.follow(self.system, &iterates[0]);
            let Start {
                sides, factorised, ..
            } = &self.start;
            let problems = [0, 1].map(|end| Problem {
                inverse: factorised.inverse(),
                ..Problem::new(
                    self.system,
                    &rewards[end],
                    &sides[end].absolute,
                    self.progress,
                )
            });
            let evaluate = |end: usize, iterate| End::new(&problems[end], &sides[end], iterate);
            let [first, last] = &mut iterates;
            let (first, last) = rayon::join(|| evaluate(0, first), || evaluate(1, last));
            let mut ends = [first?, last?];
            self.find_ties(&problems, &iterates, &mut ends)?;
            let both = ends[0].advantages.iter().zip(&ends[1].advantages);
            let lines: Vec<Line> = both.map(|(&a, &b)| Line::new([a, b])).collect();
            if self.switch(&mut iterates, &ends, &lines) {
                continue;
            }
            let is_accurate = self.roots_are_sharp(&problems, &ends, &lines)
                && self.ties_are_brief(&iterates[0], &rewards[0], &lines)?;
            // A wider float starts from here too.
            self.start.iterates = iterates.each_ref().map(Iterate::converted);
            self.start.is_warm = true;
            if !is_accurate {
                break;
            }
            self.start.lines = lines;
            return Ok(ends.map(|end| end.entries));
        }
        Err(Failure::Imprecise)
    }
}

impl<T: Real> End<T> {
    fn new(
        problem: &Problem<T>,
        side: &RightHandSide,
        iterate: &mut Iterate<T>,
    ) -> Result<Self, Failure> {
        problem.evaluate(iterate, Accuracy::Full)?;
        let entries = side.entries(problem, iterate)?;
        Ok(Self {
            advantages: problem.advantages(&iterate.values),
            sizes: iterate.sizes(&entries),
            entries,
        })
    }
}

impl Search<'_> {
    fn just_after(&self) -> Delta {
        Delta::clamped(self.delta + KNOT_TOLERANCE)
    }

    /// A policy that is optimal at one δ, which is a faster start than switching along lines.
    fn optimal_policy<T: Real>(&self, mut iterate: Iterate<T>) -> Result<Vec<u32>, Failure> {
        let mix = |list: fn(&RightHandSide) -> &[f64]| {
            let both = list(&self.start.sides[0])
                .iter()
                .zip(list(&self.start.sides[1]));
            both.map(move |(&first, &last)| self.just_after().mix(first, last))
        };
        let reward: Vec<T> = mix(|side| &side.expected).map(T::of).collect();
        let absolute: Vec<f64> = mix(|side| &side.absolute).collect();
        let problem = Problem::new(self.system, &reward, &absolute, self.progress);
        problem.iterate_values(&mut iterate)?;
        problem.optimise(&mut iterate, None)?;
        Ok(iterate.policy)
    }

    /// Sets to 0 each advantage that ties.
    fn find_ties<T: Real>(
        &self,
        problems: &[Problem<T>; 2],
        iterates: &[Iterate<T>; 2],
        ends: &mut [End<T>; 2],
    ) -> Result<(), Failure> {
        let System { rows, rates, .. } = self.system;
        let tied = |end: usize| {
            let (own, other) = (&ends[end], &ends[1 - end]);
            let largest = other
                .sizes
                .iter()
                .copied()
                .fold(T::NEGLIGIBLE, T::larger)
                .to_f64();
            let losses: Vec<T> = own.advantages.iter().map(|it| -it.abs()).collect();
            // Such a choice has a root near this end, which rounding its advantage off would move.
            let is_decided = |node: usize, choice: usize| {
                let taken = iterates[end].policy[node] as usize;
                other.advantages[choice].abs()
                    > problems[1 - end].widest_tie(choice, taken, largest)
            };
            problems[end].ties(
                &iterates[end],
                &losses,
                &own.sizes,
                &own.entries,
                is_decided,
            )
        };
        let (first, last) = rayon::join(|| tied(0), || tied(1));
        let tied = [first?, last?];
        // A tie at one end also covers an advantage at the other that stays within its tolerance,
        // over a whole stay, until the last δ that can be a knot.
        let least_leak = rates.iter().map(|rates| rates.leak).fold(1.0, f64::min);
        let covered = KNOT_TOLERANCE * TIE * (TIE_STEPS * least_leak).min(1.0);
        for node in 0..rows.states() {
            for choice in rows.choices(node).filter(|&c| tied[0][c] || tied[1][c]) {
                for end in 0..2 {
                    let within = ends[1 - end].sizes[node].times(covered);
                    let advantage = &mut ends[end].advantages[choice];
                    if tied[end][choice] || advantage.abs() <= within {
                        *advantage = T::ZERO;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether rounding cannot add up to too much over the longest stay among tied choices.
    fn ties_are_brief<T: Real>(
        &mut self,
        iterate: &Iterate<T>,
        reward: &[T],
        lines: &[Line],
    ) -> Result<bool, Failure> {
        let Self {
            system,
            start,
            progress,
            ..
        } = self;
        let (is_tied, limit) = (
            |choice: usize| lines[choice] == Line::TIED,
            T::of(ACCURACY) / T::EPSILON,
        );
        let has_inverse = start.factorised.inverse().is_some();
        if has_inverse
            && start.factorised.proves_brief(
                system,
                &iterate.policy,
                is_tied,
                limit.to_f64(),
                progress,
            )?
        {
            return Ok(true);
        }
        let problem = Problem::new(system, reward, &start.sides[0].absolute, progress);
        problem.sums_to_at_most(iterate, |choice| is_tied(choice).then(|| T::of(1.0)), limit)
    }

    /// Gives each node the best of its choices that lead. Returns whether any did.
    fn switch<T: Real>(
        &self,
        iterates: &mut [Iterate<T>; 2],
        ends: &[End<T>; 2],
        lines: &[Line],
    ) -> bool {
        let delta = self.just_after().get();
        let lead = |choice: usize| {
            ends[0].advantages[choice].times(1.0 - delta) + ends[1].advantages[choice].times(delta)
        };
        let mut switched = false;
        for node in 0..self.system.nodes() {
            let leading = self
                .system
                .rows
                .choices(node)
                .filter(|&choice| lines[choice].leads_after(self.delta));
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
        lines: &[Line],
    ) -> bool {
        let near = self.delta - KNOT_TOLERANCE
            ..=next_knot(lines.iter().copied()).unwrap_or(1.0) + KNOT_TOLERANCE;
        lines.iter().enumerate().all(|(choice, line)| {
            let Some(root) = line
                .root()
                .filter(|&root| near.contains(&root) || root == 1.0)
            else {
                return true;
            };
            let magnitude = |end: usize| problems[end].magnitude(choice, &ends[end].sizes);
            let noise =
                T::EPSILON * (magnitude(0).times(1.0 - root) + magnitude(1).times(root)).times(2.0);
            noise
                <= (ends[1].advantages[choice] - ends[0].advantages[choice])
                    .abs()
                    .times(KNOT_TOLERANCE)
        })
    }
}
