//! Simple knots, several at a time, where each one moves the values of much of the model.
//!
//! A switch changes one row of `I − γ·P`, so all values move along one column of its inverse. The
//! columns of the next few states to switch are found together, and the switches are made in a
//! small dense system. One pass then checks every other choice at each of those knots. Advantages
//! are lines between knots, so that check is complete.
//!
//! A knot is simple if one choice alone comes near to being optimal there, and no tie can be made
//! or broken. Any other ends the run, and is left to the [walk](super::walk).
//!
//! The values at each knot are off by at most their largest residual, times the most moves of any policy.

mod columns;
mod position;
mod tableau;
mod tables;

use std::array::from_fn;

use rayon::prelude::*;

use self::columns::{Columns, LANES, Lanes};
pub(super) use self::position::Position;
use self::tableau::{Tableau, dot};
pub(super) use self::tables::Tables;
use super::KNOT_TOLERANCE;
use super::line::{NARROW, Standing, mix};
use super::walk::{Course, Step};
use crate::graph::Predecessors;
use crate::values::{TIE, TIE_STEPS, larger, rounding};

/// An advantage within this share of its magnitude may be a tie.
const NEAR_TIE: f64 = TIE * TIE_STEPS;

/// A run ends once rounding has left a residual of this share of the largest value, which is four times
/// the noise of a fresh solve.
const LARGEST_RESIDUAL: f64 = 64.0 * f64::EPSILON;

/// The longest stay in one component for the columns that move knots, and for those that give only totals.
/// Columns lose as many digits as a stay has.
const LONGEST_STAYS: [f64; 2] = [2000.0, 1e7];

/// A run of batches from one position.
pub(super) struct Run<'a> {
    course: &'a Course<'a>,
    tables: &'a Tables,
    pub at: Position,
    /// A bound on the error of any value at any knot so far.
    pub error: f64,
    /// The highest δ that the run may reach.
    last: f64,
    /// Each choice's advantage at δ = 0 and δ = 1. It is far below 0 for a tied choice.
    lines: Vec<[f64; 2]>,
    /// The largest advantage that a state's own choice shows, under each reward.
    residual: [f64; 2],
    /// The same for each move and under either reward, with what a tied choice gains.
    residual_by_move: f64,
    /// Whether each state shares its component with others, so that its columns come from passes.
    is_iterated: Vec<bool>,
    /// Those for the sweep's γ, and then for each other γ of a total.
    columns: Vec<Columns<'a>>,
}

/// A switch within a batch, and how far the batch has moved the values and each total after it.
struct Pivot {
    delta: f64,
    lane: usize,
    moved: [Lanes; 2],
    totals: Vec<Lanes>,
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
    pub fn new(course: &'a Course, tables: &'a Tables, at: Position, last: f64) -> Option<Self> {
        let (rows, components) = (course.decomposition.rows, &course.decomposition.components);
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
            (ends[state] && tables.moves.total(at.policy[state] as usize, 1.0) > 0.0)
                .then_some(())?;
        }
        let mut columns: Vec<Columns> = Vec::new();
        let gammas = course.totals.iter().map(|total| total.discount.get());
        for gamma in [course.decomposition.gamma].into_iter().chain(gammas) {
            if columns.iter().all(|known| known.gamma != gamma) {
                let longest_stay = LONGEST_STAYS[columns.len().min(1)];
                columns.push(Columns::new(
                    &tables.moves,
                    components,
                    &chain,
                    gamma,
                    longest_stay,
                )?);
            }
        }
        Some(Self {
            course,
            tables,
            at,
            error: 0.0,
            last,
            lines: vec![[0.0; 2]; rows.choice_count()],
            residual: [0.0; 2],
            residual_by_move: 0.0,
            is_iterated,
            columns,
        })
    }

    /// Passes the next few knots, unless the first of them is not simple.
    pub fn advance(&mut self) -> Option<Vec<Step>> {
        let candidates = self.candidates()?;
        let states: Vec<usize> = candidates.iter().map(|&(state, _)| state).collect();
        (self.columns.par_iter_mut()).try_for_each(|it| it.solve(&self.at.policy, &states))?;
        self.leaves_ties_alone().then_some(())?;
        let mut pivots = self.pivots(&candidates);
        let (simple, absolute) = self.count_simple(&candidates, &pivots)?;
        pivots.truncate(simple);
        let residual = self.largest_residual(&candidates, &pivots, absolute);
        self.error = larger(self.error, residual * self.tables.most_moves);
        self.apply(&candidates, &pivots)
    }

    /// The place in `columns` of those for the total of this number.
    fn columns_of(&self, total: usize) -> usize {
        let gamma = self.course.totals[total].discount.get();
        (self.columns.iter().take_while(|it| it.gamma != gamma)).count()
    }

    /// Updates the lines. Returns the next choices to overtake, each with its state.
    fn candidates(&mut self) -> Option<Vec<(usize, usize)>> {
        let (rows, gamma) = (&self.tables.moves.rows, self.columns[0].gamma);
        let Position { policy, values, .. } = &self.at;
        let (mut residual, mut largest) = ([0.0; 2], [0.0; 2]);
        let mut soonest: Vec<(f64, (usize, usize))> = Vec::with_capacity(LANES + 1);
        let (mut latest, mut by_move) = (1.0, 0.0);
        let per_move = |choice: usize, [a, b]: [f64; 2]| {
            larger(a, b) * self.tables.moves.visits(choice, gamma)
        };
        for (state, &own) in policy.iter().enumerate() {
            for choice in rows.choices(state) {
                let spent = self.tables.moves.applied((state, choice), gamma, values);
                self.lines[choice] =
                    from_fn(|end| self.tables.rewards[choice][end].expected - spent[end]);
            }
            by_move = larger(
                by_move,
                per_move(own as usize, self.lines[own as usize].map(f64::abs)),
            );
            let own = std::mem::replace(&mut self.lines[own as usize], [0.0; 2]);
            residual = from_fn(|end| larger(residual[end], own[end].abs()));
            largest = from_fn(|end| larger(largest[end], values[state][end].abs()));
        }
        for &(_, choice) in &self.at.tied {
            by_move = larger(by_move, per_move(choice, self.lines[choice]));
            self.lines[choice] = [f64::MIN / 4.0; 2];
        }
        for (choice, &[first, last]) in self.lines.iter().enumerate() {
            if mix(latest, [first, last]) > 0.0
                && let Some(root) = overtakes_at([first, last])
            {
                let place = soonest.partition_point(|&(other, _)| other <= root);
                soonest.insert(place, (root, (rows.state_of(choice), choice)));
                soonest.truncate(LANES);
                latest = soonest.get(LANES - 1).map_or(1.0, |&(root, _)| root);
            }
        }
        (self.residual, self.residual_by_move) = (residual, by_move);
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
        let is_still = |state: usize| {
            self.columns
                .iter()
                .all(|it| it.entries[state] == [0.0; LANES])
        };
        self.at.tied.iter().all(|&(state, choice)| {
            is_still(state)
                && self
                    .tables
                    .moves
                    .rows
                    .edges(choice)
                    .all(|(next, _)| is_still(next))
        })
    }

    /// The size of the terms of a choice's advantage, under each reward.
    #[inline(always)]
    fn magnitude(&self, (state, choice): (usize, usize)) -> [f64; 2] {
        from_fn(|end| self.tables.rewards[choice][end].absolute + self.at.values[state][end].abs())
    }

    /// The candidates' switches in order, as far as their knots are sharp and apart.
    fn pivots(&self, candidates: &[(usize, usize)]) -> Vec<Pivot> {
        let line = |(_, choice): (usize, usize)| self.lines[choice];
        let mut values = Tableau::new(&self.tables.moves, &self.columns[0], candidates, line);
        let tableau = |total: usize| {
            let (moves, columns) = (&self.tables.moves, &self.columns[self.columns_of(total)]);
            let advantage = |it: (usize, usize)| {
                let pay = self.course.totals[total]
                    .reward
                    .of(self.course.decomposition.rows, it.1);
                [pay.expected - moves.applied(it, columns.gamma, &self.at.totals[total])[0]]
            };
            Tableau::new(moves, columns, candidates, advantage)
        };
        let mut totals = Vec::from_iter((0..self.at.totals.len()).map(tableau));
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
            (is_sharp && is_clear && is_next && !is_flat(line, mix(delta, magnitude)))
                .then_some(())?;
            values.pivot(lane)?;
            totals.iter_mut().try_for_each(|total| total.pivot(lane))?;
            waiting.retain(|&other| other != lane);
            previous = delta;
            Some(Pivot {
                delta,
                lane,
                moved: values.moved,
                totals: totals.iter().map(|total| total.moved[0]).collect(),
            })
        };
        std::iter::from_fn(next).collect()
    }

    /// How many of the pivots come before any other choice is near to being optimal. Also the largest
    /// size of a reward, for each move, among the choices that are not clearly worse.
    fn count_simple(
        &self,
        candidates: &[(usize, usize)],
        pivots: &[Pivot],
    ) -> Option<(usize, f64)> {
        let (from, to) = (pivots.first()?.delta, pivots.last()?.delta);
        let reach: Lanes = from_fn(|lane| {
            let moved = |it: &Pivot| mix(it.delta, it.moved.map(|moved| moved[lane])).abs();
            pivots.iter().map(moved).fold(0.0, larger)
        });
        let Columns { gamma, entries, .. } = &self.columns[0];
        let (mut simple, mut absolute) = (pivots.len(), 0.0);
        for (state, &own) in self.at.policy.iter().enumerate() {
            for choice in self
                .tables
                .moves
                .rows
                .choices(state)
                .filter(|&it| it != own as usize)
            {
                let row = self.tables.moves.applied((state, choice), *gamma, entries);
                let (line, magnitude) = (self.lines[choice], self.magnitude((state, choice)));
                let with_margin: [f64; 2] = from_fn(|end| {
                    line[end]
                        + 2.0 * NEAR_TIE * magnitude[end]
                        + 8.0 * KNOT_TOLERANCE * (line[1] - line[0]).abs()
                });
                if larger(mix(from, with_margin), mix(to, with_margin))
                    + dot(&row.map(f64::abs), &reach)
                    >= 0.0
                {
                    absolute = larger(absolute, self.absolute_by_move(choice));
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
                self.tables.moves.applied(left, *gamma, entries),
                self.magnitude(left),
            );
            let is_near = |&later: &usize| !is_worse([0.0; 2], &row, magnitude, &pivots[later]);
            simple = (place + 1..simple).find(is_near).unwrap_or(simple);
        }
        Some((simple, absolute))
    }

    fn absolute_by_move(&self, choice: usize) -> f64 {
        let [first, last] = self.tables.rewards[choice];
        larger(first.absolute, last.absolute)
            * self.tables.moves.visits(choice, self.columns[0].gamma)
    }

    /// A bound, for each move and at each pivot, on the residual of any state's own choice and on the advantage
    /// of any other. `absolute` is that of [`Run::count_simple`].
    fn largest_residual(
        &self,
        candidates: &[(usize, usize)],
        pivots: &[Pivot],
        mut absolute: f64,
    ) -> f64 {
        let (moves, columns) = (&self.tables.moves, &self.columns[0]);
        let (gamma, entries) = (columns.gamma, &columns.entries);
        let reach: Lanes = from_fn(|lane| {
            let moved = pivots
                .iter()
                .flat_map(|pivot| pivot.moved.map(|it| it[lane].abs()));
            moved.fold(0.0, larger)
        });
        // A choice that stays gains the residual of the columns, as far as they are moved.
        let (mut added, mut largest) = (0.0, 0.0);
        for (state, &own) in self.at.policy.iter().enumerate() {
            let (own, [first, last]) = (own as usize, self.at.values[state]);
            let (row, unit) = (
                moves.applied((state, own), gamma, entries),
                columns.unit(state),
            );
            let off = from_fn(|lane| (row[lane] - unit[lane]).abs());
            added = larger(added, dot(&off, &reach) * moves.visits(own, gamma));
            largest = larger(
                largest,
                larger(first.abs(), last.abs()) + dot(&entries[state], &reach),
            );
            absolute = larger(absolute, self.absolute_by_move(own));
        }
        for (place, pivot) in pivots.iter().enumerate() {
            let (state, entering) = candidates[pivot.lane];
            let advantage = |choice: usize, at: &Pivot| {
                let row = moves.applied((state, choice), gamma, entries);
                [0, 1].map(|end| {
                    (self.lines[choice][end] - dot(&row, &at.moved[end]))
                        * moves.visits(choice, gamma)
                })
            };
            let of_entering = pivots[place..]
                .iter()
                .flat_map(|at| advantage(entering, at));
            let of_leaving = mix(
                pivot.delta,
                advantage(self.at.policy[state] as usize, pivot),
            );
            added = of_entering
                .map(f64::abs)
                .fold(larger(added, of_leaving), larger);
        }
        self.residual_by_move
            + added
            + rounding(self.tables.longest_row + LANES as u32) * (absolute + 2.0 * largest)
    }

    fn apply(&mut self, candidates: &[(usize, usize)], pivots: &[Pivot]) -> Option<Vec<Step>> {
        let (last, start) = (pivots.last()?, self.course.start);
        let from_start = Vec::from_iter(self.columns.iter().map(|columns| {
            let both = start.chances().iter().zip(&columns.entries);
            both.fold([0.0; LANES], |sum, (chance, entry)| {
                from_fn(|i| sum[i] + chance * entry[i])
            })
        }));
        let places = Vec::from_iter((0..self.at.totals.len()).map(|it| self.columns_of(it)));
        let Position {
            delta,
            policy,
            values,
            totals,
            ..
        } = &mut self.at;
        let means = [0, 1].map(|end| start.mean_of(|state| values[state][end]));
        let total_means = Vec::from_iter(totals.iter().map(|sums| start.mean(sums.as_flattened())));
        for (values, entry) in values.iter_mut().zip(&self.columns[0].entries) {
            *values = from_fn(|end| values[end] + dot(entry, &last.moved[end]));
        }
        for ((sums, &place), moved) in totals.iter_mut().zip(&places).zip(&last.totals) {
            let both = sums.iter_mut().zip(&self.columns[place].entries);
            both.for_each(|([sum], entry)| *sum += dot(entry, moved));
        }
        *delta = last.delta;
        let step = |pivot: &Pivot| {
            let (state, entering) = candidates[pivot.lane];
            let leaving = std::mem::replace(&mut policy[state], entering as u32) as usize;
            let total =
                |it: usize| total_means[it] + dot(&from_start[places[it]], &pivot.totals[it]);
            Step {
                delta: pivot.delta,
                changes: vec![(leaving, Standing::Touching), (entering, Standing::Optimal)],
                values: from_fn(|end| means[end] + dot(&from_start[0], &pivot.moved[end])),
                totals: (0..places.len()).map(total).collect(),
            }
        };
        Some(pivots.iter().map(step).collect())
    }
}

/// Whether a line of this magnitude may stay within the tolerance of a tie for more than a narrow way.
fn is_flat([first, last]: [f64; 2], magnitude: f64) -> bool {
    NARROW * (last - first).abs() <= 2.0 * TIE * magnitude
}

/// Whether a choice is clearly not optimal at a pivot's knot, given its `line` before the batch and
/// its `row` of `I − γ·P` times the columns.
fn is_worse(line: [f64; 2], row: &Lanes, magnitude: [f64; 2], pivot: &Pivot) -> bool {
    let line: [f64; 2] = from_fn(|end| line[end] - dot(row, &pivot.moved[end]));
    let size = mix(pivot.delta, magnitude);
    let may_tie = (0..2).all(|end| line[end].abs() <= NEAR_TIE * magnitude[end])
        || is_flat(line, size) && mix(pivot.delta, line) >= -2.0 * TIE * size;
    !may_tie && mix(pivot.delta, line) < -2.0 * KNOT_TOLERANCE * (line[1] - line[0]).abs()
}
