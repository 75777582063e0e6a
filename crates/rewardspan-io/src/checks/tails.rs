//! The lowest and the highest values of a column, with how often each occurs.

/// How many distinct values are kept at each end.
const KEPT: usize = 16;

/// A run of equal cells counts as this many at most before it counts again.
const LONGEST_RUN: usize = 20;

#[derive(Debug, Clone, Copy)]
pub(super) struct Tally {
    pub value: f64,
    pub first_row: usize,
    pub cells: usize,
    /// How often it follows another value.
    pub runs: usize,
}

impl Tally {
    /// About how many patients have it. One patient's value may fill a run of rows.
    pub fn occasions(&self) -> usize {
        self.runs.max(self.cells / LONGEST_RUN)
    }
}

pub(super) struct Tails {
    /// In ascending order. A column of many values lacks those in its middle.
    pub values: Vec<Tally>,
    /// How many cells are not missing.
    pub cells: usize,
    pub are_whole: bool,
}

impl Tails {
    pub fn of(numbers: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<Tally> = Vec::new();
        let (mut cells, mut are_whole, mut previous) = (0, true, f64::NAN);
        for (row, value) in numbers.enumerate().filter(|(_, value)| !value.is_nan()) {
            cells += 1;
            are_whole &= value == value as i64 as f64;
            let runs = usize::from(value != std::mem::replace(&mut previous, value));
            if values.len() == 2 * KEPT
                && values[KEPT - 1].value < value
                && value < values[KEPT].value
            {
                continue;
            }
            let place = values.partition_point(|tally| tally.value < value);
            if let Some(tally) = values.get_mut(place).filter(|tally| tally.value == value) {
                tally.cells += 1;
                tally.runs += runs;
                continue;
            }
            let tally = Tally {
                value,
                first_row: row,
                cells: 1,
                runs: 1,
            };
            values.insert(place, tally);
            if values.len() > 2 * KEPT {
                values.remove(KEPT);
            }
        }
        Self {
            values,
            cells,
            are_whole,
        }
    }
}
