//! The order of a log's rows, and the check that none is missing.

use std::ops::Range;

use rewardspan_message::{Message, Remedy, message};

use super::endings::Fault;
use crate::{Labels, Lines};

/// Two intervals count as the same within this share, since hours such as 1/6 of a day are rounded.
const TOLERANCE: f64 = 1e-3;

fn close_gaps() -> Message {
    message!(
        "or pass {} to take each stay's rows as they follow one another",
        Remedy::switch("close_gaps")
    )
}

/// A table's rows, by stay and then by step.
pub(super) struct Order {
    rows: Vec<u32>,
    stays: Vec<Range<usize>>,
}

impl Order {
    /// `ids` has no missing cell. Rows with the same step keep the table's order.
    pub fn new(ids: &Labels, steps: &[f64]) -> Self {
        let mut sizes = vec![0; ids.names.len()];
        ids.codes.iter().for_each(|&stay| sizes[stay as usize] += 1);
        let mut total: usize = 0;
        let empty = |size| {
            total += size;
            total - size..total - size
        };
        let mut stays: Vec<Range<usize>> = sizes.into_iter().map(empty).collect();
        let mut rows = vec![0; steps.len()];
        for (row, &stay) in (0..).zip(&ids.codes) {
            let stay = &mut stays[stay as usize];
            rows[stay.end] = row;
            stay.end += 1;
        }
        for stay in &stays {
            rows[stay.clone()].sort_by(|&a, &b| steps[a as usize].total_cmp(&steps[b as usize]));
        }
        Self { rows, stays }
    }

    /// Each stay's rows, in the order of the ids' names.
    pub fn stays(&self) -> impl Iterator<Item = &[u32]> + Clone {
        self.stays.iter().map(|stay| &self.rows[stay.clone()])
    }
}

/// What the steps of every stay must look like.
pub(super) struct Spacing<'a> {
    steps: &'a [f64],
    /// Whether the steps are dates or times, in seconds.
    are_times: bool,
    /// From one row to the next, or `None` if any interval will do.
    interval: Option<f64>,
    /// The step at which every stay starts, and one that does.
    origin: Option<(f64, &'a str)>,
}

impl<'a> Spacing<'a> {
    /// Any order without repeats.
    pub fn any(steps: &'a [f64], are_times: bool) -> Self {
        Self {
            steps,
            are_times,
            interval: None,
            origin: None,
        }
    }

    /// Even steps, as far apart as most rows are. Steps that are counted must all start at the same
    /// one, and so must hours if most do. Clock times may start anywhere.
    pub fn even(steps: &'a [f64], are_times: bool, order: &Order, ids: &'a Labels) -> Self {
        let step = |row: u32| steps[row as usize];
        let intervals = || {
            order
                .stays()
                .flat_map(|stay| stay.windows(2))
                .map(|two| step(two[1]) - step(two[0]))
        };
        let mut intervals: Vec<f64> = intervals().filter(|&interval| interval > 0.0).collect();
        let middle = intervals.len().saturating_sub(1) / 2;
        let interval = match intervals.contains(&1.0) {
            false if !intervals.is_empty() => {
                *intervals.select_nth_unstable_by(middle, f64::total_cmp).1
            }
            _ => 1.0,
        };
        let starts = order
            .stays()
            .map(|stay| step(stay[0]))
            .zip(ids.names.iter());
        let earliest = starts.clone().min_by(|a, b| a.0.total_cmp(&b.0));
        let is_usual = |&(first, _): &(f64, &str)| {
            !are_times
                && (interval == 1.0
                    || 2 * starts.clone().filter(|start| start.0 == first).count()
                        >= ids.names.len())
        };
        Self {
            steps,
            are_times,
            interval: Some(interval),
            origin: earliest.filter(is_usual),
        }
    }

    pub fn check(&self, stay: &[u32], lines: &Lines) -> Result<(), Fault> {
        let first = stay[0] as usize;
        if let Some((usual, other)) = self.origin.filter(|&(usual, _)| self.steps[first] != usual) {
            let step = self.steps[first];
            return Err((
                first,
                message!(
                    "starts at step {step}, but stay `{other}` starts at {usual}. Add its missing rows, {}",
                    close_gaps()
                ),
            ));
        }
        for two in stay.windows(2) {
            let (before, row) = (two[0] as usize, two[1] as usize);
            let (earlier, step) = (self.steps[before], self.steps[row]);
            if step == earlier {
                let what = if self.are_times {
                    "the time".to_owned()
                } else {
                    format!("step {step}")
                };
                let place = lines.place(before);
                return Err((
                    row,
                    message!(
                        "repeats {what} of {place}. Keep one row, or give each stay its own id"
                    ),
                ));
            }
            let is_uneven =
                |interval: &f64| (step - earlier - interval).abs() > TOLERANCE * interval;
            if let Some(interval) = self.interval.filter(is_uneven) {
                return Err((
                    row,
                    message!("{}, {}", self.gap(earlier, step, interval), close_gaps()),
                ));
            }
        }
        Ok(())
    }

    fn gap(&self, earlier: f64, step: f64, interval: f64) -> String {
        if self.are_times {
            let [found, usual] =
                [step - earlier, interval].map(|seconds| (seconds / 3.6).round() / 1000.0);
            format!(
                "comes {found} hours after its previous row, where steps are {usual} hours apart. Give it a row for each step"
            )
        } else if step - earlier > interval {
            format!(
                "is missing step {}: it goes from {earlier} to {step}. Add the row",
                earlier + interval
            )
        } else {
            format!(
                "goes from step {earlier} to {step}, where steps are {interval} apart. Correct the step"
            )
        }
    }
}
