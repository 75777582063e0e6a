//! Patient logs: what was simulated, and what an estimated model rests on.

use episode_logs::{Census, CohortSummary, Coverage, FEWEST_PATIENTS, OutcomeCode, Reading};
use rewardspan_message::{Remedy, message};
use sparse_rewards::StartSource;

use super::{Summary, Table};
use crate::wording::{count, list, significant, thousands};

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
        summary.paragraph(message!(
            "Stays start in every live state equally often. Use {} or {} to change that.",
            Remedy::option("start"),
            Remedy::option("initial")
        ));
    }
    summary.paragraph(format!("Next: rewardspan audit {file} --gamma 0.99"));
    summary
}

/// What `estimate` found.
pub fn estimate(
    found: &Coverage,
    reading: Option<&Reading>,
    measurements: Option<&CohortSummary>,
) -> Summary {
    let mut summary = Summary::default();
    let (states, stays) = (
        count(found.states, "state"),
        count(found.census.stays, "stay"),
    );
    summary
        .verdict(format!("Estimated a model of {states} from {stays}."))
        .paragraph(what_was_read(&found.census, reading))
        .append(basis(found, measurements))
        .caution("A policy looks better on the model it was learned from than it is. Audit the log itself for held-out survival.");
    summary
}

/// Who counts, and what each code of the outcome was taken for.
pub(crate) fn what_was_read(census: &Census, reading: Option<&Reading>) -> String {
    let (stays, rows) = (count(census.stays, "stay"), count(census.rows, "row"));
    let Some(Reading {
        patient_column,
        outcome_column,
        codes,
    }) = reading
    else {
        return format!("The log has {stays} in {rows}. {}", endings(census));
    };
    let patients = match patient_column {
        Some(column) => format!(
            "By `{column}`, they are those of {}.",
            count(census.patients, "patient")
        ),
        None => "Each counts as a patient of its own.".to_owned(),
    };
    let code = |OutcomeCode {
                    code,
                    meaning,
                    stays,
                }: &OutcomeCode| {
        let meaning = meaning.map_or("censored", |outcome| outcome.name());
        let stays = count(*stays, "stay");
        match code {
            Some(code) if code.eq_ignore_ascii_case(meaning) => format!("`{code}` ends {stays}"),
            Some(code) => format!("`{code}` means {meaning} ({stays})"),
            None => format!("an empty cell means {meaning} ({stays})"),
        }
    };
    format!(
        "Read {stays} in {rows}. {patients} In `{outcome_column}`, {}.",
        list(codes.iter().map(code), "and")
    )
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
    if found.features.is_empty() {
        return summary;
    }
    let mut table = Table::new(["feature", "values", "rows carried forward", "rows imputed"]);
    for feature in &found.features {
        let range = feature
            .range
            .map(|ends| ends.map(|end| significant(end, 2)).join(" to "));
        let values = range
            .or(feature.levels.map(|levels| count(levels, "level")))
            .unwrap_or_else(|| format!("left out: under {FEWEST_PATIENTS} patients"));
        table.row([
            feature.name.clone(),
            values,
            thousands(feature.carried_forward),
            thousands(feature.imputed),
        ]);
    }
    let filled = format!(
        "A missing value takes the last one of its stay, or else the median or the commonest level. A range ends at the values that {FEWEST_PATIENTS} patients reach, rounded."
    );
    let Some((clusters, states)) = found.clusters.zip(found.states) else {
        summary
            .heading("Features")
            .table(table)
            .paragraph(format!("The states are the log's own. {filled}"));
        return summary;
    };
    let chosen = (found.clusters_by_default).then(|| {
        message!(
            ", a size chosen for this many stays; {} sets another",
            Remedy::option("clusters")
        )
    });
    let merged = (states < clusters).then(|| {
        format!(
            " Of those, {} had {FEWEST_PATIENTS} patients and took in the rest.",
            thousands(states)
        )
    });
    summary.heading("States from features").table(table).paragraph(message!(
        "k-means was asked for {}{}.{} A feature has more say in them the more it tells of the outcome and of the treatment. {filled}",
        count(clusters, "state"),
        chosen,
        merged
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
            dose.highest.map_or_else(
                || format!("under {FEWEST_PATIENTS} patients"),
                |highest| significant(highest, 2),
            ),
            thousands(dose.empty),
        ]);
    }
    if !found.doses.is_empty() {
        summary
            .heading("Actions from doses")
            .table(table)
            .paragraph(format!("An empty dose counts as none. A level includes its upper end. The highest dose is the one that {FEWEST_PATIENTS} patients reach, rounded."));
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
        summary.caution(message!(
"No action is common enough to be offered, so there is nothing to choose. Use more stays, fewer states or a lower {}.",
Remedy::option("min_count")
));
    }
    summary
}

fn endings(census: &Census) -> String {
    let [survivals, deaths, censored] =
        [census.survivals, census.deaths, census.censored].map(thousands);
    format!("Survival: {survivals}. Death: {deaths}. Censored: {censored}.")
}
