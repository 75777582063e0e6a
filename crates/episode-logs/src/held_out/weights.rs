//! The marginalised importance weights: a policy's visits to a state over the log's.

use mdp_core::StateId;

use crate::estimate::Fit;
use crate::log::Log;
use crate::rule::Rule;

/// Under a horizon, the rows at one step stand for the policy's visits at that step, up to this weight.
/// That much needs no assumption that transitions are the same at all steps.
const MOST_CONCURRENT: f64 = 2.0;

/// By stage and live state. A stage is a step under a horizon, and otherwise the whole stay.
pub(super) struct Weights {
    /// The weight of a row at the stage's own step.
    concurrent: Vec<Vec<f64>>,
    /// The weight of every row, for the visits that those cannot stand for.
    pooled: Vec<Vec<f64>>,
}

impl Weights {
    /// `observed` is empty unless there is a horizon, and then is from [`chance_of_being_observed`].
    pub fn new(fit: &Fit, visits: &[Vec<f64>], observed: &[f64]) -> Self {
        let mdp = &fit.model.mdp;
        let rows: Vec<f64> = mdp.live_states().map(|state| fit.rows_in(state)).collect();
        let clinicians = Rule::Stationary(fit.logged_policy());
        let mut logged = fit.model.start.chances().to_vec();
        let (mut concurrent, mut pooled) = (Vec::new(), Vec::new());
        for (step, visits) in visits.iter().enumerate() {
            let share = observed.get(step).copied().unwrap_or(0.0);
            let split = |((&visits, &logged), &rows): ((&f64, &f64), &f64)| {
                let covered = visits.min(MOST_CONCURRENT * share * logged);
                (
                    ratio(covered, share * logged),
                    ratio(visits - covered, rows),
                )
            };
            let (now, always) = visits.iter().zip(&logged).zip(&rows).map(split).unzip();
            concurrent.push(now);
            pooled.push(always);
            if share > 0.0 {
                logged = clinicians.advance(mdp, step, &logged);
            }
        }
        Self { concurrent, pooled }
    }

    pub fn stages(&self) -> usize {
        self.pooled.len()
    }

    /// The weight that a row in `state` at `step` has in a stage, whatever its action.
    pub fn of(&self, stage: usize, state: StateId, step: usize) -> f64 {
        let concurrent = if stage == step {
            self.concurrent[stage][state.index()]
        } else {
            0.0
        };
        concurrent + self.pooled[stage][state.index()]
    }
}

fn ratio(visits: f64, rows: f64) -> f64 {
    if rows > 0.0 { visits / rows } else { 0.0 }
}

/// For each step before `horizon`, the Kaplan–Meier chance that a stay which lasts to that step has not
/// been censored before it.
pub(super) fn chance_of_being_observed(log: &Log, horizon: usize) -> Vec<f64> {
    let (mut ending, mut censored) = (vec![0.0; horizon + 1], vec![0.0; horizon + 1]);
    for stay in 0..log.stay_count() {
        let length = log.decisions(stay).len().min(horizon);
        ending[length] += 1.0;
        censored[length] += f64::from(log.outcome(stay).is_none());
    }
    let (mut going_on, mut chance) = (log.stay_count() as f64, 1.0);
    let at_step = |(ending, censored): (&f64, &f64)| {
        going_on -= ending;
        chance *= 1.0 - ratio(*censored, censored + going_on);
        chance
    };
    ending
        .iter()
        .zip(&censored)
        .take(horizon)
        .map(at_step)
        .collect()
}
