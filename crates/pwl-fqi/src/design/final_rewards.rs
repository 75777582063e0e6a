//! Rewards that are paid once, after a patient's last decision.

use super::cells::{StageCells, signed_column};
use super::deaths::Deaths;
use super::follow_up::{Status, Times};
use super::trajectories::{Ending, Trajectories, Trajectory};
use crate::{Error, Patients, Plan, RewardSource};

/// One final reward of one outcome.
struct FinalReward<'a> {
    name: &'a str,
    outcome: usize,
    /// By patient, with its sign, and NaN where it is not known.
    values: Vec<f64>,
    is_from_follow_up: bool,
}

pub(crate) struct FinalRewards<'a> {
    rewards: Vec<FinalReward<'a>>,
    pub(crate) times: Option<Times<'a>>,
    pub(super) deaths: &'a Deaths,
}

impl<'a> FinalRewards<'a> {
    pub(super) fn read(
        plan: &'a Plan,
        patients: &Patients,
        cells: &[StageCells],
        times: Option<Times<'a>>,
        deaths: &'a Deaths,
    ) -> Result<Self, Error> {
        let mut rewards: Vec<FinalReward> = Vec::new();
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
            let follow_up = times.as_ref().filter(|_| plan.follow_up_defines(name));
            let values = match follow_up {
                Some(times) => Vec::from_iter(times.reward(name).iter().map(|x| reward.sign() * x)),
                None => {
                    let if_dead = |i| reward.sign() * deaths.fill(i, cells.len(), outcome);
                    on_last_rows(reward, patients, cells, if_dead)?
                }
            };
            rewards.push(FinalReward {
                name,
                outcome,
                values,
                is_from_follow_up: follow_up.is_some(),
            });
        }
        Ok(Self {
            rewards,
            times,
            deaths,
        })
    }

    /// Pays the dead what their outcomes count at the stages that they did not live to reach.
    pub(super) fn add_after_death(&mut self, cells: &[StageCells], trajectories: &Trajectories) {
        for outcome in self.deaths.valued() {
            let unreached = |(patient, trajectory): (usize, &Trajectory)| {
                let Ending::Finished(end) = trajectory.ending else {
                    return 0.0;
                };
                let rewards = cells[end.into()..]
                    .iter()
                    .map(|cells| cells.rewards.get(patient, outcome));
                rewards.filter(|reward| !reward.is_nan()).sum()
            };
            self.rewards.push(FinalReward {
                name: "",
                outcome,
                values: trajectories
                    .patients
                    .iter()
                    .enumerate()
                    .map(unreached)
                    .collect(),
                is_from_follow_up: false,
            });
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rewards.is_empty()
    }

    pub(super) fn get(&self, patient: usize, outcome: usize) -> f64 {
        let own = self.rewards.iter().filter(|it| it.outcome == outcome);
        own.fold(0.0, |sum, reward| sum + reward.values[patient])
    }

    pub(super) fn status(&self, patient: usize) -> Option<Status> {
        self.times.as_ref().map(|times| times.status[patient])
    }

    /// Whether an outcome is unknown for a patient who is censored.
    pub(crate) fn can_be_censored(&self, outcome: usize) -> bool {
        let mut rewards = self.rewards.iter();
        self.deaths.censors.contains(outcome)
            || rewards.any(|reward| reward.outcome == outcome && reward.is_from_follow_up)
    }

    /// The outcome and the column of each empty cell. Censoring leaves no cell empty.
    pub(super) fn empty(&self, patient: usize) -> impl Iterator<Item = (usize, &'a str)> {
        let unknown = self
            .rewards
            .iter()
            .filter(move |reward| reward.values[patient].is_nan());
        unknown.filter_map(move |reward| match &self.times {
            Some(times) if reward.is_from_follow_up => (times.status[patient] == Status::Unknown)
                .then(|| (reward.outcome, times.empty_column(patient))),
            _ => Some((reward.outcome, reward.name)),
        })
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
