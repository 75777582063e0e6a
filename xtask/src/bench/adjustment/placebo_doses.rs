//! Doses that do nothing, drawn from the features of any stays.

use episode_logs::{Dose, Feature, FeatureValues, Log};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::tables::expit;

/// The chance that a dose stays what it was in the last row.
const PERSISTENCE: f64 = 0.6;
/// What a dose's latent need is cut at, to give five levels.
const THRESHOLDS: [f64; 4] = [-0.5, 0.5, 1.3, 2.2];

/// Two doses of five levels each. The need for each is logistic noise plus a sum of the features'
/// standardised ranks. `danger` has 1 for a feature that is worse when high and −1 for one that is worse
/// when low, and the weights lean that way, so the sick are treated more.
pub fn placebo_doses(log: &Log, features: &[Feature], danger: &[f64], seed: u64) -> Vec<Dose> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let ranks = Vec::from_iter(features.iter().map(ranks));
    let dose = |name: &str| {
        let weight = |lean: &f64| 0.4 * lean + 0.2 * rng.sample::<f64, _>(StandardNormal);
        let (weights, mut amounts) = (Vec::from_iter(danger.iter().map(weight)), Vec::<f64>::new());
        for step in log.stays().flat_map(|stay| 0..stay.visits.len()) {
            let row = amounts.len();
            let need: f64 = ranks
                .iter()
                .zip(&weights)
                .map(|(ranks, weight)| weight * ranks[row])
                .sum();
            let draw: f64 = rng.random();
            let level = THRESHOLDS
                .iter()
                .filter(|&threshold| draw < expit(need - threshold))
                .count();
            let persists = step > 0 && rng.random_bool(PERSISTENCE);
            amounts.push(if persists {
                amounts[row - 1]
            } else {
                level as f64
            });
        }
        Dose {
            name: name.to_owned(),
            amounts,
            cut_points: Some(vec![1.0, 2.0, 3.0]),
        }
    };
    ["first", "second"].map(dose).into()
}

/// Each row's mid-rank, with a mean of 0 and a variance near 1. A missing value has 0.
fn ranks(feature: &Feature) -> Vec<f64> {
    let FeatureValues::Numbers(values) = &feature.values else {
        unreachable!("the studies' features are numbers");
    };
    let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    sorted.sort_unstable_by(f64::total_cmp);
    let rank = |value: &f64| {
        let ends = sorted.partition_point(|x| x < value) + sorted.partition_point(|x| x <= value);
        3.0_f64.sqrt() * (ends as f64 / sorted.len() as f64 - 1.0)
    };
    values
        .iter()
        .map(|value| if value.is_nan() { 0.0 } else { rank(value) })
        .collect()
}
