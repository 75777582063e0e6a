//! One step along δ for a component of several states.

use super::current::{Current, Revision};
use super::line::Standing;
use super::search::{Search, Start};
use crate::component::{Component, RightHandSide};
use crate::error::Refusal;
use crate::graph::NONE;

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
    let (component, earlier) = match kept.take() {
        Some((component, start)) => (component, Some(start)),
        None => (decomposition.component(number, cost)?, None),
    };
    let system = &*component.system;
    let start = match earlier {
        Some(start) if !start.is_stale(system, &current.tables) => start,
        earlier => {
            let side =
                |end: usize| RightHandSide::new(system, rows, rewards[end], &current.tables[end]);
            Start::new(&component, [0, 1].map(side), &current.tables, earlier)?
        }
    };
    let mut search = Search::new(system, start, delta, decomposition.progress);
    let found = component.in_enough_precision(false, &mut search)?;
    let start = search.start;
    *current.strategies.entry(found.strategy).or_default() += component.members.len();

    let mut standings: Vec<(usize, Standing)> = Vec::new();
    for standing in [Standing::Optimal, Standing::Touching] {
        let choices =
            component.model_choices(|choice| start.lines[choice].standing(delta) == standing);
        standings.extend(choices.map(|choice| (choice, standing)));
    }
    // A move inside a free end component is listed twice, and counts as optimal.
    standings.sort_by_key(|&(choice, _)| choice);
    standings.dedup_by_key(|&mut (choice, _)| choice);
    let in_model = |&(choice, span): &(usize, _)| (system.rates[choice].origin, span);
    let mut near_ties = Vec::from_iter(
        found
            .near_ties
            .iter()
            .map(in_model)
            .filter(|it| it.0 != NONE),
    );
    near_ties.sort_by_key(|it| it.0);
    let policy = component.model_policy(start.policy());
    for (member, &state) in component.members.iter().enumerate() {
        let choices = rows.choices(state as usize);
        let first = standings.partition_point(|&(choice, _)| choice < choices.start);
        let mut listed = standings[first..].iter().peekable();
        for choice in choices {
            let standing = listed.next_if(|&&(other, _)| other == choice);
            current.record(choice, standing.map_or(Standing::Worse, |it| it.1));
            let place = near_ties.binary_search_by_key(&(choice as u32), |it| it.0);
            current.record_tie(choice, place.ok().map(|place| near_ties[place].1), delta);
        }
        let entries = found
            .entries
            .each_ref()
            .map(|end| end[component.node_of(member)]);
        current.set(state as usize, policy[member] as usize, entries);
    }
    *kept = Some((component, start));
    Ok(found.revision)
}
