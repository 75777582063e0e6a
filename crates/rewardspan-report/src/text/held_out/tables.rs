//! The tables of a log's audit.

use episode_logs::{CLINICIANS, FOLDS, HeldOut, Recurrence, STABLE_SHARE, Stability};
use sparse_rewards::Audit;

use crate::text::audit::design_name;
use crate::text::{Summary, Table};
use crate::wording::{count, fixed, list, percent, signed, thousands};

pub(crate) fn survival(audit: &Audit, held_out: &HeldOut) -> Summary {
    let mut table = Table::new([
        "policy",
        "held out",
        "std. error",
        "95% interval",
        "effective size",
        "in sample (optimistic)",
    ]);
    let designs = held_out.designs.iter().zip(&audit.designs);
    let designs = designs.map(|(design, in_sample)| {
        (
            design.name.as_str(),
            &design.survival,
            percent(in_sample.p_survival, 1),
        )
    });
    let mut withheld: Vec<(&str, Vec<String>)> = Vec::new();
    for (name, survival, in_sample) in
        designs.chain([(CLINICIANS, &held_out.clinicians, String::new())])
    {
        table.row([
            design_name(name),
            survival
                .p_survival
                .map_or("withheld".to_owned(), |chance| percent(chance, 1)),
            survival
                .standard_error
                .map(|error| percent(error, 2))
                .unwrap_or_default(),
            survival
                .interval
                .map(|range| format!("{} to {}", percent(range.low, 1), percent(range.high, 1)))
                .unwrap_or_default(),
            survival
                .effective_sample_size
                .map(|size| thousands(size.round() as usize))
                .unwrap_or_default(),
            in_sample,
        ]);
        match (survival.withheld.as_deref(), withheld.last_mut()) {
            (Some(reason), Some((last, names))) if reason == *last => names.push(design_name(name)),
            (reason, _) => withheld.extend(reason.map(|reason| (reason, vec![design_name(name)]))),
        }
    }
    let mut summary = Summary::default();
    summary.heading("Survival on held-out stays").table(table);
    for (reason, names) in withheld {
        summary.bullet(format!("Withheld for {}: {reason}.", list(names, "and")));
    }
    summary.paragraph(format!(
        "Patients are split into {FOLDS} folds, and each is scored by the policy learned from the others. That cannot correct for causes of treatment that the log does not record, or for states that leave out the patient's history."
    ));
    summary
}

pub(crate) fn differences(held_out: &HeldOut) -> Summary {
    let mut summary = Summary::default();
    if held_out.differences.is_empty() {
        return summary;
    }
    let mut table = Table::new([
        "difference",
        "points",
        "std. error",
        "95% interval",
        "told apart",
    ]);
    let points = |difference: f64| signed(100.0 * difference, 1);
    for difference in &held_out.differences {
        table.row([
            both(&difference.policies, " − "),
            points(difference.estimate),
            fixed(100.0 * difference.standard_error, 2),
            format!(
                "{} to {}",
                points(difference.interval.low),
                points(difference.interval.high)
            ),
            (if difference.distinguishable {
                "yes"
            } else {
                "no"
            })
            .to_owned(),
        ]);
    }
    summary
        .heading("Paired differences in held-out survival")
        .table(table);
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
        summary.paragraph(format!(
            "--json lists the other {}.",
            count(stable.len() - most, "stable conflict")
        ));
    }
    summary
}

/// Two policies' names, as a sentence has them.
pub(crate) fn both(designs: &[String; 2], between: &str) -> String {
    designs
        .each_ref()
        .map(|name| design_name(name))
        .join(between)
}
