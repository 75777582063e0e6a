//! Each design's policy, in a form that can be taken away and applied to new rows.

mod placing;

use foldhash::HashMap;
use mdp_core::{Discount, NameIndex, PairId};
use sparse_rewards::{Flag, Risk};

pub use self::placing::NoAdvice;
use crate::features::{Discretisation, FEWEST_PATIENTS};
use crate::log::{Log, Visit};
use crate::study::{Study, Validation};
use crate::{CLINICIANS, Difference, Error};

/// The states, the actions and each design's choice among them. It holds no patient's row, and no
/// state, action, level or quantile of fewer than five patients.
#[derive(Debug, Clone, PartialEq)]
pub struct LearnedPolicy {
    /// The γ that the designs were solved at.
    pub gamma: Discount,
    /// What their audit found.
    pub verdict: Verdict,
    /// How features become states, and doses actions.
    pub discretisation: Discretisation,
    /// The designs' names.
    pub designs: Vec<String>,
    /// The actions' names.
    pub actions: Vec<String>,
    /// With a clustering, one for each of its centres.
    pub states: Vec<StatePolicy>,
}

/// What held-out stays showed of some policies.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// Whether the states passed the test of the Markov property, if it could be made.
    pub is_markov: Option<bool>,
    /// Each design's gain over the clinicians, unless it was withheld. `None` for a policy that was
    /// stored without them.
    pub gains: Option<Vec<Difference>>,
}

/// What is done in one state.
#[derive(Debug, Clone, PartialEq)]
pub struct StatePolicy {
    /// The state's name.
    pub name: String,
    /// Each design's choice.
    pub choices: Vec<DesignChoice>,
    /// The actions that five patients were given there, each with its share among those.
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
    /// Policies of a study's model, which was solved at `gamma`. Each of `designs` is a name, and the
    /// pair that is taken in each live state. `found` is what held-out stays showed of them.
    ///
    /// # Errors
    /// When no state has five patients.
    pub fn new(
        study: &Study,
        designs: &[(&str, &[PairId])],
        gamma: Discount,
        risk: &Risk,
        found: &Validation,
    ) -> Result<Self, Error> {
        let (log, mdp) = (study.log, &study.model.mdp);
        let known: NameIndex = mdp.state_names().iter().collect();
        let (mut actions, mut states) = (NameIndex::default(), Vec::new());
        let by_state = log.states().iter().zip(common_behaviour(log));
        for ((name, clinicians), patients) in by_state.zip(log.patients_by_state()) {
            if patients < FEWEST_PATIENTS {
                continue;
            }
            let numbered = |&(action, share): &(u32, f64)| {
                (actions.number(&log.actions()[action as usize]), share)
            };
            let clinicians = Vec::from_iter(clinicians.iter().map(numbered));
            let choice = |(_, pairs): &(&str, &[PairId])| {
                let pair = pairs[known.find(name)? as usize];
                let is_common = |action: &u32| clinicians.iter().any(|(own, _)| own == action);
                let action = actions.find(mdp.action(pair)).filter(is_common);
                let is_logged = mdp.action(pair) == sparse_rewards::LOGGED_ACTION;
                (is_logged || action.is_some()).then(|| DesignChoice {
                    action: action.filter(|_| !is_logged),
                    flag: risk.flag(pair),
                })
            };
            states.push(StatePolicy {
                name: name.to_owned(),
                choices: designs
                    .iter()
                    .map(|design| choice(design).unwrap_or_default())
                    .collect(),
                clinicians,
            });
        }
        if states.is_empty() {
            return Err(Error::TooFewPatients(FEWEST_PATIENTS));
        }
        let designs = Vec::from_iter(designs.iter().map(|&(name, _)| name.to_owned()));
        let is_gain = |found: &&Difference| {
            designs.contains(&found.policies[0]) && found.policies[1] == CLINICIANS
        };
        Ok(Self {
            gamma,
            verdict: Verdict {
                is_markov: found.markov_test.verdict(),
                gains: Some(
                    found
                        .held_out
                        .differences
                        .iter()
                        .filter(is_gain)
                        .cloned()
                        .collect(),
                ),
            },
            discretisation: study
                .cohort
                .map(|(_, learned)| learned.clone())
                .unwrap_or_default(),
            designs,
            actions: actions.names().iter().map(str::to_owned).collect(),
            states,
        })
    }
}

/// [`Log::behaviour`], among the actions that five patients were given in each state.
fn common_behaviour(log: &Log) -> Vec<Vec<(u32, f64)>> {
    let mut behaviour = log.behaviour();
    let pairs = (0..)
        .zip(&behaviour)
        .flat_map(|(state, shares)| shares.iter().map(move |&(action, _)| (state, action)));
    let numbers: HashMap<(u32, u32), u32> = pairs.zip(0..).collect();
    let number = |row: usize| {
        let Visit { state, action } = log.visits[row];
        numbers.get(&(state, action)).copied()
    };
    let mut patients = log.patients_by(number, numbers.len()).into_iter();
    for shares in &mut behaviour {
        shares.retain(|_| patients.next() >= Some(FEWEST_PATIENTS));
        let total: f64 = shares.iter().map(|(_, share)| share).sum();
        shares.iter_mut().for_each(|(_, share)| *share /= total);
    }
    behaviour
}
