//! The options of `fit` that describe a trial's design and its outcomes, in a long table or a wide one.

use pwl_fqi::{Death, Event, Plan};
use rewardspan_io::trial::{FollowUpParts, Incomplete, Spec};
use rewardspan_io::{Source, canonical_name};
use rewardspan_message::{Message, Remedy, message};
use schemars::JsonSchema;
use serde::Deserialize;

use super::way_out;
use crate::Error;
use crate::commands::labels::{labels, units};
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
    /// One of several times to an event, each read by its own status. It defines the rewards NAME_time
    /// and NAME_free. May repeat
    #[schemars(title = "NAME=TIME,STATUS")]
    pub follow_up: Vec<Keyed<String>>,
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
    /// Who died. Repeat it to add codes. If COL is a follow-up's status, only deaths by the horizon count
    #[schemars(title = "COL=CODE")]
    pub dead: Vec<Keyed<String>>,
    /// What an outcome counts for the dead, where its cell is empty. May repeat
    #[schemars(title = "OUTCOME=VALUE")]
    pub if_dead: Vec<Keyed<String>>,
    /// What readers call an outcome. The decision aid also takes it for a column, an arm, a level
    /// (sex:1), a stage (stage2) or one stage's arm (stage2:A). May repeat
    #[schemars(title = "NAME=TEXT")]
    pub label: Vec<Keyed<String>>,
    /// The unit of an outcome, a column or the time of follow-up, in the singular and the plural.
    /// May repeat
    #[schemars(title = "NAME=ONE,MANY")]
    pub unit: Vec<Keyed<String>>,
}

/// A reward may be named as it was among the rewards, with its sign.
fn columns(rewards: &[String]) -> Vec<String> {
    let column = |name: &String| name.trim().trim_start_matches(['-', '−']).to_owned();
    rewards.iter().map(column).collect()
}

impl OutcomeOptions {
    /// Reads a spec, whose stages need not name the outcomes that these options pay once.
    pub(super) fn read_spec(&self, source: &Source) -> Result<Spec, Error> {
        let follow_up = self.follow_up_over(FollowUpParts::default());
        Ok(Spec::read_beside(
            source,
            &columns(&self.r#final),
            &follow_up,
        )?)
    }

    /// A spec's follow-up, with each part that these options give in place of its own.
    fn follow_up_over(&self, spec: FollowUpParts) -> FollowUpParts {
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
        let given =
            (self.follow_up.iter()).map(|Keyed { key, values }| (key.clone(), values.clone()));
        let is_kept = |(name, _): &(String, _)| self.follow_up.iter().all(|it| it.key != *name);
        FollowUpParts {
            named: spec
                .named
                .into_iter()
                .filter(is_kept)
                .chain(given)
                .collect(),
            time: self.time.clone().or(spec.time),
            status: self.status.clone().or(spec.status),
            censored: self.censored.as_ref().map(codes).or(spec.censored),
            until: self.until.or(spec.until),
            events: spec
                .events
                .into_iter()
                .chain(self.event.iter().map(event))
                .collect(),
        }
    }

    /// Applies these options to a plan. Each overrides that part of the spec's follow-up.
    pub(super) fn lay_over(&self, plan: &mut Plan, spec: FollowUpParts) -> Result<(), Error> {
        plan.final_rewards.extend(columns(&self.r#final));
        plan.recurring_rewards.extend(columns(&self.every_stage));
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
        let parts = self.follow_up_over(spec);
        let are_named = !parts.named.is_empty();
        plan.follow_ups =
            (parts.complete()).map_err(|why| Error::options(explain(why, are_named)))?;
        plan.labels.extend(labels(&self.label)?);
        plan.units.extend(units(&self.unit)?);
        let dead = pairs(&self.dead).map(|(column, code)| (column, canonical_name(&code).into()));
        plan.death = Death::amend(
            plan.death.take(),
            dead.collect(),
            pairs(&self.if_dead).collect(),
        )
        .map_err(|cause| Error::options(way_out::explain_trial(&cause)))?;
        Ok(())
    }
}

fn explain(why: Incomplete, are_named: bool) -> Message {
    match why {
        Incomplete::Absent(part @ ("censored" | "until")) if are_named => message!(
            "the times to an event share their codes of censoring and their horizon. Add {}",
            Remedy::option(part)
        ),
        Incomplete::Absent(part) => message!(
            "follow-up needs all of {}. Add {}",
            way_out::follow_up(),
            Remedy::option(part)
        ),
        Incomplete::Columns(name) => message!(
            "`{name}` needs its time and its status, as in {}",
            Remedy::keyed("follow_up", &name, ["TIME", "STATUS"])
        ),
        Incomplete::StrayEvents => message!(
            "{} could belong to any of the times to an event. Describe its own with {} and {}",
            Remedy::option("event"),
            Remedy::option("time"),
            Remedy::option("status")
        ),
    }
}

/// Each value of an option such as `NAME=CODE`, with its key.
fn pairs(entries: &[Keyed<String>]) -> impl Iterator<Item = (String, String)> {
    entries
        .iter()
        .flat_map(|Keyed { key, values }| values.iter().map(|value| (key.clone(), value.clone())))
}
