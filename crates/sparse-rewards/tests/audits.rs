//! Audits and sweeps of small models, against closed forms.

use std::num::NonZeroUsize;

use mdp_core::{Delta, Discount, MdpBuilder, Outcome, Policy, Progress, RowSums, Start};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sparse_rewards::{
    Audit, Beside, Design, Error, Flag, Model, OwnReward, PolicyAudit, Risk, Settings, audit,
    audit_with, sweep,
};

/// Edges as `state action next weight [reward]`, separated by commas. Patients start in `s`.
fn model(edges: &str) -> Model {
    let mut builder = MdpBuilder::with_rewards(["reward"]);
    builder.outcome("survival", Outcome::Survival);
    builder.outcome("death", Outcome::Death);
    for edge in edges.split(',') {
        let words: Vec<&str> = edge.split_whitespace().collect();
        let number = |i: usize| words.get(i).map_or(0.0, |word| word.parse().unwrap());
        let (state, action, next) = (
            builder.state(words[0]),
            builder.action(words[1]),
            builder.state(words[2]),
        );
        builder.rewarded_transition(state, action, next, number(3), &[number(4)]);
    }
    let mut model = Model::new(builder.build(RowSums::Normalize).unwrap());
    model.start = Start::at(&model.mdp, model.mdp.find_state("s").unwrap()).unwrap();
    model
}

fn at(gamma: f64) -> Settings {
    Settings {
        discount: Discount::new(gamma).unwrap(),
        ..Settings::default()
    }
}

fn audited(model: &Model, settings: &Settings) -> Audit {
    audit(model, settings, &Progress::default()).unwrap()
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().collect();
    let is_close = found.len() == expected.len()
        && found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-10);
    assert!(is_close, "{found:?} is not {expected:?}");
}

/// Resting saves everyone in ten steps on average, and operating saves three in four at once.
const WARD: &str = "s rest s 9, s rest survival 1, s operate survival 3, s operate death 1";

#[test]
fn discounting_makes_the_survival_design_hurry() {
    let found = audited(&model(WARD), &at(0.9));
    // Resting is worth 0.1/(1 − 0.81) where survival pays 1.
    assert_close(
        found.designs.iter().map(|design| design.value),
        &[0.75, 0.0, 0.1 / 0.19],
    );
    assert_close(
        found.designs.iter().map(|design| design.p_survival),
        &[0.75, 1.0, 1.0],
    );
    assert_close(
        [
            found.best_p_survival,
            found.top_conflicts[0].cost().unwrap(),
        ],
        &[1.0, 0.25],
    );
    assert_eq!(
        found
            .pairs
            .iter()
            .map(|pair| pair.conflicts)
            .collect::<Vec<_>>(),
        [1, 1, 0]
    );
    assert_eq!(found.top_conflicts[0].actions, ["operate", "rest", "rest"]);
    assert!(!found.agree && !found.assumptions.undiscounted && found.assumptions.absorption);
}

#[test]
fn a_horizon_cuts_stays_off_and_breaks_absorption_only_if_some_are_longer() {
    let within = |horizon| Settings {
        horizon: NonZeroUsize::new(horizon),
        ..Settings::default()
    };
    let found = audited(&model(WARD), &within(2));
    assert_close(
        [found.best_p_survival, found.designs[1].p_neither],
        &[0.1 + 0.9 * 0.75, 0.81],
    );
    assert!(!found.assumptions.absorption && found.assumptions.trap.is_empty());
    let line = model("s a t 1, t a survival 1");
    assert_eq!(
        [1, 2].map(|horizon| audited(&line, &within(horizon)).assumptions.absorption),
        [false, true]
    );
}

#[test]
fn a_models_own_reward_enters_the_designs_by_its_kind() {
    let values = |kind| {
        let model = Model {
            own_kind: kind,
            ..model("s a t 1 -0.1, t a survival 1 5")
        };
        let found = audited(
            &model,
            &Settings {
                step_reward: 0.01,
                ..Settings::default()
            },
        );
        assert_eq!(
            found.assumptions.rewarded_transition.unwrap().next_state,
            "t"
        );
        found.designs.into_iter().map(|design| design.value)
    };
    assert_close(values(OwnReward::ByTransition), &[0.91, -0.09, 0.91, 4.91]);
    assert_close(values(OwnReward::Whole), &[1.01, 0.01, 1.01, 4.91]);
    assert_close(values(OwnReward::Step), &[5.91, 4.91, 5.91]);
}

#[test]
fn further_designs_are_read_with_their_signs_and_need_new_names() {
    let with = |text: &str| Settings {
        further_designs: vec![text.parse().unwrap()],
        ..at(0.9)
    };
    assert_close(
        [audited(&model(WARD), &with("bold = 100, -1")).designs[3].value],
        &[74.75],
    );
    assert!(matches!(
        audit(&model(WARD), &with("Mixed=2,-2"), &Progress::default()),
        Err(Error::DesignName(_))
    ));
    assert!(
        ["x", "x=1", "=1,0", "x=1,inf", "x=1,2,3"]
            .iter()
            .all(|text| text.parse::<Design>().is_err())
    );
}

#[test]
fn risk_flags_follow_the_thresholds_and_a_trap_is_no_dead_end() {
    let model = model(
        "s red survival 7, s red death 3, s edge survival 75, s edge death 25, s safe survival 85, s safe death 15, \
         s stuck t 1, t stay t 1, u on v 1, v on death 1",
    );
    let risk = Risk::new(&model.mdp, &Progress::default()).unwrap();
    let flags: Vec<_> = model
        .mdp
        .pairs(model.mdp.find_state("s").unwrap())
        .map(|pair| risk.flag(pair))
        .collect();
    assert_eq!(flags, [Some(Flag::Red), Some(Flag::Yellow), None, None]);
    let found = audited(&model, &at(1.0));
    assert_eq!(
        (found.dead_end_states, found.assumptions.trap),
        (vec!["u".into(), "v".into()], vec!["t".into()])
    );
}

#[test]
fn a_design_is_placed_on_a_sweep_only_where_its_reward_is_a_multiple() {
    let places = |names, step_reward| {
        let settings = Settings {
            step_reward,
            further_designs: vec!["cautious=2,-6".parse().unwrap()],
            ..at(0.9)
        };
        let found = sweep(&model(WARD), names, &settings, &Progress::default()).unwrap();
        found
            .designs
            .iter()
            .map(|design| design.delta.map(Delta::get))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        places(["survival", "death"], 0.0),
        [Some(0.0), Some(1.0), Some(0.5), Some(0.75)]
    );
    assert_eq!(
        places(["survival", "death"], -0.01),
        [Some(0.0), Some(1.0), None, None]
    );
    assert_eq!(
        places(["Steps", "mixed"], 0.0),
        [None, None, Some(1.0), None]
    );
}

#[test]
fn a_survival_is_worth_36_steps_to_the_ward() {
    // Resting takes 9 more steps than operating, and saves a quarter more.
    let found = sweep(
        &model(WARD),
        ["survival", "steps"],
        &at(1.0),
        &Progress::default(),
    )
    .unwrap();
    assert_close(
        found
            .sweep
            .knots
            .iter()
            .map(|knot| knot.exchange_rate().inverse()),
        &[36.0],
    );
    assert_eq!(
        found
            .best
            .as_ref()
            .map(|it| (it.p_survival, it.ranges[0].to))
            .unwrap(),
        (1.0, found.sweep.knots[0])
    );
    let survival_at = |delta| {
        let (names, delta) = (["survival", "steps"], Delta::clamped(delta));
        let solved = sparse_rewards::solve_mixture(
            &model(WARD),
            names,
            delta,
            &at(1.0),
            &Progress::default(),
        );
        solved.unwrap().fate.survival[0]
    };
    assert_close([1.0 / 38.0, 1.0 / 36.0].map(survival_at), &[1.0, 0.75]);
}

/// Three states with two actions, each of which may end the stay.
fn ending_models() -> impl Strategy<Value = Model> {
    prop::collection::vec([0..4_u8, 0..4, 0..4, 0..4, 1..3], 6).prop_map(|rows| {
        let names = ["s", "t", "u", "survival", "death"];
        let edges = rows.iter().enumerate().flat_map(|(i, row)| {
            names
                .iter()
                .zip(row)
                .map(move |(next, weight)| format!("{} {} {next} {weight}", names[i / 2], i % 2))
        });
        model(&edges.collect::<Vec<_>>().join(","))
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn under_the_three_assumptions_the_designs_agree_and_the_identities_hold(model in ending_models()) {
        prop_assert!(audited(&model, &at(1.0)).agree);
        let uniform = PolicyAudit::new(&model, &at(1.0), "uniform", &Policy::uniform(&model.mdp), &Progress::default()).unwrap();
        assert_close([uniform.gaps.sum_gap, uniform.gaps.difference_gap, uniform.values[0].1], &[0.0, 0.0, uniform.p_survival]);
    }

    #[test]
    fn the_conflicts_of_two_policies_add_up_to_their_difference_in_survival(model in ending_models()) {
        let found = audited(&model, &at(0.5));
        let policies: Vec<_> = found.designs.iter().map(|design| &design.solution.actions).collect();
        let are_two = policies[2] == policies[0] || policies[2] == policies[1];
        if are_two && found.conflict_states == found.differing_states {
            let gap = (found.designs[0].p_survival - found.designs[1].p_survival).abs();
            assert_close([found.top_conflicts.iter().filter_map(|conflict| conflict.cost()).sum()], &[gap]);
        }
    }
}

#[test]
fn a_tiny_chance_keeps_its_digits_in_the_risk() {
    let name = |i: usize| match i {
        0 => "s".into(),
        100 => "survival".into(),
        _ => i.to_string(),
    };
    let rung = |i: usize| {
        let (at, up) = (name(i), name(i + 1));
        format!("{at} up {up} 1, {at} up s 1, {at} up death 2, {at} rest s 1, {at} rest death 1")
    };
    let ladder = model(&(0..100).map(rung).collect::<Vec<_>>().join(", "));
    let risk = Risk::new(&ladder.mdp, &Progress::default()).unwrap();
    // Each attempt returns to the foot with chance 1/3, but for a remainder of 4⁻¹⁰⁰.
    assert!((risk.q_survival[0] / (1.5 * 0.25_f64.powi(100)) - 1.0).abs() < 1e-12);
}

fn costs(found: &Audit) -> Vec<(&str, f64)> {
    let rounded = |cost: f64| (cost * 1e9).round() / 1e9;
    let conflicts = found.top_conflicts.iter();
    conflicts
        .map(|conflict| (&*conflict.state, rounded(conflict.cost().unwrap())))
        .collect()
}

#[test]
fn a_stay_that_never_ends_loses_its_chance_of_survival_once() {
    // The death-only design parks patients in `s` for ten steps on average, and then for ever.
    let found = audited(
        &model("s treat survival 7, s treat death 3, s park s 9, s park t 1, t stay t 1"),
        &at(1.0),
    );
    assert_eq!(costs(&found), [("s", 0.7)]);

    // The endless cycle is entered in `s`, where every design does the same.
    let found = audited(
        &model("s on t 1, t treat survival 7, t treat death 3, t back s 1"),
        &at(0.9),
    );
    assert_eq!(costs(&found), [("t", 0.7)]);
    assert!(found.survival_gaps.iter().all(|gap| gap.in_ties == 0.0));
}

#[test]
fn survival_that_is_lost_in_a_tie_is_told_from_that_lost_in_conflicts() {
    // In `t`, waiting has the survival-only design's optimal Q too, so that is no conflict.
    let found = audited(
        &model(
            "s a t 1, s a u 1, t treat survival 7, t treat death 3, t wait t 1, \
             u treat survival 9, u treat death 1, u park v 1, v stay v 1",
        ),
        &at(1.0),
    );
    assert_eq!(costs(&found), [("u", 0.45)]);
    let split = &found.survival_gaps[0];
    assert_close(
        [split.gap, split.in_conflicts, split.in_ties],
        &[0.8, 0.45, 0.35],
    );
}

#[test]
fn the_assumptions_cover_the_models_own_reward() {
    let check = |edges, own_kind| {
        audited(
            &Model {
                own_kind,
                ..model(edges)
            },
            &at(1.0),
        )
    };
    // By state and action: 2 for survival and −1 for death, hidden in their means.
    let hidden = check(
        "s a survival 1 0.5, s a death 1 0.5, s b t 1, t a survival 3 1.25, t a death 1 1.25",
        OwnReward::Whole,
    );
    assert!(hidden.agree && hidden.assumptions.terminal_only);

    let costly = check(
        "s a survival 1 0.5, s a death 1 0.5, s b t 1 -1, t a survival 3 1.25, t a death 1 1.25",
        OwnReward::Whole,
    );
    let witness = costly.assumptions.rewarded_transition.unwrap();
    assert_eq!((&*witness.action, witness.reward), ("b", -1.0));
    assert_eq!(witness.design.as_deref(), Some("own"));

    let by_action = "s a survival 1 9, s a death 1, s b survival 1 1, s c death 1";
    let by_action = check(by_action, OwnReward::ByTransition);
    assert!(!by_action.agree && !by_action.assumptions.terminal_only);

    let reversed = check("s a survival 1, s b death 1 1", OwnReward::ByTransition);
    assert!(!reversed.agree && reversed.assumptions.terminal_only);
    assert_eq!(
        reversed.assumptions.not_favouring_survival,
        [sparse_rewards::DesignName::new("own")]
    );
}

#[test]
fn designs_keep_to_the_allowed_actions_and_a_given_policy_need_not() {
    let mut ward = model(&format!("{WARD}, s ignore death 1"));
    let all = ward.mdp.clone();
    ward.allow_only(|pair| all.action(pair) != "rest").unwrap();
    let rest = Policy::deterministic(&all, |state| all.find_pair(state, "rest").unwrap());
    for (policy, survival) in [(rest, 1.0), (ward.uniform_policy(), 0.375)] {
        let beside = Beside {
            policy: Some(("given", &policy)),
            ..Beside::default()
        };
        let found = audit_with(&ward, &at(1.0), &beside, &Progress::default()).unwrap();
        assert_close(
            [found.best_p_survival, found.policy.unwrap().p_survival],
            &[0.75, survival],
        );
    }
}
