//! Each visit joined to the patient's next, across the stages that they skip, with scaled rewards.

use super::assembly::Checked;
use super::cells::Record;
use super::scale::size_of;
use super::stage::{Next, Stage};
use crate::{Mixture, Outcome};

/// The way to the first decision of a patient who skips the first stage.
pub(super) struct LateEntry {
    pub(super) patient: usize,
    /// By outcome, the scaled rewards on the way.
    pub(super) rewards: Vec<f64>,
    pub(super) next: Next,
}

impl Checked<'_> {
    /// Links the visits, and moves every reward that comes after a visit and before the next into its row.
    pub(super) fn link(
        &self,
        stages: &mut [Stage],
        outcomes: &[Outcome],
    ) -> (Vec<LateEntry>, Mixture) {
        let (patients, count) = (self.patients.ids().len(), outcomes.len());
        let mixture = Mixture::of(outcomes, (0..count).map(|k| self.size(stages, k)).collect());
        let shrink = Vec::from_iter(mixture.sizes().iter().map(|size| size.recip()));
        let (mut ahead, mut next): (_, Vec<Next>) =
            (vec![0.0; patients * count], vec![None; patients]);
        let pay = |ahead: &mut [f64], patient: usize, reward: &dyn Fn(usize) -> f64| {
            for (k, sum) in ahead[patient * count..][..count].iter_mut().enumerate() {
                *sum += shrink[k] * reward(k);
            }
        };
        for i in self.with_finals() {
            pay(&mut ahead, i, &|k| self.finals.get(i, k));
        }
        for (t, Stage { rows, .. }) in stages.iter_mut().enumerate().rev() {
            rows.ends = mixture.ends();
            let own = rows
                .visits
                .iter_mut()
                .zip(rows.rewards.chunks_exact_mut(count));
            for (row, (visit, rewards)) in (0..).zip(own) {
                let patient = visit.patient as usize;
                for ((reward, later), shrink) in rewards
                    .iter_mut()
                    .zip(&mut ahead[patient * count..])
                    .zip(&shrink)
                {
                    *reward = std::mem::take(later) + shrink * *reward;
                }
                if let Some((later, row)) = next[patient].replace((t as u8, row)) {
                    *visit = visit.then(later, row);
                }
            }
            for i in self.skipping(t) {
                pay(&mut ahead, i, &|k| self.cells[t].otherwise.get(i, k));
            }
        }
        let entry = |patient: usize| LateEntry {
            patient,
            rewards: ahead[patient * count..][..count].to_vec(),
            next: next[patient],
        };
        (self.skipping(0).map(entry).collect(), mixture)
    }

    /// The size of outcome `k`'s rewards.
    fn size(&self, stages: &[Stage], k: usize) -> f64 {
        let treated = stages
            .iter()
            .flat_map(|Stage { rows, .. }| rows.rewards.iter().skip(k).step_by(rows.outcomes()));
        let skipped = (0..stages.len()).flat_map(|t| {
            self.skipping(t)
                .map(move |i| self.cells[t].otherwise.get(i, k))
        });
        let finals = self.with_finals().map(|i| self.finals.get(i, k));
        let all = treated.copied().chain(skipped).chain(finals);
        size_of(all.fold(0.0, |most, reward| reward.abs().max(most)))
    }

    /// The analysed patients who skip a stage.
    fn skipping(&self, stage: usize) -> impl Iterator<Item = usize> {
        let anybody =
            usize::from(self.plan.stages[stage].otherwise.is_some()) * self.patients.ids().len();
        (0..anybody)
            .filter(move |&i| self.trajectories.analysed_record(stage, i) == Some(Record::Skips))
    }

    /// The analysed patients, if any reward is paid once.
    fn with_finals(&self) -> impl Iterator<Item = usize> {
        let anybody = usize::from(!self.finals.is_empty()) * self.patients.ids().len();
        (0..anybody).filter(|&i| self.trajectories.is_analysed(i))
    }
}
