//! Rewards that are paid once, after a patient's last decision.

use std::collections::BTreeMap;

use super::cells::{StageCells, signed_column};
use super::deaths::Deaths;
use super::follow_up::{Status, Times};
use super::trajectories::{Ending, Trajectories};
use crate::{Error, Patients, Plan, RewardSource};

/// One final reward of one outcome.
struct FinalReward<'a> {
    name: &'a str,
    outcome: usize,
    /// By patient, with its sign, and NaN where it is not known.
    values: Vec<f64>,
    /// The place of the follow-up that defines it.
    follow_up: Option<usize>,
}

pub(crate) struct FinalRewards<'a> {
    rewards: Vec<FinalReward<'a>>,
    /// By patient and outcome, what the dead count at the stages that they did not live to reach.
    after_death: BTreeMap<(usize, usize), f64>,
    pub(crate) times: Vec<Times<'a>>,
    /// By outcome, the place of the time whose censoring leaves it unknown.
    pub(super) censored_by: Vec<Option<usize>>,
    pub(super) deaths: &'a Deaths,
}

impl<'a> FinalRewards<'a> {
    pub(super) fn read(
        plan: &'a Plan,
        patients: &Patients,
        cells: &[StageCells],
        times: Vec<Times<'a>>,
        deaths: &'a Deaths,
    ) -> Result<Self, Error> {
        let mut rewards: Vec<FinalReward> = Vec::new();
        let mut censored_by =
            Vec::from_iter((0..plan.outcomes.len()).map(|k| deaths.censored_by(k)));
        for (outcome, reward) in
            (0..plan.outcomes.len()).flat_map(|k| plan.rewards_of(k).map(move |r| (k, r)))
        {
            let is_new = |name: &&str| {
                !rewards
                    .iter()
                    .any(|old| (old.name, old.outcome) == (name, outcome))
            };
            let Some(name) = reward
                .column()
                .filter(|name| plan.is_final(name))
                .filter(is_new)
            else {
                continue;
            };
            let follow_up = plan.follow_up_of(name);
            let values = match follow_up {
                Some(place) if *censored_by[outcome].get_or_insert(place) != place => {
                    return Err(Error::TwoCensorings(plan.measure(outcome)));
                }
                Some(place) => {
                    Vec::from_iter(times[place].reward(name).iter().map(|x| reward.sign() * x))
                }
                None => {
                    let if_dead = |i| reward.sign() * deaths.fill(i, cells.len(), outcome);
                    on_last_rows(reward, patients, cells, if_dead)?
                }
            };
            rewards.push(FinalReward {
                name,
                outcome,
                values,
                follow_up,
            });
        }
        Ok(Self {
            rewards,
            after_death: BTreeMap::new(),
            times,
            censored_by,
            deaths,
        })
    }

    /// Pays the dead what their outcomes count at the stages that they did not live to reach.
    pub(super) fn add_after_death(&mut self, cells: &[StageCells], trajectories: &Trajectories) {
        for outcome in self.deaths.valued() {
            for (patient, trajectory) in trajectories.patients.iter().enumerate() {
                if let Ending::Finished(end) = trajectory.ending {
                    let unreached = cells[end.into()..].iter();
                    let rewards = unreached.map(|cells| cells.rewards.get(patient, outcome));
                    let sum = rewards.filter(|reward| !reward.is_nan()).sum();
                    self.after_death.insert((patient, outcome), sum);
                }
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rewards.is_empty() && self.after_death.is_empty()
    }

    pub(super) fn get(&self, patient: usize, outcome: usize) -> f64 {
        let own = self.rewards.iter().filter(|it| it.outcome == outcome);
        let after_death = self.after_death.get(&(patient, outcome));
        own.fold(0.0, |sum, reward| sum + reward.values[patient]) + after_death.unwrap_or(&0.0)
    }

    /// A patient's status on all their times together.
    pub(super) fn status(&self, patient: usize) -> Status {
        Times::together(&self.times, patient).0
    }

    /// The outcome and the column of each empty cell. Censoring leaves no cell empty.
    pub(super) fn empty(&self, patient: usize) -> impl Iterator<Item = (usize, &'a str)> {
        let unknown = self
            .rewards
            .iter()
            .filter(move |reward| reward.values[patient].is_nan());
        unknown.filter_map(
            move |reward| match reward.follow_up.map(|it| &self.times[it]) {
                Some(times) => (times.status[patient] == Status::Unknown)
                    .then(|| (reward.outcome, times.empty_column(patient))),
                None => Some((reward.outcome, reward.name)),
            },
        )
    }
}

/// Each patient's cell on the row of their last action, unless a row after that has a value.
fn on_last_rows(
    reward: &RewardSource,
    patients: &Patients,
    cells: &[StageCells],
    if_dead: impl Fn(usize) -> f64,
) -> Result<Vec<f64>, Error> {
    let mut values = vec![f64::NAN; patients.ids().len()];
    for (stage, cells) in cells.iter().enumerate() {
        let Some((_, numbers, sign)) = signed_column(reward, patients, stage)? else {
            continue;
        };
        for (patient, (value, number)) in values.iter_mut().zip(numbers).enumerate() {
            if cells.has_action(patient) || !number.is_nan() {
                *value = sign * number;
            }
        }
    }
    for (patient, value) in values
        .iter_mut()
        .enumerate()
        .filter(|(_, value)| value.is_nan())
    {
        *value = if_dead(patient);
    }
    Ok(values)
}
