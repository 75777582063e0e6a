//! What was made of a cohort's measurements, for the reader to check.

use serde::Serialize;

use super::columns::{Dose, Feature, FeatureValues};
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
    /// Each feature.
    pub features: Vec<FeatureSummary>,
    /// Each dose.
    pub doses: Vec<DoseSummary>,
}

/// One feature.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FeatureSummary {
    /// Its name.
    pub name: String,
    /// Its lowest and highest value, unless it is a factor.
    pub range: Option<[f64; 2]>,
    /// Its number of levels, if it is a factor.
    pub levels: Option<usize>,
    /// The rows that took an earlier value of their stay.
    pub carried_forward: usize,
    /// The rows that had none to take, and took the median or the commonest level.
    pub imputed: usize,
}

impl FeatureSummary {
    /// `missing` is the number of rows that had no value before any was carried forward.
    pub(super) fn new(feature: &Feature, missing: usize) -> Self {
        let (range, levels) = match &feature.values {
            FeatureValues::Numbers(values) => {
                let widen = |[low, high]: [f64; 2], &value: &f64| [low.min(value), high.max(value)];
                (
                    Some(
                        values
                            .iter()
                            .fold([f64::INFINITY, f64::NEG_INFINITY], widen),
                    ),
                    None,
                )
            }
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
    /// The highest dose.
    pub highest: f64,
    /// The rows in which it was empty, and counted as none.
    pub empty: usize,
}

impl DoseSummary {
    pub(super) fn new(dose: &Dose, levels: &DoseLevels) -> Self {
        Self {
            levels: levels.clone(),
            highest: dose.amounts.iter().copied().fold(0.0, f64::max),
            empty: dose.amounts.iter().filter(|amount| amount.is_nan()).count(),
        }
    }
}
