//! What the codes in a log's outcome column mean, and where in a stay they may stand.

use mdp_core::Outcome;
use rewardspan_message::{Message, Remedy, message};

use crate::model::{OutcomeNames, OutcomeOptions};
use crate::table::folded;
use crate::{Faults, Labels, Lines, ValueLabels, canonical_name};

/// What one row says about the end of its stay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Empty,
    Censored,
    Reached(Outcome),
    /// A 0 that no option explains. It may only mean "not yet".
    Unnamed,
}

impl Ending {
    fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Censored => "censored",
            Self::Reached(outcome) => outcome.name(),
            Self::Unnamed => "0",
        }
    }
}

/// One cell of the outcome column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Mark {
    ending: Ending,
    /// Whatever a 0 means in a stay's last row, before it it may mean that nothing has happened yet.
    is_zero: bool,
}

/// A row, and what is wrong with its stay there.
pub(super) type Fault = (usize, Message);

pub(super) fn marks(
    column: &Labels,
    labels: &ValueLabels,
    outcomes: &OutcomeOptions,
    censored: &[String],
    lines: &Lines,
    faults: &mut Faults,
) -> Vec<Mark> {
    let outcomes = OutcomeNames::new(outcomes, &[], &column.names, faults);
    let mut censored: Vec<String> = censored
        .iter()
        .map(|code| folded(&canonical_name(code)))
        .collect();
    for code in censored.iter().filter(|code| outcomes.find(code).is_some()) {
        faults.add(message!(
            "`{code}` is named both as an outcome and by {}. Keep one",
            Remedy::option("censored")
        ));
    }
    censored.push(Ending::Censored.name().to_owned());
    let named = |code: &str| {
        let outcome = outcomes
            .find(code)
            .map(|(_, known)| Ending::Reached(known.outcome));
        outcome.or_else(|| censored.contains(&folded(code)).then_some(Ending::Censored))
    };
    let mark = |(code, row): (&str, usize)| {
        let number = match code {
            "FALSE" => "0",
            "TRUE" => "1",
            other => other,
        };
        let spellings = || labels.spellings(code).chain([number]);
        let (ending, is_zero) = (
            spellings().find_map(named),
            spellings().any(|word| word == "0"),
        );
        if ending.is_none() && !is_zero {
            faults.at(lines.of(row), message!(
"the outcome `{code}` is not known. Correct it, or say what it means with {}, {} or {}",
Remedy::option("survival"),
Remedy::option("death"),
Remedy::option("censored")
));
        }
        Mark {
            ending: ending.unwrap_or(Ending::Unnamed),
            is_zero,
        }
    };
    let by_code: Vec<Mark> = column
        .names
        .iter()
        .zip(column.first_rows())
        .map(mark)
        .collect();
    let empty = Mark {
        ending: Ending::Empty,
        is_zero: false,
    };
    column
        .codes
        .iter()
        .map(|&code| by_code.get(code as usize).copied().unwrap_or(empty))
        .collect()
}

/// The marks of one stay's rows.
pub(super) struct StayMarks<'a> {
    pub marks: &'a [Mark],
    /// The stay's rows, in order.
    pub rows: &'a [u32],
    pub lines: &'a Lines,
}

/// Which of a stay's steps carry its outcome.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Placement {
    Last,
    All,
    /// The stay is censored, has one step, or is 0 throughout, which fits both.
    Either,
}

impl StayMarks<'_> {
    fn at(&self, row: u32) -> Mark {
        self.marks[row as usize]
    }

    fn last(&self) -> u32 {
        self.rows[self.rows.len() - 1]
    }

    /// The outcome in the last row, or `if_empty` if no row says anything.
    pub fn outcome(&self, if_empty: Option<Outcome>) -> Result<Option<Outcome>, Fault> {
        let (last, ending) = (self.last() as usize, self.at(self.last()).ending);
        let contradicts = |&&row: &&u32| {
            let mark = self.at(row);
            matches!(mark.ending, Ending::Reached(_)) && mark.ending != ending && !mark.is_zero
        };
        if let Some(&row) = self.rows.iter().find(contradicts) {
            let (here, there, place) = (
                self.at(row).ending.name(),
                ending.name(),
                self.lines.place(last),
            );
            return Err((
                row as usize,
                message!(
                    "has the outcome {here} here, but {there} in its last row, on {place}. Give one outcome, in the last row or in all, and remove any rows that come after the stay has ended"
                ),
            ));
        }
        let is_silent = || {
            self.rows
                .iter()
                .all(|&row| self.at(row).ending == Ending::Empty)
        };
        match ending {
            Ending::Reached(outcome) => Ok(Some(outcome)),
            Ending::Unnamed => Err((
                last,
                message!(
                    "ends in the outcome `0`, which is not known. Say what it means with {}, {} or {}",
                    Remedy::word("censored", "0"),
                    Remedy::word("survival", "0"),
                    Remedy::word("death", "0")
                ),
            )),
            _ => Ok(if_empty.filter(|_| is_silent())),
        }
    }

    /// Where the outcome stands among the first `steps` rows. Any later row only closes the stay.
    pub fn placement(&self, steps: usize) -> Result<Placement, Fault> {
        let last = self.at(self.last());
        if steps == 1 || !matches!(last.ending, Ending::Reached(_)) {
            return Ok(Placement::Either);
        }
        let has_outcome = |row: &u32| self.at(*row).ending == last.ending;
        match self.rows[..steps - 1].iter().position(has_outcome) {
            None => Ok(Placement::Last),
            Some(_) if self.rows.iter().all(has_outcome) => Ok(if last.is_zero {
                Placement::Either
            } else {
                Placement::All
            }),
            Some(first) => Err((
                self.rows[first] as usize,
                message!(
                    "has its outcome in row {} of {}, and so neither in its last row alone nor in all. If the later rows are padding, remove them: they would count as steps. Otherwise give the outcome in the last row alone",
                    (first + 1).to_string(),
                    self.rows.len().to_string()
                ),
            )),
        }
    }
}
