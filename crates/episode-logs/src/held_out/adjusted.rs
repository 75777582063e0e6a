//! One policy's held-out survival, adjusted for the features, and what shows the adjustment.

use mdp_core::Outcome;

use super::gain::{Behaviour, Ratios, Request};
use super::results::Balance;
use super::scores::Scores;
use super::sensitivity::Exposure;
use crate::Error;
use crate::adjustment::{Adjustment, Choices, History, Returns, Total};
use crate::rule::Rule;
use crate::sample::Sampler;

/// The clinicians almost never take an action whose chance is under this.
pub const RARE: f64 = 0.02;

/// The regressions for survival and for death.
pub(super) struct Regressions {
    pub choices: Option<Choices>,
    pub history: History,
    survival: Returns,
    death: Returns,
}

impl Regressions {
    /// `None` if the log has no features.
    pub fn new(
        sampler: &Sampler,
        horizon: Option<usize>,
        seed: u64,
    ) -> Result<Option<Self>, Error> {
        let Some(cohort) = sampler
            .cohort
            .filter(|cohort| !cohort.features().is_empty())
        else {
            return Ok(None);
        };
        let adjustment =
            Adjustment::new(sampler.log(), Some(cohort), horizon, seed, sampler.progress)?;
        let returns = |outcome| adjustment.returns(&Total::chance_of(outcome, sampler.log()));
        let survival = returns(Outcome::Survival)?;
        let death = match horizon {
            Some(_) => returns(Outcome::Death)?,
            None => survival.complement(),
        };
        let (choices, history) = adjustment.finish();
        Ok(Some(Self {
            choices,
            history,
            survival,
            death,
        }))
    }

    /// Replaces the `scores` of some stays, which rest on their states alone, by their gains over the
    /// clinicians. `trapped` is the chance that the policy parks a patient in each state, who then has
    /// neither outcome.
    pub fn adjust(
        &self,
        scores: &mut Scores,
        stays: impl Iterator<Item = usize>,
        behaviour: &Behaviour,
        (rule, ratios, trapped): (&Rule, &Ratios, &[f64]),
    ) {
        let history = &self.history;
        let mut sums = Sums {
            balance: vec![[0.0; 3]; 1 + history.coordinates.len()],
            ..Sums::default()
        };
        let [survival_lost, death_lost] =
            [&self.survival, &self.death].map(|returns| behaviour.prospects(trapped, returns));
        let parked: f64 = trapped.iter().sum();
        (scores.death, scores.exposure) = (0.0, Exposure::default());
        for (stay, score) in stays.zip(&mut scores.by_stay) {
            let (mut survival, mut death) = (0.0, 0.0);
            let weight = behaviour.requests(rule, ratios, stay, |request| {
                let (row, contrast) = (request.row, request.contrast());
                survival += contrast * f64::from(self.survival[row].advantage);
                death += contrast * f64::from(self.death[row].advantage);
                let exposed = request.steps * request.followed() * (1.0 - request.chance);
                scores
                    .exposure
                    .add(f64::from(self.survival[row].expected), exposed);
                sums.add(request, history);
            });
            if parked > 0.0 {
                (survival, death) = (survival - survival_lost(stay), death - death_lost(stay));
            }
            sums.steps += weight;
            (score.score, score.weight) = (survival, weight + parked);
            scores.death += death;
        }
        scores.unsupported += ratios.uncovered * scores.by_stay.len() as f64;
        scores.adjusted = Some(sums);
    }
}

/// Sums over the rows that stand for a policy's steps.
#[derive(Debug, Clone, Default)]
pub(super) struct Sums {
    pub steps: f64,
    /// Those at which it asks for what the clinicians almost never do for such a patient.
    pub rare: f64,
    /// Those at which the score leaves the choice to the clinicians.
    pub deferred: f64,
    /// For the intercept and each coordinate: its sum over the rows where the policy asks for an action,
    /// and over those that got it, weighted by their state and by their history.
    balance: Vec<[f64; 3]>,
}

impl Sums {
    fn add(&mut self, request: &Request, history: &History) {
        let steps = request.steps;
        self.rare += if request.chance < RARE { steps } else { 0.0 };
        self.deferred += steps * (1.0 - request.followed());
        let by_state = if request.is_taken {
            steps / request.share
        } else {
            0.0
        };
        let by_history = steps + request.contrast();
        for (sums, &x) in self.balance.iter_mut().zip(history.row(request.row)) {
            let x = f64::from(x);
            *sums = [
                sums[0] + steps * x,
                sums[1] + by_state * x,
                sums[2] + by_history * x,
            ];
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.steps += other.steps;
        self.rare += other.rare;
        self.deferred += other.deferred;
        self.balance.resize(other.balance.len(), [0.0; 3]);
        for (sums, more) in self.balance.iter_mut().zip(&other.balance) {
            *sums = std::array::from_fn(|i| sums[i] + more[i]);
        }
    }

    /// The steps at which the policy asks for an action of its own.
    pub fn requests(&self) -> f64 {
        self.balance[0][0]
    }

    /// Each feature's standardised differences. A factor has the largest of its levels'.
    pub fn balance(&self, coordinates: &[(String, f64)]) -> Vec<Balance> {
        let (weights, mut found) = (self.balance[0], Vec::<Balance>::new());
        if weights.contains(&0.0) {
            return found;
        }
        for ((feature, spread), sums) in coordinates.iter().zip(&self.balance[1..]) {
            let [before, after] =
                [1, 2].map(|i| ((sums[i] / weights[i] - sums[0] / weights[0]) / spread).abs());
            match found.last_mut().filter(|last| last.feature == *feature) {
                Some(last) => {
                    (last.before, last.after) = (last.before.max(before), last.after.max(after))
                }
                None => found.push(Balance {
                    feature: feature.clone(),
                    before,
                    after,
                }),
            }
        }
        found
    }
}
