//! Why a command gave no result.

use episode_logs::Role;
use mdp_core::Outcome;
use rewardspan_io::log::LogOptions;
use rewardspan_message::{Message, Remedy, message};

/// Why a command gave no result. The message names the place, the cause and the way out.
///
/// `{}` names options as flags. [`Error::message`] keeps them as data, for other front ends.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Options that contradict each other or the input.
    #[error("{0}")]
    Options(Message),
    /// A file was refused, or could not be read or written.
    #[error(transparent)]
    File(#[from] rewardspan_io::Error),
    /// A built-in model or trial was asked for with settings that it cannot have.
    #[cfg(feature = "cli")]
    #[error(transparent)]
    Generate(#[from] envs::Error),
    /// A log could not be simulated, or gave no model.
    #[error("{input}: {cause}{way_out}")]
    Log {
        /// The log or the model.
        input: String,
        /// What stood in the way.
        cause: Box<episode_logs::Error>,
        /// The options that answer it, after a full stop, or nothing.
        way_out: Message,
    },
    /// A model was read, but has no answer that can be proved.
    #[error("{input}: {cause}")]
    Model {
        /// What the model is called.
        input: String,
        /// Why it has none.
        cause: sparse_rewards::Error,
    },
    /// The result could not be printed.
    #[error("cannot write to standard output: {0}")]
    Print(#[source] std::io::Error),
    /// The progress callback asked for the work to stop.
    #[error(transparent)]
    Stopped(#[from] mdp_core::Stopped),
}

impl Error {
    /// Options that contradict each other or the input.
    pub fn options(message: impl Into<Message>) -> Self {
        Self::Options(message.into())
    }

    /// What went wrong, with its remedies as data.
    pub fn message(&self) -> Message {
        match self {
            Self::Options(message) => message.clone(),
            Self::File(error) => error.message(),
            Self::Log {
                input,
                cause,
                way_out,
            } => message!("{input}: {cause}{}", way_out),
            _ => self.to_string().into(),
        }
    }

    /// A fault that the fit or the advice found in a table's content.
    pub(crate) fn trial(table: &rewardspan_io::Source, cause: pwl_fqi::Error) -> Self {
        match cause {
            pwl_fqi::Error::Stopped(stopped) => stopped.into(),
            cause => rewardspan_io::Error::invalid(table.name(), cause.to_string()).into(),
        }
    }

    pub(crate) fn log(input: &str, cause: episode_logs::Error, columns: &LogOptions) -> Self {
        if cause.is_stopped() {
            return mdp_core::Stopped.into();
        }
        Self::Log {
            input: input.to_owned(),
            way_out: log_way_out(&cause, columns),
            cause: Box::new(cause),
        }
    }

    /// Names the model that an audit or a sweep refused.
    pub(crate) fn in_model(input: &str) -> impl Fn(sparse_rewards::Error) -> Self {
        move |cause| {
            if cause.is_stopped() {
                mdp_core::Stopped.into()
            } else {
                Self::Model {
                    input: input.into(),
                    cause,
                }
            }
        }
    }

    /// Whether the input or the options must change, as opposed to a failure around the command.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::File(error) => error.is_bad_input(),
            _ => !matches!(self, Self::Print(_) | Self::Stopped(_)),
        }
    }
}

fn log_way_out(cause: &episode_logs::Error, columns: &LogOptions) -> Message {
    let [_, _, state, action, _] = columns.columns();
    match cause {
        episode_logs::Error::OneOutcome {
            absent,
            censored: 1..,
        } => {
            let (absent, marked) = match absent {
                Outcome::Survival => ("survival", "deaths"),
                Outcome::Death | Outcome::Other => ("death", "survivals"),
            };
            message!(
                ". A stay with an empty outcome counts as censored. If only {marked} are marked, pass {}",
                Remedy::word("empty_outcome", absent)
            )
        }
        episode_logs::Error::OneOutcome { .. } => {
            message!(
                ". Check the outcomes, and the codes in {} and {}",
                Remedy::option("survival"),
                Remedy::option("death")
            )
        }
        episode_logs::Error::Continuous {
            role: Role::State, ..
        } => {
            message!(
                ". Pass {} in place of {}, to group them into states",
                Remedy::list("features", [state]),
                Remedy::option("state")
            )
        }
        episode_logs::Error::Continuous {
            role: Role::Action, ..
        } => {
            message!(
                ". Pass {} in place of {}, to group them into levels",
                Remedy::list("doses", [action]),
                Remedy::option("action")
            )
        }
        _ => Message::default(),
    }
}
