//! A table with one row per patient and stage.

use mdp_core::{Names, Progress};
use pwl_fqi::{Column, Patients, Plan, limits::STAGES};
use serde::{Deserialize, Serialize};

use super::columns::{Read, Wanted, settle_names};
use super::ids::check_ids;
use super::rows::{NO_ROW, Rows};
use super::{Layout, Records, Shape};
use crate::error::Quoted;
use crate::limits::{TRIAL_CELLS, grouped};
use crate::{Error, Kind, Labels, Lines, Source, Table, TableOptions, Values};

/// The columns that place a row, and the number of the first stage: 0 or 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Keys {
    id: String,
    stage: String,
    action: String,
    from_zero: bool,
}

impl Keys {
    pub(super) fn names(&self) -> [&str; 3] {
        [&self.id, &self.stage, &self.action]
    }

    /// The wanted names such as `action1` that no column has, each with its stage from 1.
    fn earlier_actions(
        &self,
        wanted: &Wanted,
        table: &Table,
    ) -> Result<Vec<(String, usize)>, Error> {
        let mut found = Vec::new();
        for name in wanted.names() {
            let suffix = name
                .strip_prefix(self.action.as_str())
                .or(name.strip_prefix("action"));
            let stage = suffix.and_then(|suffix| suffix.trim_start_matches('_').parse().ok());
            if let Some(stage) = stage.filter(|stage| (1..=STAGES).contains(stage))
                && table.find(name)?.is_none()
            {
                found.push((name.to_owned(), stage));
            }
        }
        Ok(found)
    }
}

fn names_of(earlier: &[(String, usize)]) -> Vec<&str> {
    earlier.iter().map(|(name, _)| name.as_str()).collect()
}

/// Reads a table with one row for each patient and stage, which the columns `id` and `stage` name.
///
/// The number of stages is not known until then. So `template` is a plan that names every column,
/// and `spread` makes the real plan of it, given that number and what the table calls the first.
///
/// # Errors
/// When the table is wrong or ambiguous, or lacks a column, or `spread` fails.
pub fn read_long<E: From<Error>>(
    source: &Source,
    [id, stage]: [&str; 2],
    mut template: Plan,
    spread: impl FnOnce(Plan, usize, usize) -> Result<Plan, E>,
    options: &TableOptions,
    progress: &Progress,
) -> Result<Records, E> {
    let mut keys = Keys {
        id: id.to_owned(),
        stage: stage.to_owned(),
        action: template.stages[0].action.clone(),
        from_zero: false,
    };
    let table = Table::open(
        source,
        options,
        &[&keys.names()[..], &Wanted::of_plan(&mut template).names()].concat(),
    )?;
    settle_names(&mut template, &table)?;
    keys.action.clone_from(&template.stages[0].action);
    let wanted = Wanted::of_plan(&mut template);
    let earlier = keys.earlier_actions(&wanted, &table)?;
    let wanted = wanted.replace(&names_of(&earlier), &keys.action);
    let mut read = wanted.read(
        &table,
        &[(&keys.id, Kind::Ids), (&keys.stage, Kind::Times)],
        progress,
    )?;
    let (ids, stages) = take_keys(&mut read, &keys, 0)?;
    keys.from_zero = stages.contains(&0);
    let first = usize::from(!keys.from_zero);
    let count = stages
        .iter()
        .max()
        .map_or(0, |&last| usize::from(last) + 1 - first);
    let rows = place_rows(ids, &stages, first, count, &read)?;
    check_no_gaps(&rows, first)?;
    let plan = spread(template, count, first)?;
    check_earlier(&plan, &earlier, &table)?;
    let numbers = read.numbers();
    let patients = pivot(&rows, read.columns, &earlier, &keys.action);
    Ok(Records {
        plan,
        patients,
        layout: Layout {
            shape: Shape::Long(keys),
            numbers,
        },
        rows,
    })
}

/// What a model asks of a long table of patients.
pub(super) struct Request<'a> {
    pub(super) keys: &'a Keys,
    /// The column of ids. Without one, each row is a patient.
    pub(super) id: Option<&'a str>,
    pub(super) stages: usize,
    /// The one stage that was asked for, from 1.
    pub(super) stage: Option<usize>,
    /// The columns of each stage that was asked for.
    pub(super) needs: &'a [Vec<&'a str>],
}

pub(super) fn read_patients(
    table: &Table,
    request: &Request,
    wanted: Wanted,
    progress: &Progress,
) -> Result<Patients, Error> {
    let Request {
        keys,
        id,
        stages: count,
        stage,
        needs,
    } = *request;
    let earlier = keys.earlier_actions(&wanted, table)?;
    let wanted = wanted
        .replace(&names_of(&earlier), &keys.action)
        .available(table, needs)?;
    // Rows need no stage of their own when only one can be meant.
    let implied = stage
        .or((count == 1).then_some(1))
        .filter(|_| matches!(table.find(&keys.stage), Ok(None)));
    let key_columns = [
        id.map(|id| (id, Kind::Ids)),
        implied.is_none().then_some((&keys.stage, Kind::Times)),
    ];
    let key_columns: Vec<_> = key_columns.into_iter().flatten().collect();
    let mut read = wanted.read(table, &key_columns, progress)?;
    let (ids, stages) = take_keys(&mut read, keys, implied.unwrap_or(0) as u8)?;
    let like_trial = keys.from_zero
        && implied.is_none()
        && stages.iter().all(|&stage| usize::from(stage) < count);
    let first = usize::from(!(stages.contains(&0) || like_trial));
    let rows = place_rows(ids, &stages, first, count, &read)?;
    Ok(pivot(&rows, read.columns, &earlier, &keys.action))
}

/// Each row's patient and stage. Without a column of ids, patients are numbered by row, and
/// without one of stages, every row is at `implied`.
fn take_keys(read: &mut Read, keys: &Keys, implied: u8) -> Result<(Labels, Vec<u8>), Error> {
    let (lines, name) = (&read.data.lines, &keys.stage);
    let mut faults = lines.faults();
    let (mut ids, mut stages) = (None, vec![implied; read.data.rows()]);
    for values in read.keys.drain(..) {
        let numbers = match values {
            Values::Numbers(numbers) => numbers,
            Values::Labels(labels) => {
                check_ids(&keys.id, &labels, lines, &mut faults);
                ids = Some(labels);
                continue;
            }
        };
        lines.require_numbers(name, &numbers, &mut faults);
        for (row, (stage, number)) in stages.iter_mut().zip(numbers).enumerate() {
            *stage = number as u8;
            if !number.is_nan() && (f64::from(*stage) != number || usize::from(*stage) > STAGES) {
                faults.at(lines.of(row), format_args!("`{name}` is {number}. Number the stages 1, 2, 3 and so on, up to the limit of {STAGES}"));
            }
        }
    }
    let ids = ids.unwrap_or_else(|| Labels {
        names: (1..=stages.len()).map(|row| row.to_string()).collect(),
        codes: (0..stages.len() as u32).collect(),
        ..Labels::default()
    });
    faults.check().map(|()| (ids, stages))
}

/// Places each row in a table of `count` stages that are numbered from `first`.
fn place_rows(
    ids: Labels,
    stages: &[u8],
    first: usize,
    count: usize,
    read: &Read,
) -> Result<Rows, Error> {
    let lines: &Lines = &read.data.lines;
    let mut faults = lines.faults();
    let cells = ids.names.len() * count * (read.columns.len() + 1);
    if cells > TRIAL_CELLS {
        let (cells, limit) = (grouped(cells), grouped(TRIAL_CELLS));
        faults.add(format_args!("patients times stages times columns is {cells}, which passes the limit of {limit}. Use fewer features or patients"));
    }
    faults.check()?;
    let mut by_stage = vec![vec![NO_ROW; ids.names.len()]; count];
    for (row, (&patient, &stage)) in ids.codes.iter().zip(stages).enumerate() {
        let id = || Quoted(&ids.names[patient as usize]);
        match by_stage.get_mut(usize::from(stage) - first).map(|rows| &mut rows[patient as usize]) {
            Some(place) if *place == NO_ROW => *place = row as u32,
            Some(&mut earlier) => faults.at(lines.of(row), format_args!(
                "patient {} already has a row for stage {stage}, on {}. Keep one row per patient and stage", id(), lines.place(earlier as usize)
            )),
            None => faults.at(lines.of(row), format_args!(
                "there is no stage {stage}: the model has stages {first} to {}", first + count - 1
            )),
        }
    }
    faults.check()?;
    Ok(Rows {
        ids: ids.names,
        lines: lines.clone(),
        by_stage,
    })
}

fn check_no_gaps(rows: &Rows, first: usize) -> Result<(), Error> {
    let mut faults = rows.lines.faults();
    for (stage, pair) in (first..).zip(rows.by_stage.windows(2)) {
        for (patient, (&before, &row)) in pair[0].iter().zip(&pair[1]).enumerate() {
            if before == NO_ROW && row != NO_ROW {
                faults.at(rows.lines.of(row as usize), format_args!(
                    "a gap in stages: patient {} has stage {} but not stage {stage}. Add the row or, if some patients skip a decision, use a wide table with `when` in its spec",
                    Quoted(&rows.ids[patient]), stage + 1
                ));
            }
        }
    }
    faults.check()
}

/// A stage may only depend on the actions before it.
fn check_earlier(plan: &Plan, earlier: &[(String, usize)], table: &Table) -> Result<(), Error> {
    for (stage, decision) in (1..).zip(&plan.stages) {
        let columns = decision.model.columns();
        if let Some((name, taken)) = earlier
            .iter()
            .find(|(name, taken)| *taken >= stage && columns.contains(&name.as_str()))
        {
            return Err(Error::invalid(
                table.name(),
                format_args!(
                    "`{name}` is the action at stage {taken}, so it cannot be a feature of stage {stage}. Give each stage its own features, as in `--features {}={name}`",
                    taken + 1
                ),
            ));
        }
    }
    Ok(())
}

/// One column per stage from each column of the table, which is freed as it is done.
///
/// This stays on the calling thread, so that the fit can use the columns' memory again.
fn pivot(
    rows: &Rows,
    columns: Vec<(String, Values)>,
    earlier: &[(String, usize)],
    action: &str,
) -> Patients {
    let mut patients = Patients::new(rows.ids.clone());
    let mut by_stage: Vec<Vec<(String, Column)>> = vec![Vec::new(); rows.by_stage.len()];
    for (name, values) in columns {
        for (columns, rows) in by_stage.iter_mut().zip(&rows.by_stage) {
            columns.push((name.clone(), gather(&values, rows)));
        }
        for (earlier, stage) in earlier.iter().filter(|_| name == action) {
            if let Some(rows) = rows.by_stage.get(stage - 1) {
                patients = patients.with(earlier, gather(&values, rows));
            }
        }
    }
    let present = rows
        .by_stage
        .iter()
        .map(|rows| rows.iter().map(|&row| row != NO_ROW).collect());
    present
        .zip(by_stage)
        .fold(patients, |patients, (present, columns)| {
            patients.with_stage(present, columns)
        })
}

/// The cells of some rows. Only the labels that occur in them are copied.
fn gather(values: &Values, rows: &[u32]) -> Column {
    match values {
        Values::Numbers(numbers) => Column::Numbers(
            rows.iter()
                .map(|&row| numbers.get(row as usize).copied().unwrap_or(f64::NAN))
                .collect(),
        ),
        Values::Labels(labels) => {
            let (mut names, mut codes) = (Names::default(), vec![None; labels.names.len()]);
            let recode = |&row: &u32| {
                let old = *labels.codes.get(row as usize)? as usize;
                Some(*codes.get_mut(old)?.get_or_insert_with(|| {
                    names.push(&labels.names[old]);
                    names.len() as u32 - 1
                }))
            };
            let codes = rows
                .iter()
                .map(recode)
                .map(|code| code.unwrap_or(pwl_fqi::Labels::EMPTY))
                .collect();
            pwl_fqi::Labels::new(names, codes).into()
        }
    }
}
