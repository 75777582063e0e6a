//! How much say each feature has in the states.
//!
//! k-means would give all features the same, so that noise drowns the one that matters. Instead each
//! is stretched by the standard deviation of its part in linear regressions of three things: the
//! stay's outcome, the row's action, and their product, which shows a feature that only changes what
//! an action does. All three are scaled so that their parts are near those of a logistic regression.

use std::ops::Range;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use mdp_core::Outcome;

use super::clustering::Training;
use super::points::Points;
use super::scale::{Scale, bends};
use crate::cross_products::CrossProducts;

/// No feature has less than this share of the greatest say.
const LEAST_STRETCH: f64 = 0.05;
/// The regressions are of this many of each dose's levels, or of the actions: the commonest.
const MOST_LEVELS: usize = 6;
/// The ridge for each row, which shares a part among features that are nearly the same.
const RIDGE: f64 = 0.003;

/// Each feature's stretch, of which the greatest is 1. `points` has all rows, on their `scales`.
pub(super) fn stretches(
    points: &Points,
    scales: &[(String, Scale)],
    training: &Training,
    sample: &[u32],
) -> Vec<f32> {
    let targets = Targets::new(training, sample);
    let mut width = 1;
    let place = |(_, scale): &(String, Scale)| {
        let first = width;
        width += if scale.is_numeric() { 3 } else { scale.width() };
        first..width
    };
    let places: Vec<Range<usize>> = scales.iter().map(place).collect();
    let is_numeric = scales
        .iter()
        .flat_map(|(_, scale)| vec![scale.is_numeric(); scale.width()]);
    let columns = Vec::from_iter(points.columns().zip(is_numeric));

    let mut products = CrossProducts::new(width + targets.count());
    for row in sample.iter().map(|&row| row as usize) {
        let (cells, mut next) = (products.next_row(), 1);
        cells[0] = 1.0;
        for &(column, is_numeric) in &columns {
            cells[next] = column[row];
            if is_numeric {
                [cells[next + 1], cells[next + 2]] = bends(column[row]);
            }
            next += if is_numeric { 3 } else { 1 };
        }
        targets.write(row, &mut cells[width..]);
    }
    let (sums, rows) = (products.finish(), sample.len() as f64);
    let covariance =
        |i: usize, j: usize| (sums[(i, j)] - sums[(0, i)] * sums[(0, j)] / rows) / rows;
    let gram = Mat::from_fn(width, width, |i, j| {
        covariance(i, j) + RIDGE * f64::from(i == j)
    });
    let Ok(factors) = gram.llt(Side::Lower) else {
        return vec![1.0; scales.len()];
    };
    let slopes = factors.solve(Mat::from_fn(width, targets.count(), |i, target| {
        covariance(i, width + target)
    }));

    let stretch = |(place, (_, scale)): (&Range<usize>, &(String, Scale))| {
        let mut part = 0.0;
        for slopes in (0..targets.count()).map(|target| slopes.col_as_slice(target)) {
            for (i, j) in place
                .clone()
                .flat_map(|i| place.clone().map(move |j| (i, j)))
            {
                part += slopes[i] * covariance(i, j) * slopes[j];
            }
        }
        let own: f64 = place
            .clone()
            .take(scale.width())
            .map(|i| covariance(i, i))
            .sum();
        (part.max(0.0) / own.max(RIDGE)).sqrt()
    };
    let stretches: Vec<f64> = places.iter().zip(scales).map(stretch).collect();
    let greatest = stretches.iter().copied().fold(0.0, f64::max);
    let share = |stretch: f64| {
        if greatest > 1e-6 {
            stretch / greatest
        } else {
            1.0
        }
    };
    stretches
        .into_iter()
        .map(|stretch| share(stretch).max(LEAST_STRETCH) as f32)
        .collect()
}

/// What is regressed on the features.
struct Targets<'a> {
    training: &'a Training<'a>,
    /// The share of rows whose stay survives, among those with an outcome.
    survival: f32,
    levels: Vec<Level>,
}

/// One level of one dose.
struct Level {
    /// By action.
    is_given: Vec<bool>,
    share: f32,
    /// It standardises the level's indicator, and weights it by its share among all the levels.
    factor: f32,
}

impl<'a> Targets<'a> {
    fn new(training: &'a Training, sample: &[u32]) -> Self {
        let (log, doses) = (training.log, training.components);
        let rows = || sample.iter().map(|&row| row as usize);
        let ending = |end| {
            rows()
                .filter(|&row| training.outcomes[row] == Some(end))
                .count() as f32
        };
        let [survivals, deaths] = [Outcome::Survival, Outcome::Death].map(ending);
        let mut levels = Vec::new();
        for dose in doses {
            let counts = dose.count(rows().map(|row| log.visits[row].action));
            for level in dose.commonest(&counts).into_iter().take(MOST_LEVELS) {
                let share = counts[level] as f32 / sample.len() as f32;
                levels.extend((share < 1.0).then(|| {
                    Level {
                        is_given: (0..log.actions().len() as u32)
                            .map(|action| dose.level(action) == level)
                            .collect(),
                        share,
                        factor: ((1.0 - share) * doses.len() as f32).sqrt().recip(),
                    }
                }));
            }
        }
        Self {
            training,
            survival: (survivals + 0.5) / (survivals + deaths + 1.0),
            levels,
        }
    }

    fn count(&self) -> usize {
        1 + 2 * self.levels.len()
    }

    fn write(&self, row: usize, cells: &mut [f32]) {
        let outcome = match self.training.outcomes[row] {
            Some(Outcome::Survival) => 1.0 / self.survival,
            Some(Outcome::Death) => -1.0 / (1.0 - self.survival),
            Some(Outcome::Other) | None => 0.0,
        };
        cells[0] = outcome;
        let action = self.training.log.visits[row].action as usize;
        for (cells, level) in cells[1..].chunks_mut(2).zip(&self.levels) {
            let given = level
                .is_given
                .get(action)
                .map_or(0.0, |&given| f32::from(given) - level.share);
            cells[0] = 2.0 * level.factor * given;
            cells[1] = outcome * level.factor * given;
        }
    }
}
