//! A spreadsheet's row of totals, among the patients.

use rewardspan_message::Doubt;

use crate::error::Quoted;
use crate::{Faults, Labels, Lines};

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

/// Adds a fault for each of the `ids` that marks a summary of the other rows.
pub(crate) fn check_ids(name: &str, ids: &Labels, lines: &Lines, faults: &mut Faults) {
    for (code, id) in (0..).zip(ids.names.iter()) {
        if is_summary(id)
            && let Some(row) = ids.codes.iter().position(|&other| other == code)
        {
            faults.at(lines.of(row), doubt(name, id));
        }
    }
}

/// Without ids, a summary shows as a label that only the last row has.
pub(crate) fn check_last_row(name: &str, labels: &Labels, lines: &Lines, faults: &mut Faults) {
    if let Some(&row) = labels.first_rows().last()
        && row + 1 == labels.codes.len()
        && let Some(label) = labels.get(row).filter(|label| is_summary(label))
    {
        faults.at(lines.of(row), doubt(name, label));
    }
}

fn doubt(name: &str, label: &str) -> Doubt {
    Doubt::new(
        format!("`{name}` is {}", Quoted(label)),
        "The row looks like a summary and not a patient",
    )
    .way_out("Remove the row, or rename the patient")
}

fn is_summary(label: &str) -> bool {
    SUMMARIES
        .iter()
        .any(|word| word.eq_ignore_ascii_case(label.trim_end_matches(':')))
}
