//! Patients who are not independent: the children of a village, or a pair of eyes.

use serde::Serialize;

use crate::{Error, Patients, Plan, limits};

/// The clusters of a trial whose plan names them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ClusterSummary {
    /// The column.
    pub column: String,
    /// How many there are.
    pub clusters: usize,
    /// The patients in the smallest.
    pub smallest: usize,
    /// The patients in the largest.
    pub largest: usize,
}

pub(crate) struct Clusters {
    /// By patient. Clusters are numbered in the order of their names.
    of_patient: Vec<u32>,
    /// Each cluster's patients, in the order of their ids.
    members: Vec<Vec<u32>>,
}

impl Clusters {
    /// In a long table, a patient's first row gives their cluster.
    pub(super) fn read(plan: &Plan, patients: &Patients) -> Result<Option<Self>, Error> {
        let Some(column) = &plan.cluster else {
            return Ok(None);
        };
        let (labels, ids) = (patients.labels(0, column)?, patients.ids());
        let names = labels.levels(0..ids.len());
        if names.len() < 2 * limits::CLUSTERS {
            let (column, clusters) = (column.clone(), names.len());
            return Err(Error::FewClusters { column, clusters });
        }
        let (places, mut members) = (labels.places(&names), vec![Vec::new(); names.len()]);
        let mut of_patient = Vec::with_capacity(ids.len());
        for patient in 0..ids.len() {
            let cluster = labels.code(patient).and_then(|code| places[code]);
            let cluster = cluster.ok_or_else(|| Error::NoCluster {
                id: patients.id(patient),
                column: column.clone(),
            })?;
            members[cluster].push(patient as u32);
            of_patient.push(cluster as u32);
        }
        for own in &mut members {
            own.sort_by_key(|&patient| &ids[patient as usize]);
        }
        Ok(Some(Self {
            of_patient,
            members,
        }))
    }

    pub(crate) fn count(&self) -> usize {
        self.members.len()
    }

    pub(crate) fn of(&self, patient: usize) -> usize {
        self.of_patient[patient] as usize
    }

    /// One patient stands for each cluster in a test that needs independent patients. Their place
    /// in it changes from one cluster to the next, since the first row may always be the treated eye.
    pub(super) fn is_representative(&self, patient: usize) -> bool {
        let (cluster, members) = (self.of(patient), &self.members[self.of(patient)]);
        members[cluster % members.len()] as usize == patient
    }

    pub(super) fn summary(&self, column: &str) -> ClusterSummary {
        let sizes = || self.members.iter().map(Vec::len);
        ClusterSummary {
            column: column.to_owned(),
            clusters: self.count(),
            smallest: sizes().min().unwrap_or_default(),
            largest: sizes().max().unwrap_or_default(),
        }
    }
}
