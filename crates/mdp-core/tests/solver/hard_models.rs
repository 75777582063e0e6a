//! Small models on which common solvers go wrong, each with a closed form.

use std::num::NonZeroUsize;

use mdp_core::SolveError;

use crate::written::*;

const TREAT: &str = "s treat survival 0.7, s treat death 0.3";

#[test]
fn the_reported_policy_treats_although_waiting_has_the_same_q() {
    for wait in [
        "s wait s 1",
        "s wait t 1, t wait s 1",
        "s wait s 1, s pace s 1 -1",
    ] {
        let mdp = model(&format!("{wait}, {TREAT}"));
        let survival = solve(&mdp, SURVIVAL, 1.0).unwrap();
        assert_value(&mdp, &survival, "s", 0.7);
        assert_eq!(optimal_actions(&mdp, &survival, "s"), ["wait", "treat"]);
        assert_eq!(mdp.action(survival.actions[0]), "treat");
        assert_eq!(survival.worst_survival[0], 0.0);
        let death = solve(&mdp, DEATH, 1.0).unwrap();
        assert_eq!(
            (death.values[0], death.fate.neither[0], death.fate.steps[0]),
            (0.0, 1.0, f64::INFINITY)
        );
        assert_value(&mdp, &solve(&mdp, MIXED, 1.0).unwrap(), "s", 0.4);
        let traps = mdp_core::Traps::new(&mdp);
        assert_eq!(mdp.name(traps.first()[0]), "s");
        for pair in mdp.pairs(traps.first()[0]) {
            assert_eq!(traps.keeps(pair).is_none(), mdp.action(pair) == "treat");
        }
    }
}

#[test]
fn no_design_waits_when_waiting_costs_however_little() {
    for cost in [-0.01, -1e-18, -1e-100] {
        for wait in [
            format!("s wait s 1 {cost}"),
            format!("s wait t 1 {cost}, t wait s 1"),
        ] {
            let mdp = model(&format!("{wait}, {TREAT}"));
            for (design, value) in [(SURVIVAL, 0.7), (DEATH, -0.3), (MIXED, 0.4)] {
                let solution = solve(&mdp, design, 1.0).unwrap();
                assert_value(&mdp, &solution, "s", value);
                assert_eq!(optimal_actions(&mdp, &solution, "s"), ["treat"]);
            }
        }
    }
}

#[test]
fn a_slow_exit_keeps_its_digits_and_its_best_action() {
    for rate in [1e-9, 1e-15, 1e-40, 1e-200] {
        for (via, back, steps) in [("s", "", 1.0), ("t", ", t a s 1", 2.0)] {
            let (stay, twice) = (1.0 - 3.0 * rate, 2.0 * rate);
            let mdp = model(&format!(
                "s a {via} {stay}, s a survival {rate}, s a death {twice}, \
                 s b {via} {stay}, s b survival {twice}, s b death {rate}, \
                 s quick survival 0.6, s quick death 0.4{back}"
            ));
            let solution = solve(&mdp, SURVIVAL, 1.0).unwrap();
            assert_value(&mdp, &solution, "s", 2.0 / 3.0);
            assert_eq!(optimal_actions(&mdp, &solution, "s"), ["b"]);
            assert_close(
                solution.fate.steps[0],
                (steps * stay + 3.0 * rate) / (3.0 * rate),
            );
        }
    }
}

#[test]
fn a_lead_of_1e_10_is_no_tie_but_a_rounding_error_is() {
    let near =
        model("s a survival 0.5, s a death 0.5, s b survival 0.5000000001, s b death 0.4999999999");
    let equal = model(
        "s a t 1, s b u 1, t a survival 0.3, t a death 0.3, t a v 0.4, v a survival 0.5, v a death 0.5, \
         u a survival 0.1, u a w 0.2, u a v 0.4, u a death 0.3, w a survival 1",
    );
    for design in [SURVIVAL, DEATH, MIXED] {
        assert_eq!(
            optimal_actions(&near, &solve(&near, design, 1.0).unwrap(), "s"),
            ["b"]
        );
        assert_eq!(
            optimal_actions(&equal, &solve(&equal, design, 1.0).unwrap(), "s"),
            ["a", "b"]
        );
    }
}

#[test]
fn a_cycle_whose_rewards_average_zero_or_more_is_refused_by_name() {
    for (there, back) in [(0.1, 0.1), (1.0, -1.0), (1e-12, 0.0)] {
        let mdp = model(&format!(
            "s linger t 1 {there}, t linger s 1 {back}, {TREAT}"
        ));
        let error = solve(&mdp, DEATH, 1.0).unwrap_err();
        assert!(
            matches!(&error, SolveError::EndlessReward(cycle) if cycle.names == ["s", "t"]),
            "{error}"
        );
    }
    let paying = model(&format!("s linger t 1 0.1, t linger s 1 0.1, {TREAT}"));
    assert_value(&paying, &solve(&paying, DEATH, 0.9).unwrap(), "s", 1.0);
    let losing = model(&format!("s linger t 1 1, t linger s 1 -1.000001, {TREAT}"));
    assert_value(&losing, &solve(&losing, SURVIVAL, 1.0).unwrap(), "s", 0.7);
}

#[test]
fn a_costly_cycle_without_a_way_out_is_refused_by_name() {
    let mdp = model("s a t 0.5, s a survival 0.5, t a u 1 -1, u a t 1");
    assert!(
        matches!(solve(&mdp, SURVIVAL, 1.0), Err(SolveError::NoWayOut(cycle)) if cycle.names == ["t", "u"])
    );
}

#[test]
fn a_reset_chain_is_solved_with_and_without_a_worse_action() {
    for length in [5, 20, 45, 60, 120, 400] {
        for actions in [
            &[("go", 0.7)][..],
            &[("other", 0.6), ("go", 0.7)],
            &[("go", 0.7), ("other", 0.699_999)],
        ] {
            let mdp = reset_chain(length, actions).build();
            for (design, value) in [(SURVIVAL, 0.7), (DEATH, -0.3), (MIXED, 0.4)] {
                let solution = solve(&mdp, design, 1.0).unwrap();
                assert_value(&mdp, &solution, "s", value);
                assert_eq!(
                    optimal_actions(&mdp, &solution, "s"),
                    ["go"],
                    "length {length}"
                );
                assert_close(solution.worst_survival[0], 0.7);
                assert_close(
                    solution.fate.steps[0],
                    3.0 * 2f64.powi(length as i32 - 1) - 2.0,
                );
            }
        }
    }
}

#[test]
fn a_quick_exit_ties_with_a_reset_chain_of_the_same_worth() {
    let mut edges = reset_chain(60, &[("go", 0.7)]);
    edges.add("s", "quick", "survival", 0.7);
    edges.add("s", "quick", "death", 0.3);
    let mdp = edges.build();
    assert_eq!(
        optimal_actions(&mdp, &solve(&mdp, SURVIVAL, 1.0).unwrap(), "s"),
        ["go", "quick"]
    );
}

#[test]
fn a_chain_past_the_widest_float_is_refused_by_name() {
    let error = solve(&reset_chain(1400, &[("go", 0.7)]).build(), SURVIVAL, 1.0).unwrap_err();
    assert!(
        matches!(&error, SolveError::IllConditioned(states) if states.names[0] == "s"),
        "{error}"
    );
}

#[test]
fn within_a_horizon_the_policy_takes_the_risk_only_at_the_end() {
    let mdp = model("s rest s 0.5, s rest survival 0.5, s gamble survival 0.6, s gamble death 0.4");
    let solver = solver(&mdp, 1.0);
    let within =
        |horizon| solver.solve_within(&reward(&mdp, SURVIVAL), NonZeroUsize::new(horizon).unwrap());
    assert_eq!(mdp.action(within(1).unwrap().actions[0]), "gamble");
    let three = within(3).unwrap();
    assert_eq!(mdp.action(three.actions[0]), "rest");
    assert_value(&mdp, &three, "s", 1.0 - 0.25 * 0.4);
    let schedule = solver.schedule(&reward(&mdp, SURVIVAL), NonZeroUsize::new(3).unwrap());
    let actions = schedule
        .unwrap()
        .into_iter()
        .map(|policy| mdp.action(policy[0]));
    assert_eq!(actions.collect::<Vec<_>>(), ["rest", "rest", "gamble"]);
    assert_close(three.q[1], 0.6);
    assert_close(three.fate.steps[0], 1.75);
    assert!(matches!(
        within(usize::MAX),
        Err(SolveError::HorizonTooLong { .. })
    ));
}

#[test]
fn a_value_of_zero_is_proved_beside_a_tied_action_whose_rewards_cancel() {
    let mdp = model(
        "s stop death 1, s swing t 0.5 0.1, s swing u 0.5 -0.1, t a s 0.3, t a u 0.6, t a death 0.1, \
         u a t 0.7, u a s 0.2, u a death 0.1",
    );
    let solution = solve(&mdp, SURVIVAL, 1.0).unwrap();
    assert_value(&mdp, &solution, "s", 0.0);
    assert_eq!(optimal_actions(&mdp, &solution, "s"), ["stop", "swing"]);
}
