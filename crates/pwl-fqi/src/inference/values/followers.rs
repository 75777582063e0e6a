//! The value of each fixed regime as the weighted mean of the patients who followed it.
//!
//! A follower counts by the inverse of their chance of having received the regime's arms. That needs
//! no model of the outcomes, and no folds. With one randomised stage it is the arm's plain mean, and
//! its error is HC3, or CR3 for clusters. Chances that were fitted, of an arm or of staying
//! uncensored, make a mean more precise than known ones would, and its error [allows](Scores) for that.

use rayon::prelude::*;

use super::compare::{Estimates, Supported};
use super::evidence::Evidence;
use super::fixed::Fixed;
use super::moments::Moments;
use super::regime::{Support, strays};
use crate::design::propensity::Scores;
use crate::engine::vector::long_dot;
use crate::{Level, limits};

/// A patient who has received a regime's arms so far.
#[derive(Clone, Copy)]
struct Follower {
    patient: u32,
    /// The stage and the row of their next visit.
    next: Option<(u8, u32)>,
    /// They had usual care where the trial cannot value the regime's arm for them.
    has_usual_care: bool,
    /// That was another arm than the regime's, though the regime's was open.
    has_strayed: bool,
}

/// A fixed regime and all who followed it.
struct Followed<'a> {
    evidence: &'a Evidence<'a>,
    regime: &'a Fixed,
    patients: Vec<u32>,
}

/// A regime's value in each outcome, and each unit's influence on those.
struct Means {
    values: Vec<f64>,
    /// The units that have any, unless all do. A unit is a cluster, or else a patient.
    units: Option<Vec<u32>>,
    /// By outcome, then those units.
    influences: Vec<Vec<f64>>,
}

impl Evidence<'_> {
    /// The covariances are those within each regime, and between each and the regime of the
    /// `reference` arms.
    pub(super) fn followers_means(&self, reference: &[String], level: Level) -> Estimates<'_> {
        let (trial, fixed) = (self.trial, Fixed::all(self.trial));
        let (regimes, followed) = self.followers(&fixed);
        let mut moments = Moments::zero(fixed.len(), self.outcomes());
        let Some(base) = Supported::reference(trial, &regimes, reference) else {
            return Estimates::new(self, regimes, moments, level);
        };
        let scores = trial.propensity_scores(&self.weights.future);
        let of_base = followed[base]
            .means(scores.as_ref())
            .of_all_units(trial.units());
        let pairs = || (0..self.outcomes()).flat_map(|k| (0..self.outcomes()).map(move |l| (k, l)));
        let against_base = |(r, followed): (usize, &Followed)| {
            let own = (r != base).then(|| followed.means(scores.as_ref()));
            let own = own.as_ref().unwrap_or(&of_base);
            let products = |(k, l): (usize, usize)| {
                [
                    own.product(k, &of_base.influences[l]),
                    long_dot(&own.influences[k], &own.influences[l]),
                ]
            };
            (own.values.clone(), Vec::from_iter(pairs().map(products)))
        };
        let found: Vec<_> = followed.par_iter().enumerate().map(against_base).collect();
        for (r, (values, products)) in found.into_iter().enumerate() {
            for ((k, l), [between, within]) in pairs().zip(products) {
                *moments.value_mut((r, k)) = values[k];
                *moments.covariance_mut((r, k), (base, l)) = between;
                *moments.covariance_mut((r, k), (r, l)) = within;
            }
        }
        Estimates::new(self, regimes, moments, level)
    }

    fn followers<'a>(&'a self, fixed: &'a [Fixed]) -> (Vec<Supported>, Vec<Followed<'a>>) {
        let patients = (0..).zip(&self.entries).zip(&self.weights.future);
        let everybody =
            patients
                .filter(|(_, weight)| **weight > 0.0)
                .map(|((patient, entry), _)| Follower {
                    patient,
                    next: entry.next().map(|(t, row)| (t as u8, row as u32)),
                    has_usual_care: false,
                    has_strayed: false,
                });
        // The followers before each stage, which regimes that begin alike have in common.
        let (mut so_far, stages) = (vec![Vec::from_iter(everybody)], self.trial.stages.len());
        let of_regime = |(r, regime): (usize, &'a Fixed)| {
            let earlier = fixed[..r].last().map_or(&[][..], |earlier| &earlier.arms);
            let shared = earlier
                .iter()
                .zip(&regime.arms)
                .take_while(|(a, b)| a == b)
                .count();
            so_far.truncate(shared + 1);
            for t in shared..stages {
                let going_on = so_far[t]
                    .iter()
                    .filter_map(|&own| self.follow(regime, t, own));
                so_far.push(going_on.collect());
            }
            let followed = Followed {
                evidence: self,
                regime,
                patients: so_far[stages].iter().map(|own| own.patient).collect(),
            };
            (
                Supported::fixed(regime, self.fixed_support(regime, &so_far[stages])),
                followed,
            )
        };
        fixed.iter().enumerate().map(of_regime).unzip()
    }

    /// The follower after stage `t`, unless they leave the regime there.
    fn follow(&self, regime: &Fixed, t: usize, mut follower: Follower) -> Option<Follower> {
        let Some((_, row)) = follower.next.filter(|&(next, _)| usize::from(next) == t) else {
            return Some(follower);
        };
        let visit = &self.trial.stages[t].rows.visits[row as usize];
        let arm = regime.arm(t, visit.open);
        if !self.available.has(t, row as usize, arm) {
            follower.has_usual_care |= visit.open.len() > 1;
            follower.has_strayed |= strays(visit, arm);
        } else if arm != visit.arm {
            return None;
        }
        follower.next = visit.next().map(|(t, row)| (t as u8, row as u32));
        Some(follower)
    }

    fn fixed_support(&self, regime: &Fixed, followers: &[Follower]) -> Support {
        let arm = |t: usize, row: usize| regime.arm(t, self.trial.stages[t].rows.visits[row].open);
        let faithful = followers.iter().filter(|follower| !follower.has_strayed);
        let faithful = Vec::from_iter(faithful.map(|follower| follower.patient));
        self.support(
            arm,
            &faithful,
            followers.iter().filter(|own| own.has_usual_care).count(),
        )
    }
}

impl Followed<'_> {
    /// By stage, the row of each follower whose chance there enters their weight, with their place
    /// among the followers.
    fn weighted_rows(&self) -> Vec<Vec<(u32, u32)>> {
        let Evidence {
            trial,
            entries,
            available,
            ..
        } = self.evidence;
        let mut by_stage = vec![Vec::new(); trial.stages.len()];
        for (place, &patient) in (0..).zip(&self.patients) {
            let mut next = entries[patient as usize].next();
            while let Some((t, row)) = next {
                let visit = &trial.stages[t].rows.visits[row];
                if available.has(t, row, self.regime.arm(t, visit.open)) {
                    by_stage[t].push((row as u32, place));
                }
                next = visit.next();
            }
        }
        by_stage
    }

    fn means(&self, scores: Option<&Scores>) -> Means {
        let (evidence, trial, rows) = (self.evidence, self.evidence.trial, self.weighted_rows());
        let outcomes = 0..evidence.outcomes();
        let (values, mut influences): (_, Vec<_>) =
            outcomes.clone().map(|k| self.mean(k, &rows)).unzip();
        let is_plain = trial.clusters.is_none()
            && scores.is_none()
            && outcomes.clone().all(|k| trial.censoring_of(k).is_none());
        if !is_plain {
            influences = outcomes
                .map(|k| self.of_all_units(k, &influences[k], &rows, scores))
                .collect();
        }
        Means {
            values,
            units: is_plain.then(|| self.patients.clone()),
            influences,
        }
    }

    /// The mean of outcome `k`, and each follower's influence as if all chances were known: their
    /// weighted residual, over one minus their unit's share of the weight, which is its leverage.
    fn mean(&self, k: usize, rows: &[Vec<(u32, u32)>]) -> (f64, Vec<f64>) {
        let Evidence {
            trial,
            weights,
            observed,
            chances,
            ..
        } = self.evidence;
        let patients = || self.patients.iter().map(|&patient| patient as usize);
        let mut shares = Vec::from_iter(patients().map(|patient| weights.of(k)[patient]));
        for (rows, chances) in rows.iter().zip(chances) {
            for &(row, place) in rows {
                let share = &mut shares[place as usize];
                if *share > 0.0 {
                    *share /= chances.of(k)[row as usize];
                }
            }
        }
        let (sum, totals) = (shares.iter().sum::<f64>(), &observed[k].totals);
        let known = || patients().zip(&shares).filter(|(_, weight)| **weight > 0.0);
        // Measured from one of the totals, the mean of a constant is exact.
        let origin = known().next().map_or(f64::NAN, |(first, _)| totals[first]);
        let mean = origin
            + known()
                .map(|(i, weight)| weight * (totals[i] - origin))
                .sum::<f64>()
                / sum;
        let of_clusters = trial.clusters.as_ref().map(|clusters| {
            let mut weights = vec![0.0; clusters.count()];
            known().for_each(|(i, weight)| weights[clusters.of(i)] += weight);
            weights
        });
        let influence = |(i, &weight): (usize, &f64)| {
            let of_unit = of_clusters
                .as_ref()
                .map_or(weight, |all| all[trial.unit(i)]);
            match weight > 0.0 {
                true => weight / sum * (totals[i] - mean) / (1.0 - of_unit / sum).max(f64::EPSILON),
                false => 0.0,
            }
        };
        (mean, patients().zip(&shares).map(influence).collect())
    }

    /// Each unit's influence on outcome `k`: that of its `followers`, and what its patients add by
    /// moving the fitted chances.
    fn of_all_units(
        &self,
        k: usize,
        followers: &[f64],
        rows: &[Vec<(u32, u32)>],
        scores: Option<&Scores>,
    ) -> Vec<f64> {
        let Evidence {
            trial,
            weights,
            chances,
            ..
        } = self.evidence;
        let mut by_patient = [vec![0.0; trial.ids.len()]];
        for (&patient, &influence) in self.patients.iter().zip(followers) {
            by_patient[0][patient as usize] = influence;
        }
        let through_propensities = |by_patient: &mut [f64]| {
            let Some(scores) = scores else { return };
            // A chance that was raised to the floor does not move with the model.
            let chances = chances[scores.stage].of(k);
            let moving = (rows[scores.stage].iter())
                .filter(|&&(row, _)| chances[row as usize] > limits::RARE_CHANCE);
            let moving = moving.map(|&(row, place)| (row as usize, followers[place as usize]));
            scores.add_influence(moving, by_patient);
        };
        // Where the propensities were fitted with the weights for censoring, they move with those too.
        let is_nested = weights.of(k) == weights.future;
        if is_nested {
            through_propensities(&mut by_patient[0]);
        }
        if let Some(censoring) = trial.censoring_of(k) {
            censoring.add_influence(&mut by_patient);
        }
        if !is_nested {
            through_propensities(&mut by_patient[0]);
        }
        trial.sums_by_unit(&by_patient[0])
    }
}

impl Means {
    /// The same, with an influence for each of so many units.
    fn of_all_units(mut self, count: usize) -> Self {
        if let Some(units) = self.units.take() {
            for influences in &mut self.influences {
                let own = std::mem::replace(influences, vec![0.0; count]);
                (units.iter().zip(own)).for_each(|(&unit, own)| influences[unit as usize] = own);
            }
        }
        self
    }

    /// The sum over the units of their influence on outcome `k`, times their entry in `other`.
    fn product(&self, k: usize, other: &[f64]) -> f64 {
        let Some(units) = &self.units else {
            return long_dot(&self.influences[k], other);
        };
        let terms = units.iter().zip(&self.influences[k]);
        terms.map(|(&unit, own)| own * other[unit as usize]).sum()
    }
}
