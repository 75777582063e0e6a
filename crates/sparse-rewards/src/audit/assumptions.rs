//! The three assumptions under which the designs must agree, each with a witness against it.

use mdp_core::{Discount, Traps};
use serde::Serialize;

use crate::payment::Payment;
use crate::{Model, Settings};

/// A transition that pays although it reaches no outcome.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RewardedTransition {
    /// Where it starts.
    pub state: String,
    /// The action.
    pub action: String,
    /// Where it leads.
    pub next_state: String,
    /// What it pays in every design, besides any reward for an outcome.
    pub reward: f64,
}

/// Which of Shi, Lafrance and Tang's assumptions hold.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Assumptions {
    /// Only outcomes are rewarded.
    pub terminal_only: bool,
    /// Every policy is sure to reach an outcome, within the horizon if there is one.
    pub absorption: bool,
    /// γ is 1.
    pub undiscounted: bool,
    /// The states of one set that some policy never leaves. Empty if there is none.
    pub trap: Vec<String>,
    /// The witness against `terminal_only`.
    pub rewarded_transition: Option<RewardedTransition>,
}

impl Assumptions {
    pub(super) fn check(model: &Model, settings: &Settings, traps: &Traps) -> Self {
        let mdp = &model.mdp;
        let shared = Payment::between_outcomes(model, settings);
        let rewarded_transition = shared
            .find(|transition| shared.pays(transition) != 0.0)
            .map(|(state, pair, transition)| RewardedTransition {
                state: mdp.name(state).into(),
                action: mdp.action(pair).into(),
                next_state: mdp.name(transition.next).into(),
                reward: shared.pays(transition),
            });
        let trap: Vec<String> = traps
            .first()
            .into_iter()
            .map(|state| mdp.name(state).into())
            .collect();
        let ends_within = |horizon| {
            mdp.longest_stay()
                .is_some_and(|longest| longest <= usize::from(horizon))
        };
        Self {
            terminal_only: rewarded_transition.is_none(),
            absorption: settings.horizon.map_or(trap.is_empty(), ends_within),
            undiscounted: settings.discount == Discount::NONE,
            trap,
            rewarded_transition,
        }
    }
}
