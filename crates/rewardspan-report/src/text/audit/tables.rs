//! The tables of an audit's summary.

use episode_logs::Validation;
use rewardspan_message::message;
use sparse_rewards::{AtDiscount, Audit, PolicyAudit};

use super::{chance, design_name, forbidden, gamma, start};
use crate::text::held_out::firmness;
use crate::text::{Summary, Table};
use crate::wording::{count, fixed, significant, thousands};

/// A difference of chances or values that is smaller than this is the arithmetic's rounding.
const ROUNDING: f64 = 1e-12;

/// Each design's figures from the start, and those of a given policy and of a `baseline`.
pub(crate) fn designs(audit: &Audit, baseline: Option<&PolicyAudit>) -> Summary {
    let horizon = audit
        .horizon
        .map(|horizon| format!(", within {}", count(horizon.get(), "step")))
        .unwrap_or_default();
    let bound = audit
        .designs
        .iter()
        .map(|design| design.error_bound)
        .fold(0.0, f64::max);
    let mut summary = Summary::default();
    // Rounding to one digit may go down by a third, and a bound must not.
    let note = message!(
        "{}{} Values are proved to within {}.",
        start(&audit.start, audit.states),
        forbidden(audit.forbidden_pairs),
        significant(1.5 * bound, 1)
    );
    summary
        .heading(format!("Designs at γ = {}{horizon}", gamma(audit.gamma)))
        .table(designs_table(audit, baseline))
        .paragraph(note);
    if let Some(policy) = &audit.policy {
        summary.paragraph(policy_values(policy));
    }
    summary
}

fn designs_table(audit: &Audit, baseline: Option<&PolicyAudit>) -> Table {
    let steps = |steps: Option<f64>| steps.map_or("∞".into(), |steps| significant(steps, 4));
    let mut table = Table::new([
        "design",
        "value",
        "survival",
        "death",
        "neither",
        "steps",
        "worst tie",
    ]);
    for design in &audit.designs {
        let [survival, death, neither, worst] = [
            design.p_survival,
            design.p_death,
            design.p_neither,
            design.p_survival_worst_tie,
        ]
        .map(chance);
        table.row([
            design_name(&design.name),
            significant(unless_within(design.value, design.error_bound), 6),
            survival,
            death,
            neither,
            steps(design.expected_steps),
            worst,
        ]);
    }
    for policy in audit.policy.iter().chain(baseline) {
        let [survival, death, neither] =
            [policy.p_survival, policy.p_death, policy.p_neither].map(chance);
        table.row([
            format!("policy: {}", policy.name),
            String::new(),
            survival,
            death,
            neither,
            steps(policy.expected_steps),
        ]);
    }
    table
}

/// A number, or 0 if it is no larger than its own error.
fn unless_within(number: f64, error: f64) -> f64 {
    if number.abs() <= error { 0.0 } else { number }
}

/// A count of visits or of points, whose digits mean nothing to a reader once it is tiny.
fn amount(number: Option<f64>) -> String {
    match number.map(|number| unless_within(number, 100.0 * ROUNDING)) {
        None => "unknown".into(),
        Some(tiny) if tiny != 0.0 && tiny.abs() < 1e-4 => "<0.0001".into(),
        Some(number) => significant(number, 3),
    }
}

fn policy_values(policy: &PolicyAudit) -> String {
    let values = policy
        .values
        .iter()
        .map(|(name, value)| format!("{} {}", design_name(name), significant(*value, 6)));
    let [sum, difference] = [policy.gaps.sum_gap, policy.gaps.difference_gap]
        .map(|gap| significant(unless_within(gap, ROUNDING), 3));
    format!(
        "The values of policy {} are: {}. Over all states, V₊ + V₋ is off V± by at most {sum}, and V₊ − V₋ is off 1 by at most {difference}.",
        policy.name,
        values.collect::<Vec<_>>().join(", ")
    )
}

/// Each design's survival against γ.
pub(crate) fn discounts(by_gamma: &[AtDiscount]) -> Summary {
    let mut summary = Summary::default();
    let Some(first) = by_gamma.first() else {
        return summary;
    };
    let names = first.designs.iter().map(|design| design_name(&design.name));
    let mut table = Table::new(
        ["γ".into()]
            .into_iter()
            .chain(names)
            .chain(["survival–death conflicts".into()]),
    );
    for at in by_gamma {
        let chances = at.designs.iter().map(|design| chance(design.p_survival));
        table.row(
            [at.gamma.to_string()]
                .into_iter()
                .chain(chances)
                .chain([thousands(at.pairs[0].conflicts)]),
        );
    }
    summary.heading("Survival against γ").table(table);
    summary
}

/// In how many states each two designs disagree.
pub(crate) fn pairs(audit: &Audit) -> Summary {
    let mut summary = Summary::default();
    if audit.differing_states > 0 {
        let mut table = Table::new(["designs", "conflicts", "set differences"]);
        for pair in &audit.pairs {
            let [first, second] = pair.designs.each_ref().map(|name| design_name(name));
            table.row([
                format!("{first} and {second}"),
                thousands(pair.conflicts),
                thousands(pair.set_differences),
            ]);
        }
        summary.heading("States where designs disagree").table(table).paragraph(
            "In a conflict, two designs share no optimal action. In a set difference, their optimal actions are not all the same.",
        );
    }
    for split in audit
        .survival_gaps
        .iter()
        .filter(|split| split.in_ties.abs() >= 5e-5)
    {
        let [better, worse] = split.designs.each_ref().map(|name| design_name(name));
        let [gap, in_conflicts, in_ties] =
            [split.gap, split.in_conflicts, split.in_ties].map(|share| fixed(100.0 * share, 2));
        summary.bullet(format!(
            "Against {better}, {worse} loses {gap} points: {in_conflicts} in conflicts, and {in_ties} \
             where they share an optimal action but report different ones."
        ));
    }
    summary
}

/// The `most` conflicts that cost the most survival, with each design's action. A log's `validation`
/// marks those that may be noise.
pub(crate) fn conflicts(audit: &Audit, validation: Option<&Validation>, most: usize) -> Summary {
    let mut summary = Summary::default();
    if audit.top_conflicts.is_empty() {
        return summary;
    }
    let names = audit.designs.iter().map(|design| design_name(&design.name));
    let (firmness, mut are_all_noise) = (validation.map(firmness), validation.is_some());
    let titles = ["state"].into_iter().chain(validation.map(|_| "evidence"));
    let titles = titles.chain(["visits", "points lost", "by"]);
    let mut table = Table::new(titles.map(String::from).chain(names));
    for conflict in audit.top_conflicts.iter().take(most) {
        let is_stable = firmness.as_ref().map(|is_stable| is_stable(conflict));
        are_all_noise &= is_stable == Some(Some(false));
        let evidence = is_stable.map(|is_stable| match is_stable {
            Some(true) => "stable".to_owned(),
            Some(false) => "may be noise".to_owned(),
            None => "not tested".to_owned(),
        });
        let [visits, lost] =
            [conflict.visits, conflict.cost().map(|cost| 100.0 * cost)].map(amount);
        let figures = [visits, lost, design_name(&conflict.designs[1])];
        let cells = [&conflict.state]
            .into_iter()
            .chain(&evidence)
            .chain(&figures);
        table.row(cells.chain(&conflict.actions));
    }
    summary.heading(match are_all_noise {
        true => "The largest conflicts, all of which may be noise",
        false => "Conflicts that matter most",
    });
    summary.table(table.sortable()).paragraph(
        "Points of survival lost are a design's visits for each patient, times what its action there gives up against a \
         design that saves more. The last columns give each design's action.",
    );
    let mut shown = audit.top_conflicts.iter().take(most);
    if shown.any(|conflict| conflict.cost().is_some_and(|cost| cost <= -1e-6)) {
        summary.paragraph(
            "A negative loss is a gain: in that state, the design that saves fewer in all has the better action.",
        );
    }
    summary
}
