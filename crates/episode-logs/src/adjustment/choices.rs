//! `b(a | h)`: the clinicians' chance of each action, given a row's history.
//!
//! Each dose is modelled apart, given the doses before it. Its levels are halved again and again, where
//! half of their rows lie, and each halving is one logistic regression. So the work grows with the
//! logarithm of the number of actions.

use std::ops::Range;

use rayon::prelude::*;

use super::Rows;
use super::regression::{Family, Regression};
use crate::features::Component;
use crate::{Error, FOLDS};

/// Levels with under this share of the rows are not halved again, and split their chance by their counts.
const LEAST_SHARE: f64 = 0.01;
/// Log-odds are kept within this.
const MOST_LOG_ODDS: f32 = 15.0;

const FAMILY: Family = Family {
    is_chance: true,
    weight: 1.0,
    is_spared: |_| false,
};

pub(crate) struct Choices {
    /// [`Fitted::odds`] by row and then by halving, so that a chance reads one place in memory.
    odds: Vec<f32>,
    /// [`Fitted::ratios`] by halving.
    ratios: Vec<Vec<Vec<f32>>>,
    /// By action.
    paths: Vec<Path>,
    /// By row.
    folds: Vec<u8>,
}

/// A choice between the `lower` and the `upper` levels of one dose.
struct Halving {
    dose: usize,
    lower: Range<usize>,
    upper: Range<usize>,
}

struct Fitted {
    /// By row: the odds of the upper levels, had the earlier doses their commonest level.
    odds: Vec<f32>,
    /// By fold and column: the odds ratio of an earlier dose's level.
    ratios: Vec<Vec<f32>>,
}

/// The way to one action.
#[derive(Default)]
struct Path {
    /// Each halving, whether the action is in its upper half, and the columns of its earlier doses.
    turns: Vec<(usize, bool, Vec<usize>)>,
    /// Its share of the levels that are not halved again.
    share: f64,
}

impl Choices {
    pub(super) fn new(rows: &Rows, doses: &[Component]) -> Result<Self, Error> {
        let (log, history) = (rows.log, &rows.history);
        let counts = Vec::from_iter(
            doses
                .iter()
                .map(|dose| dose.count(log.visits.iter().map(|visit| visit.action))),
        );
        let halvings = Vec::from_iter(
            counts
                .iter()
                .enumerate()
                .flat_map(|(dose, counts)| halvings(dose, counts)),
        );
        let mut folds = vec![0; log.visits.len()];
        for (fold, stays) in (0..).zip(&rows.folds) {
            stays
                .iter()
                .for_each(|&stay| folds[log.rows(stay)].fill(fold));
        }

        let fit = |halving: &Halving| {
            let (dose, width) = (doses[halving.dose], history.width_before(halving.dose));
            let case = |row: usize| {
                let level = dose.level(log.visits[row].action);
                let is_upper = halving.upper.contains(&level);
                (is_upper || halving.lower.contains(&level))
                    .then_some((row as u32, f32::from(is_upper)))
            };
            let without = |fold| {
                let cases = rows
                    .training(fold)
                    .flat_map(|stay| rows.decisions(stay))
                    .filter_map(case);
                Regression::fit(
                    history,
                    width,
                    FAMILY,
                    &Vec::from_iter(cases),
                    rows.progress,
                )
            };
            let fits: Vec<Regression> = (0..FOLDS)
                .into_par_iter()
                .map(without)
                .collect::<Result<_, _>>()?;
            let known = history.width_before(0);
            let odds = |linear: f32| linear.clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS).exp();
            let by_row = folds.iter().enumerate();
            Ok(Fitted {
                odds: by_row
                    .map(|(row, &fold)| odds(fits[usize::from(fold)].linear(row, known)))
                    .collect(),
                ratios: fits
                    .iter()
                    .map(|fit| fit.coefficients.iter().copied().map(odds).collect())
                    .collect(),
            })
        };
        let path = |action: u32| {
            let mut path = Path {
                share: 1.0,
                ..Path::default()
            };
            for (number, (dose, counts)) in doses.iter().zip(&counts).enumerate() {
                let (level, mut levels) = (dose.level(action), 0..dose.levels);
                let earlier =
                    (0..number).filter_map(|other| history.now[other][doses[other].level(action)]);
                let own = halvings
                    .iter()
                    .enumerate()
                    .filter(|(_, halving)| halving.dose == number);
                for (place, Halving { lower, upper, .. }) in own {
                    if let Some(half) = [lower, upper]
                        .into_iter()
                        .find(|half| half.contains(&level))
                    {
                        path.turns
                            .push((place, half == upper, earlier.clone().collect()));
                        levels = half.clone();
                    }
                }
                path.share *=
                    counts[level] as f64 / counts[levels].iter().sum::<usize>().max(1) as f64;
            }
            path
        };
        let fitted: Vec<Fitted> = halvings.par_iter().map(fit).collect::<Result<_, Error>>()?;
        let of_row = |row: usize| fitted.iter().map(move |it| it.odds[row]);
        Ok(Self {
            odds: (0..folds.len()).flat_map(of_row).collect(),
            ratios: fitted.into_iter().map(|it| it.ratios).collect(),
            paths: (0..log.actions().len() as u32).map(path).collect(),
            folds,
        })
    }

    /// The chance that the clinicians would take `action` at a row.
    pub fn chance(&self, row: usize, action: u32) -> f64 {
        let Path { turns, share } = &self.paths[action as usize];
        let mut chance = *share;
        for (halving, is_upper, earlier) in turns {
            let mut odds = f64::from(self.odds[row * self.ratios.len() + halving]);
            for &column in earlier {
                odds *= f64::from(self.ratios[*halving][usize::from(self.folds[row])][column]);
            }
            chance *= if *is_upper { odds } else { 1.0 } / (1.0 + odds);
        }
        chance
    }
}

/// The halvings of one dose whose levels have these `counts`. Each comes before those of its halves.
fn halvings(dose: usize, counts: &[usize]) -> Vec<Halving> {
    let mut below = vec![0];
    counts
        .iter()
        .for_each(|count| below.push(below[below.len() - 1] + count));
    let least = LEAST_SHARE * below[counts.len()] as f64;
    let (mut found, mut open) = (Vec::new(), Vec::from_iter(std::iter::once(0..counts.len())));
    while let Some(Range { start, end }) = open.pop() {
        let smaller_half =
            |middle: &usize| (below[*middle] - below[start]).min(below[end] - below[*middle]);
        let middle = (start + 1..end)
            .max_by_key(smaller_half)
            .filter(|middle| smaller_half(middle) > 0);
        if let Some(middle) = middle.filter(|_| (below[end] - below[start]) as f64 >= least) {
            found.push(Halving {
                dose,
                lower: start..middle,
                upper: middle..end,
            });
            open.extend([start..middle, middle..end]);
        }
    }
    found
}
