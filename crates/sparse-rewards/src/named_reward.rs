//! What each named reward pays for a transition of one model.

use mdp_core::{Mdp, Outcome, PairId, Reward, RewardColumn, StateId, Transition};

use crate::{
    Design, DesignName, Error, Model, OWN_DESIGN, OwnReward, REWARD_COLUMN, STEP_COLUMN,
    STEPS_REWARD, Settings,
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
    /// For reaching any other ending.
    other: f64,
    /// For a transition between live states.
    step: f64,
    /// For being alive at a horizon, besides.
    alive: f64,
    column: Option<&'a RewardColumn>,
    /// Whether `column` counts with its sign changed.
    pub is_negated: bool,
    pub is_design: bool,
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
        let survives_the_cut = settings.horizon.is_some() && mdp.survives_the_cut();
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
                is_design: true,
                survival: design.pays(Outcome::Survival),
                death: design.pays(Outcome::Death),
                alive: f64::from(survives_the_cut) * design.pays(Outcome::Survival),
                ..Self::shared(mdp, kind, settings)
            });
        }
        rewards.extend(Self::own(mdp, kind, settings));
        Ok(rewards)
    }

    /// The rewards of these names, among the designs, `steps` and the model's columns. A minus before a
    /// column's name negates it.
    pub fn find(model: &'a Model, names: &[&str], settings: &Settings) -> Result<Vec<Self>, Error> {
        let mdp = &model.mdp;
        let mut known = Self::designs(mdp, model.own_kind, settings)?;
        known.push(Self::steps(mdp));
        let built_in = known.len();
        known.extend(mdp.reward_columns().iter().map(|it| Self::column(mdp, it)));
        let find = |&given: &&str| {
            let name = given.strip_prefix('-').unwrap_or(given);
            let position = known
                .iter()
                .position(|it| it.name.eq_ignore_ascii_case(name));
            let position = position.ok_or_else(|| Error::UnknownReward {
                name: name.into(),
                known: known.iter().map(|reward| reward.name.clone()).collect(),
            })?;
            let (reward, is_negated) = (known[position].clone(), name != given);
            if is_negated && position < built_in {
                return Err(Error::NegatedBuiltIn(reward.name));
            } else if reward.is_design && reward.name != OWN_DESIGN {
                model.require_an_outcome()?;
            }
            Ok(Self {
                is_negated,
                ..reward
            })
        };
        names.iter().map(find).collect()
    }

    /// The design `own`, if the model rewards an outcome or may do so.
    pub fn own(mdp: &'a Mdp, kind: OwnReward, settings: &Settings) -> Option<Self> {
        let own = Self {
            name: OWN_DESIGN.into(),
            is_design: true,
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
            other: reward,
            step: reward,
            alive: 0.0,
            column: None,
            is_negated: false,
            is_design: false,
            column_pays_outcomes: false,
        }
    }

    /// The design that this is the reward of.
    pub fn design(&self) -> DesignName {
        DesignName::new(&self.name)
    }

    /// Its name, after a minus if it is negated.
    pub fn signed_name(&self) -> String {
        format!("{}{}", if self.is_negated { "-" } else { "" }, self.name)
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
            Some(Outcome::Other) => self.other,
            None => self.step,
        };
        let own = column.map_or(0.0, |column| column.of(transition));
        fixed + if self.is_negated { -own } else { own }
    }

    /// What a transition pays within a horizon, whose last it may be.
    pub fn pays_at(&self, transition: Transition, is_last: bool) -> f64 {
        let survives = is_last && self.mdp.outcome(transition.next).is_none();
        self.pays(transition) + if survives { self.alive } else { 0.0 }
    }

    /// The reward as the solvers take it.
    pub fn reward(&self) -> Reward {
        let reward = if self.column.is_some() || self.other != 0.0 && self.mdp.has(Outcome::Other) {
            Reward::new(self.mdp, |_, transition| self.pays(transition))
        } else {
            Reward::with_steps(self.mdp, self.survival, self.death, self.step)
        };
        reward.at_the_cut(self.alive)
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
