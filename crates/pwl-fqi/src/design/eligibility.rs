//! Who faces a decision, and which arms are open to them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::engine::ArmSet;
use crate::plan::distinct;
use crate::{Condition, Decision, Error, Labels, OneOf, OpenRule, Patients, limits};

/// Who faces a stage's decision, and which arms are open to them.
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
    /// The stage's rules, and the arms that were given to those who face it.
    pub(crate) fn learn(
        decision: &Decision,
        patients: &Patients,
        stage: usize,
    ) -> Result<(Self, Vec<String>), Error> {
        let when = as_spelt(&decision.when, patients);
        let rule = |rule: &OpenRule| OpenRule {
            when: as_spelt(&rule.when, patients),
            arms: values_of(&decision.action, &rule.arms, patients),
        };
        let open: Vec<OpenRule> = decision.open.iter().map(rule).collect();
        let tests: Vec<&OneOf> = tests_of(&when, &open).collect();
        let columns = tests
            .iter()
            .map(|test| &test.column)
            .chain(&decision.open_by);
        let mut tested = Vec::new();
        for column in distinct(columns.map(String::as_str)) {
            let values = patients
                .labels(stage, column)?
                .levels(0..patients.ids().len());
            if values.is_empty() {
                return Err(Error::NothingToTest {
                    stage: stage + 1,
                    column: column.to_owned(),
                });
            }
            let what = || format!("values of `{column}`, which stage {} tests", stage + 1);
            Error::check_limit(
                values.len(),
                limits::LEVELS,
                what,
                "test a column of a few codes",
            )?;
            let named = tests.iter().filter(|test| test.column == column);
            check_known(
                Some(stage),
                column,
                named.flat_map(|test| &test.values),
                &values,
            )?;
            tested.push(OneOf {
                column: column.to_owned(),
                values,
            });
        }
        let mut eligibility = Self { when, open, tested };
        // The action cells of those who do not face the decision are ignored.
        let screening = eligibility.screening(&[], patients, stage)?;
        let faces = |&patient: &usize| matches!(screening.faces(patient), Ok(true));
        let facing = (0..patients.ids().len()).filter(faces);
        let action = patients.labels(stage, &decision.action)?;
        let arms = action.levels(facing.clone());
        let what = || format!("arms in `{}` at stage {}", decision.action, stage + 1);
        Error::check_limit(
            arms.len(),
            limits::ARMS,
            what,
            "group the treatments into fewer arms",
        )?;
        let named = eligibility.open.iter().flat_map(|rule| &rule.arms);
        check_known(Some(stage), &decision.action, named, &arms)?;
        if !decision.open_by.is_empty() {
            for (when, members) in
                eligibility.split(&decision.open_by, facing.collect(), patients, stage)?
            {
                eligibility.open.push(OpenRule {
                    when,
                    arms: action.levels(members),
                });
            }
        }
        Ok((eligibility, arms))
    }

    /// Every combination of the values of some tested columns, with the `members` who have it. One
    /// that nobody has is listed too, so that it is not left with every arm open.
    fn split(
        &self,
        columns: &[String],
        members: Vec<usize>,
        patients: &Patients,
        stage: usize,
    ) -> Result<Vec<(Condition, Vec<usize>)>, Error> {
        let mut groups = vec![(Condition::default(), members)];
        for OneOf { column, values } in self
            .tested
            .iter()
            .filter(|known| columns.contains(&known.column))
        {
            let what = || format!("groups with their own open arms at stage {}", stage + 1);
            Error::check_limit(
                groups.len() * values.len(),
                limits::LEVELS,
                what,
                "name fewer columns",
            )?;
            let labels = patients.labels(stage, column)?;
            let with_each_value = |(when, members): (Condition, Vec<usize>)| {
                let with_value = |value: &String| {
                    let test = OneOf {
                        column: column.clone(),
                        values: vec![value.clone()],
                    };
                    let have_it = members
                        .iter()
                        .copied()
                        .filter(|&i| labels.get(i) == Some(value));
                    (
                        Condition([&when.0[..], &[test]].concat()),
                        have_it.collect(),
                    )
                };
                Vec::from_iter(values.iter().map(with_value))
            };
            groups = groups.into_iter().flat_map(with_each_value).collect();
        }
        Ok(groups)
    }

    /// Prepares to apply the rules to `patients`.
    pub(crate) fn screening<'a>(
        &'a self,
        arms: &[String],
        patients: &'a Patients,
        stage: usize,
    ) -> Result<Screening<'a>, Error> {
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
        Ok(Screening {
            when: bind(&self.when)?,
            open,
            all,
        })
    }
}

/// A condition with its values as the patients' columns spell them.
fn as_spelt(condition: &Condition, patients: &Patients) -> Condition {
    let test = |test: &OneOf| OneOf {
        column: test.column.clone(),
        values: values_of(&test.column, &test.values, patients),
    };
    Condition(condition.0.iter().map(test).collect())
}

fn values_of(column: &str, words: &[String], patients: &Patients) -> Vec<String> {
    let synonyms = patients.synonyms(column);
    let values = distinct(words.iter().map(|word| synonyms.value(word)));
    values.into_iter().map(str::to_owned).collect()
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
    stage: Option<usize>,
    column: &str,
    named: impl IntoIterator<Item = &'a String>,
    known: &[String],
) -> Result<(), Error> {
    match named.into_iter().find(|value| !known.contains(value)) {
        None => Ok(()),
        Some(value) => Err(Error::UnknownValue {
            stage: stage.map(|stage| stage + 1),
            column: column.to_owned(),
            value: value.clone(),
            known: known.to_vec(),
        }),
    }
}

/// A stage's rules, bound to some patients' columns.
pub(crate) struct Screening<'a> {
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

impl Screening<'_> {
    #[inline(always)]
    pub(crate) fn faces(&self, patient: usize) -> Result<bool, Unreadable<'_>> {
        all_pass(&self.when, patient)
    }

    #[inline(always)]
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

/// Numbers the groups of patients to whom the same rules on open arms apply. Each group may have been
/// randomised in its own way.
#[derive(Default)]
pub(crate) struct Groups {
    numbers: BTreeMap<Vec<usize>, u32>,
    rules: Vec<usize>,
}

impl Groups {
    #[inline]
    pub(crate) fn of(&mut self, screening: &Screening, patient: usize) -> u32 {
        if screening.open.is_empty() {
            return 0;
        }
        let applies =
            |&rule: &usize| matches!(all_pass(&screening.open[rule].0, patient), Ok(true));
        self.rules.clear();
        self.rules.extend((0..screening.open.len()).filter(applies));
        if !self.numbers.contains_key(&self.rules) {
            self.numbers
                .insert(self.rules.clone(), self.numbers.len() as u32);
        }
        self.numbers[&self.rules]
    }
}

/// One test that fails settles the matter, even if another cannot be read.
#[inline(always)]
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
