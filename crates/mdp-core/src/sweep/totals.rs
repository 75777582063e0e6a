//! The highest expected sum of a [`Total`](super::Total) by optimal choices, one component at a time.

use super::current::Current;
use crate::Reward;
use crate::error::{Refusal, SolveError};
use crate::model::Rows;
use crate::solve::Decomposition;
use crate::values::{Need, larger};

/// Brings a total up to date in the component of this number.
pub(super) fn revise(current: &mut Current, total: usize, number: usize) -> Result<(), Refusal> {
    let members = current.course.decomposition.components.members(number);
    if let &[state] = members {
        let sum = of_single(current, total, state as usize)?;
        current.set_total(total, state as usize, sum);
    } else {
        let sums = of_several(current, total, number).map_err(|it| it.renumbered(members))?;
        for (&state, sum) in members.iter().zip(sums) {
            current.set_total(total, state as usize, sum);
        }
    }
    Ok(())
}

fn of_single(current: &Current, total: usize, state: usize) -> Result<f64, Refusal> {
    let (rows, sums) = (current.course.decomposition.rows, &current.totals[total]);
    let total = &current.course.totals[total];
    let gamma = total.discount.get();
    let sum = |choice: usize| {
        let (mut leaves, mut onward) = (0.0, 0.0);
        let pay = total.reward.visiting(rows, choice, |next, chance| {
            if next != state {
                (leaves, onward) = (leaves + chance, onward + chance * sums[next]);
            }
        });
        // Staying forever for nothing is worth 0.
        match pay.expected + gamma * onward {
            0.0 => 0.0,
            earned => earned / ((1.0 - gamma) + gamma * leaves),
        }
    };
    let optimal = rows
        .choices(state)
        .filter(|&choice| current.optimal[choice]);
    match optimal.map(sum).fold(f64::NEG_INFINITY, larger) {
        f64::INFINITY => Err(Refusal::At(SolveError::EndlessReward, vec![state as u32])),
        f64::NEG_INFINITY => Err(Refusal::At(SolveError::NoWayOut, vec![state as u32])),
        highest => Ok(highest),
    }
}

/// Solves the model that has only the component's optimal choices, and in which leaving pays all that follows.
fn of_several(current: &Current, total: usize, number: usize) -> Result<Vec<f64>, Refusal> {
    let Decomposition {
        rows,
        components,
        progress,
        ..
    } = current.course.decomposition;
    let (sums, total) = (&current.totals[total], &current.course.totals[total]);
    let (members, index) = (components.members(number), components.member_index(number));
    let (outside, gamma) = (members.len(), total.discount.get());
    let (mut inside, mut pays) = (Rows::with_capacity(outside, outside, 0), Vec::new());
    for &state in members {
        for choice in rows
            .choices(state as usize)
            .filter(|&it| current.optimal[it])
        {
            let (mut pay, mut leaves) = (total.reward.of(rows, choice), 0.0);
            for (next, chance) in rows.edges(choice) {
                if let Some(member) = index(next) {
                    inside.push_edge(member, chance);
                } else {
                    leaves += chance;
                    pay.expected += gamma * chance * sums[next];
                    pay.absolute += gamma * chance * sums[next].abs();
                }
            }
            if leaves > 0.0 {
                inside.push_edge(outside, leaves);
            }
            inside.end_choice();
            pays.push(pay);
        }
        inside.end_state();
    }
    let decomposition = Decomposition::new(&inside, outside + 1, gamma, progress);
    Ok(decomposition
        .solve(&Reward::by_choice(pays), Need::Values)?
        .values)
}
