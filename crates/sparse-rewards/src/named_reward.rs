//! What each named reward pays for a transition of one model.

use mdp_core::{Mdp, Outcome, PairId, Reward, RewardColumn, StateId, Transition};

use crate::{
    Design, DesignName, Error, OWN_DESIGN, OwnReward, REWARD_COLUMN, STEP_COLUMN, STEPS_REWARD,
    Settings,
};

/// The parts of a named reward, for a caller who pays it on other transitions than a model's.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Payments {
    /// For reaching survival.
    pub survival: f64,
    /// For reaching death.
    pub death: f64,
    /// For a transition between live states.
    pub step: f64,
    /// The reward column that is added to those.
    pub column: Option<String>,
    /// Whether `column` also pays for transitions into an outcome.
    pub column_pays_outcomes: bool,
}

/// A reward function, as the sum of its parts.
#[derive(Debug, Clone)]
pub(crate) struct NamedReward<'a> {
    pub name: String,
    mdp: &'a Mdp,
    survival: f64,
    death: f64,
    /// For a transition between live states.
    step: f64,
    column: Option<&'a RewardColumn>,
    /// Whether `column` also pays for transitions into an outcome.
    column_pays_outcomes: bool,
}

impl<'a> NamedReward<'a> {
    /// The usual designs, then the further ones, then `own` if the model rewards an outcome.
    pub fn designs(mdp: &'a Mdp, kind: OwnReward, settings: &Settings) -> Result<Vec<Self>, Error> {
        if !settings.step_reward.is_finite() {
            return Err(Error::StepReward(settings.step_reward));
        }
        let mut rewards: Vec<Self> = Vec::new();
        for design in Design::usual().iter().chain(&settings.further_designs) {
            let taken = rewards.iter().map(|reward| &*reward.name);
            if taken
                .chain([OWN_DESIGN, STEPS_REWARD])
                .any(|name| name.eq_ignore_ascii_case(design.name()))
            {
                return Err(Error::DesignName(design.name().into()));
            }
            rewards.push(Self {
                name: design.name().into(),
                survival: design.pays(Outcome::Survival),
                death: design.pays(Outcome::Death),
                ..Self::shared(mdp, kind, settings)
            });
        }
        rewards.extend(Self::own(mdp, kind, settings));
        Ok(rewards)
    }

    /// The design `own`, if the model rewards an outcome or may do so.
    pub fn own(mdp: &'a Mdp, kind: OwnReward, settings: &Settings) -> Option<Self> {
        let own = Self {
            name: OWN_DESIGN.into(),
            step: settings.step_reward,
            ..Self::column(mdp, mdp.reward_column(REWARD_COLUMN)?)
        };
        let pays_outcome = |(.., transition): (_, _, Transition)| {
            mdp.outcome(transition.next).is_some() && own.pays(transition) != 0.0
        };
        let is_design = match kind {
            OwnReward::ByTransition => transitions(mdp).any(pays_outcome),
            OwnReward::Whole | OwnReward::StepAndOutcome => true,
            OwnReward::Step => false,
        };
        is_design.then_some(own)
    }

    /// What every design pays besides its rewards for the outcomes.
    pub fn shared(mdp: &'a Mdp, kind: OwnReward, settings: &Settings) -> Self {
        let column = match kind {
            OwnReward::ByTransition | OwnReward::Step => mdp.reward_column(REWARD_COLUMN),
            OwnReward::StepAndOutcome => mdp.reward_column(STEP_COLUMN),
            OwnReward::Whole => None,
        };
        Self {
            step: settings.step_reward,
            column,
            column_pays_outcomes: kind != OwnReward::ByTransition,
            ..Self::constant("", mdp, 0.0)
        }
    }

    pub fn column(mdp: &'a Mdp, column: &'a RewardColumn) -> Self {
        Self {
            column: Some(column),
            column_pays_outcomes: true,
            ..Self::constant(column.name(), mdp, 0.0)
        }
    }

    pub fn steps(mdp: &'a Mdp) -> Self {
        Self::constant(STEPS_REWARD, mdp, -1.0)
    }

    fn constant(name: &str, mdp: &'a Mdp, reward: f64) -> Self {
        Self {
            name: name.into(),
            mdp,
            survival: reward,
            death: reward,
            step: reward,
            column: None,
            column_pays_outcomes: false,
        }
    }

    /// The design that this is the reward of.
    pub fn design(&self) -> DesignName {
        DesignName::new(&self.name)
    }

    pub fn payments(&self) -> Payments {
        Payments {
            survival: self.survival,
            death: self.death,
            step: self.step,
            column: self.column.map(|column| column.name().into()),
            column_pays_outcomes: self.column_pays_outcomes,
        }
    }

    pub fn pays(&self, transition: Transition) -> f64 {
        let outcome = self.mdp.outcome(transition.next);
        let column = self
            .column
            .filter(|_| outcome.is_none() || self.column_pays_outcomes);
        let fixed = match outcome {
            Some(Outcome::Survival) => self.survival,
            Some(Outcome::Death) => self.death,
            None => self.step,
        };
        fixed + column.map_or(0.0, |column| column.of(transition))
    }

    /// The reward as the solvers take it.
    pub fn reward(&self) -> Reward {
        match self.column {
            Some(_) => Reward::new(self.mdp, |_, transition| self.pays(transition)),
            None => Reward::with_steps(self.mdp, self.survival, self.death, self.step),
        }
    }
}

/// Every pair of a model, except those that only repeat an earlier one of the same state.
pub(crate) fn pairs(mdp: &Mdp) -> impl Iterator<Item = (StateId, PairId)> + Clone {
    mdp.live_states()
        .flat_map(|state| mdp.distinct_pairs(state).map(move |pair| (state, pair)))
}

/// The transitions of [`pairs`].
pub(crate) fn transitions(mdp: &Mdp) -> impl Iterator<Item = (StateId, PairId, Transition)> {
    pairs(mdp).flat_map(|(state, pair)| {
        mdp.transitions(pair)
            .map(move |transition| (state, pair, transition))
    })
}
