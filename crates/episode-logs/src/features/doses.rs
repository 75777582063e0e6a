//! Doses to actions. Each dose has a level, and an action is one level of each.

use mdp_core::Names;
use serde::Serialize;

use super::columns::Dose;
use super::disclosure::pooled;
use crate::log::Visit;

/// How one dose is cut into levels. Level 0 is none, and level `i` is above cut point `i − 1` and at
/// most cut point `i`, counted from 1.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DoseLevels {
    /// The dose's name.
    pub name: String,
    /// Positive, and ascending.
    pub cut_points: Vec<f64>,
}

impl DoseLevels {
    /// The levels that these cut points give.
    pub fn new(name: String, cut_points: Vec<f64>) -> Self {
        Self { name, cut_points }
    }

    /// The given cut points, or else the quartiles of the positive doses in `rows`. Ties, or few
    /// patients, leave fewer than three. `patients` has the patient of each of the log's rows.
    pub(crate) fn learn(dose: &Dose, rows: &[u32], patients: &[u32]) -> Self {
        let quartiles = || {
            let amounts = rows
                .iter()
                .map(|&row| (dose.amounts[row as usize], patients[row as usize]));
            let given = pooled(amounts.filter(|&(amount, _)| amount > 0.0).collect());
            let quartile =
                |quarters: usize| given.get((quarters * given.len()).div_ceil(4).checked_sub(1)?);
            let below_the_largest = (1..4)
                .filter_map(quartile)
                .filter(|&cut| Some(cut) < given.last());
            let mut cuts: Vec<f64> = below_the_largest.copied().collect();
            cuts.dedup();
            cuts
        };
        Self::new(
            dose.name.clone(),
            dose.cut_points.clone().unwrap_or_else(quartiles),
        )
    }

    /// What each level is called, such as `0`, `0–0.08`, `0.08–0.22` and `>0.22`.
    pub fn labels(&self) -> Vec<String> {
        let rounded = |decimals: usize| -> Vec<f64> {
            let round = |&cut: &f64| format!("{cut:.decimals$e}").parse().unwrap_or(cut);
            self.cut_points.iter().map(round).collect()
        };
        let shortest = (3..17)
            .map(rounded)
            .find(|cuts| cuts.is_sorted_by(|a, b| a < b));
        let ends = [
            vec![0.0],
            shortest.unwrap_or_else(|| self.cut_points.clone()),
        ]
        .concat();
        let between = ends
            .windows(2)
            .map(|ends| format!("{}–{}", ends[0], ends[1]));
        let highest = format!(">{}", ends[ends.len() - 1]);
        ["0".to_owned()]
            .into_iter()
            .chain(between)
            .chain([highest])
            .collect()
    }

    /// The number of levels.
    pub fn count(&self) -> usize {
        self.cut_points.len() + 2
    }

    pub(crate) fn of(&self, amount: f64) -> usize {
        if amount > 0.0 {
            1 + self.cut_points.partition_point(|&cut| cut < amount)
        } else {
            0
        }
    }
}

/// The action that gives these amounts. The last dose's level varies fastest.
pub(super) fn action(doses: &[DoseLevels], amounts: impl Iterator<Item = f64>) -> u32 {
    let digits = doses.iter().zip(amounts);
    digits.fold(0, |action, (dose, amount)| {
        action * dose.count() + dose.of(amount)
    }) as u32
}

/// The name of each action, such as `input 0, vaso 0.08–0.22`.
pub(super) fn action_names(doses: &[DoseLevels]) -> Names {
    let mut actions: Vec<Vec<String>> = vec![Vec::new()];
    for dose in doses {
        let parts: Vec<String> = dose
            .labels()
            .iter()
            .map(|label| format!("{} {label}", dose.name))
            .collect();
        let extended = |earlier: &Vec<String>| {
            parts
                .iter()
                .map(|part| [&earlier[..], std::slice::from_ref(part)].concat())
                .collect::<Vec<_>>()
        };
        actions = actions.iter().flat_map(extended).collect();
    }
    actions.iter().map(|parts| parts.join(", ")).collect()
}

/// One of the choices that make up an action: a dose's level or, without doses, the action itself.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Component {
    pub levels: usize,
    /// The actions that lie between one of its levels and the next.
    stride: usize,
}

impl Component {
    /// Those of the `doses`, or else the one of a log's own `actions`.
    pub fn all(doses: &[DoseLevels], actions: usize) -> Vec<Self> {
        if doses.is_empty() {
            return vec![Self {
                levels: actions.max(1),
                stride: 1,
            }];
        }
        let component = |(place, dose): (usize, &DoseLevels)| Self {
            levels: dose.count(),
            stride: doses[place + 1..].iter().map(DoseLevels::count).product(),
        };
        doses.iter().enumerate().map(component).collect()
    }

    pub fn level(self, action: u32) -> usize {
        action as usize / self.stride % self.levels
    }

    /// How many of some rows' actions have each level.
    pub fn count(self, actions: impl Iterator<Item = u32>) -> Vec<usize> {
        let mut counts = vec![0; self.levels];
        for action in actions.filter(|&action| action != Visit::NO_ACTION) {
            counts[self.level(action)] += 1;
        }
        counts
    }

    /// The levels that have any of `counts`, the commonest first.
    pub fn commonest(self, counts: &[usize]) -> Vec<usize> {
        let mut levels = Vec::from_iter((0..self.levels).filter(|&level| counts[level] > 0));
        levels.sort_by_key(|&level| std::cmp::Reverse(counts[level]));
        levels
    }
}
