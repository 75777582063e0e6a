//! The augmented inverse-probability score of a policy, for each patient and outcome.
//!
//! From the last stage back, `S = V + 1[A = π]/p·(r + S' − V)`, where `p` is the chance of the arm
//! received and `V` a regression estimate of the policy's value from there. The mean of `S` is
//! right whatever `V` is, and a good `V` makes it precise.

use std::collections::BTreeMap;

use crate::design::{Onward, Stage, Trial};
use crate::engine::q_function::q_value;
use crate::engine::regression::smoother::Smoother;

/// The arm that a policy gives each visit, by stage.
pub(super) type Choices = Vec<Vec<u8>>;

/// The chance of each visit's arm: from the plan's column, or else the arm's share among the
/// patients who had the same arms open.
pub(super) fn randomisation_chances(stage: &Stage, weights: &[f64]) -> Vec<f64> {
    if let Some(chances) = &stage.chances {
        return chances.clone();
    }
    let mut totals = BTreeMap::new();
    for visit in &stage.rows.visits {
        let by_arm = totals
            .entry(visit.open)
            .or_insert_with(|| vec![0.0; stage.arms.len()]);
        by_arm[usize::from(visit.arm)] += weights[visit.patient as usize];
    }
    let share = |by_arm: &Vec<f64>, arm: u8| by_arm[usize::from(arm)] / by_arm.iter().sum::<f64>();
    stage
        .rows
        .visits
        .iter()
        .map(|visit| share(&totals[&visit.open], visit.arm))
        .collect()
}

/// The rewards up to the next visit, plus that visit's entry in `ahead`.
fn total(onward: &Onward, ahead: &[Vec<[f64; 2]>]) -> [f64; 2] {
    let later = onward
        .next()
        .map_or([0.0; 2], |(stage, row)| ahead[stage][row]);
    [0, 1].map(|k| onward.rewards[k] + later[k])
}

/// Each patient's scaled outcomes, summed over their stages.
pub(super) fn observed(trial: &Trial) -> Vec<[f64; 2]> {
    let mut sums = vec![Vec::new(); trial.stages.len()];
    for (t, stage) in trial.stages.iter().enumerate().rev() {
        sums[t] = stage
            .rows
            .visits
            .iter()
            .map(|visit| total(&visit.onward(), &sums))
            .collect();
    }
    trial.entries().map(|entry| total(&entry, &sums)).collect()
}

/// Each patient's scaled scores, with `V` fitted to the patients that `smoothers` cover.
pub(super) fn scores(
    trial: &Trial,
    smoothers: &[Vec<Smoother>],
    chances: &[Vec<f64>],
    policy: &Choices,
) -> Vec<[f64; 2]> {
    let mut values = vec![Vec::new(); trial.stages.len()];
    let mut scores = values.clone();
    for (t, stage) in trial.stages.iter().enumerate().rev() {
        let fits: Vec<_> = smoothers[t]
            .iter()
            .map(|smoother| regress(stage, smoother, &values))
            .collect();
        let value_and_score = |row: usize| {
            let (visit, arm) = (&stage.rows.visits[row], policy[t][row]);
            let fit = &fits[usize::from(visit.stratum)];
            let value = [0, 1].map(|k| q_value(&fit[k], stage.rows.x(row), arm.into()));
            let weight = f64::from(visit.arm == arm) / chances[t][row];
            let seen = total(&visit.onward(), &scores);
            (
                value,
                [0, 1].map(|k| value[k] + weight * (seen[k] - value[k])),
            )
        };
        (values[t], scores[t]) = (0..stage.rows.visits.len()).map(value_and_score).unzip();
    }
    trial
        .entries()
        .map(|entry| total(&entry, &scores))
        .collect()
}

/// For each outcome, the coefficients of the reward plus the policy's next value.
fn regress(stage: &Stage, smoother: &Smoother, values: &[Vec<[f64; 2]>]) -> [Vec<f64>; 2] {
    smoother.fit(&stage.rows, |row| {
        total(&stage.rows.visits[row].onward(), values)
    })
}
