//! The page's scales. Each is rounded, and none is taken from what the page leaves out.

use mdp_core::Delta;
use pwl_fqi::engine::Link;
use pwl_fqi::{Curve, FittedModel, StageModel};

/// A coefficient below this share of its outcome's size is rounding.
const NEGLIGIBLE: f64 = 1e-10;

/// The size of each outcome. A *point* is δ once both are divided by their sizes.
#[derive(Clone, Copy)]
pub(super) struct Sizes(pub [f64; 2]);

impl Sizes {
    /// The powers of ten nearest to each outcome's largest coefficient.
    pub fn of(model: &FittedModel, curves: &[Vec<Curve>]) -> Self {
        Self([0, 1].map(|k| {
            let all = ends(model, curves, k).flat_map(|(stage, end)| {
                end.iter().map(move |beta| match links(stage)[k] {
                    Link::Identity => beta.abs(),
                    link => link.mean(f64::INFINITY).abs(),
                })
            });
            let real = all.filter(|&size| size > NEGLIGIBLE * model.outcome_sizes()[k]);
            power_of_ten(real.reduce(f64::max).unwrap_or(1.0))
        }))
    }

    /// What a scaled value is multiplied by to give the outcomes' own units. Log odds have none.
    pub fn unit(self, delta: Delta, links: [Link; 2]) -> f64 {
        match links[usize::from(delta == Delta::ONE)] {
            Link::Identity => delta.mix(self.0[0], self.0[1]),
            _ => 1.0,
        }
    }

    pub fn point(self, delta: Delta) -> f64 {
        delta.get() * self.0[1] / delta.mix(self.0[0], self.0[1])
    }

    pub fn delta(self, point: f64) -> Delta {
        let second = point * self.0[0];
        Delta::clamped(second / ((1.0 - point) * self.0[1] + second))
    }
}

/// The power of ten near which the best arm tends to change. Two arms cross at the ratio of their
/// differences in the two outcomes, so this is the ratio of the median differences.
pub(super) fn typical_rate(model: &FittedModel, curves: &[Vec<Curve>], sizes: Sizes) -> f64 {
    let [first, second] = [0, 1].map(|k| {
        let mut gaps = Vec::new();
        for (stage, end) in ends(model, curves, k) {
            let unit = match links(stage)[k] {
                Link::Identity => 1.0,
                // This is the slope of the chance at even odds.
                link => link.mean(0.0) / 2.0,
            };
            let next_arm = &end[end.len() / stage.arms().len()..];
            // A dropped column has a coefficient of 0.
            let pairs = end.iter().zip(next_arm).filter(|(a, b)| *a * *b != 0.0);
            gaps.extend(pairs.map(|(a, b)| (unit * (a - b)).abs()));
        }
        gaps.retain(|&gap| gap > NEGLIGIBLE * sizes.0[k]);
        gaps.sort_by(f64::total_cmp);
        gaps.get(gaps.len() / 2).copied()
    });
    let ratio = first.zip(second).map(|(first, second)| first / second);
    power_of_ten(ratio.unwrap_or(sizes.0[0] / sizes.0[1]))
}

/// Each curve's coefficients at the end of δ where only outcome `k` counts.
fn ends<'a>(
    model: &'a FittedModel,
    curves: &'a [Vec<Curve>],
    k: usize,
) -> impl Iterator<Item = (&'a StageModel, &'a [f64])> {
    let stages = model.stages().iter().zip(curves);
    stages.flat_map(move |(stage, curves)| {
        curves.iter().map(move |curve| {
            let stride = curve.coefficients.len() / curve.deltas.len();
            let start = k * (curve.coefficients.len() - stride);
            (stage, &curve.coefficients[start..][..stride])
        })
    })
}

/// The nearest power of ten, as the number that would be typed.
fn power_of_ten(size: f64) -> f64 {
    format!("1e{}", size.log10().round()).parse().unwrap_or(1.0)
}

pub(super) fn links(stage: &StageModel) -> [Link; 2] {
    [0, 1].map(|k| stage.links().get(k).copied().unwrap_or(Link::Identity))
}
