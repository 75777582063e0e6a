//! The pass along `u` that applies each switch to `M` and evaluates the coefficients at each knot.
//!
//! The knots are cut into blocks that threads share. A first pass sums each block's switches, so
//! that every block can start from its own `M`.

use mdp_core::{Progress, Stopped};
use rayon::prelude::*;

use super::future::{Future, Switch};
use super::transfer::Transfer;
use super::vector::vectorised;

/// Blocks depend on the data alone, so that no sum depends on the number of threads.
const KNOTS_PER_BLOCK: usize = 512;
const MOST_BLOCKS: usize = 32;
/// Switches whose scattered rows are fetched together, so that their cache misses overlap.
const PREFETCHED: usize = 64;

/// The coefficients at every knot, given `M` at `u = 0` and the switches in order.
pub(super) fn sweep(
    future: &Future,
    start: Transfer,
    switches: &[Switch],
    knots: &[f64],
    progress: &Progress,
) -> Result<Vec<f64>, Stopped> {
    let (block, outputs) = (
        knots.len().div_ceil(MOST_BLOCKS).max(KNOTS_PER_BLOCK),
        start.outputs(),
    );
    let mut rest = switches;
    let take_switches = |knots: &[f64]| {
        let count = rest.partition_point(|switch| switch.at <= knots[knots.len() - 1]);
        rest.split_off(..count).unwrap_or_default()
    };
    let by_block: Vec<&[Switch]> = knots.chunks(block).map(take_switches).collect();
    let mut coefficients = vec![0.0; knots.len() * outputs];
    let blocks = (
        block_starts(future, start, &by_block),
        by_block,
        knots.par_chunks(block),
        coefficients.par_chunks_mut(block * outputs),
    );
    blocks
        .into_par_iter()
        .try_for_each(|(transfer, switches, knots, coefficients)| {
            vectorised(
                #[inline(always)]
                || sweep_block(future, transfer, switches, knots, coefficients),
            );
            progress.tick("fitting")
        })?;
    Ok(coefficients)
}

/// `M` at the start of each block.
fn block_starts(future: &Future, start: Transfer, by_block: &[&[Switch]]) -> Vec<Transfer> {
    let changes = by_block[..by_block.len() - 1].par_iter().map(|switches| {
        let mut change = future.zero();
        vectorised(
            #[inline(always)]
            || {
                for place in 0..switches.len() {
                    future.apply(fetch(future, switches, place), &mut change);
                }
            },
        );
        change
    });
    let mut starts = vec![start];
    starts.par_extend(changes);
    for block in 1..starts.len() {
        let (before, from_here) = starts.split_at_mut(block);
        from_here[0].add(&before[block - 1]);
    }
    starts
}

#[inline(always)]
fn sweep_block(
    future: &Future,
    mut transfer: Transfer,
    switches: &[Switch],
    knots: &[f64],
    coefficients: &mut [f64],
) {
    let mut applied = 0;
    let later = future
        .inputs()
        .map(|(first, q)| (first, q, q.piece(knots[0])));
    let mut later: Vec<_> = later.collect();
    let mut inputs = vec![0.0; transfer.inputs()];
    for (&knot, coefficients) in knots
        .iter()
        .zip(coefficients.chunks_exact_mut(transfer.outputs()))
    {
        while switches
            .get(applied)
            .is_some_and(|switch| switch.at <= knot)
        {
            future.apply(fetch(future, switches, applied), &mut transfer);
            applied += 1;
        }
        (inputs[0], inputs[1]) = (1.0 - knot, knot);
        for (first, q, piece) in &mut later {
            while q.knots[*piece + 1] < knot {
                *piece += 1;
            }
            q.chord(*piece, *piece + 1, knot, &mut inputs[*first..]);
        }
        transfer.apply(&inputs, coefficients);
    }
}

/// The switch at a place. If the places are taken in order, its rows are in the cache already.
#[inline(always)]
fn fetch<'a>(future: &Future, switches: &'a [Switch], place: usize) -> &'a Switch {
    if place.is_multiple_of(PREFETCHED) {
        let touch = |switch: &Switch| {
            let [w, x] = future.vectors(switch);
            w[0] + w[w.len() - 1] + x[0] + x[x.len() - 1]
        };
        std::hint::black_box(
            switches[place..]
                .iter()
                .take(PREFETCHED)
                .map(touch)
                .sum::<f64>(),
        );
    }
    &switches[place]
}
