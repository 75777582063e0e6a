//! How far the arms' patients overlap, and how alike the weights make them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Chances;
use crate::design::stage::{Propensity, Stage};
use crate::engine::{ArmSet, Rows};

/// The distribution of a chance is given at this many even steps.
const QUANTILE_STEPS: usize = 20;
/// Regressors have a size near 1, so a smaller standard deviation is rounding.
const CONSTANT: f64 = 1e-7;

/// The account of one stage's propensity model.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PropensitySummary {
    /// The columns that the chances depend on.
    pub given: Vec<String>,
    /// The smallest chance that any patient had of an open arm.
    pub smallest_chance: f64,
    /// The patients whose chance of some open arm is under [`RARE_CHANCE`](crate::limits::RARE_CHANCE).
    pub rare: usize,
    /// The overlap, arm by arm.
    pub overlap: Vec<ArmOverlap>,
    /// The balance of the model's terms, and then of Q's other terms.
    pub balance: Vec<TermBalance>,
}

/// The fitted chance of one arm, among the patients to whom it was open.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ArmOverlap {
    /// The arm.
    pub action: String,
    /// The quantiles at 0, 5%, …, 100% among those who received it.
    pub received: Vec<f64>,
    /// The same among the others. There are none if everybody received it.
    pub others: Vec<f64>,
    /// `(Σ w)² / Σ w²` over those who received it: as many of equal weight would be as precise.
    pub effective_patients: f64,
}

/// The largest standardised mean difference of one term between two arms.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TermBalance {
    /// The regressor.
    pub term: String,
    /// As the arms were assigned.
    pub before: f64,
    /// With the overlap weights, over the same standard deviation.
    pub after: f64,
}

impl PropensitySummary {
    pub(super) fn new(
        stage: &Stage,
        model: &Propensity,
        chances: &Chances,
        by_patient: &[f64],
    ) -> Self {
        let rows = &stage.rows;
        let before = Vec::from_iter(
            rows.visits
                .iter()
                .map(|visit| by_patient[visit.patient as usize]),
        );
        let after = Vec::from_iter(
            chances
                .overlap_weights()
                .iter()
                .zip(&before)
                .map(|(a, b)| a * b),
        );
        let overlap = |(arm, action): (usize, &String)| {
            let members = |received: bool| {
                (0..rows.visits.len()).filter(move |&row| {
                    rows.visits[row].open.contains(arm)
                        && (usize::from(rows.visits[row].arm) == arm) == received
                })
            };
            let [received, others] = [true, false].map(|received| {
                quantiles(members(received).map(|row| chances.of(row, arm)).collect())
            });
            let sum = |power| members(true).map(|row| after[row].powi(power)).sum::<f64>();
            ArmOverlap {
                action: action.clone(),
                received,
                others,
                effective_patients: sum(1).powi(2) / sum(2).max(f64::MIN_POSITIVE),
            }
        };
        let overlap = Vec::from_iter(stage.arms.iter().enumerate().map(overlap));
        let mut balance: Vec<TermBalance> = Vec::new();
        for (encoding, x) in [(&model.encoding, &model.x), (&stage.encoding, &rows.x)] {
            for (j, regressor) in encoding.regressors.iter().enumerate().skip(1) {
                if balance.iter().all(|known| known.term != regressor.name) {
                    let values = x[j..].iter().step_by(encoding.width());
                    let [before, after] = standardised_differences(rows, values, [&before, &after]);
                    balance.push(TermBalance {
                        term: regressor.name.clone(),
                        before,
                        after,
                    });
                }
            }
        }
        let least = overlap
            .iter()
            .flat_map(|arm| [arm.received.first(), arm.others.first()])
            .flatten();
        Self {
            given: model
                .encoding
                .features
                .iter()
                .map(|feature| feature.name.clone())
                .collect(),
            smallest_chance: least.copied().fold(1.0, f64::min),
            rare: (0..rows.visits.len())
                .filter(|&row| !chances.rare(row).is_empty())
                .count(),
            overlap,
            balance,
        }
    }
}

fn quantiles(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let at = |step: usize| Some(values[step * values.len().checked_sub(1)? / QUANTILE_STEPS]);
    (0..=QUANTILE_STEPS).filter_map(at).collect()
}

/// The weighted sums of 1, `x` and `x²`.
#[derive(Clone, Copy, Default)]
struct Moments([f64; 3]);

impl Moments {
    fn plus(self, [count, sum, squares]: [f64; 3]) -> Self {
        Self([self.0[0] + count, self.0[1] + sum, self.0[2] + squares])
    }

    fn mean(self) -> f64 {
        self.0[1] / self.0[0]
    }

    fn variance(self) -> f64 {
        self.0[2] / self.0[0] - self.mean().powi(2)
    }
}

/// Under each of two weightings, the largest over the pairs of arms. A pair is compared among the
/// patients to whom both were open, in standard deviations of the first weighting.
fn standardised_differences<'a>(
    rows: &Rows,
    values: impl Iterator<Item = &'a f64>,
    weights: [&[f64]; 2],
) -> [f64; 2] {
    let mut groups: BTreeMap<ArmSet, Vec<[Moments; 2]>> = BTreeMap::new();
    for (row, (visit, x)) in rows.visits.iter().zip(values).enumerate() {
        let by_arm = groups
            .entry(visit.open)
            .or_insert_with(|| vec![Default::default(); rows.arms]);
        for (moments, weights) in by_arm[usize::from(visit.arm)].iter_mut().zip(weights) {
            *moments = moments.plus([1.0, *x, x * x].map(|power| weights[row] * power));
        }
    }
    let mut largest = [0.0_f64; 2];
    for pair in (0..rows.arms).flat_map(|a| (0..a).map(move |b| [a, b])) {
        let moments = |k: usize| {
            pair.map(|arm| {
                let shared = groups
                    .iter()
                    .filter(|(open, _)| pair.iter().all(|&arm| open.contains(arm)));
                shared.fold(Moments::default(), |sum, (_, by_arm)| {
                    sum.plus(by_arm[arm][k].0)
                })
            })
        };
        let deviation = moments(0).map(Moments::variance);
        let deviation = deviation[0].midpoint(deviation[1]).sqrt();
        for (k, largest) in largest
            .iter_mut()
            .enumerate()
            .filter(|_| deviation > CONSTANT)
        {
            let [a, b] = moments(k).map(Moments::mean);
            *largest = largest.max((a - b).abs() / deviation);
        }
    }
    largest
}
