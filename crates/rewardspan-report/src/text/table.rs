//! A table of formatted cells, for a terminal or a page.

use std::fmt::{self, Display};

use comfy_table::{CellAlignment, ContentLineStyle, LineStyle, TableStyle};

use crate::wording::harmless;

/// Rows of cells under a header. A column of numbers is aligned right, and any other left.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
    pub(crate) is_sortable: bool,
}

impl Table {
    /// A table with these column titles and no rows.
    pub fn new(header: impl IntoIterator<Item: Display>) -> Self {
        Self {
            header: strings(header),
            rows: Vec::new(),
            is_sortable: false,
        }
    }

    /// Lets a page's reader sort the rows by any column.
    pub(crate) fn sortable(mut self) -> Self {
        self.is_sortable = true;
        self
    }

    /// Adds a row. Cells that are left off its end are empty.
    pub fn row(&mut self, cells: impl IntoIterator<Item: Display>) -> &mut Self {
        let mut row = strings(cells);
        debug_assert!(row.len() <= self.header.len(), "a cell has no column");
        row.resize(self.header.len(), String::new());
        self.rows.push(row);
        self
    }

    /// Whether most of a column's filled cells are numbers. The rest may be words like `withheld`.
    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        // The first column names the rows, and a name may start with a number, as a dose does.
        let is_word = |word: &str| word != "to" && word.starts_with(char::is_alphabetic);
        let is_name = |cell: &str| column == 0 && cell.split(' ').any(is_word);
        let filled = self.rows.iter().map(|row| &row[column]);
        let (numbers, words): (Vec<_>, Vec<_>) = filled
            .filter(|cell| !cell.is_empty())
            .partition(|cell| leading_number(cell).is_some() && !is_name(cell));
        !numbers.is_empty() && numbers.len() >= words.len()
    }
}

/// The number that a formatted cell starts with, as in `1,290`, `86.8%` or `0.82 ± 0.01`.
pub(crate) fn leading_number(cell: &str) -> Option<f64> {
    let word = cell.split(' ').next().filter(|word| !word.ends_with(','))?;
    let word = word.trim_matches(['%', '<', '>']);
    word.replace(',', "").replace('∞', "inf").parse().ok()
}

fn strings(cells: impl IntoIterator<Item: Display>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RULED_HEADER: TableStyle = TableStyle::new()
            .header_lines(ContentLineStyle::none().junction(' '))
            .header_separator(LineStyle::none().fill('─').junction('─'))
            .content_lines(ContentLineStyle::none().junction(' '));
        let cells = |row: &[String]| strings(row.iter().map(|cell| harmless(cell)));
        let mut table = comfy_table::Table::new();
        table
            .load_style(RULED_HEADER)
            .set_header(cells(&self.header))
            .add_rows(self.rows.iter().map(|row| cells(row)));
        for (i, column) in table.column_iter_mut().enumerate() {
            column.set_padding((u16::from(i > 0), 0));
            if self.is_numeric(i) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        f.write_str(&table.trim_fmt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dose_is_a_name() {
        let mut table = Table::new(["arm", "effect"]);
        table.row(["0.2 mg estrogen", "1 to 2"]);
        assert_eq!([0, 1].map(|i| table.is_numeric(i)), [false, true]);
    }

    #[test]
    fn numbers_align_right_and_names_left_by_their_width_on_screen() {
        let mut table = Table::new(["arm", "patients"]);
        table.row(["薬", "1,290"]).row(["a\tb", "7"]);
        let expected = [
            "arm   patients",
            "──────────────",
            "薬       1,290",
            r"a\tb         7",
        ];
        assert_eq!(table.to_string(), expected.join("\n"));
    }
}
