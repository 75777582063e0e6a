//! The column that names the patients.

use std::collections::HashSet;

use crate::error::Quoted;
use crate::{Error, Faults, Labels, Lines, Table};

/// What a spreadsheet's summary row has in place of an id.
const SUMMARIES: [&str; 7] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "mean",
    "average",
];

/// `id`, if the table has that column. Rows may go by their numbers only if every column is
/// `known`: any other might hold the ids, and advice would then go to the wrong patients.
pub(super) fn id_column<'a>(
    table: &Table,
    id: &'a str,
    known: &[&str],
) -> Result<Option<&'a str>, Error> {
    if table.find(id)?.is_some() {
        return Ok(Some(id));
    }
    let known = known.iter().filter_map(|name| table.find(name).transpose());
    let known: HashSet<_> = known.collect::<Result<_, _>>()?;
    match table.header().find(|(column, _)| !known.contains(column)) {
        None => Ok(None),
        Some((_, other)) => Err(Error::invalid(
            table.name(),
            format_args!(
                "there is no column `{id}`, and the model does not use {}. If that holds the ids, rename it. To number the patients by row, keep only the model's columns",
                Quoted(other)
            ),
        )),
    }
}

/// Adds a fault for each row that has no id, or is a summary of the others.
pub(super) fn check_ids(name: &str, ids: &Labels, lines: &Lines, faults: &mut Faults) {
    for (code, id) in (0..).zip(ids.names.iter()) {
        let is_it = |word: &&str| word.eq_ignore_ascii_case(id.trim_end_matches(':'));
        if SUMMARIES.iter().any(is_it)
            && let Some(row) = ids.codes.iter().position(|&other| other == code)
        {
            faults.at(lines.of(row), format_args!(
                "`{name}` is {}, which looks like a summary and not a patient. Remove the row, or rename the patient",
                Quoted(id)
            ));
        }
    }
    lines.require_labels(name, ids, faults);
}
