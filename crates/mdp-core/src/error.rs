//! Why a solve is refused.

use std::fmt;

use crate::{Mdp, Reward, Stopped};

/// Some states, named for a message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NamedStates {
    /// The names of the first few.
    pub names: Vec<String>,
    /// How many there are in all.
    pub count: usize,
}

impl NamedStates {
    pub(crate) fn new(mdp: &Mdp, mut states: Vec<u32>) -> Self {
        states.sort_unstable();
        let names = states
            .iter()
            .take(8)
            .map(|&state| mdp.state_names()[state as usize].into());
        Self {
            names: names.collect(),
            count: states.len(),
        }
    }
}

impl fmt::Display for NamedStates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.names.join("`, `"))?;
        match self.count - self.names.len() {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

/// A problem that has no finite answer, or none that can be proved.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum SolveError {
    #[error(
        "at γ = 1 the value is not finite: a policy can stay in the cycle of {0} forever, with \
         rewards that average 0 or more; use a γ below 1, or change those rewards"
    )]
    EndlessReward(NamedStates),
    #[error(
        "at γ = 1 the value is not finite: the cycle of {0} is never left, and its rewards never \
         stop; use a γ below 1, or give it a way out"
    )]
    NoWayOut(NamedStates),
    #[error(
        "the component of {0} is left too rarely for its values to be proved within the limits \
         on precision and size; check its smallest probabilities, and set to 0 any that are rounding errors"
    )]
    IllConditioned(NamedStates),
    #[error(
        "the component of {0} is too large and too densely linked to eliminate, and mixes too slowly to \
         iterate; use a lower γ, or fewer states"
    )]
    Intractable(NamedStates),
    #[error(
        "policy iteration did not settle on the component of {0} within its limit on rounds, in any precision"
    )]
    Unsettled(NamedStates),
    #[error(
        "a value or an expected number of steps from {0} is past 1.8e308, the largest number that can be reported"
    )]
    Overflow(NamedStates),
    #[error(
        "a horizon of {horizon} is too long for this model, whose limit is {limit}; use a \
         shorter horizon, or none"
    )]
    HorizonTooLong { horizon: usize, limit: usize },
    #[error("the reward was made for another model; make it anew for this one")]
    ForeignReward,
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl SolveError {
    /// Refuses a reward that was not made for `mdp`.
    pub(crate) fn unless_own(mdp: &Mdp, reward: &Reward) -> Result<(), Self> {
        reward
            .belongs_to(mdp)
            .then_some(())
            .ok_or(Self::ForeignReward)
    }
}

/// A refusal that knows its states only by number.
#[derive(Debug)]
pub(crate) enum Refusal {
    At(fn(NamedStates) -> SolveError, Vec<u32>),
    Stopped,
}

impl Refusal {
    pub fn named(self, mdp: &Mdp) -> SolveError {
        match self {
            Self::At(error, states) => error(NamedStates::new(mdp, states)),
            Self::Stopped => Stopped.into(),
        }
    }

    /// The same refusal, from a part of a model whose states are `members`.
    pub fn renumbered(mut self, members: &[u32]) -> Self {
        if let Self::At(_, states) = &mut self {
            states
                .iter_mut()
                .for_each(|state| *state = members[*state as usize]);
        }
        self
    }
}

impl From<Stopped> for Refusal {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}
