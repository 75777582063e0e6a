//! States from features and actions from doses, as in Komorowski et al. (2018).
//!
//! Medians, scales, stretches and centres are learned from rows and their outcomes, so each fold and
//! each resample learns its own [`Clustering`] from its own patients. The doses' cut points use no
//! outcome, and are those of all patients, so that an action means the same in every fold.

mod clustering;
mod columns;
mod disclosure;
mod distances;
mod doses;
mod kmeans;
mod limits;
mod points;
mod relevance;
mod scale;
mod summary;

use mdp_core::{Outcome, Progress, Stopped};
use rand::SeedableRng;
use rand_pcg::Pcg64;

pub use self::clustering::Clustering;
use self::clustering::{SAMPLE, Training, learn_scales};
pub use self::columns::{Dose, Feature, FeatureValues};
pub use self::disclosure::FEWEST_PATIENTS;
pub(crate) use self::doses::Component;
pub use self::doses::DoseLevels;
use self::limits::{check_doses, check_feature};
pub use self::scale::Scale;
pub(crate) use self::scale::bends;
pub use self::summary::{CohortSummary, DoseSummary, FeatureSummary};
use crate::Error;
use crate::log::{Log, Visit};

/// The most states that may be asked for.
const MOST_CLUSTERS: usize = 5000;
/// By default there is one state for this many stays, so that several actions in each can reach the
/// usual minimum count.
const STAYS_PER_CLUSTER: usize = 100;
/// The default is at most the number of states of Komorowski et al.
const MOST_CLUSTERS_BY_DEFAULT: usize = 750;

/// Stays whose states, actions or both are still measurements.
#[derive(Debug, Clone)]
pub struct Cohort {
    /// With the actions that any doses make.
    stays: Log,
    features: Vec<Feature>,
    levels: Vec<DoseLevels>,
    components: Vec<Component>,
    keeps_states: bool,
    clusters: usize,
    clusters_by_default: bool,
    feature_summaries: Vec<FeatureSummary>,
    dose_summaries: Vec<DoseSummary>,
    /// The stays, in an order that does not depend on the one in which they came.
    order: Vec<usize>,
    /// The patient of each row.
    patients: Vec<u32>,
    /// The outcome of each row's stay.
    outcomes: Vec<Option<Outcome>>,
}

/// What was learned from some patients' rows, to give any row a state and an action.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Discretisation {
    /// The states, unless the log has its own.
    pub clustering: Option<Clustering>,
    /// The levels of each dose. There are none if the log has its own actions.
    pub doses: Vec<DoseLevels>,
}

impl Discretisation {
    /// The action that gives these amounts of the doses.
    pub fn action(&self, amounts: impl Iterator<Item = f64>) -> u32 {
        doses::action(&self.doses, amounts)
    }
}

impl Cohort {
    /// `features`, if there are any, replace the states of `stays`, and `doses` replace its actions.
    /// Each has a value for each of its rows. Without `clusters`, there is a state for every 100 stays.
    ///
    /// # Errors
    /// When a feature is empty or has over 100 levels, or five patients have none of them; when a dose
    /// is negative or its cut points do not ascend; or past the limits on states and actions.
    /// [`checks`](crate::checks) finds features that are suspect in other ways.
    ///
    /// # Panics
    /// When a column does not have one value for each row.
    pub fn new(
        stays: Log,
        mut features: Vec<Feature>,
        doses: Vec<Dose>,
        clusters: Option<usize>,
    ) -> Result<Self, Error> {
        let rows = stays.visits.len();
        let mut lengths = features
            .iter()
            .map(Feature::rows)
            .chain(doses.iter().map(|dose| dose.amounts.len()));
        assert!(
            lengths.all(|length| length == rows),
            "one value for each row"
        );
        let (mut feature_summaries, patients) = (Vec::new(), stays.patient_by_row());
        for feature in &mut features {
            check_feature(feature)?;
            let missing = feature.missing();
            feature.carry_forward((0..stays.stay_count()).map(|stay| stays.rows(stay)));
            feature_summaries.push(FeatureSummary::new(feature, missing, &patients));
        }
        let mut summaries = feature_summaries.iter();
        features.retain(|_| {
            summaries
                .next()
                .is_some_and(|summary| !summary.is_left_out())
        });
        if let Some(first) = feature_summaries.first().filter(|_| features.is_empty()) {
            return Err(Error::Measurement {
                name: first.name.clone(),
                fault: format!(
                    "has values for under {FEWEST_PATIENTS} patients, and no other feature has more. States cannot be made from so few"
                ),
            });
        }
        check_doses(&doses)?;
        let most = (rows / FEWEST_PATIENTS).clamp(1, MOST_CLUSTERS);
        let usual = (stays.stay_count() / STAYS_PER_CLUSTER).clamp(2, MOST_CLUSTERS_BY_DEFAULT);
        let clusters_by_default = clusters.is_none();
        let clusters = clusters.unwrap_or(usual.min(most));
        if !(1..=most).contains(&clusters) {
            return Err(Error::Clusters {
                asked: clusters,
                most,
            });
        }
        let all_rows = Vec::from_iter(0..rows as u32);
        let levels = Vec::from_iter(
            doses
                .iter()
                .map(|dose| DoseLevels::learn(dose, &all_rows, &patients)),
        );
        let dose_summaries = doses
            .iter()
            .zip(&levels)
            .map(|(dose, levels)| DoseSummary::new(dose, levels, &patients));
        let dose_summaries = dose_summaries.collect();
        let stays = with_doses(stays, &doses, &levels);
        let outcomes = stays
            .stays()
            .flat_map(|stay| std::iter::repeat_n(stay.outcome, stay.visits.len()));
        Ok(Self {
            order: stays.stays_by_patient(),
            components: Component::all(&levels, stays.actions().len()),
            outcomes: outcomes.collect(),
            patients,
            stays,
            features,
            levels,
            keeps_states: false,
            clusters,
            clusters_by_default,
            feature_summaries,
            dose_summaries,
        })
    }

    /// Keeps the states of the stays. The features then only adjust the held-out estimates.
    #[must_use]
    pub fn with_own_states(self) -> Self {
        Self {
            keeps_states: true,
            ..self
        }
    }

    /// The features that five patients have, with missing values carried forward within each stay.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// What was made of the measurements, given what was `learned` from all patients.
    pub fn summary(&self, learned: &Discretisation) -> CohortSummary {
        let states = learned
            .clustering
            .as_ref()
            .map(|clustering| clustering.centres.len());
        CohortSummary {
            clusters: states.map(|_| self.clusters),
            clusters_by_default: self.clusters_by_default,
            states,
            features: self.feature_summaries.clone(),
            doses: self.dose_summaries.clone(),
        }
    }

    /// Learns states and actions from all patients. A state is named by its number, what marks it out
    /// and its patients, as in `7: low pressure, high creatinine (143 patients)`.
    ///
    /// # Errors
    /// When `progress` asks to stop.
    pub fn discretise(
        &self,
        seed: u64,
        progress: &Progress,
    ) -> Result<(Discretisation, Log), Stopped> {
        let (learned, log) = self.learn(&vec![1; self.stays.patient_count()], seed, progress)?;
        let Some(clustering) = &learned.clustering else {
            return Ok((learned, log));
        };
        let states = clustering
            .descriptions(&self.features)
            .into_iter()
            .zip(log.patients_by_state());
        let name = |(number, (marks, patients))| format!("{number}: {marks} ({patients} patients)");
        let names = (1..).zip(states).map(name).collect();
        let log = log.recoded(names, log.actions().clone(), log.visits.clone());
        Ok((learned, log))
    }

    /// All the stays, in the states that were `learned` from some of them.
    pub fn apply(&self, learned: &Discretisation) -> Log {
        let states = learned
            .clustering
            .as_ref()
            .map(|clustering| clustering.states(&self.features));
        self.log(learned, states)
    }

    /// Whether states are made from the features.
    pub(crate) fn learns_states(&self) -> bool {
        !self.features.is_empty() && !self.keeps_states
    }

    /// What does not depend on the patients that are learned from.
    pub(crate) fn without_states(&self) -> Discretisation {
        Discretisation {
            clustering: None,
            doses: self.levels.clone(),
        }
    }

    pub(crate) fn components(&self) -> &[Component] {
        &self.components
    }

    /// Each feature's scale, from rows of all the patients.
    pub(crate) fn scales(&self) -> Vec<(String, Scale)> {
        let training = self.training(&vec![1; self.stays.patient_count()]);
        let rows = training.rows.iter().copied();
        let sample = Vec::from_iter(rows.step_by(training.rows.len().div_ceil(SAMPLE).max(1)));
        learn_scales(&self.features, &training, &sample)
    }

    /// Learns from each patient as many times as `copies` says, and applies that to all.
    pub(crate) fn learn(
        &self,
        copies: &[u32],
        seed: u64,
        progress: &Progress,
    ) -> Result<(Discretisation, Log), Stopped> {
        let _span = tracing::debug_span!("discretise").entered();
        let (training, rng) = (self.training(copies), &mut Pcg64::seed_from_u64(seed));
        let (clustering, states) = (self.learns_states() && !training.rows.is_empty())
            .then(|| Clustering::learn(&self.features, &training, self.clusters, rng, progress))
            .transpose()?
            .unzip();
        let learned = Discretisation {
            clustering,
            ..self.without_states()
        };
        let log = self.log(&learned, states);
        Ok((learned, log))
    }

    fn training(&self, copies: &[u32]) -> Training<'_> {
        let mut rows = Vec::new();
        for &stay in &self.order {
            for _ in 0..copies[self.stays.patient(stay)] {
                rows.extend(self.stays.rows(stay).map(|row| row as u32));
            }
        }
        Training {
            rows,
            patients: &self.patients,
            outcomes: &self.outcomes,
            log: &self.stays,
            components: &self.components,
        }
    }

    /// The stays, in the `states` that each row has under what was `learned`, if it has any.
    fn log(&self, learned: &Discretisation, states: Option<Vec<u32>>) -> Log {
        let Some((clustering, states)) = learned.clustering.as_ref().zip(states) else {
            return self.stays.clone();
        };
        let names = (1..=clustering.centres.len())
            .map(|state| state.to_string())
            .collect();
        let visits = self.stays.visits.iter().zip(states);
        let visits = visits.map(|(own, state)| Visit { state, ..*own }).collect();
        self.stays
            .recoded(names, self.stays.actions().clone(), visits)
    }
}

/// The stays, with the actions that their `doses` make at these `levels`.
fn with_doses(stays: Log, doses: &[Dose], levels: &[DoseLevels]) -> Log {
    if doses.is_empty() {
        return stays;
    }
    let visit = |(row, own): (usize, &Visit)| match own.action {
        Visit::NO_ACTION => *own,
        _ => Visit {
            action: doses::action(levels, doses.iter().map(|dose| dose.amounts[row])),
            ..*own
        },
    };
    let visits = stays.visits.iter().enumerate().map(visit).collect();
    stays.recoded(stays.states().clone(), doses::action_names(levels), visits)
}
