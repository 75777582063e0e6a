//! Intervals from a stratum's replicates themselves.

use std::sync::OnceLock;

use mdp_core::Delta;
use rewardspan_estimate::Estimate;

use super::tails::reaching;
use super::{At, Comparisons, GRID_STEPS, Intervals, Tails, grid_point};
use crate::engine::sigmoid::sigmoid;
use crate::engine::vector::{add_scaled, dot, vectorised};
use crate::engine::{ArmSet, OutcomeFit, QAt};
use crate::inference::heterogeneity::LEAST_ERROR;
use crate::{StageModel, Stratum, limits};

/// One stratum's replicates, tabulated for many patients.
pub(crate) struct Replicated<'a> {
    model: &'a StageModel,
    stratum: &'a Stratum,
    tails: &'a Tails,
    /// Whether the fit and every replicate are lines in δ, as at the last stage.
    is_straight: bool,
    /// The replicates that dropped a column, from the last to the first.
    deficient: Vec<usize>,
    /// Where Q is not linear, each outcome's errors by coefficient and then replicate.
    by_outcome: Vec<Vec<f64>>,
    grid: Vec<Slice<'a>>,
    asked: Slice<'a>,
}

/// The fit and the replicates at one point.
struct Slice<'a> {
    point: f64,
    fit: QAt<'a>,
    /// By coefficient, then replicate. Lines need them only at the two ends.
    errors: Vec<f64>,
    /// For each pair of arms, its [`Replicated::error_bounds`] once they have been needed.
    bounds: Vec<OnceLock<Option<Vec<f64>>>>,
}

impl<'a> Replicated<'a> {
    pub(crate) fn new(
        model: &'a StageModel,
        stratum: &'a Stratum,
        tails: &'a Tails,
        asked: Option<Delta>,
    ) -> Self {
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
            by_outcome: Vec::from_iter(
                (0..stratum.q.outcomes.len())
                    .filter(|_| !stratum.q.is_linear())
                    .map(|k| {
                        let own = |j| {
                            replicates
                                .iter()
                                .map(move |errors| errors.outcomes[k].coefficients[j])
                        };
                        (0..stratum.q.stride).flat_map(own).collect()
                    }),
            ),
            grid: Vec::new(),
            asked: Slice {
                point: 0.0,
                fit: stratum.q.at(0.0),
                errors: Vec::new(),
                bounds: Vec::new(),
            },
        };
        intervals.grid = (0..=GRID_STEPS)
            .map(|step| intervals.slice(grid_point(step)))
            .collect();
        intervals.asked = intervals.slice(asked.map_or(0.0, |delta| model.scale.point(delta)));
        intervals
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
}

impl Intervals for Replicated<'_> {
    fn patient<'p>(&'p self, x: &'p [f64], arms: ArmSet) -> impl Comparisons {
        let (q, count) = (&self.stratum.q, self.stratum.replicates.len());
        let (mut fits, mut ends) = (Vec::new(), Vec::new());
        if self.is_straight {
            fits.resize(self.model.arms.len(), [0.0; 2]);
            ends.resize(self.model.arms.len() * 2 * count, 0.0);
            let mut own = vec![0.0; count];
            for arm in arms.iter() {
                fits[arm] = [0, 1].map(|knot| q.value(knot, x, arm));
                let both = &mut ends[2 * arm * count..][..2 * count];
                vectorised(
                    #[inline(always)]
                    || {
                        for (knot, errors) in both
                            .chunks_exact_mut(count)
                            .enumerate()
                            .filter(|_| q.is_linear())
                        {
                            add_predictor(errors, x, &self.grid[knot * GRID_STEPS].errors, arm);
                        }
                        for (k, table) in self.by_outcome.iter().enumerate() {
                            let OutcomeFit { link, ends, .. } = q.outcomes[k];
                            if ends == [0.0; 2] {
                                continue;
                            }
                            own.fill(0.0);
                            add_predictor(&mut own, x, table, arm);
                            if let Some(bound) = link.bound() {
                                let marginal = q.marginal(k, x, arm);
                                let share = sigmoid(marginal)[0];
                                for error in &mut own {
                                    *error = bound * (sigmoid(marginal + *error)[0] - share);
                                }
                            }
                            for (errors, weight) in both.chunks_exact_mut(count).zip(ends) {
                                add_scaled(errors, weight, &own);
                            }
                        }
                    },
                );
            }
        }
        Patient {
            intervals: self,
            x,
            fits,
            ends,
            errors: Vec::with_capacity(count),
        }
    }
}

/// Adds each replicate's error in `x·β_arm`, given a `table` of those by coefficient and then replicate.
#[inline(always)]
fn add_predictor(errors: &mut [f64], x: &[f64], table: &[f64], arm: usize) {
    for (j, &x_j) in (arm * x.len()..).zip(x) {
        add_scaled(errors, x_j, &table[j * errors.len()..]);
    }
}

/// The comparisons between one patient's arms.
struct Patient<'a> {
    intervals: &'a Replicated<'a>,
    x: &'a [f64],
    /// For lines, Q by arm and then end of δ, and its errors by the same and then replicate.
    fits: Vec<[f64; 2]>,
    ends: Vec<f64>,
    /// The errors of the latest comparison.
    errors: Vec<f64>,
}

/// Two arms, and the replicates that cannot estimate their difference, from the last to the first.
struct Pair([usize; 2], Vec<usize>);

impl Comparisons for Patient<'_> {
    type Pair = Pair;

    fn pair(&self, arms: [usize; 2]) -> Pair {
        let Replicated {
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

    fn difference(&mut self, at: At, pair: &Pair) -> Estimate {
        let estimate = self.compare(at, pair);
        self.intervals.tails.estimate(estimate, &mut self.errors)
    }

    fn lower_end(&mut self, at: At, pair: &Pair) -> Option<f64> {
        let estimate = self.compare(at, pair);
        self.intervals.tails.lower_end(estimate, &mut self.errors)
    }

    /// Most patients are far enough ahead for a bound to show it, without a look at each replicate.
    fn is_ahead(&mut self, step: usize, pair: &Pair) -> bool {
        let (&Pair([a, b], ref unable), intervals) = (pair, self.intervals);
        let slice = &intervals.grid[step];
        let estimate = self.estimate(slice, [a, b]);
        if estimate <= limits::TIE {
            return false;
        }
        let bounds = &slice.bounds[a.min(b) * intervals.model.arms.len() + a.max(b)];
        if unable.is_empty()
            && let Some(bounds) =
                bounds.get_or_init(|| intervals.error_bounds(slice, [a.min(b), a.max(b)]))
        {
            let reach: f64 = bounds.iter().zip(self.x).map(|(c, x)| c * x * x).sum();
            if (LEAST_ERROR * LEAST_ERROR..estimate * estimate).contains(&reach) {
                return true;
            }
        }
        // Where a patient is undecided, the first few replicates mostly show it.
        let count = intervals.stratum.replicates.len();
        self.errors.clear();
        if unable.is_empty()
            && let Some(rank) = intervals.tails.rank(count)
        {
            self.extend_errors(slice, [a, b], count / 8);
            if reaching(estimate, &self.errors) > rank {
                return false;
            }
        }
        self.finish_errors(slice, pair);
        intervals.tails.is_positive(estimate, &mut self.errors)
    }
}

impl Patient<'_> {
    /// `Q(a) − Q(b)`.
    fn estimate(&self, slice: &Slice, arms: [usize; 2]) -> f64 {
        let [a, b] = arms.map(|arm| match self.fits.get(arm) {
            Some([first, last]) => (1.0 - slice.point) * first + slice.point * last,
            None => slice.fit.value(self.x, arm),
        });
        a - b
    }

    /// Returns the [estimate](Self::estimate), and leaves its errors in `errors`.
    fn compare(&mut self, at: At, pair: &Pair) -> f64 {
        let slice = match at {
            At::Step(step) => &self.intervals.grid[step],
            At::Asked => &self.intervals.asked,
            At::Point(point) => &self.intervals.slice(point),
        };
        self.errors.clear();
        self.finish_errors(slice, pair);
        self.estimate(slice, pair.0)
    }

    /// Completes `errors` to those of every replicate that can estimate the difference.
    fn finish_errors(&mut self, slice: &Slice, Pair(arms, unable): &Pair) {
        self.extend_errors(slice, *arms, self.intervals.stratum.replicates.len());
        for &replicate in unable {
            self.errors.swap_remove(replicate);
        }
    }

    /// Extends `errors` to those of the first `end` replicates.
    fn extend_errors(&mut self, slice: &Slice, [a, b]: [usize; 2], end: usize) {
        let (count, start) = (self.intervals.stratum.replicates.len(), self.errors.len());
        let shares = [1.0 - slice.point, slice.point];
        let (table, factors) = match self.intervals.is_straight {
            true => (&self.ends, &shares[..]),
            false => (&slice.errors, self.x),
        };
        let column = |arm: usize, j: usize| &table[(arm * factors.len() + j) * count..][start..end];
        self.errors.resize(end, 0.0);
        let errors = &mut self.errors[start..];
        vectorised(
            #[inline(always)]
            || {
                for (j, &factor) in factors.iter().enumerate() {
                    for ((error, of_a), of_b) in
                        errors.iter_mut().zip(column(a, j)).zip(column(b, j))
                    {
                        *error += factor * (of_a - of_b);
                    }
                }
            },
        );
    }
}
