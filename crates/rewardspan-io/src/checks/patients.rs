//! Whether the rows of a table without ids can be taken for its patients.

use std::collections::HashSet;

use mdp_core::Progress;
use rewardspan_message::{Doubt, Remedy, message};

use crate::error::Quoted;
use crate::{Error, Kind, Table};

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
pub(crate) fn check_rows_are_patients(
    table: &Table,
    is_staged: bool,
    progress: &Progress,
) -> Result<(), Error> {
    let refuse = |cause: &str| {
        let doubt = Doubt::new(
            format!("there is no column `id`, and {cause}"),
            "A patient may have several rows",
        )
        .way_out(message!(
            "Name the column of patients with {}",
            Remedy::word("id_column", "COL")
        ))
        .way_out("If each row is a patient, add an `id` that numbers the rows");
        Err(Error::invalid(table.name(), doubt))
    };
    if is_staged {
        return refuse("the options describe several stages");
    }
    for (column, name) in table.header() {
        let letters = letters(name);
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
            .read(&[(column, Kind::Codes)], progress)?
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
pub(crate) fn id_column<'a>(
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
        Some((_, other)) => {
            let doubt = Doubt::new(
                format!(
                    "there is no column `{id}`, and the model does not use {}",
                    Quoted(other)
                ),
                "That column may hold the ids",
            )
            .way_out("If it does, rename it")
            .way_out("To number the patients by row, keep only the model's columns");
            Err(Error::invalid(table.name(), doubt))
        }
    }
}

/// A column's name in lower case, with only its letters and digits.
pub(super) fn letters(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}
