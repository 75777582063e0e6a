//! A table with one row per patient.

use mdp_core::Progress;
use pwl_fqi::{Patients, Plan};

use super::columns::{Read, Wanted, into_column, settle_names, settle_values};
use super::{Records, Rows, Shape, Spec, clusters};
use crate::checks::{imputations, summary_rows};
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
    imputations::check_names(&table, progress)?;
    settle_names(&mut plan, &table)?;
    records(&table, id, plan, progress)
}

pub(super) fn records(
    table: &Table,
    id: Option<String>,
    mut plan: Plan,
    progress: &Progress,
) -> Result<Records, Error> {
    let key = id.as_deref().map(|id| (id, Kind::Ids));
    let read = Wanted::of_plan(&mut plan).read(table, key.as_slice(), progress)?;
    if id.is_none() {
        imputations::check_blocks(table, &read.columns, read.data.rows(), progress)?;
    }
    clusters::check(
        table,
        &plan,
        &read,
        id.as_deref().as_slice(),
        0..read.data.rows(),
    )?;
    let layout = read.layout(Shape::Wide(id.clone()), &plan);
    settle_values(&mut plan, &layout.numbers);
    let (patients, lines) = patients(read, id.as_deref())?;
    let rows = Rows {
        ids: patients.ids().clone(),
        lines,
        by_stage: Vec::new(),
    };
    Ok(Records {
        plan,
        patients,
        layout,
        rows,
    })
}

/// The patients in the columns that were read, with their lines.
pub(super) fn patients(mut read: Read, id: Option<&str>) -> Result<(Patients, Lines), Error> {
    let patients = match (id, read.keys.pop()) {
        (Some(name), Some(Values::Labels(ids))) => {
            check_one_row_each(name, &ids, &read.data.lines)?;
            Patients::new(ids.names)
        }
        _ => {
            let mut faults = read.data.lines.faults();
            for (name, values) in &read.columns {
                if let Values::Labels(labels) = values {
                    summary_rows::check_last_row(name, labels, &read.data.lines, &mut faults);
                }
            }
            faults.check()?;
            Patients::numbered(read.data.rows())
        }
    };
    let mut patients = read.give_synonyms(patients);
    for (name, values) in read.columns {
        patients = patients.with(&name, into_column(values));
    }
    Ok((patients, read.data.lines))
}

fn check_one_row_each(name: &str, ids: &Labels, lines: &Lines) -> Result<(), Error> {
    let mut faults = lines.faults();
    summary_rows::check_ids(name, ids, lines, &mut faults);
    lines.require_labels(name, ids, &mut faults);
    let first_rows = ids.first_rows();
    for (row, &code) in ids.codes.iter().enumerate() {
        if let Some(&first) = first_rows.get(code as usize).filter(|&&first| first != row) {
            let (id, first) = (Quoted(&ids.names[code as usize]), lines.place(first));
            faults.at(lines.of(row), format_args!("patient {id} already has a row, on {first}. A wide table has one row per patient: remove or rename one"));
        }
    }
    faults.check()
}
