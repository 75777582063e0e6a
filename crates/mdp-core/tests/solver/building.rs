use std::num::NonZeroUsize;

use mdp_core::{Chain, Discount, ModelError, Policy, Reward, RowSums, SolveError, Start};

use crate::written::*;

fn refusal(text: &str) -> String {
    Edges::parse(text).try_build().unwrap_err().to_string()
}

#[test]
fn a_row_that_is_off_by_more_than_a_millionth_is_refused_unless_normalised() {
    let rounded = "s a s 0.3333, s a survival 0.3333, s a death 0.3333";
    assert_eq!(
        refusal(rounded),
        "the probabilities of action `a` in state `s` sum to 0.9999, not to 1"
    );
    for mdp in [
        Edges::parse(rounded).0.build(RowSums::Normalize).unwrap(),
        model("s a s 0.333333, s a survival 0.333333, s a death 0.333333"),
    ] {
        let pair = mdp.pairs(mdp.find_state("s").unwrap()).next().unwrap();
        assert!(
            mdp.transitions(pair)
                .all(|t| (t.probability - 1.0 / 3.0).abs() < 1e-15)
        );
    }
}

#[test]
fn a_fault_names_its_transition() {
    assert!(refusal("s a survival 0.9, s a dischargd 0.1").contains("`dischargd` has no actions"));
    assert!(refusal("s a survival 1.5, s a death -0.5").contains("is -0.5"));
    assert!(refusal("s a survival NaN").contains("is NaN"));
    assert!(refusal("s a survival 1 inf").contains("`reward`"));
    let repeated = Edges::parse("s a death 0.5, s b death 1, s a death 0.5").try_build();
    assert!(matches!(
        repeated,
        Err(ModelError::Repeated {
            first: 0,
            position: 2,
            ..
        })
    ));
    assert!(refusal("survival a death 1").contains("no live state"));
}

#[test]
fn a_bookkeeping_state_is_dropped_but_a_trap_that_patients_reach_is_kept() {
    let tail = "survival a end 1, death a end 1, end a end 1";
    assert_eq!(model(&format!("s a survival 1, {tail}")).live_count(), 1);
    assert_eq!(model(&format!("s a end 1, {tail}")).live_count(), 2);
    assert_eq!(model("s a survival 1, lost a lost 1").live_count(), 2);
}

#[test]
fn equal_rows_are_stored_once_unless_their_rewards_differ() {
    let mdp =
        model("s a death 0.5, s a s 0.5, s b s 0.5, s b death 0.5, s c death 0.5, s c s 0.5 1");
    assert_eq!((mdp.pair_count(), mdp.stored_transitions()), (3, 4));
    let many: Vec<String> = (0..60)
        .map(|action| format!("s {action} t{} 1, t{action} a death 1", action % 20))
        .collect();
    assert_eq!(model(&many.join(",")).stored_transitions(), 20 + 60);
}

#[test]
fn policies_and_starts_are_checked() {
    let mdp = model("s a survival 1, s b death 1");
    assert!(matches!(
        Policy::new(&mdp, vec![0.5, 0.4], RowSums::Check),
        Err(ModelError::PolicySum { .. })
    ));
    assert_eq!(
        Policy::new(&mdp, vec![2.0, 2.0], RowSums::Normalize),
        Ok(Policy::uniform(&mdp))
    );
    let outcome = mdp.find_state("death").unwrap();
    assert!(matches!(
        Start::at(&mdp, outcome),
        Err(ModelError::StartInOutcome { .. })
    ));
}

#[test]
fn a_model_that_is_lowered_in_parts_keeps_every_transition_and_reward() {
    let count = 60_000;
    let mut edges = Edges::new();
    for state in 0..count {
        for (action, reward) in [("a", state), ("same", state), ("b", 0)] {
            edges.paid(state, action, "death", 0.25, reward as f64);
            edges.add(state, action, (state + 1) % count, 0.75);
        }
    }
    let mdp = on_threads(3, || edges.build());
    assert_eq!(mdp.stored_transitions(), 4 * count - 2);
    for state in mdp.live_states() {
        let (number, next) = (state.index(), ((state.index() + 1) % count).to_string());
        for (action, reward) in [("a", number), ("same", number), ("b", 0)] {
            let row = mdp.transitions(mdp.find_pair(state, action).unwrap());
            let row: Vec<_> = row
                .map(|t| {
                    (
                        mdp.name(t.next),
                        t.probability,
                        mdp.reward_columns()[0].of(t),
                    )
                })
                .collect();
            assert_eq!(row, [(&*next, 0.75, 0.0), ("death", 0.25, reward as f64)]);
        }
    }
}

#[test]
fn a_reward_from_another_model_of_the_same_shape_is_refused() {
    let (mdp, other) = (model("s a survival 1"), model("s a death 1"));
    let (solver, gamma, horizon) = (solver(&mdp, 1.0), Discount::NONE, NonZeroUsize::MIN);
    let chain = Chain::new(&mdp, &Policy::uniform(&mdp), &QUIET);
    let own = Reward::terminal(&mdp.clone(), 1.0, 0.0);
    assert_eq!(solver.solve(&own).unwrap().values, [1.0]);
    for foreign in [
        Reward::terminal(&other, 1.0, 0.0),
        Reward::new(&other, |_, _| 1.0),
    ] {
        let errors = [
            solver.solve(&foreign).err(),
            solver.optimum(&foreign).err(),
            solver.optimal_q(&foreign).err(),
            solver.solve_within(&foreign, horizon).err(),
            chain.evaluate(&foreign, gamma).err(),
            chain.evaluate_within(&foreign, gamma, horizon).err(),
        ];
        assert_eq!(errors, [const { Some(SolveError::ForeignReward) }; 6]);
        let swept = solver.sweep([&own, &foreign], &[], &Start::uniform(&mdp));
        assert_eq!(swept.unwrap_err(), SolveError::ForeignReward.into());
    }
}

#[test]
fn a_restricted_model_keeps_the_allowed_actions_with_their_rewards() {
    let mdp = model("s a death 1 1, s b survival 1 2, s c death 1 1, s d survival 1 2");
    let kept = mdp.restricted(|pair| mdp.action(pair) != "a").unwrap();
    let describe = |pair| {
        let only = kept.transitions(pair).next().unwrap();
        (
            kept.action(pair),
            kept.name(only.next),
            kept.reward_columns()[0].of(only),
        )
    };
    let state = kept.find_state("s").unwrap();
    assert_eq!(
        kept.pairs(state).map(describe).collect::<Vec<_>>(),
        [
            ("b", "survival", 2.0),
            ("c", "death", 1.0),
            ("d", "survival", 2.0)
        ]
    );
    assert_eq!(kept.distinct_pairs(state).count(), 2);
    assert!(matches!(
        mdp.restricted(|_| false),
        Err(ModelError::NoAllowedAction { .. })
    ));
}
