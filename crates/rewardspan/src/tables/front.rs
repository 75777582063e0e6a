//! The tables of a sweep.

use mdp_core::{Mdp, Sweep};
use rewardspan_io::Cell;
use sparse_rewards::{Constrained, Decision, Front};

use super::table::ResultTable;

/// Each table that a front has.
pub fn front_tables<'a>(mdp: &'a Mdp, front: &'a Front) -> Vec<ResultTable<'a>> {
    let line = front.sweep.iter().map(|line| &line.sweep);
    let mut tables = Vec::from_iter(line.flat_map(|it| [range_table(mdp, it), piece_table(it)]));
    tables.push(corner_table(front));
    tables.extend(
        front
            .at_rate
            .as_ref()
            .map(|it| policy_table(mdp, &it.policy)),
    );
    tables.extend(front.constrained.as_ref().map(|it| mixture_table(mdp, it)));
    tables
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

/// The value and any chance of survival between each two knots.
pub fn piece_table(sweep: &Sweep) -> ResultTable<'_> {
    let header = &["from", "to", "value_from", "value_to", "p_survival"];
    ResultTable::new("pieces", header, move || {
        sweep.pieces.iter().map(|piece| {
            [
                piece.range.from.get().into(),
                piece.range.to.get().into(),
                piece.value_from.into(),
                piece.value_to.into(),
                piece.total("p_survival").into(),
            ]
        })
    })
}

/// Each reward's total at each corner. The corners are numbered from 1.
fn corner_table(front: &Front) -> ResultTable<'_> {
    let header = &[
        "corner",
        "reward",
        "total",
        "rate_from",
        "rate_to",
        "weight",
    ];
    ResultTable::new("front", header, move || {
        (1_usize..)
            .zip(&front.corners)
            .flat_map(|(number, corner)| {
                let rates = corner.rates.as_ref();
                (corner.totals.0.iter().enumerate()).map(move |(k, (reward, total))| {
                    [
                        number.into(),
                        reward.into(),
                        (*total).into(),
                        rates.map(|it| it.rate_from).into(),
                        rates.and_then(|it| it.rate_to).into(),
                        corner.weights.as_ref().map(|it| it.of(k)).into(),
                    ]
                })
            })
    })
}

fn cells<'a>(mdp: &'a Mdp, decision: &Decision) -> [Cell<'a>; 3] {
    let action = &mdp.action_names()[decision.action];
    [
        mdp.name(decision.state).into(),
        action.into(),
        decision.step.into(),
    ]
}

/// Without a horizon it has no steps, and `audit` takes it as a policy.
fn policy_table<'a>(mdp: &'a Mdp, policy: &'a [Decision]) -> ResultTable<'a> {
    let header = &["state", "action", "step"][..2 + usize::from(policy[0].step.is_some())];
    ResultTable::streamed("policy", header, move |sink| {
        policy
            .iter()
            .try_for_each(|decision| sink(&cells(mdp, decision)[..header.len()]))
    })
}

/// The policy of each corner that has a share in the best mixture.
fn mixture_table<'a>(mdp: &'a Mdp, found: &'a Constrained) -> ResultTable<'a> {
    ResultTable::new(
        "mixture",
        &["corner", "share", "state", "action", "step"],
        move || {
            found.policies.iter().flat_map(move |(corner, policy)| {
                policy.iter().map(move |decision| {
                    let [state, action, step] = cells(mdp, decision);
                    [
                        (corner + 1).into(),
                        found.mixture[*corner].into(),
                        state,
                        action,
                        step,
                    ]
                })
            })
        },
    )
}
