//! The counts with which a trial is refused, until its plan says what its gaps mean.

use crate::{StageId, Unfillable};

/// Early ends and empty cells that the plan gives no meaning to.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Unexplained {
    /// All patients.
    pub patients: usize,
    /// Patients whose rows stop early, for no stated reason.
    pub early_ends: usize,
    /// Patients who dropped out.
    pub dropouts: usize,
    /// Patients with an empty cell that the model uses.
    pub incomplete: usize,
    /// Where those cells are.
    pub cells: Vec<EmptyCells>,
    /// A reward with empty cells that could be an event or a time, and so be censored.
    pub may_be_censored: Option<String>,
    /// Whether some of those cells are of a baseline feature, which the plan could fill.
    pub can_be_filled: bool,
    /// The features among them that the plan would fill and cannot.
    pub unfilled: Vec<(String, Unfillable)>,
}

/// The empty cells of one column at one stage.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct EmptyCells {
    /// The stage.
    pub stage: StageId,
    /// The column.
    pub column: String,
    /// How many cells are empty.
    pub patients: usize,
    /// The first patient with one.
    pub first: String,
}

impl std::fmt::Display for Unexplained {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let all = self.patients;
        let mut lines = Vec::new();
        if self.early_ends > 0 {
            lines.push(format!(
                "the rows of {} of {all} patients end early.",
                self.early_ends
            ));
        }
        if self.dropouts > 0 {
            lines.push(format!("{} of {all} patients dropped out.", self.dropouts));
        }
        if self.incomplete > 0 {
            lines.push(format!(
                "cells are missing for {} of {all} patients:",
                self.incomplete
            ));
            lines.extend(self.cells.iter().map(|cells| {
                let EmptyCells {
                    stage,
                    column,
                    patients,
                    first,
                } = cells;
                format!("  `{column}` at stage {stage}: {patients}, first for patient {first}")
            }));
        }
        let unfilled = self.unfilled.iter();
        lines.extend(unfilled.map(|(column, why)| format!("`{column}` is not filled: {why}.")));
        f.write_str(&lines.join("\n"))
    }
}
