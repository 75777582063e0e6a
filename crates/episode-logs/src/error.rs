//! Why a log is refused, or gives no model.

use std::fmt;

use mdp_core::{ModelError, Outcome, SolveError, Stopped};

/// One of the two things that a row records.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Where the patient was.
    State,
    /// What was done.
    Action,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::State => "states",
            Self::Action => "actions",
        })
    }
}

/// Why a log is refused, or gives no model.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A stay's visits do not make sense.
    #[error("stay `{id}` {fault}")]
    Stay {
        /// The stay.
        id: String,
        /// What is wrong with it.
        fault: &'static str,
    },
    /// A state has a name that the estimated model needs for itself.
    #[error("a state is called `{0}`, which the estimated model keeps for its own use. Rename it")]
    ReservedState(String),
    /// Nothing can be learned about survival.
    #[error(
        "no stay has an outcome, so nothing can be estimated. Give each stay's outcome in its last row"
    )]
    NoOutcome,
    /// Every stay that has an outcome has the same one.
    #[error("no stay ends in {}, so no policy can change who survives", absent.name())]
    OneOutcome {
        /// The outcome that no stay has.
        absent: Outcome,
        /// The number of stays that have no outcome.
        censored: usize,
    },
    /// The states or the actions are measurements, so hardly any two rows share one.
    #[error(
        "the {role} are fractional numbers such as {example}, and only {offered} of the {seen} state-action pairs are common enough to be offered"
    )]
    Continuous {
        /// Which of the two they are.
        role: Role,
        /// One of the numbers.
        example: String,
        /// The pairs that reach the minimum count.
        offered: usize,
        /// All pairs in the log.
        seen: usize,
    },
    /// A column cannot serve as a feature or as a dose.
    #[error("`{name}` {fault}")]
    Measurement {
        /// The column.
        name: String,
        /// What is wrong with it.
        fault: String,
    },
    /// The number of clusters is out of range.
    #[error("{asked} states cannot be made from these rows. Ask for 1 to {most}")]
    Clusters {
        /// How many were asked for.
        asked: usize,
        /// The limit for this log.
        most: usize,
    },
    /// The doses make too many actions.
    #[error("the doses would make over {0} actions. Use fewer doses, or fewer cut points")]
    TooManyActions(usize),
    /// Following the policies for this many steps would take too much time or memory.
    #[error("{0} steps are too many to follow a policy through in a log of this size")]
    HorizonTooLong(usize),
    /// A policy to take away would describe single patients.
    #[error("no state has {0} patients, so a stored policy would describe single ones")]
    TooFewPatients(usize),
    /// The prior is not a count.
    #[error("the prior is {0}, but it must be a number of rows from 0 to 1e9")]
    Prior(f64),
    /// A simulated log would be too large.
    #[error(
        "the log would pass the limit of 30,000,000 rows. Simulate fewer stays, or cut them sooner"
    )]
    TooManyRows,
    /// The estimated model would be too large.
    #[error(
        "the estimated model would pass the limit of 30,000,000 transitions. Raise the minimum count, or set the prior to 0"
    )]
    TooManyTransitions,
    /// Some patients' stays never act in a state where the audit starts.
    #[error("no stay acts in the start state `{0}`")]
    UnseenStart(String),
    /// A design cannot be solved on the model of some patients.
    #[error(transparent)]
    Design(#[from] sparse_rewards::Error),
    /// A policy cannot be evaluated on the model of some patients.
    #[error(transparent)]
    Solve(#[from] SolveError),
    /// The estimated model is not valid.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The caller asked for the work to stop.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Error {
    /// Whether the caller asked for the work to stop.
    pub fn is_stopped(&self) -> bool {
        match self {
            Self::Design(error) => error.is_stopped(),
            other => matches!(
                other,
                Self::Stopped(_) | Self::Solve(SolveError::Stopped(_))
            ),
        }
    }
}
