//! The matrix `M` that carries later coefficients back to an earlier stage: `β(u) = M·inputs(u)`.
//!
//! The inputs are `1 − u` and `u`, for the rewards, and then the coefficients of every Q function
//! that patients go on to. A patient adds `w_i·x'_iᵀ` to the block of their best next arm.

use super::vector::{add_scaled, unrolled};

/// Outputs that are computed side by side, in vector registers.
const LANES: usize = 4;

#[derive(Clone)]
pub(crate) struct Transfer {
    outputs: usize,
    inputs: usize,
    /// By group of outputs, then input.
    cells: Vec<[f64; LANES]>,
}

impl Transfer {
    pub(crate) fn zero(outputs: usize, inputs: usize) -> Self {
        Self {
            outputs,
            inputs,
            cells: vec![[0.0; LANES]; outputs.div_ceil(LANES) * inputs],
        }
    }

    pub(crate) fn outputs(&self) -> usize {
        self.outputs
    }

    pub(crate) fn inputs(&self) -> usize {
        self.inputs
    }

    /// Adds the coefficients of the reward at each end of `u`.
    pub(crate) fn add_rewards(&mut self, rewards: &[Vec<f64>; 2]) {
        for (input, coefficients) in rewards.iter().enumerate() {
            self.add_outer(1.0, (0, coefficients), (input, &[1.0]));
        }
    }

    /// Adds `sign·w·xᵀ`, where each vector comes with the place at which it starts.
    #[inline(always)]
    pub(crate) fn add_outer(
        &mut self,
        sign: f64,
        (first_output, w): (usize, &[f64]),
        (first_input, x): (usize, &[f64]),
    ) {
        if first_output.is_multiple_of(LANES)
            && let (groups, []) = w.as_chunks::<LANES>()
        {
            for (group, w) in (first_output / LANES..).zip(groups) {
                self.add_to_group(group, w.map(|w| sign * w), first_input, x);
            }
            return;
        }
        for group in first_output / LANES..(first_output + w.len()).div_ceil(LANES) {
            // A lane outside `w` adds 0.
            let weight = |lane: usize| w.get((group * LANES + lane).wrapping_sub(first_output));
            let lanes: [f64; LANES] =
                std::array::from_fn(|lane| weight(lane).map_or(0.0, |w| sign * w));
            self.add_to_group(group, lanes, first_input, x);
        }
    }

    #[inline(always)]
    fn add_to_group(&mut self, group: usize, lanes: [f64; LANES], first_input: usize, x: &[f64]) {
        let cells = &mut self.cells[group * self.inputs + first_input..];
        unrolled(
            x.len(),
            #[inline(always)]
            |n| {
                for (cell, x) in cells[..n].iter_mut().zip(&x[..n]) {
                    *cell = std::array::from_fn(|lane| cell[lane] + lanes[lane] * x);
                }
            },
        );
    }

    pub(crate) fn add(&mut self, other: &Self) {
        add_scaled(
            self.cells.as_flattened_mut(),
            1.0,
            other.cells.as_flattened(),
        );
    }

    #[inline(always)]
    pub(crate) fn apply(&self, inputs: &[f64], outputs: &mut [f64]) {
        for (outputs, cells) in outputs
            .chunks_mut(LANES)
            .zip(self.cells.chunks_exact(self.inputs))
        {
            let mut sums = [0.0; LANES];
            for (cell, input) in cells.iter().zip(inputs) {
                sums = std::array::from_fn(|lane| sums[lane] + cell[lane] * input);
            }
            match outputs.first_chunk_mut() {
                Some(whole) => *whole = sums,
                None => outputs.copy_from_slice(&sums[..outputs.len()]),
            }
        }
    }
}
