//! Simple knots, several at a time, where each one moves the values of much of the model.
//!
//! A switch changes one row of `I − γ·P`, so all values move along one column of its inverse. The
//! columns of the next few states to switch are found together, and the switches are made in a
//! small dense system. One pass then takes the advantage of every choice at each of those knots.
//! Advantages are lines between knots, so that check is complete, and the values are off by at most
//! their largest residual times the most moves of any policy.
//!
//! A knot is simple if one choice alone comes near to being optimal there, and no tie can be made
//! or broken. Any other ends the run, and is left to the [walk](super::walk).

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
use crate::Reward;
use crate::graph::Predecessors;
use crate::values::{TIE, TIE_STEPS, larger, rounding};

/// An advantage within this share of its magnitude may be a tie.
const NEAR_TIE: f64 = 2.0 * TIE * TIE_STEPS;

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
    /// Whether each state shares its component with others, so that its columns come from passes.
    is_iterated: Vec<bool>,
    /// Those for the sweep's γ, and then for each other γ of a total.
    columns: Vec<Columns<'a>>,
    /// For each of [`Position::sums`], its reward and its place in `columns`.
    summed: Vec<(&'a Reward, usize)>,
    /// The choices that tie with their state's own.
    tied: Vec<Candidate>,
}

/// A state, and a choice that it may soon switch to.
type Candidate = (usize, usize);

/// A switch within a batch, and how far the batch has moved each of [`Position::sums`] after it.
struct Pivot {
    delta: f64,
    state: usize,
    entering: usize,
    moved: Vec<Lanes>,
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
        let (mut columns, mut summed) = (Vec::<Columns>::new(), Vec::new());
        let rewards = course.rewards.map(|it| (it, course.decomposition.gamma));
        let totals = (course.totals.iter()).map(|total| (&total.reward, total.discount.get()));
        for (reward, gamma) in rewards.into_iter().chain(totals) {
            let place = columns.iter().take_while(|it| it.gamma != gamma).count();
            if place == columns.len() {
                let (moves, stay) = (&tables.moves, LONGEST_STAYS[place.min(1)]);
                columns.push(Columns::new(moves, components, &chain, gamma, stay)?);
            }
            summed.push((reward, place));
        }
        let tied = at.policy.iter().enumerate().flat_map(|(state, &own)| {
            let others = rows.choices(state).filter(move |&it| it != own as usize);
            others.map(move |choice| (state, choice))
        });
        let tied = tied.filter(|&(_, choice)| at.optimal[choice]).collect();
        Some(Self {
            course,
            tables,
            at,
            error: 0.0,
            last,
            is_iterated,
            columns,
            summed,
            tied,
        })
    }

    /// Passes the next few knots, unless the first of them is not simple.
    pub fn advance(&mut self) -> Option<Vec<Step>> {
        let (candidates, residual) = self.candidates()?;
        let states: Vec<usize> = candidates.iter().map(|&(state, _)| state).collect();
        self.columns.par_iter_mut().try_for_each(|columns| {
            columns.solve(&self.at.policy, &states)?;
            let holds = |&(state, choice): &Candidate| {
                columns.move_alike(state, [choice, self.at.policy[state] as usize])
            };
            self.tied.iter().all(holds).then_some(())
        })?;
        let pivots = self.pivots(&candidates, residual);
        let residuals = self.check(&pivots)?;
        let error = residuals.iter().map(|it| it * self.tables.most_moves);
        self.error = error.fold(self.error, larger);
        self.apply(&pivots[..residuals.len()])
    }

    /// The next choices to overtake, each with its state, and the largest residual under each reward.
    fn candidates(&self) -> Option<(Vec<Candidate>, [f64; 2])> {
        let (Tables { moves, rewards, .. }, gamma) = (self.tables, self.columns[0].gamma);
        let values = Vec::from_iter((0..moves.rows.states()).map(|state| self.at.values(state)));
        let (mut residual, mut largest, mut latest) = ([0.0; 2], [0.0; 2], 1.0);
        let mut soonest: Vec<(f64, Candidate)> = Vec::with_capacity(LANES + 1);
        for (state, &own) in self.at.policy.iter().enumerate() {
            largest = from_fn(|end| larger(largest[end], values[state][end].abs()));
            for choice in moves.rows.choices(state) {
                let spent = moves.applied((state, choice), gamma, &values);
                let line: [f64; 2] = from_fn(|end| rewards[choice][end].expected - spent[end]);
                let is_own = f64::from(choice == own as usize);
                residual = from_fn(|end| larger(residual[end], is_own * line[end].abs()));
                if (mix(latest, line) > 0.0) & !self.at.optimal[choice]
                    && let Some(root) = overtakes_at(line)
                {
                    let place = soonest.partition_point(|&(other, _)| other <= root);
                    soonest.insert(place, (root, (state, choice)));
                    soonest.truncate(LANES);
                    latest = soonest.get(LANES - 1).map_or(1.0, |&(root, _)| root);
                }
            }
        }
        let mut candidates: Vec<Candidate> = Vec::with_capacity(LANES);
        for (_, (state, choice)) in soonest {
            if candidates.iter().all(|&(other, _)| other != state) {
                candidates.push((state, choice));
            }
        }
        let is_accurate = (0..2).all(|end| residual[end] <= LARGEST_RESIDUAL * largest[end]);
        (is_accurate && !candidates.is_empty()).then_some((candidates, residual))
    }

    /// The size of the terms of a choice's advantage, under each reward.
    #[inline(always)]
    fn magnitude(&self, state: usize, choice: usize) -> [f64; 2] {
        from_fn(|end| self.tables.rewards[choice][end].absolute + self.at.sums[end][state].abs())
    }

    /// The candidates' switches in order, as far as their knots are sharp and apart.
    fn pivots(&self, candidates: &[Candidate], residual: [f64; 2]) -> Vec<Pivot> {
        let (moves, rows) = (&self.tables.moves, self.course.decomposition.rows);
        let tableau = |(&(reward, place), sums): (&(&Reward, usize), &Vec<f64>)| {
            let pay = |choice| reward.of(rows, choice).expected;
            Tableau::new(moves, &self.columns[place], candidates, sums, pay)
        };
        let mut tableaux = Vec::from_iter(self.summed.iter().zip(&self.at.sums).map(tableau));
        let (mut waiting, mut previous) = (Vec::from_iter(0..candidates.len()), self.at.delta);
        let next = || {
            let line = |lane: usize| [0, 1].map(|end| tableaux[end].advantage(lane));
            let root = |&lane: &usize| Some((overtakes_at(line(lane))?, lane));
            let roots = waiting.iter().filter_map(root);
            let (delta, lane) = roots.min_by(|a, b| a.0.total_cmp(&b.0))?;
            let ((state, entering), line) = (candidates[lane], line(lane));
            let (magnitude, slope) = (self.magnitude(state, entering), line[1] - line[0]);
            let noise = 2.0 * f64::EPSILON * mix(delta, magnitude) + mix(delta, residual);
            // A wider float would sharpen a knot in a component, but not one of a single state.
            let is_sharp = !self.is_iterated[state] || noise <= KNOT_TOLERANCE * slope;
            // A flat line stays within the tolerance of a tie for more than a narrow way.
            let is_steep = NARROW * slope > 2.0 * TIE * mix(delta, magnitude);
            let is_clear = (0..2).all(|end| line[end].abs() > NEAR_TIE * magnitude[end]);
            let is_next = delta > previous + 2.0 * KNOT_TOLERANCE && delta <= self.last;
            (is_sharp && is_steep && is_clear && is_next).then_some(())?;
            tableaux.iter_mut().try_for_each(|it| it.pivot(lane))?;
            waiting.retain(|&other| other != lane);
            previous = delta;
            Some(Pivot {
                delta,
                state,
                entering,
                moved: tableaux.iter().map(|it| it.moved).collect(),
            })
        };
        std::iter::from_fn(next).collect()
    }

    /// Checks Bellman's equation at each pivot, up to the first where another choice is near to being optimal.
    /// Returns for each a bound, for one move, on any advantage and on the residual of any choice that is taken.
    fn check(&self, pivots: &[Pivot]) -> Option<Vec<f64>> {
        let (Tables { moves, rewards, .. }, columns) = (self.tables, &self.columns[0]);
        // Here a lane is a knot.
        let (gamma, last) = (columns.gamma, pivots.last()?);
        let knots: [&Pivot; LANES] = from_fn(|knot| pivots.get(knot).unwrap_or(last));
        let deltas = knots.map(|pivot| pivot.delta);
        let mixed = |ends: [f64; 2]| -> Lanes { from_fn(|knot| mix(deltas[knot], ends)) };
        let ends = |lane: usize| knots.map(|it| (it.delta, [it.moved[0][lane], it.moved[1][lane]]));
        let moved: [Lanes; LANES] = from_fn(|lane| ends(lane).map(|(delta, it)| mix(delta, it)));
        let size = |[first, last]: [f64; 2]| larger(first.abs(), last.abs());
        let reach = from_fn(|lane| ends(lane).iter().map(|it| size(it.1)).fold(0.0, larger));
        let mut largest = 0.0;
        let at_knots = |(state, entry): (usize, &Lanes)| {
            largest = larger(largest, size(self.at.values(state)) + dot(entry, &reach));
            let add = |sum: Lanes, i: usize| from_fn(|knot| sum[knot] + entry[i] * moved[i][knot]);
            (0..LANES).fold(mixed(self.at.values(state)), add)
        };
        let values = Vec::from_iter(columns.entries.iter().enumerate().map(at_knots));

        let (mut simple, mut residuals) = (pivots.len(), [0.0; LANES]);
        for (state, &own) in self.at.policy.iter().enumerate() {
            let switch = pivots.iter().position(|pivot| pivot.state == state);
            for choice in moves.rows.choices(state) {
                let pay = mixed(rewards[choice].map(|it| it.expected));
                let spent = moves.applied((state, choice), gamma, &values);
                let advantage: Lanes = from_fn(|knot| pay[knot] - spent[knot]);
                let magnitude = mixed(self.magnitude(state, choice));
                let is_near = |knot: usize| advantage[knot] >= -NEAR_TIE * magnitude[knot];
                let is_optimal = self.at.optimal[choice];
                if !(0..LANES).fold(is_optimal, |any, knot| any | is_near(knot)) {
                    continue;
                }
                let taken = match switch {
                    _ if choice == own as usize => 0..switch.map_or(LANES, |knot| knot + 1),
                    Some(knot) if choice == pivots[knot].entering => knot..LANES,
                    _ => 0..0,
                };
                if switch.is_some() || !is_optimal {
                    let is_rival = |knot: &usize| !taken.contains(knot) && is_near(*knot);
                    simple = (0..simple).find(is_rival).unwrap_or(simple);
                }
                let visits = moves.visits(choice, gamma);
                let terms = self.course.decomposition.rows.edge_range(choice).len() + LANES;
                let sizes = size(rewards[choice].map(|it| it.absolute)) * visits + 2.0 * largest;
                for (knot, residual) in residuals.iter_mut().enumerate() {
                    let loss = -advantage[knot] * f64::from(taken.contains(&knot));
                    let off = larger(advantage[knot], loss) * visits;
                    *residual = larger(*residual, off + rounding(terms as u32) * sizes);
                }
            }
        }
        Some(residuals[..simple].to_vec())
    }

    fn apply(&mut self, pivots: &[Pivot]) -> Option<Vec<Step>> {
        let (last, start, at) = (pivots.last()?, self.course.start, &mut self.at);
        let from_start = Vec::from_iter(self.columns.iter().map(|columns| {
            let both = start.chances().iter().zip(&columns.entries);
            both.fold([0.0; LANES], |sum, (chance, entry)| {
                from_fn(|i| sum[i] + chance * entry[i])
            })
        }));
        let means = Vec::from_iter(at.sums.iter().map(|sums| start.mean(sums)));
        for ((sums, &(_, place)), moved) in at.sums.iter_mut().zip(&self.summed).zip(&last.moved) {
            let both = sums.iter_mut().zip(&self.columns[place].entries);
            both.for_each(|(sum, entry)| *sum += dot(entry, moved));
        }
        at.delta = last.delta;
        let step = |pivot: &Pivot| {
            let entering = pivot.entering;
            let leaving = std::mem::replace(&mut at.policy[pivot.state], entering as u32) as usize;
            (at.optimal[leaving], at.optimal[entering]) = (false, true);
            let mean = |i: usize| means[i] + dot(&from_start[self.summed[i].1], &pivot.moved[i]);
            Step {
                delta: pivot.delta,
                changes: vec![(leaving, Standing::Touching), (entering, Standing::Optimal)],
                values: [0, 1].map(mean),
                totals: (2..means.len()).map(mean).collect(),
            }
        };
        Some(pivots.iter().map(step).collect())
    }
}
