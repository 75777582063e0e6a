//! Standard output for results, and standard error for everything else.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::Mutex;

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use mdp_core::Progress;
use rewardspan_io::Source;
use rewardspan_report::text::Summary;
use rewardspan_report::wording::harmless;
use serde::Serialize;
use tracing::Level;
use tracing_subscriber::fmt::format::FmtSpan;

use super::progress_bar::ProgressBar;
use crate::forecast::Forecast;
use crate::{Error, Files, Origin};

/// The form in which a result is printed.
#[derive(Clone, Copy)]
pub enum Printing {
    Brief,
    Full,
    Json,
}

/// All that a command prints goes through here, so that no failed write is a panic.
pub struct Console {
    command_line: String,
    printing: Printing,
    bar: Option<ProgressBar>,
}

impl Console {
    pub fn new(command_line: String, printing: Printing, verbosity: u8) -> Self {
        if verbosity > 0 {
            trace(verbosity);
        }
        let has_bar = verbosity == 0 && io::stderr().is_terminal();
        let bar = has_bar.then(ProgressBar::start);
        Self {
            command_line,
            printing,
            bar,
        }
    }

    /// The callback to pass to a command.
    pub fn progress(&self) -> Progress {
        let (latest, forecast) = (
            self.bar.as_ref().map(ProgressBar::latest),
            Forecast::default(),
        );
        Progress::new(move |step| {
            if let Some(Ok(mut latest)) = latest.as_deref().map(Mutex::try_lock) {
                *latest = step;
            }
            if let Some(warning) = forecast.after(step) {
                // The warning takes the bar's line, and the bar is drawn again below it.
                let erase = if latest.is_some() { "\r\x1b[K" } else { "" };
                _ = writeln!(anstream::stderr(), "{erase}{warning}");
            }
            ControlFlow::Continue(())
        })
    }

    /// No files yet, for a command that has read `inputs`.
    pub fn files(&self, inputs: impl IntoIterator<Item = Source>) -> Files {
        Origin::new(&self.command_line, inputs).files()
    }

    /// Prints `result` under `--json` and otherwise its summary, unless one of the files went to
    /// standard output. Only then are the files put in place, so a run that fails replaces none.
    pub fn finish<T: Serialize>(
        &self,
        Files { outputs, .. }: Files,
        result: &T,
        summary: impl FnOnce(&T) -> Summary,
    ) -> Result<(), Error> {
        let printed = (!outputs.took_stdout()).then(|| self.show(result, summary));
        match printed {
            // A reader that closes its pipe, as `head` does, has had all that it wants.
            Some(Err(Error::Print(cause))) if cause.kind() == io::ErrorKind::BrokenPipe => {}
            Some(Err(failure)) => return Err(failure),
            Some(Ok(())) | None => {}
        }
        Ok(outputs.commit()?)
    }

    fn show<T: Serialize>(
        &self,
        result: &T,
        summary: impl FnOnce(&T) -> Summary,
    ) -> Result<(), Error> {
        let summary = match self.printing {
            Printing::Brief => summary(result).brief(),
            Printing::Full => summary(result),
            Printing::Json => {
                return self.print(|out| {
                    serde_json::to_writer_pretty(&mut *out, result)?;
                    writeln!(out)
                });
            }
        };
        if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
            return self.print(|out| write!(out, "{summary}"));
        }
        self.clear_bar();
        write!(anstream::stdout(), "{summary:#}").map_err(Error::Print)
    }

    /// Prints whatever `write` writes, as it is.
    pub fn print(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        self.clear_bar();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let written = write(&mut out).and_then(|()| out.flush());
        written.map_err(Error::Print)
    }

    fn clear_bar(&self) {
        if let Some(bar) = &self.bar {
            bar.clear();
        }
    }
}

/// Prints why the command failed on standard error.
pub fn report(error: &Error) {
    let style = AnsiColor::Red.on_default().bold();
    let message = error.to_string();
    let lines: Vec<_> = message.lines().map(harmless).collect();
    let message = lines.join("\n");
    // A failure to write to standard error has nowhere to go.
    let _ = writeln!(anstream::stderr(), "{style}error:{style:#} {message}");
}

fn trace(verbosity: u8) {
    let level = match verbosity {
        1 => Level::INFO,
        2 => Level::DEBUG,
        _ => Level::TRACE,
    };
    let subscriber = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(level)
        .with_span_events(FmtSpan::CLOSE)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .log_internal_errors(false);
    // A host program that already traces keeps its own subscriber.
    let _ = subscriber.try_init();
}
