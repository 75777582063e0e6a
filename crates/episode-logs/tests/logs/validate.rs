use std::f64::consts::SQRT_2;

use episode_logs::*;
use mdp_core::{Discount, Names, Progress, Start};
use sparse_rewards::{Audit, Settings, StartSource, audit};

use crate::{RANDOM_SURVIVAL, assert_estimates, assert_near, draw, log_of, model_of, ward};

fn run_from(log: &Log, gamma: f64, start: Option<&str>) -> (Audit, Validation) {
    let (settings, progress) = (
        Settings {
            discount: Discount::new(gamma).unwrap(),
            ..Settings::default()
        },
        Progress::default(),
    );
    let mut estimate = estimate(log, Estimator::default(), &progress).unwrap();
    if let Some(name) = start {
        let model = &mut estimate.model;
        model.start = Start::at(&model.mdp, model.mdp.find_state(name).unwrap()).unwrap();
        model.start_source = StartSource::State(name.into());
    }
    let audit = audit(&estimate.model, &settings, &progress).unwrap();
    let validation = validate(
        log,
        &estimate,
        &audit,
        &settings,
        Resampling::default(),
        &progress,
    )
    .unwrap();
    (audit, validation)
}

fn run(log: &Log, gamma: f64) -> (Audit, Validation) {
    run_from(log, gamma, None)
}

#[test]
fn each_design_s_survival_is_found_with_or_without_censoring() {
    for max_steps in [1000, 2] {
        let Validation {
            held_out,
            stability,
            ..
        } = run(&draw(&ward(), 20_000, max_steps, 1), 0.8).1;
        assert_estimates(&held_out.designs[0].survival, 0.7);
        assert_estimates(&held_out.designs[1].survival, 0.9);
        assert_estimates(&held_out.clinicians, RANDOM_SURVIVAL);
        let difference = &held_out.differences[3];
        assert_eq!(difference.policies, ["survival", "death"]);
        assert!(
            difference.distinguishable == Some(true)
                && difference.estimate.estimate.unwrap() < -0.15
        );
        let conflict = &stability.pairs[0].conflicts[0];
        assert_eq!((conflict.share, conflict.stable), (1.0, true));
        assert_eq!(conflict.actions, ["operate", "rest"]);
    }
}

#[test]
fn where_no_action_matters_only_the_in_sample_figure_shows_a_gain() {
    let names: Names = (0..12).map(|i| i.to_string()).collect();
    let pairs = names
        .iter()
        .flat_map(|state| names.iter().map(move |action| (state, action)));
    let onward = |state: &str| &names[(state.parse::<usize>().unwrap() + 1) % 12];
    let mdp = model_of(pairs.flat_map(|(s, a)| {
        [
            (s, a, onward(s), 0.8),
            (s, a, "survival", 0.1),
            (s, a, "death", 0.1),
        ]
    }));
    let (
        audit,
        Validation {
            held_out,
            stability,
            ..
        },
    ) = run(&draw(&mdp, 6000, 1000, 1), 0.9);
    assert!(audit.designs[0].p_survival > 0.58);
    assert_near(
        held_out.designs[0].survival.estimate.estimate.unwrap(),
        0.5,
        0.06,
    );
    assert_eq!(held_out.differences[0].distinguishable, Some(false));
    assert!(stability.pairs[0].noise > 2 * stability.pairs[0].stable);
}

#[test]
fn with_one_action_and_no_censoring_every_score_is_the_stay_s_outcome() {
    // Each `x…` is seen once, so no fold that holds it out knows it.
    let rare: Vec<String> = (0..30)
        .map(|i| format!("s:a x{i}:a {}", ["+", "t:a -", "s:a +"][i % 3]))
        .collect();
    let mut stays: Vec<&str> = rare.iter().map(String::as_str).collect();
    stays.extend(["s:a t:a +", "t:a s:a s:a -", "s:a +", "t:a +", "s:a -"].repeat(14));
    let held_out = run(&log_of(&stays), 1.0).1.held_out;
    let error = (0.62 * 0.38 / 99.0_f64).sqrt();
    assert_near(
        held_out.clinicians.estimate.standard_error.unwrap(),
        error,
        1e-12,
    );
    assert_near(
        held_out.designs[0].survival.estimate.estimate.unwrap(),
        0.62,
        1e-9,
    );
    assert_near(
        held_out.designs[0]
            .survival
            .estimate
            .standard_error
            .unwrap(),
        SQRT_2 * error,
        1e-9,
    );
    assert!(
        held_out
            .differences
            .iter()
            .all(|difference| difference.distinguishable != Some(true))
    );
}

#[test]
fn a_copy_of_each_stay_under_the_same_patient_adds_no_certainty() {
    let log = draw(&ward(), 4000, 1000, 5);
    let doubled = Log::new(log.states(), log.actions(), log.stays().chain(log.stays())).unwrap();
    let [once, twice] = [&log, &doubled].map(|log| run(log, 1.0).1.held_out);
    assert_near(
        twice.clinicians.estimate.standard_error.unwrap(),
        once.clinicians.estimate.standard_error.unwrap(),
        1e-12,
    );
    let [once, twice] =
        [once, twice].map(|found| found.designs[0].survival.estimate.standard_error.unwrap());
    assert_near(twice / once, 1.0, 0.05);
}

#[test]
fn neither_the_order_of_stays_nor_the_number_of_threads_matters() {
    let log = draw(&ward(), 2000, 3, 2);
    let stays: Vec<Stay> = log.stays().collect();
    let reversed = Log::new(log.states(), log.actions(), stays.into_iter().rev()).unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let found = [
        one_thread.install(|| run(&reversed, 0.8).1),
        run(&log, 0.8).1,
    ];
    let [a, b] = found.each_ref().map(|found| {
        let figures = found
            .held_out
            .survivals()
            .map(|(_, survival)| (survival.estimate.estimate, survival.estimate.interval()));
        (
            Vec::from_iter(figures),
            &found.held_out.differences,
            &found.stability,
            found.markov_test,
        )
    });
    assert_eq!(a, b);
}

#[test]
fn a_chosen_start_moves_the_estimate_there() {
    let mdp = model_of([
        ("s", "a", "t", 0.5),
        ("s", "a", "survival", 0.5),
        ("t", "a", "survival", 0.2),
        ("t", "a", "death", 0.8),
    ]);
    let held_out = run_from(&draw(&mdp, 5000, 10, 1), 1.0, Some("t"))
        .1
        .held_out;
    assert_estimates(&held_out.designs[0].survival, 0.2);
    assert_estimates(&held_out.clinicians, 0.2);
}

#[test]
fn an_estimate_from_too_few_stays_is_withheld() {
    for copies in [1, 2, 12] {
        let held_out = run(&log_of(&["s:a +", "s:b -"].repeat(copies)), 1.0)
            .1
            .held_out;
        let survival = &held_out.designs[0].survival;
        assert!(
            survival.estimate.estimate.is_none()
                && survival.estimate.withheld.is_some()
                && held_out.differences.is_empty()
        );
    }
}

#[test]
fn with_hardly_a_death_the_interval_does_not_collapse() {
    // Wilson's interval for 0 deaths in 100 reaches down to 100 / (100 + 1.96²), and for 1 to 0.9455.
    let log = log_of(&[vec!["s:a +"; 99], vec!["s:a -"]].concat());
    let interval = run(&log, 1.0)
        .1
        .held_out
        .clinicians
        .estimate
        .interval()
        .unwrap();
    assert_near(interval[0], 0.9455, 0.0005);
    assert_near(interval[1], 0.9982, 0.0005);
}

#[test]
fn a_trap_that_the_log_shows_holds_its_patients() {
    let mdp = model_of([
        ("ill", "wait", "ill", 1.0),
        ("ill", "treat", "survival", 0.6),
        ("ill", "treat", "death", 0.4),
    ]);
    let (audit, found) = run(&draw(&mdp, 2000, 20, 1), 0.9);
    assert_eq!(audit.assumptions.trap, ["ill"]);
    assert_estimates(&found.held_out.designs[0].survival, 0.6);
    let death_only = &found.held_out.designs[1].survival;
    assert_eq!(
        [
            death_only.estimate.estimate,
            death_only.p_death,
            death_only.p_neither
        ],
        [0.0, 0.0, 1.0].map(Some)
    );
}

#[test]
fn importance_sampling_keeps_the_stays_that_reach_a_trap() {
    let mdp = model_of([
        ("admitted", "wait", "survival", 0.5),
        ("admitted", "wait", "ill", 0.5),
        ("ill", "wait", "ill", 1.0),
        ("ill", "treat", "death", 1.0),
    ]);
    let held_out = run(&draw(&mdp, 4000, 20, 1), 0.9).1.held_out;
    let death_only = &held_out.designs[1].survival;
    assert_near(death_only.others.wis.p_survival.unwrap(), 0.5, 0.025);
}

#[test]
fn a_figure_that_would_rest_on_very_long_stays_stops_at_the_longest_in_the_log() {
    let mdp = model_of([
        ("ill", "wait", "ill", 0.998),
        ("ill", "wait", "survival", 0.002),
        ("ill", "treat", "survival", 0.6),
        ("ill", "treat", "death", 0.4),
    ]);
    let (audit, found) = run(&draw(&mdp, 20_000, 5, 1), 0.9);
    let (death_only, truth) = (&found.held_out.designs[1].survival, 1.0 - 0.998_f64.powi(5));
    assert_eq!(
        (found.held_out.designs[0].survival.within, death_only.within),
        (None, Some(5))
    );
    assert_estimates(death_only, truth);
    assert_near(found.qualify(audit).designs[1].p_survival, truth, 0.005);
}

#[test]
fn states_that_hide_who_is_frail_fail_the_markov_test_and_support_no_claim() {
    let mdp = model_of([
        ("admitted", "a", "frail", 0.5),
        ("admitted", "a", "robust", 0.5),
        ("frail", "a", "frail", 0.5),
        ("frail", "a", "death", 0.5),
        ("robust", "a", "robust", 0.9),
        ("robust", "a", "survival", 0.1),
    ]);
    let log = draw(&mdp, 2000, 1000, 1);
    assert!(!run(&log, 1.0).1.markov_test.fails());
    let visits = [Visit {
        state: 0,
        action: 0,
    }; 1000];
    let blind = log.stays().map(|stay| Stay {
        visits: &visits[..stay.visits.len()],
        ..stay
    });
    let found = run(&Log::new(log.states(), log.actions(), blind).unwrap(), 1.0).1;
    assert!(found.markov_test.p < 1e-6);
    assert_eq!(found.held_out.differences[0].distinguishable, None);
}

#[test]
fn a_test_of_the_states_is_not_made_where_no_stay_has_a_past() {
    let found = run(&log_of(&["s:a +", "s:b -"].repeat(100)), 1.0).1;
    assert_eq!(found.markov_test.verdict(), None);
    assert_eq!(found.held_out.differences[0].distinguishable, Some(true));
}
