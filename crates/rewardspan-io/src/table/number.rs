//! A cell as a number, and the decimal mark of a table.

use rewardspan_message::{Remedy, message};

use super::DecimalMark;
use super::missing::is_missing;
use crate::Faults;
use crate::checks::delimited::decimals_or_thousands;
use crate::error::Quoted;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Number(f64),
    Missing,
    Infinite,
    Word,
}

/// A cell and its line.
type Example = Option<(usize, String)>;

/// Reads numbers with either decimal mark, and remembers which it met.
#[derive(Debug, Default)]
pub(super) struct NumberReader {
    point: Use,
    comma: Use,
}

#[derive(Debug, Default, Clone)]
struct Use {
    first: Example,
    /// Some cell had the mark where it cannot set thousands apart.
    surely_decimal: bool,
}

impl Use {
    #[inline]
    fn note(&mut self, cell: &str, mark: char, line: usize) {
        if self.surely_decimal {
            return;
        }
        if let Some((whole, fraction)) = cell.trim_start_matches(['-', '+']).split_once(mark) {
            self.first.get_or_insert_with(|| (line, cell.to_owned()));
            let like_thousands = (1..=3).contains(&whole.len())
                && !whole.starts_with('0')
                && fraction.len() == 3
                && fraction.bytes().all(|byte| byte.is_ascii_digit());
            self.surely_decimal = !like_thousands;
        }
    }

    fn merge(&mut self, other: &Self) {
        self.first = self
            .first
            .take()
            .into_iter()
            .chain(other.first.clone())
            .min();
        self.surely_decimal |= other.surely_decimal;
    }
}

impl NumberReader {
    #[inline]
    pub fn read(&mut self, cell: &str, line: usize) -> Reading {
        match fast_float2::parse::<f64, _>(cell) {
            Ok(number) if number.is_finite() => {
                self.point.note(cell, '.', line);
                Reading::Number(number)
            }
            Ok(number) if number.is_nan() => Reading::Missing,
            Ok(_) => Reading::Infinite,
            Err(_) => self.read_unusual(cell, line),
        }
    }

    fn read_unusual(&mut self, cell: &str, line: usize) -> Reading {
        if is_missing(cell) {
            Reading::Missing
        } else if cell.eq_ignore_ascii_case("true") {
            Reading::Number(1.0)
        } else if cell.eq_ignore_ascii_case("false") {
            Reading::Number(0.0)
        } else if cell.contains('−') {
            self.read(&cell.replace('−', "-"), line)
        } else if let Some(plain) = ungrouped(cell) {
            self.read(&plain, line)
        } else if !cell.contains(',') {
            Reading::Word
        } else {
            match fast_float2::parse::<f64, _>(cell.replace(',', ".")) {
                Ok(number) if number.is_finite() => {
                    self.comma.note(cell, ',', line);
                    Reading::Number(number)
                }
                _ => Reading::Word,
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.point.merge(&other.point);
        self.comma.merge(&other.comma);
    }

    /// The table's decimal mark. Every mark was read as one, so it is a fault if any might have
    /// set thousands apart. `usual` is the mark that goes with the table's separator.
    pub fn settle(
        &self,
        stated: Option<DecimalMark>,
        usual: DecimalMark,
        faults: &mut Faults,
    ) -> DecimalMark {
        let (mark, seen, line, cell) = match (&self.point.first, &self.comma.first) {
            (None, None) => return stated.unwrap_or(usual),
            (Some((line, cell)), None) => (DecimalMark::Point, &self.point, *line, Quoted(cell)),
            (None, Some((line, cell))) => (DecimalMark::Comma, &self.comma, *line, Quoted(cell)),
            (Some((line, point)), Some((comma_line, comma))) => {
                let (point, comma) = (Quoted(point), Quoted(comma));
                faults.at(*comma_line, format_args!(
                    "{comma} has a comma, but {point} on line {line} has a point. Use one decimal mark throughout, and no thousands separators"
                ));
                return usual;
            }
        };
        match stated {
            Some(stated) if stated != mark => faults.at(line, message!(
                "{cell} does not have the mark that {} names. Save the numbers without thousands separators",
                Remedy::option("decimal")
            )),
            None if mark != usual && !seen.surely_decimal => faults.at(line, decimals_or_thousands(&cell, mark)),
            _ => {}
        }
        mark
    }
}

/// `1,234.5`, `1.234,5` or `1 234` without its thousands separators. In each of these, the separator
/// cannot be a decimal mark.
fn ungrouped(cell: &str) -> Option<String> {
    let digits = cell.trim_start_matches(['-', '+']);
    let separator = digits.chars().find(|c| !c.is_ascii_digit())?;
    let whole = match separator {
        ',' => digits.split_once('.')?.0,
        '.' => digits.split_once(',')?.0,
        '\u{a0}' | '\u{202f}' => digits.split(['.', ',']).next()?,
        _ => return None,
    };
    let is_group =
        |(i, group): (usize, &str)| group.len() == 3 || i == 0 && (1..3).contains(&group.len());
    let is_grouped = whole.contains(separator) && whole.split(separator).enumerate().all(is_group);
    (is_grouped && !digits[whole.len()..].contains(separator)).then(|| cell.replace(separator, ""))
}

/// 1 for `yes` or `y`, and 0 for `no` or `n`, in any case.
pub(super) fn yes_or_no(cell: &str) -> Option<f64> {
    let is_one_of = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    let answer = [["no", "n"], ["yes", "y"]].into_iter().position(is_one_of);
    answer.map(|answer| answer as f64)
}

/// Numbers that were stored in single precision, as the decimals that were typed, if that is what
/// they all are. Single precision keeps six digits, so 0.1 is recovered from 0.100000001. Numbers
/// that were computed need more digits, and are left exactly as they are.
pub(super) fn as_typed(singles: &[f64]) -> Option<Vec<f64>> {
    let typed = |&single: &f64| {
        if single.is_nan() || single.fract() == 0.0 {
            return Some(single);
        }
        // Powers of ten up to 1e22 are exact, so the division rounds as parsing would.
        let places = 5 - single.abs().log10().floor() as i32;
        let scale = (0..=22)
            .contains(&places)
            .then(|| 10_u128.pow(places as u32) as f64)?;
        let decimal = (single * scale).round() / scale;
        (decimal as f32 == single as f32).then_some(decimal)
    };
    singles.iter().map(typed).collect()
}
