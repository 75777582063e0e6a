//! Values that are probably codes for "missing".

use rayon::prelude::*;
use rewardspan_message::{Doubt, Remedy, message};

use super::non_answers::{self, described};
use super::outliers::{Screen, is_nines, rounded};
use super::tails::Tails;
use crate::table::{ReadColumn, code_number, spelled};
use crate::{Error, Faults, Kind, Labels, Lines, Values};

/// A column, with a range in which its values are known to be real.
type Judged<'a> = (&'a ReadColumn, Option<[f64; 2]>);

/// Refuses the `columns` that seem to hold codes. The table's others hold what is `taken`.
pub(crate) fn check(columns: &[Judged], taken: &[Held], lines: &Lines) -> Result<(), Error> {
    let observed = columns.iter().filter(|(column, _)| !column.kind.is_key());
    let observed: Vec<&Judged> = observed.collect();
    let suspect = |&&(column, usual): &&Judged| Suspects::among(column, usual);
    let found: Vec<Suspects> = observed.par_iter().map(suspect).collect();
    // A code that is named without its column is missing in all, even where it is a real value.
    let is_real_somewhere = |code: &str| {
        let mut columns = observed.iter().zip(&found);
        taken.iter().any(|held| held.may_include(code))
            || columns.any(|((column, _), found)| !found.includes(code) && holds(column, code))
    };
    let (mut faults, mut reported) = (lines.faults(), Vec::new());
    for ((column, _), suspects) in observed.iter().zip(&found) {
        if let Some(row) = suspects.codes.iter().map(|code| code.first_row).min()
            && !reported.contains(&column.id)
        {
            reported.push(column.id);
            faults.at(
                lines.of(row),
                suspects.doubt(&column.name, is_real_somewhere),
            );
        }
    }
    faults.check()
}

/// Adds a fault if a declared factor has a level `NA`. Such a factor has its own mark for a missing
/// value, so this one may be a region.
pub(crate) fn check_level_na(column: &ReadColumn, lines: &Lines, faults: &mut Faults) {
    if let Values::Labels(labels) = &column.values
        && column.missing.keeps("NA")
    {
        let codes = words(column, labels, |name| name == "NA");
        if let Some(row) = codes.first().map(|code| code.first_row) {
            let suspects = Suspects {
                codes,
                others: None,
            };
            faults.at(lines.of(row), suspects.doubt(&column.name, |_| false));
        }
    }
}

/// The range of the numbers that a column holds, as values, names or codes.
#[derive(Debug)]
pub(crate) struct Held([f64; 2]);

impl Held {
    /// Nothing for a key, in which no code is missing.
    pub fn of(column: &ReadColumn) -> Option<Self> {
        let codes = column
            .labels
            .pairs()
            .filter_map(|(code, _)| code_number(code));
        Some(Self(match &column.values {
            _ if column.kind.is_key() => return None,
            Values::Numbers(numbers) => range(numbers.iter().copied().chain(codes)),
            Values::Labels(labels) => {
                range(labels.names.iter().filter_map(code_number).chain(codes))
            }
        }))
    }

    fn may_include(&self, code: &str) -> bool {
        code_number(code).is_some_and(|code| (self.0[0]..=self.0[1]).contains(&code))
    }
}

fn range(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    let widen = |[least, most]: [f64; 2], number: f64| [least.min(number), most.max(number)];
    numbers.fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

fn holds(column: &ReadColumn, code: &str) -> bool {
    column.labels.label(code).is_some()
        || match &column.values {
            Values::Numbers(numbers) => {
                code_number(code).is_some_and(|code| numbers.contains(&code))
            }
            Values::Labels(labels) => labels.names.iter().any(|name| name == code),
        }
}

struct Code {
    /// As an option names it.
    word: String,
    /// As a message does.
    described: String,
    first_row: usize,
}

#[derive(Default)]
struct Suspects {
    codes: Vec<Code>,
    /// The range of the column's other values, if they are amounts.
    others: Option<[f64; 2]>,
}

impl Suspects {
    fn among(column: &ReadColumn, usual: Option<[f64; 2]>) -> Self {
        let among_codes = column.kind == Kind::Condition;
        match &column.values {
            _ if column.kind == Kind::LabelsInAnyCase || column.answers.is_some() => {
                Self::default()
            }
            Values::Numbers(numbers) => {
                let cells = || numbers.iter().copied();
                if !among_codes && column.labels.is_empty() && !Screen::may_find(range(cells())) {
                    return Self::default();
                }
                Self::screen(column, Tails::of(cells()), usual, among_codes)
            }
            Values::Labels(labels) => {
                let numbers = labels
                    .names
                    .iter()
                    .map(|name| code_number(name).unwrap_or(f64::NAN));
                let numbers: Vec<f64> = numbers.collect();
                let among_words = numbers.iter().any(|number| number.is_nan())
                    && numbers.iter().all(|&x| x.is_nan() || is_nines(x));
                let number = |&code: &u32| numbers.get(code as usize).map_or(f64::NAN, |x| *x);
                let tails = Tails::of(labels.codes.iter().map(number));
                let mut found = Self::screen(column, tails, usual, among_codes || among_words);
                // Spark and JSON write `null` for a missing value, but it is also a genotype.
                found.codes.extend(words(column, labels, |name| {
                    name.eq_ignore_ascii_case("null")
                }));
                found
            }
        }
    }

    fn screen(
        column: &ReadColumn,
        tails: Tails,
        usual: Option<[f64; 2]>,
        among_codes: bool,
    ) -> Self {
        let ReadColumn {
            labels, missing, ..
        } = column;
        let is_real = |number: f64| {
            let code = spelled(number);
            match column.values {
                // The name is a label, which is no code.
                Values::Labels(_) if labels.pairs().any(|(_, label)| label == code) => true,
                _ => {
                    missing.is_real_number(number)
                        || labels
                            .label(&code)
                            .is_some_and(|label| missing.is_real(label))
                }
            }
        };
        let mut screen = Screen::new(tails, column.kind, usual, &is_real);
        if let (Values::Numbers(numbers), false) = (&column.values, labels.is_empty()) {
            let mut found = non_answers::among(numbers, labels);
            found.retain(|tally| !is_real(tally.value));
            screen.set_aside(&found);
        }
        screen.run(among_codes);
        screen.codes.sort_by(|a, b| a.value.total_cmp(&b.value));
        let codes = screen.codes.iter().map(|tally| Code {
            word: spelled(rounded(tally.value)),
            described: described(rounded(tally.value), labels),
            first_row: tally.first_row,
        });
        Self {
            codes: codes.collect(),
            others: screen.range().filter(|_| !screen.codes.is_empty()),
        }
    }

    fn includes(&self, word: &str) -> bool {
        self.codes.iter().any(|code| code.word == word)
    }

    fn doubt(&self, name: &str, is_real_somewhere: impl Fn(&str) -> bool) -> Doubt {
        let listed = Vec::from_iter(self.codes.iter().map(|code| code.described.as_str()));
        let others = self.others.map(|range| range.map(rounded));
        let others = others
            .map(|[least, most]| format!(", and its other values run from {least} to {most}"));
        let words = || self.codes.iter().map(|code| &code.word);
        let named = |word: &String| match is_real_somewhere(word) {
            true => format!("{name}={word}"),
            false => word.clone(),
        };
        let (could_mean, missing, real) = match listed.len() {
            1 => (
                "That looks like a code for a missing value",
                "If it is one",
                "If it is real",
            ),
            _ => (
                "Each looks like a code for a missing value",
                "If they all are",
                "For those that are real",
            ),
        };
        Doubt::new(
            message!("`{name}` is {}{}", listed.join(" or "), others),
            could_mean,
        )
        .way_out(message!(
            "{missing}, pass {}",
            Remedy::repeated("na", words().map(named))
        ))
        .way_out(message!(
            "{real}, pass {}",
            Remedy::repeated("not_na", words())
        ))
    }
}

/// The names that `may_be_missing`, and that the user has not called real.
fn words(column: &ReadColumn, labels: &Labels, may_be_missing: fn(&str) -> bool) -> Vec<Code> {
    let is_suspect =
        |&(_, name): &(usize, &str)| may_be_missing(name) && !column.missing.is_real(name);
    let code = |(place, name): (usize, &str)| Code {
        word: name.to_owned(),
        described: name.to_owned(),
        first_row: labels.first_rows()[place],
    };
    labels
        .names
        .iter()
        .enumerate()
        .filter(is_suspect)
        .map(code)
        .collect()
}
