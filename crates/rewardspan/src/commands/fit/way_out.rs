//! What to do about a trial that was refused, in terms of the options and the spec.

use pwl_fqi::{Error, Unexplained};
use rewardspan_io::Source;
use rewardspan_message::{Message, Remedy, message};

use super::doubts::doubt;

/// A fault that was found once the trial was being fitted.
pub(super) fn refusal(table: &Source, cause: Error) -> crate::Error {
    match cause {
        Error::Stopped(stopped) => stopped.into(),
        cause => rewardspan_io::Error::invalid(table.name(), explain_trial(&cause)).into(),
    }
}

/// The cause of a refusal, and its way out.
pub(crate) fn explain_trial(cause: &Error) -> Message {
    match cause {
        Error::Suspect(suspicion) => doubt(suspicion).into(),
        Error::Unexplained(unexplained) => message!("{cause}\n{}", explain_gaps(unexplained)),
        _ => message!(
            "{cause}{}",
            way_out(cause).map(|way_out| message!(". {}", way_out))
        ),
    }
}

/// The options that together describe follow-up.
pub(super) fn follow_up() -> Remedy {
    let columns = Remedy::word("time", "COL").and(Remedy::word("status", "COL"));
    columns
        .and(Remedy::word("censored", "CODE"))
        .and(Remedy::word("until", "T"))
}

fn way_out(cause: &Error) -> Option<Message> {
    const SKIPPING: &str = "say in a spec who faces the decision, with `when`, and what the others get, with `otherwise`";
    let option = Remedy::option;
    Some(match cause {
        Error::ActionAsFeature { .. } => {
            "In a long table, `action1` is the action at stage 1".into()
        }
        Error::NotAReward(_) => message!(
            "Name one of those with {} or {}",
            option("final"),
            option("every_stage")
        ),
        Error::NoOtherwise { .. } => {
            "Give them in the spec, as in otherwise = [\"0\", \"0\"]".into()
        }
        Error::NothingToTest { .. } => message!("Give {} the stage that has it", option("open")),
        Error::FunctionOfFactor { .. } => message!(
            "Use the column as it is or, if it holds numbers, leave it out of {}",
            option("factor")
        ),
        Error::ChanceAndPropensity { .. } => message!(
            "Give it {} or {}, and not both",
            option("chance"),
            option("propensity")
        ),
        Error::NotALastReward { .. } => message!(
            "Name one of those with {} or {}",
            option("logistic"),
            option("linear")
        ),
        Error::TwoLinks(_) => message!(
            "Keep one of {} and {}",
            option("logistic"),
            option("linear")
        ),
        Error::NotYesOrNo { .. } => message!(
            "Correct the cell, or leave the column out of {}",
            option("logistic")
        ),
        Error::WorthIsFitted { name, .. } => {
            message!("Pass {} to `fit`", Remedy::keyed("worth", name, ["X"]))
        }
        Error::UnitCount { .. } => message!(
            "Write them as in {}",
            Remedy::list("units", ["weeks", "points"])
        ),
        Error::ThinlyReported(_) => {
            message!("Leave it out of {}, or use fewer features", option("also"))
        }
        Error::UnknownCensoring { .. } => message!(
            "If nobody was censored, pass {}",
            Remedy::word("censored", "")
        ),
        Error::BadEvent(_) => message!(
            "Give {} another name, or the status of an event",
            option("event")
        ),
        Error::NobodyDead => message!("Add {}", Remedy::keyed("dead", "COL", ["CODE"])),
        Error::UnusedFollowUp(rewards) => message!(
            "Name one among the rewards, as in {}",
            Remedy::list("rewards", [rewards[0].as_str(), "COL"])
        ),
        Error::HorizonNotReached { reach, levels, .. } => message!(
            "Pass {} or less{}",
            Remedy::word("until", reach),
            (!levels.is_empty())
                .then(|| message!(", or name fewer columns with {}", option("weight_on")))
        ),
        Error::Gap { .. } => {
            message!("Fill the gap or, if some patients skip a decision, {SKIPPING}")
        }
        Error::RewardAfterFinishing { .. } => message!(
            "If that is their final outcome, name its column with {}. Otherwise {SKIPPING}",
            option("final")
        ),
        Error::FillWithoutRandomisation => message!(
            "Leave out {}, and use {} or impute the table several times",
            option("fill_features"),
            Remedy::word("missing", "weight")
        ),
        Error::Separation { .. } => message!(
            "Name fewer columns with {}, or use {}",
            option("weight_on"),
            Remedy::word("missing", "drop")
        ),
        _ => return None,
    })
}

fn explain_gaps(unexplained: &Unexplained) -> Message {
    let mut ways = Vec::new();
    if unexplained.can_be_filled {
        ways.push(message!(
            "To keep the randomised patients who lack a baseline feature, as the intention to treat asks, pass {}.",
            Remedy::switch("fill_features")
        ));
    }
    if unexplained.early_ends > 0 {
        ways.push(message!(
            "Say what an early end means: {} (no further reward) or {} (an unknown future).",
            Remedy::word("early_end", "finished"),
            Remedy::word("early_end", "dropout")
        ));
    }
    if unexplained.dropouts + unexplained.incomplete > 0 {
        ways.push(message!(
            "Say what to do about those who are lost: {} (leave them out) or {} (weight the rest by their inverse chance of being observed).",
            Remedy::word("missing", "drop"),
            Remedy::word("missing", "weight")
        ));
    }
    if let Some(column) = unexplained
        .may_be_censored
        .as_ref()
        .filter(|_| unexplained.incomplete > 0)
    {
        ways.push(message!(
            "If `{column}` is empty because follow-up was censored, neither is right. Describe the follow-up with {}. If it is empty because they died, say what it counts for them with {}.",
            follow_up(),
            Remedy::keyed("dead", "COL", ["CODE"]).and(Remedy::keyed("if_dead", column, ["VALUE"]))
        ));
    }
    ways.push("A spec takes the same options as keys, such as `early_end` and `missing`.".into());
    Message::join(ways, "\n")
}
