//! Each design's survival against γ.

use mdp_core::{Discount, Progress};
use serde::Serialize;

use super::{DesignAudit, compare, designs_by_name};
use crate::{Disagreement, Error, Model, Settings};

/// The designs at one γ.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AtDiscount {
    /// γ.
    pub gamma: Discount,
    /// Each design's figures. To save memory, their `solution` holds only its `actions`.
    #[serde(serialize_with = "designs_by_name")]
    pub designs: Vec<DesignAudit>,
    /// Where each two of them disagree.
    pub pairs: Vec<Disagreement>,
}

impl AtDiscount {
    /// Compares the designs with `discount` in place of that of `settings`.
    ///
    /// # Errors
    /// As for [`solve_designs`](crate::solve_designs).
    pub fn new(
        model: &Model,
        settings: &Settings,
        discount: Discount,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let (designs, pairs) = compare(
            model,
            &Settings {
                discount,
                ..settings.clone()
            },
            progress,
        )?;
        Ok(Self::of(discount, &designs, pairs))
    }

    pub(super) fn of(gamma: Discount, designs: &[DesignAudit], pairs: Vec<Disagreement>) -> Self {
        Self {
            gamma,
            designs: designs.iter().map(DesignAudit::figures).collect(),
            pairs,
        }
    }
}
