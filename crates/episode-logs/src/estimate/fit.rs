//! The model of some of a log's patients, as a fold or a resample needs it.

use mdp_core::{Mdp, PairId, Policy, Progress, RowSums, Start, StateId};
use sparse_rewards::{Model, StartSource};

use super::assembly::assemble;
use super::coverage::{Coverage, Estimator};
use crate::Error;
use crate::tally::{Next, Tally, by_state};

/// A model, and how its states and actions stand to the log's.
pub(crate) struct Fit {
    pub model: Model,
    pub coverage: Coverage,
    /// By the log's state. Those where these patients took no action have none.
    pub ids: Vec<Option<StateId>>,
    /// By pair: the log's action, or `None` for `logged`.
    pub actions: Vec<Option<u32>>,
    /// By pair: the rows per stay behind it. `logged` has all its state's rows.
    pub rows_per_stay: Vec<f64>,
    /// The stays that were counted.
    pub stays: f64,
    /// The number of actions in the log's longest stay.
    pub longest_stay: usize,
    /// By pair, in order. The model numbers them, but makes none from a number.
    pairs: Vec<PairId>,
}

impl Fit {
    /// Counts each patient as many times as `copies` says.
    pub fn new(
        tally: &Tally,
        copies: &[u32],
        estimator: Estimator,
        progress: &Progress,
    ) -> Result<Self, Error> {
        if !(0.0..=1e9).contains(&estimator.prior) {
            return Err(Error::Prior(estimator.prior));
        }
        let counts = tally.count(copies);
        let mut ends = counts.edges.iter().map(|(edge, _)| edge.next);
        if !ends.any(|next| matches!(next, Next::Survival | Next::Death)) {
            return Err(Error::NoOutcome);
        }
        let (mut ids, mut starts) = (vec![None; counts.starts.len()], Vec::new());
        for (id, edges) in by_state(&counts.edges).enumerate() {
            let (id, state) = (StateId::new(id), edges[0].0.state as usize);
            ids[state] = Some(id);
            starts.push((id, f64::from(counts.starts[state])));
        }
        let stays: f64 = starts.iter().map(|(_, stays)| stays).sum();
        let assembled = assemble(tally.log, counts, estimator, progress)?;
        let mdp = assembled.mdp;
        let start = Start::new(&mdp, starts, RowSums::Normalize)?;
        let logged = Policy::deterministic(&mdp, |state| logged_pair(&mdp, state));
        let pairs = mdp
            .live_states()
            .flat_map(|state| mdp.pairs(state))
            .collect();
        let mut model = Model::new(mdp);
        (model.start, model.start_source, model.logged) = (start, StartSource::Model, Some(logged));
        Ok(Self {
            model,
            coverage: assembled.coverage,
            ids,
            actions: assembled.actions,
            rows_per_stay: assembled.rows.iter().map(|rows| rows / stays).collect(),
            stays,
            longest_stay: tally.log.longest_stay(),
            pairs,
        })
    }

    /// A state's pair for one of the log's actions, if it offers that action.
    pub fn offered_pair(&self, state: StateId, action: u32) -> Option<PairId> {
        let logged = self.logged_pair(state).index();
        let first = logged + 1 - self.model.mdp.pairs(state).len();
        let place = self.actions[first..logged]
            .binary_search(&Some(action))
            .ok()?;
        Some(self.pairs[first + place])
    }

    pub fn logged_pair(&self, state: StateId) -> PairId {
        logged_pair(&self.model.mdp, state)
    }

    /// The rows per stay in a state.
    pub fn rows_in(&self, state: StateId) -> f64 {
        self.rows_per_stay[self.logged_pair(state).index()]
    }

    /// The policy that takes `logged` everywhere.
    pub fn logged_policy(&self) -> Policy {
        Policy::deterministic(&self.model.mdp, |state| self.logged_pair(state))
    }
}

fn logged_pair(mdp: &Mdp, state: StateId) -> PairId {
    let last = mdp.pairs(state).next_back();
    last.expect("`logged` is named last, so it is each state's last pair")
}
