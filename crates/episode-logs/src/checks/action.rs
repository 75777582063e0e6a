//! A feature that holds its row's own action, such as the dose that is given there.
//!
//! Such a feature parts the actions in two: some are taken only on one side of a threshold, and the
//! rest only on the other. The previous row's dose nearly does so too when treatment persists, but it
//! is wrong wherever treatment starts or stops. So mistakes are counted against those rows.

use crate::{Dose, DoseLevels, Feature, FeatureValues, Log};

/// Whole stays are looked at until there are this many rows.
const MOST_ROWS: usize = 50_000;
/// An action counts if it has this many rows, and a parting if as many rows change its side.
const FEWEST_ROWS: usize = 20;
/// The most mistakes, as a share of the rows at which the action changes side.
const MOST_MISTAKES: f64 = 0.05;

/// One decision.
struct Row {
    /// The feature's number or level. A missing one is below all others, as an empty dose is.
    value: f64,
    action: usize,
    previous: Option<usize>,
}

/// Whether `feature` tells which of two groups of actions its own row takes. With `doses`, the actions
/// are the levels of each dose in turn.
pub fn gives_the_action_away(feature: &Feature, log: &Log, doses: &[Dose]) -> bool {
    let (mut stays, mut rows) = (log.stays_by_patient(), 0);
    stays.retain(|&stay| {
        rows += log.decisions(stay).len();
        rows - log.decisions(stay).len() < MOST_ROWS
    });
    let tells = |action: &dyn Fn(usize) -> usize, actions: usize| {
        let rows = stays.iter().flat_map(|&stay| {
            let first = log.rows(stay).start;
            log.decisions(stay).map(move |row| Row {
                value: feature.get(row).unwrap_or(f64::NEG_INFINITY),
                action: action(row),
                previous: (row > first).then(|| action(row - 1)),
            })
        });
        let is_factor = matches!(feature.values, FeatureValues::Levels { .. });
        parts_the_actions(rows.collect(), actions, is_factor)
    };
    if doses.is_empty() {
        return tells(&|row| log.visits[row].action as usize, log.actions().len());
    }
    let rows = Vec::from_iter(
        stays
            .iter()
            .flat_map(|&stay| log.decisions(stay).map(|row| row as u32)),
    );
    let patients = log.patient_by_row();
    doses.iter().any(|dose| {
        let levels = DoseLevels::learn(dose, &rows, &patients);
        tells(&|row| levels.of(dose.amounts[row]), levels.count())
    })
}

fn parts_the_actions(mut rows: Vec<Row>, actions: usize, is_factor: bool) -> bool {
    let mut totals = vec![0; actions];
    rows.iter().for_each(|row| totals[row.action] += 1);
    rows.retain(|row| totals[row.action] >= FEWEST_ROWS);
    rows.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));

    // One side is the rows up to a threshold, or those of one level.
    let (mut parting, mut side, mut best) = (Parting::new(&totals), 0..0, None);
    for ties in rows.chunk_by(|a, b| a.value == b.value) {
        if is_factor {
            (parting, side) = (Parting::new(&totals), side.end..side.end);
        }
        side.end += ties.len();
        ties.iter().for_each(|row| parting.add(row.action));
        let smaller = parting.claimed.min(rows.len() - parting.claimed);
        let share = parting.mistakes as f64 / smaller as f64;
        if smaller > 0 && best.as_ref().is_none_or(|(least, _)| share < *least) {
            best = Some((share, side.clone()));
        }
    }
    let Some((_, side)) = best else {
        return false;
    };

    let mut parting = Parting::new(&totals);
    rows[side].iter().for_each(|row| parting.add(row.action));
    // Before its first row, a stay counts as having taken an action of the commoner side.
    let usual = 2 * parting.claimed > rows.len();
    let changes = rows.iter().filter(|row| {
        parting.claims(row.action) != row.previous.map_or(usual, |action| parting.claims(action))
    });
    let changes = changes.count();
    changes >= FEWEST_ROWS && parting.mistakes as f64 <= MOST_MISTAKES * changes as f64
}

/// The rows on one side. It claims each action that has most of its rows there.
struct Parting<'a> {
    totals: &'a [usize],
    inside: Vec<usize>,
    /// All the rows of the actions that it claims.
    claimed: usize,
    /// The rows that lie on another side than their action.
    mistakes: usize,
}

impl<'a> Parting<'a> {
    fn new(totals: &'a [usize]) -> Self {
        Self {
            totals,
            inside: vec![0; totals.len()],
            claimed: 0,
            mistakes: 0,
        }
    }

    fn claims(&self, action: usize) -> bool {
        2 * self.inside[action] > self.totals[action]
    }

    fn add(&mut self, action: usize) {
        let (total, was_claimed) = (self.totals[action], self.claims(action));
        let mistakes = |inside: usize| inside.min(total - inside);
        self.mistakes -= mistakes(self.inside[action]);
        self.inside[action] += 1;
        self.mistakes += mistakes(self.inside[action]);
        if self.claims(action) && !was_claimed {
            self.claimed += total;
        }
    }
}
