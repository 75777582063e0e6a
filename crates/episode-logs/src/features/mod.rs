//! States from features and actions from doses, as in Komorowski et al. (2018).
//!
//! Medians, scales, centres and cut points are all learned from rows, so each fold and each resample
//! learns its own [`Discretisation`] from its own patients.

mod clustering;
mod columns;
mod disclosure;
mod doses;
mod kmeans;
mod limits;
mod scale;
mod summary;

use mdp_core::{Names, Progress, Stopped};
use rand::SeedableRng;
use rand_pcg::Pcg64;

pub use self::clustering::Clustering;
use self::clustering::Training;
pub use self::columns::{Dose, Feature, FeatureValues};
pub use self::disclosure::FEWEST_PATIENTS;
pub use self::doses::DoseLevels;
use self::limits::{check_doses, check_feature};
pub use self::scale::Scale;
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
    stays: Log,
    features: Vec<Feature>,
    doses: Vec<Dose>,
    clusters: usize,
    clusters_by_default: bool,
    feature_summaries: Vec<FeatureSummary>,
    /// The stays, in an order that does not depend on the one in which they came.
    order: Vec<usize>,
    /// The patient of each row.
    patients: Vec<u32>,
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
        Ok(Self {
            order: stays.stays_by_patient(),
            patients,
            stays,
            features,
            doses,
            clusters,
            clusters_by_default,
            feature_summaries,
        })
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
        let doses = self.doses.iter().zip(&learned.doses);
        CohortSummary {
            clusters: states.map(|_| self.clusters),
            clusters_by_default: self.clusters_by_default,
            states,
            features: self.feature_summaries.clone(),
            doses: doses
                .map(|(dose, levels)| DoseSummary::new(dose, levels, &self.patients))
                .collect(),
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

    /// All the stays, in the states and actions that were `learned` from some of them.
    pub fn apply(&self, learned: &Discretisation) -> Log {
        let states = learned
            .clustering
            .as_ref()
            .map(|clustering| clustering.states(&self.features));
        self.log(learned, states.as_deref())
    }

    /// Learns from each patient as many times as `copies` says, and applies that to all.
    pub(crate) fn learn(
        &self,
        copies: &[u32],
        seed: u64,
        progress: &Progress,
    ) -> Result<(Discretisation, Log), Stopped> {
        let _span = tracing::debug_span!("discretise").entered();
        let mut rows = Vec::new();
        for &stay in &self.order {
            let patient = self.stays.patient(stay);
            for _ in 0..copies[patient] {
                rows.extend(self.stays.rows(stay).map(|row| row as u32));
            }
        }
        let training = Training {
            rows,
            patients: &self.patients,
        };
        let doses = self
            .doses
            .iter()
            .map(|dose| DoseLevels::learn(dose, &training.rows, &self.patients))
            .collect();
        let rng = &mut Pcg64::seed_from_u64(seed);
        let (clustering, states) = (!self.features.is_empty() && !training.rows.is_empty())
            .then(|| Clustering::learn(&self.features, &training, self.clusters, rng, progress))
            .transpose()?
            .unzip();
        let learned = Discretisation { clustering, doses };
        let log = self.log(&learned, states.as_deref());
        Ok((learned, log))
    }

    fn log(&self, learned: &Discretisation, states: Option<&[u32]>) -> Log {
        let visit = |(row, own): (usize, &Visit)| Visit {
            state: states.map_or(own.state, |states| states[row]),
            action: match own.action {
                own if own == Visit::NO_ACTION || self.doses.is_empty() => own,
                _ => learned.action(self.doses.iter().map(|dose| dose.amounts[row])),
            },
        };
        let state_names: Names = match &learned.clustering {
            Some(clustering) => (1..=clustering.centres.len())
                .map(|state| state.to_string())
                .collect(),
            None => self.stays.states().clone(),
        };
        let action_names = match &learned.doses[..] {
            [] => self.stays.actions().clone(),
            doses => doses::action_names(doses),
        };
        let visits = self.stays.visits.iter().enumerate().map(visit).collect();
        self.stays.recoded(state_names, action_names, visits)
    }
}
