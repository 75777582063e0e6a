//! The highest chance of survival by optimal choices, in a component of several states.

use super::backoff::Backoff;
use super::current::Current;
use super::factorised::Factorised;
use crate::Reward;
use crate::component::{Accuracy, Failure, Iterate, NOISE, Problem, System};
use crate::error::Refusal;
use crate::linear::SMALL;
use crate::model::Rows;
use crate::solve::Decomposition;
use crate::values::Need;

const MAX_ROUNDS: usize = 30;

/// An advantage this small for each move is no reason to switch.
const SLACK: f64 = NOISE * f64::EPSILON;

/// Over this many steps, the slack adds up to less than 1e-11.
const LONGEST_STAY: f64 = 2000.0;

/// What one knot leaves for the next.
#[derive(Default)]
pub(super) struct Survival {
    last: Option<Warm>,
    backoff: Backoff,
}

/// The policy that saved most after the last knot, from which policy iteration goes on.
struct Warm {
    /// Undiscounted, with one node for each member.
    system: System,
    iterate: Iterate<f64>,
    factorised: Factorised,
}

/// Each member's chance. `policy` has an optimal choice of the model for each.
pub(super) fn best(
    current: &Current,
    kept: &mut Survival,
    number: usize,
    policy: &[u32],
) -> Result<Vec<f64>, Refusal> {
    if policy.len() > SMALL && kept.backoff.is_due() {
        let new = || Warm::new(current.decomposition, number);
        let mut warm = kept.last.take().unwrap_or_else(new);
        let is_found = match warm.improve(current, number, policy) {
            Err(Failure::Stopped) => return Err(Refusal::Stopped),
            outcome => outcome.unwrap_or(false),
        };
        kept.backoff.record(is_found);
        if is_found {
            return Ok(kept.last.insert(warm).iterate.values.clone());
        }
    }
    solved_anew(current, number)
}

impl Warm {
    fn new(decomposition: &Decomposition, number: usize) -> Self {
        let mut system = System::plain(decomposition.rows, &decomposition.components, number, 1.0);
        system.depth = decomposition.depth(number);
        let firsts = (0..system.nodes()).map(|node| system.rows.choices(node).start as u32);
        Self {
            iterate: Iterate::new(&system, firsts.collect()),
            factorised: Factorised::default(),
            system,
        }
    }

    /// Returns whether it found the best policy, which it can prove only where stays are brief.
    fn improve(
        &mut self,
        current: &Current,
        number: usize,
        optimal: &[u32],
    ) -> Result<bool, Failure> {
        let Decomposition {
            rows: model,
            components,
            progress,
            ..
        } = current.decomposition;
        let (
            Self {
                system,
                iterate,
                factorised,
            },
            index,
        ) = (self, components.member_index(number));
        let System { rows, rates, .. } = &*system;
        let origin = |choice: usize| rates[choice].origin as usize;
        // Staying put for ever saves nobody.
        let is_open = |choice: usize| current.optimal[origin(choice)] && rates[choice].total > 0.0;
        let saves = |choice: usize| {
            let exits = model
                .edges(origin(choice))
                .filter(|&(next, _)| index(next).is_none());
            let is_needed = is_open(choice) && rates[choice].leak > 0.0;
            let exits = exits.take_while(|_| is_needed);
            exits
                .map(|(next, chance)| chance * current.survival[next])
                .sum()
        };
        let reward: Vec<f64> = (0..rates.len()).map(saves).collect();
        for (node, own) in iterate.policy.iter_mut().enumerate() {
            if !is_open(*own as usize) {
                let first = rows.choices(node).start;
                *own = (first + optimal[node] as usize - origin(first)) as u32;
            }
        }
        if !(iterate.policy.iter().all(|&own| is_open(own as usize))
            && system.is_proper(&iterate.policy))
        {
            return Ok(false);
        }
        for _ in 0..MAX_ROUNDS {
            factorised.follow(system, iterate);
            let problem = Problem {
                slack: SLACK,
                inverse: factorised.inverse(),
                ..Problem::new(system, &reward, &reward, progress)
            };
            problem.evaluate(iterate, Accuracy::Full)?;
            let (Iterate { policy, values, .. }, mut has_switched) = (&mut *iterate, false);
            for (node, own) in policy.iter_mut().enumerate() {
                let mut most = 2.0 * SLACK;
                for choice in rows.choices(node).filter(|&choice| is_open(choice)) {
                    let rise =
                        problem.advantage(choice, values[node], values) / rates[choice].total;
                    if rise > most {
                        (*own, most, has_switched) = (choice as u32, rise, true);
                    }
                }
            }
            if !has_switched {
                return factorised.proves_brief(system, policy, is_open, LONGEST_STAY, progress);
            }
        }
        Ok(false)
    }
}

/// The general way, which also serves where optimal choices can wait for ever.
fn solved_anew(current: &Current, number: usize) -> Result<Vec<f64>, Refusal> {
    let Decomposition {
        rows,
        components,
        progress,
        ..
    } = current.decomposition;
    let (members, index) = (components.members(number), components.member_index(number));
    // Leaving the component counts as surviving or dying at once, by the chances outside.
    let (survival, death) = (members.len(), members.len() + 1);
    let mut inside = Rows::with_capacity(members.len(), members.len(), 0);
    for &state in members {
        for choice in rows
            .choices(state as usize)
            .filter(|&choice| current.optimal[choice])
        {
            let (mut survives, mut dies) = (0.0, 0.0);
            for (next, chance) in rows.edges(choice) {
                if let Some(member) = index(next) {
                    inside.push_edge(member, chance);
                } else {
                    survives += chance * current.survival[next];
                    dies += chance * (1.0 - current.survival[next]);
                }
            }
            for (end, chance) in [(survival, survives), (death, dies)] {
                if chance > 0.0 {
                    inside.push_edge(end, chance);
                }
            }
            inside.end_choice();
        }
        inside.end_state();
    }
    let reward = Reward::on_entering(members.len(), 0.0, [1.0, 0.0]);
    let answer = Decomposition::new(&inside, death + 1, 1.0, progress).solve(&reward, Need::Values);
    Ok(answer
        .map_err(|refusal| refusal.renumbered(members))?
        .values)
}
