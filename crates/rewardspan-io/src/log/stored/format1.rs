//! Format 1: the states, the actions and each design's choices. Later formats begin with it.

use episode_logs::{
    Clustering, DesignChoice, Discretisation, DoseLevels, LearnedPolicy, Scale, StatePolicy,
    Verdict,
};
use mdp_core::Discount;
use serde::{Deserialize, Serialize};
use sparse_rewards::Flag;

use super::StoredPolicy;

const FLAGS: [Option<Flag>; 3] = [None, Some(Flag::Yellow), Some(Flag::Red)];

#[derive(Serialize, Deserialize)]
pub(super) struct Format1 {
    /// The columns of the stay, the step and the state.
    columns: [String; 3],
    na: Vec<String>,
    not_na: Vec<String>,
    gamma: f64,
    is_markov: bool,
    /// Each feature's name and scale. There are none if the log had its own states.
    features: Vec<(String, StoredScale)>,
    centres: Vec<Vec<f32>>,
    /// Each dose's name and cut points.
    doses: Vec<(String, Vec<f64>)>,
    designs: Vec<String>,
    actions: Vec<String>,
    states: Vec<StoredState>,
}

#[derive(Serialize, Deserialize)]
enum StoredScale {
    Quantiles(Vec<f64>),
    Levels(Vec<String>),
}

#[derive(Serialize, Deserialize)]
struct StoredState {
    name: String,
    /// Each design's action, and the position of its flag in [`FLAGS`].
    choices: Vec<(Option<u32>, u8)>,
    clinicians: Vec<(u32, f64)>,
}

impl From<StoredPolicy> for Format1 {
    fn from(stored: StoredPolicy) -> Self {
        let LearnedPolicy {
            gamma,
            verdict,
            discretisation,
            designs,
            actions,
            states,
        } = stored.policy;
        let (scales, centres) = discretisation
            .clustering
            .map(|found| (found.scales, found.centres))
            .unwrap_or_default();
        let feature = |(name, scale)| match scale {
            Scale::Quantiles(quantiles) => (name, StoredScale::Quantiles(quantiles)),
            Scale::Levels(levels) => (name, StoredScale::Levels(levels)),
        };
        let choice = |choice: &DesignChoice| {
            (
                choice.action,
                FLAGS
                    .iter()
                    .position(|&flag| flag == choice.flag)
                    .unwrap_or(0) as u8,
            )
        };
        let state = |state: StatePolicy| StoredState {
            name: state.name,
            choices: state.choices.iter().map(choice).collect(),
            clinicians: state.clinicians,
        };
        Self {
            columns: [stored.id, stored.step, stored.state],
            na: stored.na,
            not_na: stored.not_na,
            gamma: gamma.get(),
            is_markov: verdict.is_markov != Some(false),
            features: scales.into_iter().map(feature).collect(),
            centres,
            doses: discretisation
                .doses
                .into_iter()
                .map(|dose| (dose.name, dose.cut_points))
                .collect(),
            designs,
            actions,
            states: states.into_iter().map(state).collect(),
        }
    }
}

impl Format1 {
    pub fn open(self) -> Option<StoredPolicy> {
        let scale = |(name, scale)| match scale {
            StoredScale::Quantiles(quantiles) => (quantiles.iter().all(|x| x.is_finite())
                && quantiles.is_sorted())
            .then_some((name, Scale::Quantiles(quantiles))),
            StoredScale::Levels(levels) => Some((name, Scale::Levels(levels))),
        };
        let scales: Vec<_> = self
            .features
            .into_iter()
            .map(scale)
            .collect::<Option<_>>()?;
        let width: usize = scales.iter().map(|(_, scale)| scale.width()).sum();
        let fits =
            |centre: &Vec<f32>| centre.len() == width && centre.iter().all(|x| x.is_finite());
        let has_centres = self.centres.len() == self.states.len() && self.centres.iter().all(fits);
        let is_action = |action: &u32| (*action as usize) < self.actions.len();
        let state = |state: StoredState| {
            let choice = |&(action, flag): &(Option<u32>, u8)| {
                action.iter().all(is_action).then_some(DesignChoice {
                    action,
                    flag: *FLAGS.get(usize::from(flag))?,
                })
            };
            let choices: Vec<DesignChoice> =
                state.choices.iter().map(choice).collect::<Option<_>>()?;
            let is_whole = choices.len() == self.designs.len()
                && state
                    .clinicians
                    .iter()
                    .all(|(action, chance)| is_action(action) && (0.0..=1.0).contains(chance));
            is_whole.then_some(StatePolicy {
                name: state.name,
                choices,
                clinicians: state.clinicians,
            })
        };
        let states: Vec<_> = self.states.into_iter().map(state).collect::<Option<_>>()?;
        if states.is_empty() || !(scales.is_empty() || has_centres) {
            return None;
        }
        let discretisation = Discretisation {
            clustering: (!scales.is_empty()).then_some(Clustering {
                stretches: vec![1.0; scales.len()],
                scales,
                centres: self.centres,
            }),
            doses: self
                .doses
                .into_iter()
                .map(|(name, cuts)| DoseLevels::new(name, cuts))
                .collect(),
        };
        let [id, step, state] = self.columns;
        let policy = LearnedPolicy {
            gamma: Discount::new(self.gamma).ok()?,
            verdict: Verdict {
                is_markov: Some(self.is_markov),
                gains: None,
            },
            discretisation,
            designs: self.designs,
            actions: self.actions,
            states,
        };
        Some(StoredPolicy {
            policy,
            id,
            step,
            state,
            na: self.na,
            not_na: self.not_na,
            codebook: Vec::new(),
        })
    }
}
