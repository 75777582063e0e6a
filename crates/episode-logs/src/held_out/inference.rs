//! Scores to estimates, with standard errors that respect a patient's several stays.

use rewardspan_estimate::{Estimate, Level};
use statrs::distribution::{ContinuousCDF, Normal};

use super::results::{
    Difference, FittedQEvaluation, ImportanceSampling, OtherEstimates, Support, Survival,
};
use super::scores::{Scores, StayScore};
use crate::log::Log;

/// An estimate that rests on fewer effective patients is withheld.
const FEWEST_EFFECTIVE_PATIENTS: f64 = 30.0;

/// A target policy is withheld if the log can follow it at under this share of its steps.
pub const LEAST_FOLLOWED: f64 = 0.8;

/// Each fold trains the others, so cross-fitted scores are not independent. Their variance is
/// multiplied by this.
const CROSS_FIT_INFLATION: f64 = 2.0;

/// A difference this small is rounding error, whatever its standard error.
const NEGLIGIBLE: f64 = 1e-9;

/// One policy's scores in each repeat.
#[derive(Clone, Copy)]
pub(super) struct Repeats<'a> {
    pub name: &'a str,
    pub scores: &'a [Scores],
    pub within: Option<usize>,
}

impl Repeats<'_> {
    fn mean(&self, figure: impl Fn(&Scores) -> f64) -> f64 {
        self.scores.iter().map(figure).sum::<f64>() / self.scores.len() as f64
    }

    fn per_stay(&self, sum: impl Fn(&Scores) -> f64) -> f64 {
        self.mean(|scores| sum(scores) / scores.by_stay.len() as f64)
    }

    fn inflation(&self) -> f64 {
        if self.scores[0].is_observed {
            1.0
        } else {
            CROSS_FIT_INFLATION
        }
    }

    pub fn support(&self) -> Support {
        Support {
            followed: (1.0 - self.per_stay(|scores| scores.unsupported)).clamp(0.0, 1.0),
            silent: self.per_stay(|scores| scores.silent).min(1.0),
        }
    }

    fn by_stay(&self) -> Vec<StayScore> {
        let stay = |stay: usize| StayScore {
            score: self.mean(|scores| scores.by_stay[stay].score),
            weight: self.mean(|scores| scores.by_stay[stay].weight),
            importance_ratio: self.mean(|scores| scores.by_stay[stay].importance_ratio),
            outcome_weight: self.mean(|scores| scores.by_stay[stay].outcome_weight),
        };
        (0..self.scores[0].by_stay.len()).map(stay).collect()
    }
}

/// An estimate of survival, with what its interval needs.
struct Proportion {
    estimate: f64,
    variance: f64,
    /// The number of independent patients whose outcomes it is worth.
    trials: f64,
    death: f64,
}

impl Proportion {
    /// How far the interval reaches below and above the estimate `p̂`. It holds each `p` within `z`
    /// standard errors, taken at `p`: the variance gains `(p(1 − p) − p̂(1 − p̂)) / trials`. For a plain
    /// share this is Wilson's interval. It does not collapse when hardly anybody died.
    fn margins(&self, z: f64) -> [f64; 2] {
        let k = z * z / self.trials;
        let skew = k * (1.0 - 2.0 * self.estimate);
        let root = (skew * skew + 4.0 * (1.0 + k) * z * z * self.variance).sqrt();
        [root - skew, root + skew].map(|margin| margin / (2.0 * (1.0 + k)))
    }

    /// How much farther that is than `z` standard errors.
    fn widening(&self, z: f64) -> [f64; 2] {
        self.margins(z)
            .map(|margin| (margin - z * self.variance.sqrt()).max(0.0))
    }
}

/// The normal quantile at which this many two-sided intervals hold together at `level`, by Bonferroni.
fn quantile(level: Level, comparisons: usize) -> f64 {
    Normal::standard().inverse_cdf(1.0 - level.tail() / comparisons as f64)
}

/// The stays of a log, grouped by patient.
pub(super) struct Patients<'a> {
    log: &'a Log,
    order: Vec<usize>,
    pub level: Level,
}

impl<'a> Patients<'a> {
    pub fn of(log: &'a Log, level: Level) -> Self {
        Self {
            log,
            level,
            order: log.stays_by_patient(),
        }
    }

    pub fn survival(&self, policy: Repeats) -> Survival {
        let effective = policy.mean(|scores| self.effective_size(scores, |stay| stay.weight));
        let followed = policy.support().followed;
        let withheld = if followed < LEAST_FOLLOWED {
            Some(format!(
                "the log can follow it at only {:.0}% of its steps, and {:.0}% are needed; at the others too few stays took its action",
                (100.0 * followed).floor(),
                100.0 * LEAST_FOLLOWED
            ))
        } else {
            (effective < FEWEST_EFFECTIVE_PATIENTS).then(|| {
                format!("it rests on too few stays, with an effective sample size under {FEWEST_EFFECTIVE_PATIENTS}")
            })
        };
        let effective_sample_size = Some(effective);
        if let Some(reason) = withheld {
            return Survival {
                effective_sample_size,
                ..Survival::only(Estimate::withheld(reason, self.level))
            };
        }
        let found = self.proportion(policy);
        let [below, above] = found.margins(quantile(self.level, 1));
        let interval = [
            (found.estimate - below).max(0.0),
            (found.estimate + above).min(1.0),
        ];
        let neither = 1.0 - found.estimate - found.death;
        Survival {
            estimate: Estimate::new(found.estimate, found.variance.sqrt(), interval, self.level),
            p_death: Some(found.death),
            p_neither: Some(if neither < NEGLIGIBLE { 0.0 } else { neither }),
            within: policy.within,
            effective_sample_size,
            others: self.other_estimates(policy),
            stays: policy.by_stay(),
        }
    }

    /// The first policy minus the second, as one of a family of `comparisons`.
    pub fn difference(
        &self,
        [a, b]: [Repeats; 2],
        comparisons: usize,
        is_judged: bool,
    ) -> Difference {
        let paired = |repeat: usize, stay: usize| {
            a.scores[repeat].by_stay[stay].score - b.scores[repeat].by_stay[stay].score
        };
        let (estimate, variance) = self.mean(a.scores.len(), paired, CROSS_FIT_INFLATION);
        let z = quantile(self.level, comparisons);
        // Where few events widen either policy's own interval, they widen this one by as much.
        let [first, second] = [a, b].map(|policy| self.proportion(policy).widening(z));
        let widening = if variance.sqrt() > NEGLIGIBLE {
            [first[0] + second[1], first[1] + second[0]]
        } else {
            [0.0; 2]
        };
        let [below, above] = widening.map(|widening| z * variance.sqrt() + widening);
        let [low, high] = [estimate - below, estimate + above];
        Difference {
            policies: [a.name, b.name].map(str::to_owned),
            estimate: Estimate::new(estimate, variance.sqrt(), [low, high], self.level),
            distinguishable: is_judged.then_some(low > NEGLIGIBLE || high < -NEGLIGIBLE),
            tipping_odds: None,
            within: a.within,
        }
    }

    fn proportion(&self, policy: Repeats) -> Proportion {
        let score = |repeat: usize, stay: usize| policy.scores[repeat].by_stay[stay].score;
        let (mean, variance) = self.mean(policy.scores.len(), score, policy.inflation());
        let estimate = mean.clamp(0.0, 1.0);
        let death = policy
            .per_stay(|scores| scores.death)
            .clamp(0.0, 1.0 - estimate);
        let size = |weight: fn(&StayScore) -> f64| {
            policy.mean(|scores| self.effective_size(scores, weight))
        };
        // Stays that never end are trials too, so the outcomes stand for more than their own number.
        let (outcomes, patients) = (size(|stay| stay.outcome_weight), size(|stay| stay.weight));
        let trials = if outcomes > 0.0 {
            (outcomes / (estimate + death)).min(patients.max(outcomes))
        } else {
            patients
        };
        Proportion {
            estimate,
            variance,
            trials: trials.max(1.0) / policy.inflation(),
            death,
        }
    }

    fn other_estimates(&self, policy: Repeats) -> OtherEstimates {
        let ratios = |scores: &Scores| {
            self.order
                .iter()
                .map(|&stay| scores.by_stay[stay].importance_ratio)
                .sum::<f64>()
        };
        let weighted = policy.mean(|scores| scores.weighted_survival / ratios(scores));
        let size = policy.mean(|scores| self.effective_size(scores, |stay| stay.importance_ratio));
        OtherEstimates {
            wis: ImportanceSampling {
                p_survival: weighted.is_finite().then_some(weighted.clamp(0.0, 1.0)),
                effective_sample_size: weighted.is_finite().then_some(size),
            },
            fqe: FittedQEvaluation {
                p_survival: Some(policy.per_stay(|scores| scores.fitted_q)),
            },
        }
    }

    /// Each patient's sum of `figure` over their stays, with the number of those.
    fn sums(&self, figure: impl Fn(usize) -> f64) -> impl Iterator<Item = (f64, f64)> {
        let patients = self
            .order
            .chunk_by(|&a, &b| self.log.patient(a) == self.log.patient(b));
        patients.map(move |stays| {
            (
                stays.iter().map(|&stay| figure(stay)).sum(),
                stays.len() as f64,
            )
        })
    }

    /// Kish's `(Σ W)² / Σ W²` over patients.
    fn effective_size(&self, scores: &Scores, weight: impl Fn(&StayScore) -> f64) -> f64 {
        let weights = self.sums(|stay| weight(&scores.by_stay[stay]));
        let (sum, squares) = weights.fold((0.0, 0.0), |(sum, squares), (w, _)| {
            (sum + w, squares + w * w)
        });
        if squares > 0.0 {
            sum * sum / squares
        } else {
            0.0
        }
    }

    /// The mean of `score(repeat, stay)`, and its variance: the mean cluster-robust variance of one
    /// repeat, times `inflation`, plus the variance between repeats (Chernozhukov et al., 2018).
    fn mean(
        &self,
        repeats: usize,
        score: impl Fn(usize, usize) -> f64,
        inflation: f64,
    ) -> (f64, f64) {
        let (stays, patients) = (self.order.len() as f64, self.log.patient_count() as f64);
        let of_repeat = |repeat| {
            let sums = || self.sums(|stay| score(repeat, stay));
            let mean = sums().map(|(sum, _)| sum).sum::<f64>() / stays;
            let squares: f64 = sums()
                .map(|(sum, count)| (sum - mean * count).powi(2))
                .sum();
            (
                mean,
                inflation * squares * patients / (patients - 1.0) / (stays * stays),
            )
        };
        let found: Vec<(f64, f64)> = (0..repeats).map(of_repeat).collect();
        let mean = found.iter().map(|(mean, _)| mean).sum::<f64>() / repeats as f64;
        let within = found.iter().map(|(_, variance)| variance).sum::<f64>() / repeats as f64;
        let between = found
            .iter()
            .map(|(own, _)| (own - mean).powi(2))
            .sum::<f64>()
            / (repeats - 1).max(1) as f64;
        (mean, within + between)
    }
}
