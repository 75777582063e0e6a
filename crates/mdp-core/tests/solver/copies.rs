//! Large models made of copies of a small one. A transition leads to some copies of its next state,
//! so each copy has the original's answers, and brute force checks the methods for large components.

use dashu_ratio::RBig;
use mdp_core::{Mdp, Progress, Reward, SolveError};
use proptest::prelude::*;
use rand::SeedableRng;
use rand::seq::index;

use crate::drawn::{Drawn, Edge, drawn, forced, gamma, seeded, solver};
use crate::oracle::{Oracle, float};
use crate::written::assert_close;

/// State `i` is a copy of state `i % live`. Each transition is shared out among `fan` copies.
fn copied(model: &Drawn, copies: usize, fan: usize) -> Drawn {
    let (live, mut rng) = (model.live(), rand_pcg::Pcg64::seed_from_u64(5));
    let mut share_out = |&(next, weight, rewards): &Edge| match next.checked_sub(live) {
        Some(outcome) => vec![(copies * live + outcome, weight * fan as u64, rewards)],
        None => index::sample(&mut rng, copies, fan)
            .iter()
            .map(|copy| (copy * live + next, weight, rewards))
            .collect(),
    };
    let mut states = Vec::new();
    for actions in model.0.iter().cycle().take(copies * live) {
        let rows = actions
            .iter()
            .map(|row| row.iter().flat_map(&mut share_out).collect());
        states.push(rows.collect());
    }
    Drawn(states)
}

#[track_caller]
fn assert_within(values: &[f64], oracle: &Oracle, bound: f64) {
    for (&value, exact) in values.iter().zip(oracle.values.iter().cycle()) {
        let error = float(&(RBig::try_from(value).unwrap() - exact)).abs();
        assert!(error <= bound, "{value} is off by {error}, past {bound}");
        assert_close(value, float(exact));
    }
}

/// Solves `rewards` together on copies of `model`. They must be its rewards at δ = 0 and δ = 1.
fn check(
    model: &Drawn,
    (gamma, fan, forced): Setting,
    rewards: impl Fn(&Mdp, [Reward; 2]) -> [Reward; 2],
) {
    let large = copied(model, 64, fan);
    let ((mdp, own), progress) = (large.build(), Progress::default());
    let rewards = rewards(&mdp, own);
    let solver = solver(&mdp, gamma, forced, &progress);
    let solved = rewards
        .iter()
        .map(|reward| solver.optimum(reward))
        .zip(solver.solve_each(&rewards));
    for ((optimum, solution), delta) in solved.zip([RBig::ZERO, RBig::ONE]) {
        let Some(oracle) = Oracle::new(model, gamma, &delta) else {
            for error in [optimum.unwrap_err(), solution.unwrap_err()] {
                let is_infinite = matches!(
                    error,
                    SolveError::EndlessReward(_) | SolveError::NoWayOut(_)
                );
                assert!(is_infinite, "{error}");
            }
            continue;
        };
        let (optimum, solution) = (optimum.unwrap(), solution.unwrap());
        assert_within(&optimum.values, &oracle, optimum.error_bound);
        assert_within(&solution.values, &oracle, solution.error_bound);
        let survival: Vec<_> = (0..model.live())
            .map(|original| {
                (
                    oracle.best_survival(original),
                    oracle.worst_survival(original),
                )
            })
            .collect();
        for state in mdp.live_states() {
            let (s, original, fate) = (state.index(), state.index() % model.live(), &solution.fate);
            assert_close(fate.survival[s], survival[original].0);
            assert_close(solution.worst_survival[s], survival[original].1);
            assert_close(fate.survival[s] + fate.death[s] + fate.neither[s], 1.0);
            for (action, pair) in mdp.pairs(state).enumerate() {
                let expected = oracle.is_optimal(original, action);
                assert_eq!(
                    solution.optimal[pair.index()],
                    expected,
                    "state {s}, action {action}"
                );
            }
        }
    }
}

/// γ in tenths, the copies that a transition leads to, and the strategy to force.
type Setting = (u8, usize, Option<mdp_core::Strategy>);

/// Chains that mix slowly, chains that mix fast, and dense rows.
fn setting() -> impl Strategy<Value = Setting> {
    (
        gamma(),
        prop::sample::select(vec![1, 2, 8, 8, 64]),
        forced(),
    )
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn two_rewards_solved_together_match_brute_force(model in drawn(&[1, 1, 2, 3]), setting in setting()) {
        check(&model, setting, |_, own| own);
    }

    #[test]
    fn rewards_for_outcomes_and_steps_match_brute_force(
        mut model in drawn(&[1, 1, 2, 3]),
        setting in setting(),
        step in prop::sample::select(vec![0, 0, 0, -1]),
    ) {
        let live = model.live();
        for (next, _, tenths) in model.0.iter_mut().flatten().flatten() {
            *tenths = next.checked_sub(live).map_or([step; 2], |outcome| [[10, 0], [0, -10]][outcome]);
        }
        check(&model, setting, |mdp, _| {
            [(1.0, 0.0), (0.0, -1.0)].map(|(survival, death)| Reward::with_steps(mdp, survival, death, step as f64 / 10.0))
        });
    }
}
