//! Keeping the patients who lack a baseline feature (White and Thompson, 2005).
//!
//! Whether such a feature is missing is settled before the arm is drawn, so any fill that ignores the
//! arm and the outcomes leaves the effects unbiased. Those who lack it also get an indicator, in every
//! term that the feature is in, and the fit then does not depend on the value that they were given.
//! A few patients get none, since each arm's coefficient for them would be their own outcomes.

use serde::Serialize;

use crate::design::eligibility::tests_of;
use crate::design::encoding::check_coefficients;
use crate::{
    Column, Error, Fill, FillValue, Patients, Plan, QModel, SmallGroup, Term, Unexplained, Variable,
};

/// An indicator needs this many patients for each first arm, whom no earlier one marks alike.
const FEWEST_MARKED_PER_ARM: usize = 2 * SmallGroup::FEWEST_PATIENTS;

/// A feature that some patients lack, who were kept.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FilledFeature {
    /// How it was filled.
    #[serde(flatten)]
    pub fill: Fill,
    /// The patients who lack it.
    pub patients: usize,
    /// The stages at which it was filled, from 0.
    #[serde(skip)]
    pub(crate) stages: Vec<usize>,
}

/// Why a feature's empty cells cannot be filled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message is its description")]
pub enum Unfillable {
    #[error("it may be a confounder, and a fill would leave its confounding in the effects")]
    Confounder,
    #[error(
        "it may have been measured after the first decision, which could then bear on who lacks it. A baseline feature is one that the first stage has too, with the same value"
    )]
    AfterFirstDecision,
    #[error("it also says who faces a decision, which arms are open, or who is in a cluster")]
    OtherUse,
}

/// Fills each baseline feature that some treated patient lacks, and adds its indicator to the terms.
pub(in crate::design) fn fill_features(
    plan: &mut Plan,
    patients: &mut Patients,
) -> Result<Vec<FilledFeature>, Error> {
    if !plan.fill_features {
        return Ok(Vec::new());
    } else if plan.stages[0].propensity.is_some() {
        return Err(Error::FillWithoutRandomisation);
    }
    let everybody = 0..patients.ids().len();
    let arms = patients.labels(0, &plan.stages[0].action)?;
    let fewest = FEWEST_MARKED_PER_ARM * arms.levels(everybody.clone()).len();
    let (mut filled, mut marked) = (Vec::new(), vec![vec![false; everybody.len()]]);
    let baseline = plan.stages[0].model.columns().into_iter();
    for name in Vec::from_iter(baseline.map(str::to_owned)) {
        let (mut stages, mut is_treated) = (Vec::new(), vec![false; everybody.len()]);
        for (stage, decision) in plan.stages.iter().enumerate() {
            let is_feature = decision.model.columns().contains(&name.as_str());
            if is_feature && obstacle(plan, patients, stage, &name)?.is_none() {
                stages.push(stage);
                treated(plan, patients, stage)?.for_each(|patient| is_treated[patient] = true);
            }
        }
        let column = patients.column_at(0, &name)?;
        let lacks = |patient: usize| is_treated[patient] && column.is_empty_at(patient);
        let lacks = Vec::from_iter(everybody.clone().map(lacks));
        if !lacks.contains(&true) {
            continue;
        }
        let differ = |other: &Vec<bool>| lacks.iter().zip(other).filter(|(a, b)| a != b).count();
        let is_marked = marked.iter().all(|other| differ(other) >= fewest);
        let known = (everybody.clone()).filter(|&patient| is_treated[patient] && !lacks[patient]);
        let fill = learn(plan, patients, name, &Vec::from_iter(known), is_marked)?;
        let at_stage = |&stage: &usize| {
            let qualifies = |i| column.is_empty_at(i) && patients.has_row(stage, i);
            fill.apply(patients, stage, qualifies)
        };
        let columns: Vec<_> = stages.iter().map(at_stage).collect::<Result<_, _>>()?;
        for (&stage, (column, indicator)) in stages.iter().zip(columns) {
            patients.set_filled(stage, &fill, column, indicator);
            add_indicator(&mut plan.stages[stage].model, &fill, stage)?;
        }
        filled.push(FilledFeature {
            fill,
            patients: differ(&marked[0]),
            stages,
        });
        marked.extend(is_marked.then_some(lacks));
    }
    Ok(filled)
}

/// Tells a refusal which of its empty cells are features, and whether a fill would serve them.
pub(in crate::design) fn offer_fill(
    mut unexplained: Unexplained,
    plan: &Plan,
    patients: &Patients,
) -> Result<Unexplained, Error> {
    for cells in &unexplained.cells {
        let (stage, name) = (cells.stage.index(), &cells.column);
        if plan.stages[stage].columns().contains(&name.as_str()) {
            match obstacle(plan, patients, stage, name)? {
                None if !plan.fill_features => unexplained.can_be_filled = true,
                Some(why) if plan.fill_features => unexplained.unfilled.push((name.clone(), why)),
                _ => {}
            }
        }
    }
    unexplained.unfilled.dedup();
    Ok(unexplained)
}

fn treated(
    plan: &Plan,
    patients: &Patients,
    stage: usize,
) -> Result<impl Iterator<Item = usize>, Error> {
    let arms = patients.column_at(stage, &plan.stages[stage].action)?;
    Ok((0..patients.ids().len()).filter(|&patient| !arms.is_empty_at(patient)))
}

/// What keeps the feature `name` of a stage from being filled.
fn obstacle(
    plan: &Plan,
    patients: &Patients,
    stage: usize,
    name: &str,
) -> Result<Option<Unfillable>, Error> {
    let propensities = plan.stages.iter().flat_map(|stage| &stage.propensity);
    let mut confounders = propensities.flatten().flat_map(Term::columns);
    if plan.stages[0].propensity.is_some() || confounders.any(|column| column == name) {
        return Ok(Some(Unfillable::Confounder));
    }
    let tested = plan.stages.iter().flat_map(|decision| {
        let tests = tests_of(&decision.when, &decision.open).map(|test| &test.column);
        tests.chain(&decision.open_by).chain(&decision.chance)
    });
    let rules = plan.rules.iter().flat_map(|rule| &rule.columns);
    if (tested.chain(rules).chain(&plan.cluster)).any(|column| column == name) {
        return Ok(Some(Unfillable::OtherUse));
    }
    let is_baseline = plan.stages[0].model.columns().contains(&name) && {
        let (first, own) = (
            patients.column_at(0, name)?,
            patients.column_at(stage, name)?,
        );
        treated(plan, patients, stage)?.all(|patient| match (first, own) {
            (Column::Numbers(a), Column::Numbers(b)) => {
                a[patient] == b[patient] || (a[patient].is_nan() && b[patient].is_nan())
            }
            (Column::Labels(a), Column::Labels(b)) => a.get(patient) == b.get(patient),
            _ => false,
        })
    };
    Ok((!is_baseline).then_some(Unfillable::AfterFirstDecision))
}

/// The fill of a column, from the patients for whom it is `known`.
fn learn(
    plan: &Plan,
    patients: &Patients,
    column: String,
    known: &[usize],
    is_marked: bool,
) -> Result<Fill, Error> {
    if known.len() < SmallGroup::FEWEST_PATIENTS {
        let patients = known.len();
        return Err(Error::TooFewToFill { column, patients });
    }
    let numbers = patients.numbers(0, &column).ok();
    let numbers = numbers.filter(|_| !plan.is_coded(0, &column));
    let numbers = numbers.map(|all| Vec::from_iter(known.iter().map(|&patient| all[patient])));
    // Yes, no and missing are three groups, and each must be counted before a model is handed out.
    let is_three_groups = |numbers: &Vec<f64>| {
        is_marked && numbers.iter().all(|&x| x == 0.0 || x == 1.0) && !has_function(plan, &column)
    };
    let (value, indicator) = match numbers.filter(|numbers| !is_three_groups(numbers)) {
        Some(numbers) => (
            FillValue::Number(round_median(numbers)),
            is_marked.then(|| format!("{column}={}", Fill::LEVEL)),
        ),
        None if is_marked => (FillValue::Level(Fill::LEVEL.to_owned()), None),
        None => {
            let labels = patients.labels(0, &column)?;
            let mut all = Vec::from_iter(known.iter().filter_map(|&patient| labels.get(patient)));
            all.sort_unstable();
            let commonest = all.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
            let level = commonest.map_or(Fill::LEVEL, |same| same[0]);
            (FillValue::Level(level.to_owned()), None)
        }
    };
    Ok(Fill {
        column,
        value,
        indicator,
    })
}

fn has_function(plan: &Plan, column: &str) -> bool {
    plan.stages.iter().any(|decision| match &decision.model {
        QModel::Regression { main, contrast } => (main.iter().chain(contrast))
            .flat_map(|term| term.0.iter().flatten())
            .any(|variable| variable.column == column && variable.function.is_some()),
        QModel::Discrete(_) => false,
    })
}

/// The number of fewest digits within the middle fifth of `numbers`, or their middle five. The
/// median itself would be one patient's value.
fn round_median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_unstable_by(f64::total_cmp);
    let outside = (numbers.len() - SmallGroup::FEWEST_PATIENTS.max(numbers.len() / 5)) / 2;
    let middle = numbers[outside]..=numbers[numbers.len() - 1 - outside];
    let centre = middle.start().midpoint(*middle.end());
    let rounded =
        (0..f64::DIGITS as usize).flat_map(|digits| format!("{centre:.digits$e}").parse());
    let mut candidates = [0.0].into_iter().chain(rounded);
    candidates.find(|x| middle.contains(x)).unwrap_or(centre)
}

/// For each product that holds the filled number, adds the one with its indicator in that place.
fn add_indicator(model: &mut QModel, fill: &Fill, stage: usize) -> Result<(), Error> {
    let (QModel::Regression { main, contrast }, Some(indicator)) = (model, &fill.indicator) else {
        return Ok(());
    };
    for terms in [main, contrast] {
        let products = terms.iter().filter_map(Term::products).flatten();
        let with_indicator = |product: Vec<&Variable>| {
            let (own, rest): (Vec<_>, Vec<_>) =
                (product.into_iter().cloned()).partition(|it| it.column == fill.column);
            let product = [vec![Variable::plain(indicator)], rest].concat();
            (!own.is_empty()).then(|| Term(vec![product]))
        };
        for term in Vec::from_iter(products.filter_map(with_indicator)) {
            if !terms.contains(&term) {
                terms.push(term);
                check_coefficients(terms.len(), stage)?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fill_is_the_roundest_number_among_the_middle_patients() {
        let spread = |from: f64, step: f64| (0..100).map(|k| from + step * f64::from(k)).collect();
        assert_eq!(round_median(spread(40.37, 0.41)), 60.0);
        assert_eq!(round_median(spread(7.3, 0.002)), 7.4);
        assert_eq!(round_median(spread(1980.0, 0.25)), 1990.0);
        assert_eq!(round_median(spread(-4.9, 0.1)), 0.0);
        assert_eq!(round_median(vec![61.7, 48.2, 55.1, 73.9, 52.6]), 60.0);
    }
}
