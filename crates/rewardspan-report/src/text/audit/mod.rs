//! The summary of an audit.

pub(crate) mod every_gamma;
mod tables;
mod verdict;

use episode_logs::Validation;
use mdp_core::Discount;
use rewardspan_message::{Message, Remedy, message};
use sparse_rewards::{Audit, OWN_DESIGN, StartSource};

pub(crate) use tables::{conflicts, designs, discounts, pairs};
pub(crate) use verdict::verdict;

use super::Summary;
use crate::wording::{count, list_some, percent, significant};

/// How many conflicts a terminal shows, in brief and in full.
const CONFLICTS_SHOWN: [usize; 2] = [3, 8];
/// How many states of a trap, or dead ends, it names.
const STATES_SHOWN: usize = 8;

/// The answer in a sentence, then the assumptions, each design's figures and the conflicts.
pub fn audit(audit: &Audit) -> Summary {
    let mut summary = Summary::default();
    if let Some(found) = &audit.every_gamma {
        summary
            .verdict(every_gamma::verdict(found))
            .append(every_gamma::overview(found));
        summary.detail(every_gamma::knots(found, usize::MAX));
    }
    let mut terms = Summary::default();
    terms.paragraph(key(audit));
    summary
        .verdict(verdict(audit))
        .detail(terms)
        .append(findings(audit, None));
    summary
}

/// All that follows the answer. A log's `validation` says how much each finding rests on. In brief, the
/// conflicts give way to the tables of several γ.
pub(super) fn findings(audit: &Audit, validation: Option<&Validation>) -> Summary {
    let [few, more] = CONFLICTS_SHOWN.map(|most| conflicts(audit, validation, most));
    let has_room = audit.by_gamma.is_empty() && audit.every_gamma.is_none();
    let mut summary = Summary::default();
    summary
        .append(assumptions(audit))
        .append(designs(audit, None))
        .append(discounts(&audit.by_gamma))
        .detail(pairs(audit))
        .abridged(if has_room { few } else { Summary::default() }, more)
        .detail(dead_ends(audit, validation, STATES_SHOWN));
    summary
}

/// Each assumption, with the witness against it if it fails.
pub(crate) fn assumptions(audit: &Audit) -> Summary {
    let found = &audit.assumptions;
    let rewarded = found.rewarded_transition.as_ref().map(|step| {
        let reward = significant(step.reward, 6);
        let pays = format!(
            "{} pays {reward} for going from state {} to {}",
            step.action, step.state, step.next_state
        );
        match &step.design {
            None => format!("Action {pays}"),
            Some(design) => format!(
                "In {design}, action {pays}, which does not fit one reward for survival and one for death"
            ),
        }
    });
    let unending = match audit.horizon {
        _ if found.absorption => None,
        _ if let Some(ending) = &found.other_ending => Some(format!(
            "Some stays end in {ending}, which is neither survival nor death"
        )),
        Some(horizon) if found.trap.is_empty() => Some(format!(
            "Some stays are cut off after {}",
            count(horizon.get(), "step")
        )),
        _ => {
            let states = if found.trap.len() == 1 {
                "state"
            } else {
                "the states"
            };
            Some(format!(
                "A policy can stay forever in a trap: {states} {}",
                list_some(&found.trap, STATES_SHOWN)
            ))
        }
    };
    let discounted = (!found.undiscounted).then(|| {
        format!(
            "With γ = {}, a later outcome counts for less",
            gamma(audit.gamma)
        )
    });
    let mut summary = Summary::default();
    summary.heading("Assumptions");
    for (name, witness) in [
        ("Terminal-only rewards", rewarded),
        ("Guaranteed absorption", unending),
        ("No discounting", discounted),
    ] {
        summary.bullet(witness.map_or_else(
            || format!("{name}: holds."),
            |witness| format!("{name}: fails. {witness}."),
        ));
    }
    summary
}

/// The dead ends, if there are any, with the names of the first `most`.
pub(crate) fn dead_ends(audit: &Audit, validation: Option<&Validation>, most: usize) -> Summary {
    if let Some(found) = validation {
        return super::held_out::dead_ends(audit, found, most);
    }
    let mut summary = Summary::default();
    if audit.dead_ends > 0 {
        let shown = &audit.dead_end_states[..audit.dead_end_states.len().min(most)];
        let rest = if audit.dead_ends > shown.len() {
            ", among others"
        } else {
            ""
        };
        let (states, names) = (count(audit.dead_ends, "state"), shown.join(", "));
        summary.heading("Dead ends").paragraph(format!(
            "Every policy ends in death from {states}: {names}{rest}."
        ));
    }
    summary
}

/// The sentence that says where figures are measured from.
pub(crate) fn start(source: &StartSource, states: usize) -> Message {
    match source {
        StartSource::Uniform => message!(
            "No start was given, so patients start uniformly over the {}; {} or {} sets one.",
            count(states, "live state"),
            Remedy::option("start"),
            Remedy::option("initial")
        ),
        StartSource::Model => "Patients start as the model says.".into(),
        StartSource::State(state) => message!("Patients start in state {state}."),
        StartSource::Given => message!("Patients start as {} says.", Remedy::option("initial")),
    }
}

/// The sentence that says how many actions are not allowed, with a space before it, if any are not.
pub(crate) fn forbidden(pairs: usize) -> String {
    match pairs {
        0 => String::new(),
        _ => format!(
            " Only allowed actions are chosen, which leaves out {}.",
            count(pairs, "state-action pair")
        ),
    }
}

/// The terms that an audit uses from its first sentence on.
pub(crate) fn key(audit: &Audit) -> String {
    format!(
        "{} A design may have several optimal policies. It is shown with the one that saves most, and \
         its worst tie is the survival of the one that saves fewest.",
        design_key(audit.designs.iter().map(|design| &*design.name))
    )
}

/// What the names of some designs stand for.
pub(crate) fn design_key<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let usual = "A design is a reward for each outcome. Survival-only pays +1 for survival, death-only pays −1 for death, and mixed pays both.";
    if names.any(|name| name == OWN_DESIGN) {
        format!("{usual} Own is the reward that came with the model.")
    } else {
        usual.into()
    }
}

/// γ as it was given: `0.99`, or `1/1.03` where that is much the shorter.
pub(crate) fn gamma(discount: Discount) -> String {
    let (plain, inverse) = (
        discount.to_string(),
        significant(discount.get().recip(), 14),
    );
    if plain.len() > 14 && inverse.len() < 10 {
        format!("1/{inverse}")
    } else {
        plain
    }
}

/// A chance as a percentage, which never rounds to 0 or 100 unless it is that.
pub(crate) fn chance(chance: f64) -> String {
    match chance {
        1e-12..5e-5 => "<0.01%".into(),
        0.99995..0.999_999_999_999 => ">99.99%".into(),
        _ => percent(chance, 2),
    }
}

/// What a sentence calls a design.
pub(crate) fn design_name(name: &str) -> String {
    match name {
        "survival" | "death" => format!("{name}-only"),
        _ => name.into(),
    }
}
