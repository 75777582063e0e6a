//! Columns of the fundamental matrix `(I − γ·P)⁻¹` of a whole model under one policy, several at once.
//!
//! The column of a state `t` holds the expected discounted visits to `t` from each state, and solves
//! `x = e_t + γ·P·x`. A state that is its own component takes one substitution. A larger component takes
//! Gauss-Seidel iteration (Puterman, *Markov Decision Processes*, section 6.3.3). Its slowest errors are
//! nearly constant on each aggregate of states, so each pass is followed by an aggregation step, which solves
//! for those errors in the small chain of the aggregates and takes them out.

use std::array::from_fn;

use super::tables::Moves;
use crate::component::System;
use crate::graph::Components;
use crate::linear::{Aggregates, Patience};
use crate::model::Rows;
use crate::values::{larger, rounding};

/// How many columns are found together. They fill one cache line for each state.
pub(super) const LANES: usize = 8;

/// One entry of each column.
pub(super) type Lanes = [f64; LANES];

/// Passes end once they move a column by this share of what the first one did. A knot moves values by a
/// small share of their size, so what is left is below their rounding.
const CONVERGED: f64 = 1e-13;

/// A component that needs more passes than this is swept faster from one factorisation.
const MAX_PASSES: usize = 100;

/// The right-hand side of a state, by its entry in [`Columns::lane_of`].
const UNITS: [Lanes; LANES + 1] = {
    let (mut units, mut lane) = ([[0.0; LANES]; LANES + 1], 0);
    while lane < LANES {
        units[lane + 1][lane] = 1.0;
        lane += 1;
    }
    units
};

/// The columns for one γ, in buffers that serve batch after batch.
pub(super) struct Columns<'a> {
    moves: &'a Moves,
    components: &'a Components,
    pub gamma: f64,
    /// By state.
    pub entries: Vec<Lanes>,
    /// For each state, 1 more than the lane whose column it is, or 0.
    lane_of: Vec<u8>,
    /// What one pass leaves of an error of 1 in every state of the component at hand. It is 0 elsewhere.
    remainder: Vec<[f64; 1]>,
    /// Those of each component of several states. A few switches change them little, so they serve a whole run.
    aggregates: Vec<Aggregates>,
}

impl<'a> Columns<'a> {
    /// `chain` is the model under the policy that the run starts from. Returns `None` if a stay in one
    /// of its components is longer than `longest_stay`.
    pub fn new(
        moves: &'a Moves,
        components: &'a Components,
        chain: &Rows,
        gamma: f64,
        longest_stay: f64,
    ) -> Option<Self> {
        let states = moves.rows.states();
        let aggregates = |number: usize| {
            let system = System::plain(chain, components, number, gamma);
            let leak = Vec::from_iter(system.rates.iter().map(|rates| rates.leak));
            Some(Aggregates::new(&system.rows, &leak, Patience::Short))
                .filter(|it| it.longest_stay <= longest_stay)
        };
        let several =
            (0..components.count()).filter(|&number| components.members(number).len() > 1);
        Some(Self {
            aggregates: several.map(aggregates).collect::<Option<_>>()?,
            moves,
            components,
            gamma,
            entries: vec![[0.0; LANES]; states],
            lane_of: vec![0; states],
            remainder: vec![[0.0]; states],
        })
    }

    /// Finds the columns of some distinct states, unless a component mixes too slowly. No set of
    /// several states may be closed under the policy.
    pub fn solve(&mut self, policy: &[u32], states: &[usize]) -> Option<()> {
        self.lane_of.fill(0);
        for (lane, &state) in (1..).zip(states) {
            self.lane_of[state] = lane;
        }
        let mut several = 0..;
        for members in self.components.iter() {
            match *members {
                [state] => {
                    _ = self.update(self.moves, policy[state as usize] as usize, state as usize)
                }
                _ => self.iterate(policy, members, several.next()?)?,
            }
        }
        Some(())
    }

    /// Whether every column moves the Q of two choices of `state` alike but for rounding, so that a tie lasts.
    pub fn move_alike(&self, state: usize, choices: [usize; 2]) -> bool {
        let [a, b] = choices.map(|it| (self.moves).applied((state, it), self.gamma, &self.entries));
        let terms = self.moves.rows.edge_range(choices[0]).len() as u32;
        let noise = rounding(terms) * self.moves.total(choices[0], self.gamma);
        (0..LANES).all(|lane| (a[lane] - b[lane]).abs() <= noise * self.entries[state][lane])
    }

    /// Makes a state's entries meet their equations, given those of the others. Returns their changes.
    #[inline(always)]
    fn update(&mut self, moves: &Moves, choice: usize, state: usize) -> Lanes {
        let (visits, onward) = (
            moves.visits(choice, self.gamma),
            moves.onward(choice, &self.entries),
        );
        let unit = &UNITS[usize::from(self.lane_of[state])];
        let new = from_fn(|lane| (unit[lane] + self.gamma * onward[lane]) * visits);
        let old = std::mem::replace(&mut self.entries[state], new);
        from_fn(|lane| new[lane] - old[lane])
    }

    /// Solves the component with these `members`, whose aggregates are at `place`.
    fn iterate(&mut self, policy: &[u32], members: &[u32], place: usize) -> Option<()> {
        let states = || members.iter().map(|&state| state as usize).enumerate();
        let moves = (self.moves).of(&Vec::from_iter(states().map(|(_, state)| policy[state])));
        for (_, state) in states() {
            (self.entries[state], self.remainder[state]) = ([0.0; LANES], [1.0]);
        }
        let mut removed = 0.0;
        for (member, state) in states() {
            let [onward] = moves.onward(member, &self.remainder);
            self.remainder[state] = [self.gamma * onward * moves.visits(member, self.gamma)];
            removed += 1.0 - self.remainder[state][0];
        }
        // The aggregates' chain counts single moves, and a pass removes more of an error than a move does.
        let moves_per_pass = removed / self.aggregates[place].leak;
        // Passes lose as many digits as a stay has.
        let converged = CONVERGED.max(4.0 * f64::EPSILON * self.aggregates[place].longest_stay);
        let mut first_size = None;
        let mut pass = || {
            let mut sums = vec![[0.0; LANES]; self.aggregates[place].count()];
            let mut size = [0.0; LANES];
            for (member, state) in states() {
                let change = self.update(&moves, member, state);
                let sum = &mut sums[self.aggregates[place].of(member)];
                *sum = from_fn(|lane| sum[lane] + change[lane]);
                size = from_fn(|lane| larger(size[lane], change[lane].abs()));
            }
            let (first_size, aggregates) =
                (*first_size.get_or_insert(size), &self.aggregates[place]);
            let by_lane: [Vec<f64>; LANES] = from_fn(|lane| {
                aggregates.values(sums.iter().map(|sum| sum[lane] / moves_per_pass).collect())
            });
            let errors =
                Vec::from_iter((0..sums.len()).map(|i| by_lane.each_ref().map(|it| it[i])));
            for (member, state) in states() {
                let (entry, [remainder]) = (self.entries[state], self.remainder[state]);
                let error = errors[aggregates.of(member)];
                self.entries[state] = from_fn(|lane| entry[lane] + remainder * error[lane]);
            }
            let correction =
                |lane: usize| by_lane[lane].iter().map(|it| it.abs()).fold(0.0, larger);
            (0..LANES).all(|lane| size[lane] + correction(lane) <= converged * first_size[lane])
        };
        let has_converged = (0..MAX_PASSES).any(|_| pass());
        states().for_each(|(_, state)| self.remainder[state] = [0.0]);
        has_converged.then_some(())
    }
}
