//! How much hidden confounding would undo a gain.
//!
//! Suppose that at each decision the patients who got the policy's action had, for reasons that the
//! log does not record, Γ times the odds of surviving. With `q` the chance of survival after that action
//! and `b` the clinicians' chance of taking it, the gain is then too high by
//!
//! ```text
//! Σ ρ·(1 − b)·(q − expit(logit q − log Γ))
//! ```

/// Chances of survival are gathered in this many bins.
const BINS: usize = 100;
/// No Γ beyond this is looked for.
const MOST_ODDS: f64 = 1e6;

/// For each bin of `q`, the sum of `ρ·(1 − b)` over some stays, and that sum times `q`.
#[derive(Debug, Clone)]
pub(super) struct Exposure(Vec<[f64; 2]>);

impl Default for Exposure {
    fn default() -> Self {
        Self(vec![[0.0; 2]; BINS])
    }
}

impl Exposure {
    pub fn add(&mut self, survival: f64, weight: f64) {
        let bin = &mut self.0[((survival * BINS as f64) as usize).min(BINS - 1)];
        *bin = [bin[0] + weight, bin[1] + weight * survival];
    }

    pub fn merge(&mut self, other: &Self) {
        for (own, more) in self.0.iter_mut().zip(&other.0) {
            *own = [own[0] + more[0], own[1] + more[1]];
        }
    }

    /// The Γ that takes `fall` off the sum of the stays' gains, if any does. Each `q` is raised by `shift`.
    pub fn odds_that_remove(&self, fall: f64, shift: f64) -> Option<f64> {
        let removed = |odds: f64| -> f64 {
            let bins = self.0.iter().filter(|[weight, _]| *weight > 0.0);
            let of_bin = |[weight, sum]: &[f64; 2]| {
                // No log shows that an outcome is certain.
                let q = (sum / weight + shift).clamp(1e-3, 1.0 - 1e-3);
                weight * (q - q / (q + odds * (1.0 - q)))
            };
            bins.map(of_bin).sum()
        };
        let (mut low, mut high) = (1.0, MOST_ODDS);
        for _ in 0..60 {
            let middle = f64::sqrt(low * high);
            *(if removed(middle) < fall {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        (removed(MOST_ODDS) >= fall).then_some(high)
    }
}
