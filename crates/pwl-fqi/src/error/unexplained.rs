//! The counts with which a trial is refused, until its plan says what its gaps mean.

/// Early ends and empty cells that the plan gives no meaning to.
#[derive(Debug, Clone, Default, PartialEq)]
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
}

/// The empty cells of one column at one stage.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct EmptyCells {
    /// The stage, from 1.
    pub stage: usize,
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
                "the rows of {} of {all} patients end early. Say what that means: `--early-end \
                 finished` (no further reward) or `--early-end dropout` (an unknown future); in \
                 a spec, `early_end`.",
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
        if self.dropouts + self.incomplete > 0 {
            lines.push(
                "Say what to do: `--missing drop` (leave them out) or `--missing weight` (weight \
                 the rest by their inverse chance of being observed); in a spec, `missing`."
                    .to_owned(),
            );
        }
        f.write_str(&lines.join("\n"))
    }
}
