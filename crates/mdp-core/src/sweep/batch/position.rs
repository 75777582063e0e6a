//! Where a run of batches stands.

use crate::sweep::current::Current;
use crate::values::larger;

/// How far a run's values may be from those that the walk then finds, as a share of the largest. It is a
/// tenth of the error that a component's certificate accepts.
const AGREEMENT: f64 = 1e-11;

/// A policy that is optimal just after some δ, and the only optimal one but for the `tied` choices.
pub(in crate::sweep) struct Position {
    pub delta: f64,
    /// By live state.
    pub policy: Vec<u32>,
    pub values: Vec<[f64; 2]>,
    /// By total, and then by live state.
    pub totals: Vec<Vec<[f64; 1]>>,
    /// Every optimal choice of each state that has several, as a state and a choice.
    pub tied: Vec<(usize, usize)>,
}

impl Position {
    pub fn new(current: &Current, delta: f64) -> Self {
        let rows = current.course.decomposition.rows;
        let states = 0..rows.states();
        let optimal = |state: usize| rows.choices(state).filter(|&c| current.optimal[c]);
        let tied = states.clone().filter(|&state| optimal(state).count() > 1);
        let values = |state| [0, 1].map(|end| current.tables[end].get(state).value);
        let totals = current.totals.iter();
        Self {
            delta,
            policy: current.policy.clone(),
            values: states.map(values).collect(),
            totals: (totals.map(|sums| sums[..rows.states()].as_chunks().0.to_vec())).collect(),
            tied: (tied.flat_map(|state| optimal(state).map(move |c| (state, c)))).collect(),
        }
    }

    /// Whether it has the values and the totals of a position that was `solved`, but for rounding.
    pub fn agrees_with(&self, solved: &Self) -> bool {
        fn are_close<const N: usize>(found: &[[f64; N]], solved: &[[f64; N]]) -> bool {
            (0..N).all(|i| {
                let largest = solved.iter().map(|x| x[i].abs()).fold(0.0, larger);
                (found.iter().zip(solved)).all(|(a, b)| (a[i] - b[i]).abs() <= AGREEMENT * largest)
            })
        }
        let mut totals = self.totals.iter().zip(&solved.totals);
        are_close(&self.values, &solved.values) && totals.all(|(a, b)| are_close(a, b))
    }
}
