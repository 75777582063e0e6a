//! Where a run of batches stands.

use crate::sweep::current::Current;
use crate::values::larger;

/// How far a run's sums may be from those that the walk then finds, as a share of the largest. It is a
/// tenth of the error that a component's certificate accepts.
const AGREEMENT: f64 = 1e-11;

/// A policy that is optimal just after some δ.
pub(in crate::sweep) struct Position {
    pub delta: f64,
    /// By live state.
    pub policy: Vec<u32>,
    /// By choice.
    pub optimal: Vec<bool>,
    /// The policy's values under each reward and then its totals, each by live state.
    pub sums: Vec<Vec<f64>>,
}

impl Position {
    pub fn new(current: &Current, delta: f64) -> Self {
        let live = current.policy.len();
        let values = |end: usize| {
            (0..live)
                .map(|s| current.tables[end].get(s).value)
                .collect()
        };
        let totals = current.totals.iter().map(|sums| sums[..live].to_vec());
        Self {
            delta,
            policy: current.policy.clone(),
            optimal: current.optimal.clone(),
            sums: (0..2).map(values).chain(totals).collect(),
        }
    }

    /// A state's value under each reward.
    #[inline(always)]
    pub fn values(&self, state: usize) -> [f64; 2] {
        [self.sums[0][state], self.sums[1][state]]
    }

    /// Whether it has the sums of a position that was `solved`, but for rounding.
    pub fn agrees_with(&self, solved: &Self) -> bool {
        self.sums.iter().zip(&solved.sums).all(|(found, solved)| {
            let largest = solved.iter().map(|x| x.abs()).fold(0.0, larger);
            (found.iter().zip(solved)).all(|(a, b)| (a - b).abs() <= AGREEMENT * largest)
        })
    }
}
