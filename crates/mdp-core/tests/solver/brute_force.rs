use std::num::NonZeroUsize;

use dashu_ratio::RBig;
use mdp_core::{PairId, SolveError, Start, Traps};
use proptest::prelude::*;

use crate::drawn::{Drawn, drawn, forced, forcing, gamma, seeded};
use crate::oracle::{Oracle, assert_not_finite, assert_within, float};
use crate::written::{all_visits, assert_close, assert_tight, solver};

/// With `exact_ties`, no two actions are expected to differ by less than the tolerance.
fn check(model: &Drawn, gamma: u8, forced: Option<mdp_core::Strategy>, exact_ties: bool) {
    let (mdp, [reward, _]) = model.build();
    let solver = forcing(&mdp, gamma, forced);
    let Some(oracle) = Oracle::new(model, gamma, &RBig::ZERO) else {
        assert_not_finite(solver.solve(&reward).unwrap_err());
        return assert_not_finite(solver.optimum(&reward).unwrap_err());
    };
    if oracle.policies.iter().any(|exact| exact.nearly_endless) {
        return;
    }
    let (optimum, solution) = (solver.optimum(&reward), solver.solve(&reward));
    // Rewards that cancel over 1e15 steps leave a value that the inputs' own rounding decides.
    let edges = model.0.iter().flatten().flatten();
    let steps = || {
        edges
            .clone()
            .filter(|edge| edge.0 < model.live())
            .map(|edge| edge.2[0])
    };
    let can_cancel = steps().any(|reward| reward > 0) && steps().any(|reward| reward < 0);
    if !exact_ties && can_cancel && matches!(solution, Err(SolveError::IllConditioned(_))) {
        return;
    }
    let (optimum, solution) = (optimum.unwrap(), solution.unwrap());
    // Both the optimum and the values of the policy are within the bound.
    let check_bound = |values: &[f64], actions: &[PairId], bound: f64| {
        let policy = Vec::from_iter(actions.iter().map(|&pair| mdp.action_index(pair)));
        let own = (oracle.policies.iter().find(|it| it.policy == policy)).unwrap();
        assert_within(values, oracle.values.iter(), bound);
        assert_within(
            values,
            own.values.iter().map(|it| it.as_ref().unwrap()),
            bound,
        );
        assert_tight(bound, values);
        own
    };
    check_bound(&optimum.values, &optimum.actions, optimum.error_bound);
    let own = check_bound(&solution.values, &solution.actions, solution.error_bound);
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
    }
    if exact_ties {
        oracle.assert_ties(&mdp, &solution);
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
        let start = Start::uniform(&mdp);
        let first = mdp_core::Policy::deterministic(&mdp, |state| mdp.pairs(state).next().unwrap());
        let exact = &Oracle::new(&model, 5, &RBig::ZERO).unwrap().policies[0];
        if let Some(steps) = exact.steps.iter().map(|steps| steps.as_ref().map(float)).collect::<Option<Vec<_>>>() {
            assert_close(all_visits(&mdp, &first, &start), start.mean(&steps));
        }
    }

    #[test]
    fn a_long_horizon_approaches_the_discounted_optimum(model in drawn(&[1, 2, 3])) {
        let (mdp, [reward, _]) = model.build();
        let horizon = NonZeroUsize::new(60).unwrap();
        let solution = solver(&mdp, 0.5).solve_within(&reward, horizon).unwrap();
        let oracle = Oracle::new(&model, 5, &RBig::ZERO).unwrap();
        for state in 0..model.live() {
            assert_close(solution.values[state], float(&oracle.values[state]));
            assert_close(solution.fate.survival[state] + solution.fate.death[state] + solution.fate.neither[state], 1.0);
        }
    }
}
