//! A few switches, one after another, in a small dense system.

use std::array::from_fn;

use super::columns::{Columns, LANES, Lanes};
use super::tables::Moves;

/// A switch may lengthen the stay in its own state by this factor at most. One that closes a cycle
/// lengthens it without end.
const LONGEST_RETURN: f64 = 1e3;

pub(super) fn dot(a: &Lanes, b: &Lanes) -> f64 {
    (0..LANES).map(|lane| a[lane] * b[lane]).sum()
}

/// What the candidates' switches do to `N` kinds of value that share one set of [`Columns`].
pub(super) struct Tableau<const N: usize> {
    /// Each candidate's row of `I − γ·P`, times the columns.
    rows: Vec<Lanes>,
    /// The least pivot that each candidate may have.
    least: Vec<f64>,
    /// Each candidate's advantages before any switch.
    advantages: Vec<[f64; N]>,
    /// Each candidate's column of the inverse after the switches so far, as a sum of the columns.
    basis: [Lanes; LANES],
    /// How far those switches have moved each kind of value, as a sum of the columns.
    pub moved: [Lanes; N],
}

impl<const N: usize> Tableau<N> {
    /// `candidates` are states with their new choices, in the order of the columns.
    pub fn new(
        moves: &Moves,
        columns: &Columns,
        candidates: &[(usize, usize)],
        advantages: impl Fn((usize, usize)) -> [f64; N],
    ) -> Self {
        let Columns { gamma, entries, .. } = columns;
        let least = |(lane, &(state, choice)): (usize, &(usize, usize))| {
            moves.total(choice, *gamma) * entries[state][lane] / LONGEST_RETURN
        };
        let each = || candidates.iter().copied();
        Self {
            rows: each()
                .map(|it| moves.applied(it, *gamma, entries))
                .collect(),
            least: candidates.iter().enumerate().map(least).collect(),
            advantages: each().map(advantages).collect(),
            basis: from_fn(|lane| from_fn(|other| f64::from(lane == other))),
            moved: [[0.0; LANES]; N],
        }
    }

    /// A candidate's advantages after the switches so far.
    pub fn advantages(&self, lane: usize) -> [f64; N] {
        from_fn(|kind| self.advantages[lane][kind] - dot(&self.rows[lane], &self.moved[kind]))
    }

    /// Switches to a candidate (Sherman and Morrison), unless that would lose digits.
    pub fn pivot(&mut self, lane: usize) -> Option<()> {
        let (row, advantages) = (self.rows[lane], self.advantages(lane));
        let pivot = dot(&row, &self.basis[lane]);
        (pivot > self.least[lane]).then_some(())?;
        let column = self.basis[lane].map(|entry| entry / pivot);
        for (moved, advantage) in self.moved.iter_mut().zip(advantages) {
            *moved = from_fn(|i| moved[i] + advantage * column[i]);
        }
        for other in &mut self.basis {
            let overlap = dot(&row, other);
            *other = from_fn(|i| other[i] - overlap * column[i]);
        }
        Some(())
    }
}
