//! Rows in any order to stays, each checked as a whole.

use std::ops::Range;

use episode_logs::{Log, Stay, Visit};
use mdp_core::Outcome;

use super::Rows;
use super::endings::Ending;
use crate::{Error, Labels};

/// A row, and what is wrong with its stay there.
type Fault = (usize, String);

/// The stay with the earliest first step, and that step.
#[derive(Clone, Copy)]
struct Origin<'a> {
    stay: &'a str,
    step: f64,
}

pub(super) fn gather(rows: Rows, input: &str) -> Result<Log, Error> {
    let (order, stays) = sorted(&rows);
    let earliest = (0..order.len())
        .min_by(|&a, &b| rows.step[a].total_cmp(&rows.step[b]))
        .unwrap_or(0);
    let origin = Origin {
        stay: rows.id.get(earliest).unwrap_or_default(),
        step: rows.step[earliest],
    };
    let mut faults = rows.lines.faults();
    let (mut visits, mut checked) = (
        Vec::with_capacity(order.len()),
        Vec::with_capacity(stays.len()),
    );
    for (id, range) in rows.id.names.iter().zip(stays) {
        let stay = &order[range];
        match rows.check_stay(stay, origin) {
            Err((row, fault)) => faults.at(rows.lines.of(row), format_args!("stay `{id}` {fault}")),
            Ok((kept, outcome)) => {
                let first = visits.len();
                visits.extend(kept.iter().map(|&row| rows.visit(row as usize)));
                let patient = rows
                    .patient
                    .as_ref()
                    .and_then(|patient| patient.get(stay[0] as usize));
                checked.push((first..visits.len(), patient.unwrap_or(id), outcome));
            }
        }
    }
    faults.check()?;
    // The log copies the visits, so the rows make room first.
    drop((
        order,
        rows.step,
        rows.id.codes,
        rows.state.codes,
        rows.action.codes,
    ));
    let stays = rows
        .id
        .names
        .iter()
        .zip(checked)
        .map(|(id, (range, patient, outcome))| Stay {
            id,
            patient,
            visits: &visits[range],
            outcome,
        });
    Log::new(&rows.state.names, &rows.action.names, stays)
        .map_err(|fault| Error::invalid(input, fault))
}

/// The rows by stay and step, and each stay's part of that list.
fn sorted(rows: &Rows) -> (Vec<u32>, Vec<Range<usize>>) {
    let mut sizes = vec![0; rows.id.names.len()];
    rows.id
        .codes
        .iter()
        .for_each(|&stay| sizes[stay as usize] += 1);
    let mut total: usize = 0;
    let empty = |size| {
        total += size;
        total - size..total - size
    };
    let mut stays: Vec<Range<usize>> = sizes.into_iter().map(empty).collect();
    let mut order = vec![0; rows.step.len()];
    for (row, &stay) in (0..).zip(&rows.id.codes) {
        let stay = &mut stays[stay as usize];
        order[stay.end] = row;
        stay.end += 1;
    }
    for stay in &stays {
        order[stay.clone()]
            .sort_by(|&a, &b| rows.step[a as usize].total_cmp(&rows.step[b as usize]));
    }
    (order, stays)
}

impl Rows {
    fn visit(&self, row: usize) -> Visit {
        let action = self
            .action
            .get(row)
            .map_or(Visit::NO_ACTION, |_| self.action.codes[row]);
        Visit {
            state: self.state.codes[row],
            action,
        }
    }

    /// The rows of a stay that are visits, and its outcome.
    fn check_stay<'a>(
        &self,
        stay: &'a [u32],
        origin: Origin,
    ) -> Result<(&'a [u32], Option<Outcome>), Fault> {
        self.check_steps(stay, origin)?;
        self.check_patient(stay)?;
        let outcome = self.outcome(stay)?;
        let last = stay[stay.len() - 1] as usize;
        // Some logs give the ending a row of its own, which has no action and no live state.
        let names_the_end =
            |state: &str| outcome.is_some_and(|outcome| outcome.name().eq_ignore_ascii_case(state));
        let only_ends = stay.len() > 1
            && self.action.get(last).is_none()
            && self.state.get(last).is_none_or(names_the_end);
        let kept = &stay[..stay.len() - usize::from(only_ends)];
        for row in kept.iter().map(|&row| row as usize) {
            if self.state.codes[row] == Labels::MISSING {
                return Err((row, "has no state here. Fill it in".to_owned()));
            } else if self.action.codes[row] == Labels::MISSING
                && (row != last || outcome.is_some())
            {
                let fault = "has no action here, which only a censored stay's last row may lack. Fill it in, with a name such as `none` for no treatment";
                return Err((row, fault.to_owned()));
            }
        }
        Ok((kept, outcome))
    }

    fn check_steps(&self, stay: &[u32], origin: Origin) -> Result<(), Fault> {
        let first = stay[0] as usize;
        if self.step[first] != origin.step {
            let (step, other, usual) = (self.step[first], origin.stay, origin.step);
            let fault = format!(
                "starts at step {step}, but stay `{other}` starts at {usual}. Add its missing rows, or number every stay from the same step"
            );
            return Err((first, fault));
        }
        for two in stay.windows(2) {
            let (before, row) = (two[0] as usize, two[1] as usize);
            let (earlier, step) = (self.step[before], self.step[row]);
            let expected = earlier + 1.0;
            if step == earlier {
                let place = self.lines.place(before);
                let fault = format!(
                    "repeats step {step} of {place}. Keep one row, or give each stay its own id"
                );
                return Err((row, fault));
            } else if step != expected {
                let fault = format!(
                    "is missing step {expected}: it goes from {earlier} to {step}. Add the row, or number the steps without gaps"
                );
                return Err((row, fault));
            }
        }
        Ok(())
    }

    fn check_patient(&self, stay: &[u32]) -> Result<(), Fault> {
        let Some(patient) = &self.patient else {
            return Ok(());
        };
        let first = stay[0] as usize;
        match stay
            .iter()
            .map(|&row| row as usize)
            .find(|&row| patient.codes[row] != patient.codes[first])
        {
            Some(row) => Err((
                row,
                format!(
                    "has another patient here than on {}. Give each stay its own id",
                    self.lines.place(first)
                ),
            )),
            None => Ok(()),
        }
    }

    /// The outcome stands in the last row. Earlier rows may be empty or repeat it.
    fn outcome(&self, stay: &[u32]) -> Result<Option<Outcome>, Fault> {
        let last = stay[stay.len() - 1] as usize;
        let ending = self.ending[last];
        let mut rows = stay.iter().map(|&row| row as usize);
        if let Some(row) = rows.find(|&row| ![Ending::Unsaid, ending].contains(&self.ending[row])) {
            let (here, there, place) = (
                self.ending[row].name(),
                ending.name(),
                self.lines.place(last),
            );
            return Err((
                row,
                format!(
                    "has the outcome {here} here, but {there} in its last row, on {place}. Give one outcome, in the last row or in all"
                ),
            ));
        }
        Ok(match ending {
            Ending::Reached(outcome) => Some(outcome),
            _ => None,
        })
    }
}
