//! What was known at each row, as the columns of a regression.

use std::ops::Range;

use crate::features::{Cohort, Component, Feature, Scale, bends};
use crate::log::{Log, Visit};

/// The share of a fading mean of past actions that each step keeps.
const FADING: f32 = 0.7;
/// Of each dose's levels, or of the actions, this many have columns of their own: the commonest.
const MOST_LEVELS: usize = 25;

/// Columns whose coefficients are shrunk together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Term {
    Intercept,
    /// A feature's three pieces or its levels, and whether it is missing.
    Feature(usize),
    /// Its change since the last row.
    Change(usize),
    Time,
    /// The level that a dose had in the last row.
    Last(usize),
    /// A fading mean of its earlier levels.
    Past(usize),
    /// Its level in this row, which only the model of a later dose sees.
    Now(usize),
}

/// A matrix with a row for each of a log's.
pub(crate) struct History {
    cells: Vec<f32>,
    /// By column.
    pub(super) terms: Vec<Term>,
    /// By dose and level: its column of [`Term::Now`].
    pub(super) now: Vec<Vec<Option<usize>>>,
    /// The feature and the standard deviation of each column that follows the intercept and holds a
    /// normal score or a level.
    pub coordinates: Vec<(String, f64)>,
    /// Each row's state, and the number of states, if they are the log's own. Each has an intercept.
    pub(super) states: Option<(Vec<u32>, usize)>,
}

/// A column is made twice, since holding them all would double the memory.
type Column<'a> = (Term, Box<dyn Fn() -> Vec<f32> + 'a>);

impl History {
    /// Without a cohort it has only the states.
    pub(super) fn new(log: &Log, cohort: Option<&Cohort>, horizon: Option<usize>) -> Self {
        let states = cohort.is_none_or(|cohort| !cohort.learns_states());
        let states = states.then(|| {
            (
                log.visits.iter().map(|visit| visit.state).collect(),
                log.states().len(),
            )
        });
        let (rows, mut coordinates, mut now) = (log.visits.len(), Vec::new(), Vec::new());
        let scores = cohort.map(scores).unwrap_or_default();
        let mut columns: Vec<Column> = vec![(Term::Intercept, Box::new(|| vec![1.0; rows]))];
        for score in &scores {
            coordinates.push((
                score.feature.name.clone(),
                standard_deviation(&score.values),
            ));
            columns.push((
                Term::Feature(score.number),
                Box::new(|| score.values.clone()),
            ));
        }
        if let Some(cohort) = cohort {
            let doses = cohort.components();
            let levels = |dose: Component| {
                let counts = dose.count(log.visits.iter().map(|visit| visit.action));
                dose.commonest(&counts)
                    .into_iter()
                    .take(MOST_LEVELS)
                    .skip(1)
            };
            let mut further = feature_columns(log, cohort.features(), &scores);
            further.extend(time_columns(log, horizon));
            for (number, &dose) in doses.iter().enumerate() {
                for level in levels(dose) {
                    further.push((
                        Term::Last(number),
                        Box::new(move || fading_mean(log, dose, level, 0.0)),
                    ));
                    further.push((
                        Term::Past(number),
                        Box::new(move || fading_mean(log, dose, level, FADING)),
                    ));
                }
            }
            columns.extend(further.into_iter().filter(|(_, values)| varies(&values())));
            for (number, &dose) in doses[..doses.len() - 1].iter().enumerate() {
                now.push(vec![None; dose.levels]);
                for level in levels(dose) {
                    now[number][level] = Some(columns.len());
                    let given = move || {
                        log.visits
                            .iter()
                            .map(|visit| is_given(visit, dose, level))
                            .collect()
                    };
                    columns.push((Term::Now(number), Box::new(given)));
                }
            }
        }
        let mut cells = vec![0.0; rows * columns.len()];
        for (place, (_, values)) in columns.iter().enumerate() {
            for (row, value) in cells.chunks_mut(columns.len()).zip(values()) {
                row[place] = value;
            }
        }
        Self {
            cells,
            terms: columns.iter().map(|&(term, _)| term).collect(),
            now,
            coordinates,
            states,
        }
    }

    /// Only the intercept and the [coordinates](History::coordinates), which take a fifth of the memory.
    pub(super) fn narrowed(mut self) -> Self {
        let (wide, narrow) = (self.terms.len(), 1 + self.coordinates.len());
        let rows = self.cells.len() / wide;
        for row in 0..rows {
            (self.cells).copy_within(row * wide..row * wide + narrow, row * narrow);
        }
        self.cells.truncate(rows * narrow);
        self.cells.shrink_to_fit();
        self.terms.truncate(narrow);
        self
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.cells[row * self.terms.len()..][..self.terms.len()]
    }

    /// The number of columns that are known when a dose is chosen. Those for the first are all that
    /// precede the action.
    pub(super) fn width_before(&self, dose: usize) -> usize {
        let is_known = |term: &&Term| !matches!(term, Term::Now(own) if *own >= dose);
        self.terms.iter().take_while(is_known).count()
    }
}

/// One coordinate of a feature.
struct Score<'a> {
    feature: &'a Feature,
    number: usize,
    is_numeric: bool,
    values: Vec<f32>,
}

fn scores(cohort: &Cohort) -> Vec<Score<'_>> {
    let scales: Vec<(String, Scale)> = cohort.scales();
    let mut scores = Vec::new();
    for (number, (feature, (_, scale))) in cohort.features().iter().zip(scales).enumerate() {
        let mut values = Vec::new();
        scale.apply(feature, &mut values);
        scores.extend(
            values
                .chunks(feature.rows())
                .filter(|values| varies(values))
                .map(|values| Score {
                    feature,
                    number,
                    is_numeric: scale.is_numeric(),
                    values: values.to_vec(),
                }),
        );
    }
    scores
}

fn feature_columns<'a>(
    log: &'a Log,
    features: &'a [Feature],
    scores: &'a [Score],
) -> Vec<Column<'a>> {
    let mut columns: Vec<Column> = Vec::new();
    for Score {
        number,
        is_numeric,
        values,
        ..
    } in scores
    {
        for side in (0..2).filter(|_| *is_numeric) {
            let bend = move || values.iter().map(|&score| bends(score)[side]).collect();
            columns.push((Term::Feature(*number), Box::new(bend)));
        }
        let change = move || {
            by_row(log, |rows, row| {
                values[row] - values[row.saturating_sub(1).max(rows.start)]
            })
        };
        columns.push((Term::Change(*number), Box::new(change)));
    }
    for (number, feature) in features.iter().enumerate() {
        let missing = move || by_row(log, |_, row| f32::from(feature.get(row).is_none()));
        columns.push((Term::Feature(number), Box::new(missing)));
    }
    columns
}

/// Whether a row is its stay's first, the logarithm of its step, and that of the steps that are left.
fn time_columns(log: &Log, horizon: Option<usize>) -> [Column<'_>; 3] {
    let column = |of_step: fn(usize, Option<usize>) -> f32| -> Column {
        (
            Term::Time,
            Box::new(move || by_row(log, |rows, row| of_step(row - rows.start, horizon))),
        )
    };
    [
        column(|step, _| f32::from(step == 0)),
        column(|step, _| (step as f32).ln_1p()),
        column(|step, horizon| {
            horizon.map_or(0.0, |horizon| {
                (horizon.saturating_sub(step).max(1) as f32 / horizon as f32).ln()
            })
        }),
    ]
}

/// The share of a stay's earlier rows that had one level of a dose, when each step keeps `fading` of it.
fn fading_mean(log: &Log, dose: Component, level: usize, fading: f32) -> Vec<f32> {
    let mut mean = 0.0;
    by_row(log, |rows, row| {
        mean = match row == rows.start {
            true => 0.0,
            false => fading * mean + (1.0 - fading) * is_given(&log.visits[row - 1], dose, level),
        };
        // A mean that fades for long would become subnormal, which is slow.
        if mean < 1e-6 { 0.0 } else { mean }
    })
}

fn is_given(visit: &Visit, dose: Component, level: usize) -> f32 {
    f32::from(visit.action != Visit::NO_ACTION && dose.level(visit.action) == level)
}

/// A value for each row in turn, which is also given the rows of its stay.
fn by_row(log: &Log, mut value: impl FnMut(&Range<usize>, usize) -> f32) -> Vec<f32> {
    let mut values = Vec::with_capacity(log.visits.len());
    for rows in (0..log.stay_count()).map(|stay| log.rows(stay)) {
        values.extend(rows.clone().map(|row| value(&rows, row)));
    }
    values
}

fn varies(values: &[f32]) -> bool {
    values.iter().any(|&value| value != values[0])
}

fn standard_deviation(values: &[f32]) -> f64 {
    let mean_of = |power| {
        values
            .iter()
            .map(|&value| f64::from(value).powi(power))
            .sum::<f64>()
            / values.len() as f64
    };
    (mean_of(2) - mean_of(1).powi(2)).max(0.0).sqrt()
}
