//! The tables of an audit.

use mdp_core::{Mdp, PairId, StateId};
use sparse_rewards::{Audit, EveryGamma, Flag, Risk};

use super::table::ResultTable;

fn pairs(mdp: &Mdp) -> impl Iterator<Item = (StateId, PairId)> {
    mdp.live_states()
        .flat_map(|state| mdp.pairs(state).map(move |pair| (state, pair)))
}

/// Each design's value, reported action and chance of survival in each live state.
pub fn state_table<'a>(mdp: &'a Mdp, audit: &'a Audit) -> ResultTable<'a> {
    ResultTable::new(
        "states",
        &["design", "state", "value", "action", "p_survival"],
        move || {
            audit.designs.iter().flat_map(move |design| {
                mdp.live_states().map(move |state| {
                    let (solution, s) = (&design.solution, state.index());
                    let action = mdp.action(solution.actions[s]);
                    [
                        design.name.as_str().into(),
                        mdp.name(state).into(),
                        solution.values[s].into(),
                        action.into(),
                        solution.fate.survival[s].into(),
                    ]
                })
            })
        },
    )
}

/// Each design's optimal Q for each pair, and whether the pair is optimal.
pub fn action_table<'a>(mdp: &'a Mdp, audit: &'a Audit) -> ResultTable<'a> {
    ResultTable::new(
        "actions",
        &["design", "state", "action", "q", "optimal"],
        move || {
            audit.designs.iter().flat_map(move |design| {
                pairs(mdp).map(move |(state, pair)| {
                    let (q, optimal) = (
                        design.solution.q[pair.index()],
                        design.solution.optimal[pair.index()],
                    );
                    [
                        design.name.as_str().into(),
                        mdp.name(state).into(),
                        mdp.action(pair).into(),
                        q.into(),
                        optimal.into(),
                    ]
                })
            })
        },
    )
}

/// The risk and the flag of each pair.
pub fn risk_table(mdp: &Mdp, risk: Risk) -> ResultTable<'_> {
    let header = &["state", "action", "q_death", "q_survival", "flag"];
    ResultTable::streamed("risk", header, move |sink| {
        pairs(mdp).try_for_each(|(state, pair)| {
            sink(&[
                mdp.name(state).into(),
                mdp.action(pair).into(),
                risk.q_death[pair.index()].into(),
                risk.q_survival[pair.index()].into(),
                risk.flag(pair).map(Flag::name).into(),
            ])
        })
    })
}

/// Each design's survival between each two γ at which its optimal actions change.
pub fn gamma_table(found: &EveryGamma) -> ResultTable<'_> {
    ResultTable::new(
        "gamma_pieces",
        &["design", "from", "to", "p_survival"],
        move || {
            found.designs.iter().flat_map(|(name, pieces)| {
                (pieces.iter()).map(|it| {
                    [
                        name.as_str().into(),
                        it.from.into(),
                        it.to.into(),
                        it.p_survival.into(),
                    ]
                })
            })
        },
    )
}
