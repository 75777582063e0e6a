//! Each design's policy, in a form that can be taken away and applied to new rows.

use mdp_core::{Discount, NameIndex};
use sparse_rewards::{Audit, Flag, Risk};

use crate::Error;
use crate::features::{Discretisation, FEWEST_PATIENTS};
use crate::study::Study;

/// The states, the actions and each design's choice among them. It holds no patient's row, and no
/// state of fewer than five patients.
#[derive(Debug, Clone, PartialEq)]
pub struct LearnedPolicy {
    /// The γ that the designs were solved at.
    pub gamma: Discount,
    /// Whether the states passed the test of the Markov property.
    pub is_markov: bool,
    /// How features become states, and doses actions.
    pub discretisation: Discretisation,
    /// The designs' names.
    pub designs: Vec<String>,
    /// The actions' names.
    pub actions: Vec<String>,
    /// With a clustering, one for each of its centres.
    pub states: Vec<StatePolicy>,
}

/// What is done in one state.
#[derive(Debug, Clone, PartialEq)]
pub struct StatePolicy {
    /// The state's name.
    pub name: String,
    /// Each design's choice.
    pub choices: Vec<DesignChoice>,
    /// The actions that the clinicians took there, each with its share.
    pub clinicians: Vec<(u32, f64)>,
}

/// One design's choice in one state.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct DesignChoice {
    /// Its position among the actions, or `None` for doing as the clinicians did.
    pub action: Option<u32>,
    /// Its risk flag, if it has one.
    pub flag: Option<Flag>,
}

impl LearnedPolicy {
    /// The policies of an `audit` of a study's model. Under a horizon, these are its first decisions.
    ///
    /// # Errors
    /// When no state has five patients.
    pub fn new(study: &Study, audit: &Audit, risk: &Risk, is_markov: bool) -> Result<Self, Error> {
        let (log, mdp) = (study.log, &study.model.mdp);
        let (known, actions): (NameIndex, NameIndex) = (
            mdp.state_names().iter().collect(),
            log.actions().iter().collect(),
        );
        let state = |((name, clinicians), patients): ((&str, _), usize)| {
            let choices = audit.designs.iter().map(|design| {
                let pair = known
                    .find(name)
                    .map(|state| design.solution.actions[state as usize]);
                let is_logged = |&pair: &_| mdp.action(pair) == sparse_rewards::LOGGED_ACTION;
                DesignChoice {
                    action: pair
                        .filter(|pair| !is_logged(pair))
                        .and_then(|pair| actions.find(mdp.action(pair))),
                    flag: pair.and_then(|pair| risk.flag(pair)),
                }
            });
            (patients >= FEWEST_PATIENTS).then(|| StatePolicy {
                name: name.to_owned(),
                choices: choices.collect(),
                clinicians,
            })
        };
        let states = log
            .states()
            .iter()
            .zip(log.behaviour())
            .zip(log.patients_by_state());
        let states: Vec<StatePolicy> = states.filter_map(state).collect();
        if states.is_empty() {
            return Err(Error::TooFewPatients(FEWEST_PATIENTS));
        }
        Ok(Self {
            gamma: audit.gamma,
            is_markov,
            discretisation: study
                .cohort
                .map(|(_, learned)| learned.clone())
                .unwrap_or_default(),
            designs: audit
                .designs
                .iter()
                .map(|design| design.name.to_string())
                .collect(),
            actions: log.actions().iter().map(str::to_owned).collect(),
            states,
        })
    }
}
