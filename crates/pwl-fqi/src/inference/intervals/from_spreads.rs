//! Intervals from a stratum's spreads: the estimate ± Student's `t` times its standard error.

use mdp_core::Delta;
use rewardspan_estimate::{Estimate, Level};

use super::{At, Comparisons, GRID_STEPS, Intervals, NO_VARIATION, TOO_FEW, grid_point};
use crate::engine::{ArmSet, Link, QAt, QFunction};
use crate::{Over, Spread, StageModel, limits};

/// One stratum's spreads, with its fit tabulated for many patients.
pub(crate) struct Summarised<'a> {
    model: &'a StageModel,
    q: &'a QFunction,
    level: Level,
    /// Each with its `t`, and its values of δ as points.
    spreads: Vec<(&'a Spread, f64, Vec<f64>)>,
    grid: Vec<QAt<'a>>,
    asked: (f64, QAt<'a>),
}

impl<'a> Summarised<'a> {
    pub(crate) fn new(
        model: &'a StageModel,
        q: &'a QFunction,
        spreads: &'a [Spread],
        level: Level,
        asked: Option<Delta>,
    ) -> Self {
        let prepare = |spread: &'a Spread| {
            let points = match &spread.over {
                Over::Deltas(deltas) => deltas
                    .iter()
                    .map(|&delta| model.scale.point(delta))
                    .collect(),
                Over::Outcomes(_) => vec![0.0, 1.0],
            };
            Some((spread, level.student_quantile(spread.freedom)?, points))
        };
        let asked = asked.map_or(0.0, |delta| model.scale.point(delta));
        Self {
            model,
            q,
            level,
            spreads: spreads.iter().filter_map(prepare).collect(),
            grid: (0..=GRID_STEPS)
                .map(|step| q.at(grid_point(step)))
                .collect(),
            asked: (asked, q.at(asked)),
        }
    }
}

impl Intervals for Summarised<'_> {
    fn patient<'p>(&'p self, x: &'p [f64], _: ArmSet) -> impl Comparisons {
        Patient { stratum: self, x }
    }
}

struct Patient<'a> {
    stratum: &'a Summarised<'a>,
    x: &'a [f64],
}

/// Two arms, and unless no spread knows the patient, the place of the first that does with its errors.
struct Pair([usize; 2], Option<(usize, Errors)>);

/// A patient's scaled standard error at each of a spread's points, and the correlation between the
/// errors at neighbouring points.
type Errors = (Vec<f64>, f64);

impl Patient<'_> {
    fn standard_errors(&self, spread: &Spread) -> Errors {
        let (Summarised { model, q, .. }, x) = (self.stratum, self.x);
        let correlations = match &spread.over {
            Over::Outcomes(correlations) => correlations,
            Over::Deltas(deltas) => {
                let at =
                    |(place, &delta)| spread.standard_error(place, x) / model.scale.unit(delta);
                return (deltas.iter().enumerate().map(at).collect(), 1.0);
            }
        };
        let of_outcome = |k: usize| {
            let own = &q.outcomes[k];
            let error = match own.link {
                Link::Identity => spread.standard_error(k, x) / model.mixture.size(k),
                link => {
                    let [a, b] = spread.arms.map(|arm| link.slope(q.marginal(k, x, arm)));
                    let blocks = [a, a - b].map(|slope| x.iter().map(move |x| slope * x));
                    spread.standard_error(k, &Vec::from_iter(blocks.into_iter().flatten()))
                }
            };
            own.ends.map(|weight| weight * error)
        };
        let parts = Vec::from_iter((0..correlations.len()).map(of_outcome));
        let covariance = |a: usize, b: usize| -> f64 {
            let terms = parts.iter().zip(correlations).flat_map(|(first, row)| {
                parts
                    .iter()
                    .zip(row)
                    .map(move |(second, r)| first[a] * r * second[b])
            });
            terms.sum()
        };
        let [first, last] = [0, 1].map(|end| covariance(end, end).abs().sqrt());
        let correlation = covariance(0, 1) / (first * last).max(f64::MIN_POSITIVE);
        (vec![first, last], correlation.clamp(-1.0, 1.0))
    }

    /// The estimate, and its standard error with its `t` or why it has none.
    fn compare(
        &self,
        at: At,
        Pair([a, b], errors): &Pair,
    ) -> (f64, Result<[f64; 2], &'static str>) {
        let Summarised {
            q,
            grid,
            asked,
            spreads,
            ..
        } = self.stratum;
        let (point, fit) = match at {
            At::Step(step) => (grid_point(step), &grid[step]),
            At::Asked => (asked.0, &asked.1),
            At::Point(point) => (point, &q.at(point)),
        };
        let estimate = fit.value(self.x, *a) - fit.value(self.x, *b);
        let Some((place, (errors, correlation))) = errors else {
            return (estimate, Err(TOO_FEW));
        };
        let (_, t, points) = &spreads[*place];
        let piece = points[1..points.len() - 1].partition_point(|&known| known <= point);
        let width = points[piece + 1] - points[piece];
        let share = if width > 0.0 {
            (point - points[piece]) / width
        } else {
            1.0
        };
        let [from, to] = [(1.0 - share) * errors[piece], share * errors[piece + 1]];
        let error = (from * from + 2.0 * correlation * from * to + to * to)
            .abs()
            .sqrt();
        (
            estimate,
            if error > 0.0 {
                Ok([error, *t])
            } else {
                Err(NO_VARIATION)
            },
        )
    }
}

impl Comparisons for Patient<'_> {
    type Pair = Pair;

    fn pair(&self, [a, b]: [usize; 2]) -> Pair {
        let (Summarised { model, spreads, .. }, arms) = (self.stratum, [a.min(b), a.max(b)]);
        let first = spreads.partition_point(|(spread, ..)| spread.arms < arms);
        let known = (first..spreads.len())
            .take_while(|&place| spreads[place].0.arms == arms)
            .find(|&place| spreads[place].0.knows(self.x, model.encoding.resolution));
        Pair(
            [a, b],
            known.map(|place| (place, self.standard_errors(spreads[place].0))),
        )
    }

    fn difference(&mut self, at: At, pair: &Pair) -> Estimate {
        match self.compare(at, pair) {
            (estimate, Ok([error, t])) => {
                Estimate::symmetric(estimate, error, t, self.stratum.level)
            }
            (estimate, Err(reason)) => {
                Estimate::without_interval(estimate, reason, self.stratum.level)
            }
        }
    }

    fn lower_end(&mut self, at: At, pair: &Pair) -> Option<f64> {
        let (estimate, error) = self.compare(at, pair);
        error.ok().map(|[error, t]| estimate - t * error)
    }

    fn is_ahead(&mut self, step: usize, pair: &Pair) -> bool {
        let (estimate, error) = self.compare(At::Step(step), pair);
        error.is_ok_and(|[error, t]| estimate > limits::TIE.max(t * error))
    }
}
