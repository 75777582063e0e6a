//! Scores to estimates, with standard errors that respect a patient's several stays.

use rewardspan_estimate::{Estimate, Level};

use super::adjusted::Sums;
use super::results::{
    Adjusted, Difference, FittedQEvaluation, ImportanceSampling, OtherEstimates, Support, Survival,
};
use super::scores::{Scores, StayScore};
use super::sensitivity::Exposure;
use super::simultaneous::quantile;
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
    /// A stay's score, as a mean over the repeats.
    fn score(&self, stay: usize) -> f64 {
        self.mean(|scores| scores.by_stay[stay].score)
    }

    /// What shows the adjustment for features, over all the repeats.
    fn sums(&self) -> Option<Sums> {
        let mut all = Sums::default();
        for scores in self.scores {
            all.merge(scores.adjusted.as_ref()?);
        }
        Some(all)
    }

    /// The hidden advantage at which the interval of this `gain` over the clinicians reaches 0.
    pub fn tipping_odds(&self, gain: &Estimate) -> Option<f64> {
        let low = gain.low.filter(|&low| low > NEGLIGIBLE)?;
        let stays: usize = self.scores.iter().map(|scores| scores.by_stay.len()).sum();
        let mut exposure = Exposure::default();
        self.scores
            .iter()
            .for_each(|scores| exposure.merge(&scores.exposure));
        // A regression gives survival before the action, which each request raises by its share of the gain.
        let requests = self
            .sums()
            .map(|sums| sums.requests())
            .filter(|&requests| requests > 0.0);
        let shift = requests
            .zip(gain.estimate)
            .map_or(0.0, |(requests, gain)| gain * stays as f64 / requests);
        exposure.odds_that_remove(low * stays as f64, shift)
    }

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
            score: self.score(stay),
            unadjusted: self.mean(|scores| scores.by_stay[stay].unadjusted),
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
    /// The chance of leaving a trap by an exit that the log does not show.
    escapes: f64,
}

impl Proportion {
    /// How far the interval reaches below and above the estimate `p̂`. It holds each `p` within `z`
    /// standard errors, taken at `p`: the variance gains `(p(1 − p) − p̂(1 − p̂)) / trials`. For a plain
    /// share this is Wilson's interval. It does not collapse when hardly anybody died. Its upper end
    /// also lets all those survive who might leave a trap.
    fn margins(&self, z: f64) -> [f64; 2] {
        let k = z * z / self.trials;
        let skew = k * (1.0 - 2.0 * self.estimate);
        let root = (skew * skew + 4.0 * (1.0 + k) * z * z * self.variance).sqrt();
        let [below, above] = [root - skew, root + skew].map(|margin| margin / (2.0 * (1.0 + k)));
        [below, above + self.escapes]
    }

    /// How much farther that is than `z` standard errors.
    fn widening(&self, z: f64) -> [f64; 2] {
        self.margins(z)
            .map(|margin| (margin - z * self.variance.sqrt()).max(0.0))
    }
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
                "the log can follow it at only {:.0}% of its steps, and {:.0}% are needed; at the others too few such patients got its action",
                (100.0 * followed).floor(),
                100.0 * LEAST_FOLLOWED
            ))
        } else {
            too_few(effective)
        };
        let effective_sample_size = Some(effective);
        if let Some(reason) = withheld {
            return Survival {
                effective_sample_size,
                ..Survival::only(Estimate::withheld(reason, self.level))
            };
        }
        let found = self.proportion(policy);
        let [below, above] = found.margins(self.level.normal_quantile());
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

    /// How many standard errors the differences of some pairs must reach, for their intervals to hold together.
    pub fn quantile(&self, pairs: &[[Repeats; 2]]) -> f64 {
        let influence = |[a, b]: &[Repeats; 2]| {
            let (_, influence) = self.influence(|stay| a.score(stay) - b.score(stay));
            influence
                .iter()
                .any(|part| part.abs() > NEGLIGIBLE)
                .then_some(influence)
        };
        quantile(
            &Vec::from_iter(pairs.iter().filter_map(influence)),
            self.level,
        )
    }

    /// The first policy minus the second, with an interval of `z` standard errors.
    pub fn difference(&self, pair @ [a, b]: [Repeats; 2], z: f64, is_judged: bool) -> Difference {
        let estimate = self.paired(pair, z, |stay| stay.score);
        let is_clear = estimate.low > Some(NEGLIGIBLE) || estimate.high < Some(-NEGLIGIBLE);
        Difference {
            policies: [a.name, b.name].map(str::to_owned),
            estimate,
            distinguishable: is_judged.then_some(is_clear),
            tipping_odds: None,
            within: a.within,
        }
    }

    fn paired(&self, pair: [Repeats; 2], z: f64, score: fn(&StayScore) -> f64) -> Estimate {
        let of_stay = |stay: usize| {
            let [a, b] = pair.map(|policy| policy.mean(|scores| score(&scores.by_stay[stay])));
            a - b
        };
        let (estimate, variance) = self.mean(of_stay, CROSS_FIT_INFLATION);
        // Where few events widen either policy's own interval, they widen this one by as much.
        let [first, second] = pair.map(|policy| self.proportion(policy).widening(z));
        let widening = if variance.sqrt() > NEGLIGIBLE {
            [first[0] + second[1], first[1] + second[0]]
        } else {
            [0.0; 2]
        };
        let [below, above] = widening.map(|widening| z * variance.sqrt() + widening);
        Estimate::new(
            estimate,
            variance.sqrt(),
            [estimate - below, estimate + above],
            self.level,
        )
    }

    /// What adjusting for the features did to a policy's gain over the clinicians, if it was adjusted.
    pub fn adjusted(
        &self,
        pair @ [policy, _]: [Repeats; 2],
        z: f64,
        coordinates: &[(String, f64)],
    ) -> Option<Adjusted> {
        let sums = policy.sums()?;
        let share = |steps: f64| (steps / sums.steps.max(f64::MIN_POSITIVE)).min(1.0);
        Some(Adjusted {
            policy: policy.name.to_owned(),
            before: self.paired(pair, z, |stay| stay.unadjusted),
            after: self.paired(pair, z, |stay| stay.score),
            rarely_done: share(sums.rare),
            left_to_clinicians: share(sums.deferred),
            balance: sums.balance(coordinates),
        })
    }

    /// The mean of each stay's `score` of some total, unless their `weight` lies on too few patients.
    /// `gain` is the part of it that is over the clinicians'. That part is in proportion to the policy's
    /// visits, which the training folds estimate, with a relative variance near one over the effective size.
    pub fn total(
        &self,
        score: impl Fn(usize) -> f64,
        weight: impl Fn(usize) -> f64,
        gain: f64,
        is_observed: bool,
    ) -> Estimate {
        let effective = self.kish(weight);
        if let Some(reason) = too_few(effective) {
            return Estimate::withheld(reason, self.level);
        }
        let inflation = if is_observed {
            1.0
        } else {
            CROSS_FIT_INFLATION
        };
        let (mean, variance) = self.mean(score, inflation);
        Estimate::normal(
            mean,
            (variance + inflation * gain * gain / effective).sqrt(),
            self.level,
        )
    }

    fn proportion(&self, policy: Repeats) -> Proportion {
        let (mean, variance) = self.mean(|stay| policy.score(stay), policy.inflation());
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
        // An adjusted score learns from every row's change in risk, and not only from the outcomes. It is
        // worth as many patients as would give a plain share its variance.
        let worth = match policy.scores[0].adjusted {
            Some(_) => {
                (estimate * (1.0 - estimate) / variance).min(self.log.patient_count() as f64)
            }
            None => 0.0,
        };
        Proportion {
            estimate,
            variance,
            trials: (trials.max(1.0) / policy.inflation()).max(worth),
            death,
            escapes: policy.per_stay(|scores| scores.escapes),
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

    fn effective_size(&self, scores: &Scores, weight: impl Fn(&StayScore) -> f64) -> f64 {
        self.kish(|stay| weight(&scores.by_stay[stay]))
    }

    /// Kish's `(Σ W)² / Σ W²` over patients.
    fn kish(&self, weight: impl Fn(usize) -> f64) -> f64 {
        let weights = self.sums(weight);
        let (sum, squares) = weights.fold((0.0, 0.0), |(sum, squares), (w, _)| {
            (sum + w, squares + w * w)
        });
        if squares > 0.0 {
            sum * sum / squares
        } else {
            0.0
        }
    }

    /// The mean of each stay's `score`, and each patient's sum of deviations from it.
    fn influence(&self, score: impl Fn(usize) -> f64) -> (f64, Vec<f64>) {
        let sums = Vec::from_iter(self.sums(score));
        let mean = sums.iter().map(|(sum, _)| sum).sum::<f64>() / self.order.len() as f64;
        (
            mean,
            sums.iter().map(|(sum, count)| sum - mean * count).collect(),
        )
    }

    /// The mean of each stay's `score`, and its cluster-robust variance times `inflation`.
    fn mean(&self, score: impl Fn(usize) -> f64, inflation: f64) -> (f64, f64) {
        let (stays, patients) = (self.order.len() as f64, self.log.patient_count() as f64);
        let (mean, influence) = self.influence(score);
        let squares: f64 = influence.iter().map(|part| part * part).sum();
        (
            mean,
            inflation * squares * patients / (patients - 1.0) / (stays * stays),
        )
    }
}

fn too_few(effective_patients: f64) -> Option<String> {
    (effective_patients < FEWEST_EFFECTIVE_PATIENTS)
        .then(|| format!("it rests on too few stays, with an effective sample size under {FEWEST_EFFECTIVE_PATIENTS}"))
}
