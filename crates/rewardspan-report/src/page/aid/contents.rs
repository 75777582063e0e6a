//! The model as the aid's script reads it. `assets/aid/types.d.ts` describes each field.

use base64::prelude::{BASE64_STANDARD, Engine};
use pwl_fqi::engine::{Link, QFunction};
use pwl_fqi::{Curve, FittedModel, Redundancy, StageModel, limits};
use serde_json::{Value, json};

use super::abridge::{Knots, Replicates};
use crate::plot::Ink;
use crate::wording::{Measure, Tradeoff};

pub(super) fn json(model: &FittedModel, knots: &Knots, replicates: &Replicates) -> String {
    let Tradeoff { r0, r1 } = Tradeoff::of(model.outcomes());
    let words = |m: Measure| json!({ "name": m.name, "one": m.one(), "many": m.many() });
    let stages = model
        .stages()
        .iter()
        .zip(&knots.curves)
        .zip(&replicates.points);
    let level = model.method().level;
    let contents = json!({
        "outcomes": [words(r0), words(r1)],
        "sizes": model.outcome_sizes(),
        "tie": limits::TIE,
        "narrow": limits::NARROW,
        "magnitude": limits::MAGNITUDE,
        "level": level.to_string(),
        "tail": level.tail(),
        "student": level.student_quantiles(replicates.kept),
        "inks": Vec::from_iter((0..limits::ARMS).map(Ink::nth)),
        "stages": Vec::from_iter(stages.map(|((own, curves), points)| stage(own, curves, replicates.kept, points))),
    });
    contents.to_string()
}

fn stage(stage: &StageModel, curves: &[Curve], kept: usize, points: &[f64]) -> Value {
    let replicate = |errors: &QFunction| {
        let tabulated = points
            .iter()
            .flat_map(|&point| errors.coefficients_at(point));
        json!({
            "errors": packed(tabulated.flat_map(|error| (error as f32).to_le_bytes())),
            "nullSpace": null_space(errors.redundancies()),
        })
    };
    let stratum = |(i, curve): (usize, &Curve)| {
        json!({
            "deltas": packed(curve.deltas.iter().flat_map(|delta| delta.get().to_le_bytes())),
            "coefficients": packed(curve.coefficients.iter().flat_map(|beta| beta.to_le_bytes())),
            "nullSpace": null_space(&curve.redundancies),
            "replicates": Vec::from_iter(stage.stratum(i).replicates[..kept].iter().map(replicate)),
        })
    };
    let event = |link| match link {
        Link::Identity => None,
        Link::Logit(event) => Some(event),
    };
    json!({
        "arms": stage.arms(),
        "eligibility": stage.eligibility(),
        "encoding": stage.encoding(),
        "events": stage.links().map(event),
        "strata": Vec::from_iter(curves.iter().enumerate().map(stratum)),
        "grid": points,
    })
}

fn null_space(dropped: &[Redundancy]) -> Vec<&[f64]> {
    dropped
        .iter()
        .map(|dropped| &dropped.direction[..])
        .collect()
}

fn packed(bytes: impl Iterator<Item = u8>) -> String {
    BASE64_STANDARD.encode(Vec::from_iter(bytes))
}
