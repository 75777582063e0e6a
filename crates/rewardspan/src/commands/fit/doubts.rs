//! The ways out of each doubt about a trial's table.

use pwl_fqi::Suspicion;
use rewardspan_message::{Doubt, Message, Remedy, message};

pub(super) fn doubt(suspicion: &Suspicion) -> Doubt {
    let doubt = Doubt::new(suspicion.to_string(), suspicion.could_mean());
    ways_out(suspicion).into_iter().fold(doubt, Doubt::way_out)
}

fn ways_out(suspicion: &Suspicion) -> Vec<Message> {
    let open = |stage| Remedy::keyed("open", stage, ["COL"]);
    let once = |column| message!("To count it once, pass {}", Remedy::word("final", column));
    match suspicion {
        Suspicion::Unbalanced { stage, .. } => vec![
            message!(
                "If some patients had other arms open, as responders do in a SMART, name the column that decides: {}",
                open(stage)
            ),
            message!(
                "If the chances differed by patient, name the chance of the arm received: {} (in a spec, the stage's `chance`)",
                Remedy::word("chance", "COL")
            ),
            message!(
                "If they were not randomised, model their chances on the confounders: {}",
                Remedy::list("propensity", ["COL", "…"])
            ),
            message!(
                "If all had the same chances, and this imbalance is luck: {}",
                Remedy::switch("randomised")
            ),
        ],
        Suspicion::ChancesDoNotAddUp {
            column,
            arm,
            chance_of: Some(_),
            ..
        } => vec![message!(
            "Give {} a column that holds 1 minus `{column}` for those who received `{arm}`, and `{column}` for the others",
            Remedy::option("chance")
        )],
        Suspicion::ChancesDoNotAddUp { stage, .. } => vec![
            message!(
                "If it holds the chance of one arm for everybody, give {} a column with each patient's chance of their own arm",
                Remedy::option("chance")
            ),
            message!(
                "If some arms were closed to some patients, name the column that decides: {}",
                open(stage)
            ),
            message!(
                "If the chances are right as they stand, pass {}",
                Remedy::switch("randomised")
            ),
        ],
        Suspicion::NoOverlap { stage, .. } => vec![
            "Keep to the patients who could have had every arm".into(),
            message!(
                "If a rule closed some arms, name its column with {}",
                open(stage)
            ),
            message!(
                "If {} has many terms for so few patients, use fewer",
                Remedy::option("propensity")
            ),
        ],
        Suspicion::RewardRepeated { column, .. } => vec![
            once(column),
            message!(
                "If it is really earned at each stage, pass {}",
                Remedy::word("every_stage", column)
            ),
        ],
        Suspicion::RewardOnlyAtEnd { column } => vec![once(column)],
        Suspicion::CensoringAsEvent {
            statuses, usual, ..
        } => vec![
            message!(
                "If it is censoring, pass {}",
                Remedy::repeated("censored", usual)
            ),
            message!(
                "If it is an event, give it a name with {}",
                pairs("event", "NAME", statuses)
            ),
        ],
        Suspicion::CensoredAtEvent {
            time,
            status,
            event,
            ..
        } => vec![message!(
            "Count the event in `{event}` as ending `{time}` too, as in the time to relapse or death: give those patients an event in `{status}`, at the time of that event"
        )],
        Suspicion::NoTime { time, .. } => vec![message!(
            "Give {} a column with a time for everybody: that of the event for those who had one, and that of their last follow-up for the others. Join `{time}` with the column that has the rest",
            Remedy::option("time")
        )],
        Suspicion::Undefined {
            outcome,
            column,
            values,
            is_in_table,
            ..
        } => {
            let remedy =
                pairs("dead", column, values).and(Remedy::keyed("if_dead", outcome, ["VALUE"]));
            let died = message!(
                "If they died, say what it counts for them, such as its worst value: {}",
                remedy
            );
            let fill = "Or else fill those cells in the table, with what the outcome counts for such patients";
            is_in_table
                .then_some(died)
                .into_iter()
                .chain([fill.into()])
                .collect()
        }
    }
}

/// An option that is given once for each of a key's values, which may hold commas.
fn pairs(option: &str, key: &str, values: &[String]) -> Remedy {
    Remedy::repeated(option, values.iter().map(|value| format!("{key}={value}")))
}
