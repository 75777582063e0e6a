//! The options of `fit` that describe a trial's design and its outcomes, in a long table or a wide one.

use pwl_fqi::{Death, Event, OneOf, Plan};
use rewardspan_io::canonical_name;
use rewardspan_io::trial::FollowUpParts;
use rewardspan_message::{Remedy, message};
use schemars::JsonSchema;
use serde::Deserialize;

use super::way_out;
use crate::Error;
use crate::options::Keyed;

/// How the arms were assigned.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "How the arms were assigned")]
#[non_exhaustive]
pub struct AssignmentOptions {
    /// A patient's open arms at this stage are those that anybody with their value of COL received
    #[schemars(title = "[STAGE=]COL,…")]
    pub open: Vec<Keyed<String>>,
    /// The arms were randomised with the same chances for all, whatever the balance check finds
    pub randomised: bool,
    /// They were not: model the chance of each arm on these terms, and fit by dynamic weighted least
    /// squares. Repeat with STAGE= for terms that differ by stage
    #[schemars(title = "[STAGE=]TERM,…")]
    pub propensity: Vec<Keyed<String>>,
    /// Patients who share this value are not independent: a village, a ward, a pair of eyes
    #[schemars(title = "COL")]
    pub cluster_column: Option<String>,
    /// Patients were assigned singly, though some column looks like a cluster
    pub independent: bool,
}

/// When the rewards are paid, and the follow-up that defines some of them.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Outcomes: final, yes or no, censored, and undefined by death")]
#[non_exhaustive]
pub struct OutcomeOptions {
    /// This reward is paid once, at a patient's last row. May repeat
    #[schemars(title = "COL,…")]
    pub r#final: Vec<String>,
    /// This reward is paid at every stage, though it is the same on all of a patient's rows
    #[schemars(title = "COL,…")]
    pub every_stage: Vec<String>,
    /// Fit this yes-or-no reward or time of the last stage by a logistic regression, with effects as odds
    /// ratios. May repeat [default: where least squares would predict the impossible]
    #[schemars(title = "COL,…")]
    pub logistic: Vec<String>,
    /// Fit it by least squares, even if that predicts the impossible. May repeat
    #[schemars(title = "COL,…")]
    pub linear: Vec<String>,
    /// The time to the first event or to censoring. Follow-up defines the rewards time_free and
    /// event_free
    #[schemars(title = "COL")]
    pub time: Option<String>,
    /// How follow-up ended
    #[schemars(title = "COL")]
    pub status: Option<String>,
    /// A status that means censoring. Any other is an event. May repeat
    #[schemars(title = "CODE")]
    pub censored: Option<Vec<String>>,
    /// The horizon, in the units of the time
    #[schemars(title = "T")]
    pub until: Option<f64>,
    /// Define the reward NAME: 1 if follow-up ended with this status by the horizon. Repeat a name
    /// to add codes
    #[schemars(title = "NAME=CODE")]
    pub event: Vec<Keyed<String>>,
    /// Who died. Repeat it to add codes. If COL is the status, only deaths by the horizon count
    #[schemars(title = "COL=CODE")]
    pub dead: Vec<Keyed<String>>,
    /// What an outcome counts for the dead, where its cell is empty. May repeat
    #[schemars(title = "OUTCOME=VALUE")]
    pub if_dead: Vec<Keyed<String>>,
    /// What readers call an outcome, in summaries, reports and the decision aid. May repeat
    #[schemars(title = "OUTCOME=TEXT")]
    pub label: Vec<Keyed<String>>,
}

impl OutcomeOptions {
    /// Applies these options to a plan. Each overrides that part of the spec's follow-up.
    pub(super) fn lay_over(&self, plan: &mut Plan, spec: FollowUpParts) -> Result<(), Error> {
        // A reward may be named as it was among the rewards, with its sign.
        let column = |name: &String| name.trim().trim_start_matches(['-', '−']).to_owned();
        plan.final_rewards.extend(self.r#final.iter().map(column));
        plan.recurring_rewards
            .extend(self.every_stage.iter().map(column));
        if let Some(both) = plan
            .final_rewards
            .iter()
            .find(|name| plan.recurring_rewards.contains(name))
        {
            return Err(Error::options(message!(
                "`{both}` is named by both {} and {}. Keep one",
                Remedy::option("final"),
                Remedy::option("every_stage")
            )));
        }
        plan.logistic.extend_from_slice(&self.logistic);
        plan.linear.extend_from_slice(&self.linear);
        let codes = |codes: &Vec<String>| {
            codes
                .iter()
                .map(|code| canonical_name(code).into_owned())
                .collect()
        };
        let event = |Keyed { key, values }: &Keyed<String>| Event {
            name: key.clone(),
            statuses: codes(values),
        };
        let parts = FollowUpParts {
            time: self.time.clone().or(spec.time),
            status: self.status.clone().or(spec.status),
            censored: self.censored.as_ref().map(codes).or(spec.censored),
            until: self.until.or(spec.until),
            events: spec
                .events
                .into_iter()
                .chain(self.event.iter().map(event))
                .collect(),
        };
        plan.follow_up = parts.complete().map_err(|absent| {
            Error::options(message!(
                "follow-up needs all of {}. Add {}",
                way_out::follow_up(),
                Remedy::option(absent)
            ))
        })?;
        plan.labels.extend(pairs(&self.label));
        self.lay_death_over(plan)
    }

    fn lay_death_over(&self, plan: &mut Plan) -> Result<(), Error> {
        let dead = Vec::from_iter(pairs(&self.dead));
        if let Some((column, _)) = dead.first() {
            if let Some((other, _)) = dead.iter().find(|(other, _)| other != column) {
                return Err(Error::options(message!(
                    "{} names both `{column}` and `{other}`. Name one column, with each of its codes of death",
                    Remedy::option("dead")
                )));
            }
            let when = OneOf {
                column: column.clone(),
                values: Vec::from_iter(
                    dead.iter()
                        .map(|(_, code)| canonical_name(code).into_owned()),
                ),
            };
            let values = plan
                .death
                .take()
                .map(|death| death.values)
                .unwrap_or_default();
            plan.death = Some(Death { when, values });
        }
        match &mut plan.death {
            Some(death) => death.values.extend(pairs(&self.if_dead)),
            None if self.if_dead.is_empty() => {}
            None => {
                return Err(Error::options(message!(
                    "{} needs to know who died. Add {}",
                    Remedy::option("if_dead"),
                    Remedy::keyed("dead", "COL", ["CODE"])
                )));
            }
        }
        Ok(())
    }
}

/// Each value of an option such as `NAME=CODE`, with its key.
fn pairs(entries: &[Keyed<String>]) -> impl Iterator<Item = (String, String)> {
    entries
        .iter()
        .flat_map(|Keyed { key, values }| values.iter().map(|value| (key.clone(), value.clone())))
}
