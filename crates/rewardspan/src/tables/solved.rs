//! The tables of an audit and of a sweep.

use mdp_core::{Mdp, PairId, StateId, Sweep};
use rewardspan_io::Cell;
use sparse_rewards::{Audit, Flag, Risk};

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

/// Each range of δ over which an action is optimal in a state.
pub fn range_table<'a>(mdp: &'a Mdp, sweep: &'a Sweep) -> ResultTable<'a> {
    ResultTable::new("ranges", &["state", "action", "from", "to"], move || {
        sweep.ranges.iter().map(move |optimal| {
            let [from, to] = [optimal.range.from, optimal.range.to].map(|delta| delta.get().into());
            [
                mdp.name(optimal.state).into(),
                mdp.action(optimal.pair).into(),
                from,
                to,
            ]
        })
    })
}

/// The value and the chance of survival between each two knots.
pub fn piece_table(sweep: &Sweep) -> ResultTable<'_> {
    ResultTable::new(
        "pieces",
        &["from", "to", "value_from", "value_to", "p_survival"],
        move || {
            let numbers = sweep.pieces.iter().map(|piece| {
                [
                    piece.range.from.get(),
                    piece.range.to.get(),
                    piece.value_from,
                    piece.value_to,
                    sparse_rewards::survival(piece),
                ]
            });
            numbers.map(|row| row.map(Cell::from))
        },
    )
}
