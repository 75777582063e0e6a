//! What to do about a trial that was refused, in terms of the options and the spec.

use pwl_fqi::{Error, Unexplained};
use rewardspan_io::Source;

use crate::options::shell_word;

/// A fault that was found once the trial was being fitted.
pub(super) fn refusal(table: &Source, cause: Error) -> crate::Error {
    match way_out(&cause) {
        Some(_) => rewardspan_io::Error::invalid(table.name(), explain_trial(&cause)).into(),
        None => crate::Error::trial(table, cause),
    }
}

/// The cause of a refusal, and its way out.
pub(super) fn explain_trial(cause: &Error) -> String {
    match (cause, way_out(cause)) {
        (Error::Unexplained(_), Some(way_out)) => format!("{cause}\n{way_out}"),
        (_, Some(way_out)) => format!("{cause}. {way_out}"),
        (_, None) => cause.to_string(),
    }
}

fn way_out(cause: &Error) -> Option<String> {
    const SKIPPING: &str = "say in a spec who faces the decision, with `when`, and what the others get, with `otherwise`";
    Some(match cause {
        Error::Unexplained(unexplained) => explain_gaps(unexplained),
        Error::ActionAsFeature { .. } => {
            "In a long table, `action1` is the action at stage 1".into()
        }
        Error::RewardRepeated { column, .. } => format!(
            "To count it once, pass `--final {0}`. If it is really earned at each stage, pass `--every-stage {0}`",
            shell_word(column)
        ),
        Error::RewardOnlyAtEnd { column } => {
            format!("To count it once, pass `--final {}`", shell_word(column))
        }
        Error::NotAReward(_) => "Name one of those with `--final` or `--every-stage`".into(),
        Error::NoOtherwise { .. } => {
            "Give them in the spec, as in otherwise = [\"0\", \"0\"]".into()
        }
        Error::NothingToTest { .. } => "Give `--open` the stage that has it".into(),
        Error::FunctionOfFactor { .. } => {
            "Use the column as it is or, if it holds numbers, leave it out of `--factor`".into()
        }
        Error::Unbalanced { stage, .. } => format!(
            "Say how the arms were assigned:\n  \
             if some patients had other arms open, as responders do in a SMART, name the column that decides: `--open {stage}=COL`\n  \
             if the chances differed by patient, name the chance of the arm received: `--chance COL` (in a spec, the stage's `chance`)\n  \
             if they were not randomised, model their chances on the confounders: `--propensity COL,…`\n  \
             if all had the same chances, and this imbalance is luck: `--randomised`"
        ),
        Error::ChancesDoNotAddUp { stage, .. } => format!(
            "If some arms were closed to some patients, name the column that decides: `--open {stage}=COL`. If the chances are right as they stand, pass `--randomised`"
        ),
        Error::ChanceAndPropensity { .. } => {
            "Give it `--chance` or `--propensity`, and not both".into()
        }
        Error::NoOverlap { stage, .. } => format!(
            "Keep to the patients who could have had every arm or, if a rule closed some arms, name its column with `--open {stage}=COL`. If `--propensity` has many terms for so few patients, use fewer"
        ),
        Error::NotALastReward { .. } => "Name one of those with `--logistic` or `--linear`".into(),
        Error::TwoLinks(_) => "Keep one of `--logistic` and `--linear`".into(),
        Error::NotYesOrNo { .. } => {
            "Correct the cell, or leave the column out of `--logistic`".into()
        }
        Error::ImpossibleChances { columns, .. } => {
            let also = columns
                .get(1)
                .map(|other| format!("The same holds for `{other}`. "));
            let columns = shell_word(&columns.join(",")).to_string();
            format!(
                "{}For a logistic regression, pass `--logistic {columns}`. To keep least squares, pass `--linear {columns}`",
                also.unwrap_or_default()
            )
        }
        Error::UnknownCensoring { .. } => "If nobody was censored, pass `--censored ''`".into(),
        Error::BadEvent(_) => "Give `--event` another name, or the status of an event".into(),
        Error::UnusedFollowUp(_) => {
            "Name one among the rewards, as in `--rewards time_free,COL`".into()
        }
        Error::HorizonNotReached { reach, levels, .. } => {
            let fewer = if levels.is_empty() {
                ""
            } else {
                ", or name fewer columns with `--weight-on`"
            };
            format!("Pass `--until {reach}` or less{fewer}")
        }
        Error::Gap { .. } => {
            format!("Fill the gap or, if some patients skip a decision, {SKIPPING}")
        }
        Error::RewardAfterFinishing { .. } => {
            format!(
                "If that is their final outcome, name its column with `--final`. Otherwise {SKIPPING}"
            )
        }
        Error::Separation { .. } => {
            "Name fewer columns with `--weight-on`, or use `--missing drop`".into()
        }
        _ => return None,
    })
}

fn explain_gaps(unexplained: &Unexplained) -> String {
    let mut ways = Vec::new();
    if unexplained.early_ends > 0 {
        ways.push("Say what an early end means: `--early-end finished` (no further reward) or `--early-end dropout` (an unknown future).".to_owned());
    }
    if unexplained.dropouts + unexplained.incomplete > 0 {
        ways.push("Say what to do about those who are lost: `--missing drop` (leave them out) or `--missing weight` (weight the rest by their inverse chance of being observed).".to_owned());
    }
    if let Some(column) = unexplained
        .may_be_censored
        .as_ref()
        .filter(|_| unexplained.incomplete > 0)
    {
        ways.push(format!("If `{column}` is empty because follow-up was censored, neither is right. Describe the follow-up with `--time COL --status COL --censored CODE --until T`."));
    }
    ways.push(
        "A spec takes the same options as keys, such as `early_end` and `missing`.".to_owned(),
    );
    ways.join("\n")
}
