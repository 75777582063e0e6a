//! What was made of a cohort's measurements, for the reader to check.

use serde::Serialize;

use super::columns::{Dose, Feature, FeatureValues};
use super::disclosure::extremes;
use super::doses::DoseLevels;

/// How measurements became states and actions.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CohortSummary {
    /// The centres that k-means was asked for, if states were made from features.
    pub clusters: Option<usize>,
    /// Whether that number is the default for this many stays.
    pub clusters_by_default: bool,
    /// The centres that were kept, since they have five patients.
    pub states: Option<usize>,
    /// Each feature, whether it made the states or was only adjusted for.
    pub features: Vec<FeatureSummary>,
    /// Each dose.
    pub doses: Vec<DoseSummary>,
}

/// One feature. One that under five patients have is left out, and has no range and no levels.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FeatureSummary {
    /// Its name.
    pub name: String,
    /// The lowest and the highest value that five patients reach, to two digits, unless it is a factor.
    pub range: Option<[f64; 2]>,
    /// Its number of levels, if it is a factor.
    pub levels: Option<usize>,
    /// The rows that took an earlier value of their stay.
    pub carried_forward: usize,
    /// The rows that had none to take, and took the median or the commonest level.
    pub imputed: usize,
}

impl FeatureSummary {
    /// Whether too few patients have it for it to be used.
    pub fn is_left_out(&self) -> bool {
        self.range.is_none() && self.levels.is_none()
    }

    /// `missing` is the number of rows that had no value before any was carried forward.
    pub(super) fn new(feature: &Feature, missing: usize, patients: &[u32]) -> Self {
        let measured = (patients.iter().enumerate())
            .filter_map(|(row, &patient)| Some((feature.get(row)?, patient)));
        let Some(range) = extremes(measured) else {
            return Self {
                name: feature.name.clone(),
                range: None,
                levels: None,
                carried_forward: 0,
                imputed: feature.rows(),
            };
        };
        let (range, levels) = match &feature.values {
            FeatureValues::Numbers(_) => (Some(range), None),
            FeatureValues::Levels { names, .. } => (None, Some(names.len())),
        };
        let imputed = feature.missing();
        Self {
            name: feature.name.clone(),
            range,
            levels,
            carried_forward: missing - imputed,
            imputed,
        }
    }
}

/// One dose.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DoseSummary {
    /// Its name and its cut points, from all patients.
    #[serde(flatten)]
    pub levels: DoseLevels,
    /// The highest dose that five patients reach, to two digits, if five had any.
    pub highest: Option<f64>,
    /// The rows in which it was empty, and counted as none.
    pub empty: usize,
}

impl DoseSummary {
    pub(super) fn new(dose: &Dose, levels: &DoseLevels, patients: &[u32]) -> Self {
        let amounts = dose.amounts.iter().copied().zip(patients.iter().copied());
        Self {
            levels: levels.clone(),
            highest: extremes(amounts.filter(|&(amount, _)| amount > 0.0))
                .map(|[_, highest]| highest),
            empty: dose.amounts.iter().filter(|amount| amount.is_nan()).count(),
        }
    }
}
