//! What every suite works with: a folder, the release binary, and the list of targets.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rewardspan_report::text::{Summary, Table};
use rewardspan_report::wording::significant;

use super::Target;

pub struct Bench {
    /// Whether to use the smallest sizes and no peers. Targets are then not judged.
    pub smoke: bool,
    folder: PathBuf,
    binary: PathBuf,
    targets: Vec<(String, f64, Target)>,
}

impl Bench {
    pub fn new(smoke: bool) -> Result<Self> {
        let own = std::env::current_exe()?;
        let target = own
            .ancestors()
            .nth(2)
            .context("finding the target folder")?;
        let folder = target.join("bench");
        std::fs::create_dir_all(&folder)?;
        Ok(Self {
            smoke,
            folder,
            binary: target.join("release/rewardspan"),
            targets: Vec::new(),
        })
    }

    /// Builds the release binary, which [`Self::rewardspan`] runs.
    pub fn build(&self) -> Result<()> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--quiet", "--package", "rewardspan"]);
        succeed(cargo.current_dir(env!("CARGO_MANIFEST_DIR")))
    }

    /// `full`, or `smallest` in a smoke run.
    pub fn size<T>(&self, full: T, smallest: T) -> T {
        if self.smoke { smallest } else { full }
    }

    /// A file in the folder where commands run.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    /// The release binary with the arguments of `line`, which is split at spaces.
    pub fn rewardspan(&self, line: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .args(line.split_whitespace())
            .current_dir(&self.folder);
        command
    }

    /// Prints a table of results.
    pub fn show(&self, title: &str, table: Table) {
        println!("{}", Summary::default().heading(title).table(table));
    }

    /// Notes a figure for the table of targets at the end.
    pub fn judge(&mut self, what: impl Into<String>, figure: f64, target: Target) {
        self.targets.push((what.into(), figure, target));
    }

    pub fn finish(self) {
        if self.smoke {
            return println!("The answers are right at the smallest sizes.");
        }
        let mut table = Table::new(["figure", "measured", "target", ""]);
        for (what, figure, target) in &self.targets {
            let verdict = if target.is_met_by(*figure) {
                "met"
            } else {
                "MISSED"
            };
            table.row([what, &significant(*figure, 3), &target.to_string(), verdict]);
        }
        self.show("Targets", table);
    }
}

/// Runs a command whose output is of no interest unless it fails.
pub fn succeed(command: &mut Command) -> Result<()> {
    let output = command
        .output()
        .with_context(|| format!("starting {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
