//! Large models made of copies of a small one. A transition leads to some copies of its next state,
//! so each copy has the original's answers, and brute force checks the methods for large components.

use dashu_ratio::RBig;
use mdp_core::{Mdp, Reward};
use proptest::prelude::*;
use rand::SeedableRng;
use rand::seq::index;

use crate::drawn::{Drawn, Edge, drawn, forced, forcing, gamma, seeded};
use crate::oracle::{Oracle, assert_not_finite, assert_within, float};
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

/// Solves `rewards` together on copies of `model`. They must be its rewards at δ = 0 and δ = 1.
fn check(
    model: &Drawn,
    (gamma, fan, forced): Setting,
    rewards: impl Fn(&Mdp, [Reward; 2]) -> [Reward; 2],
) {
    let (mdp, own) = copied(model, 64, fan).build();
    let (rewards, solver) = (rewards(&mdp, own), forcing(&mdp, gamma, forced));
    for (end, solution) in solver.solve_each(&rewards).into_iter().enumerate() {
        let optimum = solver.optimum(&rewards[end]);
        let Some(oracle) = Oracle::new(model, gamma, &RBig::from(end)) else {
            assert_not_finite(optimum.unwrap_err());
            assert_not_finite(solution.unwrap_err());
            continue;
        };
        let (optimum, solution) = (optimum.unwrap(), solution.unwrap());
        assert_within(&optimum.values, oracle.values.iter(), optimum.error_bound);
        assert_within(&solution.values, oracle.values.iter(), solution.error_bound);
        oracle.assert_ties(&mdp, &solution);
        for s in 0..mdp.live_count() {
            let (exact, fate) = (float(&oracle.values[s % model.live()]), &solution.fate);
            assert_close(optimum.values[s], exact);
            assert_close(solution.values[s], exact);
            assert_close(fate.survival[s] + fate.death[s] + fate.neither[s], 1.0);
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
