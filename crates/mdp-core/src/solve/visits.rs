//! Expected visits in a chain that is sure to end: `x = start + Pᵀ·x`, one component at a time.

use super::decomposition::Decomposition;
use crate::component::System;
use crate::error::{Refusal, SolveError};
use crate::linear::{Factors, Operator, SolvedBy};
use crate::{Progress, Stopped};

pub(super) fn expected(decomposition: &Decomposition, start: &[f64]) -> Result<Vec<f64>, Refusal> {
    let (chain, components) = (decomposition.rows, &decomposition.components);
    // A state's entry holds the flow into it until its component is solved, and its visits after.
    let (mut visits, mut factors) = (start.to_vec(), Factors::default());
    for (number, members) in components.iter().enumerate().rev() {
        let states = || members.iter().map(|&state| state as usize);
        if let &[state] = members {
            let leaves = (chain.edges(state as usize)).filter(|&(next, _)| next != state as usize);
            visits[state as usize] /= leaves.map(|(_, chance)| chance).sum::<f64>();
        } else {
            let (system, progress) = (decomposition.system(number), decomposition.progress);
            let inflow = states().map(|state| visits[state]).collect();
            let inside = within(&system, inflow, &mut factors, progress)?
                .ok_or_else(|| Refusal::At(SolveError::Intractable, members.to_vec()))?;
            (states().zip(inside)).for_each(|(state, count)| visits[state] = count);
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
) -> Result<Option<Vec<f64>>, Stopped> {
    if let Some(visits) = pushed(system, &inflow, progress)? {
        return Ok(Some(visits));
    }
    let leak: Vec<f64> = system.rates.iter().map(|rates| rates.leak).collect();
    let mut iterated = None;
    let method = factors.factorise_or(&system.rows, &leak, |patience| {
        let operator = Operator::new(&system.rows, leak.clone(), patience);
        iterated = operator.solve_transposed(&inflow, progress)?;
        Ok(iterated.is_some())
    })?;
    if method == SolvedBy::Elimination {
        factors.solve_transposed(&mut inflow);
        return Ok(Some(inflow));
    }
    Ok(iterated)
}

/// Gauss-Seidel passes through the layers of a system, each of which moves the patients of every
/// node on by a step. Gives up unless they soon have all left.
fn pushed(
    system: &System,
    inflow: &[f64],
    progress: &Progress,
) -> Result<Option<Vec<f64>>, Stopped> {
    let (mut waiting, mut visits) = (inflow.to_vec(), vec![0.0; inflow.len()]);
    let negligible = f64::EPSILON * inflow.iter().sum::<f64>();
    for _ in 0..4 * system.depth() {
        progress.tick("solving")?;
        for node in (0..inflow.len()).chain((0..inflow.len()).rev()) {
            let count = std::mem::take(&mut waiting[node]) / system.rates[node].total;
            visits[node] += count;
            for (next, weight) in system.rows.edges(node) {
                waiting[next] += weight * count;
            }
        }
        if waiting.iter().sum::<f64>() <= negligible {
            return Ok(Some(visits));
        }
    }
    Ok(None)
}
