//! From the options and the spec to a trial's plan.

use mdp_core::Progress;
use pwl_fqi::{Missing, Plan, RewardSource, Side, TreatmentRule, Trial};
use rewardspan_io::Source;
use rewardspan_io::trial::{FollowUpParts, Layout, read_long, read_wide};
use rewardspan_message::{Remedy, message};

use super::options::FitOptions;
use super::template::{ByStage, items, no_such_stage};
use super::way_out::explain_trial;
use crate::Error;
use crate::options::{Keyed, refuse_any};

/// Reads a wide table as its spec describes it, or else a long one as the options do.
pub(super) fn read_trial(
    source: &Source,
    options: &FitOptions,
    progress: &Progress,
) -> Result<(Trial, Layout), Error> {
    options.table.check(source)?;
    let (long, mut table) = (&options.long, options.table.clone());
    let open = ByStage::read("open", &options.assignment.open)?;
    let propensity = ByStage::read("propensity", &options.assignment.propensity)?;
    let records = if let Some(spec) = &options.spec {
        refuse_any(long, "a spec describes a wide table and not a long one")?;
        let mut spec = options.outcomes.read_spec(spec.open()?)?;
        let stages = &mut spec.plan.stages;
        if let Some(stray) = open
            .stages()
            .chain(propensity.stages())
            .flatten()
            .find(|stage| !(1..=stages.len()).contains(stage))
        {
            return Err(no_such_stage(stray, stages.len()));
        }
        for (stage, decision) in (1..).zip(stages) {
            decision.open_by.extend_from_slice(open.at(Some(stage)));
            decision.propensity = propensity.terms(Some(stage)).or(decision.propensity.take());
        }
        table.na.append(&mut spec.na);
        table.not_na.append(&mut spec.not_na);
        items(&options.also)
            .iter()
            .for_each(|reward| spec.plan.also_report_once(reward));
        options.lay_over(&mut spec.plan, spec.follow_up.clone())?;
        read_wide(source, spec, &table, progress)?
    } else {
        let (mut template, labels) = long.template(&open, &propensity)?;
        items(&options.also)
            .iter()
            .for_each(|reward| template.also_report(reward));
        options.lay_over(&mut template, FollowUpParts::default())?;
        let keys = [&long.id_column, &long.stage_column].map(Option::as_deref);
        let spread = |template, stages: &[f64]| labels.spread(template, stages);
        read_long(source, keys, template, spread, &table, progress)?
    };
    Ok(records.check(explain_trial)?)
}

impl FitOptions {
    /// Applies the options that serve both layouts.
    fn lay_over(&self, plan: &mut Plan, follow_up: FollowUpParts) -> Result<(), Error> {
        plan.set_units(&self.units)
            .map_err(|cause| Error::options(explain_trial(&cause)))?;
        plan.worths.extend(worths(&self.worth)?);
        for (side, name, option) in [
            (Side::AtMost, "at_most", &self.estimates.at_most),
            (Side::AtLeast, "at_least", &self.estimates.at_least),
        ] {
            plan.set_limits(side, numbers(name, option)?);
        }
        plan.factors.extend(items(&self.factor));
        plan.randomised |= self.assignment.randomised;
        if plan.randomised
            && plan.is_observational()
            && plan.stages.iter().all(|stage| stage.propensity.is_some())
        {
            return Err(Error::options(message!(
                "{} says that the arms were randomised, and {} that they were not. Keep one",
                Remedy::option("randomised"),
                Remedy::option("propensity")
            )));
        }
        plan.cluster = self
            .assignment
            .cluster_column
            .clone()
            .or(plan.cluster.take());
        plan.independent |= self.assignment.independent;
        if plan.independent && plan.cluster.is_some() {
            return Err(Error::options(message!(
                "{} says that the patients are in clusters, and {} that they are not. Keep one",
                Remedy::option("cluster_column"),
                Remedy::option("independent")
            )));
        }
        self.outcomes.lay_over(plan, follow_up)?;
        let rule = |Keyed { key, values }| TreatmentRule {
            name: key,
            columns: values,
        };
        plan.rules
            .extend(self.estimates.rule.iter().cloned().map(rule));
        settle_outcomes(plan);
        let missing = &self.missing_data;
        plan.early_end = missing.early_end.or(plan.early_end);
        plan.early_end_column = missing
            .early_end_column
            .clone()
            .or(plan.early_end_column.take());
        plan.fill_features |= missing.fill_features;
        plan.missing = missing.missing.or(plan.missing);
        plan.weight_on = missing
            .weight_on
            .as_deref()
            .map(items)
            .or(plan.weight_on.take());
        if missing.weight_on.is_some()
            && plan.missing != Some(Missing::Weight)
            && plan.follow_ups.is_empty()
        {
            return Err(Error::options(message!(
                "{} needs {}, or follow-up",
                Remedy::option("weight_on"),
                Remedy::word("missing", "weight")
            )));
        }
        Ok(())
    }
}

/// Each name of the option `worth`, with its number.
pub(crate) fn worths(option: &[Keyed<f64>]) -> Result<Vec<(String, f64)>, Error> {
    numbers("worth", option)
}

/// The same for the option of this name.
fn numbers(name: &str, option: &[Keyed<f64>]) -> Result<Vec<(String, f64)>, Error> {
    let pair = |Keyed { key, values }: &Keyed<f64>| match values[..] {
        [number] if !key.is_empty() => Ok((key.clone(), number)),
        _ => Err(Error::options(message!(
            "{} takes a name and one number, as in {}",
            Remedy::option(name),
            Remedy::keyed(name, "bleed", ["0.5"])
        ))),
    };
    option.iter().map(pair).collect()
}

/// Pays an outcome that is named for a final reward even if no stage of a spec names it again, and
/// calls one that is named as `-pain` by `less pain`.
fn settle_outcomes(plan: &mut Plan) {
    for outcome in 0..plan.outcomes.len() {
        let reward = RewardSource::from(plan.outcomes[outcome].name.as_str());
        if let RewardSource::Negated(column) = &reward {
            plan.outcomes[outcome].name = format!("less {column}");
        }
        let is_unpaid = plan
            .rewards_of(outcome)
            .all(|reward| reward.column().is_none());
        if is_unpaid
            && reward.column().is_some_and(|name| plan.is_final(name))
            && let Some(last) = plan.stages.last_mut()
        {
            last.rewards[outcome] = reward;
        }
    }
}
