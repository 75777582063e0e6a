//! Intervals that hold together.
//!
//! Bonferroni's correction counts each comparison in full, though designs often give nearly one policy.
//! Hunter's bound counts only the chance that a comparison errs where its most alike forerunner does not.
//! For two normal deviates whose correlation is `cos φ`, the chance that only the second passes `z` is
//!
//! ```text
//! (1/π) · ∫ exp(−z² / (2·cos²θ)) dθ,   from θ = 0 to φ/2
//! ```
//!
//! So a policy that equals another adds nothing, and one that is unrelated adds nearly a whole comparison.

use std::f64::consts::PI;

use rewardspan_estimate::Level;
use statrs::distribution::{ContinuousCDF, Normal};

/// The points of the midpoint rule.
const POINTS: usize = 200;

/// How many standard errors each of some two-sided intervals must reach, for all to hold at `level`.
/// Each of `influences` has every patient's part in the error of one estimate.
pub(super) fn quantile(influences: &[Vec<f64>], level: Level) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let angle = |(place, own): (usize, &Vec<f64>)| {
        let correlation =
            |other: &Vec<f64>| dot(own, other).abs() / (dot(own, own) * dot(other, other)).sqrt();
        influences[..place]
            .iter()
            .map(correlation)
            .fold(0.0, f64::max)
            .min(1.0)
            .acos()
    };
    let angles: Vec<f64> = influences.iter().enumerate().skip(1).map(angle).collect();
    let tail = |z: f64| {
        let alone = |angle: &f64| {
            let width = angle / 2.0 / POINTS as f64;
            let height =
                |point: usize| (-0.5 * (z / ((point as f64 + 0.5) * width).cos()).powi(2)).exp();
            (0..POINTS).map(height).sum::<f64>() * width / PI
        };
        Normal::standard().sf(z) + angles.iter().map(alone).sum::<f64>()
    };
    let (mut low, mut high) = (level.normal_quantile(), 10.0);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        *(if tail(middle) > level.tail() {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_adds_nothing_and_an_independent_comparison_nearly_a_whole_one() {
        let of = |influences: &[[f64; 2]]| {
            quantile(
                &Vec::from_iter(influences.iter().map(Vec::from)),
                Level::default(),
            )
        };
        assert!((of(&[[1.0, 0.0], [-2.0, 0.0], [1.0, 0.0]]) - 1.959_964).abs() < 1e-6);
        // With a tail of p on each side, the second adds p·(1 − p), and 2p − p² = 0.025.
        let exact = Normal::standard().inverse_cdf(0.975_f64.sqrt());
        assert!((of(&[[1.0, 0.0], [0.0, 1.0]]) - exact).abs() < 1e-5);
    }
}
