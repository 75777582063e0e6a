//! A range of δ as an exchange rate, in the rewards' own names.

use std::fmt;

use mdp_core::{Delta, Range};
use pwl_fqi::{Outcome, Role};

use super::{Shown, significant};

/// Units whose plural is known to add an s. English has no rule for the others.
const COMMON_UNITS: [&str; 12] = [
    "unit", "case", "point", "step", "minute", "hour", "day", "week", "month", "year", "dollar",
    "euro",
];

/// A reward, as a sentence names an amount of it.
#[derive(Debug, Clone, Copy)]
pub struct Measure<'a> {
    /// What is measured, such as `symptom relief`.
    pub name: &'a str,
    /// Its unit in the plural, such as `points`.
    pub unit: Option<&'a str>,
}

impl Measure<'_> {
    /// One unit: `one point of functioning`, or `one unit of harm (injuries)` for a unit whose
    /// singular is not known.
    pub(crate) fn one(&self) -> String {
        let unit = self.unit.unwrap_or("units");
        let is_it = |singular: &&&str| unit.strip_suffix('s').unwrap_or(unit) == **singular;
        match COMMON_UNITS.iter().find(is_it) {
            Some(singular) => format!("one {singular} {}", self.of()),
            None => format!("one unit {} ({unit})", self.of()),
        }
    }

    /// What follows any other number: `points of functioning`.
    pub(crate) fn many(&self) -> String {
        format!("{} {}", self.unit.unwrap_or("units"), self.of())
    }

    /// What follows a unit: `of relief`, or `less of pain` for the outcome `less pain`.
    pub(crate) fn of(&self) -> String {
        match self.name.strip_prefix("less ") {
            Some(harm) => format!("less of {harm}"),
            None => format!("of {}", self.name),
        }
    }

    pub(super) fn amount(&self, number: &str) -> String {
        match number {
            "1" => self.one(),
            _ => format!("{number} {}", self.many()),
        }
    }
}

impl<'a> From<&'a str> for Measure<'a> {
    fn from(name: &'a str) -> Self {
        Self { name, unit: None }
    }
}

impl fmt::Display for Measure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unit {
            Some(unit) => write!(f, "{} ({unit})", self.name),
            None => f.write_str(self.name),
        }
    }
}

/// The two rewards of `r(δ) = (1 − δ)·r0 + δ·r1`. At δ, one unit of `r1` is worth `δ/(1 − δ)`
/// units of `r0`.
#[derive(Debug, Clone, Copy)]
pub struct Tradeoff<'a> {
    /// The reward at δ = 0.
    pub r0: Measure<'a>,
    /// The reward at δ = 1.
    pub r1: Measure<'a>,
    /// Whether either is named as the harm that it measures, which is worth nothing but still matters.
    has_harm: bool,
}

impl<'a> Tradeoff<'a> {
    /// Takes two names, or two [`Measure`]s.
    pub fn new(r0: impl Into<Measure<'a>>, r1: impl Into<Measure<'a>>) -> Self {
        let (r0, r1) = (r0.into(), r1.into());
        Self {
            r0,
            r1,
            has_harm: false,
        }
    }

    /// The two outcomes of a trial that δ mixes, unless only one counts.
    pub(crate) fn of(outcomes: &'a [Outcome]) -> Option<Self> {
        let [first, second] = outcomes
            .first_chunk()
            .filter(|_| outcomes[0].role != Role::Only)?;
        let [first, second] = [first, second].map(Shown::new);
        Some(Self {
            r0: first.measure(),
            r1: second.measure(),
            has_harm: first.lower_is_better || second.lower_is_better,
        })
    }

    /// The verb before `more than`, and the one before a plain amount.
    fn verbs(&self) -> [&'static str; 2] {
        match self.has_harm {
            true => ["matters", "matters as much as"],
            false => ["is worth"; 2],
        }
    }

    /// The clause that follows "Choose B": `if one point of functioning is worth more than 7
    /// points of symptom relief`.
    pub fn condition(&self, range: Range) -> String {
        let (low, high) = rates(range);
        let [compares, equals] = self.verbs();
        let bound = match (range.from, range.to) {
            (Delta::ZERO, Delta::ONE) => return "at every exchange rate".to_owned(),
            (from, to) if from == to => return format!("if {}", self.worth(from)),
            (Delta::ZERO, _) => format!("{compares} less than {}", self.r0.amount(&high)),
            (_, Delta::ONE) => format!("{compares} more than {}", self.r0.amount(&low)),
            _ => format!("{equals} between {low} and {high} {}", self.r0.many()),
        };
        format!("if {} {bound}", self.r1.one())
    }

    /// What one δ means: `one point of functioning is worth 7 points of symptom relief`.
    pub(crate) fn worth(&self, delta: Delta) -> String {
        match delta {
            Delta::ZERO => format!("only {} counts", self.r0.name),
            Delta::ONE => format!("only {} counts", self.r1.name),
            _ => {
                let rate = significant(delta.exchange_rate().get(), 3);
                format!(
                    "{} {} {}",
                    self.r1.one(),
                    self.verbs()[1],
                    self.r0.amount(&rate)
                )
            }
        }
    }

    /// The heading of a column of [`Self::cell`]s.
    pub fn heading(&self) -> String {
        format!("{} for {}", self.r0.many(), self.r1.one())
    }

    /// What the ends of an axis of rates mean.
    pub(crate) fn ends(&self) -> String {
        format!(
            "At a rate of 0, {} does not count, and at ∞ it alone does.",
            self.r1.name
        )
    }

    /// A range of exchange rates for a table: `any`, `under 1.64`, `1.64 to 7`, `over 7`.
    pub fn cell(range: Range) -> String {
        let (low, high) = rates(range);
        match (range.from, range.to) {
            (Delta::ZERO, Delta::ONE) => "any".to_owned(),
            (from, to) if from == to => low,
            (Delta::ZERO, _) => format!("under {high}"),
            (_, Delta::ONE) => format!("over {low}"),
            _ => format!("{low} to {high}"),
        }
    }
}

/// The rates at both ends, to three digits or as many more as tell them apart.
fn rates(range: Range) -> (String, String) {
    let rate = |delta: Delta, digits| significant(delta.exchange_rate().get(), digits);
    let digits = (3..17).find(|&digits| rate(range.from, digits) != rate(range.to, digits));
    let digits = digits.unwrap_or(3);
    (rate(range.from, digits), rate(range.to, digits))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(from: f64, to: f64) -> Range {
        let (from, to) = (Delta::clamped(from), Delta::clamped(to));
        Range { from, to }
    }

    #[test]
    fn seven_eighths_reads_as_seven_for_one() {
        let [relief, functioning] = ["symptom relief", "functioning"].map(|name| Measure {
            name,
            unit: Some("points"),
        });
        let tradeoff = Tradeoff::new(relief, functioning);
        assert_eq!(
            tradeoff.condition(range(0.875, 1.0)),
            "if one point of functioning is worth more than 7 points of symptom relief"
        );
        assert_eq!(
            tradeoff.condition(range(0.0, 0.5)),
            "if one point of functioning is worth less than one point of symptom relief"
        );
    }

    #[test]
    fn no_singular_is_guessed() {
        let (name, unit) = ("harm", Some("injuries"));
        assert_eq!(Measure { name, unit }.one(), "one unit of harm (injuries)");
    }

    #[test]
    fn the_ends_need_no_rate() {
        let tradeoff = Tradeoff::new("a", "b");
        assert_eq!(tradeoff.condition(Range::WHOLE), "at every exchange rate");
        assert_eq!(tradeoff.condition(range(1.0, 1.0)), "if only b counts");
    }

    #[test]
    fn a_narrow_range_gets_the_digits_that_it_needs() {
        assert_eq!(Tradeoff::cell(range(0.5, 0.500_025)), "1 to 1.0001");
    }
}
