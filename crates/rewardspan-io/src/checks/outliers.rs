//! Numbers that stand so far apart from the rest of their column that they are probably codes.
//!
//! A 0 is never among them: nothing tells a 0 for "not measured" from a cost or a dose of 0.

use super::tails::{Tails, Tally};
use crate::Kind;

/// A number that is not all nines is judged only beside this many other cells,
const CELLS_TO_JUDGE: usize = 20;
/// or beside this many other values.
const VALUES_TO_JUDGE: usize = 10;
/// A single nine is an everyday number, so the other cells must outnumber it by this factor.
const OTHERS_FOR_EACH_NINE: usize = 4;
/// A skewed column often has one patient beyond the range of all the others. So a lone 88 must lie
/// this many such ranges away.
const LONE: f64 = 3.0;
/// No column is taken to have more codes than this at one end.
const MOST_CODES: usize = 5;
/// A gap is no accident if its chance is below this.
const ACCIDENT: f64 = 1e-3;
/// A number of no customary form must fill this share of its column, in this many separate runs.
/// Fewer may be one patient's.
const COMMON: (f64, usize) = (0.02, 5);

/// A column's values, while codes are told from them.
pub(super) struct Screen<'a> {
    tails: Tails,
    kind: Kind,
    /// A range in which the column's values are known to be real.
    usual: Option<[f64; 2]>,
    is_real: &'a dyn Fn(f64) -> bool,
    /// The values that have been set aside as codes.
    pub codes: Vec<Tally>,
}

impl<'a> Screen<'a> {
    pub fn new(
        tails: Tails,
        kind: Kind,
        usual: Option<[f64; 2]>,
        is_real: &'a dyn Fn(f64) -> bool,
    ) -> Self {
        Self {
            tails,
            kind,
            usual,
            is_real,
            codes: Vec::new(),
        }
    }

    /// Whether a column with this range could have a code at one of its ends.
    pub fn may_find([least, most]: [f64; 2]) -> bool {
        let is_code = |x: f64| x.fract() == 0.0 && !(0.0..9.0).contains(&x) || is_nines(x);
        is_code(least) || is_code(most)
    }

    /// Sets the codes aside. `among_codes` says that the values are no amounts, so that a code of
    /// nines is suspect however near it lies.
    pub fn run(&mut self, among_codes: bool) {
        self.customary_and_far(among_codes);
        self.negative_among_positive();
        self.common_and_far();
    }

    /// The range of the values that are left.
    pub fn range(&self) -> Option<[f64; 2]> {
        self.range_of(self.tails.values.iter())
    }

    fn range_of<'t>(&self, values: impl Iterator<Item = &'t Tally>) -> Option<[f64; 2]> {
        let ranges = values.map(|tally| [tally.value; 2]).chain(self.usual);
        ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    pub fn set_aside(&mut self, codes: &[Tally]) {
        let is_code = |tally: &Tally| codes.iter().any(|code| code.value == tally.value);
        self.tails.values.retain(|tally| !is_code(tally));
        self.tails.cells -= cells(codes);
        self.codes.extend(codes);
    }

    fn may_be_code(&self, tally: &Tally) -> bool {
        tally.value.fract() == 0.0 && tally.value != 0.0 && !(self.is_real)(tally.value)
    }

    fn can_judge(&self, codes: &[Tally]) -> bool {
        self.tails.cells - cells(codes) >= CELLS_TO_JUDGE
            || self.tails.values.len() - codes.len() >= VALUES_TO_JUDGE
    }

    /// A customary code, further from the other values than their whole range. So an age of 99
    /// passes, and one of 999 does not.
    fn customary_and_far(&mut self, among_codes: bool) {
        let is_candidate = |it: &Tally| is_customary(it.value) && !(self.is_real)(it.value);
        let (mut candidates, others): (Vec<Tally>, Vec<Tally>) =
            self.tails.values.iter().copied().partition(is_candidate);
        let other_cells = self.tails.cells - cells(&candidates);
        let can_judge = self.can_judge(&candidates);
        let [mut least, mut most] = (self.range_of(others.iter())).unwrap_or([f64::NAN; 2]);
        // A value that passes widens the range by which the larger ones are judged.
        candidates.sort_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
        candidates.retain(|tally @ &Tally { value, cells, .. }| {
            let distance = (least - value).max(value - most);
            let is_far = distance > most - least;
            let stands_out = is_far && least < most && can_judge;
            let is_rare = other_cells >= CELLS_TO_JUDGE.max(OTHERS_FOR_EACH_NINE * cells);
            let are_whole = self.tails.are_whole;
            let is_code = match value {
                9.0 => stands_out && is_rare && are_whole,
                -9.0 => among_codes || stands_out && is_rare && (are_whole || least >= 0.0),
                _ if is_nines(value) => among_codes || is_far,
                _ if tally.occasions() == 1 => stands_out && distance > LONE * (most - least),
                _ => stands_out,
            };
            if !is_code && !others.is_empty() {
                (least, most) = (least.min(value), most.max(value));
            }
            is_code
        });
        self.set_aside(&candidates);
    }

    /// A few negative whole numbers, which a gap parts from values that are never negative.
    ///
    /// Real values grow no rarer towards the middle of their column. So `m` of them fall on `j`
    /// steps of its scale and miss a gap of `g` steps with a chance of at most `(j / (j + g))^m`.
    /// A scale such as −1, 0, 1, 2 has no gap.
    fn negative_among_positive(&mut self) {
        let values = &self.tails.values;
        let (negative, rest) = values.split_at(values.partition_point(|it| it.value < 0.0));
        if negative.is_empty()
            || negative.len() > MOST_CODES
            || !negative.iter().all(|tally| self.may_be_code(tally))
            || self.usual.is_some_and(|[least, _]| least < 0.0)
        {
            return;
        }
        let is_known_form = |tally: &&Tally| is_customary(tally.value);
        if self.usual.is_some() {
            return self.set_aside(&Vec::from_iter(
                negative.iter().filter(is_known_form).copied(),
            ));
        }
        let steps = rest.windows(2).map(|two| two[1].value - two[0].value);
        let Some(step) = steps.take(VALUES_TO_JUDGE).reduce(f64::min) else {
            return;
        };
        let is_symmetric = -values[0].value == values[values.len() - 1].value;
        let is_apart = |&count: &usize| {
            let codes = &negative[..count];
            // The first patient with a number of no customary form could have had any other.
            let free = count - codes.iter().filter(is_known_form).count();
            let occasions = codes.iter().map(Tally::occasions).sum::<usize>() - free;
            let (width, gap) = (
                count as f64 * step,
                values[count].value - codes[count - 1].value - step,
            );
            (free < count || rest.len() > MOST_CODES)
                && gap > 0.0
                && (width / (width + gap)).powf(occasions as f64) < ACCIDENT
        };
        if !is_symmetric
            && self.can_judge(negative)
            && let Some(count) = (1..=negative.len()).rev().find(is_apart)
        {
            let codes = negative[..count].to_vec();
            self.set_aside(&codes);
        }
    }

    /// Any whole numbers that many patients share, further from the other values than their whole
    /// range. In an outcome or a time, such a positive number is a cap or a tariff.
    fn common_and_far(&mut self) {
        let values = &self.tails.values;
        let most_codes = MOST_CODES.min(values.len().saturating_sub(VALUES_TO_JUDGE));
        let splits = (1..=most_codes).flat_map(|count| {
            let (rest, highest) = values.split_at(values.len() - count);
            [values.split_at(count), (highest, rest)]
        });
        let are_codes = |(codes, rest): &(&[Tally], &[Tally])| {
            let [least, most] = self.range_of(rest.iter()).unwrap_or([f64::NAN; 2]);
            let is_code = |code: &Tally| {
                self.may_be_code(code)
                    && (code.value < 0.0 || self.kind.may_be_either())
                    && (least - code.value).max(code.value - most) > most - least
                    && code.runs >= COMMON.1
            };
            codes.iter().all(is_code) && cells(codes) as f64 >= COMMON.0 * self.tails.cells as f64
        };
        let found = splits.into_iter().rfind(are_codes);
        if let Some(codes) = found.map(|(codes, _)| codes.to_vec()) {
            self.set_aside(&codes);
        }
    }
}

fn cells(values: &[Tally]) -> usize {
    values.iter().map(|tally| tally.cells).sum()
}

/// Whether records often use this number as a code: −1, −7, −8, nines, 77, 888, 98, 9997 and so on.
pub(super) fn is_customary(number: f64) -> bool {
    let digits = number.abs().to_string();
    let is_code = match digits.as_bytes() {
        [digit] => number < 0.0 && b"178".contains(digit),
        [start @ .., last @ b'6'..=b'8'] => [*last, b'9']
            .iter()
            .any(|same| start.iter().all(|digit| digit == same)),
        _ => false,
    };
    is_code || is_nines(number)
}

/// Whether every digit is a nine, as in 9, −99 and 999.9. But 9.9 is an everyday number.
pub(super) fn is_nines(number: f64) -> bool {
    let whole = number.abs() as u64;
    whole % 10 == 9 && 10_u64.pow((whole + 1).ilog10()) == whole + 1 && {
        let fraction = rounded(number).abs() - whole as f64;
        let is_near = |nines: &f64| (fraction - nines).abs() < 1e-7;
        number.fract() == 0.0 || whole > 9 && [0.9, 0.99, 0.999].iter().any(is_near)
    }
}

/// A fraction that was stored in single precision, as it was typed.
pub(super) fn rounded(number: f64) -> f64 {
    let single = number as f32;
    if number.fract() != 0.0 && f64::from(single) == number {
        single.to_string().parse().unwrap_or(number)
    } else {
        number
    }
}
