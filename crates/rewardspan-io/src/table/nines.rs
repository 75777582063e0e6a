//! Values that are probably codes for "missing": those made of nines, such as −99 and 999.
//!
//! Such a value is suspect if it lies further from the column's other values than their whole
//! range. So an age of 99 passes, and one of 999 does not.

use std::fmt::{self, Display};

use super::missing::MissingCodes;
use super::{Kind, Labels, Values};

/// A single nine is an everyday number, so it is judged only beside at least this many others,
const CELLS_TO_JUDGE_A_NINE: usize = 20;
/// and only where those outnumber it by this factor.
const OTHERS_FOR_EACH_NINE: usize = 4;

pub(super) struct Suspect {
    /// The first row that has it.
    pub row: usize,
    code: String,
    /// The range of the column's other values, if its distance from them is the cause.
    others: Option<[f64; 2]>,
}

pub(super) fn suspects(
    values: &Values,
    kind: Kind,
    usual: Option<[f64; 2]>,
    missing: &MissingCodes,
) -> Vec<Suspect> {
    if kind.is_key() || kind == Kind::LabelsInAnyCase {
        return Vec::new();
    }
    let anywhere = kind == Kind::Condition;
    match values {
        Values::Numbers(numbers) => among(numbers.iter().copied(), anywhere, usual, missing),
        Values::Labels(labels) => {
            let numbers = labels.names.iter().map(str::parse);
            let numbers: Vec<f64> = numbers.map(|number| number.unwrap_or(f64::NAN)).collect();
            let among_words = numbers.iter().any(|number| number.is_nan())
                && numbers.iter().all(|&x| x.is_nan() || is_nines(x));
            let cells = labels.codes.iter();
            let cells = cells.map(|&code| numbers.get(code as usize).map_or(f64::NAN, |x| *x));
            let mut found = among(cells, anywhere || among_words, usual, missing);
            found.extend(null(labels, missing));
            found
        }
    }
}

/// Spark and JSON write `null` for a missing value, but it is also the name of a genotype.
fn null(labels: &Labels, missing: &MissingCodes) -> Option<Suspect> {
    let is_null = |name: &str| name.eq_ignore_ascii_case("null") && !missing.is_real(name);
    let code = labels.names.iter().position(is_null)?;
    Some(Suspect {
        row: labels.first_rows()[code],
        code: labels.names[code].to_owned(),
        others: None,
    })
}

fn among(
    cells: impl Iterator<Item = f64>,
    anywhere: bool,
    usual: Option<[f64; 2]>,
    missing: &MissingCodes,
) -> Vec<Suspect> {
    let [mut least, mut most] = usual.unwrap_or([f64::INFINITY, f64::NEG_INFINITY]);
    let (mut others, mut are_whole) = (0, true);
    let mut codes: Vec<(f64, usize)> = Vec::new();
    let mut single_nines = 0;
    for (row, number) in cells.enumerate().filter(|(_, number)| !number.is_nan()) {
        single_nines += usize::from(number.abs() == 9.0);
        if !is_nines(number) || missing.is_real_number(number) {
            (least, most) = (least.min(number), most.max(number));
            others += 1;
            are_whole &= number == number as i64 as f64;
        } else if codes.iter().all(|&(code, _)| code != number) {
            codes.push((number, row));
        }
    }
    let can_judge_a_nine =
        others >= CELLS_TO_JUDGE_A_NINE.max(OTHERS_FOR_EACH_NINE * single_nines) && least < most;
    // A value that passes widens the range by which the larger ones are judged.
    codes.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    let mut suspects = Vec::new();
    for (code, row) in codes {
        let is_far = least <= most && (least - code).max(code - most) > most - least;
        let is_suspect = match code {
            9.0 => is_far && can_judge_a_nine && are_whole,
            -9.0 => anywhere || is_far && can_judge_a_nine && (are_whole || least >= 0.0),
            _ => anywhere || is_far,
        };
        if is_suspect {
            suspects.push(Suspect {
                row,
                code: rounded(code).to_string(),
                others: is_far.then_some([least, most]),
            });
        } else if least <= most {
            (least, most) = (least.min(code), most.max(code));
        }
    }
    suspects
}

/// Whether every digit is a nine, as in 9, −99 and 999.9. But 9.9 is an everyday number.
fn is_nines(number: f64) -> bool {
    let whole = number.abs() as u64;
    whole % 10 == 9 && 10_u64.pow((whole + 1).ilog10()) == whole + 1 && {
        let fraction = rounded(number).abs() - whole as f64;
        let is_near = |nines: &f64| (fraction - nines).abs() < 1e-7;
        number.fract() == 0.0 || whole > 9 && [0.9, 0.99, 0.999].iter().any(is_near)
    }
}

/// A fraction that was stored in single precision, as it was typed.
fn rounded(number: f64) -> f64 {
    let single = number as f32;
    if number.fract() != 0.0 && f64::from(single) == number {
        single.to_string().parse().unwrap_or(number)
    } else {
        number
    }
}

impl Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = &self.code;
        write!(f, "is {code}, which looks like a code for a missing value")?;
        if let Some([least, most]) = self.others {
            write!(f, ": its other values run from {least} to {most}")?;
        }
        write!(
            f,
            ". If it is one, pass `--na {code}`. If it is real, pass `--not-na {code}`"
        )
    }
}
