//! Rows in any order to stays, each checked as a whole.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use episode_logs::{Log, OutcomeCode, Reading, Stay, Visit};
use mdp_core::Outcome;
use rewardspan_message::message;

use super::endings::{Fault, Placement, StayMarks};
use super::options::LogOptions;
use super::rows::Rows;
use super::steps::{Order, Spacing};
use crate::{Error, Faults, Labels};

const NO_ACTION: &str = "Fill it in, with a name such as `none` for no treatment";

/// A log, and where its visits stand in the table.
pub(super) struct Gathered {
    pub log: Log,
    /// The table's row for each visit.
    pub rows: Vec<u32>,
    /// Each row that only closes a stay, with the position of that stay's last visit.
    pub closing_rows: Vec<(u32, usize)>,
}

/// How a stay's last row ends it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LastRow {
    /// It is a visit.
    Visit,
    /// It has no action and no live state, and only records the ending.
    Ending,
    /// It has the outcome and the state in which the stay ended, and no action.
    Observation,
}

struct Checked<'a> {
    id: &'a str,
    rows: &'a [u32],
    last_row: LastRow,
    outcome: Option<Outcome>,
    placement: Placement,
}

impl Checked<'_> {
    fn visits(&self) -> &[u32] {
        &self.rows[..self.rows.len() - usize::from(self.last_row != LastRow::Visit)]
    }

    fn last(&self) -> u32 {
        self.rows[self.rows.len() - 1]
    }
}

pub(super) fn gather(rows: &Rows, options: &LogOptions, input: &str) -> Result<Gathered, Error> {
    let _span = tracing::info_span!("gather_stays").entered();
    let order = Order::new(&rows.id, &rows.step);
    let spacing = match options.close_gaps {
        true => Spacing::any(&rows.step, rows.steps_are_times),
        false => Spacing::even(&rows.step, rows.steps_are_times, &order, &rows.id),
    };
    let (mut faults, mut stays) = (rows.lines.faults(), Vec::new());
    for (id, stay) in rows.id.names.iter().zip(order.stays()) {
        let if_empty = options.empty_outcome.map(Outcome::from);
        match spacing
            .check(stay, &rows.lines)
            .and_then(|()| check_stay(rows, id, stay, if_empty))
        {
            Ok(checked) => stays.push(checked),
            Err((row, fault)) => faults.at(rows.lines.of(row), message!("stay `{id}` {}", fault)),
        }
    }
    faults.check()?;
    compare_stays(rows, &stays, &mut faults);
    faults.check()?;

    let (mut kept, mut closing_rows) = (Vec::with_capacity(rows.step.len()), Vec::new());
    for stay in &stays {
        kept.extend(stay.visits());
        closing_rows
            .extend((stay.last_row != LastRow::Visit).then(|| (stay.last(), kept.len() - 1)));
    }
    let visit = |&row: &u32| Visit {
        state: rows.state.codes[row as usize],
        action: rows
            .action
            .get(row as usize)
            .map_or(Visit::NO_ACTION, |_| rows.action.codes[row as usize]),
    };
    let visits: Vec<Visit> = kept.iter().map(visit).collect();
    let [.., outcome_column] = options.columns();
    let reading = Reading {
        patient_column: options.patient.clone(),
        outcome_column: outcome_column.to_owned(),
        codes: outcome_codes(rows, &stays),
    };
    let mut rest = &visits[..];
    let stays = stays.iter().map(|stay| Stay {
        id: stay.id,
        patient: (rows.patient.as_ref())
            .and_then(|patient| patient.get(stay.rows[0] as usize))
            .unwrap_or(stay.id),
        visits: rest.split_off(..stay.visits().len()).unwrap_or_default(),
        outcome: stay.outcome,
    });
    let log = Log::new(&rows.state.names, &rows.action.names, stays)
        .map_err(|fault| Error::invalid(input, fault.to_string()))?;
    Ok(Gathered {
        log: log.with_reading(reading),
        rows: kept,
        closing_rows,
    })
}

fn outcome_codes(rows: &Rows, stays: &[Checked]) -> Vec<OutcomeCode> {
    let mut found = BTreeMap::new();
    for stay in stays {
        let code = rows.outcome.get(stay.last() as usize);
        let entry = found.entry((code, stay.outcome.map(Outcome::name)));
        let unseen = || OutcomeCode {
            code: code.map(str::to_owned),
            meaning: stay.outcome,
            stays: 0,
        };
        entry.or_insert_with(unseen).stays += 1;
    }
    let mut codes = Vec::from_iter(found.into_values());
    codes.sort_by_key(|code| Reverse(code.stays));
    codes
}

fn check_stay<'a>(
    rows: &Rows,
    id: &'a str,
    stay: &'a [u32],
    if_empty: Option<Outcome>,
) -> Result<Checked<'a>, Fault> {
    check_patient(rows, stay)?;
    let marks = StayMarks {
        marks: &rows.marks,
        rows: stay,
        lines: &rows.lines,
    };
    let (outcome, last) = (marks.outcome(if_empty)?, stay[stay.len() - 1] as usize);
    let names_the_end =
        |state: &str| outcome.is_some_and(|outcome| outcome.name().eq_ignore_ascii_case(state));
    let last_row = if stay.len() == 1 || rows.action.get(last).is_some() {
        LastRow::Visit
    } else if rows.state.get(last).is_none_or(names_the_end) {
        LastRow::Ending
    } else {
        outcome.map_or(LastRow::Visit, |_| LastRow::Observation)
    };
    let steps = stay.len() - usize::from(last_row != LastRow::Visit);
    for row in stay[..steps].iter().map(|&row| row as usize) {
        if rows.state.codes[row] == Labels::MISSING {
            return Err((row, "has no state here. Fill it in".into()));
        } else if rows.action.codes[row] != Labels::MISSING {
            continue;
        } else if row != last {
            return Err((
                row,
                message!("has no action here, which only a stay's last row may lack. {NO_ACTION}"),
            ));
        } else if outcome.is_some() {
            return Err((
                row,
                message!("has no action in its only row. {NO_ACTION}, or remove the stay"),
            ));
        }
    }
    Ok(Checked {
        id,
        rows: stay,
        last_row,
        outcome,
        placement: marks.placement(steps)?,
    })
}

fn check_patient(rows: &Rows, stay: &[u32]) -> Result<(), Fault> {
    let Some(patient) = &rows.patient else {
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
            message!(
                "has another patient here than on {}. Give each stay its own id",
                rows.lines.place(first)
            ),
        )),
        None => Ok(()),
    }
}

/// Finds the stays that make sense alone, but not beside the others.
fn compare_stays(rows: &Rows, stays: &[Checked], faults: &mut Faults) {
    let ends_on_an_action = stays
        .iter()
        .find(|stay| stay.outcome.is_some() && stay.last_row == LastRow::Visit);
    if let Some(Checked { id: other, .. }) = ends_on_an_action {
        for stay in stays
            .iter()
            .filter(|stay| stay.last_row == LastRow::Observation)
        {
            faults.at(rows.lines.of(stay.last() as usize), format_args!(
                "stay `{}` has no action in its last row, though stay `{other}` has one. {NO_ACTION}. If the row is only a final observation, empty its state too",
                stay.id
            ));
        }
    }

    // A stay that ended at its first step and was padded has its outcome in all rows, and the full length.
    let placed = |placement| stays.iter().filter(move |stay| stay.placement == placement);
    let longest = stays.iter().map(|stay| stay.rows.len()).max().unwrap_or(0);
    let is_padded = placed(Placement::All).all(|stay| stay.rows.len() == longest);
    if let Some(Checked { id: other, .. }) = placed(Placement::Last).next().filter(|_| is_padded) {
        for stay in placed(Placement::All) {
            faults.at(rows.lines.of(stay.rows[0] as usize), format_args!(
                "stay `{}` has its outcome in all {longest} rows, though stay `{other}` has it in its last row alone. If the later rows are padding, remove them: they would count as steps. Otherwise give the outcome in the last row alone",
                stay.id
            ));
        }
    }
}
