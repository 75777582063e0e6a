//! The row of column names, below any title.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::batch::{Batch, Row};
use super::label::{canonical_name, folded};

/// How far down the header may be.
const SEARCHED_ROWS: usize = 50;

#[derive(Debug)]
pub(super) struct Header {
    /// One for each cell of a row, up to the last that has a name.
    pub names: Vec<String>,
    /// Rows on this line and above are not data.
    pub line: usize,
    /// How many of the expected names it has.
    pub matches: usize,
}

impl Header {
    pub fn given<'a>(names: impl Iterator<Item = &'a String>) -> Self {
        Self {
            names: names
                .map(|name| canonical_name(name).into_owned())
                .collect(),
            line: 0,
            matches: 0,
        }
    }

    /// The first row with the most expected names or, failing any, with the most cells.
    pub fn find(batch: &Batch, expected: &[&str], may_hide_row_names: bool) -> Option<Self> {
        let expected: HashSet<String> = expected.iter().map(|name| key(name)).collect();
        let rows: Vec<Row> = batch
            .rows
            .iter()
            .copied()
            .filter(|&row| !batch.is_blank(row))
            .take(2 * SEARCHED_ROWS)
            .collect();
        let score = |row: Row| {
            let keys: HashSet<String> = batch.cells(row).map(key).collect();
            match keys.intersection(&expected).count() {
                0 => (
                    0,
                    batch
                        .cells(row)
                        .filter(|cell| !cell.is_empty())
                        .count()
                        .min(3),
                ),
                matches => (matches, usize::from(!batch.cell(row, 0).starts_with('#'))),
            }
        };
        let scored = rows
            .iter()
            .take(SEARCHED_ROWS)
            .map(|&row| score(row))
            .enumerate();
        let (index, (matches, _)) = scored.min_by_key(|&(_, score)| Reverse(score))?;
        let row = rows[index];
        let mut names: Vec<String> = batch
            .cells(row)
            .map(|name| canonical_name(name).into_owned())
            .collect();
        if may_hide_row_names && have_row_names(batch, &rows[index + 1..], row.width) {
            names.insert(0, String::new());
        }
        names.truncate(names.iter().rposition(|name| !name.is_empty())? + 1);
        Some(Self {
            names,
            line: row.line,
            matches,
        })
    }

    /// Larger for the likelier of two readings of one file.
    pub fn fit(&self) -> (usize, usize) {
        (self.matches, self.names.len())
    }

    /// The columns that answer to `name`. Case and spacing count only where they tell two columns apart.
    pub fn matching(&self, name: &str) -> Vec<usize> {
        let alike = |simplify: fn(&str) -> String| -> Vec<usize> {
            let wanted = simplify(name);
            let is_wanted = |found: &str| !found.is_empty() && simplify(found) == wanted;
            (0..self.names.len())
                .filter(|&i| is_wanted(&self.names[i]))
                .collect()
        };
        let mut matches = [str::to_owned, folded, key].into_iter().map(alike);
        matches
            .find(|columns| !columns.is_empty())
            .unwrap_or_default()
    }
}

/// R's `write.table` starts each row with a distinct name, and gives that column no header cell.
fn have_row_names(batch: &Batch, rows: &[Row], width: usize) -> bool {
    let names: HashSet<&str> = rows.iter().map(|&row| batch.cell(row, 0)).collect();
    names.len() == rows.len()
        && rows.iter().all(|row| row.width == width + 1)
        && rows.iter().any(|&row| !batch.cell(row, width).is_empty())
}

/// `Next State`, `next.state` and `nextState` all give `nextstate`. NumPy starts a header with `#`.
fn key(name: &str) -> String {
    let mut key = folded(name.trim_start_matches('#'));
    key.retain(|c| !c.is_whitespace() && !matches!(c, '_' | '-' | '.'));
    key
}
