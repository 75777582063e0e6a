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

/// What the candidates' switches do to one expected sum.
#[derive(Default)]
pub(super) struct Tableau {
    /// Each candidate's row of `I − γ·P`, times the columns.
    rows: [Lanes; LANES],
    /// The least pivot that each candidate may have.
    least: Lanes,
    /// Each candidate's advantage before any switch.
    advantages: Lanes,
    /// Each candidate's column of the inverse after the switches so far, as a sum of the columns.
    basis: [Lanes; LANES],
    /// How far those switches have moved the sums, as a sum of the columns.
    pub moved: Lanes,
}

impl Tableau {
    /// `candidates` are states with their new choices, in the order of the columns. `sums` are by state.
    pub fn new(
        moves: &Moves,
        Columns { gamma, entries, .. }: &Columns,
        candidates: &[(usize, usize)],
        sums: &[f64],
        pay: impl Fn(usize) -> f64,
    ) -> Self {
        let mut new = Self::default();
        for (lane, &(state, choice)) in candidates.iter().enumerate() {
            let [spent] = moves.applied((state, choice), *gamma, sums.as_chunks().0);
            new.rows[lane] = moves.applied((state, choice), *gamma, entries);
            new.least[lane] = moves.total(choice, *gamma) * entries[state][lane] / LONGEST_RETURN;
            (new.advantages[lane], new.basis[lane][lane]) = (pay(choice) - spent, 1.0);
        }
        new
    }

    /// A candidate's advantage after the switches so far.
    pub fn advantage(&self, lane: usize) -> f64 {
        self.advantages[lane] - dot(&self.rows[lane], &self.moved)
    }

    /// Switches to a candidate (Sherman and Morrison), unless that would lose digits.
    pub fn pivot(&mut self, lane: usize) -> Option<()> {
        let (row, advantage) = (self.rows[lane], self.advantage(lane));
        let pivot = dot(&row, &self.basis[lane]);
        (pivot > self.least[lane]).then_some(())?;
        let column = self.basis[lane].map(|entry| entry / pivot);
        self.moved = from_fn(|i| self.moved[i] + advantage * column[i]);
        for other in &mut self.basis {
            let overlap = dot(&row, other);
            *other = from_fn(|i| other[i] - overlap * column[i]);
        }
        Some(())
    }
}
