//! One held-out stay's score under one policy.

use mdp_core::{Chain, PairId, Policy, Progress, Start};

use super::OrWithheld;
use super::totals::Totals;
use crate::estimate::Fit;
use crate::tally::{Next, edges};
use crate::{Error, Log};

/// Visits to a trap have no bound, so no weight can correct its value. A few patients in one
/// matter little; past this share, the estimate is withheld.
const MOST_TRAPPED: f64 = 0.01;

/// What the training stays say about one state.
#[derive(Clone, Copy)]
struct Outlook {
    /// The policy's action among the log's, or `None` for the logged behaviour.
    action: Option<u32>,
    /// `V(s)`.
    survival: f64,
    /// `w(s, a)` for the policy's action. Any other has 0.
    weight: f64,
    /// The mean of `V(s')` given that `s'` is live, which is all that a censored action tells.
    survival_if_live: f64,
}

pub(super) struct Scorer {
    /// By the log's state. Those that the training stays never acted in have none.
    outlooks: Vec<Option<Outlook>>,
    /// The mean of `V` at the start.
    at_start: f64,
    /// Whether that stands in for each stay's own `V(s₁)`.
    is_start_given: bool,
}

impl Scorer {
    pub fn new(
        fit: &Fit,
        actions: &[PairId],
        given_start: Option<&Start>,
        progress: &Progress,
    ) -> Result<OrWithheld<Self>, Error> {
        let (mdp, start) = (&fit.model.mdp, given_start.unwrap_or(&fit.model.start));
        let chain = Chain::new(
            mdp,
            &Policy::deterministic(mdp, |state| actions[state.index()]),
            progress,
        );
        let fate = chain.fate()?;
        if start.mean(&fate.neither) > MOST_TRAPPED {
            return Ok(Err(
                "in the model of some folds, its stays may never end".to_owned()
            ));
        }
        let visits = chain.visits(start)?;
        let outlook = |state: usize| {
            let (pair, survival) = (actions[state], fate.survival[state]);
            let live = mdp
                .transitions(pair)
                .filter_map(|t| Some((t.probability, fate.survival.get(t.next.index())?)));
            let (chance, sum) = live.fold((0.0, 0.0), |(chance, sum), (p, v)| {
                (chance + p, sum + p * v)
            });
            Outlook {
                action: fit.log_actions[mdp.action_index(pair)],
                survival,
                weight: visits[state] / fit.logged_visits[pair.index()],
                survival_if_live: if chance > 0.0 { sum / chance } else { survival },
            }
        };
        Ok(Ok(Self {
            outlooks: fit
                .ids
                .iter()
                .map(|id| id.map(|id| outlook(id.index())))
                .collect(),
            at_start: start.mean(&fate.survival),
            is_start_given: given_start.is_some(),
        }))
    }

    pub fn actions(&self) -> Vec<Option<u32>> {
        self.outlooks
            .iter()
            .map(|outlook| outlook.and_then(|outlook| outlook.action))
            .collect()
    }

    /// In a state that the policy never saw, it does what the clinicians did. The stay itself then
    /// shows where that leads, so such a state takes the `V` of the next one that is known.
    pub fn score(&self, log: &Log, stay: usize) -> Totals {
        let known = |state: u32| self.outlooks[state as usize];
        let mut totals = Totals::default();
        // `V` at the row after this one, unless the stay is censored before it reaches a known state.
        let mut later = None;
        for edge in edges(log, stay).rev() {
            later = match edge.next {
                Next::State(next) => known(next).map(|next| next.survival).or(later),
                Next::Survival => Some(1.0),
                Next::Death => Some(0.0),
                Next::SomeLiveState => None,
            };
            let Some(here) = known(edge.state) else {
                continue;
            };
            if here.action.is_none_or(|action| action == edge.action) {
                let surprise = later.unwrap_or(here.survival_if_live) - here.survival;
                totals += Totals {
                    score: here.weight * surprise,
                    weight: here.weight,
                };
            }
            later = Some(here.survival);
        }
        let first = known(log.visits[log.rows(stay).start].state)
            .map(|first| first.survival)
            .or(later);
        totals.score += first
            .filter(|_| !self.is_start_given)
            .unwrap_or(self.at_start);
        totals
    }
}
