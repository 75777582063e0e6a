//! Where each patient's cells stand in a table.

use mdp_core::Names;
use rewardspan_message::Message;

use crate::{Error, Lines};

/// A patient has no row at this stage.
pub(super) const NO_ROW: u32 = u32::MAX;

pub(super) struct Rows {
    pub(super) ids: Names,
    pub(super) lines: Lines,
    /// In a long table, the row by stage and patient. A wide table has a row for each patient.
    pub(super) by_stage: Vec<Vec<u32>>,
}

impl Rows {
    /// A fault that the fit found, with the table's name and, where it has one, its line.
    pub(super) fn explain(&self, fault: &pwl_fqi::Error, message: Message) -> Error {
        let row = fault.place().and_then(|(id, stage)| {
            let patient = self.ids.iter().position(|other| other == id)?;
            let row = self
                .by_stage
                .get(stage - 1)
                .map_or(patient as u32, |rows| rows[patient]);
            (row != NO_ROW).then_some(row as usize)
        });
        let mut faults = self.lines.faults();
        match row {
            Some(row) => faults.at(self.lines.of(row), message),
            None => faults.add(message),
        }
        Error::Invalid(faults)
    }
}
