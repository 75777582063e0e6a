//! Where patients start.

use super::{Mdp, ModelError, RowSums, StateId};

/// A distribution over the live states of one model.
#[derive(Debug, Clone, PartialEq)]
pub struct Start {
    by_state: Vec<f64>,
}

impl Start {
    /// Checks the chances of some states. A state that is listed twice gets their sum.
    ///
    /// # Errors
    /// When a chance is negative or not finite, an outcome has a positive one, or `sums` refuses
    /// their sum.
    pub fn new(
        mdp: &Mdp,
        chances: impl IntoIterator<Item = (StateId, f64)>,
        sums: RowSums,
    ) -> Result<Self, ModelError> {
        let mut by_state = vec![0.0; mdp.live_count()];
        for (id, probability) in chances {
            let state = || mdp.name(id).into();
            if !(probability.is_finite() && probability >= 0.0) {
                return Err(ModelError::StartProbability {
                    state: state(),
                    probability,
                });
            }
            match by_state.get_mut(id.index()) {
                Some(chance) => *chance += probability,
                None if probability == 0.0 => {}
                None => return Err(ModelError::StartInOutcome { state: state() }),
            }
        }
        let sum = pairwise_sum(0..by_state.len(), &|i| by_state[i]);
        if !sums.accepts(sum) {
            return Err(ModelError::StartSum { sum });
        }
        by_state.iter_mut().for_each(|chance| *chance /= sum);
        Ok(Self { by_state })
    }

    /// Every patient starts in `state`.
    ///
    /// # Errors
    /// When `state` is an outcome.
    pub fn at(mdp: &Mdp, state: StateId) -> Result<Self, ModelError> {
        Self::new(mdp, [(state, 1.0)], RowSums::Check)
    }

    /// Every live state is equally likely.
    pub fn uniform(mdp: &Mdp) -> Self {
        let count = mdp.live_count();
        Self {
            by_state: vec![1.0 / count as f64; count],
        }
    }

    /// The chance of each live state.
    pub fn chances(&self) -> &[f64] {
        &self.by_state
    }

    /// The mean of a quantity listed by live state. A state where nobody starts never counts,
    /// even if its quantity is infinite.
    pub fn mean(&self, by_state: &[f64]) -> f64 {
        pairwise_sum(0..self.by_state.len(), &|i| match self.by_state[i] {
            0.0 => 0.0,
            chance => chance * by_state[i],
        })
    }
}

/// A sum whose rounding error grows with the logarithm of its length.
fn pairwise_sum(range: std::ops::Range<usize>, term: &impl Fn(usize) -> f64) -> f64 {
    if range.len() <= 8 {
        return range.map(term).fold(0.0, |sum, x| sum + x);
    }
    let middle = range.start.midpoint(range.end);
    pairwise_sum(range.start..middle, term) + pairwise_sum(middle..range.end, term)
}
