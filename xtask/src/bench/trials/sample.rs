//! Figures over many simulated trials.

use anyhow::Result;
use rayon::prelude::*;
use rewardspan_report::wording::fixed;

/// Each of `N` figures over the trials with seeds from 0.
pub(super) fn simulate<const N: usize>(
    trials: u64,
    figures: impl Fn(u64) -> Result<[f64; N]> + Send + Sync,
) -> Result<[Sample; N]> {
    let rows: Vec<[f64; N]> = (0..trials)
        .into_par_iter()
        .map(figures)
        .collect::<Result<_>>()?;
    Ok(std::array::from_fn(|k| {
        Sample(rows.iter().map(|row| row[k]).collect())
    }))
}

pub(super) struct Sample(pub(super) Vec<f64>);

impl Sample {
    pub(super) fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub(super) fn deviation(&self) -> f64 {
        let mean = self.mean();
        (self.0.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (self.0.len() - 1) as f64).sqrt()
    }

    pub(super) fn error(&self) -> f64 {
        self.deviation() / (self.0.len() as f64).sqrt()
    }

    /// The mean's distance from 0, in simulation errors.
    pub(super) fn score(&self) -> f64 {
        self.mean().abs() / self.error()
    }

    pub(super) fn describe(&self) -> String {
        format!("{} ± {}", fixed(self.mean(), 3), fixed(self.error(), 3))
    }
}
