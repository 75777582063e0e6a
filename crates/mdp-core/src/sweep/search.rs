//! The search for a component's policy that is optimal just after some δ.
//!
//! An advantage that ties at one end counts as 0 there, so that rounding makes no knot. A switch on such
//! a line need not raise the values, and a later one could undo it. So each choice gets one such switch
//! at a δ. After that it is *strict*: it leads only by an advantage above its noise. Every other switch
//! raises the values, so the search ends.

use super::current::{Current, Revision};
use super::factorised::Factorised;
use super::line::{Line, Span, mix, mixed, next_knot, stretch};
use super::{KNOT_TOLERANCE, stretch::Stretch};
use crate::Progress;
use crate::component::{
    Accuracy, Attempt, Component, Failure, Iterate, Origin, Precision, Problem, RightHandSide,
    Strategy, System,
};
use crate::error::Refusal;
use crate::real::Real;
use crate::values::{StateValue, TIE, TIE_STEPS};

/// A knot seldom takes ten rounds. This many show that rounding makes the search go in circles.
const MAX_ROUNDS: usize = 1_000;

/// Where a search starts, which is where the last one ended.
pub(super) struct Start {
    sides: [RightHandSide; 2],
    /// The values outside the component on which `sides` rest.
    outside: [Vec<StateValue>; 2],
    /// The last policy, with its values under each reward.
    pub iterates: [Iterate<f64>; 2],
    /// Whether that policy was optimal at some δ.
    is_warm: bool,
    /// Each choice's advantage over it.
    pub lines: Vec<Line>,
    /// By choice.
    is_strict: Vec<bool>,
    /// See [`Problem::certify`].
    proof: Vec<f64>,
    factorised: Factorised,
}

impl Start {
    pub fn new(component: &Component, current: &Current) -> Result<Self, Refusal> {
        let system = &*component.system;
        let sides = current.sides(system);
        Ok(Self {
            iterates: std::array::repeat(Iterate::new(system, component.first_policy(&sides[0])?)),
            sides,
            outside: current.outside(system),
            is_warm: false,
            lines: Vec::new(),
            is_strict: vec![false; system.rates.len()],
            proof: Vec::new(),
            factorised: Factorised::default(),
        })
    }

    /// Takes in any change outside the component. If there is none, it makes the switches that the last
    /// lines foretell at `delta`, which spares an evaluation.
    pub fn follow(&mut self, system: &System, current: &Current, delta: f64) {
        let outside = current.outside(system);
        if outside != self.outside {
            (self.sides, self.outside) = (current.sides(system), outside);
            return;
        }
        for choice in (0..self.lines.len()).filter(|&it| self.lines[it].leads_after(delta)) {
            let node = system.rows.state_of(choice);
            (self.iterates.iter_mut()).for_each(|it| it.policy[node] = choice as u32);
        }
    }
}

pub(super) struct Search<'a> {
    pub system: &'a System,
    pub start: &'a mut Start,
    pub delta: f64,
    pub progress: &'a Progress,
}

/// What a search ends with. The policy and its lines are in its [`Start`].
pub(super) struct Found {
    /// The policy's values under each reward, by node.
    pub entries: [Vec<StateValue>; 2],
    /// Where choices that are not the best tie with it.
    pub near_ties: Vec<(usize, Span)>,
    pub revision: Revision,
    pub strategy: Strategy,
}

/// A policy's values under one reward.
pub(super) struct End<'a, T> {
    pub problem: Problem<'a, T>,
    pub iterate: &'a Iterate<T>,
    pub entries: Vec<StateValue>,
    pub sizes: Vec<T>,
    /// The largest of `sizes`.
    pub largest: f64,
    /// By choice.
    pub advantages: Vec<T>,
}

impl<'a, T: Real> End<'a, T> {
    fn new(
        problem: Problem<'a, T>,
        side: &RightHandSide,
        iterate: &'a mut Iterate<T>,
    ) -> Result<Self, Failure> {
        problem.evaluate(iterate, Accuracy::Full)?;
        let entries = side.entries(&problem, iterate)?;
        let sizes = iterate.sizes(&entries);
        Ok(Self {
            advantages: problem.advantages(&iterate.values),
            largest: T::largest(&sizes).larger(T::NEGLIGIBLE).to_f64(),
            problem,
            iterate,
            entries,
            sizes,
        })
    }

    /// No larger loss by a choice of `node` is a tie.
    pub fn widest_tie(&self, node: usize, choice: usize) -> T {
        (self.problem).widest_tie(choice, self.iterate.policy[node] as usize, self.largest)
    }

    /// A choice's advantage, less what rounding may have added to it.
    fn sure_advantage(&self, node: usize, choice: usize) -> T {
        self.advantages[choice] - self.problem.noise(choice, self.sizes[node], &self.sizes)
    }
}

impl Attempt for Search<'_> {
    type Output = Found;

    fn run<T: Real>(&mut self, precision: Precision) -> Result<Found, Failure> {
        let (system, progress) = (self.system, self.progress);
        let mut iterates = self.start.iterates.each_ref().map(Iterate::converted::<T>);
        if !self.start.is_warm {
            let policy = self.optimal_policy(iterates[0].clone())?;
            (iterates.iter_mut()).for_each(|iterate| iterate.policy.clone_from(&policy));
        }
        let Start {
            sides,
            factorised,
            is_strict,
            proof,
            iterates: last_iterates,
            is_warm,
            lines: last_lines,
            ..
        } = self.start;
        let rewards = sides.each_ref().map(|side| T::list(&side.expected));
        let mut has_entered = vec![false; system.rates.len()];
        for _ in 0..MAX_ROUNDS {
            progress.tick("solving")?;
            factorised.follow(system, &iterates[0]);
            let evaluate = |end: usize, iterate| {
                let problem = Problem {
                    inverse: factorised.inverse(),
                    ..Problem::new(system, &rewards[end], &sides[end].absolute, progress)
                };
                End::new(problem, &sides[end], iterate)
            };
            let [first, last] = &mut iterates;
            let (first, last) = rayon::join(|| evaluate(0, first), || evaluate(1, last));
            let ends = [first?, last?];
            let lines = lines(&ends, is_strict)?;
            let switches = switches(&ends, &lines, self.delta);
            if !switches.is_empty() {
                let gains = |&(node, choice): &(usize, usize)| {
                    let sure = ends.each_ref().map(|end| end.sure_advantage(node, choice));
                    mix(self.delta + KNOT_TOLERANCE, sure) > T::ZERO
                };
                let gains = Vec::from_iter(switches.iter().map(gains));
                for ((node, choice), gains) in switches.into_iter().zip(gains) {
                    if gains
                        || is_strict[choice]
                        || !std::mem::replace(&mut has_entered[choice], true)
                    {
                        (iterates.iter_mut()).for_each(|it| it.policy[node] = choice as u32);
                    } else {
                        is_strict[choice] = true;
                    }
                }
                continue;
            }
            // A wider float starts from here too.
            *last_iterates = ends.each_ref().map(|end| end.iterate.converted());
            *is_warm = true;
            let next = next_knot(lines.iter().copied(), self.delta);
            if !roots_are_sharp(&ends, &lines, [self.delta, next.unwrap_or(1.0)]) {
                return Err(Failure::Imprecise);
            }
            let stretch = Stretch {
                ends: &ends,
                lines: &lines,
                tied: lines.iter().map(|&line| line == Line::TIED).collect(),
                span: stretch(self.delta, next),
            };
            let error = stretch.error(sides.each_ref().map(|side| side.largest_reward), proof)?;
            let near_ties = stretch.near_ties()?;
            *last_lines = lines;
            return Ok(Found {
                strategy: Strategy {
                    method: ends[0].iterate.method,
                    precision,
                    origin: Origin::Zero,
                },
                entries: ends.map(|end| end.entries),
                near_ties,
                revision: Revision { next, error },
            });
        }
        Err(Failure::Unsettled)
    }
}

impl Search<'_> {
    /// A policy that is optimal at one δ, which is a faster start than switching along lines.
    fn optimal_policy<T: Real>(&self, mut iterate: Iterate<T>) -> Result<Vec<u32>, Failure> {
        let (delta, [first, last]) = (self.delta + KNOT_TOLERANCE, &self.start.sides);
        let reward = mixed(delta, [&first.expected, &last.expected]);
        let absolute = mixed(delta, [&first.absolute, &last.absolute]);
        let reward = T::list(&reward);
        let problem = Problem::new(self.system, &reward, &absolute, self.progress);
        problem.iterate_values(&mut iterate)?;
        problem.optimise(&mut iterate, None)?;
        Ok(iterate.policy)
    }
}

/// Each choice's advantage, in which an end that ties is 0.
fn lines<T: Real>(ends: &[End<T>; 2], is_strict: &[bool]) -> Result<Vec<Line>, Failure> {
    let System { rows, rates, .. } = ends[0].problem.system;
    let tied = |own: &End<T>, other: &End<T>| {
        let losses: Vec<T> = own.advantages.iter().map(|it| -it.abs()).collect();
        // Such a choice has a root near this end, which rounding its advantage off would move.
        let is_decided =
            |node, choice: usize| other.advantages[choice].abs() > other.widest_tie(node, choice);
        (own.problem).ties(own.iterate, &losses, &own.sizes, &own.entries, is_decided)
    };
    let (first, last) = rayon::join(|| tied(&ends[0], &ends[1]), || tied(&ends[1], &ends[0]));
    let tied = [first?, last?];
    // A tie at one end also covers an advantage at the other that stays within its tolerance,
    // over a whole stay, until the last δ that can be a knot.
    let least_leak = rates.iter().map(|rates| rates.leak).fold(1.0, f64::min);
    let covered = KNOT_TOLERANCE * TIE * (TIE_STEPS * least_leak).min(1.0);
    let line = |node: usize, choice: usize| {
        let advantage = ends.each_ref().map(|end| end.advantages[choice]);
        let is_zero = |end: usize| {
            tied[end][choice]
                || tied[1 - end][choice]
                    && advantage[end].abs() <= ends[1 - end].sizes[node].times(covered)
        };
        match [0, 1].map(is_zero) {
            [true, true] => Line::TIED,
            _ if is_strict[choice] => {
                Line::new(ends.each_ref().map(|end| end.sure_advantage(node, choice)))
            }
            is_zero => Line::new([0, 1].map(|end| {
                if is_zero[end] {
                    T::ZERO
                } else {
                    advantage[end]
                }
            })),
        }
    };
    let mut lines = Vec::with_capacity(rates.len());
    for node in 0..rows.states() {
        lines.extend(rows.choices(node).map(|choice| line(node, choice)));
    }
    Ok(lines)
}

/// Each node that has a choice which leads after `delta`, with the best such choice.
fn switches<T: Real>(ends: &[End<T>; 2], lines: &[Line], delta: f64) -> Vec<(usize, usize)> {
    let rows = &ends[0].problem.system.rows;
    let lead = |choice: usize| {
        let advantages = ends.each_ref().map(|end| end.advantages[choice]);
        mix(delta + KNOT_TOLERANCE, advantages)
    };
    let best = |node: usize| {
        let leading = rows
            .choices(node)
            .filter(|&choice| lines[choice].leads_after(delta));
        let best = leading.reduce(|a, b| if lead(b) > lead(a) { b } else { a });
        Some((node, best?))
    };
    (0..rows.states()).filter_map(best).collect()
}

/// Whether rounding moves no root that matters by more than the tolerance of a knot. Those are
/// the roots from this knot to the next, and those at δ = 1, which may really lie before it.
fn roots_are_sharp<T: Real>(ends: &[End<T>; 2], lines: &[Line], [from, to]: Span) -> bool {
    let near = from - KNOT_TOLERANCE..=to + KNOT_TOLERANCE;
    let is_sharp = |choice: usize, root: f64| {
        // Past `f64`, a tie at an end is taken at its word. Only a long stay can make more of what that
        // hides, and the proof of the values would then fail.
        if T::BITS > 53 && (root == 0.0 || root == 1.0) {
            return true;
        }
        let magnitude = ends
            .each_ref()
            .map(|end| end.problem.magnitude(choice, &end.sizes));
        let height = |end: usize| {
            if root == end as f64 {
                T::ZERO
            } else {
                ends[end].advantages[choice]
            }
        };
        let slope = height(1) - height(0);
        T::EPSILON * mix(root, magnitude).times(2.0) <= slope.abs().times(KNOT_TOLERANCE)
    };
    lines.iter().enumerate().all(|(choice, line)| {
        let root = line
            .root()
            .filter(|&root| near.contains(&root) || root == 1.0);
        root.is_none_or(|root| is_sharp(choice, root))
    })
}
