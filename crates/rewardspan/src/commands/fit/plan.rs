//! From the options and the spec to a trial's plan.

use std::collections::BTreeMap;

use mdp_core::Progress;
use pwl_fqi::{Decision, Missing, Plan, QModel, Reward, Term, Trial};
use rewardspan_io::Source;
use rewardspan_io::trial::{Layout, Spec, read_long, read_wide};

use super::options::{FitOptions, LongOptions};
use crate::Error;
use crate::options::{Keyed, refuse_any};

/// Reads a wide table as its spec describes it, or else a long one as the options do.
pub(super) fn read_trial(
    source: &Source,
    options: &FitOptions,
    progress: &Progress,
) -> Result<(Trial, Layout), Error> {
    let (long, table) = (&options.long, &options.table);
    let records = if let Some(spec) = &options.spec {
        refuse_any(long, "`--spec` describes a wide table and not a long one")?;
        let mut spec = Spec::read(spec.open()?)?;
        options.lay_over(&mut spec.plan)?;
        read_wide(source, spec, table, progress)?
    } else {
        let (mut template, labels) = long.template()?;
        options.lay_over(&mut template)?;
        let id = long.id_column.as_deref().unwrap_or("id");
        let stage = long.stage_column.as_deref().unwrap_or("stage");
        let spread = |template, stages, first| spread(template, &labels, stages, first);
        read_long(source, [id, stage], template, spread, table, progress)?
    };
    Ok(records.check()?)
}

fn misuse(message: impl std::fmt::Display) -> Error {
    Error::Options(message.to_string())
}

/// The items of a list that may have spaces after its commas, or be empty.
fn items<'a>(list: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    list.into_iter()
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

fn owned(list: &[String]) -> Vec<String> {
    items(list.iter().map(String::as_str))
        .map(str::to_owned)
        .collect()
}

impl FitOptions {
    /// Applies the options that serve both layouts.
    fn lay_over(&self, plan: &mut Plan) -> Result<(), Error> {
        if !matches!(self.units.len(), 0 | 2) {
            return Err(misuse(
                "`--units` takes two words, such as `--units weeks,points`",
            ));
        }
        for (outcome, unit) in plan.outcomes.iter_mut().zip(&self.units) {
            outcome.unit = items([unit.as_str()]).next().map(str::to_owned);
        }
        plan.factors.extend(owned(&self.factor));
        let missing = &self.missing_data;
        plan.early_end = missing.early_end.or(plan.early_end);
        plan.early_end_column = missing
            .early_end_column
            .clone()
            .or(plan.early_end_column.take());
        plan.missing = missing.missing.or(plan.missing);
        plan.weight_on = missing
            .weight_on
            .as_deref()
            .map(owned)
            .or(plan.weight_on.take());
        if missing.weight_on.is_some() && plan.missing != Some(Missing::Weight) {
            return Err(misuse("`--weight-on` needs `--missing weight`"));
        }
        Ok(())
    }
}

impl LongOptions {
    /// A plan with one decision for each `STAGE=` of the options and one for all other stages, and
    /// the stage that each stands for.
    fn template(&self) -> Result<(Plan, Vec<Option<usize>>), Error> {
        let action = self.action_column.as_deref().unwrap_or("action");
        let rewards = owned(&self.rewards);
        let [r0, r1] = &rewards[..] else {
            return Err(misuse(
                "name the two reward columns of a long table with `--rewards R0,R1`, or describe a wide table with `--spec FILE`",
            ));
        };
        if self.state.is_some() && self.features.len() + self.shared.len() > 0 {
            return Err(misuse(
                "`--state` takes averages, and `--features` or `--shared` fits a regression. Give one or the other, or list the state among the features",
            ));
        }
        let (own, shared) = (
            by_stage("--features", &self.features)?,
            by_stage("--shared", &self.shared)?,
        );
        let mut labels: Vec<Option<usize>> = own.keys().chain(shared.keys()).copied().collect();
        labels.extend(labels.is_empty().then_some(None));
        labels.sort_unstable();
        labels.dedup();
        let decision = |label: &Option<usize>| {
            let terms = |lists: &TermsByStage| {
                lists
                    .get(label)
                    .or(lists.get(&None))
                    .cloned()
                    .unwrap_or_default()
            };
            let model = match &self.state {
                Some(state) => QModel::Discrete(state.clone()),
                None => QModel::Regression {
                    main: terms(&shared),
                    contrast: terms(&own),
                },
            };
            Decision {
                chance: self.chance.clone(),
                ..Decision::new(action, model, [r0, r1])
            }
        };
        let names = [r0, r1].map(|text| match Reward::from(text.as_str()) {
            Reward::Negated(column) => format!("less {column}"),
            _ => text.clone(),
        });
        let plan = Plan::new(
            [&names[0], &names[1]],
            labels.iter().map(decision).collect(),
        );
        Ok((plan, labels))
    }
}

type TermsByStage = BTreeMap<Option<usize>, Vec<Term>>;

fn by_stage(flag: &str, lists: &[Keyed<String>]) -> Result<TermsByStage, Error> {
    let mut by_stage = TermsByStage::new();
    for Keyed { key, values } in lists {
        let stage = (!key.is_empty()).then(|| key.parse()).transpose();
        let stage = stage.map_err(|_| {
            misuse(format_args!(
                "`{flag}`: `{key}` is not the number of a stage"
            ))
        })?;
        if by_stage
            .insert(
                stage,
                items(values.iter().map(String::as_str))
                    .map(Term::from)
                    .collect(),
            )
            .is_some()
        {
            let which = stage.map_or("with no stage".to_owned(), |stage| {
                format!("for stage {stage}")
            });
            return Err(misuse(format_args!(
                "`{flag}` is given twice {which}. List a stage's columns together, as in `{flag} 1=age,sex`"
            )));
        }
    }
    Ok(by_stage)
}

/// The plan for a table with this many stages, the first of which it calls `first`.
fn spread(
    plan: Plan,
    labels: &[Option<usize>],
    stages: usize,
    first: usize,
) -> Result<Plan, Error> {
    // The options count from 1, unless they follow a table that counts from 0.
    let first = if labels.contains(&Some(0)) { first } else { 1 };
    let numbers = first..first + stages;
    if let Some(stray) = labels
        .iter()
        .flatten()
        .find(|label| !numbers.contains(label))
    {
        let last = numbers.end - 1;
        return Err(misuse(format_args!(
            "features are given for stage {stray}, but the table has stages {first} to {last}"
        )));
    }
    let decision = |stage| {
        let place = |label| labels.iter().position(|other| *other == label);
        let place = place(Some(stage)).or(place(None)).ok_or_else(|| {
                misuse(format_args!("stage {stage} has no features. Add `--features {stage}=COL,…`, or `--features {stage}=` for none"))
            })?;
        Ok(plan.stages[place].clone())
    };
    Ok(Plan {
        stages: numbers.map(decision).collect::<Result<_, Error>>()?,
        ..plan
    })
}
