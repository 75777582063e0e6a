//! Target policies and horizons, against closed forms.

use std::num::NonZeroUsize;

use episode_logs::*;
use mdp_core::{Names, Progress};
use sparse_rewards::{Settings, audit};

use crate::{RANDOM_SURVIVAL, assert_estimates, assert_near, draw, log_of, model_of, ward};

fn held_out(log: &Log, horizon: usize, actions: Option<TargetActions>) -> HeldOut {
    let (settings, progress) = (
        Settings {
            horizon: NonZeroUsize::new(horizon),
            ..Settings::default()
        },
        Progress::default(),
    );
    let EstimatedModel {
        model, coverage, ..
    } = estimate(log, Estimator::default(), &progress).unwrap();
    let study = Study {
        log,
        model: &model,
        coverage,
        cohort: None,
        resampling: Resampling {
            resamples: 0,
            seed: 0,
            ..Resampling::default()
        },
    };
    let target = actions.map(|actions| TargetPolicy {
        name: "mine".into(),
        actions,
    });
    let audit = audit(&model, &settings, &progress).unwrap();
    study
        .validate_audit(&audit, &settings, target.as_ref(), &progress)
        .unwrap()
        .held_out
}

fn evaluate(log: &Log, actions: TargetActions) -> HeldOutPolicy {
    held_out(log, 0, Some(actions)).target.unwrap()
}

fn by_state(rows: &[(&str, &str, f64)]) -> TargetActions {
    TargetActions::ByState(
        rows.iter()
            .map(|&(state, action, chance)| (state.into(), action.into(), chance))
            .collect(),
    )
}

#[test]
fn three_estimators_find_the_survival_of_a_random_policy() {
    let policy = by_state(&[
        ("ill", "rest", 0.75),
        ("ill", "operate", 0.25),
        ("elsewhere", "rest", 1.0),
    ]);
    let found = evaluate(&draw(&ward(), 20_000, 1000, 1), policy);
    let truth = (0.75 * 0.09 + 0.25 * 0.7) / (0.75 * 0.1 + 0.25);
    assert_estimates(&found.survival, truth);
    assert_near(found.survival.others.fqe.p_survival.unwrap(), truth, 0.01);
    assert_near(found.survival.others.wis.p_survival.unwrap(), truth, 0.03);
    assert_eq!(found.support.unwrap().followed, 1.0);
    let scores = found.survival.stays.iter().map(|stay| stay.score);
    assert_near(
        scores.sum::<f64>() / 20_000.0,
        found.survival.estimate.estimate.unwrap(),
        1e-12,
    );
}

#[test]
fn a_silent_policy_is_the_clinicians() {
    let found = held_out(&draw(&ward(), 2000, 1000, 1), 0, Some(by_state(&[])));
    let target = found.target.unwrap();
    assert_near(
        target.survival.estimate.estimate.unwrap(),
        found.clinicians.estimate.estimate.unwrap(),
        1e-9,
    );
    assert_near(target.support.unwrap().silent, 1.0, 1e-12);
}

#[test]
fn a_policy_by_row_may_see_more_than_the_state() {
    // Drug a cures one kind of patient and drug b the other. The log's one state hides the kind.
    let log = log_of(&["s:a +", "s:b -", "s:a -", "s:b +"].repeat(100));
    let actions = TargetActions::ByRow {
        names: Names::from_iter(["a", "b"]),
        codes: [0, 0, 1, 1].repeat(100),
    };
    let found = evaluate(&log, actions).survival;
    assert_near(found.estimate.estimate.unwrap(), 1.0, 0.02);
    assert_near(found.others.wis.p_survival.unwrap(), 1.0, 1e-12);
}

#[test]
fn a_policy_that_the_log_cannot_follow_is_withheld() {
    let log = log_of(
        &[
            ["s:a +", "s:a -"].repeat(100),
            vec!["s:b -", "s:c -", "s:d -"],
        ]
        .concat(),
    );
    let found = evaluate(&log, TargetActions::Uniform);
    assert_near(found.support.unwrap().followed, 0.25, 1e-12);
    assert_eq!(found.survival.estimate.estimate, None);
    assert!(
        found
            .survival
            .estimate
            .withheld
            .unwrap()
            .contains("25% of its steps")
    );
}

#[test]
fn survival_within_a_horizon_is_found_with_or_without_censoring() {
    for max_steps in [1000, 2] {
        let found = held_out(
            &draw(&ward(), 20_000, max_steps, 1),
            3,
            Some(by_state(&[("ill", "rest", 1.0)])),
        );
        assert_estimates(
            &found.clinicians,
            RANDOM_SURVIVAL * (1.0 - 0.45_f64.powi(3)),
        );
        // Survival-only rests twice, and operates at the last step.
        assert_estimates(&found.designs[0].survival, 0.09 + 0.9 * 0.09 + 0.81 * 0.7);
        let resting = found.target.unwrap().survival;
        assert_estimates(&resting, 0.9 * (1.0 - 0.729));
        assert_near(resting.p_neither.unwrap(), 0.729, 0.02);
        assert_eq!(resting.within, Some(3));
    }
}

#[test]
fn a_placebo_gains_nothing_on_average_even_from_raw_counts() {
    let names: Names = (0..20).map(|i| i.to_string()).collect();
    let pairs = (0..20).flat_map(|state| (0..4).map(move |action| (state, action)));
    let edges = |(state, action): (usize, usize)| {
        [
            (&names[(state + 1) % 20], 0.4),
            (&names[(state + 7) % 20], 0.4),
            ("survival", 0.1),
            ("death", 0.1),
        ]
        .map(|(next, chance)| (&names[state], &names[action], next, chance))
    };
    let (mdp, settings, progress) = (
        model_of(pairs.flat_map(edges)),
        Settings::default(),
        Progress::default(),
    );
    let mut sums = [0.0; 2];
    for seed in 0..40 {
        let log = draw(&mdp, 500, 1000, seed);
        let estimated = estimate(
            &log,
            Estimator {
                min_count: 1,
                prior: 0.0,
            },
            &progress,
        )
        .unwrap();
        let audit = audit(&estimated.model, &settings, &progress).unwrap();
        let found = validate(
            &log,
            &estimated,
            &audit,
            &settings,
            Resampling {
                resamples: 0,
                seed,
                ..Resampling::default()
            },
            &progress,
        )
        .unwrap();
        sums[0] += audit.designs[0].p_survival;
        sums[1] += found.held_out.designs[0]
            .survival
            .estimate
            .estimate
            .unwrap();
    }
    assert!(sums[0] / 40.0 > 0.7);
    assert_near(sums[1] / 40.0, 0.5, 0.025);
}
