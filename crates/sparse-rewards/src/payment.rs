//! What each named reward pays for a transition of one model.

use mdp_core::{Mdp, Outcome, PairId, Reward, RewardColumn, StateId, Transition};

use crate::{Design, Error, Model, OWN_DESIGN, OwnReward, STEPS_REWARD, Settings};

/// A reward function, as the sum of its parts.
#[derive(Debug, Clone)]
pub(crate) struct Payment<'a> {
    pub name: String,
    mdp: &'a Mdp,
    /// For survival, for death, and for a transition between live states.
    fixed: [f64; 3],
    column: Option<&'a RewardColumn>,
    /// Whether `column` also pays for transitions into an outcome.
    column_pays_outcomes: bool,
}

impl<'a> Payment<'a> {
    /// The usual designs, then the further ones, then `own` if the model rewards an outcome.
    pub fn designs(model: &'a Model, settings: &Settings) -> Result<Vec<Self>, Error> {
        if !settings.step_reward.is_finite() {
            return Err(Error::StepReward(settings.step_reward));
        }
        let mut payments: Vec<Self> = Vec::new();
        for design in Design::usual().iter().chain(&settings.further_designs) {
            let taken = payments.iter().map(|payment| &*payment.name);
            if taken
                .chain([OWN_DESIGN, STEPS_REWARD])
                .any(|name| name.eq_ignore_ascii_case(design.name()))
            {
                return Err(Error::DesignName(design.name().into()));
            }
            let fixed = [
                design.pays(Outcome::Survival),
                design.pays(Outcome::Death),
                settings.step_reward,
            ];
            payments.push(Self {
                name: design.name().into(),
                fixed,
                ..Self::between_outcomes(model, settings)
            });
        }
        if let Some(column) = model.own_reward() {
            let own = Self {
                name: OWN_DESIGN.into(),
                fixed: [0.0, 0.0, settings.step_reward],
                ..Self::column(&model.mdp, column)
            };
            let pays_outcome = |transition: Transition| {
                model.mdp.outcome(transition.next).is_some() && own.pays(transition) != 0.0
            };
            let is_design = match model.own_kind {
                OwnReward::ByTransition => own.find(pays_outcome).is_some(),
                OwnReward::Whole => true,
                OwnReward::Step => false,
            };
            if is_design {
                payments.push(own);
            }
        }
        Ok(payments)
    }

    /// What every design pays besides its rewards for the outcomes.
    pub fn between_outcomes(model: &'a Model, settings: &Settings) -> Self {
        Self {
            name: String::new(),
            mdp: &model.mdp,
            fixed: [0.0, 0.0, settings.step_reward],
            column: model
                .own_reward()
                .filter(|_| model.own_kind != OwnReward::Whole),
            column_pays_outcomes: model.own_kind == OwnReward::Step,
        }
    }

    pub fn column(mdp: &'a Mdp, column: &'a RewardColumn) -> Self {
        Self {
            name: column.name().into(),
            mdp,
            fixed: [0.0; 3],
            column: Some(column),
            column_pays_outcomes: true,
        }
    }

    pub fn steps(mdp: &'a Mdp) -> Self {
        Self {
            name: STEPS_REWARD.into(),
            mdp,
            fixed: [-1.0; 3],
            column: None,
            column_pays_outcomes: false,
        }
    }

    pub fn pays(&self, transition: Transition) -> f64 {
        let outcome = self.mdp.outcome(transition.next);
        let column = self
            .column
            .filter(|_| outcome.is_none() || self.column_pays_outcomes);
        let fixed = match outcome {
            Some(Outcome::Survival) => self.fixed[0],
            Some(Outcome::Death) => self.fixed[1],
            None => self.fixed[2],
        };
        fixed + column.map_or(0.0, |column| column.of(transition))
    }

    pub fn reward(&self) -> Reward {
        let [survival, death, step] = self.fixed;
        match self.column {
            Some(_) => Reward::new(self.mdp, |_, transition| self.pays(transition)),
            None => Reward::with_steps(self.mdp, survival, death, step),
        }
    }

    /// The model's first transition that is `wanted`.
    pub fn find(
        &self,
        wanted: impl Fn(Transition) -> bool,
    ) -> Option<(StateId, PairId, Transition)> {
        transitions(self.mdp).find(|&(_, _, transition)| wanted(transition))
    }
}

pub(crate) fn transitions(mdp: &Mdp) -> impl Iterator<Item = (StateId, PairId, Transition)> {
    let pairs = mdp
        .live_states()
        .flat_map(|state| mdp.pairs(state).map(move |pair| (state, pair)));
    pairs.flat_map(|(state, pair)| {
        mdp.transitions(pair)
            .map(move |transition| (state, pair, transition))
    })
}
