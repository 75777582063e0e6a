//! Counts to chances, one state at a time.

use mdp_core::{ActionKey, Mdp, MdpBuilder, Outcome, Progress, RowSums, StateKey};
use sparse_rewards::LOGGED_ACTION;

use super::coverage::{Coverage, Estimator};
use super::rewards::MeanRewards;
use super::successors::Successors;
use super::traps::PseudoRows;
use crate::Error;
use crate::log::{Log, MAX_ROWS, UNOBSERVED_STATE};
use crate::tally::{Count, Counts, Edge, Next, by_pair, by_state, total};

/// The transitions that some counts give.
pub(super) struct Assembled {
    /// Its live states are those of the log that have an edge, in order, and perhaps
    /// `(unobserved)`. Each state's last pair is `logged`.
    pub mdp: Mdp,
    pub coverage: Coverage,
    /// By pair: the log's action, or `None` for `logged`.
    pub actions: Vec<Option<u32>>,
    /// By pair: the rows behind it. `logged` has all its state's rows.
    pub rows: Vec<f64>,
}

pub(super) fn assemble(
    log: &Log,
    mut counts: Counts,
    estimator: Estimator,
    progress: &Progress,
) -> Result<Assembled, Error> {
    let pseudo_rows = PseudoRows::new(&mut counts, estimator)?;
    let mut assembly = Assembly::new(log, &counts, estimator);
    for (done, state) in by_state(&counts.edges).enumerate() {
        if done.is_multiple_of(1024) {
            progress.tick("estimating")?;
        }
        assembly.add_state(state, &pseudo_rows)?;
    }
    assembly.add_unobserved_state(&counts.edges)?;
    Ok(Assembled {
        mdp: assembly.builder.build(RowSums::Check)?,
        coverage: assembly.coverage,
        actions: assembly.pair_actions,
        rows: assembly.pair_rows,
    })
}

/// Hands the builder one state at a time, in the model's own order of states and pairs.
struct Assembly {
    builder: MdpBuilder,
    /// By the log's state.
    keys: Vec<Option<StateKey>>,
    /// By the log's action. There is none for `logged`, whose rows count only in the pool.
    actions: Vec<Option<ActionKey>>,
    logged: ActionKey,
    outcomes: [StateKey; 2],
    unobserved: Option<StateKey>,
    rewards: MeanRewards,
    transitions: usize,
    pair_actions: Vec<Option<u32>>,
    pair_rows: Vec<f64>,
    coverage: Coverage,
}

impl Assembly {
    fn new(log: &Log, counts: &Counts, estimator: Estimator) -> Self {
        let mut builder = MdpBuilder::with_rewards(log.rewards().iter().map(|(name, _)| name));
        let mut keys = vec![None; log.states().len()];
        for state in by_state(&counts.edges).map(|edges| edges[0].0.state as usize) {
            keys[state] = Some(builder.state(&log.states()[state]));
        }
        let is_action = |name: &str| !name.eq_ignore_ascii_case(LOGGED_ACTION);
        Self {
            keys,
            actions: (log.actions().iter())
                .map(|name| is_action(name).then(|| builder.action(name)))
                .collect(),
            logged: builder.action(LOGGED_ACTION),
            outcomes: [Outcome::Survival, Outcome::Death]
                .map(|outcome| builder.outcome(outcome.name(), outcome)),
            builder,
            unobserved: None,
            rewards: MeanRewards::new(counts),
            transitions: 0,
            pair_actions: Vec::new(),
            pair_rows: Vec::new(),
            coverage: Coverage {
                census: log.census(),
                estimator,
                states: 0,
                pairs_offered: 0,
                pairs_too_rare: 0,
                states_only_logged: 0,
                rows_only_logged: 0,
            },
        }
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

    fn add_state(
        &mut self,
        edges: &[(Edge, Count)],
        pseudo_rows: &PseudoRows,
    ) -> Result<(), Error> {
        let state = edges[0].0.state;
        let key = self.keys[state as usize].expect("a state with an edge has a key");
        let live = self.successors(edges).live();
        let rows: Vec<Successors> = by_pair(edges)
            .map(|pair| self.successors(pair).completed(live.as_ref()))
            .collect();
        let pooled: Successors = rows.iter().flat_map(Successors::iter).collect();
        let offered_before = self.coverage.pairs_offered;
        for (pair, row) in by_pair(edges).zip(&rows) {
            let action = pair[0].0.action;
            if self.actions[action as usize].is_none() {
                continue;
            } else if total(pair).stays < self.coverage.estimator.min_count {
                self.coverage.pairs_too_rare += 1;
                continue;
            }
            self.coverage.pairs_offered += 1;
            let borrowed = pooled.scaled_to(pseudo_rows.of(state, action));
            self.add_pair(key, Some(state), Some(action), row, borrowed)?;
        }
        self.coverage.states += 1;
        if self.coverage.pairs_offered == offered_before {
            self.coverage.states_only_logged += 1;
            self.coverage.rows_only_logged += total(edges).rows as usize;
        }
        self.add_pair(key, Some(state), None, &pooled, pooled.scaled_to(0.0))
    }

    /// The best guess for a live state of which nothing is known is the whole log's average row.
    fn add_unobserved_state(&mut self, edges: &[(Edge, Count)]) -> Result<(), Error> {
        let Some(key) = self.unobserved else {
            return Ok(());
        };
        let average = self.successors(edges).completed(None);
        self.add_pair(key, None, None, &Successors::default(), average.iter())
    }

    /// Adds a pair from its `own` rows and those that it has `borrowed`, which list every place of its
    /// own, in order. `state` and `action` are the log's, which has none for `(unobserved)` and `logged`.
    fn add_pair(
        &mut self,
        key: StateKey,
        state: Option<u32>,
        action: Option<u32>,
        own: &Successors,
        borrowed: impl Iterator<Item = (Next, f64)>,
    ) -> Result<(), Error> {
        let mut counts = own.iter().peekable();
        let with_own = |(next, lent): (Next, f64)| {
            let own = counts.next_if(|&(place, _)| place == next);
            (next, lent, own.map_or(lent, |(_, count)| count + lent))
        };
        let mut all = Vec::from_iter(borrowed.map(with_own));
        all.retain(|&(.., count)| count > 0.0);
        self.transitions += all.len();
        if self.transitions > MAX_ROWS {
            return Err(Error::TooManyTransitions);
        }
        let action_key = action.and_then(|action| self.actions[action as usize]);
        let rows: f64 = all.iter().map(|&(.., count)| count).sum();
        for (next, lent, count) in all {
            let rewards = state.map(|state| self.rewards.of(state, action, next, lent / count));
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
            let (action, rewards) = (
                action_key.unwrap_or(self.logged),
                rewards.unwrap_or_default(),
            );
            self.builder
                .rewarded_transition(key, action, next, count / rows, &rewards);
        }
        self.pair_actions.push(action);
        self.pair_rows.push(own.total());
        Ok(())
    }
}
