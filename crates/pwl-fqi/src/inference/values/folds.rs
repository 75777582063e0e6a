//! Deals the patients into folds, evenly within each first arm. A cluster stays together.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::evidence::Evidence;
use crate::Trial;

pub(super) const FOLDS: usize = 5;

pub(super) struct Dealer<'a> {
    trial: &'a Trial,
    /// By patient, whether they have any outcome.
    counts: Vec<bool>,
    /// Each unit, with the first arm of its first patient.
    units: Vec<(Option<u8>, u32)>,
    draws: Pcg64,
}

/// One deal.
pub(super) struct Folds {
    /// By patient. One who has no outcome is in no fold.
    pub(super) of_patient: Vec<Option<u8>>,
    pub(super) members: [Vec<usize>; FOLDS],
}

impl<'a> Dealer<'a> {
    pub(super) fn new(evidence: &Evidence<'a>, seed: u64) -> Self {
        let trial = evidence.trial;
        let first_arm = |i: usize| {
            let first = evidence.entries[i].next();
            first.map(|(t, row)| trial.stages[t].rows.visits[row].arm)
        };
        let has_outcome = |i| (0..evidence.outcomes()).any(|k| evidence.weights.of(k)[i] > 0.0);
        let counts = Vec::from_iter((0..trial.ids.len()).map(has_outcome));
        let mut patients = Vec::from_iter((0..counts.len()).filter(|&i| counts[i]));
        // Dealing from the order of ids makes the folds the same in any order of rows.
        patients.sort_by_key(|&patient| &trial.ids[patient]);
        let mut is_seen = vec![false; trial.units()];
        patients.retain(|&i| !std::mem::replace(&mut is_seen[trial.unit(i)], true));
        Self {
            trial,
            counts,
            units: Vec::from_iter(
                patients
                    .iter()
                    .map(|&i| (first_arm(i), trial.unit(i) as u32)),
            ),
            draws: Pcg64::seed_from_u64(seed),
        }
    }

    pub(super) fn deal(&mut self) -> Folds {
        self.units.shuffle(&mut self.draws);
        self.units.sort_by_key(|&(arm, _)| arm);
        let mut of_unit = vec![0; self.trial.units()];
        for (place, &(_, unit)) in self.units.iter().enumerate() {
            of_unit[unit as usize] = (place % FOLDS) as u8;
        }
        let fold = |(i, counts): (usize, &bool)| counts.then(|| of_unit[self.trial.unit(i)]);
        let of_patient = Vec::from_iter(self.counts.iter().enumerate().map(fold));
        let mut members: [Vec<usize>; FOLDS] = Default::default();
        for (patient, fold) in of_patient.iter().enumerate() {
            if let Some(fold) = fold {
                members[usize::from(*fold)].push(patient);
            }
        }
        Folds {
            of_patient,
            members,
        }
    }
}
