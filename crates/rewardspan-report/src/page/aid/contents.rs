//! The model as the aid's script reads it. `assets/aid/types.d.ts` describes each field.

use base64::prelude::{BASE64_STANDARD, Engine};
use pwl_fqi::{Curve, Model, limits};
use serde_json::{Value, json};

use super::abridge::{Knots, Replicates};
use crate::plot::Ink;
use crate::wording::{Measure, Tradeoff};

pub(super) fn json(model: &Model, knots: &Knots, replicates: &Replicates) -> String {
    let Tradeoff { r0, r1 } = Tradeoff::of(model.outcomes());
    let words = |m: Measure| json!({ "name": m.name, "one": m.one(), "many": m.many() });
    let stages = knots.curves.iter().enumerate();
    let contents = json!({
        "outcomes": [words(r0), words(r1)],
        "sizes": model.outcome_sizes(),
        "tie": limits::TIE,
        "narrow": limits::NARROW,
        "magnitude": limits::MAGNITUDE,
        "inks": Vec::from_iter((0..limits::ARMS).map(Ink::nth)),
        "stages": Vec::from_iter(stages.map(|(t, curves)| stage(model, t, curves, replicates))),
    });
    contents.to_string()
}

fn stage(model: &Model, t: usize, curves: &[Curve], replicates: &Replicates) -> Value {
    let (stage, [s0, s1]) = (&model.stages()[t], model.outcome_sizes());
    let grid = Replicates::grid(model, t, replicates.steps);
    let stratum = |(i, curve): (usize, &Curve)| {
        let fit = stage.curve_at(i, &grid).coefficients;
        let unit = |place: usize| grid[place / (fit.len() / grid.len())].mix(s0, s1);
        let errors = |replicate: &Curve| {
            let pairs = replicate.coefficients.iter().zip(&fit).enumerate();
            let errors = pairs.map(|(place, (own, fit))| ((own - fit) / unit(place)) as f32);
            json!({ "errors": packed(errors.flat_map(f32::to_le_bytes)), "blind": blind(replicate) })
        };
        let fitted = stage.replicate_curves(i, &grid);
        json!({
            "deltas": packed(curve.deltas.iter().flat_map(|delta| delta.get().to_le_bytes())),
            "coefficients": packed(curve.coefficients.iter().flat_map(|beta| beta.to_le_bytes())),
            "blind": blind(curve),
            "replicates": Vec::from_iter(fitted[..replicates.kept].iter().map(errors)),
        })
    };
    json!({
        "arms": stage.arms(),
        "eligibility": stage.eligibility(),
        "encoding": stage.encoding(),
        "strata": Vec::from_iter(curves.iter().enumerate().map(stratum)),
        "grid": grid,
    })
}

fn blind(curve: &Curve) -> Vec<&[f64]> {
    let dropped = curve.redundancies.iter();
    dropped.map(|dropped| &dropped.direction[..]).collect()
}

fn packed(bytes: impl Iterator<Item = u8>) -> String {
    BASE64_STANDARD.encode(Vec::from_iter(bytes))
}
