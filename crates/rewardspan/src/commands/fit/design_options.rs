//! The options of `fit` that describe a trial's design and its outcomes, in a long table or a wide one.

use pwl_fqi::{Event, Plan};
use rewardspan_io::canonical_name;
use rewardspan_io::trial::FollowUpParts;
use schemars::JsonSchema;
use serde::Deserialize;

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
}

/// When the rewards are paid, and the follow-up that defines some of them.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Outcomes: final, yes or no, and censored")]
#[non_exhaustive]
pub struct OutcomeOptions {
    /// This reward is paid once, at a patient's last row. May repeat
    #[schemars(title = "COL,…")]
    pub r#final: Vec<String>,
    /// This reward is paid at every stage, though it is the same on all of a patient's rows
    #[schemars(title = "COL,…")]
    pub every_stage: Vec<String>,
    /// Fit this yes-or-no reward of the last stage by Firth's logistic regression. May repeat
    #[schemars(title = "COL,…")]
    pub logistic: Vec<String>,
    /// Fit it by least squares, even if that gives chances outside 0 to 1. May repeat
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
            return Err(Error::options(format!(
                "`{both}` is named by both `--final` and `--every-stage`. Keep one"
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
            Error::options(format!(
                "follow-up needs all of `--time COL --status COL --censored CODE --until T`. Add `--{absent}`"
            ))
        })?;
        Ok(())
    }
}
