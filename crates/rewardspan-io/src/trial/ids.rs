//! The column that names the patients.

use std::collections::HashSet;

use mdp_core::Progress;

use crate::error::Quoted;
use crate::{Error, Faults, Kind, Labels, Lines, Table};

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

/// How the name of a column of patients usually starts, and what may follow that.
const PATIENT_WORDS: [&str; 9] = [
    "patient",
    "pat",
    "pt",
    "p",
    "subject",
    "subj",
    "usubj",
    "participant",
    "person",
];
const ID_WORDS: [&str; 5] = ["", "id", "no", "num", "number"];
/// What a column of stages is usually called.
const STAGE_WORDS: [&str; 4] = ["stage", "visit", "period", "phase"];

/// Refuses a table without ids if a patient may have several of its rows: the options speak of
/// stages, a column seems to count them, or one that seems to name the patients repeats.
pub(super) fn check_rows_are_patients(
    table: &Table,
    is_staged: bool,
    progress: &Progress,
) -> Result<(), Error> {
    let refuse = |cause: &str| {
        Err(Error::invalid(
            table.name(),
            format_args!(
                "there is no column `id`, and {cause}. Name the column of patients with `--id-column COL`. If each row is a patient, add an `id` that numbers the rows"
            ),
        ))
    };
    if is_staged {
        return refuse("the options describe several stages");
    }
    for (column, name) in table.header() {
        let letters = name
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "");
        let names_patients = |start: &&str| {
            letters != "p"
                && letters
                    .strip_prefix(start)
                    .is_some_and(|rest| ID_WORDS.contains(&rest))
        };
        let is_stage = STAGE_WORDS.contains(&letters.as_str());
        if !is_stage && !PATIENT_WORDS.iter().any(names_patients) {
            continue;
        }
        let labels = table
            .read(&[(column, Kind::LabelsInAnyCase)], progress)?
            .take_labels(column);
        let starts = labels.names.iter().any(|label| matches!(label, "0" | "1"));
        if is_stage && starts && labels.names.len() > 1 {
            return refuse(&format!(
                "{} seems to count each patient's stages",
                Quoted(name)
            ));
        } else if !is_stage && labels.names.len() < labels.codes.len() {
            return refuse(&format!("some rows have the same {}", Quoted(name)));
        }
    }
    Ok(())
}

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
    check_no_summary(name, ids, lines, faults);
    lines.require_labels(name, ids, faults);
}

/// Adds a fault for each label that marks a summary of the other rows.
pub(super) fn check_no_summary(name: &str, ids: &Labels, lines: &Lines, faults: &mut Faults) {
    for (code, id) in (0..).zip(ids.names.iter()) {
        if is_summary(id)
            && let Some(row) = ids.codes.iter().position(|&other| other == code)
        {
            faults.at(lines.of(row), format_args!(
                "`{name}` is {}, which looks like a summary and not a patient. Remove the row, or rename the patient",
                Quoted(id)
            ));
        }
    }
}

pub(super) fn is_summary(label: &str) -> bool {
    SUMMARIES
        .iter()
        .any(|word| word.eq_ignore_ascii_case(label.trim_end_matches(':')))
}
