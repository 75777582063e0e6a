//! What went wrong with a file: the place, the cause and the way out.

use std::fmt::{self, Display};
use std::io;
use std::path::PathBuf;

use mdp_core::Stopped;
use rewardspan_message::{Message, message};

use crate::limits::grouped;

/// How many faults one message lists.
pub(crate) const SHOWN: usize = 5;

/// Why an input was refused, or an output was not written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input's content is wrong or ambiguous.
    #[error("{0}")]
    Invalid(Faults),
    /// The input could not be read.
    #[error("cannot read {input}: {cause}")]
    Read {
        /// The input's name.
        input: String,
        /// What the system or the format's library reported.
        cause: io::Error,
    },
    /// An output could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The output.
        path: PathBuf,
        /// What stood in the way.
        cause: io::Error,
    },
    /// The caller asked for the work to stop.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Error {
    /// One fault in the input named `input` as a whole.
    pub fn invalid(input: &str, message: impl Into<Message>) -> Self {
        let mut faults = Faults::new(input);
        faults.add(message);
        Self::Invalid(faults)
    }

    /// What went wrong, with its remedies as data.
    pub fn message(&self) -> Message {
        match self {
            Self::Invalid(faults) => faults.message(),
            _ => self.to_string().into(),
        }
    }

    /// Whether an input or an output's name must change, as opposed to a full or failing disk.
    pub fn is_bad_input(&self) -> bool {
        use io::ErrorKind::*;
        match self {
            Self::Invalid(_) | Self::Read { .. } => true,
            Self::Write { cause, .. } => matches!(
                cause.kind(),
                Other
                    | NotFound
                    | PermissionDenied
                    | NotADirectory
                    | AlreadyExists
                    | InvalidFilename
            ),
            Self::Stopped(_) => false,
        }
    }

    /// Adds a way out that holds for all the faults.
    pub(crate) fn and(mut self, advice: impl Into<Message>) -> Self {
        if let Self::Invalid(faults) = &mut self {
            faults.advice = Some(advice.into());
        }
        self
    }

    pub(crate) fn read(input: &str, cause: io::Error) -> Self {
        Self::Read {
            input: input.to_owned(),
            cause,
        }
    }

    /// One fault on a line or a row, whichever `unit` says.
    pub(crate) fn at(
        input: &str,
        unit: &'static str,
        line: usize,
        message: impl Into<Message>,
    ) -> Self {
        let mut faults = Faults::counting(input, unit);
        faults.at(line, message);
        Self::Invalid(faults)
    }

    /// A format's library gave up on the input.
    pub(crate) fn damaged(input: &str, format: &str, cause: impl Display) -> Self {
        let message = format!(
            "this is not a readable {format} ({cause}). It may be damaged or cut short: save or copy it again"
        );
        Self::invalid(input, message)
    }
}

/// The faults of one input. It keeps those on the earliest lines and counts the rest.
///
/// A message is formatted only if it is kept, so pass `format_args!` in a loop over rows.
#[derive(Debug, Clone)]
pub struct Faults {
    input: String,
    unit: &'static str,
    first: Vec<(Option<usize>, Message)>,
    count: usize,
    advice: Option<Message>,
}

impl Faults {
    /// No faults yet, in the text file named `input`.
    pub(crate) fn new(input: &str) -> Self {
        Self::counting(input, "line")
    }

    pub(crate) fn counting(input: &str, unit: &'static str) -> Self {
        Self {
            input: input.to_owned(),
            unit,
            first: Vec::new(),
            count: 0,
            advice: None,
        }
    }

    /// Records a fault that belongs to no one line.
    pub(crate) fn add(&mut self, message: impl Into<Message>) {
        self.record(None, message);
    }

    /// Records a fault on a line of the file, counted from 1.
    pub(crate) fn at(&mut self, line: usize, message: impl Into<Message>) {
        self.record(Some(line), message);
    }

    /// Passes if nothing has been recorded.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.count {
            0 => Ok(()),
            _ => Err(Error::Invalid(self.clone())),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (line, message) in &other.first {
            self.record(*line, message);
        }
        self.count += other.count - other.first.len();
    }

    fn message(&self) -> Message {
        let Self { input, unit, .. } = self;
        let mut text = match self.first.as_slice() {
            [(None, fault)] => message!("{input}: {}", fault),
            [(Some(line), fault)] => message!("{input}, {unit} {line}: {}", fault),
            several => {
                let mut text = message!("{input} has {} faults:", grouped(self.count));
                for (line, fault) in several {
                    let place = line.map(|line| format!("{unit} {line}: "));
                    text.push(message!("\n  {}{}", place, fault));
                }
                let more = self.count - several.len();
                text.push((more > 0).then(|| format!("\n  and {} more", grouped(more))));
                text
            }
        };
        text.push(self.advice.as_ref().map(|advice| message!("\n{}", advice)));
        text
    }

    fn record(&mut self, line: Option<usize>, message: impl Into<Message>) {
        self.count += 1;
        let place = self.first.partition_point(|(earlier, _)| *earlier <= line);
        if place < SHOWN {
            self.first.insert(place, (line, message.into()));
            self.first.truncate(SHOWN);
        }
    }
}

impl Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

/// A cell in backticks, cut to a length that fits a message.
pub(crate) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(60) {
            Some((end, _)) => write!(f, "`{}…`", &self.0[..end]),
            None => write!(f, "`{}`", self.0),
        }
    }
}
