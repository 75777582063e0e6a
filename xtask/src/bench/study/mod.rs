//! The harness of the simulation studies.
//!
//! A study draws data sets from a generator whose truth is known, runs an estimator on each, and
//! holds figures such as the mean error and the coverage to limits:
//!
//! ```text
//! let answers = simulate(0..study.size(1000, 20), generate, |data, seed| {
//!     Ok(Answer::new(&estimate(data, seed)?, TRUTH))
//! })?;
//! let answers = Answers::from_iter(answers);
//! study.describe("a placebo", &answers);
//! study.require("a placebo", answers.mean_error(), Limit::ZERO);
//! study.require("a placebo", answers.coverage(), Limit::at_least(0.93));
//! ```
//!
//! Each [`Limit`] allows for the simulation's own error, and a miss fails the run.

mod answers;
mod figure;
mod limit;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rewardspan_report::text::{Summary, Table};

pub use self::answers::{Answer, Answers};
pub use self::figure::{Figure, mean};
pub use self::limit::Limit;

/// A study, by its name.
#[derive(Clone, Copy)]
pub struct Protocol {
    /// What `--only` calls it.
    pub name: &'static str,
    pub title: &'static str,
    pub run: fn(&mut Study) -> Result<()>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// The size whose figures the manual gives.
    Full,
    /// Few and small data sets, which find only gross faults. They need nothing from outside.
    Quick,
}

/// Runs the estimator on the generator's data for each seed. The estimator is given the seed too.
pub fn simulate<Data, Found: Send>(
    seeds: impl IntoParallelIterator<Item = u64>,
    generate: impl Fn(u64) -> Result<Data> + Sync,
    estimate: impl Fn(Data, u64) -> Result<Found> + Sync,
) -> Result<Vec<Found>> {
    let run = |seed| estimate(generate(seed)?, seed);
    (seeds.into_par_iter())
        .map(|seed| run(seed).with_context(|| format!("with seed {seed}")))
        .collect()
}

/// Runs every study and prints its tables, and then fails if any did.
pub fn conduct(protocols: &[Protocol], size: Size) -> Result<()> {
    let mut failures = String::new();
    for protocol in protocols {
        let mut study = Study::new(size);
        if let Err(error) = (protocol.run)(&mut study) {
            study.failures.push(format!("{error:#}"));
        }
        for failure in &study.failures {
            failures += &format!("\n  {}: {failure}", protocol.name);
        }
        println!("{}", study.summary(protocol.title));
    }
    ensure!(failures.is_empty(), "some studies fail:{failures}");
    Ok(())
}

/// What one study has found so far.
pub struct Study {
    size: Size,
    described: Vec<Vec<String>>,
    figures: Vec<Vec<String>>,
    failures: Vec<String>,
}

impl Study {
    fn new(size: Size) -> Self {
        Self {
            size,
            described: Vec::new(),
            figures: Vec::new(),
            failures: Vec::new(),
        }
    }

    pub fn is_quick(&self) -> bool {
        self.size == Size::Quick
    }

    /// One of two values, by the study's size.
    pub fn size<T>(&self, full: T, quick: T) -> T {
        if self.is_quick() { quick } else { full }
    }

    /// Adds a row to the table of estimates.
    pub fn describe(&mut self, case: &str, answers: &Answers) {
        let cells = [case.to_owned()].into_iter().chain(answers.cells());
        self.described.push(cells.collect());
    }

    /// Shows a figure that has no limit.
    pub fn note(&mut self, case: &str, figure: Figure) {
        let cells = [case, figure.name(), &figure.to_string()];
        self.figures.push(cells.map(String::from).into());
    }

    /// Shows a figure, and fails the study if it misses its limit.
    pub fn require(&mut self, case: &str, figure: Figure, limit: Limit) {
        let (name, wanted) = (figure.name(), limit.describe(&figure));
        let verdict = if limit.is_met_by(&figure, self.size) {
            "met"
        } else {
            let finding = format!("{case}: {name} is {figure}, and should be {wanted}");
            self.failures.push(finding);
            "MISSED"
        };
        let cells = [case, name, &figure.to_string(), &wanted, verdict];
        self.figures.push(cells.map(String::from).into());
    }

    fn summary(&self, title: &str) -> Summary {
        let mut summary = Summary::default();
        summary.heading(title);
        let tables = [
            (&Answers::HEADER[..], &self.described),
            (&["case", "figure", "measured", "limit", ""], &self.figures),
        ];
        for (header, rows) in tables.into_iter().filter(|(_, rows)| !rows.is_empty()) {
            let mut table = Table::new(header);
            for row in rows {
                table.row(row);
            }
            summary.table(table);
        }
        summary
    }
}
