//! Who faces a decision, and which arms are open to them.

use std::borrow::Cow;

use serde::Serialize;

use crate::engine::ArmSet;
use crate::plan::distinct;
use crate::{Condition, Decision, Error, Labels, OneOf, OpenRule, Patients, limits};

/// A stage's `when` and `open`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Eligibility {
    /// Who faces the decision.
    pub when: Condition,
    /// The rules that close arms. A patient is held to every rule that applies to them.
    pub open: Vec<OpenRule>,
    /// Each column that they test, with the values that it took in the trial. Any other value
    /// may be a misspelling, so it neither passes nor fails a test.
    pub tested: Vec<OneOf>,
}

impl Eligibility {
    pub(crate) fn learn(
        decision: &Decision,
        patients: &Patients,
        stage: usize,
    ) -> Result<Self, Error> {
        let tests: Vec<&OneOf> = tests_of(&decision.when, &decision.open).collect();
        let mut tested = Vec::new();
        for column in distinct(tests.iter().map(|test| &test.column)) {
            let values = patients
                .labels(stage, column)?
                .levels(0..patients.ids().len());
            let what = || format!("values of `{column}`, which stage {} tests", stage + 1);
            Error::check_limit(
                values.len(),
                limits::LEVELS,
                what,
                "test a column of a few codes",
            )?;
            let named = tests.iter().filter(|test| test.column == column);
            check_known(stage, column, named.flat_map(|test| &test.values), &values)?;
            tested.push(OneOf {
                column: column.to_owned(),
                values,
            });
        }
        Ok(Self {
            when: decision.when.clone(),
            open: decision.open.clone(),
            tested,
        })
    }

    /// Prepares to apply the rules to `patients`.
    pub(crate) fn gate<'a>(
        &'a self,
        arms: &[String],
        patients: &'a Patients,
        stage: usize,
    ) -> Result<Gate<'a>, Error> {
        let bind_test = |test: &'a OneOf| {
            let labels = patients.labels(stage, &test.column)?;
            let known = self.tested.iter().find(|known| known.column == test.column);
            let known = labels.places(known.map_or(&[], |known| &known.values));
            let passing = labels.places(&test.values);
            let verdict =
                |(known, passing): (Option<_>, Option<_>)| known.map(|_| passing.is_some());
            let verdicts = known.into_iter().zip(passing).map(verdict).collect();
            Ok(Test {
                column: &test.column,
                labels,
                verdicts,
            })
        };
        let bind = |condition: &'a Condition| -> Result<Vec<Test<'a>>, Error> {
            condition.0.iter().map(bind_test).collect()
        };
        let all = ArmSet::all(arms.len());
        let bind_rule = |rule: &'a OpenRule| {
            Ok((
                bind(&rule.when)?,
                all.filter(|arm| rule.arms.contains(&arms[arm])),
            ))
        };
        let open = self
            .open
            .iter()
            .map(bind_rule)
            .collect::<Result<_, Error>>()?;
        Ok(Gate {
            when: bind(&self.when)?,
            open,
            all,
        })
    }
}

/// Every test in a stage's `when` and in its rules.
pub(crate) fn tests_of<'a>(
    when: &'a Condition,
    open: &'a [OpenRule],
) -> impl Iterator<Item = &'a OneOf> {
    let conditions = open.iter().map(|rule| &rule.when).chain([when]);
    conditions.flat_map(|condition| &condition.0)
}

/// Refuses a value that a plan names and no patient has.
pub(crate) fn check_known<'a>(
    stage: usize,
    column: &str,
    named: impl IntoIterator<Item = &'a String>,
    known: &[String],
) -> Result<(), Error> {
    match named.into_iter().find(|value| !known.contains(value)) {
        None => Ok(()),
        Some(value) => Err(Error::UnknownValue {
            stage: stage + 1,
            column: column.to_owned(),
            value: value.clone(),
            known: known.to_vec(),
        }),
    }
}

/// A stage's rules, bound to some patients' columns.
pub(crate) struct Gate<'a> {
    when: Vec<Test<'a>>,
    open: Vec<(Vec<Test<'a>>, ArmSet)>,
    all: ArmSet,
}

struct Test<'a> {
    column: &'a str,
    labels: Cow<'a, Labels>,
    verdicts: Vec<Option<bool>>,
}

/// A cell that is empty, or has a value that the trial never had.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Unreadable<'a> {
    pub(crate) column: &'a str,
    pub(crate) value: Option<&'a str>,
}

impl Gate<'_> {
    pub(crate) fn faces(&self, patient: usize) -> Result<bool, Unreadable<'_>> {
        all_pass(&self.when, patient)
    }

    pub(crate) fn open(&self, patient: usize) -> Result<ArmSet, Unreadable<'_>> {
        self.open.iter().try_fold(self.all, |open, (tests, arms)| {
            Ok(if all_pass(tests, patient)? {
                open & *arms
            } else {
                open
            })
        })
    }
}

/// One test that fails settles the matter, even if another cannot be read.
fn all_pass<'a>(tests: &'a [Test<'_>], patient: usize) -> Result<bool, Unreadable<'a>> {
    let mut verdict = Ok(true);
    for test in tests {
        match test
            .labels
            .code(patient)
            .and_then(|code| test.verdicts[code])
        {
            Some(true) => {}
            Some(false) => return Ok(false),
            None => {
                verdict = Err(Unreadable {
                    column: test.column,
                    value: test.labels.get(patient),
                })
            }
        }
    }
    verdict
}
