//! Why a trial cannot be fitted, or a patient advised. Stages count from 1.

mod unexplained;

use mdp_core::Stopped;

pub use self::unexplained::{EmptyCells, Unexplained};
use crate::{engine, limits};

/// A refusal, whose message names the cause and the way out.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message is its description")]
pub enum Error {
    #[error("the plan has no stage: describe at least one decision")]
    NoStages,
    #[error("there is no stage {stage}: the model has stages 1 to {stages}")]
    NoSuchStage { stage: usize, stages: usize },
    #[error("stage {stage} needs a column `{column}`, and there is none")]
    NoColumn { stage: usize, column: String },
    #[error("column `{column}` has {cells} cells for {patients} patients")]
    ColumnLength {
        column: String,
        cells: usize,
        patients: usize,
    },
    #[error("column `{column}` holds labels, but stage {stage} needs numbers there")]
    NotNumbers { stage: usize, column: String },
    #[error(
        "patient {id}, stage {stage}: `{column}` is beyond ±{:e}; correct or rescale it",
        limits::MAGNITUDE
    )]
    TooLarge {
        id: String,
        stage: usize,
        column: String,
    },
    #[error(
        "stage {stage} has its own action or a later one, `{column}`, as a feature: only an earlier action can \
         be one (in a long table, `action1` is the action at stage 1)"
    )]
    ActionAsFeature { stage: usize, column: String },
    #[error(
        "stage {stage} has `when` and no `otherwise`: give the rewards of the patients who skip \
         it, such as otherwise = [\"0\", \"0\"]"
    )]
    NoOtherwise { stage: usize },
    #[error(
        "stage {stage} names `{value}`, which no patient has in `{column}`: choose from {}",
        .known.join(", ")
    )]
    UnknownValue {
        stage: usize,
        column: String,
        value: String,
        known: Vec<String>,
    },
    #[error(
        "patient {id} received `{arm}` at stage {stage}, where `open` closes it to them: \
         correct the rule or the data"
    )]
    ClosedArmGiven {
        id: String,
        stage: usize,
        arm: String,
    },
    #[error(
        "patient {id} has nothing at stage {empty} but has an action or a reward at stage {later}: \
         fill the gap or, if some patients skip a decision, say who with `when` in a spec"
    )]
    Gap {
        id: String,
        empty: usize,
        later: usize,
    },
    #[error(
        "patient {id} has `{value}` in `{column}`: write `finished` or `dropout` to say why \
         their rows end"
    )]
    UnknownEnding {
        id: String,
        stage: usize,
        column: String,
        value: String,
    },
    #[error("{0}")]
    Unexplained(Unexplained),
    #[error("no patient is left to analyse at stage {stage}: check its columns, or remove it")]
    NobodyAtStage { stage: usize },
    #[error(
        "patient {id} has no open arm whose Q can be estimated at stage {stage}: use fewer \
         features, or merge rare levels"
    )]
    NoArmLeft { id: String, stage: usize },
    #[error(
        "patient {id}, stage {stage}: `{column}` must hold the chance of the arm received, \
         above 0 and at most 1"
    )]
    BadChance {
        id: String,
        stage: usize,
        column: String,
    },
    #[error(
        "separation in the model of being observed at stage {stage}, given {}: nobody like \
         patient {id} is observed, so no weight can stand in for them. Name fewer columns with \
         `--weight-on` (in a spec, `weight_on`), or use `--missing drop`",
        .given.join(", ")
    )]
    Separation {
        id: String,
        stage: usize,
        given: Vec<String>,
    },
    #[error(
        "the weights cannot depend on `{column}`, which is empty for some patients wherever any \
         are lost: name only columns that are known before the loss"
    )]
    UselessPredictor { column: String },
    #[error(
        "{0} bootstrap replicates were asked for: choose from {least} to {most}",
        least = limits::REPLICATES.start(),
        most = limits::REPLICATES.end()
    )]
    Replicates(usize),
    #[error("the level of the intervals is {0}: give a share from 0.5 to 0.9999, such as 0.95")]
    Level(f64),
    #[error("{what}: {found} is past the limit of {limit}; {way_out}")]
    Limit {
        what: String,
        found: usize,
        limit: usize,
        way_out: &'static str,
    },
    #[error(
        "the logistic regression of {of} at stage {stage} did not converge: use fewer columns in it, or merge rare levels"
    )]
    NotConverged { of: &'static str, stage: usize },
    #[error("the model's {0} are not consistent")]
    InvalidModel(&'static str),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<engine::Error> for Error {
    fn from(error: engine::Error) -> Self {
        match error {
            engine::Error::Inconsistent { .. } => Self::InvalidModel("rows"),
            engine::Error::TooLarge { numbers } => Self::Limit {
                what: "knots times coefficients, over all stages".into(),
                found: numbers,
                limit: limits::FIT_NUMBERS,
                way_out: "use fewer features, states or patients",
            },
            engine::Error::NotConverged { stage, reward } => Self::NotConverged {
                of: ["the first outcome", "the second outcome"][reward],
                stage: stage + 1,
            },
            engine::Error::Stopped(stopped) => stopped.into(),
        }
    }
}

impl Error {
    /// The patient and the stage whose cells are at fault, if the fault is one patient's.
    pub fn place(&self) -> Option<(&str, usize)> {
        match self {
            Self::TooLarge { id, stage, .. }
            | Self::ClosedArmGiven { id, stage, .. }
            | Self::BadChance { id, stage, .. }
            | Self::UnknownEnding { id, stage, .. }
            | Self::Gap {
                id, later: stage, ..
            } => Some((id, *stage)),
            _ => None,
        }
    }

    pub(crate) fn check_limit(
        found: usize,
        limit: usize,
        what: impl FnOnce() -> String,
        way_out: &'static str,
    ) -> Result<(), Self> {
        if found <= limit {
            return Ok(());
        }
        Err(Self::Limit {
            what: what(),
            found,
            limit,
            way_out,
        })
    }
}
