//! How each stage's arms were assigned, and the refusal of what randomisation cannot explain.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use super::assembly::Checked;
use super::balance::{self, BalanceTest, Group};
use super::eligibility::Groups;
use super::propensity::PropensitySummary;
use super::stage::Stage;
use crate::engine::{ArmSet, Visit};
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
        let (mut rows, mut x) = (Cow::Borrowed(&stage.rows), vec![0.0; encoding.width()]);
        let is_left_out = |&patient: &usize| {
            !self.trajectories.is_analysed(patient) && self.trajectories.was_treated(t, patient)
        };
        for patient in (0..self.patients.ids().len()).filter(is_left_out) {
            let arm = cells
                .action
                .code(patient)
                .and_then(|code| arm_of_code[code]);
            if let Some(arm) = arm
                && reader.unreadable(patient).next().is_none()
                && reader.fill(patient, &mut x).is_ok()
            {
                let mut visit = Visit::new(patient as u32, arm as u8, ArmSet::default(), [0.0; 2]);
                visit.stratum = reader.stratum(patient) as u16;
                rows.to_mut().push(&x, visit);
            }
        }
        let (mut numbering, mut members) = (Groups::default(), Vec::<Vec<u32>>::new());
        for (row, visit) in (0..).zip(&rows.visits) {
            match members.get_mut(numbering.of(&cells.screening, visit.patient as usize) as usize) {
                Some(group) => group.push(row),
                None => members.push(vec![row]),
            }
        }
        let groups = Vec::from_iter(
            members
                .into_iter()
                .map(|members| Group::new(&rows, members)),
        );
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
    // By earlier stage, its arm and the group here: the number of patients, and their arms here.
    let mut by_history = BTreeMap::new();
    let (arms, groups) = (stage.arms.len(), stage.group_count());
    let mut by_group = vec![vec![0; arms]; groups];
    for (s, earlier) in stages[..t].iter().enumerate() {
        let mut counts = vec![0; earlier.arms.len() * groups * arms];
        for visit in &earlier.rows.visits {
            if let Some((_, row)) = visit.next().filter(|&(later, _)| later == t) {
                let history = usize::from(visit.arm) * groups + stage.group(row) as usize;
                counts[history * arms + usize::from(stage.rows.visits[row].arm)] += 1;
            }
        }
        for (history, counts) in counts.chunks(arms).enumerate() {
            let (after, group) = (history / groups, history % groups);
            let given = ArmSet::all(arms).filter(|arm| counts[arm] > 0);
            given
                .iter()
                .for_each(|arm| by_group[group][arm] += counts[arm]);
            if !given.is_empty() {
                by_history.insert((s, after, group), (counts.iter().sum::<i32>(), given));
            }
        }
    }
    let (pairs, mut found) = ((by_history.len() * arms) as f64, Vec::new());
    for ((s, after, group), (count, given)) in by_history {
        let total = f64::from(by_group[group].iter().sum::<i32>());
        let is_telling = |arm: usize| {
            (1.0 - f64::from(by_group[group][arm]) / total).powi(count) * pairs < balance::THRESHOLD
        };
        for arm in (ArmSet::all(stage.arms.len()) - given)
            .filter(is_telling)
            .iter()
        {
            let pair = NeverGiven {
                action: stage.arms[arm].clone(),
                after: stages[s].arms[after].clone(),
                after_stage: StageId::at(s),
            };
            found.extend((!found.contains(&pair)).then_some(pair));
        }
    }
    found
}
