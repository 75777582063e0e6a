//! Basic bootstrap intervals: the estimate minus the tails of (replicate − estimate).

use rewardspan_estimate::{Estimate, Level};

use super::{NO_VARIATION, TOO_FEW};
use crate::engine::vector::{dot, vectorised};
use crate::inference::heterogeneity::LEAST_ERROR;

/// An interval is withheld if a smaller share of the replicates can estimate its contrast.
const ENOUGH: f64 = 0.9;

/// Turns the errors of the replicates that can estimate something into its interval.
pub(crate) struct Tails {
    level: Level,
    fewest: usize,
    /// Student's `t` for `fewest` errors and more, for as long as they do not reach the tails.
    student: Vec<f64>,
}

impl Tails {
    pub(crate) fn new(replicates: usize, level: Level) -> Self {
        let fewest = Self::fewest(replicates);
        let mut tails = Self {
            level,
            fewest,
            student: Vec::new(),
        };
        let too_few = (fewest..=replicates).take_while(|&count| tails.rank(count).is_none());
        let student = too_few.filter_map(|count| level.student_quantile(count as f64));
        tails.student = student.collect();
        tails
    }

    /// How many of `count` draws lie beyond each tail point, which is the `⌊(count + 1)·tail⌋`-th
    /// from its end. Too few draws do not reach the tails.
    pub(super) fn rank(&self, count: usize) -> Option<usize> {
        (((count + 1) as f64 * self.level.tail() + 1e-9) as usize).checked_sub(1)
    }

    /// The estimate with its interval. Its standard error is the errors' root mean square.
    pub(crate) fn estimate(&self, estimate: f64, errors: &mut [f64]) -> Estimate {
        match self.interval(estimate, errors) {
            Some(interval) => {
                let error = (dot(errors, errors) / errors.len() as f64).sqrt();
                Estimate::new(estimate, error, interval, self.level)
            }
            None if errors.len() < self.fewest => {
                Estimate::without_interval(estimate, TOO_FEW, self.level)
            }
            None => Estimate::without_interval(estimate, NO_VARIATION, self.level),
        }
    }

    /// How many of the replicates must be able to estimate something.
    pub(crate) fn fewest(replicates: usize) -> usize {
        (ENOUGH * replicates as f64).ceil().max(1.0) as usize
    }

    /// Whether there are enough errors, and over a tenth of them are more than rounding. Outcomes
    /// that do not vary say nothing of how much they could.
    fn is_measured(&self, errors: &[f64]) -> bool {
        let mut real = errors.iter().filter(|error| error.abs() > LEAST_ERROR);
        errors.len() >= self.fewest && real.nth(errors.len() / 10).is_some()
    }

    /// Errors that are too few to reach the tails give ± `t` times their root mean square.
    fn interval(&self, estimate: f64, errors: &mut [f64]) -> Option<[f64; 2]> {
        let count = errors.len();
        if !self.is_measured(errors) {
            return None;
        }
        let Some(rank) = self.rank(count) else {
            let squares: f64 = errors.iter().map(|error| error * error).sum();
            let reach = self.student[count - self.fewest] * (squares / count as f64).sqrt();
            return Some([estimate - reach, estimate + reach]);
        };
        Some(
            [count - 1 - rank, rank]
                .map(|rank| estimate - *errors.select_nth_unstable_by(rank, f64::total_cmp).1),
        )
    }

    /// The interval's lower end alone.
    pub(super) fn lower_end(&self, estimate: f64, errors: &mut [f64]) -> Option<f64> {
        let count = errors.len();
        match self.rank(count).filter(|_| self.is_measured(errors)) {
            Some(rank) => Some(
                estimate
                    - *errors
                        .select_nth_unstable_by(count - 1 - rank, f64::total_cmp)
                        .1,
            ),
            None => self.interval(estimate, errors).map(|[low, _]| low),
        }
    }

    /// Whether the interval lies above 0. Counting is much quicker than finding its ends.
    pub(super) fn is_positive(&self, estimate: f64, errors: &mut [f64]) -> bool {
        match self.rank(errors.len()).filter(|_| self.is_measured(errors)) {
            Some(rank) => reaching(estimate, errors) <= rank,
            None => self
                .interval(estimate, errors)
                .is_some_and(|[low, _]| low > 0.0),
        }
    }
}

/// How many of the errors are at least the estimate.
pub(super) fn reaching(estimate: f64, errors: &[f64]) -> usize {
    vectorised(
        #[inline(always)]
        || errors.iter().filter(|&&error| error >= estimate).count(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_199_errors_the_95_percent_tails_are_the_fifth_from_each_end() {
        let (tails, mut errors) = (
            Tails::new(199, Level::default()),
            Vec::from_iter((1..=199).rev().map(f64::from)),
        );
        assert_eq!(tails.interval(0.0, &mut errors), Some([-195.0, -5.0]));
        assert!(tails.is_positive(195.5, &mut errors) && !tails.is_positive(195.0, &mut errors));
    }

    #[test]
    fn ten_errors_reach_as_far_as_the_tabulated_t() {
        let [low, high] = Tails::new(10, Level::default())
            .interval(0.0, &mut [1.0; 10])
            .unwrap();
        assert!((high - 2.228_139).abs() < 1e-6 && low == -high);
    }

    #[test]
    fn under_nine_tenths_of_the_replicates_give_no_interval() {
        assert_eq!(
            Tails::new(200, Level::default()).interval(0.0, &mut [1.0; 179]),
            None
        );
    }
}
