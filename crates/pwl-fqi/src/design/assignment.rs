//! How each stage's arms were assigned, and the arms that were probably closed.

use serde::Serialize;

use super::assembly::Checked;
use super::checks::THRESHOLD;
use super::checks::balance::BalanceTest;
use super::propensity::PropensitySummary;
use super::stage::Stage;
use crate::engine::ArmSet;
use crate::{Error, StageId};

/// What the fit assumes of how one stage's arms were assigned.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assignment {
    /// The stage.
    pub stage: StageId,
    /// The column of arms.
    pub column: String,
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
            column: self.plan.stages[t].action.clone(),
            chance: chance.clone(),
            propensity: None,
            balance: None,
            never_given: never_given(t, stages),
        };
        match chance {
            _ if self.plan.randomised || stage.propensity.is_some() => {}
            Some(column) => self.check_chances(t, &stage.arms, column)?,
            None => assignment.balance = self.check_balance(t, stage)?,
        }
        Ok(assignment)
    }
}

/// The arms whose absence after an earlier arm has a chance below the balance check's threshold,
/// allowing for the number of pairs that are looked at.
fn never_given(t: usize, stages: &[Stage]) -> Vec<NeverGiven> {
    let stage = &stages[t];
    let (arms, groups) = (stage.arms.len(), stage.group_count());
    // By earlier stage, then by its arm, the group here and the arm here: the number of patients.
    let count_after = |earlier: &Stage| {
        let mut counts = vec![0; earlier.arms.len() * groups * arms];
        for visit in &earlier.rows.visits {
            if let Some((_, row)) = visit.next().filter(|&(later, _)| later == t) {
                let history = usize::from(visit.arm) * groups + stage.group(row) as usize;
                counts[history * arms + usize::from(stage.rows.visits[row].arm)] += 1;
            }
        }
        counts
    };
    let counts: Vec<Vec<i32>> = stages[..t].iter().map(count_after).collect();
    let histories = || {
        let of_stage = counts.iter().enumerate();
        let all = of_stage
            .flat_map(|(s, counts)| (0..).zip(counts.chunks(arms)).map(move |(h, c)| (s, h, c)));
        all.filter(|(.., given)| given.iter().any(|&count| count > 0))
    };
    let mut by_group = vec![vec![0; arms]; groups];
    for (_, history, given) in histories() {
        (0..arms).for_each(|arm| by_group[history % groups][arm] += given[arm]);
    }
    let (pairs, mut found) = ((histories().count() * arms) as f64, Vec::new());
    for (s, history, given) in histories() {
        let in_group: &[i32] = &by_group[history % groups];
        let is_telling = |arm: usize| {
            let share = f64::from(in_group[arm]) / f64::from(in_group.iter().sum::<i32>());
            given[arm] == 0 && (1.0 - share).powi(given.iter().sum()) * pairs < THRESHOLD
        };
        for arm in ArmSet::all(arms).filter(is_telling).iter() {
            let pair = NeverGiven {
                action: stage.arms[arm].clone(),
                after: stages[s].arms[history / groups].clone(),
                after_stage: StageId::at(s),
            };
            found.extend((!found.contains(&pair)).then_some(pair));
        }
    }
    found
}
