//! A model with everything that came with it.

use mdp_core::{Mdp, ModelError, Outcome, PairId, Policy, RowSums, Start};
use serde::Serialize;

use crate::Error;

/// The name of the reward column that the designs build on.
pub const REWARD_COLUMN: &str = "reward";

/// The name of the column that holds the step rewards of [`OwnReward::StepAndOutcome`].
pub const STEP_COLUMN: &str = "step reward";

/// The name of the action that stands for what clinicians did in a state.
pub const LOGGED_ACTION: &str = "logged";

/// Where a start distribution came from, so that a report can say so.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StartSource {
    /// Nothing was given, so every live state is equally likely.
    Uniform,
    /// The model's own distribution, or the first states of a log.
    Model,
    /// The user named this state.
    State(String),
    /// The user gave a distribution.
    Given,
}

/// How a model's own reward enters the designs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum OwnReward {
    /// It was given for each transition. Every design keeps what it pays between live states, and
    /// if it pays for an outcome too, it defines the design `own`.
    #[default]
    ByTransition,
    /// It was given by state and action, and may hide what it pays for an outcome. It defines the
    /// design `own`, and stays out of the others.
    Whole,
    /// It is paid for taking an action, wherever that leads. Every design keeps all of it.
    Step,
    /// It is the sum of such a step reward, which is also in the column [`STEP_COLUMN`], and a reward
    /// for each outcome. Every design keeps the step reward, and the sum defines the design `own`.
    StepAndOutcome,
}

/// What an audit or a sweep examines.
#[derive(Debug, Clone)]
pub struct Model {
    /// The transitions of the actions that a design may choose. Its column [`REWARD_COLUMN`], if any, is the model's own reward.
    pub mdp: Mdp,
    /// Where patients start.
    pub start: Start,
    /// Where `start` came from.
    pub start_source: StartSource,
    /// What clinicians did, if the model records it, as a policy for [`Model::every_action`].
    pub logged: Option<Policy>,
    /// What the model's own reward, if it has one, stands for.
    pub own_kind: OwnReward,
    /// The transitions of all actions, once [`Model::allow_only`] has taken some out of `mdp`.
    pub unrestricted: Option<Mdp>,
}

impl Model {
    /// A model whose patients start in every live state equally often.
    pub fn new(mdp: Mdp) -> Self {
        Self {
            start: Start::uniform(&mdp),
            start_source: StartSource::Uniform,
            logged: None,
            own_kind: OwnReward::default(),
            unrestricted: None,
            mdp,
        }
    }

    /// Lets the designs choose only the pairs of [`Model::every_action`] that are `allowed`.
    ///
    /// # Errors
    /// When a live state would have no action left.
    pub fn allow_only(&mut self, allowed: impl Fn(PairId) -> bool) -> Result<(), ModelError> {
        let restricted = self.every_action().restricted(allowed)?;
        let before = std::mem::replace(&mut self.mdp, restricted);
        self.unrestricted.get_or_insert(before);
        Ok(())
    }

    /// Refuses a model in which the designs have nothing to pay for.
    pub(crate) fn require_an_outcome(&self) -> Result<(), Error> {
        let has_one = self.mdp.has(Outcome::Survival) || self.mdp.has(Outcome::Death);
        has_one.then_some(()).ok_or(Error::NoOutcome)
    }

    /// The transitions of every action, allowed or not. A given policy may take any of them.
    pub fn every_action(&self) -> &Mdp {
        self.unrestricted.as_ref().unwrap_or(&self.mdp)
    }

    /// The number of state-action pairs that no design may choose.
    pub fn forbidden_pairs(&self) -> usize {
        self.every_action().pair_count() - self.mdp.pair_count()
    }

    /// The policy for [`Model::every_action`] that takes each allowed action equally often.
    pub fn uniform_policy(&self) -> Policy {
        let (allowed, all) = (&self.mdp, self.every_action());
        if self.unrestricted.is_none() {
            return Policy::uniform(all);
        }
        let mut counts = Vec::with_capacity(all.pair_count());
        for state in all.live_states() {
            let mut kept = allowed
                .pairs(state)
                .map(|pair| allowed.action_index(pair))
                .peekable();
            let is_kept = |pair| kept.next_if_eq(&all.action_index(pair)).is_some();
            counts.extend(all.pairs(state).map(is_kept).map(f64::from));
        }
        Policy::new(all, counts, RowSums::Normalize).expect("every state has an allowed action")
    }
}
