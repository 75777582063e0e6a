//! A model with one decision has a policy for each action, which a cost-effectiveness table lists in full.

use mdp_core::{PairId, SolveError, StateId};
use mdp_parametric::Objectives;
use serde::Serialize;

use super::{Front, Totals};
use crate::Model;
use crate::problem::Problem;

/// The most actions that are listed.
const MOST_STRATEGIES: usize = 200;

/// Totals agree when they are within this share of their reward's largest.
const SAME_TOTAL: f64 = 1e-10;

/// One action of a model's only decision.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Strategy {
    /// The action.
    pub action: String,
    /// What it gives.
    pub totals: Totals,
    /// The position of the corner with those totals, if it is one.
    pub corner: Option<usize>,
    /// Another action that is as good in every reward and better in one, if any is. Where there is none and
    /// this is no corner, only a mixture of others is as good, which is called extended dominance.
    pub dominated_by: Option<String>,
}

/// Every policy of a model in which only one state has a choice.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Strategies {
    /// That state.
    pub state: String,
    /// Its actions, from the best in the first reward to the worst. One whose totals are not finite is
    /// left out.
    pub list: Vec<Strategy>,
}

impl Strategies {
    pub(super) fn of(
        model: &Model,
        problem: &Problem,
        objectives: &Objectives,
        front: &Front,
    ) -> Result<Option<Self>, SolveError> {
        let (mdp, rewards) = (problem.mdp(), &front.scope.rewards);
        let mut deciding = mdp
            .live_states()
            .filter(|&state| mdp.pairs(state).len() > 1);
        let only = deciding.next().filter(|_| deciding.next().is_none());
        let Some(state) = only.filter(|&state| mdp.pairs(state).len() <= MOST_STRATEGIES) else {
            return Ok(None);
        };
        let first = |state: StateId| mdp.pairs(state).next();
        let mut actions = Vec::from_iter(mdp.live_states().filter_map(first));
        let mut points: Vec<(PairId, Vec<f64>)> = Vec::new();
        for pair in mdp.pairs(state) {
            actions[state.index()] = pair;
            match objectives.totals(&actions) {
                Ok(totals) => points.push((pair, totals)),
                Err(stopped @ SolveError::Stopped(_)) => return Err(stopped),
                Err(_) => {}
            }
        }
        points.sort_by(|a, b| b.1.partial_cmp(&a.1).expect("totals are finite"));

        let corners = Vec::from_iter(front.corners.iter().map(|it| it.totals.maximised(rewards)));
        let size = |k: usize| corners.iter().map(|it| it[k].abs()).fold(0.0, f64::max);
        let slack = Vec::from_iter((0..rewards.len()).map(|k| SAME_TOTAL * size(k)));
        let is_as_good = |a: &[f64], b: &[f64]| (0..a.len()).all(|k| a[k] >= b[k] - slack[k]);
        let corner = |own: &[f64]| {
            corners
                .iter()
                .position(|it| is_as_good(it, own) && is_as_good(own, it))
        };
        let strategy = |(pair, own): &(PairId, Vec<f64>)| {
            let better = points
                .iter()
                .filter(|(_, it)| is_as_good(it, own) && !is_as_good(own, it));
            let better = better.min_by_key(|(_, it)| corner(it).is_none());
            Strategy {
                action: mdp.action(*pair).into(),
                totals: Totals::new(rewards, own),
                corner: corner(own),
                dominated_by: better.map(|(pair, _)| mdp.action(*pair).into()),
            }
        };
        Ok(Some(Self {
            state: model.mdp.name(problem.origin(state).0).into(),
            list: points.iter().map(strategy).collect(),
        }))
    }
}
