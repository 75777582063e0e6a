//! 95% intervals for the difference between two arms, from a stratum's replicates.

use mdp_core::{Delta, Range};

use crate::arms::ArmSet;
use crate::model::Stratum;
use crate::regression::leads::Lead;
use crate::regression::q_function::q_value;
use crate::{StageModel, limits};

/// Steps of the grid on which the ends of an undecided range are found.
pub(super) const GRID_STEPS: usize = 50;
/// An interval is withheld if a smaller share of the replicates can estimate its contrast.
const ENOUGH: f64 = 0.9;

/// Two arms, the difference of their Q values, and its interval.
pub(crate) type Difference = ([usize; 2], f64, Option<[f64; 2]>);

pub(crate) struct Intervals<'a> {
    model: &'a StageModel,
    stratum: &'a Stratum,
    grid: Vec<Slice>,
}

/// The coefficients of the fit and of each replicate at one point.
struct Slice {
    point: f64,
    fit: Vec<f64>,
    replicates: Vec<f64>,
}

impl Slice {
    fn at(stratum: &Stratum, point: f64) -> Self {
        let mut replicates = vec![0.0; stratum.replicates.len() * stratum.q.stride];
        for (q, coefficients) in stratum
            .replicates
            .iter()
            .zip(replicates.chunks_exact_mut(stratum.q.stride))
        {
            let piece = q.piece(point);
            q.chord(piece, piece + 1, point, coefficients);
        }
        Self {
            point,
            fit: stratum.q.at(point),
            replicates,
        }
    }
}

impl<'a> Intervals<'a> {
    pub(crate) fn new(model: &'a StageModel, stratum: &'a Stratum) -> Self {
        let slice = |step| Slice::at(stratum, step as f64 / GRID_STEPS as f64);
        Self {
            model,
            stratum,
            grid: (0..=GRID_STEPS).map(slice).collect(),
        }
    }

    /// Every pair of `arms` at `delta`, in the outcomes' own units.
    pub(crate) fn contrasts(&self, x: &[f64], arms: ArmSet, delta: Delta) -> Vec<Difference> {
        let slice = Slice::at(self.stratum, self.model.balance.point(delta));
        let unit = self.model.balance.unit(delta);
        let pairs = arms
            .iter()
            .flat_map(|a| arms.iter().filter(move |&b| a < b).map(move |b| [a, b]));
        let contrast = |pair| {
            let (estimate, interval) = self.difference(&slice, x, pair);
            (
                pair,
                unit * estimate,
                interval.map(|ends| ends.map(|end| unit * end)),
            )
        };
        pairs.map(contrast).collect()
    }

    /// The ranges where the best arm's lead over some other arm has an interval that reaches 0,
    /// or has none. Their ends are interpolated between the grid and the patient's switch points.
    pub(crate) fn undecided(&self, x: &[f64], arms: ArmSet, leads: &[Lead]) -> Vec<Range> {
        let mut spans: Vec<[f64; 2]> = Vec::new();
        let mut add = |from: f64, to: f64| match spans.last_mut() {
            Some(last) if from - last[1] < limits::NARROW => last[1] = to,
            _ => spans.push([from, to]),
        };
        for ([from, to], best) in Lead::spans(leads).filter(|_| arms.len() > 1) {
            let ends = [from, to].map(|point| Slice::at(self.stratum, point));
            let inside = self
                .grid
                .iter()
                .filter(|slice| from < slice.point && slice.point < to);
            let slices = std::iter::once(&ends[0]).chain(inside).chain([&ends[1]]);
            let margins: Vec<_> = slices
                .map(|slice| (slice.point, self.margin(slice, x, best, arms)))
                .collect();
            for (&(from, first), &(to, last)) in margins.iter().zip(&margins[1..]) {
                let crossing = from + (to - from) * first / (first - last);
                match (first > 0.0, last > 0.0) {
                    (false, false) => add(from, to),
                    (true, false) => add(crossing, to),
                    (false, true) => add(from, crossing),
                    (true, true) => {}
                }
            }
        }
        let ranges = spans
            .into_iter()
            .map(|[from, to]| self.model.balance.range(from, to));
        ranges.filter(|range| range.width() > 0.0).collect()
    }

    /// The lowest lower end of the intervals for the best arm's leads, and 0 for a tie.
    fn margin(&self, slice: &Slice, x: &[f64], best: ArmSet, arms: ArmSet) -> f64 {
        if best.len() > 1 {
            return 0.0;
        }
        let low = |other| {
            self.difference(slice, x, [best.first(), other])
                .1
                .map_or(0.0, |[low, _]| low)
        };
        (arms - best).iter().map(low).fold(f64::INFINITY, f64::min)
    }

    fn difference(&self, slice: &Slice, x: &[f64], pair: [usize; 2]) -> (f64, Option<[f64; 2]>) {
        let gap = |coefficients: &[f64]| {
            q_value(coefficients, x, pair[0]) - q_value(coefficients, x, pair[1])
        };
        let estimate = gap(&slice.fit);
        let replicates = self
            .stratum
            .replicates
            .iter()
            .zip(slice.replicates.chunks_exact(slice.fit.len()));
        let mut errors = Vec::with_capacity(replicates.len());
        let usable =
            replicates.filter(|(q, _)| q.can_contrast(x, pair, self.model.encoding.resolution));
        errors.extend(usable.map(|(_, coefficients)| gap(coefficients) - estimate));
        let enough = errors.len() as f64 >= ENOUGH * self.stratum.replicates.len() as f64;
        (
            estimate,
            enough.then(|| tails(&mut errors).map(|error| estimate - error)),
        )
    }
}

/// The 97.5% and 2.5% points of `B` errors: the `⌊(B + 1)/40⌋`-th from each end.
///
/// Fewer than 39 do not reach that far, and give `±t·rms` instead, with Student's `t` from its
/// Cornish–Fisher expansion.
fn tails(errors: &mut [f64]) -> [f64; 2] {
    let count = errors.len();
    let Some(rank) = ((count + 1) / 40).checked_sub(1) else {
        let freedom = count as f64;
        let t = 1.959_964 + (2.372_272 + (2.822_499 + 2.555_850 / freedom) / freedom) / freedom;
        let reach = t * (errors.iter().map(|error| error * error).sum::<f64>() / freedom).sqrt();
        return [reach, -reach];
    };
    [count - 1 - rank, rank].map(|rank| *errors.select_nth_unstable_by(rank, f64::total_cmp).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_199_errors_the_tails_are_the_fifth_from_each_end() {
        let mut errors: Vec<f64> = (1..=199).rev().map(f64::from).collect();
        assert_eq!(tails(&mut errors), [195.0, 5.0]);
    }

    #[test]
    fn ten_errors_reach_as_far_as_the_tabulated_t() {
        let [upper, lower] = tails(&mut [1.0; 10]);
        assert!((upper - 2.228).abs() < 1e-3 && lower == -upper);
    }
}
