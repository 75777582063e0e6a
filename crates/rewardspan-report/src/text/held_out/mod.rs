//! The audit and the sweep of a patient log, which lead with what should hold on new patients.

mod adjustment;
mod front;
mod names;
mod states;
mod tables;
mod verdict;

use episode_logs::{BEST_MIXTURE, Validation};
use sparse_rewards::{Audit, RewardSweep};

pub(crate) use adjustment::adjustment;
pub(crate) use front::front;
pub(crate) use names::{both, name, within};
pub(crate) use states::{actions, dead_ends, firmness, silence, states};
pub(crate) use tables::{differences, discounts, label, other_figures, points, stability};
pub(crate) use verdict::{compare_with_clinicians, verdict};

use super::Summary;
use super::audit::{findings, verdict as model_verdict};
use super::log::{basis, what_was_read};
use crate::wording::{count, list};

/// How many stable conflicts a terminal shows.
const STABLE_SHOWN: usize = 8;

/// How many features' balance it shows.
const BALANCES_SHOWN: usize = 8;

/// What every heading, table and drawing of a log's estimated model is marked with.
pub(crate) const IN_SAMPLE: &str = "in sample";

const OPTIMISTIC: &str = "The figures from here on are in-sample, and optimistic: each policy is scored on the model that it was learned from.";

/// Held-out survival first, then what the estimated model rests on, and its audit.
pub fn log_audit(audit: &Audit, found: &Validation) -> Summary {
    let (mut summary, horizon) = (Summary::default(), audit.horizon.map(usize::from));
    let mut terms = Summary::default();
    terms.paragraph(super::audit::key(audit));
    summary
        .verdict(verdict(found, audit.gamma, horizon))
        .append(silence(found))
        .paragraph(what_was_read(
            &found.coverage.census,
            found.reading.as_ref(),
        ))
        .detail(terms)
        .append(audit_survival(audit, found))
        .append(differences(found, horizon))
        .detail_but_cautions(adjustment(&found.held_out, BALANCES_SHOWN))
        .detail_but_cautions(other_figures(found, horizon))
        .append(discounts(found, horizon))
        .detail_but_cautions(stability(&found.stability, STABLE_SHOWN))
        .detail_but_cautions(basis(&found.coverage, found.discretisation.as_ref()))
        .detail(estimated_audit(audit, found))
        .detail(findings(audit, Some(found)).marked(IN_SAMPLE));
    summary
}

/// Held-out survival at the best rate first, then what the estimated model rests on, and its sweep.
pub fn log_sweep(sweep: &RewardSweep, found: &Validation) -> Summary {
    let mut summary = Summary::default();
    summary
        .verdict(verdict(found, sweep.gamma, None))
        .append(silence(found))
        .paragraph(what_was_read(
            &found.coverage.census,
            found.reading.as_ref(),
        ))
        .append(sweep_survival(sweep, found))
        .append(differences(found, None))
        .append(
            found
                .held_out_front
                .as_ref()
                .map(|totals| front(sweep, totals))
                .unwrap_or_default(),
        )
        .detail_but_cautions(adjustment(&found.held_out, BALANCES_SHOWN))
        .detail_but_cautions(other_figures(found, None))
        .detail_but_cautions(basis(&found.coverage, found.discretisation.as_ref()))
        .detail(estimated_sweep(sweep, found))
        .detail(super::sweep::findings(sweep).marked(IN_SAMPLE));
    summary
}

pub(crate) fn audit_survival(audit: &Audit, found: &Validation) -> Summary {
    let horizon = audit.horizon.map(usize::from);
    let designs = audit.designs.iter().map(|design| {
        let within = found.extrapolations.within(audit.gamma, &design.name);
        (&*design.name, design.p_survival, horizon.or(within))
    });
    let target = audit.policy.iter().zip(&found.held_out.target);
    let target =
        target.map(|(policy, found)| (&*found.name, policy.p_survival, found.survival.within));
    tables::survival(found, &Vec::from_iter(designs.chain(target)), horizon)
}

pub(crate) fn sweep_survival(sweep: &RewardSweep, found: &Validation) -> Summary {
    let best = sweep.best.iter().filter(|_| is_whole(found));
    let in_sample = Vec::from_iter(best.map(|best| (BEST_MIXTURE, best.p_survival, None)));
    let mut summary = tables::survival(found, &in_sample, None);
    summary.paragraph(
        "Each fold chooses its own best rate, so the estimate includes the cost of choosing it.",
    );
    summary
}

/// Whether survival at a sweep's best rate is that of whole stays.
fn is_whole(found: &Validation) -> bool {
    let best = found.held_out.policy(BEST_MIXTURE);
    best.is_none_or(|best| best.survival.within.is_none())
}

/// What opens the audit of the estimated model.
pub(crate) fn estimated_audit(audit: &Audit, found: &Validation) -> Summary {
    let listed = audit
        .by_gamma
        .iter()
        .map(|at| at.gamma)
        .filter(|&gamma| gamma != audit.gamma);
    let (mut shortened, mut steps) = (Vec::new(), 0);
    for gamma in [audit.gamma].into_iter().chain(listed) {
        for design in &audit.designs {
            if let Some(within) = found.extrapolations.within(gamma, &design.name) {
                shortened.push(format!("{} at γ = {gamma}", name(&design.name)));
                steps = within;
            }
        }
    }
    let mut summary = Summary::default();
    summary
        .heading("In the estimated model")
        .caution(OPTIMISTIC);
    match &shortened[..] {
        [] => summary.paragraph(format!("In sample: {}", model_verdict(audit))),
        _ => summary.caution(format!(
            "For {}, the chances and steps below are those within {}, the log's longest stay. Their eventual ones would rest on stays over ten times as long.",
            list(shortened, "and"),
            count(steps, "step")
        )),
    };
    summary
}

/// What opens the sweep of the estimated model.
pub(crate) fn estimated_sweep(sweep: &RewardSweep, found: &Validation) -> Summary {
    let mut summary = Summary::default();
    summary
        .heading("In the estimated model")
        .caution(OPTIMISTIC);
    match is_whole(found) {
        true => summary.paragraph(format!("In sample: {}", super::sweep::verdict(sweep))),
        false => summary.caution("Near the best rate, the chances of survival below rest on stays over ten times as long as the log's longest. Do not report them."),
    };
    summary
}
