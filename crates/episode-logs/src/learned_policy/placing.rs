//! New rows among a policy's states, and the rows that have no place there.

use crate::features::{Clustering, Feature};

/// Why a row gets no advice.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NoAdvice<'a> {
    /// Its state is empty, or the policy does not have it.
    UnknownState,
    /// It lacks most of the features, even with its stay's earlier values carried forward.
    LacksFeatures {
        /// How many it lacks.
        missing: usize,
        /// How many the policy has.
        features: usize,
    },
    /// One of its values is far outside those of the log.
    FarOutside {
        /// The first such feature.
        feature: &'a str,
        /// The row's value.
        value: f64,
        /// The log's first and 99th percentile.
        usual: [f64; 2],
    },
}

impl Clustering {
    /// Why the nearest centre says nothing of a row, if it does not. `features` are as for
    /// [`Clustering::states`].
    pub fn objection(&self, features: &[Feature], row: usize) -> Option<NoAdvice<'_>> {
        let missing = features
            .iter()
            .filter(|feature| feature.get(row).is_none())
            .count();
        if 2 * missing > features.len() {
            return Some(NoAdvice::LacksFeatures {
                missing,
                features: features.len(),
            });
        }
        self.scales
            .iter()
            .zip(features)
            .find_map(|((name, scale), feature)| {
                let value = feature.get(row)?;
                Some(NoAdvice::FarOutside {
                    feature: name,
                    value,
                    usual: scale.range_that_excludes(value)?,
                })
            })
    }
}
