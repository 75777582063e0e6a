//! The model as the aid's script reads it. `assets/aid/types.d.ts` describes each field.

use base64::prelude::{BASE64_STANDARD, Engine};
use mdp_core::Delta;
use pwl_fqi::engine::{Link, QFunction, Target};
use pwl_fqi::{Curve, FeatureKind, FittedModel, Group, OpenRule, Part, Redundancy, limits};
use serde_json::{Value, json};

use super::abridge::{Knots, Replicates};
use super::labels::{AidLabels, levels_of};
use super::scales::{Sizes, rounded_outward};
use super::suppression::Published;
use crate::plot::Ink;

/// `advise` compares intervals with 0 at this many steps.
const STEPS: u32 = 50;

/// All that goes into the page.
pub(super) struct Contents<'a> {
    pub model: &'a FittedModel,
    pub labels: &'a AidLabels,
    pub stages: &'a [Published<'a>],
    pub knots: &'a Knots,
    pub replicates: &'a Replicates,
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
            "tail": method.level.tail(),
            "student": Vec::from_iter((1..=self.replicates.kept).take_while(|&count| (count + 1) as f64 * method.level.tail() + 1e-9 < 1.0).map(|count| method.level.student_quantile(count as f64))),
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
            json!({ "when": rule.when, "arms": Vec::from_iter(open) })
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
        let is_listed =
            |group: &&Group| !matches!(group[..], [(f, _)] if features[f].levels().is_some());
        let part = |part: &Part| {
            let feature = &features[part.feature];
            let level = part.level.map(|level| feature.level_name(level));
            json!({ "column": feature.name, "level": level, "transform": part.transform })
        };
        let regressor = |&j: &usize| {
            let regressor = &encoding.regressors[j];
            let parts = Vec::from_iter(regressor.parts.iter().map(part));
            json!({ "parts": parts, "centre": regressor.centre, "scale": regressor.scale })
        };
        let event = |link| match link {
            Link::Identity => None,
            Link::Logit(event) => Some(event),
        };
        let fitted = Sizes(self.model.outcome_sizes());
        let grid = Vec::from_iter(self.replicates.points[t].iter().map(|&u| fitted.delta(u)));
        let strata = stage.strata.iter().zip(&self.knots.curves[t]);
        json!({
            "name": self.labels.stage(t),
            "arms": Vec::from_iter(arms.iter().map(|arm| self.labels.arm(t, arm))),
            "fields": self.fields(stage),
            "when": eligibility.when,
            "open": Vec::from_iter(eligibility.open.iter().map(rule)),
            "features": Vec::from_iter(features.iter().map(|feature| &feature.name)),
            "levels": Vec::from_iter(levels),
            "suppressed": Vec::from_iter(stage.suppressed.iter().filter(is_listed).map(tests)),
            "isDiscrete": encoding.states().is_some(),
            "regressors": Vec::from_iter(stage.regressors.iter().map(regressor)),
            "resolution": encoding.resolution,
            "events": stage.model.links().map(event),
            "strata": Vec::from_iter(strata.map(|(&i, curve)| self.stratum(stage, i, curve, &grid))),
            "grid": Vec::from_iter(grid.iter().map(|&delta| self.sizes.point(delta))),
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
            let factor = factor.filter(|_| !is_tested(column));
            let has_other = factor.is_some();
            let levels = factor.or_else(|| levels_of(stage.model, column));
            let range = match (&levels, place.map(|place| &features[place].kind)) {
                (None, Some(&FeatureKind::Number(range))) => Some(rounded_outward(range)),
                _ => None,
            };
            let choice = |level| (level, self.labels.level(column, level));
            json!({
                "column": column,
                "label": self.labels.of(column),
                "choices": levels.map(|levels| Vec::from_iter(levels.into_iter().map(choice))),
                "hasOther": has_other,
                "range": range,
            })
        };
        columns.into_iter().map(field).collect()
    }

    fn stratum(&self, stage: &Published, stratum: usize, curve: &Curve, grid: &[Delta]) -> Value {
        let (links, fitted) = (stage.model.links(), Sizes(self.model.outcome_sizes()));
        let scaled = |deltas: &[Delta], own: &[f64]| {
            let rows = deltas.iter().zip(own.chunks(own.len() / deltas.len()));
            Vec::from_iter(rows.flat_map(|(&delta, row)| {
                let unit = self.sizes.unit(delta, links);
                row.iter().map(move |beta| without_noise(beta / unit))
            }))
        };
        let replicate = |errors: &QFunction| {
            let own = grid.iter().flat_map(|&delta| {
                let row = errors.coefficients_at(fitted.point(delta)).into_iter();
                row.map(move |error| error * fitted.unit(delta, links))
            });
            let (own, dropped) = stage.reduce(own.collect(), errors.redundancies());
            let singles = scaled(grid, &own).into_iter().map(|error| error as f32);
            json!({
                "errors": packed(singles.flat_map(f32::to_le_bytes)),
                "nullSpace": null_space(&dropped),
            })
        };
        let points = curve.deltas.iter().map(|&delta| self.sizes.point(delta));
        let coefficients = scaled(&curve.deltas, &curve.coefficients).into_iter();
        let replicates = &stage.model.stratum(stratum).replicates[..self.replicates.kept];
        json!({
            "points": packed(points.flat_map(f64::to_le_bytes)),
            "coefficients": packed(coefficients.flat_map(f64::to_le_bytes)),
            "nullSpace": null_space(&curve.redundancies),
            "replicates": Vec::from_iter(replicates.iter().map(replicate)),
        })
    }
}

/// The levels of a factor, or the discrete states, that are not suppressed.
fn published_levels<'a>(stage: &Published<'a>, feature: usize) -> Option<Vec<&'a str>> {
    let levels = stage.model.encoding().features[feature].levels()?;
    let remains = |&level: &usize| {
        !stage.strata.is_empty() && !stage.suppressed.contains(&vec![(feature, level)])
    };
    let kept = (0..levels.len()).filter(remains);
    Some(kept.map(|level| levels[level].as_str()).collect())
}

/// A coefficient's last digits are rounding, to which suppressed outcomes contribute too. The step
/// is a tenth of the gap within which arms tie.
fn without_noise(scaled: f64) -> f64 {
    const STEPS_IN_ONE: f64 = (1_u64 << 40) as f64;
    (scaled * STEPS_IN_ONE).round() / STEPS_IN_ONE + 0.0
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
