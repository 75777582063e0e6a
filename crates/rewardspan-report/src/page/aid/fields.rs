//! What the aid asks about a patient. It names no value that only a few patients had.

use pwl_fqi::{FeatureKind, Fill, FillValue, Published, SmallGroup, StageModel};
use serde::Serialize;

use super::labels::AidLabels;

/// One column of one stage, as `assets/aid/types.d.ts` describes it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Field<'a> {
    column: &'a str,
    label: String,
    choices: Option<Vec<(&'a str, String)>>,
    has_other: bool,
    is_tested: bool,
    varies: bool,
    range: Option<Range>,
    fill: Option<IfEmpty<'a>>,
}

/// How a feature that the fit filled is read for a patient who lacks it.
#[derive(Serialize)]
struct IfEmpty<'a> {
    value: String,
    indicator: Option<&'a str>,
    reading: String,
}

impl<'a> IfEmpty<'a> {
    /// There is none where the page gives no advice for the value, or a rule needs the column.
    fn of(stage: &Published<'a>, column: &str, labels: &AidLabels) -> Option<Self> {
        let fills = &stage.model.encoding().fills;
        let fill = fills.iter().find(|fill| fill.column == column)?;
        let value = fill.value.to_string();
        let is_published = match fill.value {
            FillValue::Number(_) => !stage.curves.is_empty(),
            FillValue::Level(_) => {
                published_levels(stage, place_of(stage.model, column)?)?.contains(&value.as_str())
            }
        };
        (is_published && !is_tested(stage.model, column)).then(|| Self {
            reading: match fill.is_marked() {
                true => "so the advice is that for the study's patients who lacked it".to_owned(),
                false => format!("and is taken as {}", labels.level(column, &value)),
            },
            indicator: fill.indicator.as_deref(),
            value,
        })
    }
}

/// Round numbers within the trial's range, whose own ends are two patients' values. Whoever is
/// outside the trial is outside these too.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    least: f64,
    most: f64,
    /// The trial reaches less than this much further at either end.
    step: f64,
    has_negatives: bool,
}

impl Range {
    /// The step is the largest of 1, 2 or 5 times a power of ten that the range holds six times.
    fn within([least, most]: [f64; 2]) -> Self {
        let mut range = Self {
            least,
            most,
            step: 0.0,
            has_negatives: least < 0.0,
        };
        let widest = (most - least) / 6.0;
        let exponent = widest.log10().floor();
        if !exponent.is_finite() {
            return range;
        }
        let typed = |digits: f64| {
            format!("{}e{exponent}", digits + 0.0)
                .parse()
                .unwrap_or(0.0)
        };
        let digit = [5.0, 2.0].into_iter().find(|&digit| typed(digit) <= widest);
        let digit = digit.unwrap_or(1.0);
        range.step = typed(digit);
        // A quotient can fall just short of a whole number, so its neighbours are tried too.
        let step = range.step;
        let near = |end: f64| [-1.0, 0.0, 1.0].map(|by| typed(digit * ((end / step).round() + by)));
        let inside = |x: &f64| (least..=most).contains(x);
        range.least = near(least).into_iter().find(inside).unwrap_or(least);
        range.most = near(most).into_iter().rfind(inside).unwrap_or(most);
        range
    }
}

/// First the columns that the stage's conditions test, and then its features.
pub(super) fn fields<'a>(
    stage: &Published<'a>,
    labels: &AidLabels,
    varying: &[String],
) -> Vec<Field<'a>> {
    let mut columns = stage.model.columns();
    columns.sort_by_key(|column| !is_tested(stage.model, column));
    let field = |column: &'a str| {
        let (place, choices) = (place_of(stage.model, column), choices(stage, column));
        let is_tested = is_tested(stage.model, column);
        let has_other = match is_tested {
            true => choices != levels_of(stage.model, column),
            false => place.is_some_and(|place| published_levels(stage, place).is_some()),
        };
        // The ends of a number that few have are those few patients' own.
        let is_unusual = |group: &SmallGroup| matches!(*group, SmallGroup::Unusual { feature, .. } if Some(feature) == place);
        let has_range = choices.is_none()
            && !stage.curves.is_empty()
            && !stage.suppressed.iter().any(is_unusual);
        let range = match place.map(|place| &stage.model.encoding().features[place].kind) {
            Some(&FeatureKind::Number(range)) if has_range => Some(Range::within(range)),
            _ => None,
        };
        let choice = |level| (level, labels.level(column, level));
        Field {
            column,
            label: labels.field(column),
            choices: choices.map(|levels| levels.into_iter().map(choice).collect()),
            has_other,
            is_tested,
            varies: varying.iter().any(|name| name == column),
            range,
            fill: IfEmpty::of(stage, column, labels),
        }
    };
    columns.into_iter().map(field).collect()
}

/// The values in a column's menu, unless it is any number.
pub(super) fn choices<'a>(stage: &Published<'a>, column: &str) -> Option<Vec<&'a str>> {
    let mut all = levels_of(stage.model, column)?;
    if is_tested(stage.model, column) {
        all.retain(|value| !is_hidden(stage, column, value));
        return Some(all);
    }
    let mut levels = published_levels(stage, place_of(stage.model, column)?).unwrap_or(all);
    // An empty field stands for this one.
    levels.retain(|&level| level != Fill::LEVEL || stage.model.encoding().fills.is_empty());
    Some(levels)
}

/// The values that a column had in the trial, unless it is any number.
pub(super) fn levels_of<'a>(stage: &'a StageModel, column: &str) -> Option<Vec<&'a str>> {
    let tested = &stage.eligibility().tested;
    let tested = tested.iter().find(|test| test.column == column);
    let (features, place) = (&stage.encoding().features, place_of(stage, column));
    let levels = (tested.map(|test| &test.values[..])).or_else(|| features[place?].levels());
    let binary = place.filter(|&place| stage.is_binary(place));
    (levels.map(|levels| levels.iter().map(String::as_str).collect()))
        .or(binary.map(|_| vec!["0", "1"]))
}

/// The levels of a factor, or the discrete states, that are not suppressed.
pub(super) fn published_levels<'a>(stage: &Published<'a>, feature: usize) -> Option<Vec<&'a str>> {
    let levels = stage.model.encoding().features[feature].levels()?;
    let is_suppressed = |level| {
        stage
            .suppressed
            .contains(&SmallGroup::Levels(vec![(feature, level)]))
    };
    let kept = (0..levels.len()).filter(|&level| !stage.curves.is_empty() && !is_suppressed(level));
    Some(kept.map(|level| levels[level].as_str()).collect())
}

/// Whether so few patients had this value in a tested column that the page does not name it.
pub(super) fn is_hidden(stage: &Published, column: &str, value: &str) -> bool {
    stage.model.counts().is_some_and(|counts| {
        let (column, value) = (column.to_owned(), value.to_owned());
        counts.rare.contains(&SmallGroup::Tested { column, value })
    })
}

fn is_tested(stage: &StageModel, column: &str) -> bool {
    let tested = &stage.eligibility().tested;
    tested.iter().any(|test| test.column == column)
}

fn place_of(stage: &StageModel, column: &str) -> Option<usize> {
    let features = &stage.encoding().features;
    features.iter().position(|feature| feature.name == column)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_shrinks_to_round_numbers() {
        for (trial, shown) in [
            ([18.0, 77.0], [20.0, 75.0, 5.0]),
            ([-0.237, 0.61], [-0.2, 0.6, 0.1]),
            ([0.3, 0.95], [0.3, 0.9, 0.1]),
            ([0.0, 1199.0], [0.0, 1100.0, 100.0]),
            ([43.0, 43.0], [43.0, 43.0, 0.0]),
        ] {
            let range = Range::within(trial);
            assert_eq!([range.least, range.most, range.step], shown);
        }
    }
}
