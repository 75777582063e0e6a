//! Counts to chances, one state at a time.

use mdp_core::{ActionKey, MdpBuilder, Outcome, Policy, Progress, RowSums, Start, StateKey};
use sparse_rewards::{LOGGED_ACTION, Model, StartSource};

use super::successors::Successors;
use super::{Coverage, Estimator, Fit};
use crate::log::{MAX_ROWS, UNOBSERVED_STATE};
use crate::tally::{Count, Edge, Next};
use crate::{Error, Log};

/// Hands the builder one state at a time, in the model's own order of states and pairs.
pub(super) struct Assembly {
    builder: MdpBuilder,
    /// By the log's state.
    keys: Vec<Option<StateKey>>,
    /// By the log's action. There is none for `logged`, whose rows count only in the pool.
    actions: Vec<Option<ActionKey>>,
    logged: ActionKey,
    outcomes: [StateKey; 2],
    unobserved: Option<StateKey>,
    transitions: usize,
    logged_visits: Vec<f64>,
    coverage: Coverage,
}

impl Assembly {
    pub fn new(log: &Log, seen: &[(Edge, Count)], estimator: Estimator) -> Self {
        let mut builder = MdpBuilder::new();
        let mut keys = vec![None; log.states().len()];
        for (Edge { state, .. }, _) in seen {
            keys[*state as usize]
                .get_or_insert_with(|| builder.state(&log.states()[*state as usize]));
        }
        Self {
            keys,
            actions: log
                .actions()
                .iter()
                .map(|name| {
                    (!name.eq_ignore_ascii_case(LOGGED_ACTION)).then(|| builder.action(name))
                })
                .collect(),
            logged: builder.action(LOGGED_ACTION),
            outcomes: [Outcome::Survival, Outcome::Death]
                .map(|outcome| builder.outcome(outcome.name(), outcome)),
            builder,
            unobserved: None,
            transitions: 0,
            logged_visits: Vec::new(),
            coverage: Coverage {
                census: log.census(),
                estimator,
                states: 0,
                pairs_offered: 0,
                pairs_too_rare: 0,
                states_only_logged: 0,
            },
        }
    }

    /// `starts` counts the stays that begin in each of the log's states.
    pub fn fit(
        mut self,
        seen: &[(Edge, Count)],
        starts: &[u32],
        progress: &Progress,
    ) -> Result<Fit, Error> {
        for state in seen.chunk_by(|(a, _), (b, _)| a.state == b.state) {
            if self.coverage.states.is_multiple_of(1024) {
                progress.tick("estimating")?;
            }
            self.add_state(state)?;
        }
        self.add_unobserved_state(seen)?;

        let mdp = self.builder.build(RowSums::Check)?;
        let mut live = mdp.live_states();
        let ids: Vec<_> = self
            .keys
            .iter()
            .map(|key| key.and_then(|_| live.next()))
            .collect();
        let starts = ids
            .iter()
            .zip(starts)
            .filter_map(|(id, &stays)| Some(((*id)?, f64::from(stays))));
        let stays: f64 = starts.clone().map(|(_, stays)| stays).sum();
        self.logged_visits
            .iter_mut()
            .for_each(|rows| *rows /= stays);
        let logged = Fit::logged_pairs(&mdp);
        let offered = (0..).zip(&self.actions).filter(|(_, key)| key.is_some());
        let log_actions = offered
            .map(|(action, _)| Some(action))
            .chain([None])
            .collect();
        let model = Model {
            start: Start::new(&mdp, starts, RowSums::Normalize)?,
            start_source: StartSource::Model,
            logged: Some(Policy::deterministic(&mdp, |state| logged[state.index()])),
            ..Model::new(mdp)
        };
        Ok(Fit {
            model,
            coverage: self.coverage,
            ids,
            log_actions,
            logged_visits: self.logged_visits,
        })
    }

    /// A state where nobody acted has no transitions, so a move into it is as good as censored.
    fn successors(&self, edges: &[(Edge, Count)]) -> Successors {
        let place = |next| match next {
            Next::State(state) if self.keys[state as usize].is_none() => Next::SomeLiveState,
            known => known,
        };
        edges
            .iter()
            .map(|(edge, count)| (place(edge.next), f64::from(count.rows)))
            .collect()
    }

    fn add_state(&mut self, edges: &[(Edge, Count)]) -> Result<(), Error> {
        let Estimator { min_count, prior } = self.coverage.estimator;
        let state = self.keys[edges[0].0.state as usize].expect("a state with an edge has a key");
        let pairs = || edges.chunk_by(|(a, _), (b, _)| a.action == b.action);
        let live = self.successors(edges).live();
        let rows: Vec<Successors> = pairs()
            .map(|pair| self.successors(pair).completed(live.as_ref()))
            .collect();
        let pooled: Successors = rows.iter().flat_map(Successors::iter).collect();
        let offered_before = self.coverage.pairs_offered;
        for (pair, row) in pairs().zip(&rows) {
            let Some(action) = self.actions[pair[0].0.action as usize] else {
                continue;
            };
            if pair.iter().map(|(_, count)| count.stays).sum::<u32>() < min_count {
                self.coverage.pairs_too_rare += 1;
                continue;
            }
            self.coverage.pairs_offered += 1;
            let pseudo_rows = (prior > 0.0)
                .then(|| pooled.scaled_to(prior))
                .into_iter()
                .flatten();
            self.add_pair(
                state,
                action,
                &row.iter().chain(pseudo_rows).collect(),
                row.total(),
            )?;
        }
        self.coverage.states += 1;
        self.coverage.states_only_logged +=
            usize::from(self.coverage.pairs_offered == offered_before);
        self.add_pair(state, self.logged, &pooled, pooled.total())
    }

    /// The best guess for a live state of which nothing is known is the whole log's average row.
    fn add_unobserved_state(&mut self, seen: &[(Edge, Count)]) -> Result<(), Error> {
        match self.unobserved {
            Some(state) => self.add_pair(
                state,
                self.logged,
                &self.successors(seen).completed(None),
                0.0,
            ),
            None => Ok(()),
        }
    }

    fn add_pair(
        &mut self,
        state: StateKey,
        action: ActionKey,
        successors: &Successors,
        rows: f64,
    ) -> Result<(), Error> {
        self.transitions += successors.iter().len();
        if self.transitions > MAX_ROWS {
            return Err(Error::TooManyTransitions);
        }
        for (next, chance) in successors.scaled_to(1.0) {
            let next = match next {
                Next::State(next) => {
                    self.keys[next as usize].expect("states without a key count as censored")
                }
                Next::Survival => self.outcomes[0],
                Next::Death => self.outcomes[1],
                Next::SomeLiveState => *self
                    .unobserved
                    .get_or_insert_with(|| self.builder.state(UNOBSERVED_STATE)),
            };
            self.builder.transition(state, action, next, chance);
        }
        self.logged_visits.push(rows);
        Ok(())
    }
}
