//! Patients dealt into folds.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::paths::PARTS;
use crate::sample::Sampler;

/// The number of folds.
pub const FOLDS: usize = 5;

/// When states are learned, the whole cross-fit is repeated this many times.
pub const REPEATS: usize = 5;

pub(super) struct Fold {
    /// The held-out stays, each with its part.
    pub stays: Vec<(usize, usize)>,
    /// By patient: 1 for those who train, and 0 for those held out.
    pub copies: Vec<u32>,
    pub seed: u64,
}

/// The folds of each repeat.
pub(super) fn deals(sampler: &Sampler, seed: u64) -> impl ExactSizeIterator<Item = Vec<Fold>> {
    let (log, mut rng) = (sampler.log(), Pcg64::seed_from_u64(seed));
    let (order, repeats) = (
        log.stays_by_patient(),
        if sampler.learns_states() { REPEATS } else { 1 },
    );
    (0..repeats).map(move |_| {
        let mut deal =
            Vec::from_iter((0..log.patient_count()).map(|patient| patient % (FOLDS * PARTS)));
        deal.shuffle(&mut rng);
        let fold = |number: usize| {
            let places = order.iter().map(|&stay| (stay, deal[log.patient(stay)]));
            let held_out = places.filter(|&(_, place)| place % FOLDS == number);
            Fold {
                stays: held_out
                    .map(|(stay, place)| (stay, place / FOLDS))
                    .collect(),
                copies: deal
                    .iter()
                    .map(|place| u32::from(place % FOLDS != number))
                    .collect(),
                seed: rng.random(),
            }
        };
        (0..FOLDS).map(fold).collect()
    })
}
