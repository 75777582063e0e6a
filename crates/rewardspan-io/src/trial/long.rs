//! A table with one row per patient and stage.

use mdp_core::{Names, Progress};
use pwl_fqi::{Column, Patients, Plan, limits::STAGES};
use rewardspan_message::{Remedy, message};

use super::columns::{Read, Wanted, settle_names};
use super::rows::{NO_ROW, Rows};
use super::stages::StageColumn;
use super::{Records, Shape, clusters, wide};
use crate::checks::patients::check_rows_are_patients;
use crate::checks::{imputations, repeated_measures, summary_rows};
use crate::error::Quoted;
use crate::limits::{TRIAL_CELLS, grouped};
use crate::{Error, Kind, Labels, Lines, Source, Table, TableOptions, Values};

/// The columns that place a row, and the number by which the trial called each stage.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Keys {
    pub(super) id: String,
    pub(super) stage: String,
    pub(super) action: String,
    pub(super) stages: Vec<f64>,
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

/// Reads a table with one row for each patient and stage. Unless they are named, those columns are
/// `id` and `stage`. A table with a single row for each id has one stage, whatever else it holds,
/// and so has one with no ids.
///
/// The number of stages is not known until then. So `template` is a plan that names every column,
/// and `spread` makes the real plan of it, given the numbers by which the table calls its stages.
///
/// # Errors
/// When the table is wrong or ambiguous, or lacks a column, or `spread` fails.
pub fn read_long<E: From<Error>>(
    source: &Source,
    [id, stage]: [Option<&str>; 2],
    mut template: Plan,
    spread: impl FnOnce(Plan, &[f64]) -> Result<Plan, E>,
    options: &TableOptions,
    progress: &Progress,
) -> Result<Records, E> {
    let mut keys = Keys {
        id: id.unwrap_or("id").to_owned(),
        stage: stage.unwrap_or("stage").to_owned(),
        action: template.stages[0].action.clone(),
        stages: vec![1.0],
    };
    let table = Table::open(
        source,
        options,
        &[&keys.names()[..], &Wanted::of_plan(&mut template).names()].concat(),
    )?;
    imputations::check_names(&table, progress)?;
    settle_names(&mut template, &table)?;
    keys.action.clone_from(&template.stages[0].action);
    let wanted = Wanted::of_plan(&mut template);
    let earlier = keys.earlier_actions(&wanted, &table)?;
    let wanted = wanted.replace(&names_of(&earlier), &keys.action);
    if id.is_none() && table.find(&keys.id)?.is_none() {
        let is_staged = stage.is_some() || template.stages.len() > 1 || !earlier.is_empty();
        check_rows_are_patients(&table, is_staged, progress)?;
        return Ok(wide::records(
            &table,
            None,
            spread(template, &keys.stages)?,
            progress,
        )?);
    }
    let has_stages = matches!(table.find(&keys.stage), Ok(Some(_)));
    let key_columns = [(keys.id.as_str(), Kind::Ids), (&keys.stage, Kind::Ids)];
    let mut read = wanted.read(
        &table,
        &key_columns[..1 + usize::from(has_stages)],
        progress,
    )?;
    let stage_labels = has_stages.then(|| take_key(&mut read));
    let ids = take_ids(&mut read, Some(&keys.id))?;
    let mut stages = vec![0; ids.codes.len()];
    if ids.names.len() < ids.codes.len() {
        let action = read.columns.iter().find(|(name, _)| *name == keys.action);
        if let Some((name, Values::Labels(arms))) = action {
            repeated_measures::check(table.name(), &ids, name, arms)?;
        }
        let Some(labels) = stage_labels else {
            let advice = message!(
                "Some ids have several rows, so the table needs a column of stages: name it with {}.",
                Remedy::word("stage_column", "COL")
            );
            return Err(table
                .column(&keys.stage)
                .expect_err("it was not found")
                .and(advice)
                .into());
        };
        let column = StageColumn::new(&keys.stage, labels, &read.data.lines)?;
        keys.stages = column.distinct()?;
        stages = column.places(&keys.stages)?;
    }
    let rows = place_rows(ids, &stages, &keys.stages, &read)?;
    check_no_gaps(&rows, &keys)?;
    let plan = spread(template, &keys.stages)?;
    check_earlier(&plan, &earlier, &table)?;
    let first_rows = rows.by_stage[0].iter().map(|&row| row as usize);
    clusters::check(&table, &plan, &read, &keys.names(), first_rows)?;
    let layout = read.layout(Shape::Long(keys.clone()), &plan);
    let patients = pivot(
        &rows,
        std::mem::take(&mut read.columns),
        &earlier,
        &keys.action,
    );
    Ok(Records {
        plan,
        patients: read.give_synonyms(patients),
        layout,
        rows,
    })
}

/// What a model asks of a long table of patients.
pub(super) struct Request<'a> {
    pub(super) keys: &'a Keys,
    /// The column of ids. Without one, each row is a patient.
    pub(super) id: Option<&'a str>,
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
        stage,
        needs,
    } = *request;
    let earlier = keys.earlier_actions(&wanted, table)?;
    let wanted = wanted
        .replace(&names_of(&earlier), &keys.action)
        .available(table, needs)?;
    // Rows need no stage of their own when only one can be meant.
    let implied = match keys.stages.len() {
        1 => Some(1),
        _ => stage.filter(|_| matches!(table.find(&keys.stage), Ok(None))),
    };
    let key_columns = id
        .into_iter()
        .chain(implied.is_none().then_some(keys.stage.as_str()));
    let mut read = wanted.read(
        table,
        &Vec::from_iter(key_columns.map(|name| (name, Kind::Ids))),
        progress,
    )?;
    let (numbering, stages) = match implied {
        Some(stage) => (
            keys.stages.clone(),
            vec![stage.saturating_sub(1) as u8; read.data.rows()],
        ),
        None => {
            let labels = take_key(&mut read);
            let column = StageColumn::new(&keys.stage, labels, &read.data.lines)?;
            let numbering = column.numbering(&keys.stages);
            let stages = column.places(&numbering)?;
            (numbering, stages)
        }
    };
    let rows = place_rows(take_ids(&mut read, id)?, &stages, &numbering, &read)?;
    Ok(pivot(&rows, read.columns, &earlier, &keys.action))
}

/// The last of the key columns that were read.
fn take_key(read: &mut Read) -> Labels {
    match read.keys.pop() {
        Some(Values::Labels(labels)) => labels,
        _ => unreachable!("each key is read as labels, and taken once"),
    }
}

/// Each row's patient. Without a column of ids, patients are numbered by row.
fn take_ids(read: &mut Read, column: Option<&str>) -> Result<Labels, Error> {
    let Some(name) = column else {
        let rows = read.data.rows();
        return Ok(Labels {
            names: (1..=rows).map(|row| row.to_string()).collect(),
            codes: (0..rows as u32).collect(),
            ..Labels::default()
        });
    };
    let (ids, mut faults) = (take_key(read), read.data.lines.faults());
    summary_rows::check_ids(name, &ids, &read.data.lines, &mut faults);
    read.data.lines.require_labels(name, &ids, &mut faults);
    faults.check().map(|()| ids)
}

/// Places each row in a table whose stages have this `numbering`.
fn place_rows(ids: Labels, stages: &[u8], numbering: &[f64], read: &Read) -> Result<Rows, Error> {
    let count = numbering.len();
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
        match by_stage.get_mut(usize::from(stage)).map(|rows| &mut rows[patient as usize]) {
            Some(place) if *place == NO_ROW => *place = row as u32,
            Some(&mut earlier) => faults.at(lines.of(row), format_args!(
                "patient {} already has a row for stage {}, on {}. Keep one row per patient and stage", id(), numbering[usize::from(stage)], lines.place(earlier as usize)
            )),
            None => faults.at(lines.of(row), format_args!("there is no stage {}: the model has {count}", usize::from(stage) + 1)),
        }
    }
    faults.check()?;
    Ok(Rows {
        ids: ids.names,
        lines: lines.clone(),
        by_stage,
    })
}

fn check_no_gaps(rows: &Rows, keys: &Keys) -> Result<(), Error> {
    let mut faults = rows.lines.faults();
    for (numbers, pair) in keys.stages.windows(2).zip(rows.by_stage.windows(2)) {
        for (patient, (&before, &row)) in pair[0].iter().zip(&pair[1]).enumerate() {
            if before == NO_ROW && row != NO_ROW {
                faults.at(rows.lines.of(row as usize), format_args!(
                    "a gap in stages: patient {} has a row where `{}` is {} but none where it is {}. Add the row, or number each patient's stages 1, 2, 3 and so on. If some patients skip a decision, use a wide table with `when` in its spec",
                    Quoted(&rows.ids[patient]), keys.stage, numbers[1], numbers[0]
                ));
            }
        }
    }
    faults.check()
}

/// A stage may only depend on the actions before it.
fn check_earlier(plan: &Plan, earlier: &[(String, usize)], table: &Table) -> Result<(), Error> {
    for (stage, decision) in (1..).zip(&plan.stages) {
        let mut columns = decision.columns();
        columns.extend(decision.open_by.iter().map(String::as_str));
        if let Some((name, taken)) = earlier
            .iter()
            .find(|(name, taken)| *taken >= stage && columns.contains(&name.as_str()))
        {
            return Err(Error::invalid(
                table.name(),
                message!(
                    "`{name}` is the action at stage {taken}, so it cannot be a feature of stage {stage}. Give each stage its own features, as in {}",
                    Remedy::keyed("features", taken + 1, [name])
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
            pwl_fqi::Labels::new(names, codes)
                .in_order(labels.declared.clone())
                .into()
        }
    }
}
