//! Random groups of states that mix fast, like the stages of a disease, with rare moves between them.

use mdp_core::{Mdp, MdpBuilder, RowSums};
use rand::{RngExt, SeedableRng};
use rand_distr::Exp1;
use rand_pcg::Pcg64;

use crate::{Error, scaffold};

/// The settings of a nearly decomposable model. Its states are `s0`, `s1`, and so on, group after
/// group. With one group it is a random model whose actions end at different rates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Groups {
    /// The number of groups.
    pub groups: usize,
    /// The number of states in each.
    pub size: usize,
    /// The number of actions in each state.
    pub actions: usize,
    /// How many states of its own group each action draws as its next ones.
    pub successors: usize,
    /// Each action moves to one state of any group, with a chance drawn from 0 up to this.
    pub link_chance: f64,
    /// Each action's chances of survival and of death are drawn from 0 up to this.
    pub exit_chance: f64,
}

impl Groups {
    /// Generates a model.
    ///
    /// # Errors
    /// When a count is 0, the chances could add up to more than 1, or the model would pass the
    /// limits on size.
    pub fn generate(&self, seed: u64) -> Result<Mdp, Error> {
        self.check()?;
        let (mut rng, mut model) = (Pcg64::seed_from_u64(seed), MdpBuilder::new());
        let outcomes = scaffold::outcomes(&mut model);
        let actions = scaffold::actions(&mut model, self.actions);
        let count = self.groups * self.size;
        let live = (0..count).map(|i| scaffold::state(&mut model, i));
        let states: Vec<_> = live.chain(outcomes).collect();
        for state in 0..count {
            let first = state - state % self.size;
            for &action in &actions {
                let rare = [
                    (count, self.exit_chance),
                    (count + 1, self.exit_chance),
                    (rng.random_range(0..count), self.link_chance),
                ];
                let rare = rare.map(|(next, most)| (next, most * rng.random::<f64>()));
                let draw = |_| (first + rng.random_range(0..self.size), rng.sample(Exp1));
                let mut row: Vec<_> = (0..self.successors).map(draw).collect();
                scaffold::scale_to(rare.iter().fold(1.0, |rest, it| rest - it.1), &mut row);
                for (next, chance) in scaffold::merged(row.into_iter().chain(rare)) {
                    model.transition(states[state], action, states[next], chance);
                }
            }
        }
        Ok(model.build(RowSums::Check)?)
    }

    fn check(&self) -> Result<(), Error> {
        Error::unless_at_least(1, "number of groups", self.groups)?;
        Error::unless_at_least(1, "size of a group", self.size)?;
        Error::unless_at_least(1, "number of actions", self.actions)?;
        Error::unless_at_least(1, "number of successors", self.successors)?;
        Error::unless_chance("link chance", self.link_chance)?;
        Error::unless_chance("exit chance", self.exit_chance)?;
        let rare = self.link_chance + 2.0 * self.exit_chance;
        Error::unless_chance("link chance plus twice the exit chance", rare)?;
        let states = self.groups as f64 * self.size as f64;
        let row = self.successors as f64 + 3.0;
        Error::unless_fits(states + 2.0, states * self.actions as f64 * row)
    }
}
