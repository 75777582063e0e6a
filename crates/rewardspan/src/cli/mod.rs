//! The command line: parsing, printing and exit codes.

mod advise;
mod aid;
mod audit;
mod completions;
mod console;
mod estimate;
mod fit;
mod flags;
mod generate;
mod progress_bar;
mod simulate;
mod solved;
mod sweep;

use std::ffi::OsString;
use std::io;

use clap::builder::Styles;
use clap::builder::styling::AnsiColor;
use clap::{ArgAction, Parser, Subcommand};

use crate::Error;
use crate::options::shell_word;
use console::{Console, Printing};

const STYLES: Styles = Styles::styled()
    .header(AnsiColor::Cyan.on_default().bold())
    .usage(AnsiColor::Cyan.on_default().bold());

const EXAMPLES: &str = "\
Examples:
  rewardspan generate dag --out dag.csv
  rewardspan audit dag.csv --gamma 0.9 --html audit.html
  rewardspan sweep dag.csv --gamma 0.9

Each command has examples of its own: rewardspan audit --help";

#[derive(Debug, Parser)]
#[command(name = "rewardspan", bin_name = "rewardspan", version, about)]
#[command(styles = STYLES, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print every table, and not only the finding and what it rests on
    #[arg(long, global = true, help_heading = "Printing")]
    full: bool,

    /// Print the result as one JSON object, at full precision
    #[arg(long, global = true, help_heading = "Printing")]
    json: bool,

    /// Trace each step and its time on standard error; repeat for more detail
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Printing")]
    verbose: u8,
}

#[derive(Debug, Subcommand)]
enum Command {
    Audit(audit::Args),
    Sweep(sweep::Args),
    Estimate(estimate::Args),
    Simulate(simulate::Args),
    Fit(fit::Args),
    Advise(advise::Args),
    Aid(aid::Args),
    Generate(generate::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self, console: &Console) -> Result<(), Error> {
        match self {
            Self::Estimate(args) => args.run(console),
            Self::Simulate(args) => args.run(console),
            Self::Audit(args) => args.run(console),
            Self::Sweep(args) => args.run(console),
            Self::Fit(args) => args.run(console),
            Self::Advise(args) => args.run(console),
            Self::Aid(args) => args.run(console),
            Self::Generate(args) => args.run(console),
            Self::Completions(args) => args.run(console),
        }
    }
}

/// Runs the command line on `args`, whose first is the program's name. Returns the exit code: 0
/// for success, 2 for bad input and 1 for any other failure.
pub fn run(args: impl IntoIterator<Item: Into<OsString>>) -> u8 {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let outcome = match Cli::try_parse_from(&args) {
        Ok(cli) => {
            let printing = match (cli.json, cli.full) {
                (true, _) => Printing::Json,
                (false, true) => Printing::Full,
                (false, false) => Printing::Brief,
            };
            let console = Console::new(as_typed(&args), printing, cli.verbose);
            cli.command.run(&console)
        }
        Err(misuse) if misuse.use_stderr() => {
            // A failure to report a failure has nowhere to go.
            let _ = misuse.print();
            return 2;
        }
        Err(help) => help.print().map_err(Error::Print),
    };
    match outcome {
        Ok(()) => 0,
        // The reader, such as `head`, has all that it wants.
        Err(Error::Print(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            console::report(&error);
            if error.is_bad_input() { 2 } else { 1 }
        }
    }
}

/// The command, quoted so that a shell would run it again.
fn as_typed(args: &[OsString]) -> String {
    let words = args
        .iter()
        .skip(1)
        .map(|arg| shell_word(&arg.to_string_lossy()));
    words.fold("rewardspan".to_owned(), |line, word| line + " " + &word)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn no_two_flags_collide() {
        Cli::command().debug_assert();
    }

    #[test]
    fn every_command_has_examples_in_its_help() {
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string);
            let call = format!("rewardspan {}", command.get_name());
            assert!(help.is_some_and(|help| help.contains(&call)), "{call}");
        }
    }
}
