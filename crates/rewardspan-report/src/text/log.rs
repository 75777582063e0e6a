//! Patient logs: what was simulated, and what an estimated model rests on.

use episode_logs::{Census, CohortSummary, Coverage, FEWEST_PATIENTS};
use sparse_rewards::StartSource;

use super::{Summary, Table};
use crate::wording::{count, significant, thousands};

/// What `simulate` wrote to `file`.
pub fn simulate(census: &Census, policy: &str, start: &StartSource, file: &str) -> Summary {
    let mut summary = Summary::default();
    let (stays, rows) = (
        count(census.stays, "simulated stay"),
        count(census.rows, "row"),
    );
    summary
        .verdict(format!(
            "Wrote {file}: {stays} in {rows}, under the policy {policy}."
        ))
        .paragraph(endings(census));
    if *start == StartSource::Uniform {
        summary.paragraph("Stays start in every live state equally often. Use `--start` or `--initial` to change that.");
    }
    summary.paragraph(format!("Next: rewardspan audit {file} --gamma 0.99"));
    summary
}

/// What `estimate` found.
pub fn estimate(found: &Coverage, measurements: Option<&CohortSummary>) -> Summary {
    let mut summary = Summary::default();
    let (states, stays) = (
        count(found.states, "state"),
        count(found.census.stays, "stay"),
    );
    summary
        .verdict(format!("Estimated a model of {states} from {stays}."))
        .append(basis(found, measurements))
        .caution("A policy looks better on the model it was learned from than it is. Audit the log itself for held-out survival.");
    summary
}

/// What a log's model rests on: its stays, and how any measurements became states and actions.
pub(crate) fn basis(found: &Coverage, measurements: Option<&CohortSummary>) -> Summary {
    let mut summary = coverage(found);
    if let Some(measurements) = measurements {
        summary
            .append(features(measurements))
            .append(doses(measurements));
    }
    summary
}

fn features(found: &CohortSummary) -> Summary {
    let mut summary = Summary::default();
    let Some((clusters, states)) = found.clusters.zip(found.states) else {
        return summary;
    };
    let mut table = Table::new(["feature", "values", "rows carried forward", "rows imputed"]);
    for feature in &found.features {
        let range = feature
            .range
            .map(|ends| ends.map(|end| significant(end, 4)).join(" to "));
        let values = range
            .or(feature.levels.map(|levels| count(levels, "level")))
            .unwrap_or_default();
        table.row([
            feature.name.clone(),
            values,
            thousands(feature.carried_forward),
            thousands(feature.imputed),
        ]);
    }
    let chosen = if found.clusters_by_default {
        ", a size chosen for this many stays; `--clusters` sets another"
    } else {
        ""
    };
    let merged = match clusters - states {
        0 => String::new(),
        _ => format!(
            " Of those, {} had {FEWEST_PATIENTS} patients and took in the rest.",
            thousands(states)
        ),
    };
    summary.heading("States from features").table(table).paragraph(format!(
        "k-means was asked for {}{chosen}.{merged} A missing value takes the last one of its stay, or else the median or the commonest level.",
        count(clusters, "state")
    ));
    summary
}

fn doses(found: &CohortSummary) -> Summary {
    let mut summary = Summary::default();
    let mut table = Table::new(["dose", "levels", "highest", "empty rows"]);
    for dose in &found.doses {
        table.row([
            dose.levels.name.clone(),
            dose.levels.labels().join(", "),
            significant(dose.highest, 4),
            thousands(dose.empty),
        ]);
    }
    if !found.doses.is_empty() {
        summary
            .heading("Actions from doses")
            .table(table)
            .paragraph("An empty dose counts as none. A level includes its upper end.");
    }
    summary
}

fn coverage(coverage: &Coverage) -> Summary {
    let (census, min_count) = (&coverage.census, coverage.estimator.min_count as usize);
    let mut table = Table::new(["in the log", "count"]);
    let rows = [
        ("rows", census.rows),
        ("stays", census.stays),
        ("patients", census.patients),
        ("survivals", census.survivals),
        ("deaths", census.deaths),
        ("censored stays", census.censored),
        ("states", coverage.states),
        ("pairs offered", coverage.pairs_offered),
        ("pairs too rare", coverage.pairs_too_rare),
        ("states that offer only logged", coverage.states_only_logged),
    ];
    for (what, number) in rows {
        table.row([what.to_owned(), thousands(number)]);
    }
    let (stays, prior) = (
        count(min_count, "stay"),
        significant(coverage.estimator.prior, 6),
    );
    let mut summary = Summary::default();
    summary.heading("Coverage").table(table).paragraph(format!(
        "A state offers each action that at least {stays} took there, and always logged, the clinicians' pooled behaviour. Each pair has {prior} pseudo-rows of that behaviour."
    ));
    if coverage.pairs_offered == 0 {
        summary.caution("No action is common enough to be offered, so there is nothing to choose. Use more stays, fewer states or a lower `--min-count`.");
    }
    summary
}

fn endings(census: &Census) -> String {
    let [survivals, deaths, censored] =
        [census.survivals, census.deaths, census.censored].map(thousands);
    format!("Survival: {survivals}. Death: {deaths}. Censored: {censored}.")
}
