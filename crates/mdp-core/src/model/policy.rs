//! A stationary policy, which may choose at random.

use super::{Mdp, ModelError, PairId, RowSums, StateId};

/// The chance of each action in each live state of one model.
#[derive(Debug, Clone, PartialEq)]
pub struct Policy {
    by_pair: Vec<f64>,
}

impl Policy {
    /// Checks the chances of the pairs, listed by [`PairId::index`].
    ///
    /// # Errors
    /// When a chance is negative or not finite, or `sums` refuses a state's sum.
    ///
    /// # Panics
    /// When there is not one chance for each pair.
    pub fn new(mdp: &Mdp, mut by_pair: Vec<f64>, sums: RowSums) -> Result<Self, ModelError> {
        assert_eq!(by_pair.len(), mdp.pair_count(), "one chance for each pair");
        for state in mdp.live_states() {
            let mut sum = 0.0;
            for pair in mdp.pairs(state) {
                let probability = by_pair[pair.index()];
                if !(probability.is_finite() && probability >= 0.0) {
                    return Err(ModelError::PolicyProbability {
                        state: mdp.name(state).into(),
                        action: mdp.action(pair).into(),
                        probability,
                    });
                }
                sum += probability;
            }
            if !sums.accepts(sum) {
                let state = mdp.name(state).into();
                return Err(ModelError::PolicySum { state, sum });
            }
            mdp.pairs(state)
                .for_each(|pair| by_pair[pair.index()] /= sum);
        }
        Ok(Self { by_pair })
    }

    /// Takes each offered action equally often.
    pub fn uniform(mdp: &Mdp) -> Self {
        let shares = |state| {
            let count = mdp.pairs(state).len();
            std::iter::repeat_n(1.0 / count as f64, count)
        };
        Self {
            by_pair: mdp.live_states().flat_map(shares).collect(),
        }
    }

    /// Always takes the pair that `choose` gives for a state, which must be one of that state's.
    pub fn deterministic(mdp: &Mdp, mut choose: impl FnMut(StateId) -> PairId) -> Self {
        let mut by_pair = vec![0.0; mdp.pair_count()];
        for state in mdp.live_states() {
            by_pair[choose(state).index()] = 1.0;
        }
        Self { by_pair }
    }

    pub(crate) fn fits(&self, mdp: &Mdp) -> bool {
        self.by_pair.len() == mdp.pair_count()
    }

    /// The chance of taking a pair's action in its state.
    pub fn probability(&self, pair: PairId) -> f64 {
        self.by_pair[pair.index()]
    }
}
