//! What can be wrong with a plan, whatever its patients' cells hold.

use crate::{Decision, Error, Patients, Plan, limits};

pub(super) fn check_plan(plan: &Plan, patients: &Patients) -> Result<(), Error> {
    if plan.stages.is_empty() {
        return Err(Error::NoStages);
    }
    plan.check_outcomes()?;
    let stages = || "stages".into();
    Error::check_limit(
        plan.stages.len(),
        limits::STAGES,
        stages,
        "group the decisions",
    )?;
    let rules = || "treatment rules".into();
    Error::check_limit(
        plan.rules.len(),
        limits::RULES,
        rules,
        "compare fewer at a time",
    )?;
    if let Some(rule) = plan
        .rules
        .iter()
        .find(|rule| ![1, plan.stages.len()].contains(&rule.columns.len()))
    {
        return Err(Error::RuleColumns {
            rule: rule.name.clone(),
            stages: plan.stages.len(),
        });
    }
    for (stage, decision) in plan.stages.iter().enumerate() {
        check_nothing_from_the_future(plan, stage, patients)?;
        if decision.chance.is_some() && decision.propensity.is_some() {
            return Err(Error::ChanceAndPropensity { stage: stage + 1 });
        }
        if !decision.when.0.is_empty() && decision.otherwise.is_none() {
            return Err(Error::NoOtherwise { stage: stage + 1 });
        }
    }
    plan.check_links()?;
    let if_dead = plan.death.iter().flat_map(|death| &death.values);
    let mut named = if_dead.map(|(name, _)| name);
    if let Some(name) =
        named.find(|name| !(0..plan.outcomes.len()).any(|k| plan.is_outcome(name, k)))
    {
        return Err(Error::NotAnOutcome {
            name: name.clone(),
            outcomes: (0..plan.outcomes.len()).map(|k| plan.measure(k)).collect(),
        });
    }
    let rewards = || plan.reward_columns();
    let mut declared = plan.final_rewards.iter().chain(&plan.recurring_rewards);
    if let Some(column) = declared.find(|&name| !rewards().any(|reward| reward == name)) {
        return Err(Error::NotAReward(column.clone()));
    }
    check_follow_ups(plan)
}

fn check_follow_ups(plan: &Plan) -> Result<(), Error> {
    let count = || "times to an event".into();
    let most = limits::OUTCOMES + limits::REPORTED;
    Error::check_limit(plan.follow_ups.len(), most, count, "describe fewer")?;
    for (place, follow_up) in plan.follow_ups.iter().enumerate() {
        let mut predictors = plan.weight_on.iter().flatten();
        if let Some(end) = predictors.find(|&it| [&follow_up.time, &follow_up.status].contains(&it))
        {
            return Err(Error::FollowUpAsPredictor(end.clone()));
        }
        let is_own = |name: &str| plan.follow_up_of(name) == Some(place);
        if let Some(name) = follow_up.rewards().find(|name| !is_own(name)) {
            return Err(Error::DefinedTwice(name));
        }
        let tells_deaths = (plan.death.iter()).any(|death| death.when.column == follow_up.status);
        if !tells_deaths && !plan.reward_columns().any(is_own) {
            return Err(Error::UnusedFollowUp(follow_up.rewards().collect()));
        }
    }
    Ok(())
}

/// What a decision depends on must be known before it is made.
fn check_nothing_from_the_future(
    plan: &Plan,
    stage: usize,
    patients: &Patients,
) -> Result<(), Error> {
    let (decision, from_here) = (&plan.stages[stage], &plan.stages[stage..]);
    // In a long table, a later stage's reward is another row's cell.
    let rewarded = if patients.is_long() {
        &from_here[..1]
    } else {
        from_here
    };
    let pays =
        |other: &Decision, name: &str| other.rewards.iter().any(|r| r.column() == Some(name));
    let follow_up = plan.follow_ups.iter().flat_map(|f| [&f.time, &f.status]);
    let rules = plan.rules.iter().map(|rule| rule.column(stage));
    let open_by = decision.open_by.iter().map(String::as_str);
    for name in decision.columns().into_iter().chain(open_by).chain(rules) {
        let (stage, column) = (stage + 1, name.to_owned());
        if from_here.iter().any(|other| other.action == name) {
            return Err(Error::ActionAsFeature { stage, column });
        } else if rewarded.iter().any(|other| pays(other, name))
            || plan.is_final(name)
            || follow_up.clone().any(|column| column == name)
        {
            return Err(Error::RewardAsFeature { stage, column });
        }
    }
    Ok(())
}
