//! The model as the aid's script reads it. `assets/aid/types.d.ts` describes each field.

use base64::prelude::{BASE64_STANDARD, Engine};
use pwl_fqi::engine::{Link, Target};
use pwl_fqi::{
    Condition, Curve, FittedModel, Group, OneOf, OpenRule, Over, Part, Published, Regressor,
    SmallGroup, Spread, limits,
};
use serde_json::{Value, json};

use super::abridge::Knots;
use super::fields::{fields, is_hidden, published_levels};
use super::labels::AidLabels;
use super::outcome_words::OutcomeWords;
use super::scales::{Scales, Sizes};
use crate::plot::Palette;

/// `advise` compares intervals with 0 at this many steps.
const STEPS: u32 = 50;

/// All that goes into the page.
pub(super) struct Contents<'a> {
    pub model: &'a FittedModel,
    pub labels: &'a AidLabels,
    pub outcomes: Vec<OutcomeWords>,
    pub stages: &'a [Published<'a>],
    pub knots: &'a Knots,
    pub has_intervals: bool,
    pub scales: Scales,
}

impl Contents<'_> {
    /// The outcomes that count. They come first.
    pub fn counted(&self) -> &[OutcomeWords] {
        &self.outcomes[..self.model.stages()[0].mixture().counted()]
    }

    pub fn json(&self) -> Value {
        let (method, fitted) = (self.model.method(), Sizes(self.model.outcome_sizes()));
        let ends = self.scales.ends;
        // The fit's own steps give away the size of its largest rewards, which may be suppressed.
        let is_whole = self.stages.iter().all(|stage| stage.suppressed.is_empty());
        let stepped = if is_whole { fitted } else { ends };
        let step = |step| ends.point(stepped.delta(f64::from(step) / f64::from(STEPS)));
        json!({
            "outcomes": self.outcomes,
            "sizes": self.scales.sizes,
            "typicalRates": self.scales.typical_rates,
            "ends": ends.0,
            "onlyContrasts": method.target == Target::Regret,
            "isExact": self.knots.kept() == self.knots.total,
            "tie": limits::TIE,
            "narrow": limits::NARROW,
            "magnitude": limits::MAGNITUDE,
            "level": method.level.to_string(),
            "hasIntervals": self.has_intervals,
            "steps": Vec::from_iter((0..=STEPS).map(step)),
            "stages": Vec::from_iter((0..self.stages.len()).map(|t| self.stage(t))),
        })
    }

    fn stage(&self, t: usize) -> Value {
        let stage = &self.stages[t];
        let (arms, eligibility) = (stage.model.arms(), stage.model.eligibility());
        let encoding = stage.model.encoding();
        let features = &encoding.features;
        let rule = |rule: &OpenRule| {
            let open = (0..arms.len()).filter(|&arm| rule.arms.contains(&arms[arm]));
            let when = published_tests(stage, &rule.when);
            let can_apply = when.iter().all(|test| !test.values.is_empty());
            can_apply.then(|| json!({ "when": when, "arms": Vec::from_iter(open) }))
        };
        let levels = (0..features.len()).filter_map(|feature| {
            let values = published_levels(stage, feature)?;
            Some(json!({ "column": features[feature].name, "values": values }))
        });
        let tests = |group: &Group| {
            let test = |&(feature, level): &(usize, usize)| {
                let feature = &features[feature];
                json!({ "column": feature.name, "values": [feature.level_name(level)] })
            };
            Vec::from_iter(group.iter().map(test))
        };
        let (mut suppressed, mut usual) = (Vec::new(), Vec::new());
        for group in &stage.suppressed {
            match group {
                // The menu simply lacks a factor's level.
                SmallGroup::Levels(group) if matches!(group[..], [(f, _)] if features[f].levels().is_some()) =>
                    {}
                SmallGroup::Levels(group) => suppressed.push(tests(group)),
                SmallGroup::Unusual {
                    feature,
                    usual: value,
                } => usual.push(json!({ "column": features[*feature].name, "value": value })),
                SmallGroup::Tested { .. } => {}
            }
        }
        let part = |part: &Part| {
            let feature = &features[part.feature];
            let level = part.level.map(|level| feature.level_name(level));
            json!({ "column": feature.name, "level": level, "transform": part.transform })
        };
        let regressor = |regressor: &Regressor| {
            let parts = Vec::from_iter(regressor.parts.iter().map(part));
            json!({ "parts": parts, "centre": regressor.centre, "scale": regressor.scale })
        };
        let (links, palette) = (stage.model.links(), Palette::of_arms(self.model));
        let link = |(k, link): (usize, &Link)| {
            let rivals = (0..links.len()).filter(|&j| j != k && link.competes_with(links[j]));
            json!({ "bound": link.bound(), "rivals": Vec::from_iter(rivals) })
        };
        let strata = self.knots.curves[t].iter().zip(&stage.spreads);
        json!({
            "name": self.labels.stage(t),
            "arms": Vec::from_iter(arms.iter().map(|arm| self.labels.arm_in_full(self.model, t, arm))),
            "inks": Vec::from_iter(arms.iter().map(|arm| palette.of(arm))),
            "fields": fields(stage, self.labels, &self.model.glossary().varying),
            "when": published_tests(stage, &eligibility.when),
            "open": Vec::from_iter(eligibility.open.iter().filter_map(rule)),
            "features": Vec::from_iter(features.iter().map(|feature| &feature.name)),
            "levels": Vec::from_iter(levels),
            "suppressed": suppressed,
            "usual": usual,
            "isDiscrete": encoding.states().is_some(),
            "regressors": Vec::from_iter(stage.regressors.iter().map(regressor)),
            "resolution": encoding.resolution,
            "links": Vec::from_iter(links.iter().enumerate().map(link)),
            "strata": Vec::from_iter(strata.map(|(curve, spreads)| self.stratum(stage, curve, spreads))),
        })
    }

    fn stratum(&self, stage: &Published, curve: &Curve, spreads: &[Spread]) -> Value {
        let (links, ends) = (stage.model.links(), self.scales.ends);
        let stride = stage.model.arms().len() * stage.regressors.len();
        // A curve has either knots or outcomes.
        let at_knots = (curve.coefficients.chunks(stride).zip(&curve.deltas))
            .map(|(row, &delta)| (row, ends.unit(delta)));
        let of_outcomes = (curve.outcomes.iter().enumerate())
            .map(|(k, row)| (&row[..], self.scales.predictor_unit(k, links[k])));
        let coefficients = (at_knots.chain(of_outcomes))
            .flat_map(|(row, unit)| row.iter().map(move |beta| without_noise(beta / unit)));
        let points = curve.deltas.iter().map(|&delta| ends.point(delta));
        let spreads = spreads.iter().filter(|_| self.has_intervals);
        json!({
            "points": packed(points.flat_map(f64::to_le_bytes)),
            "coefficients": packed(coefficients.flat_map(f64::to_le_bytes)),
            "nullSpace": null_space(curve.redundancies.iter().map(|dropped| &dropped.direction)),
            "spreads": Vec::from_iter(spreads.map(|spread| self.spread(spread, &links))),
        })
    }

    fn spread(&self, spread: &Spread, links: &[Link]) -> Value {
        let ends = self.scales.ends;
        let (points, correlations) = match &spread.over {
            Over::Deltas(deltas) => (deltas.iter().map(|&at| ends.point(at)).collect(), None),
            Over::Outcomes(correlations) => (vec![0.0, 1.0], Some(correlations)),
        };
        let factor = |(place, factor): (usize, &Vec<f64>)| {
            let unit = match &spread.over {
                Over::Deltas(deltas) => ends.unit(deltas[place]),
                Over::Outcomes(_) => self.scales.predictor_unit(place, links[place]),
            };
            let entries = factor.iter().map(|entry| (entry / unit) as f32 + 0.0);
            packed(entries.flat_map(f32::to_le_bytes))
        };
        json!({
            "arms": spread.arms,
            "quantile": self.model.method().level.student_quantile(spread.freedom),
            "unknown": null_space(&spread.unknown),
            "points": points,
            "factors": Vec::from_iter(spread.factors.iter().enumerate().map(factor)),
            "correlations": correlations,
        })
    }
}

fn published_tests(stage: &Published, condition: &Condition) -> Vec<OneOf> {
    let mut tests = condition.0.clone();
    for OneOf { column, values } in &mut tests {
        values.retain(|value| !is_hidden(stage, column, value));
    }
    tests
}

/// A coefficient's last digits are rounding, to which suppressed outcomes contribute too. The step
/// is a tenth of the gap within which arms tie.
fn without_noise(scaled: f64) -> f64 {
    const STEPS_IN_ONE: f64 = (1_u64 << 40) as f64;
    (scaled * STEPS_IN_ONE).round() / STEPS_IN_ONE + 0.0
}

fn null_space<'a>(directions: impl IntoIterator<Item = &'a Vec<f64>>) -> Vec<Vec<f64>> {
    let rounded = |direction: &Vec<f64>| direction.iter().copied().map(without_noise).collect();
    directions.into_iter().map(rounded).collect()
}

fn packed(bytes: impl Iterator<Item = u8>) -> String {
    BASE64_STANDARD.encode(Vec::from_iter(bytes))
}
