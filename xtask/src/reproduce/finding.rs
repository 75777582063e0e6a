//! One claim, beside what we found.

use std::fmt::Debug;

use rewardspan_report::plot::Figure;
use rewardspan_report::text::{Summary, Table};
use rewardspan_report::wording::significant;

/// How our result stands to the source's claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Reproduced,
    /// The source's own instance is not public, so ours is generated or simulated.
    ReproducedOnOurs,
    Differs,
    Beyond,
}

impl Standing {
    pub fn label(self) -> &'static str {
        match self {
            Self::Reproduced => "Reproduced",
            Self::ReproducedOnOurs => "Reproduced on our own instance",
            Self::Differs => "Differs",
            Self::Beyond => "Beyond the paper",
        }
    }
}

/// A figure or a statement that the run must confirm, whatever the snapshots say.
#[derive(Debug)]
pub struct Check {
    pub what: String,
    pub expected: String,
    pub found: String,
    pub holds: bool,
}

/// One claim, beside what we found.
#[derive(Debug)]
pub struct Finding {
    /// Names its snapshot, its SVG and its place in the index.
    pub name: &'static str,
    pub title: &'static str,
    /// The source's claim, in our words.
    pub claim: &'static str,
    pub standing: Standing,
    /// Our result. Each statement in it rests on a check or on a table.
    pub result: String,
    /// What changes from run to run, and so stays out of the snapshot.
    pub aside: Option<String>,
    pub tables: Summary,
    pub figures: Vec<Figure>,
    pub checks: Vec<Check>,
}

impl Finding {
    pub fn new(name: &'static str, title: &'static str, claim: &'static str) -> Self {
        Self {
            name,
            title,
            claim,
            standing: Standing::Reproduced,
            result: String::new(),
            aside: None,
            tables: Summary::default(),
            figures: Vec::new(),
            checks: Vec::new(),
        }
    }

    pub fn conclude(mut self, standing: Standing, result: impl Into<String>) -> Self {
        (self.standing, self.result) = (standing, result.into());
        self
    }

    pub fn table(&mut self, caption: impl Into<String>, table: Table) {
        self.tables.paragraph(caption.into()).table(table);
    }

    /// Requires a number to match a reference that has ten or more decimals.
    pub fn near(&mut self, what: impl Into<String>, found: f64, expected: f64) {
        self.checks.push(Check {
            what: what.into(),
            expected: significant(expected, 13),
            found: significant(found, 13),
            holds: (found - expected).abs() < 1e-10,
        });
    }

    pub fn equal<T: PartialEq + Debug>(&mut self, what: impl Into<String>, found: T, expected: T) {
        self.checks.push(Check {
            what: what.into(),
            expected: format!("{expected:?}").replace('"', ""),
            found: format!("{found:?}").replace('"', ""),
            holds: found == expected,
        });
    }

    pub fn holds(&mut self, statement: impl Into<String>, holds: bool) {
        self.equal(statement, holds, true);
    }

    /// What the snapshot holds.
    pub fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        summary
            .verdict(format!("{}: {}", self.title, self.standing.label()))
            .paragraph(&self.result)
            .append(self.tables.clone());
        summary
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_or_undefined_number_fails_its_check() {
        let mut finding = Finding::new("", "", "");
        for found in [0.5 + 1e-12, 0.5 + 1e-9, f64::NAN] {
            finding.near("", found, 0.5);
        }
        let held: Vec<_> = finding.checks.iter().map(|check| check.holds).collect();
        assert_eq!(held, [true, false, false]);
    }
}
