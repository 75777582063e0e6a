//! An outcome as its readers know it: a risk of 22%, and not a reward of −0.22.

use pwl_fqi::{Direction, Estimate, Kind, Outcome, Period};

use super::{Measure, fixed, percent, significant};

/// How to show one outcome. No other view looks at its kind.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shown<'a> {
    outcome: &'a Outcome,
    /// What readers call its measure.
    pub(crate) name: &'a str,
    pub(crate) lower_is_better: bool,
    /// Whether a mean of it is a chance, which is shown in percent.
    pub(crate) is_chance: bool,
}

impl<'a> Shown<'a> {
    pub(crate) fn new(outcome: &'a Outcome) -> Self {
        Self {
            outcome,
            name: outcome.title(),
            lower_is_better: outcome.direction == Direction::Lower,
            is_chance: outcome.kind == Kind::YesOrNo,
        }
    }

    /// What it is counted in. A time has the unit that its column is named for, if it has no other.
    fn unit(&self) -> Option<&'a str> {
        match (&self.outcome.period, self.outcome.kind) {
            (_, Kind::YesOrNo) => Some("cases"),
            (Period::Horizon { time, .. }, Kind::Time) if self.outcome.unit.is_none() => {
                unit_of_time(time)
            }
            _ => self.outcome.unit.as_deref(),
        }
    }

    /// Its name and its unit, for a sentence about rates.
    pub(crate) fn measure(&self) -> Measure<'a> {
        Measure {
            name: self.name,
            unit: self.unit(),
        }
    }

    /// Which way it is better: `higher` or `lower`.
    pub(crate) fn better(&self) -> &'static str {
        if self.lower_is_better {
            "lower"
        } else {
            "higher"
        }
    }

    /// Its name with its unit.
    pub(crate) fn title(&self) -> String {
        match self.unit().filter(|_| !self.is_chance) {
            Some(unit) => format!("{} ({unit})", self.name),
            None => self.name.to_owned(),
        }
    }

    /// What it is, in a sentence. `range` holds the patients' least and greatest values.
    pub(crate) fn description(&self, range: [f64; 2], stages: usize) -> String {
        let [least, most] = range.map(|end| significant(end, 6));
        let kind = match self.outcome.kind {
            Kind::Amount => format!("an amount from {least} to {most}"),
            Kind::YesOrNo if least == most => format!("yes or no, and {least} for everybody"),
            Kind::YesOrNo => "yes (1) or no (0)".to_owned(),
            Kind::Time => format!("a time from {least} to {most}"),
        };
        let period = match &self.outcome.period {
            Period::Horizon { time, until, .. } => {
                format!(", until {time} = {}", significant(*until, 6))
            }
            _ if stages == 1 => String::new(),
            Period::EachStage => ", added up over the stages".to_owned(),
            Period::Final => ", measured once at the end".to_owned(),
        };
        let better = if self.lower_is_better {
            "Lower"
        } else {
            "Higher"
        };
        format!("{} is {kind}{period}. {better} is better.", self.title())
    }

    /// An amount of its measure: `one case of stroke`, or `2.8 days of time_free`.
    pub(crate) fn amount(&self, number: &str) -> String {
        self.measure().amount(number)
    }

    /// What a regime does to its measure, as the rest of a sentence. Only an effect whose interval
    /// leaves out 0 is put as a fact.
    pub(crate) fn effect(&self, difference: &Estimate) -> String {
        let (name, is_clear) = (self.name, difference.excludes(0.0));
        let falls = is_clear && difference.estimate < Some(0.0);
        let size = self.factor_of_effects();
        let shown = difference.times(if falls { -size } else { size });
        let Some(value) = shown.estimate else {
            return format!("has an effect on {name} that cannot be estimated");
        };
        let (value, interval) = match shown.interval().map(|interval| to_width(value, interval)) {
            Some([value, low, high]) => (value, format!("({low} to {high})")),
            None => (significant(value, 3), "(with no interval)".to_owned()),
        };
        let cases = if matches!(value.as_str(), "1" | "-1") {
            "case"
        } else {
            "cases"
        };
        let unit = match self.unit() {
            _ if self.is_chance => format!(" {cases} per 1,000 patients"),
            Some(unit) => format!(" {unit}"),
            None => String::new(),
        };
        let is_prevented = self.is_chance && self.lower_is_better && is_clear;
        match (is_prevented, is_clear, falls) {
            (true, _, true) => {
                format!("prevents {value} {cases} of {name} per 1,000 patients {interval}")
            }
            (true, _, false) => {
                format!("causes {value} {cases} of {name} per 1,000 patients {interval}")
            }
            (_, true, true) => format!("lowers {name} by {value}{unit} {interval}"),
            (_, true, false) => format!("raises {name} by {value}{unit} {interval}"),
            (_, false, _) => format!("changes {name} by {value}{unit} {interval}"),
        }
    }

    /// The title of an axis of differences in its measure, and what to multiply them by.
    pub(crate) fn axis_of_effects(&self) -> (String, f64) {
        match self.is_chance {
            true => (format!("{} (cases per 1,000 patients)", self.name), 1000.0),
            false => (self.title(), 1.0),
        }
    }

    /// What a gain in it is counted in, and what to multiply the gain by.
    pub(crate) fn unit_of_gains(&self) -> (String, f64) {
        (
            self.as_gain(self.measure().many()),
            self.factor_of_effects(),
        )
    }

    /// A gain in it, once multiplied: `9 cases of stroke avoided per 1,000 patients`.
    pub(crate) fn gain(&self, number: &str) -> String {
        self.as_gain(self.amount(number))
    }

    /// Without `avoided`, a gain in a harm would read as more of that harm.
    fn as_gain(&self, mut amount: String) -> String {
        if self.lower_is_better {
            amount += " avoided";
        }
        if self.is_chance {
            amount += " per 1,000 patients";
        }
        amount
    }

    fn factor_of_effects(&self) -> f64 {
        if self.is_chance { 1000.0 } else { 1.0 }
    }

    /// One patient's expected value of its measure: `21.4%`, or `903.1`.
    pub(crate) fn prediction(&self, value: f64) -> String {
        match self.is_chance {
            true => percent(value, 1),
            false => significant(value, 4),
        }
    }

    /// The heading of a column of [differences](Self::difference).
    pub(crate) fn heading_of_differences(&self) -> String {
        match self.is_chance {
            true => format!("{} (% points)", self.name),
            false => self.title(),
        }
    }

    /// An estimate of its reward, as one of its measure.
    pub(crate) fn own(&self, estimate: &Estimate) -> Estimate {
        estimate.times(self.outcome.direction.sign())
    }

    fn in_table(&self, estimate: &Estimate) -> Estimate {
        self.own(estimate)
            .times(if self.is_chance { 100.0 } else { 1.0 })
    }

    /// A mean and its standard error: `22.1% ± 3.7`.
    pub(crate) fn estimate(&self, mean: &Estimate) -> String {
        let (mean, sign) = (self.in_table(mean), if self.is_chance { "%" } else { "" });
        match mean.estimate {
            Some(value) => with_error(value, mean.standard_error.unwrap_or(0.0), sign),
            None => "withheld".to_owned(),
        }
    }

    /// A difference and its interval, in percentage points for a chance: `-9.5 (-19.8 to 0.8)`.
    pub(crate) fn difference(&self, difference: &Estimate) -> String {
        with_interval(&self.in_table(difference))
    }
}

/// The unit that a column of times is named for.
pub(crate) fn unit_of_time(column: &str) -> Option<&'static str> {
    let mut units = ["hours", "days", "weeks", "months", "years"].into_iter();
    units.find(|unit| {
        column
            .split(['_', '.', ' '])
            .any(|word| word.eq_ignore_ascii_case(unit))
    })
}

/// An estimate for a table: `-9.5 (-19.8 to 0.8)`.
pub(crate) fn with_interval(estimate: &Estimate) -> String {
    match (estimate.estimate, estimate.interval()) {
        (Some(value), Some(interval)) => {
            let [estimate, low, high] = to_width(value, interval);
            format!("{estimate} ({low} to {high})")
        }
        (Some(value), None) => format!("{} (no interval)", significant(value, 6)),
        (None, _) => "withheld".to_owned(),
    }
}

/// A mean and its `sign`, such as `%`, to the second digit of its standard error.
pub(crate) fn with_error(value: f64, error: f64, sign: &str) -> String {
    if error <= 1e-9 * value.abs() {
        return format!("{}{sign}", significant(value, 6));
    }
    format!(
        "{}{sign} ± {}",
        fixed(value, decimals(error)),
        fixed(error, decimals(error))
    )
}

/// An estimate and the ends of its interval, to the digits that the interval's width warrants.
pub(crate) fn to_width(value: f64, [low, high]: [f64; 2]) -> [String; 3] {
    [value, low, high].map(|x| match high - low {
        0.0 => significant(x, 6),
        width => fixed(x, decimals(width / 4.0)),
    })
}

/// The decimals that reach the second digit of a standard error.
fn decimals(error: f64) -> usize {
    (1.0 - error.log10().floor()).clamp(0.0, 15.0) as usize
}
