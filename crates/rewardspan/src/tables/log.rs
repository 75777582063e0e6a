//! The tables of a log, of its model, and of what is learned from it.

use episode_logs::{DesignChoice, HeldOut, LearnedPolicy, Log, StatePolicy, Visit};
use mdp_core::{Mdp, Outcome};
use rewardspan_io::Cell;
use rewardspan_report::text::AdvisedRow;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use sparse_rewards::{Flag, LOGGED_ACTION, Model, REWARD_COLUMN};

use super::table::{EMPTY, ResultTable};

/// A log's rows, with its steps numbered from 1.
pub fn log_table(log: &Log) -> ResultTable<'_> {
    ResultTable::new(
        "log",
        &["id", "step", "state", "action", "outcome"],
        move || {
            log.stays().flat_map(move |stay| {
                (1..).zip(stay.visits).map(move |(step, visit)| {
                    let action = (visit.action != Visit::NO_ACTION)
                        .then(|| &log.actions()[visit.action as usize]);
                    let outcome = stay
                        .outcome
                        .filter(|_| step == stay.visits.len())
                        .map(Outcome::name);
                    [
                        stay.id.into(),
                        step.into(),
                        Cell::Text(&log.states()[visit.state as usize]),
                        action.into(),
                        outcome.into(),
                    ]
                })
            })
        },
    )
}

/// A model as an edge list, with its own reward if it has one.
pub fn transition_table(mdp: &Mdp) -> ResultTable<'_> {
    const HEADER: [&str; 5] = [
        "state",
        "action",
        "next_state",
        "probability",
        REWARD_COLUMN,
    ];
    let reward = mdp.reward_column(REWARD_COLUMN);
    let width = HEADER.len() - usize::from(reward.is_none());
    ResultTable::streamed("model", &HEADER[..width], move |sink| {
        for state in mdp.live_states() {
            for (pair, to) in mdp
                .pairs(state)
                .flat_map(|pair| mdp.transitions(pair).map(move |to| (pair, to)))
            {
                let names = [mdp.name(state), mdp.action(pair), mdp.name(to.next)].map(Cell::Text);
                let numbers =
                    [Some(to.probability), reward.map(|reward| reward.of(to))].map(Cell::from);
                sink(&[names[0], names[1], names[2], numbers[0], numbers[1]][..width])?;
            }
        }
        Ok(())
    })
}

/// The states where a model's patients start.
pub fn start_table(model: &Model) -> ResultTable<'_> {
    ResultTable::new("initial", &["state", "probability"], move || {
        let starts = model
            .mdp
            .live_states()
            .zip(model.start.chances())
            .filter(|&(_, &chance)| chance > 0.0);
        starts.map(|(state, &chance)| [model.mdp.name(state).into(), chance.into()])
    })
}

/// Each stay's score and weights, under each policy whose estimate is given.
pub fn score_table<'a>(log: &'a Log, held_out: &'a HeldOut) -> ResultTable<'a> {
    ResultTable::new(
        "scores",
        &[
            "policy",
            "id",
            "patient",
            "score",
            "weight",
            "importance_ratio",
        ],
        move || {
            held_out.survivals().flat_map(move |(policy, survival)| {
                log.stays().zip(&survival.stays).map(move |(stay, found)| {
                    [
                        policy.into(),
                        stay.id.into(),
                        stay.patient.into(),
                        found.score.into(),
                        found.weight.into(),
                        found.importance_ratio.into(),
                    ]
                })
            })
        },
    )
}

/// The clinicians' chance of each action in each state, in the form of a policy's table.
pub fn clinician_table(log: &Log) -> ResultTable<'_> {
    ResultTable::new(
        "clinician_chances",
        &["state", "action", "probability"],
        move || {
            log.states()
                .iter()
                .zip(log.behaviour())
                .flat_map(move |(state, chances)| {
                    let row = move |(action, chance): (u32, f64)| {
                        [
                            state.into(),
                            Cell::Text(&log.actions()[action as usize]),
                            chance.into(),
                        ]
                    };
                    chances.into_iter().map(row)
                })
        },
    )
}

/// What each design does in one state. In JSON it is an object by design.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StateAdvice<'a> {
    pub policy: &'a LearnedPolicy,
    pub state: &'a StatePolicy,
}

#[derive(Serialize)]
struct DesignAdvice<'a> {
    action: &'a str,
    flag: Option<&'static str>,
    /// Where the action is `logged`, the clinicians' chance of each action.
    chances: Option<Map<String, Value>>,
}

impl<'a> StateAdvice<'a> {
    fn designs(self) -> impl Iterator<Item = (&'a String, DesignAdvice<'a>)> {
        let name = move |action: u32| &self.policy.actions[action as usize];
        let chances = move || {
            self.state
                .clinicians
                .iter()
                .map(|&(action, chance)| (name(action).clone(), chance.into()))
                .collect()
        };
        let advice = move |choice: &DesignChoice| DesignAdvice {
            action: choice.action.map_or(LOGGED_ACTION, |action| name(action)),
            flag: choice.flag.map(Flag::name),
            chances: choice.action.is_none().then(chances),
        };
        self.policy
            .designs
            .iter()
            .zip(self.state.choices.iter().map(advice))
    }
}

impl Serialize for StateAdvice<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.designs())
    }
}

/// Each design's action at each row. Where that is `logged`, `chances` has the clinicians' in JSON.
pub(crate) fn row_advice_table<'a>(
    policy: &'a LearnedPolicy,
    rows: impl Iterator<Item = AdvisedRow<'a>> + Clone + 'a,
) -> ResultTable<'a> {
    ResultTable::streamed(
        "advice",
        &[
            "id", "step", "state", "design", "action", "flag", "chances", "withheld",
        ],
        move |sink| {
            for row @ AdvisedRow { id, step, state } in rows.clone() {
                let Ok(state) = state else {
                    let withheld = row.withheld();
                    for design in &policy.designs {
                        sink(&[
                            id.into(),
                            step.into(),
                            EMPTY,
                            design.into(),
                            EMPTY,
                            EMPTY,
                            EMPTY,
                            withheld.as_ref().into(),
                        ])?;
                    }
                    continue;
                };
                for (
                    design,
                    DesignAdvice {
                        action,
                        flag,
                        chances,
                    },
                ) in (StateAdvice { policy, state }).designs()
                {
                    let chances = chances.map(|chances| Value::Object(chances).to_string());
                    sink(&[
                        id.into(),
                        step.into(),
                        (&state.name).into(),
                        design.into(),
                        action.into(),
                        flag.into(),
                        chances.as_ref().into(),
                        EMPTY,
                    ])?;
                }
            }
            Ok(())
        },
    )
}
