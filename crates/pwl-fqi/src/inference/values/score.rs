//! The augmented inverse-probability score of a regime, for each patient and outcome.
//!
//! From the last stage back, `S = V + 1[A = π]/p·(r + S' − V)`, where `p` is the chance of the arm
//! received and `V` a regression estimate of the regime's value from there. The mean of `S` is
//! right whatever `V` is, and a good `V` makes it precise. Under usual care, `S = r + S'`.

use super::regime::Availability;
use crate::Trial;
use crate::design::scale::{Scale, size_of};
use crate::design::{Onward, PatientWeights};
use crate::engine::q_function::q_value;
use crate::engine::regression::smoother::Smoother;
use crate::engine::{Component, Weights};

/// A number for each outcome, by stage and row.
type ByVisit = Vec<Vec<[f64; 2]>>;

/// The rewards up to the next visit, plus that visit's entry in `ahead`.
fn total(onward: &Onward, ahead: &ByVisit) -> [f64; 2] {
    let later = onward
        .next()
        .map_or([0.0; 2], |(stage, row)| ahead[stage][row]);
    [0, 1].map(|k| onward.rewards[k] + later[k])
}

/// The outcomes under usual care, in scaled units.
pub(super) struct Observed {
    /// Each patient's sum over their stages, or NaN where it is not known.
    pub(super) totals: Vec<[f64; 2]>,
    /// The totals' standard deviations, in the outcomes' own units and to a power of two.
    pub(super) spread: Scale,
    /// The same deviations, unrounded and in scaled units.
    pub(super) deviations: [f64; 2],
    /// For each stage and outcome, the rewards from there on.
    remaining: Vec<[Moments; 2]>,
}

#[derive(Clone, Copy)]
struct Moments {
    mean: f64,
    deviation: f64,
    range: [f64; 2],
}

impl Moments {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let known: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        let (first, count) = (
            known.first().copied().unwrap_or(0.0),
            known.len().max(1) as f64,
        );
        let mean = first + known.iter().map(|x| x - first).sum::<f64>() / count;
        Self {
            mean,
            deviation: (known.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / count).sqrt(),
            range: known
                .iter()
                .fold([first; 2], |[min, max], &x| [min.min(x), max.max(x)]),
        }
    }
}

impl Observed {
    pub(super) fn new(trial: &Trial, weights: &PatientWeights) -> Self {
        let if_known = |patient: usize, sums: [f64; 2]| {
            [0, 1].map(|k| {
                if weights.of(k)[patient] > 0.0 {
                    sums[k]
                } else {
                    f64::NAN
                }
            })
        };
        let mut sums: ByVisit = vec![Vec::new(); trial.stages.len()];
        for (t, stage) in trial.stages.iter().enumerate().rev() {
            let visits = stage.rows.visits.iter().enumerate();
            sums[t] = visits
                .map(|(row, v)| if_known(v.patient as usize, total(&stage.rows.onward(row), &sums)))
                .collect();
        }
        let entries = trial.entries().enumerate();
        let totals: Vec<_> = entries
            .map(|(i, entry)| if_known(i, total(&entry, &sums)))
            .collect();
        let moments =
            |sums: &Vec<[f64; 2]>| [0, 1].map(|k| Moments::of(sums.iter().map(|sum| sum[k])));
        // The factor rounds to the nearest power, and keeps a deviation of just ½ off the boundary.
        let deviations = moments(&totals).map(|moments| moments.deviation);
        Self {
            spread: Scale([0, 1].map(|k| size_of(1.4 * deviations[k] * trial.mixture.size(k)))),
            remaining: sums.iter().map(moments).collect(),
            deviations,
            totals,
        }
    }
}

/// What the scores of every regime share in one fold.
pub(super) struct Scorer<'a> {
    trial: &'a Trial,
    observed: &'a Observed,
    available: &'a Availability,
    /// By stage, outcome and row.
    chances: &'a [[Vec<f64>; 2]],
    /// The regressions on the training patients by stage and stratum: one for both outcomes, or else
    /// one for each.
    smoothers: Vec<Vec<Vec<Smoother>>>,
    /// The last stage's regressions, which do not depend on the regime.
    last: Vec<[Vec<f64>; 2]>,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(
        trial: &'a Trial,
        observed: &'a Observed,
        available: &'a Availability,
        chances: &'a [[Vec<f64>; 2]],
        training: &[Weights],
    ) -> Self {
        let of_stage = |(t, weights): (usize, &Weights)| {
            let outcomes = if matches!(weights, Weights::Common(_)) {
                1
            } else {
                2
            };
            let of =
                |k| Smoother::of_strata(&trial.stages[t].rows, weights.of(Component::Reward(k)));
            (0..outcomes).map(of).collect()
        };
        let mut scorer = Self {
            trial,
            observed,
            available,
            chances,
            smoothers: training.iter().enumerate().map(of_stage).collect(),
            last: Vec::new(),
        };
        scorer.last = scorer.regress(trial.stages.len() - 1, &Vec::new());
        scorer
    }

    /// The scores of the patients who enter the trial at `held_out`. `regime` gives a stage's arms
    /// by row.
    pub(super) fn scores<Arms: Fn(usize) -> u8>(
        &self,
        regime: impl Fn(usize) -> Arms,
        held_out: &[Onward],
    ) -> Vec<[f64; 2]> {
        let stages = &self.trial.stages;
        let (mut values, mut scores) = (
            vec![Vec::new(); stages.len()],
            vec![Vec::new(); stages.len()],
        );
        for (t, stage) in stages.iter().enumerate().rev() {
            let earlier = (t + 1 < stages.len()).then(|| self.regress(t, &values));
            let (fits, arms) = (earlier.as_ref().unwrap_or(&self.last), regime(t));
            let value_and_score = |row: usize| {
                let (visit, arm) = (&stage.rows.visits[row], arms(row));
                let seen = total(&stage.rows.onward(row), &scores);
                if !self.available.has(t, row, arm) {
                    return (total(&stage.rows.onward(row), &values), seen);
                }
                let value = [0, 1].map(|k| {
                    let Moments { mean, range, .. } = self.observed.remaining[t][k];
                    let fit = &fits[usize::from(visit.stratum)][k];
                    (mean + q_value(fit, stage.rows.x(row), arm.into())).clamp(range[0], range[1])
                });
                let corrected =
                    |k: usize| value[k] + (seen[k] - value[k]) / self.chances[t][k][row];
                (
                    value,
                    if visit.arm == arm {
                        [0, 1].map(corrected)
                    } else {
                        value
                    },
                )
            };
            if t > 0 {
                (values[t], scores[t]) = (0..stage.rows.visits.len()).map(value_and_score).unzip();
                continue;
            }
            // No regression needs the first stage's values, so only the held-out rows are scored.
            let score = |entry: &Onward| match entry.next() {
                Some((0, row)) => value_and_score(row).1,
                _ => total(entry, &scores),
            };
            return held_out.iter().map(score).collect();
        }
        unreachable!("a trial has a first stage")
    }

    /// By stratum and outcome, the coefficients of the reward plus the regime's next value.
    ///
    /// The targets are centred. So where the training patients cannot estimate `V` it is the mean
    /// and not 0, and no score's variance depends on where a reward has its origin.
    fn regress(&self, t: usize, values: &ByVisit) -> Vec<[Vec<f64>; 2]> {
        let (rows, remaining) = (&self.trial.stages[t].rows, self.observed.remaining[t]);
        let targets = |row: usize| {
            let sums = total(&rows.onward(row), values);
            [0, 1].map(|k| sums[k] - remaining[k].mean)
        };
        let smoothers = &self.smoothers[t];
        let in_stratum = |stratum: usize| {
            [0, 1].map(|k| {
                smoothers[k.min(smoothers.len() - 1)][stratum].fit(rows, |row| targets(row)[k])
            })
        };
        (0..rows.strata).map(in_stratum).collect()
    }
}
