//! How much of a model fits in a page of 5 MB.

use mdp_core::Delta;
use pwl_fqi::{Curve, FittedModel, Over, Published, Spread, StageModel};

/// The bytes for numbers. The rest is for the script, the style and the names.
const BUDGET: usize = 4_500_000;
/// A page grows past the budget sooner than move Q by more than this share of the outcomes' size.
const LOOSEST: f64 = 1e-3;

/// Every stratum's curve, by stage, with as many of its knots as fit. The last stage has none, since
/// the page mixes its outcomes itself.
pub(super) struct Knots {
    pub curves: Vec<Vec<Curve>>,
    pub total: usize,
    pub tolerance: f64,
}

impl Knots {
    /// Keeps every knot if they fit beside the bytes that are `used`.
    pub fn choose(model: &FittedModel, mut curves: Vec<Vec<Curve>>, used: usize) -> Self {
        for curve in curves.last_mut().into_iter().flatten() {
            (curve.deltas, curve.coefficients) = Default::default();
        }
        let budget = BUDGET - used;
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
            .map(|curve| curve.deltas.len().saturating_sub(2))
            .sum()
    }

    fn bytes(&self) -> usize {
        let numbers = |curve: &Curve| {
            curve.deltas.len()
                + curve.coefficients.len()
                + curve.outcomes.iter().map(Vec::len).sum::<usize>()
        };
        let bytes = |curve: &Curve| {
            base64_bytes(8 * numbers(curve))
                + overhead(curve.redundancies.iter().map(|dropped| &dropped.direction))
        };
        self.curves.iter().flatten().map(bytes).sum()
    }
}

/// Drops the knots at which every coefficient is near its chord: within `allowed[0]` at δ = 0,
/// `allowed[1]` at δ = 1, and their mixture in between.
fn thin(curve: &Curve, allowed: [f64; 2]) -> Curve {
    let deltas = &curve.deltas;
    if deltas.is_empty() {
        return curve.clone();
    }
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
        outcomes: Vec::new(),
        redundancies: curve.redundancies.clone(),
    }
}

/// The bytes of every spread, unless they would take over half of the page.
pub(super) fn room_for_spreads(stages: &[Published]) -> Option<usize> {
    let bytes = |spread: &Spread| {
        let factors = spread
            .factors
            .iter()
            .map(|factor| base64_bytes(4 * factor.len()) + 25);
        let correlations = match &spread.over {
            Over::Deltas(_) => 0,
            Over::Outcomes(rows) => overhead(rows),
        };
        factors.sum::<usize>() + overhead(&spread.unknown) + correlations + 40
    };
    let spreads = stages
        .iter()
        .flat_map(|stage| stage.spreads.iter().flatten());
    Some(spreads.map(bytes).sum()).filter(|&bytes| bytes <= BUDGET / 2)
}

fn base64_bytes(bytes: usize) -> usize {
    4 * bytes.div_ceil(3)
}

/// The bytes of some JSON keys, and of the directions that the data cannot see.
fn overhead<'a>(directions: impl IntoIterator<Item = &'a Vec<f64>>) -> usize {
    let digits = |&step: &f64| if step == 0.0 { 5 } else { 25 };
    70 + directions.into_iter().flatten().map(digits).sum::<usize>()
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
            outcomes: Vec::new(),
            redundancies: Vec::new(),
        };
        // A chord of width h strays from δ² by h²/4, so 1/32 is the widest that stays within this.
        let thinned = thin(&parabola, [1.01 / 4096.0; 2]);
        let expected: Vec<_> = (0..=32).map(|i| (f64::from(i) / 32.0).powi(2)).collect();
        assert_eq!(thinned.coefficients, expected);
    }
}
