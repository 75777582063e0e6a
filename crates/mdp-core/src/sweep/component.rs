//! One step along δ for a component of several states.

use super::current::{Current, Revision};
use super::line::Standing;
use super::search::{Search, Start};
use crate::component::Component;
use crate::error::Refusal;

/// What a component keeps from one knot to the next.
pub(super) type Kept<'a> = Option<(Component<'a>, Start)>;

/// As [`super::single::revise`], for the component of this number.
pub(super) fn revise<'a>(
    current: &mut Current<'a>,
    kept: &mut Kept<'a>,
    number: usize,
    delta: f64,
) -> Result<Revision, Refusal> {
    let (decomposition, rewards) = (current.course.decomposition, current.course.rewards);
    let rows = decomposition.rows;
    // Both ends are finite, so a loop that is not free under both rewards is a costly one.
    let cost = |choice: usize| {
        let sizes = rewards.map(|reward| reward.of(rows, choice).expected.abs());
        -(sizes[0] + sizes[1])
    };
    let (component, start) = match kept {
        Some(kept) => kept,
        None => {
            let component = decomposition.component(number, cost)?;
            let start = Start::new(&component, current)?;
            kept.insert((component, start))
        }
    };
    start.follow(&component.system, current, delta);
    let mut search = Search {
        system: &component.system,
        start,
        delta,
        progress: decomposition.progress,
    };
    let found = component.in_enough_precision(false, &mut search)?;
    *current.strategies.entry(found.strategy).or_default() += component.members.len();
    for (choice, own) in component.choices() {
        let standing = own.map_or_else(Standing::of, |own| start.lines[own].standing(delta));
        let place = |own| found.near_ties.binary_search_by_key(&own, |it| it.0).ok();
        let near_tie = own.ok().and_then(place).map(|it| found.near_ties[it].1);
        current.record(choice, standing);
        current.record_tie(choice, near_tie, delta);
    }
    let policy = component.model_policy(&start.iterates[0].policy);
    for (member, &state) in component.members.iter().enumerate() {
        let entries = [0, 1].map(|end| found.entries[end][component.node_of(member)]);
        current.set(state as usize, policy[member] as usize, entries);
    }
    Ok(found.revision)
}
