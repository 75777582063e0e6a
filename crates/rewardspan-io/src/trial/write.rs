//! Patients' records as a table.

use std::io;
use std::path::Path;

use pwl_fqi::{Column, Patients, StageId};

use crate::{Cell, Error, Outputs};

/// Writes `id`, `stage` and `columns`, with a row for every patient at each of `stages`.
///
/// # Errors
/// As [`Outputs::csv`], or when the patients lack one of the columns.
pub fn write_long(
    outputs: &mut Outputs,
    path: &Path,
    patients: &Patients,
    stages: usize,
    columns: &[&str],
) -> Result<(), Error> {
    write(outputs, path, patients, Some(stages), columns)
}

/// Writes `id` and `columns`, with a row for every patient.
///
/// # Errors
/// As [`write_long`].
pub fn write_wide(
    outputs: &mut Outputs,
    path: &Path,
    patients: &Patients,
    columns: &[&str],
) -> Result<(), Error> {
    write(outputs, path, patients, None, columns)
}

fn write(
    outputs: &mut Outputs,
    path: &Path,
    patients: &Patients,
    stages: Option<usize>,
    names: &[&str],
) -> Result<(), Error> {
    let header = [&["id"], stages.map(|_| "stage").as_slice(), names].concat();
    outputs.csv(path, &header, |csv| {
        let at_stage = |stage| {
            names
                .iter()
                .map(|name| patients.column(StageId::at(stage), name))
                .collect()
        };
        let columns: Result<Vec<Vec<&Column>>, _> =
            (0..stages.unwrap_or(1)).map(at_stage).collect();
        let columns = columns.map_err(io::Error::other)?;
        let mut row: Vec<Cell> = Vec::new();
        for (patient, id) in patients.ids().iter().enumerate() {
            for (stage, columns) in (1_usize..).zip(&columns) {
                row.clear();
                row.push(id.into());
                row.extend(stages.map(|_| Cell::from(stage)));
                row.extend(columns.iter().map(|column| match column {
                    Column::Numbers(numbers) => Cell::from(numbers[patient]),
                    Column::Labels(labels) => labels.get(patient).into(),
                }));
                csv.row(&row)?;
            }
        }
        Ok(())
    })
}
