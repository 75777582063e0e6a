//! Named rewards on the model that is solved, which within a horizon is the unrolled one.

use mdp_core::{Mdp, PairId, Reward, Start, StateId, Transition};
use mdp_parametric::{Pay, Unrolled};
use serde::Serialize;

use crate::named_reward::NamedReward;
use crate::{Error, Model, Settings};

/// How many states a list of changes names.
pub const MOST_CHANGES: usize = 20;

/// What a policy does in one state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decision {
    /// The state.
    pub state: StateId,
    /// Within a horizon, the number of the decision, from 1.
    pub step: Option<usize>,
    /// The action's position in [`Mdp::action_names`].
    pub action: usize,
}

/// How one state's optimal actions change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The state.
    pub state: String,
    /// Within a horizon, the number of the decision, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// The actions that stop being optimal.
    pub from: Vec<String>,
    /// The actions that become so.
    pub to: Vec<String>,
}

/// The states whose optimal actions change at one place.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// How many there are.
    pub states_changed: usize,
    /// The first [`MOST_CHANGES`].
    pub changes: Vec<Change>,
}

pub(crate) struct Problem<'a> {
    model: &'a Model,
    pub named: Vec<NamedReward<'a>>,
    unrolled: Option<Unrolled>,
}

impl<'a> Problem<'a> {
    pub fn new(
        model: &'a Model,
        named: Vec<NamedReward<'a>>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let unroll = |horizon| {
            let pay = |reward| move |step, is_last| NamedReward::pays_at(reward, step, is_last);
            let pays = Vec::from_iter(named.iter().map(pay));
            let pays = Vec::from_iter(pays.iter().map(|pay| pay as Pay));
            Unrolled::new(&model.mdp, &model.start, horizon, &pays)
                .map_err(Error::solving("the horizon"))
        };
        let unrolled = settings.horizon.map(unroll).transpose()?;
        Ok(Self {
            model,
            named,
            unrolled,
        })
    }

    pub fn mdp(&self) -> &Mdp {
        self.unrolled.as_ref().map_or(&self.model.mdp, |it| &it.mdp)
    }

    pub fn start(&self) -> &Start {
        self.unrolled
            .as_ref()
            .map_or(&self.model.start, |it| &it.start)
    }

    /// What the reward at this position pays for a transition of [`Self::mdp`].
    pub fn pays(&self, reward: usize, transition: Transition) -> f64 {
        match &self.unrolled {
            Some(unrolled) => unrolled.mdp.reward_columns()[reward].of(transition),
            None => self.named[reward].pays(transition),
        }
    }

    pub fn rewards(&self) -> Vec<Reward> {
        let reward = |(k, named): (usize, &NamedReward)| match self.unrolled {
            Some(_) => Reward::new(self.mdp(), |_, transition| self.pays(k, transition)),
            None => named.reward(),
        };
        self.named.iter().enumerate().map(reward).collect()
    }

    /// A policy for [`Self::mdp`], in the model's own states.
    pub fn decisions(&self, actions: &[PairId]) -> Vec<Decision> {
        let decision = |(state, &pair): (StateId, &PairId)| {
            let ((state, step), action) = (self.origin(state), self.mdp().action_index(pair));
            Decision {
                state,
                step,
                action,
            }
        };
        self.mdp()
            .live_states()
            .zip(actions)
            .map(decision)
            .collect()
    }

    /// Names the pairs of [`Self::mdp`] that stop being optimal, and those that become so.
    pub fn changes(&self, [lost, gained]: [&[(StateId, PairId)]; 2]) -> Changes {
        let mut states = Vec::from_iter(lost.iter().chain(gained).map(|&(state, _)| state));
        states.sort_unstable();
        states.dedup();
        let change = |&changed: &StateId| {
            let [from, to] = [lost, gained].map(|pairs| {
                let own = pairs.iter().filter(|(state, _)| *state == changed);
                own.map(|&(_, pair)| self.mdp().action(pair).into())
                    .collect()
            });
            let (state, step) = self.origin(changed);
            let state = self.model.mdp.name(state).into();
            Change {
                state,
                step,
                from,
                to,
            }
        };
        Changes {
            states_changed: states.len(),
            changes: states.iter().take(MOST_CHANGES).map(change).collect(),
        }
    }

    /// The model's own state that one of [`Self::mdp`] stands for, and its step.
    pub fn origin(&self, state: StateId) -> (StateId, Option<usize>) {
        let origin = self.unrolled.as_ref().map(|it| it.origins[state.index()]);
        origin.map_or((state, None), |(state, step)| (state, Some(step)))
    }
}
