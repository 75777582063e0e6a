//! One given policy under every design.

use mdp_core::{Chain, Evaluation, Policy, Progress, SolveError};
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::design::FromStart;
use crate::named_reward::NamedReward;
use crate::{DesignName, Error, IdentityGaps, Model, Settings};

/// How a given policy fares, from the start.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PolicyAudit {
    /// What reports call it.
    pub name: String,
    /// Its value under each design, by name.
    #[serde(serialize_with = "by_name")]
    pub values: Vec<(DesignName, f64)>,
    /// Its chance of survival.
    pub p_survival: f64,
    /// Its chance of death.
    pub p_death: f64,
    /// Its chance of never ending, or of being cut off.
    pub p_neither: f64,
    /// Its expected number of transitions, or `None` if that is infinite.
    pub expected_steps: Option<f64>,
    /// How far its values are from the identities, over all live states.
    #[serde(flatten)]
    pub gaps: IdentityGaps,
    /// Its V and Q under each design, in the order of `values`.
    #[serde(skip)]
    pub evaluations: Vec<Evaluation>,
}

impl PolicyAudit {
    /// Its value from the start under a design, with its V and Q, if the audit has that design.
    pub fn under(&self, design: &DesignName) -> Option<(f64, &Evaluation)> {
        let mut both = self.values.iter().zip(&self.evaluations);
        both.find_map(|((name, value), evaluation)| {
            (name == design).then_some((*value, evaluation))
        })
    }

    /// Evaluates a policy for [`Model::every_action`].
    ///
    /// # Errors
    /// When the settings are not usable, or the policy's values are not finite or cannot be proved.
    pub fn new(
        model: &Model,
        settings: &Settings,
        name: &str,
        policy: &Policy,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("policy", name).entered();
        let refused = || Error::solving(format!("policy `{name}`"));
        let mdp = model.every_action();
        let chain = Chain::new(mdp, policy, progress);
        let mut rewards = NamedReward::designs(mdp, model.own_kind, settings)?;
        // An outcome that only a forbidden action is rewarded for makes no design `own`.
        rewards.truncate(NamedReward::designs(&model.mdp, model.own_kind, settings)?.len());
        let evaluate = |reward: &NamedReward| match settings.horizon {
            Some(horizon) => chain.evaluate_within(&reward.reward(), settings.discount, horizon),
            None => chain.evaluate(&reward.reward(), settings.discount),
        };
        let evaluations: Vec<_> = rewards.par_iter().map(evaluate).collect();
        let evaluations: Vec<Evaluation> = evaluations
            .into_iter()
            .collect::<Result<_, SolveError>>()
            .map_err(refused())?;
        let fate = settings
            .horizon
            .map_or_else(|| chain.fate(), |horizon| chain.fate_within(horizon))
            .map_err(refused())?;
        let FromStart {
            p_survival,
            p_death,
            p_neither,
            expected_steps,
        } = FromStart::new(&model.start, &fate);
        let values = rewards
            .into_iter()
            .zip(&evaluations)
            .map(|(reward, found)| (reward.design(), model.start.mean(&found.values)));
        Ok(Self {
            name: name.into(),
            values: values.collect(),
            p_survival,
            p_death,
            p_neither,
            expected_steps,
            gaps: IdentityGaps::new([0, 1, 2].map(|design| &evaluations[design].values[..])),
            evaluations,
        })
    }
}

fn by_name<S: Serializer>(values: &[(DesignName, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(name, value)| (name, value)))
}
