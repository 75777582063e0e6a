//! How much of a model fits in a page of 5 MB.

use mdp_core::Delta;
use pwl_fqi::engine::QFunction;
use pwl_fqi::{Curve, FittedModel, Redundancy, StageModel};

use super::suppression::Published;

/// The bytes for numbers. The rest is for the script, the style and the names.
const BUDGET: usize = 4_500_000;
/// A page grows past the budget sooner than move Q by more than this share of the outcomes' size.
const LOOSEST: f64 = 1e-3;
const GRID_STEPS: [usize; 5] = [100, 50, 25, 10, 4];
/// Fewer replicates than this do not reach a 2.5% tail.
const FEWEST_REPLICATES: usize = 39;

/// Every stratum's curve, by stage, with as many of its knots as fit.
pub(super) struct Knots {
    pub curves: Vec<Vec<Curve>>,
    pub total: usize,
    pub tolerance: f64,
}

impl Knots {
    /// Keeps every knot if they fit, in half of the budget when replicates need the other.
    pub fn choose(model: &FittedModel, curves: Vec<Vec<Curve>>) -> Self {
        let budget = if model.replicates() > 0 {
            BUDGET / 2
        } else {
            BUDGET
        };
        let mut exact = Self {
            curves,
            total: 0,
            tolerance: 0.0,
        };
        exact.total = exact.kept();
        if exact.bytes() <= budget {
            return exact;
        }
        let within = |tolerance: f64| {
            let thin_stage = |(stage, curves): (&StageModel, &Vec<Curve>)| {
                let width = stage.encoding().regressors.len();
                let allowed = model
                    .outcome_sizes()
                    .map(|size| size * tolerance / width as f64);
                curves.iter().map(|curve| thin(curve, allowed)).collect()
            };
            let curves = model
                .stages()
                .iter()
                .zip(&exact.curves)
                .map(thin_stage)
                .collect();
            Self {
                curves,
                total: exact.total,
                tolerance,
            }
        };
        let powers = (4..=10).rev().map(|digits| 10f64.powi(-digits));
        let mut tighter = powers.flat_map(|power| [power, 3.0 * power]).map(within);
        tighter
            .find(|knots| knots.bytes() <= budget)
            .unwrap_or_else(|| within(LOOSEST))
    }

    /// The knots inside (0, 1).
    pub fn kept(&self) -> usize {
        self.curves
            .iter()
            .flatten()
            .map(|curve| curve.deltas.len() - 2)
            .sum()
    }

    pub fn bytes(&self) -> usize {
        let numbers = |curve: &Curve| curve.deltas.len() + curve.coefficients.len();
        let bytes = |curve| base64_bytes(8 * numbers(curve)) + overhead(&curve.redundancies);
        self.curves.iter().flatten().map(bytes).sum()
    }
}

/// Drops the knots at which every coefficient is near its chord: within `allowed[0]` at δ = 0,
/// `allowed[1]` at δ = 1, and their mixture in between.
fn thin(curve: &Curve, allowed: [f64; 2]) -> Curve {
    let deltas = &curve.deltas;
    let rows: Vec<_> = curve
        .coefficients
        .chunks(curve.coefficients.len() / deltas.len())
        .collect();
    let is_straight = |from: usize, to: usize| {
        (from + 1..to).all(|knot| {
            let along = |knot: usize| deltas[knot].get() - deltas[from].get();
            let share = Delta::clamped(along(knot) / along(to));
            let allowed = deltas[knot].mix(allowed[0], allowed[1]);
            let chords = rows[from]
                .iter()
                .zip(rows[to])
                .map(|(&a, &b)| share.mix(a, b));
            chords
                .zip(rows[knot])
                .all(|(chord, exact)| (chord - exact).abs() <= allowed)
        })
    };
    let (mut kept, mut ahead) = (vec![0], vec![deltas.len() - 1]);
    while let (Some(&from), Some(&to)) = (kept.last(), ahead.last()) {
        if is_straight(from, to) {
            kept.extend(ahead.pop());
        } else {
            ahead.push(from.midpoint(to));
        }
    }
    Curve {
        deltas: kept.iter().map(|&knot| deltas[knot]).collect(),
        coefficients: kept.iter().flat_map(|&knot| rows[knot]).copied().collect(),
        redundancies: curve.redundancies.clone(),
    }
}

/// How many of the bootstrap's replicates fit, and at which points.
pub(super) struct Replicates {
    pub kept: usize,
    /// The steps of the grid that they are moved to, or 0 if they keep their own points.
    pub steps: usize,
    /// By stage. A point is δ with both outcomes brought to one size.
    pub points: Vec<Vec<f64>>,
}

impl Replicates {
    /// Coarsens the grid first, and leaves replicates out only after that.
    pub fn choose(stages: &[Published], all: usize, used: usize) -> Self {
        let fitting = |steps| {
            let points = Vec::from_iter(stages.iter().map(|stage| points(stage, steps)));
            let stages = stages.iter().zip(&points);
            let bytes: usize = stages
                .map(|(stage, points)| Self::bytes(stage, points.len()))
                .sum();
            let share = BUDGET.saturating_sub(used) as f64 / bytes.max(1) as f64;
            let kept = (share.min(1.0) * all as f64) as usize;
            Self {
                kept,
                steps,
                points,
            }
        };
        let mut choice = fitting(0);
        for steps in GRID_STEPS {
            if choice.kept < all {
                choice = fitting(steps);
            }
        }
        if choice.kept < all.min(FEWEST_REPLICATES) {
            choice.kept = 0;
        }
        choice
    }

    fn bytes(stage: &Published, points: usize) -> usize {
        let stride = stage.model.arms().len() * stage.regressors.len();
        let errors = base64_bytes(4 * stride * points);
        replicates(stage)
            .map(|own| errors + overhead(own.redundancies()))
            .sum()
    }
}

fn replicates<'a>(stage: &'a Published) -> impl Iterator<Item = &'a QFunction> {
    (stage.strata.iter()).flat_map(|&i| &stage.model.stratum(i).replicates)
}

/// Every knot of a stage's replicates, unless those are more than a grid of `steps` would have.
fn points(stage: &Published, steps: usize) -> Vec<f64> {
    let mut own = Vec::from_iter(replicates(stage).flat_map(QFunction::knots).copied());
    own.sort_unstable_by(f64::total_cmp);
    own.dedup();
    if steps == 0 || own.len() <= steps {
        return own;
    }
    (0..=steps).map(|step| step as f64 / steps as f64).collect()
}

fn base64_bytes(bytes: usize) -> usize {
    4 * bytes.div_ceil(3)
}

/// The bytes of a curve's JSON keys and of the directions of its dropped columns.
fn overhead(redundancies: &[Redundancy]) -> usize {
    let digits = |&step: &f64| if step == 0.0 { 5 } else { 25 };
    let directions = redundancies.iter().flat_map(|dropped| &dropped.direction);
    70 + directions.map(digits).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_a_parabola_leaves_the_knots_that_its_curvature_needs() {
        let deltas: Vec<_> = (0..=1024)
            .map(|i| Delta::clamped(f64::from(i) / 1024.0))
            .collect();
        let coefficients = deltas.iter().map(|delta| delta.get().powi(2)).collect();
        let parabola = Curve {
            deltas,
            coefficients,
            redundancies: Vec::new(),
        };
        // A chord of width h strays from δ² by h²/4, so 1/32 is the widest that stays within this.
        let thinned = thin(&parabola, [1.01 / 4096.0; 2]);
        let expected: Vec<_> = (0..=32).map(|i| (f64::from(i) / 32.0).powi(2)).collect();
        assert_eq!(thinned.coefficients, expected);
    }
}
