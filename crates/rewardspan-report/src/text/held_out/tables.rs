//! The tables of a log's audit.

use episode_logs::{
    FOLDS, MARKOV_LEVEL, REPEATS, Recurrence, STABLE_SHARE, Stability, Survival, Validation,
};
use rewardspan_estimate::Estimate;
use rewardspan_message::{Remedy, message};

use super::names::{both, name, p_value, within};
use crate::text::{Summary, Table};
use crate::wording::{count, fixed, list, percent, signed, significant, thousands};

fn chance(chance: Option<f64>) -> String {
    chance.map(|chance| percent(chance, 1)).unwrap_or_default()
}

/// The heading of a column of intervals.
pub(super) fn interval_heading(found: &Validation) -> String {
    format!("{} interval", found.held_out.clinicians.estimate.level)
}

fn size(size: Option<f64>) -> String {
    size.map(|size| thousands(size.round() as usize))
        .unwrap_or_default()
}

/// The estimate, its standard error and its interval.
fn estimate(survival: &Survival) -> [String; 3] {
    let found = &survival.estimate;
    let interval = found
        .interval()
        .map(|ends| ends.map(|end| percent(end, 1)).join(" to "));
    [
        (found.estimate).map_or("withheld".to_owned(), |chance| percent(chance, 1)),
        (found.standard_error)
            .map(|error| percent(error, 2))
            .unwrap_or_default(),
        interval.unwrap_or_default(),
    ]
}

/// A difference of chances, its standard error and its interval, in points.
pub(crate) fn points(difference: &Estimate) -> [String; 3] {
    let found = difference.times(100.0);
    [
        found.estimate.map(|points| signed(points, 1)),
        found.standard_error.map(|error| fixed(error, 2)),
        found
            .interval()
            .map(|ends| ends.map(|end| signed(end, 1)).join(" to ")),
    ]
    .map(Option::unwrap_or_default)
}

/// A policy's name, and its steps if they are not those of the heading.
pub(crate) fn label(policy: String, steps: Option<usize>, horizon: Option<usize>) -> String {
    policy + &within(steps.filter(|_| steps != horizon))
}

/// `in_sample` has each policy's name, its survival in the estimated model, and the steps that this is within.
pub(crate) fn survival(
    found: &Validation,
    in_sample: &[(&str, f64, Option<usize>)],
    horizon: Option<usize>,
) -> Summary {
    let mut table = Table::new([
        "policy",
        "held out",
        "std. error",
        &interval_heading(found),
        "effective size",
        "in sample (optimistic)",
    ]);
    let mut withheld: Vec<(&str, Vec<String>)> = Vec::new();
    for (policy, survival) in found.held_out.survivals() {
        let in_sample =
            in_sample
                .iter()
                .find(|(name, ..)| *name == policy)
                .map(|&(_, chance, steps)| {
                    let is_whole = steps.is_none() && survival.within.is_some();
                    percent(chance, 1)
                        + &if is_whole {
                            " in the end".to_owned()
                        } else {
                            within(steps.filter(|_| steps != survival.within))
                        }
                });
        let cells = [
            size(survival.effective_sample_size),
            in_sample.unwrap_or_default(),
        ];
        table.row(
            [label(name(policy), survival.within, horizon)]
                .into_iter()
                .chain(estimate(survival))
                .chain(cells),
        );
        match (survival.estimate.withheld.as_deref(), withheld.last_mut()) {
            (Some(reason), Some((last, names))) if reason == *last => names.push(name(policy)),
            (reason, _) => withheld.extend(reason.map(|reason| (reason, vec![name(policy)]))),
        }
    }
    let mut summary = Summary::default();
    summary
        .heading(format!("Survival{} on held-out stays", within(horizon)))
        .table(table);
    for (reason, names) in withheld {
        summary.bullet(format!("Withheld for {}: {reason}.", list(names, "and")));
    }
    for (policy, support) in found
        .held_out
        .target
        .iter()
        .filter_map(|target| Some((&target.name, target.support?)))
    {
        let [followed, silent] = [support.followed, support.silent].map(|share| percent(share, 1));
        let silent = if support.silent > 0.0 {
            format!(", including {silent} at which it names no action")
        } else {
            String::new()
        };
        summary.bullet(format!(
            "The log can follow {policy} at {followed} of its expected steps{silent}. Where it cannot, or no action is named, the policy does what the clinicians did."
        ));
    }
    let learned = found.discretisation.as_ref().and_then(|found| found.states);
    let repeats = learned.map(|_| {
        format!(" Each fold learns its own states, and the whole is repeated {REPEATS} times.")
    });
    summary.paragraph(format!(
        "Patients are split into {FOLDS} folds, and each is scored by the policy learned from the others, with a doubly robust estimate.{} That cannot correct for causes of treatment that the log does not record.",
        repeats.unwrap_or_default()
    ));
    let test = &found.markov_test;
    let (result, statistic) = (
        format!(
            "χ² = {} on {} df, {}",
            fixed(test.statistic, 1),
            test.df,
            p_value(test.p)
        ),
        significant(MARKOV_LEVEL, 2),
    );
    match test.verdict() {
        None => summary.paragraph("The test of the Markov property is not made, since the stays have no past that varies."),
        Some(true) => summary.paragraph(format!("The states pass the test of the Markov property ({result}; they fail under {statistic}). That is no proof that they hold all that matters.")),
        Some(false) if !found.held_out.adjusted_for.is_empty() => summary.paragraph(format!("The states fail the test of the Markov property ({result}), so better states might give a better policy. The estimates are scored from the features and the history, and not from the states alone.")),
        Some(false) => summary.caution(format!("The states fail the test of the Markov property ({result}). The estimates are then biased, and their standard errors do not show it. States that hold more of the patient's history and condition may pass.")),
    };
    summary
}

/// How the stays end, and what the two other estimators say.
pub(crate) fn other_figures(found: &Validation, horizon: Option<usize>) -> Summary {
    let mut summary = Summary::default();
    let mut table = Table::new([
        "policy",
        "survival",
        "death",
        "neither",
        "FQE",
        "WIS",
        "WIS effective size",
    ]);
    for (policy, survival) in found
        .held_out
        .survivals()
        .filter(|(_, survival)| survival.is_given())
    {
        let (wis, fqe) = (survival.others.wis, survival.others.fqe);
        let chances = [
            survival.estimate.estimate,
            survival.p_death,
            survival.p_neither,
            fqe.p_survival,
            wis.p_survival,
        ]
        .map(chance);
        table.row(
            [label(name(policy), survival.within, horizon)]
                .into_iter()
                .chain(chances)
                .chain([size(wis.effective_sample_size)]),
        );
    }
    if found
        .held_out
        .policies()
        .any(|policy| policy.survival.is_given())
    {
        summary.heading("Held-out endings, and two other estimates of survival").table(table).paragraph(
            "FQE is fitted-Q evaluation. WIS is weighted importance sampling, which uses only the stays that follow the policy throughout. It favours short stays, and means little when they are few. Both adjust for the states alone.",
        );
    }
    summary
}

pub(crate) fn differences(found: &Validation, horizon: Option<usize>) -> Summary {
    let mut summary = Summary::default();
    if found.held_out.differences.is_empty() {
        return summary;
    }
    let mut table = Table::new([
        "difference",
        "points",
        "std. error",
        &interval_heading(found),
        "told apart",
    ]);
    for difference in &found.held_out.differences {
        let [estimate, error, interval] = points(&difference.estimate);
        table.row([
            label(
                both(&difference.policies, " − "),
                difference.within,
                horizon,
            ),
            estimate,
            error,
            interval,
            difference
                .distinguishable
                .map_or("not judged", |is_clear| if is_clear { "yes" } else { "no" })
                .to_owned(),
        ]);
    }
    summary
        .heading("Paired differences in held-out survival")
        .table(table);
    if found.held_out.differences.len() > 1 {
        let level = found.held_out.clinicians.estimate.level;
        summary.paragraph(format!("The intervals allow for several comparisons: those against the clinicians hold together at {level}, and so do the others."));
    }
    summary
}

/// Each design's held-out survival at each γ of the audit's list.
pub(crate) fn discounts(found: &Validation, horizon: Option<usize>) -> Summary {
    let mut summary = Summary::default();
    let mut table = Table::new([
        "γ",
        "design",
        "held out",
        "std. error",
        &interval_heading(found),
    ]);
    for (gamma, held_out) in &found.by_gamma {
        for design in &held_out.designs {
            let labels = [
                gamma.to_string(),
                label(name(&design.name), design.survival.within, horizon),
            ];
            table.row(labels.into_iter().chain(estimate(&design.survival)));
        }
    }
    if !found.by_gamma.is_empty() {
        summary.heading("Held-out survival against γ").table(table);
    }
    summary
}

/// The counts for each two designs, and up to `most` stable conflicts.
pub(crate) fn stability(stability: &Stability, most: usize) -> Summary {
    let mut summary = Summary::default();
    if stability.resamples == 0 {
        return summary;
    }
    let mut counts = Table::new(["designs", "conflicts", "stable", "noise"]);
    let mut stable: Vec<(&[String; 2], &Recurrence)> = Vec::new();
    for pair in &stability.pairs {
        counts.row([
            both(&pair.designs, " and "),
            thousands(pair.conflicts.len()),
            thousands(pair.stable),
            thousands(pair.noise),
        ]);
        stable.extend(
            pair.conflicts
                .iter()
                .filter(|conflict| conflict.stable)
                .map(|conflict| (&pair.designs, conflict)),
        );
    }
    let (share, resamples) = (
        percent(STABLE_SHARE, 0),
        count(stability.resamples, "resample"),
    );
    summary.heading("Stable conflicts and noise").table(counts).paragraph(format!(
        "A conflict is stable if it comes back in at least {share} of {resamples} of the patients. The rest may be noise."
    ));
    stable.sort_by(|(_, a), (_, b)| b.share.total_cmp(&a.share));
    let mut table = Table::new(["state", "designs", "their actions", "comes back"]);
    for (designs, conflict) in stable.iter().take(most) {
        table.row([
            conflict.state.clone(),
            both(designs, " and "),
            conflict.actions.join(" and "),
            percent(conflict.share, 0),
        ]);
    }
    if !stable.is_empty() {
        summary.table(table.sortable());
    }
    if stable.len() > most {
        summary.paragraph(message!(
            "{} lists the other {}.",
            Remedy::switch("json"),
            count(stable.len() - most, "stable conflict")
        ));
    }
    summary
}
