//! An acyclic model by age and level of illness, as in health economics.

use mdp_core::{Mdp, MdpBuilder, RowSums};
use rand::{RngExt, SeedableRng};
use rand_distr::Exp1;
use rand_pcg::Pcg64;

use crate::{Error, scaffold};

const ACTIONS: usize = 3;

/// How much likelier a patient is to keep a level than to gain or to lose one, on average.
const INERTIA: usize = 20;

/// The settings of a model in which patients age by a step at a time. The risk of death rises
/// exponentially with age, and with the square of the level. A cure, or passing the last age, is
/// survival. State `s{i}` has the age `i / levels`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ageing {
    /// The number of ages.
    pub ages: usize,
    /// The number of levels of illness.
    pub levels: usize,
}

impl Ageing {
    /// Generates a model.
    ///
    /// # Errors
    /// When there are under two ages or no level, or the model would pass the limits on size.
    pub fn generate(&self, seed: u64) -> Result<Mdp, Error> {
        let Self { ages, levels } = *self;
        Error::unless_at_least(2, "number of ages", ages)?;
        Error::unless_at_least(1, "number of levels", levels)?;
        let size = ages as f64 * levels as f64;
        Error::unless_fits(size + 2.0, size * ACTIONS as f64 * 5.0)?;

        let (mut rng, mut model) = (Pcg64::seed_from_u64(seed), MdpBuilder::new());
        let outcomes = scaffold::outcomes(&mut model);
        let actions = scaffold::actions(&mut model, ACTIONS);
        let (survival, death) = (ages * levels, ages * levels + 1);
        let live = (0..survival).map(|i| scaffold::state(&mut model, i));
        let states: Vec<_> = live.chain(outcomes).collect();
        for state in 0..survival {
            let (age, level) = (state / levels, state % levels);
            let gompertz = 1e-5 / ages as f64 * (9.0 * age as f64 / ages as f64).exp();
            let risk = gompertz * ((1 + level) as f64).powi(2);
            let older = |level: usize| ((age + 1) * levels + level.min(levels - 1)).min(survival);
            for &action in &actions {
                let dies = (risk * rng.random_range(0.5..1.5)).min(0.5);
                let is_cured = rng.random::<f64>() / ages as f64;
                let changes = [
                    (level.saturating_sub(1), 1),
                    (level, INERTIA),
                    (level + 1, 1),
                ];
                let mut row = changes.map(|(level, weight)| {
                    (
                        older(level),
                        (0..weight).map(|_| rng.sample::<f64, _>(Exp1)).sum(),
                    )
                });
                scaffold::scale_to(1.0 - dies - is_cured, &mut row);
                let ends = [(survival, is_cured), (death, dies)];
                for (next, chance) in scaffold::merged(row.into_iter().chain(ends)) {
                    model.transition(states[state], action, states[next], chance);
                }
            }
        }
        Ok(model.build(RowSums::Check)?)
    }
}
