//! An audit's answer: whether the designs agree, which assumption fails, and what each costs.

use sparse_rewards::{Assumptions, Audit, DesignAudit, DesignName, SAME_SURVIVAL};

use super::{chance, design_name, gamma};
use crate::wording::{count, fixed, list, thousands};

pub(crate) fn verdict(audit: &Audit) -> String {
    let answer = if audit.agree {
        agreement(audit)
    } else {
        disagreement(audit)
    };
    answer + &worst_ties(audit).unwrap_or_default()
}

fn agreement(audit: &Audit) -> String {
    let cause = match failures(&audit.assumptions) {
        Some(failures) => format!("although {failures}"),
        None => "as they must when all three assumptions hold".into(),
    };
    let [design, ..] = audit.usual();
    let (survival, best) = (design.p_survival, audit.best_p_survival);
    let against = match shortfall(audit, design) {
        None => "the best possible".into(),
        Some(cost) => format!("{} below the best possible {}", points(cost), chance(best)),
    };
    let survival = chance(survival);
    let setting = setting(audit);
    format!("The designs agree, {cause}: {setting}, each gives {survival} survival, {against}.")
}

fn disagreement(audit: &Audit) -> String {
    let cause = match failures(&audit.assumptions) {
        Some(failures) => format!("as {failures}"),
        None => match &audit.assumptions.not_favouring_survival[..] {
            [] => "although all three assumptions hold".into(),
            designs => format!(
                "as survival pays no more than death under {}",
                list(designs, "and")
            ),
        },
    };
    let cost = |(i, design): (usize, &DesignAudit)| {
        let cost = shortfall(audit, design).map_or_else(|| "nothing".into(), points);
        let verb = if i == 0 { " costs" } else { "" };
        format!("{}{verb} {cost}", design_name(&design.name))
    };
    let (extent, best) = (extent(audit), chance(audit.best_p_survival));
    let setting = setting(audit);
    let is_best = |design| shortfall(audit, design).is_none();
    if audit.designs.iter().all(is_best) {
        return format!(
            "{extent}, {cause}: {setting}, each still gives the best possible {best} survival."
        );
    }
    let costs = list(distinct_designs(audit).enumerate().map(cost), "and");
    format!("{extent}, {cause}: {setting}, of the best possible {best} survival, {costs}.")
}

fn setting(audit: &Audit) -> String {
    match audit.horizon {
        Some(horizon) if audit.alive_at_horizon => format!(
            "at γ = {}, where survival is being alive after {}",
            gamma(audit.gamma),
            count(horizon.get(), "step")
        ),
        Some(horizon) => format!(
            "at γ = {} and within {}",
            gamma(audit.gamma),
            count(horizon.get(), "step")
        ),
        None => format!("at γ = {}", gamma(audit.gamma)),
    }
}

/// The designs, without `own` if it has the optimal actions and the survival of another.
fn distinct_designs(audit: &Audit) -> impl Iterator<Item = &DesignAudit> {
    let repeats = |own: &DesignAudit| {
        let mut others = audit.designs.iter().filter(|other| other.name != own.name);
        others.any(|other| {
            other.solution.optimal == own.solution.optimal
                && (other.p_survival - own.p_survival).abs() <= SAME_SURVIVAL
        })
    };
    let designs = audit.designs.iter();
    designs.filter(move |design| !(design.name == DesignName::Own && repeats(design)))
}

/// How far a design's survival is below the best possible, unless it is the same.
fn shortfall(audit: &Audit, design: &DesignAudit) -> Option<f64> {
    match audit.best_p_survival - design.p_survival {
        ..=SAME_SURVIVAL => None,
        cost => Some(cost),
    }
}

/// A further sentence, if some design's survival depends on how its ties are broken.
fn worst_ties(audit: &Audit) -> Option<String> {
    let fall = |design: &DesignAudit| {
        let worst = design.p_survival_worst_tie;
        (worst < design.p_survival - SAME_SURVIVAL)
            .then(|| format!("{} under {}", chance(worst), design_name(&design.name)))
    };
    let falls = list(distinct_designs(audit).filter_map(fall), "and");
    (!falls.is_empty()).then(|| format!(" With the worst tie-break, survival falls to {falls}."))
}

fn extent(audit: &Audit) -> String {
    let of_all = |some: usize| format!("{} of {}", thousands(some), count(audit.states, "state"));
    match (audit.conflict_states, audit.differing_states) {
        (0, 0) => "The designs disagree on survival, with the same optimal actions".into(),
        (0, differing) => format!(
            "The designs disagree on which actions tie in {}, with no conflict",
            of_all(differing)
        ),
        (conflicts, _) => format!(
            "The designs disagree, with conflicts in {}",
            of_all(conflicts)
        ),
    }
}

fn failures(found: &Assumptions) -> Option<String> {
    let all = [
        (found.terminal_only, "rewards are not terminal-only"),
        (found.absorption, "absorption is not guaranteed"),
        (found.undiscounted, "outcomes are discounted"),
    ];
    let failed: Vec<&str> = all
        .into_iter()
        .filter(|(holds, _)| !holds)
        .map(|(_, failure)| failure)
        .collect();
    (!failed.is_empty()).then(|| list(failed, "and"))
}

/// A positive difference of chances, in percentage points.
fn points(difference: f64) -> String {
    if difference < 5e-5 {
        "under 0.01 points".into()
    } else {
        format!("{} points", fixed(100.0 * difference, 2))
    }
}
