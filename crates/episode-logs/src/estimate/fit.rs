//! The model of some of a log's patients, as a fold or a resample needs it.

use mdp_core::{Mdp, PairId, Progress, StateId};
use sparse_rewards::Model;

use super::assembly::Assembly;
use super::false_traps::open_false_traps;
use super::{Coverage, Estimator};
use crate::Error;
use crate::tally::{Count, Edge, Next, Tally};

/// A model, and how its states and actions stand to the log's.
pub(crate) struct Fit {
    pub model: Model,
    pub coverage: Coverage,
    /// By the log's state. Those where these patients took no action have none.
    pub ids: Vec<Option<StateId>>,
    /// The log's action for each of the model's, or `None` for `logged`.
    pub log_actions: Vec<Option<u32>>,
    /// The rows per stay behind each pair. `logged` has all its state's rows.
    pub logged_visits: Vec<f64>,
}

impl Fit {
    /// Each patient counts `copies` times.
    pub fn new(
        tally: &Tally,
        copies: &dyn Fn(usize) -> u32,
        estimator: Estimator,
        progress: &Progress,
    ) -> Result<Self, Error> {
        if !(0.0..=1e9).contains(&estimator.prior) {
            return Err(Error::Prior(estimator.prior));
        }
        let (counts, starts) = tally.count(copies);
        let mut seen: Vec<(Edge, Count)> = tally
            .edges
            .iter()
            .copied()
            .zip(counts)
            .filter(|(_, count)| count.rows > 0)
            .collect();
        if !seen
            .iter()
            .any(|(edge, _)| matches!(edge.next, Next::Survival | Next::Death))
        {
            return Err(Error::NoOutcome);
        }
        open_false_traps(&mut seen, &starts, estimator.min_count);
        Assembly::new(tally.log, &seen, estimator).fit(&seen, &starts, progress)
    }

    /// `logged` is named last, so it is each state's last pair.
    pub fn logged_pairs(mdp: &Mdp) -> Vec<PairId> {
        mdp.live_states()
            .flat_map(|state| mdp.pairs(state).next_back())
            .collect()
    }
}
