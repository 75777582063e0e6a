//! The page of an audit.

use std::iter::zip;

use episode_logs::Validation;
use rewardspan_message::{Remedy, message};
use sparse_rewards::{AtDiscount, Audit, MOST_CONFLICTS, PolicyAudit, SAME_SURVIVAL};

use super::{Page, every_gamma, held_out, identity_figures};
use crate::plot::{Axis, Bars, Chart, Figure, Ink, Segment};
use crate::text::audit::{self as text, chance, design_name};
use crate::wording::{count, list, thousands};

/// What an audit's page sets beside the audit itself.
#[derive(Debug, Default)]
pub struct Comparisons {
    /// The designs at several γ, ascending.
    pub discounts: Vec<AtDiscount>,
    /// A fixed policy to compare with, such as the clinicians', besides any in the audit.
    pub baseline: Option<PolicyAudit>,
}

impl Comparisons {
    fn policies<'a>(&'a self, audit: &'a Audit) -> impl Iterator<Item = &'a PolicyAudit> {
        audit.policy.iter().chain(&self.baseline)
    }
}

/// The page of an audit. That of a patient log leads with its `validation`.
pub fn audit(audit: &Audit, beside: &Comparisons, validation: Option<&Validation>) -> Page {
    let mut page = Page::new("Audit of reward designs");
    if let Some(found) = &audit.every_gamma {
        every_gamma::open(&mut page, found);
        page.heading(&format!("In detail, at γ = {}", text::gamma(audit.gamma)));
    }
    match validation {
        Some(found) => held_out::open_audit(&mut page, audit, found),
        None => {
            _ = page
                .verdict(text::verdict(audit))
                .paragraph(text::key(audit))
        }
    }
    page.summary(text::assumptions(audit));
    page.summary(text::designs(audit, beside.baseline.as_ref()));
    page.figures(
        [outcomes(audit, beside)]
            .into_iter()
            .chain(against_gamma(beside)),
    );
    page.summary(text::discounts(&beside.discounts));
    add_identities(&mut page, audit, beside);
    page.summary(text::pairs(audit));
    page.summary(text::conflicts(audit, validation, MOST_CONFLICTS));
    if audit.conflict_states > audit.top_conflicts.len() {
        let (shown, all) = (
            audit.top_conflicts.len(),
            count(audit.conflict_states, "state"),
        );
        page.paragraph(message!(
            "Of {all} with a conflict, these are the {shown} that cost most. {} writes every state.",
            Remedy::option("out")
        ));
    }
    page.summary(text::dead_ends(
        audit,
        validation,
        audit.dead_end_states.len(),
    ));
    if audit.dead_ends == 0 {
        page.heading("Dead ends").paragraph(
            "There are none: from every state, some policy has a chance of avoiding death.",
        );
    }
    if let Some(found) = &audit.every_gamma {
        every_gamma::add_knots(&mut page, found);
    }
    page
}

fn outcomes(audit: &Audit, beside: &Comparisons) -> Figure {
    let keys = [
        ("survival", Ink::nth(0)),
        ("death", Ink::nth(1)),
        ("neither", Ink::REFERENCE),
    ];
    let mut bars = Bars::new(Axis::percent("patients").between(0.0, 1.0), "policy");
    keys.iter().for_each(|&(name, ink)| bars.key(name, ink));
    let designs = audit
        .designs
        .iter()
        .map(|d| (design_name(&d.name), [d.p_survival, d.p_death, d.p_neither]));
    let policies = beside
        .policies(audit)
        .map(|p| (p.name.clone(), [p.p_survival, p.p_death, p.p_neither]));
    for (name, shares) in designs.chain(policies) {
        let mut end = 0.0;
        let segment = |(share, (_, ink)): (f64, (_, Ink))| {
            end += share;
            (share > 1e-12).then(|| Segment {
                from: end - share,
                to: end,
                text: chance(share),
                ink,
            })
        };
        bars.bar(&name, shares.into_iter().zip(keys).filter_map(segment));
    }
    bars.draw().captioned(
        format!("How stays end, at γ = {}", text::gamma(audit.gamma)),
        "From the left: patients who survive, who die, and whose stay does not end.",
    )
}

fn against_gamma(beside: &Comparisons) -> Option<Figure> {
    let [first, _, ..] = &beside.discounts[..] else {
        return None;
    };
    let mut chart = Chart::new(
        Axis::new("γ, the discount factor"),
        Axis::percent("patients who survive"),
    );
    let curve = |i: usize| {
        let point = |at: &AtDiscount| (at.gamma.get(), at.designs[i].p_survival);
        beside.discounts.iter().map(point).collect::<Vec<_>>()
    };
    // A line that lies on an earlier one would hide it, so they share one entry in the key.
    let is_same = |a, b| zip(curve(a), curve(b)).all(|(a, b)| (a.1 - b.1).abs() <= SAME_SURVIVAL);
    let all = 0..first.designs.len();
    for i in all
        .clone()
        .filter(|&i| !(0..i).any(|earlier| is_same(earlier, i)))
    {
        let same = all.clone().filter(|&other| is_same(i, other));
        let names = same.map(|other| design_name(&first.designs[other].name));
        chart.marked_line(&list(names, "and"), Ink::nth(i), &curve(i));
    }
    Some(chart.draw().captioned(
        "Survival against γ",
        "Each marker is an exact solve. Where the lines part, the design changes how many survive.",
    ))
}

fn add_identities(page: &mut Page, audit: &Audit, beside: &Comparisons) {
    let optimal = audit.usual().map(|design| &design.solution.q[..]);
    page.heading("The identities between the designs").paragraph(format!(
        "Under the three assumptions, Q₊ − Q₋ = 1 and Q₊ + Q₋ = Q± for every policy. The plots hold \
         all {} state-action pairs, and draw those on one spot as one dot.",
        thousands(optimal[0].len())
    ));
    let fixed = beside.policies(audit).next().map(|policy| {
        let q = [0, 1, 2].map(|design| &policy.evaluations[design].q[..]);
        identity_figures(&format!("policy: {}", policy.name), q)
    });
    let optimal = identity_figures("optimal policies", optimal);
    page.figures(optimal.into_iter().chain(fixed.into_iter().flatten()));
}
