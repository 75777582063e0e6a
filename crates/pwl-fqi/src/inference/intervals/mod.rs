//! Intervals for the difference between two arms' Q, and the advice that follows from them.
//!
//! They come from a stratum's [spreads](from_spreads), or from its [replicates](from_replicates)
//! while it has them: during a fit, and in a model from a file of format 1 or 2.

mod from_replicates;
mod from_spreads;
mod tails;

use rewardspan_estimate::Estimate;

pub(crate) use self::from_replicates::Replicated;
pub(crate) use self::from_spreads::Summarised;
pub(crate) use self::tails::Tails;
use crate::engine::ArmSet;
use crate::engine::envelope::Segment;
use crate::limits;

/// Steps of the grid on which the ends of an undecided range are found.
pub(super) const GRID_STEPS: usize = 50;

/// Two arms, and the difference of their Q values.
pub(crate) type Difference = ([usize; 2], Estimate);

/// Why an interval is withheld.
pub(super) const TOO_FEW: &str = "too few patients stand behind it";
pub(super) const NO_VARIATION: &str = "the outcomes behind it do not vary";

fn grid_point(step: usize) -> f64 {
    step as f64 / GRID_STEPS as f64
}

/// Where two arms are compared.
#[derive(Clone, Copy)]
pub(crate) enum At {
    /// At a step of the grid.
    Step(usize),
    /// At any point.
    Point(f64),
    /// At the δ that was asked about.
    Asked,
}

/// One stratum's uncertainty, prepared for many patients.
pub(crate) trait Intervals: Sync {
    /// Prepares to compare the estimable `arms` of a patient with regressors `x`.
    fn patient<'p>(&'p self, x: &'p [f64], arms: ArmSet) -> impl Comparisons;
}

/// The comparisons between one patient's arms, in scaled units.
pub(crate) trait Comparisons {
    /// Two arms `a` and `b`, with whatever their comparisons at every δ share.
    type Pair;

    fn pair(&self, arms: [usize; 2]) -> Self::Pair;

    /// `Q(a) − Q(b)`.
    fn difference(&mut self, at: At, pair: &Self::Pair) -> Estimate;

    /// The lower end of its interval.
    fn lower_end(&mut self, at: At, pair: &Self::Pair) -> Option<f64>;

    /// Whether `a` is ahead by more than a tie at a step of the grid, with an interval above 0.
    fn is_ahead(&mut self, step: usize, pair: &Self::Pair) -> bool;

    /// Every pair of `arms` at the δ that was asked about, in the outcomes' own units, which are
    /// `unit` times the scaled ones.
    fn contrasts(&mut self, arms: ArmSet, unit: f64) -> Vec<Difference> {
        let pairs = arms
            .iter()
            .flat_map(|a| arms.iter().filter(move |&b| a < b).map(move |b| [a, b]));
        let contrast = |arms| {
            (
                arms,
                self.difference(At::Asked, &self.pair(arms)).times(unit),
            )
        };
        pairs.map(contrast).collect()
    }

    /// The scaled ranges where the best arm's advantage over another of `arms` has an interval that
    /// reaches 0, or has none. Their ends are interpolated between the grid and the switch points.
    fn undecided(&mut self, arms: ArmSet, segments: &[Segment]) -> Vec<[f64; 2]> {
        let mut spans: Vec<[f64; 2]> = Vec::new();
        let mut add = |from: f64, to: f64| match spans.last_mut() {
            Some(last) if from - last[1] < limits::NARROW => last[1] = to,
            _ => spans.push([from, to]),
        };
        for ([from, to], best) in Segment::spans(segments).filter(|_| arms.len() > 1) {
            if best.len() > 1 {
                add(from, to);
                continue;
            }
            let others = (arms - best).iter();
            let pairs = Vec::from_iter(others.map(|other| self.pair([best.first(), other])));
            // At a switch point two arms tie, so nothing is decided there.
            let mut before = (from, None, false);
            let grid = (0..=GRID_STEPS).map(|step| (grid_point(step), Some(step)));
            let inside = grid
                .filter(|&(point, _)| (from < point || from == 0.0) && (point < to || to == 1.0));
            for (point, step) in inside.chain((to < 1.0).then_some((to, None))) {
                let is_decided =
                    step.is_some_and(|step| pairs.iter().all(|pair| self.is_ahead(step, pair)));
                let (start, start_step, was_decided) =
                    std::mem::replace(&mut before, (point, step, is_decided));
                if start == point || (was_decided && is_decided) {
                    continue;
                }
                if !was_decided && !is_decided {
                    add(start, point);
                    continue;
                }
                let (first, last) = (
                    self.margin(start, start_step, &pairs),
                    self.margin(point, step, &pairs),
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
    fn always_behind(&mut self, arms: ArmSet, segments: &[Segment]) -> ArmSet {
        arms.filter(|arm| {
            Segment::spans(segments).all(|([from, to], best)| {
                let pair = self.pair([best.first(), arm]);
                let mut inside =
                    (0..=GRID_STEPS).filter(|&step| (from..=to).contains(&grid_point(step)));
                inside.all(|step| self.is_ahead(step, &pair))
            })
        })
    }

    /// The lowest of the lower ends of the pairs' intervals, at a step of the grid or else at a
    /// switch point. A withheld interval counts as 0.
    fn margin(&mut self, point: f64, step: Option<usize>, pairs: &[Self::Pair]) -> f64 {
        let (at, most) = step.map_or((At::Point(point), 0.0), |step| {
            (At::Step(step), f64::INFINITY)
        });
        let lows = pairs
            .iter()
            .map(|pair| self.lower_end(at, pair).unwrap_or(0.0));
        lows.fold(most, f64::min)
    }
}
