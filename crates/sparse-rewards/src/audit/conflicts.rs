//! What each conflict costs.
//!
//! Let `S` be the chance of survival under the design that saves more patients. The other design's
//! shortfall is the sum, over states, of its expected visits times `S(s) − Σ p·S(s')` for its action
//! there (the performance difference lemma of Kakade and Langford). Conflicts are ranked by that
//! term.
//!
//! A stay that can no longer end has lost all of `S(s)`, however long it goes on. That loss is
//! charged once, to the first conflict that the stay then meets.

use std::cmp::Ordering;
use std::collections::HashSet;

use mdp_core::{Chain, Mdp, Outcome, PairId, Progress, SolveError, StateId, Stopped};
use rayon::prelude::*;
use serde::Serialize;

use super::DesignAudit;
use crate::{DesignName, Model, Overlap, SAME_SURVIVAL, Settings};

/// How many conflicts are listed.
pub const MOST_CONFLICTS: usize = 500;

/// A state in which two designs share no optimal action.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Conflict {
    /// The state's name.
    pub state: String,
    /// The two designs whose conflict here costs most. The first saves more patients in all.
    pub designs: [DesignName; 2],
    /// The expected visits for each patient, under the second design, or `None` if they are past
    /// the solver's limits. A stay that can no longer end counts only at its first conflict. Under a
    /// horizon, this is the chance of starting here, since conflicts then concern the first decision.
    pub visits: Option<f64>,
    /// The chance of survival lost at each visit by taking the second design's action, and
    /// following the first after that. It is negative where the second design's action is better.
    /// Under a horizon, or where the second design never ends a stay, it is the difference between
    /// the designs' chances from this state.
    pub survival_lost: f64,
    /// Each design's action here, in the order of the audit's designs.
    pub actions: Vec<String>,
}

impl Conflict {
    /// The survival that this state costs, for each patient who starts, if the visits are known.
    pub fn cost(&self) -> Option<f64> {
        Some(self.visits? * self.survival_lost)
    }
}

/// How the difference in survival between two designs comes about.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SurvivalGap {
    /// The two designs. The first saves more patients.
    pub designs: [DesignName; 2],
    /// The difference between their chances of survival.
    pub gap: f64,
    /// The sum of the costs of all their conflicts.
    pub in_conflicts: f64,
    /// The rest. It is lost where the designs share an optimal action but report different ones, as
    /// when waiting for ever ties with treating.
    pub in_ties: f64,
}

/// One conflict of two designs, before it is known to be among the costliest.
struct Candidate<'a> {
    state: StateId,
    designs: [&'a DesignAudit; 2],
    visits: Option<f64>,
    survival_lost: f64,
}

impl Candidate<'_> {
    fn cost(&self) -> Option<f64> {
        Some(self.visits? * self.survival_lost)
    }

    fn costlier_first(&self, other: &Self) -> Ordering {
        let cost = |of: &Self| of.cost().unwrap_or(0.0).abs();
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
            designs: self.designs.map(|design| design.name.clone()),
            visits: self.visits,
            survival_lost: self.survival_lost,
            actions: designs.iter().map(action).collect(),
        }
    }
}

/// The costliest conflicts in order, and each gap between two designs.
pub(super) fn rank(
    model: &Model,
    settings: &Settings,
    designs: &[DesignAudit],
    progress: &Progress,
) -> Result<(Vec<Conflict>, Vec<SurvivalGap>), Stopped> {
    let _span = tracing::info_span!("rank conflicts").entered();
    let mut order: Vec<&DesignAudit> = designs.iter().collect();
    order.sort_by(|a, b| b.p_survival.total_cmp(&a.p_survival));
    let costs = |place: usize| {
        let mut costing = Costing::new(model, settings, order[place], progress);
        let against = |&better| Ok(([better, order[place]], costing.against(better)?));
        order[..place].iter().map(against).collect()
    };
    let places = (1..order.len()).into_par_iter();
    let by_design: Vec<Vec<_>> = places.map(costs).collect::<Result<_, Stopped>>()?;
    let (mut candidates, mut gaps) = (Vec::new(), Vec::new());
    for ([better, worse], conflicts) in by_design.into_iter().flatten() {
        let gap = better.p_survival - worse.p_survival;
        let in_conflicts: Option<f64> = conflicts.iter().map(Candidate::cost).sum();
        // Under a horizon, later decisions differ too, and they are not among the conflicts.
        let is_split = gap > SAME_SURVIVAL && settings.horizon.is_none();
        gaps.extend(in_conflicts.filter(|_| is_split).map(|sum| SurvivalGap {
            designs: [better, worse].map(|design| design.name.clone()),
            gap,
            in_conflicts: sum + 0.0,
            in_ties: if (gap - sum).abs() > SAME_SURVIVAL {
                gap - sum
            } else {
                0.0
            },
        }));
        candidates.extend(conflicts);
    }
    candidates.sort_by(Candidate::costlier_first);
    let mut listed = HashSet::new();
    let costliest = candidates
        .iter()
        .filter(|candidate| listed.insert(candidate.state))
        .take(MOST_CONFLICTS)
        .map(|candidate| candidate.described(&model.mdp, designs));
    Ok((costliest.collect(), gaps))
}

/// The costs of one design's conflicts with those that save more patients.
struct Costing<'a> {
    model: &'a Model,
    worse: &'a DesignAudit,
    has_horizon: bool,
    progress: &'a Progress,
    /// The last states at which stays were cut off, and the visits that this gave.
    last: Option<(Vec<StateId>, Option<Vec<f64>>)>,
}

impl<'a> Costing<'a> {
    fn new(
        model: &'a Model,
        settings: &Settings,
        worse: &'a DesignAudit,
        progress: &'a Progress,
    ) -> Self {
        Self {
            model,
            worse,
            has_horizon: settings.horizon.is_some(),
            progress,
            last: None,
        }
    }

    fn against(&mut self, better: &'a DesignAudit) -> Result<Vec<Candidate<'a>>, Stopped> {
        let (mdp, worse, has_horizon) = (&self.model.mdp, self.worse, self.has_horizon);
        let solutions = [&better.solution, &worse.solution];
        let is_conflict =
            |&state: &StateId| Overlap::of(mdp, solutions, state) == Overlap::Disjoint;
        let states: Vec<StateId> = mdp.live_states().filter(is_conflict).collect();
        if states.is_empty() {
            return Ok(Vec::new());
        }
        let (survival, own) = (&better.solution.fate.survival, &worse.solution.fate);
        let never_ends =
            |state: &StateId| own.survival[state.index()] == 0.0 && own.death[state.index()] == 0.0;
        let visits = self.visits(states.iter().copied().filter(never_ends).collect())?;
        let candidate = |state: StateId| {
            let s = state.index();
            let after = if has_horizon || never_ends(&state) {
                own.survival[s]
            } else {
                survival_after(mdp, worse.solution.actions[s], survival)
            };
            Candidate {
                state,
                designs: [better, worse],
                visits: visits.map(|visits| visits[s]),
                survival_lost: survival[s] - after,
            }
        };
        Ok(states.into_iter().map(candidate).collect())
    }

    /// See [`Conflict::visits`]. Stays are cut off at `stops`, which are in order.
    fn visits(&mut self, stops: Vec<StateId>) -> Result<Option<&[f64]>, Stopped> {
        let Model { mdp, start, .. } = self.model;
        if self.has_horizon {
            return Ok(Some(start.chances()));
        }
        if self.last.as_ref().is_none_or(|(last, _)| *last != stops) {
            let chain = Chain::new(mdp, &self.worse.solution.policy(mdp), self.progress);
            // The visits only rank the conflicts, so the audit can do without them.
            let visits =
                match chain.visits_until(start, |state| stops.binary_search(&state).is_ok()) {
                    Err(SolveError::Stopped(stopped)) => return Err(stopped),
                    visits => visits.ok(),
                };
            self.last = Some((stops, visits));
        }
        Ok(self.last.as_ref().and_then(|(_, visits)| visits.as_deref()))
    }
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
