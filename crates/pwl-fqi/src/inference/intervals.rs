//! Intervals for the difference between two arms' Q, from a stratum's replicates.
//!
//! They are basic bootstrap intervals: the estimate minus the tails of (replicate − estimate).

use std::sync::OnceLock;

use mdp_core::Delta;
use rewardspan_estimate::Estimate;

use crate::engine::envelope::Segment;
use crate::engine::vector::{add_scaled, dot, vectorised};
use crate::engine::{ArmSet, Link, QAt};
use crate::model::Stratum;
use crate::{Level, StageModel, limits};

/// Steps of the grid on which the ends of an undecided range are found.
pub(super) const GRID_STEPS: usize = 50;
/// An interval is withheld if a smaller share of the replicates can estimate its contrast.
const ENOUGH: f64 = 0.9;

/// Two arms, and the difference of their Q values.
pub(crate) type Difference = ([usize; 2], Estimate);

/// Why an interval is withheld.
pub(super) const TOO_FEW: &str = "too few patients stand behind it";
pub(super) const NO_VARIATION: &str = "the outcomes behind it do not vary";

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
    fn rank(&self, count: usize) -> Option<usize> {
        (((count + 1) as f64 * self.level.tail() + 1e-9) as usize).checked_sub(1)
    }

    /// The estimate with its interval. Its standard error is the errors' root mean square.
    pub(super) fn estimate(&self, estimate: f64, errors: &mut [f64]) -> Estimate {
        match self.interval(estimate, errors) {
            Some(interval) => {
                let error = (dot(errors, errors) / errors.len() as f64).sqrt();
                Estimate::new(estimate, error, interval, self.level)
            }
            None => Estimate::without_interval(estimate, TOO_FEW, self.level),
        }
    }

    /// How many of the replicates must be able to estimate something.
    pub(super) fn fewest(replicates: usize) -> usize {
        (ENOUGH * replicates as f64).ceil().max(1.0) as usize
    }

    /// Errors that are too few to reach the tails give ± `t` times their root mean square.
    pub(super) fn interval(&self, estimate: f64, errors: &mut [f64]) -> Option<[f64; 2]> {
        let count = errors.len();
        if count < self.fewest {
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
    fn lower_end(&self, estimate: f64, errors: &mut [f64]) -> Option<f64> {
        let count = errors.len();
        match self.rank(count).filter(|_| count >= self.fewest) {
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
    fn is_positive(&self, estimate: f64, errors: &mut [f64]) -> bool {
        match self
            .rank(errors.len())
            .filter(|_| errors.len() >= self.fewest)
        {
            Some(rank) => reaching(estimate, errors) <= rank,
            None => self
                .interval(estimate, errors)
                .is_some_and(|[low, _]| low > 0.0),
        }
    }
}

/// How many of the errors are at least the estimate.
fn reaching(estimate: f64, errors: &[f64]) -> usize {
    vectorised(
        #[inline(always)]
        || errors.iter().filter(|&&error| error >= estimate).count(),
    )
}

/// One stratum's replicates, tabulated for many patients.
pub(crate) struct Intervals<'a> {
    model: &'a StageModel,
    stratum: &'a Stratum,
    tails: &'a Tails,
    /// Whether the fit and every replicate are lines in δ, as at the last stage.
    is_straight: bool,
    /// The replicates that dropped a column, from the last to the first.
    deficient: Vec<usize>,
    grid: Vec<Slice<'a>>,
}

/// The fit and the replicates at one point.
pub(crate) struct Slice<'a> {
    point: f64,
    fit: QAt<'a>,
    /// By coefficient, then replicate. Lines need them only at the two ends.
    errors: Vec<f64>,
    /// For each pair of arms, its [`Intervals::error_bounds`] once they have been needed.
    bounds: Vec<OnceLock<Option<Vec<f64>>>>,
}

impl<'a> Intervals<'a> {
    pub(crate) fn new(model: &'a StageModel, stratum: &'a Stratum, tails: &'a Tails) -> Self {
        let replicates = &stratum.replicates;
        let mut intervals = Self {
            model,
            stratum,
            tails,
            is_straight: replicates
                .iter()
                .chain([&stratum.q])
                .all(|q| q.knots.len() == 2),
            deficient: (0..replicates.len())
                .rev()
                .filter(|&b| !replicates[b].redundancies.is_empty())
                .collect(),
            grid: Vec::new(),
        };
        let points = (0..=GRID_STEPS).map(|step| step as f64 / GRID_STEPS as f64);
        intervals.grid = points.map(|point| intervals.slice(point)).collect();
        intervals
    }

    pub(crate) fn at(&self, delta: Delta) -> Slice<'a> {
        self.slice(self.model.scale.point(delta))
    }

    fn slice(&self, point: f64) -> Slice<'a> {
        let Stratum { q, replicates } = self.stratum;
        let mut errors = Vec::new();
        if !self.is_straight || point == 0.0 || point == 1.0 {
            errors.resize(q.stride * replicates.len(), 0.0);
            let mut own = vec![0.0; q.stride];
            for (b, replicate) in replicates.iter().enumerate() {
                let piece = replicate.piece(point);
                replicate.chord(piece, piece + 1, point, &mut own);
                for (cell, error) in errors[b..].iter_mut().step_by(replicates.len()).zip(&own) {
                    *cell = *error;
                }
            }
        }
        Slice {
            point,
            fit: q.at(point),
            errors,
            bounds: vec![OnceLock::new(); self.model.arms.len().pow(2)],
        }
    }

    /// Numbers `c_j` such that no patient's interval for two arms reaches further than
    /// `√(Σ_j c_j·x_j²)` from its estimate, if every replicate can estimate it.
    ///
    /// By Cauchy–Schwarz, a replicate's error `x·d` is at most `‖x∘s‖·‖d/s‖` for any scales `s`, and
    /// only those in the tail have a larger `‖d/s‖` than the one that is taken here.
    fn error_bounds(&self, slice: &Slice, [a, b]: [usize; 2]) -> Option<Vec<f64>> {
        let (count, width) = (self.stratum.replicates.len(), self.model.encoding.width());
        let rank = self
            .tails
            .rank(count)
            .filter(|_| self.stratum.q.is_linear())?;
        let parts = match self.is_straight {
            true => vec![
                (&self.grid[0], 1.0 - slice.point),
                (&self.grid[GRID_STEPS], slice.point),
            ],
            false => vec![(slice, 1.0)],
        };
        let (mut scales, mut norms) = (Vec::new(), vec![0.0; count]);
        for j in 0..width {
            let mut errors = vec![0.0; count];
            for (slice, share) in &parts {
                add_scaled(
                    &mut errors,
                    *share,
                    &slice.errors[(a * width + j) * count..],
                );
                add_scaled(
                    &mut errors,
                    -share,
                    &slice.errors[(b * width + j) * count..],
                );
            }
            let scale = dot(&errors, &errors).max(f64::MIN_POSITIVE);
            norms
                .iter_mut()
                .zip(errors)
                .for_each(|(norm, error)| *norm += error * error / scale);
            scales.push(scale);
        }
        let norm = *norms
            .select_nth_unstable_by(count - 1 - rank, f64::total_cmp)
            .1;
        Some(scales.into_iter().map(|scale| scale * norm).collect())
    }

    /// Prepares to compare the estimable `arms` of a patient with regressors `x`.
    pub(crate) fn patient<'p>(&'p self, x: &'p [f64], arms: ArmSet) -> PatientIntervals<'p> {
        let (q, count) = (&self.stratum.q, self.stratum.replicates.len());
        let (mut fits, mut ends) = (Vec::new(), Vec::new());
        if self.is_straight {
            fits.resize(self.model.arms.len(), [0.0; 2]);
            ends.resize(self.model.arms.len() * 2 * count, 0.0);
            for (arm, knot) in arms.iter().flat_map(|arm| [(arm, 0), (arm, 1)]) {
                let errors = &mut ends[(2 * arm + knot) * count..][..count];
                let columns = &self.grid[knot * GRID_STEPS].errors[arm * x.len() * count..];
                let (link, predictor) = (q.links[knot], q.predictor(knot, x, arm));
                let mean = link.mean(predictor);
                fits[arm][knot] = mean;
                vectorised(
                    #[inline(always)]
                    || {
                        for (j, &x_j) in x.iter().enumerate() {
                            add_scaled(errors, x_j, &columns[j * count..]);
                        }
                        if let Link::Logit(_) = link {
                            for error in errors {
                                *error = link.mean(predictor + *error) - mean;
                            }
                        }
                    },
                );
            }
        }
        PatientIntervals {
            intervals: self,
            x,
            arms,
            fits,
            ends,
            errors: Vec::with_capacity(count),
        }
    }
}

/// The comparisons between one patient's arms.
pub(crate) struct PatientIntervals<'a> {
    intervals: &'a Intervals<'a>,
    x: &'a [f64],
    arms: ArmSet,
    /// For lines, Q by arm and then end of δ, and its errors by the same and then replicate.
    fits: Vec<[f64; 2]>,
    ends: Vec<f64>,
    /// The errors of the latest comparison.
    errors: Vec<f64>,
}

/// Two arms, and the replicates that cannot estimate their difference, from the last to the first.
struct Pair([usize; 2], Vec<usize>);

impl PatientIntervals<'_> {
    /// Every pair of arms at one δ, in the outcomes' own units.
    pub(crate) fn contrasts(&mut self, slice: &Slice, delta: Delta) -> Vec<Difference> {
        let (arms, unit) = (self.arms, self.intervals.model.scale.unit(delta));
        let pairs = arms
            .iter()
            .flat_map(|a| arms.iter().filter(move |&b| a < b).map(move |b| [a, b]));
        let contrast = |arms| {
            let estimate = self.compare(slice, &self.pair(arms));
            let estimate = self.intervals.tails.estimate(estimate, &mut self.errors);
            (arms, estimate.times(unit))
        };
        pairs.map(contrast).collect()
    }

    /// The scaled ranges where the best arm's advantage over some other arm has an interval that
    /// reaches 0, or has none. Their ends are interpolated between the grid and the switch points.
    pub(crate) fn undecided(&mut self, segments: &[Segment]) -> Vec<[f64; 2]> {
        let mut spans: Vec<[f64; 2]> = Vec::new();
        let mut add = |from: f64, to: f64| match spans.last_mut() {
            Some(last) if from - last[1] < limits::NARROW => last[1] = to,
            _ => spans.push([from, to]),
        };
        let has_choice = self.arms.len() > 1;
        for ([from, to], best) in Segment::spans(segments).filter(|_| has_choice) {
            if best.len() > 1 {
                add(from, to);
                continue;
            }
            let others = (self.arms - best).iter();
            let pairs: Vec<Pair> = others
                .map(|other| self.pair([best.first(), other]))
                .collect();
            // At a switch point two arms tie, so nothing is decided there.
            let mut before = (from, None, false);
            let grid = self.intervals.grid.iter();
            let inside = grid.filter(|slice| {
                (from < slice.point || from == 0.0) && (slice.point < to || to == 1.0)
            });
            let last = (to < 1.0).then_some((to, None));
            for (point, slice) in inside.map(|slice| (slice.point, Some(slice))).chain(last) {
                let is_decided =
                    slice.is_some_and(|slice| pairs.iter().all(|pair| self.is_ahead(slice, pair)));
                let (start, start_slice, was_decided) =
                    std::mem::replace(&mut before, (point, slice, is_decided));
                if start == point || (was_decided && is_decided) {
                    continue;
                }
                if !was_decided && !is_decided {
                    add(start, point);
                    continue;
                }
                let (first, last) = (
                    self.margin(start, start_slice, &pairs),
                    self.margin(point, slice, &pairs),
                );
                // An arm that is ahead by no more than a tie is undecided, even with a margin above 0.
                let share = if first == last {
                    0.0
                } else {
                    (first / (first - last)).clamp(0.0, 1.0)
                };
                let crossing = start + (point - start) * share;
                if was_decided {
                    add(crossing, point)
                } else {
                    add(start, crossing)
                }
            }
        }
        spans
    }

    /// Those of `arms` whose interval puts them behind the best arm at every point of the grid.
    pub(crate) fn always_behind(&mut self, arms: ArmSet, segments: &[Segment]) -> ArmSet {
        arms.filter(|arm| {
            Segment::spans(segments).all(|([from, to], best)| {
                let pair = self.pair([best.first(), arm]);
                let mut inside = self
                    .intervals
                    .grid
                    .iter()
                    .filter(|slice| (from..=to).contains(&slice.point));
                inside.all(|slice| self.is_ahead(slice, &pair))
            })
        })
    }

    /// The lowest of the lower ends of the pairs' intervals, at a point of the grid or else at a
    /// switch point. A withheld interval counts as 0.
    fn margin(&mut self, point: f64, slice: Option<&Slice>, pairs: &[Pair]) -> f64 {
        let Some(slice) = slice else {
            return self
                .margin(point, Some(&self.intervals.slice(point)), pairs)
                .min(0.0);
        };
        let low = |pair| {
            let estimate = self.compare(slice, pair);
            self.intervals
                .tails
                .lower_end(estimate, &mut self.errors)
                .unwrap_or(0.0)
        };
        pairs.iter().map(low).fold(f64::INFINITY, f64::min)
    }

    /// Most patients are far enough ahead for a bound to show it, without a look at each replicate.
    fn is_ahead(&mut self, slice: &Slice, pair: &Pair) -> bool {
        let (&Pair([a, b], ref unable), intervals) = (pair, self.intervals);
        let estimate = self.estimate(slice, [a, b]);
        if estimate <= limits::TIE {
            return false;
        }
        let bounds = &slice.bounds[a.min(b) * intervals.model.arms.len() + a.max(b)];
        if unable.is_empty()
            && let Some(bounds) =
                bounds.get_or_init(|| intervals.error_bounds(slice, [a.min(b), a.max(b)]))
            && estimate * estimate > bounds.iter().zip(self.x).map(|(c, x)| c * x * x).sum()
        {
            return true;
        }
        // Where a patient is undecided, the first few replicates mostly show it.
        let count = intervals.stratum.replicates.len();
        if unable.is_empty()
            && let Some(rank) = intervals.tails.rank(count)
        {
            self.find_errors(slice, [a, b], count / 8);
            if reaching(estimate, &self.errors) > rank {
                return false;
            }
        }
        self.compare(slice, pair);
        intervals.tails.is_positive(estimate, &mut self.errors)
    }

    fn pair(&self, arms: [usize; 2]) -> Pair {
        let Intervals {
            model,
            stratum,
            deficient,
            ..
        } = self.intervals;
        let is_unable = |&b: &usize| {
            !stratum.replicates[b].can_contrast(self.x, arms, model.encoding.resolution)
        };
        Pair(arms, deficient.iter().copied().filter(is_unable).collect())
    }

    /// `Q(a) − Q(b)`.
    fn estimate(&self, slice: &Slice, arms: [usize; 2]) -> f64 {
        let [a, b] = arms.map(|arm| match self.fits.get(arm) {
            Some([first, last]) => (1.0 - slice.point) * first + slice.point * last,
            None => slice.fit.value(self.x, arm),
        });
        a - b
    }

    /// Returns the [estimate](Self::estimate), and leaves the errors of the replicates that can estimate it in `errors`.
    fn compare(&mut self, slice: &Slice, Pair(arms, unable): &Pair) -> f64 {
        self.find_errors(slice, *arms, self.intervals.stratum.replicates.len());
        for &replicate in unable {
            self.errors.swap_remove(replicate);
        }
        self.estimate(slice, *arms)
    }

    /// Sets `errors` to those of the `first` replicates.
    fn find_errors(&mut self, slice: &Slice, [a, b]: [usize; 2], first: usize) {
        let (count, shares) = (
            self.intervals.stratum.replicates.len(),
            [1.0 - slice.point, slice.point],
        );
        let (table, factors) = match self.intervals.is_straight {
            true => (&self.ends, &shares[..]),
            false => (&slice.errors, self.x),
        };
        let column = |arm: usize, j: usize| &table[(arm * factors.len() + j) * count..][..count];
        self.errors.resize(first, 0.0);
        let errors = &mut self.errors[..];
        vectorised(
            #[inline(always)]
            || {
                for (j, &factor) in factors.iter().enumerate() {
                    for ((error, of_a), of_b) in
                        errors.iter_mut().zip(column(a, j)).zip(column(b, j))
                    {
                        *error = factor * (of_a - of_b) + if j == 0 { 0.0 } else { *error };
                    }
                }
            },
        );
    }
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
