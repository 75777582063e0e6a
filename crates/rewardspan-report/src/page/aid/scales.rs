//! The page's scales. Each is rounded, and none is taken from what the page leaves out.

use mdp_core::Delta;
use pwl_fqi::engine::Link;
use pwl_fqi::{Curve, FittedModel, StageModel};

/// A coefficient below this share of its outcome's size is rounding.
const NEGLIGIBLE: f64 = 1e-10;

/// The sizes of the outcomes, and the rates at which they compete. All are powers of ten.
pub(super) struct Scales {
    /// By outcome, the size of its largest coefficient.
    pub sizes: Vec<f64>,
    /// By outcome, the units of the first that one of it is worth where the best arm tends to change.
    pub typical_rates: Vec<f64>,
    pub ends: Sizes,
}

impl Scales {
    pub fn of(model: &FittedModel, curves: &[Vec<Curve>]) -> Self {
        let outcomes = 0..model.outcomes().len();
        let sizes = Vec::from_iter(outcomes.clone().map(|k| size(model, curves, k)));
        let gaps = Vec::from_iter(outcomes.clone().map(|k| gap(model, curves, k, sizes[k])));
        // Two arms cross at the ratio of their differences in two outcomes.
        let rate = |k: usize| gaps[0].zip(gaps[k]).map(|(first, own)| first / own);
        let typical = outcomes.map(|k| power_of_ten(rate(k).unwrap_or(sizes[0] / sizes[k])));
        let ends = [0, 1].map(|end| {
            let parts = model.outcomes().iter().zip(&sizes);
            let weighted = parts.map(|(outcome, size)| outcome.role.ends()[end] * size);
            power_of_ten(weighted.fold(0.0, f64::max))
        });
        Self {
            typical_rates: typical.collect(),
            ends: Sizes(ends),
            sizes,
        }
    }

    /// What outcome `k`'s scaled predictor is multiplied by to give its own. Log odds have no unit.
    pub fn predictor_unit(&self, k: usize, link: Link) -> f64 {
        link.bound().map_or(self.sizes[k], |_| 1.0)
    }
}

/// The size of the reward at each end of δ. A *point* is δ once both are divided by their sizes.
#[derive(Clone, Copy)]
pub(super) struct Sizes(pub [f64; 2]);

impl Sizes {
    /// What a scaled value is multiplied by to give the outcomes' own units.
    pub fn unit(self, delta: Delta) -> f64 {
        delta.mix(self.0[0], self.0[1])
    }

    pub fn point(self, delta: Delta) -> f64 {
        delta.get() * self.0[1] / self.unit(delta)
    }

    pub fn delta(self, point: f64) -> Delta {
        let second = point * self.0[0];
        Delta::clamped(second / ((1.0 - point) * self.0[1] + second))
    }
}

fn size(model: &FittedModel, curves: &[Vec<Curve>], k: usize) -> f64 {
    let all = regressions(model, curves, k).flat_map(|(_, bound, coefficients)| {
        (coefficients.iter()).map(move |&beta| bound.unwrap_or(beta).abs())
    });
    let fitted = model.stages()[0].mixture().sizes()[k];
    let real = all.filter(|&size| size > NEGLIGIBLE * fitted);
    power_of_ten(real.reduce(f64::max).unwrap_or(1.0))
}

/// The median difference between two arms' coefficients.
fn gap(model: &FittedModel, curves: &[Vec<Curve>], k: usize, size: f64) -> Option<f64> {
    let mut gaps = Vec::new();
    for (stage, bound, coefficients) in regressions(model, curves, k) {
        // This is the slope of a bounded mean at even odds.
        let unit = bound.map_or(1.0, |bound| bound / 4.0);
        let next_arm = &coefficients[coefficients.len() / stage.arms().len()..];
        // A dropped column has a coefficient of 0.
        let pairs = coefficients.iter().zip(next_arm);
        let pairs = pairs.filter(|(a, b)| *a * *b != 0.0);
        gaps.extend(pairs.map(|(a, b)| (unit * (a - b)).abs()));
    }
    gaps.retain(|&gap| gap > NEGLIGIBLE * size);
    gaps.sort_by(f64::total_cmp);
    gaps.get(gaps.len() / 2).copied()
}

/// Each regression of outcome `k`, with its link's bound. An earlier stage has one only for the
/// outcome at each end of δ.
fn regressions<'a>(
    model: &'a FittedModel,
    curves: &'a [Vec<Curve>],
    k: usize,
) -> impl Iterator<Item = (&'a StageModel, Option<f64>, &'a [f64])> {
    let is_an_end = k < 2 && model.outcomes()[k].role.counts();
    let stages = model.stages().iter().zip(curves);
    stages.flat_map(move |(stage, curves)| {
        let bound = stage.links().get(k).and_then(|link| link.bound());
        curves.iter().filter_map(move |curve| {
            let at_an_end = || {
                let stride = curve.coefficients.len() / curve.deltas.len();
                &curve.coefficients[k * (curve.coefficients.len() - stride)..][..stride]
            };
            let own = curve.outcomes.get(k).map(Vec::as_slice);
            Some((stage, bound, own.or_else(|| is_an_end.then(at_an_end))?))
        })
    })
}

/// The nearest power of ten, as the number that would be typed.
fn power_of_ten(size: f64) -> f64 {
    format!("1e{}", size.log10().round()).parse().unwrap_or(1.0)
}
