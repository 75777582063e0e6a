//! A slippery grid in any number of dimensions.

use mdp_core::{Mdp, MdpBuilder, RowSums};

use crate::{Error, scaffold};

/// The settings of a grid with death in one corner and survival in the opposite one. Each action
/// moves along one axis, and a move into a wall stays put. Cell `i` is the state `s{i}`, where the
/// digits of `i` to the base `side` are its coordinates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grid {
    /// The number of cells along each axis.
    pub side: usize,
    /// The number of axes.
    pub dimensions: u32,
    /// The chance that a move goes in one of the other directions, each as likely as the next.
    pub slip: f64,
}

impl Grid {
    /// Builds the model.
    ///
    /// # Errors
    /// When the side is under 3, there is no axis, `slip` is not from 0 to 1, or the model would
    /// pass the limits on size.
    pub fn build(&self) -> Result<Mdp, Error> {
        Error::unless_at_least(3, "side", self.side)?;
        Error::unless_at_least(1, "number of dimensions", self.dimensions as usize)?;
        Error::unless_chance("chance of a slip", self.slip)?;
        let directions = 2 * self.dimensions as usize;
        let size = (self.side as f64).powf(self.dimensions.into());
        Error::unless_fits(size, size * (directions as f64).powi(2))?;

        let (mut model, last) = (MdpBuilder::new(), size as usize - 1);
        let [survival, death] = scaffold::outcomes(&mut model);
        let actions = scaffold::actions(&mut model, directions);
        let live = (1..last).map(|cell| scaffold::state(&mut model, cell));
        let cells: Vec<_> = [death].into_iter().chain(live).chain([survival]).collect();
        for cell in 1..last {
            for (intended, &action) in actions.iter().enumerate() {
                let chance = |direction| match direction == intended {
                    true => 1.0 - self.slip,
                    false => self.slip / (directions - 1) as f64,
                };
                let moves = (0..directions).map(|way| (self.beside(cell, way), chance(way)));
                for (next, chance) in scaffold::merged(moves) {
                    model.transition(cells[cell], action, cells[next], chance);
                }
            }
        }
        Ok(model.build(RowSums::Check)?)
    }

    fn beside(&self, cell: usize, direction: usize) -> usize {
        let stride = self.side.pow(direction as u32 / 2);
        match (direction % 2, cell / stride % self.side) {
            (0, place) if place > 0 => cell - stride,
            (1, place) if place + 1 < self.side => cell + stride,
            _ => cell,
        }
    }
}
