//! Format 2 adds the audit's verdict, how far each feature is stretched, and the log's value labels.

use episode_logs::{CLINICIANS, Difference, Verdict};
use rewardspan_estimate::{Estimate, Level};
use serde::{Deserialize, Serialize};

use super::StoredPolicy;
use super::format1::Format1;

#[derive(Serialize, Deserialize)]
pub(super) struct Format2 {
    policy: Format1,
    /// One for each feature.
    stretches: Vec<f32>,
    is_markov: Option<bool>,
    /// `None` if the policy was first stored in format 1.
    gains: Option<Vec<StoredGain>>,
    /// Each labelled column, with its codes and their labels.
    codebook: Vec<(String, Vec<(String, String)>)>,
}

/// A design's held-out gain over the clinicians.
#[derive(Serialize, Deserialize)]
struct StoredGain {
    design: String,
    estimate: f64,
    standard_error: f64,
    interval: [f64; 2],
    level: f64,
    distinguishable: Option<bool>,
    tipping_odds: Option<f64>,
    within: Option<usize>,
}

impl StoredGain {
    fn new(gain: &Difference) -> Option<Self> {
        Some(Self {
            design: gain.policies[0].clone(),
            estimate: gain.estimate.estimate?,
            standard_error: gain.estimate.standard_error?,
            interval: gain.estimate.interval()?,
            level: gain.estimate.level.get(),
            distinguishable: gain.distinguishable,
            tipping_odds: gain.tipping_odds,
            within: gain.within,
        })
    }

    fn open(self) -> Option<Difference> {
        let level = Level::new(self.level).ok()?;
        Some(Difference {
            policies: [self.design, CLINICIANS.to_owned()],
            estimate: Estimate::new(self.estimate, self.standard_error, self.interval, level),
            distinguishable: self.distinguishable,
            tipping_odds: self.tipping_odds,
            within: self.within,
        })
    }
}

impl From<StoredPolicy> for Format2 {
    fn from(stored: StoredPolicy) -> Self {
        let Verdict { is_markov, gains } = &stored.policy.verdict;
        let clustering = stored.policy.discretisation.clustering.as_ref();
        Self {
            stretches: clustering
                .map(|found| found.stretches.clone())
                .unwrap_or_default(),
            is_markov: *is_markov,
            gains: gains
                .as_ref()
                .map(|gains| gains.iter().filter_map(StoredGain::new).collect()),
            codebook: stored.codebook.clone(),
            policy: stored.into(),
        }
    }
}

impl Format2 {
    pub fn open(self) -> Option<StoredPolicy> {
        let mut stored = self.policy.open()?;
        if let Some(clustering) = &mut stored.policy.discretisation.clustering {
            let is_usable = self
                .stretches
                .iter()
                .all(|stretch| (0.0..=1.0).contains(stretch));
            if !is_usable || self.stretches.len() != clustering.scales.len() {
                return None;
            }
            clustering.stretches = self.stretches;
        }
        let gains = match self.gains {
            Some(gains) => Some(
                gains
                    .into_iter()
                    .map(StoredGain::open)
                    .collect::<Option<_>>()?,
            ),
            None => None,
        };
        stored.policy.verdict = Verdict {
            is_markov: self.is_markov,
            gains,
        };
        stored.codebook = self.codebook;
        Some(stored)
    }
}
