//! What a stored policy says of new rows.

use episode_logs::{LearnedPolicy, StatePolicy};

use super::audit::design_name;
use super::{Summary, Table};
use crate::wording::{count, list_some, percent, thousands};

/// How many of the clinicians' actions are named in each row.
const CHANCES_SHOWN: usize = 3;

/// One new row.
#[derive(Debug, Clone, Copy)]
pub struct AdvisedRow<'a> {
    /// Its stay.
    pub id: &'a str,
    /// Its step, if the table has them.
    pub step: Option<&'a str>,
    /// Its state, unless the policy does not have it.
    pub state: Option<&'a StatePolicy>,
}

/// Each design's action for the first `shown` rows. `unknown_levels` lists each factor's levels that the policy lacks.
pub fn policy_advice<'a>(
    policy: &LearnedPolicy,
    rows: impl ExactSizeIterator<Item = AdvisedRow<'a>> + Clone,
    unknown_levels: &[String],
    shown: usize,
) -> Summary {
    let mut summary = Summary::default();
    let unknown = rows.clone().filter(|row| row.state.is_none()).count();
    summary.verdict(format!(
        "Applied {}, learned at γ = {}, to {}.",
        count(policy.designs.len(), "design"),
        policy.gamma,
        count(rows.len() - unknown, "row")
    ));
    summary.caution(match policy.is_markov {
        true => "These policies were learned from a log, and assume no unrecorded confounding. Their audit says whether any did better than the clinicians.",
        false => "These policies' states failed the test of the Markov property, so their audit supports no claim that they help.",
    });
    if unknown > 0 {
        summary.caution(format!("There is no advice for {}, whose state is empty, or was in the log for under five patients.", count(unknown, "row")));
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
            Some(state) => summary
                .paragraph(format!("State {}", state.name))
                .table(choices(policy, state)),
            None => summary.paragraph("Its state is not known."),
        };
    }
    if (1..rows.len()).contains(&shown) {
        summary.paragraph(format!(
            "`--out` and `--json` give all {} rows.",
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
    let as_clinicians = format!("as the clinicians: {}", list_some(chances, CHANCES_SHOWN));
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
