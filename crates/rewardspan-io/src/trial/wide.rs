//! A table with one row per patient.

use mdp_core::Progress;
use pwl_fqi::{Patients, Plan};

use super::columns::{Wanted, into_column, settle_names, settle_values};
use super::ids::{check_ids, check_no_summary, is_summary};
use super::{Layout, Records, Rows, Shape, Spec};
use crate::error::Quoted;
use crate::{Error, Kind, Labels, Lines, Source, Table, TableOptions, Values};

/// Reads a table with one row for each patient, as its spec describes it.
///
/// # Errors
/// When the table is wrong or ambiguous, or lacks a column.
pub fn read_wide(
    source: &Source,
    spec: Spec,
    options: &TableOptions,
    progress: &Progress,
) -> Result<Records, Error> {
    let Spec { id, mut plan, .. } = spec;
    let table = Table::open(
        source,
        options,
        &[
            id.as_deref().as_slice(),
            &Wanted::of_plan(&mut plan).names(),
        ]
        .concat(),
    )?;
    settle_names(&mut plan, &table)?;
    records(&table, id, plan, progress)
}

pub(super) fn records(
    table: &Table,
    id: Option<String>,
    mut plan: Plan,
    progress: &Progress,
) -> Result<Records, Error> {
    let (patients, (lines, numbers)) =
        read(table, id.as_deref(), &Wanted::of_plan(&mut plan), progress)?;
    settle_values(&mut plan, &numbers);
    let rows = Rows {
        ids: patients.ids().clone(),
        lines,
        by_stage: Vec::new(),
    };
    Ok(Records {
        plan,
        patients,
        layout: Layout {
            shape: Shape::Wide(id),
            numbers,
            codebook: Vec::new(),
        },
        rows,
    })
}

/// The patients, with their lines and the names of the columns that hold numbers.
pub(super) fn read(
    table: &Table,
    id: Option<&str>,
    wanted: &Wanted,
    progress: &Progress,
) -> Result<(Patients, (Lines, Vec<String>)), Error> {
    let mut read = wanted.read(table, id.map(|id| (id, Kind::Ids)).as_slice(), progress)?;
    let numbers = read.numbers();
    let mut patients = match (id, read.keys.pop()) {
        (Some(name), Some(Values::Labels(ids))) => {
            check_one_row_each(name, &ids, &read.data.lines)?;
            Patients::new(ids.names)
        }
        _ => {
            // Without ids, a summary shows as a label that only the last row has.
            let mut faults = read.data.lines.faults();
            for (name, values) in &read.columns {
                if let Values::Labels(labels) = values
                    && let Some(&row) = labels
                        .first_rows()
                        .last()
                        .filter(|&&row| row + 1 == labels.codes.len())
                    && labels.get(row).is_some_and(is_summary)
                {
                    check_no_summary(name, labels, &read.data.lines, &mut faults);
                }
            }
            faults.check()?;
            Patients::numbered(read.data.rows())
        }
    };
    for (name, values) in read.columns {
        patients = patients.with(&name, into_column(values));
    }
    Ok((patients, (read.data.lines, numbers)))
}

fn check_one_row_each(name: &str, ids: &Labels, lines: &Lines) -> Result<(), Error> {
    let mut faults = lines.faults();
    check_ids(name, ids, lines, &mut faults);
    let first_rows = ids.first_rows();
    for (row, &code) in ids.codes.iter().enumerate() {
        if let Some(&first) = first_rows.get(code as usize).filter(|&&first| first != row) {
            let (id, first) = (Quoted(&ids.names[code as usize]), lines.place(first));
            faults.at(lines.of(row), format_args!("patient {id} already has a row, on {first}. A wide table has one row per patient: remove or rename one"));
        }
    }
    faults.check()
}
