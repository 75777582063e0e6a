use std::num::NonZeroUsize;

use dashu_ratio::RBig;
use mdp_core::{Chain, Mdp, PairId, Progress, SolveError, Start, Traps};
use proptest::prelude::*;

use crate::drawn::{Drawn, drawn, forced, gamma, seeded, solver};
use crate::oracle::{Exact, Oracle, float};
use crate::written::assert_close;

/// Checks that both the values and those of the policy are within the bound of the optimum.
fn check_bound<'a>(
    mdp: &Mdp,
    oracle: &'a Oracle,
    values: &[f64],
    actions: &[PairId],
    bound: f64,
) -> &'a Exact {
    let policy: Vec<usize> = actions.iter().map(|&pair| mdp.action_index(pair)).collect();
    let own = oracle
        .policies
        .iter()
        .find(|exact| exact.policy == policy)
        .unwrap();
    for (state, &value) in values.iter().enumerate() {
        for exact in [&oracle.values[state], own.values[state].as_ref().unwrap()] {
            let error = float(&(RBig::try_from(value).unwrap() - exact)).abs();
            assert!(error <= bound, "{value} is off by {error}, past {bound}");
        }
    }
    assert!(
        bound
            <= 1e-9
                * values
                    .iter()
                    .fold(1.0, |most: f64, value| most.max(value.abs())),
        "{bound}"
    );
    own
}

/// With `exact_ties`, no two actions are expected to differ by less than the tolerance.
fn check(model: &Drawn, gamma: u8, forced: Option<mdp_core::Strategy>, exact_ties: bool) {
    let (mdp, [reward, _]) = model.build();
    let progress = Progress::default();
    let solver = solver(&mdp, gamma, forced, &progress);
    let Some(oracle) = Oracle::new(model, gamma, &RBig::ZERO) else {
        for error in [
            solver.solve(&reward).unwrap_err(),
            solver.optimum(&reward).unwrap_err(),
        ] {
            assert!(
                matches!(
                    error,
                    SolveError::EndlessReward(_) | SolveError::NoWayOut(_)
                ),
                "{error}"
            );
        }
        return;
    };
    if oracle.policies.iter().any(|exact| exact.nearly_endless) {
        return;
    }
    let (optimum, solution) = (solver.optimum(&reward), solver.solve(&reward));
    // Rewards that cancel over 1e15 steps leave a value that the inputs' own rounding decides.
    let steps = || {
        model
            .0
            .iter()
            .flatten()
            .flatten()
            .filter(|edge| edge.0 < model.live())
            .map(|edge| edge.2[0])
    };
    let can_cancel = steps().any(|reward| reward > 0) && steps().any(|reward| reward < 0);
    if !exact_ties && can_cancel && matches!(solution, Err(SolveError::IllConditioned(_))) {
        return;
    }
    let (optimum, solution) = (optimum.unwrap(), solution.unwrap());
    check_bound(
        &mdp,
        &oracle,
        &optimum.values,
        &optimum.actions,
        optimum.error_bound,
    );

    let own = check_bound(
        &mdp,
        &oracle,
        &solution.values,
        &solution.actions,
        solution.error_bound,
    );
    for state in mdp.live_states() {
        let (s, fate) = (state.index(), &solution.fate);
        assert_close(fate.survival[s], float(&own.survival[s]));
        assert_close(fate.death[s], float(&own.death[s]));
        assert_close(
            fate.neither[s],
            float(&(RBig::ONE - &own.survival[s] - &own.death[s])),
        );
        match &own.steps[s] {
            Some(steps) => assert_close(fate.steps[s], float(steps)),
            None => assert_eq!(fate.steps[s], f64::INFINITY),
        }
        if exact_ties {
            assert_close(fate.survival[s], oracle.best_survival(s));
            assert_close(solution.worst_survival[s], oracle.worst_survival(s));
            for (action, pair) in mdp.pairs(state).enumerate() {
                assert_close(solution.q[pair.index()], float(&oracle.q[s][action]));
                assert_eq!(
                    solution.optimal[pair.index()],
                    oracle.is_optimal(s, action),
                    "state {s}, action {action}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn values_ties_and_fates_match_brute_force(model in drawn(&[1, 1, 2, 3]), gamma in gamma(), forced in forced()) {
        check(&model, gamma, forced, true);
    }

    #[test]
    fn the_bound_holds_when_chances_differ_by_many_orders(model in drawn(&[1, 3, 1_000_003, 1 << 50]), gamma in gamma(), forced in forced()) {
        check(&model, gamma, forced, false);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn traps_and_dead_ends_match_brute_force(model in drawn(&[1, 2])) {
        let (mdp, _) = model.build();
        let policies = Oracle::new(&model, 5, &RBig::ZERO).unwrap().policies;
        let traps = Traps::new(&mdp);
        let may_stay = |state: usize| policies.iter().any(|exact| exact.steps[state].is_none());
        prop_assert_eq!(traps.first().is_empty(), !(0..model.live()).any(may_stay));
        prop_assert!(traps.first().iter().all(|state| may_stay(state.index())));
        for (state, dead_end) in traps.dead_ends().into_iter().enumerate() {
            prop_assert_eq!(dead_end, policies.iter().all(|exact| exact.death[state] == RBig::ONE));
        }
    }

    #[test]
    fn visits_add_up_to_the_length_of_stay(model in drawn(&[1, 2, 1000])) {
        let (mdp, _) = model.build();
        let (progress, start) = (Progress::default(), Start::uniform(&mdp));
        let first = mdp_core::Policy::deterministic(&mdp, |state| mdp.pairs(state).next().unwrap());
        let exact = &Oracle::new(&model, 5, &RBig::ZERO).unwrap().policies[0];
        if let Some(steps) = exact.steps.iter().map(|steps| steps.as_ref().map(float)).collect::<Option<Vec<_>>>() {
            let visits = Chain::new(&mdp, &first, &progress).visits(&start).unwrap();
            assert_close(visits.iter().sum(), start.mean(&steps));
        }
    }

    #[test]
    fn a_long_horizon_approaches_the_discounted_optimum(model in drawn(&[1, 2, 3])) {
        let (mdp, [reward, _]) = model.build();
        let (progress, horizon) = (Progress::default(), NonZeroUsize::new(60).unwrap());
        let solution = solver(&mdp, 5, None, &progress).solve_within(&reward, horizon).unwrap();
        let oracle = Oracle::new(&model, 5, &RBig::ZERO).unwrap();
        for state in 0..model.live() {
            assert_close(solution.values[state], float(&oracle.values[state]));
            assert_close(solution.fate.survival[state] + solution.fate.death[state] + solution.fate.neither[state], 1.0);
        }
    }
}
