//! How each stage's arms were assigned, and the refusal of what randomisation cannot explain.

use std::collections::BTreeMap;

use serde::Serialize;

use super::assembly::Checked;
use super::balance::{self, BalanceTest, Group};
use super::eligibility::Groups;
use super::propensity::PropensitySummary;
use super::stage::Stage;
use crate::engine::ArmSet;
use crate::{Error, StageId};

/// The normal quantile of the balance check's threshold.
const Z: f64 = 3.29;
/// The share by which inverse chances may miss their expected sum, however certain that is. A long
/// tail of small chances makes a sample fall somewhat short.
const TOLERANCE: f64 = 0.25;

/// What the fit assumes of how one stage's arms were assigned.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assignment {
    /// The stage.
    pub stage: StageId,
    /// The column that gave each patient's chance of their arm. Without one, patients with the same
    /// open arms are taken to have had the same chances.
    pub chance: Option<String>,
    /// The model of the chances, where the arms were not randomised.
    pub propensity: Option<PropensitySummary>,
    /// The balance check, unless the plan made it needless or there was nothing to test.
    pub balance: Option<BalanceTest>,
    /// Open arms that nobody received after some earlier arm, though chance would have given it.
    pub never_given: Vec<NeverGiven>,
}

/// An arm that was probably closed after an earlier one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NeverGiven {
    /// The arm.
    pub action: String,
    /// The earlier arm.
    pub after: String,
    /// The earlier arm's stage.
    pub after_stage: StageId,
}

impl Checked<'_> {
    pub(super) fn assignment(&self, t: usize, stages: &[Stage]) -> Result<Assignment, Error> {
        let (stage, chance) = (&stages[t], &self.plan.stages[t].chance);
        let mut assignment = Assignment {
            stage: StageId::at(t),
            chance: chance.clone(),
            propensity: None,
            balance: None,
            never_given: never_given(t, stages),
        };
        match chance.as_ref().zip(stage.chances.as_ref()) {
            _ if self.plan.randomised || stage.propensity.is_some() => {}
            Some((column, chances)) => check_chances(t, stage, column, chances)?,
            None => assignment.balance = self.check_balance(t, stage)?,
        }
        Ok(assignment)
    }

    /// Tests everybody who was treated. The analysed alone may differ by arm through who is lost.
    fn check_balance(&self, t: usize, stage: &Stage) -> Result<Option<BalanceTest>, Error> {
        let (cells, encoding) = (&self.cells[t], &stage.encoding);
        if encoding.features.is_empty() {
            return Ok(None);
        }
        let (reader, arm_of_code) = (
            encoding.reader(self.patients, t)?,
            cells.action.places(&stage.arms),
        );
        let (mut numbering, mut groups) = (Groups::default(), Vec::<Group>::new());
        let mut x = vec![0.0; encoding.width()];
        let mut analysed = stage.rows.visits.iter().enumerate().peekable();
        for patient in
            (0..self.patients.ids().len()).filter(|&i| self.trajectories.was_treated(t, i))
        {
            // An analysed patient's row is at hand already.
            let known = match analysed.next_if(|(_, visit)| visit.patient as usize == patient) {
                Some((row, visit)) => {
                    Some((stage.rows.x(row), visit.stratum.into(), visit.arm.into()))
                }
                None if reader.unreadable(patient).next().is_none()
                    && reader.fill(patient, &mut x).is_ok() =>
                {
                    let arm = cells
                        .action
                        .code(patient)
                        .and_then(|code| arm_of_code[code]);
                    arm.map(|arm| (&x[..], reader.stratum(patient), arm))
                }
                None => None,
            };
            if let Some((x, stratum, arm)) = known {
                let group = numbering.of(&cells.screening, patient) as usize;
                groups.resize_with(groups.len().max(group + 1), Group::default);
                groups[group].push(x, stratum, arm);
            }
        }
        let test = BalanceTest::of(&groups, encoding);
        let Some(failed) = test.filter(|test| test.p < balance::THRESHOLD) else {
            return Ok(test);
        };
        Err(Error::Unbalanced {
            stage: t + 1,
            feature: encoding.features[balance::least_balanced(&groups, encoding)]
                .name
                .clone(),
            p: failed.p,
        })
    }
}

/// If every open arm has some chance, the mean of `1/chance` is the number of open arms. A patient
/// whose chance is 1 plainly had no other arm, and is not counted.
fn check_chances(t: usize, stage: &Stage, column: &str, chances: &[f64]) -> Result<(), Error> {
    let (mut count, mut implied, mut open, mut squares) = (0.0, 0.0, 0.0, 0.0);
    for (visit, chance) in stage
        .rows
        .visits
        .iter()
        .zip(chances)
        .filter(|(_, p)| **p < 1.0)
    {
        let arms = visit.open.len() as f64;
        (count, implied, open) = (count + 1.0, implied + chance.recip(), open + arms);
        squares += (chance.recip() - arms).powi(2);
    }
    if f64::abs(implied - open) <= f64::max(Z * f64::sqrt(squares), TOLERANCE * open) {
        return Ok(());
    }
    Err(Error::ChancesDoNotAddUp {
        stage: t + 1,
        column: column.to_owned(),
        implied: implied / count,
        open: open / count,
    })
}

/// The arms whose absence after an earlier arm has a chance below the balance check's threshold,
/// allowing for the number of pairs that are looked at.
fn never_given(t: usize, stages: &[Stage]) -> Vec<NeverGiven> {
    let stage = &stages[t];
    let (mut by_group, mut by_history) = (BTreeMap::new(), BTreeMap::new());
    for (s, earlier) in stages[..t].iter().enumerate() {
        for visit in &earlier.rows.visits {
            let Some((_, row)) = visit.next().filter(|&(later, _)| later == t) else {
                continue;
            };
            let (group, arm) = (stage.group(row), usize::from(stage.rows.visits[row].arm));
            by_group
                .entry(group)
                .or_insert_with(|| vec![0.0; stage.arms.len()])[arm] += 1.0;
            let (count, given) = by_history
                .entry((s, visit.arm, group))
                .or_insert((0, ArmSet::default()));
            (*count, *given) = (*count + 1, *given | ArmSet::only(arm));
        }
    }
    let (pairs, mut found) = ((by_history.len() * stage.arms.len()) as f64, Vec::new());
    for ((s, after, group), (count, given)) in by_history {
        let total: f64 = by_group[&group].iter().sum();
        let is_telling = |arm: usize| {
            (1.0 - by_group[&group][arm] / total).powi(count) * pairs < balance::THRESHOLD
        };
        for arm in (ArmSet::all(stage.arms.len()) - given)
            .filter(is_telling)
            .iter()
        {
            let pair = NeverGiven {
                action: stage.arms[arm].clone(),
                after: stages[s].arms[usize::from(after)].clone(),
                after_stage: StageId::at(s),
            };
            found.extend((!found.contains(&pair)).then_some(pair));
        }
    }
    found
}
