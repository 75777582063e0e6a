//! The value of each fixed regime as the weighted mean of the patients who followed it.
//!
//! A follower counts by the inverse of their chance of having received the regime's arms. That needs
//! no model of the outcomes, and no folds. With one randomised stage it is the arm's plain mean, and
//! its error is HC3, or CR3 for clusters. The chances count as known, which errs on the wide side.

use super::chances::{chances, fitted_chances};
use super::compare::{Estimates, Supported};
use super::cross_fit::Fit;
use super::fixed::Fixed;
use super::regime::{Availability, Support};
use super::score::Observed;
use crate::design::{NO_ARM, PatientWeights};
use crate::{Level, Trial};

/// A patient who has received a regime's arms so far.
#[derive(Clone, Copy)]
struct Follower {
    patient: u32,
    /// The stage and the row of their next visit.
    next: Option<(u8, u32)>,
    /// For each outcome.
    weights: [f64; 2],
    /// They had usual care where the trial cannot value the regime's arm for them.
    has_usual_care: bool,
    /// That was another arm than the regime's, though the regime's was open.
    has_strayed: bool,
}

/// Each unit's influence on a regime's two values. A unit is a cluster, or else a patient.
type Influences = Vec<(u32, [f64; 2])>;
/// For each follower and outcome, their share of the weight and that share times their residual.
type Residuals = Vec<(u32, [[f64; 2]; 2])>;

const PAIRS: [(usize, usize); 4] = [(0, 0), (0, 1), (1, 0), (1, 1)];

struct Means<'a> {
    trial: &'a Trial,
    observed: &'a Observed,
    available: Availability,
    /// By stage, outcome and row. A stage has one list where it serves both outcomes.
    chances: Vec<Vec<Vec<f64>>>,
}

impl Trial {
    /// The covariances are those within each regime, and between each and the regime of the
    /// `reference` arms.
    pub(super) fn followers_means(
        &self,
        weights: &PatientWeights,
        reference: &[String],
        level: Level,
    ) -> Estimates<'_> {
        let of_stage = |t: usize| match fitted_chances(self, t, &weights.future) {
            Some(fitted) => vec![fitted],
            None => {
                let outcomes = 0..1 + usize::from(weights.outcomes.is_some());
                outcomes.map(|k| chances(self, t, weights.of(k))).collect()
            }
        };
        let ((observed, fixed), (available, chances)) = rayon::join(
            || (Observed::new(self, weights), Fixed::all(self)),
            || {
                (
                    Availability::new(self, None, weights),
                    (0..self.stages.len()).map(of_stage).collect(),
                )
            },
        );
        let means = Means {
            trial: self,
            observed: &observed,
            available,
            chances,
        };
        let analysed = self
            .entries()
            .enumerate()
            .filter(|&(i, _)| weights.future[i] > 0.0);
        let everybody = analysed.map(|(patient, entry)| Follower {
            patient: patient as u32,
            next: entry.next().map(|(t, row)| (t as u8, row as u32)),
            weights: [0, 1].map(|k| weights.of(k)[patient]),
            has_usual_care: false,
            has_strayed: false,
        });
        let (mut regimes, mut values, mut influences) = (Vec::new(), Vec::new(), Vec::new());
        // The followers before each stage, which regimes that begin alike have in common.
        let mut so_far = vec![Vec::from_iter(everybody)];
        for (r, regime) in fixed.iter().enumerate() {
            let earlier = fixed[..r].last().map_or(&[][..], |earlier| &earlier.arms);
            let shared = earlier
                .iter()
                .zip(&regime.arms)
                .take_while(|(a, b)| a == b)
                .count();
            so_far.truncate(shared + 1);
            for t in shared..self.stages.len() {
                let going_on = so_far[t]
                    .iter()
                    .filter_map(|&own| means.follow(regime, t, own));
                so_far.push(going_on.collect());
            }
            let followers = &so_far[self.stages.len()];
            let (own, influence) = means.weighted(followers);
            regimes.push(Supported::fixed(regime, means.support(regime, followers)));
            values.extend(own);
            influences.push(influence);
        }
        let covariance = means.covariance(influences, Supported::reference(&regimes, reference));
        let fit = Fit {
            values,
            covariance,
            repeats: 0,
            seed_spread: 0.0,
        };
        Estimates::new(self, regimes, fit, observed.deviations, level)
    }
}

impl Means<'_> {
    /// The follower after stage `t`, unless they leave the regime there.
    fn follow(&self, regime: &Fixed, t: usize, mut follower: Follower) -> Option<Follower> {
        let Some((_, row)) = follower.next.filter(|&(next, _)| usize::from(next) == t) else {
            return Some(follower);
        };
        let (row, chances) = (row as usize, &self.chances[t]);
        let visit = &self.trial.stages[t].rows.visits[row];
        let arm = regime.arm(t, visit.open);
        if !self.available.has(t, row, arm) {
            follower.has_usual_care |= visit.open.len() > 1;
            follower.has_strayed |=
                arm != visit.arm && arm != NO_ARM && visit.open.contains(arm.into());
        } else if arm != visit.arm {
            return None;
        } else {
            for (k, weight) in follower
                .weights
                .iter_mut()
                .enumerate()
                .filter(|(_, w)| **w > 0.0)
            {
                *weight /= chances[k % chances.len()][row];
            }
        }
        follower.next = visit.next().map(|(t, row)| (t as u8, row as u32));
        Some(follower)
    }

    fn support(&self, regime: &Fixed, followers: &[Follower]) -> Support {
        let arm = |t: usize, row: usize| regime.arm(t, self.trial.stages[t].rows.visits[row].open);
        let faithful = followers.iter().filter(|follower| !follower.has_strayed);
        let faithful = Vec::from_iter(faithful.map(|follower| follower.patient as usize));
        Support {
            usual_care: followers.iter().filter(|own| own.has_usual_care).count(),
            rare_share: self.available.rare_share(arm),
            ..Support::of(self.trial, self.observed, &faithful)
        }
    }

    /// The two means, and how far each follower is from them.
    fn weighted(&self, followers: &[Follower]) -> ([f64; 2], Residuals) {
        let total =
            |follower: &Follower, k: usize| self.observed.totals[follower.patient as usize][k];
        let with = |k: usize| {
            followers
                .iter()
                .filter(move |follower| follower.weights[k] > 0.0)
        };
        let sums = [0, 1].map(|k| with(k).map(|follower| follower.weights[k]).sum::<f64>());
        let means = [0, 1].map(|k| {
            // Measured from one of the totals, the mean of a constant is exact.
            let origin = with(k).next().map_or(f64::NAN, |first| total(first, k));
            origin
                + with(k)
                    .map(|own| own.weights[k] * (total(own, k) - origin))
                    .sum::<f64>()
                    / sums[k]
        });
        let of_follower = |follower: &Follower| {
            let of_outcome = |k: usize| match follower.weights[k] / sums[k] {
                share if share > 0.0 => [share, share * (total(follower, k) - means[k])],
                _ => [0.0; 2],
            };
            (follower.patient, [0, 1].map(of_outcome))
        };
        (means, followers.iter().map(of_follower).collect())
    }

    /// Each unit's influence: its patients' residuals over one minus its share of the weight, which
    /// is its leverage, and what the estimated weights for censoring add.
    fn corrected(&self, plain: Residuals) -> Influences {
        let trial = self.trial;
        let inflate = |share: f64, residual: f64| residual / (1.0 - share).max(f64::EPSILON);
        let models = [0, 1].map(|k| trial.censoring_of(k));
        if trial.clusters.is_none() && models.iter().all(Option::is_none) {
            let own = |[share, residual]: [f64; 2]| inflate(share, residual);
            return plain
                .into_iter()
                .map(|(patient, both)| (patient, both.map(own)))
                .collect();
        }
        let mut by_unit = vec![[0.0; 2]; trial.units()];
        for (k, model) in models.into_iter().enumerate() {
            let (mut shares, mut dense) = (vec![0.0; trial.units()], [vec![0.0; trial.ids.len()]]);
            let patients = || {
                plain
                    .iter()
                    .map(|&(patient, own)| (patient as usize, own[k]))
            };
            patients().for_each(|(i, [share, _])| shares[trial.unit(i)] += share);
            for (i, [_, residual]) in patients() {
                dense[0][i] = inflate(shares[trial.unit(i)], residual);
            }
            if let Some(censoring) = model {
                censoring.add_influence(&mut dense);
            }
            for (i, influence) in dense[0].iter().enumerate() {
                by_unit[trial.unit(i)][k] += influence;
            }
        }
        (0..).zip(by_unit).collect()
    }

    fn covariance(&self, plain: Vec<Residuals>, base: Option<usize>) -> Vec<Vec<f64>> {
        let mut covariance = Vec::from_iter((1..=2 * plain.len()).map(|length| vec![0.0; length]));
        let Some(base) = base else {
            return covariance;
        };
        let mut of_base = vec![[0.0; 2]; self.trial.units()];
        for (unit, own) in self.corrected(plain[base].clone()) {
            of_base[unit as usize] = own;
        }
        for (r, plain) in plain.into_iter().enumerate() {
            let (mut within, mut between) = ([[0.0; 2]; 2], [[0.0; 2]; 2]);
            for (unit, own) in self.corrected(plain) {
                for (j, k) in PAIRS {
                    within[j][k] += own[j] * own[k];
                    between[j][k] += own[j] * of_base[unit as usize][k];
                }
            }
            for (other, block) in [(base, between), (r, within)] {
                for (j, k) in PAIRS {
                    let (a, b) = (2 * r + j, 2 * other + k);
                    covariance[a.max(b)][a.min(b)] = block[j][k];
                }
            }
        }
        covariance
    }
}
