//! The analysed patients who face one decision.

use super::counts::ArmCounts;
use super::eligibility::Eligibility;
use super::encoding::Encoding;
use crate::engine::Rows;
use crate::engine::regression::logistic::Logistic;
use crate::plan::patients::Synonyms;

/// In place of an arm, where a rule or a regime gives none.
pub(crate) const NO_ARM: u8 = u8::MAX;

pub(crate) struct Stage {
    pub(crate) arms: Vec<String>,
    /// The other words for them, such as their codes in a labelled file.
    pub(crate) synonyms: Synonyms,
    pub(crate) eligibility: Eligibility,
    pub(crate) encoding: Encoding,
    /// The randomisation chance of each visit's arm, if the plan names a column.
    pub(crate) chances: Option<Vec<f64>>,
    /// The model of the arm received, if the arms were not randomised.
    pub(super) propensity: Option<Propensity>,
    /// Each visit's [group](super::eligibility::Groups), unless no rule closes any arm.
    pub(super) groups: Option<Vec<u32>>,
    /// The arm that each of the plan's treatment rules gives each visit.
    pub(crate) rules: Vec<Vec<u8>>,
    pub(crate) counts: ArmCounts,
    /// The same patients as the engine takes them, with scaled regressors and rewards.
    pub(crate) rows: Rows,
}

/// The data of one stage's model of the arm received, kept so that a fold or a resample can refit it.
pub(super) struct Propensity {
    pub(super) encoding: Encoding,
    /// The regressors, for the same patients as the stage's rows.
    pub(super) x: Vec<f64>,
    /// Those rows' weights in the trial itself, and the fit with them, which many estimates need.
    pub(super) own: Option<(Vec<f64>, Logistic)>,
}

impl Stage {
    pub(crate) fn group(&self, row: usize) -> u32 {
        self.groups.as_ref().map_or(0, |groups| groups[row])
    }

    pub(crate) fn group_count(&self) -> usize {
        self.groups
            .iter()
            .flatten()
            .max()
            .map_or(1, |&last| last as usize + 1)
    }
}

/// The scaled rewards up to a patient's next decision, and where that is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Onward<'a> {
    /// By outcome.
    pub(crate) rewards: &'a [f64],
    pub(super) next: Next,
}

/// The stage and the row of a visit, if there is one.
pub(super) type Next = Option<(u8, u32)>;

impl Onward<'_> {
    /// The stage and the row of the next visit.
    pub(crate) fn next(&self) -> Option<(usize, usize)> {
        self.next.map(|(stage, row)| (stage.into(), row as usize))
    }
}
