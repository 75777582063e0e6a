//! Trials, specs, patients who want advice, stored models and the tables of results.

mod columns;
mod ids;
mod long;
mod options;
mod results;
mod rows;
mod spec;
mod stored;
mod wide;
mod write;

use mdp_core::Progress;
use pwl_fqi::{Patients, Plan, StageModel, Trial};
use serde::{Deserialize, Serialize};

use self::columns::Wanted;
use self::ids::id_column;
pub use self::options::TrialOptions;
pub use self::results::{advice_table, contrast_table, fit_tables};
use self::rows::Rows;
pub use self::spec::Spec;
pub use self::stored::StoredModel;
pub use self::write::{write_long, write_wide};
use crate::{Error, Source, Table, TableOptions};

/// How a trial's table was laid out. Patients who want advice come in the same layout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    shape: Shape,
    /// The columns that held numbers. Any other is read as labels.
    numbers: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
struct Records {
    plan: Plan,
    patients: Patients,
    layout: Layout,
    rows: Rows,
}

/// Reads a long table as `options` describe it, or a wide one as their spec does.
///
/// # Errors
/// When the options, the spec or the table are wrong or ambiguous, or contradict each other.
pub fn read_trial(
    source: &Source,
    options: &TrialOptions,
    progress: &Progress,
) -> Result<(Trial, Layout), Error> {
    let Records {
        plan,
        patients,
        layout,
        rows,
    } = match options.spec()? {
        Some(spec) => wide::read_trial(source, spec, &options.table, progress)?,
        None => long::read_trial(source, options, progress)?,
    };
    let trial = Trial::new(plan, patients).map_err(|fault| rows.explain(&fault))?;
    Ok((trial, layout))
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
    let Layout { shape, numbers } = &stored.layout;
    let wanted = Wanted::of_advice(&needs.concat(), numbers);
    let keys = shape.keys();
    let table = Table::open(source, options, &[&keys[..], &wanted.names()].concat())?;
    let mut known = columns.concat();
    known.extend(numbers.iter().map(String::as_str).chain(keys.clone()));
    let id = match keys.first() {
        Some(id) => id_column(&table, id, &known)?,
        None => None,
    };
    match shape {
        Shape::Long(keys) => {
            let request = long::Request {
                keys,
                id,
                stages: stages.len(),
                stage,
                needs: &needs,
            };
            long::read_patients(&table, &request, wanted, progress)
        }
        Shape::Wide(_) => {
            let wanted = wanted.available(&table, &needs)?;
            wide::read(&table, id, &wanted, progress).map(|(patients, _)| patients)
        }
    }
}
