//! Each arm against a reference arm, term by term, at one δ.
//!
//! The last stage is an ordinary regression, and takes HC3 standard errors. An earlier stage's
//! targets hold a maximum of estimates, which only the m-out-of-n bootstrap allows for.
//!
//! Effects are differences by least squares, unless the plan asks for a logistic regression. They need
//! no bounds, so their meaning does not change with the link that the data happen to call for.

use std::borrow::Cow;
use std::ops::Deref;

use mdp_core::Delta;
use rewardspan_estimate::Estimate;
use serde::Serialize;

use super::covariance::{Covariance, LogOdds};
use super::heterogeneity::{Heterogeneity, Hypothesis, LEAST_ERROR, movement};
use super::intervals::{NO_VARIATION, TOO_FEW, Tails};
use super::targets::backups;
use crate::design::Trial;
use crate::engine::regression::linear_fit;
use crate::engine::vector::dot;
use crate::engine::{Component, OutcomeSet, Redundancy, Weights};
use crate::model::Stratum;
use crate::{FittedModel, Level, StageModel, limits};

/// How one term changes an arm's advantage over the reference arm.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// The discrete state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// The reward's column, where a logistic regression makes each outcome's effects stand apart.
    /// They are then effects on that column itself, whatever its sign in the reward.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    /// The arm.
    pub action: String,
    /// The reference arm.
    pub versus: String,
    /// The regressor. `(intercept)` is the advantage where all others are 0.
    pub term: String,
    /// What the estimate and its interval measure.
    pub measure: EffectMeasure,
    /// The effect of one unit of the term. An odds ratio's standard error is that of its logarithm.
    #[serde(flatten)]
    pub size: Estimate,
    /// If they were [asked for](crate::Extras::correlations), its correlation with each effect of the
    /// same stage, state and outcome, in their order. It is NaN where it is not known.
    #[serde(skip)]
    pub correlations: Vec<f64>,
}

impl Deref for Effect {
    type Target = Estimate;

    fn deref(&self) -> &Estimate {
        &self.size
    }
}

/// The scale of an [`Effect`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EffectMeasure {
    /// The arm's coefficient minus the reference arm's.
    Difference,
    /// The exponential of that difference, in a logistic regression.
    OddsRatio,
}

/// One stage's effects, and the test of those that are not intercepts.
#[derive(Default)]
pub(crate) struct Effects {
    pub(crate) table: Vec<Effect>,
    pub(crate) heterogeneity: Option<Heterogeneity>,
}

/// One set of coefficients: those of Q at one δ, or those of one outcome's own regression.
struct Regression<'a> {
    model: &'a StageModel,
    reference: usize,
    level: Level,
    with_correlations: bool,
    point: f64,
    /// By stratum.
    coefficients: Vec<Vec<f64>>,
    /// What turns a scaled coefficient into the units that are reported.
    unit: f64,
    outcome: Option<&'a str>,
    measure: EffectMeasure,
    /// By stratum, at the last stage. Any other stage takes its errors from the replicates.
    covariances: Option<Vec<Covariance>>,
    /// By stratum, where the replicates give the errors: HC0 and HC3. The bootstrap shares HC0's
    /// neglect of leverage, so its errors are widened by the ratio of their standard errors.
    leverage: Vec<[Covariance; 2]>,
}

impl Trial {
    /// The effects at stage `t` of this trial's own model, which was fitted with `weights`.
    pub(crate) fn effects(
        &self,
        model: &FittedModel,
        t: usize,
        weights: &Weights,
        reference: usize,
        delta: Delta,
        with_correlations: bool,
    ) -> Effects {
        let (rows, stage) = (&self.stages[t].rows, &model.stages[t]);
        let (is_last, point) = (t + 1 == model.stages.len(), self.scale.point(delta));
        let linear = match rows.is_linear() {
            true => Cow::Borrowed(stage),
            false => {
                let fits = linear_fit(rows, weights).into_iter();
                let strata = fits
                    .map(|q| Stratum {
                        q,
                        replicates: Vec::new(),
                    })
                    .collect();
                Cow::Owned(StageModel {
                    strata,
                    ..stage.clone()
                })
            }
        };
        let strata = rows.by_stratum();
        let widened = |mut all: Vec<Covariance>, fit: &StageModel, shares: &[f64]| {
            for (covariance, shocks) in all.iter_mut().zip(self.shocks(fit, t, weights)) {
                shocks.widen(covariance, shares);
            }
            all
        };
        let hc3 = |shares: &[f64]| {
            let hc3 = |members: &Vec<u32>| Covariance::hc3(self, t, members, weights, shares);
            widened(strata.iter().map(hc3).collect(), &linear, shares)
        };
        let mixed = || Regression {
            model: &linear,
            reference,
            level: model.method.level,
            with_correlations,
            point,
            coefficients: linear
                .strata
                .iter()
                .map(|it| it.q.coefficients_at(point))
                .collect(),
            unit: self.scale.unit(delta),
            outcome: None,
            measure: EffectMeasure::Difference,
            covariances: None,
            leverage: Vec::new(),
        };
        let counted = OutcomeSet::all(self.mixture.counted());
        let logistic = (self.plan.named(&self.plan.logistic) & counted).filter(|_| is_last);
        if logistic.is_empty() {
            let mut regression = mixed();
            if is_last {
                regression.covariances = Some(hc3(&rows.shares(point)));
            } else if model.replicates() > 0 {
                let futures = &backups(self, model, t, point).futures[t];
                let both = |members: &Vec<u32>| {
                    Covariance::hc0_and_hc3(self, t, members, weights, point, futures)
                };
                regression.leverage = strata.iter().map(both).collect();
            }
            return regression.effects();
        }
        let of_outcome = |k: usize| {
            let reward = self.plan.last_reward(k)?;
            let alone = Vec::from_iter((0..rows.outcomes()).map(|j| f64::from(j == k)));
            let own = |fit: &StageModel| {
                fit.strata
                    .iter()
                    .map(|it| it.q.outcomes[k].coefficients.clone())
                    .collect()
            };
            let mut regression = Regression {
                outcome: Some(reward.column()?),
                ..mixed()
            };
            if logistic.contains(k) {
                (regression.unit, regression.measure) = (1.0, EffectMeasure::OddsRatio);
                let all =
                    Vec::from_iter(strata.iter().zip(&stage.strata).map(|(members, stratum)| {
                        LogOdds::against_none(rows, &stratum.q, k).covariance(
                            self,
                            members,
                            weights.of(Component::Reward(k)),
                        )
                    }));
                regression.coefficients = own(stage);
                // The model's own variance already allows for a cell with no events.
                regression.covariances = Some(match self.clusters {
                    Some(_) => widened(all, stage, &alone),
                    None => all,
                });
            } else {
                regression.unit = reward.sign() * self.mixture.size(k);
                (regression.coefficients, regression.covariances) =
                    (own(&linear), Some(hc3(&alone)));
            }
            Some(regression.effects())
        };
        Effects::together(counted.iter().filter_map(of_outcome).collect())
    }
}

impl Effects {
    /// The effects on each outcome, with Bonferroni's correction of the most significant test.
    fn together(each: Vec<Self>) -> Self {
        let tests = Vec::from_iter(
            each.iter()
                .filter_map(|effects| effects.heterogeneity.clone()),
        );
        let count = tests.len() as f64;
        let test = tests.into_iter().min_by(|a, b| a.p.total_cmp(&b.p));
        Self {
            table: each.into_iter().flat_map(|effects| effects.table).collect(),
            heterogeneity: test.map(|test| Heterogeneity {
                p: (count * test.p).min(1.0),
                ..test
            }),
        }
    }
}

/// Whether the data determine a combination of the coefficients, despite the dropped columns.
fn is_estimable(combination: &[f64], dropped: &[Redundancy]) -> bool {
    dropped
        .iter()
        .all(|dropped| movement(combination, &dropped.direction).is_none())
}

impl Regression<'_> {
    fn effects(&self) -> Effects {
        let tails = Tails::new(self.model.strata[0].replicates.len(), self.level);
        let strata = 0..self.model.strata.len();
        Effects {
            table: strata
                .flat_map(|stratum| self.effects_in(stratum, &tails))
                .collect(),
            heterogeneity: self.heterogeneity(),
        }
    }

    fn other_arms(&self) -> impl Iterator<Item = usize> {
        (0..self.model.arms.len()).filter(|&arm| arm != self.reference)
    }

    /// The regressors that each arm has its own coefficient for.
    fn own_terms(&self) -> std::ops::Range<usize> {
        0..self.model.own_terms()
    }

    /// The combination that gives an arm's coefficient minus the reference arm's, times the term's
    /// scale. The regressors were centred, so the intercept has to undo that.
    fn difference(&self, arm: usize, term: usize) -> Vec<f64> {
        let regressors = &self.model.encoding.regressors;
        let mut combination = vec![0.0; self.model.arms.len() * regressors.len()];
        for j in self.own_terms().filter(|&j| j == term || term == 0) {
            let factor = if j == term {
                1.0
            } else {
                -regressors[j].centre / regressors[j].scale
            };
            combination[arm * regressors.len() + j] = factor;
            combination[self.reference * regressors.len() + j] = -factor;
        }
        combination
    }

    fn effects_in(&self, place: usize, tails: &Tails) -> Vec<Effect> {
        let (Stratum { q, replicates }, encoding) =
            (&self.model.strata[place], &self.model.encoding);
        let coefficients = &self.coefficients[place];
        let errors = Vec::from_iter(
            replicates
                .iter()
                .map(|errors| errors.coefficients_at(self.point)),
        );
        let level = self.level;
        let with_interval = |combination: &[f64], estimate: f64| {
            let withheld = |reason| Estimate::without_interval(estimate, reason, level);
            // With clusters, an interval takes Student's t.
            let student = |error: f64, sandwich: &Covariance| {
                let quantile = level.student_quantile(sandwich.freedom(combination)?)?;
                Some(Estimate::symmetric(estimate, error, quantile, level))
            };
            let moves = |direction: &Vec<f64>| movement(combination, direction).is_some();
            let found = if let Some(covariances) = &self.covariances {
                let covariance = &covariances[place];
                if covariance.unknown.iter().any(moves) {
                    return withheld(TOO_FEW);
                }
                let error = covariance.variance(combination).sqrt();
                student(error, covariance)
                    .unwrap_or_else(|| Estimate::normal(estimate, error, level))
            } else if let Some(sandwiches) = self.leverage.get(place) {
                let usable = replicates
                    .iter()
                    .zip(&errors)
                    .filter(|(own, _)| is_estimable(combination, &own.redundancies));
                let [plain, inflated] = sandwiches.each_ref().map(|it| it.variance(combination));
                let widening = match plain > LEAST_ERROR * LEAST_ERROR {
                    true => (inflated / plain).max(1.0).sqrt(),
                    false => 1.0,
                };
                let errors = usable.map(|(_, errors)| widening * dot(combination, errors));
                let found = tails.estimate(estimate, &mut Vec::from_iter(errors));
                match found
                    .standard_error
                    .and_then(|error| student(error, &sandwiches[1]))
                {
                    Some(_) if sandwiches[1].unknown.iter().any(moves) => withheld(TOO_FEW),
                    clustered => clustered.unwrap_or(found),
                }
            } else {
                return withheld("an earlier stage needs bootstrap replicates");
            };
            // Outcomes that do not vary say nothing of how much they could.
            match found.standard_error {
                Some(error) if error <= LEAST_ERROR => withheld(NO_VARIATION),
                _ => found,
            }
        };
        let effect = |(arm, term): (usize, usize)| {
            let combination = self.difference(arm, term);
            let scaled = match is_estimable(&combination, &q.redundancies) {
                true => with_interval(&combination, dot(&combination, coefficients)),
                false => Estimate::withheld("the data do not determine it", level),
            };
            let mut size = scaled.times(self.unit / encoding.regressors[term].scale);
            if self.measure == EffectMeasure::OddsRatio {
                for figure in [&mut size.estimate, &mut size.low, &mut size.high] {
                    *figure = figure.map(f64::exp);
                }
            }
            Effect {
                state: encoding.states().map(|states| states[place].clone()),
                outcome: self.outcome.map(str::to_owned),
                action: self.model.arms[arm].clone(),
                versus: self.model.arms[self.reference].clone(),
                term: encoding.regressors[term].name.clone(),
                measure: self.measure,
                size,
                correlations: Vec::new(),
            }
        };
        let pairs = self
            .other_arms()
            .flat_map(|arm| self.own_terms().map(move |term| (arm, term)));
        let pairs = Vec::from_iter(pairs);
        let mut effects = Vec::from_iter(pairs.iter().copied().map(effect));
        if self.with_correlations {
            let combinations = pairs.iter().map(|&(arm, term)| self.difference(arm, term));
            let rows = self.correlations(place, &Vec::from_iter(combinations), &errors);
            (effects.iter_mut().zip(rows)).for_each(|(effect, row)| effect.correlations = row);
        }
        effects
    }

    /// The correlations of some combinations in one stratum, by its sandwich or else by the `errors`
    /// of its replicates, each of which counts for the combinations that it can estimate.
    fn correlations(&self, place: usize, all: &[Vec<f64>], errors: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let replicates = &self.model.strata[place].replicates;
        let image = |f: &Vec<f64>| match &self.covariances {
            Some(covariances) => covariances[place].times(f),
            None => Vec::from_iter(replicates.iter().zip(errors).map(|(own, errors)| {
                f64::from(is_estimable(f, &own.redundancies)) * dot(f, errors)
            })),
        };
        let images = Vec::from_iter(all.iter().map(image));
        let left = if self.covariances.is_some() {
            all
        } else {
            &images
        };
        let product = |i: usize, j: usize| dot(&left[i], &images[j]);
        let deviations = Vec::from_iter((0..all.len()).map(|i| product(i, i).sqrt()));
        let row = |i: usize| {
            let with = |j: usize| product(i.min(j), i.max(j)) / (deviations[i] * deviations[j]);
            (0..all.len()).map(with).collect()
        };
        (0..all.len()).map(row).collect()
    }

    /// That the arms differ in no slope, and by the same amounts in every discrete state. The
    /// combinations are over all strata's coefficients, one stratum after another.
    fn no_variation(&self, stride: usize) -> Hypothesis {
        let mut combinations = Vec::new();
        for arm in self.other_arms() {
            combinations.extend(
                self.own_terms()
                    .skip(1)
                    .map(|term| self.difference(arm, term)),
            );
            let advantage = self.difference(arm, 0);
            for stratum in 1..self.model.strata.len() {
                let mut change = vec![0.0; self.model.strata.len() * stride];
                for (j, &factor) in advantage.iter().enumerate() {
                    (change[j], change[stratum * stride + j]) = (-factor, factor);
                }
                combinations.push(change);
            }
        }
        Hypothesis(combinations)
    }

    fn heterogeneity(&self) -> Option<Heterogeneity> {
        let (strata, stride) = (&self.model.strata, self.model.strata[0].q.stride);
        let size = Some(strata.len() * stride).filter(|&size| size <= limits::COEFFICIENTS)?;
        let mut hypothesis = self.no_variation(stride);
        for (place, stratum) in strata.iter().enumerate() {
            for dropped in &stratum.q.redundancies {
                let mut direction = vec![0.0; size];
                direction[place * stride..][..stride].copy_from_slice(&dropped.direction);
                hypothesis.eliminate(&direction);
            }
        }
        let (mut covariance, mut replicates) = match &self.covariances {
            Some(blocks) => (Covariance::of_independent(&Vec::from_iter(blocks)), None),
            None => self
                .bootstrap_covariance(&hypothesis, stride)
                .map(|(covariance, count)| (covariance, Some(count)))?,
        };
        let sandwich = self
            .covariances
            .as_ref()
            .map_or_else(|| &self.leverage[0][1], |all| &all[0]);
        if sandwich.is_clustered() {
            // Discrete states may share clusters, and are then not independent.
            if strata.len() > 1 {
                return None;
            }
            sandwich
                .unknown
                .iter()
                .for_each(|direction| hypothesis.eliminate(direction));
            let freedom = hypothesis
                .0
                .iter()
                .filter_map(|f| sandwich.freedom(f))
                .reduce(f64::min)?;
            replicates = Some(replicates.unwrap_or(usize::MAX).min(freedom as usize));
            if let [[plain, inflated]] = &self.leverage[..] {
                let ratios = hypothesis
                    .0
                    .iter()
                    .map(|f| inflated.variance(f) / plain.variance(f));
                covariance.multiply(ratios.filter(|ratio| ratio.is_finite()).fold(1.0, f64::max));
            }
        }
        covariance
            .unknown
            .iter()
            .for_each(|direction| hypothesis.eliminate(direction));
        let coefficients = self.coefficients.concat();
        let test = hypothesis.test(&coefficients, &covariance, replicates)?;
        Some(Heterogeneity {
            outcome: self.outcome.map(str::to_owned),
            ..test
        })
    }

    /// The mean square error of the replicates that can estimate the whole hypothesis, and their
    /// number, if they are enough.
    fn bootstrap_covariance(
        &self,
        hypothesis: &Hypothesis,
        stride: usize,
    ) -> Option<(Covariance, usize)> {
        let strata = &self.model.strata;
        let is_usable = |&b: &usize| {
            hypothesis.0.iter().all(|combination| {
                let mut parts = combination.chunks_exact(stride).zip(strata);
                parts.all(|(part, stratum)| is_estimable(part, &stratum.replicates[b].redundancies))
            })
        };
        let usable = Vec::from_iter((0..strata[0].replicates.len()).filter(is_usable));
        if usable.len() < Tails::fewest(strata[0].replicates.len()) {
            return None;
        }
        let mut covariance = Covariance::zero(strata.len() * stride);
        for &b in &usable {
            let errors = strata
                .iter()
                .flat_map(|stratum| stratum.replicates[b].coefficients_at(self.point));
            covariance.add((usable.len() as f64).recip(), 0, &Vec::from_iter(errors));
        }
        Some((covariance, usable.len()))
    }
}
