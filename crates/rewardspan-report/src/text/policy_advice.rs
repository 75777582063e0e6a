//! What a stored policy says of new rows.

use std::mem::discriminant;

use episode_logs::{LearnedPolicy, NoAdvice, StatePolicy};
use rewardspan_message::{Remedy, message};

use super::audit::design_name;
use super::held_out::{compare_with_clinicians, name, points, within};
use super::{Summary, Table};
use crate::wording::{count, list, list_some, percent, significant, thousands};

/// How many of the clinicians' actions are named in each row.
const CHANCES_SHOWN: usize = 3;

/// One new row.
#[derive(Debug, Clone, Copy)]
pub struct AdvisedRow<'a> {
    /// Its stay.
    pub id: &'a str,
    /// Its step, if the table has them.
    pub step: Option<&'a str>,
    /// Its state, or why it gets no advice.
    pub state: Result<&'a StatePolicy, NoAdvice<'a>>,
}

impl AdvisedRow<'_> {
    /// Why it gets no advice, if it gets none.
    pub fn withheld(&self) -> Option<String> {
        self.state.err().map(no_advice)
    }
}

fn no_advice(reason: NoAdvice) -> String {
    match reason {
        NoAdvice::UnknownState => {
            "its state is empty, or was in the log for under five patients".to_owned()
        }
        NoAdvice::LacksFeatures { missing, features } => {
            format!("it lacks {missing} of {}", count(features, "feature"))
        }
        NoAdvice::FarOutside {
            feature,
            value,
            usual,
        } => format!(
            "`{feature}` is {}, far outside the log, where it was nearly always from {}. Check its units",
            significant(value, 6),
            usual.map(|end| significant(end, 2)).join(" to ")
        ),
    }
}

/// What the audit found of a stored policy, in a few sentences.
fn audit_verdict(policy: &LearnedPolicy) -> String {
    const NOT_MARKOV: &str = "These policies' states failed the test of the Markov property, so their audit supports no claim that they help.";
    let Some(gains) = &policy.verdict.gains else {
        return match policy.verdict.is_markov {
            Some(false) => NOT_MARKOV.to_owned(),
            _ => "This file does not record whether these policies did better than the clinicians, so do not assume that they help. Audit the log again to store its verdict with them.".to_owned(),
        };
    };
    if gains.is_empty() {
        return "Their audit showed no benefit: it withheld every held-out estimate.".to_owned();
    } else if gains.iter().any(|gain| gain.distinguishable.is_none()) {
        return NOT_MARKOV.to_owned();
    }
    let figures = gains.iter().map(|gain| {
        let [estimate, _, interval] = points(&gain.estimate);
        format!(
            "{estimate} ({interval}){} under {}",
            within(gain.within),
            name(&gain.policies[0])
        )
    });
    let has_benefit = gains
        .iter()
        .any(|gain| gain.estimate.low > Some(0.0) && gain.distinguishable == Some(true));
    let mut sentences =
        Vec::from_iter((!has_benefit).then(|| "Their audit showed no benefit.".to_owned()));
    sentences.push(format!(
        "On held-out stays, the gain over the clinicians in points of survival, with its {} interval, was {}.",
        gains[0].estimate.level,
        list(figures, "and")
    ));
    sentences.extend(compare_with_clinicians(&Vec::from_iter(gains), "design"));
    let withheld = policy
        .designs
        .iter()
        .filter(|&design| gains.iter().all(|gain| gain.policies[0] != *design));
    let withheld = list(withheld.map(|design| name(design)), "and");
    sentences.extend(
        (!withheld.is_empty()).then(|| format!("The estimate was withheld for {withheld}.")),
    );
    sentences.join(" ")
}

/// Each design's action for the first `shown` rows. `unknown_levels` lists each factor's levels that the policy lacks.
pub fn policy_advice<'a>(
    policy: &LearnedPolicy,
    rows: impl ExactSizeIterator<Item = AdvisedRow<'a>> + Clone,
    unknown_levels: &[String],
    shown: usize,
) -> Summary {
    let mut summary = Summary::default();
    let refused = || rows.clone().filter_map(|row| row.state.err());
    summary.verdict(format!(
        "Applied {}, learned at γ = {}, to {}.",
        count(policy.designs.len(), "design"),
        policy.gamma,
        count(rows.len() - refused().count(), "row")
    ));
    summary.caution(audit_verdict(policy));
    let mut kinds: Vec<(NoAdvice, usize)> = Vec::new();
    for reason in refused() {
        match kinds
            .iter_mut()
            .find(|(first, _)| discriminant(first) == discriminant(&reason))
        {
            Some((_, rows)) => *rows += 1,
            None => kinds.push((reason, 1)),
        }
    }
    for (first, rows) in kinds {
        let which = if rows == 1 { "" } else { " the first" };
        summary.caution(format!(
            "There is no advice for {},{which} because {}.",
            count(rows, "row"),
            no_advice(first)
        ));
    }
    if !unknown_levels.is_empty() {
        summary.caution(format!("The log had under five patients with {}, so each counts as none of its factor's levels.", list_some(unknown_levels, 5)));
    }
    for AdvisedRow { id, step, state } in rows.clone().take(shown) {
        let step = step
            .map(|step| format!(", step {step}"))
            .unwrap_or_default();
        summary.heading(format!("Stay {id}{step}"));
        match state {
            Ok(state) => summary
                .paragraph(format!("State {}", state.name))
                .table(choices(policy, state)),
            Err(reason) => summary.paragraph(format!("No advice: {}.", no_advice(reason))),
        };
    }
    if (1..rows.len()).contains(&shown) {
        summary.paragraph(message!(
            "{} and {} give all {} rows.",
            Remedy::option("out"),
            Remedy::switch("json"),
            thousands(rows.len())
        ));
    }
    summary
}

fn choices(policy: &LearnedPolicy, state: &StatePolicy) -> Table {
    let mut chances = state.clinicians.clone();
    chances.sort_by(|a, b| b.1.total_cmp(&a.1));
    let chances = chances.iter().map(|&(action, chance)| {
        format!(
            "{} ({})",
            policy.actions[action as usize],
            percent(chance, 0)
        )
    });
    let as_clinicians = match list_some(chances, CHANCES_SHOWN) {
        chances if chances.is_empty() => "as the clinicians".to_owned(),
        chances => format!("as the clinicians: {chances}"),
    };
    let mut table = Table::new(["design", "risk flag", "action"]);
    for (design, choice) in policy.designs.iter().zip(&state.choices) {
        let action = choice
            .action
            .map_or(&as_clinicians, |action| &policy.actions[action as usize]);
        table.row([
            design_name(design).as_str(),
            choice.flag.map_or("", |flag| flag.name()),
            action,
        ]);
    }
    table
}
