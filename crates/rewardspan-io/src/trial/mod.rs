//! Trials, specs, patients who want advice, and stored models.

mod clusters;
mod columns;
mod labelled;
mod long;
mod rows;
mod spec;
mod stages;
mod stored;
mod wide;
mod write;

use mdp_core::Progress;
use pwl_fqi::{Patients, Plan, StageModel, Trial};
use rewardspan_message::Message;

use self::columns::Wanted;
pub use self::long::read_long;
use self::rows::Rows;
pub use self::spec::{FollowUpParts, Incomplete, Spec};
pub use self::stored::StoredModel;
pub use self::wide::read_wide;
pub use self::write::{write_long, write_wide};
use crate::checks::patients::id_column;
use crate::{Codebook, Error, Kind, Source, Table, TableOptions};

/// How a trial's table was laid out. Patients who want advice come in the same layout.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    shape: Shape,
    /// The columns that held numbers. Any other is read as labels.
    numbers: Vec<String>,
    /// The value labels of the columns that advice reads.
    codebook: Codebook,
}

#[derive(Debug, Clone, PartialEq)]
enum Shape {
    Long(long::Keys),
    /// With the column of ids, if there is one.
    Wide(Option<String>),
}

impl Shape {
    /// The columns that place a row, the id first.
    fn keys(&self) -> Vec<&str> {
        match self {
            Self::Long(keys) => keys.names().to_vec(),
            Self::Wide(id) => id.as_deref().into_iter().collect(),
        }
    }
}

/// A trial's table, read but not yet checked against its plan.
pub struct Records {
    plan: Plan,
    patients: Patients,
    layout: Layout,
    rows: Rows,
}

impl Records {
    /// The trial, with the layout in which its patients came. `explain` words a refusal.
    ///
    /// # Errors
    /// When the table contradicts the plan, or has what the plan does not explain.
    pub fn check(
        self,
        explain: impl Fn(&pwl_fqi::Error) -> Message,
    ) -> Result<(Trial, Layout), Error> {
        let trial = Trial::new(self.plan, self.patients);
        Ok((
            trial.map_err(|fault| self.rows.explain(&fault, explain(&fault)))?,
            self.layout,
        ))
    }
}

/// Reads the columns that a model's advice needs, at one `stage` or at all.
///
/// # Errors
/// When the table is wrong or ambiguous, or no such stage has all its columns there.
pub fn read_patients(
    source: &Source,
    stored: &StoredModel,
    stage: Option<usize>,
    options: &TableOptions,
    progress: &Progress,
) -> Result<Patients, Error> {
    let stages = stored.model.stages();
    let columns: Vec<Vec<&str>> = stages.iter().map(StageModel::columns).collect();
    let asked = columns.iter().zip(1..);
    let asked = asked.filter(|(_, number)| stage.is_none_or(|stage| stage == *number));
    let needs: Vec<Vec<&str>> = asked.map(|(columns, _)| columns.clone()).collect();
    let Layout {
        shape,
        numbers,
        codebook,
    } = &stored.layout;
    let wanted = Wanted::of_advice(&needs.concat(), numbers);
    let keys = shape.keys();
    let mut table = Table::open(source, options, &[&keys[..], &wanted.names()].concat())?;
    let action = match shape {
        Shape::Long(keys) => Some(keys.action.as_str()),
        Shape::Wide(_) => None,
    };
    labelled::follow_trial(&mut table, &stored.model, codebook, action)?;
    let mut known = columns.concat();
    known.extend(numbers.iter().map(String::as_str).chain(keys.clone()));
    let id = match keys.first() {
        Some(id) => id_column(&table, id, &known)?,
        None => None,
    };
    match shape {
        Shape::Long(keys) if keys.stages.len() != stages.len() => Err(Error::invalid(
            table.name(),
            pwl_fqi::Error::InvalidModel("stages").to_string(),
        )),
        Shape::Long(keys) => {
            let request = long::Request {
                keys,
                id,
                stage,
                needs: &needs,
            };
            long::read_patients(&table, &request, wanted, progress)
        }
        Shape::Wide(_) => {
            let wanted = wanted.available(&table, &needs)?;
            let read = wanted.read(&table, id.map(|id| (id, Kind::Ids)).as_slice(), progress)?;
            wide::patients(read, id).map(|(patients, _)| patients)
        }
    }
}
