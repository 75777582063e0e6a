//! Features on one scale, so that neither units nor outliers decide the clusters.

use statrs::distribution::{ContinuousCDF, Normal};

use super::columns::{Feature, FeatureValues};
use super::disclosure::pooled;

/// A number is placed among this many quantiles: the percentiles from 1 to 99.
const QUANTILES: usize = 99;

/// They are those of at most this many values.
const MOST_VALUES: usize = 5000;

/// A value is far outside the percentiles if it is beyond them by this many times their span.
const FAR_IN_WIDTHS: f64 = 2.0;
/// Or if it is this many times smaller than the lowest, as a share is beside percentages.
const FAR_AS_A_RATIO: f64 = 4.0;
/// That holds unless the lowest is itself this many times smaller than the highest.
const NEAR_ZERO: f64 = 100.0;

/// How one feature becomes coordinates.
#[derive(Debug, Clone, PartialEq)]
pub enum Scale {
    /// One coordinate: the normal score of the value's mid-rank among these quantiles, which ascend.
    /// A missing value is the median.
    Quantiles(Vec<f64>),
    /// An indicator for each of these levels, of which the first is the commonest, and stands in for
    /// a missing one. Two levels are then as far apart as two normal scores are on average.
    Levels(Vec<String>),
}

impl Scale {
    /// Learns a scale from a sample of rows. A factor keeps the levels that are `common`.
    pub(super) fn learn(
        feature: &Feature,
        sample: &[u32],
        patients: &[u32],
        common: &[bool],
    ) -> Self {
        let present = sample
            .iter()
            .filter_map(|&row| Some((feature.get(row as usize)?, patients[row as usize])));
        match &feature.values {
            FeatureValues::Numbers(_) => {
                let values = pooled(present.take(MOST_VALUES).collect());
                let quantile = |i| values.get(i * values.len() / (QUANTILES + 1)).copied();
                Self::Quantiles((1..=QUANTILES).filter_map(quantile).collect())
            }
            FeatureValues::Levels { names, .. } => {
                let mut rows = vec![0_usize; names.len()];
                present.for_each(|(level, _)| rows[level as usize] += 1);
                let mut levels: Vec<usize> =
                    (0..names.len()).filter(|&level| common[level]).collect();
                levels.sort_by_key(|&level| (std::cmp::Reverse(rows[level]), &names[level]));
                Self::Levels(
                    levels
                        .into_iter()
                        .map(|level| names[level].to_owned())
                        .collect(),
                )
            }
        }
    }

    /// The first and the 99th percentile, if `value` lies so far beyond them that it is likely to be
    /// in other units.
    pub(crate) fn range_that_excludes(&self, value: f64) -> Option<[f64; 2]> {
        let Self::Quantiles(quantiles) = self else {
            return None;
        };
        let (low, high) = (*quantiles.first()?, *quantiles.last()?);
        let margin = FAR_IN_WIDTHS * (high - low);
        let is_a_fraction = low > high / NEAR_ZERO && value < low / FAR_AS_A_RATIO;
        let is_far = value < low - margin || value > high + margin || is_a_fraction;
        (low < high && is_far).then_some([low, high])
    }

    pub(crate) fn is_numeric(&self) -> bool {
        matches!(self, Self::Quantiles(_))
    }

    /// The number of coordinates.
    pub fn width(&self) -> usize {
        match self {
            Self::Quantiles(_) => 1,
            Self::Levels(levels) => levels.len(),
        }
    }

    /// Appends each of the feature's coordinates, for all its rows.
    ///
    /// # Panics
    /// When the feature is a factor and the scale is for numbers, or the other way round.
    pub(crate) fn apply(&self, feature: &Feature, columns: &mut Vec<f32>) {
        match (self, &feature.values) {
            (Self::Quantiles(quantiles), FeatureValues::Numbers(values)) => {
                let scores = NormalScores::new(quantiles);
                columns.extend(values.iter().map(|&value| scores.of(value)));
            }
            (Self::Levels(levels), FeatureValues::Levels { names, codes }) => {
                for (place, level) in levels.iter().enumerate() {
                    let level = names.iter().position(|name| name == level);
                    let has_level =
                        |code: usize| Some(code) == level || (place == 0 && code >= names.len());
                    columns.extend(
                        codes
                            .iter()
                            .map(|&code| f32::from(has_level(code as usize))),
                    );
                }
            }
            _ => panic!(
                "`{}` is not of the kind that its scale was learned from",
                feature.name
            ),
        }
    }
}

/// How far a normal score lies above its upper tertile, and below its lower one. With the score
/// itself, they give a regression three linear pieces.
pub(crate) fn bends(score: f32) -> [f32; 2] {
    const TERTILE: f32 = 0.43;
    [(score - TERTILE).max(0.0), (-score - TERTILE).max(0.0)]
}

/// The power of two above [`QUANTILES`].
const STEPS: usize = 128;

/// A step function from values to normal scores. Ties share the score of their middle rank.
struct NormalScores {
    /// The distinct quantiles, and then NaN, which no value passes.
    steps: [f64; STEPS],
    /// The score below the first of them, at it, between it and the next, and so on.
    scores: Vec<f32>,
    median: f64,
}

impl NormalScores {
    fn new(quantiles: &[f64]) -> Self {
        let score = |rank: f64| {
            let share = (rank + 0.5) / (quantiles.len() + 1) as f64;
            Normal::standard().inverse_cdf(share) as f32
        };
        let (mut steps, mut scores, mut below) = ([f64::NAN; STEPS], vec![score(0.0)], 0.0);
        for (step, ties) in steps[..STEPS - 1]
            .iter_mut()
            .zip(quantiles.chunk_by(|a, b| a == b))
        {
            let count = ties.len() as f64;
            *step = ties[0];
            scores.extend([score(below + count / 2.0), score(below + count)]);
            below += count;
        }
        Self {
            steps,
            scores,
            median: quantiles.get(quantiles.len() / 2).copied().unwrap_or(0.0),
        }
    }

    fn of(&self, value: f64) -> f32 {
        let value = if value.is_nan() { self.median } else { value };
        // A binary search of fixed depth has no branch, so the searches of several rows overlap.
        let halve = |below: usize, half: usize| {
            below + half * usize::from(self.steps[(below + half - 1) % STEPS] < value)
        };
        let below = halve(
            halve(halve(halve(halve(halve(halve(0, 64), 32), 16), 8), 4), 2),
            1,
        );
        self.scores[2 * below + usize::from(self.steps[below % STEPS] == value)]
    }
}
