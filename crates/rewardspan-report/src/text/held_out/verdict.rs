//! A log's answer: held-out survival, and which policies the data can tell apart.

use episode_logs::{CLINICIANS, Difference, HeldOut, Survival};

use crate::text::audit::design_name;
use crate::wording::{list, percent};

pub(crate) fn verdict(held_out: &HeldOut) -> String {
    let shown = |survival: &Survival| survival.p_survival.map(|chance| percent(chance, 1));
    let designs = held_out.designs.iter();
    let figures: Vec<String> = designs
        .clone()
        .filter_map(|d| {
            Some(format!(
                "{} under {}",
                shown(&d.survival)?,
                design_name(&d.name)
            ))
        })
        .collect();
    if figures.is_empty() {
        let reason = designs
            .flat_map(|design| design.survival.withheld.as_deref())
            .next();
        return format!(
            "Held-out survival is withheld, because {}.",
            reason.unwrap_or_default()
        );
    }
    let beside =
        shown(&held_out.clinicians).map(|chance| format!(", beside {chance} under the clinicians"));
    let mut sentences = vec![format!(
        "On held-out stays, survival is {}{}.",
        list(figures, "and"),
        beside.unwrap_or_default()
    )];
    let (against_clinicians, among_designs): (Vec<_>, Vec<_>) = held_out
        .differences
        .iter()
        .partition(|difference| difference.policies[1] == CLINICIANS);
    sentences.extend(compare_with_clinicians(&against_clinicians));
    sentences.extend(compare_designs(&among_designs));
    sentences.join(" ")
}

fn compare_with_clinicians(differences: &[&Difference]) -> Vec<String> {
    let sentence = |opening: &str, all: &str, conjunction, applies: fn(&Difference) -> bool| {
        let found = differences.iter().filter(|difference| applies(difference));
        let names: Vec<String> = found.map(|d| design_name(&d.policies[0])).collect();
        match names.len() {
            0 => None,
            n if n > 2 && n == differences.len() => Some(format!("{opening} {all} design.")),
            _ => Some(format!("{opening} {}.", list(names, conjunction))),
        }
    };
    let higher = "Survival is higher than the clinicians' under";
    let lower = "Survival is lower than the clinicians' under";
    let alike = "The data cannot tell the clinicians apart from";
    let sentences = [
        sentence(higher, "every", "and", |d| {
            d.distinguishable && d.estimate >= 0.0
        }),
        sentence(lower, "every", "and", |d| {
            d.distinguishable && d.estimate < 0.0
        }),
        sentence(alike, "any", "or", |d| !d.distinguishable),
    ];
    sentences.into_iter().flatten().collect()
}

fn compare_designs(differences: &[&Difference]) -> Option<String> {
    let lead = |difference: &&Difference| {
        let [first, second] = difference.policies.each_ref().map(|name| design_name(name));
        let (ahead, behind) = if difference.estimate > 0.0 {
            (first, second)
        } else {
            (second, first)
        };
        format!("{ahead} is ahead of {behind}")
    };
    let leads: Vec<String> = differences
        .iter()
        .filter(|difference| difference.distinguishable)
        .map(lead)
        .collect();
    match (leads.len(), differences.len()) {
        (_, 0) => None,
        (0, _) => Some("The data cannot tell the designs apart.".to_owned()),
        (clear, all) => {
            let rest = if clear < all {
                "; the data cannot tell the rest apart"
            } else {
                ""
            };
            Some(format!("Among the designs, {}{rest}.", list(leads, "and")))
        }
    }
}
