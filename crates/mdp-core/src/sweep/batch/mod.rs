//! Simple knots, several at a time, where each one moves the values of much of the model.
//!
//! A switch changes one row of `I − γ·P`, so all values move along one column of its inverse. The
//! columns of the next few states to switch are found together, and the switches are made in a
//! small dense system. One pass then checks every other choice at each of those knots. Advantages
//! are lines between knots, so that check is complete.
//!
//! A knot is simple if one choice alone comes near to being optimal there, and no tie can be made
//! or broken. Any other ends the run, and is left to the [walk](super::walk).

mod columns;
mod tableau;

use std::array::from_fn;

pub(super) use self::columns::Moves;
use self::columns::{Columns, LANES, LONGEST_STAY, LONGEST_STAY_FOR_SURVIVAL, Lanes};
use self::tableau::{Tableau, dot};
use super::KNOT_TOLERANCE;
use crate::graph::Predecessors;
use crate::model::ExpectedReward;
use crate::solve::Decomposition;
use crate::values::{TIE, TIE_STEPS, larger};
use crate::{Delta, Reward};

/// An advantage within this share of its magnitude may be a tie.
const NEAR_TIE: f64 = TIE * TIE_STEPS;

/// A run ends once rounding has left a residual of this share of the largest value.
const LARGEST_RESIDUAL: f64 = 64.0 * f64::EPSILON;

/// One state's change of choice at a knot.
#[derive(Debug, Clone, Copy)]
pub(super) struct Switch {
    pub delta: f64,
    pub from: usize,
    pub to: usize,
    /// Both values and the survival from the start, after it.
    pub means: [f64; 3],
}

/// A policy that is optimal just after some δ, and the only optimal one but for the `tied` choices.
pub(super) struct Position {
    pub delta: f64,
    /// By live state.
    pub policy: Vec<u32>,
    pub values: Vec<[f64; 2]>,
    pub survival: Vec<[f64; 1]>,
    /// Every optimal choice of each state that has several, as a state and a choice.
    pub tied: Vec<(usize, usize)>,
    pub means: [f64; 3],
}

/// A run of batches from one position.
pub(super) struct Run<'a> {
    decomposition: &'a Decomposition<'a>,
    moves: &'a Moves,
    start: &'a [f64],
    pub at: Position,
    /// The highest δ that the run may reach.
    last: f64,
    /// By choice.
    rewards: Vec<[ExpectedReward; 2]>,
    /// Each choice's chance of survival at its next step.
    saves: &'a [f64],
    /// Each choice's advantage at δ = 0 and δ = 1. It is far below 0 for a tied choice.
    lines: Vec<[f64; 2]>,
    /// The largest advantage that a state's own choice shows, under each reward.
    residual: [f64; 2],
    /// Whether each state shares its component with others, so that its columns come from passes.
    is_iterated: Vec<bool>,
    discounted: Columns<'a>,
    /// The columns for survival, unless γ is 1.
    undiscounted: Option<Columns<'a>>,
}

/// A switch within a batch, and how far the batch has moved the values after it.
struct Pivot {
    delta: f64,
    lane: usize,
    moved: [Lanes; 2],
    saved: Lanes,
}

fn mix(delta: f64, [first, last]: [f64; 2]) -> f64 {
    Delta::clamped(delta).mix(first, last)
}

/// Where a rising line passes 0, if that is inside the range of δ.
#[inline(always)]
fn overtakes_at([first, last]: [f64; 2]) -> Option<f64> {
    (last > 0.0 && last > first)
        .then(|| first / (first - last))
        .filter(|&root| root < 1.0 - 2.0 * KNOT_TOLERANCE)
}

impl<'a> Run<'a> {
    /// Returns `None` if the policy can stay among several states forever, or for too long.
    pub fn new(
        decomposition: &'a Decomposition,
        (moves, saves): &'a (Moves, Vec<f64>),
        rewards: [&Reward; 2],
        start: &'a [f64],
        at: Position,
        last: f64,
    ) -> Option<Self> {
        let Decomposition {
            rows,
            components,
            gamma,
            ..
        } = decomposition;
        let chain = rows.chain(&at.policy);
        let stops = |state: usize| {
            let successors = chain.successors(state);
            successors == [state as u32] || successors.iter().any(|&t| t as usize >= rows.states())
        };
        let ends = Predecessors::new(&chain, |_| true).reaching(stops);
        let mut is_iterated = vec![false; rows.states()];
        for &state in components.iter().filter(|it| it.len() > 1).flatten() {
            is_iterated[state as usize] = true;
            let state = state as usize;
            (ends[state] && moves.total(at.policy[state] as usize, 1.0) > 0.0).then_some(())?;
        }
        let columns =
            |gamma, longest_stay| Columns::new(moves, components, &chain, gamma, longest_stay);
        let by_choice = (0..rows.choice_count()).map(|c| rewards.map(|reward| reward.of(rows, c)));
        Some(Self {
            decomposition,
            moves,
            start,
            at,
            last,
            rewards: by_choice.collect(),
            saves,
            lines: vec![[0.0; 2]; rows.choice_count()],
            residual: [0.0; 2],
            is_iterated,
            discounted: columns(*gamma, LONGEST_STAY)?,
            undiscounted: match *gamma < 1.0 {
                true => Some(columns(1.0, LONGEST_STAY_FOR_SURVIVAL)?),
                false => None,
            },
        })
    }

    /// Passes the next few knots, unless the first of them is not simple.
    pub fn advance(&mut self) -> Option<Vec<Switch>> {
        let candidates = self.candidates()?;
        let states: Vec<usize> = candidates.iter().map(|&(state, _)| state).collect();
        let policy = &self.at.policy;
        let (discounted, undiscounted) = rayon::join(
            || self.discounted.solve(policy, &states),
            || match &mut self.undiscounted {
                Some(columns) => columns.solve(policy, &states),
                None => Some(()),
            },
        );
        discounted.and(undiscounted)?;
        self.leaves_ties_alone().then_some(())?;
        let mut pivots = self.pivots(&candidates);
        let simple = self.count_simple(&candidates, &pivots)?;
        pivots.truncate(simple);
        self.apply(&candidates, &pivots)
    }

    fn survival_columns(&self) -> &Columns<'a> {
        self.undiscounted.as_ref().unwrap_or(&self.discounted)
    }

    /// Updates the lines. Returns the next choices to overtake, each with its state.
    fn candidates(&mut self) -> Option<Vec<(usize, usize)>> {
        let (rows, gamma) = (&self.moves.rows, self.decomposition.gamma);
        let Position { policy, values, .. } = &self.at;
        let (mut residual, mut largest) = ([0.0; 2], [0.0; 2]);
        let mut soonest: Vec<(f64, (usize, usize))> = Vec::with_capacity(LANES + 1);
        let mut latest = 1.0;
        for (state, &own) in policy.iter().enumerate() {
            for choice in rows.choices(state) {
                let spent = self.moves.applied((state, choice), gamma, values);
                self.lines[choice] = from_fn(|end| self.rewards[choice][end].expected - spent[end]);
            }
            let own = std::mem::replace(&mut self.lines[own as usize], [0.0; 2]);
            residual = from_fn(|end| larger(residual[end], own[end].abs()));
            largest = from_fn(|end| larger(largest[end], values[state][end].abs()));
        }
        for &(_, choice) in &self.at.tied {
            self.lines[choice] = [f64::MIN / 4.0; 2];
        }
        for (choice, &[first, last]) in self.lines.iter().enumerate() {
            if (1.0 - latest) * first + latest * last > 0.0
                && let Some(root) = overtakes_at([first, last])
            {
                let place = soonest.partition_point(|&(other, _)| other <= root);
                soonest.insert(place, (root, (rows.state_of(choice), choice)));
                soonest.truncate(LANES);
                latest = soonest.get(LANES - 1).map_or(1.0, |&(root, _)| root);
            }
        }
        self.residual = residual;
        let mut candidates: Vec<(usize, usize)> = Vec::with_capacity(LANES);
        for (_, (state, choice)) in soonest {
            if candidates.iter().all(|&(other, _)| other != state) {
                candidates.push((state, choice));
            }
        }
        let is_accurate = (0..2).all(|end| residual[end] <= LARGEST_RESIDUAL * largest[end]);
        (is_accurate && !candidates.is_empty()).then_some(candidates)
    }

    /// Whether no switch of this batch can reach a state that has a tie.
    fn leaves_ties_alone(&self) -> bool {
        let is_still = |state: usize| self.survival_columns().entries[state] == [0.0; LANES];
        self.at.tied.iter().all(|&(state, choice)| {
            is_still(state)
                && self
                    .moves
                    .rows
                    .edges(choice)
                    .all(|(next, _)| is_still(next))
        })
    }

    /// The size of the terms of a choice's advantage, under each reward.
    #[inline(always)]
    fn magnitude(&self, (state, choice): (usize, usize)) -> [f64; 2] {
        from_fn(|end| self.rewards[choice][end].absolute + self.at.values[state][end].abs())
    }

    /// The candidates' switches in order, as far as their knots are sharp and apart.
    fn pivots(&self, candidates: &[(usize, usize)]) -> Vec<Pivot> {
        let line = |(_, choice): (usize, usize)| self.lines[choice];
        let mut values = Tableau::new(self.moves, &self.discounted, candidates, line);
        let saved = |it: (usize, usize)| {
            [self.saves[it.1] - self.moves.applied(it, 1.0, &self.at.survival)[0]]
        };
        let mut survival = Tableau::new(self.moves, self.survival_columns(), candidates, saved);
        let mut waiting: Vec<usize> = (0..candidates.len()).collect();
        let mut previous = self.at.delta;
        let next = || {
            let root = |&lane: &usize| Some((overtakes_at(values.advantages(lane))?, lane));
            let roots = waiting.iter().filter_map(root);
            let (delta, lane) = roots.min_by(|a, b| a.0.total_cmp(&b.0))?;
            let (line, magnitude) = (values.advantages(lane), self.magnitude(candidates[lane]));
            let noise = 2.0 * f64::EPSILON * mix(delta, magnitude) + mix(delta, self.residual);
            // A wider float would sharpen a knot in a component, but not one of a single state.
            let is_sharp = !self.is_iterated[candidates[lane].0]
                || noise <= KNOT_TOLERANCE * (line[1] - line[0]);
            let is_clear = (0..2).all(|end| line[end].abs() > NEAR_TIE * magnitude[end]);
            let is_next = delta > previous + 2.0 * KNOT_TOLERANCE && delta <= self.last;
            (is_sharp && is_clear && is_next).then_some(())?;
            values.pivot(lane).and(survival.pivot(lane))?;
            waiting.retain(|&other| other != lane);
            previous = delta;
            Some(Pivot {
                delta,
                lane,
                moved: values.moved,
                saved: survival.moved[0],
            })
        };
        std::iter::from_fn(next).collect()
    }

    /// How many of the pivots come before any other choice is near to being optimal.
    fn count_simple(&self, candidates: &[(usize, usize)], pivots: &[Pivot]) -> Option<usize> {
        let (from, to) = (pivots.first()?.delta, pivots.last()?.delta);
        let reach: Lanes = from_fn(|lane| {
            let moved = |it: &Pivot| mix(it.delta, it.moved.map(|moved| moved[lane])).abs();
            pivots.iter().map(moved).fold(0.0, larger)
        });
        let Columns { gamma, entries, .. } = &self.discounted;
        let mut simple = pivots.len();
        for (state, &own) in self.at.policy.iter().enumerate() {
            for choice in self
                .moves
                .rows
                .choices(state)
                .filter(|&it| it != own as usize)
            {
                let row = self.moves.applied((state, choice), *gamma, entries);
                let (line, magnitude) = (self.lines[choice], self.magnitude((state, choice)));
                let with_margin: [f64; 2] = from_fn(|end| {
                    line[end]
                        + 2.0 * NEAR_TIE * magnitude[end]
                        + 8.0 * KNOT_TOLERANCE * (line[1] - line[0]).abs()
                });
                let at = |delta: f64| (1.0 - delta) * with_margin[0] + delta * with_margin[1];
                if larger(at(from), at(to)) + dot(&row.map(f64::abs), &reach) >= 0.0 {
                    let is_entering = |it: &Pivot| candidates[it.lane].1 == choice;
                    let mut before = pivots[..simple].iter().take_while(|it| !is_entering(it));
                    let near = before.position(|it| !is_worse(line, &row, magnitude, it));
                    simple = near.unwrap_or(simple);
                }
            }
        }
        // A choice that has been left must stay behind too.
        for (place, pivot) in pivots.iter().enumerate() {
            let state = candidates[pivot.lane].0;
            let left = (state, self.at.policy[state] as usize);
            let (row, magnitude) = (
                self.moves.applied(left, *gamma, entries),
                self.magnitude(left),
            );
            let is_near = |&later: &usize| !is_worse([0.0; 2], &row, magnitude, &pivots[later]);
            simple = (place + 1..simple).find(is_near).unwrap_or(simple);
        }
        Some(simple)
    }

    fn apply(&mut self, candidates: &[(usize, usize)], pivots: &[Pivot]) -> Option<Vec<Switch>> {
        let last = pivots.last()?;
        let undiscounted = self.undiscounted.as_ref().unwrap_or(&self.discounted);
        let (at, mut from_start) = (&mut self.at, [[0.0; LANES]; 2]);
        for (state, &chance) in self.start.iter().enumerate() {
            let columns = [
                &self.discounted.entries[state],
                &undiscounted.entries[state],
            ];
            at.values[state] =
                from_fn(|end| at.values[state][end] + dot(columns[0], &last.moved[end]));
            at.survival[state][0] += dot(columns[1], &last.saved);
            from_start =
                from_fn(|i| from_fn(|lane| from_start[i][lane] + chance * columns[i][lane]));
        }
        let [first, second, survival] = at.means;
        let switch = |pivot: &Pivot| {
            let (state, to) = candidates[pivot.lane];
            at.delta = pivot.delta;
            at.means = [
                first + dot(&from_start[0], &pivot.moved[0]),
                second + dot(&from_start[0], &pivot.moved[1]),
                survival + dot(&from_start[1], &pivot.saved),
            ];
            Switch {
                delta: pivot.delta,
                from: std::mem::replace(&mut at.policy[state], to as u32) as usize,
                to,
                means: at.means,
            }
        };
        Some(pivots.iter().map(switch).collect())
    }
}

/// Whether a choice is clearly not optimal at a pivot's knot, given its `line` before the batch and
/// its `row` of `I − γ·P` times the columns.
fn is_worse(line: [f64; 2], row: &Lanes, magnitude: [f64; 2], pivot: &Pivot) -> bool {
    let line: [f64; 2] = from_fn(|end| line[end] - dot(row, &pivot.moved[end]));
    let may_tie = (0..2).all(|end| line[end].abs() <= NEAR_TIE * magnitude[end]);
    !may_tie && mix(pivot.delta, line) < -2.0 * KNOT_TOLERANCE * (line[1] - line[0]).abs()
}
