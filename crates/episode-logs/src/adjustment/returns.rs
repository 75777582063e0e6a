//! `m(h)`: what the rest of a stay is expected to bring, and what each action seemed to add to it.
//!
//! With `δ_t = r_t + γ·m(h_t+1) − m(h_t)`, a row's advantage is `Σ_k (γλ)^k·δ_t+k` (Schulman et al.,
//! 2016). At λ = 1 it needs nothing of `m`, and is noisy. At λ = 0 it believes all that `m` says of
//! the next row, such as that a pressure which a drug has raised is a good sign.

use mdp_core::Outcome;
use rayon::prelude::*;
use sparse_rewards::Payments;

use super::Rows;
use super::history::Term;
use super::regression::{Case, Family, Regression};
use crate::log::Log;
use crate::{Error, FOLDS};

const LAMBDA: f32 = 0.8;
/// The most times that censored stays are completed by the regression, which is then fitted again.
const MOST_ROUNDS: usize = 30;
/// That ends when it moves the mean response by less than this, on the regression's scale.
const SETTLED: f64 = 3e-4;

/// A sum of rewards over a stay.
pub(crate) struct Total {
    /// By row.
    rewards: Vec<f32>,
    discount: f32,
    /// Whether it is 0 or 1.
    is_chance: bool,
}

impl Total {
    /// Whether the stay ends in this outcome.
    pub fn chance_of(outcome: Outcome, log: &Log) -> Self {
        let mut rewards = vec![0.0; log.visits.len()];
        for stay in (0..log.stay_count()).filter(|&stay| log.outcome(stay) == Some(outcome)) {
            rewards[log.rows(stay).end - 1] = 1.0;
        }
        Self {
            rewards,
            discount: 1.0,
            is_chance: true,
        }
    }

    /// The discounted total of a named reward.
    pub fn of(payments: &Payments, discount: f64, log: &Log) -> Self {
        let column = log
            .rewards()
            .iter()
            .find(|(name, _)| Some(name) == payments.column.as_ref());
        let mut rewards = vec![0.0; log.visits.len()];
        for stay in 0..log.stay_count() {
            for row in log.decisions(stay) {
                let outcome = log.outcome(stay).filter(|_| row + 1 == log.rows(stay).end);
                let own = column.filter(|_| outcome.is_none() || payments.column_pays_outcomes);
                let fixed = match outcome {
                    Some(Outcome::Survival) => payments.survival,
                    Some(Outcome::Death) => payments.death,
                    Some(Outcome::Other) | None => payments.step,
                };
                rewards[row] = (fixed + own.map_or(0.0, |(_, by_row)| by_row[row])) as f32;
            }
        }
        Self {
            rewards,
            discount: discount as f32,
            is_chance: false,
        }
    }
}

/// One total at each row. A row beyond the horizon has zeros.
pub(crate) struct Returns(Vec<Return>);

/// One total at one row.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Return {
    /// `m(h)`.
    pub expected: f32,
    /// What the rest of the stay brought. `m` completes a censored one.
    pub observed: f32,
    pub advantage: f32,
}

impl std::ops::Index<usize> for Returns {
    type Output = Return;

    fn index(&self, row: usize) -> &Return {
        &self.0[row]
    }
}

impl Returns {
    pub(super) fn new(rows: &Rows, total: &Total) -> Result<Self, Error> {
        let fit = |fold| Fitted::new(rows, total, fold);
        let fits: Vec<Fitted> = (0..FOLDS)
            .into_par_iter()
            .map(fit)
            .collect::<Result<_, Error>>()?;
        let mut returns = vec![Return::default(); total.rewards.len()];
        for (fitted, stays) in fits.iter().zip(&rows.folds) {
            for &stay in stays {
                let end = unfinished(rows, stay).map_or(0.0, |row| fitted.predict(row));
                let mut next = Return {
                    expected: end,
                    observed: end,
                    advantage: 0.0,
                };
                returns[rows.log.rows(stay).end - 1] = next;
                for row in rows.decisions(stay).rev() {
                    let (reward, expected) = (total.rewards[row], fitted.predict(row));
                    next = Return {
                        expected,
                        observed: reward + total.discount * next.observed,
                        advantage: reward
                            + total.discount * (next.expected + LAMBDA * next.advantage)
                            - expected,
                    };
                    returns[row] = next;
                }
            }
        }
        Ok(Self(returns))
    }

    /// Those of death, if these are of survival and every stay ends in one of the two.
    pub fn complement(&self) -> Self {
        let turned = |own: &Return| Return {
            expected: 1.0 - own.expected,
            observed: 1.0 - own.observed,
            advantage: -own.advantage,
        };
        Self(self.0.iter().map(turned).collect())
    }
}

/// The last row of a stay that was censored within the horizon. Its prospects stand for those that follow.
fn unfinished(rows: &Rows, stay: usize) -> Option<usize> {
    let log = rows.log;
    (log.outcome(stay).is_none() && log.decisions(stay).len() < rows.horizon)
        .then(|| log.rows(stay).end - 1)
}

/// The regression that leaves out one fold. An amount is standardised for it.
struct Fitted<'a> {
    regression: Regression<'a>,
    centre: f32,
    spread: f32,
}

impl<'a> Fitted<'a> {
    fn new(rows: &'a Rows, total: &Total, fold: usize) -> Result<Self, Error> {
        let cases = |end: &dyn Fn(usize) -> Option<f32>| {
            let mut cases: Vec<Case> = Vec::new();
            for stay in rows.training(fold) {
                let Some(mut observed) = unfinished(rows, stay).map_or(Some(0.0), end) else {
                    continue;
                };
                for row in rows.decisions(stay).rev() {
                    observed = total.rewards[row] + total.discount * observed;
                    cases.push((row as u32, observed));
                }
            }
            cases
        };
        let mean = |cases: &[Case], of: &dyn Fn(f64) -> f64| {
            cases
                .iter()
                .map(|&(_, response)| of(f64::from(response)))
                .sum::<f64>()
                / cases.len().max(1) as f64
        };
        let finished = cases(&|_| None);
        let (mut centre, mut spread) = (0.0, 1.0);
        if !total.is_chance {
            centre = mean(&finished, &|response| response);
            spread = mean(&finished, &|response| (response - centre).powi(2)).sqrt();
            spread = if spread > 0.0 {
                spread
            } else {
                centre.abs().max(1.0)
            };
        }
        let (centre, spread) = (centre as f32, spread as f32);
        let standardised = |cases: Vec<Case>| {
            Vec::from_iter(
                cases
                    .into_iter()
                    .map(|(row, response)| (row, (response - centre) / spread)),
            )
        };

        // The rows of a stay share its ending, so together they count as one case.
        let stays = rows.training(fold);
        let decisions: usize = stays.clone().map(|stay| rows.decisions(stay).len()).sum();
        let family = Family {
            is_chance: total.is_chance,
            weight: stays.clone().count() as f64 / decisions.max(1) as f64,
            // Shrinking these would leave `m` with a false effect of past actions, which no weight corrects.
            is_spared: |term| matches!(term, Term::Last(_) | Term::Past(_)),
        };
        let (history, mut known) = (&rows.history, standardised(finished));
        let regression = Regression::fit(
            history,
            history.width_before(0),
            family,
            &known,
            rows.progress,
        )?;
        let mut fitted = Self {
            regression,
            centre,
            spread,
        };
        for round in (0..MOST_ROUNDS)
            .take_while(|_| stays.clone().any(|stay| unfinished(rows, stay).is_some()))
        {
            let completed = standardised(cases(&|row| Some(fitted.predict(row))));
            let [before, after] =
                [&known, &completed].map(|cases| mean(cases, &|response| response));
            if round > 0 && (after - before).abs() < SETTLED {
                break;
            }
            fitted.regression.refit(&completed, rows.progress)?;
            known = completed;
        }
        Ok(fitted)
    }

    fn predict(&self, row: usize) -> f32 {
        self.centre + self.spread * self.regression.predict(row)
    }
}
