//! A log's answer: whether its states can be trusted, held-out survival, and which policies the data
//! can tell apart.

use episode_logs::{CLINICIANS, Coverage, Difference, HeldOut, Survival, Validation};
use mdp_core::Discount;

use super::adjustment::{deferred, tipping_odds};
use super::names::{name, p_value, within};
use crate::wording::{count, list, percent, thousands};

/// A policy that parks this share of its patients in a trap says so in the headline.
const NOTABLY_TRAPPED: f64 = 0.05;

/// `horizon` is the one that was asked for.
pub(crate) fn verdict(found: &Validation, gamma: Discount, horizon: Option<usize>) -> String {
    let mut sentences = Vec::new();
    let is_judged = !found.markov_test.fails() || !found.held_out.adjusted_for.is_empty();
    if !is_judged {
        sentences.push(format!(
            "The states fail the test of the Markov property ({}): a patient's past predicts their future beyond the state and the action. The estimates may be far off, and support no claim of benefit.",
            p_value(found.markov_test.p)
        ));
    }
    sentences.extend(little_to_choose(&found.coverage));
    sentences.push(figures(&found.held_out));
    sentences.push(format!("The rewards were optimised at γ = {gamma}."));
    sentences.extend(caveats(&found.held_out, horizon));
    sentences.extend(deferred(&found.held_out));
    if is_judged {
        let (against_clinicians, among_policies): (Vec<_>, Vec<_>) =
            (found.held_out.differences.iter())
                .partition(|difference| difference.policies[1] == CLINICIANS);
        let has_target = found
            .held_out
            .target
            .as_ref()
            .is_some_and(|target| target.survival.is_given());
        let nouns = if has_target {
            ["policy", "policies"]
        } else {
            ["design", "designs"]
        };
        sentences.extend(compare_with_clinicians(&against_clinicians, nouns[0]));
        sentences.extend(compare_policies(&among_policies, nouns[1]));
    }
    sentences.join(" ")
}

fn little_to_choose(coverage: &Coverage) -> Option<String> {
    let (offered, seen) = (
        coverage.pairs_offered,
        coverage.pairs_offered + coverage.pairs_too_rare,
    );
    let without_choice = coverage.rows_only_logged as f64 / coverage.census.rows as f64;
    coverage.offers_little().then(|| {
        format!(
            "There was little to choose: of {}, {} reached {}, and at {} of the rows every policy can only do what the clinicians did.",
            count(seen, "state-action pair"),
            if offered == 0 { "none".to_owned() } else { format!("only {}", thousands(offered)) },
            count(coverage.estimator.min_count as usize, "stay"),
            percent(without_choice, 0)
        )
    })
}

fn figures(held_out: &HeldOut) -> String {
    let given = || {
        held_out
            .survivals()
            .filter(|(_, survival)| survival.is_given())
    };
    let first = given().next().and_then(|(_, survival)| survival.within);
    let shared = first.filter(|_| given().all(|(_, survival)| survival.within == first));
    let shown = |survival: &Survival| {
        let own = within(survival.within.filter(|_| shared.is_none()));
        survival
            .estimate
            .estimate
            .map(|chance| percent(chance, 1) + &own)
    };
    let figure = |policy: &episode_logs::HeldOutPolicy| {
        Some(format!(
            "{} under {}",
            shown(&policy.survival)?,
            name(&policy.name)
        ))
    };
    let figures: Vec<String> = held_out.policies().filter_map(figure).collect();
    if figures.is_empty() {
        let reason = held_out
            .policies()
            .find_map(|policy| policy.survival.estimate.withheld.as_deref());
        return format!(
            "Held-out survival is withheld, because {}.",
            reason.unwrap_or_default()
        );
    }
    let beside =
        shown(&held_out.clinicians).map(|chance| format!(", beside {chance} under the clinicians"));
    let adjusted = match held_out.adjusted_for.len() {
        0 => "the log's states alone".to_owned(),
        features => count(features, "feature"),
    };
    format!(
        "On held-out stays, survival{} is {}{}. That adjusts for {adjusted}.",
        within(shared),
        list(figures, "and"),
        beside.unwrap_or_default()
    )
}

/// Traps, and a target policy that is withheld.
fn caveats(held_out: &HeldOut, horizon: Option<usize>) -> Vec<String> {
    let trapped = held_out.survivals().filter_map(|(policy, survival)| {
        let share = survival
            .p_neither
            .filter(|&share| share >= NOTABLY_TRAPPED && survival.within.is_none())?;
        Some(format!(
            "{} of patients under {}",
            percent(share, 0),
            name(policy)
        ))
    });
    let trapped = list(trapped, "and");
    let mut caveats = Vec::new();
    if !trapped.is_empty() {
        caveats.push(format!("The log shows a trap, in which a stay ends in neither survival nor death: it holds {trapped}."));
    }
    if held_out
        .survivals()
        .any(|(_, survival)| survival.within.is_some() && survival.within != horizon)
    {
        caveats.push("A figure stops at the log's longest stay where it would otherwise rest on stays ten times as long.".to_owned());
    }
    let withheld = held_out
        .target
        .iter()
        .filter_map(|target| Some((&target.name, target.survival.estimate.withheld.as_ref()?)));
    let is_told = |reason: &String| {
        held_out
            .designs
            .iter()
            .all(|design| design.survival.estimate.withheld.as_ref() == Some(reason))
    };
    let withheld = withheld.filter(|(_, reason)| !is_told(reason));
    caveats.extend(
        withheld.map(|(policy, reason)| {
            format!("Survival under {policy} is withheld, because {reason}.")
        }),
    );
    caveats
}

fn is_clear(difference: &Difference) -> bool {
    difference.distinguishable == Some(true)
}

fn is_ahead(difference: &Difference) -> bool {
    difference.estimate.estimate > Some(0.0)
}

pub(crate) fn compare_with_clinicians(differences: &[&Difference], noun: &str) -> Vec<String> {
    let sentence = |opening: &str, all: &str, conjunction, applies: fn(&Difference) -> bool| {
        let found = differences.iter().filter(|difference| applies(difference));
        let names: Vec<String> = found.map(|found| name(&found.policies[0])).collect();
        match names.len() {
            0 => None,
            n if n > 2 && n == differences.len() => Some(format!("{opening} {all} {noun}.")),
            _ => Some(format!("{opening} {}.", list(names, conjunction))),
        }
    };
    let higher =
        "Assuming no unrecorded confounding, survival is higher than the clinicians' under";
    let lower = "Survival is lower than the clinicians' under";
    let alike = "The data cannot tell the clinicians apart from";
    let sentences = [
        sentence(higher, "every", "and", |found| {
            is_clear(found) && is_ahead(found)
        }),
        tipping_odds(differences.iter().copied().filter(|found| is_clear(found))),
        sentence(lower, "every", "and", |found| {
            is_clear(found) && !is_ahead(found)
        }),
        sentence(alike, "any", "or", |found| !is_clear(found)),
    ];
    sentences.into_iter().flatten().collect()
}

fn compare_policies(differences: &[&Difference], nouns: &str) -> Option<String> {
    let lead = |difference: &&Difference| {
        let [first, second] = difference.policies.each_ref().map(|policy| name(policy));
        let (ahead, behind) = if is_ahead(difference) {
            (first, second)
        } else {
            (second, first)
        };
        format!("{ahead} is ahead of {behind}")
    };
    let leads: Vec<String> = differences
        .iter()
        .filter(|difference| is_clear(difference))
        .map(lead)
        .collect();
    match (leads.len(), differences.len()) {
        (_, 0) => None,
        (0, _) => Some(format!("The data cannot tell the {nouns} apart.")),
        (clear, all) => {
            let rest = if clear < all {
                "; the data cannot tell the rest apart"
            } else {
                ""
            };
            Some(format!(
                "Among the {nouns}, and assuming no unrecorded confounding, {}{rest}.",
                list(leads, "and")
            ))
        }
    }
}
