//! What an audit or a sweep of an estimated model is worth on new patients.

use mdp_core::{Delta, Discount, NameIndex, Progress};
use serde::Serialize;
use sparse_rewards::{
    Audit, DesignAudit, Model, PolicyAudit, RewardSweep, Settings, schedule_designs, solve_designs,
    solve_mixture,
};

use crate::Error;
use crate::dose_maps::{DoseMaps, dose_maps};
use crate::estimate::{Coverage, EstimatedModel};
use crate::extrapolation::Extrapolations;
use crate::features::{Cohort, CohortSummary, Discretisation};
use crate::held_out::{Candidates, HeldOut, HeldOutFront, Learner, held_out, held_out_front};
use crate::log::{Log, Reading};
use crate::markov::MarkovTest;
use crate::offers::{NeverOffered, never_offered};
use crate::rule::Rule;
use crate::sample::{Sample, Sampler};
use crate::stability::{Resampling, Stability, stability};
use crate::state_profiles::{StateProfile, state_profiles};
use crate::target::TargetPolicy;

/// What a sweep's held-out figures call the policy at the δ that saves the most.
pub const BEST_MIXTURE: &str = "best δ";

/// What they call the policy at the trade-off that the user chose.
pub const CHOSEN_MIXTURE: &str = "chosen rate";

/// A log with the model that was estimated from it.
#[derive(Debug, Clone, Copy)]
pub struct Study<'a> {
    /// The stays.
    pub log: &'a Log,
    /// Its estimated model, with the start that the figures are wanted from.
    pub model: &'a Model,
    /// What that model rests on.
    pub coverage: Coverage,
    /// The measurements, and how they were made into `log`, unless it came with states and actions.
    pub cohort: Option<(&'a Cohort, &'a Discretisation)>,
    /// How patients are dealt and drawn.
    pub resampling: Resampling,
}

/// What a log adds to an audit or a sweep of its model.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// What the model rests on.
    pub coverage: Coverage,
    /// How the log's table was read, if it came from one.
    #[serde(skip)]
    pub reading: Option<Reading>,
    /// How measurements became states and actions, if they did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discretisation: Option<CohortSummary>,
    /// Whether the log's past predicts its future, beyond the state and the action.
    pub markov_test: MarkovTest,
    /// Survival on stays that the policies were not learned from.
    pub held_out: HeldOut,
    /// For a sweep, both rewards' totals on those stays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out_front: Option<HeldOutFront>,
    /// `held_out` at each γ of the audit's list.
    #[serde(skip)]
    pub by_gamma: Vec<(Discount, HeldOut)>,
    /// Which conflicts are stable, and which are noise. A sweep has none.
    pub stability: Stability,
    /// The doses that each design and the clinicians give, if actions were made from doses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dose_maps: Option<DoseMaps>,
    /// What the clinicians gave and no policy could choose.
    pub never_offered: Vec<NeverOffered>,
    /// The states, from that with the most patients, up to 5,000.
    pub state_profiles: Vec<StateProfile>,
    /// The patients who were ever in each of an audit's `dead_end_states`.
    pub dead_end_patients: Vec<usize>,
    /// The target policy in the estimated model, unless its held-out survival is withheld.
    #[serde(skip)]
    pub target_in_sample: Option<PolicyAudit>,
    /// The in-sample figures that rest on stays far longer than any in the log.
    #[serde(skip)]
    pub extrapolations: Extrapolations,
    /// What each fold learned, in the order of each policy's `fold_policies`.
    #[serde(skip)]
    pub fold_discretisations: Vec<Discretisation>,
}

impl Validation {
    /// The audit as it should be reported: with the target policy, and with no figure that rests on
    /// stays far longer than any in the log.
    pub fn qualify(&self, mut audit: Audit) -> Audit {
        self.extrapolations.shorten(&mut audit);
        audit.policy = self.target_in_sample.clone().or(audit.policy);
        audit
    }
}

/// Tests an `audit`, made under `settings`, of the model that was `estimated` from `log`.
/// [`Study`] also takes a target policy, measurements or a sweep.
///
/// An estimate that cannot be trusted is withheld with its reason, and is no error.
///
/// # Errors
/// When `progress` asks to stop.
pub fn validate(
    log: &Log,
    estimated: &EstimatedModel,
    audit: &Audit,
    settings: &Settings,
    resampling: Resampling,
    progress: &Progress,
) -> Result<Validation, Error> {
    let study = Study {
        log,
        model: &estimated.model,
        coverage: estimated.coverage,
        cohort: None,
        resampling,
    };
    study.validate_audit(audit, settings, None, progress)
}

impl<'a> Study<'a> {
    /// Tests an `audit` of the model that was made under `settings`, and evaluates a `target` policy
    /// beside its designs.
    ///
    /// # Errors
    /// When the clinicians' or the target policy's values in the model are not finite or cannot be
    /// proved, or `progress` asks to stop.
    pub fn validate_audit(
        &self,
        audit: &Audit,
        settings: &Settings,
        target: Option<&TargetPolicy>,
        progress: &Progress,
    ) -> Result<Validation, Error> {
        let listed = || audit.by_gamma.iter().map(|at| at.gamma);
        let mut discounts = vec![settings.discount];
        for discount in listed() {
            if !discounts.contains(&discount) {
                discounts.push(discount);
            }
        }
        let learner = |&discount: &Discount| {
            let settings = Settings {
                discount,
                ..settings.clone()
            };
            Learner {
                names: audit
                    .designs
                    .iter()
                    .map(|design| design.name.to_string())
                    .collect(),
                learn: Box::new(move |training| {
                    learn_designs(&training.fit.model, &settings, progress)
                }),
            }
        };
        let candidates = Candidates {
            learners: discounts.iter().map(learner).collect(),
            target,
        };
        let sampler = self.sampler(progress);
        let (mut found, by_discount) = self.evaluate(&sampler, &candidates, settings)?;
        let at = |gamma| discounts.iter().position(|&discount| discount == gamma);
        found.by_gamma = listed()
            .filter_map(|gamma| Some((gamma, by_discount[at(gamma)?].without_stays())))
            .collect();
        found.stability = stability(&sampler, self.model, audit, settings, self.resampling)?;
        found.extrapolations = Extrapolations::find(
            self.model,
            audit,
            settings,
            self.log.longest_stay(),
            progress,
        )?;
        found.dose_maps = self
            .cohort
            .and_then(|(_, learned)| dose_maps(self.log, learned, &self.model.mdp, audit));
        found.state_profiles = self.state_profiles(&audit.designs);
        if !audit.dead_end_states.is_empty() {
            let states: NameIndex = self.log.states().iter().collect();
            let sizes = self.log.patients_by_state();
            let size = |name: &String| states.find(name).map_or(0, |at| sizes[at as usize]);
            found.dead_end_patients = audit.dead_end_states.iter().map(size).collect();
        }
        let given = found
            .held_out
            .target
            .as_ref()
            .filter(|found| found.survival.is_given());
        if let Some((target, given)) = target.zip(given) {
            let horizon = given.survival.within.and_then(std::num::NonZeroUsize::new);
            let settings = Settings {
                horizon,
                ..settings.clone()
            };
            found.target_in_sample = Some(self.in_sample(&sampler, target, &settings)?);
        }
        Ok(found)
    }

    /// Evaluates the choice of δ that a `sweep` of the model makes. Each fold sweeps its own training
    /// model, and takes the middle of the first range of δ that saves the most there. A `chosen` δ is
    /// evaluated too, and so are both rewards' totals at the sweep's corners.
    ///
    /// # Errors
    /// When the clinicians' survival in the model cannot be proved, or `progress` asks to stop.
    pub fn validate_sweep(
        &self,
        sweep: &RewardSweep,
        chosen: Option<Delta>,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Validation, Error> {
        let rewards = sweep.rewards.each_ref().map(String::as_str);
        let learn = |training: &Sample| {
            let model = training.model()?;
            let best = sparse_rewards::sweep(&model, rewards, settings, progress)?.best;
            let best = best.expect("a log's model has survival").ranges[0];
            let solve = |(name, delta): (&str, Delta)| {
                let solution = solve_mixture(&model, rewards, delta, settings, progress)?;
                Ok((
                    name.to_owned(),
                    Rule::Stationary(solution.policy(&model.mdp)),
                ))
            };
            let chosen = chosen.map(|delta| (CHOSEN_MIXTURE, delta));
            [(BEST_MIXTURE, best.middle())]
                .into_iter()
                .chain(chosen)
                .map(solve)
                .collect()
        };
        let names = [Some(BEST_MIXTURE), chosen.map(|_| CHOSEN_MIXTURE)];
        let learner = Learner {
            names: names.into_iter().flatten().map(str::to_owned).collect(),
            learn: Box::new(learn),
        };
        let candidates = Candidates {
            learners: vec![learner],
            target: None,
        };
        let sampler = self.sampler(progress);
        let (mut found, _) = self.evaluate(&sampler, &candidates, settings)?;
        found.held_out_front = Some(held_out_front(self, &sampler, sweep, settings)?);
        found.state_profiles = self.state_profiles(&[]);
        Ok(found)
    }

    fn state_profiles(&self, designs: &[DesignAudit]) -> Vec<StateProfile> {
        let features = self.cohort.map(|(cohort, _)| cohort.features());
        state_profiles(
            self.log,
            features.unwrap_or_default(),
            &self.model.mdp,
            designs,
        )
    }

    fn sampler<'p>(&self, progress: &'p Progress) -> Sampler<'p>
    where
        'a: 'p,
    {
        let cohort = self.cohort.map(|(cohort, _)| cohort);
        Sampler::new(
            self.log,
            self.model,
            cohort,
            self.coverage.estimator,
            progress,
        )
    }

    /// What an audit and a sweep share, and each learner's results.
    fn evaluate(
        &self,
        sampler: &Sampler,
        candidates: &Candidates,
        settings: &Settings,
    ) -> Result<(Validation, Vec<HeldOut>), Error> {
        let markov_test = MarkovTest::new(self.log, self.model, sampler.progress)?;
        let horizon = settings.horizon.map(usize::from);
        let (mut by_learner, fold_discretisations) = held_out(
            sampler,
            candidates,
            horizon,
            !markov_test.fails(),
            self.resampling,
        )?;
        let first = by_learner[0].without_stays();
        let doses = self.cohort.map(|(_, learned)| &learned.doses[..]);
        let found = Validation {
            coverage: self.coverage,
            reading: self.log.reading().cloned(),
            discretisation: self.cohort.map(|(cohort, learned)| cohort.summary(learned)),
            markov_test,
            held_out: std::mem::replace(&mut by_learner[0], first),
            held_out_front: None,
            by_gamma: Vec::new(),
            stability: Stability::default(),
            dose_maps: None,
            never_offered: never_offered(self.log, doses.unwrap_or_default(), &self.model.mdp),
            state_profiles: Vec::new(),
            dead_end_patients: Vec::new(),
            target_in_sample: None,
            extrapolations: Extrapolations::default(),
            fold_discretisations,
        };
        Ok((found, by_learner))
    }

    fn in_sample(
        &self,
        sampler: &Sampler,
        target: &TargetPolicy,
        settings: &Settings,
    ) -> Result<PolicyAudit, Error> {
        let (none, progress) = (Discretisation::default(), sampler.progress);
        let learned = self.cohort.map_or(&none, |(_, learned)| learned);
        sampler.with_everybody(learned, |everybody| {
            everybody.with_target(target, progress, |everybody, followed| {
                Ok(PolicyAudit::new(
                    &everybody.model()?,
                    settings,
                    &target.name,
                    &followed.policy,
                    progress,
                )?)
            })
        })
    }
}

fn learn_designs(
    model: &Model,
    settings: &Settings,
    progress: &Progress,
) -> Result<Vec<(String, Rule)>, Error> {
    let Some(horizon) = settings.horizon else {
        let solved = solve_designs(model, settings, progress)?.into_iter();
        return Ok(solved
            .map(|(name, solution)| {
                (
                    name.to_string(),
                    Rule::Stationary(solution.policy(&model.mdp)),
                )
            })
            .collect());
    };
    let scheduled = schedule_designs(model, settings, horizon, progress)?.into_iter();
    Ok(scheduled
        .map(|(name, stages)| {
            (
                name.to_string(),
                Rule::Scheduled {
                    stages,
                    horizon: horizon.get(),
                },
            )
        })
        .collect())
}
