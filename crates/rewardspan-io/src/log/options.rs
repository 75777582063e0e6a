//! What a log's columns and codes are called.

use mdp_core::Outcome;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::EDGE_COLUMNS;
use crate::{Error, Table};

/// The columns of a log, unless [`LogOptions`] names others.
const COLUMNS: [&str; 5] = ["id", "step", "state", "action", "outcome"];

/// What became of a stay whose outcome cells are all empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EmptyOutcome {
    /// Only deaths are marked
    Survival,
    /// Only survivals are marked
    Death,
}

impl From<EmptyOutcome> for Outcome {
    fn from(empty: EmptyOutcome) -> Self {
        match empty {
            EmptyOutcome::Survival => Self::Survival,
            EmptyOutcome::Death => Self::Death,
        }
    }
}

/// What a log's columns and codes are called.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Reading a patient log")]
pub struct LogOptions {
    /// The column that names the stay [default: id]
    #[schemars(title = "COL")]
    pub id: Option<String>,
    /// The column of a stay's steps: evenly spaced numbers, hours or times [default: step]
    #[schemars(title = "COL")]
    pub step: Option<String>,
    /// The column of states [default: state]
    #[schemars(title = "COL")]
    pub state: Option<String>,
    /// The column of actions [default: action]
    #[schemars(title = "COL")]
    pub action: Option<String>,
    /// The column of outcomes [default: outcome]
    #[schemars(title = "COL")]
    pub outcome: Option<String>,
    /// An outcome code that means the stay is censored; may repeat [default: censored]
    #[schemars(title = "CODE")]
    pub censored: Vec<String>,
    /// A column that groups stays for folds, resampling and standard errors [default: the stay]
    #[schemars(title = "COL")]
    pub patient: Option<String>,
    /// What became of a stay whose outcome is empty [default: it is censored]
    pub empty_outcome: Option<EmptyOutcome>,
    /// Take each stay's rows as they follow one another, however far apart their steps are
    pub close_gaps: bool,
    /// Adjust for these columns and, unless --state is given, make the states from them by k-means
    #[schemars(title = "COL,…")]
    pub features: Vec<String>,
    /// Read these features as factors, though they hold numbers
    #[schemars(title = "COL,…")]
    pub factor: Vec<String>,
    /// These features were measured before each row's decision, though they tell what it was
    #[schemars(title = "COL,…")]
    pub known_before: Vec<String>,
    /// Make actions from these columns, in place of --action: for each, none or a quartile of the
    /// positive doses
    #[schemars(title = "COL,…")]
    pub doses: Vec<String>,
}

impl LogOptions {
    /// The names of the columns for the stay, step, state, action and outcome.
    pub fn columns(&self) -> [&str; 5] {
        let given = [
            &self.id,
            &self.step,
            &self.state,
            &self.action,
            &self.outcome,
        ];
        std::array::from_fn(|i| given[i].as_deref().unwrap_or(COLUMNS[i]))
    }

    /// Whether the states are made from the features, and so differ between folds.
    pub fn learns_states(&self) -> bool {
        !self.features.is_empty() && self.state.is_none()
    }

    /// The names of all the columns that these options mention, by which a table's header is found.
    pub fn expected_columns(&self) -> Vec<&str> {
        let measurements = self.features.iter().chain(&self.doses).map(String::as_str);
        self.columns().into_iter().chain(measurements).collect()
    }

    /// Whether `table` is meant as a log and not as an edge list, even if a column is misnamed.
    ///
    /// # Errors
    /// When two columns answer to one name.
    pub fn fits(&self, table: &Table) -> Result<bool, Error> {
        let share = |names: &[&str]| {
            let found = names
                .iter()
                .map(|name| table.find(name))
                .collect::<Result<Vec<_>, _>>()?;
            Ok::<_, Error>(found.iter().flatten().count() as f64 / names.len() as f64)
        };
        let [id, step, _, _, outcome] = self.columns();
        let (as_log, as_edges) = (share(&[id, step, outcome])?, share(&EDGE_COLUMNS[2..])?);
        Ok(*self != Self::default() || as_log == 1.0 || as_log > as_edges)
    }
}
