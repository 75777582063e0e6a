//! What the chance of being censored depends on, beside the first arm.

use std::collections::BTreeMap;

use super::censoring::Member;
use super::cox::{Hazard, Subject};
use super::{Status, Times};
use crate::design::assembly::Checked;
use crate::design::checks::THRESHOLD;
use crate::plan::distinct;
use crate::{Column, Encoding, Error, Labels, QModel, Term, limits};

/// A factor that nobody named splits the arms only while each stratum keeps this many patients,
/// since a smaller one's own curve of censoring would be mostly noise.
const FEWEST_IN_A_STRATUM: usize = 50;

/// The subjects by first arm, and then by their level of each factor.
type Strata = BTreeMap<(Option<usize>, Vec<Option<usize>>), Vec<Subject>>;

#[derive(Default)]
pub(super) struct Predictors {
    /// The columns behind all of them.
    pub(super) names: Vec<String>,
    /// Each splits the arms into strata.
    factors: Vec<(String, Labels)>,
    /// Each multiplies the hazard. They are standardised, and have a cell for every patient.
    pub(super) numbers: Vec<Vec<f64>>,
}

impl Predictors {
    /// Those of the named columns that every member has at the first stage.
    pub(super) fn named(
        names: &[String],
        checked: &Checked,
        members: &[Member],
    ) -> Result<Self, Error> {
        let mut predictors = Self::default();
        for name in names {
            let term = Term::column(name);
            if is_complete(&term, checked, members)? {
                predictors.names.push(name.clone());
                match as_factor(&term, checked, members)? {
                    Some(factor) => predictors.factors.push(factor),
                    None => predictors
                        .numbers
                        .extend(regressors(vec![term], checked, members)?),
                }
            }
        }
        Ok(predictors)
    }

    /// The terms of the first stage's propensity, since whatever bears on the arm may bear on
    /// follow-up too, and each of its features whose score test shows that it predicts censoring.
    pub(super) fn usual(
        checked: &Checked,
        times: &Times,
        members: &[Member],
    ) -> Result<Self, Error> {
        let (mut predictors, decision) = (Self::default(), &checked.plan.stages[0]);
        let by_arm = Vec::from_iter(predictors.strata(times, members).into_values());
        if !by_arm.iter().flatten().any(|subject| subject.is_censored) {
            return Ok(predictors);
        }
        let hazard = Hazard::new(by_arm, times.times.len());
        let confounders = decision.propensity.clone().unwrap_or_default();
        let features = match &decision.model {
            QModel::Regression { main, contrast } => [&contrast[..], main].concat(),
            QModel::Discrete(state) => vec![Term::column(state)],
        };
        // A term that cannot be encoded is refused with the stage itself, or is a state of too
        // many levels for a regression.
        let predicts = |term: &Term| {
            let columns = regressors(vec![term.clone()], checked, members);
            columns.is_ok_and(|columns| hazard.score_test(&columns) < THRESHOLD)
        };
        let mut terms: Vec<Term> = Vec::new();
        for term in confounders.iter().chain(&features) {
            if !terms.contains(term)
                && is_complete(term, checked, members)?
                && (confounders.contains(term) || predicts(term))
            {
                terms.push(term.clone());
            }
        }
        let columns = distinct(terms.iter().flat_map(Term::columns));
        predictors.names = columns.into_iter().map(str::to_owned).collect();
        let mut in_hazard = Vec::new();
        for term in terms {
            let factor = as_factor(&term, checked, members)?;
            if !factor.is_some_and(|factor| predictors.try_stratum(factor, times, members)) {
                in_hazard.push(term);
            }
        }
        predictors.numbers = regressors(in_hazard, checked, members)?;
        Ok(predictors)
    }

    /// Splits the arms by one more factor, if each stratum stays large and reaches the horizon.
    fn try_stratum(&mut self, factor: (String, Labels), times: &Times, members: &[Member]) -> bool {
        self.factors.push(factor);
        let suits = self.strata(times, members).values().all(|subjects| {
            subjects.len() >= FEWEST_IN_A_STRATUM
                && falls_short(subjects, times.plan.until).is_none()
        });
        self.factors
            .truncate(self.factors.len() - usize::from(!suits));
        suits
    }

    pub(super) fn strata(&self, times: &Times, members: &[Member]) -> Strata {
        let mut strata = Strata::new();
        for member in members {
            let patient = member.patient;
            let levels = self.factors.iter().map(|(_, labels)| labels.code(patient));
            let subjects = strata
                .entry((member.first_arm, levels.collect()))
                .or_default();
            subjects.push(Subject {
                patient,
                time: times.times[patient].min(times.plan.until),
                is_censored: times.status[patient] == Status::Censored && !member.is_dropout,
            });
        }
        strata
    }

    /// The patient's value of each factor.
    pub(super) fn levels(&self, patient: usize) -> Vec<(String, String)> {
        let level = |(name, labels): &(String, Labels)| {
            Some((name.clone(), labels.get(patient)?.to_owned()))
        };
        self.factors.iter().filter_map(level).collect()
    }
}

/// The longest follow-up in a stratum, if some are censored and nobody reaches the horizon.
pub(super) fn falls_short(subjects: &[Subject], until: f64) -> Option<f64> {
    let reach = subjects.iter().fold(0.0, |most, s| s.time.max(most));
    (reach < until && subjects.iter().any(|s| s.is_censored)).then_some(reach)
}

fn is_complete(term: &Term, checked: &Checked, members: &[Member]) -> Result<bool, Error> {
    for name in term.columns() {
        let column = checked.patients.column_at(0, name)?;
        if members
            .iter()
            .any(|member| column.is_empty_at(member.patient))
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A term that is one column of labels, or of numbers that take only two values.
fn as_factor(
    term: &Term,
    checked: &Checked,
    members: &[Member],
) -> Result<Option<(String, Labels)>, Error> {
    let Some(name) = term
        .columns()
        .next()
        .filter(|name| *term == Term::column(name))
    else {
        return Ok(None);
    };
    if let Column::Numbers(numbers) = checked.patients.column_at(0, name)?
        && !checked.plan.is_coded(0, name)
    {
        let mut values = members.iter().map(|member| numbers[member.patient]);
        let first = values.next();
        let second = values.find(|&x| Some(x) != first);
        if values.any(|x| ![first, second].contains(&Some(x))) {
            return Ok(None);
        }
    }
    Ok(Some((
        name.clone(),
        checked.patients.labels(0, name)?.into_owned(),
    )))
}

/// The standardised columns of some terms, without the intercept.
fn regressors(
    terms: Vec<Term>,
    checked: &Checked,
    members: &[Member],
) -> Result<Vec<Vec<f64>>, Error> {
    let rows = Vec::from_iter(members.iter().map(|member| member.patient as u32));
    let model = QModel::Regression {
        main: Vec::new(),
        contrast: terms,
    };
    let mut encoding = Encoding::learn(checked.plan, &model, checked.patients, 0, &rows)?;
    let what = || "patients times predictors of censoring".into();
    let cells = rows.len() * encoding.width();
    Error::check_limit(cells, limits::DESIGN_CELLS, what, "name fewer predictors")?;
    let mut x = checked.regressors(&encoding, 0, &rows)?;
    encoding.standardise(&mut x);
    let column = |j: usize| {
        let mut column = vec![0.0; checked.patients.ids().len()];
        for (&patient, x) in rows.iter().zip(x.chunks_exact(encoding.width())) {
            column[patient as usize] = x[j];
        }
        column
    };
    Ok((1..encoding.width()).map(column).collect())
}
