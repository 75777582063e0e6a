//! Repeated cross-fitting: every regime's value, and the covariance of all those values.
//!
//! A patient's score is its mean over many deals of the folds, so that no value depends on the seed.
//! The covariance has two parts. One is that of the patients' mean scores. The other is there because
//! each patient also helps to choose the policies that score the others, which matters where arms
//! nearly tie. It is taken as a multiple of the covariance of a patient's scores between deals.

use std::borrow::Cow;
use std::ops::Range;

use mdp_core::Progress;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::chances::{chances, fitted_chances};
use super::regime::{Availability, Choices, Policy};
use super::score::{Observed, Scorer};
use crate::design::{Onward, PatientWeights};
use crate::engine::vector::add_scaled;
use crate::{Error, Trial};

const FOLDS: usize = 5;
/// Where two arms tie exactly, the variance that learning adds is at most 1.44 times the variance
/// between deals. This rounds that up.
const LEARNING: f64 = 2.0;
const MOST_REPEATS: usize = 200;
/// Repeats are cheap until they have covered this many visits.
const CHEAP_VISITS: usize = 100_000;
/// The fewest repeats, and the spread between seeds in standard errors that ends them: while they
/// are cheap, and after that.
const ENOUGH: [(usize, f64); 2] = [(10, 1.0 / 16.0), (3, 1.0 / 5.0)];
/// Differences below this, in scaled units, are rounding.
pub(super) const ROUNDING: f64 = 1e-12;
const PATIENTS_PER_TASK: usize = 1024;

/// The regimes are the fitted policies, then the given ones, and last usual care.
pub(super) struct CrossFit<'a> {
    pub(super) trial: &'a Trial,
    pub(super) weights: &'a PatientWeights,
    pub(super) observed: &'a Observed,
    pub(super) available: &'a Availability,
    /// The scaled δ of each fitted policy.
    pub(super) points: &'a [f64],
    pub(super) given: &'a [Choices],
}

/// The estimates in scaled units. Outcome `k` of regime `r` has the place `2·r + k`.
pub(super) struct Fit {
    pub(super) values: Vec<f64>,
    /// The lower triangle.
    pub(super) covariance: Vec<Vec<f64>>,
    pub(super) repeats: usize,
    pub(super) seed_spread: f64,
}

/// One regime's scores over the deals so far.
#[derive(Clone)]
struct Tally {
    /// Each patient's mean score.
    scores: Vec<[f64; 2]>,
    /// The value by each deal alone.
    by_deal: Vec<[f64; 2]>,
}

impl CrossFit<'_> {
    pub(super) fn run(&self, seed: u64, progress: &Progress) -> Result<Fit, Error> {
        let (trial, shares) = (self.trial, self.shares());
        let entries: Vec<Onward> = trial.entries().collect();
        let of_stage = |t| [0, 1].map(|k| chances(trial, t, self.weights.of(k)));
        let chances: Vec<_> = (0..trial.stages.len()).map(of_stage).collect();
        let visits: usize = trial
            .stages
            .iter()
            .map(|stage| stage.rows.visits.len())
            .sum();
        let nothing = Tally {
            scores: vec![[0.0; 2]; entries.len()],
            by_deal: Vec::new(),
        };
        let mut tallies = vec![nothing; self.points.len() + self.given.len()];
        let mut between_deals = triangle(2 * self.points.len());
        let (mut dealer, mut repeats) = (Dealer::new(trial, &entries, &shares, seed), 0);
        let seed_spread = loop {
            repeats += 1;
            tallies
                .iter_mut()
                .for_each(|tally| tally.by_deal.push([0.0; 2]));
            for held_out in dealer.deal() {
                progress.tick("evaluating regimes")?;
                let ways_in: Vec<Onward> =
                    held_out.iter().map(|&patient| entries[patient]).collect();
                let mut scores = self.score(&held_out, &ways_in, &chances, progress)?;
                let pairs = tallies.par_iter_mut().zip(&mut scores);
                pairs.for_each(|(tally, scores)| tally.add(&held_out, scores, &shares));
                // Welford's update, with each score's distance from the mean of the earlier ones.
                let distance = |place: usize, j: usize| scores[j / 2][place][j % 2];
                let products = products_by_unit(trial, &held_out, between_deals.len(), &distance);
                add_triangle(&mut between_deals, 1.0 - 1.0 / repeats as f64, &products);
            }
            let spreads = tallies.iter().map(|tally| tally.seed_spread(&shares));
            let spread = spreads.fold(0.0, f64::max);
            let (fewest, small) = ENOUGH[usize::from(repeats * visits > CHEAP_VISITS)];
            if repeats == MOST_REPEATS || (repeats >= fewest && spread <= small) {
                break spread;
            }
        };
        let known =
            |totals: &[f64; 2]| totals.map(|total| if total.is_nan() { 0.0 } else { total });
        let mut scores: Vec<_> = tallies.into_iter().map(|tally| tally.scores).collect();
        scores.push(self.observed.totals.iter().map(known).collect());
        let values: Vec<f64> = scores
            .iter()
            .flat_map(|scores| mean(scores, &shares))
            .collect();
        let mut influences = [Vec::new(), Vec::new()];
        for (scores, values) in scores.into_iter().zip(values.chunks(2)) {
            for (k, of_outcome) in influences.iter_mut().enumerate() {
                let patients = scores.iter().zip(&shares);
                of_outcome.push(Vec::from_iter(
                    patients.map(|(s, share)| share[k] * (s[k] - values[k])),
                ));
            }
        }
        for (k, of_outcome) in influences.iter_mut().enumerate() {
            if let Some(censoring) = trial.censoring_of(k) {
                censoring.add_influence(of_outcome);
            }
        }
        let mut everybody = Vec::from_iter(0..entries.len());
        everybody.sort_by_key(|&patient| trial.unit(patient));
        let influence = |place: usize, j: usize| influences[j % 2][j / 2][everybody[place]];
        let mut covariance = products_by_unit(trial, &everybody, values.len(), &influence);
        add_triangle(
            &mut covariance,
            LEARNING / (repeats - 1) as f64,
            &between_deals,
        );
        Ok(Fit {
            values,
            covariance,
            repeats,
            seed_spread,
        })
    }

    /// Each patient's share of all the weight, for each outcome.
    fn shares(&self) -> Vec<[f64; 2]> {
        let totals = [0, 1].map(|k| {
            self.weights
                .of(k)
                .iter()
                .sum::<f64>()
                .max(f64::MIN_POSITIVE)
        });
        let share = |patient: usize| [0, 1].map(|k| self.weights.of(k)[patient] / totals[k]);
        (0..self.trial.ids.len()).map(share).collect()
    }

    /// Each regime's scores for the held-out patients, from fits to all the others.
    fn score(
        &self,
        held_out: &[usize],
        ways_in: &[Onward],
        chances: &[[Vec<f64>; 2]],
        progress: &Progress,
    ) -> Result<Vec<Vec<[f64; 2]>>, Error> {
        let trial = self.trial;
        let training = self.weights.without(held_out);
        let mut chances = Cow::Borrowed(chances);
        for t in 0..trial.stages.len() {
            if let Some(fitted) = fitted_chances(trial, t, &training.future) {
                chances.to_mut()[t] = [fitted.clone(), fitted];
            }
        }
        let training = trial.row_weights(&training);
        let fitted = trial.problem().fit(&training, progress)?;
        let scorer = Scorer::new(trial, self.observed, self.available, &chances, &training);
        let policies = self.points.par_iter().map(|&point| {
            let at_stage = |t: usize| {
                let policy = Policy::new(&trial.stages[t], &fitted[t], point);
                move |row| policy.arm(row)
            };
            scorer.scores(at_stage, ways_in)
        });
        let given = self.given.par_iter();
        let given =
            given.map(|choices| scorer.scores(|t| move |row: usize| choices.0[t][row], ways_in));
        Ok(policies.chain(given).collect())
    }
}

impl Tally {
    /// Takes in one fold's scores, and replaces each with its weighted distance from that patient's
    /// earlier mean.
    fn add(&mut self, held_out: &[usize], scores: &mut [[f64; 2]], shares: &[[f64; 2]]) {
        let deals = self.by_deal.len();
        for (&patient, scores) in held_out.iter().zip(scores) {
            for (k, score) in scores.iter_mut().enumerate() {
                let (share, mean) = (shares[patient][k], &mut self.scores[patient][k]);
                // An outcome that the patient lacks has no weight, and its score may be NaN.
                let known = if share > 0.0 { *score } else { 0.0 };
                self.by_deal[deals - 1][k] += share * known;
                *score = share * (known - *mean);
                *mean += (known - *mean) / deals as f64;
            }
        }
    }

    /// The standard deviation of the value between seeds, over its standard error.
    fn seed_spread(&self, shares: &[[f64; 2]]) -> f64 {
        let (value, deals) = (mean(&self.scores, shares), self.by_deal.len() as f64);
        let of_outcome = |k: usize| {
            let squares: f64 = self
                .by_deal
                .iter()
                .map(|own| (own[k] - value[k]).powi(2))
                .sum();
            let spread = (squares / (deals * (deals - 1.0).max(1.0))).sqrt();
            let patients = self.scores.iter().zip(shares);
            let variance: f64 = patients
                .map(|(s, w)| (w[k] * (s[k] - value[k])).powi(2))
                .sum();
            if spread > ROUNDING {
                spread / variance.sqrt().max(ROUNDING)
            } else {
                0.0
            }
        };
        of_outcome(0).max(of_outcome(1))
    }
}

fn mean(scores: &[[f64; 2]], shares: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|k| {
        let patients = || {
            scores
                .iter()
                .zip(shares)
                .map(|(score, share)| (score[k], share[k]))
        };
        // Measured from one of the scores, the mean of a constant is exact.
        let origin = patients()
            .find(|&(_, share)| share > 0.0)
            .map_or(f64::NAN, |(score, _)| score);
        origin
            + patients()
                .map(|(score, share)| share * (score - origin))
                .sum::<f64>()
    })
}

/// Deals the patients into folds, evenly within each first arm. A cluster stays together.
struct Dealer<'a> {
    trial: &'a Trial,
    /// The patients who count.
    patients: Vec<usize>,
    /// Each unit, with the first arm of its first patient.
    units: Vec<(Option<u8>, usize)>,
    draws: Pcg64,
}

impl<'a> Dealer<'a> {
    fn new(trial: &'a Trial, entries: &[Onward], shares: &[[f64; 2]], seed: u64) -> Self {
        let first_arm = |i: usize| {
            entries[i]
                .next()
                .map(|(t, row)| trial.stages[t].rows.visits[row].arm)
        };
        let mut patients = Vec::from_iter((0..entries.len()).filter(|&i| shares[i] != [0.0; 2]));
        // Dealing from the order of ids makes the folds the same in any order of rows.
        patients.sort_by_key(|&patient| &trial.ids[patient]);
        let mut is_seen = vec![false; trial.units()];
        let firsts = patients
            .iter()
            .filter(|&&i| !std::mem::replace(&mut is_seen[trial.unit(i)], true));
        let units = firsts.map(|&i| (first_arm(i), trial.unit(i))).collect();
        patients.sort_unstable_by_key(|&patient| (trial.unit(patient), patient));
        let draws = Pcg64::seed_from_u64(seed);
        Self {
            trial,
            patients,
            units,
            draws,
        }
    }

    /// Each fold's patients, in the order of their units.
    fn deal(&mut self) -> [Vec<usize>; FOLDS] {
        self.units.shuffle(&mut self.draws);
        self.units.sort_by_key(|&(arm, _)| arm);
        let mut fold_of = vec![0; self.trial.units()];
        for (place, &(_, unit)) in self.units.iter().enumerate() {
            fold_of[unit] = (place % FOLDS) as u8;
        }
        let mut folds: [Vec<usize>; FOLDS] = Default::default();
        for &patient in &self.patients {
            folds[usize::from(fold_of[self.trial.unit(patient)])].push(patient);
        }
        folds
    }
}

/// The lower triangle of the sum over units of `v·vᵀ`, where `v` adds up the entries of a unit's
/// patients. `entry` takes a place in `patients`, who are in the order of their units.
fn products_by_unit(
    trial: &Trial,
    patients: &[usize],
    size: usize,
    entry: &(impl Fn(usize, usize) -> f64 + Sync),
) -> Vec<Vec<f64>> {
    if trial.clusters.is_none() {
        return products(0..patients.len(), size, entry);
    }
    let mut starts = vec![0];
    for unit in patients.chunk_by(|&a, &b| trial.unit(a) == trial.unit(b)) {
        starts.push(starts[starts.len() - 1] + unit.len());
    }
    let sum = |unit: usize, j: usize| {
        (starts[unit]..starts[unit + 1])
            .map(|place| entry(place, j))
            .sum()
    };
    products(0..starts.len() - 1, size, &sum)
}

fn triangle(size: usize) -> Vec<Vec<f64>> {
    (1..=size).map(|length| vec![0.0; length]).collect()
}

fn add_triangle(sum: &mut [Vec<f64>], factor: f64, other: &[Vec<f64>]) {
    sum.iter_mut()
        .zip(other)
        .for_each(|(sum, other)| add_scaled(sum, factor, other));
}

/// The lower triangle of `Σ_i v_i·v_iᵀ`, where `v_i` holds `entry(i, j)` for each `j` below `size`.
fn products(
    range: Range<usize>,
    size: usize,
    entry: &(impl Fn(usize, usize) -> f64 + Sync),
) -> Vec<Vec<f64>> {
    if range.len() > PATIENTS_PER_TASK {
        let middle = range.start.midpoint(range.end);
        let (mut sum, other) = rayon::join(
            || products(range.start..middle, size, entry),
            || products(middle..range.end, size, entry),
        );
        add_triangle(&mut sum, 1.0, &other);
        return sum;
    }
    let (mut sum, mut vector) = (triangle(size), Vec::new());
    for i in range {
        vector.clear();
        vector.extend((0..size).map(|j| entry(i, j)));
        for (row, &factor) in sum.iter_mut().zip(&vector) {
            add_scaled(row, factor, &vector);
        }
    }
    sum
}
