//! Models large enough to need each of the linear solvers.

use mdp_core::{Mdp, Method, Origin, Policy, Precision, Start, Strategy};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::written::*;

/// A state of a line whose ends are the outcomes.
fn on_line(i: usize, length: usize) -> String {
    match i {
        0 => "death".into(),
        _ if i == length => "survival".into(),
        _ => i.to_string(),
    }
}

#[test]
fn a_long_chain_neither_overflows_the_stack_nor_loses_digits() {
    let length = 200_000;
    let mut edges = Edges::new();
    for i in 1..length {
        edges.add(i, "on", on_line(i + 1, length), 0.999_999);
        edges.add(i, "on", "death", 1e-6);
    }
    let mdp = edges.build();
    let solution = solve(&mdp, SURVIVAL, 1.0).unwrap();
    assert_value(
        &mdp,
        &solution,
        "1",
        ((length - 1) as f64 * f64::ln_1p(-1e-6)).exp(),
    );
    assert!(solution.error_bound < 1e-10);
}

#[test]
fn the_gamblers_ruin_has_its_closed_form_even_with_free_waits_and_a_worse_bet() {
    let length = 20_000;
    let mut edges = Edges::new();
    for i in 1..length {
        for (action, up) in [("unfair", 0.499), ("fair", 0.5)] {
            edges.add(i, action, on_line(i + 1, length), up);
            edges.add(i, action, on_line(i - 1, length), 1.0 - up);
        }
        edges.add(i, "wait", i, 1.0);
    }
    let mdp = edges.build();
    let solution = solve(&mdp, SURVIVAL, 1.0).unwrap();
    assert_value(&mdp, &solution, "5000", 0.25);
    assert_eq!(optimal_actions(&mdp, &solution, "5000"), ["fair", "wait"]);
    assert_close(solution.fate.steps[index(&mdp, "5000")], 5000.0 * 15_000.0);
}

#[test]
fn stepping_back_is_no_tie_although_it_costs_less_than_any_f64() {
    let length = 3000;
    let mut edges = Edges::new();
    for i in 1..length {
        edges.add(i, "back", on_line(i - 1, length), 1.0);
        edges.add(i, "on", on_line(i + 1, length), 0.9);
        edges.add(i, "on", on_line(i - 1, length), 0.1);
    }
    let mdp = edges.build();
    for (design, value) in [
        (SURVIVAL, 8.0 / 9.0),
        (DEATH, -1.0 / 9.0),
        (MIXED, 7.0 / 9.0),
    ] {
        let solution = solve(&mdp, design, 1.0).unwrap();
        assert_value(&mdp, &solution, "1", value);
        assert_eq!(optimal_actions(&mdp, &solution, "2500"), ["on"]);
        assert_close(solution.worst_survival[0], 8.0 / 9.0);
    }
}

#[test]
fn good_news_crosses_a_corridor_with_more_states_than_there_are_rounds() {
    let length = 6000;
    let mut edges = Edges::new();
    for i in 0..length {
        edges.add(i, "quit", "survival", 0.5);
        edges.add(i, "quit", "death", 0.5);
        edges.add(
            i,
            "go",
            (i + 1) % length,
            if i + 1 < length { 1.0 } else { 0.5 },
        );
    }
    edges.add(length - 1, "go", "survival", 0.45);
    edges.add(length - 1, "go", "death", 0.05);
    let mdp = edges.build();
    assert_value(&mdp, &solve(&mdp, SURVIVAL, 1.0).unwrap(), "0", 0.9);
}

#[test]
fn a_walk_on_a_wide_strip_ends_as_the_walk_along_it_does() {
    let size = 70;
    let cell = |x: usize, y: usize| {
        if x.is_multiple_of(size) {
            on_line(x, size)
        } else {
            format!("{x},{}", y % size)
        }
    };
    let mut edges = Edges::new();
    for (x, y) in (1..size).flat_map(|x| (0..size).map(move |y| (x, y))) {
        for next in [
            cell(x - 1, y),
            cell(x + 1, y),
            cell(x, y + 1),
            cell(x, y + size - 1),
        ] {
            edges.add(cell(x, y), "walk", next, 0.25);
        }
    }
    let mdp = edges.build();
    assert_value(&mdp, &solve(&mdp, SURVIVAL, 1.0).unwrap(), "7,3", 0.1);
    let start = Start::at(&mdp, mdp.find_state("7,3").unwrap()).unwrap();
    let visits = all_visits(&mdp, &Policy::uniform(&mdp), &start);
    assert_close(visits, 2.0 * 7.0 * 63.0);
}

/// Each action moves to random states, and exits with chance `exit` and the survival it is given.
fn tangle(states: usize, exit: f64, mut survival: impl FnMut(usize) -> f64) -> Mdp {
    let mut rng = Pcg64::seed_from_u64(3);
    let mut edges = Edges::new();
    for state in 0..states {
        for (number, action) in ["a", "b", "c"].into_iter().enumerate() {
            for part in 0..5 {
                edges.add(
                    state,
                    action,
                    5 * rng.random_range(0..states / 5) + part,
                    (1.0 - exit) / 5.0,
                );
            }
            let share = survival(number);
            edges.add(state, action, "survival", exit * share);
            edges.add(state, action, "death", exit * (1.0 - share));
        }
    }
    edges.build()
}

#[test]
fn a_tangle_with_slow_exits_finds_the_best_exit() {
    for exit in [0.02, 1e-4, 1e-9] {
        let mdp = tangle(3000, exit, |action| [0.25, 0.75, 0.5][action]);
        let solution = solve(&mdp, SURVIVAL, 1.0).unwrap();
        assert_value(&mdp, &solution, "0", 0.75);
        assert!(solution.actions.iter().all(|&pair| mdp.action(pair) == "b"));
        assert_close(solution.fate.steps[0], 1.0 / exit);
        let visits = all_visits(&mdp, &solution.policy(&mdp), &Start::uniform(&mdp));
        assert_close(visits, 1.0 / exit);
    }
}

#[test]
fn every_strategy_runs_when_it_is_forced_and_finds_the_best_exit() {
    let mdp = tangle(70, 0.2, |action| [0.25, 0.75, 0.5][action]);
    for method in [Method::GaussSeidel, Method::Krylov, Method::Blocks] {
        for (precision, origin) in [
            (Precision::Bits53, Origin::Zero),
            (Precision::Bits53, Origin::Nearby),
            (Precision::Bits128, Origin::BestExit),
            (Precision::Bits320, Origin::BestExit),
            (Precision::Bits1280, Origin::BestExit),
        ] {
            let strategy = Strategy {
                method,
                precision,
                origin,
            };
            let solver = solver(&mdp, 1.0).forcing(strategy);
            let solution = solver.solve(&reward(&mdp, SURVIVAL)).unwrap();
            assert_value(&mdp, &solution, "0", 0.75);
            let (ran, _) = solution.strategies.first_key_value().unwrap();
            assert_eq!((ran.precision, ran.origin), (precision, origin));
            // From the best exit every value is 0, which iteration may leave to elimination.
            assert!(ran.method == method || origin == Origin::BestExit);
        }
    }
}

/// Each action has one to nine random next states. `exits` gives its chances of survival and death.
fn ragged(states: usize, rng: &mut Pcg64, exits: impl Fn(&mut Pcg64) -> [f64; 2]) -> Mdp {
    let mut edges = Edges::new();
    for (state, action) in (0..states).flat_map(|state| ["a", "b"].map(|action| (state, action))) {
        let ([survival, death], count) = (exits(rng), rng.random_range(1..10));
        let weights: Vec<f64> = (0..count).map(|_| rng.random()).collect();
        let scale = (1.0 - survival - death) / weights.iter().sum::<f64>();
        for (next, weight) in rand::seq::index::sample(rng, states, count)
            .iter()
            .zip(weights)
        {
            edges.add(state, action, next, weight * scale);
        }
        edges.add(state, action, "survival", survival);
        edges.add(state, action, "death", death);
    }
    edges.build()
}

#[test]
fn a_tangle_that_is_hardly_ever_left_is_no_overflow() {
    let rng = &mut Pcg64::seed_from_u64(4);
    for _ in 0..6 {
        let mdp = ragged(55, rng, |rng| {
            rng.random::<[f64; 2]>().map(|share| 1e-170 * share)
        });
        let [survival, death] = [SURVIVAL, DEATH].map(|design| solve(&mdp, design, 1.0).unwrap());
        assert_close(survival.values[0] - death.values[0], 1.0);
    }
}

#[test]
fn where_nobody_can_die_every_action_ties_however_long_the_stay() {
    let rng = &mut Pcg64::seed_from_u64(5);
    // In the last few, stays are long enough for values to be measured from nearby.
    for draw in 0..320 {
        let mdp = ragged(60, rng, |rng| {
            [
                match (draw < 300, rng.random_bool(0.3)) {
                    (true, true) => 0.1 * rng.random::<f64>(),
                    (false, true) => 0.0,
                    (_, false) => 1e-4,
                },
                0.0,
            ]
        });
        let solution = solve(&mdp, SURVIVAL, 1.0).unwrap();
        assert!(solution.optimal.iter().all(|&optimal| optimal));
    }
}

#[test]
fn a_tangle_agrees_with_value_iteration() {
    let mut rng = Pcg64::seed_from_u64(4);
    let mdp = tangle(500, 0.05, |_| rng.random());
    let mut values = vec![0.0; mdp.live_count()];
    for _ in 0..400 {
        let worth = |next: mdp_core::StateId| match mdp.name(next) {
            "survival" => 1.0,
            "death" => -1.0,
            _ => 0.95 * values[next.index()],
        };
        let q = |pair| {
            mdp.transitions(pair)
                .map(|t| t.probability * worth(t.next))
                .sum::<f64>()
        };
        values = mdp
            .live_states()
            .map(|state| mdp.pairs(state).map(q).fold(f64::MIN, f64::max))
            .collect();
    }
    let solution = solve(&mdp, MIXED, 0.95).unwrap();
    let optimum = solver(&mdp, 0.95).optimum(&reward(&mdp, MIXED)).unwrap();
    for (state, &expected) in values.iter().enumerate() {
        assert!((solution.values[state] - expected).abs() <= solution.error_bound);
        assert!((optimum.values[state] - expected).abs() <= optimum.error_bound);
    }
}

#[test]
fn no_digit_depends_on_the_number_of_threads() {
    let mut rng = Pcg64::seed_from_u64(4);
    // Large enough for threads to share each pass over one policy's transitions.
    let mdp = tangle(25_000, 0.05, |_| rng.random());
    let rewards = [SURVIVAL, DEATH, MIXED].map(|design| reward(&mdp, design));
    let on = |threads| on_threads(threads, || solver(&mdp, 0.95).solve_each(&rewards));
    let solved = on(1);
    assert!(solved.iter().all(Result::is_ok));
    assert!(solved == on(3));
}
