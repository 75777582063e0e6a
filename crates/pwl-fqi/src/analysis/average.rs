//! Each arm's mean Q over a stage's patients, and how often it is the highest among the replicates.
//!
//! The means are over the patients to whom every arm is open and estimable, so that they compare
//! like with like.

use crate::engine::q_function::QFunction;
use crate::engine::vector::add_scaled;
use crate::engine::{ArmSet, Rows};
use crate::{Mixture, StageModel, limits};

/// Where Q is not linear in the regressors, a replicate's distance from the fit is averaged over
/// about this many of a stratum's patients. The fit itself is averaged over them all.
const SAMPLED: usize = 512;

/// Some patients' regressors, each with a share of the weight.
type Sample = Vec<(f64, Vec<f64>)>;

pub(super) struct Average {
    /// How many patients are compared.
    pub(super) patients: usize,
    /// The arms that any patient's Q can be estimated for.
    arms: ArmSet,
    /// The scaled δ of the grid.
    points: Vec<f64>,
    /// By arm and point.
    means: Vec<Vec<f64>>,
    /// At the last stage, the mean predictions by arm and outcome.
    outcomes: Vec<Vec<f64>>,
    /// By stratum, who stands for its patients. For a linear Q that is their mean.
    samples: Vec<Sample>,
}

impl Average {
    /// `weights` is by patient.
    pub(super) fn new(rows: &Rows, strata: &[QFunction], weights: &[f64], points: &[f64]) -> Self {
        let estimable = |row: usize| {
            let visit = &rows.visits[row];
            strata[usize::from(visit.stratum)].estimable(rows.x(row), visit.open, rows.resolution)
        };
        let by_row = Vec::from_iter((0..rows.visits.len()).map(estimable));
        let arms = by_row.iter().fold(ArmSet::default(), |all, &own| all | own);
        let weight = |row: &u32| weights[rows.visits[*row as usize].patient as usize];
        let mut by_stratum = rows.by_stratum();
        for members in &mut by_stratum {
            members.retain(|row| by_row[*row as usize] == arms && weight(row) > 0.0);
        }
        let total: f64 = by_stratum.iter().flatten().map(weight).sum();
        let patient = |row: &u32| (weight(row) / total, rows.x(*row as usize));
        let mut average = Self {
            patients: by_stratum.iter().map(Vec::len).sum(),
            arms,
            points: points.to_vec(),
            means: vec![vec![0.0; points.len()]; rows.arms],
            outcomes: vec![vec![0.0; strata[0].outcomes().len()]; rows.arms],
            samples: Vec::new(),
        };
        for (q, members) in strata.iter().zip(&by_stratum) {
            let patients = || members.iter().map(patient);
            let sample = match rows.is_linear() {
                true => vec![(1.0, weighted_sum(patients(), rows.width))],
                false => thinned(patients()),
            };
            match rows.is_linear() {
                true => average.add(q, borrowed(&sample)),
                false => average.add(q, patients()),
            }
            average.samples.push(sample);
        }
        average
    }

    /// Adds a stratum's patients to the means.
    fn add<'a>(&mut self, q: &QFunction, patients: impl Iterator<Item = (f64, &'a [f64])> + Clone) {
        let sampled = q.sampled_at(&self.points);
        for arm in self.arms.iter() {
            let means = &mut self.means[arm];
            if q.outcomes().is_empty() {
                add_curve(means, &self.points, &sampled, patients.clone(), arm);
            }
            for (k, own) in q.outcomes().iter().enumerate() {
                let mean: f64 = patients
                    .clone()
                    .map(|(share, x)| share * q.outcome(k, x, arm))
                    .sum();
                self.outcomes[arm][k] += mean;
                add_line(means, &self.points, own.ends.map(|weight| weight * mean));
            }
        }
    }

    /// An arm's mean prediction of each outcome's reward, in its own units.
    pub(super) fn outcomes(&self, arm: usize, mixture: &Mixture) -> Option<Vec<f64>> {
        let means = &self.outcomes[arm];
        let is_known = self.patients > 0 && self.arms.contains(arm) && !means.is_empty();
        is_known.then(|| {
            Vec::from_iter(
                means
                    .iter()
                    .zip(mixture.sizes())
                    .map(|(mean, size)| mean * size),
            )
        })
    }

    /// By arm and point, the share of the replicates in which its mean is the highest. Arms that
    /// tie share that replicate.
    pub(super) fn best_in_replicates(&self, model: &StageModel) -> Option<Vec<Vec<f64>>> {
        let replicates = model.strata[0].replicates.len();
        if replicates == 0 || self.patients == 0 {
            return None;
        }
        let mut shares = vec![vec![0.0; self.points.len()]; self.means.len()];
        for replicate in 0..replicates {
            let means = self.in_replicate(model, replicate);
            for point in 0..self.points.len() {
                let mean = |arm: usize| means[arm][point];
                let highest = mean(self.arms.best(mean));
                let best = self.arms.filter(|arm| highest - mean(arm) <= limits::TIE);
                for arm in best.iter() {
                    shares[arm][point] += 1.0 / best.len() as f64;
                }
            }
        }
        (shares.iter_mut().flatten()).for_each(|share| *share /= replicates as f64);
        Some(shares)
    }

    /// The means by arm and point. A stratum in which the replicate drew nobody of an arm keeps
    /// the fit's.
    fn in_replicate(&self, model: &StageModel, replicate: usize) -> Vec<Vec<f64>> {
        let mut means = self.means.clone();
        for (stratum, sample) in model.strata.iter().zip(&self.samples) {
            let (q, errors) = (&stratum.q, &stratum.replicates[replicate]);
            for arm in (self.arms - errors.unseen_arms()).iter() {
                if q.outcomes().is_empty() {
                    add_curve(&mut means[arm], &self.points, errors, borrowed(sample), arm);
                }
                for (k, own) in q
                    .outcomes()
                    .iter()
                    .enumerate()
                    .filter(|(_, own)| own.ends != [0.0; 2])
                {
                    let change = |(share, x): (f64, &[f64])| {
                        let (fit, error) = (q.marginal(k, x, arm), errors.predictor(k, x, arm));
                        share * (own.link.mean(fit + error) - own.link.mean(fit))
                    };
                    let change: f64 = borrowed(sample).map(change).sum();
                    add_line(
                        &mut means[arm],
                        &self.points,
                        own.ends.map(|weight| weight * change),
                    );
                }
            }
        }
        means
    }
}

fn borrowed(sample: &Sample) -> impl Iterator<Item = (f64, &[f64])> + Clone {
    sample.iter().map(|(share, x)| (*share, &x[..]))
}

fn weighted_sum<'a>(patients: impl Iterator<Item = (f64, &'a [f64])>, width: usize) -> Vec<f64> {
    let mut sum = vec![0.0; width];
    patients.for_each(|(share, x)| add_scaled(&mut sum, share, x));
    sum
}

/// Evenly spaced patients, who take the weight of all.
fn thinned<'a>(patients: impl ExactSizeIterator<Item = (f64, &'a [f64])> + Clone) -> Sample {
    let kept = patients.clone().step_by(patients.len() / SAMPLED + 1);
    let factor = patients.map(|(share, _)| share).sum::<f64>()
        / kept.clone().map(|(share, _)| share).sum::<f64>();
    kept.map(|(share, x)| (factor * share, x.to_vec()))
        .collect()
}

/// Adds, at each of `points`, the line that has these values at 0 and 1.
fn add_line(sums: &mut [f64], points: &[f64], [start, end]: [f64; 2]) {
    for (sum, point) in sums.iter_mut().zip(points) {
        *sum += (1.0 - point) * start + point * end;
    }
}

/// Adds, at each of `points`, the patients' weighted sum of one arm's Q before the last stage.
fn add_curve<'a>(
    sums: &mut [f64],
    points: &[f64],
    q: &QFunction,
    patients: impl Iterator<Item = (f64, &'a [f64])>,
    arm: usize,
) {
    let knots = q.knots();
    for (share, x) in patients {
        let values = Vec::from_iter((0..knots.len()).map(|knot| share * q.value(knot, x, arm)));
        for (sum, &point) in sums.iter_mut().zip(points) {
            let piece = q.piece(point);
            let along = (point - knots[piece]) / (knots[piece + 1] - knots[piece]);
            *sum += (1.0 - along) * values[piece] + along * values[piece + 1];
        }
    }
}
