//! The model as the aid's script reads it. `assets/aid/types.d.ts` describes each field.

use base64::prelude::{BASE64_STANDARD, Engine};
use mdp_core::Delta;
use pwl_fqi::engine::{Link, Target};
use pwl_fqi::{
    Condition, Curve, FeatureKind, FittedModel, Group, OneOf, OpenRule, Part, Published, Regressor,
    SmallGroup, Spread, limits, rounded_outward,
};
use serde_json::{Value, json};

use super::abridge::Knots;
use super::labels::{AidLabels, levels_of};
use super::scales::Sizes;
use crate::plot::Ink;

/// `advise` compares intervals with 0 at this many steps.
const STEPS: u32 = 50;

/// All that goes into the page.
pub(super) struct Contents<'a> {
    pub model: &'a FittedModel,
    pub labels: &'a AidLabels,
    pub stages: &'a [Published<'a>],
    pub knots: &'a Knots,
    pub has_intervals: bool,
    pub sizes: Sizes,
    pub typical_rate: f64,
}

impl Contents<'_> {
    pub fn json(&self) -> Value {
        let (method, fitted) = (self.model.method(), Sizes(self.model.outcome_sizes()));
        // The fit's own steps give away the size of its largest rewards, which may be suppressed.
        let is_whole = self.stages.iter().all(|stage| stage.suppressed.is_empty());
        let stepped = if is_whole { fitted } else { self.sizes };
        let step = |step| (self.sizes).point(stepped.delta(f64::from(step) / f64::from(STEPS)));
        json!({
            "outcomes": ([0, 1].map(|k| self.labels.outcome(self.model, k))),
            "sizes": self.sizes.0,
            "typicalRate": self.typical_rate,
            "onlyContrasts": method.target == Target::Regret,
            "isExact": self.knots.kept() == self.knots.total,
            "tie": limits::TIE,
            "narrow": limits::NARROW,
            "magnitude": limits::MAGNITUDE,
            "level": method.level.to_string(),
            "hasIntervals": self.has_intervals,
            "steps": Vec::from_iter((0..=STEPS).map(step)),
            "inks": Vec::from_iter((0..limits::ARMS).map(Ink::nth)),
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
        let event = |link| match link {
            Link::Identity => None,
            Link::Logit(event) => Some(event),
        };
        let strata = self.knots.curves[t].iter().zip(&stage.spreads);
        json!({
            "name": self.labels.stage(t),
            "arms": Vec::from_iter(arms.iter().map(|arm| self.labels.arm(t, arm))),
            "fields": self.fields(stage),
            "when": published_tests(stage, &eligibility.when),
            "open": Vec::from_iter(eligibility.open.iter().filter_map(rule)),
            "features": Vec::from_iter(features.iter().map(|feature| &feature.name)),
            "levels": Vec::from_iter(levels),
            "suppressed": suppressed,
            "usual": usual,
            "isDiscrete": encoding.states().is_some(),
            "regressors": Vec::from_iter(stage.regressors.iter().map(regressor)),
            "resolution": encoding.resolution,
            "events": stage.model.links().map(event),
            "strata": Vec::from_iter(strata.map(|(curve, spreads)| self.stratum(stage, curve, spreads))),
        })
    }

    /// First the columns that the stage's conditions test, and then its features.
    fn fields(&self, stage: &Published) -> Vec<Value> {
        let tested = &stage.model.eligibility().tested;
        let is_tested = |column: &str| tested.iter().any(|test| test.column == column);
        let features = &stage.model.encoding().features;
        let mut columns = stage.model.columns();
        columns.sort_by_key(|column| !is_tested(column));
        let field = |column: &str| {
            let place = features.iter().position(|feature| feature.name == column);
            let factor = place.and_then(|place| published_levels(stage, place));
            let all = levels_of(stage.model, column);
            let levels = match is_tested(column) {
                true => all.clone().map(|all| {
                    Vec::from_iter(
                        all.into_iter()
                            .filter(|value| !is_hidden(stage, column, value)),
                    )
                }),
                false => factor.clone().or(all.clone()),
            };
            let has_other = if is_tested(column) {
                levels != all
            } else {
                factor.is_some()
            };
            // The ends of a number that few have are those few patients' own.
            let is_unusual = |group: &SmallGroup| matches!(*group, SmallGroup::Unusual { feature, .. } if Some(feature) == place);
            let has_range = levels.is_none()
                && !stage.curves.is_empty()
                && !stage.suppressed.iter().any(is_unusual);
            let range = match place
                .filter(|_| has_range)
                .map(|place| &features[place].kind)
            {
                Some(&FeatureKind::Number(range)) => Some(rounded_outward(range)),
                _ => None,
            };
            let choice = |level| (level, self.labels.level(column, level));
            json!({
                "column": column,
                "label": self.labels.of(column),
                "choices": levels.map(|levels| Vec::from_iter(levels.into_iter().map(choice))),
                "hasOther": has_other,
                "isTested": is_tested(column),
                "range": range,
            })
        };
        columns.into_iter().map(field).collect()
    }

    fn stratum(&self, stage: &Published, curve: &Curve, spreads: &[Spread]) -> Value {
        let links = stage.model.links();
        let rows = curve
            .coefficients
            .chunks(curve.coefficients.len() / curve.deltas.len());
        let coefficients = curve.deltas.iter().zip(rows).flat_map(|(&delta, row)| {
            let unit = self.sizes.unit(delta, links);
            row.iter().map(move |beta| without_noise(beta / unit))
        });
        let points = curve.deltas.iter().map(|&delta| self.sizes.point(delta));
        let spreads = spreads.iter().filter(|_| self.has_intervals);
        json!({
            "points": packed(points.flat_map(f64::to_le_bytes)),
            "coefficients": packed(coefficients.flat_map(f64::to_le_bytes)),
            "nullSpace": null_space(curve.redundancies.iter().map(|dropped| &dropped.direction)),
            "spreads": Vec::from_iter(spreads.map(|spread| self.spread(spread, links))),
        })
    }

    fn spread(&self, spread: &Spread, links: [Link; 2]) -> Value {
        let factor = |(&delta, factor): (&Delta, &Vec<f64>)| {
            let unit = self.sizes.unit(delta, links);
            packed(
                factor
                    .iter()
                    .flat_map(|entry| ((entry / unit) as f32 + 0.0).to_le_bytes()),
            )
        };
        json!({
            "arms": spread.arms,
            "quantile": self.model.method().level.student_quantile(spread.freedom),
            "unknown": null_space(&spread.unknown),
            "points": Vec::from_iter(spread.deltas.iter().map(|&delta| self.sizes.point(delta))),
            "factors": Vec::from_iter(spread.deltas.iter().zip(&spread.factors).map(factor)),
            "correlation": spread.correlation,
        })
    }
}

/// Whether so few patients had this value in a tested column that the page does not name it.
fn is_hidden(stage: &Published, column: &str, value: &str) -> bool {
    stage.model.counts().is_some_and(|counts| {
        let (column, value) = (column.to_owned(), value.to_owned());
        counts.rare.contains(&SmallGroup::Tested { column, value })
    })
}

fn published_tests(stage: &Published, condition: &Condition) -> Vec<OneOf> {
    let mut tests = condition.0.clone();
    for OneOf { column, values } in &mut tests {
        values.retain(|value| !is_hidden(stage, column, value));
    }
    tests
}

/// The levels of a factor, or the discrete states, that are not suppressed.
fn published_levels<'a>(stage: &Published<'a>, feature: usize) -> Option<Vec<&'a str>> {
    let levels = stage.model.encoding().features[feature].levels()?;
    let is_suppressed = |level| {
        stage
            .suppressed
            .contains(&SmallGroup::Levels(vec![(feature, level)]))
    };
    let kept = (0..levels.len()).filter(|&level| !stage.curves.is_empty() && !is_suppressed(level));
    Some(kept.map(|level| levels[level].as_str()).collect())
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
