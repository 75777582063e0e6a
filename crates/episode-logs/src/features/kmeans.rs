//! k-means: greedy k-means++ seeding (Arthur and Vassilvitskii, 2007), then Lloyd's iterations.

use mdp_core::{Progress, Stopped};
use pulp::Arch;
use rand::RngExt;
use rand_pcg::Pcg64;

use super::distances::Blocks;
use super::points::Points;

/// Lloyd's iterations stop when one lowers the inertia by less than this share.
const TOLERANCE: f64 = 1e-3;

impl Points {
    /// Up to `wanted` of the points, far apart. Each is the best of a few that are drawn with chances
    /// in proportion to their squared distance from the earlier ones.
    pub fn seeds(&self, wanted: usize, rng: &mut Pcg64) -> Self {
        let (lengths, draws) = (self.squared_lengths(), 2 + (wanted as f64).ln() as usize);
        let (mut distances, arch) = (vec![f32::MAX; self.count], Arch::new());
        let mut candidates = vec![rng.random_range(0..self.count) as u32];
        let (mut chosen, mut trials) = (Vec::new(), Vec::new());
        let (blocks, mut running) = (Blocks::new(self, draws), vec![0.0; self.count]);
        loop {
            blocks.products(&self.select(&candidates), &mut trials);
            let try_candidate = |(trial, &row): (&mut Vec<f32>, &u32)| {
                let trial = &mut trial[..self.count];
                arch.dispatch(
                    #[inline(always)]
                    || {
                        to_distances(trial, lengths[row as usize], &lengths, &distances);
                        sum_in_lanes(trial)
                    },
                )
            };
            let inertias = trials.iter_mut().zip(&candidates).map(try_candidate);
            let best = inertias.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            let best = best.map_or(0, |(best, _)| best);
            chosen.push(candidates[best]);
            distances.copy_from_slice(&trials[best][..self.count]);

            // Rounding leaves a point slightly away from itself, and it must not be drawn again.
            let mut total = 0.0;
            for ((sum, &distance), length) in running.iter_mut().zip(&distances).zip(&lengths) {
                total += f64::from(distance * f32::from(distance > 1e-5 * length));
                *sum = total;
            }
            if chosen.len() == wanted || total == 0.0 {
                return self.select(&chosen);
            }
            let draw = |_| {
                let drawn = total * rng.random::<f64>();
                running
                    .partition_point(|&sum| sum <= drawn)
                    .min(self.count - 1) as u32
            };
            candidates = (0..draws).map(draw).collect();
        }
    }

    /// Moves each centre to the mean of its points among `rows`, at most `iterations` times.
    pub fn refine(
        &self,
        (blocks, rows): (&Blocks, &[u32]),
        centres: &mut Self,
        iterations: usize,
        progress: &Progress,
    ) -> Result<(), Stopped> {
        let lengths = self.squared_lengths();
        let lengths: f64 = rows
            .iter()
            .map(|&row| f64::from(lengths[row as usize]))
            .sum();
        let mut previous = f64::INFINITY;
        for _ in 0..iterations {
            progress.tick("clustering")?;
            let nearest = blocks.nearest(centres);
            let nearest = Vec::from_iter(rows.iter().map(|&row| nearest[row as usize]));
            let mut members = vec![0.0; centres.count];
            nearest
                .iter()
                .for_each(|nearest| members[nearest.centre as usize] += 1.0);
            for (means, column) in centres
                .coordinates
                .chunks_mut(centres.count)
                .zip(self.columns())
            {
                let mut sums = vec![0.0; means.len()];
                for (nearest, &row) in nearest.iter().zip(rows) {
                    sums[nearest.centre as usize] += f64::from(column[row as usize]);
                }
                for ((mean, sum), &members) in means.iter_mut().zip(sums).zip(&members) {
                    *mean = if members > 0.0 {
                        (sum / members) as f32
                    } else {
                        *mean
                    };
                }
            }
            let inertia = lengths
                + nearest
                    .iter()
                    .map(|nearest| f64::from(nearest.excess))
                    .sum::<f64>();
            if inertia >= (1.0 - TOLERANCE) * std::mem::replace(&mut previous, inertia) {
                break;
            }
        }
        Ok(())
    }
}

/// Turns each point's product with a candidate, whose squared length is `own`, into its squared
/// distance from the nearest seed once that candidate is among them.
#[inline(always)]
fn to_distances(products: &mut [f32], own: f32, lengths: &[f32], known: &[f32]) {
    for ((product, length), &known) in products.iter_mut().zip(lengths).zip(known) {
        let distance = *product + length + own;
        *product = if distance < known { distance } else { known };
    }
}

#[inline(always)]
fn sum_in_lanes(values: &[f32]) -> f32 {
    let (blocks, rest) = values.as_chunks::<8>();
    let add = |sums: [f32; 8], block: &[f32; 8]| std::array::from_fn(|i| sums[i] + block[i]);
    blocks.iter().fold([0.0; 8], add).iter().chain(rest).sum()
}
