//! Formulas that were never calculated.
//!
//! A library that writes a workbook cannot calculate. openpyxl stores a formula with no value, and
//! XlsxWriter stores it with a 0 and asks for the workbook to be calculated when it is opened.

use std::collections::BTreeMap;

use calamine::DataRef;

/// What the formulas of some columns hold.
pub(super) struct Formulas {
    awaits_calculation: bool,
    columns: BTreeMap<usize, Stored>,
}

#[derive(Default)]
struct Stored {
    first_empty: Option<usize>,
    first_zero: Option<usize>,
    has_other: bool,
}

impl Formulas {
    pub fn new(columns: &[usize], awaits_calculation: bool) -> Self {
        Self {
            awaits_calculation,
            columns: columns.iter().map(|&i| (i, Stored::default())).collect(),
        }
    }

    pub fn add(&mut self, line: usize, column: usize, value: &DataRef) {
        let Some(stored) = self.columns.get_mut(&column) else {
            return;
        };
        match value {
            DataRef::Empty => _ = stored.first_empty.get_or_insert(line),
            DataRef::Float(0.0) | DataRef::Int(0) => _ = stored.first_zero.get_or_insert(line),
            DataRef::DateTime(time) if time.as_f64() == 0.0 => {
                stored.first_zero.get_or_insert(line);
            }
            _ => stored.has_other = true,
        }
    }

    /// The column and the line of a formula that was never calculated, if there is one.
    pub fn uncalculated(&self) -> Option<(usize, usize)> {
        self.columns.iter().find_map(|(&column, stored)| {
            let all_zero =
                (stored.first_zero).filter(|_| self.awaits_calculation && !stored.has_other);
            Some((column, stored.first_empty.or(all_zero)?))
        })
    }
}

/// Whether the text of `xl/workbook.xml` says that the stored values of formulas are not current.
pub(super) fn awaits_calculation(workbook: &str) -> bool {
    let workbook = workbook.replace('\'', "\"");
    [
        "fullCalcOnLoad=\"1\"",
        "fullCalcOnLoad=\"true\"",
        "calcOnSave=\"0\"",
        "calcOnSave=\"false\"",
    ]
    .iter()
    .any(|setting| workbook.contains(setting))
}
