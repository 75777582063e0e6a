//! How much each row counts in each of a stage's regressions.

use super::rows::Rows;

/// The weights of one stage's rows. A row with a weight of 0 takes no part in that regression,
/// and its target there is never read.
///
/// Least squares is indifferent to a common factor. Firth's logistic regression is not, and takes
/// a weight of 1 for one patient.
#[derive(Debug, Clone, PartialEq)]
pub enum Weights {
    /// One regression of the whole target.
    Common(Vec<f64>),
    /// A regression for each outcome and one for the future:
    /// `Q(x, a, u) = Σ_k c_k(u)·μ_k(x, a) + x·γ_a(u)`.
    Separate {
        /// For each `μ_k`.
        rewards: Vec<Vec<f64>>,
        /// For `γ`.
        future: Vec<f64>,
    },
}

/// One of the terms of a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Component {
    Reward(usize),
    Future,
}

impl Weights {
    /// A weight of 1 for every row.
    pub fn equal(rows: &Rows) -> Self {
        Self::Common(vec![1.0; rows.visits.len()])
    }

    pub(crate) fn of(&self, component: Component) -> &[f64] {
        match (self, component) {
            (Self::Common(weights), _) => weights,
            (Self::Separate { rewards, .. }, Component::Reward(k)) => &rewards[k],
            (Self::Separate { future, .. }, Component::Future) => future,
        }
    }

    /// Whether each regression has a weight for each row.
    pub(super) fn cover(&self, rows: &Rows) -> bool {
        let covers = |weights: &Vec<f64>| weights.len() == rows.visits.len();
        match self {
            Self::Common(weights) => covers(weights),
            Self::Separate { rewards, future } => {
                rewards.len() == rows.outcomes() && rewards.iter().chain([future]).all(covers)
            }
        }
    }
}
