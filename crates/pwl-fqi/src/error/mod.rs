//! Why a trial cannot be fitted, or a patient advised. Stages count from 1.

mod unexplained;

use mdp_core::Stopped;

pub use self::unexplained::{EmptyCells, Unexplained};
use crate::{Suspicion, engine, limits};

/// A refusal, whose message names the cause. Where the way out is to change the [`Plan`](crate::Plan),
/// a front end words that in its own terms.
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
        "patient {id}, stage {stage}: `{term}` has no value, since a logarithm needs a number above 0 and a root one of 0 or more"
    )]
    Undefined {
        id: String,
        stage: usize,
        term: String,
    },
    #[error("`{term}` at stage {stage} needs numbers, but its column is a factor")]
    FunctionOfFactor { stage: usize, term: String },
    #[error(
        "`{term}` at stage {stage} has knots that coincide, since many patients share one value: give it fewer degrees of freedom, or use the column as it is"
    )]
    KnotsCoincide { stage: usize, term: String },
    #[error(
        "stage {stage} depends on its own action or a later one, `{column}`: only an earlier action is known when the arm is chosen"
    )]
    ActionAsFeature { stage: usize, column: String },
    #[error(
        "stage {stage} depends on `{column}`, which is an outcome of that decision and is not known when it is made. A regression on it would hide what the arms do. Leave it out, or put its earlier value in a column of its own"
    )]
    RewardAsFeature { stage: usize, column: String },
    #[error("`{0}` is said to be paid once or at every stage, but it is not one of the rewards")]
    NotAReward(String),
    #[error(
        "only some patients face stage {stage}, and the plan has no rewards for those who skip it"
    )]
    NoOtherwise { stage: usize },
    #[error("stage {stage} tests `{column}`, which is empty for every patient there")]
    NothingToTest { stage: usize, column: String },
    #[error(
        "{} names `{value}`, which no patient has in `{column}`: choose from {}",
        .stage.map_or("the follow-up".to_owned(), |stage| format!("stage {stage}")),
        .known.join(", ")
    )]
    UnknownValue {
        stage: Option<usize>,
        column: String,
        value: String,
        known: Vec<String>,
    },
    #[error(
        "patient {id} received `{arm}` at stage {stage}, where a rule closes it to them: correct the rule or the data"
    )]
    ClosedArmGiven {
        id: String,
        stage: usize,
        arm: String,
    },
    #[error("{0}. {reason}", reason = .0.could_mean())]
    Suspect(#[from] Suspicion),
    #[error(
        "patient {id} has no cluster in `{column}`: fill the cell, with a value of its own for a patient who is alone"
    )]
    NoCluster { id: String, column: String },
    #[error(
        "`{column}` has {clusters} clusters, and an interval needs at least {}. If every arm was given within each of them, make it a feature instead",
        2 * limits::CLUSTERS
    )]
    FewClusters { column: String, clusters: usize },
    #[error("`{name}` is not an outcome: choose from {}", .outcomes.join(", "))]
    NotAnOutcome { name: String, outcomes: Vec<String> },
    #[error("both `{}` and `{}` are said to tell who died: name one column, with each of its codes of death", .0[0], .0[1])]
    TwoColumnsOfDeath([String; 2]),
    #[error("an outcome has a value for the dead, but nothing says who died")]
    NobodyDead,
    #[error("`{outcome}` is said to count `{value}` for the dead: give a number, or yes or no")]
    BadValueIfDead { outcome: String, value: String },
    #[error("no patient has `{value}` in `{column}`, which is said to mean death: choose from {}", .known.join(", "))]
    UnknownDeath {
        column: String,
        value: String,
        known: Vec<String>,
    },
    #[error("the rule `{rule}` must name one column, or one for each of the {stages} stages")]
    RuleColumns { rule: String, stages: usize },
    #[error("two regimes are called `{0}`: give the rule another name")]
    RuleName(String),
    #[error("a rule's column `{column}` holds `{value}`, which is not an arm: write {}, or leave the cell empty for usual care", .arms.join(", "))]
    NotAnArm {
        column: String,
        value: String,
        arms: Vec<String>,
    },
    #[error("the horizon is {0}, but it must be a time above 0")]
    BadHorizon(f64),
    #[error(
        "patient {id}: `{column}` is below 0, or less than on an earlier row. It must be the time from the first decision to the first event or to censoring"
    )]
    BadTime {
        id: String,
        stage: usize,
        column: String,
    },
    #[error("no patient has `{value}` in `{column}`, which is said to mean censoring: choose from {}", .known.join(", "))]
    UnknownCensoring {
        column: String,
        value: String,
        known: Vec<String>,
    },
    #[error(
        "the event `{0}` has a status that means censoring, or the name of a reward that follow-up defines anyway"
    )]
    BadEvent(String),
    #[error(
        "follow-up defines the reward `{0}` twice: give each time to an event a name of its own"
    )]
    DefinedTwice(String),
    #[error(
        "`{0}` adds up rewards that different statuses censor, so no one set of weights serves it: make them outcomes of their own"
    )]
    TwoCensorings(String),
    #[error(
        "{} value of `{column}` is said to mean censoring, among {}. The times to an event share those codes, so code their statuses alike",
        if *.is_all { "every" } else { "no" },
        .known.join(", ")
    )]
    StatusesDiffer {
        column: String,
        known: Vec<String>,
        is_all: bool,
    },
    #[error("the follow-up defines the rewards {}, but neither outcome uses any of them", .0.join(", "))]
    UnusedFollowUp(Vec<String>),
    #[error(
        "follow-up does not reach the horizon of {until}: {}{} it ends at {reach}, so nothing is known after that",
        .arm.as_ref().map_or("without a first arm".to_owned(), |arm| format!("in arm {arm}")),
        String::from_iter(.levels.iter().map(|(column, level)| format!(", where {column} is {level},")))
    )]
    HorizonNotReached {
        until: f64,
        reach: f64,
        arm: Option<String>,
        levels: Vec<(String, String)>,
    },
    #[error(
        "patient {id} has nothing at stage {empty} but has an action or a reward at stage {later}"
    )]
    Gap {
        id: String,
        empty: usize,
        later: usize,
    },
    #[error(
        "patient {id} is said to have finished before stage {stage}, but has a reward other than 0 there"
    )]
    RewardAfterFinishing { id: String, stage: usize },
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
    #[error(
        "a missing feature can be filled only where the first arms were randomised. Here it may be a confounder, and a fill would leave its confounding in the effects"
    )]
    FillWithoutRandomisation,
    #[error(
        "only {patients} patients have `{column}`, which is too few to fill it for the others: leave it out"
    )]
    TooFewToFill { column: String, patients: usize },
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
         patient {id} is observed, so no weight can stand in for them",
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
        "the weights cannot depend on `{0}`, which says how follow-up ended: name only columns that are known before that"
    )]
    FollowUpAsPredictor(String),
    #[error(
        "{0} bootstrap replicates were asked for: choose from {least} to {most}",
        least = limits::REPLICATES.start(),
        most = limits::REPLICATES.end()
    )]
    Replicates(usize),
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
    NotConverged { of: String, stage: usize },
    #[error("stage {stage} has both known chances of its arms and a model of them")]
    ChanceAndPropensity { stage: usize },
    #[error("`{name}` is not a reward of the last stage, which has {}", .rewards.join(", "))]
    NotALastReward { name: String, rewards: Vec<String> },
    #[error("`{0}` is said to be both logistic and linear")]
    TwoLinks(String),
    #[error(
        "patient {id}, stage {stage}: the reward `{column}` is {value}, and a logistic regression takes only 0 and 1"
    )]
    NotYesOrNo {
        id: String,
        stage: usize,
        column: String,
        value: f64,
    },
    #[error("a plan needs an outcome that counts, ahead of any that are only reported")]
    NoOutcomes,
    #[error(
        "stage {stage} has {found} rewards, and the trial has {outcomes} outcomes: give one for each, with 0 where the stage adds nothing"
    )]
    RewardCount {
        stage: usize,
        found: usize,
        outcomes: usize,
    },
    #[error(
        "there are {found} units for {outcomes} outcomes: give one for each, which may be empty"
    )]
    UnitCount { found: usize, outcomes: usize },
    #[error("`{0}` is named twice among the outcomes: name it once")]
    OutcomeTwice(String),
    #[error("`{name}` cannot be given a worth. Only an outcome that counts and comes after the second has one, and {}", match .further.is_empty() {
        true => "there is none".to_owned(),
        false => format!("you can choose from {}", .further.join(", ")),
    })]
    NoWorth { name: String, further: Vec<String> },
    #[error(
        "`{name}` is said to be worth {worth}, but a worth runs from 0 to {:e}. If less of it is better, write it with a minus among the rewards",
        limits::WORTH
    )]
    BadWorth { name: String, worth: f64 },
    #[error(
        "this model has {stages} stages, and the earlier ones were fitted with `{name}` worth {worth}, so it must be fitted again for any other worth"
    )]
    WorthIsFitted {
        stages: usize,
        name: String,
        worth: f64,
    },
    #[error(
        "`{0}` is only reported, and is known for too few patients to be regressed on the same terms as the outcomes that count"
    )]
    ThinlyReported(String),
    #[error("the model's {0} are not consistent")]
    InvalidModel(&'static str),
    #[error(transparent)]
    BadLimit(#[from] crate::BadLimit),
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
                of: format!("outcome {}", reward + 1),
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
            | Self::NotYesOrNo { id, stage, .. }
            | Self::Undefined { id, stage, .. }
            | Self::BadTime { id, stage, .. }
            | Self::RewardAfterFinishing { id, stage }
            | Self::UnknownEnding { id, stage, .. }
            | Self::Gap {
                id, later: stage, ..
            } => Some((id, *stage)),
            Self::NoCluster { id, .. } => Some((id, 1)),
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

/// The results of parallel work, or else the first error in their order, whichever thread failed first.
pub(crate) fn in_order<T>(results: Vec<Result<T, Error>>) -> Result<Vec<T>, Error> {
    results.into_iter().collect()
}
