//! A policy's gain over the clinicians, scored from each row's history.
//!
//! With `ρ(s)` the policy's visits to a state over the clinicians', `b` their chance of the policy's
//! action at this row, and `A` the row's advantage, a held-out stay scores
//!
//! ```text
//! Σ_t ρ(s_t) · (1[a_t = π(s_t)] − b) / max(b, ε) · A_t
//! ```
//!
//! By the performance difference lemma (Kakade and Langford, 2002) its mean is the gain. If no action
//! does anything, the middle factor has mean 0 whatever the states are. Where `b` is under the floor
//! `ε`, the score is that of a policy which takes its action with chance `b / ε`, and otherwise does as
//! the clinicians did.

use mdp_core::{PairId, StateId};

use crate::adjustment::{Choices, Returns};
use crate::estimate::Fit;
use crate::log::Log;
use crate::rule::Rule;
use crate::sample::Sample;

/// `ε`, as a share of the action's chance in its state. So no row weighs over five times what it
/// would by its state alone.
const FLOOR: f64 = 0.2;
/// The precision of the prior on the log-odds by which a pair's chances are recalibrated.
const PRECISION: f64 = 4.0;
/// Under a horizon, the most that a row stands for. The visits beyond that cannot be followed.
const MOST_RATIO: f64 = 20.0;

/// `ρ`, by step and live state. Without a horizon, one list serves every step.
pub(super) struct Ratios {
    by_step: Vec<Vec<f64>>,
    is_stationary: bool,
    /// The share of the policy's visits that no row stands for.
    pub uncovered: f64,
}

impl Ratios {
    /// From a policy's expected visits in a whole stay.
    pub fn stationary(fit: &Fit, visits: &[f64]) -> Self {
        let ratio = |(state, visits)| match fit.rows_in(state) {
            0.0 => 0.0,
            rows => visits / rows,
        };
        let ratios = fit.model.mdp.live_states().zip(visits).map(ratio);
        Self {
            by_step: vec![ratios.collect()],
            is_stationary: true,
            uncovered: 0.0,
        }
    }

    /// From its visits at each step, and the chance that a stay is not censored before that step.
    pub fn by_step(fit: &Fit, visits: &[Vec<f64>], observed: &[f64]) -> Self {
        let (clinicians, mut logged) = (
            Rule::Stationary(fit.logged_policy()),
            fit.model.start.chances().to_vec(),
        );
        let (mut by_step, mut all, mut covered) = (Vec::new(), f64::MIN_POSITIVE, 0.0);
        for (step, (visits, share)) in visits.iter().zip(observed).enumerate() {
            let ratio = |(&visits, &logged): (&f64, &f64)| {
                let rows = if step < fit.longest_stay {
                    share * logged
                } else {
                    0.0
                };
                let ratio = if rows > 0.0 {
                    (visits / rows).min(MOST_RATIO)
                } else {
                    0.0
                };
                (all, covered) = (all + visits, covered + ratio * rows);
                ratio
            };
            by_step.push(visits.iter().zip(&logged).map(ratio).collect());
            logged = clinicians.advance(&fit.model.mdp, step, &logged);
        }
        Self {
            by_step,
            is_stationary: false,
            uncovered: (1.0 - covered / all).max(0.0),
        }
    }

    fn at(&self, step: usize, state: StateId) -> f64 {
        let ratios = self.by_step.get(if self.is_stationary { 0 } else { step });
        ratios.map_or(0.0, |ratios| ratios[state.index()])
    }
}

/// One action that a policy asks for at one held-out row.
pub(super) struct Request {
    pub row: usize,
    /// The number of the policy's steps that it stands for: `ρ` times the policy's chance of the action.
    pub steps: f64,
    pub is_taken: bool,
    /// The clinicians' chance of it, given the row's history.
    pub chance: f64,
    /// The same given only its state.
    pub share: f64,
}

impl Request {
    /// The share of it that the score follows.
    pub fn followed(&self) -> f64 {
        (self.chance / (FLOOR * self.share)).min(1.0)
    }

    /// What the row's advantage is multiplied by.
    pub fn contrast(&self) -> f64 {
        self.steps * (f64::from(self.is_taken) - self.chance) / self.chance.max(FLOOR * self.share)
    }
}

/// The clinicians' chances in the states of one fold.
pub(super) struct Behaviour<'a> {
    log: &'a Log,
    fit: &'a Fit,
    choices: Option<&'a Choices>,
    /// By live state: its training rows.
    rows: Vec<Vec<u32>>,
    /// By live state: each pair that some policy takes, its action, and the odds ratio that makes the
    /// regression's chances add up to the training rows that took it. The regression may have missed
    /// something that the states show.
    pairs: Vec<Vec<(PairId, u32, f64)>>,
}

impl<'a> Behaviour<'a> {
    pub fn new<'r>(
        training: &Sample<'a>,
        choices: Option<&'a Choices>,
        rules: impl Iterator<Item = &'r Rule> + Clone,
    ) -> Self {
        let (log, fit) = (training.log, training.fit);
        let mut rows = vec![Vec::new(); fit.model.mdp.live_count()];
        for stay in log
            .stays_by_patient()
            .into_iter()
            .filter(|&stay| training.copies[log.patient(stay)] > 0)
        {
            for row in log.decisions(stay) {
                if let Some(state) = fit.ids[log.visits[row].state as usize] {
                    rows[state.index()].push(row as u32);
                }
            }
        }
        let of_state = |(state, rows): (StateId, &Vec<u32>)| {
            let taken = fit
                .model
                .mdp
                .pairs(state)
                .filter(|&pair| rules.clone().any(|rule| rule.takes(state, pair)));
            let calibrated = |pair: PairId| {
                let action = fit.actions[pair.index()]?;
                Some((
                    pair,
                    action,
                    choices.map_or(1.0, |choices| odds_ratio(log, choices, rows, action)),
                ))
            };
            taken.filter_map(calibrated).collect()
        };
        let pairs = fit
            .model
            .mdp
            .live_states()
            .zip(&rows)
            .map(of_state)
            .collect();
        Self {
            log,
            fit,
            choices,
            rows,
            pairs,
        }
    }

    /// Calls `each` with all that a policy asks for in one stay. Returns the sum of its rows' weights.
    pub fn requests(
        &self,
        rule: &Rule,
        ratios: &Ratios,
        stay: usize,
        mut each: impl FnMut(&Request),
    ) -> f64 {
        let mut weight = 0.0;
        for (step, row, state) in self.visits(stay) {
            let ratio = ratios.at(step, state);
            if ratio == 0.0 {
                continue;
            }
            weight += ratio;
            for &(pair, action, odds_ratio) in &self.pairs[state.index()] {
                let steps = ratio * rule.chance(step, state, pair);
                if steps > 0.0 {
                    let share = self.fit.rows_per_stay[pair.index()] / self.fit.rows_in(state);
                    let chance = self.choices.map_or(share, |choices| {
                        times_odds(choices.chance(row, action), odds_ratio)
                    });
                    let request = Request {
                        row,
                        steps,
                        is_taken: self.log.visits[row].action == action,
                        chance,
                        share,
                    };
                    weight += request.contrast();
                    each(&request);
                }
            }
        }
        weight
    }

    /// Scores stays by what the clinicians get from patients who are in each state with these `chances`:
    /// the mean return of the state's training rows, corrected by the stay's own.
    pub fn prospects<'s>(
        &'s self,
        chances: &[f64],
        returns: &'s Returns,
    ) -> impl Fn(usize) -> f64 + use<'s, 'a> {
        let observed = |row: usize| f64::from(returns[row].observed);
        let mean = |(rows, &chance): (&Vec<u32>, &f64)| match chance > 0.0 && !rows.is_empty() {
            true => rows.iter().map(|&row| observed(row as usize)).sum::<f64>() / rows.len() as f64,
            false => 0.0,
        };
        let means: Vec<f64> = self.rows.iter().zip(chances).map(mean).collect();
        let expected: f64 = means
            .iter()
            .zip(chances)
            .map(|(mean, chance)| mean * chance)
            .sum();
        let ratios = Ratios::stationary(self.fit, chances);
        move |stay| {
            let surprise = |(_, row, state): (_, _, StateId)| {
                ratios.at(0, state) * (observed(row) - means[state.index()])
            };
            expected + self.visits(stay).map(surprise).sum::<f64>()
        }
    }

    /// A stay's decisions in the states that the training folds know: their step, row and state.
    fn visits(&self, stay: usize) -> impl Iterator<Item = (usize, usize, StateId)> {
        let rows = self.log.decisions(stay).enumerate();
        rows.filter_map(|(step, row)| {
            Some((
                step,
                row,
                self.fit.ids[self.log.visits[row].state as usize]?,
            ))
        })
    }
}

fn times_odds(chance: f64, ratio: f64) -> f64 {
    chance * ratio / (1.0 + chance * (ratio - 1.0))
}

/// The intercept of a logistic regression of taking `action` at some rows, with the regression's log-odds as offsets.
fn odds_ratio(log: &Log, choices: &Choices, rows: &[u32], action: u32) -> f64 {
    let chances = Vec::from_iter(rows.iter().map(|&row| choices.chance(row as usize, action)));
    let taken = rows
        .iter()
        .filter(|&&row| log.visits[row as usize].action == action)
        .count() as f64;
    let mut intercept: f64 = 0.0;
    for _ in 0..20 {
        let (ratio, mut slope, mut curvature) =
            (intercept.exp(), taken - PRECISION * intercept, PRECISION);
        for chance in chances.iter().map(|&chance| times_odds(chance, ratio)) {
            (slope, curvature) = (slope - chance, curvature + chance * (1.0 - chance));
        }
        intercept += (slope / curvature).clamp(-1.0, 1.0);
        if (slope / curvature).abs() < 0.05 {
            break;
        }
    }
    intercept.exp()
}
