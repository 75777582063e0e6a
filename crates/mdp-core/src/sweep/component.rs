//! One step along δ for a component of several states.

use super::current::Current;
use super::line::{Standing, next_knot};
use super::search::{Search, Start};
use super::survival::{self, Survival};
use crate::component::{Component, RightHandSide};
use crate::error::Refusal;

/// What a component keeps from one knot to the next.
#[derive(Default)]
pub(super) struct Kept<'a> {
    component: Option<Component<'a>>,
    start: Option<Start>,
    survival: Survival,
}

/// As [`super::single::revise`], for the component of this number.
pub(super) fn revise<'a>(
    current: &mut Current<'a>,
    kept: &mut Kept<'a>,
    number: usize,
    delta: f64,
) -> Result<Option<f64>, Refusal> {
    let (decomposition, rewards) = (current.decomposition, current.rewards);
    let rows = decomposition.rows;
    // Both ends are finite, so a loop that is not free under both rewards is a costly one.
    let cost = |choice: usize| {
        let sizes = rewards.map(|reward| reward.of(rows, choice).expected.abs());
        -(sizes[0] + sizes[1])
    };
    let component = match kept.component.take() {
        Some(component) => component,
        None => decomposition.component(number, cost)?,
    };
    let component = &*kept.component.insert(component);
    let system = &*component.system;
    let start = match kept.start.take() {
        Some(start) if !start.is_stale(system, &current.tables) => start,
        earlier => {
            let side =
                |end: usize| RightHandSide::new(system, rows, rewards[end], &current.tables[end]);
            Start::new(component, [0, 1].map(side), &current.tables, earlier)?
        }
    };
    let mut search = Search::new(system, start, delta, decomposition.progress);
    let entries = component.in_enough_precision(0, &mut search)?;
    let start = kept.start.insert(search.start);

    let mut standings: Vec<(usize, Standing)> = Vec::new();
    for standing in [Standing::Optimal, Standing::Touching] {
        let choices =
            component.model_choices(|choice| start.lines[choice].standing(delta) == standing);
        standings.extend(choices.map(|choice| (choice, standing)));
    }
    // A move inside a free end component is listed twice, and counts as optimal.
    standings.sort_by_key(|&(choice, _)| choice);
    standings.dedup_by_key(|&mut (choice, _)| choice);
    for &state in component.members {
        let choices = rows.choices(state as usize);
        let first = standings.partition_point(|&(choice, _)| choice < choices.start);
        let mut listed = standings[first..].iter().peekable();
        for choice in choices {
            let found = listed.next_if(|&&(other, _)| other == choice);
            current.record(choice, found.map_or(Standing::Worse, |found| found.1));
        }
    }
    let policy = component.model_policy(start.policy());
    let survival = survival::best(current, &mut kept.survival, number, &policy)?;
    for (member, &state) in component.members.iter().enumerate() {
        let entries = entries.each_ref().map(|end| end[component.node_of(member)]);
        current.set(
            state as usize,
            policy[member] as usize,
            entries,
            survival[member],
        );
    }
    Ok(next_knot(start.lines.iter().copied()))
}
