//! The conflicts that matter most.
//!
//! Let `S` be the chance of survival under the design that saves more patients. The other design's
//! shortfall is the sum, over states, of its expected visits times `S(s) − Σ p·S(s')` for its action
//! there (the performance difference lemma). Conflicts are ranked by that term.

use std::cmp::Ordering;
use std::collections::HashSet;

use mdp_core::{Chain, Mdp, Outcome, PairId, Progress, StateId};
use serde::Serialize;

use super::DesignAudit;
use crate::{Error, Model, Overlap, Settings};

/// How many conflicts are listed.
pub const MOST_CONFLICTS: usize = 500;

/// A state in which two designs share no optimal action.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Conflict {
    /// The state's name.
    pub state: String,
    /// The two designs whose conflict here costs most. The first saves more patients in all.
    pub designs: [String; 2],
    /// The expected visits for each patient, under the second design. Under a horizon, this is the
    /// chance of starting here, since conflicts then concern the first decision.
    pub visits: f64,
    /// The chance of survival lost at each visit by taking the second design's action, and
    /// following the first after that. It is negative where the second design's action is better.
    /// Under a horizon, it is the difference between the designs' chances from this state.
    pub survival_lost: f64,
    /// Each design's action here, in the order of the audit's designs.
    pub actions: Vec<String>,
}

impl Conflict {
    /// The survival that this state costs, for each patient who starts.
    pub fn cost(&self) -> f64 {
        self.visits * self.survival_lost
    }
}

/// A conflict between two designs, by number.
struct Candidate {
    state: StateId,
    designs: [usize; 2],
    visits: f64,
    survival_lost: f64,
}

impl Candidate {
    fn costlier_first(&self, other: &Self) -> Ordering {
        let cost = |of: &Self| (of.visits * of.survival_lost).abs();
        let loss = |of: &Self| of.survival_lost.abs();
        cost(other)
            .total_cmp(&cost(self))
            .then(loss(other).total_cmp(&loss(self)))
            .then(self.state.cmp(&other.state))
    }

    fn described(&self, mdp: &Mdp, designs: &[DesignAudit]) -> Conflict {
        let action = |design: &DesignAudit| {
            mdp.action(design.solution.actions[self.state.index()])
                .into()
        };
        Conflict {
            state: mdp.name(self.state).into(),
            designs: self.designs.map(|design| designs[design].name.clone()),
            visits: self.visits,
            survival_lost: self.survival_lost,
            actions: designs.iter().map(action).collect(),
        }
    }
}

pub(super) fn rank(
    model: &Model,
    settings: &Settings,
    designs: &[DesignAudit],
    progress: &Progress,
) -> Result<Vec<Conflict>, Error> {
    let _span = tracing::info_span!("rank conflicts").entered();
    let mdp = &model.mdp;
    let mut order: Vec<usize> = (0..designs.len()).collect();
    order.sort_by(|&a, &b| designs[b].p_survival.total_cmp(&designs[a].p_survival));
    let mut candidates = Vec::new();
    for (place, &worse) in order.iter().enumerate() {
        let own = &designs[worse].solution;
        let conflicts_with = |&better: &usize| {
            let conflicts = move |&state: &StateId| {
                Overlap::of(mdp, [&designs[better].solution, own], state) == Overlap::Disjoint
            };
            mdp.live_states()
                .filter(conflicts)
                .map(move |state| (better, state))
        };
        let mut conflicts = order[..place].iter().flat_map(conflicts_with).peekable();
        if conflicts.peek().is_none() {
            continue;
        }
        let visits = visits(model, settings, &designs[worse], progress)?;
        candidates.extend(conflicts.map(|(better, state)| {
            let (s, survival) = (state.index(), &designs[better].solution.fate.survival);
            // Where a stay never ends, the whole chance is lost on the one visit that is counted.
            let after = if settings.horizon.is_some() || own.fate.neither[s] == 1.0 {
                own.fate.survival[s]
            } else {
                survival_after(mdp, own.actions[s], survival)
            };
            Candidate {
                state,
                designs: [better, worse],
                visits: visits[s],
                survival_lost: survival[s] - after,
            }
        }));
    }
    candidates.sort_by(Candidate::costlier_first);
    let mut listed = HashSet::new();
    let costliest = candidates
        .iter()
        .filter(|candidate| listed.insert(candidate.state));
    Ok(costliest
        .take(MOST_CONFLICTS)
        .map(|candidate| candidate.described(mdp, designs))
        .collect())
}

/// See [`Conflict::visits`].
fn visits(
    model: &Model,
    settings: &Settings,
    design: &DesignAudit,
    progress: &Progress,
) -> Result<Vec<f64>, Error> {
    if settings.horizon.is_some() {
        return Ok(model.start.chances().to_vec());
    }
    let chain = Chain::new(&model.mdp, &design.solution.policy(&model.mdp), progress);
    chain.visits(&model.start).map_err(Error::solving(format!(
        "visits under design `{}`",
        design.name
    )))
}

/// The chance of survival after taking a pair's action, given that of each live state.
fn survival_after(mdp: &Mdp, pair: PairId, survival: &[f64]) -> f64 {
    let chance = |next: StateId| {
        mdp.outcome(next).map_or_else(
            || survival[next.index()],
            |outcome| f64::from(outcome == Outcome::Survival),
        )
    };
    mdp.transitions(pair)
        .map(|transition| transition.probability * chance(transition.next))
        .sum()
}
