//! What each treatment regime would achieve, and how the regimes differ.
//!
//! The mean of the fitted best Q flatters a policy, since it takes a maximum over noise. Here a
//! policy is learned from four fifths of the patients and scored on the other fifth, by augmented
//! inverse-probability weighting. Every value is a weighted mean of the patients' scores.

mod benefit_risk;
mod chances;
mod compare;
mod constrained;
mod cross_fit;
mod evidence;
mod fixed;
mod folds;
mod followers;
mod moments;
mod observed;
mod policies;
mod regime;
mod results;
mod score;
mod tally;

use mdp_core::{Delta, Progress};
use rayon::prelude::*;

pub use self::benefit_risk::{BenefitRisk, BreakEven, EValue, OutcomeEffect};
use self::compare::{Estimates, Standing, Supported};
use self::constrained::Chooser;
pub use self::constrained::{Constrained, OutcomeTotal};
use self::cross_fit::CrossFit;
use self::evidence::Evidence;
use self::fixed::Fixed;
use self::policies::Policies;
use self::regime::Choices;
pub use self::results::{
    Comparison, Difference, OutcomeScale, PolicyValue, RuleValue, SequenceValue, Values,
};
use crate::design::PatientWeights;
use crate::outcome::limit::Goal;
use crate::{Error, Level, Trial, limits};

/// Where limits choose among the policies, there are this many times as many steps of δ.
const FINER: usize = 2;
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
    /// outcomes have the same spread. Where the plan has limits, there are twice as many.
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

    /// Estimates each outcome under usual care, each δ's policy, the best policy within the plan's
    /// limits, each fixed regime and each of the plan's rules, and the difference between any two.
    ///
    /// # Errors
    /// As [`Trial::fit`], when the limits cannot choose a policy, and when the patients' scores would
    /// pass [`limits::SCORES`].
    pub fn evaluate(&self, options: ValueOptions, progress: &Progress) -> Result<Values, Error> {
        let weights = self.own_weights()?;
        Ok(Evidence::new(self, &weights)
            .cross_fit(options, &[], progress)?
            .1)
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
        let _span = tracing::info_span!("evaluate regimes").entered();
        let evidence = Evidence::new(self, weights);
        let Some(options) = options else {
            return Ok((
                evidence
                    .followers_means(reference, level)
                    .benefit_risk(reference),
                None,
            ));
        };
        let (benefit_risk, values) = evidence.cross_fit(options, reference, progress)?;
        Ok((benefit_risk, Some(values)))
    }
}

impl Evidence<'_> {
    /// The regimes are, in order: the fitted policies, the constrained one if there are limits, the
    /// fixed regimes, the rules, and usual care.
    fn cross_fit(
        self,
        options: ValueOptions,
        reference: &[String],
        progress: &Progress,
    ) -> Result<(Vec<BenefitRisk>, Values), Error> {
        let trial = self.trial;
        let goal = Goal::new(&trial.plan.limits, &trial.outcomes)?;
        let steps = options.steps * if goal.is_some() { FINER } else { 1 };
        let (deltas, fixed) = (self.grid(steps, options.delta), Fixed::all(trial));
        let [low, high] =
            [INSIDE, 1.0 - INSIDE].map(|end| trial.scale.point(self.spread().delta(end)));
        let points = Vec::from_iter(
            deltas
                .iter()
                .map(|&delta| trial.scale.point(delta).clamp(low, high)),
        );
        let first_fixed = deltas.len() + usize::from(goal.is_some());
        let first_rule = first_fixed + fixed.len();
        let usual = first_rule + trial.plan.rules.len();
        Error::check_limit(
            trial.ids.len() * usual * self.outcomes().div_ceil(2),
            limits::SCORES,
            || "patients times regimes times pairs of outcomes to evaluate".into(),
            "evaluate a sample of the patients",
        )?;

        let policies = Policies::fit(trial, &trial.row_weights(self.weights), &points, progress)?;
        let evidence = &self.only_estimable(&policies.fitted);
        let (mut regimes, advice) = evidence.fitted_regimes(policies, &deltas);
        let chooser = goal.as_ref().map(|goal| {
            let has_value = |&r: &usize| regimes[r].why_withheld(goal.outcomes()).is_none();
            Chooser::new(
                evidence,
                goal,
                (0..regimes.len()).filter(has_value).collect(),
            )
        });
        let (given, named) = evidence.given_regimes(&fixed);
        let fitted_names = regimes.iter().map(|regime| regime.name.as_str());
        check_names(
            trial,
            fitted_names.chain(goal.as_ref().map(|_| Values::CONSTRAINED)),
            &named,
        )?;

        let cross_fit = CrossFit {
            evidence,
            points: &points,
            chooser: chooser.as_ref(),
            given: &given,
        };
        let fit = cross_fit.run(options.seed, progress)?;
        if let Some(choice) = &fit.choice {
            let mut own = Supported::new(
                Values::CONSTRAINED.into(),
                regimes[choice.policy].support.clone(),
            );
            if !choice.is_within {
                own.standing = Standing::Never("no fitted policy meets the limits");
            }
            regimes.push(own);
        }
        regimes.extend(named);

        let estimates = Estimates::new(evidence, regimes, fit.moments, options.level);
        let policy =
            |(r, (&delta, advice))| estimates.policy(r, delta, advice, first_fixed..first_rule);
        let values = Values {
            observed: estimates.outcomes(usual),
            policies: deltas.iter().zip(advice).enumerate().map(policy).collect(),
            sequences: (first_fixed..first_rule)
                .map(|r| estimates.sequence(r))
                .collect(),
            rules: (first_rule..usual).map(|r| estimates.rule(r)).collect(),
            constrained: (chooser.zip(fit.choice.as_ref())).map(|(chooser, choice)| {
                chooser.describe(&estimates, deltas.len(), choice, &deltas)
            }),
            scales: trial.outcomes.iter().map(OutcomeScale::from).collect(),
            level: options.level,
            repeats: fit.repeats,
            seed_spread: fit.seed_spread,
            shown: evidence.grid(SHOWN_STEPS, options.delta),
            differences: estimates.differences(),
        };
        Ok((estimates.benefit_risk(reference), values))
    }

    /// The δ to fit policies at. They follow the outcomes' spread, so as not to move with their origin.
    fn grid(&self, steps: usize, asked: Option<Delta>) -> Vec<Delta> {
        match self.trial.outcomes[0].role.only_delta() {
            Some(only) => vec![only],
            None => with_delta(self.spread().grid(steps), asked),
        }
    }

    /// The policies that are fitted to all patients, and for each a number that it shares with the
    /// neighbours that treat them all alike.
    fn fitted_regimes(&self, policies: Policies, deltas: &[Delta]) -> (Vec<Supported>, Vec<usize>) {
        let choices = policies.choices();
        let runs = Vec::from_iter(choices.chunk_by(|a, b| a == b));
        let supports: Vec<_> = runs.par_iter().map(|run| run[0].support(self)).collect();
        let advice = Vec::from_iter(
            (1..)
                .zip(&runs)
                .flat_map(|(number, run)| vec![number; run.len()]),
        );
        let named = |(delta, number): (&Delta, &usize)| {
            Supported::new(
                format!("fitted {}", delta.get()),
                supports[number - 1].clone(),
            )
        };
        (deltas.iter().zip(&advice).map(named).collect(), advice)
    }

    /// The fixed regimes, the rules and usual care.
    fn given_regimes(&self, fixed: &[Fixed]) -> (Vec<Choices>, Vec<Supported>) {
        let (trial, rules) = (self.trial, &self.trial.plan.rules);
        let mut given = Vec::from_iter(fixed.iter().map(|regime| regime.choices(trial)));
        given.extend((0..rules.len()).map(|rule| Choices::of_rule(trial, rule)));
        given.push(Choices::usual_care(trial));
        let named = |(r, choices): (usize, &Choices)| {
            let support = choices.support(self);
            match r.checked_sub(fixed.len()).map(|rule| rules.get(rule)) {
                None => Supported::fixed(&fixed[r], support),
                Some(Some(rule)) => Supported::new(rule.name.clone(), support),
                Some(None) => Supported {
                    standing: Standing::Always,
                    ..Supported::new(Values::OBSERVED.into(), support)
                },
            }
        };
        let named = given.par_iter().enumerate().map(named).collect();
        (given, named)
    }
}

/// Refuses a rule that has the name of a `learned` regime, or of another `given` one.
fn check_names<'a>(
    trial: &Trial,
    learned: impl Iterator<Item = &'a str>,
    given: &'a [Supported],
) -> Result<(), Error> {
    let names = Vec::from_iter(learned.chain(given.iter().map(|regime| regime.name.as_str())));
    let mut rules = trial.plan.rules.iter().map(|rule| &rule.name);
    match rules.find(|rule| names.iter().filter(|name| *name == rule).count() > 1) {
        Some(name) => Err(Error::RuleName(name.clone())),
        None => Ok(()),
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
