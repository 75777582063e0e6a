//! Directions along which coefficients are unknown or hidden, and their elimination.

use crate::engine::vector::add_scaled;

/// What is left of a direction is rounding, if it is below this share of the direction's size.
const ROUNDING: f64 = 1e-8;

/// A basis in echelon form. Each direction is 1 at its pivot, and 0 at the pivots before it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Subspace(pub(crate) Vec<(usize, Vec<f64>)>);

/// The largest absolute value.
pub(crate) fn max_norm(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |most, x| x.abs().max(most))
}

impl Subspace {
    /// Moves `vector` within the subspace until it is 0 at every pivot. Two vectors that differ
    /// only within the subspace become the same.
    pub(crate) fn eliminate(&self, vector: &mut [f64]) {
        for (pivot, direction) in &self.0 {
            add_scaled(vector, -vector[*pivot], direction);
        }
    }

    /// Adds a direction that was worked out from numbers of this `size`, and says if it was new.
    ///
    /// The earlier directions are cleared at the new pivot. So the basis shows which subspace it
    /// spans, and not which directions went into it.
    pub(crate) fn insert(&mut self, mut direction: Vec<f64>, size: f64) -> bool {
        self.eliminate(&mut direction);
        let largest = max_norm(&direction);
        // Of entries that are as large but for rounding, the last is taken.
        let pivot = direction.iter().rposition(|x| x.abs() >= 0.999 * largest);
        let Some(pivot) = pivot.filter(|_| largest > ROUNDING * size) else {
            return false;
        };
        let unit = direction[pivot];
        direction.iter_mut().for_each(|x| *x /= unit);
        for (_, earlier) in &mut self.0 {
            let times = -earlier[pivot];
            add_scaled(earlier, times, &direction);
        }
        self.0.push((pivot, direction));
        true
    }

    pub(crate) fn is_pivot(&self, place: usize) -> bool {
        self.0.iter().any(|(pivot, _)| *pivot == place)
    }

    pub(crate) fn into_directions(self) -> Vec<Vec<f64>> {
        self.0.into_iter().map(|(_, direction)| direction).collect()
    }
}
