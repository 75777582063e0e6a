//! Columns of the inverse `(I − γ·P)⁻¹` of a whole model under one policy, several at once.

use std::array::from_fn;
use std::ops::{Deref, DerefMut, Range};

use pulp::Arch;

use crate::component::System;
use crate::graph::Components;
use crate::linear::{Aggregates, Patience, dot};
use crate::model::Rows;
use crate::values::larger;

/// How many columns are found together. They fill one cache line for each state.
pub(super) const LANES: usize = 8;

/// One entry of each column.
pub(super) type Lanes = [f64; LANES];

/// A component's passes end once they move a column by this share of what the first one did.
const SETTLED: f64 = 1e-13;

const MAX_PASSES: usize = 100;

/// Passes lose as many digits as a stay in one component has, so longer stays are not taken on.
pub(super) const LONGEST_STAY: f64 = 2000.0;

/// The same for columns that give only the survival, and move no knot.
pub(super) const LONGEST_STAY_FOR_SURVIVAL: f64 = 1e7;

/// A model's transitions between different live states.
pub(in crate::sweep) struct Moves {
    pub(super) rows: Rows,
    /// Each choice's chance of leaving its state.
    leaves: Vec<f64>,
}

impl Moves {
    pub fn new(model: &Rows) -> Self {
        let (states, choices) = (model.states(), model.choice_count());
        let mut rows = Rows::with_capacity(states, choices, model.next.len());
        let mut leaves = Vec::with_capacity(choices);
        for state in 0..states {
            for choice in model.choices(state) {
                let away = model.edges(choice).filter(|&(next, _)| next != state);
                leaves.push(away.clone().map(|(_, chance)| chance).sum());
                away.filter(|&(next, _)| next < states)
                    .for_each(|(next, chance)| rows.push_edge(next, chance));
                rows.end_choice();
            }
            rows.end_state();
        }
        Self { rows, leaves }
    }

    /// The chance that a choice leaves its state or is discounted away.
    #[inline(always)]
    pub(super) fn total(&self, choice: usize, gamma: f64) -> f64 {
        (1.0 - gamma) + gamma * self.leaves[choice]
    }

    /// `Σ p·x` over the moves of a choice.
    #[inline(always)]
    fn onward<const N: usize>(&self, choice: usize, x: &[[f64; N]]) -> [f64; N] {
        let mut sum = [0.0; N];
        for (next, chance) in self.rows.edges(choice) {
            let x = &x[next];
            (0..N).for_each(|lane| sum[lane] += chance * x[lane]);
        }
        sum
    }

    /// A state's entries, given its choice, its entry in [`Columns::lane_of`], and those of the others.
    #[inline(always)]
    fn updated(&self, choice: usize, gamma: f64, lane: u8, entries: &[Lanes]) -> Lanes {
        let total = self.total(choice, gamma);
        // A state that is never left keeps its value, whatever changes elsewhere.
        let visits = if total > 0.0 { total.recip() } else { 0.0 };
        let (unit, onward) = (&UNITS[usize::from(lane)], self.onward(choice, entries));
        from_fn(|lane| (unit[lane] + gamma * onward[lane]) * visits)
    }

    /// The row of `I − γ·P` for a choice of `state`, times `x`.
    #[inline(always)]
    pub(super) fn applied<const N: usize>(
        &self,
        (state, choice): (usize, usize),
        gamma: f64,
        x: &[[f64; N]],
    ) -> [f64; N] {
        let (total, here, onward) = (self.total(choice, gamma), x[state], self.onward(choice, x));
        from_fn(|lane| total * here[lane] - gamma * onward[lane])
    }
}

/// A list of [`Lanes`] that each lie in one cache line, where a plain `Vec` would straddle two.
pub(super) struct Aligned {
    buffer: Vec<f64>,
    used: Range<usize>,
}

impl Aligned {
    fn new(count: usize) -> Self {
        let buffer = vec![0.0; (count + 1) * LANES];
        let first = buffer.as_ptr().align_offset(size_of::<Lanes>()).min(LANES);
        let used = first..first + count * LANES;
        Self { buffer, used }
    }
}

impl Deref for Aligned {
    type Target = [Lanes];

    fn deref(&self) -> &[Lanes] {
        self.buffer[self.used.clone()].as_chunks().0
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [Lanes] {
        self.buffer[self.used.clone()].as_chunks_mut().0
    }
}

/// The columns for one γ, in buffers that serve batch after batch.
pub(super) struct Columns<'a> {
    moves: &'a Moves,
    components: &'a Components,
    pub gamma: f64,
    /// By state.
    pub entries: Aligned,
    /// For each state, 1 more than the lane whose column it is, or 0.
    lane_of: Vec<u8>,
    /// What one pass makes of a 1 in every state of the component at hand. It is 0 elsewhere.
    slow_mode: Vec<[f64; 1]>,
    /// For each component of several states.
    coarse: Vec<Coarse>,
}

/// The slow modes of one component. They change little with a few switches, so one serves a whole run.
struct Coarse {
    aggregates: Aggregates,
    /// The sum over the members of their chance of leaking at each move.
    leak: f64,
}

impl Coarse {
    fn new(system: &System) -> Self {
        let leak: Vec<f64> = system.rates.iter().map(|rates| rates.leak).collect();
        let scale: Vec<f64> = system
            .rates
            .iter()
            .map(|rates| rates.total.recip())
            .collect();
        Self {
            aggregates: Aggregates::new(&system.rows, &leak, &scale, Patience::Short),
            leak: dot(&leak, &scale),
        }
    }
}

/// The right-hand side of a state, by its entry in [`Columns::lane_of`].
const UNITS: [Lanes; LANES + 1] = {
    let (mut units, mut lane) = ([[0.0; LANES]; LANES + 1], 0);
    while lane < LANES {
        units[lane + 1][lane] = 1.0;
        lane += 1;
    }
    units
};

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
        let coarse = |number: usize| {
            let coarse = Coarse::new(&System::plain(chain, components, number, gamma));
            (coarse.aggregates.longest_stay <= longest_stay).then_some(coarse)
        };
        let several =
            (0..components.count()).filter(|&number| components.members(number).len() > 1);
        Some(Self {
            coarse: several.map(coarse).collect::<Option<_>>()?,
            moves,
            components,
            gamma,
            entries: Aligned::new(states),
            lane_of: vec![0; states],
            slow_mode: vec![[0.0]; states],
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
                    let (state, own) = (state as usize, policy[state as usize] as usize);
                    self.entries[state] =
                        self.moves
                            .updated(own, self.gamma, self.lane_of[state], &self.entries);
                }
                _ => self.iterate(policy, members, several.next()?)?,
            }
        }
        Some(())
    }

    /// Gauss-Seidel passes. An error that is the same throughout an aggregate is the slowest to fade, so
    /// after each pass it is estimated from the sums of the changes, and taken out (deflation).
    fn iterate(&mut self, policy: &[u32], members: &[u32], place: usize) -> Option<()> {
        let Coarse { aggregates, leak } = &self.coarse[place];
        let states = || members.iter().map(|&state| state as usize);
        for state in states() {
            (self.entries[state], self.slow_mode[state]) = ([0.0; LANES], [1.0]);
        }
        let mut fading = 0.0;
        for state in states() {
            let choice = policy[state] as usize;
            let [onward] = self.moves.onward(choice, &self.slow_mode);
            let kept = self.gamma * onward / self.moves.total(choice, self.gamma);
            (self.slow_mode[state], fading) = ([kept], fading + (1.0 - kept));
        }
        // The policy's own rows lie together, so that each pass reads only what it needs.
        let choices: Vec<u32> = states().map(|state| policy[state]).collect();
        let own = Moves {
            rows: self.moves.rows.chain(&choices),
            leaves: choices
                .iter()
                .map(|&c| self.moves.leaves[c as usize])
                .collect(),
        };
        let (entries, mut enough, mut is_settled) = (&mut self.entries[..], None, false);
        let settled = SETTLED.max(4.0 * f64::EPSILON * aggregates.longest_stay);
        for _ in 0..MAX_PASSES {
            let (mut sums, mut size) = (vec![[0.0; LANES]; aggregates.count()], [0.0; LANES]);
            Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (member, state) in states().enumerate() {
                        let new = own.updated(member, self.gamma, self.lane_of[state], entries);
                        let old = std::mem::replace(&mut entries[state], new);
                        let (change, sum): (Lanes, _) = (
                            from_fn(|lane| new[lane] - old[lane]),
                            &mut sums[aggregates.of(member)],
                        );
                        *sum = from_fn(|lane| sum[lane] + change[lane]);
                        size = from_fn(|lane| larger(size[lane], change[lane].abs()));
                    }
                },
            );
            let enough = *enough.get_or_insert(size.map(|size| settled * size));
            // A pass takes `fading / leak` times as much off a slow mode as one move does.
            let mut errors = sums;
            for lane in 0..LANES {
                let found = aggregates.values(
                    errors
                        .iter()
                        .map(|sums| sums[lane] * leak / fading)
                        .collect(),
                );
                size[lane] += found
                    .iter()
                    .fold(0.0, |most, error| larger(most, error.abs()));
                errors
                    .iter_mut()
                    .zip(found)
                    .for_each(|(errors, error)| errors[lane] = error);
            }
            Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (member, state) in states().enumerate() {
                        let (entry, [kept], error) = (
                            entries[state],
                            self.slow_mode[state],
                            errors[aggregates.of(member)],
                        );
                        entries[state] = from_fn(|lane| entry[lane] + kept * error[lane]);
                    }
                },
            );
            is_settled = (0..LANES).all(|lane| size[lane] <= enough[lane]);
            if is_settled {
                break;
            }
        }
        states().for_each(|state| self.slow_mode[state] = [0.0]);
        is_settled.then_some(())
    }
}
