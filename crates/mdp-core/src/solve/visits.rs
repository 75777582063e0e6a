//! Expected visits in a chain that is sure to end: `x = start + Pᵀ·x`, one component at a time.

use crate::component::System;
use crate::error::{Refusal, SolveError};
use crate::graph::Components;
use crate::linear::{Factors, Method, Patience, bicgstab};
use crate::model::Rows;
use crate::{Progress, Stopped};

pub(super) fn expected(
    chain: &Rows,
    components: &Components,
    start: &[f64],
    progress: &Progress,
) -> Result<Vec<f64>, Refusal> {
    // A state's entry holds the flow into it until its component is solved, and its visits after.
    let mut visits = start.to_vec();
    let mut factors = Factors::new();
    for (number, members) in components.iter().enumerate().rev() {
        if let &[state] = members {
            let leaves = chain
                .edges(state as usize)
                .filter(|&(next, _)| next != state as usize);
            visits[state as usize] /= leaves.map(|(_, chance)| chance).sum::<f64>();
        } else {
            let system = System::plain(chain, components, number, 1.0);
            let inflow = members
                .iter()
                .map(|&state| visits[state as usize])
                .collect();
            let inside = within(&system, inflow, &mut factors, progress)?;
            let inside =
                inside.ok_or_else(|| Refusal::At(SolveError::IllConditioned, members.to_vec()))?;
            members
                .iter()
                .zip(inside)
                .for_each(|(&state, count)| visits[state as usize] = count);
        }
        let index = components.member_index(number);
        for &state in members {
            let count = visits[state as usize];
            if !count.is_finite() {
                return Err(Refusal::At(SolveError::Overflow, members.to_vec()));
            }
            for (next, chance) in chain.edges(state as usize) {
                if next < visits.len() && index(next).is_none() {
                    visits[next] += count * chance;
                }
            }
        }
    }
    Ok(visits)
}

/// The visits inside one component, by the cheapest method that works.
fn within(
    system: &System,
    mut inflow: Vec<f64>,
    factors: &mut Factors<f64>,
    progress: &Progress,
) -> Result<Option<Vec<f64>>, Refusal> {
    let leak: Vec<f64> = system.rates.iter().map(|rates| rates.leak).collect();
    let mut iterated = None;
    let method = factors.factorise_or(&system.rows, &leak, |patience| {
        iterated = iterate(system, &inflow, patience, progress)?;
        Ok(iterated.is_some())
    })?;
    if method == Method::Elimination {
        factors.solve_transposed(&mut inflow);
        return Ok(Some(inflow));
    }
    Ok(iterated)
}

fn iterate(
    system: &System,
    inflow: &[f64],
    patience: Patience,
    progress: &Progress,
) -> Result<Option<Vec<f64>>, Stopped> {
    let apply = |x: &[f64], y: &mut [f64]| {
        y.iter_mut()
            .zip(x)
            .zip(&system.rates)
            .for_each(|((y, x), rates)| *y = rates.total * x);
        for (node, x) in x.iter().enumerate() {
            system
                .rows
                .edges(node)
                .for_each(|(next, weight)| y[next] -= weight * x);
        }
    };
    let entering: f64 = inflow.iter().sum();
    let tolerance = entering / inflow.len() as f64 * 1e-10;
    let mut found = bicgstab(apply, inflow.to_vec(), tolerance * 1e-4, patience, progress)?;
    // All that enters must leave. Rounding misses that balance by a share that grows with the
    // length of stay, and nearly all of the error is then one common factor.
    let leaving: f64 = found
        .x
        .iter()
        .zip(&system.rates)
        .map(|(x, rates)| x * rates.leak)
        .sum();
    let balance = if entering > 0.0 {
        entering / leaving
    } else {
        1.0
    };
    found
        .x
        .iter_mut()
        .for_each(|x| *x = (*x * balance).max(0.0));
    Ok((found.residual <= tolerance && (balance - 1.0).abs() < 1e-3).then_some(found.x))
}
