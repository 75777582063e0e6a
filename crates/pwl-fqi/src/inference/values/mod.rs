//! What each treatment regime would achieve, and how the regimes differ.
//!
//! The mean of the fitted best Q flatters a policy, since it takes a maximum over noise. Here a
//! policy is learned from four fifths of the patients and scored on the other fifth, by augmented
//! inverse-probability weighting. Every value is a weighted mean of the patients' scores.

mod benefit_risk;
mod chances;
mod compare;
mod cross_fit;
mod fixed;
mod followers;
mod regime;
mod results;
mod score;

use mdp_core::{Delta, Progress};

pub use self::benefit_risk::{BenefitRisk, BreakEven, EValue, OutcomeEffect};
use self::compare::{Estimates, Supported};
use self::cross_fit::CrossFit;
use self::fixed::Fixed;
use self::regime::{Availability, Choices, Support};
pub use self::results::{
    Comparison, Difference, OutcomeScale, PolicyValue, RuleValue, SequenceValue, Values,
};
use self::score::Observed;
use crate::design::PatientWeights;
use crate::{Error, Level, TreatmentRule, Trial, limits};

/// The even steps of δ that a table shows.
const SHOWN_STEPS: usize = 4;
/// Arms often tie at an end of δ, where one outcome counts for nothing. The policy there is the
/// one just inside, which lets that outcome break the tie.
const INSIDE: f64 = 1e-7;

/// Which regimes to evaluate, and how.
#[derive(Debug, Clone, Copy)]
pub struct ValueOptions {
    /// The seed that deals the patients into folds.
    pub seed: u64,
    /// Policies are fitted at this many even steps of δ, and at as many that are even once both
    /// outcomes have the same spread.
    pub steps: usize,
    /// One more δ to fit a policy at.
    pub delta: Option<Delta>,
    /// The share of trials in which an interval should hold the truth.
    pub level: Level,
}

impl Default for ValueOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            steps: 20,
            delta: None,
            level: Level::default(),
        }
    }
}

impl Trial {
    /// [`Trial::evaluate`], with the default options but for the seed.
    ///
    /// # Errors
    /// As [`Trial::evaluate`].
    pub fn values(&self, seed: u64, progress: &Progress) -> Result<Values, Error> {
        let options = ValueOptions {
            seed,
            ..ValueOptions::default()
        };
        self.evaluate(options, progress)
    }

    /// Estimates both outcomes under usual care, each δ's policy, each fixed regime and each of the
    /// plan's rules, and the difference between any two of those.
    ///
    /// # Errors
    /// As [`Trial::fit`], and when the patients' scores would pass [`limits::SCORES`].
    pub fn evaluate(&self, options: ValueOptions, progress: &Progress) -> Result<Values, Error> {
        Ok(self.cross_fit(options, &self.own_weights()?, progress)?.0)
    }

    /// Each fixed regime against that of the `reference` arms, from the regimes' values if there
    /// are `options` for those, and otherwise from the means of their followers.
    pub(crate) fn compare_regimes(
        &self,
        options: Option<ValueOptions>,
        weights: &PatientWeights,
        reference: &[String],
        level: Level,
        progress: &Progress,
    ) -> Result<(Vec<BenefitRisk>, Option<Values>), Error> {
        let (values, estimates) = match options {
            Some(options) => {
                let (values, estimates) = self.cross_fit(options, weights, progress)?;
                (Some(values), estimates)
            }
            None => (None, self.followers_means(weights, reference, level)),
        };
        Ok((estimates.benefit_risk(reference), values))
    }

    fn cross_fit(
        &self,
        options: ValueOptions,
        weights: &PatientWeights,
        progress: &Progress,
    ) -> Result<(Values, Estimates<'_>), Error> {
        let _span = tracing::info_span!("evaluate regimes").entered();
        let observed = Observed::new(self, weights);
        // The grid follows the outcomes' spread, so that it does not move with their origin.
        let grid = |steps| with_delta(observed.spread.grid(steps), options.delta);
        let deltas = grid(options.steps);
        let [low, high] =
            [INSIDE, 1.0 - INSIDE].map(|end| self.scale.point(observed.spread.delta(end)));
        let points: Vec<f64> = deltas
            .iter()
            .map(|&d| self.scale.point(d).clamp(low, high))
            .collect();

        let fixed = Fixed::all(self);
        let mut given = Vec::from_iter(fixed.iter().map(|regime| regime.choices(self)));
        given.extend((0..self.plan.rules.len()).map(|rule| Choices::of_rule(self, rule)));
        let scores = self.ids.len() * (points.len() + given.len());
        let what = || "patients times regimes to evaluate".into();
        Error::check_limit(
            scores,
            limits::SCORES,
            what,
            "evaluate a sample of the patients",
        )?;

        let fitted = self.problem().fit(&self.row_weights(weights), progress)?;
        let available = Availability::new(self, Some(&fitted), weights);
        let support = |choices: &Choices| choices.support(self, &available, weights, &observed);
        let (mut supports, mut advice, mut previous) = (Vec::new(), Vec::new(), None);
        for &point in &points {
            let choices = Choices::of_policy(self, &fitted, point);
            let is_new = previous.as_ref() != Some(&choices);
            advice.push(advice.last().unwrap_or(&0) + usize::from(is_new));
            supports.push(support(previous.insert(choices)));
        }
        supports.extend(given.iter().map(support));
        drop(fitted);

        let cross_fit = CrossFit {
            trial: self,
            weights,
            observed: &observed,
            available: &available,
            points: &points,
            given: &given,
        };
        let fit = cross_fit.run(options.seed, progress)?;
        let (first_fixed, first_rule) = (deltas.len(), deltas.len() + fixed.len());
        let named = |(r, support): (usize, Support)| match r {
            _ if r < first_fixed => Supported::new(format!("fitted {}", deltas[r].get()), support),
            _ if r < first_rule => Supported::fixed(&fixed[r - first_fixed], support),
            _ => Supported::new(self.plan.rules[r - first_rule].name.clone(), support),
        };
        let mut regimes = Vec::from_iter(supports.into_iter().enumerate().map(named));
        regimes.push(Supported {
            is_usual_care: true,
            ..Supported::new(
                Values::OBSERVED.to_owned(),
                support(&Choices::usual_care(self)),
            )
        });
        let is_taken = |rule: &&TreatmentRule| {
            regimes
                .iter()
                .filter(|regime| regime.name == rule.name)
                .count()
                > 1
        };
        if let Some(rule) = self.plan.rules.iter().find(is_taken) {
            return Err(Error::RuleName(rule.name.clone()));
        }
        let estimates = Estimates::new(self, regimes, fit, observed.deviations, options.level);
        let usual = first_rule + self.plan.rules.len();
        let policy =
            |(r, (&delta, advice))| estimates.policy(r, delta, advice, first_fixed..first_rule);
        let values = Values {
            observed: estimates.outcomes(usual),
            policies: deltas.iter().zip(advice).enumerate().map(policy).collect(),
            sequences: (first_fixed..first_rule)
                .map(|r| estimates.sequence(r))
                .collect(),
            rules: (first_rule..usual).map(|r| estimates.rule(r)).collect(),
            scales: self.outcomes.iter().map(OutcomeScale::from).collect(),
            level: options.level,
            repeats: estimates.fit.repeats,
            seed_spread: estimates.fit.seed_spread,
            shown: grid(SHOWN_STEPS),
            differences: estimates.differences(),
        };
        Ok((values, estimates))
    }
}

/// An ascending grid, with one more δ in it.
fn with_delta(mut grid: Vec<Delta>, delta: Option<Delta>) -> Vec<Delta> {
    if let Some(delta) = delta {
        grid.retain(|other| (other.get() - delta.get()).abs() > 1e-14);
        grid.insert(
            grid.partition_point(|other| other.get() < delta.get()),
            delta,
        );
    }
    grid
}
