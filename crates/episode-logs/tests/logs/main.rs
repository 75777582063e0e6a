//! Estimates against hand counts and closed forms, and held-out survival against known truths.

mod adjustment;
mod estimate;
mod features;
mod simulate;
mod study;
mod validate;

use episode_logs::{Log, Simulation, Stay, Survival, Visit};
use mdp_core::{Mdp, MdpBuilder, NameIndex, Outcome, Policy, Progress, RowSums, Start, StateId};

/// Each stay is written as `state:action … end`, where the end is `+`, `-` or `?`.
fn log_of(stays: &[&str]) -> Log {
    let (mut states, mut actions) = (NameIndex::default(), NameIndex::default());
    let mut parse = |(id, stay): (usize, &&str)| {
        let (rows, end) = stay.rsplit_once(' ').unwrap();
        let visit = |row: &str| {
            let (state, action) = row.split_once(':').unwrap();
            let action = if action.is_empty() {
                Visit::NO_ACTION
            } else {
                actions.number(action)
            };
            Visit {
                state: states.number(state),
                action,
            }
        };
        let outcome = [("+", Outcome::Survival), ("-", Outcome::Death)]
            .into_iter()
            .find(|(mark, _)| *mark == end);
        (
            id.to_string(),
            rows.split(' ').map(visit).collect::<Vec<_>>(),
            outcome.map(|(_, outcome)| outcome),
        )
    };
    let parsed: Vec<_> = stays.iter().enumerate().map(&mut parse).collect();
    let stays = parsed.iter().map(|(id, visits, outcome)| Stay {
        id,
        patient: id,
        visits,
        outcome: *outcome,
    });
    Log::new(states.names(), actions.names(), stays).unwrap()
}

fn model_of<'a>(edges: impl IntoIterator<Item = (&'a str, &'a str, &'a str, f64)>) -> Mdp {
    let mut builder = MdpBuilder::new();
    builder.outcome("survival", Outcome::Survival);
    builder.outcome("death", Outcome::Death);
    for (state, action, next, chance) in edges {
        let (state, action, next) = (
            builder.state(state),
            builder.action(action),
            builder.state(next),
        );
        builder.transition(state, action, next, chance);
    }
    builder.build(RowSums::Check).unwrap()
}

/// Resting survives with 0.9 in 10 steps, and operating with 0.7 in one. Choosing at random ends
/// with chance 0.55 a step, and survives with 0.395 / 0.55.
fn ward() -> Mdp {
    model_of([
        ("ill", "rest", "ill", 0.9),
        ("ill", "rest", "survival", 0.09),
        ("ill", "rest", "death", 0.01),
        ("ill", "operate", "survival", 0.7),
        ("ill", "operate", "death", 0.3),
    ])
}

const RANDOM_SURVIVAL: f64 = 0.395 / 0.55;

/// Stays that start in the first state, and choose at random.
fn draw(mdp: &Mdp, stays: usize, max_steps: usize, seed: u64) -> Log {
    let (start, policy) = (
        Start::at(mdp, StateId::new(0)).unwrap(),
        Policy::uniform(mdp),
    );
    episode_logs::simulate(
        mdp,
        &start,
        &policy,
        Simulation {
            stays,
            max_steps,
            seed,
        },
        &Progress::default(),
    )
    .unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
fn assert_estimates(survival: &Survival, truth: f64) {
    let error = survival.estimate.standard_error.unwrap();
    assert!(error < 0.03);
    assert_near(survival.estimate.estimate.unwrap(), truth, 3.0 * error);
}
