//! The TOML file that describes a wide trial.

mod follow_up;
mod words;

use std::collections::BTreeMap;

use pwl_fqi::{
    Condition, Death, Decision, Event, OneOf, OpenRule, Plan, QModel, Side, Term, TreatmentRule,
};
use serde::Deserialize;
use serde::de::{Deserializer, Error as _};
use toml::{Spanned, Value};

pub use self::follow_up::{FollowUpParts, Incomplete};
use self::words::{Keyword, Named, Numbers, Singles, Words};
use crate::limits::SPEC_BYTES;
use crate::{Error, Faults, Source, did_you_mean};

/// The description of a wide trial.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Spec {
    /// The column of patients' names. Without one, they are numbered by row.
    pub id: Option<String>,
    /// What to fit, but for the follow-up.
    pub plan: Plan,
    /// The follow-up, which options may complete.
    pub follow_up: FollowUpParts,
    /// Codes that mean missing.
    pub na: Vec<String>,
    /// Values that are real, though they look like such codes.
    pub not_na: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    id: Option<String>,
    rewards: Words,
    #[serde(default)]
    also: Words,
    #[serde(default)]
    worth: Numbers,
    #[serde(default)]
    at_most: Numbers,
    #[serde(default)]
    at_least: Numbers,
    #[serde(default)]
    units: Words,
    #[serde(default)]
    factors: Words,
    early_end: Option<Keyword<pwl_fqi::EarlyEnd>>,
    early_end_column: Option<String>,
    missing: Option<Keyword<pwl_fqi::Missing>>,
    #[serde(default)]
    fill_features: bool,
    weight_on: Option<Words>,
    #[serde(default)]
    randomised: bool,
    cluster_column: Option<String>,
    #[serde(default)]
    independent: bool,
    #[serde(default)]
    open: Named,
    #[serde(default, rename = "final")]
    final_rewards: Words,
    #[serde(default)]
    every_stage: Words,
    #[serde(default)]
    logistic: Words,
    #[serde(default)]
    linear: Words,
    propensity: Option<Words>,
    time: Option<String>,
    status: Option<String>,
    #[serde(default)]
    follow_up: Named,
    censored: Option<Words>,
    until: Option<f64>,
    #[serde(default)]
    event: Named,
    #[serde(default)]
    dead: Named,
    #[serde(default)]
    if_dead: Singles,
    #[serde(default)]
    label: Singles,
    #[serde(default)]
    unit: Named,
    #[serde(default)]
    rule: Named,
    #[serde(default)]
    na: Words,
    #[serde(default)]
    not_na: Words,
    stage: Vec<Spanned<Stage>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stage {
    action: String,
    features: Option<Words>,
    main: Option<Words>,
    contrast: Option<Words>,
    state: Option<String>,
    #[serde(default)]
    factors: Words,
    rewards: Option<Spanned<Words>>,
    #[serde(default)]
    when: Tests,
    otherwise: Option<Spanned<Words>>,
    #[serde(default)]
    open: Open,
    chance: Option<String>,
    propensity: Option<Words>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    #[serde(default)]
    when: Tests,
    arms: Words,
}

/// Rules that close arms, or else the columns from which to learn them.
#[derive(Default)]
struct Open {
    rules: Vec<Rule>,
    columns: Vec<String>,
}

impl<'de> Deserialize<'de> for Open {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (value, mut open) = (Value::deserialize(deserializer)?, Self::default());
        match Words::try_from(value.clone()) {
            Ok(Words(columns)) => open.columns = columns,
            Err(_) => {
                open.rules = value
                    .try_into()
                    .map_err(|fault: toml::de::Error| D::Error::custom(fault.message()))?
            }
        }
        Ok(open)
    }
}

type Tests = BTreeMap<String, Words>;

impl Spec {
    /// Reads a spec.
    ///
    /// # Errors
    /// When it is not TOML, has an unknown key, lacks a key, or has keys that contradict.
    pub fn read(source: &Source) -> Result<Self, Error> {
        Self::read_beside(source, &[], &FollowUpParts::default())
    }

    /// Reads a spec to which the caller will add these final rewards and this follow-up. Its stages need
    /// not name the outcomes that those pay.
    ///
    /// # Errors
    /// As [`Spec::read`].
    pub fn read_beside(
        source: &Source,
        added_finals: &[String],
        added_follow_up: &FollowUpParts,
    ) -> Result<Self, Error> {
        let text = source.text(SPEC_BYTES)?;
        let line = |offset: usize| {
            1 + text
                .bytes()
                .take(offset)
                .filter(|&byte| byte == b'\n')
                .count()
        };
        let mut faults = Faults::new(source.name());
        let document: Document = toml::from_str(&text).map_err(|fault| {
            faults.at(
                line(fault.span().map_or(0, |span| span.start)),
                explain(fault.message()),
            );
            Error::Invalid(faults.clone())
        })?;
        let mut plan = Plan {
            factors: document.factors.0,
            early_end: document.early_end.map(|word| word.0),
            early_end_column: document.early_end_column,
            missing: document.missing.map(|word| word.0),
            fill_features: document.fill_features,
            weight_on: (document.weight_on)
                .map(|words| Vec::from_iter(words.0.into_iter().filter(|name| !name.is_empty()))),
            randomised: document.randomised,
            cluster: document.cluster_column,
            independent: document.independent,
            final_rewards: document.final_rewards.columns(),
            recurring_rewards: document.every_stage.columns(),
            logistic: document.logistic.0,
            linear: document.linear.0,
            death: Death::amend(None, document.dead.pairs(), document.if_dead.0).map_err(
                |fault| {
                    let example = "dead = { status = \"dead\" }";
                    Error::invalid(source.name(), format!("{fault}. Write it as in {example}"))
                },
            )?,
            worths: document.worth.0,
            labels: document.label.0,
            units: (document.unit.units()).map_err(|fault| Error::invalid(source.name(), fault))?,
            rules: document
                .rule
                .0
                .into_iter()
                .map(|(name, columns)| TreatmentRule { name, columns })
                .collect(),
            ..Plan::new(&document.rewards.0, Vec::new())
        };
        plan.set_limits(Side::AtMost, document.at_most.0);
        plan.set_limits(Side::AtLeast, document.at_least.0);
        let follow_up = FollowUpParts {
            time: document.time,
            status: document.status,
            named: Vec::from_iter(document.follow_up.0.into_iter().map(|(name, words)| {
                let columns = match &words[..] {
                    [both] => both.split(',').map(|it| it.trim().to_owned()).collect(),
                    _ => words,
                };
                (name, columns)
            })),
            censored: document.censored.map(|words| words.0),
            until: document.until,
            events: document
                .event
                .0
                .into_iter()
                .map(|(name, statuses)| Event { name, statuses })
                .collect(),
        };
        let is_final = |name: &str| {
            plan.is_final(name)
                || follow_up.defines(name)
                || added_finals.iter().any(|column| column == name)
                || added_follow_up.defines(name)
        };
        let all_final = document
            .rewards
            .rewards()
            .iter()
            .all(|reward| reward.column().is_some_and(is_final));
        for (number, stage) in (1..).zip(document.stage) {
            let start = stage.span().start;
            let mut stage = stage.into_inner();
            plan.factors.append(&mut stage.factors.0);
            stage.propensity = stage.propensity.or_else(|| document.propensity.clone());
            if all_final && stage.rewards.is_none() {
                // Outcomes that are paid once need no stage to name them.
                let all = || Spanned::new(start..start, document.rewards.clone());
                stage.rewards = Some(all());
                stage.otherwise = stage
                    .otherwise
                    .or_else(|| (!stage.when.is_empty()).then(all));
            }
            let (count, mut lists) = (
                plan.outcomes.len(),
                stage.rewards.iter().chain(&stage.otherwise),
            );
            if let Some(list) = lists.find(|list| list.get_ref().0.len() != count) {
                faults.at(
                    line(list.span().start),
                    format_args!("expected a list of {count}, one for each outcome"),
                );
                break;
            }
            match stage.into_decision() {
                Ok(decision) => plan.stages.push(decision),
                Err(fault) => {
                    faults.at(line(start), format_args!("stage {number} {fault}"));
                    break;
                }
            }
        }
        faults.check()?;
        for (stage, columns) in document.open.0 {
            match stage
                .parse()
                .ok()
                .and_then(|stage: usize| plan.stages.get_mut(stage.checked_sub(1)?))
            {
                Some(decision) => decision.open_by.extend(columns),
                None => faults.add(format_args!(
                    "`open` names stage `{stage}`, but the stages are 1 to {}",
                    plan.stages.len()
                )),
            }
        }
        document
            .also
            .0
            .iter()
            .for_each(|reward| plan.also_report_once(reward));
        if let Err(cause) = plan.set_units(&document.units.0) {
            faults.add(cause.to_string());
        }
        faults.check().map(|()| Self {
            id: document.id,
            plan,
            follow_up,
            na: document.na.0,
            not_na: document.not_na.0,
        })
    }
}

/// Adds a suggestion to serde's "unknown field `x`, expected one of `a`, `b`".
fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(key) if message.starts_with("unknown field") => {
            format!(
                "there is no key `{key}` here. {} The keys of the whole trial go above the first [[stage]].",
                did_you_mean(key, quoted)
            )
        }
        Some(key) if message.starts_with("missing field") => {
            format!("the key `{key}` is missing. Add it")
        }
        _ => message.to_owned(),
    }
}

impl Stage {
    fn into_decision(self) -> Result<Decision, &'static str> {
        let terms = |words: Option<Words>| {
            words
                .unwrap_or_default()
                .0
                .iter()
                .map(|text| Term::from(text.as_str()))
                .collect()
        };
        let model = match (self.state, self.features, self.main, self.contrast) {
            (Some(state), None, None, None) => QModel::Discrete(state),
            (None, None, main, contrast) | (None, contrast, main @ None, None) => {
                QModel::Regression {
                    main: terms(main),
                    contrast: terms(contrast),
                }
            }
            _ => {
                return Err(
                    "has more than one model. Give `features`, or `main` with `contrast`, or `state`",
                );
            }
        };
        match (self.when.is_empty(), &self.otherwise) {
            (true, Some(_)) => {
                return Err(
                    "has `otherwise` and no `when`. Say who faces it, such as when = { responder = 0 }",
                );
            }
            (false, None) => {
                return Err(
                    "has `when` and no `otherwise`. Give the others' rewards, such as otherwise = [\"0\", \"0\"]",
                );
            }
            _ => {}
        }
        Ok(Decision {
            action: self.action,
            model,
            rewards: self.rewards.ok_or("has no `rewards`. Say what it adds to each outcome, such as rewards = [\"relief\", \"0\"]")?.get_ref().rewards(),
            when: condition(self.when),
            otherwise: self.otherwise.as_ref().map(|list| list.get_ref().rewards()),
            open_by: self.open.columns,
            open: self
                .open.rules
                .into_iter()
                .map(|rule| OpenRule {
                    when: condition(rule.when),
                    arms: rule.arms.0,
                })
                .collect(),
            chance: self.chance,
            propensity: self.propensity.map(|words| terms(Some(words))),
        })
    }
}

fn condition(tests: Tests) -> Condition {
    Condition(
        tests
            .into_iter()
            .map(|(column, values)| OneOf {
                column,
                values: values.0,
            })
            .collect(),
    )
}
