//! A figure over many data sets, and how far the simulation's own error may have moved it.

use std::fmt;

use rewardspan_report::wording::{fixed, percent, significant};
use statrs::distribution::{Beta, ChiSquared, ContinuousCDF, Normal, StudentsT};

/// From this many data sets on, the standard error of a mean is taken as known.
const LARGE_SAMPLE: usize = 30;

pub struct Figure {
    name: String,
    value: f64,
    runs: usize,
    kind: Kind,
}

enum Kind {
    Mean { standard_error: f64 },
    Share { count: usize },
    OverSpread,
}

impl Figure {
    /// The mean of a number from each data set.
    pub fn mean(name: impl Into<String>, numbers: impl IntoIterator<Item = f64>) -> Self {
        let numbers = Vec::from_iter(numbers);
        let standard_error = standard_deviation(&numbers) / (numbers.len() as f64).sqrt();
        Self {
            name: name.into(),
            runs: numbers.len(),
            value: mean(numbers),
            kind: Kind::Mean { standard_error },
        }
    }

    /// The share of data sets of which something holds. Chain several cases' facts to pool them.
    pub fn share(name: impl Into<String>, facts: impl IntoIterator<Item = bool>) -> Self {
        let facts = Vec::from_iter(facts);
        let count = facts.iter().filter(|fact| **fact).count();
        Self {
            name: name.into(),
            value: count as f64 / facts.len() as f64,
            runs: facts.len(),
            kind: Kind::Share { count },
        }
    }

    /// A number over the standard deviation of some others, which are taken to be normal.
    pub(super) fn over_spread(name: &str, number: f64, others: &[f64]) -> Self {
        Self {
            name: name.to_owned(),
            value: number / standard_deviation(others),
            runs: others.len(),
            kind: Kind::OverSpread,
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn value(&self) -> f64 {
        self.value
    }

    /// The values that endless runs might give. Each end is as unlikely as a normal deviate of this
    /// many standard `errors`. There is no range where the runs are too few, or the figure is no number.
    pub(super) fn range(&self, errors: f64) -> Option<[f64; 2]> {
        if self.runs < 2 || !self.value.is_finite() {
            return None;
        }
        let (tail, runs) = (Normal::standard().sf(errors), self.runs as f64);
        Some(match self.kind {
            Kind::Mean { standard_error } => {
                let student = StudentsT::new(0.0, 1.0, runs - 1.0).ok()?;
                let reach = match self.runs < LARGE_SAMPLE {
                    true => student.inverse_cdf(1.0 - tail),
                    false => errors,
                };
                [-reach, reach].map(|reach| self.value + reach * standard_error)
            }
            // Clopper and Pearson's exact interval.
            Kind::Share { count } => {
                let lowest =
                    |k: f64| Beta::new(k, runs - k + 1.0).map_or(0.0, |law| law.inverse_cdf(tail));
                [lowest(count as f64), 1.0 - lowest(runs - count as f64)]
            }
            Kind::OverSpread => {
                let law = ChiSquared::new(runs - 1.0).ok()?;
                [tail, 1.0 - tail].map(|p| self.value * (law.inverse_cdf(p) / (runs - 1.0)).sqrt())
            }
        })
    }

    /// A limit, in this figure's terms.
    pub(super) fn show(&self, limit: f64) -> String {
        match self.kind {
            Kind::Share { .. } => format!("{}%", significant(100.0 * limit, 3)),
            _ => significant(limit, 3),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, runs, .. } = *self;
        match self.kind {
            Kind::Mean { standard_error } => {
                // Two digits of the simulation error.
                let decimals = match standard_error > 0.0 {
                    true => (1.0 - standard_error.log10().floor()).clamp(0.0, 5.0) as usize,
                    false => 1,
                };
                let [value, error] = [value, standard_error].map(|x| fixed(x, decimals));
                write!(f, "{value} ± {error}")
            }
            Kind::Share { count } => write!(f, "{} ({count}/{runs})", percent(value, 1)),
            Kind::OverSpread => f.write_str(&fixed(value, 2)),
        }
    }
}

pub fn mean(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let add = |(sum, count), x| (sum + x, count + 1.0);
    let (sum, count) = numbers.into_iter().fold((0.0, 0.0), add);
    sum / count
}

pub(super) fn standard_deviation(numbers: &[f64]) -> f64 {
    let (centre, count) = (mean(numbers.iter().copied()), numbers.len() as f64);
    let square = mean(numbers.iter().map(|x| (x - centre).powi(2)));
    (square * count / (count - 1.0)).sqrt()
}
