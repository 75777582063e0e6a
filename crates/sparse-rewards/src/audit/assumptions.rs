//! The three assumptions under which the designs must agree, each with a witness against it.

use mdp_core::{Discount, Mdp, Outcome, PairId, StateId, Transition, Traps};
use serde::Serialize;

use crate::named_reward::{NamedReward, pairs, transitions};
use crate::{Design, DesignName, Model, Settings};

/// An expected reward within this share of the largest counts as explained by the outcomes. It is
/// also how far a row's chances may be from summing to 1.
const ROUNDING: f64 = 1e-6;

/// A transition that pays for something other than its outcome.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RewardedTransition {
    /// Where it starts.
    pub state: String,
    /// The action.
    pub action: String,
    /// Where it leads.
    pub next_state: String,
    /// What it pays in every design, besides any reward for an outcome, or else all that it pays in
    /// `design`.
    pub reward: f64,
    /// The one design that pays this, unless they all do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub design: Option<DesignName>,
}

impl RewardedTransition {
    fn new(mdp: &Mdp, reward: &NamedReward, place: (StateId, PairId, Transition)) -> Self {
        let (state, pair, transition) = place;
        Self {
            state: mdp.name(state).into(),
            action: mdp.action(pair).into(),
            next_state: mdp.name(transition.next).into(),
            reward: reward.pays(transition),
            design: None,
        }
    }
}

/// Which of Shi, Lafrance and Tang's assumptions hold.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assumptions {
    /// Every design, `own` included, pays one amount for survival, one for death, and nothing else.
    pub terminal_only: bool,
    /// Every policy is sure to reach survival or death, within the horizon if there is one.
    pub absorption: bool,
    /// γ is 1.
    pub undiscounted: bool,
    /// The states of one set that some policy never leaves. Empty if there is none.
    pub trap: Vec<String>,
    /// An ending that is neither survival nor death, if some action leads to one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_ending: Option<String>,
    /// The witness against `terminal_only`.
    pub rewarded_transition: Option<RewardedTransition>,
    /// The designs that pay no more for survival than for death. They need not agree with the
    /// others, even under all three assumptions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_favouring_survival: Vec<DesignName>,
}

impl Assumptions {
    pub(super) fn check(model: &Model, settings: &Settings, traps: &Traps) -> Self {
        let mdp = &model.mdp;
        let shared = NamedReward::shared(mdp, model.own_kind, settings);
        let mut rewarded_transition = transitions(mdp)
            .find(|&(.., transition)| shared.pays(transition) != 0.0)
            .map(|place| RewardedTransition::new(mdp, &shared, place));
        let is_averse =
            |design: &&Design| design.pays(Outcome::Survival) <= design.pays(Outcome::Death);
        let averse = settings.further_designs.iter().filter(is_averse);
        let mut not_favouring_survival: Vec<_> = averse
            .map(|design| DesignName::new(design.name()))
            .collect();
        let own = NamedReward::own(mdp, model.own_kind, settings);
        if let Some(own) = own.filter(|_| rewarded_transition.is_none()) {
            match outcome_rewards(mdp, &own) {
                Ok(Some([survival, death])) if survival <= death => {
                    not_favouring_survival.push(own.design());
                }
                Ok(_) => {}
                Err(witness) => rewarded_transition = Some(witness),
            }
        }
        let trap: Vec<String> = traps
            .first()
            .into_iter()
            .map(|state| mdp.name(state).into())
            .collect();
        let ends_within = |horizon| {
            let is_short = |longest| longest <= usize::from(horizon);
            mdp.survives_the_cut() || mdp.longest_stay().is_some_and(is_short)
        };
        let is_other = |&next: &StateId| mdp.outcome(next) == Some(Outcome::Other);
        let search = || transitions(mdp).map(|(.., step)| step.next).find(is_other);
        let other_ending = mdp.has(Outcome::Other).then(search).flatten();
        Self {
            terminal_only: rewarded_transition.is_none(),
            absorption: other_ending.is_none()
                && settings.horizon.map_or(trap.is_empty(), ends_within),
            other_ending: other_ending.map(|state| mdp.name(state).into()),
            undiscounted: settings.discount == Discount::NONE,
            trap,
            rewarded_transition,
            not_favouring_survival,
        }
    }
}

/// The rewards for survival and for death that give every pair its expected reward under `own`,
/// by least squares. They are `None` where the two outcomes always come in one proportion. If there
/// are no such rewards, the error is a transition of the pair that they fit worst.
fn outcome_rewards(mdp: &Mdp, own: &NamedReward) -> Result<Option<[f64; 2]>, RewardedTransition> {
    let expectations = |(_, pair)| {
        let (mut survival, mut death, mut reward) = (0.0, 0.0, 0.0);
        for transition in mdp.transitions(pair) {
            match mdp.outcome(transition.next) {
                Some(Outcome::Survival) => survival += transition.probability,
                Some(Outcome::Death) => death += transition.probability,
                Some(Outcome::Other) | None => {}
            }
            reward += transition.probability * own.pays(transition);
        }
        [survival, death, reward]
    };
    let rows: Vec<[f64; 3]> = pairs(mdp).map(expectations).collect();
    let dot = |a: usize, b: usize| rows.iter().map(|row| row[a] * row[b]).sum::<f64>();
    let [ss, sd, dd, sr, dr] = [(0, 0), (0, 1), (1, 1), (0, 2), (1, 2)].map(|(a, b)| dot(a, b));
    let determinant = ss * dd - sd * sd;
    let are_distinct = determinant > 1e-9 * ss * dd;
    let [survival, death] = if are_distinct {
        [sr * dd - dr * sd, dr * ss - sr * sd].map(|minor| minor / determinant)
    } else {
        [sr, dr].map(|product| product / (ss + dd).max(f64::MIN_POSITIVE))
    };
    let misfit = |[s, d, reward]: &[f64; 3]| (reward - survival * s - death * d).abs();
    let largest = rows
        .iter()
        .fold(0.0_f64, |most, row| most.max(row[2].abs()));
    let worst = pairs(mdp)
        .zip(rows.iter().map(misfit))
        .reduce(|worst, other| if other.1 > worst.1 { other } else { worst })
        .filter(|&(_, misfit)| misfit > ROUNDING * largest);
    let Some(((state, pair), _)) = worst else {
        let are_equal = (survival - death).abs() <= ROUNDING * survival.abs();
        return Ok(are_distinct.then_some([if are_equal { death } else { survival }, death]));
    };
    let paying = mdp
        .transitions(pair)
        .min_by_key(|&transition| own.pays(transition) == 0.0);
    let place = (state, pair, paying.expect("a pair has a transition"));
    Err(RewardedTransition {
        design: Some(own.design()),
        ..RewardedTransition::new(mdp, own, place)
    })
}
