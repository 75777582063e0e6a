//! The columns that place a log's rows and say what happened in them.

use mdp_core::Names;
use rewardspan_message::{Remedy, message};

use super::endings::{Mark, marks};
use super::options::LogOptions;
use crate::model::OutcomeOptions;
use crate::{ColumnId, Data, Error, Kind, Labels, Lines, Table};

/// Where those columns are. States and actions have none if they are made from measurements.
pub(super) struct RowColumns {
    pub id: ColumnId,
    pub step: ColumnId,
    pub outcome: ColumnId,
    pub state: Option<ColumnId>,
    pub action: Option<ColumnId>,
    pub patient: Option<ColumnId>,
}

pub(super) struct Rows {
    pub id: Labels,
    pub step: Vec<f64>,
    pub steps_are_times: bool,
    pub state: Labels,
    pub action: Labels,
    pub outcome: Labels,
    pub marks: Vec<Mark>,
    pub patient: Option<Labels>,
    pub lines: Lines,
}

impl RowColumns {
    pub fn find(table: &Table, options: &LogOptions) -> Result<Self, Error> {
        let [id, step, state, action, outcome] = options.columns();
        let state = (!options.learns_states()).then_some(state);
        let action = options.doses.is_empty().then_some(action);
        let needed = Vec::from_iter(
            [Some(id), Some(step), state, action, Some(outcome)]
                .into_iter()
                .flatten(),
        );
        table.all_columns(&needed).map_err(|error| {
            error.and(message!(
"Name a log's columns with {}, {}, {}, {} and {}. {} and {} make states and actions from measurements.",
Remedy::option("id"),
Remedy::option("step"),
Remedy::option("state"),
Remedy::option("action"),
Remedy::option("outcome"),
Remedy::option("features"),
Remedy::option("doses")
))
        })?;
        let optional = |name: Option<&str>| name.map(|name| table.column(name)).transpose();
        Ok(Self {
            id: table.column(id)?,
            step: table.column(step)?,
            outcome: table.column(outcome)?,
            state: optional(state)?,
            action: optional(action)?,
            patient: optional(options.patient.as_deref())?,
        })
    }

    pub fn wanted(&self) -> Vec<(ColumnId, Kind)> {
        let ids = [Some(self.id), self.patient]
            .into_iter()
            .flatten()
            .map(|column| (column, Kind::Ids));
        let others = [
            (self.step, Kind::Times),
            (self.outcome, Kind::LabelsInAnyCase),
        ];
        ids.chain(others)
            .chain(self.state.map(|column| (column, Kind::States)))
            .chain(self.action.map(|column| (column, Kind::Labels)))
            .collect()
    }

    pub fn take(
        &self,
        data: &mut Data,
        table: &Table,
        options: &LogOptions,
        outcomes: &OutcomeOptions,
    ) -> Result<Rows, Error> {
        let (lines, count) = (data.lines.clone(), data.rows());
        let mut faults = lines.faults();
        let mut or_to_be_learned = |column: Option<ColumnId>| match column {
            Some(column) => data.take_labels(column),
            None => Labels {
                names: Names::from_iter(["(not yet learned)"]),
                codes: vec![0; count],
                ..Labels::default()
            },
        };
        let (state, action) = (or_to_be_learned(self.state), or_to_be_learned(self.action));
        let outcome = data.take_labels(self.outcome);
        let rows = Rows {
            state,
            action,
            id: data.take_labels(self.id),
            patient: self.patient.map(|column| data.take_labels(column)),
            marks: marks(
                &outcome,
                &data.value_labels(self.outcome),
                outcomes,
                &options.censored,
                &lines,
                &mut faults,
            ),
            outcome,
            steps_are_times: data.holds_times(self.step),
            step: data.take_numbers(self.step),
            lines,
        };
        rows.lines
            .require_labels(table.column_name(self.id), &rows.id, &mut faults);
        rows.lines
            .require_numbers(table.column_name(self.step), &rows.step, &mut faults);
        if let Some((column, patient)) = self.patient.zip(rows.patient.as_ref()) {
            rows.lines
                .require_labels(table.column_name(column), patient, &mut faults);
        }
        faults.check().map(|()| rows)
    }
}
