//! The outcomes under usual care, in scaled units.

use crate::Trial;
use crate::design::{Onward, PatientWeights};

/// One outcome as it was seen.
pub(super) struct Observed {
    /// Each patient's sum over their stages, or NaN where it is not known.
    pub(super) totals: Vec<f64>,
    /// The standard deviation of those.
    pub(super) deviation: f64,
    /// For each stage, the rewards from there on.
    pub(super) remaining: Vec<Description>,
}

/// What some numbers are like, apart from any NaN.
#[derive(Clone, Copy)]
pub(super) struct Description {
    pub(super) mean: f64,
    pub(super) range: [f64; 2],
}

impl Description {
    fn of(values: &[f64]) -> Self {
        // Measured from one of the values, the mean of a constant is exact.
        let first = known(values).next().unwrap_or(0.0);
        let (mut sum, mut count, mut range) = (0.0, 0.0, [first; 2]);
        for value in known(values) {
            (sum, count) = (sum + (value - first), count + 1.0);
            range = [range[0].min(value), range[1].max(value)];
        }
        let mean = first + sum / f64::max(count, 1.0);
        Self { mean, range }
    }
}

fn known(values: &[f64]) -> impl Iterator<Item = f64> {
    values.iter().copied().filter(|value| !value.is_nan())
}

impl Observed {
    pub(super) fn new(
        trial: &Trial,
        entries: &[Onward],
        weights: &PatientWeights,
        k: usize,
    ) -> Self {
        let weights = weights.of(k);
        let mut sums = vec![Vec::new(); trial.stages.len()];
        let total =
            |patient: usize, reward: f64, next: Option<(usize, usize)>, sums: &[Vec<f64>]| {
                match weights[patient] > 0.0 {
                    true => reward + next.map_or(0.0, |(t, row)| sums[t][row]),
                    false => f64::NAN,
                }
            };
        for (t, stage) in trial.stages.iter().enumerate().rev() {
            let (rows, visits) = (&stage.rows, stage.rows.visits.iter().enumerate());
            sums[t] = visits
                .map(|(row, it)| total(it.patient as usize, rows.rewards(row)[k], it.next(), &sums))
                .collect();
        }
        let of_patient =
            |(i, entry): (usize, &Onward)| total(i, entry.rewards[k], entry.next(), &sums);
        let totals = Vec::from_iter(entries.iter().enumerate().map(of_patient));
        let mean = Description::of(&totals).mean;
        let squares: f64 = known(&totals).map(|total| (total - mean).powi(2)).sum();
        Self {
            deviation: (squares / known(&totals).count().max(1) as f64).sqrt(),
            remaining: sums.iter().map(|sums| Description::of(sums)).collect(),
            totals,
        }
    }
}
