//! The options of `fit`.

use mdp_core::{Delta, ExchangeRate};
use pwl_fqi::{EarlyEnd, Level, Missing};
use rewardspan_io::TableOptions;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::design_options::{AssignmentOptions, OutcomeOptions};
use crate::options::{InputFile, Keyed, Options, parsed};

/// How to read a trial, which model to fit to it, and what to estimate beside the model.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FitOptions {
    /// What a spec would say of a wide table.
    pub long: LongOptions,
    /// Read a wide table, as this TOML file describes it
    #[schemars(title = "FILE")]
    pub spec: Option<InputFile>,
    /// What each reward is counted in, such as weeks,points. Those of --also may follow
    #[schemars(title = "U0,U1,…")]
    pub units: Vec<String>,
    /// What one unit of a reward after the second is worth, in units of the first. May repeat [default: 0]
    #[schemars(title = "NAME=X")]
    pub worth: Vec<Keyed<f64>>,
    /// Report this outcome too, without letting it count. Write -COL if less is better. May repeat
    #[schemars(title = "[-]COL,…")]
    pub also: Vec<String>,
    /// Treat a column of codes as a factor
    #[schemars(title = "COL,…")]
    pub factor: Vec<String>,
    /// How the arms were assigned.
    pub assignment: AssignmentOptions,
    /// When the rewards are paid.
    pub outcomes: OutcomeOptions,
    /// What to do about early ends and empty cells.
    pub missing_data: MissingOptions,
    /// What to estimate beside the model.
    pub estimates: FurtherEstimates,
    /// How to read the table.
    pub table: TableOptions,
}

impl Options for FitOptions {
    fn files(&mut self) -> Vec<(&'static str, &mut Option<InputFile>)> {
        vec![("spec", &mut self.spec)]
    }
}

/// The columns of a long table, and the model of each stage.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Describing a long table")]
#[non_exhaustive]
pub struct LongOptions {
    /// One to eight reward columns. More is better in each; write -COL to negate one
    #[schemars(title = "[-]R0,[-]R1,…")]
    pub rewards: Vec<String>,
    /// Fit a regression per arm on these terms: age, age:sex, age*sex, log(x), sqrt(x) or ns(x,3).
    /// Repeat with STAGE=, counted from 1, for features that differ by stage; action1 is the action at stage 1
    #[schemars(title = "[STAGE=]COL,…")]
    pub features: Vec<Keyed<String>>,
    /// Add features whose effects are the same in every arm
    #[schemars(title = "[STAGE=]COL,…")]
    pub shared: Vec<Keyed<String>>,
    /// Use sample averages within the discrete states of this column
    #[schemars(title = "COL")]
    pub state: Option<String>,
    /// The randomisation chance of the arm received, whose inverse weights the fit [default: each
    /// stage's arm shares]
    #[schemars(title = "COL")]
    pub chance: Option<String>,
    /// The patient [default: id, or with no such column each row]
    #[schemars(title = "COL")]
    pub id_column: Option<String>,
    /// The stage [default: stage]
    #[schemars(title = "COL")]
    pub stage_column: Option<String>,
    /// The arm received [default: action]
    #[schemars(title = "COL")]
    pub action_column: Option<String>,
}

/// What to do about early ends and empty cells.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Missing data")]
#[non_exhaustive]
pub struct MissingOptions {
    /// What it means when a patient's rows stop early: no further reward, or an unknown future
    #[serde(deserialize_with = "parsed")]
    #[schemars(title = "finished|dropout", with = "Option<String>")]
    pub early_end: Option<EarlyEnd>,
    /// A column that says `finished` or `dropout` for each patient whose rows stop early
    #[schemars(title = "COL")]
    pub early_end_column: Option<String>,
    /// Keep the randomised patients who lack a baseline feature, with a fill that ignores their arm
    pub fill_features: bool,
    /// Leave out dropouts and patients with empty cells, or also weight the rest by their inverse
    /// chance of being observed
    #[serde(deserialize_with = "parsed")]
    #[schemars(title = "drop|weight", with = "Option<String>")]
    pub missing: Option<Missing>,
    /// The columns that predict who is observed or censored, beside the actions, or '' for none
    /// [default: the history; for censoring, the propensity's terms and each feature that clearly predicts it]
    #[schemars(title = "COL,…")]
    pub weight_on: Option<Vec<String>>,
}

/// What to estimate beside the model.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Further estimates")]
#[non_exhaustive]
pub struct FurtherEstimates {
    /// Draw B bootstrap replicates, for the intervals of advice and of effects, or 0 for none
    /// [default: 200, up to 20,000 patients]
    #[schemars(title = "B")]
    pub bootstrap: Option<usize>,
    /// Estimate every outcome under each δ's policy and each fixed regime, and compare them
    pub values: bool,
    /// Also value the rule that gives the arm in this column, or in one column for each stage. May
    /// repeat, and implies --values
    #[schemars(title = "NAME=COL,…")]
    pub rule: Vec<Keyed<String>>,
    /// Find the policy that is best in one reward, with the expected total of this column at most X.
    /// All other rewards need a limit. May repeat, and implies --values
    #[schemars(title = "NAME=X")]
    pub at_most: Vec<Keyed<f64>>,
    /// The same, with the total at least X
    #[schemars(title = "NAME=X")]
    pub at_least: Vec<Keyed<f64>>,
    /// Show the coefficients and each arm's effects at this δ, the weight of the second reward
    #[schemars(title = "D", with = "Option<f64>")]
    pub delta: Option<Delta>,
    /// The same as an exchange rate: the units of the first reward that one of the second is worth
    #[schemars(title = "R", with = "Option<f64>")]
    pub rate: Option<ExchangeRate>,
    /// The arm that effects are measured against. Repeat it for stages with other arms
    /// [default: the first]
    #[schemars(title = "ARM")]
    pub reference: Vec<String>,
    /// The level of every interval, which the model keeps for its advice [default: 0.95]
    #[schemars(title = "L", with = "Option<f64>")]
    pub level: Option<Level>,
    /// The seed of the bootstrap and of the folds for the policies' values
    #[schemars(title = "S")]
    pub seed: u64,
    /// Give the effects their correlations, which no output of the command holds.
    #[serde(skip)]
    pub correlations: bool,
}
